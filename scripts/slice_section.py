from knnlab.tables.labelled import read_labelled, write_labelled
from knnlab.tables.preflight import blaming
from knnlab.tables.slices import take_slice
from knnlab.tracking.step import Step


def main(step: Step, name: str) -> None:
    section = step.settings(f"sections.{name}")
    dataset = read_labelled(step, f"data/datasets/{section.dataset}")
    with blaming(f"sections.{name}"):
        write_labelled(step, f"data/slices/{name}", take_slice(dataset, section))
