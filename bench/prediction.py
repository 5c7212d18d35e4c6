"""Times prediction beside the peers: of a table (dense, sparse or on a GPU), a row or a file.

Each library predicts with its own model, trained as bench/run.py trains it. See docs/prediction.md.
"""

import argparse
import importlib
import importlib.util
import os
import subprocess
import sys
import tempfile
import time
import timeit
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from contenders import CONTENDERS, Contender, ShardBoost, XGBoost
from inputs import FEWEST_SCALED_ROWS
from workloads import UNTUNED, WORKLOADS, Workload, generate

# Nothing in prediction was tuned to these.
DEPTHS = {
    "depth4": Workload(3_000_000, 41, 2, depth=4, missing=0.1),
    "depth5": Workload(1_000_000, 120, 4, depth=5),
    "depth7": Workload(2_000_000, 18, 0, depth=7, discrete=0.4),
    "depth9": Workload(1_500_000, 66, 2, depth=9, missing=0.2),
    "depth10": Workload(1_500_000, 35, 0, depth=10),
}
SHAPES = WORKLOADS | DEPTHS | UNTUNED
LIBRARIES = ("shardboost", "symmetric", "xgboost", "lightgbm", "catboost")
WITH_PANDAS = """
import sys, pandas, xgboost
data, model, output = sys.argv[1:]
predictions = xgboost.Booster(model_file=model).inplace_predict(pandas.read_csv(data))
pandas.DataFrame({"prediction": predictions}).to_csv(output, index=False)
"""


class Symmetric(ShardBoost):
    def params(self) -> dict[str, Any]:
        return super().params() | {"grow_policy": "symmetric"}


class XGBoostOnItsDevice(XGBoost):
    def predict(self, model: Any, x: Any) -> np.ndarray:
        if self.device == "cpu":
            return model.inplace_predict(x)
        return model.inplace_predict(importlib.import_module("cupy").asarray(x)).get()


KINDS = CONTENDERS | {"symmetric": Symmetric, "xgboost": XGBoostOnItsDevice}


def trained(
    args: argparse.Namespace, shape: Workload, x: Any, y: np.ndarray
) -> Iterator[tuple[str, Contender, Any]]:
    for name in args.only:
        trainer = KINDS[name](shape, args.train_device or args.device, args.rounds)
        model = trainer.fit(x[: args.train_rows], y[: args.train_rows])
        if name == "xgboost":
            model.set_param({"device": args.device})
        yield name, KINDS[name](shape, args.device, args.rounds), model


def best_time(call: Callable[[], Any], repeats: int, calls: int = 1) -> float:
    return min(timeit.repeat(call, repeat=repeats, number=calls)) / calls


def report(title: str, times: dict[str, float], unit: str, per_second: float) -> None:
    own = times.get("shardboost")
    cells = (
        f"{name} {seconds * per_second:.4g} {unit}" + (f" ({seconds / own:.1f}x)" if own else "")
        for name, seconds in times.items()
    )
    print(f"{title:<22}{', '.join(cells)}", flush=True)


def time_tables(args: argparse.Namespace) -> None:
    for workload in args.workloads or SHAPES:
        shape = SHAPES[workload]
        x, y = generate(shape, max(FEWEST_SCALED_ROWS, int(shape.rows * args.scale)), 0)
        times = {}
        for name, contender, model in trained(args, shape, x, y):
            contender.predict(model, x[:FEWEST_SCALED_ROWS])
            times[name] = best_time(partial(contender.predict, model, x), args.repeats)
        report(f"{workload}, {len(x)} rows", times, "ms", 1e3)


def time_gpu_arrays(args: argparse.Namespace) -> None:
    """From a CuPy array to a binned dataset, and to predictions that stay on the GPU."""
    cupy = importlib.import_module("cupy")

    def finished(call: Callable[..., Any], *arguments: Any) -> None:
        call(*arguments)
        cupy.cuda.Device().synchronize()

    for workload in args.workloads or WORKLOADS:
        shape = SHAPES[workload]
        x, y = map(cupy.asarray, generate(shape, int(shape.rows * args.scale), 0))
        intake, prediction = {}, {}
        for name, contender, model in trained(args, shape, x, y):
            ours = isinstance(contender, ShardBoost)
            dataset = contender.lib.Dataset if ours else contender.lib.QuantileDMatrix
            predict = model.predict if ours else model.inplace_predict
            intake[name] = best_time(partial(finished, dataset, x, y), args.repeats)
            prediction[name] = best_time(partial(finished, predict, x), args.repeats)
        report(f"{workload}, {len(x)} rows: intake ", intake, "ms", 1e3)
        report("and prediction ", prediction, "ms", 1e3)


def word_counts(rows: int, columns: int, words: int = 60) -> tuple[Any, np.ndarray]:
    """Compressed rows whose columns are as unevenly common as the words of a language."""
    rng = np.random.default_rng(0)
    ranks = (columns ** rng.random(rows * words)).astype(np.int32) - 1
    places = np.repeat(np.arange(rows, dtype=np.int32), words), rng.permutation(columns)[ranks]
    matrix = importlib.import_module("scipy.sparse").csr_matrix
    x = matrix((np.ones(len(ranks), np.float32), places), (rows, columns))
    score = x @ rng.normal(size=columns)
    return x, score + rng.logistic(size=rows) > np.median(score)


def time_sparse(args: argparse.Namespace) -> None:
    """shardboost has XGBoost's trees here, and LightGBM its own."""
    rows, explained = int(2_000_000 * args.scale), 500
    for columns in (2000, 50_000):
        shape = Workload(rows, columns, 2)
        x, y = word_counts(rows, columns)
        sample = x[: args.train_rows], y[: args.train_rows]
        xgboost = XGBoost(shape, "cpu", args.rounds)
        booster = xgboost.fit(*sample)
        with tempfile.TemporaryDirectory() as folder:
            booster.save_model(Path(folder, "model.json"))
            model = importlib.import_module("shardboost").load(Path(folder, "model.json"))
        calls = {
            "shardboost": (
                partial(model.predict, devices=args.device),
                partial(model.shap, devices=args.device),
            ),
            "xgboost": (
                lambda x, b=booster: b.inplace_predict(x.tocsr()),
                partial(contributions, xgboost.lib, booster),
            ),
        }
        if "lightgbm" in args.only:
            predict = KINDS["lightgbm"](shape, "cpu", args.rounds).fit(*sample).predict
            calls["lightgbm"] = predict, partial(predict, pred_contrib=True)
        for title, table, task in [
            ("CSR", x, 0),
            ("CSC", x.tocsc(), 0),
            ("SHAP", x[:explained], 1),
        ]:
            times = {
                name: best_time(partial(pair[task], table), args.repeats)
                for name, pair in calls.items()
            }
            report(f"{title}, {table.shape[0]} x {columns} ", times, "ms", 1e3)


def contributions(xgboost: Any, booster: Any, x: Any) -> np.ndarray:
    return booster.predict(xgboost.DMatrix(x), pred_contribs=True)


def time_rows(args: argparse.Namespace) -> None:
    shape = replace(WORKLOADS["tall"], depth=6)
    x, y = generate(shape, FEWEST_SCALED_ROWS, 0)
    frame = pd.DataFrame(x).add_prefix("x")
    for title, table in [("a row of an array", x), ("a row of a frame", frame)]:
        rows = [table[row : row + 1].copy() for row in range(200)]
        times = {}
        for name, contender, model in trained(args, shape, table, y):
            call = partial(predict_each, partial(contender.predict, model), rows)
            times[name] = best_time(call, args.repeats, 5) / len(rows)
        report(title, times, "us", 1e6)


def predict_each(predict: Callable[[Any], Any], rows: list[Any]) -> None:
    for row in rows:
        predict(row)


def time_csv(args: argparse.Namespace) -> None:
    shape = WORKLOADS["tall"]
    x, y = generate(shape, 100_000, 0)
    frame = pd.DataFrame(x).add_prefix("x")
    header, _, body = frame.to_csv(index=False).partition("\n")
    with tempfile.TemporaryDirectory() as folder:
        data, ours, theirs, output = (
            Path(folder, name) for name in ("data.csv", "ours.json", "theirs.json", "out.csv")
        )
        with data.open("w") as file:
            file.writelines([header + "\n", *[body] * round(args.gigabytes * 1e9 / len(body))])
            file.flush()
            os.fsync(file.fileno())
        model = ShardBoost(shape, args.device, args.rounds).fit(frame, y)
        model.save(ours)
        model.export_xgboost(theirs)
        program = os.environ.get("SHARDBOOST_CLI") or Path(sys.executable).with_name("shardboost")
        commands = {
            "shardboost": [program, "predict", data, "--model", ours, "--output", output, "-q"],
            "xgboost": [sys.executable, "-c", WITH_PANDAS, data, theirs, output],
        }
        runs = {name: run(command) for name, command in commands.items() if name in args.only}
        title = f"{data.stat().st_size / 1e9:.2f} GB of CSV"
    report(title, {name: seconds for name, (seconds, _) in runs.items()}, "s", 1)
    report("its peak memory", {name: peak for name, (_, peak) in runs.items()}, "MB", 1e-6)


def run(command: list[Any]) -> tuple[float, float]:
    """Seconds, and peak bytes. A child's `getrusage` would count this process's memory too."""
    start, peak = time.perf_counter(), 0
    with subprocess.Popen(command) as process:
        while process.poll() is None:
            status = Path(f"/proc/{process.pid}/status").read_text()
            if "VmHWM:" in status:
                peak = int(status.partition("VmHWM:")[2].split()[0]) * 1024
            time.sleep(0.01)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return time.perf_counter() - start, peak


def main() -> None:
    tasks = {
        "table": time_tables,
        "sparse": time_sparse,
        "cupy": time_gpu_arrays,
        "row": time_rows,
        "csv": time_csv,
    }
    installed = [name for name in LIBRARIES if importlib.util.find_spec(KINDS[name].module)]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", choices=tasks)
    parser.add_argument(
        "workloads", nargs="*", help=f"for table and cupy; default: {', '.join(SHAPES)}"
    )
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    parser.add_argument("--train-device", choices=["cpu", "cuda"], help="default: --device")
    parser.add_argument("--only", nargs="+", choices=installed, default=installed)
    parser.add_argument("--scale", type=float, help="of the rows; default: 0.1, on cuda 1")
    parser.add_argument("--rounds", type=int, default=200)
    parser.add_argument("--train-rows", type=int, help="train on no more than these")
    parser.add_argument("--repeats", type=int, default=3, help="the best time counts")
    parser.add_argument("--gigabytes", type=float, default=2, help="for csv")
    args = parser.parse_args()
    if unknown := set(args.workloads) - set(SHAPES):
        parser.error(f"no workload is called {', '.join(sorted(unknown))}")
    args.scale = args.scale or (1 if args.device == "cuda" else 0.1)
    tasks[args.task](args)


if __name__ == "__main__":
    main()
