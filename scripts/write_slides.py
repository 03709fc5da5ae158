"""Write the lecture's deck, and its numbers for Quarto and LaTeX."""

from knnlab.plots.settings import FigureSettings
from knnlab.plots.style import load_style
from knnlab.studies.lecture.settings import LectureSettings
from knnlab.studies.lecture.slides import slide_files
from knnlab.tracking.step import Step


def main(step: Step) -> None:
    style = load_style(step.settings("figures", FigureSettings))
    for name, text in slide_files(step, step.settings("lecture", LectureSettings), style).items():
        step.write(f"reports/slides/{name}", text)
