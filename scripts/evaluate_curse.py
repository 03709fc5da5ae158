"""Measure the curse of dimensionality, and the ways round it."""

from knnlab.errors import in_setting
from knnlab.io.labelled import read_labelled
from knnlab.studies.curse.settings import CurseSettings
from knnlab.studies.curse.study import study_curse
from knnlab.tracking.step import Step


def main(step: Step) -> None:
    settings = step.settings("curse", CurseSettings)
    table = read_labelled(step, f"data/datasets/{settings.dataset}")
    with in_setting("curse"):
        tables, metrics = study_curse(table, settings)
    step.write_tables("curse", tables)
    step.write_metrics("curse", dict(metrics))
