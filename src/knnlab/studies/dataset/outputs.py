"""The names of the tables and figures of a user's dataset."""

from knnlab.results.paths import Outputs

SPLIT_TABLES = ["answers", "sweep", "choices"]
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
        "rescues",
        "hubs",
    ],
    figures=["scores", "sweep", "confusion", "rescues", "hubs"],
)
