"""Arrays in a GPU's memory: CuPy's, PyTorch's, and any with DLPack or CUDA's array interface."""

import sys
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import numpy as np
from numpy.typing import NDArray

from shardboost import _native

_DLPACK_CUDA_KINDS = (2, 13)  # Plain and managed memory
_DEFAULT_STREAM = 1


def on_gpu(array: Any) -> bool:
    if isinstance(array, np.ndarray) or hasattr(type(array), "__arrow_c_array__"):
        return False
    if hasattr(type(array), "__dlpack_device__"):
        return array.__dlpack_device__()[0] in _DLPACK_CUDA_KINDS
    return hasattr(array, "__cuda_array_interface__")


def gpu_table(matrix: Any) -> _native.Table:
    """A view, once the work that is queued on the matrix is done."""
    # CuPy can have strides that DLPack cannot describe.
    if hasattr(type(matrix), "__dlpack__") and _library_of(matrix, "cupy") is None:
        return _native.view_dlpack(exported(matrix))
    interface = matrix.__cuda_array_interface__
    if interface.get("mask") is not None:
        raise TypeError("a GPU array cannot have a mask; put NaN where values are missing")
    dtype = np.dtype(interface["typestr"])
    rows, columns = interface["shape"]
    strides = interface.get("strides") or (columns * dtype.itemsize, dtype.itemsize)
    kind = dtype.kind if dtype.isnative else "?"
    address = interface["data"][0]
    stream = interface.get("stream") or _DEFAULT_STREAM
    return _native.view_gpu_address(
        address, kind, dtype.itemsize, (rows, columns), strides, stream, matrix
    )


def exported(array: Any) -> Any:
    """What the engine takes for an array of results; for one on a GPU, once it is free to use."""
    if isinstance(array, np.ndarray):
        return array
    if _library_of(array, "torch") is not None:
        array = array.detach()
    with _own_device(array):
        capsule = array.__dlpack__(stream=_DEFAULT_STREAM)
    _native.wait_for_stream(array.__dlpack_device__()[1], _DEFAULT_STREAM)
    return capsule


def empty_beside(X: Any, shape: tuple[int, ...], dtype: str) -> Any:
    """Of the library and on the GPU of `X`, if that is CuPy's or PyTorch's; else of numpy."""
    if (cupy := _library_of(X, "cupy")) is not None:
        with X.device:
            return cupy.empty(shape, dtype)
    if (torch := _library_of(X, "torch")) is not None and X.is_cuda:
        return torch.empty(shape, dtype=getattr(torch, dtype), device=X.device)
    return np.empty(shape, dtype)


def moved_beside(X: Any, values: NDArray[Any]) -> NDArray[Any]:
    """Numbers go where `empty_beside` would have them; text stays in numpy."""
    moved = values
    if values.dtype.kind in "biuf":
        if (cupy := _library_of(X, "cupy")) is not None:
            with X.device:
                moved = cupy.asarray(values)
        if (torch := _library_of(X, "torch")) is not None and X.is_cuda:
            moved = torch.as_tensor(values, device=X.device)
    return moved


def to_host(values: Any) -> Any:
    """A numpy copy of a GPU array; anything else as it is."""
    if not on_gpu(values):
        return values
    if (torch := _library_of(values, "torch")) is not None:
        tensor = values.detach().cpu()
        return (tensor.float() if tensor.dtype == torch.bfloat16 else tensor).numpy()
    for method in ("copy_to_host", "to_numpy", "get"):  # Numba, cuDF and CuPy
        if hasattr(values, method):
            return getattr(values, method)()
    return np.asarray(values)


def _library_of(array: Any, name: str) -> Any:
    """The module, if the array is its own. One that is not imported has made none."""
    module = sys.modules.get(name)
    kind = getattr(module, "Tensor" if name == "torch" else "ndarray", ())
    return module if isinstance(array, kind) else None


def _own_device(array: Any) -> AbstractContextManager[Any]:
    """These libraries export from the current stream of the current GPU."""
    if (torch := _library_of(array, "torch")) is not None:
        context: AbstractContextManager[Any] = torch.cuda.device(array.device)
        return context
    return array.device if _library_of(array, "cupy") is not None else nullcontext()
