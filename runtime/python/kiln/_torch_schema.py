"""A kernel's parameters as PyTorch sees them, and functions that take them by name."""

import inspect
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
        _merge(kernel, name or f"_{i}", [each[i][1] for each in overloads], i in written)
        for i, name in enumerate(names)
    ]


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
        f"{each.kind}{f'(a{position}!)' * each.is_written}{'?' * each.is_optional} {each.name}"
        for position, each in enumerate(inputs)
    ]
    results = ", ".join(["Tensor"] * output_count)
    # Only torch.compile passes the last one; see `Op.__call__`.
    return f'({", ".join([*declared, "*"])}, str _definition="") -> ({results})'


def names_taken_by(function: Callable[..., Any]) -> list[str]:
    """Those with a default are left to it, as the `n` in `lambda x, n=n: ...`."""
    return [
        each.name
        for each in inspect.signature(function).parameters.values()
        if each.default is each.empty
    ]


def recipe_of(given: Any, names: Sequence[str], role: str) -> tuple[Any, list[int] | None]:
    """`given`, and if it is a function, the positions in `names` of what it takes."""
    if not callable(given):
        return given, None
    taken = names_taken_by(given)
    if unknown := [name for name in taken if name not in names]:
        raise TypeError(f"{role} takes '{unknown[0]}', but may take only: {', '.join(names)}")
    return given, [names.index(name) for name in taken]
