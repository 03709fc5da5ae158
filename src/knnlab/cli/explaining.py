"""What `knnlab explain` does."""

from pathlib import Path

import pandas as pd

from knnlab.cli.files import check_output, read_and_describe, read_new_and_describe, write_output
from knnlab.cli.reasons import show_reasons
from knnlab.cli.terminal import busy, say, show_table
from knnlab.errors import InputError
from knnlab.io.settings import TableSettings
from knnlab.results.names import MODEL_NAMES
from knnlab.results.spreadsheet import to_csv
from knnlab.results.wording import CONTENDERS
from knnlab.studies.dataset.explain import Explainer
from knnlab.studies.dataset.settings import ComparisonSettings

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
    queries = table.features.set_axis(table.file_rows)
    if new:
        sheet = reading.sheet if new == Path(reading.path) else None
        queries = read_new_and_describe(new, table.rules, sheet=sheet).features
    explained = queries.index[:_MOST_EXPLAINED] if row is None else [row]
    position = None if row is None else _position(row, queries.index, new or Path(reading.path))
    left_out = None if new else position
    with busy("Fitting the models"):
        explainer = Explainer.fit(table, settings, left_out)
        answers = explainer.answers(queries if new else queries.loc[explained])
    if csv:
        # The byte order mark is what makes Excel read it as UTF-8.
        text = to_csv(answers.reset_index(names="row"))
        write_output(csv, text, "utf-8" if text.isascii() else "utf-8-sig")

    for number in explained:
        about = f"of {new}" if left_out is None else f"(class {table.labels[left_out]})"
        trained = f"models trained on {len(explainer.trained_on):,} other rows"
        say("", f"Row {number} {about}, by {trained}", style="bold underline")
        show_reasons(explainer, explainer.reasons(queries.loc[[number]]), table.file_rows)
    if len(answers) > 1:
        _show_answers(answers, hint=len(answers) > len(explained))


def _position(row: int, numbers: pd.Index, file: Path) -> int:
    if row not in numbers:
        raise InputError(
            f"row {row} of {file} is not a row of data; rows are numbered as in a spreadsheet, "
            f"and its data lie in rows {numbers[0]} to {numbers[-1]}"
        )
    return numbers.get_loc(row)


def _show_answers(answers: pd.DataFrame, hint: bool) -> None:
    agreed = (answers[CONTENDERS].nunique(axis="columns") == 1).sum()
    say("", f"All five models agree on {agreed:,} of the {len(answers):,} new rows", style="bold")
    header = ["Row", *(MODEL_NAMES[model] for model in CONTENDERS)]
    show_table(header, answers[CONTENDERS].head(_MOST_LISTED).itertuples(), left=len(header))
    if len(answers) > _MOST_LISTED:
        say(f"  ... and {len(answers) - _MOST_LISTED:,} more; --csv FILE writes them all.")
    if hint:
        say("Add --row N for the reasons behind any one of them.")
