"""Write a section's notebooks and autograder."""

from importlib.util import find_spec

from knnlab.errors import InputError
from knnlab.io.labelled import read_labelled
from knnlab.studies.sections.records import read_section
from knnlab.studies.sections.settings import KitSettings, SectionSettings
from knnlab.tracking.step import Step


def main(step: Step, name: str) -> None:
    if not find_spec("otter"):
        raise InputError(
            "the kit needs otter-grader, which is not installed; start Snakemake through ./run, "
            "or `pip install otter-grader`"
        )
    from knnlab.kit.section import section_kit

    files = section_kit(
        read_labelled(step, f"data/slices/{name}"),
        read_section(step, name),
        step.settings(f"sections.{name}", SectionSettings),
        step.settings("kit", KitSettings),
    )
    for path, content in files.items():
        step.write(f"reports/kit/{name}/{path}", content)
