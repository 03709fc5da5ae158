"""Work the multiscale examples, and run its benchmark."""

from knnlab.io.bundled import BUNDLED
from knnlab.io.labelled import read_labelled
from knnlab.studies.multiscale.settings import MultiscaleSettings
from knnlab.studies.multiscale.study import study_multiscale
from knnlab.tracking.step import Step


def main(step: Step) -> None:
    datasets = {name: read_labelled(step, f"data/datasets/{name}") for name in BUNDLED}
    tables, metrics = study_multiscale(datasets, step.settings("multiscale", MultiscaleSettings))
    step.write_tables("multiscale", tables)
    step.write_metrics("multiscale", metrics)
