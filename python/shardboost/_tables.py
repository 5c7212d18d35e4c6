"""Turns the features that users pass into tables that the engine reads, in place where it can."""

from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from shardboost._columns import (
    NUMERIC_KINDS,
    as_readable,
    as_vector,
    feature_column,
    float_type,
    loses_digits,
)
from shardboost._gpu_arrays import gpu_table, on_gpu
from shardboost._listeners import warn
from shardboost._native import Table
from shardboost._pandas import is_pandas, series_column


class ArrowStream(Protocol):
    def __arrow_c_stream__(self, requested_schema: Any = None) -> object: ...


class SparseMatrix(Protocol):
    def tocsc(self) -> Any: ...


Features = ArrayLike | ArrowStream | SparseMatrix


def as_table(
    X: Any,
    name: str = "X",
    only: set[str] | None = None,
    threads: int | None = None,
    *,
    dense: bool = False,
    to_score: bool = False,
) -> Table:
    """`only` picks among named columns. With `dense`, a frame has no absent entries.

    A table `to_score` may be of a kind that training does not take.
    """
    if not isinstance(X, np.ndarray):
        if is_pandas(X, "DataFrame"):
            return _frame_table(X, name, only, dense)
        if hasattr(X, "tocsc"):
            return _sparse_table(X, name, to_score)
        if on_gpu(X):
            _require_two_axes(tuple(X.shape), name)
            return gpu_table(X)
        if type(X).__name__ == "LazyFrame":
            raise TypeError(f"{name} is a lazy frame; pass {name}.collect()")
        if hasattr(X, "__arrow_c_stream__"):
            _require_two_axes(getattr(X, "shape", (0, 0)), name)
            wanted = _without_saved_index(X, name) if only is None else only
            return Table.from_arrow(X.__arrow_c_stream__(), wanted, threads or 0)
        if hasattr(X, "columns") or isinstance(X, dict):
            raise TypeError(
                f"{name} is a kind of table that is not supported ({type(X).__name__}); "
                "convert it to pandas, polars or pyarrow"
            )
    return _array_table(X, name, only)


def column_names(X: Any) -> list[Any]:
    return list(X.column_names if hasattr(type(X), "column_names") else getattr(X, "columns", ()))


def _without_saved_index(frame: Any, name: str) -> set[str] | None:
    """pandas gives Arrow and Parquet an unnamed index as a column. None if there is none."""
    names = set(map(str, column_names(frame)))
    index = {column for column in names if column.startswith("__index_level_")}
    if not index:
        return None
    warn(f'the column "{min(index)}" of {name} is an index that pandas saved, and is left out')
    return names - index


def _frame_table(frame: Any, name: str, only: set[str] | None, dense: bool) -> Table:
    columns = [
        series_column(series, text, f'column "{text}" of {name}', dense=dense)
        for label, series in frame.items()
        for text in [str(label)]
        if only is None or text in only
    ]
    return Table.from_columns(len(frame), columns, True)


def _sparse_table(matrix: Any, name: str, to_score: bool) -> Table:
    _require_two_axes(matrix.shape, name)
    if matrix.format not in ("csr", "csc"):
        matrix = matrix.tocsc()
    elif matrix.dtype.kind == "b":
        # Repeated entries must add up to True, as in SciPy, and not to their count.
        matrix = matrix.copy()
        matrix.check_format()
        matrix.sum_duplicates()
    values = as_readable(matrix.data, name)
    if not to_score and loses_digits(values):
        warn(f"whole numbers past 2^53 in {name} are rounded, so close ones count as equal")
    return Table.from_compressed(
        matrix.format == "csr",
        to_score,
        matrix.shape[0],
        matrix.shape[1],
        np.require(matrix.indptr, requirements=["C", "A"]),
        np.require(matrix.indices, requirements=["C", "A"]),
        np.require(values, float_type(values.dtype), ["C", "A"]),
    )


def _array_table(X: Any, name: str, only: set[str] | None) -> Table:
    array: NDArray[Any] = np.asanyarray(X)
    if array.dtype.names is not None and array.ndim == 1:
        fields = [field for field in array.dtype.names if only is None or field in only]
        return _by_column({field: array[field] for field in fields}, len(array), name, named=True)
    _require_two_axes(array.shape, name)
    if isinstance(X, list | tuple) and _may_be_changed(array):
        array = np.array(X, dtype=object)
    # Only a column of its own can say that it was rounded.
    rounded = isinstance(array, np.ma.MaskedArray) and loses_digits(array)
    if array.dtype.kind in NUMERIC_KINDS and not rounded:
        return Table.from_matrix(as_readable(array, name))
    vectors = {f"f{index}": array[:, index] for index in range(array.shape[1])}
    return _by_column(vectors, len(array), name, named=False)


def _may_be_changed(array: NDArray[Any]) -> bool:
    """From lists, numpy makes text of numbers beside text, and rounds integers beside floats."""
    kind = array.dtype.kind
    return kind in "SU" or (kind == "f" and bool((np.abs(array) >= 2.0**53).any()))


def _by_column(vectors: dict[str, NDArray[Any]], rows: int, name: str, *, named: bool) -> Table:
    columns = []
    for label, values in vectors.items():
        where = f'column "{label}" of {name}'
        columns.append(feature_column(as_vector(values, where), label, where))
    return Table.from_columns(rows, columns, named)


def _require_two_axes(shape: tuple[int, ...], name: str) -> None:
    if len(shape) != 2:
        raise ValueError(
            f"{name} must have two axes, rows and features, but its shape is {shape}; "
            "use reshape(-1, 1) for one feature or reshape(1, -1) for one row"
        )
