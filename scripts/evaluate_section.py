"""Work through a section's activity."""

from knnlab.errors import in_setting
from knnlab.io.labelled import read_labelled
from knnlab.studies.sections.settings import SectionSettings
from knnlab.studies.sections.study import study_section
from knnlab.tracking.step import Step


def main(step: Step, name: str) -> None:
    table = read_labelled(step, f"data/slices/{name}")
    with in_setting(f"sections.{name}"):
        tables, metrics = study_section(
            name, table, step.settings(f"sections.{name}", SectionSettings)
        )
    step.write_tables(f"sections/{name}", tables)
    step.write_metrics(f"section_{name}", metrics)
