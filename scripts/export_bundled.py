"""Store scikit-learn's small datasets as tables."""

from knnlab.io.bundled import BUNDLED, load_bundled
from knnlab.io.labelled import write_labelled
from knnlab.tracking.step import Step


def main(step: Step) -> None:
    for name in BUNDLED:
        write_labelled(step, f"data/datasets/{name}", load_bundled(name))
