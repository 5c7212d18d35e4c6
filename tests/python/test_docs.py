"""Runs the examples of the README and of every page of the manual."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pytest

import shardboost as sb

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
COMMAND = Path(os.environ.get("SHARDBOOST_CLI") or Path(sys.executable).with_name("shardboost"))

# What would install, build, take minutes or need other machines. CI itself runs make, pip and
# cmake, and tests/package runs the programs that they build.
NOT_RUN = re.compile(
    r"(sudo|source|make|cmake|srun|ncu|shardboost-build-mpi)\b|\S*(pip|python3?) |\S*build/"
    r"|.*mpirun .*(--host|build/)"
)


def blocks(page: Path, language: str) -> list[str]:
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


def commands(page: Path) -> list[str]:
    lines = "".join(blocks(page, "sh")).replace("\\\n", " ").splitlines()
    return [line for line in lines if line.strip() and not line.startswith("#")]


def importing(packages: str) -> list[Any]:
    """The examples that stand alone, since they need a GPU or a launcher."""
    pattern = re.compile(rf"^(import|from) ({packages})\b", re.M)
    return [
        pytest.param(block, id=page.name)
        for page in PAGES
        for block in blocks(page, "python")
        if pattern.search(block)
    ]


ON_A_GPU = importing("cupy|torch")
UNDER_MPIRUN = importing("mpi4py")


def script(page: Path) -> str:
    apart = {example.values[0] for example in ON_A_GPU + UNDER_MPIRUN}
    return "\n".join(block for block in blocks(page, "python") if block not in apart)


def runnable(page: Path) -> list[str]:
    return [line for line in commands(page) if not NOT_RUN.match(line)]


@pytest.fixture(autouse=True)
def folder(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("PATH", f"{COMMAND.absolute().parent}:{os.environ['PATH']}")
    monkeypatch.chdir(tmp_path)


def write_the_files_that_commands_name(X: Any) -> None:
    Path("data").symlink_to(ROOT / "data")
    Path("build").mkdir()
    row = np.arange(120)
    sales = pd.DataFrame(
        {
            "shop": row % 12,
            "day": pd.date_range("2024-01-01", periods=len(row)),
            "area": row * 7 % 31,
            "colour": np.where(row % 5 < 2, "red", "blue"),
        }
    )
    sales["price"] = sales.area + np.random.default_rng(0).normal(100, 20, len(row))
    sales.to_csv("sales.csv", index=False)
    sales.to_parquet("sales.parquet")
    sb.train(sales.drop(columns="price"), sales.price, rounds=5).save("model.json")
    if X is not None:
        pd.DataFrame(X).rename(columns="f{}".format).to_csv("rows.csv", index=False)


@pytest.mark.usefixtures("mpi_settings")
@pytest.mark.parametrize(
    "page", [page for page in PAGES if script(page) or runnable(page)], ids=lambda page: page.name
)
def test_the_examples_run(page: Path) -> None:
    names: dict[str, Any] = {}
    exec(script(page), names)
    if lines := runnable(page):
        write_the_files_that_commands_name(names.get("X"))
        subprocess.run(["bash", "-euxc", "\n".join(lines)], check=True, timeout=300)


@pytest.mark.gpu
@pytest.mark.parametrize("example", ON_A_GPU)
def test_the_examples_for_a_gpu_run(example: str) -> None:
    exec(example, {})


@pytest.mark.usefixtures("mpi_settings")
@pytest.mark.parametrize("example", UNDER_MPIRUN)
def test_the_examples_for_a_cluster_run(example: str) -> None:
    Path("events").mkdir()
    for rank, rows in enumerate(np.random.default_rng(0).normal(size=(2, 50, 3))):
        pd.DataFrame(rows, columns=["a", "b", "y"]).to_parquet(f"events/part-{rank}.parquet")
    subprocess.run(["mpirun", "-n", "2", sys.executable, "-c", example], check=True, timeout=300)


def test_the_other_commands_name_targets_scripts_and_flags_that_exist() -> None:
    targets = re.findall(r"^([\w-]+):", (ROOT / "Makefile").read_text("utf-8"), re.M)
    for line in (line for page in PAGES for line in commands(page)):
        words = shlex.split(line, comments=True)
        if words[0] == "make":
            assert all(word in targets or "=" in word or word[0] == "-" for word in words[1:]), line
        for place, word in enumerate(words):
            if re.fullmatch(r"(bench|examples)/\w+\.py", word):
                source = (ROOT / word).read_text("utf-8")
                flags = [flag for flag in words[place:] if flag.startswith("--")]
                assert all(f'"{flag}"' in source for flag in flags), line


def test_the_changelog_has_this_version() -> None:
    assert f"## {sb.__version__}" in (ROOT / "CHANGELOG.md").read_text("utf-8")
