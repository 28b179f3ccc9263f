"""Turns other libraries' objects into what the extension knows.

The extension calls these for all but Python's own values, Kiln's arrays and tensors that offer
DLPack's C exchange interface.
"""

import atexit
import dataclasses
import enum
import functools
import operator
import sys
from collections.abc import Callable
from typing import Any

import numpy as np

from . import _core
from ._dtypes import type_of
from ._errors import ArgumentError

LEGACY_DEFAULT_STREAM = 1
DLPACK_CPU = 1
DLPACK_CUDA = 2
_DLPACK_CUDA_MANAGED = 13
_CARVEOUTS = {"default": -1, "maxl1": 0, "maxshared": 100}


def adapt(value: Any) -> object:
    if isinstance(value, np.ndarray):
        return host_array(value)
    if isinstance(value, np.generic):
        return _core.Scalar(type_of(value.dtype).by_value(), value.tobytes())
    if isinstance(value, enum.Enum) and isinstance(value.value, int):
        return value.value

    has_dlpack = hasattr(value, "__dlpack__")
    try:
        interface = value.__cuda_array_interface__
    except Exception as failure:
        # Libraries raise all kinds of errors for the types that only DLPack can describe.
        if not has_dlpack and not isinstance(failure, AttributeError):
            raise
        interface = None
    # Only this interface tells the library's stream, and so lets a launch return at once.
    if interface is not None and ("stream" in interface or not has_dlpack):
        return _from_cuda_interface(value, interface)
    if has_dlpack:
        return _from_dlpack(value, interface)
    if hasattr(value, "__array_interface__"):
        return host_array(np.asarray(value))
    try:
        buffer = memoryview(value)
    except TypeError:
        raise TypeError(
            f"Kiln takes numbers, arrays, None and tuples of these, not {type(value).__name__}; "
            "convert it with numpy.asarray"
        ) from None
    return host_array(np.asarray(buffer))


def members(value: Any, aggregate: _core.Type) -> tuple[object, ...] | None:
    """The fields of a struct, or the items of a nested array. None if `value` lists neither."""
    if count := aggregate.item_count:
        if not isinstance(value, tuple | list | np.ndarray):
            return None
        if len(value) != count:
            raise ArgumentError(f"{aggregate} takes {count} items in a flat list, not {len(value)}")
        return tuple(value)

    if dataclasses.is_dataclass(value):
        value = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    elif isinstance(value, tuple) and hasattr(value, "_asdict"):
        value = value._asdict()
    elif not isinstance(value, dict):
        return None
    names = aggregate.field_names
    if value.keys() != set(names):
        raise TypeError(f"the struct has the fields {names}, not {list(value)}")
    return tuple(value[name] for name in names)


def host_array(value: np.ndarray[Any, Any]) -> _core.Array:
    masked = sys.modules.get("numpy.ma")
    if masked and isinstance(value, masked.MaskedArray):
        raise ArgumentError("a kernel would not see the array's mask; pass its data")
    return _core.wrap(
        value,
        type_of(value.dtype),
        value.ctypes.data,
        value.shape,
        value.strides,
        not value.flags.writeable,
        _core.Place.HOST,
        None,
    )


def _from_cuda_interface(value: Any, interface: dict[str, Any]) -> _core.Array:
    if interface.get("mask") is not None:
        raise ArgumentError("a kernel would not see the array's mask; pass its data")
    # The dtype also has the fields of numba's records, and CuPy's bfloat16.
    if isinstance(dtype := getattr(value, "dtype", None), np.dtype):
        element = type_of(dtype)
    else:
        descr = repr(interface["descr"]) if interface.get("descr") else ""
        element = _core.Type.from_array_interface(interface["typestr"], descr)
    address, read_only = interface["data"]
    return _core.wrap(
        value,
        element,
        address or 0,
        interface["shape"],
        interface.get("strides") or (),
        bool(read_only),
        _core.Place.DEVICE if "stream" in interface else _core.Place.DEVICE_WITHOUT_STREAM,
        interface.get("stream"),
    )


def _from_dlpack(value: Any, interface: dict[str, Any] | None) -> _core.Array:
    refuse_lazy(value)
    if (jax := sys.modules.get("jax.core")) and isinstance(value, jax.Tracer):
        raise TypeError("JAX is tracing, so the array has no memory yet; use kiln.jax.call")
    is_on_gpu = value.__dlpack_device__()[0] in (DLPACK_CUDA, _DLPACK_CUDA_MANAGED)
    stream = LEGACY_DEFAULT_STREAM if is_on_gpu else None
    try:
        capsule = value.__dlpack__(stream=stream, max_version=(1, 0), copy=False)
    except TypeError:  # a producer from before DLPack 1
        capsule = value.__dlpack__(stream=stream)
    # JAX's arrays are immutable, which its capsules do not say.
    is_jax = type(value).__module__.startswith(("jax.", "jaxlib."))
    return _core.import_dlpack(capsule, is_jax or bool(interface and interface["data"][1]))


def refuse_lazy(tensor: Any) -> None:
    """PyTorch's conjugated and negated views have the memory of the tensor that they came from."""
    for sign in ("conj", "neg"):
        if hasattr(tensor, f"resolve_{sign}") and getattr(tensor, f"is_{sign}")():
            raise ArgumentError(f"the tensor's memory lacks its sign; call resolve_{sign}() first")


def carveout(given: Any) -> int:
    if not isinstance(given, str):
        if -1 <= (percent := operator.index(given)) <= 100:
            return percent
    elif given.lower() in _CARVEOUTS:
        return _CARVEOUTS[given.lower()]
    raise ArgumentError(
        f"the carve-out is from -1 to 100, 'default', 'MaxL1' or 'MaxShared', but not {given!r}"
    )


@functools.cache
def _wait_at_exit() -> None:
    """A callback cannot run once the interpreter has begun to shut down."""
    atexit.register(_core.synchronize)


def bind_callback(
    callback: Callable[[_core.Stream, int, Any], object], stream: _core.Stream, argument: Any
) -> Callable[[], object]:
    _wait_at_exit()
    return functools.partial(callback, stream, 0, argument)


def stream_handle(stream: Any) -> int:
    if hasattr(stream, "__cuda_stream__"):
        stream = stream.__cuda_stream__()[1]
    elif hasattr(stream, "cuda_stream"):  # PyTorch, before it had the protocol
        stream = stream.cuda_stream
    elif type(stream).__module__.startswith("cupy."):
        stream = stream.ptr
    if not hasattr(type(stream), "__index__"):
        raise TypeError(f"a stream has __cuda_stream__ or is a handle, unlike {stream!r}")
    handle = operator.index(stream)
    # Past the default streams, a handle is an address. A small number is likely meant as a size.
    if not (0 <= handle <= 2 or 2**20 <= handle < 2**64):
        raise ArgumentError(f"{handle} is not the handle of a stream; shared bytes come after it")
    return handle


def blame(error: BaseException, argument: str) -> None:
    """Makes the message say which argument was refused."""
    if len(error.args) == 1 and isinstance(error.args[0], str):
        error.args = (f"{argument}: {error.args[0]}",)
