"""One Naive Bayes answer worked out as on paper, with exact fractions for counts."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np
import pandas as pd

from knnlab.classifiers.bayes_columns import Normals
from knnlab.classifiers.bayes_model import BayesModel, fit_bayes
from knnlab.classifiers.columns import Columns, read_columns
from knnlab.classifiers.queries import query_cells, show_cell

Number = Fraction | float

_LONGEST_DENOMINATOR = 10**9  # beyond this a fraction is shown as a decimal


@dataclass(frozen=True)
class Factor:
    """One term of the product. `values` and `working` have an entry for each class."""

    term: str  # such as "Refund = No"
    values: dict[Any, Number]
    working: dict[Any, str]  # such as "4/7", or "(4 + 1)/(7 + 2)"


@dataclass(frozen=True, repr=False)
class BayesWorking:
    """Products and posteriors, by class, are Fractions unless a normal density is a factor."""

    prior: Factor
    factors: list[Factor]
    skipped: dict[str, str]  # column -> why it has no factor
    products: dict[Any, Number]
    log_products: dict[Any, float]  # still exact where a float product underflows
    posteriors: dict[Any, Number]

    @property
    def winners(self) -> list[Any]:
        """The classes with the highest posterior: several, in a tie."""
        best = max(self.posteriors.values())
        return [label for label, posterior in self.posteriors.items() if posterior == best]

    @property
    def prediction(self) -> Any:
        return self.winners[0]

    def table(self) -> pd.DataFrame:
        """One row for each class and term: the prior, each factor, the product, the posterior.

        Its columns are `class`, `term`, `working` (text) and `value` (a float).
        """
        terms, rows = [self.prior, *self.factors], []
        for label, product in self.products.items():
            posterior = self.posteriors[label]
            steps = [(f.term, f.working[label], f.values[label]) for f in terms]
            steps.append(("product", _show(product, self.log_products[label]), product))
            steps.append(("posterior", _show(posterior), posterior))
            rows += [(str(label), term, text, float(value)) for term, text, value in steps]
        return pd.DataFrame(rows, columns=["class", "term", "working", "value"])

    def __repr__(self) -> str:
        return side_by_side(self.table()).to_string(index=False)


def side_by_side(table: pd.DataFrame) -> pd.DataFrame:
    """`BayesWorking.table()` for print: a row for each term, a column for each class."""
    by_class = dict(list(table.groupby("class", sort=False)))
    terms = next(iter(by_class.values()))["term"]
    texts = {label: rows["working"].tolist() for label, rows in by_class.items()}
    return pd.DataFrame({"": terms.tolist(), **texts})


def work_bayes(table: Any, labels: Any, query: Any, alpha: float = 1.0) -> BayesWorking:
    """Fit on a table and work out one query: a row of cells, or a mapping from column to cell.

    >>> table = pd.DataFrame({"sky": ["sun", "sun", "rain", "rain"]})
    >>> work_bayes(table, ["go", "go", "go", "stay"], {"sky": "rain"}, alpha=0)
                go stay
         prior 3/4  1/4
    sky = rain 1/3  1/1
       product 1/4  1/4
     posterior 1/2  1/2
    """
    columns, cells = read_columns(table)
    classes, numbers = np.unique(labels, return_inverse=True)
    model = fit_bayes(columns, cells, numbers, len(classes), alpha)
    return explain_bayes(model, columns, classes.tolist(), query_cells(columns, query))


def explain_bayes(
    model: BayesModel, columns: Columns, classes: Sequence[Any], query: np.ndarray
) -> BayesWorking:
    """The working for one row of cells, shape (columns,)."""
    sizes = model.class_sizes.tolist()
    prior = _factor("prior", classes, [_frequency(size, sum(sizes), 0, 0) for size in sizes])
    terms, skipped = _column_terms(model, columns, query)
    factors = [
        _factor(
            f"{columns.names[index]} = {show_cell(columns.value(index, query[index]))}",
            classes,
            term,
        )
        for index, term in sorted(terms.items())
    ]
    logs = model.log_products(query[None])[0]
    products: list[Any]
    if terms.keys().isdisjoint(model.normals.columns.tolist()):
        products = [math.prod(f.values[label] for f in [prior, *factors]) for label in classes]
        total = sum(products)
        posteriors = [part / total for part in products] if total else [*prior.values.values()]
    else:
        with np.errstate(over="ignore"):
            products = np.exp(logs).tolist()
        posteriors = np.exp(model.log_posteriors(query[None])[0]).tolist()
    by_class = [
        dict(zip(classes, row, strict=True)) for row in (products, logs.tolist(), posteriors)
    ]
    return BayesWorking(prior, factors, skipped, *by_class)


def _column_terms(
    model: BayesModel, columns: Columns, query: np.ndarray
) -> tuple[dict[int, list[tuple[Number, str]]], dict[str, str]]:
    """Each usable column's value and working for every class, and why the others are skipped."""
    flags, normals = model.flags, model.normals
    symbols_in = {symbols.column: symbols for symbols in model.symbols}
    flag_at = {column: at for at, column in enumerate(flags.columns.tolist())}
    normal_at = {column: at for at, column in enumerate(normals.columns.tolist())}
    log_densities = normals.log_densities(query)
    terms, skipped = {}, {}
    for index, (name, cell) in enumerate(zip(columns.names, query, strict=True)):
        symbols = symbols_in.get(index)
        if np.isnan(cell):
            skipped[name] = "missing"
        elif columns.value(index, cell) is None or (
            symbols and not symbols.counts[:, int(cell)].any()
        ):
            skipped[name] = "not seen in training"
        elif symbols:
            n_seen = symbols.counts.any(axis=0).sum()
            terms[index] = _frequencies(symbols.counts, int(cell), n_seen, symbols.alpha)
        elif (at := flag_at.get(index)) is not None:
            side = int(cell > flags.threshold[at])
            terms[index] = _frequencies(flags.counts[:, at], side, 2, flags.alpha)
        elif (at := normal_at.get(index)) is not None:
            terms[index] = _densities(normals, at, log_densities[:, at])
        else:
            skipped[name] = "constant in training"
    return terms, skipped


def _densities(normals: Normals, at: int, logs: np.ndarray) -> list[tuple[Number, str]]:
    means = normals.origin[at] + normals.span[at] * normals.mean[:, at]
    deviations = normals.span[at] * np.sqrt(normals.variance[:, at])
    return [
        (math.exp(log), f"{_show(0.0, log)} (mean {mean:.4g}, sd {deviation:.4g})")
        for log, mean, deviation in zip(logs, means, deviations, strict=True)
    ]


def _frequencies(
    counts: np.ndarray, value: int, n_values: int, alpha: float
) -> list[tuple[Number, str]]:
    return [_frequency(row[value], sum(row), int(n_values), alpha) for row in counts.tolist()]


def _frequency(count: int, total: int, n_values: int, alpha: float) -> tuple[Number, str]:
    if alpha:
        exact = Fraction(str(alpha))  # 0.1 is a tenth, not the float nearest to it
        text = f"({count} + {alpha:g})/({total} + {alpha * n_values:g})"
        return (count + exact) / (total + exact * n_values), text
    if not total:
        count, total = 1, n_values
    return Fraction(count, total), f"{count}/{total}"


def _factor(term: str, classes: Sequence[Any], entries: list[tuple[Number, str]]) -> Factor:
    values, working = zip(*entries, strict=True)
    return Factor(
        term, dict(zip(classes, values, strict=True)), dict(zip(classes, working, strict=True))
    )


def _show(number: Number, log: float | None = None) -> str:
    if isinstance(number, Fraction) and number.denominator <= _LONGEST_DENOMINATOR:
        return str(number)
    if log is None:
        return f"{float(number):.4g}"
    return f"{Decimal(log).exp() or 0:.4g}"  # a Decimal does not underflow
