from knnlab.plots.sections import section_drawings
from knnlab.tracking.step import Step


def main(step: Step, name: str) -> None:
    study = f"sections/{name}"
    drawings = section_drawings(step.read_tables(study), step.read_metrics(f"section_{name}"))
    step.write_figures(study, drawings, step.settings("figures").formats)
