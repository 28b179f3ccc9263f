"""Arrays in the device's memory."""

import math
import operator
from collections.abc import Iterable
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _core
from ._dtypes import dtype_of, type_of
from ._protocols import DLPACK_CPU, DLPACK_CUDA, LEGACY_DEFAULT_STREAM, host_array

Shape = SupportsIndex | Iterable[SupportsIndex]


class DeviceArray(_core.Array):
    """Owns its memory. Other libraries view it through DLPack or the CUDA array interface.

    Work on it is ordered on the stream that it was made with.
    """

    __slots__ = ()

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self._shape)

    @property
    def strides(self) -> tuple[int, ...]:
        """In bytes. A ufunc's result follows the order of its inputs; any other is in C order."""
        return tuple(self._strides)

    @property
    def ndim(self) -> int:
        return len(self._shape)

    @property
    def size(self) -> int:
        return math.prod(self._shape)

    @property
    def dtype(self) -> np.dtype[Any]:
        return dtype_of(self._element)

    def __len__(self) -> int:
        if not self._shape:
            raise TypeError("an array of rank 0 has no length")
        return self._shape[0]

    def __bool__(self) -> bool:
        return bool(self.copy_to_host())

    def __repr__(self) -> str:
        return f"<kiln.DeviceArray of {self._element} with shape {self.shape}>"

    def copy_to_host(self) -> NDArray[Any]:
        """Waits for the work on the array, and raises any failure of it."""
        host = np.empty(self.shape, self.dtype)
        self._download(host_array(host))
        return host

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("NumPy cannot have a DeviceArray's elements without a copy")
        return np.asarray(self.copy_to_host(), dtype)

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        if _core.current_backend() != "cuda":
            raise AttributeError("on the CPU back end, arrays are not in a GPU's memory")
        dtype = self.dtype
        return {
            "version": 3,
            "shape": self.shape,
            "typestr": dtype.str,
            "descr": dtype.descr,
            "data": (self._address, False),
            "strides": self.strides,
            "stream": self._stream or LEGACY_DEFAULT_STREAM,
        }

    def __dlpack_device__(self) -> tuple[int, int]:
        return DLPACK_CUDA if _core.current_backend() == "cuda" else DLPACK_CPU, self._device

    def __dlpack__(
        self,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> object:
        own_device = self.__dlpack_device__()
        wanted = own_device if dl_device is None else tuple(dl_device)
        if wanted == own_device and not copy:
            if own_device[0] == DLPACK_CPU:
                _core.synchronize()  # Raises the failure of a kernel.
            elif stream != -1:
                self._precede(stream)
            exporter = self._exporter()
        elif wanted == (DLPACK_CPU, 0) and copy is not False:
            exporter = self.copy_to_host()
        else:
            raise BufferError("a DeviceArray is exported in place, or as a copy on the host")
        return exporter.__dlpack__(**({"max_version": max_version} if max_version else {}))


def _allocate(shape: Shape, dtype: DTypeLike, stream: object, zeroed: bool) -> DeviceArray:
    extents = map(operator.index, shape if isinstance(shape, Iterable) else [shape])
    whole = np.dtype(dtype)
    return DeviceArray(
        _core.allocate(type_of(whole.base), [*extents, *whole.shape], zeroed, stream)
    )


def empty(shape: Shape, dtype: DTypeLike = np.float64, stream: object = None) -> DeviceArray:
    """An array whose elements are not set."""
    return _allocate(shape, dtype, stream, zeroed=False)


def zeros(shape: Shape, dtype: DTypeLike = np.float64, stream: object = None) -> DeviceArray:
    """An array whose bytes are zero."""
    return _allocate(shape, dtype, stream, zeroed=True)


def to_device(source: ArrayLike, stream: object = None) -> DeviceArray:
    """A copy of the host's array."""
    host = np.asanyarray(source, order="C")
    described = host_array(host)
    copy = empty(host.shape, host.dtype, stream)
    copy._upload(described)
    return copy
