"""Held-out loss on real tables with no tuning; prints a JSON line for each table and contender.

FOLDER has CSV files and an index.json that lists, for each, "file", "target", "task" (binary,
multiclass, regression, count or rank), the "categorical" columns, those to "drop", and any
"exposure" or ranking "group". A peer runs with its defaults, and "stopped": with rounds chosen on a
fifth of the training rows, and then refitted on all of them.
"""

import argparse
import json
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn import metrics

MAX_ROUNDS = 3000
PATIENCE = 50


@dataclass(frozen=True)
class Table:
    task: str
    x: pd.DataFrame
    y: np.ndarray
    exposure: np.ndarray
    query: np.ndarray  # rows of one query are adjacent; a row is its own query outside ranking

    def split(self, share: float, seed: int) -> tuple["Table", "Table"]:
        held = np.random.default_rng(seed).random(self.query.max() + 1)[self.query] < share
        rest, part = (
            Table(self.task, self.x[m], self.y[m], self.exposure[m], self.query[m])
            for m in (~held, held)
        )
        return rest, part

    def pick(self, binary: str, multiclass: str, regression: str, count: str, rank: str) -> str:
        return {
            "binary": binary,
            "multiclass": multiclass,
            "regression": regression,
            "count": count,
            "rank": rank,
        }[self.task]

    def with_noise(self, levels: int) -> "Table":
        noise = np.random.default_rng(0).integers(levels, size=len(self.y)).astype(str)
        return replace(self, x=self.x.assign(noise=pd.Categorical(noise)))

    @property
    def weight(self) -> np.ndarray | None:
        return self.exposure if self.task == "count" else None

    @property
    def query_sizes(self) -> np.ndarray | None:
        return np.unique(self.query, return_counts=True)[1] if self.task == "rank" else None


def load(folder: Path, entry: dict[str, Any]) -> Table:
    frame = pd.read_csv(
        folder / entry["file"], keep_default_na=False, na_values=[""], low_memory=False
    )
    y = frame.pop(entry["target"])
    exposure = frame.pop(entry["exposure"]).to_numpy() if "exposure" in entry else np.ones(len(y))
    query = pd.factorize(frame.pop(entry["group"]))[0] if "group" in entry else np.arange(len(y))
    for name in entry["categorical"]:
        frame[name] = frame[name].astype("str").astype("category")
    labels = (
        pd.factorize(y, sort=True)[0] if entry["task"] == "multiclass" else y.to_numpy() / exposure
    )
    return Table(entry["task"], frame.drop(columns=entry["drop"]), labels, exposure, query)


def splits(t: Table) -> list[tuple[Table, Table]]:
    return [t.split(0.25, seed) for seed in range(3 if len(t.y) < 25_000 else 1)]


def loss(t: Table, prediction: np.ndarray) -> float:
    if t.task == "regression":
        return float(metrics.root_mean_squared_error(t.y, prediction))
    if t.task == "count":
        return float(metrics.mean_poisson_deviance(t.y, prediction, sample_weight=t.exposure))
    if t.task == "rank":
        queries = [t.query == q for q in np.unique(t.query)]
        return 1 - float(
            np.mean(
                [
                    metrics.ndcg_score([2 ** t.y[q] - 1], [prediction[q]], k=10)
                    for q in queries
                    if t.y[q].any()
                ]
            )
        )
    return float(metrics.log_loss(t.y, prediction))


Predictor = Callable[[pd.DataFrame], np.ndarray]
Fit = Callable[[Table, Table | None, int | None], tuple[Predictor, int]]


def fit_xgboost(t: Table, valid: Table | None, rounds: int | None) -> tuple[Predictor, int]:
    import xgboost as xgb

    def matrix(part: Table) -> Any:
        return xgb.DMatrix(
            part.x, part.y, weight=part.weight, group=part.query_sizes, enable_categorical=True
        )

    params: dict[str, Any] = {
        "objective": t.pick(
            "binary:logistic", "multi:softprob", "reg:squarederror", "count:poisson", "rank:ndcg"
        )
    }
    if t.task == "multiclass":
        params["num_class"] = int(t.y.max()) + 1
    if rounds:
        params["eta"] = 0.05
    stop = (
        {
            "evals": [(matrix(valid), "valid")],
            "early_stopping_rounds": PATIENCE,
            "verbose_eval": False,
        }
        if valid
        else {}
    )
    model = xgb.train(params, matrix(t), rounds or 100, **stop)
    return model.inplace_predict, model.best_iteration + 1 if valid else 0


def fit_lightgbm(t: Table, valid: Table | None, rounds: int | None) -> tuple[Predictor, int]:
    import lightgbm as lgb

    def matrix(part: Table) -> Any:
        return lgb.Dataset(part.x, part.y, weight=part.weight, group=part.query_sizes)

    params: dict[str, Any] = {
        "objective": t.pick("binary", "multiclass", "regression", "poisson", "lambdarank"),
        "verbosity": -1,
        "eval_at": 10,
    }
    if t.task == "multiclass":
        params["num_class"] = int(t.y.max()) + 1
    if rounds:
        params["learning_rate"] = 0.05
    stop = (
        {"valid_sets": [matrix(valid)], "callbacks": [lgb.early_stopping(PATIENCE, verbose=False)]}
        if valid
        else {}
    )
    model = lgb.train(params, matrix(t), rounds or 100, **stop)
    return model.predict, model.best_iteration


def fit_catboost(t: Table, valid: Table | None, rounds: int | None) -> tuple[Predictor, int]:
    import catboost as cb

    names = list(t.x.select_dtypes("category"))

    def pool(x: pd.DataFrame, **more: Any) -> Any:
        return cb.Pool(x.assign(**{n: x[n].cat.codes for n in names}), cat_features=names, **more)

    def labelled(part: Table) -> Any:
        return pool(
            part.x,
            label=part.y,
            weight=part.weight,
            group_id=part.query if t.task == "rank" else None,
        )

    params: dict[str, Any] = {
        "loss_function": t.pick("Logloss", "MultiClass", "RMSE", "Poisson", "YetiRank"),
        "logging_level": "Silent",
        "allow_writing_files": False,
    }
    if rounds:
        params |= {"iterations": rounds, "learning_rate": 0.1}
    stop = {"eval_set": labelled(valid), "early_stopping_rounds": PATIENCE} if valid else {}
    model = cb.CatBoost(params).fit(labelled(t), **stop)
    kind = t.pick("Probability", "Probability", "RawFormulaVal", "Exponent", "RawFormulaVal")
    return lambda x: model.predict(pool(x), prediction_type=kind), model.tree_count_


def stopped(fit: Fit, t: Table) -> Predictor:
    _, rounds = fit(*t.split(0.2, seed=99), MAX_ROUNDS)
    return fit(t, None, rounds)[0]


def fit_shardboost(t: Table) -> Predictor:
    import shardboost as sb

    objective = t.pick(
        "binary:logistic", "multi:softprob", "reg:squarederror", "count:poisson", "rank:ndcg"
    )
    query = {"query": t.query} if t.task == "rank" else {}
    return sb.cv(t.x, t.y, objective=objective, weight=t.weight, **query).model.predict


CONTENDERS: dict[str, dict[str, Callable[[Table], Predictor]]] = {
    name: {
        "default": lambda t, fit=fit: fit(t, None, None)[0],
        "stopped": lambda t, fit=fit: stopped(fit, t),
    }
    for name, fit in {
        "xgboost": fit_xgboost,
        "lightgbm": fit_lightgbm,
        "catboost": fit_catboost,
    }.items()
} | {"shardboost": {"default": fit_shardboost}}


def score(table: Table, fit: Callable[[Table], Predictor]) -> dict[str, float]:
    """Means over the splits."""
    scores = []
    for train, test in splits(table):
        start = time.perf_counter()
        prediction = fit(train)(test.x)
        scores.append({"seconds": time.perf_counter() - start, "loss": loss(test, prediction)})
        if table.task == "binary":
            scores[-1]["auc"] = metrics.roc_auc_score(
                test.y, prediction.reshape(len(test.y), -1)[:, -1]
            )
    return {name: float(f"{mean:.5g}") for name, mean in pd.DataFrame(scores).mean().items()}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("contenders", nargs="+", choices=CONTENDERS)
    parser.add_argument("--only", nargs="+", help="table names, without extension")
    parser.add_argument("--modes", nargs="+", default=["default", "stopped"])
    parser.add_argument("--noise", type=int, help="add a column of so many random categories")

    args = parser.parse_args()

    for entry in json.loads((args.folder / "index.json").read_text()):
        name = entry["file"].split(".")[0]
        if args.only and name not in args.only:
            continue
        table = load(args.folder, entry)
        if args.noise:
            table = table.with_noise(args.noise)
        for contender in args.contenders:
            for mode, fit in CONTENDERS[contender].items():
                if mode in args.modes:
                    names = {"table": name, "contender": contender, "mode": mode}
                    print(json.dumps(names | score(table, fit)), flush=True)


if __name__ == "__main__":
    main()
