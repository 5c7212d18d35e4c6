"""How the command's time and memory grow with ten times the rows, columns or categories."""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

# Rows, numeric columns, and the categories of one more column.
PAIRS = {
    "rows": ((50_000, 20, 10), (500_000, 20, 10)),
    "columns": ((2_000, 500, 10), (2_000, 5_000, 10)),
    "categories": ((300_000, 1, 10_000), (300_000, 1, 100_000)),
}

# A child inherits its parent's peak memory, so a small process starts the command.
MEASURE = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, capture_output=True)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)"""


def save_table(path: Path, rows: int, columns: int, categories: int) -> None:
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.integers(1000, size=(rows, columns))).add_prefix("x")
    codes = pd.Series(random.integers(categories, size=rows))
    extra = pd.DataFrame({"word": "w" + codes.astype(str), "y": table["x0"] / 100 + codes % 7})
    pd.concat([table, extra], axis=1).to_csv(path, index=False)


def measure(command: list[str]) -> str:
    output = subprocess.check_output([sys.executable, "-c", MEASURE, *command])
    seconds, mebibytes = map(float, output.split())
    return f"{seconds:.2f} s, {mebibytes:.0f} MiB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--command", default=str(Path(sys.executable).with_name("shardboost")))
    program = parser.parse_args().command
    with tempfile.TemporaryDirectory() as folder:
        data = Path(folder, "data.csv")
        train = [program, "train", str(data), "--target", "y", "--model", f"{folder}/model.json"]
        train += ["--rounds", "20", "--max-depth", "6", "--devices", "cpu", "--threads", "1"]
        for name, shapes in PAIRS.items():
            for shape in shapes:
                save_table(data, *shape)
                print(f"{name} {shape}: {measure(train)}", flush=True)


if __name__ == "__main__":
    main()
