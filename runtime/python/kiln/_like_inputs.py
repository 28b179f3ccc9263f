"""Makes `like_inputs=True` the default of a ufunc, or of all in a library."""

import dataclasses
import functools
from collections.abc import Callable
from typing import overload

from ._library import Namespace, place_of
from ._members import Origin
from ._templates import UfuncTemplate
from ._ufuncs import Ufunc


@overload
def like_inputs(target: Namespace) -> Namespace: ...
@overload
def like_inputs(target: Ufunc) -> Ufunc: ...
@overload
def like_inputs(target: UfuncTemplate) -> UfuncTemplate: ...
def like_inputs(target: Namespace | Ufunc | UfuncTemplate) -> Namespace | Ufunc | UfuncTemplate:
    """The same library or ufunc, whose new results are the caller's kind of array.

    `target` stays as it is, since other modules may have loaded the same library.
    """
    if isinstance(target, Ufunc):
        return _clone(target, _like(target._origin))
    if isinstance(target, UfuncTemplate):
        return target._wrapped(like_inputs)
    origin, scopes = place_of(target)
    origin = _like(origin)
    members = {name: target[name] for name in target}
    for name, member in members.items():
        if isinstance(member, Ufunc):
            members[name] = _clone(member, origin)
        elif isinstance(member, UfuncTemplate):
            members[name] = like_inputs(member)
    return Namespace("::".join(scopes) or "the library", members, origin, scopes)


def _clone(ufunc: Ufunc, origin: Origin) -> Ufunc:
    clone = object.__new__(type(ufunc))  # `copy.copy` gives the very object, as for a function.
    vars(clone).update(vars(ufunc), _like_inputs=True, _origin=origin)
    return clone


def _like(origin: Origin) -> Origin:
    return dataclasses.replace(origin, reopen=functools.partial(_reopen, origin.reopen))


def _reopen(reopen: Callable[[], Namespace]) -> Namespace:
    return like_inputs(reopen())
