"""What PyTorch must learn of a direct launch. Imported at the first one that writes a tensor."""

import warnings

import torch
from torch._C import _is_tracing
from torch.autograd.graph import increment_version


def announce_write(tensor: torch.Tensor, position: int, has_overlap: bool) -> None:
    if has_overlap:
        _warn(
            f"argument {position}: the kernel may write a tensor in which several elements share "
            "their memory, as after expand(); pass a clone()"
        )
    if tensor.requires_grad and torch.is_grad_enabled():
        _warn(
            f"argument {position}: the kernel may write a tensor that requires a gradient, and "
            "autograd does not see that; use kiln.torch.op, or launch under torch.no_grad()"
        )
    if _is_tracing():
        _warn(
            "torch.jit.trace does not record a direct launch, so the trace will lack it; "
            "use kiln.torch.op",
            torch.jit.TracerWarning,
        )
    increment_version(tensor)


def _warn(message: str, category: type[Warning] = RuntimeWarning) -> None:
    warnings.warn(message, category, stacklevel=3)
