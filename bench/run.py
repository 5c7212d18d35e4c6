"""Times shardboost and the installed peers side by side.

A fit runs from a table in host memory to the model, binning and upload included, after a small
warm-up fit. See docs/performance.md.
"""

import argparse
import importlib.util
import json
import shutil
import subprocess
from collections.abc import Iterator
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
from contenders import CONTENDERS, TREES
from inputs import Dataset, from_csv, from_workload
from measure import Result, Settings, measure
from workloads import SKEWED, SPARSE, UNTUNED, WORKLOADS

SHAPES = WORKLOADS | SPARSE | UNTUNED | SKEWED
CPU_SCALE = 0.05
ROW = "{:<19} {:<19} {:>8} {:>7} {:>8} {:>9} {:>8} {:>8} {:>8}  {}"


def parse_arguments() -> argparse.Namespace:
    installed = [name for name, kind in CONTENDERS.items() if importlib.util.find_spec(kind.module)]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workloads", nargs="*", help=f"default: all of {', '.join(SHAPES)}")
    parser.add_argument("--csv", nargs=2, metavar=("FILE", "TARGET"), help="a table of your own")
    parser.add_argument("--device", choices=["cpu", "cuda"], help="default: cuda if there is one")
    parser.add_argument("--only", nargs="+", choices=installed, default=installed)
    parser.add_argument("--scale", type=float, help=f"of the rows; default: 1, cpu {CPU_SCALE}")
    parser.add_argument("--trees", nargs="+", choices=TREES, default=["plain"])
    parser.add_argument("--rounds", type=int, default=200)
    parser.add_argument("--seeds", type=int, default=1, help="populations of each workload")
    parser.add_argument("--repeats", type=int, default=2, help="the best time counts")
    parser.add_argument("--cv", action="store_true", help="also time 5-fold cross-validation")
    parser.add_argument("--json", action="store_true", help="print a JSON object for each result")
    args = parser.parse_args()
    if unknown := set(args.workloads) - set(SHAPES):
        parser.error(f"no workload is called {', '.join(sorted(unknown))}")
    args.device = args.device or ("cuda" if has_gpu() else "cpu")
    args.scale = args.scale or (1 if args.device == "cuda" else CPU_SCALE)
    return args


def has_gpu() -> bool:
    tool = shutil.which("nvidia-smi")
    return tool is not None and subprocess.run([tool, "-L"], capture_output=True).returncode == 0


def datasets(args: argparse.Namespace) -> Iterator[tuple[str, Dataset]]:
    for name in args.workloads or ([] if args.csv else SHAPES):
        for seed in range(args.seeds):
            yield f"{name}/{seed}" if seed else name, from_workload(SHAPES[name], args.scale, seed)
    if args.csv:
        path = Path(args.csv[0])
        yield path.name.split(".")[0], from_csv(path, args.csv[1])


def with_trees(args: argparse.Namespace) -> Iterator[tuple[str, Dataset]]:
    for name, data in datasets(args):
        for trees in args.trees:
            label = name if trees == "plain" else f"{name}:{trees}"
            yield label, replace(data, shape=replace(data.shape, trees=trees))


def print_row(workload: str, library: str, result: Result, own_fit: float | None) -> None:
    ratio = result.fit / own_fit if result.fit and own_fit else None
    numbers = [
        (result.fit, ".3f"),
        (ratio, ".1f"),
        (result.cv, ".3f"),
        (result.loss, ".5f"),
        (result.host_mb, ".0f"),
        (result.gpu_mb, ".0f"),
        (result.cv_mb, ".0f"),
    ]
    cells = ["-" if value is None else format(value, form) for value, form in numbers]
    print(ROW.format(workload, f"{library} {result.version}", *cells, result.error), flush=True)
    if result.phases:
        parts = (f"{phase} {seconds * 1e3:.0f}" for phase, seconds in result.phases.items())
        print(f"{'':<20}ms: {', '.join(parts)}", flush=True)


def main() -> int:
    args = parse_arguments()
    settings = Settings(args.device, args.rounds, args.repeats, args.cv)
    if not args.json:
        titles = ("workload", "library", "fit s", "x ours", "cv s", "loss")
        titles += ("host MB", "GPU MB", "cv MB")
        print(ROW.format(*titles, f"on {args.device}, scale {args.scale}"), flush=True)
    failed = False
    for workload, data in with_trees(args):
        own_fit = None
        for library in args.only:
            kind = CONTENDERS[library]
            takes_table = (
                kind.takes_sparse
                if data.shape.entries
                else kind.takes_categories or isinstance(data.x, np.ndarray)
            )
            takes_settings = args.device in kind.devices and data.shape.trees in kind.trees
            if not takes_table or not takes_settings:
                continue
            result = measure(kind, data, settings)
            if library == "shardboost":
                own_fit = result.fit
                failed |= bool(result.error)
            if args.json:
                names = {"workload": workload, "rows": data.shape.rows, "library": library}
                print(json.dumps(names | asdict(result)), flush=True)
            else:
                print_row(workload, library, result, own_fit)
    return int(failed)


if __name__ == "__main__":
    raise SystemExit(main())
