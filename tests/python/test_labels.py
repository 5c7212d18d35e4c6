import pickle
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import shardboost as sb


@pytest.mark.parametrize(
    "classes",
    [
        np.array([False, True]),
        np.array([-1, 1], np.int8),
        np.array([2, 10**15]),
        np.array([0.1, 2.0], np.float32),
        np.array(["no", "sí"]),
        np.array(["01", "1.0"]),
        np.array(["False", "True"]),
        np.array([b"no", b"yes"]),
    ],
    ids=str,
)
def test_classes_are_as_given(X: np.ndarray, classes: np.ndarray) -> None:
    last = X[:, 0] > 9
    model = sb.train(X, classes[last * 1], objective="binary:logistic", rounds=5)
    for found in (model.classes, pickle.loads(pickle.dumps(model)).classes):
        np.testing.assert_array_equal(found, classes)
        assert found.dtype == classes.dtype
    np.testing.assert_array_equal(model.predict(X) > 0.5, last)


@pytest.mark.parametrize("classes", [[2, 10], [0.5, 2.0], ["no", "yes"]])
def test_classes_survive_a_file(X: np.ndarray, classes: list[Any], tmp_path: Path) -> None:
    sb.train(X, classes * 300, objective="binary:logistic", rounds=1).save(tmp_path / "model.json")
    assert repr(sb.load(tmp_path / "model.json").classes.tolist()) == repr(classes)


@pytest.mark.parametrize(
    "labels",
    [
        pd.Series(["b", "a"] * 300),
        pd.Series(["b", "a"] * 300, dtype="category"),
        pd.DataFrame({"label": ["b", "a"] * 300}),
        np.array(["b", "a"] * 300, dtype=object),
        [["b"], ["a"]] * 300,
    ],
)
def test_text_labels_in_any_container(X: np.ndarray, labels: Any) -> None:
    model, expected = sb.train(X, labels, rounds=2), sb.train(X, ["b", "a"] * 300, rounds=2)
    assert model.classes.tolist() == ["a", "b"]
    np.testing.assert_array_equal(model.predict(X), expected.predict(X))


@pytest.mark.parametrize(
    "labels",
    [
        [0.5, 1.5, np.nan, 2.5],
        [0.5, 1.5, np.inf, 2.5],
        [0, 1, None, 1],
        ["a", "b", None, "a"],
        ["a", "b", np.nan, "a"],
        ["a", "b", "", "a"],
        np.ma.masked_equal([0, 1, 9, 1], 9),
        np.ma.masked_equal(["a", "b", "?", "a"], "?"),
        pd.Series(["a", "b", None, "a"], dtype="string"),
        pd.Series([True, False, None, True], dtype="boolean"),
        pa.table({"y": pa.array(["a", "b", None, "a"]).dictionary_encode()}),
        pa.table({"y": pa.array([3, 4, None, 3]).dictionary_encode()})
        .to_pandas(types_mapper=pd.ArrowDtype)
        .y,
    ],
)
def test_a_missing_label_is_an_error(labels: Any) -> None:
    with pytest.raises(ValueError, match="row 2"):
        sb.train(np.eye(4), labels)


@pytest.mark.parametrize(
    ("labels", "weight", "error", "message"),
    [
        (["a", "b", 7, "a"], None, TypeError, "row 2: y has 7 among text"),
        ([1j, 2j, 1j, 2j], None, TypeError, "y must hold real numbers"),
        (np.eye(4), None, ValueError, "y must have one value a row"),
        (None, None, TypeError, "y is required"),
        ([0, 1, 0, 1], [1, 1, -1, 1], ValueError, "row 2.*weight"),
        ([0, 1, 0, 1], [1, 1], ValueError, "weight has 2 values"),
        ([0, 1, 0, 1], list("abcd"), TypeError, "weight must hold real numbers"),
    ],
)
def test_bad_labels_and_weights_are_refused(
    labels: Any, weight: Any, error: type[Exception], message: str
) -> None:
    with pytest.raises(error, match=message):
        sb.train(np.eye(4), labels, weight=weight)


def test_a_bad_validation_label_is_told_from_a_training_one(X: np.ndarray, y: np.ndarray) -> None:
    with pytest.raises(ValueError, match=r"row 1.*validation y"):
        sb.train(X, y, valid=(X[:2], [0, np.nan]))
