from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

if TYPE_CHECKING:
    from conftest import Cli


def test_a_folder_of_parts_is_one_table(cli: Cli, frame: pd.DataFrame) -> None:
    Path("parts/_temporary").mkdir(parents=True)
    for part in range(12):
        frame[25 * part : 25 * part + 25].to_parquet(f"parts/part-{part}.snappy.parquet")
    for marker in ("_SUCCESS", "_temporary/0", ".part-0.crc"):
        Path("parts", marker).write_text("other")
    Path("parts/part-12.csv").touch()
    assert cli.train("parts") == cli.train("data.csv")
    assert cli.predict("parts").equals(cli.predict("data.csv"))

    output = ("--model", "model.json", "--output", "parts/out.csv")
    assert "is in the input folder parts" in cli.error("predict", "parts", *output)
    Path("nothing").mkdir()
    assert "nothing: the folder has no files" in cli.train_error("nothing")
    Path("parts/_delta_log").mkdir()
    assert "parts: is a Delta table" in cli.train_error("parts")


def test_the_names_of_partitions_are_columns(cli: Cli, frame: pd.DataFrame) -> None:
    frame["colour"] = frame["colour"].map({"red": "a/b c", "green": "green"})
    frame.to_parquet("parts", partition_cols=["count", "colour"], index=False)
    frame = frame.sort_values(["count", "colour"], na_position="first", kind="stable")
    frame[["size", "flag", "y", "count", "colour"]].to_csv("flat.csv", index=False)
    assert cli.train("parts") == cli.train("flat.csv")
    kept = ("--keep", "colour,flag,count")
    assert cli.predict("parts", *kept).equals(cli.predict("flat.csv", *kept))
