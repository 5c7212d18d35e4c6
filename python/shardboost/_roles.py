"""The columns that are not features: labels, weights, offsets, and ids of groups and queries."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from shardboost._columns import (
    NUMERIC_KINDS,
    TEXT_KINDS,
    TIME_KINDS,
    as_text,
    as_vector,
    feature_column,
    is_missing,
    loses_digits,
    number_column,
    text_column,
    with_one_axis,
)
from shardboost._listeners import warn
from shardboost._native import Column, LabelledTable
from shardboost._pandas import holds_text, in_another_order, is_pandas, series_column
from shardboost._tables import Features, as_table


def as_labelled(
    X: Features,
    y: ArrayLike,
    weight: ArrayLike | None = None,
    offset: ArrayLike | None = None,
    query: ArrayLike | None = None,
    *,
    prefix: str = "",
    only: set[str] | None = None,
    threads: int | None = None,
    dense: bool = False,
) -> tuple[LabelledTable, np.dtype[Any]]:
    """The table, and the dtype of its labels. `prefix` comes before the names in messages."""
    features = as_table(X, f"{prefix}X", only, threads, dense=dense)
    for role, values in {"y": y, "weight": weight, "offset": offset, "query": query}.items():
        if in_another_order(values, X):
            warn(
                f"{prefix}{role} has the index of {prefix}X in another order, but rows are paired "
                "by position; reorder it with .loc[X.index], or pass .to_numpy()"
            )
    target, dtype = _as_target(y, prefix + _own_name(y, "y"))
    weights = None if weight is None else as_numbers(weight, f"{prefix}weight")
    offsets = None if offset is None else as_numbers(offset, prefix + _own_name(offset, "offset"))
    queries = None if query is None else as_names(query, f"{prefix}query")
    return LabelledTable.from_parts(features, target, weights, offsets, queries), dtype


def as_numbers(values: ArrayLike, name: str) -> Column:
    """A column with a number for each row."""
    return number_column(as_vector(values, name), name, name)


def as_offset(values: ArrayLike | None) -> Column | None:
    return None if values is None else as_numbers(values, "offset")


def as_names(values: Any, name: str) -> Column:
    """A column whose values need only be told apart, such as ids of any type or length."""
    if is_pandas(values, "Series") and (values.dtype.name == "category" or holds_text(values)):
        return series_column(values, name, name)
    vector = with_one_axis(values, name)
    if vector.dtype == object:
        texts = [None if is_missing(item) else as_text(item) for item in vector.tolist()]
        return text_column(np.array(texts, object), name, name)
    if vector.dtype.kind in TIME_KINDS or loses_digits(vector):
        return _by_distinct_value(vector, name)
    return feature_column(vector, name, name)


def _as_target(y: Any, name: str) -> tuple[Column, np.dtype[Any]]:
    if is_pandas(y, "Series") and y.dtype.kind in TEXT_KINDS and holds_text(y):
        return series_column(y, name, name), np.dtype(object)
    labels = as_vector(y, name)
    # Values that repeat may be classes, which must not merge.
    if loses_digits(labels) and 2 * len(np.unique(labels)) <= len(labels):
        return _by_distinct_value(labels, name), labels.dtype
    as_given = labels.dtype.kind in NUMERIC_KINDS | TEXT_KINDS
    return feature_column(labels, name, name), labels.dtype if as_given else np.dtype(float)


def _by_distinct_value(vector: NDArray[Any], name: str) -> Column:
    values = np.ma.getdata(vector)
    distinct, positions = np.unique(values, return_inverse=True)
    missing = np.ma.getmaskarray(vector) | (values != values)
    codes = np.where(missing, -1, positions).astype(np.int32)
    return Column.from_codes(name, codes, distinct.astype(str).tolist())


def _own_name(values: object, default: str) -> str:
    """That of a series goes into the model and the report."""
    name = getattr(values, "name", None)
    return name if name and isinstance(name, str) else default
