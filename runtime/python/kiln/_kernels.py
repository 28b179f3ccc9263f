"""A library's kernels, and what the compiler made of them."""

import itertools
import operator
import sys
from collections.abc import Mapping
from typing import Any, Literal, NamedTuple, SupportsIndex, TypeVar, cast

from . import _core
from ._dynamo import is_compiling
from ._errors import ArgumentError
from ._members import Origin

OverloadMode = Literal["any", "no_unsafe", "exact_only"]
_Value = TypeVar("_Value")

# By the keys with which torch.compile's graphs name them.
KERNELS: dict[str, "Kernel"] = {}
# `kernel[...]` and `forall` as they are outside torch.compile.
configure = _core.Kernel.__getitem__
configure_over = _core.Kernel.forall


class Resources(NamedTuple):
    """What `ptxas` reported. Shared memory is that of a block, and the rest that of a thread."""

    registers: int
    shared_bytes: int
    stack_bytes: int


def _number_of(architecture: str) -> int:
    return int(architecture.removeprefix("sm_").rstrip("af"))


def _can_trace() -> bool:
    """An older PyTorch breaks its graph at the launch instead."""
    return hasattr(sys.modules["torch"].Tag, "needs_exact_strides")


def _traced(kernel: "Kernel", *shape: Any) -> _core.Launcher:
    from ._torch_launch import TracedLauncher

    return cast("_core.Launcher", TracedLauncher(kernel, *shape))


class Kernel(_core.Kernel):
    """The overloads of one name in a library.

    `signature` picks an overload by its text or its position in `signatures`, and may be left out
    if there is only one. `architecture`, such as "sm_90", is by default the newest that was built
    and that the current GPU runs.
    """

    def __init__(self, overloads: _core.Kernel, origin: Origin, mode: OverloadMode = "any") -> None:
        if mode not in _core.Mode.__members__:
            raise ArgumentError(f"the mode is 'any', 'no_unsafe' or 'exact_only', not {mode!r}")
        super().__init__(overloads, _core.Mode[mode])
        self._origin = origin
        # As text: with dynamic=True, torch.compile makes symbols of numbers, which `in` misses.
        self._written_keys = tuple(map(str, self._find_written()))
        keys = (f"{self.name} {mode} {number}" for number in itertools.count())
        self._key = next(key for key in keys if KERNELS.setdefault(key, self)._origin is origin)

    # These two are written in Python, since torch.compile follows nothing else.
    def __getitem__(self, config: Any, /) -> _core.Launcher:
        if is_compiling() and _can_trace() and isinstance(config, tuple) and 2 <= len(config) <= 4:
            return _traced(self, [], *config)
        return configure(self, config)

    def forall(
        self, ntasks: Any, tpb: Any = 0, stream: object = None, sharedmem: SupportsIndex = 0
    ) -> _core.Launcher:
        if is_compiling() and _can_trace():
            return _traced(self, ntasks, [], tpb, stream, sharedmem)
        return configure_over(self, ntasks, tpb, stream, sharedmem)

    @property
    def signatures(self) -> list[str]:
        return [each.signature for each in self._overloads]

    def with_overload_mode(self, mode: OverloadMode) -> "Kernel":
        """The same overloads, for launches that allow only the conversions of `mode`."""
        return Kernel(self, self._origin, mode)

    def ptx(self, signature: str | int | None = None, architecture: str | None = None) -> str:
        """The module that holds the kernel and its variants, and perhaps others of its file."""
        return self._built_for(architecture, self._overload(signature).ptx())

    def resources(
        self, signature: str | int | None = None, architecture: str | None = None
    ) -> Resources:
        """Those of the general build. A variant may use other amounts."""
        return Resources(*self._built_for(architecture, self._overload(signature).resources()))

    def max_resident_blocks(
        self,
        block: SupportsIndex | tuple[SupportsIndex, ...],
        shared_bytes: SupportsIndex = 0,
        signature: str | int | None = None,
    ) -> int:
        """How many such blocks can run at once on the current device."""
        return self._overload(signature).max_resident_blocks(block, shared_bytes)

    def __reduce__(self) -> tuple[Any, ...]:
        if self._mode == _core.Mode.any:
            return self._origin.reduced(self.name)
        return Kernel.with_overload_mode, (self.with_overload_mode("any"), self._mode.name)

    def __copy__(self) -> "Kernel":
        return self

    def __deepcopy__(self, memo: object) -> "Kernel":
        return self

    def _overload(self, signature: str | int | None) -> _core.Overload:
        overloads = self._overloads
        if signature is None and len(overloads) == 1:
            return overloads[0]
        if isinstance(signature, str) and signature in self.signatures:
            return overloads[self.signatures.index(signature)]
        if isinstance(signature, SupportsIndex) and 0 <= operator.index(signature) < len(overloads):
            return overloads[signature]
        listed = "".join(f"\n  {i}: {each}" for i, each in enumerate(self.signatures))
        raise ArgumentError(f"pass one of these as signature, not {signature!r}:{listed}")

    def _built_for(self, architecture: str | None, built: Mapping[str, _Value]) -> _Value:
        if architecture is None and built:
            capability = _core.compute_capability()
            runnable = [each for each in built if _number_of(each) <= capability]
            architecture = max(runnable or built, key=_number_of)
        if architecture is None or architecture not in built:
            raise ArgumentError(
                f"'{self.name}' was built for {', '.join(built) or 'no GPU'}"
                + (f", not for {architecture!r}" if architecture else "")
            )
        return built[architecture]
