"""Times each objective, and scoring by AUC, beside XGBoost if it is installed."""

import argparse
import importlib.util
import time
from typing import Any

import numpy as np

import shardboost as sb

COLUMNS = 28
QUERY_ROWS = 100
LEVELS = [0.1, 0.5, 0.9]

Case = tuple[np.ndarray, dict[str, Any]]


def make_cases(X: np.ndarray, rng: np.random.Generator) -> dict[str, Case]:
    signal = np.sin(3 * X[:, 0] * X[:, 1]) + X[:, 2] * (X[:, 3] > 0.5) + X[:, 4:12].mean(1) - 1
    skewed = signal + rng.lognormal(-1, 1, len(X))
    counts = rng.poisson(np.exp(signal))
    amounts = rng.gamma(3, np.exp(signal))
    relevance = np.digitize(signal + rng.normal(0, 0.5, len(X)), [0.5, 1, 1.5])
    cases: dict[str, Case] = {
        "reg:squarederror": (skewed, {"eval_metric": "rmse"}),
        "reg:absoluteerror": (skewed, {"eval_metric": "mae"}),
        "reg:pseudohubererror": (skewed, {"eval_metric": "mphe", "huber_slope": 1}),
        "reg:quantileerror": (skewed, {"eval_metric": "quantile", "quantile_alpha": LEVELS}),
        "reg:logistic": (counts / (1 + counts), {"eval_metric": "logloss"}),
        "count:poisson": (counts, {"eval_metric": "poisson-nloglik"}),
        "reg:gamma": (amounts, {"eval_metric": "gamma-deviance"}),
        "reg:tweedie": (counts * amounts, {"eval_metric": "tweedie-nloglik@1.5"}),
        "rank:ndcg": (relevance, {"eval_metric": "ndcg@10"}),
        "rank:pairwise": (relevance, {"eval_metric": "ndcg@10"}),
        "binary:logistic": (counts > 1, {"eval_metric": "auc"}),
    }
    return {name: (y.astype(np.float32), own) for name, (y, own) in cases.items()}


def fit_ours(train: dict[str, Any], test: dict[str, Any], rounds: int, **parameters: Any) -> float:
    parameters["devices"] = parameters.pop("device")
    return float(sb.train(**train, valid=test, rounds=rounds, **parameters).curve[-1])


def fit_xgboost(
    train: dict[str, Any], test: dict[str, Any], rounds: int, **parameters: Any
) -> float:
    import xgboost as xgb

    matrix = xgb.QuantileDMatrix(train["X"], train["y"], qid=train["query"])
    held_out = xgb.QuantileDMatrix(test["X"], test["y"], qid=test["query"], ref=matrix)
    curves: Any = {}
    xgb.train(
        parameters,
        matrix,
        rounds,
        evals=[(held_out, "test")],
        evals_result=curves,
        verbose_eval=False,
    )
    return float(curves["test"][parameters["eval_metric"]][-1])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=500_000, help="a fifth of them are held out")
    parser.add_argument("--rounds", type=int, default=100)
    parser.add_argument("--device", default="cpu")
    parser.add_argument("objectives", nargs="*")
    arguments = parser.parse_args()

    rng = np.random.default_rng(0)
    X = rng.random((arguments.rows, COLUMNS), np.float32)
    query = np.arange(len(X)) // QUERY_ROWS
    cut = len(X) // QUERY_ROWS * 4 // 5 * QUERY_ROWS
    fits = [fit_ours] + ([fit_xgboost] if importlib.util.find_spec("xgboost") else [])
    trees = {"max_depth": 6, "learning_rate": 0.1, "reg_lambda": 1, "min_child_weight": 1}
    print("| Objective | Metric | Seconds | Score | XGBoost's seconds | XGBoost's score |")
    for objective, (y, own) in make_cases(X, rng).items():
        if arguments.objectives and objective not in arguments.objectives:
            continue
        train, test = (
            {"X": X[part], "y": y[part], "query": query[part] if "rank" in objective else None}
            for part in (slice(cut), slice(cut, None))
        )
        parameters = trees | own | {"objective": objective, "device": arguments.device}
        cells = [f"`{objective}`", f"`{own['eval_metric']}`"]
        for fit in fits:
            fit(test, test, 1, **parameters)
            start = time.perf_counter()
            score = fit(train, test, arguments.rounds, **parameters)
            cells += [f"{time.perf_counter() - start:.3f}", f"{score:.4f}"]
        print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
