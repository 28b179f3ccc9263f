"""Kernels inside JAX's computations, through XLA's foreign function interface.

y = kiln.jax.call(kernels.twice.forall(x.size), x, jax.ShapeDtypeStruct(x.shape, x.dtype))
"""

import functools
from collections.abc import Callable
from typing import Any

import jax
import numpy as np

from . import _core
from ._dtypes import type_of
from ._makers import empty
from ._templates import TemplateLauncher

__all__ = ["call"]

_TARGET = "kiln_launch"
_ARRAYS = (jax.Array, jax.ShapeDtypeStruct, np.ndarray)


def call(launcher: Callable[..., None], *arguments: Any) -> Any:
    """Runs `kernel[grid, block]` or `kernel.forall(n)`, and returns the arrays that it may write.

    JAX's arrays never change, so each result is a new one. It starts as a copy of its argument, or
    undefined if that is a `jax.ShapeDtypeStruct`. Several results come as a tuple, in the order of
    the parameters.
    """
    if isinstance(launcher, TemplateLauncher):
        launcher = _instantiated(launcher, arguments)
    if not isinstance(launcher, _core.Launcher):
        raise TypeError(
            "kiln.jax.call takes kernel[grid, block] or kernel.forall(n), not "
            + type(launcher).__name__
        )
    _register()
    kernel = launcher._kernel
    written = kernel._find_written()
    described, read, updated, aliases = [], [], [], []
    results: list[jax.ShapeDtypeStruct] = []
    for position, argument in enumerate(arguments):
        if not (isinstance(argument, _ARRAYS) and _takes_array(kernel, position)):
            described.append(_constant(argument, position))
            continue
        # Unless 64 bits are enabled, JAX narrows what it is given.
        dtype = jax.dtypes.canonicalize_dtype(argument.dtype)
        described.append(_placeholder(argument.shape, dtype))
        is_new = isinstance(argument, jax.ShapeDtypeStruct)
        if position in written:
            if not is_new:
                aliases.append(len(results))
                updated.append(argument)
            results.append(jax.ShapeDtypeStruct(argument.shape, dtype))
        elif is_new:
            raise TypeError(
                f"argument {position + 1} is a jax.ShapeDtypeStruct, but '{kernel.name}' never "
                "writes that parameter; pass an array"
            )
        else:
            read.append(argument)

    key = launcher._prepare_for_xla(*described)
    if not results:
        raise TypeError(f"'{kernel.name}' writes no array, so JAX would drop the call")
    outputs = jax.ffi.ffi_call(
        _TARGET,
        results,
        # The other methods add an axis, of which the launch knows nothing.
        vmap_method="sequential",
        input_output_aliases=dict(enumerate(aliases, len(read))),
    )(*read, *updated, launch=key)
    return outputs[0] if len(outputs) == 1 else tuple(outputs)


@functools.cache
def _register() -> None:
    jax.ffi.register_ffi_target(_TARGET, _core.xla_handler(False), platform="cpu")
    jax.ffi.register_ffi_target(_TARGET, _core.xla_handler(True), platform="CUDA")


def _instantiated(launcher: TemplateLauncher, arguments: tuple[Any, ...]) -> Any:
    """Every array counts as writable, since the kernel gets a copy of one that it writes."""
    template = launcher.template
    described = [
        _placeholder(each.shape, jax.dtypes.canonicalize_dtype(each.dtype))
        if isinstance(each, _ARRAYS) and (each.shape or template._takes_view(position))
        else _constant(each, position)
        for position, each in enumerate(arguments)
    ]
    return launcher.configure(template.instance(*described))


def _takes_array(kernel: _core.Kernel, position: int) -> bool:
    lists = [each.parameters for each in kernel._overloads]
    types = [each[position][1] for each in lists if position < len(each)]
    held = [each.element if each.kind == "optional" else each for each in types]
    return not held or any(each.kind in ("array", "pointer") for each in held)


def _placeholder(shape: tuple[int, ...], dtype: np.dtype[Any]) -> _core.Array:
    host = _core.Place.HOST
    return _core.wrap(dtype, type_of(dtype), _some_memory()._address, shape, (), False, host, None)


@functools.cache
def _some_memory() -> _core.Array:
    """Until a computation runs, its arrays need an address that passes a launch's checks."""
    return empty(1, np.uint8)


def _constant(argument: Any, position: int) -> Any:
    if any(isinstance(each, jax.core.Tracer) for each in jax.tree.leaves(argument)):
        raise TypeError(
            f"argument {position + 1} is traced, but a parameter that is no array is fixed when "
            "JAX compiles; list it in static_argnums, or make it a kiln::view of rank 0"
        )
    return np.asarray(argument)[()] if isinstance(argument, jax.Array) else argument
