"""The report on the whole study."""

from knnlab.results.page import render_page
from knnlab.results.store import Store
from knnlab.studies.curse import chapter as curse
from knnlab.studies.dataset import chapter as datasets
from knnlab.studies.exercise import chapter as exercise
from knnlab.studies.lecture import chapter as lecture
from knnlab.studies.lecture import claims_chapter as claims
from knnlab.studies.multiscale import chapter as multiscale
from knnlab.studies.params import Params
from knnlab.studies.sections import chapter as sections


def render_index(store: Store, params: Params) -> str:
    studies = (lecture, sections, curse, multiscale, exercise, datasets, claims)
    return render_page(
        "Nearest neighbours, the curse of dimensionality and Naive Bayes",
        "Every number and figure on this page was computed from the settings in params.yaml.",
        [chapter for study in studies for chapter in study.chapters(store, params)],
    )
