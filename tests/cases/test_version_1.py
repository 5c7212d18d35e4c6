"""Files of format version 1. They are never made again: every release must load them."""

import shutil
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pytest
import scipy.sparse

import shardboost as sb

FOLDER = Path(__file__).with_name("version-1")
NAMES = ["regression", "binary", "multiclass", "poisson", "quantiles", "ranking"]


@pytest.mark.parametrize("name", NAMES)
def test_the_model_loads_and_predicts_as_it_did(name: str) -> None:
    rows = pd.read_csv(FOLDER / "rows.csv", parse_dates=["day"])
    offset = rows["exposure"] if name == "poisson" else None
    predictions = sb.load(FOLDER / f"{name}.json").predict(rows, offset=offset)
    expected = pd.read_csv(FOLDER / "predictions.csv").filter(regex=f"^{name}")
    np.testing.assert_allclose(predictions.reshape(expected.shape), expected, rtol=1e-12)


def flags() -> tuple[np.ndarray, np.ndarray]:
    """A tenth of the cells are set: an array of them is kept in planes, and a matrix is not."""
    cells = np.arange(400 * 60).reshape(400, 60) ** 2 % 1009 % 10 == 0
    return cells.astype(float), cells[:, :9] @ np.arange(9.0) + np.arange(400) % 7 / 4


@pytest.mark.parametrize("form", [np.asarray, scipy.sparse.csr_array])
def test_the_checkpoint_resumes_however_its_rows_are_stored(form: Any, tmp_path: Path) -> None:
    X, y = flags()
    checkpoint = shutil.copy(FOLDER / "flags.checkpoint", tmp_path)
    settings: dict[str, Any] = {"rounds": 5, "max_depth": 2}
    rounds: list[int] = []
    model = sb.train(
        form(X), y, checkpoint=checkpoint, callbacks=[lambda p: rounds.append(p.round)], **settings
    )
    assert rounds == [4, 5]
    np.testing.assert_array_equal(model.predict(X), sb.train(X, y, **settings).predict(X))
