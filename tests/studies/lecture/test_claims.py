import json
import re

import pytest
from studies_on_disk import jobs_in

from knnlab.errors import InputError
from knnlab.params.loading import validated
from knnlab.results.blocks import Table
from knnlab.results.store import Store
from knnlab.studies.lecture.chapter import claims_chapter
from knnlab.studies.lecture.claims import CLAIMS, check_claims, holds
from knnlab.studies.lecture.settings import StatedClaims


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
        (1.0, None, False),
        (1, 0.96, False),
        (2700, 2699.98, True),
        ("euclidean", "euclidean", True),
        ([0.63], [0.634, 0.951], True),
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


def test_the_report_first_names_the_claims_that_fail_on_fresh_seeds(results):
    chapter = claims_chapter(results)
    (notice,) = chapter.notices
    assert notice.title == "4 claims that most fresh seeds contradict"
    assert "Iris: best k (13) holds on 13 of 100 fresh seeds." in notice.items
    (table,) = (block.rows for block in chapter.blocks if isinstance(block, Table))
    assert table["Verdict"].tolist() == ["fails on most fresh seeds"] * 4 + ["holds"] * 12


def test_a_claim_by_a_metrics_name_is_tried_on_fresh_seeds_too(results):
    fresh_seeds = results.read_tables("lecture", "fresh_seeds")["fresh_seeds"]
    metrics = {"lecture": results.read_metrics("lecture")}
    stated = StatedClaims.model_validate({"lecture": {"iris": {"best_k": 13}}}).model_dump()
    _, verdicts = check_claims(stated, metrics, fresh_seeds)
    assert verdicts == {"lecture.iris.best_k": results.read_metrics("claims")["iris_best_k"]}
    with pytest.raises(InputError, match=r"did you mean 'lecture\.iris\.best_k'"):
        check_claims({"lecture.iris.bestk": 13}, metrics, fresh_seeds)


def test_false_claims_about_any_metric_are_named_and_rerun_no_experiment(study):
    study.write(
        "scripts/mine.py", "def main(step):\n    step.write_metrics('mine', {'depth': 4})\n"
    )
    study.add_rule("mine", outputs=["reports/metrics/mine.json"])
    best_k = json.loads((study.root / "reports/metrics/section_A1.json").read_text())["best_k"]
    study.set("claims", {"iris_best_k": 7, "section_A1.best_k": best_k, "mine.depth": 5})
    result, again = (study.run("snakemake", "claims", "--cores", "2") for _ in range(2))
    assert jobs_in(result) == {"mine", "check_claims"} and not jobs_in(again)
    for run in (result, again):
        assert re.findall("false claim: (.*)", run.stderr) == [
            "iris_best_k is stated as 7, but computed as 13",
            "mine.depth is stated as 5, but computed as 4",
        ]
    assert (
        "Iris: best k: stated 7, computed 13." in claims_chapter(Store(study.root)).notices[0].items
    )

    study.set("claims", {"section_Z9.best_k": 3})
    result = study.run("snakemake", "claims", "--cores", "2", check=False)
    assert "no rule writes reports/metrics/section_Z9.json" in result.stderr
    assert result.returncode and not jobs_in(result) and "false claim" not in result.stderr


@pytest.mark.parametrize(
    ("stated", "message"),
    [
        ({"iris_bestk": 3}, "did you mean 'iris_best_k'"),
        ({"claims.iris_best_k.holds": True}, "unknown key"),
        ({"section_A1.best_k": [[3]]}, "must state a number"),
    ],
)
def test_a_bad_claim_is_refused(stated, message):
    with pytest.raises(InputError, match=message):
        validated(StatedClaims, stated)
