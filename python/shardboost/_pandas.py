"""The columns of pandas, which is never imported here: whoever has a frame has imported it."""

import sys
from typing import Any

import numpy as np

from shardboost._columns import (
    NUMERIC_KINDS,
    as_text,
    as_vector,
    feature_column,
    float_type,
    is_missing,
    loses_digits,
    time_column,
)
from shardboost._native import Column, Table


def is_pandas(value: object, kind: str) -> bool:
    """`kind` is DataFrame or Series."""
    return isinstance(value, getattr(sys.modules.get("pandas"), kind, ()))


def in_another_order(series: Any, frame: Any) -> bool:
    """Whether a series and a frame have the same rows by their indexes, but not by position."""
    if not (is_pandas(series, "Series") and is_pandas(frame, "DataFrame")):
        return False
    own, other = series.index, frame.index
    if len(own) != len(other) or own.nlevels != other.nlevels or own.equals(other):
        return False
    return bool(own.isin(other).all() and other.isin(own).all())


def holds_text(series: Any) -> bool:
    """Whether all its values, or its categories, are strings."""
    pandas: Any = sys.modules["pandas"]
    values = series.dtype.categories if series.dtype.name == "category" else series
    return bool(pandas.api.types.infer_dtype(values, skipna=True) == "string")


def series_column(series: Any, name: str, where: str, *, dense: bool = False) -> Column:
    """With `dense`, the zeros of a sparse column are stored too."""
    pandas: Any = sys.modules["pandas"]
    dtype = series.dtype
    if isinstance(dtype, np.dtype) and dtype.kind != "O":
        return feature_column(series.values, name, where)
    array = series.array
    if isinstance(dtype, pandas.CategoricalDtype):
        return _coded(name, array.codes, dtype.categories)
    if isinstance(array, pandas.arrays.ArrowExtensionArray):
        chunks = array.__arrow_array__()
        stream = sys.modules["pyarrow"].table([chunks], names=[name]).__arrow_c_stream__()
        return Column.from_table(Table.from_arrow(stream, None, 1), name)
    if isinstance(dtype, pandas.DatetimeTZDtype):
        return time_column(array.tz_convert(None).to_numpy(), name)
    if isinstance(dtype, pandas.PeriodDtype):
        return time_column(array.to_timestamp().to_numpy(), name)
    if isinstance(dtype, pandas.SparseDtype):
        if not dense and _stays_sparse(array):
            return _sparse(array, name)
    elif dtype.kind in NUMERIC_KINDS and hasattr(dtype, "numpy_dtype"):
        return _nullable(array, name, where)
    elif holds_text(series):
        return _coded(name, *series.factorize())
    return feature_column(as_vector(array, where), name, where)


def _coded(name: str, codes: Any, categories: Any) -> Column:
    texts = [as_text(category) for category in categories.tolist()]
    return Column.from_codes(name, codes.astype(np.int32, copy=False), texts)


def _stays_sparse(array: Any) -> bool:
    """The engine's sparse columns are of floats, and leave out only zeros."""
    values, fill = array.sp_values, array.fill_value
    exact = values.dtype.kind in NUMERIC_KINDS and not loses_digits(values)
    return exact and not is_missing(fill) and bool(fill == 0)


def _sparse(array: Any, name: str) -> Column:
    rows = np.ascontiguousarray(array.sp_index.to_int_index().indices)
    values = np.ascontiguousarray(array.sp_values, float_type(array.dtype.subtype))
    starts = np.array([0, len(rows)])
    table = Table.from_compressed(False, False, len(array), 1, starts, rows, values)
    return Column.from_table(table, name)


def _nullable(array: Any, name: str, where: str) -> Column:
    dtype = array.dtype.numpy_dtype
    if not array.isna().any():
        return feature_column(array.to_numpy(dtype), name, where)
    values = array.to_numpy(float_type(dtype), na_value=np.nan)
    is_long = dtype.kind in "iu" and max(np.fmax.reduce(values), -np.fmin.reduce(values)) >= 2**53
    rounded = bool(is_long) and loses_digits(array.dropna().to_numpy(dtype))
    return Column.from_numbers(name, values, rounded)
