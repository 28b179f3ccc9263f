"""Makes new arrays in the device's memory."""

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from . import _core
from ._arrays import DeviceArray, arranged, as_either_array, element_and_shape, layout_of, typed
from ._layouts import Integers, Order, Shape, check_order
from ._protocols import host_array


def axes_in(order: Literal["C", "F"], rank: int) -> Sequence[int]:
    check_order(order, "CF")
    return range(rank)[:: 1 if order == "C" else -1]


def _make(
    shape: Shape, dtype: DTypeLike, order: Literal["C", "F"], zeroed: bool, stream: object
) -> DeviceArray:
    element, extents = element_and_shape(shape, dtype)
    axes = axes_in(order, len(extents))
    return arranged(_core.allocate(element, extents, zeroed, stream), axes, np.dtype(dtype))


def _make_like(
    model: object, dtype: DTypeLike | None, order: Order, zeroed: bool, stream: object
) -> DeviceArray:
    element, shape, axes, given = described_like(model, dtype, order)
    return arranged(_core.allocate(element, shape, zeroed, stream), axes, given)


def described_like(
    model: object, dtype: DTypeLike | None, order: Order
) -> tuple[_core.Type, Integers, Sequence[int], np.dtype[Any] | None]:
    """For an array like `model`: its element type, shape, order of axes, and dtype if known."""
    array = as_either_array(model)
    axes = layout_of(array).axes(order)
    if dtype is None and isinstance(array, DeviceArray):
        return array._element, array.shape, axes, array._given_dtype
    given = array.dtype if dtype is None else np.dtype(dtype)
    element, shape = element_and_shape(array.shape, given)
    inner = range(len(axes), len(shape))
    return element, shape, [*axes, *inner] if inner else axes, given


def empty(
    shape: Shape,
    dtype: DTypeLike = np.float64,
    stream: object = None,
    *,
    order: Literal["C", "F"] = "C",
) -> DeviceArray:
    """An array whose elements are not set."""
    return _make(shape, dtype, order, False, stream)


def zeros(
    shape: Shape,
    dtype: DTypeLike = np.float64,
    stream: object = None,
    *,
    order: Literal["C", "F"] = "C",
) -> DeviceArray:
    """An array whose bytes are zero."""
    return _make(shape, dtype, order, True, stream)


def empty_like(
    model: object, stream: object = None, *, dtype: DTypeLike | None = None, order: Order = "K"
) -> DeviceArray:
    """As `empty`, with the shape, dtype and order of an array on the host or a device."""
    return _make_like(model, dtype, order, False, stream)


def zeros_like(
    model: object, stream: object = None, *, dtype: DTypeLike | None = None, order: Order = "K"
) -> DeviceArray:
    """As `zeros`, with the shape, dtype and order of an array on the host or a device."""
    return _make_like(model, dtype, order, True, stream)


def shareable(shape: Shape, dtype: DTypeLike = np.float64) -> DeviceArray:
    """As `zeros`, in memory that `get_ipc_handle` accepts."""
    memory = _core.allocate_zeros(_core.Memory.SHAREABLE, *element_and_shape(shape, dtype))
    return typed(memory, np.dtype(dtype))


def to_device(source: ArrayLike, stream: object = None, *, order: Order = "C") -> DeviceArray:
    """A copy of an array. With `order="K"`, it keeps the order of the axes in memory."""
    given = as_either_array(source)
    if order == "C" and isinstance(given, np.ndarray) and given.flags.c_contiguous:
        host = host_array(given)
        copy = typed(_core.allocate(host._element, given.shape, False, stream), given.dtype)
        copy._transfer(host, True, stream, "kiln.to_device")
        return copy
    copy = empty_like(given, stream, order=order)
    copy._store(given, stream, "kiln.to_device")
    return copy
