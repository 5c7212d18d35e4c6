import subprocess
import sys
from typing import Any

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import ndcg_score
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import shardboost as sb
from shardboost import _native

WEIGHTS_ARE_RELATIVE = {
    "check_sample_weight_equivalence_on_dense_data": "weights count relative to their mean",
}


@parametrize_with_checks(
    [sb.Classifier(n_estimators=30), sb.Regressor(n_estimators=30)],
    expected_failed_checks=lambda _: WEIGHTS_ARE_RELATIVE,
)
def test_scikit_learns_own_checks(estimator: Any, check: Any) -> None:
    check(estimator)


def test_importing_the_package_imports_nothing_optional() -> None:
    code = "import sys, shardboost; assert not {'sklearn', 'matplotlib', 'pandas'} & {*sys.modules}"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_every_parameter_is_an_argument() -> None:
    arguments = sb.Regressor().get_params().keys()
    assert [
        info.name
        for info in _native.parameter_table()
        if not arguments & {info.name, *info.aliases}
    ] == []


def test_xgboosts_arguments_give_the_model_of_train(X: np.ndarray, thirds: np.ndarray) -> None:
    frame = pd.DataFrame(X, columns=list("abcd")).astype({"d": str})
    labels = np.array(["low", "mid", "high"])[thirds]
    estimator = sb.Classifier(
        n_estimators=9, subsample=0.7, random_state=3, tree_method="hist", n_jobs=-1
    )
    model = sb.train(frame, labels, rounds=9, subsample=0.7, seed=3)
    np.testing.assert_array_equal(
        estimator.fit(frame, labels).predict_proba(frame), model.predict(frame)
    )
    assert estimator.score(frame, labels) > 0.9
    assert estimator.feature_importances_.argmax() == 1


def test_counts_are_a_quantity_to_a_regressor(X: np.ndarray, thirds: np.ndarray) -> None:
    assert sb.Regressor().fit(X, thirds).score(X, thirds) > 0.9


def test_early_stopping_by_an_eval_set(X: np.ndarray, y: np.ndarray) -> None:
    estimator = sb.Regressor(early_stopping_rounds=3).fit(
        X[:400], y[:400], eval_set=[(X[400:], y[400:])]
    )
    assert estimator.best_iteration == estimator.evals_result()["validation_0"]["rmse"].argmin()


def test_early_stopping_in_a_pipeline_in_a_parallel_grid_search(
    X: np.ndarray, y: np.ndarray
) -> None:
    pipeline = make_pipeline(
        StandardScaler(), sb.Regressor(early_stopping_rounds=3, folds=3, n_jobs=1)
    )
    search = GridSearchCV(pipeline, {"regressor__max_depth": [1, 3]}, cv=2, n_jobs=2).fit(X, y)
    best = search.best_estimator_[-1]
    assert best.model_.rounds == best.cv_result_.curve.argmin() + 1
    assert search.best_score_ > 0.95


def test_a_ranker_takes_query_ids_or_sizes(X: np.ndarray, thirds: np.ndarray) -> None:
    ranker = sb.Ranker(n_estimators=20)
    scores = ranker.fit(X, thirds, qid=np.arange(600) // 20).predict(X)
    assert ndcg_score(thirds.reshape(30, 20), scores.reshape(30, 20)) > 0.98
    ranker.fit(X, thirds, group=[20] * 30, eval_set=[(X, thirds)], eval_group=[[20] * 30])
    np.testing.assert_array_equal(ranker.predict(X), scores)
    with pytest.raises(ValueError, match="one of qid and group"):
        ranker.fit(X, thirds)
