"""A library's `vectorize` and `guvectorize` functions, called as NumPy's ufuncs are."""

import operator
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import DTypeLike

from . import _core
from ._dtypes import element_of
from ._dynamo import untraced
from ._members import Member
from ._results import DEFAULT_KIND, ResultKind, kind_like

_MEMORY_PROTOCOLS = ("__dlpack__", "__array_interface__", "__cuda_array_interface__")


def as_input(value: object) -> object:
    """An input is only read, so unlike a kernel's argument it may be a copy."""
    if isinstance(value, list | tuple | range):
        return np.asarray(value)
    for protocol in _MEMORY_PROTOCOLS:
        if hasattr(value, protocol):
            return value
    return np.asanyarray(value) if hasattr(value, "__array__") else value


def _as_mask(where: object) -> object:
    if where is True or where is None:
        return None
    if isinstance(where, int | float | np.generic | list | tuple):
        return np.asarray(where, bool)
    return as_input(where)


def _element(dtype: DTypeLike | None) -> _core.Type | None:
    return None if dtype is None else element_of(dtype)


class Ufunc(Member):
    """The loops of one name.

    A new result is a `DeviceArray` if any argument is in the device's memory, and else NumPy's.
    With `like_inputs`, it has the inputs' kind of array and their order in memory.
    """

    _like_inputs = False

    def __init__(self, loops: _core.Loops) -> None:
        self._loops = loops
        self.name = loops.name
        self.nin = loops.input_count
        self.nout = loops.output_count
        self.signature = loops.layout or None

    @property
    def signatures(self) -> list[str]:
        """The loops' element types, in the order in which they are tried."""
        return [
            f"({', '.join(types[: self.nin])}) -> {', '.join(types[self.nin :])}"
            for types in self._loops.types
        ]

    def __repr__(self) -> str:
        return f"<kiln.Ufunc {self.name}>"

    def _is_like_inputs(self, asked: bool | None) -> bool:
        return self._like_inputs if asked is None else bool(asked)

    def _kind_for(self, array: object, out: object, asked: bool | None) -> ResultKind:
        if out is None and self._is_like_inputs(asked):
            return kind_like([array], keeps_order=True)
        return DEFAULT_KIND

    @untraced
    def __call__(
        self,
        *arguments: object,
        out: object = None,
        dtype: DTypeLike | None = None,
        where: object = True,
        like_inputs: bool | None = None,
        stream: object = None,
    ) -> Any:
        """Takes the inputs, then any outputs. Returns the output, or a tuple of several.

        `dtype` picks a loop by its outputs. Where `where` is false, the function is not called.
        """
        inputs, outputs = arguments[: self.nin], arguments[self.nin :]
        if len(inputs) < self.nin or len(outputs) > self.nout:
            raise TypeError(
                f"'{self.name}' takes {self.nin} to {self.nin + self.nout} arguments, "
                f"not {len(arguments)}"
            )
        if out is not None:
            if outputs:
                raise TypeError("outputs are given by position or as out, but not both")
            outputs = out if isinstance(out, tuple) else (out,)
            if len(outputs) != self.nout:
                raise TypeError(f"out needs one entry for each of the {self.nout} outputs")
        outputs += (None,) * (self.nout - len(outputs))

        is_like_inputs = self._is_like_inputs(like_inputs)
        kind = DEFAULT_KIND
        if is_like_inputs and any(each is None for each in outputs):
            kind = kind_like(inputs, keeps_order=True)
        made, on_device = self._loops.apply(
            (*map(as_input, inputs), *outputs),
            _element(dtype),
            _as_mask(where),
            is_like_inputs,
            stream,
        )
        results = [
            kind.convert(made.pop(0), on_device) if each is None else each for each in outputs
        ]
        return results[0] if self.nout == 1 else tuple(results)

    @untraced
    def reduce(
        self,
        array: object,
        axis: SupportsIndex | tuple[SupportsIndex, ...] | None = 0,
        dtype: DTypeLike | None = None,
        out: object = None,
        keepdims: bool = False,
        initial: object = None,
        *,
        like_inputs: bool | None = None,
        stream: object = None,
    ) -> Any:
        """Folds `array` along `axis`, or along all axes if that is None."""
        if isinstance(out, tuple) and len(out) == 1:
            [out] = out
        axes = None
        if axis is not None:
            axes = [operator.index(each) for each in (axis if isinstance(axis, tuple) else [axis])]
        kind = self._kind_for(array, out, like_inputs)
        made, on_device = self._loops.reduce(
            as_input(array), axes, _element(dtype), out, bool(keepdims), initial, stream
        )
        return kind.convert(made[0], on_device) if out is None else out

    @untraced
    def accumulate(
        self,
        array: object,
        axis: SupportsIndex = 0,
        dtype: DTypeLike | None = None,
        out: object = None,
        *,
        like_inputs: bool | None = None,
        stream: object = None,
    ) -> Any:
        """The running results along `axis`."""
        if isinstance(out, tuple) and len(out) == 1:
            [out] = out
        kind = self._kind_for(array, out, like_inputs)
        made, on_device = self._loops.accumulate(
            as_input(array), operator.index(axis), _element(dtype), out, stream
        )
        return kind.convert(made[0], on_device) if out is None else out
