"""Files of format version 1. They are never made again: every release must load them."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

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
