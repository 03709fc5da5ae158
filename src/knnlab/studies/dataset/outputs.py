"""The names of the tables and figures of a user's dataset."""

from knnlab.results.paths import Outputs

SPLIT_TABLES = ["answers", "choices"]
DATASET = Outputs(
    tables=[
        "read",
        "columns",
        "scores",
        "comparisons",
        "sweep",
        "choices",
        "confusion",
        "classes",
        "curves",
        "rescues",
        "hubs",
    ],
    figures=["scores", "sweep", "confusion", "curves", "rescues", "hubs"],
)
