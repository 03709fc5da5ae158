import pytest

from knnlab.studies.lecture.claims import CLAIMS, check_claims, holds
from knnlab.studies.lecture.settings import LectureSettings, StatedClaims


def test_every_claim_that_can_be_stated_is_checked():
    assert list(CLAIMS) == list(StatedClaims.model_fields)


@pytest.mark.parametrize(
    ("stated", "computed", "verdict"),
    [
        (0.63, 0.633968, True),
        (0.634, 0.633968, True),
        (0.63396766, 0.633968, True),
        (0.635, 0.633968, False),
        (1.0, 0.96, False),
        (1e36, 1e36, True),
        (1e35, 1e36, False),
        (1.0, float("nan"), False),
        (False, True, False),
        (13, 11, False),
        ([9, 12], [9, 11, 13], False),
    ],
)
def test_holds(stated, computed, verdict):
    assert holds(stated, computed) is verdict


def test_the_claims_hold_on_the_lecture_seeds_but_not_all_on_others(results):
    claims = results.read_metrics("claims")
    assert {name for name, claim in claims.items() if claim["holds"]} == set(CLAIMS)
    assert claims["iris_best_k"]["fresh_seeds"] == 100
    assert 0 < claims["iris_best_k"]["fresh_seeds_held"] < 50
    assert claims["min_over_average_climbs"]["fresh_seeds_held"] == 20
    assert "fresh_seeds" not in claims["meningitis_posterior"]


def test_no_stated_claims_give_an_empty_table(results):
    fresh_seeds = results.read_tables("lecture", "fresh_seeds")["fresh_seeds"]
    tables, verdicts = check_claims(StatedClaims().model_dump(), {}, fresh_seeds)
    assert tables["claims"].empty and verdicts == {}


def test_a_false_claim_is_reported_and_reruns_no_experiment(study):
    study.set("claims.iris_best_k", 7)
    assert study.build() == {"check_claims", "report"}
    page = (study.root / "reports/index.html").read_text(encoding="utf-8")
    assert "does not: stated 7, computed 13" in page


def test_too_many_splits_are_refused():
    with pytest.raises(ValueError, match="splits × fresh_seeds is 100,000"):
        LectureSettings(splits=100, fresh_seeds=1000)
