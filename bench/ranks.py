"""Times the command in one-thread processes under Open MPI, and measures their memory and traffic.

python bench/ranks.py --workload tall --ranks 1 2 4
"""

import argparse
import hashlib
import re
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from workloads import WORKLOADS, generate

REPORT_PEAK = (
    "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True); "
    "print('peak', resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)


@dataclass
class Job:
    command: Path
    data: Path
    folder: Path
    depth: int

    def train(self, ranks: int, rounds: int, *options: object) -> str:
        words = ["mpirun", "-n", ranks, "--bind-to", "none", *options]
        words += [sys.executable, "-c", REPORT_PEAK, self.command, "train", self.data]
        words += ["--target", "y", "--model", self.model, "--rounds", rounds]
        words += ["--max-depth", self.depth, "--devices", "cpu", "--threads", 1]
        done = subprocess.run(list(map(str, words)), capture_output=True, text=True, check=False)
        if done.returncode != 0:
            sys.exit(done.stderr)
        return done.stdout + done.stderr

    @property
    def model(self) -> Path:
        return self.folder / "model.json"

    def sent(self, rounds: int) -> tuple[int, int]:
        """The bytes and messages that the first of two ranks sends, as Open MPI counts them."""
        prefix = self.folder / "traffic"
        settings = {"enable": 1, "enable_output": 3, "filename": prefix}
        options = [("--mca", f"pml_monitoring_{name}", value) for name, value in settings.items()]
        self.train(2, rounds, "--mca", "pml", "ob1,monitoring", *sum(options, ()))
        profile = prefix.with_suffix(".0.prof").read_text()
        counts = re.findall(r"^[EI]\t0\t1\t(\d+) bytes\t(\d+) msgs", profile, re.M)
        return sum(int(size) for size, _ in counts), sum(int(count) for _, count in counts)


def write_parquet(workload: str, scale: float, path: Path) -> None:
    shape = WORKLOADS[workload]
    x, y = generate(shape, int(shape.rows * scale), sample=0)
    columns = {f"f{k}": x[:, k] for k in range(shape.columns)}
    pq.write_table(pa.table(columns | {"y": y}), path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--workload", choices=WORKLOADS, default="tall")
    parser.add_argument("--scale", type=float, default=1, help="the share of its rows")
    parser.add_argument("--data", type=Path, help="its Parquet file, if that is written already")
    parser.add_argument("--ranks", type=int, nargs="*", default=[1, 2])
    parser.add_argument("--rounds", type=int, default=20)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--traffic", action="store_true", help="also count the bytes of a round")
    parser.add_argument(
        "--command", type=Path, default=Path(sys.executable).with_name("shardboost")
    )
    given = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        data = given.data or Path(folder, "data.parquet")
        if given.data is None:
            write_parquet(given.workload, given.scale, data)
        job = Job(given.command, data, Path(folder), WORKLOADS[given.workload].depth)
        for ranks in given.ranks:
            logs = "".join(job.train(ranks, given.rounds) for _ in range(given.repeats))
            read, fit = (
                statistics.median(map(float, re.findall(rf"{step} .*?in ([\d.]+) s", logs)))
                for step in ("read", "trained")
            )
            peak = max(map(int, re.findall(r"peak (\d+)", logs))) / 1024
            model = hashlib.sha256(job.model.read_bytes()).hexdigest()[:12]
            print(f"{ranks} ranks: read {read} s, fit {fit} s, {peak:.0f} MiB each, model {model}")
        if given.traffic:
            size, messages = (
                (long - short) / given.rounds
                for long, short in zip(
                    job.sent(2 * given.rounds), job.sent(given.rounds), strict=True
                )
            )
            print(f"a round: {size / 1e6:.2f} MB in {messages:.0f} messages from each of 2 ranks")


if __name__ == "__main__":
    main()
