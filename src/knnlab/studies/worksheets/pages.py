"""Worksheets to print, one to a page: the problems for students, and their solutions apart."""

from collections.abc import Sequence

import pandas as pd

from knnlab.classifiers.bayes_working import BayesWorking, side_by_side
from knnlab.results.blocks import Beside, Block, Chapter, Heading, Paragraph, Table
from knnlab.results.page import render_page
from knnlab.results.store import Tables
from knnlab.results.wording import joined
from knnlab.studies.exercise.chapter import DISTANCE_RULE, conclusion, working
from knnlab.studies.exercise.tables import QUESTIONS, solution_tables
from knnlab.studies.worksheets.bayes import BayesProblem
from knnlab.studies.worksheets.sheets import PrototypeProblem, Worksheet

_BAYES, _PROTOTYPES = Heading("1. Naive Bayes"), Heading("2. Neighbours and prototypes")


def render_problems(section: str, sheets: Sequence[Worksheet]) -> str:
    chapters = [
        Chapter(
            _title(section, number, sheet),
            [
                Paragraph(f"Name: {'_' * 32}"),
                *_ask_bayes(sheet.bayes),
                *_ask_prototypes(sheet.prototypes),
            ],
        )
        for number, sheet in enumerate(sheets, start=1)
    ]
    lead = "Each worksheet prints on one page, and needs only pencil and paper."
    return render_page(f"Worksheets for section {section}", lead, chapters, layout="sheets")


def render_solutions(section: str, sheets: Sequence[Worksheet]) -> str:
    chapters = [
        Chapter(
            f"{_title(section, number, sheet)}: solutions",
            [*_solve_bayes(sheet.bayes), *_solve_prototypes(sheet.prototypes)],
        )
        for number, sheet in enumerate(sheets, start=1)
    ]
    lead = "For the teaching staff. Each worksheet's solutions print on one page."
    return render_page(f"Solutions for section {section}", lead, chapters, layout="sheets")


def _title(section: str, number: int, sheet: Worksheet) -> str:
    """All that decides a sheet, so that one printed long ago can be matched to its solution."""
    return f"Section {section}, seed {sheet.seed}, worksheet {number}"


def _ask_bayes(problem: BayesProblem) -> list[Block]:
    given = joined(f"{column} = {value}" for column, value in problem.query.items())
    classes = list(problem.smoothed.products)
    boxes = pd.DataFrame(
        {"": ["a. No smoothing", "b. Smoothed"]}
        | {f"product for {c}": "" for c in classes}
        | {"answer": ""}
    )
    questions = [
        f"A new {problem.subject} has {given}. Is it “{classes[0]}” or “{classes[1]}”?",
        "a. For each class, multiply its prior by the share of its rows that have each of these "
        "three values. Which product is larger?",
        "b. Do it again with Laplace smoothing: in each share, add 1 to the count, and add the "
        "column's number of values to the class size. Leave the priors as they are.",
        "c. Which count decides part a by itself, and why should it not? Answer on the back.",
    ]
    table = Table(f"{len(problem.table)} {problem.subject}s", problem.table)
    return [_BAYES, Beside([table], [*map(Paragraph, questions), Table("Your answers", boxes)])]


def _solve_bayes(problem: BayesProblem) -> list[Block]:
    def worked(caption: str, bayes: BayesWorking) -> list[Block]:
        return [
            Table(caption, side_by_side(bayes.table())),
            Paragraph(f"Answer: {bayes.prediction}"),
        ]

    assert problem.empty_bin  # every drawn problem has one
    term, label = problem.empty_bin
    is_same = problem.smoothed.prediction == problem.unsmoothed.prediction
    return [
        _BAYES,
        Beside(
            worked("a. No smoothing", problem.unsmoothed), worked("b. Smoothed", problem.smoothed)
        ),
        Paragraph(
            f"c. No “{label}” row has {term}. That 0 wipes out the "
            "product whatever the other columns say, yet so few rows cannot show that a value is "
            f"impossible. Here smoothing {'keeps' if is_same else 'changes'} the answer."
        ),
    ]


def _ask_prototypes(problem: PrototypeProblem) -> list[Block]:
    boxes = pd.DataFrame(
        {"question": [f"{part}. {question}" for part, question in QUESTIONS.items()], "answer": ""}
    )
    caption = f"{len(problem.exercise.rows)} {problem.subject}s and a query"
    rule = Paragraph(f"{DISTANCE_RULE} Compare squared distances: you need no square roots.")
    table = Table(caption, _tables(problem)["problem"])
    return [_PROTOTYPES, Beside([table], [rule]), Table("Your answers", boxes)]


def _solve_prototypes(problem: PrototypeProblem) -> list[Block]:
    tables = _tables(problem)
    a, b, c, d, e = (Paragraph(f"{part}. {conclusion(tables, part)}") for part in QUESTIONS)
    normalised, weights, weighted = working(tables, "e")
    first_steps = Beside(working(tables, "a"), [*working(tables, "c"), *working(tables, "d")])
    return [_PROTOTYPES, first_steps, a, b, c, d, weights, Beside([normalised], [weighted]), e]


def _tables(problem: PrototypeProblem) -> Tables:
    return solution_tables(problem.exercise, problem.solution)
