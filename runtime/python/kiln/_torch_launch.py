"""A direct launch inside torch.compile, which records it as the operation `kiln::_launch`."""

import ast
import functools
import operator
from typing import Any

import torch
from torch.fx.experimental.symbolic_shapes import statically_known_true

from . import _core
from ._kernels import KERNELS, configure, configure_over
from ._tensors import count_versions

_library = torch.library.Library("kiln", "FRAGMENT")
# `layout` has a word for each argument: its keyword and `=` if it has one, and then its list.
_library.define(
    "_launch(str kernel, SymInt[] threads, SymInt[] grid, SymInt[] block, SymInt shared_bytes, "
    "str layout, Tensor(a!)[] written, Tensor[] read, SymInt[] integers, float[] floats) -> ()",
    tags=(torch.Tag.pt2_compliant_tag, torch.Tag.needs_exact_strides),
)


def _run(
    kernel: str,
    threads: list[int],
    grid: list[int],
    block: list[int],
    shared_bytes: int,
    layout: str,
    *lists: list[Any],
) -> None:
    sources = dict(zip(("written", "read", "integer", "float"), map(iter, lists), strict=True))
    arguments, keywords = [], {}
    for word in layout.split():
        keyword, _, source = word.rpartition("=")
        value = next(sources[source]) if source in sources else _constant(source)
        if keyword:
            keywords[keyword] = value
        else:
            arguments.append(value)
    _configure(KERNELS[kernel], threads, grid, block, None, shared_bytes)(*arguments, **keywords)


_constant = functools.lru_cache(ast.literal_eval)
_library.impl("_launch", _run, "CompositeExplicitAutograd")
count_versions(_library, "_launch", operator.itemgetter(6))
torch.library.register_fake("kiln::_launch", lambda *arguments: None, lib=_library)


def _configure(
    kernel: _core.Kernel, threads: Any, grid: Any, block: Any, stream: Any, shared_bytes: Any
) -> _core.Launcher:
    if threads == []:
        return configure(kernel, (grid, block, stream, shared_bytes))
    return configure_over(kernel, threads, block, stream, shared_bytes)


def _listed(dims: Any) -> list[Any]:
    return list(dims) if isinstance(dims, tuple | list) else [dims]


class TracedLauncher:
    """`threads` or `grid` is an empty list."""

    def __init__(
        self, kernel: Any, threads: Any, grid: Any, block: Any, stream: Any = None, shared: Any = 0
    ) -> None:
        self.kernel = kernel
        self.threads, self.grid, self.block = _listed(threads), _listed(grid), _listed(block)
        self.stream = stream
        self.shared_bytes = shared

    def __call__(self, *arguments: Any, **keywords: Any) -> None:
        written, read, integers, floats, layout = [], [], [], [], []
        can_record = self.stream is None or (isinstance(self.stream, int) and self.stream == 0)
        for key, value in [*enumerate(arguments), *keywords.items()]:
            if isinstance(value, torch.Tensor) and str(key) in self.kernel._written_keys:
                can_record = can_record and not (value.requires_grad and torch.is_grad_enabled())
                written.append(value)
                source = "written"
            elif isinstance(value, torch.Tensor):
                read.append(value.detach())
                source = "read"
            elif value is None:
                source = "None"
            elif isinstance(value, bool | torch.SymBool):
                source = "True" if value else "False"
            elif isinstance(value, int) and statically_known_true(value >= 2**63):
                source = str(value)  # PyTorch's integers do not hold it.
            elif isinstance(value, int | torch.SymInt):
                integers.append(value)
                source = "integer"
            elif isinstance(value, float | torch.SymFloat):
                floats.append(float(value) if isinstance(value, torch.SymFloat) else value)
                source = "float"
            else:
                can_record, source = False, ""
            layout.append(f"{key}={source}" if isinstance(key, str) else source)

        shape = (self.threads, self.grid, self.block)
        if can_record and written:
            torch.ops.kiln._launch.default(
                self.kernel._key,
                *shape,
                self.shared_bytes,
                " ".join(layout),
                written,
                read,
                integers,
                floats,
            )
        else:
            _launch_unrecorded(
                (self.kernel, *shape, self.stream, self.shared_bytes), arguments, keywords
            )


def _launch_at_once(shape: tuple[Any, ...], arguments: Any, keywords: Any) -> None:
    _configure(*shape)(*arguments, **keywords)


_launch_unrecorded = torch.compiler.disable(
    _launch_at_once,
    reason="Kiln records a launch only if it names no stream, takes only tensors, Python's real "
    "numbers and None, and writes some tensor but none that requires a gradient",
)
