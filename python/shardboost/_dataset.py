"""The rows that a run trains on."""

from dataclasses import dataclass
from typing import Any, NoReturn

import numpy as np
from numpy.typing import ArrayLike

from shardboost import _native
from shardboost._gpu_arrays import on_gpu, to_host
from shardboost._listeners import listening
from shardboost._parameters import as_resources, from_keywords
from shardboost._roles import as_labelled
from shardboost._tables import Features


@dataclass(frozen=True)
class TrainingData:
    native: _native.LabelledTable | _native.Dataset
    label_dtype: np.dtype[Any]
    #: None for an array.
    columns: set[str] | None
    #: For splitters.
    y: ArrayLike


class Dataset:
    """A table that is checked and binned once, to pass in place of `X` and `y` to many runs.

    It keeps about a byte a cell and no reference to its arguments, gives the same models as they
    do, and may serve several threads at once. The arguments are those of `train`.
    """

    def __init__(
        self,
        X: Features,
        y: ArrayLike,
        *,
        weight: ArrayLike | None = None,
        offset: ArrayLike | None = None,
        query: ArrayLike | None = None,
        max_bin: int | None = None,
        threads: int | None = None,
    ) -> None:
        bins = int(from_keywords({"max_bin": max_bin}).get("max_bin") or 0)
        resources = as_resources("cpu", threads)
        keep = np.asarray if on_gpu(y) else np.array  # Labels from a GPU are a copy already.
        y = to_host(y)
        table, label_dtype = as_labelled(X, y, weight, offset, query, threads=threads)
        with listening() as listeners:
            self._native = _native.Dataset.from_table(table, bins, resources, listeners)
        self._data = TrainingData(self._native, label_dtype, _names(table), keep(y))

    @property
    def features(self) -> list[str]:
        """The names of the columns; f0, f1, ... for an array."""
        return [feature.name for feature in self._native.features]

    @property
    def max_bin(self) -> int:
        """That of every run on this dataset."""
        return self._native.max_bin

    def __len__(self) -> int:
        return self._native.rows

    def __reduce__(self) -> NoReturn:
        raise TypeError(
            "a Dataset cannot be pickled; share it among threads, or make one in each process"
        )

    def __repr__(self) -> str:
        return f"<shardboost.Dataset: {len(self)} rows, {len(self.features)} features>"


def as_training_data(
    X: Features | Dataset,
    y: ArrayLike | None,
    weight: ArrayLike | None,
    offset: ArrayLike | None,
    query: ArrayLike | None,
    threads: int | None,
    *,
    dense: bool = False,
) -> TrainingData:
    if isinstance(X, Dataset):
        for name, value in {"y": y, "weight": weight, "offset": offset, "query": query}.items():
            if value is not None:
                raise TypeError(f"{name} cannot go with a Dataset; give it when making the Dataset")
        return X._data
    if y is None:
        raise TypeError("y is required, unless X is a Dataset")
    table, label_dtype = as_labelled(X, y, weight, offset, query, threads=threads, dense=dense)
    return TrainingData(table, label_dtype, _names(table), y)


def _names(table: _native.LabelledTable) -> set[str] | None:
    names = table.names
    return None if names is None else set(names)
