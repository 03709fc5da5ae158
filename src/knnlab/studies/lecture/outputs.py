"""The names of the lecture's tables and figures, by topic."""

from knnlab.results.paths import Outputs

TOPICS = {
    "rule": Outputs(
        tables=["rule_points", "rule", "scaling_points", "scaling"], figures=["rule", "scaling"]
    ),
    "varying_k": Outputs(
        tables=["blobs", "varying_k", "varying_k_regions"], figures=["blobs", "varying_k"]
    ),
    "space": Outputs(
        tables=["bins", "ball", "shell"], figures=["bin_grids", "points_per_bin", "ball", "shell"]
    ),
    "distances": Outputs(
        tables=["clouds", "distance_ratios", "concentration"],
        figures=["clouds", "distance_ratios", "concentration"],
    ),
    "circles": Outputs(
        tables=[
            "circles",
            "circles_outcomes",
            "circles_missed",
            "circles_accuracy",
            "circles_regions",
        ],
        figures=[
            "circles",
            "circles_predictions",
            "circles_missed",
            "circles_accuracy",
            "circles_regions",
        ],
    ),
    "imbalance": Outputs(tables=["imbalance"], figures=["imbalance"]),
    "iris": Outputs(
        tables=["iris", "iris_accuracy", "iris_regions", "iris_tree_accuracy", "iris_tree_regions"],
        figures=["iris_accuracy", "iris_regions", "iris_tree_accuracy", "iris_tree_regions"],
    ),
    "digits": Outputs(
        tables=["digits_samples", "digits_accuracy", "digits_neighbours"],
        figures=["digits_samples", "digits_accuracy", "digits_neighbours"],
    ),
    "bayes": Outputs(
        tables=["bayes_rule", "parameter_counts", "tax_records", "tax_product"],
        figures=["bayes_rule", "parameter_counts", "tax_product"],
    ),
    "fresh_seeds": Outputs(
        tables=["fresh_seeds", "iris_same_splits"], figures=["iris_same_splits"]
    ),
}
