"""Kernels as registered operations of PyTorch.

twice = kiln.torch.op(
    kernels.twice, outputs={"y": lambda x: torch.empty_like(x)}, threads=lambda y: y.shape
)
"""

import builtins
import contextlib
import dis
import enum
import hashlib
import itertools
import marshal
import os
import re
import threading
from collections.abc import Callable, Mapping, Sequence
from types import CodeType, FunctionType
from typing import Any

import torch
from torch.compiler import is_compiling

from . import _core
from ._errors import ArgumentError, Error
from ._tensors import count_versions
from ._torch_autograd import Derivative, Gradients
from ._torch_schema import gradient_of, names_taken_by, parameters_of, recipe_of, schema_of

__all__ = ["Op", "op"]

_Dims = int | Sequence[int]
_Maker = Callable[..., torch.Tensor]

_lock = threading.Lock()
_defined: dict[str, "Op"] = {}


def op(
    kernel: _core.Kernel,
    *,
    outputs: Mapping[str, _Maker] | None = None,
    threads: _Dims | Callable[..., _Dims] | None = None,
    grid: _Dims | Callable[..., _Dims] | None = None,
    block: _Dims | Callable[..., _Dims] | None = None,
    shared_bytes: int | Callable[..., int] = 0,
    backward: "Op | Gradients | None" = None,
    name: str | None = None,
) -> "Op":
    """Registers `kernel` as an operation, which takes the parameters that are not `outputs`.

    `outputs` has a function for each parameter that is a result, which makes its tensor. The launch
    has `threads`, or `grid` and `block`; each is a value or a function. All these functions name
    their parameters after the kernel's.

    `backward` takes any of those too, and `grad_y` for an output `y`. It gives `grad_x` for an
    input `x`: as an output if it is an operation, or in a dict if it is a function.
    """
    if not isinstance(kernel, _core.Kernel):
        raise TypeError(
            f"kiln.torch.op takes a kernel whose types are fixed, not {type(kernel).__name__}; "
            "give a template its kiln::types<...>, or pass its instance(...)"
        )
    if (threads is None) == (grid is None) or (grid is not None and block is None):
        raise TypeError("kiln.torch.op takes either threads=, or grid= and block=")
    with _lock:
        shape = {
            "threads": threads,
            "grid": grid,
            "block": block or 0,
            "shared_bytes": shared_bytes,
        }
        made = Op(_free_name(name, kernel), kernel, dict(outputs or {}), shape, backward)
        _defined[made.name] = made
        return made


class Op:
    """What `op` returns. It is called with the kernel's parameters, less the outputs."""

    def __init__(
        self,
        name: str,
        kernel: _core.Kernel,
        outputs: dict[str, _Maker],
        shape: dict[str, Any],
        backward: "Op | Gradients | None",
    ) -> None:
        parameters = parameters_of(kernel)
        names = [each.name for each in parameters]
        written = [each.name for each in parameters if each.is_written]
        if not written:
            raise TypeError(f"'{kernel.name}' writes no array, so PyTorch would drop its calls")
        for output, make in outputs.items():
            if output not in written:
                raise TypeError(
                    f"'{output}' cannot be an output: '{kernel.name}' writes only "
                    + ", ".join(written)
                )
            if not callable(make):
                raise TypeError(f"the output '{output}' needs a function that makes its tensor")
        inputs = [each for each in parameters if each.name not in outputs]

        self.name = name
        self.mutated = tuple(each for each in written if each not in outputs)
        self._inputs = tuple(each.name for each in inputs)
        self._outputs = tuple(outputs)
        self._numbers = tuple(i for i, each in enumerate(inputs) if not each.is_tensor)
        # The values of a call are its inputs, and then its outputs.
        known = [*self._inputs, *outputs]
        self._steps = _core.Operation(
            kernel,
            [known.index(each) for each in names],
            [i for i, each in enumerate(inputs) if each.needs_c_order and not each.is_written],
            [
                recipe_of(make, known[: known.index(output)], f"the function for '{output}'")
                for output, make in outputs.items()
            ],
            *(recipe_of(given, known, key) for key, given in shape.items()),
        )
        self._has_checked_outputs = False
        self._has_several_gpus = torch.cuda.device_count() > 1
        offered = [*known, *map(gradient_of, outputs)]
        self._derivative = Derivative(name, inputs, self._outputs, *_backward_of(backward, offered))

        schema = schema_of(inputs, len(outputs))
        self._definition: str = _digest(schema, outputs, backward)
        self._registered = self._register(schema)

    def __call__(self, /, *arguments: Any, **keywords: Any) -> Any:
        if keywords or len(arguments) != len(self._inputs):
            arguments = self._bind(arguments, keywords)
        # Where nothing can tell, the dispatcher is left out, which would double the cost.
        if not is_compiling():
            if self._has_checked_outputs and not self._has_several_gpus:
                result = self._steps.run_if_unwatched(arguments)
                if result is not NotImplemented:
                    return result
            if not _core.needs_dispatcher(arguments):
                return self._derivative.record(self._run, arguments)
        for position in self._numbers:
            # The dispatcher would take its value, and lose its gradient.
            if isinstance(arguments[position], torch.Tensor) and not torch.jit.is_tracing():
                raise TypeError(f"'{self._inputs[position]}' is a number, not a tensor")
            if isinstance(given := arguments[position], enum.Enum):
                arguments = (*arguments[:position], given.value, *arguments[position + 1 :])
        # torch.compile's cache on disk would outlive a change to the backward pass otherwise.
        return self._registered(*arguments, _definition=self._definition)

    def __reduce__(self) -> tuple[Callable[[str], "Op"], tuple[str]]:
        return _find, (self.name,)

    def __repr__(self) -> str:
        return f"<kiln.torch.Op {self.name}({', '.join(self._inputs)})>"

    def _bind(self, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> tuple[Any, ...]:
        rest = self._inputs[len(arguments) :]
        if len(arguments) > len(self._inputs) or set(keywords) != set(rest):
            raise TypeError(f"{self.name} takes each of these once: {', '.join(self._inputs)}")
        return (*arguments, *[keywords[name] for name in rest])

    def _register(self, schema: str) -> Any:
        namespace, name = self.name.split("::")

        def differentiate(*arguments: Any, _definition: str = "") -> Any:
            return self._derivative.record(below_autograd, arguments)

        def below_autograd(*arguments: Any) -> Any:
            with torch._C._AutoDispatchBelowAutograd():
                return self._registered(*arguments)

        def fake(*arguments: Any, _definition: str = "") -> Any:
            values = self._steps.complete(arguments)
            self._check_outputs(values)
            return self._steps.result(values)

        self._library = torch.library.Library(namespace, "FRAGMENT")
        tags = (torch.Tag.pt2_compliant_tag, torch.Tag.needs_exact_strides)
        self._library.define(name + schema, tags=tags)
        self._library.impl(name, self._run, "CompositeExplicitAutograd")
        self._library.impl(name, differentiate, "Autograd")
        if changed := self._derivative.mutated:
            count_versions(self._library, name, lambda arguments: [arguments[i] for i in changed])
        torch.library.register_fake(self.name, fake, lib=self._library)
        return getattr(getattr(torch.ops, namespace), name).default

    def _run(self, *arguments: Any, _definition: str = "") -> Any:
        values = self._steps.complete(arguments)
        if not self._has_checked_outputs:
            self._check_outputs(values)
            self._has_checked_outputs = True
        with _on_device_of(values) if self._has_several_gpus else contextlib.nullcontext():
            self._steps.launch(values)
        return self._steps.result(values)

    def _check_outputs(self, values: list[Any]) -> None:
        for position, name in enumerate(self._outputs, len(self._inputs)):
            made = values[position]
            if not isinstance(made, torch.Tensor) or any(
                isinstance(other, torch.Tensor) and torch._C._is_alias_of(made, other)
                for other in values[:position]
            ):
                raise TypeError(f"the function for '{name}' must return a new tensor")


def _on_device_of(values: list[Any]) -> Any:
    first = next((each for each in values if getattr(each, "is_cuda", False)), None)
    return contextlib.nullcontext() if first is None else torch.cuda.device_of(first)


def _backward_of(
    backward: Op | Gradients | None, offered: Sequence[str]
) -> tuple[Gradients | None, Sequence[str]]:
    if not isinstance(backward, Op):
        return backward, names_taken_by(backward, offered, "the backward pass") if backward else ()
    if backward.mutated:
        raise TypeError(
            f"the backward pass {backward.name} may change '{backward.mutated[0]}'; make that one "
            "of its outputs, or const if the kernel only reads it"
        )

    def gradients(*arguments: Any) -> dict[str, torch.Tensor]:
        results = backward(*arguments)
        several = results if isinstance(results, tuple) else (results,)
        return dict(zip(backward._outputs, several, strict=True))

    return gradients, backward._inputs


def _is_self_contained(function: _Maker) -> bool:
    """Whether its code says all that it does: it uses only its arguments, PyTorch and builtins."""
    if not isinstance(function, FunctionType):
        return False
    if function.__closure__ or function.__defaults__ or function.__kwdefaults__:
        return False

    def is_fixed(name: str) -> bool:
        scope = function.__globals__
        return scope[name] is torch if name in scope else hasattr(builtins, name)

    def holds_for(code: CodeType) -> bool:
        return all(
            each.opname != "IMPORT_NAME" and (each.opname != "LOAD_GLOBAL" or is_fixed(each.argval))
            for each in dis.get_instructions(code)
        ) and all(holds_for(each) for each in code.co_consts if isinstance(each, CodeType))

    return holds_for(function.__code__)


def _digest(schema: str, outputs: dict[str, _Maker], backward: Op | Gradients | None) -> str:
    """Differs between two runs of a program whenever tracing the operation might."""
    digest = hashlib.sha256(schema.encode())
    for name, make in outputs.items():
        if _is_self_contained(make):
            # Version 2 is the last whose bytes do not depend on counts of references.
            digest.update(marshal.dumps((name, make.__code__), 2))
        else:
            digest.update(os.urandom(16))
    if isinstance(backward, Op):
        digest.update((backward.name + backward._definition).encode())
    elif backward:
        digest.update(os.urandom(16))  # A function may depend on anything.
    return digest.hexdigest()[:16]


def _free_name(given: str | None, kernel: _core.Kernel) -> str:
    if given is None:
        stem = "kiln::" + re.sub(r"\W+", "_", kernel.name, flags=re.ASCII)
        numbered = (f"{stem}_{number}" for number in itertools.count(2))
        return next(each for each in itertools.chain([stem], numbered) if not _is_taken(each))
    if not re.fullmatch(r"[A-Za-z_]\w*::[A-Za-z_]\w*", given, flags=re.ASCII):
        raise ArgumentError(f"an operation's name is like 'my_package::scale', unlike {given!r}")
    if _is_taken(given):
        raise ArgumentError(f"PyTorch already has an operation {given}; leave out the name")
    return given


def _is_taken(name: str) -> bool:
    namespace, own = name.split("::")
    return hasattr(getattr(torch.ops, namespace), own)


def _find(name: str) -> Op:
    if name not in _defined:
        raise Error(f"define the operation {name} with kiln.torch.op before you unpickle it")
    return _defined[name]
