"""Long loops that step through arrays, which the variants `wide` and `deep` run in batches."""

from dataclasses import replace

from .accesses import Index, element, new_array
from .datatypes import I64, INTEGERS, Type
from .draft import Draft, Scope, Variable
from .expressions import around, condition, constant
from .tree import MOST_STEPS, Extent, Node, Parameter, block

# An access lies at most this far past the counter, and as far before it.
_MARGIN = 2
_MOST_ROUNDS = 11


def unroll_pragma(draft: Draft) -> str:
    """A line to put before a loop, or nothing."""
    if not draft.sometimes("pragmas", 0.7):
        return ""
    return f"#pragma unroll{draft.one_of('', '', ' 1', ' 2', ' 3', ' 4', ' 8')}\n"


class _Walker:
    """Writes the accesses of one loop, whose counter is at least `first`."""

    def __init__(self, draft: Draft, scope: Scope, first: int) -> None:
        self.draft, self.position, self.first = draft, scope.position, first
        self.counter = draft.name("k")
        self.integer = draft.one_of("int", "int", "u32", "index_t")

    def near(self) -> str:
        offset = self.draft.one_of(0, 0, 0, *range(-self.first, _MARGIN + 1))
        return self.counter + (f" {'+-'[offset < 0]} {abs(offset)}" if offset else "")

    def new_array(self, kind: Type, is_written: bool) -> tuple[Parameter, str]:
        """With the way in which it is walked. Only an input can be common to all threads."""
        way = self.draft.one_of("row", "row", "column", *["common"] * (not is_written))
        is_matrix = way != "common" and self.draft.chance(0.3)
        return new_array(self.draft, kind, 1 + is_matrix, is_written), way

    def element(self, array: Parameter, way: str, row: str = "") -> str:
        """With `row`, a common array has rows that lie end to end."""
        step = Index(self.near(), Extent(constant=MOST_STEPS + _MARGIN))
        if way == "common" and row:
            reach = Extent(constant=(MOST_STEPS + _MARGIN) * _MOST_ROUNDS)
            return element(array, [Index(f"{row} * {self.integer}(len) + {step.text}", reach)])
        if way == "common":
            return element(array, [step])
        # In a grid of two dimensions, these are the two factors of a matrix product.
        is_by_row = way == "row" and len(self.position) == 2
        name = self.position[0 if is_by_row else -1]
        own = Index(name, Extent(rows=1) if is_by_row else Extent(1))
        if len(array.extents) == 2:
            return element(array, [own, step] if way == "row" else [step, own])
        thread = f"{self.integer}({name})"
        if way == "column":
            text = f"({step.text}) * {self.integer}(n) + {thread}"
        else:
            pitch = "(len + 4)" if array.is_written else "len"
            text = f"{thread} * {self.integer}({pitch}) + {step.text}"
        return element(array, [Index(text, Extent(*((MOST_STEPS + 4) * n for n in own.extent)))])


def _load(loaded: Variable, place: str) -> Node:
    value = Node(place, type=loaded.type)
    return Node(f"const {loaded.type.name} {loaded.name} = @0;", (value,), declares=(loaded.name,))


def _nest(draft: Draft, scope: Scope, total: Variable) -> Node:
    """Each round goes over the thread's own elements again, beside another common row."""
    kind, row = total.type, draft.name("c")
    walker = _Walker(draft, scope, first=draft.one_of(0, 0, 1))
    part = Variable(draft.name("v"), kind, is_mutable=True)
    inner = Scope((part,), in_loop=True)
    common = new_array(draft, kind.exact, 1, is_written=False), "common"
    lines = []
    for (array, way), at in ((walker.new_array(kind.exact, False), ""), (common, row)):
        loaded = Variable(draft.name("a"), array.type)
        lines.append(_load(loaded, walker.element(array, way, at)))
        inner = inner.plus(loaded)
        draft.unread.append(loaded.name)
        lines.append(Node(f"{part.name} = @0;", (around(draft, inner, kind, part.node),)))
    k, integer = walker.counter, walker.integer
    start = Node(f"{kind.name} {part.name} = @0;", (constant(draft, kind),), declares=(part.name,))
    head = f"for ({integer} {k} = {walker.first}; {k} < {integer}(len); ++{k})"
    loop = Node(f"{head} {{\n@0}}", (block(lines),), declares=(k,))
    draft.unread.append(part.name)
    use = around(draft, Scope((total, part), in_loop=True), kind, total.node)
    body = block([start, loop, Node(f"{total.name} = @0;", (use,))])
    first = draft.one_of("0", "0", "1", f"{scope.position[-1]} % 4")
    head = f"for ({integer} {row} = {first}; {row} < {integer}(q % {_MOST_ROUNDS}); ++{row})"
    return Node(f"{head} {{\n@0}}", (body,), declares=(row,))


def long_loop(draft: Draft, scope: Scope, _depth: int) -> Node:
    """It may read what earlier iterations wrote, and what later ones will."""
    if not any(each.name == "len" for each in draft.parameters):
        draft.parameters.append(Parameter("len", draft.one_of(I64, INTEGERS[4], INTEGERS[4])))
    total = draft.random.choice([each for each in scope.variables if each.is_mutable])
    if "nests" in draft.features:
        return _nest(draft, scope, total)
    kind = total.type
    walker = _Walker(draft, scope, first=draft.one_of(0, 0, 0, 1, _MARGIN))
    k = walker.counter
    arrays = [walker.new_array(kind.exact, False) for _ in range(draft.one_of(1, 1, 2))]
    may_write = len(scope.position) == 1 and not kind.is_padded
    output = walker.new_array(kind, True) if may_write and draft.chance(0.4) else None
    read = arrays + [output] * draft.one_of(0, 1, 2) if output else arrays

    lines = []
    inner = replace(scope, position=(), in_loop=True)
    for array, way in read + read[: draft.one_of(0, 0, 1)]:
        loaded = Variable(draft.name("a"), array.type)
        lines.append(_load(loaded, walker.element(array, way)))
        inner = inner.plus(loaded)
        draft.unread.append(loaded.name)
        lines.append(Node(f"{total.name} = @0;", (around(draft, inner, kind, total.node),)))
    if output:
        stored = Node(f"{walker.element(*output)} = @0;", (total.node,))
        if draft.chance(0.2):
            stored = Node("if (@0) {\n@1}", (condition(draft, inner), block([stored])))
            lines.append(stored)
        else:
            lines.insert(draft.random.randint(0, len(lines)), stored)

    end = draft.one_of("len", "len", "len", "len / 2", "len - 1")
    forward = f"{walker.integer} {k} = {walker.first}; {k} < {end}"
    if walker.integer == "u32" and end == "len - 1":
        forward = f"u32 {k} = {walker.first}; {k} + 1 < len"
    head = draft.weighted(
        {
            f"{forward}; ++{k}": 6,
            f"{forward}; {k} += {draft.one_of(2, 3)}": 1,
            f"int {k} = {end} - 1; {k} >= {walker.first}; --{k}": 1,
        }
    )
    return Node(f"{unroll_pragma(draft)}for ({head}) {{\n@0}}", (block(lines),), declares=(k,))
