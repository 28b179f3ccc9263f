"""A library's `vectorize` and `guvectorize` functions, called as NumPy's ufuncs are."""

import operator
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import DTypeLike

from . import _core
from ._arrays import DeviceArray
from ._dtypes import type_of


def as_input(value: object) -> object:
    return np.asarray(value) if isinstance(value, list | tuple | range) else value


def as_result(memory: _core.Array, on_device: bool) -> Any:
    array = DeviceArray(memory)
    return array if on_device else array.copy_to_host()[()]


class Ufunc:
    """The loops of one name.

    A new result is a `DeviceArray` if any argument is in the device's memory, and else NumPy's.
    """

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

    def __call__(self, *arguments: object, out: object = None, stream: object = None) -> Any:
        """Takes the inputs, then any outputs. Returns the output, or a tuple of several."""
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

        made, on_device = self._loops.apply((*map(as_input, inputs), *outputs), stream)
        results = [as_result(made.pop(0), on_device) if each is None else each for each in outputs]
        return results[0] if self.nout == 1 else tuple(results)

    def reduce(
        self,
        array: object,
        axis: SupportsIndex | tuple[SupportsIndex, ...] | None = 0,
        dtype: DTypeLike | None = None,
        out: object = None,
        keepdims: bool = False,
        initial: object = None,
        *,
        stream: object = None,
    ) -> Any:
        """Folds `array` along `axis`, or along all axes if that is None."""
        if isinstance(out, tuple) and len(out) == 1:
            [out] = out
        axes = None
        if axis is not None:
            axes = [operator.index(each) for each in (axis if isinstance(axis, tuple) else [axis])]
        element = None if dtype is None else type_of(np.dtype(dtype))
        made, on_device = self._loops.reduce(
            as_input(array), axes, element, out, bool(keepdims), initial, stream
        )
        return as_result(made[0], on_device) if out is None else out

    def accumulate(
        self,
        array: object,
        axis: SupportsIndex = 0,
        dtype: DTypeLike | None = None,
        out: object = None,
        *,
        stream: object = None,
    ) -> Any:
        """The running results along `axis`."""
        if isinstance(out, tuple) and len(out) == 1:
            [out] = out
        element = None if dtype is None else type_of(np.dtype(dtype))
        made, on_device = self._loops.accumulate(
            as_input(array), operator.index(axis), element, out, stream
        )
        return as_result(made[0], on_device) if out is None else out
