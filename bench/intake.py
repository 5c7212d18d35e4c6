"""Times the way in for each kind of table, beside XGBoost. See docs/python.md.

"Bin" is a Dataset or a QuantileDMatrix with 256 bins: all that comes before the first tree.
"Predict" uses one tree, whose target depends on every column, so that its time is mostly reading.
"""

import argparse
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import scipy.sparse
import xgboost

import shardboost as sb

COLUMNS = 20
DEPTH = 6
TRAINING_ROWS = 20_000
LINE = "{:<20} {:>9} {:>10} {:>10} {:>6} {:>12} {:>10} {:>6}"


def frame(X: np.ndarray) -> pd.DataFrame:
    return pd.DataFrame(X).rename(columns="c{}".format)


def whole(X: np.ndarray) -> np.ndarray:
    return (X * 20).astype(np.int64)


def with_gaps(X: np.ndarray) -> pd.DataFrame:
    return frame(whole(X)).astype("Int64").mask(X < -1.3)


def categories(X: np.ndarray) -> pd.DataFrame:
    words = [f"word {code}" for code in range(40)]
    return frame(whole(X) % len(words)).apply(pd.Categorical.from_codes, categories=words)


def in_chunks(X: np.ndarray) -> pa.Table:
    return pa.concat_tables(pa.table(frame(part)) for part in np.array_split(X, 10))


def sparse(X: np.ndarray) -> Any:
    return scipy.sparse.csr_matrix(X * (X > 1.3))


KINDS: dict[str, Callable[[np.ndarray], Any]] = {
    "numpy-float32": lambda X: X,
    "numpy-float64-F": lambda X: np.asfortranarray(X, np.float64),
    "numpy-int8": lambda X: whole(X).astype(np.int8),
    "numpy-int64": whole,
    "pandas": frame,
    "pandas-nullable": with_gaps,
    "pandas-categories": categories,
    "polars": lambda X: pl.from_pandas(frame(X)),
    "polars-nulls": lambda X: pl.from_pandas(with_gaps(X)),
    "pyarrow": lambda X: pa.table(frame(X)),
    "pyarrow-chunks": in_chunks,
    "scipy-csr": sparse,
    "scipy-csc": lambda X: sparse(X).tocsc(),
}


def best_milliseconds(call: Callable[[], Any], seconds: float) -> float:
    times: list[float] = []
    while not times or sum(times) < seconds:
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return 1000 * min(times)


def compare(ours: Callable[[], Any], theirs: Callable[[], Any], seconds: float) -> list[str]:
    mine, other = (best_milliseconds(call, seconds) for call in (ours, theirs))
    return [f"{mine:.2f}", f"{other:.2f}", f"{other / mine:.1f}x"]


def for_xgboost(table: Any) -> Any:
    """It bins and predicts compressed columns only as compressed rows."""
    return table.tocsr() if scipy.sparse.issparse(table) else table


def their_bins(table: Any, y: np.ndarray) -> xgboost.QuantileDMatrix:
    return xgboost.QuantileDMatrix(for_xgboost(table), y, enable_categorical=True)


def measure(make: Callable[[np.ndarray], Any], X: np.ndarray, seconds: float) -> list[str]:
    table, y = make(X), X.sum(axis=1)
    sample = make(X[:TRAINING_ROWS]), y[:TRAINING_ROWS]
    model = sb.train(*sample, rounds=1, max_depth=DEPTH, devices="cpu")
    booster = xgboost.train({"max_depth": DEPTH}, their_bins(*sample), 1)
    bins = partial(sb.Dataset, table, y, max_bin=256), partial(their_bins, table, y)
    predictions = (
        partial(model.predict, table, devices="cpu"),
        lambda: booster.inplace_predict(for_xgboost(table)),
    )
    return [*compare(*bins, seconds), *compare(*predictions, seconds)]


def import_milliseconds() -> float:
    """What a new process spends on the import, once it has numpy."""
    code = "import numpy; from time import time; t = time(); import shardboost; print(time() - t)"
    return 1000 * min(
        float(subprocess.check_output([sys.executable, "-c", code])) for _ in range(5)
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kinds", nargs="*", default=KINDS, help=", ".join(KINDS))
    parser.add_argument("--rows", type=int, nargs="+", default=[1000, 1_000_000])
    parser.add_argument("--seconds", type=float, default=1, help="to repeat each call for")
    arguments = parser.parse_args()

    print(f"import shardboost: {import_milliseconds():.1f} ms after numpy")
    print(LINE.format("ms", "rows", "bin", "XGBoost", "", "predict", "XGBoost", ""))
    for rows in arguments.rows:
        X = np.random.default_rng(0).standard_normal((rows, COLUMNS), np.float32)
        for kind in arguments.kinds:
            print(LINE.format(kind, rows, *measure(KINDS[kind], X, arguments.seconds)), flush=True)


if __name__ == "__main__":
    main()
