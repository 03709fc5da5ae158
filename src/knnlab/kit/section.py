"""Everything that one section's students and staff are handed."""

import inspect
import io

import pandas as pd

from knnlab.io.labelled import LabelledTable
from knnlab.kit.autograder import autograder_zip
from knnlab.kit.marking import SelfChecks, read_answer
from knnlab.kit.notebooks import render_notebook
from knnlab.kit.questions import STEPS, answer_forms
from knnlab.kit.scheme import marking_scheme
from knnlab.results.spreadsheet import to_csv
from knnlab.studies import activity
from knnlab.studies.sections.records import SectionResults
from knnlab.studies.sections.settings import KitSettings, SectionSettings
from knnlab.studies.sections.talking_points import TalkingPoints, empty_bin
from knnlab.studies.sections.teaching import KNOWLEDGE_CHECKS, WHY_RESCUES_DIFFER


def section_kit(
    table: LabelledTable, results: SectionResults, section: SectionSettings, settings: KitSettings
) -> dict[str, str | bytes]:
    """The kit's files by path, from the section's slice and results."""
    tables, metrics = results
    rows = pd.concat([table.features, table.labels], axis="columns")
    fold = None
    if metrics["split"]["given"]:
        fold = "fold"
        while fold in rows:
            fold += "_"
        rows[fold] = tables["rows"].set_index("row")["fold"]
    data = to_csv(rows)
    by_hand = metrics["by_hand"]
    context = {
        **{name: value for name, value in vars(activity).items() if name.isupper()},
        **_as_written(table),
        "KNOWLEDGE_CHECKS": KNOWLEDGE_CHECKS,
        "section": metrics["section"],
        "seed": section.seed,
        "max_k": metrics["max_k"],
        "selected_columns": metrics["selected_columns"],
        "fold": fold,
        "has_missing": table.features.isna().any(axis=None),
        "points": {step: sum(question.points for question in STEPS[step]) for step in STEPS},
        "self_checks": f"{inspect.getsource(read_answer)}\n\n{inspect.getsource(SelfChecks)}",
        "forms": {step: answer_forms(STEPS[step], metrics) for step in STEPS},
        "bayes_rows": tables["bayes_rows"],
        "subject": by_hand["subject"],
        "query": by_hand["query"],
        "classes": list(by_hand["smoothed"]["products"]),
    }
    # The student's notebook is rendered without these, so it cannot show one by mistake.
    answers = {
        "say": TalkingPoints(metrics, section.dataset),
        "empty_bin": empty_bin(by_hand),
        "why_rescues_differ": WHY_RESCUES_DIFFER,
        "widest": tables["columns"].set_index("column")["share_of_raw_distance"].idxmax(),
    }
    scheme = marking_scheme(table.features, results, section.seed)
    return {
        "student/activity.ipynb": render_notebook(context, staff=False),
        "student/data.csv": data,
        "staff/solution.ipynb": render_notebook(context | answers, staff=True),
        "staff/data.csv": data,
        "staff/autograder.zip": autograder_zip(scheme, data, settings),
    }


def _as_written(table: LabelledTable) -> dict[str, str]:
    """The names as students read them from data.csv, where one like `=1+1` has an apostrophe."""
    written = to_csv(pd.DataFrame({table.labels.name: [table.positive]}))
    read = pd.read_csv(io.StringIO(written), dtype=str, keep_default_na=False)
    return {"target": read.columns[0], "positive": read.iloc[0, 0]}
