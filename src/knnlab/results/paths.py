"""Where results lie in a study's folder. The rules and the store share these paths."""

from collections.abc import Iterable
from typing import NamedTuple


def table_path(study: str, name: str) -> str:
    return f"reports/tables/{study}/{name}.csv"


def table_index(study: str, part: str = "index") -> str:
    """The file that lists a group of tables, with their column types."""
    return f"reports/tables/{study}/_{part}.json"


def figure_path(study: str, name: str, suffix: str = "png") -> str:
    return f"figures/{study}/{name}.{suffix}"


def figure_index(study: str, part: str = "index") -> str:
    """The file that lists a group of figures, with their titles and captions."""
    return f"figures/{study}/_{part}.json"


def metrics_path(name: str) -> str:
    return f"reports/metrics/{name}.json"


def tables(study: str, names: Iterable[str], part: str = "index") -> list[str]:
    """The files that `Store.write_tables` writes.

    >>> tables("curse", ["hubs"])
    ['reports/tables/curse/hubs.csv', 'reports/tables/curse/_index.json']
    """
    return [*(table_path(study, name) for name in names), table_index(study, part)]


class Outputs(NamedTuple):
    """The names of the tables that an experiment writes, and of the figures drawn from them."""

    tables: list[str]
    figures: list[str]
