import tracemalloc
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import shardboost as sb


def packed_field(X: np.ndarray) -> np.ndarray:
    """Not aligned, and with strides that are no multiple of the item size."""
    records = np.zeros(X.shape, dtype=[("flag", "u1"), ("value", "f8")])
    records["value"] = X
    return records["value"]


LAYOUTS: dict[str, Callable[[np.ndarray], Any]] = {
    "float32": lambda X: X.astype(np.float32),
    "int8": lambda X: X.astype(np.int8),
    "uint64": lambda X: X.astype(np.uint64),
    "fortran": np.asfortranarray,
    "reversed": lambda X: X[::-1, ::-1].copy()[::-1, ::-1],
    "sliced": lambda X: X.repeat(2, axis=0).repeat(3, axis=1)[::2, ::3],
    "packed": packed_field,
    "read-only": lambda X: np.broadcast_to(X, X.shape),
    "frame": pd.DataFrame,
}


def assert_same_fit(given: Any, X: np.ndarray, y: np.ndarray) -> None:
    expected = sb.train(X, y, rounds=5).predict(X)
    np.testing.assert_array_equal(sb.train(given, y, rounds=5).predict(given), expected)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_any_layout_gives_the_same_fit(X: np.ndarray, y: np.ndarray, layout: str) -> None:
    assert_same_fit(LAYOUTS[layout](X), X, y)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_no_layout_is_copied(X: np.ndarray, y: np.ndarray, layout: str) -> None:
    given, labels = LAYOUTS[layout](np.tile(X, (200, 1))), np.tile(y, 200)
    sb.train(X, y, rounds=1)  # Imports all that is needed.
    tracemalloc.start()
    sb.train(given, labels, rounds=1).predict(given)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < labels.nbytes + len(labels)  # The predictions themselves, and little else.


@pytest.mark.parametrize("dtype", ["i1", "u2", "i4", "u8", "f2", ">f4", ">f8", ">i4", "longdouble"])
def test_any_dtype_gives_the_same_fit(X: np.ndarray, y: np.ndarray, dtype: str) -> None:
    assert_same_fit(X.astype(dtype), X, y)


def test_booleans_and_lists(X: np.ndarray, y: np.ndarray) -> None:
    assert_same_fit(X > 9, (X > 9) * 1.0, y)
    assert_same_fit(X.tolist(), X, y)


def test_integers_that_differ_only_past_float32_are_told_apart() -> None:
    step = np.arange(200) % 2
    seconds = (1_700_000_000 + step).astype(np.int32).reshape(-1, 1)
    assert np.array_equal(sb.train(seconds, step, rounds=10).predict(seconds) > 0.5, step)


@pytest.mark.parametrize("dtype", ["f8", "i4"])
def test_masked_values_are_missing(X: np.ndarray, y: np.ndarray, dtype: str) -> None:
    masked = np.ma.masked_greater(X.astype(dtype), 15)
    assert_same_fit(masked, np.where(X > 15, np.nan, X), y)
    np.testing.assert_array_equal(masked.data, X)


@pytest.mark.parametrize(
    ("X", "error", "message"),
    [
        (np.zeros(4), ValueError, "two axes"),
        (np.zeros((4, 2, 2)), ValueError, "two axes"),
        (np.zeros((4, 2), complex), TypeError, "complex128"),
        (np.zeros((3, 2)), ValueError, "y has 4 values, but its features have 3 rows"),
        (np.zeros((4, 0)), ValueError, "no feature"),
        (pd.DataFrame({"cut": [{}, {}, {}, {}]}), TypeError, 'column "cut".*astype'),
        (pd.DataFrame(np.eye(4, 2), columns=["twin", "twin"]), ValueError, "twin"),
    ],
)
def test_bad_features_are_refused(X: Any, error: type[Exception], message: str) -> None:
    with pytest.raises(error, match=message):
        sb.train(X, [0.5, 1, 2, 3])


def test_categories_are_matched_by_value() -> None:
    zips = [30, 10, 20, None] * 50
    frame = pd.DataFrame({"zip": pd.Categorical(zips, categories=[30, 20, 10])})
    model = sb.train(frame, [0.01, 0.0, 5.5, 0.0] * 50, rounds=60, max_depth=1)
    for column in [[20, 10, 99], pd.Categorical([20.0, 10.0, None]), pd.array(["20", "10", "x"])]:
        predictions = model.predict(pd.DataFrame({"zip": column}))
        np.testing.assert_allclose(predictions, [5.5, 0, 0], atol=0.02)


def test_frame_columns_are_matched_by_name(X: np.ndarray, y: np.ndarray) -> None:
    frame = pd.DataFrame(X, columns=list("abcd"))
    model = sb.train(frame, y, rounds=5)
    shuffled = frame[list("dcba")].assign(remark="text")
    np.testing.assert_array_equal(model.predict(shuffled), model.predict(X))
    with pytest.raises(ValueError, match='"b"'):
        model.predict(frame.drop(columns="b"))


def test_validation_columns_are_matched_by_name(X: np.ndarray, y: np.ndarray) -> None:
    frame = pd.DataFrame(X, columns=list("abcd"))
    shuffled = frame[list("dcba")].assign(day=pd.Timestamp(0))
    curves = [sb.train(frame, y, valid=(rows, y), rounds=3).curve for rows in (frame, shuffled)]
    np.testing.assert_array_equal(*curves)


def test_a_frame_can_use_the_names_made_up_for_an_array(X: np.ndarray, y: np.ndarray) -> None:
    model = sb.train(X, y, rounds=5)
    backwards = pd.DataFrame(X[:, ::-1], columns=["f3", "f2", "f1", "f0"])
    np.testing.assert_array_equal(model.predict(backwards), model.predict(X))


@pytest.mark.parametrize(
    "trained_on", [[True, False], ["TRUE", "false"], [1, 0]], ids=["booleans", "text", "numbers"]
)
def test_boolean_categories_are_matched_by_value(trained_on: list[Any]) -> None:
    frame = pd.DataFrame({"flag": pd.Categorical([*trained_on, None] * 50)})
    model = sb.train(frame, [5.5, -5.5, 0.0] * 50, rounds=160)
    for column in [[True, False], pd.Categorical([True, False]), pd.array(["true", "FALSE"])]:
        predictions = model.predict(pd.DataFrame({"flag": column}))
        np.testing.assert_allclose(predictions, [5.5, -5.5], atol=0.02)


@pytest.mark.parametrize(
    "dtype", ["string", pd.ArrowDtype(pa.string()), pd.ArrowDtype(pa.large_string())], ids=str
)
def test_strings_are_categories(dtype: Any) -> None:
    colours = pd.DataFrame({"colour": ["red", "green", None] * 50})
    assert_same_fit(colours.astype(dtype), colours.astype("category"), np.tile([5.5, 1, 0], 50))


def test_nullable_frame_columns(X: np.ndarray, y: np.ndarray) -> None:
    X[:, 3] = X[:, 0] > 9
    X[::7] = np.nan
    types = ["Int64", "Float32", "int64[pyarrow]", "boolean"]
    assert_same_fit(pd.DataFrame(X).astype(dict(enumerate(types))), X, y)


def test_an_array_of_another_width_is_refused(X: np.ndarray, y: np.ndarray) -> None:
    with pytest.raises(ValueError, match=r"3.*4|4.*3"):
        sb.train(X, y, rounds=1).predict(X[:, :3])


def test_no_rows_give_no_predictions(X: np.ndarray, thirds: np.ndarray) -> None:
    model = sb.train(X, thirds, objective="multi:softprob", rounds=1)
    assert model.predict(X[:0]).shape == (0, 3)


def test_too_many_categories_get_a_warning() -> None:
    frame = pd.DataFrame({"id": pd.Categorical(range(5000))})
    with pytest.warns(UserWarning, match='"id" has 4095 or more categories'):
        sb.train(frame, np.linspace(0, 1, 5000), rounds=1)
