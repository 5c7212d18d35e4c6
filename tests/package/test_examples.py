"""Builds the examples as a user would: away from the checkout, against an installed package."""

import os
import re
import shutil
import subprocess
import textwrap
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]

each_device_set = pytest.mark.parametrize(
    "devices",
    [
        "cpu",
        "cpu,cpu,cpu",
        pytest.param("cuda", marks=pytest.mark.gpu),
        pytest.param("cuda:0,cpu,cuda:0", marks=pytest.mark.gpu),
    ],
)


def run(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def numbers(text: str) -> list[float]:
    return [float(number) for number in re.findall(r"-?\d+(?:\.\d+)?", text)]


def build_copy(project: str, folder: Path) -> Path:
    build = os.environ.get("SHARDBOOST_BUILD", ROOT / "build/release")
    prefix, source, binaries = folder / "prefix", folder / "source", folder / "build"
    run("cmake", "--install", build, "--component", "library", "--prefix", prefix)
    shutil.copytree(ROOT / project, source)
    options = [f"-DCMAKE_PREFIX_PATH={prefix}", "-DCMAKE_BUILD_TYPE=Release"]
    run("cmake", "-S", source, "-B", binaries, "-G", "Ninja", *options)
    jobs = run(ROOT / "scripts/jobs.sh").strip()
    subprocess.run(["cmake", "--build", binaries, "--parallel", jobs], check=True)
    return binaries


@pytest.fixture(scope="session")
def programs(tmp_path_factory: pytest.TempPathFactory) -> Path:
    return build_copy("examples", tmp_path_factory.mktemp("examples"))


def test_the_runtime_benchmarks_build(tmp_path: Path) -> None:
    assert (build_copy("bench/runtime", tmp_path) / "bench_cpu").exists()


@each_device_set
def test_saxpy(programs: Path, devices: str) -> None:
    assert numbers(run(programs / "saxpy", devices)) == [12, 14, 16, 18, 20]


@each_device_set
def test_kmeans_finds_the_corners(programs: Path, devices: str) -> None:
    *centres, spread, uploaded = numbers(run(programs / "kmeans", devices))
    assert centres == pytest.approx([0, 0, 10, 0, 0, 10, 10, 10], abs=0.01)
    assert spread == pytest.approx(2, abs=0.01)
    assert uploaded <= 8_000_000


@each_device_set
def test_training_learns_to_multiply(programs: Path, devices: str) -> None:
    rmse, *_, prediction = numbers(run(programs / "train", devices))
    assert rmse < 0.1
    assert prediction == pytest.approx(-1.5, abs=0.1)


@each_device_set
@pytest.mark.usefixtures("mpi_settings")
def test_logistic_regression_is_the_same_under_mpirun(programs: Path, devices: str) -> None:
    alone = numbers(run(programs / "logistic", devices))
    assert alone == pytest.approx([2, -1, 0.5], abs=0.05)
    # A GPU's exp may differ from the CPU's in the last place.
    tolerance = 1e-4 if "cuda" in devices else 0
    together = numbers(run("mpirun", "-n", "3", programs / "logistic", devices))
    assert together == pytest.approx(alone, abs=tolerance)


@each_device_set
def test_tour(programs: Path, devices: str) -> None:
    assert run(programs / "tour", devices).splitlines() == [
        "winners 1 0",
        "first zero 2",
        "largest 1e+100",
        "exact sum 0.5",
        "rows 750 250",
        "last job 9000",
        "even 4",
    ]


@pytest.mark.parametrize("name", ["runtime.md", "communicator.md"])
def test_the_manual_quotes_the_examples(name: str) -> None:
    page = (ROOT / "docs" / name).read_text("utf-8")
    sources = "".join(path.read_text("utf-8") for path in (ROOT / "examples").glob("*.*"))
    blocks = re.findall(r"^```(?:cpp|cmake)\n(.*?)^```", page, re.M | re.S)
    assert blocks
    for block in blocks:
        assert any(textwrap.indent(block, " " * indent) in sources for indent in (0, 2, 4))
