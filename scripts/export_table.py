from knnlab.io.labelled import write_labelled
from knnlab.io.reading import read_table
from knnlab.io.settings import TableSettings
from knnlab.tracking.step import Step


def main(step: Step, dataset: str) -> None:
    # Key by key, so that a new seed for the dataset's study does not read the file again.
    settings = TableSettings(
        **{key: step.settings(f"datasets.{dataset}.{key}") for key in TableSettings.model_fields}
    )
    table = read_table(step.source(settings.path), settings)
    write_labelled(step, f"data/datasets/{dataset}", table)
