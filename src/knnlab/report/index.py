"""The report on the whole study."""

from knnlab.params import Params
from knnlab.report.chapters import claims, curse, datasets, exercise, lecture, multiscale, sections
from knnlab.report.page import render_page
from knnlab.tables.store import Store


def render_index(store: Store, params: Params) -> str:
    studies = (lecture, sections, curse, multiscale, exercise, datasets, claims)
    return render_page(
        "Nearest neighbours, the curse of dimensionality and Naive Bayes",
        "Every number and figure on this page was computed from the settings in params.yaml.",
        [chapter for study in studies for chapter in study.chapters(store, params)],
    )
