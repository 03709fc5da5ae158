"""The report on the whole study."""

from collections.abc import Sequence

from knnlab.results.page import render_page
from knnlab.results.store import Store
from knnlab.studies.curse import chapter as curse
from knnlab.studies.dataset import chapter as datasets
from knnlab.studies.exercise import chapter as exercise
from knnlab.studies.experiments import Experiment, experiment_chapter
from knnlab.studies.lecture.chapter import claims_chapter, lecture_chapter
from knnlab.studies.multiscale import chapter as multiscale
from knnlab.studies.params import Params
from knnlab.studies.sections.chapter import section_chapter


def render_index(store: Store, params: Params, experiments: Sequence[Experiment]) -> str:
    return render_page(
        "Nearest neighbours, the curse of dimensionality and Naive Bayes",
        "For staff: this page holds the sections’ answers. Every number and figure on it was "
        "computed from the settings in params.yaml.",
        [
            lecture_chapter(store, params.lecture),
            claims_chapter(store),
            *(section_chapter(store, name, each) for name, each in params.sections.items()),
            *curse.chapters(store, params.curse),
            *multiscale.chapters(store, params.multiscale),
            *exercise.chapters(store, params.exercise),
            *datasets.chapters(store, params.datasets),
            *(experiment_chapter(store, experiment) for experiment in experiments),
        ],
    )
