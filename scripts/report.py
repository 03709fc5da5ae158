from knnlab.studies.report import render_index
from knnlab.tracking.step import Step


def main(step: Step) -> None:
    step.write("reports/index.html", render_index(step, step.all_settings()))
