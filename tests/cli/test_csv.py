from __future__ import annotations

import gzip
import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

if TYPE_CHECKING:
    from conftest import Cli

RESAVINGS: dict[str, Callable[[str], str]] = {
    "semicolons": lambda text: text.replace(",", ";"),
    "tabs": lambda text: text.replace(",", "\t"),
    "bars": lambda text: text.replace(",", "|"),
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "byte-order mark": lambda text: "\ufeff" + text,
    "no last line end": str.rstrip,
    "blank rows": lambda text: "\n" + text.replace("\n", "\n\n  \n,,,,\n", 50),
    "spaces": lambda text: text.replace(",", " , "),
    "quotes": lambda text: re.sub(r"[^,\n]+", r'"\g<0>"', text),
    "spaces before quotes": lambda text: re.sub(r"[^,\n]+", r' "\g<0>"', text),
    "trailing separator": lambda text: text.replace("\n", ",\n"),
    "unnamed index": lambda text: ",".join(["", text.replace("\n", "\n7,").removesuffix("7,")]),
    "capital booleans": lambda text: text.replace("True", "TRUE"),
    "decimal commas": lambda text: text.replace(",", ";").replace(".", ","),
    "quoted decimal commas": lambda text: re.sub(r"(-?\d+)\.(\d+)", r'"\1,\2"', text),
    "title": lambda text: "Sales, by shop; 2024\n\n" + text,
    "title of a spreadsheet": lambda text: "Sales,,,,\nExported,2024-01-31,,,\n,,,,\n" + text,
    "row of groups": lambda text: "Measures,,Marks,,Result\n" + text,
    "line for Excel": lambda text: "sep=;\n" + text.replace(",", ";"),
    "plus signs": lambda text: re.sub(r"\n(?=\d)", "\n+", text),
}


def table_with(cells: list[str]) -> str:
    """Saves a table whose feature `x` has these cells, from line 2 on."""
    pd.DataFrame({"x": cells, "y": np.arange(len(cells)) % 7 / 2}).to_csv("x.csv", index=False)
    return "x.csv"


@pytest.mark.usefixtures("frame")
@pytest.mark.parametrize("change", RESAVINGS)
def test_resavings_give_the_same_model(cli: Cli, change: str) -> None:
    Path("other.csv").write_bytes(RESAVINGS[change](Path("data.csv").read_text()).encode())
    assert cli.train("other.csv") == cli.train("data.csv")


@pytest.mark.usefixtures("frame")
@pytest.mark.parametrize("codec", ["gzip", "zstd"])
def test_compression(cli: Cli, codec: str) -> None:
    packed = pa.compress(Path("data.csv").read_bytes(), codec, asbytes=True)
    Path("packed").write_bytes(packed)
    Path("cut").write_bytes(packed[:-20])
    assert cli.train("packed") == cli.train("data.csv")
    assert "cut: cannot be read" in cli.train_error("cut")


@pytest.mark.usefixtures("frame")
def test_a_pipe_is_read(cli: Cli) -> None:
    cli.train("data.csv")
    predict = ("predict", "--model", "model.json")
    piped = cli.run(*predict, "/dev/stdin", input=Path("data.csv").read_text())
    assert piped.stdout == cli.run(*predict, "data.csv").stdout


@pytest.mark.parametrize("spelling", ["NA", "NaN", "null", "n/a", "#N/A", "None", "?"])
def test_spellings_of_missing_numbers(cli: Cli, spelling: str) -> None:
    cells = ["1.5", "", "", "3", ""] * 10
    expected = cli.train(table_with(cells))
    assert cli.train(table_with([cell or spelling for cell in cells])) == expected


@pytest.mark.parametrize("spelling", ["NA", "NULL", "nan"])
def test_a_missing_label_is_no_class_unless_confirmed(cli: Cli, spelling: str) -> None:
    Path("odd.csv").write_text(f"x,y\n1,yes\n2,no\n3,{spelling}\n")
    assert f'"{spelling}" in the target "y" may be a missing label' in cli.train_error("odd.csv")
    assert f'"{spelling}"' in cli.train("odd.csv", "--categorical", "y")


def test_none_and_na_among_words_are_categories(cli: Cli, frame: pd.DataFrame) -> None:
    cli.train("data.csv", "--drop", "size,count,flag")
    means = cli.predict("data.csv")["prediction"].groupby(frame["colour"]).mean()
    assert list(means.sort_values().index) == ["None", "red", "green", "NA"]


@pytest.mark.parametrize(
    "cells",
    [
        {"1970-01-02": 86400, "1970/01/03": 172800, "1970-01-01T01:00:00.5Z": 3600.5},
        {"9999-12-31 00:00:00": 253402214400, "1970-01-01 02:00+01:00": 3600},
        {"0:30": 1800, "12:00:01": 43201},
        {"31/01/1970": 2592000, "1/2/1970 0:01": 2678460},
        {"1/31/1970": 2592000, "1/2/1970 1:00 PM": 133200},
        {"02.01.1970": 86400, "3 Jan 1970": 172800},
        {"1,234.5": 1234.5, "12,000": 12000, "-7": -7},
        {"\u22121 234": -1234, "1'000'000": 1000000},
        {"1e999": "inf", "1e-999": 0, "-Infinity": "-inf"},
    ],
)
def test_values_that_become_numbers(cli: Cli, cells: dict[str, object]) -> None:
    numbers = [str(value) for value in cells.values()]
    model = json.loads(cli.train(table_with(list(cells) * 5)))
    assert model["trees"] == json.loads(cli.train(table_with(numbers * 5)))["trees"]


@pytest.mark.parametrize(
    ("cell", "flag", "choice", "plain"),
    [
        ("1.234", "--decimal-mark", "point", "1234e-3"),
        ("1.234", "--decimal-mark", "comma", "1234"),
        ("1,234", "--decimal-mark", "point", "1234"),
        ("1,234", "--decimal-mark", "comma", "1234e-3"),
        ("01/02/2024", "--date-order", "dmy", "2024-02-01"),
        ("01/02/2024", "--date-order", "mdy", "2024-01-02"),
    ],
)
def test_an_ambiguous_cell_needs_a_flag(
    cli: Cli, cell: str, flag: str, choice: str, plain: str
) -> None:
    other = "2020-01-01" if "/" in cell else "0"
    for name, text in (("open.csv", cell), ("plain.csv", plain)):
        Path(name).write_text("x;y\n" + f"{other};0\n{text};50\n" * 20)
    message = cli.train_error("open.csv")
    assert "open.csv, line 3: " in message
    assert f"{flag} {choice}" in message
    assert cli.train("open.csv", flag, choice) == cli.train("plain.csv")
    assert cli.predict("open.csv", flag, choice).equals(cli.predict("plain.csv"))


def test_a_notation_that_shows_late_is_found_and_announced(cli: Cli) -> None:
    rows = "1;01/02/2024;0\n" * 9000 + "2,5;13/02/2024;1\n1.000;01/03/2024;7\n" * 50
    Path("late.csv").write_text("Sales\nx;day;y\n" + rows)
    plain = re.sub(r"(..)/(..)/2024", r"2024-\2-\1", rows.replace(".", "").replace(",", "."))
    Path("plain.csv").write_text("x;day;y\n" + plain)
    assert cli.train("late.csv") == cli.train("plain.csv")
    said = cli.run("predict", "late.csv", "--model", "model.json").stderr
    assert "late.csv has the header on line 2, decimal commas, days before months" in said


@pytest.mark.parametrize("early", [100, 300_000])
def test_a_late_point_between_semicolons_is_not_guessed(cli: Cli, early: int) -> None:
    text = "x;y\n" + "999;0\n" * early + "1.250;50\n" * 20
    Path("open.csv").write_text(text)
    assert f'line {early + 2}: the point of "1.250"' in cli.train_error("open.csv")
    Path("shown.csv").write_text(text + "".join(f"0.{k};1\n" for k in range(9)))
    Path("plain.csv").write_text(Path("shown.csv").read_text().replace(";", ","))
    assert cli.train("shown.csv") == cli.train("plain.csv")


def test_types_that_show_late(cli: Cli) -> None:
    early = 200_000
    table = pd.DataFrame(
        {
            "real": ["1"] * early + ["0.5"] * early,
            "sparse": [""] * (2 * early - 1) + ["word"],
            "code": ["007"] * (early - 1) + ["x"] * (early + 1),
            "y": np.arange(2 * early) / 2,
        }
    )
    table.to_csv("late.csv", index=False)
    table.astype({"real": float}).to_parquet("late.parquet")
    assert cli.train("late.csv") == cli.train("late.parquet")


@pytest.mark.parametrize(
    ("cells", "line", "advice"),
    [
        (["1", "2", "two", "3"], 4, "correct it"),
        (["1", "2", "true", "3"], 4, "correct it"),
        (["1.5", "2.25", "3,5"], 4, "--decimal-mark"),
        (["$5", "$7"], 2, "currency"),
        (["31/01/24", "01/02/24"], 2, "2024-01-31"),
        (["2024-01-31", "45323"], 2, "as a number"),
        (["2024-01-31", "2024-02-01", "soon"], 4, "as a date"),
    ],
)
def test_strays_are_errors_with_a_way_out(
    cli: Cli, cells: list[str], line: int, advice: str
) -> None:
    message = cli.train_error(table_with(cells))
    assert f'x.csv, line {line}: "{cells[line - 2]}" in the column "x"' in message
    assert advice in message
    assert message.endswith("--categorical x")
    assert json.dumps(cells[line - 2]) in cli.train("x.csv", "--categorical", "x")


@pytest.mark.parametrize("cells", [["1 kg", "2.5 kg"], ["1", "2", "3"] + ["-"] * 9])
def test_text_that_resembles_numbers_is_announced(cli: Cli, cells: list[str]) -> None:
    done = cli.run("train", table_with(cells), "--target", "y", "--model", "model.json", "-q")
    assert 'warning: the column "x" is read as text' in done.stderr


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize("repeats", [1, 60_000])
@pytest.mark.parametrize(
    ("bad_row", "problem"),
    [
        ("a,1,", 'target "y"'),
        ("a,one,2", '"one" in the column "x"'),
        ("a,1", "has 2 cells"),
        ("a,1,2,3", "has 4 cells"),
        ('"a,1,2', "quote is not closed"),
        ('a,1,"2', "quote is not closed"),
        ("caf\udce9,1,2", "not UTF-8"),
    ],
)
def test_errors_name_the_true_line(
    cli: Cli, line_end: str, repeats: int, bad_row: str, problem: str
) -> None:
    rows = '"two\nlines, ""quoted""",1,0.5\n\nplain,2,1.5\n,,\n'
    text = f"note,x,y\n{rows * repeats}{bad_row}\n{rows}".replace("\n", line_end)
    Path("bad.csv.gz").write_bytes(gzip.compress(text.encode(errors="surrogateescape"), 1))
    message = cli.train_error("bad.csv.gz")
    assert f"bad.csv.gz, line {5 * repeats + 2}: " in message
    assert problem in message


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "empty"),
        (b"x,y\n", "no rows"),
        (b"x,x,y\n1,2,3\n", "duplicate column name"),
        (b"Sales\n1;2\n3;4\n", "title"),
        (b"x,y\n1,5,2\n2,5,3\n", "has 3 cells"),
        ("x,y\n1,2\n".encode("utf-16"), "UTF-16"),
        (b"gr\xf6\xdfe,y\n1,2\n", "not UTF-8"),
        (b"PK\x03\x04", "spreadsheet"),
    ],
)
def test_unread_files_are_refused_with_the_cause(cli: Cli, content: bytes, message: str) -> None:
    Path("bad.csv").write_bytes(content)
    assert message in cli.train_error("bad.csv")


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        ("x,y\nShell,1.5\nEsso,2\nTotal,1.8\n", "line 4: the last row looks like totals"),
        ("x,w,y\n1,a,1.5\n2,b,2\n,TOTAL:,2.5\n", "line 4: the last row looks like totals"),
    ],
)
def test_doubtful_readings_are_announced(cli: Cli, text: str, warning: str) -> None:
    Path("odd.csv").write_text(text)
    assert warning in cli.run("train", "odd.csv", "--target", "y", "--model", "m.json").stderr


@pytest.mark.parametrize("label", ["Total", "Grand total", "Summe", ""])
def test_a_row_of_totals_is_not_learnt_from(cli: Cli, label: str) -> None:
    Path("plain.csv").write_text("x,y\n" + "a,1.5\nb,2\n" * 10)
    Path("sums.csv").write_text(Path("plain.csv").read_text() + f"{label},35\n")
    assert "sums.csv, line 22: the last row holds the totals" in cli.train_error("sums.csv")
    cli.train("plain.csv")
    assert len(cli.predict("sums.csv")) == 21


def test_an_error_in_validation_names_that_file(cli: Cli, frame: pd.DataFrame) -> None:
    frame.assign(y=frame["y"].mask(frame.index == 5)).to_csv("valid.csv", index=False)
    assert "valid.csv, line 7: " in cli.train_error("data.csv", "--valid", "valid.csv")


def test_control_characters_do_not_reach_the_terminal(cli: Cli) -> None:
    message = cli.train_error(table_with(["1", "2", "\x1b[2J\x9b"]))
    assert r'"\x1b[2J\x9b"' in message
