"""Gather what students may see into one folder."""

from knnlab.studies.lecture.chapter import lecture_chapter
from knnlab.studies.lecture.settings import LectureSettings
from knnlab.studies.public.page import render_public
from knnlab.studies.public.settings import FOLDER, PublicSettings
from knnlab.studies.sections.settings import SectionSettings
from knnlab.tracking.step import Step


def main(step: Step) -> None:
    settings = step.settings("public", PublicSettings)
    sections = {name: SectionSettings(**each) for name, each in step.settings("sections").items()}
    for handout in settings.handouts(sections):
        step.write(f"{FOLDER}/{handout.path}", step.source(handout.source).read_bytes())
    lecture = lecture_chapter(step, step.settings("lecture", LectureSettings))
    step.write(f"{FOLDER}/index.html", render_public(lecture, sections, settings))
    for name, section in sections.items():
        if not settings.allows(section.dataset):
            print(
                f"note: section {name}'s data.csv is your own data, so it is not in {FOLDER}/; "
                f"to publish it, put `public: {{datasets: [{section.dataset}]}}` in params.yaml"
            )
