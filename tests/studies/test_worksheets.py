"""Each worksheet is solved again here from the definitions, in exact arithmetic."""

from collections import Counter
from fractions import Fraction
from math import prod
from statistics import mean, multimode

import pytest

from knnlab.studies.exercise.tables import solution_tables
from knnlab.studies.worksheets.pages import render_problems, render_solutions
from knnlab.studies.worksheets.sheets import make_worksheets


@pytest.fixture(scope="module")
def sheets():
    return make_worksheets(701, "A1", 10)


def only_least(by_key):
    first, second, *_ = sorted(by_key, key=by_key.get)
    assert by_key[first] < by_key[second]
    return first


def test_each_bayes_problem_has_one_empty_bin_and_no_tie(sheets):
    for _, problem, _ in sheets:
        table = problem.table
        for alpha, working in enumerate([problem.unsmoothed, problem.smoothed]):
            terms = {
                label: [Fraction(len(rows), 12)]
                + [
                    Fraction(
                        int((rows[name] == value).sum()) + alpha,
                        len(rows) + alpha * table[name].nunique(),
                    )
                    for name, value in problem.query.items()
                ]
                for label, rows in table.groupby(table.columns[-1])
            }
            assert working.products == {label: prod(terms[label]) for label in terms}
            assert working.prediction == only_least({label: -prod(terms[label]) for label in terms})
            assert sum(factors.count(0) for factors in terms.values()) == 1 - alpha
    assert {p.smoothed.prediction == p.unsmoothed.prediction for _, p, _ in sheets} == {True, False}


def test_each_prototype_problem_turns_on_both_steps_and_has_no_tie(sheets):
    for _, _, (_, exercise, solution) in sheets:
        rows, query = exercise.rows, exercise.query
        units = [1, *(max(row[i] for row in rows) - min(row[i] for row in rows) for i in (1, 2))]

        def gaps(a, b, units=units):
            return [Fraction(a[0] != b[0]), *(Fraction(abs(a[i] - b[i]), units[i]) for i in (1, 2))]

        def squared(a, units, weights=(1, 1, 1), query=query):
            return sum(w * gap**2 for w, gap in zip(weights, gaps(a, query, units), strict=True))

        classes = {row[-1]: [r for r in rows if r[-1] == row[-1]] for row in rows}
        prototypes = {}
        for label, members in classes.items():
            [mode] = multimode(row[0] for row in members)
            prototypes[label] = (mode, *(mean(row[i] for row in members) for i in (1, 2)))
        weights = [
            1 - mean(mean(gaps(row, prototypes[c])[i] for row in classes[c]) for c in classes)
            for i in range(3)
        ]
        d, normalised, e = (
            only_least({label: squared(prototypes[label], *how) for label in classes})
            for how in [([1, 1, 1],), (units,), (units, weights)]
        )
        nearest = sorted((squared(row, [1, 1, 1]), row[-1]) for row in rows)
        assert nearest[0][0] < nearest[1][0] and nearest[2][0] < nearest[3][0]
        b = Counter(label for _, label in nearest[:3]).most_common(1)[0][0]
        assert solution.winners == {"a": [nearest[0][1]], "b": [b], "d": [d], "e": [e]}
        assert d == normalised != e
        assert max(weight.denominator for weight in weights) <= 15
        shown = solution_tables(exercise, solution)["weighted"]
        for label, text in zip(shown["class"], shown["squared distance"], strict=True):
            assert text.endswith(f"= {squared(prototypes[label], units, weights)}")


def test_sheets_follow_from_the_seed_and_the_name(sheets):
    def first_two(seed, name):
        return render_problems("", make_worksheets(seed, name, 2))

    assert first_two(701, "A1") == render_problems("", sheets[:2])
    assert len({first_two(701, "A1"), first_two(701, "B1"), first_two(702, "A1")}) == 3


def test_a_repeated_draw_is_passed_over(sheets, monkeypatch):
    draws = iter([sheets[0].bayes, sheets[0].bayes, sheets[1].bayes])
    monkeypatch.setattr("knnlab.studies.worksheets.sheets.bayes_problem", lambda *_: next(draws))
    assert make_worksheets(0, "A1", 2)[1].bayes is sheets[1].bayes


def test_only_the_solutions_give_answers(sheets):
    problems, solutions = (
        render("A1", sheets[:2]) for render in (render_problems, render_solutions)
    )
    assert "Answer:" not in problems and "posterior" not in problems
    assert solutions.count("Answer:") == 2 * (2 + 5)


def test_each_printed_page_carries_its_seed(sheets):
    for render in (render_problems, render_solutions):
        assert "Section A1, seed 701, worksheet 2" in render("A1", sheets[:2])


def test_the_build_gives_each_section_its_own(results):
    a1, b1 = (
        results.source(f"reports/worksheets/{name}/problems.html").read_text("utf-8")
        for name in ("A1", "B1")
    )
    assert a1.count("<section") == 3
    assert a1.replace("A1", "B1") != b1
