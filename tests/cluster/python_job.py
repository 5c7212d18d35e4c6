"""What each rank of a job runs. Every scenario compares the job with one process."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pytest
from mpi4py import MPI

import shardboost as sb

WORLD = MPI.COMM_WORLD
ROWS = 900
# Of three ranks, the second has no rows.
OWN = [slice(0, 300), slice(300, 300), slice(300, ROWS)][WORLD.rank]
QUICK: dict[str, Any] = {"rounds": 4, "devices": "cpu", "threads": 1}

random = np.random.default_rng(0)
X = pd.DataFrame(
    {
        "size": random.normal(size=ROWS),
        "kind": random.choice(["a", "b", "7"], size=ROWS),
        "late": [None] * 300 + list(random.choice(["p", "q"], size=ROWS - 300)),
    }
)
X.loc[800:, "kind"] = "7.0"
quantity = (X["size"] + (X["kind"] == "a") + (X["late"] == "p")).to_numpy()
sorted_classes = np.repeat(["no", "yes", "maybe"], 300)
weight = random.integers(0, 4, size=ROWS) * np.linspace(1, 50, ROWS)


def text(model: sb.Model) -> bytes:
    path = Path(sys.argv[1]) / f"model{WORLD.rank}.json"
    model.save(path)
    return path.read_bytes()


def both(call: Callable[..., Any], y: Any, rows: dict[str, Any], **options: Any) -> tuple[Any, Any]:
    """The results of the job and of one process. `rows` are more arguments with a value a row."""
    own = {name: values[OWN] for name, values in rows.items()}
    features = X[OWN].assign(late=np.nan) if WORLD.rank == 0 else X[OWN]
    options = QUICK | options
    return call(features, y[OWN], comm=WORLD, **own, **options), call(X, y, **rows, **options)


def train() -> None:
    queries = np.arange(ROWS) // 10
    for y, rows, options in [
        (sorted_classes, {}, {}),
        (quantity, {"weight": weight, "offset": quantity / 3}, {"subsample": 0.6}),
        (quantity, {}, {"objective": "reg:absoluteerror"}),
        (np.arange(ROWS) % 3, {"query": queries}, {}),
    ]:
        ours, alone = both(sb.train, y, rows, **options)
        assert text(ours) == text(alone)
    ours, alone = both(sb.train, np.arange(ROWS) % 3, {"query": queries}, init_model=alone)
    assert text(ours) == text(alone)


def areas_are_exact_although_ranks_see_one_class() -> None:
    y = np.arange(ROWS) >= 300
    features = X[["size", "kind"]]
    options = QUICK | {"metric": "auc"}
    ours = sb.train(features[OWN], y[OWN], valid=(features[OWN], y[OWN]), comm=WORLD, **options)
    assert list(ours.curve) == list(sb.train(features, y, valid=(features, y), **options).curve)


def cross_validate() -> None:
    groups = np.array([f"g{row % 17}" for row in range(ROWS)])
    for y, rows, options in [
        (sorted_classes, {"group": groups}, {"strict_bins": True}),
        (quantity, {"time": np.arange(ROWS) % 50, "weight": weight}, {"devices": "cpu,cpu"}),
    ]:
        ours, alone = both(sb.cv, y, rows, **options)
        np.testing.assert_array_equal(ours.oof, alone.oof)
        assert list(map(text, ours.fold_models)) == list(map(text, alone.fold_models))
        assert text(ours.model) == text(alone.model)


def search_ends_together_when_time_is_up() -> None:
    result = sb.tune(X[OWN], quantity[OWN], seconds=0.2, folds=2, comm=WORLD, **QUICK)
    assert len(set(WORLD.allgather((len(result.trials), text(result.model))))) == 1


def failures_reach_every_rank() -> None:
    def refused(message: str, features: Any = X[OWN], y: Any = quantity[OWN], **more: Any) -> None:
        with pytest.raises((ValueError, TypeError, RuntimeError), match=message):
            sb.train(features, y, comm=WORLD, **QUICK, **more)

    def interrupt(progress: sb.Progress) -> None:
        if last:
            raise RuntimeError("no more")

    last = WORLD.rank == 2
    refused("^row 700: .*missing", y=np.where(np.arange(ROWS) == 700, np.nan, quantity)[OWN])
    refused("max_depth is 5 on rank 2, but 3 on rank 0", max_depth=5 if last else 3)
    refused("weight of the data is given on rank 2", weight=weight[OWN] if last else None)
    refused('column 0 is "late" on rank 2', X[OWN].iloc[:, ::-1] if last else X[OWN])
    refused("text on some ranks and numbers on others", X[OWN].assign(kind=1.5) if last else X[OWN])
    refused("^row 300: .*query began on an earlier", y=np.ones(ROWS)[OWN], query=np.ones(ROWS)[OWN])
    earlier = sb.train(X, quantity, **QUICK)
    words = X.assign(size=np.where(np.arange(ROWS) == 700, "oops", X["size"].astype(str)))
    refused('^row 700: .*"oops"', words[OWN], init_model=earlier)
    refused("max_dept", **({"max_dept": 1} if last else {}))
    refused("no more", callbacks=[interrupt])


# The failures come first, since the communicator must stay usable after them.
failures_reach_every_rank()
train()
areas_are_exact_although_ranks_see_one_class()
cross_validate()
search_ends_together_when_time_is_up()
assert not MPI.Is_finalized()
print("passed")
