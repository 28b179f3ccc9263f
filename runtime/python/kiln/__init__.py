"""Launches the kernels of a library that Kiln compiled.

kernels = kiln.load("libkernels.so")
kernels.axpy[grid, block](2.0, x, y)
"""

from . import _core
from ._algorithms import argsort, cumsum, sort
from ._arrays import DeviceArray, IpcHandle, as_cuda_array, is_cuda_array
from ._compiler import compile
from ._core import (
    Event,
    Launcher,
    Stream,
    current_backend,
    current_device,
    device_count,
    release_cached_memory,
    resident,
    select_device,
    synchronize,
)
from ._devices import (
    DeviceProperties,
    create_xoroshiro128p_states,
    init_xoroshiro128p_states,
    properties,
    read_variable,
    write_variable,
)
from ._errors import (
    ArgumentError,
    CompileError,
    Error,
    KernelError,
    OutOfMemoryError,
    OverloadError,
)
from ._graphs import Graph, capture
from ._host_arrays import (
    In,
    InOut,
    Out,
    managed_array,
    managed_array_like,
    mapped_array,
    mapped_array_like,
    pinned_array,
    pinned_array_like,
)
from ._kernels import Kernel, Resources
from ._library import Namespace, load
from ._like_inputs import like_inputs
from ._linking import LinkableCode, LinkedModule, link
from ._makers import empty, empty_like, shareable, to_device, zeros, zeros_like
from ._notebook import load_ipython_extension
from ._templates import KernelTemplate, UfuncTemplate
from ._ufuncs import Ufunc

__version__ = _core.version

# numba's names.
device_array = empty
device_array_like = empty_like

__all__ = [
    "ArgumentError",
    "CompileError",
    "DeviceArray",
    "DeviceProperties",
    "Error",
    "Event",
    "Graph",
    "In",
    "InOut",
    "IpcHandle",
    "Kernel",
    "KernelError",
    "KernelTemplate",
    "Launcher",
    "LinkableCode",
    "LinkedModule",
    "Namespace",
    "Out",
    "OutOfMemoryError",
    "OverloadError",
    "Resources",
    "Stream",
    "Ufunc",
    "UfuncTemplate",
    "argsort",
    "as_cuda_array",
    "capture",
    "compile",
    "create_xoroshiro128p_states",
    "cumsum",
    "current_backend",
    "current_device",
    "device_array",
    "device_array_like",
    "device_count",
    "empty",
    "empty_like",
    "init_xoroshiro128p_states",
    "is_cuda_array",
    "like_inputs",
    "link",
    "load",
    "load_ipython_extension",
    "managed_array",
    "managed_array_like",
    "mapped_array",
    "mapped_array_like",
    "pinned_array",
    "pinned_array_like",
    "properties",
    "read_variable",
    "release_cached_memory",
    "resident",
    "select_device",
    "shareable",
    "sort",
    "synchronize",
    "to_device",
    "write_variable",
    "zeros",
    "zeros_like",
]


def _submodule(name: str) -> object:
    """`kiln.torch` and `kiln.jax` import their frameworks, so they wait until they are used."""
    if name not in ("jax", "torch"):
        raise AttributeError(f"module 'kiln' has no attribute {name!r}")
    import importlib

    return importlib.import_module(f"{__name__}.{name}")


# Under this name, a type checker would take any misspelt attribute for one that exists.
globals()["__getattr__"] = _submodule
