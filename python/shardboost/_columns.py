"""Turns one column's values into what the engine reads, in place where it can."""

import datetime
from typing import Any

import numpy as np
from numpy.typing import NDArray

from shardboost._gpu_arrays import to_host
from shardboost._native import Column

NUMERIC_KINDS = frozenset("biuf")
TEXT_KINDS = frozenset("OSTU")
TIME_KINDS = frozenset("mM")

_SECOND_AND_FINER = ("s", "ms", "us", "ns", "ps", "fs", "as")
_TIME_TYPES = (datetime.date, datetime.time, datetime.timedelta, np.datetime64, np.timedelta64)
#: Those of None, and of pandas' NA and NaT.
_MISSING_TYPES = frozenset(("NoneType", "NAType", "NaTType"))


def as_vector(values: Any, name: str) -> NDArray[Any]:
    """One axis, with objects only if there is text among them."""
    vector = with_one_axis(values, name)
    return _unboxed(vector, name) if vector.dtype == object else vector


def with_one_axis(values: Any, name: str) -> NDArray[Any]:
    vector: NDArray[Any] = np.asanyarray(_without_dictionary(to_host(values)))
    if vector.dtype.kind in "SU" and not isinstance(values, np.ndarray):
        # Left to itself, numpy would make text of the NaN in ["a", nan].
        vector = np.array(values, dtype=object)
    if vector.ndim == 2 and vector.shape[1] == 1:
        vector = (vector.A if isinstance(vector, np.matrix) else vector)[:, 0]
    if vector.ndim != 1:
        raise ValueError(f"{name} must have one value a row, but its shape is {vector.shape}")
    return vector


def feature_column(vector: NDArray[Any], name: str, where: str) -> Column:
    """Of numbers, seconds or categories. `where` is what messages call it."""
    if vector.dtype.kind in TEXT_KINDS:
        return text_column(vector, name, where)
    if vector.dtype.kind in TIME_KINDS:
        return time_column(vector, name)
    return number_column(vector, name, where)


def number_column(vector: NDArray[Any], name: str, where: str) -> Column:
    rounded = isinstance(vector, np.ma.MaskedArray) and loses_digits(vector)
    return Column.from_numbers(name, as_readable(vector, where), rounded)


def time_column(vector: NDArray[Any], name: str) -> Column:
    kind, (unit, count) = vector.dtype.kind, np.datetime_data(vector.dtype)
    if unit not in _SECOND_AND_FINER:
        unit = "s"
    if count != 1 or vector.dtype != f"{kind}8[{unit}]":
        vector = vector.astype(f"{kind}8[{unit}]")
    if isinstance(vector, np.ma.MaskedArray):
        vector = vector.filled(vector.dtype.type("NaT", unit))
    ticks = np.require(vector.view(np.int64), requirements="A")
    return Column.from_ticks(name, ticks, 1000 ** _SECOND_AND_FINER.index(unit), kind == "M")


def text_column(vector: NDArray[Any], name: str, where: str) -> Column:
    items = vector.tolist()
    categories: list[str] = []
    codes = dict.fromkeys(items, -1)
    for item in codes:
        if is_missing(item):
            continue
        if not isinstance(item, str | bytes):
            raise TypeError(
                f"row {items.index(item)}: {where} has {item!r} among text; "
                "make it all text or all numbers"
            )
        codes[item] = len(categories)
        categories.append(as_text(item))
    positions = np.fromiter(map(codes.__getitem__, items), np.int32, len(items))
    return Column.from_codes(name, positions, categories)


def as_text(item: object) -> str:
    return item.decode() if isinstance(item, bytes) else str(item)


def is_missing(item: Any) -> bool:
    return type(item).__name__ in _MISSING_TYPES or bool(item != item)


def as_readable(array: NDArray[Any], where: str) -> NDArray[Any]:
    """The array itself if the engine reads its dtype; else floats, with NaN for what is masked."""
    dtype = array.dtype
    if dtype.kind not in NUMERIC_KINDS:
        raise TypeError(f"{where} must hold real numbers or booleans, but its dtype is {dtype}")
    if isinstance(array, np.ma.MaskedArray) and array.mask.any():
        return np.where(array.mask, np.nan, array.data.astype(float_type(dtype), copy=False))
    readable = float_type(dtype) if dtype.kind == "f" else dtype.newbyteorder("=")
    return array.astype(readable, copy=False)


def float_type(dtype: np.dtype[Any]) -> type[np.float32 | np.float64]:
    """The narrower if that is exact."""
    return np.float32 if np.can_cast(dtype, np.float32) else np.float64


def loses_digits(values: NDArray[Any]) -> bool:
    """Whether there are whole numbers among them that a float64 cannot hold."""
    if isinstance(values, np.ma.MaskedArray):
        values = values.compressed()
    if values.dtype.kind not in "iu" or values.dtype.itemsize < 8 or values.size == 0:
        return False
    if max(-int(values.min()), int(values.max())) <= 2**53:
        return False
    with np.errstate(invalid="ignore"):
        return bool((values.astype(np.float64).astype(values.dtype) != values).any())


def _without_dictionary(values: Any) -> Any:
    """On their way to numpy, pyarrow gives the nulls of a chunked dictionary some other value."""
    if not type(values).__module__.startswith("pyarrow"):
        return values
    if getattr(values, "num_columns", None) == 1:
        values = values.column(0)
    kind: Any = getattr(values, "type", None)
    return values.cast(kind.value_type) if hasattr(kind, "index_type") else values


def _unboxed(vector: NDArray[Any], name: str) -> NDArray[Any]:
    """Numbers, dates or durations in a dtype of their own, masked where missing."""
    items = vector.tolist()
    types = set(map(type, items))
    if any(issubclass(kind, str | bytes) for kind in types):
        return vector
    if types <= {float} or types <= {int} or types <= {bool}:
        plain = np.array(items)
        if plain.dtype != object:
            return plain
    try:
        missing = np.array([is_missing(item) for item in items], bool)
        present = [item for item, absent in zip(items, missing, strict=True) if not absent]
        found = _as_times(present) if _all_times(present) else _as_numbers(present)
    except (TypeError, ValueError, OverflowError) as error:
        raise TypeError(
            f"{name} has objects that are not all text, all numbers or all dates ({error}); "
            'convert it, such as with astype("category") or astype(float)'
        ) from error
    values = np.zeros(len(items), found.dtype)
    values[~missing] = found
    return np.ma.masked_array(values, missing) if missing.any() else values


def _as_numbers(items: list[Any]) -> NDArray[Any]:
    found = np.array(items)
    if found.ndim == 1 and found.dtype != object:
        return found
    return np.array([float(item) for item in items])  # Decimals and fractions


def _all_times(items: list[Any]) -> bool:
    return bool(items) and all(isinstance(item, _TIME_TYPES) for item in items)


def _as_times(items: list[Any]) -> NDArray[Any]:
    times = [_as_time(item) for item in items]
    if len({type(time) for time in times}) > 1:
        raise TypeError("there are both dates and durations")
    return np.array(times)


def _as_time(item: Any) -> Any:
    """A date in UTC, or a duration; a time of day is that since midnight."""
    if hasattr(item, "to_numpy"):  # Those of pandas, which have nanoseconds
        return item.to_numpy()
    if isinstance(item, datetime.datetime) and item.tzinfo is not None:
        item = item.astimezone(datetime.timezone.utc).replace(tzinfo=None)
    if isinstance(item, datetime.time):
        item = datetime.datetime.combine(datetime.date.min, item, None) - datetime.datetime.min
    if isinstance(item, datetime.timedelta):
        return np.timedelta64(item)
    return np.datetime64(item) if isinstance(item, datetime.date) else item
