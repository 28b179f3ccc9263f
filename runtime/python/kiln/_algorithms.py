"""NumPy's `sort`, `argsort` and `cumsum`, on the device. `_algorithms.cpp` has their kernels."""

import ctypes
import functools
import operator
from pathlib import Path
from typing import Any, SupportsIndex

from . import _core
from ._compiler import compile_and_open
from ._dynamo import untraced
from ._results import DEFAULT_KIND, kind_like
from ._ufuncs import as_input

_SOURCE = Path(__file__).absolute().with_suffix(".cpp")
_BUILT = _SOURCE.parent / "lib/libkiln_algorithms.so"
_REAL = (
    *("bool", "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64"),
    *("float16", "bfloat16", "float32", "float64"),
)


def _open(path: Path) -> ctypes.CDLL:
    return ctypes.CDLL(str(path))


@functools.cache
def _library(element: str) -> ctypes.CDLL:
    if _BUILT.exists():
        return _open(_BUILT)
    return compile_and_open(_SOURCE.read_text(), [f"-DKILN_ELEMENTS={element}"], _open)


@untraced
def _run(
    name: str,
    elements: tuple[str, ...],
    array: object,
    axis: SupportsIndex | None,
    like_inputs: bool,
    stream: object,
) -> Any:
    def find(element: _core.Type) -> int:
        if str(element) not in elements:
            raise TypeError(f"kiln.{name} does not take {element}, but only {', '.join(elements)}")
        return ctypes.c_size_t.from_buffer(_library(str(element))[f"kiln_{name}"]).value

    axis = None if axis is None else operator.index(axis)
    kind = kind_like([array], keeps_order=False) if like_inputs else DEFAULT_KIND
    made, on_device = _core.run_algorithm(find, as_input(array), axis, stream)
    return kind.convert(made[0], on_device)


def sort(
    a: object, axis: SupportsIndex | None = -1, *, like_inputs: bool = False, stream: object = None
) -> Any:
    """A copy that is sorted along `axis`, or flattened and sorted. NaNs come last."""
    return _run("sort", _REAL, a, axis, like_inputs, stream)


def argsort(
    a: object, axis: SupportsIndex | None = -1, *, like_inputs: bool = False, stream: object = None
) -> Any:
    """The indices that would sort `a`. Equal elements keep their order."""
    return _run("argsort", _REAL, a, axis, like_inputs, stream)


def cumsum(
    a: object,
    axis: SupportsIndex | None = None,
    *,
    like_inputs: bool = False,
    stream: object = None,
) -> Any:
    """Running sums along `axis`, or of the flattened array. Those of integers have 64 bits."""
    return _run("cumsum", (*_REAL, "complex64", "complex128"), a, axis, like_inputs, stream)
