"""The public folder's page. It is given no section's results."""

from collections.abc import Mapping

from knnlab.params.base import SliceSettings
from knnlab.results.blocks import Block, Chapter, Heading, Links, Paragraph
from knnlab.results.page import render_page
from knnlab.studies.public.settings import PublicSettings

_HOW_TO_START = Paragraph(
    "Save your section’s notebook and data.csv in one folder and open the notebook in Jupyter, or "
    "upload it to Colab. The problems need only pencil and paper."
)


def render_public(
    lecture: Chapter, sections: Mapping[str, SliceSettings], settings: PublicSettings
) -> str:
    blocks: list[Block] = [_HOW_TO_START]
    for name, section in sections.items():
        paths = {each.label: each.path for each in settings.handouts({name: section})}
        blocks += [Heading(f"Section {name}"), Links(paths)]
        if not settings.allows(section.dataset):
            blocks.append(Paragraph("Your instructor will give you data.csv."))
    activity = [Chapter("The activity", blocks)] if sections else []
    return render_page(
        "Nearest neighbours, the curse of dimensionality and Naive Bayes",
        "Click a figure to enlarge it. Each can be saved, with the numbers that it shows.",
        [*activity, Chapter(lecture.title, lecture.blocks)],  # its other parts are for staff
    )
