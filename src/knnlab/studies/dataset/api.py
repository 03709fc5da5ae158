"""`knnlab.compare`: the study of a table, from Python."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from pydantic import ValidationError
from scipy.special import softmax
from sklearn.base import clone
from sklearn.utils import _safe_indexing

from knnlab.classifiers.features import Selection, read_features, show_value
from knnlab.classifiers.inputs import is_sparse, read_groups, read_labels, read_table
from knnlab.errors import InputError, suggest
from knnlab.io.labelled import LabelledTable
from knnlab.neighbors.threads import Progress
from knnlab.params.loading import first_problem
from knnlab.results.names import MODELS
from knnlab.studies.dataset.evaluate import Answers, evaluate_splits
from knnlab.studies.dataset.metrics import RESCUES, DatasetMetrics
from knnlab.studies.dataset.models import Training, fit_with_groups, table_choices
from knnlab.studies.dataset.problem import Problem
from knnlab.studies.dataset.scoreboard import FORMATS, scores_frame, scores_table
from knnlab.studies.dataset.settings import ComparisonSettings
from knnlab.studies.dataset.summary import summarise
from knnlab.studies.dataset.verdict import cautions, protocol, verdict

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_TAKEN = {*MODELS, *RESCUES, "chance", "split", "row"}


def compare(
    X: Any,
    y: ArrayLike,
    models: Mapping[str, Any] | None = None,
    *,
    groups: ArrayLike | None = None,
    criterion: str | None = None,
    pos_label: Any = None,
    categorical: Selection = None,
    text: Sequence[str] = (),
    splits: int | None = None,
    seed: int = 0,
    scale: str = "auto",
    split_copies: bool = False,
    progress: Progress | None = None,
) -> "Comparison":
    """Find which classifier and which k suit a table, as the command `knnlab compare` does.

    k-NN, multiscale and stacked k-NN, prototypes, Naive Bayes, a tree, logistic regression, a
    random forest and your own `models` are tested on the same folds. Every column is used, so
    drop identifiers first.

    Parameters
    ----------
    X : DataFrame, array-like or sparse matrix of shape (n_samples, n_features)
        Numbers, categories and missing values.
    y : array-like of shape (n_samples,)
        The labels.
    models : dict of str to estimator, default=None
        Further scikit-learn classifiers. A clone of each is fitted on the rows of `X` and `y` as
        they are given, and with `groups` if its `fit` takes them.
    groups : array-like of shape (n_samples,), default=None
        Rows of one group, such as a patient, stay on one side of every split.
    criterion : {"accuracy", "balanced_accuracy", "f1", "roc_auc", "log_loss"}, default=None
        What ranks the models and makes their choices. By default accuracy, or balanced accuracy
        if the largest class is more than twice the smallest.
    pos_label : label, default=None
        Of two classes, the one whose F1 is given. By default the rarer.
    categorical : list of str or int, "all" or None, default=None
        Numeric features that hold codes. Text and booleans are always categorical.
    text : list of str, default=()
        Columns of a DataFrame that hold free text, to be used as word counts.
    splits : int, default=None
        How many splits of repeated 5-fold cross-validation. By default 5 to 25, by size.
    seed : int, default=0
        Seeds the folds, the tree and the forest.
    scale : {"auto", "standard", "minmax", "pooled", "none"}, default="auto"
        How k-NN and multiscale k-NN scale numbers. "auto" is "standard", but for word counts.
    split_copies : bool, default=False
        Whether a row and its copy may fall on both sides of a split.
    progress : callable, default=None
        Called with the fraction of the work that is done.

    Returns
    -------
    Comparison
        The `scores`, the `verdict` and the `best_model`.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from sklearn.svm import SVC
    >>> X, y = load_iris(return_X_y=True)
    >>> result = compare(X, y, models={"svm": SVC()}, splits=5)
    >>> bool(result.scores.loc["svm", "accuracy"] > 0.9)
    True
    >>> result.best_model.predict(X[:2]).tolist()
    [0, 0]
    """
    try:
        given = {"criterion": criterion, "splits": splits, "seed": seed, "scale": scale}
        settings = ComparisonSettings.model_validate(given | {"split_copies": split_copies})
    except ValidationError as error:
        raise InputError(first_problem(error, "compare")) from None
    X = read_table(X)
    X, text = X.tocsr() if is_sparse(X) else X, [text] if isinstance(text, str) else list(text)
    problem = Problem.of(_labelled(X, y, groups, pos_label, categorical, text), settings)
    given_rows = _GivenRows(X, problem, categorical, _checked(models or {}, problem))
    others = {name: partial(given_rows.answers, name) for name in given_rows.models}
    evaluated = evaluate_splits(problem, progress=progress, others=others)
    return Comparison(*summarise("table", problem, evaluated), given_rows)


class Comparison:
    """What `knnlab.compare` found. It prints, and shows in a notebook, as a table and a verdict.

    Attributes
    ----------
    scores : DataFrame with a row per model, best first
        `accuracy`, `balanced_accuracy`, `f1`, `roc_auc` and `log_loss`, each with its `_se`.
    verdict : str
        Which classifier and which k to use, whether the table is cursed, and any cautions.
    leader : str
        The name of the model with the best score.
    best_model : estimator
        The leader, fitted on all rows. It takes rows like those of `X`.
    metrics : dict
        All that `knnlab compare --json` prints.
    tables : dict of str to DataFrame
        The tables of a study, such as `comparisons`, `confusion` and `sweep`.
    """

    def __init__(
        self, tables: dict[str, pd.DataFrame], metrics: DatasetMetrics, rows: "_GivenRows"
    ) -> None:
        self.tables, self.metrics, self._rows = tables, metrics, rows
        self.scores, self.leader = scores_frame(metrics), metrics["verdict"]["leader"]
        lines = [f"{question} {answer}" for question, answer in verdict(metrics).items()]
        self._lines = lines + [f"Keep in mind: {caution}" for caution in cautions(metrics)]
        self.verdict = "\n".join(self._lines)
        self.best_model = self.fit(self.leader)

    def fit(self, model: str) -> Any:
        """Fit one of the models on all rows, with the choices that the verdict names.

        Parameters
        ----------
        model : str
            A name from the index of `scores`.

        Returns
        -------
        estimator
            It takes rows like those of `X`.
        """
        if model not in self.scores.index:
            raise InputError(f"no model {model!r}; {suggest(str(model), self.scores.index)}")
        if model in self._rows.models:
            return self._rows.fit_users(model, self._rows.problem.rows.order)
        training = self._rows.training()
        return training.for_raw_rows(training.fit(model, table_choices(model, self.metrics)))

    def strips(self, query: Any) -> "Figure":
        """Draw what every k says about one row, as multiscale k-NN weighs it.

        Parameters
        ----------
        query : list, Series, mapping or one-row table
            One row like those of `X`. With `text` it must be a one-row DataFrame.

        Returns
        -------
        matplotlib.figure.Figure
            Each class's vote share and strength against k, above each k's accuracy.
        """
        from knnlab.plots.strips import strips_drawing

        words, multiscale = self._multiscale
        drawing = strips_drawing(multiscale.strips(words.transform(query)))
        # A notebook shows a figure only once pyplot is loaded, or if it has this method.
        vars(drawing.figure)["_repr_png_"] = lambda: drawing.render(["png"])["png"]
        return drawing.figure

    def to_csv(self, path: str | Path | None = None) -> str:
        """The scores as CSV.

        Parameters
        ----------
        path : str or Path, default=None
            A file to write them to as well.

        Returns
        -------
        str
        """
        return self._export(".csv", path)

    def to_markdown(self, path: str | Path | None = None) -> str:
        """The scores as a Markdown table.

        Parameters
        ----------
        path : str or Path, default=None
            A file to write them to as well.

        Returns
        -------
        str
        """
        return self._export(".md", path)

    def to_latex(self, path: str | Path | None = None) -> str:
        """The scores as a LaTeX `tabular`, which needs no package.

        Parameters
        ----------
        path : str or Path, default=None
            A file to write them to as well.

        Returns
        -------
        str
        """
        return self._export(".tex", path)

    def __repr__(self) -> str:
        table = scores_table(self.metrics)
        heading = f"{protocol(self.metrics)} {table.caption}"
        return "\n\n".join([heading, table.rows.to_string(index=False), self.verdict])

    def _repr_html_(self) -> str:
        table = scores_table(self.metrics)
        heading, *lines = (
            f"<p>{escape(line)}</p>"
            for line in [f"{protocol(self.metrics)} {table.caption}", *self._lines]
        )
        # The class keeps a notebook from reading `$` in a label as mathematics.
        html = "".join([heading, table.rows.to_html(index=False), *lines])
        return f'<div class="tex2jax_ignore mathjax_ignore">{html}</div>'

    @cached_property
    def _multiscale(self) -> tuple[Any, Any]:
        training = self._rows.training()
        return training.words, training.fit("multiscale")

    def _export(self, suffix: str, path: str | Path | None) -> str:
        content = FORMATS[suffix](self.metrics)
        if path is not None:
            Path(path).write_bytes(content.encode())
        return content


@dataclass(frozen=True)
class _GivenRows:
    """The rows as the user gave them, which are what the user's and the returned models take."""

    X: Any
    problem: Problem
    categorical: Selection
    models: Mapping[str, Any]

    def take(self, chosen: np.ndarray) -> tuple[Any, np.ndarray, np.ndarray | None]:
        rows = self.problem.rows
        y = rows.table.labels.to_numpy()[chosen]
        return _safe_indexing(self.X, chosen), y, rows.groups_of(chosen)

    def training(self) -> Training:
        rows = self.take(self.problem.rows.order)
        return Training.of(*rows, self.problem.recipe, self.categorical)

    def fit_users(self, name: str, chosen: np.ndarray) -> Any:
        try:
            return fit_with_groups(clone(self.models[name]), *self.take(chosen))
        except Exception as error:
            error.add_note(f"This came from fitting your model {name!r} on rows of X as given.")
            raise

    def answers(self, name: str, train: np.ndarray, test: np.ndarray) -> Answers:
        model, X = self.fit_users(name, train), _safe_indexing(self.X, test)
        classes = pd.Index(np.unique(self.problem.rows.table.labels))
        predicted = classes.get_indexer(np.ravel(model.predict(X)))
        if predicted.min() < 0:
            raise InputError(f"{name!r} predicts values that are not in y; give a classifier")
        if has_proba := hasattr(model, "predict_proba"):
            support = model.predict_proba(X)
        elif hasattr(model, "decision_function"):
            scores = model.decision_function(X)
            support = softmax(np.c_[0 * scores, scores] if scores.ndim == 1 else scores, axis=1)
        else:
            return Answers(predicted, None)
        proba = np.zeros((len(test), len(classes)))
        proba[:, classes.get_indexer(model.classes_)] = support
        return Answers(predicted, proba, is_only_a_ranking=not has_proba)


def _labelled(
    X: Any, y: Any, groups: Any, pos_label: Any, categorical: Selection, text: list[str]
) -> LabelledTable:
    """The rows as the reader would give them, but with labels of their own type."""
    classes, codes = read_labels(y, X.shape[0])
    names = [str(label) for label in classes.tolist()]
    if len(classes) < 2:
        raise InputError(f"y has only the class {names[0]!r}; give rows of two or more")
    if pos_label is not None and pos_label not in classes.tolist():
        raise InputError(
            f"pos_label names no class {pos_label!r}; {suggest(str(pos_label), names)}"
        )
    columns = getattr(X, "columns", [])
    for name in text:
        if name not in columns:
            raise InputError(f"text: X has no column {name!r}; {suggest(name, map(str, columns))}")
    texts = X[text].fillna("").astype(str).reset_index(drop=True) if text else None
    table = pd.DataFrame(index=range(len(codes)))
    if len(text) < X.shape[1]:
        features, values = read_features(X.drop(columns=text) if text else X, categorical)
        if len(set(features.names)) < len(features.names):
            raise InputError("two columns of X have the same name; rename one")
        table = pd.DataFrame(values, columns=features.names)
        for name, categories in zip(features.names, features.categories, strict=True):
            if categories is not None:
                spelt = dict(enumerate(map(show_value, categories)))
                table[name] = table[name].map(spelt).astype(object)
    numbers = read_groups(groups, len(codes))
    return LabelledTable(
        table,
        pd.Series(classes[codes], name="y"),
        None if numbers is None else pd.Series(np.ravel(groups), name="groups").astype(str),
        positive=None if pos_label is None else names[classes.tolist().index(pos_label)],
        texts=texts,
    )


def _checked(models: Mapping[str, Any], problem: Problem) -> Mapping[str, Any]:
    if not isinstance(models, Mapping):
        raise InputError('models must be a dict from a name to a classifier, as {"svm": SVC()}')
    needs = {"log_loss": ["predict_proba"], "roc_auc": ["predict_proba", "decision_function"]}
    methods = needs.get(problem.recipe.criterion, ["predict"])
    for name, model in models.items():
        if not isinstance(name, str) or name in _TAKEN:
            raise InputError(f"models: {name!r} cannot name a model of yours; try 'my_{name}'")
        if not any(hasattr(model, method) for method in methods):
            raise InputError(
                f"models: {name!r} has no {methods[0]}, which {problem.recipe.criterion} needs; "
                "give a classifier that has"
            )
    return models
