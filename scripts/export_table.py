"""Read a user's table, and store it as it was understood."""

from knnlab.io.labelled import write_labelled
from knnlab.io.reading import read_table
from knnlab.io.settings import TableSettings
from knnlab.tracking.step import Step


def main(step: Step, dataset: str) -> None:
    # Only how to read it, so that a new seed for its study does not read the file again.
    settings = step.settings(f"datasets.{dataset}", TableSettings)
    table = read_table(step.source(settings.path), settings)
    write_labelled(step, f"data/datasets/{dataset}", table)
