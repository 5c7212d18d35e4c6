import pickle
import runpy
from pathlib import Path
from typing import Any

import numpy as np
import pytest

import shardboost as sb

QUICK = {"folds": 3, "rounds": 15}


def test_the_search_starts_with_cv_and_its_best_can_be_trained_again(
    X: np.ndarray, y: np.ndarray
) -> None:
    best = sb.tune(X, y, trials=6, max_depth=2, **QUICK)
    assert [trial.number for trial in best.trials] == list(range(6))
    assert best.trials[0].score == sb.cv(X, y, max_depth=2, **QUICK).score
    assert best.score == best.trials[best.best_trial].score <= best.trials[0].score
    assert "max_depth" not in best.space
    assert pickle.dumps(sb.train(X, y, **best.params)) == pickle.dumps(best.model)
    assert pickle.loads(pickle.dumps(best)).params == best.params


def test_trials_stay_in_the_users_space(X: np.ndarray, y: np.ndarray) -> None:
    space = {"max_depth": [1, 3], "eta": (0.2, 0.5, "log"), "min_child_samples": (2, 9)}
    for trial in sb.tune(sb.Dataset(X, y), trials=8, space=space, **QUICK).trials[1:]:
        assert trial.params.keys() == {"max_depth", "learning_rate", "min_child_samples"}
        assert trial.params["max_depth"] in (1, 3)
        assert 0.2 <= trial.params["learning_rate"] <= 0.5
        assert trial.params["min_child_samples"] in range(2, 10)


def test_an_interrupted_search_resumes(X: np.ndarray, y: np.ndarray, tmp_path: Path) -> None:
    def interrupt(progress: sb.Progress) -> None:
        if progress.stage == "trials" and progress.round > 1:
            raise KeyboardInterrupt

    journal = tmp_path / "journal"
    with pytest.raises(KeyboardInterrupt):
        sb.tune(X, y, trials=20, journal=journal, callbacks=[interrupt], **QUICK)
    recorded = journal.read_bytes()
    resumed = sb.tune(X, y, trials=20, journal=journal, **QUICK)
    assert recorded
    assert journal.read_bytes().startswith(recorded)
    assert repr(resumed.trials) == repr(sb.tune(X, y, trials=20, **QUICK).trials)


def test_the_best_parameters_keep_the_users_functions(X: np.ndarray, y: np.ndarray) -> None:
    metric = sb.Metric(lambda y, prediction: -np.abs(y - prediction).max(), higher_is_better=True)
    best = sb.tune(X, y, trials=3, metric=metric, **QUICK)
    assert best.params["metric"] is metric
    assert best.score == max(trial.score for trial in best.trials)


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"trials": 0}, ValueError, "trial"),
        ({"seconds": -1}, ValueError, "second|time"),
        ({"space": {}}, ValueError, "space is empty"),
        ({"space": {"max_dept": [2]}}, ValueError, "max_depth"),
        ({"space": {"max_depth": (2, 4, 6)}}, TypeError, "or a list"),
        ({"space": {"subsample": (0.5, 2)}}, ValueError, "subsample"),
    ],
)
def test_bad_searches_are_refused(
    X: np.ndarray, y: np.ndarray, options: dict[str, Any], error: type[Exception], message: str
) -> None:
    with pytest.raises(error, match=message):
        sb.tune(X, y, **options)


def test_the_optuna_example_learns() -> None:
    example = runpy.run_path(str(Path(__file__).parents[2] / "examples/optuna_search.py"))
    assert example["study"].best_value < 0.5
    assert example["model"].parameters.items() >= example["study"].best_params.items()
