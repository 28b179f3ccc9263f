"""Launches the kernels of a library that Kiln compiled.

kernels = kiln.load("libkernels.so")
kernels.axpy[grid, block](2.0, x, y)
"""

from ._algorithms import argsort, cumsum, sort
from ._arrays import DeviceArray, IpcHandle, empty, shareable, to_device, zeros
from ._compiler import compile
from ._core import (
    Kernel,
    Launcher,
    Stream,
    current_backend,
    current_device,
    device_count,
    resident,
    select_device,
    synchronize,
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
from ._library import Namespace, load
from ._ufuncs import Ufunc

__all__ = [
    "ArgumentError",
    "CompileError",
    "DeviceArray",
    "Error",
    "Graph",
    "IpcHandle",
    "Kernel",
    "KernelError",
    "Launcher",
    "Namespace",
    "OutOfMemoryError",
    "OverloadError",
    "Stream",
    "Ufunc",
    "argsort",
    "capture",
    "compile",
    "cumsum",
    "current_backend",
    "current_device",
    "device_count",
    "empty",
    "load",
    "resident",
    "select_device",
    "shareable",
    "sort",
    "synchronize",
    "to_device",
    "zeros",
]
