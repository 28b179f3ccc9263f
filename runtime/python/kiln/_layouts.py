"""Where an array's elements lie, and how NumPy's indexing and reshaping change that."""

import math
import operator
from collections.abc import Iterable, Sequence
from typing import Any, Literal, NamedTuple, SupportsIndex

import numpy as np

from ._errors import ArgumentError

Order = Literal["C", "F", "A", "K"]
Shape = SupportsIndex | Iterable[SupportsIndex]
Integers = tuple[int, ...]


def integers(given: Shape) -> Integers:
    is_several = isinstance(given, Iterable) and getattr(given, "ndim", 1) != 0
    listed: Any = given if is_several else [given]
    return tuple(map(operator.index, listed))


def check_order(order: str, allowed: str) -> None:
    if order not in tuple(allowed):
        raise ArgumentError(f"order is one of {', '.join(map(repr, allowed))}, not {order!r}")


def normal_axes(given: Shape, rank: int) -> Integers:
    axes = integers(given)
    if not all(-rank <= axis < rank for axis in axes):
        raise ArgumentError(f"the axes {axes} are not all among the {rank} of the array")
    axes = tuple(axis % rank for axis in axes)
    if len(set(axes)) < len(axes):
        raise ArgumentError(f"an axis occurs twice in {axes}")
    return axes


def _position(index: Any) -> int:
    is_array = getattr(index, "ndim", 0) != 0
    if isinstance(index, bool | np.bool_) or is_array or not hasattr(index, "__index__"):
        raise IndexError(
            "a DeviceArray is indexed by integers, slices, ..., None or a field's name, not by "
            f"{type(index).__name__}; for masks and lists, use copy_to_host() or a kernel"
        )
    return operator.index(index)


class Layout(NamedTuple):
    """Strides and the offset are in bytes."""

    shape: Integers
    strides: Integers
    itemsize: int
    offset: int = 0

    @classmethod
    def dense(cls, shape: Integers, itemsize: int, axes: Sequence[int] | None = None) -> "Layout":
        """With no gaps. `axes` run from the outermost to the innermost; by default, in C order."""
        strides, stride = [0] * len(shape), itemsize
        for axis in reversed(range(len(shape)) if axes is None else axes):
            strides[axis] = stride
            stride *= shape[axis]
        return cls(shape, tuple(strides), itemsize)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def bounds(self) -> tuple[int, int]:
        """The first byte of the lowest element, and the end of the highest."""
        reaches = [(n - 1) * stride for n, stride in zip(self.shape, self.strides, strict=True)]
        below, above = (sum(each for each in reaches if each * sign > 0) for sign in (-1, 1))
        return self.offset + below, self.offset + above + self.itemsize

    def is_dense(self, axes: Sequence[int]) -> bool:
        stride = self.itemsize
        for axis in reversed(axes):
            if self.shape[axis] != 1 and self.strides[axis] != stride:
                return 0 in self.shape
            stride *= self.shape[axis]
        return True

    def is_contiguous(self, order: Literal["C", "F"]) -> bool:
        return self.is_dense(self.axes(order))

    def axes(self, order: Order) -> Sequence[int]:
        """From the outermost to the innermost, in a copy that is made with NumPy's `order`."""
        check_order(order, "CFAK")
        forward = range(len(self.shape))
        if order == "C" or (order != "F" and self.is_dense(forward)):
            return forward
        if order == "F" or self.is_dense(forward[::-1]):
            return forward[::-1]
        return forward if order == "A" else sorted(forward, key=lambda d: -abs(self.strides[d]))

    def picked(self, axes: Sequence[int]) -> "Layout":
        """With only these axes, in this order."""
        return self._replace(
            shape=tuple(self.shape[d] for d in axes), strides=tuple(self.strides[d] for d in axes)
        )

    def indexed(self, key: tuple[object, ...]) -> "Layout":
        ellipses = sum(each is Ellipsis for each in key)
        used = len(key) - ellipses - sum(each is None for each in key)
        rank = len(self.shape)
        if ellipses > 1:
            raise IndexError("an index can have only one ellipsis")
        if used > rank:
            raise IndexError(f"{used} indices are too many for an array of rank {rank}")

        shape: list[int] = []
        strides: list[int] = []
        offset, axis = self.offset, 0
        for each in key if ellipses else (*key, ...):
            if each is None:
                shape.append(1)
                strides.append(0)
            elif each is Ellipsis:
                shape += self.shape[axis : axis + rank - used]
                strides += self.strides[axis : axis + rank - used]
                axis += rank - used
            elif isinstance(each, slice):
                chosen = range(self.shape[axis])[each]
                shape.append(len(chosen))
                # A step may be of any size if it is never taken.
                strides.append(self.strides[axis] * (chosen.step if len(chosen) > 1 else 1))
                offset += self.strides[axis] * (chosen.start if chosen else 0)
                axis += 1
            else:
                position, extent = _position(each), self.shape[axis]
                if not -extent <= position < extent:
                    raise IndexError(
                        f"index {position} is out of bounds for axis {axis} with size {extent}"
                    )
                offset += self.strides[axis] * (position % extent)
                axis += 1
        return Layout(tuple(shape), tuple(strides), self.itemsize, offset)

    def broadcast(self, shape: Integers) -> "Layout":
        """As the right side of an assignment, which may have surplus leading axes of one."""
        strides = [0] * len(shape)
        for d in range(-len(self.shape), 0):
            if -d <= len(shape) and self.shape[d] == shape[d]:
                strides[d] = self.strides[d]
            elif self.shape[d] != 1:
                raise ArgumentError(f"cannot broadcast the shape {self.shape} into {shape}")
        return self._replace(shape=shape, strides=tuple(strides))

    def completed(self, shape: Integers) -> Integers:
        """A new shape for as many elements, with the extent that -1 stands for."""
        known = math.prod(extent for extent in shape if extent != -1)
        whole = shape
        if shape.count(-1) == 1 and known > 0:
            whole = tuple(self.size // known if extent == -1 else extent for extent in shape)
        if min(whole, default=0) < 0 or math.prod(whole) != self.size:
            raise ArgumentError(f"cannot give {self.size} elements the shape {shape}")
        return whole

    def reshaped(self, shape: Integers, order: Literal["C", "F"]) -> "Layout | None":
        """None if no strides visit the elements in the same order."""
        if self.size == 0:
            return Layout.dense(shape, self.itemsize)._replace(offset=self.offset)
        old = (d for d in reversed(self.axes(order)) if self.shape[d] != 1)
        strides = [0] * len(shape)
        # The old axes that were taken last form a run of `left` more elements, `stride` apart.
        left, stride = 1, self.itemsize
        for axis in range(len(shape)) if order == "F" else reversed(range(len(shape))):
            while left % shape[axis] != 0:
                d = next(old)
                if left == 1:
                    stride = self.strides[d]
                elif self.strides[d] != stride * left:
                    return None
                left *= self.shape[d]
            strides[axis] = stride
            left //= shape[axis]
            stride *= shape[axis]
        return self._replace(shape=shape, strides=tuple(strides))

    def with_itemsize(self, itemsize: int) -> "Layout":
        """The same bytes as elements of another size."""
        if itemsize == self.itemsize:
            return self
        if not self.shape or (
            self.size and self.shape[-1] > 1 and self.strides[-1] != self.itemsize
        ):
            raise ArgumentError(
                "to change the size of its elements, an array needs a last axis with no gaps; "
                "view a copy, or the result of ravel()"
            )
        row_bytes = self.shape[-1] * self.itemsize
        if itemsize == 0 or row_bytes % itemsize != 0:
            raise ArgumentError(f"rows of {row_bytes} bytes do not divide into {itemsize}s")
        shape = (*self.shape[:-1], row_bytes // itemsize)
        return Layout(shape, (*self.strides[:-1], itemsize), itemsize, self.offset)

    def expanded(self, inner: Integers, itemsize: int) -> "Layout":
        """With each element as an array of the shape `inner`."""
        strides = Layout.dense(inner, itemsize).strides
        return Layout(self.shape + inner, self.strides + strides, itemsize, self.offset)
