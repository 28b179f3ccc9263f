"""A kernel's parameters as PyTorch sees them, and functions that take them by name."""

import inspect
import keyword
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from . import _core

_NUMBERS = {"boolean": "bool", "integer": "SymInt", "floating": "float", "complex": "Scalar"}


class Parameter(NamedTuple):
    name: str
    kind: str  # as a schema spells it
    is_optional: bool
    is_written: bool
    needs_c_order: bool

    @property
    def is_tensor(self) -> bool:
        return self.kind == "Tensor"


def parameters_of(kernel: _core.Kernel) -> list[Parameter]:
    overloads = [each.parameters for each in kernel._overloads]
    names = [name for name, *_ in overloads[0]]
    if any([name for name, *_ in each] != names for each in overloads):
        raise TypeError(
            f"an operation has one list of parameters, but the overloads of '{kernel.name}' "
            f"differ in the number or names of theirs: "
            + ", ".join(each.signature for each in kernel._overloads)
        )
    written = kernel._find_written()
    return [
        _merge(
            kernel, _in_python(name) or f"_{i}", [each[i][1] for each in overloads], i in written
        )
        for i, name in enumerate(names)
    ]


def _in_python(name: str) -> str:
    return f"{name}_" if keyword.iskeyword(name) else name


def gradient_of(name: str) -> str:
    """That of `in_` is `grad_in`, as a backward kernel would spell it."""
    return f"grad_{name[:-1] if _in_python(name[:-1]) == name else name}"


def _merge(kernel: _core.Kernel, name: str, types: list[_core.Type], is_written: bool) -> Parameter:
    is_optional = any(each.kind in ("optional", "pointer") for each in types)
    types = [each.element if each.kind == "optional" else each for each in types]
    kinds = {_NUMBERS.get(each.kind) for each in types}
    if None not in kinds:
        kind = kinds.pop() if len(kinds) == 1 else None
        return Parameter(name, kind or "Scalar", is_optional, False, False)
    if any(each.kind not in ("array", "pointer") for each in types):
        raise TypeError(
            f"an operation takes tensors and numbers, but '{name}' of '{kernel.name}' is "
            f"{' or '.join(sorted(set(map(str, types))))}; give each part a parameter of its own"
        )
    needs_c_order = any(each.needs_c_order for each in types)
    return Parameter(name, "Tensor", is_optional, is_written, needs_c_order)


def schema_of(inputs: Sequence[Parameter], output_count: int) -> str:
    declared = [
        f"{each.kind}{f'(a{position}!)' * each.is_written}{'?' * each.is_optional} "
        + (each.name if each.name.isascii() else f"_{position}")
        for position, each in enumerate(inputs)
    ]
    results = ", ".join(["Tensor"] * output_count)
    # Only torch.compile passes the last one; see `Op.__call__`.
    return f'({", ".join([*declared, "*"])}, str _definition="") -> ({results})'


def names_taken_by(function: Callable[..., Any], offered: Sequence[str], role: str) -> list[str]:
    """Those with a default are left to it, as the `n` in `lambda x, n=n: ...`."""
    try:
        parameters = inspect.signature(function).parameters.values()
    except ValueError:
        raise TypeError(f"{role} does not name its parameters; wrap it in a lambda") from None
    for each in parameters:
        if each.default is not each.empty and each.name in offered:
            raise TypeError(
                f"{role} has a default for '{each.name}', which would hide the call's own; remove "
                "the default, or rename the parameter"
            )
        if each.default is each.empty and each.kind > each.POSITIONAL_OR_KEYWORD:
            raise TypeError(f"{role} must take '{each.name}' as a plain parameter, with no *")
    return [each.name for each in parameters if each.default is each.empty]


def recipe_of(given: Any, names: Sequence[str], role: str) -> tuple[Any, list[int] | None]:
    """`given`, and if it is a function, the positions in `names` of what it takes."""
    if not callable(given):
        return given, None
    taken = names_taken_by(given, names, role)
    if unknown := [name for name in taken if name not in names]:
        raise TypeError(f"{role} takes '{unknown[0]}', but may take only: {', '.join(names)}")
    return given, [names.index(name) for name in taken]
