"""DataFrames, Parquet, SPSS, Stata and SAS: formats that store each column with its type."""

import re
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from knnlab.errors import InputError
from knnlab.io.cells import EMPTY, MISSING, NUMBER, WORD, matches
from knnlab.io.limits import MAX_MAGNITUDE, check_shape, check_size
from knnlab.io.names import tidy
from knnlab.io.source import Column, Source, Unfit, spelt

# Each of pyreadstat's formats, and how its files start.
STATISTICS_PACKAGES = {
    "sav": rb"\$FL[23]@",
    "por": rb".{40}ASCII SPSS PORT FILE",
    "dta": rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01",
    "sas7bdat": rb"\0{12}\xc2\xea\x81\x60",
    "xport": rb"HEADER RECORD\*{7}LIB",
}
_MOST_NOMINAL_CODES = 24  # SPSS's own bound; files call many a measurement nominal
_NO_ANSWER = re.compile(
    r"missing|refus\w+|(do not|don.?t) know|not (applicable|asked)|no answer|n/a", re.IGNORECASE
)


def read_parquet(path: Path) -> Source:
    from pyarrow.parquet import ParquetFile

    try:
        with ParquetFile(path) as file:
            about = file.metadata
            check_shape(about.num_rows, about.num_columns)
            parts = map(about.row_group, range(about.num_row_groups))
            check_size(sum(part.total_byte_size for part in parts))
            table = file.read()
    except (pa.ArrowException, OSError):
        raise InputError("the Parquet file is damaged or cut short; write it again") from None
    # Categories that are numbers come back as plain numbers, but pandas notes what they were.
    noted = (table.schema.pandas_metadata or {}).get("columns", [])
    categorical = {each.get("field_name") for each in noted if each["pandas_type"] == "categorical"}
    rows, columns = np.arange(len(table)) + 2, []
    for name, cells in zip(table.column_names, table.columns, strict=True):
        is_coded = pa.types.is_dictionary(cells.type)
        columns.append(
            _column(name, cells.cast(cells.type.value_type) if is_coded else cells, rows)
        )
        if is_coded or name in categorical:
            columns[-1].declared = "categorical"
    return Source(columns)


def frame_columns(frame: pd.DataFrame) -> Source:
    """As a Parquet file of the frame would give them, but with the rows numbered from 0."""
    rows, columns = np.arange(len(frame)), []
    for name, cells in frame.items():
        is_coded = isinstance(cells.dtype, pd.CategoricalDtype)
        if is_coded or isinstance(cells.dtype, pd.SparseDtype):
            cells = cells.astype(object)
        try:
            array = pa.chunked_array([cells])
        except pa.ArrowException:  # values of several types
            array = pa.chunked_array([cells.map(str, na_action="ignore")])
        columns.append(_column(str(name), array, rows))
        if is_coded:
            columns[-1].declared = "categorical"
    return Source(columns)


def read_statistics(path: Path, suffix: str, encoding: str | None) -> Source:
    import pyreadstat

    read = getattr(pyreadstat, f"read_{suffix}")
    options: dict[str, Any] = {"user_missing": True} if suffix == "sav" else {}
    if encoding and suffix != "por":
        options["encoding"] = encoding
    try:
        _, about = read(path, metadataonly=True, **options)
        check_shape(about.number_rows or 0, about.number_columns)
        frame, about = read(path, **options)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError) as error:
        raise InputError(
            f"the SPSS, Stata or SAS file cannot be read ({error}); save it again, or, if its "
            "letters are at fault, name their encoding with --encoding"
        ) from None
    check_shape(*frame.shape)
    rows = np.arange(len(frame)) + 2
    columns = [_column(name, pa.chunked_array([cells]), rows) for name, cells in frame.items()]
    for column in columns:
        ranges = [(each["lo"], each["hi"]) for each in about.missing_ranges.get(column.name, [])]
        labels = about.variable_value_labels.get(column.name, {})
        _apply_codebook(column, labels, ranges, about.variable_measure.get(column.name))
    return Source(columns)


def _column(name: str, cells: pa.ChunkedArray, rows: np.ndarray) -> Column:
    kind, types = cells.type, pa.types
    if types.is_duration(kind) or types.is_time(kind):
        unit = pa.duration("us") if types.is_duration(kind) else pa.time64("us")
        return _column(name, pc.divide(cells.cast(unit, safe=False).cast(pa.int64()), 1e6), rows)
    if types.is_integer(kind) or types.is_floating(kind) or types.is_decimal(kind):
        values = np.array(cells.cast(pa.float64(), safe=False))
        # A float cannot tell long identifiers apart, so they keep their digits too.
        is_long = types.is_integer(kind) and (np.abs(values) > 2**53).any()
        texts = (
            cells.cast(pa.string()) if is_long else pa.chunked_array([pa.nulls(len(rows), "str")])
        )
        kinds = np.where(np.isnan(values), EMPTY, NUMBER).astype(np.uint8)
        return Column(name, texts, kinds, values, rows, "numeric")
    unfit = Unfit.DATES if types.is_temporal(kind) else None
    try:
        texts = pc.if_else(cells, "True", "False") if types.is_boolean(kind) else cells.cast("str")
    except pa.ArrowException:
        texts, unfit = pa.chunked_array([pa.nulls(len(rows), "str")]), Unfit.NESTED
    kinds = np.where(matches(texts, r"\S"), WORD, EMPTY).astype(np.uint8)
    values = np.full(len(rows), np.nan)
    return Column(
        name, texts, kinds, values, rows, None if types.is_boolean(kind) else "string", unfit
    )


def _apply_codebook(
    column: Column, labels: dict[Any, str], missing: list[tuple[Any, Any]], measure: str | None
) -> None:
    """Mark the codes for a missing value, and give the others their labels."""
    if not (labels or missing or measure == "nominal"):
        return
    is_numeric = column.declared == "numeric"
    cells = column.values if is_numeric else np.array(column.texts.fill_null(""))
    for low, high in missing:
        column.kinds[(cells >= low) & (cells <= high) & (column.kinds != EMPTY)] = MISSING
    used = np.unique(cells[column.kinds > MISSING]).tolist()
    few_codes = is_numeric and len(used) <= _MOST_NOMINAL_CODES and all(n % 1 == 0 for n in used)
    if all(code in labels for code in used) or (measure == "nominal" and few_codes):
        column.declared = "categorical"
    elif is_numeric:
        # Stata files often declare a code among measurements by its label alone.
        for code in [code for code in used if _NO_ANSWER.fullmatch(labels.get(code, ""))]:
            column.kinds[cells == code] = MISSING
            used.remove(code)
            missing.append((code, code))
    if is_numeric:
        bounds = np.clip(missing, -MAX_MAGNITUDE, MAX_MAGNITUDE).tolist()
        column.missing = tuple(map(tuple, bounds))
    uses = Counter(map(tidy, labels.values()))
    for code in labels.keys() & used:
        text, label = spelt(float(code)) if is_numeric else code, tidy(labels[code])
        column.value_labels[text] = label if label and uses[label] == 1 else f"{label} ({text})"
