"""Cut a section's columns from its dataset."""

from knnlab.errors import in_setting
from knnlab.io.labelled import read_labelled, write_labelled
from knnlab.studies.sections.settings import SectionSettings
from knnlab.studies.sections.slices import take_slice
from knnlab.tracking.step import Step


def main(step: Step, name: str) -> None:
    section = step.settings(f"sections.{name}", SectionSettings)
    dataset = read_labelled(step, f"data/datasets/{section.dataset}")
    with in_setting(f"sections.{name}"):
        write_labelled(step, f"data/slices/{name}", take_slice(dataset, section))
