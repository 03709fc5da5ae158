"""The solution is plain scikit-learn, so each pass here also checks the pipeline's values."""

from fractions import Fraction

import numpy as np
import pytest
from section_kits import kit, marks_lost, rewritten, run_cells, section
from sklearn.impute import SimpleImputer

from knnlab.kit.marking import Submission
from knnlab.kit.questions import QUESTIONS
from knnlab.kit.scheme import marking_scheme
from knnlab.studies.sections.records import SectionResults
from knnlab.studies.sections.teaching import MISTAKES

pytest.importorskip("otter")

TEST_ROWS_AS_A_FOLD = "[(np.arange(len(y_train)), np.arange(len(y_train), len(y)))]"
MISTAKEN_CODE = {
    "no_scaling": {"StandardScaler()": "StandardScaler(with_mean=False, with_std=False)"},
    "scaler_on_all_rows": {"Scaler().fit(X_train)": "Scaler().fit(pd.concat([X_train, X_test]))"},
    "k_chosen_on_test": {
        "X_train_scaled, y_train, cv=folds": "np.vstack([X_train_scaled, X_test_scaled]), "
        f"pd.concat([y_train, y_test]), cv={TEST_ROWS_AS_A_FOLD}"
    },
    "filled_before_split": {"X_train.mean().fillna(0)": "X.mean()"},
    "flipped_in_coding": {"labels == POSITIVE": "labels != POSITIVE"},
    "flipped_in_scoring": {"(y_test, predicted": "(1 - y_test, 1 - predicted"},
}


@pytest.fixture(scope="module")
def solved(tmp_path_factory):
    runs = {}

    def variables(name):
        if name not in runs:
            runs[name] = run(name, tmp_path_factory.mktemp(name), {})
        return dict(runs[name])

    return variables


def run(name, folder, changes):
    notebook = rewritten(kit(name)["staff/solution.ipynb"], changes)
    return run_cells(notebook, kit(name)["staff/data.csv"], folder)


def lost(name, variables):
    return marks_lost(variables, kit(name)["staff/autograder.zip"])


def differs(first, second):
    if isinstance(first, str):
        return first != second
    return not np.allclose(first, second, rtol=0, atol=5e-4, equal_nan=True)


@pytest.mark.parametrize("name", ["A1", "B1", "own", "grouped", "fixed", "tied"])
def test_the_solution_is_right(name, solved):
    assert lost(name, solved(name)) == {}


@pytest.mark.parametrize("name", ["A1", "own"])
def test_the_blank_notebook_runs_and_earns_nothing(name, tmp_path):
    files = kit(name)
    blank = run_cells(files["student/activity.ipynb"], files["student/data.csv"], tmp_path)
    assert len(lost(name, blank)) == len(QUESTIONS)


@pytest.mark.parametrize("mistake", MISTAKES)
def test_a_mistake_loses_the_points_of_the_numbers_that_it_changes(mistake, solved, tmp_path):
    right, wrong = solved("own"), run("own", tmp_path, MISTAKEN_CODE[mistake])
    changed = [
        question.title
        for question in QUESTIONS
        if any(differs(right[answer], wrong[answer]) for answer in question.answers)
    ]
    messages = lost("own", wrong)
    if mistake == "filled_before_split" and "standardised features" not in messages:
        changed.remove("standardised features")  # rightly scaled, and within rounding of the key's
    assert changed and list(messages) == changed
    assert all(MISTAKES[mistake].hint.strip("'") in message for message in messages.values())

    in_the_key = section("own").metrics["mistakes"][mistake]
    for answer in ("best_k", "best_metric", "accuracy_scaled"):
        assert in_the_key[answer] == pytest.approx(wrong[answer], abs=1e-6)


def test_any_imputer_will_do_but_not_the_test_rows_own_means(solved):
    given = solved("own")
    train, test = (given["X"].loc[given[part].index] for part in ("X_train", "X_test"))
    imputer = SimpleImputer().fit(train)
    given |= {"X_train": imputer.transform(train).astype("float32")}
    assert lost("own", given | {"X_test": imputer.transform(test)}) == {}
    assert list(lost("own", given | {"X_test": test.fillna(test.mean())})) == ["split"]


def test_any_way_of_breaking_distance_ties_is_right(tmp_path):
    plain = "from sklearn.neighbors import KNeighborsClassifier"
    accuracies = set()
    for seed in range(3):
        shuffling = (
            f"{plain} as Plain\n"
            "class KNeighborsClassifier(Plain):\n"
            "    def fit(self, X, y):\n"
            f"        order = np.random.default_rng({seed}).permutation(len(y))\n"
            "        return super().fit(np.asarray(X)[order], np.asarray(y)[order])\n"
            "    def predict(self, X):\n"
            "        return super().predict(np.asarray(X))"
        )
        shuffled = run("tied", tmp_path, {plain: shuffling})
        assert lost("tied", shuffled) == {}
        accuracies.add(shuffled["accuracy_raw"])
    assert len(accuracies) > 1


@pytest.mark.parametrize("mistake", [name for name in MISTAKES if name != "filled_before_split"])
def test_ties_do_not_cover_for_a_mistake(mistake, solved, tmp_path):
    right, wrong = solved("tied"), run("tied", tmp_path, MISTAKEN_CODE[mistake])
    messages = lost("tied", wrong)
    for question in QUESTIONS:
        if any(differs(right[answer], wrong[answer]) for answer in question.answers):
            assert MISTAKES[mistake].hint in messages[question.title]


def test_a_mistake_in_scoring_leaves_earlier_ties_forgiven(solved):
    given = solved("tied")
    given["confusion_naive_bayes"] = given["confusion_naive_bayes"][::-1, ::-1]
    accepted = section("tied").tables["accepted"].set_index("answer")
    given["accuracy_scaled"] = accepted.loc["accuracy_scaled", "low"]
    assert not [title for title in lost("tied", given) if "accuracy" in title]


def test_a_hint_survives_the_rounding_of_a_large_checksum(solved):
    built, given = section("own"), solved("own")
    stored = built.tables["attempts"].map(lambda x: float(f"{x:.10g}") if type(x) is float else x)
    results = SectionResults(built.tables | {"attempts": stored}, built.metrics)
    scheme = marking_scheme(built.table.features, results, built.settings.seed)
    given |= {"X_train_scaled": given["X_train"], "X_test_scaled": given["X_test"]}
    with pytest.raises(AssertionError, match="were not standardised"):
        Submission(given, scheme).mark("standardised features")


def test_scaling_inside_each_fold_is_right_too(tmp_path):
    changes = {
        "KNeighborsClassifier(k, metric=metric), X_train_scaled": "make_pipeline(StandardScaler(), "
        "KNeighborsClassifier(k, metric=metric)), X_train",
        "range(1, 26)": "range(19, 26)",
    }
    variables = run("A1", tmp_path, changes)
    assert variables["best_k"] == 24
    assert lost("A1", variables) == {}
    in_the_key = section("A1").metrics["scaled_inside_folds"]
    assert in_the_key["cv_accuracy"] == pytest.approx(variables["best_cv_accuracy"], abs=1e-6)
    assert in_the_key["knn"]["accuracy"] == pytest.approx(variables["scores_knn"][0], abs=1e-6)


def test_right_answers_may_take_other_forms(solved):
    given = solved("A1")
    train, test = given["X_train"], given["X_test"]
    given |= {
        "y": given["y"].astype(bool).tolist(),
        "X_train_scaled": (train - train.mean()) / train.std(),
        "X_test_scaled": (test - train.mean()) / train.std(),
        "accuracy_raw": round(given["accuracy_raw"], 3),
        "best_k": np.int64(20),
        "best_metric": "Euclidean",
        "confusion_knn": given["confusion_knn"].tolist(),
        "scores_knn": tuple(given["scores_knn"]),
        "products_smoothed": [float(f"{value:.3g}") for value in given["products_smoothed"]],
        "products_unsmoothed": [Fraction(value) for value in given["products_unsmoothed"]],
    }
    assert lost("A1", given) == {}


@pytest.mark.parametrize(
    ("answer", "value", "title", "words"),
    [
        ("accuracy_raw", 154 / 171, "raw accuracy", "Fit on the training rows"),
        ("accuracy_raw", 100 * 153 / 171, "raw accuracy", "from 0 to 1"),
        ("accuracy_raw", float("nan"), "raw accuracy", "Fit on the training rows"),
        ("accuracy_raw", "high", "raw accuracy", "only numbers"),
        ("best_k", 21, "k and distance", "over `folds`"),
        ("best_metric", "cosine", "k and distance", "over `folds`"),
        ("confusion_tree", [99, 8, 5, 59], "confusion of the tree", "shape (2, 2)"),
        ("confusion_knn", [[107, 0], [8, 56]], "confusion of k-NN", "The order is"),
        ("products_unsmoothed", [0, 0], "unsmoothed products", "Multiply the prior"),
        ("shell_fractions", [0.951, 0.905, 0.576, 0.006], "shell volumes", "away from 1"),
        ("rescue_pca", 0.5, "rescue by PCA", "training rows alone"),
    ],
)
def test_one_wrong_answer_costs_only_its_own_points(answer, value, title, words, solved):
    messages = lost("A1", solved("A1") | {answer: value})
    assert list(messages) == [title]
    assert words in messages[title]


def test_another_sections_notebook_is_named_as_such(solved):
    assert "SEED is 702, but this section's is 701" in lost("A1", solved("B1"))["split"]
