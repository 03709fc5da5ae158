"""Check params.yaml against the data before any job starts.

The Snakefile imports this, so pandas is loaded only when a user's table has to be read.
"""

from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from knnlab.errors import InputError, in_setting, suggest
from knnlab.io.bundled import BUNDLED, Outline
from knnlab.io.settings import TableSettings
from knnlab.params.base import SliceSettings
from knnlab.plots.settings import FigureSettings
from knnlab.studies.curse.settings import check_curse
from knnlab.studies.params import Params
from knnlab.studies.sections.checks import check_section

if TYPE_CHECKING:
    from knnlab.io.labelled import LabelledTable


def check_against_data(params: Params, up_to_date: Callable[[str], bool]) -> None:
    """Raise InputError for an unknown dataset, column or label, or a class or k that cannot fit.

    A user's table is read only for the jobs that are not `up_to_date`.
    """

    @cache
    def users_table(dataset: str) -> "LabelledTable":
        return _read(params.datasets[dataset])

    def look_up(wanted: SliceSettings) -> tuple[Outline, "LabelledTable | None"]:
        if wanted.dataset in BUNDLED:
            return BUNDLED[wanted.dataset], None
        if wanted.dataset not in params.datasets:
            known = [*BUNDLED, *params.datasets]
            raise InputError(f"no dataset {wanted.dataset!r}; {suggest(wanted.dataset, known)}")
        table = users_table(wanted.dataset)
        _check_not_set_aside(table, wanted.columns)
        return Outline(list(table.features), table.class_counts), table

    with in_setting("figures.style"):
        _check_style(params.figures)
    for name in params.datasets:
        with in_setting(f"datasets.{name}"):
            if name.casefold() in BUNDLED:
                raise InputError(f"{name.casefold()!r} is a bundled dataset; rename yours")
            if not up_to_date(f"export_table/{name}"):
                users_table(name)
    for name, section in params.sections.items():
        if not up_to_date(f"evaluate_section/{name}"):
            with in_setting(f"sections.{name}"):
                check_section(section, *look_up(section))
    if not up_to_date("evaluate_curse"):
        with in_setting("curse"):
            check_curse(params.curse, look_up(params.curse)[0])


def _check_style(figures: FigureSettings) -> None:
    if figures.style_file() and figures.own_files:
        from knnlab.plots.style import load_style

        load_style(figures)


def _read(settings: TableSettings) -> "LabelledTable":
    for path in settings.files:
        if not path.is_file():
            if Path(f"{path}.dvc").is_file():
                raise InputError(f"{path} is missing; restore it with `dvc checkout` or `dvc pull`")
            raise InputError(f"no file {path}; correct the path, or put the table there")

    from knnlab.io.reading import read_table

    return read_table(Path(settings.path), settings)


def _check_not_set_aside(table: "LabelledTable", wanted: str | Sequence[str]) -> None:
    """A column that is in the user's file is not unknown to them, so say why it is no feature."""
    reasons = table.dropped | dict.fromkeys(table.text, "it is free text")
    reasons[str(table.labels.name)] = "it holds the class"
    if table.groups is not None:
        reasons[str(table.groups.name)] = "it names the groups"
    for name in [wanted] if isinstance(wanted, str) else wanted:
        if name in reasons:
            raise InputError(f"column {name!r} is not a feature ({reasons[name]}); leave it out")
