"""Times SHAP values beside the installed peers. See docs/explaining.md.

XGBoost explains the very trees that we do, from our export; LightGBM grows its own to the same
depth. A time runs from rows in host memory to values in host memory. Ours includes preparing the
model.
"""

import argparse
import copy
import importlib.util
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from contenders import LightGBM, ShardBoost
from workloads import WORKLOADS, Workload, generate

ROWS = {"cpu": 500, "cuda": 10_000}
SHAPES = WORKLOADS | {
    "depth4": Workload(200_000, 300, 0, depth=4),
    "depth5": Workload(200_000, 20, 4, depth=5, discrete=0.5),
    "depth7": Workload(200_000, 8, 2, depth=7, missing=0.3),
    "depth10": Workload(200_000, 40, 0, depth=10),
}
LINE = "{:<9} {:>11} {:>11} {:>10} {:>10} {:>7} {:>11}"


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workloads", nargs="*", default=SHAPES, help=", ".join(SHAPES))
    parser.add_argument("--device", choices=ROWS, default="cpu")
    parser.add_argument("--train-device", choices=ROWS, help="default: --device")
    parser.add_argument("--rows", type=int, help=f"to explain; default: {ROWS}")
    parser.add_argument("--training-rows", type=int, default=200_000, help="at most")
    parser.add_argument("--rounds", type=int, default=200)
    parser.add_argument("--repeats", type=int, default=2, help="the best time counts")
    parser.add_argument("--interactions", action="store_true", help="which LightGBM lacks")
    parser.add_argument("--peers", nargs="*", default=["xgboost", "lightgbm"])
    return parser.parse_args()


def times(call: Callable[[], Any], repeats: int) -> tuple[list[float], Any]:
    seconds = []
    for _ in range(repeats):
        values = None  # So that freeing the last result is not timed.
        start = time.perf_counter()
        values = call()
        seconds.append(time.perf_counter() - start)
    return seconds, values


def as_booster(model: Any, device: str) -> Any:
    import xgboost

    with tempfile.TemporaryDirectory() as folder:
        model.export_xgboost(path := Path(folder) / "model.json")
        booster = xgboost.Booster(model_file=path)
    booster.set_param({"device": device})
    return lambda rows, **kind: booster.predict(xgboost.DMatrix(rows), **kind)


def compare(name: str, args: argparse.Namespace) -> None:
    shape = replace(SHAPES[name], rows=min(SHAPES[name].rows, args.training_rows))
    x, y = generate(shape, shape.rows, 0)
    rows, _ = generate(shape, args.rows or ROWS[args.device], 1)
    peers = [peer for peer in args.peers if importlib.util.find_spec(peer)]
    model = ShardBoost(shape, args.train_device or args.device, args.rounds).fit(x, y)

    def explain() -> np.ndarray:
        fresh = copy.copy(model)  # A copy has nothing prepared.
        method = fresh.shap_interactions if args.interactions else fresh.shap
        return method(rows, devices=args.device)

    ours, values = times(explain, args.repeats)
    xgboost = lightgbm = difference = None
    if "xgboost" in peers:
        predict = as_booster(model, args.device)
        kind = {"pred_interactions" if args.interactions else "pred_contribs": True}
        seconds, theirs = times(lambda: predict(rows, **kind), args.repeats)
        xgboost, difference = min(seconds), np.abs(values - theirs).max()
    if "lightgbm" in peers and args.device == "cpu" and not args.interactions:
        booster = LightGBM(shape, args.device, args.rounds).fit(x, y)
        lightgbm = min(times(lambda: booster.predict(rows, pred_contrib=True), args.repeats)[0])

    best = min(filter(None, [xgboost, lightgbm]), default=None)
    numbers = [(seconds, ".4f") for seconds in (ours[0], min(ours), xgboost, lightgbm)]
    numbers += [(best and best / min(ours), ".1f"), (difference, ".1e")]
    cells = ["-" if value is None else format(value, form) for value, form in numbers]
    print(LINE.format(name, *cells), flush=True)


def main() -> None:
    args = parse_arguments()
    titles = ("our first s", "our best s", "XGBoost s", "LightGBM s", "x ours", "difference")
    print(LINE.format("workload", *titles))
    for name in args.workloads:
        compare(name, args)


if __name__ == "__main__":
    main()
