"""What a section's metrics file holds. Most shares also have a standard error, named `*_se`."""

from typing import NamedTuple, NotRequired, TypedDict, cast

from knnlab.results.store import Store, Tables


class Scores(TypedDict):
    tp: int
    fn: int
    fp: int
    tn: int
    accuracy: float
    precision: float | None  # None if no row was predicted positive
    recall: float


class UnderNoise(TypedDict):
    knn: float
    naive_bayes: float
    distance_ratio: float
    shell_fraction: float


class Choice(TypedDict):
    best_k: int
    best_metric: str
    cv_accuracy: float


class ChoiceWithScores(Choice):
    knn: Scores


class Answers(Choice):
    """The numbers that a student hands in. Only a mistake in step 1 changes the last two."""

    accuracy_raw: float
    accuracy_scaled: float
    models: dict[str, Scores]
    noise: NotRequired[dict[str, UnderNoise]]  # by the number of noise columns
    rescue: NotRequired[dict[str, float]]  # test accuracy, by method


class Side(TypedDict):
    rows: int
    positives: int


class SplitSizes(TypedDict):
    given: bool  # students are handed the split, and do not draw it
    train: Side
    test: Side


class Products(TypedDict):
    products: dict[str, str]  # a fraction for each class
    prediction: str | None  # None for a tie
    posterior: float


class ByHand(TypedDict):
    subject: str  # what a row is, such as "patient"
    query: dict[str, str]
    empty_term: str | None  # the query's first empty bin, such as "cough = dry"
    empty_class: str | None
    unsmoothed: Products
    smoothed: Products


class SectionMetrics(Answers):
    section: str
    positive: str
    negative: str
    columns: int
    split: SplitSizes
    max_k: int
    rows_under_noise: int
    selected_columns: int
    notes: list[str]
    cv_accuracy_se: float
    k_within_one_error: list[int]
    tied_votes: int
    scaled_inside_folds: ChoiceWithScores
    by_hand: ByHand
    mistakes: dict[str, Answers]


class SectionResults(NamedTuple):
    tables: Tables
    metrics: SectionMetrics


def read_section(store: Store, name: str) -> SectionResults:
    metrics = cast(SectionMetrics, store.read_metrics(f"section_{name}"))
    return SectionResults(store.read_tables(f"sections/{name}"), metrics)
