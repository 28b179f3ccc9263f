"""CUDA code that defines a library's `[[kiln::device]]` functions on a GPU."""

import atexit
import os
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _core
from ._devices import bytes_of, value_of
from ._errors import ArgumentError

CodeKind = Literal["cuda_source", "ptx", "cubin", "fatbin", "object", "archive", "lto_ir"]
_KINDS: dict[str, CodeKind] = {
    ".cu": "cuda_source",
    ".ptx": "ptx",
    ".cubin": "cubin",
    ".fatbin": "fatbin",
    ".o": "object",
    ".a": "archive",
    ".ltoir": "lto_ir",
}


class LinkedModule:
    """One kernel and the code that it was linked with, loaded on one GPU."""

    def __init__(self, module: _core.Module) -> None:
        self._module = module
        self.kernel_name = module.kernel_name
        self.device = module.device
        self.handle = module.handle
        """A `CUlibrary`."""

    def read(self, symbol: str, dtype: DTypeLike) -> Any:
        """A `__device__` or `__constant__` variable. For an array, `dtype` has its shape."""
        wanted = np.dtype(dtype)
        return value_of(self._module.read(symbol, wanted.itemsize), wanted)

    def write(self, symbol: str, value: NDArray[Any] | np.generic) -> None:
        self._module.write(symbol, bytes_of(value))


Callback = Callable[[LinkedModule], object]


def _tear_down(teardown: Callback, module: LinkedModule) -> None:
    _core.select_device(module.device)
    try:
        _core.synchronize()
    finally:
        teardown(module)


class LinkableCode:
    """Nothing is compiled or linked until a kernel needs it.

    `options` go to NVRTC. `setup` runs once for each module that holds the code, before its first
    launch, and `teardown` as the interpreter exits.
    """

    def __init__(
        self,
        kind: CodeKind,
        contents: str | bytes,
        name: str = "",
        *,
        options: Sequence[str] = (),
        setup: Callback | None = None,
        teardown: Callback | None = None,
    ) -> None:
        if kind not in _KINDS.values():
            raise ArgumentError(f"the kind is one of {', '.join(_KINDS.values())}, not {kind!r}")
        if isinstance(options, str):
            raise TypeError("options is a list, with one string for each word")

        def loaded(native: _core.Module) -> None:
            module = LinkedModule(native)
            if setup is not None:
                setup(module)
            # libkiln's own tear-down would come after the interpreter's end.
            if teardown is not None:
                atexit.register(_tear_down, teardown, module)

        self.kind = kind
        self.name = name
        data = contents.encode() if isinstance(contents, str) else bytes(memoryview(contents))
        callback = None if setup is None and teardown is None else loaded
        self._code = _core.make_code(_core.CodeKind[kind], data, name, list(options), callback)

    @classmethod
    def from_file(
        cls,
        path: str | os.PathLike[str],
        kind: CodeKind | None = None,
        *,
        options: Sequence[str] = (),
        setup: Callback | None = None,
        teardown: Callback | None = None,
    ) -> "LinkableCode":
        """Reads the file now. By default its extension gives the kind."""
        file = Path(path)
        if (kind := kind or _KINDS.get(file.suffix)) is None:
            raise ArgumentError(f"'{file}' ends in none of {', '.join(_KINDS)}; pass its kind")
        contents = file.read_bytes()
        return cls(kind, contents, str(file), options=options, setup=setup, teardown=teardown)

    def __repr__(self) -> str:
        return f"<kiln.LinkableCode {self.kind} {self.name!r}>"


_Code = LinkableCode | str | os.PathLike[str]


def link(function: str, code: _Code | Iterable[_Code]) -> None:
    """Links later launches that call `function` with `code`, in place of what was given before.

    `function` is a qualified name or a symbol. A path stands for its file.
    """
    pieces = [code] if isinstance(code, LinkableCode | str | os.PathLike) else code
    loaded = (
        each if isinstance(each, LinkableCode) else LinkableCode.from_file(each) for each in pieces
    )
    _core.link(function, [each._code for each in loaded])
