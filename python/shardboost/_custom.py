"""A user's own objective and metrics."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from shardboost import _native

Floats = NDArray[np.float64]
Rows = NDArray[np.int64]


@dataclass(frozen=True)
class Objective:
    """A loss, given by its derivatives.

    Attributes:
        function: `function(y, margin)` returns the first and second derivatives of each row's
            unweighted loss, shaped like `margin`. Classes are given as their positions. It may get
            the rows in parts, from several threads; a keyword `rows` gets their numbers.
        like: The built-in objective whose outputs, link and default metric apply. With none, the
            margin is the prediction.
    """

    function: Callable[..., tuple[ArrayLike, ArrayLike]]
    like: str | None = None


@dataclass(frozen=True)
class Metric:
    """A score of held-out rows.

    Attributes:
        function: `function(y, prediction)` returns a number. Classes are given as their positions.
            Unequal weights are passed as `sample_weight`. A keyword `query_bounds` gets the first
            row of each query, and then the number of rows.
        higher_is_better: Which way early stopping and the search go.
        name: By default, that of the function.
    """

    function: Callable[..., float]
    higher_is_better: bool
    name: str | None = None


def is_custom(value: object) -> bool:
    return isinstance(value, Objective | Metric) or callable(value)


def set_objective(parameters: _native.Parameters, given: Any) -> None:
    objective = given if isinstance(given, Objective) else Objective(given)
    takes_rows = _takes(objective.function, "rows")

    def derivatives(y: Floats, margin: Floats, rows: Rows) -> tuple[Floats, Floats]:
        found = objective.function(y, margin, **({"rows": rows} if takes_rows else {}))
        if not isinstance(found, tuple | list) or len(found) != 2:
            raise TypeError("the objective must return a pair: first and second derivatives")
        first, second = (np.ascontiguousarray(part, np.float64) for part in found)
        if not first.shape == second.shape == margin.shape:
            raise ValueError(
                f"the objective returned derivatives of the shapes {first.shape} and "
                f"{second.shape} for margins of the shape {margin.shape}"
            )
        return first, second

    parameters.set("objective", objective.like or "custom")
    _native.set_objective(parameters, derivatives)


def add_metric(parameters: _native.Parameters, given: Any) -> None:
    metric = given if isinstance(given, Metric) else Metric(given, _direction_by_name(given))
    takes_bounds = _takes(metric.function, "query_bounds")

    def score(y: Floats, prediction: Floats, weights: Floats, bounds: Rows) -> float:
        keywords: dict[str, object] = {"query_bounds": bounds} if takes_bounds else {}
        if (weights != weights[:1]).any():
            keywords["sample_weight"] = weights
        return float(metric.function(y, prediction, **keywords))

    name = metric.name or _name_of(metric.function)
    _native.add_metric(parameters, name, bool(metric.higher_is_better), score)


def _name_of(function: Any) -> str:
    return str(getattr(getattr(function, "func", function), "__name__", "metric"))


def _direction_by_name(function: Any) -> bool:
    """By scikit-learn's convention. A wrong guess would keep the worst round, so none is made."""
    name = _name_of(function)
    if name.endswith(("_loss", "_error", "_deviance")):
        return False
    if name.endswith("_score"):
        return True
    raise ValueError(
        f'the name of the metric "{name}" does not say which way is better; '
        "pass shardboost.Metric(function, higher_is_better=...)"
    )


def _takes(function: Callable[..., Any], keyword: str) -> bool:
    try:
        return keyword in inspect.signature(function).parameters
    except ValueError:  # A compiled function may have no signature.
        return False
