"""Arrays in the host's memory: kinds that a GPU reaches, and the directions of their copies."""

import math
import types
from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _core
from ._arrays import element_and_shape
from ._dtypes import dtype_of
from ._layouts import Integers, Layout, Order, Shape
from ._makers import axes_in, described_like

_Memory = _core.Memory


def _allocate(
    kind: _Memory,
    element: _core.Type,
    shape: Integers,
    axes: Sequence[int],
    given: np.dtype[Any] | None,
) -> NDArray[Any]:
    memory = _core.allocate_zeros(kind, element, shape)
    dtype = dtype_of(element) if given is None else given.base
    if 0 in shape:
        return np.zeros(shape, dtype)
    interface = {
        "version": 3,
        "shape": (math.prod(shape) * dtype.itemsize,),
        "typestr": "|u1",
        "data": (memory._address, False),
    }
    whole = np.asarray(types.SimpleNamespace(__array_interface__=interface, owner=memory))
    strides = Layout.dense(shape, dtype.itemsize, axes).strides
    return np.ndarray(shape, dtype, whole.data, strides=strides)


def _make(kind: _Memory, shape: Shape, dtype: DTypeLike, order: Literal["C", "F"]) -> NDArray[Any]:
    element, extents = element_and_shape(shape, dtype)
    return _allocate(kind, element, extents, axes_in(order, len(extents)), np.dtype(dtype))


def pinned_array(
    shape: Shape, dtype: DTypeLike = np.float64, *, order: Literal["C", "F"] = "C"
) -> NDArray[Any]:
    """Zeros in page-locked memory, which a stream can copy in the background."""
    return _make(_Memory.PINNED, shape, dtype, order)


def mapped_array(
    shape: Shape, dtype: DTypeLike = np.float64, *, order: Literal["C", "F"] = "C"
) -> NDArray[Any]:
    """Zeros in page-locked memory, which kernels access across the bus with no copy."""
    return _make(_Memory.MAPPED, shape, dtype, order)


def managed_array(
    shape: Shape, dtype: DTypeLike = np.float64, *, order: Literal["C", "F"] = "C"
) -> NDArray[Any]:
    """Zeros in memory that moves to the host or the device, whichever touches it."""
    return _make(_Memory.MANAGED, shape, dtype, order)


def pinned_array_like(
    model: object, *, dtype: DTypeLike | None = None, order: Order = "K"
) -> NDArray[Any]:
    return _allocate(_Memory.PINNED, *described_like(model, dtype, order))


def mapped_array_like(
    model: object, *, dtype: DTypeLike | None = None, order: Order = "K"
) -> NDArray[Any]:
    return _allocate(_Memory.MAPPED, *described_like(model, dtype, order))


def managed_array_like(
    model: object, *, dtype: DTypeLike | None = None, order: Order = "K"
) -> NDArray[Any]:
    return _allocate(_Memory.MANAGED, *described_like(model, dtype, order))


class In(_core.Directed):
    """The kernel gets a copy of a host array, which stays as it is."""

    def __init__(self, array: object) -> None:
        super().__init__(array, _core.Direction.IN)


class Out(_core.Directed):
    """The kernel gets zeros, and its result then replaces the elements of a host array."""

    def __init__(self, array: object) -> None:
        super().__init__(array, _core.Direction.OUT)


class InOut(_core.Directed):
    """Means what the array alone does."""

    def __init__(self, array: object) -> None:
        super().__init__(array, _core.Direction.IN_AND_OUT)
