"""How a student's answer is read and marked.

This file's text is the start of every hidden test, and runs under the students' libraries, so it
imports nothing of knnlab's. The notebook carries `read_answer` and `SelfChecks` alone. A failure is
an `assert`, since otter's other style of test compares printed text.
"""

import math
import sys
from typing import TypedDict

import numpy as np

METRIC_NAMES = [("euclidean", "l2"), ("manhattan", "l1", "cityblock")]
Form = tuple[tuple[int, ...] | None, bool]  # the last two arguments of `read_answer`
_LONGEST_QUOTE = 200  # characters


class Option(TypedDict):
    """One right answer to a question, as a range for each of its numbers."""

    choice: list[int] | None  # the k and metric that it follows from, if any
    with_ties: list[list[float]]  # the lowest numbers, then the highest
    without_ties: list[list[float]] | None  # None if only a distance tie can give it


class MarkedQuestion(TypedDict):
    points: int
    answers: list[str]
    tolerance: float
    right: list[Option]  # the key's first
    mistakes: dict[str, list[float]]  # the numbers of each usual mistake that changes them
    hint: str


class KnownMistake(TypedDict):
    hint: str
    witness: str  # the question whose answer gives it away


class Scheme(TypedDict):
    seed: int
    test_rows: int
    fold_rows: list[int]
    filled: dict[str, list[int]]  # places in X_train and X_test, flattened, of missing values
    forms: dict[str, Form]
    mistakes: dict[str, KnownMistake]
    questions: dict[str, MarkedQuestion]


def read_answer(env: dict, name: str, shape: tuple | None, is_share: bool) -> np.ndarray:
    """The answer as an array. A shape of None means text, and a size of -1 means any."""
    value = env.get(name)
    assert value is not None and value is not ..., f"{name} has no value yet"
    if shape is None:
        assert isinstance(value, str), f"{name} should be a string"
        return np.array(value.strip().lower())
    try:
        array = np.nan_to_num(np.asarray(value, dtype=float))
    except (TypeError, ValueError):
        raise AssertionError(f"{name} should hold only numbers") from None
    wanted = f"have the shape {shape}".replace("-1", "rows") if shape else "be one number"
    fits = all(size in (-1, actual) for size, actual in zip(shape, array.shape, strict=False))
    assert fits and array.ndim == len(shape), f"{name} should {wanted}, not shape {array.shape}"
    assert array.size, f"{name} is empty"
    assert not is_share or np.all((array >= 0) & (array <= 1)), f"{name} should be from 0 to 1"
    return array


class SelfChecks:
    """Says whether answers have the right form. It never stops a cell, and changes no mark."""

    def __init__(self, env: dict, forms: dict) -> None:
        self.env, self.forms = env, forms

    def check(self, step: str) -> None:
        faults = [] if step in self.forms else [f"the steps are {', '.join(self.forms)}"]
        for name, form in self.forms.get(step, {}).items():
            try:
                read_answer(self.env, name, *form)
            except AssertionError as fault:
                faults.append(str(fault))
        print(f"✗ {step}: {'; '.join(faults)}." if faults else f"✓ {step}: the form is right.")

    def check_all(self) -> None:
        for step in self.forms:
            self.check(step)


def cell_errors() -> list[tuple[str, str]]:
    """The source of each cell that has raised an error in this IPython session, and its quote."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    history = shell.history_manager if shell else None
    errors = []
    for number, error in getattr(history, "exceptions", {}).items():
        source = "".join(history.input_hist_raw[number : number + 1]).strip()  # type: ignore[union-attr]
        start, message = source.partition("\n")[0], " ".join(error["evalue"].split())
        quote = f"The cell that starts `{start[:60]}` stopped with {error['ename']}: {message}"
        errors.append(
            (source, quote if len(quote) < _LONGEST_QUOTE else f"{quote[:_LONGEST_QUOTE]}…")
        )
    return errors


class Submission:
    """A notebook's variables, held against the scheme that kit/scheme.py makes."""

    def __init__(self, env: dict, scheme: Scheme) -> None:
        self.env, self.scheme = env, scheme

    def check_form(self, answers: list[str]) -> None:
        """Raise AssertionError unless each answer has the form that is asked for."""
        try:
            self._numbers(answers)
        except AssertionError as fault:
            raise AssertionError(self._with_causes(f"{fault}.", answers)) from None

    def mark(self, title: str) -> None:
        """Raise AssertionError, with a hint and never the answer, unless the answer is right.

        Distance ties widen what is right, perhaps so far as to cover a mistake's number. So they
        excuse nothing in a notebook that is seen to make a mistake which changes this answer.
        """
        question = self.scheme["questions"][title]
        self.check_form(question["answers"])
        given, mistakes = self._numbers(question["answers"]), question["mistakes"]
        made = [name for name in mistakes if self._shows(name)]
        if not self._is_right(question, allow_ties=not made):
            alike = [name for name in mistakes if _is_close(given, mistakes[name], question)]
            hints = [self.scheme["mistakes"][name]["hint"] for name in made or alike]
            raise AssertionError(
                " Or: ".join(hints) or self._with_causes(question["hint"], question["answers"])
            )

    def _with_causes(self, hint: str, answers: list[str]) -> str:
        """Add another section's seed, the notebook's first error, and the answer's own cell's."""
        errors, seed = cell_errors(), self.env.get("SEED")
        own = [quote for source, quote in errors if any(name in source for name in answers)]
        causes = [quote for _, quote in errors[:1]] + own[:1]
        if isinstance(seed, int) and seed != self.scheme["seed"]:
            causes.append(f"SEED is {seed}, but this section's is {self.scheme['seed']}.")
        return "\n".join([hint, *dict.fromkeys(causes)])

    def _is_right(self, question: MarkedQuestion, allow_ties: bool) -> bool:
        given, options = self._numbers(question["answers"]), self._options(question)
        ranges = [
            option["with_ties"] if allow_ties else option["without_ties"] for option in options
        ]
        nearest = (np.clip(given, low, high) for low, high in filter(None, ranges))
        return any(_is_close(given, values, question) for values in nearest)

    def _options(self, question: MarkedQuestion) -> list[Option]:
        """What follows from the student's k and metric if those are right, or else the key's."""
        try:
            choice = self._numbers(["best_k", "best_metric"])
        except AssertionError:
            choice = None
        options = question["right"]
        following = [option for option in options if option["choice"] == choice]
        return following or [each for each in options if each["choice"] == options[0]["choice"]]

    def _shows(self, mistake: str) -> bool:
        """Whether the answer that gives this mistake away does so, beyond any tie."""
        witness = self.scheme["questions"][self.scheme["mistakes"][mistake]["witness"]]
        try:
            given = self._numbers(witness["answers"])
        except AssertionError:
            return False
        if mistake == "k_chosen_on_test" and self._is_a_test_score(*given):
            return True
        return (
            mistake in witness["mistakes"]
            and _is_close(given, witness["mistakes"][mistake], witness)
            and not self._is_right(witness, allow_ties=True)
        )

    def _is_a_test_score(self, share: float) -> bool:
        """Whether it is a share of the test rows that no mean over folds, even rounded, is."""
        rows, folds = self.scheme["test_rows"], self.scheme["fold_rows"]
        count = round(share * rows)
        denominators = [len(folds) * math.lcm(*folds), 10**6]
        return abs(share - count / rows) < 1e-12 and all(count * d % rows for d in denominators)

    def _numbers(self, names: list[str]) -> list[float]:
        """The answers as a few numbers; a long array gives a checksum."""
        forms = self.scheme["forms"]
        arrays = {name: read_answer(self.env, name, *forms[name]) for name in names}
        return [number for name, array in arrays.items() for number in self._summary(name, array)]

    def _summary(self, name: str, array: np.ndarray) -> list[float]:
        if name == "best_metric":
            return [next((n for n, names in enumerate(METRIC_NAMES) if array.item() in names), -1)]
        if name in ("y", "y_train", "y_test"):
            return [array @ np.arange(1, len(array) + 1)]
        if name in ("X_train", "X_test"):
            places = np.array(self.scheme["filled"][name], dtype=int)
            return [len(array), *array.take(places, mode="clip")]
        if name == "X_train_scaled":
            return [np.abs(array.mean(axis=0)).max()]
        if name == "X_test_scaled":
            return [np.mean(array**2)]
        return array.ravel().tolist()


def _is_close(given: list[float], values: list[float] | np.ndarray, to: MarkedQuestion) -> bool:
    # The pipeline's tables keep ten digits.
    return np.allclose(given, values, rtol=1e-9, atol=to["tolerance"])
