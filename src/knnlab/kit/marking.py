"""How a student's answer is read and marked.

This file's text is the start of every hidden test, so it needs only NumPy. Self-checks carry
`read_answer` alone. A failure is an `assert`, since otter's other style compares printed text.
"""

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


def numbers_of(env: dict, forms: dict, name: str) -> list[float]:
    """The answer as a few numbers; a long array gives a checksum."""
    array = read_answer(env, name, *forms[name])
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


def mark(env: dict, forms: dict, question: dict) -> None:
    """Raise AssertionError, with a hint and never the answer, unless the answer is right."""
    given = np.concatenate([numbers_of(env, forms, name) for name in question["answers"]])

    def lies_between(low: list[float], high: list[float]) -> bool:
        slack = question["tolerance"]
        return bool(np.all((given + slack >= low) & (given - slack <= high)))

    ranges = _ranges_for_choice(env, forms, question["right"])
    if not any(lies_between(right["low"], right["high"]) for right in ranges):
        hints = [hint for values, hint in question["mistakes"] if lies_between(values, values)]
        raise AssertionError(" Or: ".join(hints) or question["hint"])


def _ranges_for_choice(env: dict, forms: dict, ranges: list[dict]) -> list[dict]:
    """What follows from the student's k and metric if those are right, or else from the key's."""
    try:
        choice = numbers_of(env, forms, "best_k") + numbers_of(env, forms, "best_metric")
    except AssertionError:
        choice = None
    if not any(right["choice"] == choice for right in ranges):
        choice = ranges[0]["choice"]
    return [right for right in ranges if right["choice"] == choice]
