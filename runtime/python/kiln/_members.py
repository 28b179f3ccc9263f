"""How a library's kernels and ufuncs are copied and pickled: by reference, as functions are."""

import dataclasses
from collections.abc import Callable
from typing import Any, TypeVar

from . import _core

_Self = TypeVar("_Self")


@dataclasses.dataclass
class Origin:
    """A loaded library."""

    library: _core.Library
    reopen: Callable[[], Any]
    """Gives its `Namespace`, also in another process. It can be pickled."""

    def reduced(self, name: str) -> tuple[Any, ...]:
        """For the `__reduce__` of its member `name`."""
        return _find, (self.reopen, name)


def _find(reopen: Callable[[], Any], name: str) -> object:
    """Saved pickles name this function, so it must not move."""
    return reopen()[name]


class Member:
    """`Kernel` does the same by itself, as it can have only its native base."""

    name: str
    _origin: Origin

    def __reduce__(self) -> tuple[Any, ...]:
        return self._origin.reduced(self.name)

    def __copy__(self: _Self) -> _Self:
        return self

    def __deepcopy__(self: _Self, memo: object) -> _Self:
        return self
