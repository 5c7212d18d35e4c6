"""The same values in any kind of table give the same model."""

import datetime as dt
import gc
import tracemalloc
from collections.abc import Callable, Iterator
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import scipy.sparse

import shardboost as sb

ROWS = 240
STEP = np.arange(ROWS) * 7 % 11
GAP = np.arange(ROWS) % 13 == 5
TARGET = np.where(GAP, 30.5, np.sin(STEP))
START = dt.datetime(1969, 12, 31, 23, 59, 55)
WORDS = ["é", "a", "twelve bytes", "thirteen byte", *(f"a much longer {k}" for k in range(7))]


def trees(table: Any, y: Any = TARGET) -> str:
    """The whole model, so that a threshold in another unit shows."""
    model = sb.train(table, y, rounds=2, min_child_weight=0)
    return model._native.__getstate__()


def listed(value: Callable[[int], Any]) -> list[Any]:
    return [None if gap else value(int(step)) for step, gap in zip(STEP, GAP, strict=True)]


def in_chunks(column: pa.Array) -> pa.Table:
    """With offsets that are no multiple of 8, an empty chunk, and buffers of their own."""
    padded = pa.concat_arrays([column[:3], column])
    parts = [padded[3:24], column[:0], pa.concat_arrays([column[21:100]]), column[100:]]
    return pa.table({"x": pa.chunked_array(parts)})


def numbers(value: Callable[[int], float]) -> pd.DataFrame:
    return pd.DataFrame({"x": np.array(listed(value), float)})


def decimal(step: int) -> Decimal:
    return Decimal(step - 5) * Decimal("0.11")


def long_decimal(step: int) -> Decimal:
    return Decimal(f"{step - 5}234567890123456789012.00000000007")


def moment(step: int) -> dt.datetime:
    return START + dt.timedelta(milliseconds=1250 * step)


def dates(value: Callable[[int], Any]) -> pd.DataFrame:
    return pd.DataFrame({"x": np.array(listed(value), "M8[us]")})


def day(step: int) -> dt.date:
    return dt.date(1969, 12, 28) + dt.timedelta(step)


# Arrow types; their value for each step; and a plain frame of what they stand for.
FAMILIES: list[tuple[list[pa.DataType], Callable[[int], Any], pd.DataFrame]] = [
    ([pa.int8(), pa.int16(), pa.int32(), pa.int64()], lambda k: k - 5, numbers(lambda k: k - 5)),
    (
        [pa.uint8(), pa.uint16(), pa.uint32(), pa.uint64()],
        lambda k: k + 200,
        numbers(lambda k: k + 200),
    ),
    ([pa.float16(), pa.float32(), pa.float64()], lambda k: k / 4 - 1, numbers(lambda k: k / 4 - 1)),
    ([pa.bool_()], lambda k: k > 4, numbers(lambda k: k > 4)),
    ([pa.null()], lambda _: None, numbers(lambda _: np.nan)),
    (
        [pa.decimal32(5, 2), pa.decimal64(12, 3), pa.decimal128(30, 25), pa.decimal256(50, 2)],
        decimal,
        numbers(lambda k: float(decimal(k))),
    ),
    (
        [pa.decimal128(38, 11), pa.decimal256(70, 40)],
        long_decimal,
        numbers(lambda k: float(long_decimal(k))),
    ),
    (
        [pa.timestamp("ms"), pa.timestamp("us", "Asia/Tokyo"), pa.timestamp("ns")],
        moment,
        dates(moment),
    ),
    ([pa.date32(), pa.date64()], day, dates(day)),
    (
        [pa.time32("s"), pa.time32("ms"), pa.time64("us"), pa.time64("ns")],
        lambda k: dt.time(k, 1),
        numbers(lambda k: 3600 * k + 60),
    ),
    (
        [pa.duration("s"), pa.duration("ns")],
        lambda k: dt.timedelta(k - 3),
        numbers(lambda k: 86400 * (k - 3)),
    ),
    (
        [
            pa.string(),
            pa.large_string(),
            pa.string_view(),
            pa.binary(),
            pa.dictionary(pa.int8(), pa.string()),
        ],
        WORDS.__getitem__,
        pd.DataFrame({"x": pd.Categorical(listed(WORDS.__getitem__))}),
    ),
    (
        [pa.dictionary(pa.uint16(), pa.int64())],
        lambda k: 2**60 + k,
        pd.DataFrame({"x": pd.Categorical(listed(lambda k: str(2**60 + k)))}),
    ),
]


@pytest.mark.parametrize(
    ("kind", "value", "plain"),
    [
        pytest.param(kind, value, plain, id=str(kind))
        for kinds, value, plain in FAMILIES
        for kind in kinds
    ],
)
def test_each_type_in_each_library(
    kind: pa.DataType, value: Callable[[int], Any], plain: pd.DataFrame
) -> None:
    column = pa.array(listed(value), kind)
    table, expected = pa.table({"x": column}), trees(plain)
    assert trees(table) == expected
    assert trees(in_chunks(column)) == expected
    assert trees(table.to_pandas(types_mapper=pd.ArrowDtype)) == expected
    no_nulls = pa.table({"x": pa.array([value(int(step)) for step in STEP[~GAP]], kind)})
    assert trees(no_nulls, TARGET[~GAP]) == trees(plain[~GAP], TARGET[~GAP])
    if not pa.types.is_dictionary(kind):
        assert trees(table.to_pandas()) == expected  # Objects, for decimals, days and times
        if not pa.types.is_decimal256(kind):
            assert trees(pl.from_arrow(table)) == expected


@pytest.mark.parametrize(
    "kind", [pl.Categorical, pl.Enum(WORDS[::-1])], ids=["categorical", "enum"]
)
def test_categories_of_polars(kind: Any) -> None:
    frame = pl.DataFrame({"x": listed(WORDS.__getitem__)})
    assert trees(frame.cast(kind)) == trees(frame)


def test_an_index_that_pandas_saved_is_no_feature() -> None:
    frame = numbers(float).set_index(np.argsort(TARGET))
    table = pa.Table.from_pandas(frame)
    for saved in (table, pl.from_arrow(table)):
        with pytest.warns(UserWarning, match="index that pandas saved"):
            assert trees(saved) == trees(frame)


def test_each_chunk_may_have_its_own_dictionary() -> None:
    words = pa.array(listed(WORDS.__getitem__))
    chunks = [words[:50].dictionary_encode(), words[50:].dictionary_encode("encode")]
    assert trees(pa.table({"x": pa.chunked_array(chunks)})) == trees(pa.table({"x": words}))


def test_dates_of_pandas_and_numpy() -> None:
    plain = dates(day)
    zoned = plain.x.dt.tz_localize("UTC").dt.tz_convert("America/Lima")
    for column in (
        plain.x.astype("M8[s]"),
        plain.x.astype("M8[ns]"),
        zoned,
        zoned.astype(object),
        plain.x.dt.to_period("D"),
    ):
        assert trees(column.to_frame()) == trees(plain)
    for unit in ("M8[D]", "M8[12h]", ">M8[ms]"):
        assert trees(np.rec.fromarrays([plain.x.to_numpy().astype(unit)], names="x")) == trees(
            plain
        )


def test_text_stands_for_the_dates_that_it_spells() -> None:
    model = sb.train(dates(moment), TARGET, rounds=3)
    np.testing.assert_array_equal(
        model.predict(pd.DataFrame({"x": listed(lambda k: str(moment(k)))})),
        model.predict(dates(moment)),
    )
    with pytest.raises(ValueError, match="trained on dates"):
        model.predict(pd.DataFrame({"x": ["45292"]}))


def test_dates_and_numbers_do_not_stand_for_each_other() -> None:
    with pytest.raises(ValueError, match='"x" holds numbers, but the model was trained on dates'):
        sb.train(dates(day), TARGET, rounds=1).predict(numbers(float)[:1])
    with pytest.raises(ValueError, match='"x" holds dates, but the model was trained on numbers'):
        sb.train(numbers(float), TARGET, rounds=1).predict(dates(day))
    with pytest.raises(ValueError, match="holds dates, but the model was trained on categories"):
        sb.train(dates(day).astype(str), TARGET, rounds=1).predict(dates(day))


def test_arrays_and_lists_of_mixed_objects() -> None:
    frame = pd.DataFrame(
        {"a": pd.array(listed(int), "Int8"), "b": listed(str), "c": listed(moment)}
    )
    expected = sb.train(frame, TARGET, rounds=3, colsample_bytree=0.4).predict(frame)
    for rows in (frame.to_numpy(), frame.to_numpy().tolist()):
        model = sb.train(rows, TARGET, rounds=3, colsample_bytree=0.4)
        np.testing.assert_array_equal(model.predict(rows), expected)


@pytest.mark.parametrize("library", [pa.table, pl.DataFrame])
def test_every_call_takes_every_role_from_a_frame(
    library: Any, X: np.ndarray, y: np.ndarray
) -> None:
    roles = {
        "y": np.where(y > -9, "up", "down"),
        "weight": X[:, 2].astype(np.int8),
        "offset": y / 9,
    }
    plain = pd.DataFrame(X, columns=list("abcd"))
    frame = library({name: plain[name].to_numpy() for name in "abcd"})
    extra = library({"list": [[1]] * len(X), **{name: plain[name].to_numpy() for name in "dcba"}})
    theirs = library(roles | {"group": X[:, 3].astype(int) + 2**60})

    given = {name: theirs[name] for name in roles}
    model = sb.train(frame, **given, valid={"X": extra, **given}, rounds=3)
    expected = sb.train(plain, **roles, valid={"X": plain, **roles}, rounds=3)
    np.testing.assert_array_equal(model.curve, expected.curve)
    np.testing.assert_array_equal(model.shap(extra, given["offset"]), expected.shap(plain, y / 9))
    np.testing.assert_array_equal(model.leaves(extra[7:20]), expected.leaves(plain[7:20]))
    assert model.predict(extra[:0], y[:0]).shape == (0,)
    folds = sb.cv(frame, y, group=theirs["group"], rounds=1).fold_ids
    assert len(set(zip(X[:, 3], folds, strict=True))) == 20


def test_labels_in_another_order_than_their_frame_get_a_warning() -> None:
    with pytest.warns(UserWarning, match="y has the index of X in another order"):
        trees(numbers(float).sort_values("x"), pd.Series(TARGET))


def test_a_stream_is_read_once_and_let_go() -> None:
    before = pa.total_allocated_bytes()
    table = pa.table({"x": pa.array(listed(float)).fill_null(0), "w": listed(str)})
    assert trees(table.to_reader(max_chunksize=50)) == trees(table)
    records = table.to_struct_array()[9:]
    assert trees(records, TARGET[9:]) == trees(table[9:], TARGET[9:])
    del table, records
    gc.collect()
    assert pa.total_allocated_bytes() <= before


def broken_stream() -> pa.RecordBatchReader:
    def batches() -> Iterator[pa.RecordBatch]:
        yield pa.record_batch({"x": [1.0]})
        raise OSError("the disk is gone")

    return pa.RecordBatchReader.from_batches(pa.schema({"x": pa.float64()}), batches())


@pytest.mark.parametrize(
    ("make", "error", "message"),
    [
        (lambda: pa.table({"tags": [[1], [2]]}), ValueError, '"tags" has a type that cannot'),
        (
            lambda: pa.table({"x": pa.array([day(0)] * 2).dictionary_encode()}),
            ValueError,
            "a dictionary of",
        ),
        (lambda: pa.table({"x": [b"a", b"\xff"]}), ValueError, "row 1.*not UTF-8"),
        (
            lambda: pa.table({"x": pa.DictionaryArray.from_arrays([0, 7], ["a"], safe=False)}),
            ValueError,
            "code 7",
        ),
        (lambda: pa.chunked_array([[{"x": 1}, None]]), ValueError, "row 1 is null"),
        (broken_stream, ValueError, "the disk is gone"),
        (lambda: pl.LazyFrame({"x": [1, 2]}), TypeError, "collect"),
        (lambda: pl.Series([1, 2]), ValueError, "two axes"),
        (lambda: pd.DataFrame({"x": [day(0), 3]}), TypeError, 'column "x".*astype'),
    ],
)
def test_bad_frames_are_refused(
    make: Callable[[], Any], error: type[Exception], message: str
) -> None:
    with pytest.raises(error, match=message):
        sb.train(make(), [0.5, 1.5])


LONG = 2**60 + STEP


@pytest.mark.parametrize(
    "table",
    [
        LONG.reshape(-1, 1),
        np.ma.masked_array(-LONG, GAP).reshape(-1, 1),
        pd.DataFrame({"f0": pd.array(listed(lambda k: 2**63 + k), "UInt64")}),
        pd.DataFrame({"f0": pd.Series(listed(lambda k: 2**60 + k), dtype=object)}),
        pa.table({"f0": pa.array(LONG, mask=GAP)}),
        pa.table({"f0": pa.array(LONG).cast(pa.decimal128(38))}),
        [[value, 0.5] for value in LONG.tolist()],
        scipy.sparse.csr_array(LONG.reshape(-1, 1)),
    ],
    ids=["array", "masked", "nullable", "objects", "arrow", "decimal", "lists", "sparse"],
)
@pytest.mark.filterwarnings("error:whole numbers")
def test_long_integers_are_not_merged_in_silence(table: Any) -> None:
    for make in (sb.Dataset, lambda X, y: sb.train(X, y, rounds=1)):
        with pytest.raises((ValueError, UserWarning), match=r'past 2\^53 in ("f0"|X)'):
            make(table, TARGET)


@pytest.mark.filterwarnings("error:whole numbers")
def test_long_integers_are_exact_as_categories_and_classes() -> None:
    ids = pd.DataFrame({"id": LONG})
    model = sb.train(ids.astype("category"), LONG, rounds=9)
    np.testing.assert_array_equal(
        model.classes[model.predict(ids).argmax(axis=1)], LONG, strict=True
    )
    sb.train((STEP << 55).reshape(-1, 1), TARGET, rounds=1)  # Long, but a double holds them.


def test_a_frame_of_plain_columns_is_not_copied() -> None:
    rows = 200_000
    frame = pd.DataFrame(
        {kind: np.arange(rows).astype(kind) for kind in ("?", "i1", "u4", "i8", "f4")}
    )
    frame["nullable"] = frame["i8"].astype("Int64")
    labels = frame["u4"]
    sb.train(frame[:99], labels[:99], rounds=1)  # Imports all that is needed.
    tracemalloc.start()
    sb.train(frame, labels, weight=frame["i8"], rounds=1)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 2 * rows
