"""The settings of one section's activity, and the parts of it that every section shares."""

from typing import Annotated

from pydantic import Field

from knnlab.params.base import Seed, SliceSettings, Text

TEST_SHARE = 0.3
FIRST_K = 5  # before any k is chosen, and again under noise
FOLDS = 5
METRICS = ("euclidean", "manhattan")
DEFAULT_MAX_K = 25
MODELS = ("knn", "naive_bayes", "tree")
TREE_DEPTH = 3
NOISE_COLUMNS = (0, 10, 100, 1000)
NOISE_ROWS = (1400, 600)  # the most training and test rows that get noise, so that it is quick
FEWEST_OF_A_CLASS = 8  # one for each fold, and some to test


class SectionSettings(SliceSettings):
    positive: Text
    seed: Seed
    max_k: Annotated[int, Field(strict=True, ge=1)] | None = None  # unset: 25, or as many as fit
    max_rows: Annotated[int, Field(strict=True, ge=50)] = 20_000  # a longer table is sampled
