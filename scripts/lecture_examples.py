"""Run the lecture's examples: blobs, circles, iris, digits and Bayes."""

from knnlab.studies.lecture.experiments import examples, real_data
from knnlab.studies.lecture.settings import ExampleSettings
from knnlab.tracking.step import Step


def main(step: Step) -> None:
    settings = step.settings("lecture", ExampleSettings)
    tables, metrics = examples.run(settings)
    step.write_tables("lecture", tables, "examples")
    tables, more = real_data.run(settings)
    step.write_tables("lecture", tables, "real_data")
    step.write_metrics("lecture", metrics | more)
