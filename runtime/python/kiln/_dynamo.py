"""Lets torch.compile step around what it cannot trace. This does not import PyTorch."""

import ctypes
import functools
import sys
from collections.abc import Callable
from typing import ParamSpec, TypeVar

from . import _core

_Parameters = ParamSpec("_Parameters")
_Result = TypeVar("_Result")


def is_compiling() -> bool:
    compiler = sys.modules.get("torch.compiler")
    try:
        return compiler is not None and bool(compiler.is_compiling())
    except AttributeError:  # before PyTorch 2.3
        return False


def untraced(function: Callable[_Parameters, _Result]) -> Callable[_Parameters, _Result]:
    """Makes torch.compile break its graph at the call, and leave all that it runs alone."""

    @functools.wraps(function)
    def call(*arguments: _Parameters.args, **keywords: _Parameters.kwargs) -> _Result:
        run = sys.modules["torch.compiler"].disable(function) if is_compiling() else function
        return run(*arguments, **keywords)

    return call


def _rebind_methods(*classes: type) -> None:
    """torch.compile calls a method of nanobind's without `self`, but it knows CPython's wrapper."""
    prototype = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.py_object)
    instance_method = prototype(("PyInstanceMethod_New", ctypes.pythonapi))
    for each in classes:
        for name, member in list(vars(each).items()):
            if type(member).__name__ == "nb_method" and not name.startswith("__"):
                setattr(each, name, instance_method(member))


_rebind_methods(_core.Array, _core.Event, _core.Loops, _core.Replay, _core.Stream, _core.Type)
