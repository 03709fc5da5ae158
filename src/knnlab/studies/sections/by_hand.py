"""Step 5: Naive Bayes on a table small enough for pencil and paper."""

import math
from fractions import Fraction

import pandas as pd

from knnlab.classifiers.bayes_working import BayesWorking
from knnlab.results.store import Tables
from knnlab.studies.sections.records import ByHand, Products
from knnlab.studies.sections.settings import SectionSettings
from knnlab.studies.worksheets.bayes import BayesProblem, bayes_problem


def work_by_hand(section: SectionSettings) -> tuple[Tables, ByHand]:
    if own := section.by_hand:
        query = dict(zip(own.columns[:-1], own.query, strict=True))
        problem = BayesProblem("row", pd.DataFrame(own.rows, columns=own.columns), query)
    else:
        problem = bayes_problem(section.seed)
    workings = {"unsmoothed": problem.unsmoothed, "smoothed": problem.smoothed}
    steps = [_steps(working, name) for name, working in workings.items()]
    empty_term, empty_class = problem.empty_bin or (None, None)
    answers = ByHand(
        subject=problem.subject,
        query=problem.query,
        empty_term=empty_term,
        empty_class=empty_class,
        unsmoothed=_products(problem.unsmoothed),
        smoothed=_products(problem.smoothed),
    )
    working = pd.concat(steps, ignore_index=True)
    return {"bayes_rows": problem.table, "bayes_working": working}, answers


def _steps(working: BayesWorking, smoothing: str) -> pd.DataFrame:
    """The working's table, with each row also as one fraction, its sums done."""
    table, is_smoothed = working.table().assign(smoothing=smoothing), smoothing == "smoothed"
    if not any(working.products.values()):
        table.loc[table["term"] == "posterior", "value"] = math.nan  # by hand, 0/0
    table["fraction"] = [
        str(number)
        for label in working.products
        for number in [
            working.prior.working[label],
            *((f.values if is_smoothed else f.working)[label] for f in working.factors),
            working.products[label],
            working.posteriors[label],
        ]
    ]
    return table


def _products(working: BayesWorking) -> Products:
    products = {str(label): Fraction(product) for label, product in working.products.items()}
    best, total = max(products.values()), sum(products.values())
    leaders = [label for label, product in products.items() if product == best]
    return Products(
        products={label: str(product) for label, product in products.items()},
        prediction=leaders[0] if len(leaders) == 1 else None,
        posterior=float(best / total) if total else math.nan,
    )
