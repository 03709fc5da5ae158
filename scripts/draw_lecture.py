"""Draw the figures of some of the lecture's topics, named as in `iris-digits`."""

from importlib import import_module

from knnlab.tracking.step import Step


def main(step: Step, topics: str) -> None:
    formats = step.use_style().formats
    for topic in topics.split("-"):
        slides = import_module(f"knnlab.studies.lecture.figures.{topic}")
        drawings = slides.draw(step.read_tables("lecture", topic))
        step.write_figures("lecture", drawings, formats, topic)
