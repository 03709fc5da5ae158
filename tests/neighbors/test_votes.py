import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from slow_neighbors import examples, slow_vote

from knnlab.errors import InputError
from knnlab.neighbors.neighborhoods import TIE_RULES
from knnlab.neighbors.votes import running_counts, vote, vote_counts


@examples(60)
@given(
    st.sampled_from([(1, 1), (4, 9), (120, 25), (120, 255), (120, 256), (2, 300)]),
    st.sampled_from([1, 2, 3, 26, 255, 256, 257, 7_000]),
    st.sampled_from(TIE_RULES),
    st.integers(0, 99),
)
def test_each_k_votes_as_if_it_were_alone(tier, shape, classes, ties, seed):
    labels = np.random.default_rng(seed).integers(max(classes - 30, 0), classes, size=shape)
    labels[0] = classes - 1
    votes = vote(labels, classes, ties)
    for query in {0, len(labels) - 1}:
        expected = [slow_vote(labels[query, :k].tolist(), ties) for k in range(1, shape[1] + 1)]
        assert list(zip(votes.winners[query], votes.tied[query], strict=True)) == expected


def test_counts_for_every_k_are_the_counts_of_each_prefix():
    labels = np.random.default_rng(0).integers(4, size=(7, 9))
    by_prefix = np.stack([vote_counts(labels[:, :k], 4) for k in range(1, 10)], axis=1)
    np.testing.assert_array_equal(running_counts(labels, 4), by_prefix)


def test_an_unknown_tie_rule_is_named():
    with pytest.raises(InputError, match="did you mean 'nearest'"):
        vote(np.zeros((1, 1), dtype=int), 1, "neerest")
