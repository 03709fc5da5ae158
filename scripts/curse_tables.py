from knnlab.studies.curse.study import study_curse
from knnlab.tables.labelled import read_labelled
from knnlab.tables.preflight import blaming
from knnlab.tracking.step import Step


def main(step: Step) -> None:
    settings = step.settings("curse")
    table = read_labelled(step, f"data/datasets/{settings.dataset}")
    with blaming("curse"):
        tables, metrics = study_curse(table, settings)
    step.write_tables("curse", tables)
    step.write_metrics("curse", metrics)
