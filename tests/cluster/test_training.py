"""The command and the Python package under mpirun, against one process."""

import re
import sys
from collections.abc import Callable
from pathlib import Path
from subprocess import CompletedProcess

import numpy as np
import pandas as pd
import pytest

pytestmark = pytest.mark.usefixtures("mpi_settings")

Run = Callable[..., CompletedProcess[str]]
Same = Callable[..., CompletedProcess[str]]
ROWS = 3000


@pytest.fixture
def table(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> pd.DataFrame:
    """Sorted by class, with values that only the last rows have. Also saved as data.csv."""
    monkeypatch.chdir(tmp_path)
    random = np.random.default_rng(0)
    row = np.arange(ROWS)
    frame = pd.DataFrame(
        {
            "size": (random.normal(size=ROWS) + row / 1000).round(4),
            "note": random.choice(["plain", 'two\n"lines"', "a,b"], size=ROWS),
            "late": np.where(row > 2700, random.choice(["p", "q"], size=ROWS), None),
            "code": np.where(row < 1000, (row % 2).astype(str), random.choice([*"xyz"], ROWS)),
            "flag": np.where(row == 2990, 1, 0),
            "query": row // 70,
            "grade": random.integers(0, 4, size=ROWS),
            "y": np.array(["no", "yes", "maybe"])[row // 1000],
        }
    )
    frame.to_csv("data.csv", index=False)
    return frame


@pytest.fixture
def same(run: Run, command: Path) -> Same:
    """Runs a command alone and launched, and compares all that it prints and puts in `out`."""

    def outputs(*words: object, **variables: object) -> tuple[CompletedProcess[str], object]:
        Path("out").mkdir(exist_ok=True)
        result = run(*words, **variables)
        assert result.returncode == 0, result.stderr
        files = {path.name: path.read_bytes() for path in Path("out").iterdir()}
        for name in files:
            Path("out", name).unlink()
        # A journal lists trials as they finish.
        journal = sorted(files.pop("trials.jsonl", b"").splitlines())
        return result, (result.stdout, files, journal)

    def compare(launcher: list[object], *words: object, **variables: object) -> object:
        _, expected = outputs(command, *words, "--devices", "cpu")
        devices = variables.pop("devices", "cpu")
        result, found = outputs(*launcher, command, *words, "--devices", devices, **variables)
        assert found == expected
        return result

    return compare


def ranks(count: int) -> list[object]:
    return ["mpirun", "-n", count]


TRAIN = ["train", "--model", "out/model.json", "--rounds", 5]


@pytest.mark.parametrize("count", [2, 3, 5])
def test_train_gives_the_bytes_of_one_process(same: Same, table: pd.DataFrame, count: int) -> None:
    # One file of rows with line breaks in them; a few row groups; files of three kinds.
    table.to_parquet("data.parquet", row_group_size=1300)
    table[:100].to_csv("a.csv.gz", index=False)
    table[100:2000].to_feather("b.arrow")
    table[2000:].to_csv("c.csv", index=False)
    data = {2: ["data.csv"], 3: ["data.parquet"], 5: ["a.csv.gz", "b.arrow", "c.csv"]}[count]
    valid = ["--valid", "data.csv", "--metric", "auc"]
    result = same(ranks(count), *TRAIN, *data, "--target", "y", *valid, "--subsample", 0.7)
    assert result.stderr.count(f"read {ROWS} rows") == 2, "once for training, once for validation"


def test_ranks_may_have_no_rows(same: Same, table: pd.DataFrame) -> None:
    table[1999:2001].to_csv("two.csv", index=False)
    same(ranks(3), *TRAIN, "two.csv", "--target", "y", "--valid", "two.csv")


@pytest.mark.parametrize(
    ("separator", "open_cell", "deciding_cell"),
    [("\t", "{}.250", "0,5"), (";", "{}.250", "0,5"), (",", "0{}/02/2024", "31/01/2024")],
)
def test_one_rank_may_have_the_cell_that_shows_the_notation(
    same: Same, table: pd.DataFrame, separator: str, open_cell: str, deciding_cell: str
) -> None:
    # It comes after the first rows, which every rank studies.
    cells = [open_cell.format(1 + row % 9) for row in range(ROWS - 1)] + [deciding_cell]
    frame = pd.DataFrame({"x": cells, "filler": "a" * 40, "y": np.arange(ROWS) % 9 * 10})
    frame.to_csv("data.csv", sep=separator, index=False)
    same(ranks(2), *TRAIN, "data.csv", "--target", "y")


def test_train_under_mpich(same: Same, table: pd.DataFrame, mpich_module: Path) -> None:
    launcher = ["mpirun.mpich", "-n", 2]
    same(launcher, *TRAIN, "data.csv", "--target", "size", SHARDBOOST_MPI=mpich_module)


def test_queries_stay_whole_wherever_files_are_cut(same: Same, table: pd.DataFrame) -> None:
    # The first query covers all of the second rank's rows.
    table.assign(query=table["query"].clip(lower=32)).to_csv("data.csv", index=False)
    roles = ["data.csv", "--target", "grade", "--query", "query"]
    same(ranks(3), *TRAIN, *roles, "--valid", "data.csv")
    same(ranks(3), "cv", *roles, "--rounds", 3, "--folds", 3, "--out", "out")


def test_sparse_rows_move_with_their_queries_and_folds(
    run: Run, same: Same, command: Path, table: pd.DataFrame
) -> None:
    # Enough rare features to be kept as lists, of which each rank sees only some.
    lines = [
        f"{grade} qid:{row // 70} {1 + row * 7 % 99}:{grade + row % 3} {100 + row // 100}:{row % 5}"
        for row, grade in enumerate(table["grade"])
    ]
    Path("data.svm").write_text("\n".join(lines))
    same(ranks(3), "cv", "data.svm", "--rounds", 3, "--out", "out")

    saving = [command, "train", "data.svm", "--model", "model.json", "--checkpoint", "state"]
    assert run(*ranks(2), *saving, "--rounds", 2).returncode == 0
    assert "resuming after round 2" in run(*saving, "--rounds", 4).stderr
    run(command, "train", "data.svm", "--model", "unbroken.json", "--rounds", 4)
    assert Path("model.json").read_bytes() == Path("unbroken.json").read_bytes()


@pytest.mark.parametrize(
    ("devices", "placement"),
    [("cpu", "cpu of rank 1 has folds 1, 3"), ("cpu,cpu", "4 devices divide the rows for folds")],
)
def test_cv(same: Same, table: pd.DataFrame, devices: str, placement: str) -> None:
    stopping = ["--learning-rate", 0.9, "--early-stopping-rounds", 2]
    words = ["cv", "data.csv", "--target", "size", "--out", "out", *stopping]
    assert placement in same(ranks(2), *words, devices=devices).stderr


def test_tune(same: Same, table: pd.DataFrame) -> None:
    budget = ["--trials", 4, "--rounds", 4, "--folds", 2]
    result = same(ranks(3), "tune", "data.csv", "--target", "y", "--out", "out", *budget)
    assert "of rank 2 has 2 fits" in result.stderr


def test_predictions_come_in_input_order(
    run: Run, same: Same, command: Path, table: pd.DataFrame
) -> None:
    run(command, "train", "data.csv", "--target", "y", "--model", "model.json", "--rounds", 3)
    table.loc[ROWS - 1, "late"] = "new"
    table.to_parquet("data.parquet")
    predict = ["predict", "data.csv", "data.parquet", "--model", "model.json", "--keep", "note"]
    assert same(ranks(3), *predict, "--shap").stderr.count('such as "new"') == 1

    assert run(command, *predict, "--output", "one.parquet").returncode == 0
    assert run(*ranks(2), command, *predict, "--output", "two.parquet").returncode == 0
    pd.testing.assert_frame_equal(pd.read_parquet("two.parquet"), pd.read_parquet("one.parquet"))


def test_a_bad_row_is_named_once_by_its_line(run: Run, command: Path, table: pd.DataFrame) -> None:
    table.loc[2500, "size"] = np.nan
    table.to_csv("data.csv", index=False)
    words = [command, "train", "data.csv", "--target", "size", "--model", "model.json"]
    error = run(*words).stderr.splitlines()[-1]
    result = run(*ranks(3), *words)
    assert result.returncode == 2
    assert re.findall("^error: .*", result.stderr, re.M) == [error]
    assert not Path("model.json").exists()


def test_a_checkpoint_may_not_join_the_data(run: Run, command: Path, table: pd.DataFrame) -> None:
    Path("events").mkdir()
    table.to_csv("events/a.csv", index=False)
    words = ["train", "events", "--target", "y", "--model", "model.json", "--rounds", 2]
    result = run(command, *words, "--checkpoint", "events/state")
    assert result.returncode == 2
    assert "in the input folder" in result.stderr


def test_ranks_with_other_parameters_end(run: Run, command: Path, table: pd.DataFrame) -> None:
    words = ["-n", 1, command, "train", "data.csv", "--target", "y", "--model", "model.json"]
    result = run("mpirun", *words, ":", *words, "--seed", 1)
    assert result.returncode == 2
    assert "seed is 1 on rank 1, but 0 on rank 0" in result.stderr


def test_python_with_mpi4py(run: Run, tmp_path: Path) -> None:
    script = Path(__file__).with_name("python_job.py")
    result = run(*ranks(3), sys.executable, "-m", "mpi4py", script, tmp_path)
    assert result.stdout.count("passed") == 3, result.stderr


@pytest.mark.gpu
@pytest.mark.parametrize("count", [2, 4])
def test_training_over_nccl(
    same: Same, table: pd.DataFrame, as_separate_hosts: list[str], count: int
) -> None:
    launcher = [*ranks(count), *as_separate_hosts]
    log = Path("nccl.log").absolute()
    settings = {"NCCL_SOCKET_IFNAME": "lo", "NCCL_DEBUG": "INFO", "NCCL_DEBUG_FILE": log}
    data = ["data.csv", "--target", "y", "--metric", "auc"]
    same(launcher, *TRAIN, *data, "--valid", "data.csv", devices="cuda", **settings)
    assert f"nranks {count}" in log.read_text().lower()
    same(launcher, "cv", *data, "--rounds", 4, "--out", "out", devices="auto", **settings)
