"""The settings of the lecture's examples, with the course's own as defaults; and its claims."""

import math
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import (
    AfterValidator,
    BeforeValidator,
    ConfigDict,
    Field,
    FiniteFloat,
    model_validator,
)

from knnlab.errors import suggest
from knnlab.params.base import Seed, Settings

T = TypeVar("T")
_MOST_SPLITS = 50_000  # one search serves them all, so all are held at once
_IRISES = 150


def _within(least: float, most: float) -> Any:
    return Field(strict=True, ge=least, le=most)


def _up_to(most: int) -> AfterValidator:
    def check(values: list[T]) -> list[T]:
        if not 1 <= len(values) <= most or len(set(values)) < len(values):
            raise ValueError(f"list 1 to {most} different values (got {values})")
        return values

    return AfterValidator(check)


def _check_at_most(name: str, value: int, most: int, why: str) -> None:
    if value > most:
        raise ValueError(f"{name} can be at most {most:,}, {why} (got {value:,})")


def _training_rows(rows: int, test_share: float) -> int:
    return rows - math.ceil(test_share * rows)


_K = Annotated[int, Field(strict=True, ge=1)]
_Leaves = Annotated[int, _within(2, 50)]
_TestShare = Annotated[float, _within(0.01, 0.9)]
_Chance = Annotated[float, _within(1e-6, 1)]
_Measurement = Annotated[
    Literal["sepal length", "sepal width", "petal length", "petal width"],
    BeforeValidator(lambda name: str(name).lower().replace("_", " ").removesuffix(" (cm)")),
]


class Rule(Settings):
    ks: Annotated[list[Annotated[int, _within(1, 12)]], _up_to(4)] = Field(default=[1, 2, 3])


class Scaling(Settings):
    points: Annotated[int, _within(10, 500)] = 40
    k: _K = 5
    seed: Seed = 0

    @model_validator(mode="after")
    def _k_fits(self) -> Self:
        _check_at_most("k", self.k, self.points, "the number of points")
        return self


class VaryingK(Settings):
    ks: Annotated[list[_K], _up_to(11)] = Field(default=[1, 5, 25])
    points: Annotated[int, _within(6, 2000)] = 150
    noise: Annotated[float, _within(0, 100)] = 2.0
    seed: Seed = 0

    @model_validator(mode="after")
    def _ks_fit(self) -> Self:
        _check_at_most("each of ks", max(self.ks), self.points, "the number of points")
        return self


class Bins(Settings):
    per_feature: Annotated[int, _within(2, 50)] = 10
    points: Annotated[int, _within(1, 10**12)] = 10_000
    max_dimensions: Annotated[int, _within(3, 100)] = 40


class Ball(Settings):
    max_dimensions: Annotated[int, _within(10, 100)] = 20


class Shell(Settings):
    thickness: Annotated[float, _within(1e-6, 0.99)] = 0.01
    max_dimensions: Annotated[int, _within(3, 10_000)] = 300


class Distances(Settings):
    points: Annotated[int, _within(10, 2000)] = 1000
    dimensions: Annotated[
        list[Annotated[int, _within(4, 5000)]], _up_to(4), AfterValidator(sorted)
    ] = Field(default=[100, 1000])
    seed: Seed = 0


class Concentration(Settings):
    points: Annotated[int, _within(10, 2000)] = 1000
    max_dimensions: Annotated[int, _within(2, 1000)] = 100
    seed: Seed = 0


class _KRange(Settings):
    min_k: _K = 2
    max_k: _K = 19

    @property
    def k_range(self) -> range:
        return range(self.min_k, self.max_k + 1)

    @model_validator(mode="after")
    def _rises(self) -> Self:
        _check_at_most("min_k", self.min_k, self.max_k, "which is max_k")
        return self


class Circles(_KRange):
    min_k: _K = 1
    max_k: Annotated[int, _within(1, 100)] = 9
    points: Annotated[int, _within(10, 2000)] = 100
    noise: Annotated[float, _within(0, 10)] = 0.1
    factor: Annotated[float, _within(0, 0.99)] = 0.5
    test_share: _TestShare = 0.5
    ks: Annotated[list[_K], _up_to(3)] = Field(default=[5, 3])
    tree_leaves: _Leaves = 5
    seed: Seed = 1
    split_seed: Seed = 4

    @model_validator(mode="after")
    def _ks_fit(self) -> Self:
        fewest = min(self.points // 2, _training_rows(self.points, self.test_share))
        _check_at_most("max_k", self.max_k, fewest, "the number of training points")
        _check_at_most("each of ks", max(self.ks), self.points // 2, "half of the points")
        return self


class Imbalance(Settings):
    common: Annotated[int, _within(2, 2000)] = 180
    rare: Annotated[int, _within(1, 1000)] = 20
    separation: Annotated[float, _within(0, 100)] = 2.0
    k: _K = 5
    seed: Seed = 0

    @model_validator(mode="after")
    def _sizes_fit(self) -> Self:
        _check_at_most("rare", self.rare, self.common - 1, "one fewer than common")
        _check_at_most("k", self.k, self.common + self.rare, "the number of points")
        return self


class Iris(_KRange):
    test_share: _TestShare = 0.33
    features: list[_Measurement] = Field(default=["sepal length", "petal length"])
    seed: Seed = 0

    @model_validator(mode="after")
    def _can_be_drawn(self) -> Self:
        rows = _training_rows(_IRISES, self.test_share)
        _check_at_most("max_k", self.max_k, rows, "the number of training flowers")
        if not len(self.features) == len(set(self.features)) == 2:
            raise ValueError(f"features must name two measurements to draw (got {self.features})")
        return self


class IrisTree(Settings):
    min_leaves: _Leaves = 3
    max_leaves: _Leaves = 19
    test_share: _TestShare = 0.1
    seed: Seed = 0

    @property
    def leaves(self) -> range:
        return range(self.min_leaves, self.max_leaves + 1)

    @model_validator(mode="after")
    def _rises(self) -> Self:
        _check_at_most("min_leaves", self.min_leaves, self.max_leaves, "which is max_leaves")
        return self


class Digits(_KRange):
    max_k: Annotated[int, _within(1, 50)] = 19
    test_shares: Annotated[list[_TestShare], _up_to(3)] = Field(default=[0.33, 0.1])
    k: Annotated[int, _within(1, 7)] = 3
    seed: Seed = 0

    @model_validator(mode="after")
    def _are_told_apart(self) -> Self:
        if len({round(100 * share) for share in self.test_shares}) < len(self.test_shares):
            raise ValueError("test_shares must differ when rounded to whole percentages")
        return self


class Bayes(Settings):
    prior: _Chance = 1e-4
    likelihood: _Chance = 0.75
    evidence: _Chance = 0.05

    @model_validator(mode="after")
    def _are_consistent(self) -> Self:
        least = self.prior * self.likelihood
        most = least + 1 - self.prior
        if not round(least, 12) <= self.evidence <= round(most, 12):
            raise ValueError(f"this prior and likelihood need evidence from {least:g} to {most:g}")
        return self


class ParameterCounts(Settings):
    features: Annotated[int, _within(2, 100)] = 20
    values: Annotated[int, _within(2, 100)] = 10
    words: Annotated[int, _within(2, 1000)] = 1000  # 2 to the 1,024 is too large for a float


class GeometrySettings(Settings):
    rule: Rule = Field(default_factory=Rule)
    scaling: Scaling = Field(default_factory=Scaling)
    bins: Bins = Field(default_factory=Bins)
    ball: Ball = Field(default_factory=Ball)
    shell: Shell = Field(default_factory=Shell)
    distances: Distances = Field(default_factory=Distances)
    concentration: Concentration = Field(default_factory=Concentration)


class ExampleSettings(Settings):
    splits: Annotated[int, _within(2, 500)] = 50
    varying_k: VaryingK = Field(default_factory=VaryingK)
    circles: Circles = Field(default_factory=Circles)
    imbalance: Imbalance = Field(default_factory=Imbalance)
    iris: Iris = Field(default_factory=Iris)
    iris_tree: IrisTree = Field(default_factory=IrisTree)
    digits: Digits = Field(default_factory=Digits)
    bayes: Bayes = Field(default_factory=Bayes)
    parameter_counts: ParameterCounts = Field(default_factory=ParameterCounts)


class LectureSettings(GeometrySettings, ExampleSettings):
    fresh_seeds: Annotated[int, _within(2, 1000)] = 100

    @model_validator(mode="after")
    def _fit_in_memory(self) -> Self:
        digits = len(self.digits.k_range) * len(self.digits.test_shares)
        counts = {"fresh_seeds": self.fresh_seeds, "the digits' k values × test_shares": digits}
        for name, count in counts.items():
            if (drawn := self.splits * count) > _MOST_SPLITS:
                raise ValueError(
                    f"splits × {name} is {drawn:,}, above the limit of {_MOST_SPLITS:,}; lower one"
                )
        return self


def flattened(nested: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    """
    >>> flattened({"iris": {"best_k": 13}})
    {'iris.best_k': 13}
    """
    flat: dict[str, Any] = {}
    for key, value in nested.items():
        name = f"{prefix}{key}"
        flat |= flattened(value, f"{name}.") if isinstance(value, dict) else {name: value}
    return flat


class StatedClaims(Settings):
    """The named claims, and any other metric as `file.key`. One left out is not checked."""

    model_config = ConfigDict(extra="allow")

    one_neighbour_training_accuracy: FiniteFloat | None = None
    all_neighbours_predict_majority: bool | None = None
    iris_best_k: int | None = None
    iris_error_bar_overlaps: list[int] | None = None
    circles_accuracy: FiniteFloat | None = None
    circles_precision: FiniteFloat | None = None
    circles_recall: FiniteFloat | None = None
    circles_best_k: int | None = None
    iris_tree_best_leaves: int | None = None
    digits_best_k: int | None = None
    bins_per_point_at_40_dimensions: FiniteFloat | None = None
    shell_fraction_at_100_dimensions: FiniteFloat | None = None
    shell_fraction_at_300_dimensions: FiniteFloat | None = None
    min_over_average_climbs: bool | None = None
    cosine_concentrates_less: bool | None = None
    meningitis_posterior: FiniteFloat | None = None

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        stated = {name: value for name, value in flattened(given).items() if value is not None}
        for name, value in stated.items():
            if name in cls.model_fields:
                continue
            if "." not in name or name.startswith("claims."):
                raise ValueError(
                    f"unknown key {name!r}, which is no metric such as section_A1.best_k either; "
                    + suggest(name, cls.model_fields)
                )
            for item in value if isinstance(value, list) else [value]:
                is_number = isinstance(item, int | float) and math.isfinite(item)
                if not (is_number or isinstance(item, str)):
                    raise ValueError(f"{name} must state a number, text, true, false or a list")
        return stated

    @property
    def metrics_files(self) -> list[str]:
        """The names of the files in reports/metrics/ that the claims are about."""
        own = (name.partition(".")[0] for name in self.model_extra or {})
        return list(dict.fromkeys(["lecture", "lecture_geometry", *own]))
