import os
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


def test_features_in_no_group_take_no_memory_by_their_square() -> None:
    rng = np.random.default_rng(0)
    values = rng.integers(1, 9, (300, 4)).astype(float)
    wide = scipy.sparse.hstack([values, scipy.sparse.csr_array((300, 300_000))], format="csr")
    settings: dict[str, Any] = {"rounds": 8, "interaction_constraints": [[0, 1]]}
    y = values.prod(axis=1)
    np.testing.assert_array_equal(
        sb.train(wide, y, **settings).predict(wide), sb.train(values, y, **settings).predict(values)
    )


@pytest.mark.parametrize("dtype", [bool, np.int8, np.int64, np.float32, np.longdouble])
def test_any_dtype_gives_the_dense_model(dense: np.ndarray, y: np.ndarray, dtype: Any) -> None:
    matrix = scipy.sparse.csc_matrix(dense.astype(dtype))
    matrix.indices, matrix.indptr = matrix.indices.astype(np.int64), matrix.indptr.astype(np.int64)
    assert_same_model(matrix, dense.astype(dtype), y)


@pytest.mark.parametrize("fill", [0, np.nan, 4])
def test_sparse_columns_of_pandas(dense: np.ndarray, y: np.ndarray, fill: float) -> None:
    dense[::5] = np.nan
    assert_same_model(pd.DataFrame(dense).astype(pd.SparseDtype(float, fill)), dense, y)


def test_a_matrix_too_wide_for_memory_is_refused_with_its_size() -> None:
    matrix = scipy.sparse.csr_array(([1.0, 1.0], [0, 7], [0, 1, 2]), (2, 2**30))
    if os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") > 2**39:
        pytest.skip("it might fit")
    with pytest.raises(RuntimeError, match=r"1073741824 columns needs about \d+ MiB"):
        sb.train(matrix, [0.5, 1.5])


@pytest.mark.parametrize("form", [scipy.sparse.csr_array, scipy.sparse.csc_array])
def test_a_repeated_true_is_one(form: Any) -> None:
    counts = (np.arange(300.0) % 3).reshape(-1, 1)
    model = sb.train(counts, counts[:, 0] + np.random.default_rng(0).normal(size=300), rounds=5)
    twice = form((np.ones(2, bool), [0, 0], [0, 2]), shape=(1, 1))
    assert model.predict(twice) == model.predict(twice.toarray())
    assert twice.nnz == 2


def test_a_damaged_matrix_is_refused(dense: np.ndarray, y: np.ndarray) -> None:
    matrix = scipy.sparse.csr_array(dense)
    matrix.indices[9] = 4
    with pytest.raises(ValueError, match="damaged"):
        sb.train(matrix, y)


def test_going_on_from_xgboost_takes_absent_entries_as_missing(tmp_path: Path) -> None:
    rng = np.random.default_rng(0)
    values = rng.normal(size=(2000, 60)) * (rng.random((2000, 60)) < 0.1)
    matrix, y = scipy.sparse.csr_matrix(values), values.sum(axis=1)
    xgboost.train({"nthread": 1}, xgboost.DMatrix(matrix, y), 2).save_model(tmp_path / "x.json")
    settings: dict[str, Any] = {"init_model": sb.load(tmp_path / "x.json"), "max_bin": 16}
    expected = sb.train(np.where(values == 0, np.nan, values), y, rounds=5, **settings)
    model = sb.train(matrix, y, rounds=5, **settings)
    np.testing.assert_array_equal(model.predict(matrix), expected.predict(matrix))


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
    longer = [sb.train(X, y, valid=(X, y), init_model=model, rounds=3) for X in (frame, dense)]
    np.testing.assert_array_equal(longer[0].curve, longer[1].curve)
