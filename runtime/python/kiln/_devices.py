"""What a device is, and the state that kernels keep on it."""

import operator
from typing import Any, NamedTuple, SupportsIndex

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _core
from ._arrays import DeviceArray, as_cuda_array
from ._dtypes import type_of
from ._errors import ArgumentError
from ._library import Namespace, place_of
from ._makers import empty

_STATE = np.dtype([("s0", np.uint64), ("s1", np.uint64)], align=True)


class DeviceProperties(NamedTuple):
    name: str
    compute_capability: int
    """90 for sm_90, and 0 for the CPU."""
    multiprocessors: int
    memory_bytes: int
    max_shared_bytes: int
    """Static and dynamic, for one block."""


def properties(device: int | None = None) -> DeviceProperties:
    """Of that device, or else of the current one."""
    return DeviceProperties(*_core.properties(_core.current_device() if device is None else device))


def bytes_of(value: object) -> bytes:
    """Only a variable's size is known, so nothing could be converted to its type."""
    if not isinstance(value, np.ndarray | np.generic):
        raise TypeError(
            "the value must have the variable's own type, as numpy.float32(2) has, "
            f"but is {type(value).__name__}"
        )
    type_of(value.dtype)  # Refuses what a device would misread.
    return value.tobytes()


def value_of(contents: bytes, dtype: np.dtype[Any]) -> Any:
    """A scalar or an array of the dtype's own shape if there is one item, and else one for each."""
    type_of(dtype.base)
    if dtype.itemsize == 0 or len(contents) % dtype.itemsize != 0:
        raise ArgumentError(f"the variable's {len(contents)} bytes do not hold items of {dtype}")
    items = np.frombuffer(contents, dtype).copy()
    return items[0] if len(items) == 1 else items


def _variable(library: Namespace, name: str) -> tuple[_core.Library, str]:
    origin, scopes = place_of(library)
    return origin.library, "::".join([*scopes, name])


def read_variable(library: Namespace, name: str, dtype: DTypeLike) -> Any:
    """Waits for the device, and reads a `[[kiln::device]]` or `[[kiln::constant]]` variable."""
    return value_of(_core.read_variable(*_variable(library, name)), np.dtype(dtype))


def write_variable(library: Namespace, name: str, value: NDArray[Any] | np.generic) -> None:
    """Waits for the device, and sets the whole of such a variable."""
    _core.write_variable(*_variable(library, name), bytes_of(value))


def init_xoroshiro128p_states(
    states: object, seed: SupportsIndex, subsequence_start: SupportsIndex = 0, stream: object = None
) -> None:
    """Gives each state its own subsequence of `seed`, as numba does."""
    target = as_cuda_array(states)
    if target.dtype != _STATE:
        raise TypeError(f"states have the dtype {_STATE}, not {target.dtype}")
    if not 0 <= (start := operator.index(subsequence_start)) < 2**64:
        raise ArgumentError(f"subsequence_start is {start}, which uint64 does not hold")
    seeded = np.empty(target.shape, _STATE)
    _core.seed_states(seeded.ctypes.data, seeded.size, operator.index(seed) % 2**64, start)
    target.copy_to_device(seeded, stream)


def create_xoroshiro128p_states(
    n: SupportsIndex,
    seed: SupportsIndex,
    subsequence_start: SupportsIndex = 0,
    stream: object = None,
) -> DeviceArray:
    """`n` states, for a parameter of the type `kiln::view<kiln::xoroshiro128p>`."""
    states = empty(n, _STATE, stream)
    init_xoroshiro128p_states(states, seed, subsequence_start, stream)
    return states
