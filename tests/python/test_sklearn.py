import subprocess
import sys
from typing import Any

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import sklearn
from joblib import Parallel, delayed
from sklearn.metrics import ndcg_score
from sklearn.model_selection import GridSearchCV, GroupKFold
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import shardboost as sb
from shardboost import _native

WEIGHTS_ARE_RELATIVE = {
    "check_sample_weight_equivalence_on_dense_data": "weights count relative to their mean",
    "check_sample_weight_equivalence_on_sparse_data": "weights count relative to their mean",
}


class RankerOfSingleRows(sb.Ranker):
    """The checks give no queries, and labels and weights that no larger query could have."""

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> sb.Ranker:
        rows = 0 if y is None else len(np.asarray(y))
        return super().fit(X, y, sample_weight, qid=np.arange(rows))

    def score(self, X: Any, y: Any) -> float:
        return super().score(X, y, qid=np.zeros(len(y)))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.positive_only = True
        return tags


@parametrize_with_checks(
    [
        sb.Classifier(n_estimators=30),
        sb.Regressor(n_estimators=30),
        RankerOfSingleRows(n_estimators=2),
    ],
    expected_failed_checks=lambda _: WEIGHTS_ARE_RELATIVE,
)
def test_scikit_learns_own_checks(estimator: Any, check: Any) -> None:
    check(estimator)


def test_importing_the_package_imports_nothing_optional() -> None:
    optional = {"matplotlib", "pandas", "polars", "pyarrow", "scipy", "sklearn"}
    code = f"import sys, shardboost; assert not {optional} & set(sys.modules)"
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
        n_estimators=9, subsample=0.7, random_state=3, tree_method="hist", missing=np.nan, n_jobs=-1
    )
    model = sb.train(frame, labels, rounds=9, subsample=0.7, seed=3)
    np.testing.assert_array_equal(
        estimator.fit(frame, labels).predict_proba(frame), model.predict(frame)
    )
    assert estimator.score(frame, labels) > 0.9
    assert estimator.feature_importances_.argmax() == 1


def test_all_of_xgboosts_arguments_are_taken(X: np.ndarray, y: np.ndarray) -> None:
    import xgboost

    arguments = xgboost.XGBRegressor(n_estimators=2).get_params()
    assert sb.Regressor(**arguments).fit(X, y).feature_importances_.argmax() == 1


def test_counts_are_a_quantity_to_a_regressor(X: np.ndarray, thirds: np.ndarray) -> None:
    assert sb.Regressor().fit(X, thirds).score(X, thirds) > 0.9


@pytest.mark.parametrize(
    "labels",
    [
        ["a", np.nan, "b"] * 200,
        pa.chunked_array([pa.array(["a", None, "b"] * 200).dictionary_encode()]),
    ],
    ids=["list", "dictionary"],
)
def test_a_missing_label_is_no_class(X: np.ndarray, labels: Any) -> None:
    with pytest.raises(ValueError, match=r"row 1: .* is missing"):
        sb.Classifier(n_estimators=1).fit(X, labels)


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


@pytest.mark.parametrize("library", [pd.DataFrame, pl.DataFrame])
def test_a_ranker_is_searched_by_its_column_of_queries(
    X: np.ndarray, thirds: np.ndarray, library: Any
) -> None:
    queries = np.arange(600) // 20
    frame = library({"a": X[:, 0], "qid": queries, "b": X[:, 1]})
    search = GridSearchCV(sb.Ranker(max_depth=1), {"n_estimators": [1, 20]}, cv=GroupKFold(2))
    ranker = search.fit(frame, thirds, groups=queries).best_estimator_
    assert ranker.model_.feature_names == ["a", "b"]
    assert ranker.n_estimators == 20
    ranker.set_params(eval_metric="ndcg").fit(frame, thirds, eval_set=[(frame, thirds)])
    logged = ranker.evals_result()["validation_0"]["ndcg"][ranker.best_iteration]
    assert ranker.score(frame, thirds) == pytest.approx(logged, abs=0.005)  # Ties differ.


def test_a_ranker_scores_rows_in_any_order(X: np.ndarray, thirds: np.ndarray) -> None:
    queries, order = np.arange(600) // 20, np.random.default_rng(0).permutation(600)
    ranker = sb.Ranker(n_estimators=1, max_depth=1).fit(X, thirds, qid=queries)
    shuffled = ranker.score(X[order], thirds[order], queries[order])
    assert shuffled == pytest.approx(ranker.score(X, thirds, queries))


def test_a_pipeline_transforms_the_rows_to_stop_by(X: np.ndarray, y: np.ndarray) -> None:
    with sklearn.config_context(enable_metadata_routing=True):
        regressor = sb.Regressor(early_stopping_rounds=3).set_fit_request(X_val=True, y_val=True)
        steps = [("scale", StandardScaler()), ("trees", regressor)]
        pipeline = Pipeline(steps, transform_input=["X_val"])
        pipeline.fit(X[:400], y[:400], X_val=X[400:], y_val=y[400:])
    error = np.sqrt(np.mean((pipeline.predict(X[400:]) - y[400:]) ** 2))
    assert regressor.model_.curve.min() == pytest.approx(error, rel=1e-4)


def test_groups_stay_together_in_the_folds_to_stop_by(X: np.ndarray, y: np.ndarray) -> None:
    regressor = sb.Regressor(early_stopping_rounds=2, n_estimators=5).fit(X, y, groups=X[:, 3])
    assert len(set(zip(X[:, 3], regressor.cv_result_.fold_ids, strict=True))) == 20


def test_joblib_runs_fits_in_other_processes(X: np.ndarray, y: np.ndarray) -> None:
    # The arrays reach the workers as read-only memory maps, and the models come back pickled.
    fits = (delayed(sb.train)(X, y, rounds=rounds, threads=1) for rounds in (2, 3))
    models = Parallel(n_jobs=2, max_nbytes=0)(fits)
    np.testing.assert_array_equal(models[1].predict(X), sb.train(X, y, rounds=3).predict(X))


@pytest.mark.parametrize(
    "argument", [{"booster": "dart"}, {"missing": 0}, {"tree_method": "exact"}]
)
def test_what_xgboost_does_otherwise_is_refused(
    X: np.ndarray, y: np.ndarray, argument: Any
) -> None:
    with pytest.raises(ValueError, match="can only be"):
        sb.Regressor(**argument).fit(X, y)
