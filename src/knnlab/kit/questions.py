"""What the autograder asks, and what each answer is worth."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from knnlab.results import wording
from knnlab.studies.activity import MODELS, NOISE_COLUMNS

Form = tuple[tuple[int, ...] | None, bool]  # see `marking.read_answer`


class Question(NamedTuple):
    """`answers` are names in the notebook; `values` name the pipeline's numbers for them."""

    title: str
    points: int
    answers: list[str]
    values: list[str]
    hint: str  # for a wrong answer that is none of the usual mistakes


def _model_questions(model: str) -> Iterator[Question]:
    title = wording.MODELS[model]
    hint = (
        "Fit on the standardised training rows, with the settings given, and predict the test rows."
    )
    for kind, parts in [
        ("confusion", ["tn", "fp", "fn", "tp"]),
        ("scores", ["accuracy", "precision", "recall"]),
    ]:
        values = [f"models.{model}.{part}" for part in parts]
        order = f" The order is {', '.join(parts)}."
        yield Question(f"{kind} of {title}", 1, [f"{kind}_{model}"], values, hint + order)


def _noise_question(measure: str, title: str) -> Question:
    values = [f"noise.{count}.{measure}" for count in NOISE_COLUMNS]
    hint = "Use all four parts that with_noise returns, as they are, for each count in turn."
    return Question(f"{title} under noise", 1, [f"noise_{measure}"], values, hint)


def _product_question(kind: str, points: int, hint: str) -> Question:
    return Question(
        f"{kind} products", points, [f"products_{kind}"], [f"{kind}.0", f"{kind}.1"], hint
    )


_FIRST_HINT = "Fit on the training rows, with the k that is given, and score on the test rows."
_FOLDS_HINT = "Take the mean of the accuracies over `folds`, on the standardised training rows."

STEPS = {
    "step1": [
        Question("coding", 1, ["y"], ["checksum.y"], "y is 1 where the label is POSITIVE, else 0."),
        Question(
            "split",
            1,
            ["X_train", "X_test", "y_train", "y_test"],
            ["train.rows", "test.rows", "checksum.y_train", "checksum.y_test"],
            "Split exactly as the step says, and check that this is your own section's notebook.",
        ),
    ],
    "step2": [
        Question(
            "standardised features",
            1,
            ["X_train_scaled", "X_test_scaled"],
            ["checksum.train_offset", "checksum.test_spread"],
            "Fit one StandardScaler on the training rows, and transform both parts with it.",
        ),
        Question("raw accuracy", 1, ["accuracy_raw"], ["accuracy_raw"], _FIRST_HINT),
        Question("scaled accuracy", 1, ["accuracy_scaled"], ["accuracy_scaled"], _FIRST_HINT),
    ],
    "step3": [
        Question("k and distance", 2, ["best_k", "best_metric"], ["best_k", "metric"], _FOLDS_HINT),
        Question("mean over folds", 1, ["best_cv_accuracy"], ["cv_accuracy"], _FOLDS_HINT),
    ],
    "step4": [question for model in MODELS for question in _model_questions(model)],
    "step5": [
        _product_question(
            "unsmoothed", 1, "Multiply the prior by each count over the size of its class."
        ),
        _product_question(
            "smoothed",
            2,
            "Each factor is (count + 1) / (class size + the column's number of values), and the "
            "prior is not smoothed.",
        ),
    ],
    "step6": [
        _noise_question("knn", "k-NN"),
        _noise_question("naive_bayes", "Naive Bayes"),
        _noise_question("distance_ratio", "nearest / farthest"),
    ],
}
QUESTIONS = [question for questions in STEPS.values() for question in questions]
# The question whose answer gives each usual mistake away.
WITNESSES = {
    "no_scaling": "standardised features",
    "scaler_on_all_rows": "standardised features",
    "k_chosen_on_test": "mean over folds",
    "flipped_in_coding": "coding",
    "flipped_in_scoring": "confusion of Naive Bayes",
}


def answer_forms(questions: Iterable[Question], columns: int) -> dict[str, Form]:
    """The form of each answer. Students see these."""
    by_first_word: dict[str, Form] = {
        "y": ((-1,), True),
        "X": ((-1, columns), False),
        "confusion": ((2, 2), False),
        "scores": ((3,), True),
        "products": ((2,), True),
        "noise": ((len(NOISE_COLUMNS),), True),
    }
    by_name: dict[str, Form] = {"best_k": ((), False), "best_metric": (None, False)}
    return {
        name: by_name.get(name) or by_first_word.get(name.partition("_")[0], ((), True))
        for question in questions
        for name in question.answers
    }
