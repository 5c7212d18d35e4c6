"""Turns what users pass into tables that the engine reads in place."""

from collections.abc import Container
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from shardboost import _native

_NUMERIC_KINDS = frozenset("biuf")
_TEXT_KINDS = frozenset("OSTU")


def as_table(X: ArrayLike, name: str = "X", only: Container[str] | None = None) -> _native.Table:
    """A matrix, or a pandas frame with its names. `only` picks among a frame's columns."""
    if hasattr(X, "columns"):
        return _frame_as_table(X, name, only)
    if hasattr(X, "toarray"):
        raise TypeError(f"{name} is sparse; pass {name}.toarray()")
    matrix = np.asanyarray(X)
    if matrix.ndim != 2:
        raise ValueError(
            f"{name} must have two axes, rows and features, but its shape is {matrix.shape}; "
            "use reshape(-1, 1) for one feature or reshape(1, -1) for one row"
        )
    return _native.Table.from_matrix(_as_floats(matrix, name))


def column_names(X: ArrayLike) -> set[str] | None:
    """None for an array."""
    return {str(label) for label in X.columns} if hasattr(X, "columns") else None


def as_labelled(
    X: ArrayLike,
    y: ArrayLike,
    weight: ArrayLike | None = None,
    offset: ArrayLike | None = None,
    query: ArrayLike | None = None,
    *,
    prefix: str = "",
    only: Container[str] | None = None,
) -> tuple[_native.LabelledTable, np.dtype[Any]]:
    """The table, and the dtype of its labels. `prefix` comes before the names in messages."""
    features = as_table(X, f"{prefix}X", only)
    labels = _as_vector(y, f"{prefix}y")
    as_target = _text_column if labels.dtype.kind in _TEXT_KINDS else _numeric_column
    target = as_target(labels, prefix + _own_name(y, "y"))
    weights = None if weight is None else as_numbers(weight, f"{prefix}weight")
    offsets = None if offset is None else as_numbers(offset, prefix + _own_name(offset, "offset"))
    queries = None if query is None else as_names(query, f"{prefix}query")
    table = _native.LabelledTable.from_parts(features, target, weights, offsets, queries)
    return table, labels.dtype


def _own_name(values: object, default: str) -> str:
    """That of a pandas series goes into the model and the report."""
    name = getattr(values, "name", None)
    return name if name and isinstance(name, str) else default


def as_numbers(values: ArrayLike, name: str) -> _native.Column:
    """A column with a number for each row."""
    return _numeric_column(_as_vector(values, name), name)


def as_names(values: Any, name: str) -> _native.Column:
    """A column whose values need only be told apart, such as ids of any type or length."""
    if (
        hasattr(values, "iloc")
        and values.ndim == 1
        and values.dtype.name in ("category", "str", "string")
    ):
        return _series_as_column(values, name, name)
    vector = _as_vector(values, name)
    kind = vector.dtype.kind
    if kind in "mM" or (kind in "iu" and ((vector >= 2**53) | (vector <= -(2**53))).any()):
        distinct, positions = np.unique(vector, return_inverse=True)
        codes = np.where(vector == vector, positions, -1).astype(np.int32)
        return _native.Column(name, codes, distinct.astype(str).tolist())
    if vector.dtype.kind in _NUMERIC_KINDS:
        return _numeric_column(vector, name)
    if vector.dtype.kind not in "SU":
        texts = [None if item is None or item != item else str(item) for item in vector.tolist()]
        vector = np.array(texts, object)
    return _text_column(vector, name)


def _frame_as_table(frame: Any, name: str, only: Container[str] | None) -> _native.Table:
    if not hasattr(frame, "iloc"):
        raise TypeError(
            f"{name} is a kind of table that is not supported ({type(frame).__name__}); "
            "pass a pandas frame or a numpy array"
        )
    columns = []
    for label, series in frame.items():
        if only is None or str(label) in only:
            columns.append(_series_as_column(series, str(label), f'column "{label}" of {name}'))
    return _native.Table.from_columns(len(frame), columns)


def _series_as_column(series: Any, label: str, where: str) -> _native.Column:
    if series.dtype.type is str:
        series = series.astype("category")
    if series.dtype.name == "category":
        codes = series.cat.codes.to_numpy().astype(np.int32)
        return _native.Column(label, codes, [str(value) for value in series.cat.categories])
    if series.dtype == object:
        values = _as_vector(series, where)
        if values.dtype.kind in _NUMERIC_KINDS:
            return _native.Column(label, _as_floats(values, where), [])
        if all(item is None or isinstance(item, str) for item in values.tolist()):
            return _series_as_column(series.astype("category"), label, where)
        raise TypeError(
            f"{where} has objects that are not all text or all numbers; "
            'convert it with astype("category") or astype(float)'
        )
    _require_numeric(series.dtype, where)
    return _native.Column(label, _as_floats(_as_vector(series, where), where), [])


def _as_vector(values: Any, name: str) -> NDArray[Any]:
    """One axis, and a numeric dtype unless there is something other than numbers in it."""
    vector: NDArray[Any] = np.asanyarray(values)
    if vector.dtype.kind in _TEXT_KINDS and not isinstance(values, np.ndarray):
        # Left to itself, numpy would make text of the NaN in ["a", nan].
        vector = np.array(values, dtype=object)
        if hasattr(values, "isna"):
            vector[np.asarray(values.isna())] = None
    if vector.ndim == 2 and vector.shape[1] == 1:
        vector = vector[:, 0]
    if vector.ndim != 1:
        raise ValueError(f"{name} must have one value a row, but its shape is {vector.shape}")
    if vector.dtype == object:
        items = vector.tolist()
        if not any(isinstance(item, str | bytes) for item in items):
            return np.array([np.nan if item is None else item for item in items])
    return vector


def _require_numeric(dtype: Any, name: str) -> None:
    if dtype.kind not in _NUMERIC_KINDS:
        raise TypeError(f"{name} must hold real numbers or booleans, but its dtype is {dtype}")


def _as_floats(array: NDArray[Any], name: str) -> NDArray[Any]:
    """Float32 where that is exact, else float64, with NaN for what is masked."""
    _require_numeric(array.dtype, name)
    dtype = np.float32 if np.can_cast(array.dtype, np.float32) else np.float64
    floats = array.astype(dtype, copy=False)
    return (
        np.where(floats.mask, np.nan, floats) if isinstance(floats, np.ma.MaskedArray) else floats
    )


def _numeric_column(values: NDArray[Any], name: str) -> _native.Column:
    return _native.Column(name, _as_floats(values, name), [])


def _text_column(values: NDArray[Any], name: str) -> _native.Column:
    items = values.tolist()
    categories: list[str] = []
    codes = dict.fromkeys(items, -1)
    for item in codes:
        if item is None or item != item:
            continue
        if not isinstance(item, str | bytes):
            raise TypeError(
                f"row {items.index(item)}: {name} has {item!r} among text labels; "
                "make them all text or all numbers"
            )
        codes[item] = len(categories)
        categories.append(item.decode() if isinstance(item, bytes) else item)
    positions = np.fromiter(map(codes.__getitem__, items), np.int32, len(items))
    return _native.Column(name, positions, categories)


def as_offset(values: ArrayLike | None) -> _native.Column | None:
    return None if values is None else as_numbers(values, "offset")
