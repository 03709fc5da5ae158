"""Step 5: Naive Bayes on a table small enough for pencil and paper."""

from fractions import Fraction

import pandas as pd

from knnlab.results.store import Metrics, Tables
from knnlab.studies.worksheets.bayes import bayes_problem


def work_by_hand(seed: int) -> tuple[Tables, Metrics]:
    problem = bayes_problem(seed)
    workings = {"unsmoothed": problem.unsmoothed, "smoothed": problem.smoothed}
    steps = [working.table().assign(smoothing=name) for name, working in workings.items()]
    worked = pd.concat(steps, ignore_index=True)
    worked["fraction"] = [
        str(Fraction(value).limit_denominator()) if "+" in text else text
        for text, value in zip(worked["working"], worked["value"], strict=True)
    ]
    tables = {"bayes_rows": problem.table, "bayes_working": worked}
    metrics: Metrics = {
        "subject": problem.subject,
        "query": problem.query,
        "empty_term": problem.empty_term,
        "empty_class": str(problem.empty_class),
    }
    for name, working in workings.items():
        metrics[name] = {
            "products": {str(label): str(product) for label, product in working.products.items()},
            "prediction": str(working.prediction),
            "posterior": float(working.posteriors[working.prediction]),
        }
    return tables, metrics
