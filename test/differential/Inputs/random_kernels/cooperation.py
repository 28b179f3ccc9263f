"""Statements in which threads exchange values. Every thread that has not returned makes them.

Each takes a value, and declares a variable with what the thread got back.
"""

from collections.abc import Callable

from . import accesses
from .datatypes import Type
from .draft import Draft, Scope, Variable
from .expressions import condition, count
from .statements import ATOMIC_INTEGERS
from .tree import Extent, Node

MAX_BLOCK = 128
Exchange = Callable[[Draft, Scope, Variable, Node], Node]


def _got(result: Variable, text: str, *children: Node, before: str = "", after: str = "") -> Node:
    line = f"const {result.type.name} {result.name} = {text};"
    return Node(f"{before}{line}{after}", children, declares=(result.name,))


def _partner(draft: Draft) -> str:
    return draft.one_of("width - 1 - t", "(t + 1) % width", "t ^ 1", "t / 2", "t & ~31", "0", "t")


def _again(scope: Scope) -> str:
    """In a loop, the next turn must not overwrite what some thread has yet to read."""
    return "\nkiln::syncthreads();" if scope.counters else ""


def _tile(draft: Draft, scope: Scope, result: Variable, value: Node) -> Node:
    tile, kind = draft.name("tile"), result.type
    before, after = f"[[kiln::shared]] static {kind.name} {tile}[{MAX_BLOCK}];", _again(scope)
    if kind.align <= 16 and draft.chance(0.2):
        before = f"const auto {tile} = kiln::dynamic_shared<{kind.name}>(width);"
        after = "\nkiln::syncthreads();"
        draft.shared_bytes = max(draft.shared_bytes, MAX_BLOCK * kind.size)
    before += f"\n{tile}[t] = @0;\nkiln::syncthreads();\n"
    place = f"{tile}[{_partner(draft)}]"
    if not draft.sometimes("addresses", 0.9):
        return _got(result, place, value, before=before, after=after)
    # In shared memory the first variable has the address 0.
    read = f"{draft.one_of('value_or', 'value_or_apart')}(@1 ? &{place} : nullptr, {tile}[t])"
    return _got(result, read, value, condition(draft, scope), before=before, after=after)


def _copied_tile(draft: Draft, scope: Scope, result: Variable, value: Node) -> Node:
    tile, kind = draft.name("tile"), result.type
    array = accesses.new_array(draft, kind.exact, 1, is_written=False)
    array.form = "c_order" if array.is_view else array.form
    first = accesses.element(array, [accesses.Index("0", Extent(constant=32))])
    length = draft.one_of("(q & 31)", "(q & 31)", "4", "32")
    before = (
        f"[[kiln::shared]] static {kind.name} {tile}[32];\n"
        f"if (t == 0) std::copy_n(&{first}, {length}, {tile});\nkiln::syncthreads();\n"
    )
    text = f"t < {length} ? {tile}[t] : @0"
    return _got(result, text, value, before=before, after=_again(scope))


def _broadcast(draft: Draft, scope: Scope, result: Variable, value: Node) -> Node:
    cell, sender = draft.name("cell"), draft.one_of("0", "0", "5", "width - 1")
    before = (
        f"[[kiln::shared]] static {result.type.name} {cell};\n"
        f"if (t == {sender}) {cell} = @0;\nkiln::syncthreads();\n"
    )
    return _got(result, cell, value, before=before, after=_again(scope))


def _through_memory(draft: Draft, scope: Scope, result: Variable, value: Node) -> Node:
    array = accesses.new_array(draft, result.type, 1, is_written=True)
    own = accesses.Index("i", Extent(1, 0, 3 * MAX_BLOCK))
    before = f"{accesses.element(array, [own])} = @0;\nkiln::syncthreads();\n"
    other = accesses.element(array, [own._replace(text=f"i - t + ({_partner(draft)})")])
    return _got(result, other, value, before=before, after=_again(scope))


def _histogram(draft: Draft, scope: Scope, result: Variable, value: Node) -> Node:
    bins, operation = draft.name("bins"), draft.one_of("add", "sub", "min", "max", "or_", "xor_")
    before = (
        f"[[kiln::shared]] static {result.type.name} {bins}[8];\n"
        f"if (t < 8) {bins}[t] = t;\nkiln::syncthreads();\n"
        f"kiln::atomic::{operation}({bins}[@1 % 8], @0);\nkiln::syncthreads();\n"
    )
    key = count(draft, scope)
    return _got(result, f"{bins}[t % 8]", value, key, before=before, after=_again(scope))


def _shuffle(draft: Draft, scope: Scope, result: Variable, value: Node) -> Node:
    name = draft.one_of("shfl_sync", "shfl_up_sync", "shfl_down_sync", "shfl_xor_sync")
    width = draft.one_of("", "", "", ", 2", ", 8", ", 16")
    if draft.chance(0.15):
        text = f"kiln::{name}(kiln::full_mask, @0, @1 % 32{width})"
        return _got(result, text, value, count(draft, scope))
    lane = draft.one_of(0, 1, 1, 2, 3, 4, 5, 8, 16, 31)
    return _got(result, f"kiln::{name}(kiln::full_mask, @0, {lane}{width})", value)


def _combiner(draft: Draft, kind: Type) -> str:
    bodies = ("add(a, b)", "add(a, b)", "std::min(a, b)", "std::max(a, b)", "a ^ b", "a | b")
    body = draft.one_of(*bodies) if kind.kind == "integer" else "a + b" if kind.is_loose else "b"
    return f"[]({kind.name} a, {kind.name} b) {{ return {kind.name}({body}); }}"


def _warp_reduce(draft: Draft, _scope: Scope, result: Variable, value: Node) -> Node:
    return _got(result, f"kiln::warp_reduce(@0, {_combiner(draft, result.type)})", value)


def _block_reduce(draft: Draft, _scope: Scope, result: Variable, value: Node) -> Node:
    return _got(result, f"kiln::block_reduce(@0, {_combiner(draft, result.type)})", value)


def _some_lanes(draft: Draft, scope: Scope, result: Variable, value: Node) -> Node:
    mask, own = draft.name("mask"), draft.name("own")
    before = (
        f"const u32 {mask} = kiln::ballot_sync(kiln::full_mask, @1);\n"
        f"const {result.type.name} {own} = @0;\n"
    )
    first = f"kiln::shfl_sync({mask}, {own}, kiln::ffs({mask}) - 1)"
    text = f"{mask} >> kiln::laneid() & 1 ? {first} : {own}"
    return _got(result, text, value, condition(draft, scope), before=before)


def _vote(draft: Draft, scope: Scope, result: Variable, value: Node) -> Node:
    warp = [f"{name}_sync(kiln::full_mask, @1)" for name in ("ballot", "all", "any", "eq")]
    call = draft.one_of(*warp, *(f"syncthreads_{name}(@1)" for name in ("count", "and", "or")))
    text = f"{result.type.name}(@0 ^ {result.type.name}(kiln::{call}))"
    return _got(result, text, value, condition(draft, scope))


def _vote_on_bit(draft: Draft, _scope: Scope, result: Variable, value: Node) -> Node:
    bit = f"(u32(@0) + u32(kiln::laneid())) >> {draft.one_of(1, 2, 4, 30)} & 1"
    return _got(result, f"{result.type.name}(kiln::ballot_sync(kiln::full_mask, {bit}))", value)


def _match(draft: Draft, _scope: Scope, result: Variable, value: Node) -> Node:
    call = draft.one_of("any_sync(kiln::full_mask, @0)", "all_sync(kiln::full_mask, @0).mask")
    return _got(result, f"{result.type.name}(kiln::match_{call})", value)


def _barrier(draft: Draft, _scope: Scope, result: Variable, value: Node) -> Node:
    wait = draft.one_of("syncthreads", "syncthreads", "syncwarp", "threadfence")
    return _got(result, "@0", value, after=f"\nkiln::{wait}();")


def exchange(draft: Draft, scope: Scope, value: Node, is_whole: bool) -> tuple[Node, Variable]:
    """`is_whole` says that no thread has returned, so that each has something to give."""
    kind = value.type
    assert kind
    weights: dict[Exchange, float] = {
        _tile: is_whole * 4,
        _copied_tile: is_whole * 0.7,
        _broadcast: is_whole * 2,
        _through_memory: is_whole * (draft.rank == 1) * (not kind.is_padded) * 0.7,
        _histogram: is_whole * (kind in ATOMIC_INTEGERS) * 0.7,
        _shuffle: is_whole * 4,
        _some_lanes: is_whole * 0.4,
        _warp_reduce: kind.is_scalar * 1.2,
        _block_reduce: kind.is_scalar * 0.5,
        _vote: (kind.kind == "integer") * 1.5,
        _vote_on_bit: (kind.kind == "integer") * 1.5,
        _match: (kind in ATOMIC_INTEGERS) * 0.4,
        _barrier: 0.7,
    }
    if "rereads" in draft.features:
        weights = {each: weights[each] for each in (_tile, _broadcast, _block_reduce)}
    result = Variable(draft.name("w"), kind)
    return draft.weighted(weights)(draft, scope, result, value), result
