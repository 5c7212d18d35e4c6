"""Each logged score is what scikit-learn, XGBoost or the definition gives for the predictions."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pytest
import xgboost as xgb
from scipy.special import gammaln
from sklearn import metrics

import shardboost as sb

ROWS = 1500
RNG = np.random.default_rng(0)
# Few distinct values and small trees, so that many predictions tie.
X = RNG.integers(0, 6, (ROWS, 4)).astype(np.float64)
SIGNAL = np.sin(X[:, 0]) + X[:, 1] * X[:, 2] / 12 + RNG.normal(0, 0.5, ROWS)
WEIGHT = RNG.uniform(0.1, 9, ROWS) * (RNG.random(ROWS) > 0.1)
OFFSET = RNG.uniform(0, 0.5, ROWS).round(1)
QUERY = np.sort(RNG.integers(0, 90, ROWS))
TARGETS = {
    "reg:squarederror": 1000 + 30 * SIGNAL,
    "reg:gamma": 1e7 * np.exp(SIGNAL),
    "count:poisson": RNG.poisson(np.exp(SIGNAL / 2)),
    "binary:logistic": SIGNAL > 0.8,
    "multi:softprob": np.digitize(SIGNAL, [0, 0.7, 1.8]),
}
RELEVANCE = np.digitize(SIGNAL, [1.3, 1.8, 2.3])
SMALL: dict[str, Any] = {"rounds": 4, "max_depth": 3, "learning_rate": 0.3}

Reference = Callable[..., float]


def mean_of(loss: Callable[[np.ndarray, np.ndarray], np.ndarray]) -> Reference:
    return lambda y, p, sample_weight: float(np.average(loss(y, p), weights=sample_weight))


def integrated_precision(y: np.ndarray, p: np.ndarray, sample_weight: np.ndarray) -> float:
    """The rows of a tie come in evenly mixed."""
    group = np.unique(-p, return_inverse=True)[1]
    hits, seen = np.bincount(group, sample_weight * y), np.bincount(group, sample_weight)
    hits, seen = hits[seen > 0, None], seen[seen > 0, None]
    left = (np.arange(2000) + 0.5) / 2000
    precision = (hits.cumsum(0) - left * hits) / (seen.cumsum(0) - left * seen)
    return float(np.average(precision.mean(1), weights=hits[:, 0]))


def by_prevalence(area: Reference) -> Reference:
    def score(y: np.ndarray, p: np.ndarray, sample_weight: np.ndarray) -> float:
        areas = [area(y == k, p[:, k], sample_weight=sample_weight) for k in range(p.shape[1])]
        return float(np.average(areas, weights=np.bincount(y, sample_weight)))

    return score


POSITIVE: dict[str, Reference] = {
    "rmse": metrics.root_mean_squared_error,
    "rmsle": metrics.root_mean_squared_log_error,
    "mae": metrics.mean_absolute_error,
    "mape": metrics.mean_absolute_percentage_error,
    "mphe": mean_of(lambda y, p: np.hypot(1, p - y) - 1),
    "quantile": metrics.mean_pinball_loss,
    "poisson-deviance": metrics.mean_poisson_deviance,
    "gamma-deviance": metrics.mean_gamma_deviance,
    "tweedie-deviance@1.2": partial(metrics.mean_tweedie_deviance, power=1.2),
    "gamma-nloglik": mean_of(lambda y, p: y / p + np.log(p)),
}
REFERENCES: dict[str, dict[str, Reference]] = {
    "reg:squarederror": POSITIVE,
    "reg:gamma": POSITIVE,
    "count:poisson": {
        "poisson-deviance": metrics.mean_poisson_deviance,
        "tweedie-deviance": partial(metrics.mean_tweedie_deviance, power=1.5),
        "poisson-nloglik": mean_of(lambda y, p: gammaln(y + 1) + p - y * np.log(p)),
        "tweedie-nloglik@1.5": mean_of(lambda y, p: 2 * y / np.sqrt(p) + 2 * np.sqrt(p)),
    },
    "binary:logistic": {
        "logloss": metrics.log_loss,
        "rmse": metrics.root_mean_squared_error,
        "error": mean_of(lambda y, p: (p > 0.5) != y),
        "error@0.3": mean_of(lambda y, p: (p > 0.3) != y),
        "auc": metrics.roc_auc_score,
        "aucpr": integrated_precision,
    },
    "multi:softprob": {
        "mlogloss": metrics.log_loss,
        "merror": mean_of(lambda y, p: p.argmax(1) != y),
        "auc": partial(metrics.roc_auc_score, multi_class="ovr", average="weighted"),
        "aucpr": by_prevalence(integrated_precision),
    },
}


@pytest.mark.parametrize("plain", [True, False])
@pytest.mark.parametrize("objective", REFERENCES)
def test_pooled_and_fold_scores(objective: str, plain: bool) -> None:
    y, folds = TARGETS[objective], np.arange(ROWS) % 3
    weight = np.ones(ROWS) if plain else WEIGHT
    offset = None if plain or objective == "multi:softprob" else OFFSET
    for metric, reference in REFERENCES[objective].items():
        splits = [(np.flatnonzero(folds != k), np.flatnonzero(folds == k)) for k in range(3)]
        result = sb.cv(
            X, y, weight=weight, offset=offset, folds=splits, refit=False,
            objective=objective, metric=metric, **SMALL,
        )  # fmt: skip
        parts = [np.arange(ROWS)] + [test for _, test in splits]
        expected = [reference(y[p], result.oof[p], sample_weight=weight[p]) for p in parts]
        assert [result.score, *result.fold_scores] == pytest.approx(expected, rel=2e-5), metric


def test_several_quantiles_are_averaged() -> None:
    levels = [0.48, 0.5, 0.9]
    result = sb.cv(X, SIGNAL, objective="reg:quantileerror", quantile_alpha=levels, rounds=30)
    losses = [
        metrics.mean_pinball_loss(SIGNAL, result.oof[:, k], alpha=level)
        for k, level in enumerate(levels)
    ]
    assert result.score == pytest.approx(np.mean(losses), rel=1e-6)


@pytest.mark.parametrize("metric", ["ndcg", "ndcg@3", "ndcg@5-", "map", "map@3", "map@5-"])
@pytest.mark.parametrize("objective", ["rank:ndcg", "reg:squarederror"])
def test_ranking_scores_are_those_of_xgboost(objective: str, metric: str) -> None:
    y = RELEVANCE if "ndcg" in metric else (RELEVANCE > 1) * 1
    # XGBoost does not weigh the 1 that a query with no relevant row adds to NDCG.
    weight = 1.0 + np.arange(90) % 4 * (metric not in ("ndcg", "ndcg@3"))
    rows = {"X": X, "y": y, "query": QUERY, "weight": weight[QUERY]}
    model = sb.train(**rows, valid=rows, objective=objective, metric=metric, **SMALL)

    matrix = xgb.DMatrix(X, y, qid=QUERY, weight=weight, base_margin=model.predict(X))
    theirs = xgb.train({"objective": "rank:pairwise", "eval_metric": metric}, matrix, 0)
    assert model.curve[-1] == pytest.approx(float(theirs.eval(matrix).split(":")[-1]), rel=1e-6)


def test_a_higher_score_stops_a_run_at_its_peak() -> None:
    result = sb.cv(X, TARGETS["binary:logistic"], metric=["logloss", "auc"], refit=False)
    assert result.metric == "auc"
    assert result.score == max(result.curve) > 0.8


@pytest.mark.parametrize(
    ("y", "metric", "message"),
    [
        (SIGNAL, "auc", "auc does not suit the objective reg:squarederror"),
        (SIGNAL > 0, "mlogloss", "such as logloss"),
        (SIGNAL, "poisson-deviance", r"row \d+: .* needs targets of 0 or more"),
        (SIGNAL, "ndcg@3", "needs a query"),
    ],
)
def test_a_metric_that_cannot_score_is_refused(y: np.ndarray, metric: str, message: str) -> None:
    with pytest.raises(ValueError, match=message):
        sb.cv(X, y, metric=metric)


def test_auc_needs_two_classes_to_validate_on() -> None:
    with pytest.raises(ValueError, match="the validation data has one"):
        sb.train(X, SIGNAL > 0, valid=(X[SIGNAL > 0], SIGNAL[SIGNAL > 0] > 0), metric="auc")
