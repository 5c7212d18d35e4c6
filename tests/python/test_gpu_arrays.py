"""CuPy's and PyTorch's arrays, which stay on their GPU."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pytest

import shardboost as sb

TextOf = Callable[[sb.Model], str]
SETTINGS = {"rounds": 5, "max_depth": 4}


def make_rows(rows: int = 3000, columns: int = 21) -> tuple[np.ndarray, np.ndarray]:
    rng = np.random.default_rng(0)
    X = (20 * rng.normal(size=(rows, columns))).astype(np.float32)
    return X, (X[:, 0] * X[:, 1] + X[:, 2] > 0).astype(np.int64)


@pytest.fixture
def cupy() -> Any:
    return pytest.importorskip("cupy")


@pytest.fixture
def torch() -> Any:
    return pytest.importorskip("torch")


@pytest.fixture
def text_of(tmp_path: Path) -> TextOf:
    def read(model: sb.Model) -> str:
        model.save(tmp_path / "model.json")
        return (tmp_path / "model.json").read_text()

    return read


class Described:
    """An array that has only CUDA's interface."""

    def __init__(self, interface: dict[str, Any]) -> None:
        self.__cuda_array_interface__ = interface
        self.shape = interface["shape"]


def test_host_memory_that_claims_to_be_on_a_gpu_is_refused() -> None:
    X, y = make_rows(50)
    with pytest.raises(ValueError, match="says that it is on a GPU"):
        sb.train(Described(X.__array_interface__), y)
    with pytest.raises(TypeError, match="booleans, integers, or floats"):
        sb.train(Described(X.astype(complex).__array_interface__), y)
    with pytest.raises(ValueError, match="two axes"):
        sb.train(Described(y.__array_interface__), y)


@pytest.mark.gpu
@pytest.mark.parametrize("dtype", list("?bBhHiIlLefd"))
def test_any_dtype_gives_the_model_of_its_host_array(
    cupy: Any, text_of: TextOf, dtype: str
) -> None:
    X, y = make_rows()
    X = {"?": X > 0}.get(dtype, np.abs(X) if dtype.isupper() else X).astype(dtype)
    model = sb.train(cupy.asarray(X), cupy.asarray(y), **SETTINGS)
    assert text_of(model) == text_of(sb.train(X, y, devices="cpu", **SETTINGS))


@pytest.mark.gpu
@pytest.mark.parametrize("devices", ["auto", "cpu", "cuda:0,cuda:0", "cpu,cuda:0"])
def test_any_strides_and_devices_give_that_model(cupy: Any, text_of: TextOf, devices: str) -> None:
    X, y = make_rows(200_000, 70)
    X[::7, 3] = np.nan
    X[:, 4:] = 0
    X[[12_346, 18], [6, 8]] = 5, -np.inf  # Too rare for a sample
    weight = np.ones(len(X))
    weight[18] = 0
    for view in (lambda a: a.T.copy().T, lambda a: a[::-1, ::-2][::-1], lambda a: a[::-1, :9]):
        given = {"weight": weight, "max_bin": 600, **SETTINGS}
        model = sb.train(view(cupy.asarray(X)), y, devices=devices, **given)
        assert text_of(model) == text_of(sb.train(view(X), y, devices="cpu", **given))


@pytest.mark.gpu
def test_tensors_serve_validation_folds_and_datasets(torch: Any, text_of: TextOf) -> None:
    X, y = make_rows()
    tensor = torch.tensor(X, device="cuda", dtype=torch.bfloat16, requires_grad=True)
    X, labels = tensor.detach().float().cpu().numpy(), torch.tensor(y, device="cuda")
    expected = sb.train(X, y, valid=(X[::3], y[::3]), **SETTINGS)
    for rows in (tensor, X):
        model = sb.train(rows, labels, valid=(tensor[::3], labels[::3]), **SETTINGS)
        assert text_of(model) == text_of(expected)
        np.testing.assert_array_equal(model.curve, expected.curve)

    refit = text_of(sb.cv(X, y, strict_bins=True, **SETTINGS).model)
    assert text_of(sb.cv(tensor, labels, strict_bins=True, **SETTINGS).model) == refit
    dataset = sb.Dataset(tensor, labels)
    tensor.detach().zero_()
    for devices in ("auto", "cpu"):
        model = sb.train(dataset, devices=devices, **SETTINGS)
        assert text_of(model) == text_of(sb.train(X, y, **SETTINGS))


@pytest.mark.gpu
@pytest.mark.parametrize("devices", ["auto", "cpu", "cuda:0,cuda:0"])
@pytest.mark.parametrize(
    "settings",
    [
        {"objective": "binary:logistic"},
        {"objective": "multi:softprob"},
        {"objective": "count:poisson"},
        {"objective": "reg:quantileerror", "quantile_alpha": [0.4, 0.5, 0.6]},
    ],
)
def test_results_come_back_beside_the_rows(
    cupy: Any, torch: Any, devices: str, settings: dict[str, Any]
) -> None:
    X, y = make_rows(1000, 150)
    y += (X[:, 5] > 9) * (settings["objective"] != "binary:logistic")
    model = sb.train(X, y, **settings, rounds=20)
    offset = np.linspace(-1, 1, len(X))
    calls = [
        lambda rows: model.predict(rows, devices=devices),
        lambda rows: model.predict(rows, offset, raw=True, rounds=range(1, 3), devices=devices),
        lambda rows: model.predict(rows[:0], devices=devices),
        lambda rows: model.leaves(rows, devices=devices),
        lambda rows: model.shap(rows, devices=devices),
        lambda rows: model.shap(rows, offset, devices=devices),
    ]
    array = cupy.asarray(X)
    for call in calls:
        np.testing.assert_array_equal(call(array).get(), call(X))
        tensor = call(torch.tensor(X, device="cuda"))
        assert tensor.is_cuda
        np.testing.assert_array_equal(tensor.cpu().numpy(), call(X))
    foreign = calls[0](Described(array.__cuda_array_interface__))
    np.testing.assert_array_equal(foreign, calls[0](X))


@pytest.mark.gpu
def test_work_that_is_queued_on_the_arrays_stream_comes_first(cupy: Any, torch: Any) -> None:
    X, y = make_rows()
    model = sb.train(X, y, **SETTINGS)
    source = torch.tensor(X, device="cuda")
    stream = torch.cuda.Stream()
    for as_given in (lambda tensor: tensor, cupy.asarray):
        late = torch.zeros_like(source)
        rows = as_given(late)
        model.predict(rows)
        with torch.cuda.stream(stream), cupy.cuda.Stream.from_external(stream):
            torch.cuda._sleep(200_000_000)
            late.copy_(source)
            found = model.predict(rows)
        np.testing.assert_array_equal(cupy.asarray(found).get(), model.predict(X))


@pytest.mark.gpu
def test_estimators_take_and_return_them(cupy: Any) -> None:
    X, y = make_rows()
    expected = sb.Classifier(n_estimators=5).fit(X, y)
    found = sb.Classifier(n_estimators=5).fit(cupy.asarray(X), cupy.asarray(y))
    np.testing.assert_array_equal(found.predict(cupy.asarray(X)).get(), expected.predict(X))
    np.testing.assert_array_equal(
        found.predict_proba(cupy.asarray(X)).get(), expected.predict_proba(X)
    )
