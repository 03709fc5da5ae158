"""Bayes' rule, what the naive assumption saves, and one Naive Bayes answer worked by hand."""

import numpy as np
import pandas as pd

from knnlab.classifiers.bayes_working import work_bayes
from knnlab.results.store import Metrics, Tables
from knnlab.studies.lecture.settings import Bayes, ParameterCounts

# From Tan, Steinbach and Kumar, Introduction to Data Mining. Income is in thousands.
_TAX_RECORDS = [
    ("Yes", "Single", 125, "No"),
    ("No", "Married", 100, "No"),
    ("No", "Single", 70, "No"),
    ("Yes", "Married", 120, "No"),
    ("No", "Divorced", 95, "Yes"),
    ("No", "Married", 60, "No"),
    ("Yes", "Divorced", 220, "No"),
    ("No", "Single", 85, "Yes"),
    ("No", "Married", 75, "No"),
    ("No", "Single", 90, "Yes"),
]
_TAX_QUERY = {"Refund": "No", "Status": "Married"}


def run(rule: Bayes, counts: ParameterCounts) -> tuple[Tables, Metrics]:
    posterior = rule.likelihood * rule.prior / rule.evidence
    records = pd.DataFrame(_TAX_RECORDS, columns=["Refund", "Status", "Income", "Evade"])
    workings = {
        alpha: work_bayes(records[list(_TAX_QUERY)], records["Evade"], _TAX_QUERY, alpha)
        for alpha in (0, 1)
    }
    tables = {
        "bayes_rule": pd.DataFrame([rule.model_dump() | {"posterior": posterior}]),
        "parameter_counts": _parameter_counts(counts),
        "tax_records": records,
        "tax_product": pd.concat([w.table().assign(alpha=alpha) for alpha, w in workings.items()]),
    }
    products = {
        f"alpha_{alpha}": {label: float(product) for label, product in working.products.items()}
        for alpha, working in workings.items()
    }
    return tables, {"bayes": {"meningitis_posterior": posterior, "tax_products": products}}


def _parameter_counts(counts: ParameterCounts) -> pd.DataFrame:
    """For each class: bins for many-valued features, and free parameters for binary words."""
    features, values = np.arange(1, counts.features + 1), counts.values
    words = np.unique(np.linspace(0, counts.words, 101).round().astype(int).clip(min=1))
    bins = {"features": features, "naive": values * features, "joint": float(values) ** features}
    parameters = {"features": words, "naive": words, "joint": 2.0**words - 1}
    return pd.concat(
        [
            pd.DataFrame({"counted": "bins", "values": values} | bins),
            pd.DataFrame({"counted": "parameters", "values": 2} | parameters),
        ]
    )
