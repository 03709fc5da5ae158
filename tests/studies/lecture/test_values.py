"""What the pipeline writes, against values computed independently with scikit-learn."""

import pytest
from pytest import approx
from sklearn.neighbors import KNeighborsClassifier


@pytest.fixture(scope="module")
def metrics(results):
    return results.read_metrics("lecture") | results.read_metrics("lecture_geometry")


def test_the_rule_and_scaling(metrics):
    assert metrics["rule"] == {"k1": "A", "k2": "tie", "k3": "B"}
    assert metrics["scaling"] == {"raw": "does not buy", "standardised": "buys"}
    assert metrics["varying_k"]["training_accuracy"]["k1"] == 1


def test_bins_balls_and_shells(metrics):
    assert metrics["bins"]["per_point_d40"] == 1e36
    assert metrics["ball"] == approx({"peak_dimensions": 5, "peak_volume": 5.264}, abs=5e-4)
    assert metrics["shell"] == approx({"d100": 0.634, "d300": 0.951}, abs=5e-4)


def test_distances(results):
    tables = results.read_tables("lecture", "geometry")
    ratios = tables["distance_ratios"].groupby("metric")["ratio"].agg(list)
    assert ratios["euclidean"] == approx([2699.982, 356.654, 1.974, 1.228], abs=5e-4)
    assert ratios["manhattan"] == approx([3694.569, 315.760, 2.032, 1.255], abs=5e-4)
    assert ratios["cosine"][2:] == approx([2.606, 1.351], abs=5e-4)
    assert tables["concentration"]["dimensions"].tolist() == list(range(1, 101))
    assert tables["concentration"]["ratio"].iloc[-1] == approx(0.7, abs=0.05)


def test_circles(metrics):
    counts = {"tp": 14, "fn": 14, "fp": 0, "tn": 22}
    assert metrics["circles"]["k5"] == counts | {"accuracy": 0.72, "precision": 1, "recall": 0.5}
    assert metrics["circles"]["k3"]["accuracy"] == 0.92
    assert metrics["circles"]["best_k"] == 2


def test_two_neighbors_from_the_training_half(results):
    points = results.read_tables("lecture", "examples")["circles_halves"]
    X, y, train = points[["x", "y"]], points["class"] == "inner", ~points["is_test"]
    expected = KNeighborsClassifier(2).fit(X[train], y[train]).predict(X)
    assert (points["predicted"] == "inner").tolist() == expected.tolist()


def test_the_majority_is_accurate_and_finds_nothing(metrics):
    majority = metrics["imbalance"]["majority"]
    assert (majority["accuracy"], majority["recall"], majority["precision"]) == (0.9, 0, None)
    assert metrics["imbalance"]["knn"]["recall"] > 0


def test_iris(metrics, results):
    assert (metrics["iris"]["best_k"], metrics["iris"]["best_accuracy"]) == (13, 0.9692)
    assert metrics["iris"]["best_accuracy_se"] == approx(0.0032, abs=5e-5)
    accuracy = results.read_tables("lecture", "real_data")["iris_accuracy"].set_index("k")
    assert accuracy["test_accuracy"][[9, 11]].tolist() == [0.9668, 0.9660]
    assert metrics["iris_tree"]["best_leaves"] == 9


def test_iris_on_the_same_splits(results):
    """The reference is 10,000 other splits, so both sides carry an error near 0.0003."""
    table = results.read_tables("lecture", "fresh_seeds")["iris_same_splits"].set_index("k")
    assert set(table["test_accuracy"].nlargest(2).index) == {9, 11}
    means = table["test_accuracy"][[9, 11, 13]].tolist()
    assert means == approx([0.9645, 0.9644, 0.9628], abs=0.0013)
    assert table["seeds_won"][13] / table["seeds_won"].sum() == approx(16 / 200, abs=0.1)


@pytest.mark.parametrize(("held_out", "accuracy"), [("test_33", 0.987), ("test_10", 0.988)])
def test_digits(metrics, held_out, accuracy):
    assert metrics["digits"][held_out]["best_k"] == 3
    assert metrics["digits"][held_out]["best_accuracy"] == approx(accuracy, abs=1e-3)


def test_bayes(metrics, results):
    assert metrics["bayes"]["meningitis_posterior"] == 0.0015
    tables = results.read_tables("lecture", "real_data")
    products = tables["tax_product"].query("term == 'product'")
    assert products["working"].tolist() == ["8/35", "0", "7/36", "1/25"]
    largest = tables["parameter_counts"].groupby("counted").last()
    assert largest["naive"].tolist() == [200, 1000]
    assert largest["joint"].tolist() == approx([1e20, 2.0**1000])
