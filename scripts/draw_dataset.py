"""Draw the figures of a user's table."""

from knnlab.studies.dataset.figures import draw_dataset
from knnlab.studies.dataset.metrics import from_stored
from knnlab.tracking.step import Step


def main(step: Step, dataset: str) -> None:
    formats = step.use_style().formats
    study = f"datasets/{dataset}"
    metrics = from_stored(step.read_metrics(f"dataset_{dataset}"))
    step.write_figures(study, draw_dataset(step.read_tables(study), metrics), formats)
