"""Turns the ways of asking for folds into the engine's one."""

import datetime
import numbers
from collections.abc import Iterable
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from shardboost import _native
from shardboost._dataset import Dataset, TrainingData
from shardboost._gpu_arrays import on_gpu, to_host
from shardboost._parameters import as_count
from shardboost._roles import as_names, as_numbers
from shardboost._tables import Features


class Splitter(Protocol):
    def split(self, X: Any, y: Any, /) -> Iterable[tuple[ArrayLike, ArrayLike]]: ...


Folds = int | Splitter | Iterable[tuple[ArrayLike, ArrayLike]]
Gap = float | datetime.timedelta | np.timedelta64
_Rows = NDArray[np.int64]

_FORMS = "folds must be a whole number, a splitter, or pairs of training and test rows"


def as_folds(
    X: Features | Dataset,
    data: TrainingData,
    folds: Folds | None,
    method: str,
    repeats: int,
    group: ArrayLike | None,
    time: ArrayLike | None,
    gap: Gap | None,
    column: ArrayLike | None,
) -> _native.Folds:
    rows = data.native.rows
    count = None
    splits = []
    if isinstance(folds, numbers.Integral):
        count = as_count(int(folds), "folds")
    elif isinstance(folds, str | bytes):
        raise TypeError(f"{_FORMS}, not {folds!r}")
    elif hasattr(folds, "split"):
        splitter: Any = folds
        # A Dataset has no rows to show, a stream has been read, and splitters know no GPU.
        features = X if hasattr(X, "__getitem__") and not on_gpu(X) else np.empty((rows, 0))
        groups = {} if group is None else {"groups": to_host(group)}
        splits = _as_splits(splitter.split(features, to_host(data.y), **groups), rows)
        group = None
    elif folds is not None:
        splits = _as_splits(folds, rows)

    times, gap_length = _as_times(to_host(time), gap)
    return _native.Folds.from_parts(
        rows,
        count,
        str(method),
        as_count(repeats, "repeats"),
        None if group is None else as_names(group, "group"),
        times,
        gap_length,
        None if column is None else as_names(column, "fold_column"),
        splits,
    )


def _as_splits(pairs: Any, rows: int) -> list[tuple[_Rows, _Rows]]:
    if not isinstance(pairs, Iterable):
        raise TypeError(f"{_FORMS}, not {pairs!r}")
    splits = []
    for pair in pairs:
        if not hasattr(pair, "__len__") or len(pair) != 2:
            raise TypeError(f"{_FORMS}; for a fold number on each row, use fold_column")
        splits.append((_as_rows(pair[0], rows), _as_rows(pair[1], rows)))
    if not splits:
        raise ValueError("folds has no pairs of rows; a generator can be used only once")
    return splits


def _as_rows(given: ArrayLike, rows: int) -> _Rows:
    array = np.asarray(to_host(given))
    if array.dtype == bool and array.shape == (rows,):
        return np.flatnonzero(array).astype(np.int64)
    if array.ndim != 1 or (array.size > 0 and array.dtype.kind not in "iu"):
        raise TypeError(
            f"a fold's rows must be row numbers or {rows} booleans, "
            f"not {array.dtype} of the shape {array.shape}"
        )
    return np.ascontiguousarray(array, np.int64)


def _as_times(time: Any, gap: Gap | None) -> tuple[_native.Column | None, float]:
    """Dates and their gap become seconds."""
    second = np.timedelta64(1, "s")
    is_duration = isinstance(gap, datetime.timedelta | np.timedelta64)
    length = float(np.asarray(gap, "timedelta64[ns]") / second if is_duration else gap or 0)  # type: ignore[arg-type]
    if time is None:
        return None, length
    kind = getattr(getattr(time, "dtype", None), "kind", None) or np.asarray(time).dtype.kind
    if kind in "biuf":
        if is_duration:
            raise TypeError("time holds numbers, so gap must be a number in the same units")
        return as_numbers(time, "time"), length
    if length != 0 and not is_duration:
        raise TypeError("time holds dates, so gap must be a timedelta")
    if isinstance(time, np.ma.MaskedArray) and kind in "mM":
        time = time.filled(time.dtype.type("NaT"))
    if kind == "m":
        return as_numbers(np.asarray(time) / second, "time"), length
    try:
        _refuse_bare_digits(time)
        dates = np.asarray(time, "datetime64[us]")
    except (TypeError, ValueError) as error:
        raise TypeError(f"time must hold numbers or dates: {error}") from error
    return as_numbers((dates - np.datetime64(0, "s")) / second, "time"), length


def _refuse_bare_digits(time: Any) -> None:
    """numpy reads the text 20240131 as a year, which then overflows."""
    first = next(iter(np.asarray(time[:1]).tolist()), None)
    if isinstance(first, str | bytes) and first.strip().isdigit():
        raise ValueError(f"{first!r} is text; convert it, or write it like 2024-01-31")
