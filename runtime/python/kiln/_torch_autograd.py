"""Connects an operation to its backward pass. No gradient is ever left out without an error."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import torch
from torch._C import _any_requires_grad
from torch.autograd import forward_ad

from ._errors import Error
from ._tensors import is_recording_backward
from ._torch_schema import Parameter, gradient_of

Gradients = Callable[..., Mapping[str, torch.Tensor | None]]

# For the backward pass, torch.compile repeats a clone() after its source has changed. It does not
# repeat an operation that it knows nothing of, if the forward pass uses the result.
_library = torch.library.Library("kiln", "FRAGMENT")
_library.define("_snapshot(Tensor source) -> Tensor", tags=(torch.Tag.pt2_compliant_tag,))
_library.impl("_snapshot", torch.clone, "CompositeExplicitAutograd")
torch.library.register_fake("kiln::_snapshot", torch.clone, lib=_library)


class Derivative:
    """`gradients` takes the values that `taken` names, in that order."""

    def __init__(
        self,
        name: str,
        inputs: Sequence[Parameter],
        outputs: Sequence[str],
        gradients: Gradients | None,
        taken: Sequence[str],
    ) -> None:
        self.name = name
        self.inputs = inputs
        self.outputs = outputs
        self.gradients = gradients
        self.taken = taken
        self.names = [*(each.name for each in inputs), *outputs]
        self.mutated = [position for position, each in enumerate(inputs) if each.is_written]

        if gradients and not outputs:
            raise TypeError(f"{name} has no outputs, so it can have no backward pass")
        offered = [*self.names, *map(gradient_of, outputs)]
        for each in taken:
            if offered.count(each) != 1:
                raise TypeError(
                    f"the backward pass of {name} takes '{each}', which must be exactly one of: "
                    + ", ".join(offered)
                )
            if offered.index(each) in self.mutated:
                raise TypeError(
                    f"the backward pass of {name} takes '{each}', which the kernel may change; "
                    "make it const, or one of the outputs"
                )

    def record(self, run: Callable[..., Any], arguments: Sequence[Any]) -> Any:
        """`run(*arguments)`, with a node in autograd's graph if one is needed."""
        if forward_ad._current_level >= 0:
            self._refuse_tangents(arguments)
        if not (_any_requires_grad(*arguments) and torch.is_grad_enabled()):
            return run(*arguments)
        # Without outputs, whatever the kernel reads can only flow into what it changes.
        for position in self.mutated if self.outputs else range(len(arguments)):
            if getattr(arguments[position], "requires_grad", False):
                changed = self.names[position if position in self.mutated else self.mutated[0]]
                raise Error(
                    f"'{self.names[position]}' requires a gradient, but {self.name} may change "
                    f"'{changed}' in place, which autograd cannot follow; make that one of the "
                    "outputs, or const if the kernel only reads it, or call under torch.no_grad()"
                )
        return KilnOp.apply(self, run, *arguments)

    def preserved(self, arguments: Sequence[Any]) -> list[Any]:
        """With a copy of each that the backward pass takes, if the kernel may change its memory."""
        values = list(arguments)
        changed = [i for i in self.mutated if arguments[i] is not None]
        for position, (each, value) in enumerate(zip(self.inputs, arguments, strict=True)):
            if each.name not in self.taken or not isinstance(value, torch.Tensor):
                continue
            for other in changed:
                if torch._C._is_alias_of(value, arguments[other]):
                    if value.requires_grad:  # Second derivatives would not flow through a copy.
                        raise Error(
                            f"'{each.name}' requires a gradient, but shares its memory with "
                            f"'{self.names[other]}', which {self.name} may change; pass a clone()"
                        )
                    values[position] = torch.ops.kiln._snapshot.default(value)
        return values

    def _refuse_tangents(self, arguments: Sequence[Any]) -> None:
        for each in arguments:
            if isinstance(each, torch.Tensor) and forward_ad.unpack_dual(each).tangent is not None:
                raise Error(f"{self.name} has no derivative in forward mode")


class KilnOp(torch.autograd.Function):  # type: ignore[misc]
    @staticmethod
    def forward(ctx: Any, derivative: Derivative, run: Callable[..., Any], *arguments: Any) -> Any:
        before = derivative.preserved(arguments) if derivative.mutated else arguments
        result = run(*(before if torch.compiler.is_compiling() else arguments))
        results = result if isinstance(result, tuple) else (result,)
        values = zip(derivative.names, (*before, *results), strict=True)
        kept = {name: value for name, value in values if name in derivative.taken}
        tensors = {name: value for name, value in kept.items() if isinstance(value, torch.Tensor)}
        ctx.derivative = derivative
        ctx.numbers = {name: value for name, value in kept.items() if name not in tensors}
        ctx.saved_names = list(tensors)
        ctx.save_for_backward(*tensors.values())
        # An output that the loss does not use must be told from one that it does.
        ctx.set_materialize_grads(False)
        if len(results) > 1:
            ctx.forms = [(each.shape, each.dtype, each.device) for each in results]
        return result

    @staticmethod
    def backward(ctx: Any, *incoming: torch.Tensor | None) -> tuple[torch.Tensor | None, ...]:
        derivative: Derivative = ctx.derivative
        if all(each is None for each in incoming):
            return (None,) * len(ctx.needs_input_grad)
        if derivative.gradients is None:
            raise Error(f"{derivative.name} has no backward pass; give kiln.torch.op a backward=")

        values = ctx.numbers | dict(zip(ctx.saved_names, ctx.saved_tensors, strict=True))
        for position, (name, grad) in enumerate(zip(derivative.outputs, incoming, strict=True)):
            if gradient_of(name) in derivative.taken:
                if grad is None:
                    shape, dtype, device = ctx.forms[position]
                    grad = torch.zeros(shape, dtype=dtype, device=device)
                values[gradient_of(name)] = grad
            elif grad is not None:
                raise Error(
                    f"the loss depends on the output '{name}' of {derivative.name}, but its "
                    f"backward pass takes no '{gradient_of(name)}'; add that, or detach() the "
                    "output"
                )

        before = is_recording_backward.set(torch.is_grad_enabled())
        try:
            found = derivative.gradients(*(values[name] for name in derivative.taken))
        finally:
            is_recording_backward.reset(before)
        if not isinstance(found, Mapping):
            raise TypeError(
                f"the backward pass of {derivative.name} must return a dict such as "
                f"{{'{gradient_of(derivative.names[0])}': ...}}, not {type(found).__name__}"
            )
        outgoing: list[torch.Tensor | None] = [None, None]
        for each, is_needed in zip(derivative.inputs, ctx.needs_input_grad[2:], strict=True):
            gradient = gradient_of(each.name)
            if is_needed and gradient not in found:
                raise Error(
                    f"'{each.name}' requires a gradient, but the backward pass of "
                    f"{derivative.name} gives no '{gradient}'; add that, or detach() it"
                )
            outgoing.append(found[gradient] if is_needed else None)
        return tuple(outgoing)
