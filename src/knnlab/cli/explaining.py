"""What `knnlab explain` does."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from knnlab.cli.files import check_output, read_and_describe, read_new_and_describe, write_table
from knnlab.cli.reasons import show_reasons
from knnlab.cli.terminal import busy, say, show_table
from knnlab.errors import InputError
from knnlab.io.settings import TableSettings
from knnlab.results.names import MODEL_NAMES, MODELS
from knnlab.studies.dataset.models import Choices, Training
from knnlab.studies.dataset.problem import Rows, with_texts
from knnlab.studies.dataset.settings import ComparisonSettings, Recipe

_MOST_LISTED = 20
_MOST_EXPLAINED = 3


def run_explanation(
    reading: TableSettings,
    settings: ComparisonSettings,
    row: int | None,
    new: Path | None,
    csv: Path | None,
) -> None:
    if row is None and new is None:
        raise InputError("nothing to explain; give --row N, or --new FILE for a table of new rows")
    check_output(csv, Path(reading.path), new)
    table = read_and_describe(reading)
    assert table.file_rows is not None and table.rules is not None
    queries = with_texts(table).set_axis(table.file_rows)
    if new:
        sheet = reading.sheet if new == Path(reading.path) else None
        queries = with_texts(read_new_and_describe(new, table.rules, sheet=sheet))
    explained = queries.index[:_MOST_EXPLAINED] if row is None else [row]
    position = None if row is None else _position(row, queries.index, new or Path(reading.path))
    left_out = None if new else position
    with busy("Fitting the models"):
        rows = Rows.of(table, settings.split_copies)
        chosen = rows_to_train_on(rows, left_out)
        training, models = _fit_all(rows, chosen, rows.recipe(settings))
        queries = training.words.transform(queries if new else queries.loc[explained])
        predicted = {name: model.predict(queries) for name, model in models.items()}
    answers = pd.DataFrame(predicted, queries.index)
    if csv:
        write_table(csv, answers.reset_index(names="row"))

    for number in explained:
        about = f"of {new}" if left_out is None else f"(class {table.labels[left_out]})"
        trained = f"models trained on {len(chosen):,} other rows"
        say("", f"Row {number} {about}, by {trained}", style="bold underline")
        show_reasons(models, queries.loc[[number]], table.file_rows[chosen])
    if len(answers) > 1:
        _show_answers(answers.drop(columns="majority"), hint=len(answers) > len(explained))


def rows_to_train_on(rows: Rows, without: int | None) -> np.ndarray:
    """All rows, or those that may judge the one at position `without`.

    Those lie outside its group and its copies and, if it is a test row, outside the test rows.
    """
    if without is None:
        return rows.order
    usable = rows.order if without in rows.known else rows.known
    return usable[rows.units[usable] != rows.units[without]]


def _fit_all(rows: Rows, chosen: np.ndarray, recipe: Recipe) -> tuple[Training, dict[str, Any]]:
    """k-NN gets the table's one k, whichever row is left out."""
    knn = Training.on(rows, rows.known, recipe).fit("knn")
    choices: Choices = {"n_neighbors": min(knn.n_neighbors_, len(chosen)), "metric": knn.metric_}
    training = Training.on(rows, chosen, recipe)
    return training, {name: training.fit(name, choices if name == "knn" else {}) for name in MODELS}


def _position(row: int, numbers: pd.Index, file: Path) -> int:
    if row not in numbers:
        raise InputError(
            f"row {row} of {file} is not a row of data; rows are numbered as in a spreadsheet, "
            f"and its data lie in rows {numbers[0]} to {numbers[-1]}"
        )
    return numbers.tolist().index(row)


def _show_answers(answers: pd.DataFrame, hint: bool) -> None:
    agreed = (answers.nunique(axis="columns") == 1).sum()
    say("", f"All the models agree on {agreed:,} of the {len(answers):,} new rows", style="bold")
    header = ["Row", *(MODEL_NAMES[model] for model in answers)]
    show_table(header, answers.head(_MOST_LISTED).itertuples(), left=len(header))
    if len(answers) > _MOST_LISTED:
        say(f"  ... and {len(answers) - _MOST_LISTED:,} more; --csv FILE writes them all.")
    if hint:
        say("Add --row N for the reasons behind any one of them.")
