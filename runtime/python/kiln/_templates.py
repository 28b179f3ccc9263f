"""Templates that list no types, whose instances are built at their first call."""

import contextlib
import dataclasses
import functools
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from ._deduction import (
    UNDECISIVE,
    Argument,
    Call,
    Misfit,
    Pattern,
    Requests,
    describe,
    spell,
    widened,
)
from ._dynamo import untraced
from ._errors import CompileError, OverloadError
from ._library import Namespace
from ._ufuncs import as_input

if TYPE_CHECKING:
    from typing_extensions import Self

_Result = TypeVar("_Result")


class Built(NamedTuple):
    library: Namespace
    members: Mapping[str, Any]
    patterns: list[Pattern]
    refusals: list[str]  # for each request that failed


@dataclasses.dataclass
class _Family:
    """What a template shares with its specializations."""

    build: Callable[[str], Built]  # compiles the source, followed by this text
    patterns: list[Pattern]  # all of the source's
    can_compile: bool = True
    specialized: dict[str, Any] = dataclasses.field(default_factory=dict)


def _spell_pattern(pattern: Pattern) -> str:
    fixable = ", ".join(each["name"] for each in pattern["template_parameters"])
    inputs = ", ".join(f"{each['type']} {each['name']}".strip() for each in pattern["inputs"])
    return f"{pattern['name']}<{fixable}>({inputs})"


def _spell_call(call: Call) -> str:
    return ", ".join(f"{at}={each}" if isinstance(at, str) else str(each) for at, each in call)


class _Template:
    # So that a setting that only an instance has is an error here.
    __slots__ = ("_by_call", "_by_request", "_decisive", "_family", "_fixed", "_own", "name")

    def __init__(self, name: str, family: _Family, fixed: Mapping[str, object]) -> None:
        self.name = name
        self._family = family
        self._fixed = fixed
        self._own = {at: each for at, each in enumerate(family.patterns) if each["name"] == name}
        self._by_call: dict[tuple[Call, ...], Any] = {}
        self._by_request: dict[str, Any] = {}
        inputs = [each for pattern in self._own.values() for each in enumerate(pattern["inputs"])]
        # The positions and keywords of the arguments that can decide an instance; None for all.
        self._decisive = (
            None
            if any(each["is_pack"] for _, each in inputs)
            else {place for at, each in inputs if each["element"] for place in (at, each["name"])}
        )

    def __repr__(self) -> str:
        fixed = "".join(f", {name}={value!r}" for name, value in self._fixed.items())
        return f"<kiln.{type(self).__name__} {self.name}{fixed}>"

    def __reduce__(self) -> tuple[Any, ...]:
        """The copy finds its instances in the cache, or builds them, so it cannot be frozen."""
        family = _Family(self._family.build, self._family.patterns)
        return type(self), (self.name, family, self._fixed)

    def __copy__(self) -> "Self":
        return self

    def __deepcopy__(self, memo: object) -> "Self":
        return self

    @property
    def signatures(self) -> list[str]:
        """Of the instances that have been built."""
        built = self._by_request.values()
        return list(dict.fromkeys(each for instance in built for each in instance.signatures))

    def specialize(self, **values: object) -> "Self":
        """The template with these of its parameters fixed.

        A value is a number, a dtype, or a string of C++.
        """
        known = {
            each["name"]: None
            for pattern in self._own.values()
            for each in pattern["template_parameters"]
            if not each["is_pack"]
        }
        if unknown := values.keys() - known.keys():
            raise TypeError(
                f"'{self.name}' has no template parameter '{min(unknown)}' to fix, "
                f"but only: {', '.join(known)}"
            )
        fixed = {**self._fixed, **values}
        key = repr(sorted(fixed.items()))
        if key not in self._family.specialized:
            self._family.specialized[key] = type(self)(self.name, self._family, fixed)
        specialized: Self = self._family.specialized[key]
        return specialized

    def disable_compile(self, val: bool = True) -> None:
        """Keeps to the instances that have been built, also in all specializations."""
        self._family.can_compile = not val

    def _describe(self, arguments: Sequence[object], keywords: Mapping[str, object]) -> Call:
        given: list[tuple[int | str, object]] = [*enumerate(arguments), *keywords.items()]
        decisive = self._decisive
        return tuple(
            (at, describe(value, count) if decisive is None or at in decisive else UNDECISIVE)
            for count, (at, value) in enumerate(given)
        )

    def _find(self, *calls: Call) -> Any:
        """The instances for all of `calls`, in one object. None if they may not be built."""
        if calls not in self._by_call:
            requests = Requests()
            reasons: list[str | None] = []
            for call in calls:
                for index, pattern in self._own.items():
                    try:
                        requests.add(index, pattern, self._fixed, call)
                        reasons.append(None)
                    except Misfit as reason:
                        reasons.append(str(reason))
            text = str(requests)
            if text not in self._by_request:
                if not self._family.can_compile:
                    return None
                self._by_request[text] = self._build(text, calls[0], reasons)
            self._by_call[calls] = self._by_request[text]
        return self._by_call[calls]

    def _build(self, text: str, call: Call, reasons: list[str | None]) -> Any:
        """`reasons` says why each template does not fit, or has None where `text` requests it."""
        refusals: list[str] = []
        if None in reasons:
            built = self._family.build(text)
            if built.patterns != self._family.patterns:
                raise CompileError(
                    f"the templates beside '{self.name}' have changed; call kiln.compile again"
                )
            if self.name in built.members:
                return built.members[self.name]
            refusals = built.refusals
        lines = [f"no template '{self.name}' takes ({_spell_call(call)}); candidates:"]
        for pattern, reason in zip(self._own.values(), reasons, strict=False):
            lines.append(f"  {_spell_pattern(pattern)}: {reason or refusals.pop(0)}")
        raise OverloadError("\n".join(lines))

    def _frozen_error(self, call: Call) -> OverloadError:
        return OverloadError(
            f"'{self.name}' has no instance for ({_spell_call(call)}), and disable_compile() "
            f"forbids a new one; it has: {'; '.join(self.signatures) or 'none'}"
        )

    def _use(self, action: Callable[[Any], _Result], *calls: Call) -> _Result:
        if (instance := self._find(*calls)) is not None:
            return action(instance)
        for instance in self._fallbacks():
            try:
                return action(instance)
            except OverloadError:
                continue
        raise self._frozen_error(calls[0])

    def _fallbacks(self) -> Iterator[Any]:
        """What a call tries in turn if its own instance may not be built."""
        return iter(self._by_request.values())

    def _instance(self, call: Call) -> Any:
        if (instance := self._find(call)) is None:
            raise self._frozen_error(call)
        return instance


class KernelTemplate(_Template):
    """A kernel template of `kiln.compile`. It is launched as a `Kernel` is."""

    __module__ = "kiln"
    __slots__ = ()

    def instance(self, /, *arguments: object, **keywords: object) -> Any:
        """The `Kernel` that a launch with these arguments runs."""
        return self._instance(self._describe(arguments, keywords))

    def __getitem__(self, config: object) -> Callable[..., None]:
        return self._launcher(lambda kernel: kernel[config])

    def forall(self, *shape: object, **settings: object) -> Callable[..., None]:
        """Takes what `Kernel.forall` does."""
        return self._launcher(lambda kernel: kernel.forall(*shape, **settings))

    def __call__(self, /, *arguments: object, **keywords: object) -> None:
        raise TypeError("launch a kernel as kernel[grid, block](...), or as kernel.forall(n)(...)")

    def _fallbacks(self) -> Iterator[Any]:
        for mode in ("no_unsafe", "any"):
            yield from (each.with_overload_mode(mode) for each in super()._fallbacks())

    def _launcher(self, configure: Callable[[Any], Any]) -> Callable[..., None]:
        return TemplateLauncher(self, configure)

    def _takes_view(self, position: int) -> bool:
        lists = [pattern["inputs"] for pattern in self._own.values()]
        return any(position < len(each) and "view<" in each[position]["type"] for each in lists)


class TemplateLauncher:
    """A template with its grid. `configure` gives that grid to an instance."""

    def __init__(self, template: KernelTemplate, configure: Callable[[Any], Any]) -> None:
        self.template = template
        self.configure = configure

    def __call__(self, /, *arguments: object, **keywords: object) -> None:
        call = self.template._describe(arguments, keywords)
        self.template._use(lambda kernel: self.configure(kernel)(*arguments, **keywords), call)


class UfuncTemplate(_Template):
    """A `vectorize` or `guvectorize` template of `kiln.compile`. It is called as a `Ufunc` is."""

    __module__ = "kiln"
    __slots__ = ()

    @property
    def nin(self) -> int:
        return len(next(iter(self._own.values()))["inputs"])

    def instance(self, *inputs: object) -> Any:
        """The `Ufunc` that a call with these inputs runs."""
        return self._instance(self._elements([as_input(each) for each in inputs]))

    @untraced
    def __call__(self, *arguments: object, **settings: Any) -> Any:
        def run(ufunc: Any) -> Any:
            return ufunc(*arguments, **settings)

        call = self._elements([as_input(each) for each in arguments[: self.nin]])
        if settings.get("dtype") is None:
            return self._use(run, call)
        # `dtype` picks among loops by their outputs, which need not follow the inputs.
        with contextlib.suppress(OverloadError):
            return self._use(run, call)
        return self._use(run, call, self._all_of(spell(settings["dtype"])))

    @untraced
    def reduce(
        self,
        array: object,
        axis: Any = 0,
        dtype: Any = None,
        out: object = None,
        *more: Any,
        **rest: Any,
    ) -> Any:
        """As `Ufunc.reduce`, with the instance for `dtype`, or else for the array and `out`."""
        call = self._folding(as_input(array), dtype, out)
        return self._use(lambda ufunc: ufunc.reduce(array, axis, dtype, out, *more, **rest), call)

    @untraced
    def accumulate(
        self, array: object, axis: Any = 0, dtype: Any = None, out: object = None, **rest: Any
    ) -> Any:
        """As `Ufunc.accumulate`, with the instance that `reduce` takes."""
        call = self._folding(as_input(array), dtype, out)
        return self._use(lambda ufunc: ufunc.accumulate(array, axis, dtype, out, **rest), call)

    def _wrapped(self, wrap: Callable[[Any], Any]) -> "UfuncTemplate":
        """A template of its own, whose instances go through `wrap`."""
        build = functools.partial(_build_wrapped, self._family.build, wrap)
        return UfuncTemplate(self.name, _Family(build, self._family.patterns), self._fixed)

    def _elements(self, inputs: Sequence[object]) -> Call:
        return tuple(
            (at, Argument(each.element, is_weak=each.is_weak))
            for at, each in self._describe(inputs, {})
        )

    def _folding(self, array: object, dtype: Any, out: object) -> Call:
        if dtype is not None:
            return self._all_of(spell(dtype))
        if isinstance(out, tuple) and len(out) == 1:
            [out] = out
        element = describe(array, 0).element
        return self._all_of(element if out is None else widened(element, describe(out, 3).element))

    def _all_of(self, element: str) -> Call:
        return tuple((at, Argument(element)) for at in range(self.nin))


def _build_wrapped(build: Callable[[str], Built], wrap: Callable[[Any], Any], text: str) -> Built:
    built = build(text)
    return built._replace(members={name: wrap(each) for name, each in built.members.items()})


def open_templates(built: Built, build: Callable[[str], Built]) -> dict[str, object]:
    """A name for which the source itself has built something keeps to that."""
    return {
        pattern["name"]: (KernelTemplate if pattern["tag"] == "kernel" else UfuncTemplate)(
            pattern["name"], _Family(build, built.patterns), {}
        )
        for pattern in built.patterns
        if pattern["name"] not in built.members
    }
