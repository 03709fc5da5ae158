"""The names of a section's tables and figures."""

from knnlab.results.paths import Outputs

SECTION = Outputs(
    tables=[
        "rows",
        "columns",
        "choice_of_k",
        "models",
        "bayes_rows",
        "bayes_working",
        "noise_on_the_split",
        "noise",
        "attempts",
        "accepted",
    ],
    figures=["scaling", "choice_of_k", "confusion", "by_hand", "noise"],
)
