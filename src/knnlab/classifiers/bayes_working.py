"""One Naive Bayes answer worked out as on paper, with exact fractions for counts."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np
import pandas as pd

from knnlab.classifiers.bayes_model import BayesModel, Gaussian, Multinomial, fit_bayes
from knnlab.classifiers.features import Features, read_features, show_value
from knnlab.classifiers.inputs import read_labels

Number = Fraction | float
_Term = list[tuple[Number, str]]  # each class's value and working

_LONGEST_DENOMINATOR = 10**9  # beyond this a fraction is shown as a decimal
_LARGEST_EXACT_POWER = 100


@dataclass(frozen=True)
class Factor:
    """One term of the product.

    Attributes
    ----------
    term : str
        Such as "Refund = No".
    values : dict of label to Fraction or float
    working : dict of label to str
        Such as "4/7", or "(4 + 1)/(7 + 2)".
    """

    term: str
    values: dict[Any, Number]
    working: dict[Any, str]


@dataclass(frozen=True, repr=False)
class BayesWorking:
    """One Naive Bayes answer, step by step. It prints as a table.

    Attributes
    ----------
    prior : Factor
    factors : list of Factor
        One for each feature that is used. A word with a count of 0 has none.
    skipped : dict of str to str
        Why each other feature has no factor.
    products, posteriors : dict of label to Fraction or float
        Fractions, unless a factor is a normal density or has a fractional count.
    log_products : dict of label to float
        Still right where a float product underflows.
    """

    prior: Factor
    factors: list[Factor]
    skipped: dict[str, str]
    products: dict[Any, Number]
    log_products: dict[Any, float]
    posteriors: dict[Any, Number]

    @property
    def winners(self) -> list[Any]:
        """The classes with the highest posterior: several, in a tie."""
        best = max(self.posteriors.values())
        return [label for label, posterior in self.posteriors.items() if posterior == best]

    @property
    def prediction(self) -> Any:
        """The first of the `winners`."""
        return self.winners[0]

    def table(self) -> pd.DataFrame:
        """One row for each class and term: the prior, each factor, the product, the posterior.

        Returns
        -------
        DataFrame
            With the columns `class`, `term`, `working` (text) and `value` (a float).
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
    """Fit on a table and work out one query: a row, or a mapping from feature to value.

    >>> table = pd.DataFrame({"sky": ["sun", "sun", "rain", "rain"]})
    >>> work_bayes(table, ["go", "go", "go", "stay"], {"sky": "rain"}, alpha=0)
                go stay
         prior 3/4  1/4
    sky = rain 1/3  1/1
       product 1/4  1/4
     posterior 1/2  1/2
    """
    features, values = read_features(table)
    classes, codes = read_labels(labels, len(values))
    model = fit_bayes(features, values, codes, len(classes), alpha)
    return explain_bayes(model, features, classes.tolist(), features.read_query(query))


def explain_bayes(
    model: BayesModel, features: Features, classes: Sequence[Any], query: np.ndarray
) -> BayesWorking:
    """The working for one row of values, shape (features,)."""
    logs = model.log_products(query[None])[0]
    prior = _factor("prior", classes, _priors(model))
    terms, skipped = _feature_terms(model, features, query)
    factors = [
        _factor(
            f"{features.names[at]} = {show_value(features.value(at, query[at]))}", classes, term
        )
        for at, term in terms.items()
    ]
    products: list[Any]
    if all(isinstance(value, Fraction) for term in terms.values() for value, _ in term):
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


def _priors(model: BayesModel) -> _Term:
    if model.given_priors is None:
        sizes = model.class_sizes.tolist()
        return [_frequency(size, sum(sizes), 0, 0) for size in sizes]
    exact = [Fraction(prior).limit_denominator(_LONGEST_DENOMINATOR) for prior in model.priors]
    return [(prior, _show(prior)) for prior in exact]


def _feature_terms(
    model: BayesModel, features: Features, query: np.ndarray
) -> tuple[dict[int, _Term], dict[str, str]]:
    """The term of each usable feature, and why the others are skipped."""
    bernoulli, gaussian, multinomial = model.bernoulli, model.gaussian, model.multinomial
    categoricals = {feature.column: feature for feature in model.categoricals}
    binary_at, normal_at, word_at = (
        {column: at for at, column in enumerate(group.columns.tolist())}
        for group in (bernoulli, gaussian, multinomial)
    )
    log_densities = gaussian.log_densities(query)
    terms, skipped = {}, {}
    for index, (name, value) in enumerate(zip(features.names, query.tolist(), strict=True)):
        feature = categoricals.get(index)
        if index in word_at:
            if value > 0:
                terms[index] = _powers(multinomial, word_at[index], value)
        elif math.isnan(value):
            skipped[name] = "missing"
        elif features.value(index, value) is None or (
            feature and not feature.counts[:, int(value)].any()
        ):
            skipped[name] = "not seen in training"
        elif feature:
            seen = int(feature.counts.any(axis=0).sum())
            terms[index] = _frequencies(feature.counts, int(value), seen, feature.alpha)
        elif (at := binary_at.get(index)) is not None:
            side = int(value > bernoulli.threshold[at])
            terms[index] = _frequencies(bernoulli.counts[:, at], side, 2, bernoulli.alpha)
        elif (at := normal_at.get(index)) is not None:
            terms[index] = _densities(gaussian, at, log_densities[:, at])
        else:
            skipped[name] = "constant in training"
    return terms, skipped


def _densities(gaussian: Gaussian, at: int, logs: np.ndarray) -> _Term:
    means = gaussian.origin[at] + gaussian.span[at] * gaussian.mean[:, at]
    deviations = gaussian.span[at] * np.sqrt(gaussian.variance[:, at])
    return [
        (math.exp(log), f"{_show(0.0, log)} (mean {mean:.4g}, sd {deviation:.4g})")
        for log, mean, deviation in zip(logs, means, deviations, strict=True)
    ]


def _powers(words: Multinomial, at: int, count: float) -> _Term:
    """A word's frequency in each class, to the power of its count in the query."""
    power = int(count) if count.is_integer() and count <= _LARGEST_EXACT_POWER else count
    return [
        (frequency**power, text if power == 1 else f"({text})^{power:.4g}")
        for frequency, text in _frequencies(words.counts, at, len(words.columns), words.alpha)
    ]


def _frequencies(counts: np.ndarray, value: int, n_values: int, alpha: float) -> _Term:
    pairs = zip(counts[:, value].tolist(), counts.sum(axis=1).tolist(), strict=True)
    return [_frequency(count, total, n_values, alpha) for count, total in pairs]


def _frequency(count: float, total: float, n_values: int, alpha: float) -> tuple[Number, str]:
    if not (total or alpha):
        count, total = 1, n_values
    above, below = show_value(count), show_value(total)
    text = f"{above}/{below}"
    if alpha:
        text = f"({above} + {alpha:g})/({below} + {alpha * n_values:g})"
    if count % 1 or total % 1:
        return (count + alpha) / (total + alpha * n_values), text
    exact = Fraction(str(alpha))  # 0.1 is a tenth, not the float nearest to it
    return (int(count) + exact) / (int(total) + exact * n_values), text


def _factor(term: str, classes: Sequence[Any], entries: _Term) -> Factor:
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
