"""Training and test rows, from a seeded workload or from a user's file."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from workloads import Workload, generate

TEST_ROWS = 100_000
FEWEST_SCALED_ROWS = 50_000


@dataclass(frozen=True)
class Dataset:
    shape: Workload
    x: Any  # a float32 array, a CSR matrix, or a frame with categories
    y: np.ndarray
    test_x: Any
    test_y: np.ndarray

    def loss(self, predictions: np.ndarray) -> float:
        """RMSE or log loss on the test rows."""
        predictions = np.asarray(predictions, np.float64)
        if self.shape.classes == 0:
            return float(np.sqrt(np.mean((self.test_y - predictions) ** 2)))
        if predictions.ndim == 1:
            predictions = np.column_stack([1 - predictions, predictions])
        own = predictions[np.arange(len(self.test_y)), self.test_y.astype(int)]
        return float(-np.mean(np.log(np.maximum(own, 1e-16))))


def from_workload(shape: Workload, scale: float, seed: int) -> Dataset:
    rows = max(min(shape.rows, FEWEST_SCALED_ROWS), int(shape.rows * scale))
    return Dataset(
        replace(shape, rows=rows),
        *generate(shape, rows, 0, seed),
        *generate(shape, TEST_ROWS, 1, seed),
    )


def from_csv(path: Path, target: str, test_share: float = 0.2) -> Dataset:
    """A target of text or of two values is a class."""
    frame = pd.read_csv(path, keep_default_na=False, na_values=[""], low_memory=False)
    labels = frame.pop(target)
    is_class = labels.nunique() == 2 or not pd.api.types.is_numeric_dtype(labels)
    y = np.asarray(pd.factorize(labels, sort=True)[0] if is_class else labels, np.float32)
    numeric = set(frame.select_dtypes("number"))
    frame = frame.astype({name: "float32" if name in numeric else "category" for name in frame})
    test = np.random.default_rng(0).random(len(y)) < test_share
    shape = Workload(int((~test).sum()), frame.shape[1], labels.nunique() if is_class else 0)
    return Dataset(shape, frame[~test], y[~test], frame[test], y[test])
