import _thread
import pickle
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

import shardboost as sb


@pytest.mark.parametrize(
    ("objective", "classes", "outputs"),
    [("reg:squarederror", 3, ()), ("binary:logistic", 2, ()), ("multi:softprob", 3, (3,))],
)
def test_shapes_and_sums(
    objective: str, classes: int, outputs: tuple[int, ...], X: np.ndarray, thirds: np.ndarray
) -> None:
    model = sb.train(X, thirds % classes, objective=objective, rounds=10)
    values, interactions = model.shap(X), model.shap_interactions(X)
    assert values.shape == (len(X), *outputs, 5)
    assert interactions.shape == (len(X), *outputs, 5, 5)
    assert model.shap(X[:0]).shape == (0, *outputs, 5)
    np.testing.assert_allclose(values.sum(axis=-1), model.predict(X, raw=True), atol=1e-5)
    np.testing.assert_allclose(interactions.sum(axis=-1), values, atol=1e-12)
    np.testing.assert_array_equal(interactions, interactions.swapaxes(-1, -2))


def test_rows_sum_to_their_margins_at_depth_20() -> None:
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(4000, 30)), 1e6 + 100 * rng.normal(size=4000)
    model = sb.train(X, y, rounds=5, max_depth=20, reg_lambda=0)
    sums = model.shap(X[:200]).sum(axis=1)
    np.testing.assert_allclose(sums, model.predict(X[:200]), rtol=0, atol=1e-4)


def test_values_keep_the_models_order_of_features(X: np.ndarray) -> None:
    frame = pd.DataFrame(X, columns=list("abcd"))
    model = sb.train(frame, frame["b"] + 0.5, rounds=3, max_depth=2)
    values = model.shap(frame[list("dcba")].assign(extra="text"))
    assert np.abs(values).max(axis=0).nonzero()[0].tolist() == [1, 4]
    with pytest.raises(ValueError, match='"c"'):
        model.shap(frame.drop(columns="c"))


def test_rounds_and_offsets(X: np.ndarray, y: np.ndarray) -> None:
    offset = X[:, 2]
    model = sb.train(X, y, offset=offset, rounds=6)
    for rounds in (None, 2, range(1, 4)):
        margins = model.predict(X, offset=offset, rounds=rounds, raw=True)
        sums = model.shap(X, offset=offset, rounds=rounds).sum(axis=1)
        np.testing.assert_allclose(sums, margins, atol=1e-4)
    with pytest.raises(ValueError, match="offset"):
        model.shap(X)


def test_threads_and_pickles_give_the_same_values(X: np.ndarray, y: np.ndarray) -> None:
    model = sb.train(X, y, rounds=10)
    with ThreadPoolExecutor(3) as pool:
        results = list(pool.map(lambda threads: model.shap(X, threads=threads), [1, 2, 5]))
    for values in results:
        np.testing.assert_array_equal(values, pickle.loads(pickle.dumps(model)).shap(X))


def test_ctrl_c_stops_a_long_call() -> None:
    rng = np.random.default_rng(0)
    model = sb.train(rng.normal(size=(4000, 3)), rng.normal(size=4000), rounds=100, max_depth=14)
    # Minutes of work, in no memory.
    rows = np.broadcast_to(np.zeros(3), (20_000_000, 3))
    threading.Timer(0.2, _thread.interrupt_main).start()
    with pytest.raises(KeyboardInterrupt):
        model.shap(rows, devices="cpu,cpu", threads=2)


@pytest.mark.gpu
def test_a_gpu_gives_the_same_bits(X: np.ndarray, thirds: np.ndarray) -> None:
    model = sb.train(X, thirds, rounds=30, max_depth=10, devices="cpu")
    for explain in (model.shap, model.shap_interactions):
        np.testing.assert_array_equal(explain(X, devices="cuda"), explain(X, devices="cpu"))
