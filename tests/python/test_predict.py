import pickle
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import pandas as pd
import pytest

import shardboost as sb


@pytest.fixture
def frame(X: np.ndarray) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "whole": X[:, 0].astype(int),
            "gaps": np.where(X[:, 2] < 4, np.nan, X[:, 1] / 7).astype(np.float32),
            "flag": X[:, 1] > 9,
            "word": pd.Categorical([f"w{value:.0f}" if value else None for value in X[:, 0]]),
            "code": pd.Categorical(X[:, 1].astype(int)),
        }
    )


def one_by_one(model: sb.Model, table: Any, **options: Any) -> np.ndarray:
    return np.concatenate([model.predict(table[row : row + 1], **options) for row in range(60)])


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64, ">f8", np.int64])
@pytest.mark.parametrize("order", ["C", "F"])
def test_a_lone_row_of_an_array_gets_the_tables_bits(
    X: np.ndarray, thirds: np.ndarray, dtype: Any, order: Any
) -> None:
    model = sb.train(X, thirds, objective="multi:softprob", rounds=12)
    table = np.array(X / 1.1, dtype, order=order)
    for options in ({}, {"raw": True}, {"rounds": range(3, 7)}):
        np.testing.assert_array_equal(
            one_by_one(model, table, **options), model.predict(table, **options)[:60], strict=True
        )


def test_a_lone_row_of_a_frame_gets_the_tables_bits(frame: pd.DataFrame, y: np.ndarray) -> None:
    model = sb.train(frame, y, rounds=30, colsample_bytree=0.5)
    assert all(model.importance("weight").values())
    expected = model.predict(frame)[:60]
    for table in (
        frame,
        frame.iloc[:, ::-1].assign(extra=pd.Timestamp(0)),
        frame.astype({"word": object, "code": float, "whole": "Int64", "gaps": "Float32"}),
        frame.astype({"word": "string", "code": str, "flag": object}),
    ):
        np.testing.assert_array_equal(model.predict(table)[:60], expected)
        np.testing.assert_array_equal(one_by_one(model, table), expected, strict=True)


def test_a_lone_row_is_refused_as_a_table_is(frame: pd.DataFrame, y: np.ndarray) -> None:
    model = sb.train(frame, y, rounds=2)
    with pytest.raises(ValueError, match='missing the column "gaps"'):
        model.predict(frame[:1].drop(columns="gaps"))
    with pytest.raises(ValueError, match='"gaps" is a duplicate'):
        model.predict(pd.concat([frame[:1], frame["gaps"][:1]], axis=1))
    with pytest.raises(ValueError, match="trained on numbers"):
        model.predict(frame[:1].assign(gaps="many"))
    with pytest.raises(ValueError, match="has 3 columns"):
        sb.train(np.eye(4), y[:4], rounds=2).predict(np.ones((1, 3)))


@pytest.mark.filterwarnings("ignore:invalid value")
@pytest.mark.parametrize("dtype", ["int8", "int64"])
def test_a_lone_rows_missing_category_stays_missing(dtype: str) -> None:
    codes = np.arange(300) % 3 - 1
    column = pd.Categorical.from_codes(codes, np.array([0, 1], dtype))
    table = pd.DataFrame({"code": column, "other": np.ones(300, dtype)})
    model = sb.train(table, codes + 0.5, rounds=3)
    np.testing.assert_array_equal(one_by_one(model, table), model.predict(table)[:60])


def test_rounds_choose_trees(X: np.ndarray, y: np.ndarray) -> None:
    model = sb.train(X, y, rounds=9)
    np.testing.assert_array_equal(model.predict(X, rounds=4), sb.train(X, y, rounds=4).predict(X))
    parts = [model.predict(X, rounds=rounds) for rounds in (4, range(4, 9), 0)]
    np.testing.assert_allclose(parts[0] + parts[1] - parts[2], model.predict(X), atol=1e-4)
    np.testing.assert_array_equal(model.leaves(X, rounds=(2, 5)), model.leaves(X)[:, 2:5])
    with pytest.raises(ValueError, match="up to 9"):
        model.predict(X, rounds=10)
    with pytest.raises(TypeError, match="rounds"):
        model.predict(X, rounds=range(0, 8, 2))


def test_rows_share_a_leaf_exactly_if_they_share_its_value(X: np.ndarray, y: np.ndarray) -> None:
    model = sb.train(X, y, rounds=1, max_depth=3)
    leaves = model.leaves(X)
    assert leaves.shape == (len(X), 1)
    assert set(leaves[:, 0]) == set(range(7, 15))
    assert len(set(zip(leaves[:, 0], model.predict(X), strict=True))) == 8


def test_an_offset_is_added_to_the_margin(X: np.ndarray, y: np.ndarray) -> None:
    model = sb.train(X, y > 0, rounds=3)
    margins = model.predict(X, raw=True) + y
    np.testing.assert_array_equal(model.predict(X, y, raw=True), margins)
    np.testing.assert_allclose(model.predict(X, offset=y), 1 / (1 + np.exp(-margins)))
    np.testing.assert_array_equal(model.predict(X[:1], y[:1], raw=True), margins[:1])
    with pytest.raises(ValueError, match="offset has 5 values"):
        model.predict(X[:1], y[:5])
    for rows in (1, 9):
        with pytest.raises(ValueError, match=r"row 0: the offset.* is missing"):
            model.predict(X[:rows], np.full(rows, np.nan))


def test_importance_names_every_feature(X: np.ndarray, y: np.ndarray) -> None:
    model = sb.train(X, y, rounds=2, max_depth=2)
    assert model.feature_names == list(model.importance()) == ["f0", "f1", "f2", "f3"]
    assert sum(model.importance("weight").values()) == 6
    assert model.importance("total_gain")["f1"] > model.importance("total_gain")["f0"]
    assert model.importance("cover")["f3"] == 0
    with pytest.raises(ValueError, match="total_gain"):
        model.importance("splits")


def test_one_model_serves_many_threads_and_still_pickles(X: np.ndarray, y: np.ndarray) -> None:
    model = sb.train(X, y, rounds=20)
    sizes = [1, 3, len(X)] * 8
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda rows: model.predict(X[:rows]), sizes))
    expected = pickle.loads(pickle.dumps(model)).predict(X)
    for rows, result in zip(sizes, results, strict=True):
        np.testing.assert_array_equal(result, expected[:rows])


@pytest.mark.parametrize("devices", ["cpu", "cpu,cpu"])
def test_a_signal_ends_a_long_prediction(X: np.ndarray, y: np.ndarray, devices: str) -> None:
    model = sb.train(X, y, rounds=3000, max_depth=4)
    endless = np.broadcast_to(X[0], (100_000_000, X.shape[1]))
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        threading.Timer(0.2, signal.raise_signal, [signal.SIGINT]).start()
        with pytest.raises(KeyboardInterrupt):
            model.predict(endless, devices=devices)
    finally:
        signal.signal(signal.SIGINT, previous)
    assert model.predict(X).shape == y.shape


def test_empty_text_is_missing(frame: pd.DataFrame, y: np.ndarray) -> None:
    empty = frame.assign(word=frame["word"].astype(object).fillna(""))
    model = sb.train(empty, y, rounds=10, colsample_bytree=0.5)
    assert pickle.dumps(model) == pickle.dumps(sb.train(frame, y, rounds=10, colsample_bytree=0.5))
    np.testing.assert_array_equal(model.predict(empty), model.predict(frame))
    np.testing.assert_array_equal(one_by_one(model, empty), model.predict(frame)[:60])


def test_a_category_of_booleans_is_numbers(frame: pd.DataFrame, y: np.ndarray) -> None:
    model = sb.train(frame, y, rounds=10, colsample_bytree=0.5)
    table = frame.astype({"flag": "category"})
    np.testing.assert_array_equal(model.predict(table), model.predict(frame))
    np.testing.assert_array_equal(one_by_one(model, table), model.predict(frame)[:60])
