import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.model_selection import KFold
from slow_neighbors import (
    KINDS,
    METRICS,
    examples,
    make_table,
    random_splits,
    slow_distances,
    slow_nearest,
    slow_scaled,
    slow_split,
    tables,
)

from knnlab import sweep_k
from knnlab.neighbors import plain, sharing, tiers
from knnlab.neighbors.leave_one_out import LeaveOneOut, OwnScalings
from knnlab.neighbors.neighborhoods import Neighborhoods
from knnlab.neighbors.scaling import fit_scaling
from knnlab.neighbors.search import split_neighbors
from knnlab.neighbors.sharing import Separate, SplitSearch
from knnlab.neighbors.space import Table
from knnlab.neighbors.voters import Voters

pytestmark = pytest.mark.filterwarnings("error")

metrics, scales = st.sampled_from(METRICS), st.sampled_from([None, "standard", "minmax"])


def assert_follows_the_rule(X, splits, k, metric, scale, weights=None, every=1, omit_self=False):
    """The listed rows, which of them tie, and the classes of the tied rows beyond."""
    y = np.arange(len(X)) * 7 % 11 % 3
    table, voters = Table(X, metric, weights), Voters.all(len(X), y, 3, share=True)
    search = SplitSearch(table, voters, splits, k, scale, omit_self=omit_self)
    found = Neighborhoods.concatenate(list(search.map(lambda _, found: found)))
    ends = search.sizes[:, 1].cumsum()
    assert len(found) == ends[-1]
    for number in range(0, len(splits), every):
        (train, test), scaled = splits[number], slow_scaled(X, splits[number][0], scale)
        mine, train = found[ends[number] - len(test) : ends[number]], np.sort(train)
        distances = slow_distances(scaled[train], scaled[test], metric, weights)
        distances[omit_self & (test[:, None] == train)] = np.inf
        rows = train[distances.argsort(kind="stable")]
        ordered = np.pad(np.sort(distances), [(0, 0), (0, 1)], constant_values=np.inf)
        beyond = ordered[:, k:-1] == ordered[:, k - 1 : k]
        unlisted = np.transpose([(beyond & (y[rows[:, k:]] == c)).sum(axis=1) for c in range(3)])
        expected = rows[:, :k], y[rows[:, :k]], ordered[:, :k] == ordered[:, 1 : k + 1], unlisted
        np.testing.assert_equal(mine.arrays, expected)


@pytest.fixture
def searched_separately(monkeypatch):
    """The numbers of rows that were given a search of their own."""
    counts, search = [], Separate.search

    def counted(self, space, points, train, test, *arguments, **options):
        counts.append(len(test))
        return search(self, space, points, train, test, *arguments, **options)

    monkeypatch.setattr(Separate, "search", counted)
    return counts


@examples(60)
@given(tables(), metrics, scales, st.sampled_from([1, 3, 25]))
def test_random_splits_follow_the_rule(tier, X, metric, scale, k):
    assert_follows_the_rule(X, random_splits(len(X), 5), min(k, len(X) // 2), metric, scale)


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize("kind", KINDS)
def test_sharing_between_scaled_splits_follows_the_rule(tier, monkeypatch, kind, metric):
    monkeypatch.setattr(plain, "PAIRS_PER_LISTED", 4)
    for scale, columns, weights in [("standard", 6, None), ("minmax", 3, np.array([0.5, 2, 1]))]:
        X = make_table(kind, 300, columns)
        assert_follows_the_rule(X, random_splits(300, 10), 4, metric, scale, weights, every=2)


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize("scale", [None, "standard"])
def test_sharing_spares_most_rows_a_search(compiled, searched_separately, metric, scale):
    X, splits = make_table("normal", 3000, 10), random_splits(3000, 20)
    assert_follows_the_rule(X, splits, 5, metric, scale, every=20)
    assert sum(searched_separately) < 0.1 * sum(len(test) for _, test in splits)


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize("scale", ["standard", "minmax"])
def test_scaled_sparse_tables_follow_the_rule(tier, metric, scale):
    X = make_table("sparse counts", 300, 200)
    assert_follows_the_rule(X, random_splits(300, 2), 9, metric, scale)


@pytest.mark.parametrize("scale", [None, "standard"])
def test_splits_that_are_far_from_random_follow_the_rule(tier, scale):
    X, rng = np.sort(make_table("tenths", 400, 2), axis=0), np.random.default_rng(0)
    everyone = np.arange(400)
    by_position = [(everyone[:250], everyone[250:]), (everyone[:149:-1], everyone[:150])]
    overlapping = [(everyone, everyone)] * 2
    bootstrap = [(rng.integers(400, size=400), rng.integers(400, size=99))]
    assert_follows_the_rule(X, by_position + overlapping + bootstrap, 6, "euclidean", scale)


@examples(40)
@given(tables(rows=(40, 130)), metrics, scales)
def test_omitting_self_is_leave_one_out_inside_the_training_set(tier, X, metric, scale):
    trains = [train for train, _ in random_splits(len(X), 4)]
    splits = [(train, np.sort(train)) for train in trains]
    found = split_neighbors(X, splits, 5, metric, scale, omit_self=True)
    for (train, rows), neighbors in zip(splits, found, strict=True):
        expected = slow_nearest(slow_scaled(X, train, scale)[rows], None, 5, metric)
        np.testing.assert_array_equal(neighbors, rows[expected])


@pytest.mark.parametrize("scale", [None, "standard"])
@pytest.mark.parametrize("kind", ["tenths", "few distinct rows"])
def test_shared_lists_can_omit_self(tier, monkeypatch, kind, scale):
    monkeypatch.setattr(plain, "PAIRS_PER_LISTED", 4)
    splits = [(train, np.arange(300)) for train, _ in random_splits(300, 4)]
    assert_follows_the_rule(make_table(kind, 300, 2), splits, 5, "manhattan", scale, omit_self=True)


@pytest.mark.parametrize("scale", [None, "standard", "minmax"])
@pytest.mark.parametrize("splits", [random_splits(900, 3), LeaveOneOut(900)], ids=["random", "loo"])
def test_cosine_in_one_column_searches_only_a_few_rows(monkeypatch, scale, splits):
    sizes, index = [], plain.Points.index
    monkeypatch.setattr(tiers, "WORTH_COMPILING", 1e99)
    monkeypatch.setattr(
        plain.Points, "index", lambda p, v, q: sizes.append(len(v.rows)) or index(p, v, q)
    )
    X = make_table("normal", 900, 1)
    assert_follows_the_rule(X, splits, 5, "cosine", scale, every=1 + len(splits) // 30)
    assert max(sizes) < 60


@examples(30)
@given(tables(rows=(40, 500)), metrics, st.sampled_from([2, 5, 20]))
def test_unscaled_folds_follow_the_rule_in_one_search(tier, searched_separately, X, metric, folds):
    tests = np.array_split(np.random.default_rng(0).permutation(len(X)), folds)
    splits = [(np.delete(np.arange(len(X)), test), test) for test in tests]
    assert_follows_the_rule(X, splits, 7, metric, None)
    assert not searched_separately


@pytest.mark.parametrize(
    "splits", [LeaveOneOut(90), [*KFold(7).split(range(90))]], ids=["loo", "7"]
)
def test_one_search_is_handed_over_in_parts(monkeypatch, splits):
    monkeypatch.setattr(sharing, "_NEIGHBORS_PER_TASK", 200)
    X, y = make_table("tenths", 90, 3), np.arange(90) % 2
    assert_follows_the_rule(X, splits, 5, "euclidean", None)
    cv = "loo" if isinstance(splits, LeaveOneOut) else splits
    one_by_one = [sweep_k(X, y, 5, [split], scale=None).correct[0] for split in splits]
    np.testing.assert_array_equal(sweep_k(X, y, 5, cv, scale=None).correct, one_by_one)


def test_splits_that_only_look_like_folds_follow_the_rule():
    X, (a, b, c) = make_table("tenths", 90, 3), np.split(np.arange(90), 3)
    for splits in (
        [(b, a), (c, b), (a, c)],
        [(np.r_[b, c], a)] * 3,
        [(np.r_[a, b], each) for each in (a, b, c)],
    ):
        assert_follows_the_rule(X, splits, 5, "euclidean", None)


@examples(70)
@given(
    tables(rows=(5, 40, 100), columns=(1, 2, 5, 17)), metrics, scales, st.sampled_from([1, 4, 25])
)
def test_leave_one_out_fits_the_scaling_without_the_row(tier, X, metric, scale, k):
    splits = LeaveOneOut(len(X))
    assert_follows_the_rule(X, splits, min(k, len(X) - 1), metric, scale, every=1 + len(X) // 50)


@pytest.mark.parametrize("metric", METRICS)
def test_leave_one_out_seldom_needs_an_exact_fit(tier, monkeypatch, metric):
    fitted, exact = [], OwnScalings.exact
    monkeypatch.setattr(OwnScalings, "exact", lambda s, rows: fitted.extend(rows) or exact(s, rows))
    assert_follows_the_rule(
        make_table("normal", 900, 8), LeaveOneOut(900), 9, metric, "standard", every=30
    )
    assert len(fitted) < 9


@pytest.mark.parametrize("scale", ["standard", "minmax", "pooled"])
@pytest.mark.parametrize("splits", [random_splits(60, 3), LeaveOneOut(60)], ids=["random", "loo"])
def test_labels_and_exempt_columns_reach_the_scaling(tier, scale, splits):
    X, y, exempt = make_table("tenths", 60, 3), np.arange(60) % 3, np.array([False, True, False])
    found = split_neighbors(X, splits, 4, scale=scale, y=y, exempt=exempt)
    for (train, test), neighbors in zip(splits, found, strict=True):
        scaled = fit_scaling(X[train], scale, y[train], exempt).apply(X)
        np.testing.assert_array_equal(neighbors, slow_split(scaled, train, test, 4))
