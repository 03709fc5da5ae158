"""Draw one part of the lecture, with the module of that name in studies/lecture/figures/."""

from importlib import import_module

from knnlab.tracking.step import Step


def main(step: Step, part: str) -> None:
    formats = step.use_style().formats
    draw = import_module(f"knnlab.studies.lecture.figures.{part}").draw
    step.write_figures("lecture", draw(step.read_tables("lecture", part)), formats, part)
