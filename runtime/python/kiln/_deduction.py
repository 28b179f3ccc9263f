"""Writes the C++ that asks the plugin for a template's instance; see plugin/OpenTemplates.h."""

import ast
import dataclasses
import math
from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple, TypedDict

import numpy as np

from . import _core
from ._dtypes import ML_DTYPES, element_of


class TemplateParameter(TypedDict):
    name: str
    type: str  # of a value; empty for a type
    is_pack: bool


class Input(TypedDict):
    name: str
    type: str
    element: str  # the same for `T` and `view<const T, 2>`; empty if the type is not deduced
    has_default: bool
    is_pack: bool


class Pattern(TypedDict):
    """One template, as the plugin lists it."""

    name: str
    tag: Literal["kernel", "vectorize", "guvectorize"]
    template_parameters: list[TemplateParameter]
    inputs: list[Input]


class Argument(NamedTuple):
    """All of an argument that can decide an instance. An array's layout does not."""

    element: str
    rank: int = -1
    is_read_only: bool = False
    is_weak: bool = False  # a Python number, which takes the width of the others
    members: tuple[Any, ...] = ()

    def __str__(self) -> str:
        if self.element == "tuple":
            return f"({', '.join(map(str, self.members))})"
        axes = f"[{', '.join(':' * self.rank)}]" if self.rank >= 0 else ""
        return f"{'const ' * self.is_read_only}{self.element}{axes}"


# Each argument of a call, after its position or keyword.
Call = tuple[tuple[int | str, Argument], ...]

UNDECISIVE = Argument("_")
_WEAK = {
    bool: Argument("bool", is_weak=True),
    int: Argument("int64", is_weak=True),
    float: Argument("float64", is_weak=True),
    complex: Argument("complex128", is_weak=True),
}
# Each type's name in C++, and its header if <kiln/device.hpp> lacks it.
_NUMBERS = {
    "bool": ("bool", None),
    "int8": ("signed char", None),
    "int16": ("short", None),
    "int32": ("int", None),
    "int64": ("long", None),
    "uint8": ("unsigned char", None),
    "uint16": ("unsigned short", None),
    "uint32": ("unsigned", None),
    "uint64": ("unsigned long", None),
    "float8_e4m3fn": ("::kiln::float8_e4m3", "kiln/float8.hpp"),
    "float8_e5m2": ("::kiln::float8_e5m2", "kiln/float8.hpp"),
    "float16": ("::kiln::float16", None),
    "bfloat16": ("::kiln::bfloat16", None),
    "float32": ("float", None),
    "float64": ("double", None),
    "complex64": ("::std::complex<float>", "complex"),
    "complex128": ("::std::complex<double>", "complex"),
}
_MOST_CORE_DIMENSIONS = 8


class Misfit(Exception):
    """Why a template cannot take a call."""


def describe(value: object, position: int) -> Argument:
    if weak := _WEAK.get(type(value)):
        return weak
    if type(value) is tuple:
        return Argument("tuple", members=tuple(describe(each, position) for each in value))
    # These stand for a struct or an array of fixed size, which only the parameter can name.
    if isinstance(value, dict | list | tuple) or dataclasses.is_dataclass(value):
        return Argument(type(value).__name__)
    return Argument(*_core.describe_argument(value, position))


def spell(dtype: Any) -> str:
    """A dtype as `Argument.element` has it."""
    element = element_of(dtype)
    return element.spec if element.field_names else str(element)


def _kind(element: str) -> int:
    kinds = [("bool",), ("int", "uint"), ("float", "bfloat"), ("complex",)]
    return next(rank for rank, start in enumerate(kinds) if element.startswith(start))


def _promote(arguments: Sequence[Argument]) -> str:
    """The type that NumPy 2 gives to a result of these numbers."""
    widest = max((each.element for each in arguments), key=_kind)
    strong = {each.element for each in arguments if not each.is_weak}
    if not strong:
        return widest
    if (kind := max(map(_kind, strong))) < _kind(widest):
        strong.add("complex64" if kind == _kind("float32") else widest)
    if len(strong) == 1:
        return strong.pop()
    # NumPy cannot mix these with most types, and float32 holds them all.
    mixable = ["float32" if each in ML_DTYPES else each for each in strong]
    return np.result_type(*mixable).name


def widened(element: str, out: str) -> str:
    """The type in which NumPy reduces such elements into such an array."""
    are_numbers = element in _NUMBERS and out in _NUMBERS
    return _promote([Argument(element), Argument(out)]) if are_numbers else element


def _bind(pattern: Pattern, call: Call) -> list[tuple[int, Argument]]:
    """Gives each argument the position of its parameter."""
    inputs = pattern["inputs"]
    names = [each["name"] for each in inputs]
    bound = []
    for place, argument in call:
        if isinstance(place, str):
            if place not in names:
                raise Misfit(f"it has no parameter '{place}'")
            place = names.index(place)
        elif place >= len(inputs):
            if not inputs or not inputs[-1]["is_pack"]:
                raise Misfit("it has too few parameters")
            place = len(inputs) - 1
        bound.append((place, argument))
    for position, each in enumerate(inputs):
        if not (each["has_default"] or each["is_pack"] or position in dict(bound)):
            raise Misfit(f"argument {position + 1} is missing")
    return bound


class Requests:
    """The text that follows the source, for one call."""

    def __init__(self) -> None:
        self._declarations: dict[str, None] = {}
        self._records: dict[np.dtype[Any], str] = {}
        self._count = 0

    def __str__(self) -> str:
        return "".join(f"{line}\n" for line in self._declarations)

    def add(self, index: int, pattern: Pattern, fixed: Mapping[str, object], call: Call) -> None:
        """`index` is the place of `pattern` in the plugin's list."""
        parameters = pattern["template_parameters"]
        if unknown := fixed.keys() - {each["name"] for each in parameters if not each["is_pack"]}:
            raise Misfit(f"it has no template parameter '{min(unknown)}'")
        words = [str(index)]
        for each in parameters:
            is_fixed = each["name"] in fixed
            words.append(self._fixed(each, fixed[each["name"]]) if is_fixed else "nullptr")
        words += self._arguments(pattern, _bind(pattern, call))
        self._count += 1
        annotation = f'clang::annotate("kiln.request", {", ".join(words)})'
        self._declarations[f"[[{annotation}]] extern int __kiln_request_{self._count};"] = None

    def _fixed(self, parameter: TemplateParameter, value: Any) -> str:
        if not parameter["type"]:
            name = value if isinstance(value, str) else self._named(spell(value))
            if name is None:
                raise TypeError(f"give {parameter['name']} as C++ text; Kiln cannot spell {value}")
            return f"::kiln::types<{name}>"
        if isinstance(value, str):
            return f"({value})"
        is_real = isinstance(value, int | np.integer | float | np.floating) and math.isfinite(value)
        if is_real and parameter["type"] in ("float", "double"):
            return f"{parameter['type']}({float(value).hex()})"
        if isinstance(value, bool | np.bool_):
            return "true" if value else "false"
        if isinstance(value, int | np.integer):
            if not -(2**63) <= (number := int(value)) < 2**64:
                raise TypeError(f"give {parameter['name']} as C++ text; {number} is too wide")
            # No literal is negative, and no signed one is 2**63.
            return (
                "(-__LONG_MAX__ - 1)"
                if number == -(2**63)
                else f"{number}{'UL' * (number >= 2**63)}"
            )
        if is_real:
            return float(value).hex()
        raise TypeError(f"{parameter['name']} takes a finite number or C++ text, not {value!r}")

    def _arguments(self, pattern: Pattern, bound: list[tuple[int, Argument]]) -> list[str]:
        inputs, is_kernel = pattern["inputs"], pattern["tag"] == "kernel"

        def promotes(position: int, argument: Argument) -> bool:
            is_number = argument.element in _NUMBERS and (argument.rank < 0 or not is_kernel)
            return is_number and not inputs[position]["is_pack"]

        def turn(each: tuple[int, Argument]) -> int:
            """Arrays decide before numbers, which a launch converts. A pack keeps its order."""
            return 2 if inputs[each[0]]["is_pack"] else each[1].rank < 0

        words = []
        for position, argument in sorted(bound, key=turn):
            parameter = inputs[position]
            if not parameter["element"]:
                continue
            if promotes(position, argument):
                peers = [
                    other
                    for at, other in bound
                    if inputs[at]["element"] == parameter["element"] and promotes(at, other)
                ]
                argument = argument._replace(element=_promote(peers))
            if is_kernel:
                types = self._kernel_types(argument, parameter["type"])
            else:
                types = self._loop_types(argument, has_cores=pattern["tag"] == "guvectorize")
            if types:
                must_fit = (
                    argument.rank >= 0 or parameter["is_pack"] or "view<" in parameter["type"]
                )
                words += [str(position), str(int(must_fit)), f"::kiln::types<{', '.join(types)}>"]
            elif parameter["is_pack"]:
                raise Misfit(f"no type is deduced from {argument}")
        return words

    def _loop_types(self, argument: Argument, has_cores: bool) -> list[str]:
        if (element := self._named(argument.element)) is None:
            return []
        ranks = range(1, _MOST_CORE_DIMENSIONS + 1) if has_cores else []
        views = [f"::kiln::view<{c}{element}, {rank}>" for rank in ranks for c in ("", "const ")]
        return [element, *views]

    def _kernel_types(self, argument: Argument, wanted: str) -> list[str]:
        """All that `argument` can be passed as. An `auto` parameter takes the first."""
        if argument.element == "tuple":
            return self._tuple_types(argument)
        if (element := self._named(argument.element)) is None:
            return []
        types = [element]
        if argument.rank >= 0:
            elements = [element, f"const {element}"][argument.is_read_only :]
            types = [
                f"::kiln::view<{each}, {argument.rank}, ::kiln::{layout}>"
                for layout in ("strided", "c_order", "f_order")
                for each in elements
            ]
            types += [f"{each}*" for each in elements]
            if "std::span<" in wanted:
                types += [f"::std::span<{each}>" for each in elements]
        if "std::optional<" in wanted:
            types += [f"::std::optional<{each}>" for each in types]
        return types

    def _tuple_types(self, argument: Argument) -> list[str]:
        self._include("tuple")
        types = []
        for read_only in (False, True):
            members = [
                self._kernel_types(each._replace(is_read_only=each.is_read_only or read_only), "")
                for each in argument.members
            ]
            if all(members):
                templates = ["tuple", "pair"] if len(members) == 2 else ["tuple"]
                listed = ", ".join(each[0] for each in members)
                types += [f"::std::{each}<{listed}>" for each in templates]
        return types

    def _include(self, header: str) -> None:
        self._declarations[f"#include <{header}>"] = None

    def _named(self, element: str) -> str | None:
        """Takes a type as `Argument.element` has it."""
        if element.startswith("{"):
            return self._record(np.dtype(ast.literal_eval(element)))
        name, header = _NUMBERS.get(element, (None, None))
        if header:
            self._include(header)
        return name

    def _record(self, dtype: np.dtype[Any]) -> str | None:
        """A struct with the same fields. The launch checks that their offsets agree too."""
        if dtype not in self._records:
            fields = sorted(dict(dtype.fields or {}).items(), key=lambda each: each[1][1])
            members = ""
            for name, (field, *_) in fields:
                element = self._named(spell(field.base))
                if element is None or not name.isidentifier():
                    return None
                members += f"{element} {name}{''.join(f'[{n}]' for n in field.shape)}; "
            aligned = np.dtype([(name, each[0]) for name, each in fields], align=True)
            packing = "[[gnu::packed]] " if dtype.itemsize < aligned.itemsize else ""
            self._records[dtype] = f"__kiln_record_{len(self._records)}"
            self._declarations[f"struct {packing}{self._records[dtype]} {{ {members}}};"] = None
        return self._records[dtype]
