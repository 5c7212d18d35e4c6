import logging
import pickle
from typing import Any

import numpy as np
import pytest

import shardboost as sb


def rmse(y: np.ndarray, prediction: np.ndarray) -> float:
    return float(np.sqrt(np.mean((y - prediction) ** 2)))


def test_regression_learns(X: np.ndarray, y: np.ndarray) -> None:
    model = sb.train(X[:500], y[:500], rounds=80)
    prediction = model.predict(X[500:])
    assert (prediction.shape, prediction.dtype) == ((100,), np.float64)
    assert rmse(y[500:], prediction) < 0.2 * y.std()
    assert (model.objective, model.rounds, model.classes) == ("reg:squarederror", 80, None)


@pytest.mark.parametrize("objective", ["binary:logistic", "multi:softprob"])
def test_two_classes_give_the_probability_of_the_last(
    X: np.ndarray, y: np.ndarray, objective: str
) -> None:
    probability = sb.train(X, y > -9, objective=objective, rounds=30).predict(X)
    assert probability.shape == y.shape
    assert np.mean((probability > 0.5) == (y > -9)) > 0.95


def test_probabilities_are_the_softmax_of_the_margins(X: np.ndarray, thirds: np.ndarray) -> None:
    model = sb.train(X, thirds, objective="multi:softprob", rounds=30)
    probabilities, odds = model.predict(X), np.exp(model.predict(X, raw=True))
    assert probabilities.shape == (len(X), 3)
    np.testing.assert_allclose(probabilities, odds / odds.sum(axis=1, keepdims=True), rtol=1e-5)
    assert np.mean(probabilities.argmax(axis=1) == thirds) > 0.95


def test_rows_of_weight_zero_do_not_count(X: np.ndarray, y: np.ndarray) -> None:
    weight = np.arange(len(y)) % 2
    spoilt = np.where(weight == 0, 1000, y)
    models = [sb.train(X, labels, weight=weight, rounds=5) for labels in (y, spoilt)]
    np.testing.assert_array_equal(models[0].predict(X), models[1].predict(X))


def test_early_stopping_keeps_the_best_round(X: np.ndarray, y: np.ndarray) -> None:
    model = sb.train(X[:400], y[:400], valid=(X[400:], y[400:]), early_stopping_rounds=5)
    assert model.rounds == model.curve.argmin() + 1 == len(model.curve) - 5
    assert model.curve.min() == pytest.approx(rmse(y[400:], model.predict(X[400:])), rel=1e-4)


def test_validation_weights_count(X: np.ndarray, y: np.ndarray) -> None:
    model = sb.train(X, y, valid=(X, y, np.arange(len(y)) < 50), rounds=5)
    assert model.curve[-1] == pytest.approx(rmse(y[:50], model.predict(X[:50])), rel=1e-4)


def test_cv_is_consistent_with_itself(X: np.ndarray, y: np.ndarray) -> None:
    result = sb.cv(X, y, folds=3, early_stopping_rounds=5)
    assert result.metric == "rmse"
    assert result.score == pytest.approx(rmse(y, result.oof), rel=1e-4)
    assert result.curve.argmin() + 1 == result.best_round == result.model.rounds
    assert np.bincount(result.fold_ids).tolist() == [200, 200, 200]
    for fold, (model, score) in enumerate(zip(result.fold_models, result.fold_scores, strict=True)):
        held_out = result.fold_ids == fold
        np.testing.assert_array_equal(model.predict(X[held_out]), result.oof[held_out])
        assert score == pytest.approx(rmse(y[held_out], result.oof[held_out]), rel=1e-4)


def test_cv_of_classes_without_refit(X: np.ndarray, thirds: np.ndarray) -> None:
    result = sb.cv(X, np.array(["a", "b", "c"])[thirds], rounds=4, refit=False)
    assert (result.model, result.best_round, result.oof.shape) == (None, 4, (len(X), 3))
    assert pickle.loads(pickle.dumps(result)).fold_models[4].classes.tolist() == ["a", "b", "c"]


def test_parameters_reach_the_model_and_come_back(X: np.ndarray, y: np.ndarray) -> None:
    model = sb.train(X, y, rounds=np.int64(3), eta=np.float32(0.3), max_depth=None, seed=2**63)
    parameters = model.parameters
    assert [parameters[name] for name in ("rounds", "learning_rate", "seed")] == [3, 0.3, 2**63]
    assert parameters["max_depth"] == sb.train(X, y, rounds=1).parameters["max_depth"]
    assert pickle.dumps(sb.train(X, y, **parameters)) == pickle.dumps(model)


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"max_dept": 3}, ValueError, "max_depth"),
        ({"max_dept": None}, ValueError, "max_depth"),
        ({"max_depth": 2.5}, ValueError, "max_depth"),
        ({"rounds": True}, ValueError, "rounds"),
        ({"eta": 0.1, "learning_rate": 0.1}, ValueError, "same parameter"),
        ({"devices": "cuda:999"}, ValueError, "cuda:999"),
        ({"device": "cpu"}, ValueError, 'mean "devices"'),
        ({"devices": ["cpu"]}, TypeError, "devices must be text"),
        ({"threads": -1}, ValueError, "threads"),
        ({"threads": 1.5}, TypeError, "threads"),
        ({"folds": 1}, ValueError, "folds"),
    ],
)
def test_bad_arguments_are_named(
    X: np.ndarray, y: np.ndarray, arguments: dict[str, Any], error: type[Exception], message: str
) -> None:
    with pytest.raises(error, match=message):
        sb.cv(X, y, **arguments)


def test_valid_must_be_a_pair_or_triple(X: np.ndarray, y: np.ndarray) -> None:
    with pytest.raises(TypeError, match="valid must be"):
        sb.train(X, y, valid=(X,))


def test_warnings_point_at_the_caller(X: np.ndarray) -> None:
    with pytest.warns(UserWarning, match="rare") as caught:
        sb.cv(X, ["a", "b"] * 299 + ["rare"] * 2, rounds=2)
    assert caught[0].filename == __file__


@pytest.mark.filterwarnings("error")
def test_a_warning_made_an_error_ends_the_fit(X: np.ndarray) -> None:
    with pytest.raises(UserWarning, match="rare"):
        sb.cv(X, ["a", "b"] * 299 + ["rare"] * 2, rounds=2)


def test_notes_are_logged(X: np.ndarray, y: np.ndarray, caplog: pytest.LogCaptureFixture) -> None:
    with caplog.at_level(logging.INFO, logger="shardboost"):
        sb.train(X, y, rounds=1)
    assert "reg:squarederror" in caplog.text


@pytest.mark.parametrize(
    "devices", ["cpu", "cpu,cpu,cpu", pytest.param("cuda:0", marks=pytest.mark.gpu)]
)
def test_devices_change_nothing(X: np.ndarray, y: np.ndarray, devices: str) -> None:
    expected = sb.train(X, y, rounds=5, devices="cpu", threads=1)
    model = sb.train(X, y, rounds=5, devices=devices)
    assert pickle.dumps(model) == pickle.dumps(expected)
    np.testing.assert_array_equal(model.predict(X, devices=devices), expected.predict(X, threads=1))


def test_xgboosts_usual_settings_are_taken_or_answered() -> None:
    X = np.arange(200.0).reshape(-1, 1) % 7
    y = np.random.default_rng(0).normal(size=200)
    usual: dict[str, Any] = {"tree_method": "hist", "booster": "gbtree", "verbosity": 0}
    expected = sb.train(X, y, rounds=2).predict(X)
    np.testing.assert_array_equal(sb.train(X, y, rounds=2, **usual).predict(X), expected)
    for name, answer in {
        "booster": "can only be gbtree",
        "num_class": "those of the labels",
        "feature_fraction": "colsample_bytree",
    }.items():
        with pytest.raises(ValueError, match=answer):
            sb.train(X, y, **{name: 1})
