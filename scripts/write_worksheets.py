"""Write a section's by-hand problems and their solutions."""

from knnlab.studies.worksheets.pages import render_problems, render_solutions
from knnlab.studies.worksheets.sheets import make_worksheets
from knnlab.tracking.step import Step


def main(step: Step, section: str) -> None:
    seed, count = step.settings(f"sections.{section}.seed"), step.settings("worksheets.count")
    sheets = make_worksheets(seed, section, count)
    step.write(f"reports/worksheets/{section}/problems.html", render_problems(section, sheets))
    step.write(f"reports/worksheets/{section}/solutions.html", render_solutions(section, sheets))
