"""Loading a shared library, and finding its kernels by name."""

import functools
import os
import threading
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

from . import _core
from ._errors import Error
from ._kernels import Kernel
from ._members import Origin
from ._ufuncs import Ufunc


class Namespace:
    """A library, or a C++ namespace or class in it.

    Members are attributes. `library["a::b"]` also reaches names that Python reserves, and
    iteration gives the names for that.
    """

    def __init__(
        self,
        description: str,
        members: Mapping[str, object],
        origin: Origin | None = None,
        scopes: tuple[str, ...] = (),
    ) -> None:
        self.__origin = origin
        self.__scopes = scopes
        self.__description = description
        self.__members = members
        inner: dict[str, dict[str, object]] = {}
        for name, member in members.items():
            scope, _, rest = name.partition("::")
            if rest:
                inner.setdefault(scope, {})[rest] = member
            else:
                vars(self)[name] = member
        for scope, nested in inner.items():
            part = Namespace(f"{scope} in {description}", nested, origin, (*scopes, scope))
            vars(self).setdefault(scope, part)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_Namespace__"):  # `copy` asks an object that has no members yet.
            raise AttributeError(name)
        raise AttributeError(self.__missing(name))

    def __getitem__(self, name: str) -> Any:
        if name not in self.__members:
            raise KeyError(self.__missing(name))
        return self.__members[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.__members)

    def __repr__(self) -> str:
        return f"<kiln.Namespace {self.__description}: {', '.join(self)}>"

    def __reduce__(self) -> tuple[Any, ...]:
        origin, scopes = place_of(self)
        return _find_namespace, (origin.reopen, scopes)

    def __copy__(self) -> "Namespace":
        return self

    def __deepcopy__(self, memo: object) -> "Namespace":
        return self

    def __missing(self, name: str) -> str:
        return f"{self.__description} has no '{name}', but only: {', '.join(self)}"


def place_of(namespace: Namespace) -> tuple[Origin, tuple[str, ...]]:
    """Its library, and the C++ names that lead to it. As a method, this could hide a kernel."""
    if not isinstance(namespace, Namespace) or not vars(namespace)["_Namespace__origin"]:
        raise TypeError(f"a library comes from kiln.load or kiln.compile, unlike {namespace!r}")
    return vars(namespace)["_Namespace__origin"], vars(namespace)["_Namespace__scopes"]


def reopen_with(library: Namespace, reopen: Callable[[], Namespace]) -> None:
    """Makes the library and its members pickle as a call of `reopen`."""
    place_of(library)[0].reopen = reopen


def _find_namespace(reopen: Callable[[], Namespace], scopes: tuple[str, ...]) -> object:
    """Saved pickles name this function, so it must not move."""
    return functools.reduce(getattr, scopes, reopen())


class _Loaded(NamedTuple):
    changed: tuple[int, int]
    library: Namespace


_lock = threading.Lock()
_loaded: dict[tuple[int, int], _Loaded] = {}
_names_given: set[str] = set()


def _open(path: str, description: str) -> Namespace:
    library = _core.open_library(os.fsencode(path))
    origin = Origin(library, functools.partial(load, path))
    members = {
        name: Ufunc(member) if isinstance(member, _core.Loops) else Kernel(member, origin)
        for name, member in library.members().items()
    }
    for member in members.values():
        member._origin = origin
    return Namespace(description, members, origin)


def _unseen_name(path: str) -> str:
    """Another spelling of `path`. For one that it has seen, `dlopen` gives the old library."""
    folder, name = os.path.split(os.path.join(os.getcwd(), path))
    while (unseen := os.path.join(folder, name)) in _names_given:
        folder = os.path.join(folder, os.curdir)
    _names_given.add(unseen)
    return unseen


def load(path: str | os.PathLike[str]) -> Namespace:
    """The kernels and ufuncs of a shared library, which stays loaded.

    A name with no folder is looked for in the current folder, and then as `dlopen` does. If the
    file was rebuilt since it was last loaded, this gives the new one.
    """
    library = load_even_if_empty(os.fspath(path))
    if not any(library):
        raise Error(
            f"'{os.fspath(path)}' has no kernels that can be launched by name; compile it with the "
            "plugin, and give each template its kiln::types<...>"
        )
    return library


def load_even_if_empty(path: str) -> Namespace:
    description = f"'{path}'"
    if "\0" in path:
        raise ValueError("a path cannot hold a null character")
    if path and os.sep not in path and not os.path.exists(path):
        return _open(path, description)

    with _lock:
        before = os.stat(path)
        file = (before.st_dev, before.st_ino)
        changed = (before.st_mtime_ns, before.st_size)
        if file in _loaded:
            if _loaded[file].changed != changed:
                raise Error(
                    f"{description} was changed in place while it was loaded; remove a library "
                    "before writing its next version, as linkers do"
                )
            return _loaded[file].library
        library = _open(_unseen_name(path), description)
        # Only a file that is mapped keeps its number for good, and this may have been replaced.
        if os.path.samestat(before, os.stat(path)):
            _loaded[file] = _Loaded(changed, library)
        return library
