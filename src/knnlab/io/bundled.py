"""The datasets that ship with scikit-learn.

Their outlines are written out so that settings can be checked without importing it.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from knnlab.io.labelled import LabelledTable


@dataclass(frozen=True)
class Outline:
    """Enough of a table to check settings against."""

    columns: list[str]
    class_counts: dict[str, int]


_CELL_MEASURES = [
    *("radius", "texture", "perimeter", "area", "smoothness", "compactness", "concavity"),
    *("concave points", "symmetry", "fractal dimension"),
]
_WINE_MEASURES = [
    *("alcohol", "malic_acid", "ash", "alcalinity_of_ash", "magnesium", "total_phenols"),
    *("flavanoids", "nonflavanoid_phenols", "proanthocyanins", "color_intensity", "hue"),
    *("od280/od315_of_diluted_wines", "proline"),
]
_DIGIT_COUNTS = [178, 182, 177, 183, 181, 182, 181, 179, 174, 180]

BUNDLED = {
    "iris": Outline(
        [f"{part} {side} (cm)" for part in ("sepal", "petal") for side in ("length", "width")],
        {"setosa": 50, "versicolor": 50, "virginica": 50},
    ),
    "wine": Outline(_WINE_MEASURES, {"class_0": 59, "class_1": 71, "class_2": 48}),
    "breast_cancer": Outline(
        [
            form.format(name)
            for form in ("mean {}", "{} error", "worst {}")
            for name in _CELL_MEASURES
        ],
        {"benign": 357, "malignant": 212},
    ),
    "digits": Outline(
        [f"pixel_{row}_{column}" for row in range(8) for column in range(8)],
        {str(digit): count for digit, count in enumerate(_DIGIT_COUNTS)},
    ),
}


def load_bundled(name: str) -> "LabelledTable":
    import pandas as pd
    from sklearn import datasets

    from knnlab.io.labelled import LabelledTable

    bunch = getattr(datasets, f"load_{name}")()
    return LabelledTable(
        pd.DataFrame(bunch.data, columns=[str(column) for column in bunch.feature_names]),
        pd.Series(bunch.target_names[bunch.target].astype(str), name="class"),
    )
