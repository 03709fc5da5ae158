"""The lecture under settings far from the course's own."""

import re
import runpy
from functools import reduce
from importlib import import_module

import pytest
from figure_checks import assert_fit_for_a_slide
from studies_on_disk import REPOSITORY

from knnlab.errors import InputError
from knnlab.params.loading import validated
from knnlab.results.store import Store
from knnlab.studies.lecture.outputs import parts
from knnlab.studies.lecture.settings import LectureSettings
from knnlab.studies.params import load_params, parse_params
from knnlab.tracking.receipts import read_receipts

SMALLEST = """
lecture:
  splits: 2
  fresh_seeds: 2
  rule: {ks: [2]}
  scaling: {points: 10, k: 1}
  varying_k: {ks: [7], points: 7, noise: 0}
  bins: {per_feature: 2, points: 1, max_dimensions: 3}
  ball: {max_dimensions: 10}
  shell: {thickness: 0.001, max_dimensions: 3}
  distances: {points: 10, dimensions: [4]}
  concentration: {points: 10, max_dimensions: 2}
  circles: {points: 10, noise: 0, ks: [5], min_k: 4, max_k: 4, tree_leaves: 2, seed: 3}
  imbalance: {common: 2, rare: 1, k: 3}
  iris: {min_k: 1, max_k: 1, test_share: 0.01}
  iris_tree: {min_leaves: 2, max_leaves: 2}
  digits: {min_k: 1, max_k: 1, test_shares: [0.01], k: 1}
  bayes: {prior: 1.0e-6, likelihood: 0.001, evidence: 0.9}
  parameter_counts: {features: 2, values: 2, words: 2}
"""
LARGE = """
lecture:
  splits: 3
  fresh_seeds: 2
  rule: {ks: [1, 4, 7, 12]}
  scaling: {points: 300, k: 24, seed: 5}
  varying_k: {ks: [2, 3, 9, 15, 60], points: 400, noise: 3.5}
  bins: {per_feature: 50, points: 1000000000000, max_dimensions: 100}
  ball: {max_dimensions: 100}
  shell: {thickness: 0.4, max_dimensions: 5000}
  distances: {points: 200, dimensions: [3000, 5, 30, 300]}
  concentration: {points: 50, max_dimensions: 1000}
  circles: {points: 401, noise: 0.3, factor: 0.8, ks: [1, 15, 200], max_k: 60}
  imbalance: {common: 2000, rare: 5, separation: 0.5}
  iris: {max_k: 100, features: [petal width, sepal width], seed: 9}
  iris_tree: {max_leaves: 50, test_share: 0.9}
  digits: {max_k: 12, test_shares: [0.9, 0.5, 0.05], k: 7}
  bayes: {prior: 0.6, likelihood: 0.2, evidence: 0.4}
  parameter_counts: {features: 100, values: 3, words: 333}
"""


class Lecture(Store):
    """Runs the lecture's scripts in this process, with the course's claims."""

    def __init__(self, root, text):
        super().__init__(root)
        claims = load_params(REPOSITORY / "params.yaml").claims
        self.params = parse_params(text).model_copy(update={"claims": claims})
        for script in ("lecture_geometry", "lecture_examples", "repeat_lecture", "check_claims"):
            runpy.run_path(str(REPOSITORY / f"scripts/{script}.py"))["main"](self)

    def settings(self, key, model=None):
        value = reduce(dict.get, key.split("."), self.params.model_dump())
        return model(**{name: value[name] for name in model.model_fields}) if model else value

    def drawings(self):
        for part, outputs in parts(self.params.lecture).items():
            tables = self.read_tables("lecture", part)
            drawn = list(import_module(f"knnlab.studies.lecture.figures.{part}").draw(tables))
            assert set(tables) == set(outputs.tables)
            assert {drawing.name for drawing in drawn} == set(outputs.figures)
            for drawing in drawn:
                assert_fit_for_a_slide(drawing, tables)
                yield drawing


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize(
    ("text", "phrases"),
    [
        (
            SMALLEST,
            {
                "shell": "the outer 0.1% of a ball’s radius holds 0.3%",
                "varying_k": "for k = 7;",
                "iris_error_bars": "No other error bar reaches that of k = 1",
                "circles_halves": "4-NN gets",
                "bayes_rule": "from 0.0001% to",
            },
        ),
        (
            LARGE,
            {
                "varying_k": "k = 2, 3, 9, 15, 60 and 400",
                "circles_predictions_k200": "k = 200: accuracy",
                "iris_regions": "Sepal width (cm) against petal width (cm)",
                "distance_ratios": "At d = 3,000",
                "parameter_counts": "5.2 × 10⁴⁷ bins into 300",
            },
        ),
    ],
    ids=["smallest", "large"],
)
def test_figures_and_claims_follow_the_settings(text, phrases, tmp_path):
    lecture = Lecture(tmp_path, text)
    notes = [drawing.note for drawing in lecture.drawings()]
    words = {note.name: f"{note.title} {note.caption} {note.alt}" for note in notes}
    for name, phrase in phrases.items():
        assert phrase in words[name]
    assert not re.findall(r"\b(?:nan|inf|None)\b.*", "\n".join(words.values()))
    claims = lecture.read_metrics("claims")
    assert len(claims) == 16 and not claims["shell_fraction_at_100_dimensions"]["holds"]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"varying_k": {"ks": []}}, "varying_k.ks: list 1 to 11 different values"),
        ({"varying_k": {"ks": [5, 151]}}, "at most 150, the number of points"),
        ({"varying_k": {"ks": [0]}}, "greater than or equal to 1"),
        ({"iris": {"max_k": 101}}, "iris: max_k can be at most 100"),
        ({"iris": {"max_k": 1}}, "min_k can be at most 1, which is max_k"),
        ({"iris": {"features": ["petal length"] * 2}}, "two measurements"),
        ({"iris": {"features": ["stem", "petal length"]}}, "should be 'sepal length'"),
        ({"circles": {"noise": -0.1}}, "circles.noise: should be greater"),
        ({"circles": {"points": 12}}, "max_k can be at most 6"),
        ({"circles": {"nois": 0.1}}, "did you mean 'noise'"),
        ({"shell": {"thickness": 1}}, "shell.thickness: should be less"),
        ({"imbalance": {"rare": 180}}, "rare can be at most 179"),
        ({"bayes": {"prior": 0.5}}, "evidence from 0.375 to 0.875"),
        ({"splits": 100, "fresh_seeds": 1000}, "splits × fresh_seeds is 100,000"),
    ],
)
def test_a_bad_setting_is_refused_in_a_line(settings, message):
    with pytest.raises(InputError, match=message):
        validated(LectureSettings, settings)


def test_a_job_depends_only_on_the_settings_that_it_uses(built):
    receipts = read_receipts(built.root)
    for key, jobs in {
        "lecture.shell": {"lecture_geometry"},
        "lecture.varying_k": {"lecture_examples"},
        "lecture.iris": {"lecture_examples", "repeat_lecture"},
    }.items():
        assert {job for job in receipts if key in receipts[job].settings} == jobs
