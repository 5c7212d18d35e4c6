"""Plots with matplotlib, which is imported only when one is drawn."""

from typing import TYPE_CHECKING

import numpy as np

from shardboost._model import Model
from shardboost._results import CvResult

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def plot_curves(
    source: CvResult | Model, *, metric: str | None = None, ax: "Axes | None" = None
) -> "Axes":
    """The score after each round, of each fold or validation set. By default, the last metric's."""
    if isinstance(source, CvResult):
        sets = [{name: scores.curve for name, scores in source.metrics.items()}]
    elif source.curves:
        sets = source.curves
    else:
        raise ValueError("the model has no curves; train it with valid")
    metric = metric or list(sets[0])[-1]
    if metric not in sets[0]:
        raise ValueError(f'there is no curve of "{metric}", only of {", ".join(sets[0])}')

    ax = ax or _new_axes()
    rounds = np.arange(1, len(sets[0][metric]) + 1)
    if isinstance(source, CvResult):
        ax.plot(rounds, source.metrics[metric].fold_curves.T, color="C0", alpha=0.3, linewidth=1)
        labels, best = ["pooled"], source.best_round
    else:
        labels, best = [f"valid[{number}]" for number in range(len(sets))], source.rounds
    for number, (label, curves) in enumerate(zip(labels, sets, strict=True)):
        ax.plot(rounds, curves[metric], color=f"C{number}", linewidth=2, label=label)
    ax.axvline(best, color="grey", linestyle="--", linewidth=1, label=f"round {best}")
    ax.set_xlabel("round")
    ax.set_ylabel(metric, parse_math=False)
    ax.legend()
    return ax


def plot_importance(
    model: Model, kind: str = "total_gain", *, top: int = 20, ax: "Axes | None" = None
) -> "Axes":
    """Bars for the `top` features, by a kind of `Model.importance`."""
    ranked = sorted(model.importance(kind).items(), key=lambda item: -item[1])[:top]
    ax = ax or _new_axes()
    places = range(len(ranked))
    ax.barh(places, [value for _, value in ranked])
    ax.set_yticks(places, [name for name, _ in ranked], parse_math=False)
    ax.yaxis.set_inverted(True)
    ax.set_xlabel(kind)
    return ax


def _new_axes() -> "Axes":
    from matplotlib import pyplot

    return pyplot.subplots(layout="constrained")[1]
