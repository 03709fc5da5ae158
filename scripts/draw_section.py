"""Draw a section's figures, and write its answer key."""

from knnlab.studies.sections.answer_key import render_answer_key
from knnlab.studies.sections.figures import section_drawings
from knnlab.studies.sections.records import read_section
from knnlab.studies.sections.settings import SectionSettings
from knnlab.tracking.step import Step


def main(step: Step, name: str) -> None:
    formats = step.use_style().formats
    step.write_figures(f"sections/{name}", section_drawings(*read_section(step, name)), formats)
    key = render_answer_key(step, name, step.settings(f"sections.{name}", SectionSettings))
    step.write(f"reports/keys/{name}.html", key)
