"""Parquet, whose columns go through the same rules as typed-in cells."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from knnlab.errors import InputError
from knnlab.io.limits import check_shape, check_size
from knnlab.io.parsing.cells import numbers_as_text
from knnlab.io.parsing.grid import BATCH_CELLS, Encoder, Grid


def read_parquet(path: Path) -> Grid:
    from pyarrow.parquet import ParquetFile

    try:
        with ParquetFile(path) as file:
            about = file.metadata
            check_shape(about.num_rows, about.num_columns)
            check_size(
                sum(about.row_group(at).total_byte_size for at in range(about.num_row_groups))
            )
            table = file.read()
    except (pa.ArrowException, OSError):
        raise InputError("the Parquet file is damaged or cut short; write it again") from None
    height, width = table.shape
    encoder = Encoder()
    codes = np.empty((height + 1, width), np.int32, order="F")
    codes[0] = encoder.encode(pa.array(table.column_names, pa.string()))
    step = max(1, BATCH_CELLS // (height + 1))
    columns = table.columns
    for start in range(0, width, step):
        texts = [_as_text(column.combine_chunks()) for column in columns[start : start + step]]
        batch = encoder.encode(pa.concat_arrays(texts))
        codes[1:, start : start + step] = batch.reshape(len(texts), height).T
    return Grid(
        codes,
        encoder.finish(),
        np.arange(height + 1) + 1,
        np.full(height + 1, width),
        declared_categorical=_categorical(table.schema),
    )


def _categorical(schema: pa.Schema) -> frozenset[int]:
    """Categories that are numbers come back as plain numbers, but pandas notes what they were."""
    noted = (schema.pandas_metadata or {}).get("columns", [])
    names = {column.get("field_name") for column in noted if column["pandas_type"] == "categorical"}
    return frozenset(
        place
        for place, field in enumerate(schema)
        if field.name in names or pa.types.is_dictionary(field.type)
    )


def _as_text(column: pa.Array) -> pa.Array:
    if pa.types.is_floating(column.type) or pa.types.is_decimal(column.type):
        return numbers_as_text(column)
    if pa.types.is_boolean(column.type):
        return pc.if_else(column, "True", "False")
    try:
        return column.cast(pa.string())
    except pa.ArrowException:  # lists, records and raw bytes
        return pa.array([None if cell is None else str(cell) for cell in column.to_pylist()], "str")
