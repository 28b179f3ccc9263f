"""What PyTorch must learn of a kernel's writes. Imported at the first launch that has one."""

import warnings
from collections.abc import Callable, Sequence
from contextvars import ContextVar
from typing import Any

import torch
from torch._C import _is_tracing, _len_torch_dispatch_stack
from torch.autograd import forward_ad
from torch.autograd.graph import increment_version

# Inside an operation's backward pass, while autograd records that for second derivatives.
is_recording_backward = ContextVar("is_recording_backward", default=False)

# The extension asks these whether something would have seen one of PyTorch's own operations.
RECORDERS = (_is_tracing, _len_torch_dispatch_stack, is_recording_backward.get)
INTERCEPTORS = (
    torch._C._is_torch_function_mode_enabled,
    torch._C._are_functorch_transforms_active,
    torch._C._autograd._profiler_enabled,
)

# Before 2.5, PyTorch takes them one by one.
increment_versions = (
    torch._C._increment_version
    if torch.__version__ >= "2.5"
    else lambda tensors: list(map(increment_version, tensors))
)


def warn_of_write(tensor: torch.Tensor, position: int, has_overlap: bool) -> None:
    if has_overlap:
        _warn(
            f"argument {position}: the kernel may write a tensor in which several elements share "
            "their memory, as after expand(); pass a clone()"
        )
    if is_differentiated(tensor):
        _warn(
            f"argument {position}: the kernel may write a tensor that requires a gradient, and "
            "autograd does not see that; use kiln.torch.op, or launch under torch.no_grad()"
        )
    warn_if_in_backward()
    warn_if_traced()


def warn_if_in_backward() -> None:
    if is_recording_backward.get() and torch.is_grad_enabled():
        warnings.warn(
            "a backward pass runs with create_graph=True, but second derivatives will lack this "
            "direct launch or ufunc; make it a kiln.torch.op with a backward= of its own",
            RuntimeWarning,
            stacklevel=3,
        )


def is_differentiated(tensor: torch.Tensor) -> bool:
    return (tensor.requires_grad and torch.is_grad_enabled()) or (
        forward_ad._current_level >= 0 and forward_ad.unpack_dual(tensor).tangent is not None
    )


def warn_if_traced() -> None:
    if _is_tracing() or (_len_torch_dispatch_stack() and _is_making_fx()):
        warnings.warn(
            "torch.jit.trace and make_fx do not record a direct launch or a ufunc, so the trace "
            "will lack it; use kiln.torch.op",
            torch.jit.TracerWarning,
            stacklevel=3,
        )


def count_versions(
    library: torch.library.Library, name: str, written: Callable[[Sequence[Any]], list[Any]]
) -> None:
    """Makes an operation give new versions to the tensors that `written` picks from its arguments.

    Its launch does that too, but none runs while torch.compile traces. Autograd would then take a
    changed tensor for the one that it saved.
    """
    registered = getattr(getattr(torch.ops, library.ns), name).default

    def count(*arguments: Any, **keywords: Any) -> Any:
        increment_versions([each for each in written(arguments) if each is not None])
        with torch._C._AutoDispatchBelowADInplaceOrView():
            return registered(*arguments, **keywords)

    library.impl(name, count, "ADInplaceOrView")


def _is_making_fx() -> bool:
    return torch._C._get_dispatch_mode(torch._C._TorchDispatchModeKey.PROXY) is not None


def _warn(message: str) -> None:
    warnings.warn(message, RuntimeWarning, stacklevel=3)
