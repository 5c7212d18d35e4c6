import errno
import pickle
import resource
from pathlib import Path

import numpy as np
import pytest

import shardboost as sb


@pytest.fixture
def model(X: np.ndarray, y: np.ndarray) -> sb.Model:
    return sb.train(X, y, rounds=5)


def test_saving_and_pickling_lose_nothing(model: sb.Model, X: np.ndarray, tmp_path: Path) -> None:
    path = tmp_path / "modèle.json"
    model.save(path)
    for copy in (sb.load(str(path)), pickle.loads(pickle.dumps(model))):
        np.testing.assert_array_equal(copy.predict(X), model.predict(X))
        assert copy.parameters == model.parameters
        assert repr(copy) == "<shardboost.Model: reg:squarederror, 5 rounds, 4 features>"


def test_a_truncated_or_absent_file_is_named(model: sb.Model, tmp_path: Path) -> None:
    path = tmp_path / "cut.json"
    with pytest.raises(ValueError, match=path.name):
        sb.load(path)
    model.save(path)
    path.write_bytes(path.read_bytes()[:-50])
    with pytest.raises(ValueError, match=path.name):
        sb.load(path)


def test_a_failed_write_is_an_os_error(model: sb.Model, tmp_path: Path) -> None:
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, limits[1]))
    try:
        with pytest.raises(OSError, match=r"model\.json") as caught:
            model.save(tmp_path / "model.json")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert caught.value.errno == errno.EFBIG
    assert not list(tmp_path.iterdir())


def test_predictions_outlive_the_model(X: np.ndarray, y: np.ndarray) -> None:
    prediction = sb.train(X, y, rounds=5).predict(X)
    assert prediction.flags.writeable
    np.testing.assert_array_equal(prediction, sb.train(X, y, rounds=5).predict(X))
