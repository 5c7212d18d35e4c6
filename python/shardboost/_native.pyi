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

class Schema:
    features: list[Feature]
    named: bool
    classes: list[str]
    numeric_classes: bool

class Model:
    schema: Schema
    parameters: Parameters
    rounds: int
    def predict(self, table: Table, raw: bool, resources: Resources, /) -> NDArray[np.float64]: ...
    def save(self, path: str | PathLike[str], /) -> None: ...
    @staticmethod
    def load(path: str | PathLike[str], /) -> Model: ...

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
