"""Datasets, validation sets, offsets, callbacks, and a user's own functions."""

import pickle
from typing import Any

import numpy as np
import pytest
from sklearn.metrics import mean_absolute_error, roc_auc_score

import shardboost as sb


def squared_error(y: np.ndarray, margin: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return margin - y, np.ones_like(margin)


def test_a_dataset_gives_the_same_models_and_borrows_nothing(X: np.ndarray, y: np.ndarray) -> None:
    expected = sb.cv(X, y, weight=X[:, 3], rounds=4, max_bin=8)
    dataset = sb.Dataset(X, y, weight=X[:, 3], max_bin=8)
    X[:], y[:] = 0, 0
    assert (len(dataset), dataset.features[-1], dataset.max_bin) == (600, "f3", 8)
    np.testing.assert_array_equal(sb.cv(dataset, rounds=4).oof, expected.oof)
    assert pickle.dumps(sb.train(dataset, rounds=4)) == pickle.dumps(expected.model)


def test_a_dataset_is_whole(X: np.ndarray, y: np.ndarray) -> None:
    with pytest.raises(TypeError, match="weight cannot go with a Dataset"):
        sb.train(sb.Dataset(X, y), weight=y)
    with pytest.raises(TypeError, match="y is required"):
        sb.train(X)


def test_each_validation_set_has_a_curve_of_each_metric(X: np.ndarray, y: np.ndarray) -> None:
    sets = [(X[:400], y[:400]), {"X": X[400:], "y": y[400:]}]
    model = sb.train(X[:400], y[:400], valid=sets, metric=["rmse", "mae"], early_stopping_rounds=3)
    assert [list(curves) for curves in model.curves] == [["rmse", "mae"]] * 2
    assert model.rounds == model.curves[1]["mae"].argmin() + 1
    on_training = mean_absolute_error(y[:400], model.predict(X[:400]))
    assert model.curves[0]["mae"][model.rounds - 1] == pytest.approx(on_training, rel=1e-4)


def test_an_offset_is_part_of_every_margin(X: np.ndarray, y: np.ndarray) -> None:
    offset = np.random.default_rng(2).normal(scale=100, size=len(y))
    result = sb.cv(X, y + offset, offset=offset, rounds=40)
    assert result.score == pytest.approx(sb.cv(X, y, rounds=40).score, rel=0.05)
    assert np.std(y + offset - result.oof) < 3
    assert np.std(y + offset - result.fold_models.predict(X, offset=offset)) < 3


def test_lists_and_maps_are_parameters(X: np.ndarray, y: np.ndarray) -> None:
    model = sb.train(
        X,
        y,
        rounds=2,
        objective="reg:quantileerror",
        quantile_alpha=np.array([0.1, 0.9]),
        monotone_constraints={0: 1, "f1": -1},
        interaction_constraints=[{0, 1}, (2, 3)],
    )
    assert model.parameters["quantile_alpha"] == [0.1, 0.9]
    assert pickle.dumps(sb.train(X, y, **model.parameters)) == pickle.dumps(model)


@pytest.mark.parametrize("devices", ["cpu", "cpu,cpu,cpu"])
def test_a_function_can_be_the_objective(X: np.ndarray, thirds: np.ndarray, devices: str) -> None:
    def logistic(y: np.ndarray, margin: np.ndarray, rows: np.ndarray) -> Any:
        np.testing.assert_array_equal(y, thirds[rows] > 0)
        probability = 1 / (1 + np.exp(-margin))
        return probability - y, probability * (1 - probability)

    own = sb.Objective(logistic, like="binary:logistic")
    result = sb.cv(X, thirds > 0, objective=own, rounds=20, devices=devices)
    assert result.score == pytest.approx(sb.cv(X, thirds > 0, rounds=20).score, rel=0.05)


def test_a_bare_function_predicts_its_margin(X: np.ndarray, y: np.ndarray) -> None:
    model = sb.train(X, y, objective=squared_error)
    assert np.std(pickle.loads(pickle.dumps(model)).predict(X) - y) < 1


def test_a_function_can_be_the_metric(X: np.ndarray, y: np.ndarray) -> None:
    result = sb.cv(
        X, y > -9, weight=X[:, 2], metric=["auc", roc_auc_score], rounds=8, early_stopping_rounds=2
    )
    assert (result.metric, result.higher_is_better) == ("roc_auc_score", True)
    assert result.best_round == result.curve.argmax() + 1
    np.testing.assert_allclose(result.fold_curves, result.metrics["auc"].fold_curves, atol=1e-3)


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"objective": lambda y, margin: margin}, TypeError, "a pair"),
        ({"objective": lambda y, margin: (margin, 1)}, ValueError, "shapes"),
        ({"objective": lambda y, margin: 1 / 0, "devices": "cpu,cpu"}, ZeroDivisionError, "zero"),
        ({"metric": lambda y, prediction: 0}, ValueError, "higher_is_better"),
        ({"metric": sb.Metric(lambda y, prediction: 1 / 0, True)}, ZeroDivisionError, "zero"),
        ({"callbacks": [lambda progress: 1 / 0]}, ZeroDivisionError, "zero"),
    ],
)
def test_faults_in_a_users_function_reach_the_caller(
    X: np.ndarray, y: np.ndarray, options: dict[str, Any], error: type[Exception], message: str
) -> None:
    with pytest.raises(error, match=message):
        sb.cv(X, y, rounds=2, **options)


def test_callbacks_see_every_round(X: np.ndarray, y: np.ndarray) -> None:
    seen: list[sb.Progress] = []
    result = sb.cv(X, y, rounds=20, callbacks=[seen.append])
    folds = [(progress.round, progress.score) for progress in seen if progress.stage == "folds"]
    assert folds == list(enumerate(result.curve, 1))
    assert seen[-1][:3] == ("refit", 20, 20)


def test_a_bar_is_drawn_on_request_and_cleared(
    X: np.ndarray, y: np.ndarray, capsys: pytest.CaptureFixture[str]
) -> None:
    sb.train(X, y, rounds=2)
    assert capsys.readouterr().err == ""
    sb.train(X, y, rounds=2, progress=True)
    *drawn, last, end = capsys.readouterr().err.split("\r")
    assert "round 1/2" in drawn[1]
    assert (last.strip(), end) == ("", "")


def test_going_on_from_a_model_gives_that_of_one_longer_run() -> None:
    X = np.random.default_rng(0).normal(size=(300, 9))
    y = X[:, 0] * X[:, 1] > 0
    first = sb.train(X, y, rounds=3)
    longer = sb.train(X, y, rounds=4, init_model=first)
    assert first.rounds == 3
    np.testing.assert_array_equal(longer.predict(X), sb.train(X, y, rounds=7).predict(X))
    with pytest.raises(TypeError, match="must be a Model"):
        sb.train(X, y, init_model="model.json")


def test_a_callback_can_stop_a_run_and_keep_its_result(X: np.ndarray, y: np.ndarray) -> None:
    def stop(progress: sb.Progress) -> None:
        if progress.round >= 3:
            raise sb.StopTraining

    settings = {"learning_rate": 0.3, "max_depth": 3}
    stopped = sb.train(X, y, rounds=50, callbacks=[stop], **settings)
    np.testing.assert_array_equal(
        stopped.predict(X), sb.train(X, y, rounds=3, **settings).predict(X)
    )
    result = sb.cv(X, y, rounds=50, callbacks=[stop], **settings)
    np.testing.assert_array_equal(result.oof, sb.cv(X, y, rounds=3, **settings).oof)
    assert result.best_round == result.model.rounds == 3
    assert 3 <= len(sb.tune(X, y, trials=99, rounds=5, callbacks=[stop]).trials) < 99
