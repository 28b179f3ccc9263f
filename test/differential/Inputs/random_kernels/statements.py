"""Random statements that one thread runs by itself."""

from collections.abc import Callable
from dataclasses import replace

from . import accesses
from .accesses import Index
from .datatypes import BF16, F16, F32, F64, INTEGERS, U32, Type
from .draft import Draft, Scope, Variable
from .expressions import around, condition, constant, count, expression, leaf, parts
from .tree import Extent, Node, block
from .walks import long_loop, unroll_pragma

ATOMIC_INTEGERS = INTEGERS[:8]
_ATOMIC_REALS = [F16, BF16, F32, F64]


def declare(variable: Variable, value: Node) -> Node:
    text = f"{'' if variable.is_mutable else 'const '}{variable.type.name} {variable.name} = @0;"
    return Node(text, (value,), declares=(variable.name,))


def store(draft: Draft, scope: Scope, value: Node, reuse: float = 0) -> Node:
    """Puts `value` in the thread's element of an output."""
    kind = value.type
    assert kind
    if kind.is_padded:
        # What becomes of padding is open, so each member goes by itself.
        whole = Variable(draft.name("whole"), kind)
        numbers = [part for part in parts(draft, scope, whole.name, kind) if not part[1].members]
        chosen = draft.random.sample(numbers, min(3, len(numbers)))
        stores = [store(draft, scope, Node(f"{t.name}({text})", type=t)) for text, t in chosen]
        return block([declare(whole, value), *stores])
    known = accesses.outputs(draft, kind)
    # An output that is only read so far is the one of a call in place.
    unwritten = [each for each in known if each.name not in draft.stored]
    if unwritten or (known and draft.chance(reuse)):
        output = draft.random.choice(unwritten or known)
    else:
        output = accesses.new_output(draft, kind)
    draft.stored.append(output.name)
    return accesses.store(draft, scope, output, value)


def _target(draft: Draft, scope: Scope) -> tuple[str, Type]:
    variable = draft.random.choice([each for each in scope.variables if each.is_mutable])
    return draft.random.choice(list(parts(draft, scope, variable.name, variable.type)))


def assignment(draft: Draft, scope: Scope, _depth: int = 0) -> Node:
    text, kind = _target(draft, scope)
    if draft.chance(0.15) or kind.definition:
        value = expression(draft, scope, kind, 1)
    else:
        old = Node(text if text.isalnum() else f"{kind.name}({text})", type=kind)
        value = around(draft, scope, kind, old, draft.one_of(1, 1, 2))
    return Node(f"{text} = @0;", (value,))


def _update(draft: Draft, scope: Scope, _depth: int) -> Node:
    kind = draft.random.choice(draft.palette)
    if kind.is_padded:
        return assignment(draft, scope)
    return store(draft, scope, around(draft, scope, kind, accesses.load_own(draft, scope, kind)), 1)


def _swap(draft: Draft, scope: Scope, _depth: int) -> Node:
    kind = draft.random.choice(draft.palette)
    if kind.is_padded:
        return assignment(draft, scope)
    known = accesses.outputs(draft, kind)[:2]
    pair = known + [accesses.new_output(draft, kind) for _ in range(2 - len(known))]
    draft.stored += [each.name for each in pair]
    a, b = (accesses.element(y, accesses.own_indices(draft, scope.position, y)) for y in pair)
    return Node(f"std::swap({a}, {b});")


def _branch(draft: Draft, scope: Scope, depth: int) -> Node:
    test, taken = condition(draft, scope), statements(draft, scope, depth - 1)
    if draft.chance(0.6):
        return Node("if (@0) {\n@1}", (test, taken))
    return Node("if (@0) {\n@1} else {\n@2}", (test, taken, statements(draft, scope, depth - 1)))


def _switch(draft: Draft, scope: Scope, _depth: int) -> Node:
    labels = [*(f"case {k}" for k in draft.random.sample(range(5), 2)), "default"]
    arms = "".join(
        f"{label}: {{\n@{k + 1}}}{draft.one_of(' break;', '')}\n" for k, label in enumerate(labels)
    )
    bodies = (statements(draft, replace(scope, in_loop=False), 0) for _ in labels)
    return Node(f"switch (@0 % 5) {{\n{arms}}}", (count(draft, scope), *bodies))


def _leave(draft: Draft, scope: Scope, _depth: int) -> Node:
    jump = draft.one_of("break", "continue") if scope.in_loop else "return"
    return Node(f"if (@0) {jump};", (condition(draft, scope),))


def _loop(draft: Draft, scope: Scope, depth: int) -> Node:
    k, kind = draft.name("k"), draft.one_of("int", "int", "index_t", "u32")
    short = draft.one_of(2, 3, 4, 5, 8, 16)
    heads = {(f"0; {k} < {short}; ++{k}", short): 3.0, (f"0; {k} < @1 % 7; ++{k}", 7): 1}
    if scope.in_kernel:
        heads[f"0; {k} < (q & 7); ++{k}", 8] = 3
    if scope.in_kernel and not scope.counters:
        heads[f"0; {k} < t; ++{k}", 128] = 0.5
        heads[f"i; {k} < p + 300; {k} += 64", 700] = 1
        heads[f"t; {k} < q; {k} += kiln::block_dim().x", 200] = 1
    head, bound = draft.weighted(heads)
    inner = replace(scope, counters=(*scope.counters, (k, bound)), in_loop=True)
    children = [
        statements(draft, inner, depth - 1),
        *([count(draft, scope)] if "@1" in head else []),
    ]
    text = f"{unroll_pragma(draft)}for ({kind} {k} = {head}) {{\n@0}}"
    return Node(text, tuple(children), declares=(k,))


def _ragged_loop(draft: Draft, scope: Scope, _depth: int) -> Node:
    """Its bounds come from memory, as in a row of a sparse matrix."""
    k, end = draft.name("k"), draft.name("end")
    inner = replace(scope, counters=((k, 63 + 20),), position=draft.one_of((), scope.position))
    text, kind = _target(draft, scope)
    term = accesses.load_input(draft, inner, kind)
    if kind.kind == "integer" and draft.chance(0.4):
        key = Variable(draft.name("key"), U32)
        gathered = accesses.new_array(draft, kind, 1, is_written=False)
        place = accesses.element(gathered, [Index(f"{key.name} % 64", Extent(constant=64))])
        body, term = [declare(key, accesses.load_input(draft, inner, U32))], Node(place, type=kind)
    else:
        body = []
    if kind.kind == "integer" or (kind.kind == "real" and kind.is_loose):
        total = "add($, @0)" if kind.kind == "integer" else f"{kind.name}($ + @0)"
        term = Node(total.replace("$", f"{kind.name}({text})"), (term,), kind)
    body.append(Node(f"{text} = @0;", (term,)))
    bounds = (accesses.load_input(draft, scope, U32) for _ in range(2))
    head = (
        f"{draft.one_of('int', 'index_t')} {k} = @1 % 64, {end} = {k} + @2 % 20; {k} < {end}; ++{k}"
    )
    return Node(f"for ({head}) {{\n@0}}", (block(body), *bounds), declares=(k, end))


def atomic(draft: Draft, scope: Scope, _depth: int = 0) -> Node:
    """Each array has one operation, whose order does not matter."""
    kind = draft.favourite(ATOMIC_INTEGERS + _ATOMIC_REALS)
    if kind.kind == "real":
        # Equal terms give the same sum in any order.
        kind, call = kind.loose, f"add(#, {kind.name}({draft.one_of(1, -0.5, 3)}))"
    elif not kind.signed and draft.chance(0.15):
        call = f"{draft.one_of('inc', 'dec')}(#, {constant(draft, kind)})"
    else:
        call = f"{draft.one_of('add', 'add', 'sub', 'min', 'max', 'and_', 'or_', 'xor_')}(#, @0)"
    array = accesses.new_array(draft, kind, 1, is_written=True)
    array.attribute = ""
    slot = draft.one_of("0", "i % 8", "i / 32 % 8", "@# % 8")
    children = [expression(draft, scope, kind, 1)] if "@0" in call else []
    target = accesses.element(
        array, [Index(slot.replace("#", str(len(children))), Extent(0, 0, 8))]
    )
    children += [count(draft, scope)] if "@" in slot else []
    return Node(f"kiln::atomic::{call.replace('#', target)};", tuple(children))


def _own_atomic(draft: Draft, scope: Scope, _depth: int) -> Node:
    """No other thread touches the element, so its old value is known."""
    text, kind = _target(draft, scope)
    if kind in ATOMIC_INTEGERS:
        name = draft.one_of("exch", "cas", "add", "sub", "min", "max", "xor_")
    elif kind.exact in _ATOMIC_REALS:
        name = draft.one_of("exch", "min", "max", "nanmin", "nanmax")
    else:
        return atomic(draft, scope)
    output = accesses.new_output(draft, kind)
    draft.stored.append(output.name)
    target = accesses.element(output, accesses.own_indices(draft, scope.position, output))
    operands = tuple(leaf(draft, scope, kind) for _ in range(1 + (name == "cas")))
    return Node(f"{text} = kiln::atomic::{name}({target}, {'@1, ' * (name == 'cas')}@0);", operands)


def _copy(draft: Draft, scope: Scope, _depth: int) -> Node:
    """Moves a run of elements, whose length may vary, to the thread's own run."""
    kind = draft.random.choice(draft.palette)
    if kind.is_padded:
        return assignment(draft, scope)
    length, column = draft.one_of(2, 3, 4, 8), scope.position[-1]
    run = [Index(f"{length} * {column}", Extent(length))]
    ends = []
    for is_written in (False, True):
        array = accesses.new_array(draft, kind.exact, 1, is_written)
        array.form = "c_order" if array.is_view else array.form
        ends.append(f"&{accesses.element(array, run)}")
    if draft.chance(0.5):
        return Node(f"std::copy_n({ends[0]}, {length}, {ends[1]});")
    return Node(f"std::copy_n({ends[0]}, @0 % {length + 1}, {ends[1]});", (count(draft, scope),))


def _read_chosen(draft: Draft, scope: Scope, _depth: int) -> Node:
    """Reads through a pointer that may be null, or point to an input or to a local variable."""
    text, kind = _target(draft, scope)
    array = accesses.new_array(draft, kind.exact, 1, is_written=False)
    place = accesses.element(array, [Index(scope.position[-1], Extent(1))])
    array.may_be_null = not array.is_view  # first, so that the operands do not read it
    operands = condition(draft, scope), leaf(draft, scope, kind)
    if array.may_be_null:
        return Node(f"{text} = {array.name} && @0 ? {place} : @1;", operands)
    local, read = draft.name("local"), draft.one_of("value_or", "value_or_apart")
    address = draft.one_of(
        f"@0 ? &{place} : nullptr", f"@0 ? &{local} : nullptr", f"@0 ? &{place} : &{local}"
    )
    lines = f"const {kind.name} {local} = @1;\n{text} = {read}({address}, {kind.name}({text}));"
    return Node(lines, operands)


def _write_chosen(draft: Draft, scope: Scope, _depth: int) -> Node:
    """Writes through a reference to an output's element or to a variable."""
    variable = draft.random.choice([each for each in scope.variables if each.is_mutable])
    if variable.type.is_padded:
        return assignment(draft, scope)
    output = accesses.new_output(draft, variable.type)
    draft.stored.append(output.name)
    place = accesses.element(output, accesses.own_indices(draft, scope.position, output))
    operands = condition(draft, scope), expression(draft, scope, variable.type, 1)
    return Node(f"*(@0 ? &{place} : &{variable.name}) = @1;", operands)


def _local_array(draft: Draft, scope: Scope, _depth: int) -> Node:
    text, kind = _target(draft, scope)
    name = draft.name("local")
    items = [leaf(draft, scope, kind) for _ in range(4)] + [count(draft, scope) for _ in range(2)]
    lines = (
        f"{kind.name} {name}[3] = {{@0, @1, @2}};\n{name}[@4 % 3] = @3;\n{text} = {name}[@5 % 3];"
    )
    return Node(lines, tuple(items))


def _dispatch(draft: Draft, scope: Scope, _depth: int) -> Node:
    """Picks one of two values through a virtual function or a function pointer."""
    text, kind = _target(draft, scope)
    name = draft.one_of("pick_virtually", "pick_by_pointer")
    operands = count(draft, scope), leaf(draft, scope, kind), leaf(draft, scope, kind)
    return Node(f"{text} = {name}<{kind.name}>(@0, @1, @2);", operands)


def _local_table(draft: Draft, scope: Scope, _depth: int) -> Node:
    """Its loops are too long for LLVM to unroll, and only that keeps it in registers."""
    text, kind = _target(draft, scope)
    name, k, length = draft.name("local"), draft.name("k"), draft.one_of(24, 40)
    old = Node(text if text.isalnum() else f"{kind.name}({text})", type=kind)
    entry = Variable(f"{name}[{length - 1} - {k}]", kind)
    inner = replace(scope, counters=((k, length),))
    loop = f"for (int {k} = 0; {k} < {length}; ++{k})"
    lines = f"{kind.name} {name}[{length}];\n{loop} {name}[{k}] = {text} = @0;\n{loop} {text} = @1;"
    values = around(draft, inner, kind, old, 3), around(draft, inner.plus(entry), kind, entry.node)
    return Node(lines, values, guards=True)


def statements(draft: Draft, scope: Scope, depth: int) -> Node:
    """They change the mutable variables in `scope`, of which there must be one."""
    has = draft.features.__contains__
    owns = bool(scope.position)
    may_return = scope.in_kernel and not has("cooperation")
    weights: dict[Callable[[Draft, Scope, int], Node], float] = {
        assignment: 3,
        _update: owns * (1.5 if has("in place") else 0.4),
        _swap: owns * has("in place") * 1.5,
        _copy: owns * (draft.rank == 1) * has("scales") * 0.7,
        _read_chosen: owns * has("addresses") * 8,
        _write_chosen: owns * has("addresses") * 4,
        _branch: (depth > 0) * (5 if has("branches") else 0.3),
        _switch: (depth > 0) * has("branches") * 0.7,
        _leave: (scope.in_loop or may_return) * (1.5 if has("branches") else 0.15),
        _loop: (depth > 0) * has("loops") * (1.5 if scope.counters else 9),
        _ragged_loop: (depth > 0) * owns * has("ragged") * 20,
        atomic: scope.in_kernel * has("atomics") * 6,
        _own_atomic: owns * has("atomics") * 1.5,
        _local_array: has("structs") * 0.7,
        _dispatch: has("dispatch") * 6,
        _local_table: (depth > 1) * has("local tables") * 12,
        long_loop: (depth > 1) * owns * has("walks") * 40,
    }
    length = draft.one_of(1, 2, 2, 3) if has("branches") and depth == 2 else draft.one_of(1, 1, 2)
    return block([draft.weighted(weights)(draft, scope, depth) for _ in range(length)])
