import enum
from os import PathLike
from typing import Any, TypedDict, type_check_only

import numpy as np
from numpy.typing import NDArray

from shardboost._listeners import Listeners

version: str

class Column:
    def __init__(self, name: str, values: NDArray[Any], categories: list[str], /) -> None: ...

class Table:
    rows: int
    @staticmethod
    def from_matrix(matrix: NDArray[Any], /) -> Table: ...
    @staticmethod
    def from_columns(rows: int, columns: list[Column], /) -> Table: ...

class LabelledTable:
    @staticmethod
    def from_parts(features: Table, target: Column, weight: Column | None, /) -> LabelledTable: ...

class Resources:
    def __init__(self, devices: str, threads: int, /) -> None: ...

class Parameters:
    def set(self, name: str, value: str, /) -> None: ...
    def get(self, name: str, /) -> str | None: ...

class ParameterType(enum.Enum):
    integer = 0
    real = 1
    choice = 2
    json = 3

class ParameterInfo:
    name: str
    aliases: list[str]
    type: ParameterType

class Feature:
    name: str
    categorical: bool

class Importance(enum.Enum):
    weight = 0
    gain = 1
    cover = 2
    total_gain = 3
    total_cover = 4

class Schema:
    features: list[Feature]
    named: bool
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

@type_check_only
class CvFields(TypedDict):
    metric: str
    score: float
    fold_scores: NDArray[np.float64]
    best_round: int
    curve: NDArray[np.float64]
    fold_ids: NDArray[np.int32]
    oof: NDArray[np.float64]
    fold_models: list[Model]
    model: Model | None

def parameter_table() -> list[ParameterInfo]: ...
def train(
    data: LabelledTable,
    validation: LabelledTable | None,
    parameters: Parameters,
    resources: Resources,
    listeners: Listeners,
    /,
) -> tuple[Model, NDArray[np.float64]]: ...
def cross_validate(
    data: LabelledTable,
    folds: int,
    refit: bool,
    parameters: Parameters,
    resources: Resources,
    listeners: Listeners,
    /,
) -> CvFields: ...
