"""The public folder's own two pages. Neither is given any section's results."""

from collections.abc import Mapping
from dataclasses import replace

from knnlab.params.base import SliceSettings
from knnlab.results.blocks import Block, Chapter, Links, Paragraph
from knnlab.results.page import render_page
from knnlab.results.store import Store
from knnlab.studies.lecture import chapter as lecture
from knnlab.studies.lecture.settings import LectureSettings
from knnlab.studies.public.settings import PublicSettings

_TITLE = "Nearest neighbours, the curse of dimensionality and Naive Bayes"


def render_home(sections: Mapping[str, SliceSettings], settings: PublicSettings) -> str:
    chapters = [Chapter("The lecture", [Links({"Figures and tables": "lecture.html"})])]
    for name, section in sections.items():
        blocks: list[Block] = [
            Links({each.label: each.path for each in settings.handouts({name: section})})
        ]
        if not settings.allows(section.dataset):
            blocks.append(Paragraph("Your instructor will give you data.csv."))
        chapters.append(Chapter(f"Section {name}", blocks))
    lead = (
        "For the activity, save your section’s notebook and data.csv in one folder and open the "
        "notebook in Jupyter, or upload it to Colab. The problems need only pencil and paper."
    )
    return render_page(_TITLE, lead, chapters)


def render_lecture(store: Store, settings: LectureSettings) -> str:
    chapters = [
        replace(chapter, rules=(), settings=None, notices=())  # these are for staff
        for chapter in lecture.chapters(store, settings)
    ]
    lead = "Click a figure to enlarge it. Each can be saved, with the numbers that it shows."
    return render_page(_TITLE, lead, chapters)
