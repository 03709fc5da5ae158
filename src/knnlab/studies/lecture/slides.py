"""The lecture's numbers as Quarto variables and LaTeX macros, and a deck that uses them."""

import re
from collections.abc import Mapping
from functools import reduce
from typing import Any

import yaml
from jinja2 import Environment, PackageLoader, StrictUndefined

from knnlab.plots.labels import SUPERSCRIPTS
from knnlab.plots.style import Style
from knnlab.results.store import FigureNote, Store
from knnlab.results.wording import joined
from knnlab.studies import activity
from knnlab.studies.lecture.claims import Value
from knnlab.studies.lecture.outputs import parts
from knnlab.studies.lecture.settings import LectureSettings, flattened
from knnlab.studies.lecture.wording import about, percent
from knnlab.studies.sections.teaching import KNOWLEDGE_CHECKS

# A number's name says whether it is a share. A measured one is rounded; a given one is exact.
_MEASURED_SHARE = re.compile(r"accuracy|precision|recall|^shell\.")
_GIVEN_SHARE = re.compile(r"test_share|thickness|^settings\.bayes\.|posterior")
_DIGIT_NAMES = ["Zero", "One", "Two", "Three", "Four", "Five", "Six", "Seven", "Eight", "Nine"]
_PROJECT = "# Quarto reads _variables.yml only in a project.\nproject: {type: default}\n"
_HEADER = "Written by `snakemake slides` from the lecture's results; do not edit."


def slide_files(store: Store, settings: LectureSettings, style: Style) -> dict[str, str]:
    """The text of each file in reports/slides/, by its name."""
    numbers = {name: written(name, value) for name, value in _numbers(store, settings).items()}
    notes = store.read_figure_notes("lecture", *parts(settings))
    return {
        "lecture.qmd": _deck(notes, style),
        "_variables.yml": _variables(numbers, notes),
        "_quarto.yml": _PROJECT,
        "numbers.tex": _macros(numbers),
    }


def _numbers(store: Store, settings: LectureSettings) -> dict[str, Value]:
    """The lecture's metrics and settings, and the few numbers that only its tables hold."""
    tables = store.read_tables("lecture", "real_data", "fresh_seeds")
    own, pooled = tables["iris_accuracy"], tables["iris_same_splits"].set_index("k")
    metrics = store.read_metrics("lecture") | store.read_metrics("lecture_geometry")
    metrics["iris"] |= {
        "runners_up": sorted(own[~own["is_best"]].nlargest(2, "test_accuracy")["k"]),
        "fresh_leaders": sorted(pooled["test_accuracy"].nlargest(2).index),
        "fresh_seeds_won": int(pooled["seeds_won"][metrics["iris"]["best_k"]]),
    }
    return flattened(metrics | {"settings": settings.model_dump()})


def written(name: str, value: Value) -> str:
    """A value as it is said in a lecture.

    >>> written("iris.best_accuracy", 0.9692), written("iris.runners_up", [9, 11])
    ('96.9%', '9 and 11')
    """
    if isinstance(value, list):
        return joined((written(name, item) for item in value), most=len(value)) or "none"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if not isinstance(value, float):
        return f"{value:,}" if isinstance(value, int) else str(value or "undefined")
    if _MEASURED_SHARE.search(name):
        return percent(value, 1).replace(".0%", "%")
    return f"{100 * value:.3g}%" if _GIVEN_SHARE.search(name) else about(value)


def _variables(numbers: Mapping[str, str], notes: Mapping[str, FigureNote]) -> str:
    nested: dict[str, Any] = {}
    for name, text in numbers.items():
        *groups, last = name.split(".")
        reduce(lambda group, key: group.setdefault(key, {}), groups, nested)[last] = text
    nested["figures"] = {
        name: {"title": note.title, "caption": note.caption, "alt": note.alt}
        for name, note in notes.items()
    }
    return f"# {_HEADER}\n" + yaml.safe_dump(nested, allow_unicode=True, sort_keys=False)


def _macros(numbers: Mapping[str, str]) -> str:
    lines = [
        f"\\newcommand{{\\{_macro(name)}}}{{{_latex(text)}}}" for name, text in numbers.items()
    ]
    return "\n".join([f"% {_HEADER}", *lines, ""])


def _macro(name: str) -> str:
    """A macro's name may hold only letters.

    >>> _macro("circles.k5.accuracy")
    'CirclesKFiveAccuracy'
    """
    words = re.findall(r"[A-Za-z]+|\d", name)
    return "".join(_DIGIT_NAMES[int(w)] if w.isdigit() else w.capitalize() for w in words)


def _latex(text: str) -> str:
    r"""
    >>> print(_latex("96.9%"), _latex("7.7 × 10⁻¹⁰"))
    96.9\% \ensuremath{7.7 \times 10^{-10}}
    """
    if power := re.fullmatch(r"(.*10)([⁻⁰¹²³⁴⁵⁶⁷⁸⁹]+)", text):
        exponent = power[2].translate({raised: plain for plain, raised in SUPERSCRIPTS.items()})
        return f"\\ensuremath{{{power[1]}^{{{exponent}}}}}".replace("×", "\\times")
    return text.replace("%", "\\%")


def _deck(notes: Mapping[str, FigureNote], style: Style) -> str:
    """The deck holds no result itself, so a copy of it follows the results too."""
    environment = Environment(
        # Quarto has a use for Jinja's own braces.
        *("[%", "%]", "[[", "]]", "[#", "#]"),
        loader=PackageLoader("knnlab.studies.lecture"),
        undefined=StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    return environment.get_template("lecture.qmd.jinja").render(
        figures=list(notes), style=style, checks=KNOWLEDGE_CHECKS, activity=activity
    )
