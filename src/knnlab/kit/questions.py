"""What the autograder asks, and what each answer is worth."""

from collections.abc import Iterator
from typing import NamedTuple

from knnlab.kit.marking import Form
from knnlab.results import names
from knnlab.studies.activity import MODELS, NOISE_COLUMNS
from knnlab.studies.sections.records import SectionMetrics


class Question(NamedTuple):
    """`answers` are names in the notebook; `values` are patterns for the pipeline's numbers."""

    title: str
    points: int
    answers: list[str]
    values: list[str]
    hint: str  # for a wrong answer that is none of the usual mistakes


def _model_questions(model: str) -> Iterator[Question]:
    title = names.MODELS[model]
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
    hint = "Use all four parts that with_noise returns, as they are, for each count in turn."
    return Question(f"{title} under noise", 1, [f"noise_{measure}"], [f"noise.*.{measure}"], hint)


def _rescue_question(method: str, title: str) -> Question:
    hint = "Fit it on the noisy training rows alone, with the settings given, and transform both."
    return Question(f"rescue by {title}", 1, [f"rescue_{method}"], [f"rescue.{method}"], hint)


def _product_question(kind: str, points: int, hint: str) -> Question:
    return Question(f"{kind} products", points, [f"products_{kind}"], [f"{kind}.*"], hint)


_FIRST_HINT = "Fit on the training rows, with the k that is given, and score on the test rows."
_FOLDS_HINT = "Take the mean of the accuracies over `folds`, on the standardised training rows."

STEPS = {
    "step1": [
        Question("coding", 1, ["y"], ["checksum.y"], "y is 1 where the label is POSITIVE, else 0."),
        Question(
            "split",
            1,
            ["X_train", "X_test", "y_train", "y_test"],
            [
                *("train.rows", "checksum.train_filled.*", "test.rows", "checksum.test_filled.*"),
                *("checksum.y_train", "checksum.y_test"),
            ],
            "Split, and fill any missing values, exactly as the step says.",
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
        Question(
            "shell volumes",
            1,
            ["shell_fractions"],
            ["noise.*.shell_fraction"],
            "Take the inner ball's share away from 1. d counts your own columns and the noise.",
        ),
    ],
    "step7": [_rescue_question("selection", "selection"), _rescue_question("pca", "PCA")],
}
QUESTIONS = [question for questions in STEPS.values() for question in questions]
# The question whose answer gives each usual mistake away.
WITNESSES = {
    "flipped_in_coding": "coding",
    "filled_before_split": "split",
    "no_scaling": "standardised features",
    "scaler_on_all_rows": "standardised features",
    "k_chosen_on_test": "mean over folds",
    "flipped_in_scoring": f"confusion of {names.MODELS['naive_bayes']}",
}


def answer_forms(questions: list[Question], metrics: SectionMetrics) -> dict[str, Form]:
    """The form of each answer. Students see these."""
    by_first_word: dict[str, Form] = {
        "y": ((-1,), True),
        "X": ((-1, metrics["columns"]), False),
        "confusion": ((2, 2), False),
        "scores": ((3,), True),
        "products": ((len(metrics["by_hand"]["smoothed"]["products"]),), True),
        "noise": ((len(NOISE_COLUMNS),), True),
        "shell": ((len(NOISE_COLUMNS),), True),
    }
    by_name: dict[str, Form] = {"best_k": ((), False), "best_metric": (None, False)}
    return {
        name: by_name.get(name) or by_first_word.get(name.partition("_")[0], ((), True))
        for question in questions
        for name in question.answers
    }
