"""The kind of array in which a ufunc or an algorithm returns a new result."""

import sys
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._arrays import DeviceArray
from ._dtypes import ML_DTYPES
from ._errors import ArgumentError


class ResultKind(NamedTuple):
    """By default a `DeviceArray` if any argument was on the device, and else NumPy's in C order."""

    keeps_order: bool = False
    library: Any = None
    """Has `from_dlpack`."""
    wrapper: Any = None
    """Has `__array_wrap__`."""

    def convert(self, memory: _core.Array, on_device: bool) -> Any:
        if tensors := sys.modules.get("kiln._tensors"):
            tensors.warn_if_in_backward()
        array = DeviceArray(memory)
        if self.library is not None:
            if on_device or _core.current_backend() == "cpu":
                return self.library.from_dlpack(array)
            return self._import_from_host(array)
        if self.wrapper is not None:
            return self.wrapper.__array_wrap__(self._to_host(array))
        return array if on_device else self._to_host(array)[()]

    def _to_host(self, array: DeviceArray) -> NDArray[Any]:
        return array.copy_to_host(order="K" if self.keeps_order else "C")

    def _import_from_host(self, array: DeviceArray) -> Any:
        name = str(array._element)
        if name not in ML_DTYPES:
            return self.library.from_dlpack(self._to_host(array))
        # NumPy exports none of these types, so they travel as integers.
        bits = self._to_host(array.view(f"int{8 * array.itemsize}"))
        return self.library.from_dlpack(bits).view(getattr(self.library, name))


DEFAULT_KIND = ResultKind()


def kind_like(inputs: Iterable[object], *, keeps_order: bool) -> ResultKind:
    """That of the array with the highest `__array_priority__`, and of the first among equals."""
    arrays = {
        position: each
        for position, each in enumerate(inputs, start=1)
        if not isinstance(each, int | float | complex | np.generic)
    }
    if not arrays:
        return DEFAULT_KIND
    position = max(arrays, key=lambda each: _priority(arrays[each]))
    model = arrays[position]
    if (library := _library_of(model)) is not None:
        _check_tensors(arrays)
        return ResultKind(keeps_order, library=library)
    if type(model) is not np.ndarray and hasattr(model, "__array_wrap__"):
        return ResultKind(keeps_order, wrapper=model)
    if _priority(model) != 0:
        raise TypeError(
            f"argument {position}: a result cannot become a {type(model).__name__}, which has no "
            "__array_wrap__; pass like_inputs=False"
        )
    return ResultKind(keeps_order)


def _priority(array: object) -> float:
    return getattr(array, "__array_priority__", 0.0)


def _library_of(array: object) -> Any:
    """The module that makes such arrays from DLPack's, unless they are NumPy's or Kiln's."""
    if isinstance(array, np.ndarray | DeviceArray) or not hasattr(array, "__dlpack__"):
        return None
    if hasattr(array, "__array_namespace__"):
        return array.__array_namespace__()
    for base in reversed(type(array).__mro__):
        package = sys.modules.get(base.__module__.partition(".")[0])
        if hasattr(package, "from_dlpack"):
            return package
    return None


def _check_tensors(arrays: dict[int, object]) -> None:
    """PyTorch does not see a result being made, and so takes it for a constant."""
    if (torch := sys.modules.get("torch")) is None:
        return
    from ._tensors import is_differentiated, warn_if_traced

    for position, each in arrays.items():
        if isinstance(each, torch.Tensor):
            if is_differentiated(each):
                raise ArgumentError(
                    f"argument {position}: the tensor requires a gradient, which the result would "
                    "lack; detach it, or call this in a torch.autograd.Function"
                )
            warn_if_traced()
