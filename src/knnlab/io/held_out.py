"""A table and a separate file of test rows, as one table with a fixed split."""

from dataclasses import replace
from typing import Any

import pandas as pd

from knnlab.errors import InputError
from knnlab.io.labelled import Caution, LabelledTable, LeftOut, NewRows
from knnlab.results.wording import counted


def with_test_rows(table: LabelledTable, test: NewRows, name: str) -> LabelledTable:
    """The rows of `table`, and then the labelled rows of `test`, whose file is called `name`."""
    if table.is_test is not None:
        raise InputError(
            f"{table.is_test.name!r} already marks test rows; leave out --test, or pass --ignore "
            f"{table.is_test.name!r} to train on every row"
        )
    if test.labels is None or test.labels.isna().all():
        raise InputError(
            f"{name} has no labels in {table.labels.name!r} to score against; to classify its "
            "rows, pass --save MODEL and run `knnlab predict`"
        )
    kept = test.labels.notna()
    left_out = list(test.left_out)
    if not kept.all():
        unlabelled = kept.index[~kept].tolist()
        left_out.append(LeftOut("no label", len(unlabelled), unlabelled[:5]))

    def joined(first: Any, second: Any) -> Any:
        return None if second is None else pd.concat([first, second[kept]], ignore_index=True)

    groups = None
    cautions = table.cautions + [replace(c, message=f"{name}: {c.message}") for c in test.cautions]
    if table.groups is not None:
        column = str(table.groups.name)
        alone = pd.Series([f"{name}, row {row}" for row in kept.index], kept.index, name=column)
        groups = test.identifiers.get(column, alone)
        if shared := len(set(groups[kept]) & set(table.groups)):
            message = f"The two files share {counted(shared, 'group')} of {column!r}"
            cautions.append(Caution([column], f"{message}, so the scores may flatter"))
    return replace(
        table,
        features=joined(table.features, test.features),
        texts=joined(table.texts, test.texts),
        labels=joined(table.labels, test.labels),
        groups=joined(table.groups, groups),
        is_test=pd.Series([False] * len(table.labels) + [True] * kept.sum(), name=name),
        left_out=table.left_out + [replace(e, reason=f"{e.reason}, in {name}") for e in left_out],
        missing_codes=table.missing_codes + test.missing_codes,
        cautions=cautions,
        notes=table.notes + [f"{name}: {note}" for note in test.notes],
    )
