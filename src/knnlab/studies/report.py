"""The report on the whole study."""

from collections.abc import Sequence
from dataclasses import replace

from knnlab.results.blocks import Chapter, Links
from knnlab.results.page import render_page
from knnlab.results.store import Store
from knnlab.studies.curse import chapter as curse
from knnlab.studies.dataset import chapter as datasets
from knnlab.studies.exercise import chapter as exercise
from knnlab.studies.experiments import Experiment, experiment_chapter
from knnlab.studies.lecture import chapter as lecture
from knnlab.studies.lecture import claims_chapter as claims
from knnlab.studies.multiscale import chapter as multiscale
from knnlab.studies.params import Params
from knnlab.studies.sections import chapter as sections


def render_index(store: Store, params: Params, experiments: Sequence[Experiment]) -> str:
    return render_page(
        "Nearest neighbours, the curse of dimensionality and Naive Bayes",
        "For staff: this page holds the sections’ answers. Every number and figure on it was "
        "computed from the settings in params.yaml.",
        [
            *lecture.chapters(store, params.lecture),
            *claims.chapters(store, params.lecture),
            *map(_with_handouts, sections.chapters(store, params.sections), params.sections),
            *curse.chapters(store, params.curse),
            *multiscale.chapters(store, params.multiscale),
            *exercise.chapters(store, params.exercise),
            *datasets.chapters(store, params.datasets),
            *(experiment_chapter(store, experiment) for experiment in experiments),
        ],
    )


def _with_handouts(chapter: Chapter, section: str) -> Chapter:
    """Each link shows its path, which is all that is left of it when the page is sent alone."""
    handouts = {
        "Answer key": f"keys/{section}.html",
        "Problem sheets": f"worksheets/{section}/problems.html",
        "Their solutions": f"worksheets/{section}/solutions.html",
    }
    return replace(chapter, blocks=[Links(handouts), *chapter.blocks])
