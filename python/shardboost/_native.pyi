import enum
from collections.abc import Callable
from os import PathLike
from typing import Any, TypedDict, type_check_only

import numpy as np
from numpy.typing import NDArray

from shardboost._listeners import Listeners

version: str

class Column:
    @staticmethod
    def from_numbers(name: str, values: NDArray[Any], rounded: bool, /) -> Column: ...
    @staticmethod
    def from_codes(name: str, codes: NDArray[np.int32], categories: list[str], /) -> Column: ...
    @staticmethod
    def from_ticks(
        name: str, ticks: NDArray[np.int64], per_second: int, dates: bool, /
    ) -> Column: ...
    @staticmethod
    def from_table(table: Table, name: str, /) -> Column: ...

class Table:
    rows: int
    @staticmethod
    def from_matrix(matrix: NDArray[Any], /) -> Table: ...
    @staticmethod
    def from_compressed(
        by_rows: bool,
        in_place: bool,
        rows: int,
        columns: int,
        starts: NDArray[Any],
        indices: NDArray[Any],
        values: NDArray[Any],
        /,
    ) -> Table: ...
    @staticmethod
    def from_arrow(stream: object, only: set[str] | None, threads: int, /) -> Table: ...
    @staticmethod
    def from_columns(rows: int, columns: list[Column], named: bool, /) -> Table: ...

class LabelledTable:
    rows: int
    names: list[str] | None
    @staticmethod
    def from_parts(
        features: Table,
        target: Column,
        weight: Column | None,
        offset: Column | None,
        query: Column | None,
        /,
    ) -> LabelledTable: ...

class Resources:
    def __init__(self, devices: str, threads: int, /) -> None: ...

class Lease:
    device: str
    def end(self) -> None: ...

class DevicePool:
    def __init__(self, devices: str, leases_per_device: int | None, /) -> None: ...
    def try_lease(self) -> Lease | None: ...

class Cluster:
    def __init__(self, fortran_handle: int, /) -> None: ...
    @property
    def rank(self) -> int: ...
    def serve(self, resources: Resources, /) -> Resources: ...
    def fail(self, cause: str, is_input_error: bool, /) -> None: ...
    def close(self) -> None: ...

class CheckpointOptions:
    def __init__(self, path: str | PathLike[str], seconds: float, /) -> None: ...

class Parameters:
    def set(self, name: str, value: str, /) -> None: ...
    def get(self, name: str, /) -> str | None: ...
    def is_given(self, name: str, /) -> bool: ...

class ParameterType(enum.Enum):
    integer = 0
    real = 1
    choice = 2
    json = 3

class ParameterInfo:
    name: str
    aliases: list[str]
    type: ParameterType
    range: str
    help: str

class Feature:
    name: str
    categorical: bool
    dates: bool

class Importance(enum.Enum):
    weight = 0
    gain = 1
    cover = 2
    total_gain = 3
    total_cover = 4

class Schema:
    features: list[Feature]
    named: bool
    absent_is_missing: bool
    classes: list[str]
    numeric_classes: bool

class Model:
    schema: Schema
    parameters: Parameters
    rounds: int
    def importance(self, kind: Importance, /) -> list[float]: ...
    def save(self, path: str | PathLike[str], /) -> None: ...
    @staticmethod
    def load(path: str | PathLike[str], /) -> Model: ...

def wait_for_stream(gpu: int, stream: int, /) -> None: ...
def view_dlpack(capsule: object, /) -> Table: ...
def view_gpu_address(
    address: int,
    kind: str,
    item_bytes: int,
    shape: tuple[int, int],
    strides: tuple[int, int],
    stream: int,
    owner: object,
    /,
) -> Table: ...

class Explainer:
    values_per_row: int
    def __init__(self, model: Model, rounds: tuple[int, int] | None, /) -> None: ...
    def explain(
        self,
        out: NDArray[np.float64],
        table: Table,
        interactions: bool,
        offset: Column | None,
        resources: Resources,
        /,
    ) -> None: ...

class Predictor:
    def __init__(self, model: Model, /) -> None: ...
    def values_per_row(self, raw: bool, /) -> int: ...
    def leaves_per_row(self, rounds: tuple[int, int] | None, /) -> int: ...
    def predict(
        self,
        out: NDArray[np.float64],
        table: Table,
        raw: bool,
        offset: Column | None,
        rounds: tuple[int, int] | None,
        resources: Resources,
        /,
    ) -> None: ...
    def leaves(
        self,
        out: NDArray[np.int32],
        table: Table,
        rounds: tuple[int, int] | None,
        resources: Resources,
        /,
    ) -> None: ...

class RowServer:
    def __init__(self, model: Model, /) -> None: ...
    def predict(
        self,
        out: NDArray[np.float64],
        row: NDArray[Any] | list[Any],
        raw: bool,
        offset: float | None,
        rounds: tuple[int, int] | None,
        /,
    ) -> bool: ...

class Dataset:
    rows: int
    features: list[Feature]
    max_bin: int
    @staticmethod
    def from_table(
        data: LabelledTable, max_bin: int, resources: Resources, listeners: Listeners, /
    ) -> Dataset: ...

class Folds:
    @staticmethod
    def from_parts(
        rows: int,
        count: int | None,
        method: str,
        repeats: int,
        group: Column | None,
        time: Column | None,
        gap: float,
        column: Column | None,
        splits: list[tuple[NDArray[np.int64], NDArray[np.int64]]],
        /,
    ) -> Folds: ...

class Report:
    def html(self) -> str: ...
    def json(self) -> str: ...
    def summary_text(self) -> str: ...
    def summary_html(self) -> str: ...

@type_check_only
class MetricFields(TypedDict):
    metric: str
    higher_is_better: bool
    score: float
    fold_scores: NDArray[np.float64]
    curve: NDArray[np.float64]
    fold_curves: NDArray[np.float64]

@type_check_only
class CvFields(TypedDict):
    metrics: list[MetricFields]
    best_round: int
    folds: str
    repeats: int
    fold_ids: NDArray[np.int32]
    oof: NDArray[np.float64]
    fold_models: list[Model]
    model: Model | None
    report: Report

def available_cores() -> int: ...
def gpus() -> list[tuple[str, int, str, int, tuple[int, int], str]]: ...
def partition_rows(
    nodes: list[tuple[int, list[int]]], rows: int, node: int, gpu: int | None, /
) -> tuple[int, int]: ...
def predict_mean(
    predictors: list[Predictor],
    table: Table,
    raw: bool,
    offset: Column | None,
    rounds: tuple[int, int] | None,
    resources: Resources,
    /,
) -> NDArray[np.float64]: ...
def export_xgboost(model: Model, path: str | PathLike[str], /) -> tuple[list[str], list[str]]: ...
def parameter_table() -> list[ParameterInfo]: ...
def set_objective(parameters: Parameters, function: Callable[..., object], /) -> None: ...
def add_metric(
    parameters: Parameters, name: str, higher_is_better: bool, function: Callable[..., float], /
) -> None: ...
def write_file(path: str | PathLike[str], text: str, /) -> None: ...
def train(
    data: LabelledTable | Dataset,
    validation: list[LabelledTable],
    init_model: Model | None,
    parameters: Parameters,
    resources: Resources,
    listeners: Listeners,
    checkpoint: CheckpointOptions | None,
    /,
) -> tuple[Model, list[tuple[int, str, NDArray[np.float64]]]]: ...
def cross_validate(
    data: LabelledTable | Dataset,
    folding: tuple[Folds, bool, bool],
    parameters: Parameters,
    resources: Resources,
    listeners: Listeners,
    /,
) -> CvFields: ...
def tune(
    data: LabelledTable | Dataset,
    folding: tuple[Folds, bool, bool],
    trials: int | None,
    seconds: float | None,
    space: list[tuple[str, str]],
    journal: str | PathLike[str] | None,
    parameters: Parameters,
    resources: Resources,
    listeners: Listeners,
    /,
) -> tuple[
    CvFields,
    Parameters,
    list[tuple[int, Parameters, float, int, bool, NDArray[np.float64]]],
    int,
    dict[str, str],
]: ...
