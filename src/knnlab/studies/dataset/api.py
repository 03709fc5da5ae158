"""`knnlab.compare`: the study of a table, from Python."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from pydantic import ValidationError
from sklearn.utils import _safe_indexing

from knnlab.classifiers.features import Selection
from knnlab.classifiers.inputs import is_sparse, read_groups, read_labels, read_table
from knnlab.errors import InputError, suggest
from knnlab.io.labelled import Caution
from knnlab.neighbors.threads import Progress
from knnlab.params.loading import first_problem
from knnlab.results.names import MODELS
from knnlab.studies.dataset.evaluate import evaluate_splits
from knnlab.studies.dataset.given import (
    Preparation,
    ReadAsInTraining,
    UsersModel,
    from_array,
    from_frame,
)
from knnlab.studies.dataset.metrics import RESCUES, DatasetMetrics
from knnlab.studies.dataset.models import Training, table_choices
from knnlab.studies.dataset.problem import Problem
from knnlab.studies.dataset.score_table import FORMATS, scores_frame, scores_table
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
    text: Selection = None,
    keep: Selection = None,
    splits: int | None = None,
    seed: int = 0,
    scale: str = "auto",
    split_copies: bool = False,
    progress: Progress | None = None,
) -> "Comparison":
    """Find which classifier and which k suit a table, as the command `knnlab compare` does.

    k-NN, multiscale and stacked k-NN, prototypes, Naive Bayes, a tree, logistic regression, a
    random forest and your own `models` are tested on the same folds.

    Parameters
    ----------
    X : DataFrame, array-like or sparse matrix of shape (n_samples, n_features)
        Numbers, categories and missing values. A DataFrame is read as the command reads a file:
        identifiers are dropped, a column of subjects is the groups, and the verdict says so. An
        array is used as it is, and a sparse matrix's 2,000 commonest columns.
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
    text : list of str or int, default=None
        Columns of a DataFrame to use as word counts, although they do not look like sentences.
    keep : list of str or int, "all" or None, default=None
        Columns of a DataFrame to use as they are, although they look like identifiers or hold
        what looks like a code for a missing value.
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
    labels, positive = _read_labels(y, X.shape[0], pos_label)
    subjects = None
    if read_groups(groups, len(labels)) is not None:
        subjects = pd.Series(np.asarray(groups).ravel(), name="groups").astype(str)
    prepare: Preparation | None
    if isinstance(X, pd.DataFrame):
        columns = {"categorical": categorical, "text": text, "keep": keep}
        table, prepare = from_frame(X, labels, subjects, columns)
        categorical = table.categorical
    elif text is not None or keep is not None:
        raise InputError("`text` and `keep` name columns, so give X as a DataFrame")
    else:
        X = X.tocsr() if is_sparse(X) else X
        table, prepare = from_array(X, labels, subjects, categorical)
    if models and table.dropped:
        doubt = Caution([], "Your own models were given the dropped columns too.")
        table = replace(table, cautions=[*table.cautions, doubt])

    problem = Problem.of(replace(table, positive=positive), settings)
    rows, models = problem.rows, _checked(models or {}, problem)
    users = {name: UsersModel(name, model, X, rows) for name, model in models.items()}
    summary = summarise("table", problem, evaluate_splits(problem, progress=progress, others=users))
    known = _safe_indexing(prepare(X) if prepare else X, rows.order), labels.to_numpy()[rows.order]
    training = Training.of(*known, rows.groups_of(rows.order), problem.recipe, categorical)
    return Comparison(*summary, training, prepare, users)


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
        The leader, fitted on all rows. It takes rows like those of `X`. For a DataFrame, one of
        knnlab's models is the last step of a `Pipeline` that reads them.
    metrics : dict
        All that `knnlab compare --json` prints.
    tables : dict of str to DataFrame
        The tables of a study, such as `comparisons`, `confusion` and `sweep`.
    """

    def __init__(
        self,
        tables: dict[str, pd.DataFrame],
        metrics: DatasetMetrics,
        training: Training,
        prepare: Preparation | None,
        users: dict[str, UsersModel],
    ) -> None:
        self.tables, self.metrics = tables, metrics
        self._training, self._prepare, self._users = training, prepare, users
        self.scores, self.leader = scores_frame(metrics), metrics["verdict"]["leader"]
        self._lines = [
            *verdict(metrics).items(),
            *(("Keep in mind:", c) for c in cautions(metrics)),
        ]
        self.verdict = "\n".join(map(" ".join, self._lines))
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
        if users := self._users.get(model):
            return users.fit(users.rows.order)
        fitted = self._training.fit(model, table_choices(model, self.metrics))
        return self._training.for_raw_rows(fitted, self._prepare)

    def strips(self, query: Any) -> "Figure":
        """Draw what every k says about one row, as multiscale k-NN weighs it.

        Parameters
        ----------
        query : list, Series, mapping or one-row table
            One row like those of `X`.

        Returns
        -------
        matplotlib.figure.Figure
            Each class's vote share and strength against k, above each k's accuracy.
        """
        from knnlab.plots.strips import strips_drawing

        if isinstance(query, Mapping | pd.Series) and isinstance(self._prepare, ReadAsInTraining):
            given = {str(name): value for name, value in query.items()}
            query = pd.DataFrame([dict.fromkeys(self._prepare.columns) | given])
        if self._prepare:
            query = self._prepare([query] if np.ndim(query) == 1 else query)
        drawing = strips_drawing(self._multiscale.strips(self._training.words.transform(query)))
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
        heading = f"<p>{escape(f'{protocol(self.metrics)} {table.caption}')}</p>"
        lines = (f"<p><strong>{lead}</strong> {escape(text)}</p>" for lead, text in self._lines)
        html = "".join([heading, table.rows.to_html(index=False, border=0), *lines])
        # The class keeps a notebook from reading `$` in a label as mathematics.
        return f'<div class="tex2jax_ignore mathjax_ignore">{html}</div>'

    @cached_property
    def _multiscale(self) -> Any:
        return self._training.fit("multiscale")

    def _export(self, suffix: str, path: str | Path | None) -> str:
        content = FORMATS[suffix](self.metrics)
        if path is not None:
            Path(path).write_bytes(content.encode())
        return content


def _read_labels(y: Any, rows: int, pos_label: Any) -> tuple[pd.Series, str | None]:
    """The labels, of their own type, and the positive one as text."""
    classes, codes = read_labels(y, rows)
    labels = classes.tolist()
    if len(labels) < 2:
        raise InputError(f"y has only the class {labels[0]!r}; give rows of two or more")
    if pos_label is not None and pos_label not in labels:
        hint = suggest(str(pos_label), map(str, labels))
        raise InputError(f"pos_label names no class {pos_label!r}; {hint}")
    positive = None if pos_label is None else str(labels[labels.index(pos_label)])
    return pd.Series(classes[codes], name="y"), positive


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
