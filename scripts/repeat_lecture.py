from knnlab.studies.lecture.experiments import fresh_seeds
from knnlab.tracking.step import Step


def main(step: Step) -> None:
    settings = step.settings("lecture")
    tables = fresh_seeds.run(settings.splits, settings.fresh_seeds)
    step.write_tables("lecture", tables, "fresh_seeds")
