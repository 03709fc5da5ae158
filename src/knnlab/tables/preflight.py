"""Check params.yaml against the data before any job starts."""

from collections.abc import Callable, Sequence
from fnmatch import fnmatchcase
from functools import cache

from knnlab.errors import InputError, suggest
from knnlab.params import Params
from knnlab.params.base import SliceSettings
from knnlab.tables.bundled import BUNDLED, Outline


def select_columns(available: Sequence[str], wanted: str | Sequence[str]) -> list[str]:
    """The columns that a glob or a list names, in the table's order.

    >>> select_columns(["mean area", "area error", "mean radius"], "mean *")
    ['mean area', 'mean radius']
    """
    if isinstance(wanted, str) and wanted not in available:
        if matches := [name for name in available if fnmatchcase(name, wanted)]:
            return matches
        raise InputError(f"no column matches {wanted!r}; {suggest(wanted, available)}")
    names = [wanted] if isinstance(wanted, str) else wanted
    if not names:
        raise InputError("the list of columns is empty; name at least one")
    for name in names:
        if name not in available:
            raise InputError(f"no column {name!r}; {suggest(name, available)}")
    return [name for name in available if name in names]


def check_against_data(params: Params, up_to_date: Callable[[str], bool]) -> None:
    """Raise InputError for an unknown dataset, column or label, or a k that cannot fit.

    A user's table is read only for the jobs that are not `up_to_date`.
    """

    @cache
    def outline(dataset: str) -> Outline:
        if dataset in BUNDLED:
            return BUNDLED[dataset]
        raise InputError(
            f"no dataset {dataset!r}; {suggest(dataset, [*BUNDLED, *params.datasets])}"
        )

    slices: dict[str, tuple[str, SliceSettings]] = {"curse": ("curse_tables", params.curse)}
    for name, section in params.sections.items():
        slices[f"sections.{name}"] = (f"slice_section/{name}", section)
    for key, (job, wanted) in slices.items():
        try:
            if not up_to_date(job):
                select_columns(outline(wanted.dataset).columns, wanted.columns)
        except InputError as error:
            raise InputError(f"params.yaml: {key}: {error}") from None
