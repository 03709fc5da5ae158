"""What `knnlab predict` does."""

from pathlib import Path

import numpy as np
import pandas as pd

from knnlab.classifiers.criteria import Scorer
from knnlab.cli.files import check_output, read_new_and_describe, write_table
from knnlab.cli.terminal import busy, say, show_table
from knnlab.results.names import SCORES
from knnlab.results.wording import capital, counted, joined
from knnlab.studies.dataset.metrics import named, show_score
from knnlab.studies.dataset.problem import with_texts
from knnlab.studies.dataset.saved import SavedModel
from knnlab.studies.dataset.settings import Recipe

_MOST_LISTED = 10


def run_prediction(model_file: Path, file: Path, out: Path | None, sheet: str | None) -> None:
    check_output(out, model_file, file)
    saved = SavedModel.open(model_file)
    new = read_new_and_describe(file, saved.reading_rules, sheet=sheet)
    inputs = with_texts(new)
    with busy("Fitting the model"):
        model = saved.fit()
        proba = pd.DataFrame(model.predict_proba(inputs), inputs.index, model.classes_)
    predicted = proba.idxmax(axis="columns")
    names = new.identifiers
    if "row" not in names:
        names = names.assign(row=names.index)

    counts = [f"{label} ({count:,})" for label, count in predicted.value_counts().items()]
    rows = counted(len(predicted), "row")
    say(capital(f"{named(saved.model)} classified {rows}: {joined(counts)}"), "")
    sure = proba.max(axis="columns").map("{:.0%}".format)
    listed = pd.concat([names, predicted, sure], axis="columns").head(_MOST_LISTED)
    header = [*names, "prediction", "probability"]
    show_table(header, listed.itertuples(index=False), left=len(header) - 1)
    if (unlisted := len(predicted) - _MOST_LISTED) > 0:
        say(f"  ... and {unlisted:,} more{'' if out else '; --out FILE.csv writes them all'}")
    if new.labels is not None and (has_label := new.labels.notna()).any():
        scores = _scores(proba[has_label], new.labels[has_label], saved.recipe)
        say("", f"On the {counted(has_label.sum(), 'row')} with a label: {scores}.")
        known = pd.util.hash_pandas_object(saved.inputs(), index=False)
        if seen := pd.util.hash_pandas_object(inputs[has_label], index=False).isin(known).sum():
            say(f"{seen:,} of them equal a training row, which can flatter a score.")
    if out:
        answers = [predicted.rename("prediction"), proba.add_prefix("probability_")]
        write_table(out, pd.concat([names, *answers], axis="columns"))


def _scores(proba: pd.DataFrame, labels: pd.Series, recipe: Recipe) -> str:
    """Both kinds of accuracy, and the criterion. A class that training lacked is always missed."""
    classes = pd.Index(pd.unique(np.r_[proba.columns, labels]))
    values = proba.reindex(columns=classes, fill_value=0).to_numpy()[:, None]
    truth = classes.get_indexer(pd.Index(labels))
    positive = None if recipe.positive is None else classes.tolist().index(recipe.positive)
    shown = []
    for name in dict.fromkeys(["accuracy", "balanced_accuracy", recipe.criterion]):
        if name != "roc_auc" or np.ptp(truth):
            (score,), (error,) = Scorer(name, truth, positive=positive)(values)
            shown.append(f"{SCORES[name]} {show_score(name, abs(score), error)}")
    return ", ".join(shown)
