"""Everything that one section's students and staff are handed."""

import io
from typing import Any

import pandas as pd

from knnlab.io.labelled import LabelledTable
from knnlab.kit.autograder import OTTER_REQUIREMENT, autograder_zip, hidden_tests, self_check
from knnlab.kit.notebooks import render_notebook
from knnlab.kit.questions import STEPS, answer_forms
from knnlab.kit.scheme import marking_scheme
from knnlab.results.spreadsheet import to_csv
from knnlab.results.store import Metrics, Tables
from knnlab.studies import activity as protocol
from knnlab.studies.sections.settings import SectionSettings
from knnlab.studies.sections.talking_points import TalkingPoints
from knnlab.studies.sections.teaching import KNOWLEDGE_CHECKS


def section_kit(
    table: LabelledTable, tables: Tables, metrics: Metrics, section: SectionSettings
) -> dict[str, str | bytes]:
    """The kit's files by path, from the section's slice and results."""
    rows = pd.concat([table.features, table.labels], axis="columns")
    fold = None
    if metrics["split"]["given"]:
        fold = "fold"
        while fold in rows:
            fold += "_"
        rows[fold] = tables["rows"].set_index("row")["fold"]
    data = to_csv(rows)
    forms = {step: answer_forms(STEPS[step], metrics["columns"]) for step in STEPS}
    by_hand = metrics["by_hand"]
    context = {
        **{name: value for name, value in vars(protocol).items() if name.isupper()},
        **_as_written(table),
        "KNOWLEDGE_CHECKS": KNOWLEDGE_CHECKS,
        "section": metrics["section"],
        "seed": section.seed,
        "max_k": metrics["max_k"],
        "fold": fold,
        "has_missing": table.features.isna().any(axis=None),
        "points": {step: sum(question.points for question in STEPS[step]) for step in STEPS},
        "otter": OTTER_REQUIREMENT,
        "self_check": self_check(),
        "forms": forms,
        "bayes_rows": tables["bayes_rows"],
        "subject": by_hand["subject"],
        "query": by_hand["query"],
        "classes": list(by_hand["smoothed"]["products"]),
    }
    # The student's notebook is rendered without these, so it cannot show one by mistake.
    answers = {
        "say": TalkingPoints(metrics, section.dataset),
        "by_hand": by_hand,
        "widest": tables["columns"].set_index("column")["share_of_raw_distance"].idxmax(),
    }
    tests = hidden_tests(forms, marking_scheme(tables, metrics))
    return {
        "student/activity.ipynb": render_notebook(context, staff=False),
        "student/data.csv": data,
        "staff/solution.ipynb": render_notebook(context | answers, staff=True),
        "staff/data.csv": data,
        "staff/autograder.zip": autograder_zip(tests, data),
    }


def _as_written(table: LabelledTable) -> dict[str, Any]:
    """The names as students read them from data.csv, where one like `=1+1` has an apostrophe."""
    written = to_csv(pd.DataFrame({table.labels.name: [table.positive]}))
    read = pd.read_csv(io.StringIO(written), dtype=str, keep_default_na=False)
    return {"target": read.columns[0], "positive": read.iloc[0, 0]}
