"""`predict` on files of many batches, and what it can add to its output."""

from __future__ import annotations

import gzip
import io
import json
import os
import signal
import subprocess
import time
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.feather
import pyarrow.parquet as pq
import pytest

if TYPE_CHECKING:
    from conftest import Cli

PREDICT = ("predict", "--model", "model.json")
FEATURES = ["size", "count", "colour", "flag"]


def padded_text(frame: pd.DataFrame, copies: int) -> bytes:
    """About 0.3 MB a copy, with a quoted line break in every row."""
    text = frame.assign(note="a\n" + "b" * 1000).to_csv(index=False, lineterminator="\r\n")
    header, _, body = text.encode().partition(b"\r\n")
    return header + b"\r\n" + body * copies


@pytest.mark.parametrize("form", ["plain", "gzip", "pipe"])
def test_rows_of_text_survive_the_ends_of_batches(cli: Cli, frame: pd.DataFrame, form: str) -> None:
    cli.train("data.csv")
    text = padded_text(frame, 130)
    Path("long.csv").write_bytes(gzip.compress(text, 1) if form == "gzip" else text)
    header, _, body = cli.run(*PREDICT, "data.csv", "--keep", "y").stdout.partition("\n")
    source, piped = ("/dev/stdin", text.decode()) if form == "pipe" else ("long.csv", None)
    assert cli.run(*PREDICT, source, "--keep", "y", input=piped).stdout == f"{header}\n{body * 130}"


@pytest.mark.parametrize("form", ["parquet", "file", "stream"])
def test_columnar_rows_survive_them_too(cli: Cli, frame: pd.DataFrame, form: str) -> None:
    cli.train("data.csv")
    order = np.random.default_rng(0).integers(len(frame), size=500_000)
    table = pa.table(frame.iloc[order].assign(id=np.arange(len(order))))
    if form == "parquet":
        pq.write_table(table, "long", row_group_size=150_000)
    elif form == "file":
        pyarrow.feather.write_feather(table, "long", chunksize=450_000)
    else:
        with pa.ipc.new_stream("long", table.schema) as writer:
            writer.write_table(table, max_chunksize=999)
        Path("long").write_bytes(gzip.compress(Path("long").read_bytes(), 1))
    cli.run(*PREDICT, "data.csv", "--output", "few.parquet")
    cli.run(*PREDICT, "long", "--keep", "id", "--output", "many.parquet")
    many = pd.read_parquet("many.parquet")
    assert np.array_equal(many["id"], np.arange(len(order)))
    assert np.array_equal(many["prediction"], pd.read_parquet("few.parquet")["prediction"][order])


def test_memory_does_not_grow_with_the_file(cli: Cli, frame: pd.DataFrame) -> None:
    cli.train("data.csv")
    header, _, body = padded_text(frame, 200).partition(b"\r\n")
    options = {"ASAN_OPTIONS": "quarantine_size_mb=1"}
    command = cli.command(*PREDICT, "/dev/stdin", "--output", "out.csv", "--threads", 2)
    with subprocess.Popen(command, stdin=subprocess.PIPE, env=os.environ | options) as process:
        assert process.stdin is not None
        process.stdin.write(header + b"\r\n")
        peaks = []
        for _ in range(4):
            process.stdin.write(body)
            status = Path(f"/proc/{process.pid}/status").read_text()
            peaks.append(int(status.partition("VmHWM:")[2].split()[0]) * 1024)
    assert process.returncode == 0
    assert peaks[-1] - peaks[0] < len(body) / 2


def test_a_late_bad_cell_is_placed_and_spoils_nothing(cli: Cli, frame: pd.DataFrame) -> None:
    cli.train("data.csv")
    Path("long.csv").write_bytes(padded_text(frame, 70) + b"oops,1,red,true,0,\r\n")
    Path("out.csv").write_text("earlier")
    message = cli.error(*PREDICT, "long.csv", "--output", "out.csv")
    assert f'long.csv, line {2 + 2 * 70 * len(frame)}: "oops"' in message
    assert Path("out.csv").read_text() == "earlier"
    assert "absent.csv" in cli.error(*PREDICT, "data.csv", "absent.csv")


@pytest.mark.usefixtures("frame")
def test_ctrl_c_while_input_is_awaited_leaves_no_file(cli: Cli) -> None:
    cli.train("data.csv")
    before = set(Path().iterdir())
    command = cli.command(*PREDICT, "/dev/stdin", "--output", "out.csv")
    with subprocess.Popen(command, stdin=subprocess.PIPE) as process:
        assert process.stdin is not None
        process.stdin.write(b" " * 200_000)  # More than a pipe holds, so the command is reading.
        process.stdin.flush()
        time.sleep(0.1)
        process.send_signal(signal.SIGINT)
        assert process.wait(30) == -signal.SIGINT
    assert set(Path().iterdir()) == before


def test_kept_text_is_unchanged(cli: Cli, frame: pd.DataFrame) -> None:
    cli.train("data.csv")
    ids = ["007", "1.50", " a ", "12345678901234567890", 'x,"y"\nz', "", "NA", "-a7", "@ann", "é"]
    frame[: len(ids)].assign(id=ids, prediction="old").to_csv("ids.csv", index=False)
    done = cli.run(*PREDICT, "ids.csv", "--keep", "ID,prediction", "--keep", "size", "-q")
    table = pd.read_csv(io.StringIO(done.stdout), dtype=str, keep_default_na=False)
    assert list(table) == ["prediction", "id", "prediction_", "size"]
    assert list(table["id"]) == ids
    assert done.stderr == ""
    assert 'no column "key"' in cli.error(*PREDICT, "ids.csv", "--keep", "key")


def test_a_kept_formula_is_marked_in_csv_alone(cli: Cli, frame: pd.DataFrame) -> None:
    cli.train("data.csv")
    ids = ["=1+1", "@SUM(A1)"]
    frame[:2].assign(id=ids).to_csv("ids.csv", index=False)
    assert list(cli.predict("ids.csv", "--keep", "id")["id"]) == [f"'{cell}" for cell in ids]
    assert "as formulas" in cli.run(*PREDICT, "ids.csv", "--keep", "id").stderr
    cli.run(*PREDICT, "ids.csv", "--keep", "id", "--format", "parquet", "--output", "out")
    assert list(pd.read_parquet("out")["id"]) == ids


@pytest.mark.parametrize("labels", [["a", "b", "c"], [3, 10], [0.5, 2.0]], ids=str)
def test_parquet_output_has_types(cli: Cli, frame: pd.DataFrame, labels: list[object]) -> None:
    ids = {"id": 2**62 + np.arange(len(frame)), "day": pd.Timestamp("2024-01-31", tz="CET")}
    frame = frame.assign(y=np.array(labels)[frame["count"] % len(labels)], **ids)
    frame.to_parquet("in.parquet")
    cli.train("in.parquet", "--drop", "id,day")
    cli.run(*PREDICT, "in.parquet", "--keep", "id,day", "--output", "out.parquet")
    table = pd.read_parquet("out.parquet")
    assert table[["id", "day"]].equals(pd.read_parquet("in.parquet")[["id", "day"]])
    assert table["prediction"].dtype == frame["y"].dtype
    expected = cli.predict("in.parquet", "--keep", "id")
    pd.testing.assert_frame_equal(table.drop(columns="day"), expected)

    frame[:0].to_parquet("none.parquet")
    cli.run(*PREDICT, "none.parquet", "--keep", "id,day", "--shap", "--output", "out.parquet")
    assert pq.read_table("out.parquet").num_rows == 0
    frame.to_csv("in.csv", index=False)
    files = ("in.parquet", "in.csv", "--output", "both.parquet")
    assert "int64 in one file and string" in cli.error(*PREDICT, *files, "--keep", "id")


def test_shap_columns_sum_to_the_margin(cli: Cli, frame: pd.DataFrame) -> None:
    cli.train("data.csv")
    table = cli.predict("data.csv", "--shap", "--rounds", "1:4")
    assert list(table) == ["prediction", *(f"shap_{name}" for name in [*FEATURES, "bias"])]
    assert np.allclose(table.filter(like="shap_").sum(axis=1), table["prediction"], atol=1e-4)

    frame.assign(y=frame["count"] % 3).to_csv("classes.csv", index=False)
    cli.train("classes.csv")
    table = cli.predict("data.csv", "--shap", "--raw")
    assert np.allclose(table.filter(like="shap_2_").sum(axis=1), table["margin_2"], atol=1e-4)


@pytest.mark.usefixtures("frame")
def test_leaves_name_the_nodes_whose_values_make_the_prediction(cli: Cli) -> None:
    model = json.loads(cli.train("data.csv"))
    table = cli.predict("data.csv", "--leaves", "--rounds", "2:4")
    assert list(table) == ["prediction", "leaf_2", "leaf_3"]
    sums = sum(np.array(model["trees"][k]["value"])[table[f"leaf_{k}"]] for k in (2, 3))
    start = cli.predict("data.csv", "--rounds", 0)["prediction"]
    assert np.allclose(table["prediction"], start + model["scale"] * sums, atol=1e-5)
    assert "up to 5" in cli.error(*PREDICT, "data.csv", "--rounds", 6)
    assert "10:20" in cli.error(*PREDICT, "data.csv", "--rounds", "1-2")


def test_the_offset_is_found_by_its_name_in_training(cli: Cli, frame: pd.DataFrame) -> None:
    cli.train("data.csv", "--offset", "count")
    frame.drop(columns="count").assign(zero=0, gap=np.nan).to_csv("other.csv", index=False)
    without = cli.predict("other.csv", "--offset", "zero")["prediction"]
    assert np.allclose(cli.predict("data.csv")["prediction"], without + frame["count"])
    assert np.allclose(
        cli.predict("other.csv", "--offset", "size")["prediction"], without + frame["size"]
    )
    assert 'no column "count"; name one with --offset' in cli.error(*PREDICT, "other.csv")
    assert "line 2: the offset" in cli.error(*PREDICT, "other.csv", "--offset", "gap")


@pytest.mark.usefixtures("frame")
def test_quantiles_are_named(cli: Cli) -> None:
    cli.train("data.csv", "--objective", "reg:quantileerror", "--quantile-alpha", "0.1,0.9")
    assert list(cli.predict("data.csv")) == ["prediction_0.1", "prediction_0.9"]


@pytest.mark.usefixtures("frame")
def test_out_of_fold_rows_name_each_repeats_fold_or_none(cli: Cli) -> None:
    common = ("cv", "data.csv", "--target", "y", "--out", ".", "--rounds", 2)
    cli.run(*common, "--repeats", 2)
    assert list(pd.read_csv("oof.csv")) == ["prediction", "fold_1", "fold_2"]
    cli.run(*common, "--time", "size")
    assert "," in Path("oof.csv").read_text().splitlines()


def test_kept_dictionaries_may_outgrow_the_first(cli: Cli, frame: pd.DataFrame) -> None:
    cli.train("data.csv")
    ids = [f"id{k}" for k in range(len(frame))]
    for k in range(3):
        rows = slice(100 * k, 100 * k + 100)
        frame[rows].assign(id=pd.Categorical(ids[rows])).to_parquet(f"{k}.parquet")
    cli.run(*PREDICT, "0.parquet", "1.parquet", "2.parquet", "--keep", "id", "--output", "o.pq")
    kept = pd.read_parquet("o.pq")["id"]
    assert (kept.dtype.name, list(kept)) == ("category", ids)


@pytest.mark.parametrize("first", range(4))
def test_kept_text_may_have_any_layout(cli: Cli, frame: pd.DataFrame, first: int) -> None:
    cli.train("data.csv")
    types = [pa.string(), pa.large_string(), pa.dictionary(pa.int8(), pa.string())]
    for k, kind in enumerate(types):
        table = pa.table(frame[:2]).append_column("id", pa.array([f"a{k}", None], kind))
        pq.write_table(table, str(k))
    frame[:2].assign(id=["a3", "b"]).to_csv("3", index=False)
    cli.run(*PREDICT, first, 0, 1, 2, "--keep", "id", "--output", "o.pq")
    assert pq.read_table("o.pq")["id"].to_pylist()[2:] == ["a0", None, "a1", None, "a2", None]


def test_long_kept_text_is_read_and_written_in_parts(cli: Cli, frame: pd.DataFrame) -> None:
    cli.train("data.csv")
    table = pa.table(frame.iloc[np.arange(6000) % len(frame)].reset_index(drop=True))
    notes = pa.array(f"{k:20000}" for k in range(len(table)))
    pq.write_table(table.append_column("note", notes), "long", write_batch_size=64)
    cli.run(*PREDICT, "long", "--keep", "note", "--output", "out.parquet")
    out = pq.ParquetFile("out.parquet")
    # A group ends only between batches, so this bounds both.
    sizes = [out.metadata.row_group(k).num_rows * 20000 for k in range(out.num_row_groups)]
    assert max(sizes) < 52 << 20
    assert out.read(["note"])["note"].equals(pa.chunked_array([notes]))
