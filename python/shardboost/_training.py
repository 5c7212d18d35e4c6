"""Training one model."""

from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from shardboost import _native
from shardboost._cluster import Communicator, for_processes, together
from shardboost._dataset import Dataset, as_training_data
from shardboost._listeners import Callback, listening
from shardboost._model import Model
from shardboost._parameters import as_resources, from_keywords
from shardboost._roles import as_labelled
from shardboost._tables import Features

ValidationSet = (
    tuple[Features, ArrayLike]
    | tuple[Features, ArrayLike, ArrayLike | None]
    | Mapping[str, Features | None]
)
_PARTS = ("X", "y", "weight", "offset", "query")


@together
def train(
    X: Features | Dataset,
    y: ArrayLike | None = None,
    *,
    weight: ArrayLike | None = None,
    offset: ArrayLike | None = None,
    query: ArrayLike | None = None,
    valid: ValidationSet | Sequence[ValidationSet] | None = None,
    init_model: Model | None = None,
    checkpoint: str | PathLike[str] | None = None,
    checkpoint_seconds: float = 60,
    callbacks: Iterable[Callback] | None = None,
    progress: bool | None = None,
    devices: str = "auto",
    threads: int | None = None,
    comm: Communicator | None = None,
    **parameters: object,
) -> Model:
    """Trains a model.

    Args:
        X: An array, a sparse matrix, or a frame of pandas, polars or Arrow. NaN, nulls and masked
            values are missing. Or a `Dataset`, which has the next four already.
        y: A number, boolean or text label for each row.
        weight: A weight for each row, relative to the others.
        offset: Added to each row's margin. Prediction then needs one too.
        query: For ranking, each row's query. The rows of one must be next to each other.
        valid: Rows to score each round on: `(X, y)`, `(X, y, weight)`, or a dictionary with `X`,
            `y` and any of `weight`, `offset` and `query`. Of a list of such sets, the last is the
            one to stop early by.
        init_model: A model to go on from; it is not changed. `rounds` counts the new rounds, and
            parameters that are not given are its own.
        checkpoint: A file that the run is saved to, and resumes from if it is there.
        checkpoint_seconds: The time between two saves.
        callbacks: Each is called with a `Progress` after every round. `StopTraining` ends the run
            and keeps the model; any other exception reaches the caller.
        progress: Whether to draw a bar. By default, a run of over a second does in a terminal or a
            notebook.
        devices: `auto`, `cpu`, `cuda`, or a list such as `cuda:0,cuda:2`.
        threads: A cap on CPU threads. Like `devices`, it never changes the model.
        comm: An mpi4py communicator. Its processes all make this call, each with its own rows, and
            all get the result for the rows of all, in rank order.
        **parameters: Such as `objective`, `rounds` and `max_depth`. None leaves one unset.
    """
    if not isinstance(init_model, Model | None):
        raise TypeError("init_model must be a Model; shardboost.load reads one from a file")
    earlier = None if init_model is None else init_model._native
    sets = _validation_sets(valid)
    settings = from_keywords(parameters)
    resources = for_processes(as_resources(devices, threads), comm)
    dense = earlier is not None and earlier.schema.absent_is_missing
    data = as_training_data(X, y, weight, offset, query, threads, dense=dense)
    validation = [
        as_labelled(
            **parts,
            prefix=f"valid[{number}] " if len(sets) > 1 else "validation ",
            only=data.columns,
            threads=threads,
            dense=dense,
        )[0]
        for number, parts in enumerate(sets)
    ]
    saving = (
        None if checkpoint is None else _native.CheckpointOptions(checkpoint, checkpoint_seconds)
    )
    with listening(callbacks, progress) as listeners:
        model, found = _native.train(
            data.native, validation, earlier, settings, resources, listeners, saving
        )
    if not found:
        return Model(model, data.label_dtype)
    curves: list[dict[str, NDArray[np.float64]]] = [{} for _ in sets]
    for number, metric, scores in found:
        curves[number][metric] = scores
    return Model(model, data.label_dtype, found[-1][2], curves)


def _validation_sets(valid: Any) -> list[dict[str, Any]]:
    if valid is None:
        return []
    is_many = isinstance(valid, tuple | list) and all(
        isinstance(item, tuple | Mapping) for item in valid
    )
    return [_named_parts(one) for one in (valid if is_many else [valid])]


def _named_parts(one: Any) -> dict[str, Any]:
    if any(isinstance(part, Dataset) for part in (one if isinstance(one, list | tuple) else [one])):
        raise TypeError("valid cannot be a Dataset, which has bins of its own; give (X, y)")
    if isinstance(one, tuple | list) and len(one) in (2, 3):
        return dict(zip(_PARTS, one, strict=False))
    if isinstance(one, Mapping) and {"X", "y"} <= one.keys() <= set(_PARTS):
        return dict(one)
    raise TypeError(
        "valid must be (X, y), (X, y, weight), a dictionary with X, y and any of weight, offset "
        "and query, or a list of those"
    )
