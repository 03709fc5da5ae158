"""How a student's answer is read and marked.

This file's text is the start of every hidden test, so it needs only NumPy. Self-checks carry
`read_answer` alone. A failure is an `assert`, since otter's other style compares printed text.
"""

import math

import numpy as np

METRIC_NAMES = [("euclidean", "l2"), ("manhattan", "l1", "cityblock")]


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
    assert not is_share or np.all((array >= 0) & (array <= 1)), f"{name} should be from 0 to 1"
    return array


class Submission:
    """A notebook's variables, held against the scheme that kit/scheme.py makes."""

    def __init__(self, env: dict, scheme: dict) -> None:
        self.env, self.scheme = env, scheme

    def mark(self, title: str) -> None:
        """Raise AssertionError, with a hint and never the answer, unless the answer is right.

        Distance ties widen what is right, perhaps so far as to cover a mistake's number. So they
        excuse nothing in a notebook that is seen to make a mistake which changes this answer.
        """
        question = self.scheme["questions"][title]
        given, mistakes = self.numbers(*question["answers"]), question["mistakes"]
        made = [name for name in mistakes if self.shows(name)]
        if not self.is_right(question, allow_ties=not made):
            alike = [
                name for name, values in mistakes.items() if _is_close(given, values, question)
            ]
            hints = [self.scheme["mistakes"][name]["hint"] for name in made or alike]
            raise AssertionError(" Or: ".join(hints) or question["hint"])

    def is_right(self, question: dict, allow_ties: bool) -> bool:
        given, options = self.numbers(*question["answers"]), self.options(question)
        if allow_ties:
            ranges = [(option["low"], option["high"]) for option in options]
        else:
            ranges = [option["without_ties"] for option in options if option["without_ties"]]
        return any(_is_close(given, np.clip(given, *ends), question) for ends in ranges)

    def options(self, question: dict) -> list[dict]:
        """What follows from the student's k and metric if those are right, or else the key's."""
        try:
            choice = self.numbers("best_k", "best_metric")
        except AssertionError:
            choice = None
        options = question["right"]
        if not any(option["choice"] == choice for option in options):
            choice = options[0]["choice"]
        return [option for option in options if option["choice"] == choice]

    def shows(self, mistake: str) -> bool:
        """Whether the answer that gives this mistake away does so, beyond any tie."""
        witness = self.scheme["questions"][self.scheme["mistakes"][mistake]["witness"]]
        try:
            given = self.numbers(*witness["answers"])
        except AssertionError:
            return False
        if mistake == "k_chosen_on_test" and self.is_a_test_score(*given):
            return True
        return (
            mistake in witness["mistakes"]
            and _is_close(given, witness["mistakes"][mistake], witness)
            and not self.is_right(witness, allow_ties=True)
        )

    def is_a_test_score(self, share: float) -> bool:
        """Whether it is a share of the test rows that no mean over folds, even rounded, is."""
        rows, folds = self.scheme["test_rows"], self.scheme["fold_rows"]
        count = round(share * rows)
        denominators = [len(folds) * math.lcm(*folds), 10**6]
        return abs(share - count / rows) < 1e-12 and all(count * d % rows for d in denominators)

    def numbers(self, *names: str) -> list[float]:
        """The answers as a few numbers; a long array gives a checksum."""
        forms = self.scheme["forms"]
        arrays = {name: read_answer(self.env, name, *forms[name]) for name in names}
        return [number for name, array in arrays.items() for number in _summary(name, array)]


def _summary(name: str, array: np.ndarray) -> list[float]:
    if name == "best_metric":
        return [next((n for n, names in enumerate(METRIC_NAMES) if array.item() in names), -1)]
    if name in ("y", "y_train", "y_test"):
        return [array @ np.arange(1, len(array) + 1)]
    if name in ("X_train", "X_test"):
        return [len(array)]
    if name == "X_train_scaled":
        return [np.abs(array.mean(axis=0)).max()]
    if name == "X_test_scaled":
        return [np.mean(array**2)]
    return array.ravel().tolist()


def _is_close(given: list[float], values: list[float] | np.ndarray, question: dict) -> bool:
    # The pipeline's tables keep ten digits.
    return np.allclose(given, values, rtol=1e-9, atol=question["tolerance"])
