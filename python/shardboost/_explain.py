"""SHAP values."""

from functools import lru_cache, partial

import numpy as np
from numpy.typing import ArrayLike, NDArray

from shardboost import _native
from shardboost._gpu_arrays import empty_beside, exported
from shardboost._parameters import as_resources
from shardboost._predictor import Rounds, as_bounds
from shardboost._roles import as_offset


class Explainer:
    """What a `Model` keeps from one explanation to the next."""

    def __init__(self, model: _native.Model) -> None:
        self._for_rounds = lru_cache(maxsize=1)(partial(_native.Explainer, model))
        self._columns = len(model.schema.features) + 1

    def explain(
        self,
        X: object,
        table: _native.Table,
        offset: ArrayLike | None,
        rounds: Rounds,
        devices: str,
        threads: int | None,
        *,
        interactions: bool,
    ) -> NDArray[np.float64]:
        explainer = self._for_rounds(as_bounds(rounds))
        outputs = explainer.values_per_row // self._columns
        per_output = (self._columns,) * (2 if interactions else 1)
        shape = (table.rows, *((outputs,) if outputs > 1 else ()), *per_output)
        out: NDArray[np.float64] = empty_beside(X, shape, "float64")
        resources = as_resources(devices, threads)
        explainer.explain(exported(out), table, interactions, as_offset(offset), resources)
        return out
