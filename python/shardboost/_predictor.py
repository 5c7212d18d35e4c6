"""A model's compiled forms, and the ways into them."""

import math
import numbers
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from shardboost import _native
from shardboost._gpu_arrays import empty_beside, exported, moved_beside
from shardboost._lazy import lazy
from shardboost._pandas import is_pandas
from shardboost._parameters import as_count, as_resources
from shardboost._roles import as_offset
from shardboost._tables import Features, as_table

Rounds = int | range | tuple[int, int] | None
_Bounds = tuple[int, int] | None


class Predictor:
    """What a `Model` keeps from one prediction to the next."""

    def __init__(self, model: _native.Model) -> None:
        self._model = model
        self._tables = _native.Predictor(model)
        self._names = [feature.name for feature in model.schema.features]
        self._named = model.schema.named
        self._numeric = not any(feature.categorical for feature in model.schema.features)
        self._dates = any(feature.dates for feature in model.schema.features)
        self._absent_is_missing = model.schema.absent_is_missing
        self._columns = set(self._names) if self._named else None
        # What follows the rows in the shape of a result, for the response and for margins.
        widths = [self._tables.values_per_row(raw) for raw in (False, True)]
        self._shapes = [(width,) if width > 1 else () for width in widths]

    @lazy
    def _rows(self) -> _native.RowServer:
        return _native.RowServer(self._model)

    def table(self, X: Features, threads: int | None) -> _native.Table:
        cap = None if threads is None else as_count(threads, "threads")
        return as_table(X, "X", self._columns, cap, dense=self._absent_is_missing, to_score=True)

    def predict(
        self,
        X: Features,
        offset: ArrayLike | None,
        raw: bool,
        rounds: Rounds,
        devices: str,
        threads: int | None,
    ) -> NDArray[np.float64]:
        bounds = as_bounds(rounds)
        resources = as_resources(devices, threads)
        if devices in ("auto", "cpu") and (row := self._lone_row(X)) is not None:
            out = np.empty((1, *self._shapes[raw]))
            number = None if offset is None else _lone_number(offset)
            if (offset is None or number is not None) and self._rows.predict(
                out, row, raw, number, bounds
            ):
                return out
        table = self.table(X, threads)
        values: NDArray[np.float64] = empty_beside(X, (table.rows, *self._shapes[raw]), "float64")
        self._tables.predict(exported(values), table, raw, as_offset(offset), bounds, resources)
        return values

    def leaves(
        self, X: Features, rounds: Rounds, devices: str, threads: int | None
    ) -> NDArray[np.int32]:
        bounds = as_bounds(rounds)
        table = self.table(X, threads)
        shape = (table.rows, self._tables.leaves_per_row(bounds))
        out: NDArray[np.int32] = empty_beside(X, shape, "int32")
        self._tables.leaves(exported(out), table, bounds, as_resources(devices, threads))
        return out

    def _lone_row(self, X: Any) -> NDArray[Any] | list[Any] | None:
        """The features of a table of one row, in the model's order; None for any other table."""
        if type(X) is np.ndarray:
            return X if X.ndim == 2 and len(X) == 1 and X.dtype.kind == "f" else None
        if self._dates or not (is_pandas(X, "DataFrame") and len(X) == 1):
            return None
        values: NDArray[Any] = X.to_numpy()
        if values.dtype.kind not in "biufO":
            return None
        # Beside integers or booleans, pandas makes one of those of a missing category.
        if values.dtype.kind in "biu" and any(dtype.name == "category" for dtype in X.dtypes):
            return None
        labels = X.columns.tolist()
        if labels != self._names:
            places = {str(label): place for place, label in enumerate(labels)}
            if self._named or self._names[0] in places:
                if len(places) < len(labels) or not all(name in places for name in self._names):
                    return None
                values = values.take([places[name] for name in self._names], axis=1)
        if self._numeric and values.dtype.kind == "f":
            return values
        items: list[Any] = values[0].tolist()
        return items


def predict_mean(
    predictors: list[Predictor],
    X: Features,
    offset: ArrayLike | None,
    raw: bool,
    rounds: Rounds,
    devices: str,
    threads: int | None,
) -> NDArray[np.float64]:
    """The models have the same features, so the table is read once."""
    compiled = [predictor._tables for predictor in predictors]
    bounds, resources = as_bounds(rounds), as_resources(devices, threads)
    table = predictors[0].table(X, threads)
    mean = _native.predict_mean(compiled, table, raw, as_offset(offset), bounds, resources)
    return moved_beside(X, mean)


def as_bounds(rounds: Rounds) -> _Bounds:
    """The first round and the one after the last."""
    if rounds is None:
        return None
    if isinstance(rounds, range) and rounds.step == 1:
        rounds = (rounds.start, rounds.stop)
    if isinstance(rounds, numbers.Integral):
        return 0, as_count(rounds, "rounds")
    if not (isinstance(rounds, tuple) and len(rounds) == 2):
        raise TypeError(f"rounds must be a number or a range such as range(10, 20), not {rounds!r}")
    return as_count(rounds[0], "rounds"), as_count(rounds[1], "rounds")


def _lone_number(values: ArrayLike) -> float | None:
    array = np.asanyarray(values)
    plain = type(array) is np.ndarray and array.shape == (1,) and array.dtype.kind in "iuf"
    return float(array[0]) if plain and math.isfinite(array[0]) else None
