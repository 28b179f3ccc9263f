"""Arrays in the device's memory."""

import dataclasses
import functools
import math
import operator
import sys
from collections.abc import Iterator, Sequence
from typing import Any, Literal, SupportsIndex

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _core
from ._dtypes import dtype_of, has_gaps, type_of
from ._dynamo import untraced
from ._errors import ArgumentError
from ._layouts import Integers, Layout, Order, Shape, check_order, integers, normal_axes
from ._protocols import DLPACK_CPU, DLPACK_CUDA, LEGACY_DEFAULT_STREAM, adapt, host_array


class DeviceArray(_core.Array):
    """Owns its memory, or views another array's and keeps that alive.

    Work on it is ordered on the stream that it was made with. Other libraries view it through
    DLPack or the CUDA array interface.
    """

    # A record's dtype as it was given: Kiln's type keeps no order of fields, and no titles.
    __slots__ = ("_record",)
    _record: np.dtype[Any]

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self._shape)

    @property
    def strides(self) -> tuple[int, ...]:
        """In bytes."""
        return tuple(self._strides)

    @property
    def ndim(self) -> int:
        return len(self._shape)

    @property
    def size(self) -> int:
        return math.prod(self._shape)

    @property
    def dtype(self) -> np.dtype[Any]:
        record = self._given_dtype
        return dtype_of(self._element) if record is None else record

    @property
    def _given_dtype(self) -> np.dtype[Any] | None:
        return getattr(self, "_record", None)

    @property
    def itemsize(self) -> int:
        return self._element.size

    @property
    def nbytes(self) -> int:
        return self.size * self.itemsize

    @property
    def flags(self) -> dict[str, bool]:
        return {
            "C_CONTIGUOUS": self.is_c_contiguous(),
            "F_CONTIGUOUS": self.is_f_contiguous(),
            "WRITEABLE": not self._read_only,
        }

    def is_c_contiguous(self) -> bool:
        return self._layout.is_contiguous("C")

    def is_f_contiguous(self) -> bool:
        return self._layout.is_contiguous("F")

    @property
    def device_id(self) -> int:
        """The number of the device that holds it."""
        return self._device

    def get_ipc_handle(self) -> "IpcHandle":
        """For an array from `shareable`."""
        return IpcHandle(self._export_memory(), self.shape, self.dtype)

    def __len__(self) -> int:
        if not self._shape:
            raise TypeError("an array of rank 0 has no length")
        return self._shape[0]

    def __bool__(self) -> bool:
        return bool(self.copy_to_host())

    def __eq__(self, other: object) -> Any:
        """NumPy compares its own values by element, so Python's are compared that way too."""
        if isinstance(other, int | float | complex | list):
            return self.copy_to_host() == other
        return NotImplemented

    def __ne__(self, other: object) -> Any:
        equal = self.__eq__(other)
        return equal if equal is NotImplemented else ~equal

    __hash__ = object.__hash__

    def __repr__(self) -> str:
        """With the elements that NumPy would show, unless a capture forbids the wait."""
        summary = f"shape={self.shape}, dtype={self._element}"
        try:
            values = self._text()
        except (ArgumentError, ImportError):
            values = "..."
        return f"DeviceArray({values}, {summary})"

    def _text(self) -> str:
        options = np.get_printoptions()
        is_long = self.size > options["threshold"]
        kept = options["edgeitems"] + 1
        shown: list[int] = []
        shape: list[int] = []
        strides: list[int] = []
        for extent, stride in zip(self.shape, self.strides, strict=True):
            # One more axis picks between the two ends, so that one copy fetches all corners.
            is_cut = is_long and extent > 2 * kept
            shown.append(2 * kept if is_cut else extent)
            shape += [2, kept] if is_cut else [extent]
            strides += [(extent - kept) * stride, stride] if is_cut else [stride]
        corners = self._with(Layout(tuple(shape), tuple(strides), self.itemsize)).copy_to_host()
        threshold = 0 if is_long else None
        return np.array2string(
            corners.reshape(shown), separator=", ", prefix="DeviceArray(", threshold=threshold
        )

    # Views

    @property
    def _layout(self) -> Layout:
        return Layout(self.shape, self.strides, self.itemsize)

    def _with(self, layout: Layout, dtype: np.dtype[Any] | None = None) -> "DeviceArray":
        element = self._element
        if dtype is not None:
            element, layout = type_of(dtype.base), layout.expanded(dtype.shape, dtype.base.itemsize)
        memory = self._part(element, layout.offset, layout.shape, layout.strides)
        return typed(memory, self._given_dtype if dtype is None else dtype)

    def _at(self, key: object) -> "DeviceArray":
        if not isinstance(key, str):
            return self._with(self._layout.indexed(key if isinstance(key, tuple) else (key,)))
        fields = self.dtype.fields
        if fields is None or key not in fields:
            raise IndexError(f"the elements, of {self._element}, have no field {key!r}")
        return self._with(self._layout._replace(offset=fields[key][1]), fields[key][0])

    def __getitem__(self, key: object) -> Any:
        """A view, as in NumPy. For a single element it waits, and gives a NumPy scalar."""
        part = self._at(key)
        indices = key if isinstance(key, tuple) else (key,)
        if part.ndim > 0 or isinstance(key, str) or any(each is Ellipsis for each in indices):
            return part
        element = part.copy_to_host()
        element.flags.writeable = False  # A write to a field of this copy would be lost.
        return element[()]

    def __iter__(self) -> Iterator[Any]:
        if self.ndim != 1:
            return map(self.__getitem__, range(len(self)))
        elements = self.copy_to_host()
        elements.flags.writeable = False
        return iter(elements)

    def __contains__(self, value: object) -> bool:
        return value in self.copy_to_host()

    @property
    def T(self) -> "DeviceArray":  # noqa: N802
        return self.transpose()

    def transpose(self, *axes: Any) -> "DeviceArray":
        """A view with the axes in that order, or else reversed."""
        given = axes[0] if len(axes) == 1 else axes or None
        order = range(self.ndim)[::-1] if given is None else normal_axes(given, self.ndim)
        if len(order) != self.ndim:
            raise ArgumentError(f"the axes {order} are not all {self.ndim} of the array")
        return self._with(self._layout.picked(order))

    def squeeze(self, axis: Shape | None = None) -> "DeviceArray":
        """A view without these axes, or without all whose extent is 1."""
        single = [d for d, extent in enumerate(self.shape) if extent == 1]
        dropped = single if axis is None else normal_axes(axis, self.ndim)
        if not set(dropped) <= set(single):
            raise ArgumentError(f"not all of the axes {dropped} of {self.shape} have the extent 1")
        return self._with(self._layout.picked([d for d in range(self.ndim) if d not in dropped]))

    def reshape(self, *shape: Any, order: Literal["C", "F", "A"] = "C") -> "DeviceArray":
        """A view if the strides allow it, and else a copy."""
        extents = self._layout.completed(integers(shape[0] if len(shape) == 1 else shape))
        chosen = self._index_order(order)
        layout = self._layout.reshaped(extents, chosen)
        if layout is None:
            return self.copy(chosen).reshape(extents, order=chosen)
        return self._with(layout)

    def ravel(self, order: Literal["C", "F", "A"] = "C") -> "DeviceArray":
        """A contiguous array of rank 1, which is a view if this one is contiguous in `order`."""
        chosen = self._index_order(order)
        whole = self if self._layout.is_contiguous(chosen) else self.copy(chosen)
        return whole._with(Layout.dense((self.size,), self.itemsize))

    def _index_order(self, order: str) -> Literal["C", "F"]:
        check_order(order, "CFA")
        is_fortran = order == "A" and self.is_f_contiguous() and not self.is_c_contiguous()
        return "F" if order == "F" or is_fortran else "C"

    def view(self, dtype: DTypeLike) -> "DeviceArray":
        """The same bytes as elements of another type. Their size changes the last extent."""
        wanted = np.dtype(dtype)
        return self._with(self._layout.with_itemsize(wanted.itemsize), wanted)

    def split(self, section: SupportsIndex) -> Iterator["DeviceArray"]:
        """Views of `section` rows each. The last may have fewer."""
        if (rows := operator.index(section)) < 1:
            raise ArgumentError(f"a section has at least one row, not {rows}")
        return (self._at(slice(start, start + rows)) for start in range(0, len(self), rows))

    def bind(self, stream: object = None) -> "DeviceArray":
        """A view whose work is ordered on `stream`, after what this one has queued so far."""
        return typed(self._with_stream(stream), self._given_dtype)

    # Copies

    def _fresh(self, shape: Integers, axes: Sequence[int], stream: object) -> "DeviceArray":
        return arranged(self._allocate_beside(shape, stream), axes, self._given_dtype)

    def copy(self, order: Order = "C", stream: object = None) -> "DeviceArray":
        """A new array on the same device."""
        return self._copied(self._layout.axes(order), stream)

    def _copied(self, axes: Sequence[int], stream: object) -> "DeviceArray":
        made = self._fresh(self.shape, axes, stream)
        made._assign(self, stream)
        return made

    def __copy__(self) -> "DeviceArray":
        return self.copy("K")

    def __deepcopy__(self, memo: object) -> "DeviceArray":
        return self.copy("K")

    def __reduce__(self) -> tuple[object, ...]:
        from ._makers import to_device  # That module imports this one.

        return functools.partial(to_device, order="K"), (self.copy_to_host(order="K"),)

    def copy_to_host(
        self, out: NDArray[Any] | None = None, stream: object = None, *, order: Order = "C"
    ) -> NDArray[Any]:
        """Fills `out`, or a new array in `order`. Waits, and raises the failure of any kernel.

        With a `stream` and a contiguous `out` from `pinned_array`, it only queues the copy.
        """
        if out is None and order == "C" and self.is_c_contiguous():
            out = np.empty(self.shape, self.dtype)
            self._transfer(host_array(out), False, stream, "copy_to_host")
            return out
        if out is None:
            out = _host_array_in(self.shape, self.dtype, self._layout.axes(order))
        elif not isinstance(out, np.ndarray):
            raise TypeError(f"out is a NumPy array, not {type(out).__name__}")
        elif not out.flags.writeable:
            raise ArgumentError("out is read-only")
        target = _plain(out)
        source = self._matching(target, "out")
        axes = layout_of(target).axes("K")
        if not layout_of(target).is_dense(axes) or _leaves_out_fields(out):
            target[...] = source.copy_to_host(stream=stream, order="K")
            return out
        if not source._layout.is_dense(axes):
            source = source._copied(axes, stream)
        source._transfer(host_array(target), uploads=False, stream=stream, call="copy_to_host")
        return out

    def copy_to_device(self, source: object, stream: object = None) -> None:
        """Fills this array from one of the same dtype and shape, on the host or a device.

        It waits for a copy from the host, unless that is a `pinned_array` and there is a `stream`.
        """
        given = as_either_array(source)
        self._matching(given, "the source")._store(given, stream, "copy_to_device")

    def __setitem__(self, key: object, value: object) -> None:
        """Converts and broadcasts `value`, as NumPy does."""
        part = self._at(key)
        given = as_either_array(value, part)
        if not part._has_elements_of(given):
            given = np.asarray(given, part.dtype)
        if part._given_dtype is None or not has_gaps(part.dtype):
            part._store(given, None, "an assignment from the host")
            return
        # In a view, the gaps may hold other fields.
        layout_of(given).broadcast(part.shape)
        apart = given.copy("K") if isinstance(given, DeviceArray) else given
        for name in part._element.field_names:
            part[name] = apart[name]

    def _has_elements_of(self, other: "DeviceArray | NDArray[Any]") -> bool:
        # The first test needs no ml_dtypes.
        is_same = (
            isinstance(other, DeviceArray)
            and str(other._element) == str(self._element)
            and other._given_dtype == self._given_dtype
        )
        return is_same or self.dtype == other.dtype

    def _matching(self, other: "DeviceArray | NDArray[Any]", role: str) -> "DeviceArray":
        """This array in the shape of `other`, which may differ by extents of 1."""
        if not self._has_elements_of(other):
            raise TypeError(f"{role} has {other.dtype}, not {self.dtype}; convert it with astype")
        if other.shape == self.shape:
            return self
        if [n for n in other.shape if n != 1] != [n for n in self.shape if n != 1]:
            raise ArgumentError(f"{role} has the shape {other.shape}, not {self.shape}")
        return self.reshape(other.shape)

    def _store(self, source: "DeviceArray | NDArray[Any]", stream: object, call: str) -> None:
        """`source` has the same dtype."""
        if self._read_only:
            raise ArgumentError("the array is read-only; write to a copy()")
        layout_of(source).broadcast(self.shape)
        if self.size == 0:
            return
        if isinstance(source, DeviceArray) and source._device == self._device:
            near = source.copy("K", stream) if self._may_overlap(source) else source
        else:
            # Only one run of bytes can come from the host or from another GPU.
            axes = self._layout.axes("K")
            is_direct = source.shape == self.shape and self._layout.is_dense(axes)
            if not is_direct:
                axes = layout_of(source).axes("K")
            near = self if is_direct else self._fresh(source.shape, axes, stream)
            near.transpose(axes)._receive(source.transpose(axes), stream, call)
        if near is not self:
            self._assign(near._with(near._layout.broadcast(self.shape)), stream)

    def _receive(self, far: "DeviceArray | NDArray[Any]", stream: object, call: str) -> None:
        """This array is contiguous in C order."""
        is_contiguous = layout_of(far).is_contiguous("C")
        if isinstance(far, DeviceArray):
            self._assign(far if is_contiguous else far.copy(), stream)
            return
        if stream is not None and not is_contiguous:
            _wait_for(stream)  # It may still be writing the memory that is gathered here.
        dense = host_array(np.asarray(far, order="C"))
        self._transfer(dense, uploads=True, stream=stream, call=call)

    def _may_overlap(self, other: "DeviceArray") -> bool:
        (begin, end), (other_begin, other_end) = (
            each._layout._replace(offset=each._address).bounds for each in (self, other)
        )
        return begin < other_end and other_begin < end

    # Other libraries

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("NumPy cannot have a DeviceArray's elements without a copy")
        return np.asarray(self.copy_to_host(), dtype)

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        if _core.current_backend() != "cuda":
            raise AttributeError("on the CPU back end, arrays are not in a GPU's memory")
        dtype = dtype_of(self._element)  # `descr` needs the fields in order.
        return {
            "version": 3,
            "shape": self.shape,
            "typestr": dtype.str,
            "descr": dtype.descr,
            "data": (self._address if self.size else 0, self._read_only),
            "strides": None if self.is_c_contiguous() else self.strides,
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
        exporter: Any
        if wanted == (DLPACK_CPU, 0) and (copy or (wanted != own_device and copy is None)):
            exporter, copy = self.copy_to_host(), True
        elif wanted == own_device:
            source = self.copy("K") if copy else self
            # DLPack allows them, but PyTorch ends the process.
            if min(source.strides, default=0) < 0:
                raise BufferError("other libraries do not take negative strides; export a copy()")
            if own_device[0] == DLPACK_CPU:
                _core.synchronize()  # Raises the failure of a kernel.
            elif stream != -1:
                source._precede(stream)
            exporter = source._exporter()
        else:
            raise BufferError("a DeviceArray is exported on its device, or as a copy on the host")
        capsule = exporter.__dlpack__(**({"max_version": max_version} if max_version else {}))
        if copy:
            _core.mark_copied(capsule)
        return capsule


@dataclasses.dataclass(frozen=True)
class IpcHandle:
    """Names an array to other processes on this machine. Pickle it to send it."""

    _memory: bytes = dataclasses.field(repr=False)
    shape: tuple[int, ...]
    dtype: np.dtype[Any]

    def open(self) -> DeviceArray:
        """The array's very memory, which its own process must keep while the result lives."""
        memory = _core.import_memory(self._memory, *element_and_shape(self.shape, self.dtype))
        return typed(memory, self.dtype)


def typed(memory: _core.Array, dtype: np.dtype[Any] | None) -> DeviceArray:
    made = DeviceArray(memory)
    if dtype is not None and dtype.base.names is not None:
        made._record = dtype.base
    return made


def element_and_shape(shape: Shape, dtype: DTypeLike) -> tuple[_core.Type, Integers]:
    whole = np.dtype(dtype)
    extents = integers(shape) + whole.shape
    if max(map(abs, extents), default=0) >= 2**63:
        raise ArgumentError(f"no memory holds an array of the shape {extents}")
    return type_of(whole.base), extents


def layout_of(array: DeviceArray | NDArray[Any]) -> Layout:
    return Layout(array.shape, array.strides, array.itemsize)


def arranged(
    memory: _core.Array, axes: Sequence[int], dtype: np.dtype[Any] | None = None
) -> DeviceArray:
    """New memory, with `axes` running from the outermost to the innermost."""
    made = typed(memory, dtype)
    if axes == range(len(axes)):
        return made
    return made._with(Layout.dense(made.shape, made.itemsize, axes))


def _host_array_in(shape: Integers, dtype: np.dtype[Any], axes: Sequence[int]) -> NDArray[Any]:
    strides = (
        None if axes == range(len(axes)) else Layout.dense(shape, dtype.itemsize, axes).strides
    )
    return np.ndarray(shape, dtype, strides=strides)


def _leaves_out_fields(array: NDArray[Any]) -> bool:
    """As `a[["x", "z"]]` does."""
    whole = getattr(array.base, "dtype", array.dtype)
    return whole.names is not None and whole != array.dtype and has_gaps(array.dtype)


def _wait_for(stream: object) -> None:
    marker = _core.Event()
    marker.record(stream)
    marker.synchronize()


def _plain(array: NDArray[Any]) -> NDArray[Any]:
    if type(array) is not np.ndarray:
        host_array(array)  # Refuses a mask.
    return np.asarray(array)


def as_either_array(value: object, model: DeviceArray | None = None) -> DeviceArray | NDArray[Any]:
    """What is not an array yet takes the dtype of `model`."""
    if isinstance(value, np.ndarray):
        return _plain(value)
    if isinstance(value, DeviceArray) or (
        _core.current_backend() == "cuda" and is_cuda_array(value)
    ):
        return as_cuda_array(value)
    if model is not None and isinstance(value, np.generic):
        checked = np.empty((), model.dtype)
        checked[()] = value  # Unlike a cast, this refuses a number that does not fit.
        return checked
    return _plain(np.asanyarray(value, None if model is None else model.dtype))


def is_cuda_array(value: object) -> bool:
    """Whether it is a `DeviceArray`, or has the CUDA array interface."""
    return isinstance(value, DeviceArray) or hasattr(value, "__cuda_array_interface__")


@untraced
def as_cuda_array(value: object) -> DeviceArray:
    """A view of another library's array, which must be in memory that kernels reach."""
    if isinstance(value, DeviceArray):
        return value
    torch = sys.modules.get("torch")
    if torch and isinstance(value, torch.Tensor) and not value.requires_grad:
        value = value.detach()  # The tensor itself drops its memory at `x.data = ...`.
    memory = adapt(value)
    if not isinstance(memory, _core.Array):
        raise TypeError(f"as_cuda_array takes an array, not {type(value).__name__}")
    dtype = getattr(value, "dtype", None)
    return typed(memory._adopt(), dtype if isinstance(dtype, np.dtype) else None)
