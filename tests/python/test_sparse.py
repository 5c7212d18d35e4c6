from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pytest
import scipy.sparse
import xgboost

import shardboost as sb


@pytest.fixture
def dense(X: np.ndarray) -> np.ndarray:
    return X * (X % 3 == 1)


def assert_same_model(given: Any, dense: np.ndarray, y: np.ndarray) -> None:
    model = sb.train(given, y, valid=(given, y), rounds=4)
    expected = sb.train(dense, y, valid=(dense, y), rounds=4)
    np.testing.assert_array_equal(model.curve, expected.curve)
    np.testing.assert_array_equal(model.predict(given), expected.predict(dense))
    np.testing.assert_array_equal(model.shap(given), expected.shap(dense))


@pytest.mark.filterwarnings("ignore::scipy.sparse.SparseEfficiencyWarning")
@pytest.mark.parametrize("form", ["csr", "csc", "coo", "bsr", "dia", "dok", "lil"])
def test_any_format_gives_the_dense_model(dense: np.ndarray, y: np.ndarray, form: str) -> None:
    assert_same_model(scipy.sparse.csr_array(dense).asformat(form), dense, y)


@pytest.mark.parametrize("dtype", [bool, np.int8, np.int64, np.float32, np.longdouble])
def test_any_dtype_gives_the_dense_model(dense: np.ndarray, y: np.ndarray, dtype: Any) -> None:
    matrix = scipy.sparse.csc_matrix(dense.astype(dtype))
    matrix.indices, matrix.indptr = matrix.indices.astype(np.int64), matrix.indptr.astype(np.int64)
    assert_same_model(matrix, dense.astype(dtype), y)


@pytest.mark.parametrize("fill", [0, np.nan, 4])
def test_sparse_columns_of_pandas(dense: np.ndarray, y: np.ndarray, fill: float) -> None:
    dense[::5] = np.nan
    assert_same_model(pd.DataFrame(dense).astype(pd.SparseDtype(float, fill)), dense, y)


def test_a_damaged_matrix_is_refused(dense: np.ndarray, y: np.ndarray) -> None:
    matrix = scipy.sparse.csr_array(dense)
    matrix.indices[9] = 4
    with pytest.raises(ValueError, match="damaged"):
        sb.train(matrix, y)


def test_a_model_of_xgboost_reads_absent_entries_as_missing(
    dense: np.ndarray, y: np.ndarray, tmp_path: Path
) -> None:
    matrix = scipy.sparse.csr_matrix(dense)
    booster = xgboost.train({"nthread": 1}, xgboost.DMatrix(matrix, y), 5)
    booster.save_model(tmp_path / "theirs.json")
    model = sb.load(tmp_path / "theirs.json")
    absent, zeros = booster.inplace_predict(matrix), booster.inplace_predict(dense)
    assert not np.allclose(absent, zeros)
    np.testing.assert_allclose(model.predict(matrix), absent, atol=1e-4)
    # A frame shows its zeros, however it stores them.
    frame = pd.DataFrame(dense).astype(pd.SparseDtype(float, 0))
    np.testing.assert_allclose(model.predict(frame), zeros, atol=1e-4)
