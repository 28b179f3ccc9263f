"""Makes the kernel of a seed: its features, its frame, and what it stores."""

from collections.abc import Callable
from dataclasses import replace
from random import Random

from .accesses import Index, element, new_array
from .cooperation import exchange
from .datatypes import BF16, F32, I64, INTEGERS, U32, Type
from .draft import Draft, Function, Scope, Variable
from .expressions import around, constant, expression, modified, parameter, source
from .grids import axes_of, choose_grid_features, index_along, size_along
from .operations import FAMILIES
from .palette import choose_palette
from .statements import assignment, atomic, declare, statements, store
from .tree import Extent, Kernel, Mode, Node, Parameter, block
from .walks import unroll_pragma

# The share of kernels that have each.
_FEATURES = {
    "addresses": 0.05,
    "atomics": 0.06,
    "branches": 0.14,
    "cooperation": 0.2,
    "functions": 0.06,
    "gathers": 0.06,
    "in place": 0.2,
    "loops": 0.1,
    "modifiers": 0.65,
    "offsets": 0.18,
    "pointers": 0.15,
    "puns": 0.5,
    "ragged": 0.03,
    "scales": 0.25,
    "strides": 0.12,
    "structs": 0.06,
    "tables": 0.1,
    "vectors": 0.1,
    "wraps": 0.06,
}
_MODES = {Mode("off"): 54, Mode("off", True): 20, Mode("on"): 20, Mode("fast"): 6}
# Most of these keep threads from merging, which is at its most intricate where they cooperate.
_OBSTACLES = ("branches", "functions", "gathers", "ragged", "scales", "structs", "vectors", "wraps")
# How likely a family is to be one of the two that a kernel favours; 1 if it is not here.
_FAVOURED = {"order": 4, "shift": 2.5, "sum": 1.5, "conversion": 1.5}

Work = Callable[[Scope], list[Node]]


def _start(seed: int) -> Draft:
    random = Random(seed)
    return Draft(random, random.choices(list(_MODES), list(_MODES.values()))[0])


def mode_of(seed: int) -> Mode:
    return _start(seed).mode


def _add_function(draft: Draft) -> None:
    name, result = draft.name("helper"), draft.random.choice(draft.palette)
    kinds = [result, U32, *draft.random.sample(draft.palette, 1)]
    parameters = tuple(Variable(draft.name("u"), kind, is_mutable=True) for kind in kinds)
    scope = Scope(parameters, in_kernel=False)
    body = statements(draft, scope, 2), around(draft, scope, result, parameters[0].node)
    signature = ", ".join(f"{each.type.name} {each.name}" for each in parameters)
    head = f"{draft.one_of('', '[[gnu::noinline]] ')}{result.name} {name}({signature})"
    draft.definitions.append(
        Node(f"{head} {{\n@0return @1;\n}}", body, declares=(name,), guards=True)
    )
    draft.functions.append(Function(name, result, kinds))


def _inside(draft: Draft) -> str:
    return "i < n" if draft.rank == 1 else "r < m && i < n"


def _at_own_element(draft: Draft, scope: Scope) -> Scope:
    return replace(scope, position=("r", "i")[-draft.rank :])


def _guarded(draft: Draft, scope: Scope, work: Work) -> Node:
    """Does `work` for the thread's element if it has one, or in a grid-stride loop for all."""
    rereads = "rereads" in draft.features
    if not rereads and not draft.sometimes("strides", 0.8):
        body = block(work(_at_own_element(draft, scope)))
        return Node(f"if ({_inside(draft)}) {{\n@0}}", (body,), guards=True)
    draft.strides = True
    j, kind = draft.name("j"), "index_t" if rereads else draft.one_of("index_t", "index_t", "int")
    columns, rows = map(size_along, axes_of(draft))
    text = f"for ({kind} {j} = i; {j} < n; {j} += {columns}) {{\n@0}}"
    position: tuple[str, ...] = (j,)
    if draft.rank == 2:
        row = draft.name("row")
        text = f"for (index_t {row} = r; {row} < m; {row} += {rows})\n{text}"
        position = row, j
    body = block(work(replace(scope, position=position, in_loop=True)))
    return Node(text, (body,), declares=position, guards=True)


def _main_type(draft: Draft) -> Type:
    return draft.palette[0] if draft.chance(0.7) else draft.random.choice(draft.palette)


def _operands(draft: Draft, scope: Scope, most: int) -> tuple[list[Node], Scope]:
    least = 2 if "scales" in draft.features else 1
    kinds = [draft.palette[0]] * draft.random.randint(least, most) + draft.palette[1:]
    lines: list[Node] = []
    for kind in kinds:
        value = source(draft, scope, kind)
        while any(str(value) == str(line.children[0]) for line in lines):
            value = source(draft, scope, kind)
        variable = Variable(draft.name("a"), value.type or kind)
        lines.append(declare(variable, value))
        scope = scope.plus(variable)
        draft.unread.append(variable.name)
    return lines, scope


def _result(draft: Draft, scope: Scope, value: Node, reuse: float = 0) -> Node:
    """A register may hold more bits than a narrow value has, which shows only in a wider one."""
    kind = value.type
    assert kind
    is_narrow = kind.kind == "integer" and kind.bits < 64
    if draft.sometimes("modifiers", 0.3):
        value = modified(draft, scope, kind, value)
    if is_narrow and draft.chance(0.5 if kind.bits < 32 else 0.1):
        wide = draft.random.choice([each for each in INTEGERS[4:8] if each.bits > kind.bits])
        value = Node(f"{wide.name}(@0)", (value,), wide)
    return store(draft, scope, value, reuse)


def _work_alone(draft: Draft, scope: Scope) -> list[Node]:
    lines, scope = _operands(draft, scope, 3)
    if "widened halves" in draft.features:
        wide = Node("f32(@0)", (source(draft, scope, BF16),), F32.loose)
        lines.append(_result(draft, scope, wide))
    wordy = (
        "addresses",
        "atomics",
        "branches",
        "loops",
        "ragged",
        "structs",
        "walks",
        "local tables",
    )
    is_wordy = not draft.features.isdisjoint(wordy) or draft.sometimes("in place", 0.3)
    if not is_wordy and draft.chance(0.87):
        for _ in range(draft.one_of(2, 2, 3)):
            value = expression(draft, scope, _main_type(draft), draft.one_of(1, 1, 2, 2, 3))
            lines.append(_result(draft, scope, value))
        return lines
    state = [
        Variable(draft.name("v"), _main_type(draft), True) for _ in range(draft.one_of(1, 1, 2))
    ]
    lines += [
        declare(each, expression(draft, scope, each.type, draft.one_of(0, 1))) for each in state
    ]
    scope = scope.plus(*state)
    lines.append(statements(draft, scope, 2))
    return lines + [_result(draft, scope, each.node) for each in state]


def _alone(draft: Draft) -> tuple[Node, bool]:
    """The body of a kernel whose threads never wait, and whether it lacks a guard."""
    roll = draft.random.random()
    if roll < 0.65 or "strides" in draft.features:
        return _guarded(draft, Scope(), lambda scope: _work_alone(draft, scope)), False
    body = block(_work_alone(draft, _at_own_element(draft, Scope())))
    if roll < 0.95:
        return Node(f"if (!({_inside(draft)})) return;\n@0", (body,), guards=True), False
    return body, True


def _together(draft: Draft) -> Node:
    """Threads load their values, exchange them, and store what they got."""
    kind = draft.palette[0] if draft.palette[0].size <= 32 else draft.palette[-1]
    own = Variable(draft.name("v"), kind, is_mutable=True)
    is_whole = draft.chance(0.88) or "rereads" in draft.features
    scope = Scope((own,)) if is_whole else _at_own_element(draft, Scope((own,)))

    def where_inside(work: Work) -> Node:
        return _guarded(draft, scope, work) if is_whole else block(work(scope))

    twice = None
    if "rereads" in draft.features and kind.is_scalar:
        twice = new_array(draft, kind.exact, 1, is_written=False)
    divides = twice and kind.is_loose and draft.chance(0.7)

    def reread(inner: Scope) -> list[Node]:
        """The same element, or a costly function of it, comes in before and after the exchange."""
        if not twice:
            return []
        value = Node(element(twice, [Index(inner.position[-1], Extent(1))]), type=twice.type)
        if divides:
            value = Node(f"{kind.name}({kind.name}(3) / @0)", (value,), kind)
        value = around(draft, inner, kind, value)
        return [Node(f"{own.name} = std::max<{kind.name}>({own.name}, @0);", (value,))]

    def load(inner: Scope) -> list[Node]:
        if twice:
            return reread(inner) + ([_result(draft, inner, own.node)] if draft.chance(0.2) else [])
        lines, inner = _operands(draft, inner, 2)
        value = Node(lines[0].declares[0], type=kind) if kind is draft.palette[0] else own.node
        if draft.chance(0.5):
            value = around(draft, inner, kind, value)
        lines.append(Node(f"{own.name} = @0;", (value,)))
        if not draft.features.isdisjoint(("branches", "ragged")):
            lines.append(statements(draft, inner, 1))
        return lines

    def finish(inner: Scope) -> list[Node]:
        lines = reread(inner)
        results = [around(draft, inner, kind, own.node) if draft.chance(0.5) else own.node]
        results += [each.node for each in received]
        return lines + [_result(draft, inner, each) for each in results]

    start = draft.one_of(Node(f"{kind.name}{{}}", type=kind), constant(draft, kind))
    lines = [
        declare(own, parameter(draft, kind) if draft.chance(0.1) else start),
        where_inside(load),
    ]
    received: list[Variable] = []
    for _ in range(0 if twice and draft.chance(0.2) else draft.one_of(1, 1, 1, 2)):
        if draft.sometimes("loops", 0.8):
            k = draft.name("k")
            inner = replace(scope, counters=((k, 3),))
            step, got = exchange(draft, inner, own.node, is_whole)
            body = block([step, Node(f"{own.name} = @0;", (around(draft, inner, kind, got.node),))])
            head = f"for (int {k} = 0; {k} < {draft.one_of('3', '(q & 3)')}; ++{k})"
            lines.append(Node(f"{unroll_pragma(draft)}{head} {{\n@0}}", (body,), declares=(k,)))
        else:
            step, got = exchange(draft, scope, (received or [own])[-1].node, is_whole)
            lines.append(step)
            received.append(got)
            scope = scope.plus(got)
        if draft.chance(0.15):
            lines.append(assignment(draft, scope))
        if twice and draft.chance(0.3):
            lines.append(where_inside(reread))
    if "atomics" in draft.features:
        lines.append(Node("if (t == 0) {\n@0}", (block([atomic(draft, scope)]),)))
    lines.append(where_inside(finish))
    if is_whole:
        return block(lines)
    return Node(f"if (!({_inside(draft)})) return;\n@0", (block(lines),), guards=True)


def _prologue(draft: Draft) -> list[Node]:
    """The thread's indices, and the numbers of columns and rows."""
    kind = draft.one_of("index_t", "index_t", "index_t", "int", "u32")
    columns, rows = axes_of(draft)
    lines = {
        "i": index_along(draft, columns),
        "t": "kiln::thread_idx().x",
        "width": "kiln::block_dim().x",
    }
    if draft.rank == 2:
        lines["r"] = index_along(draft, rows)
        lines["t"] += " + kiln::block_dim().x * kiln::thread_idx().y"
        lines["width"] += " * kiln::block_dim().y"
    sized = [y for y in draft.parameters if y.is_view and draft.ownership.get(y.name, (0,))[0] == 1]
    for axis, name in enumerate(("m", "n")[-draft.rank :]):
        if sized and draft.chance(0.7):
            lines[name] = f"{sized[0].name}.shape({axis})"
        else:
            draft.parameters.append(Parameter(name, draft.one_of(I64, INTEGERS[4])))
    draft.parameters += [Parameter(name, I64) for name in ("p", "q", "top")]
    return [
        Node(f"const {kind if name in 'irt' else 'index_t'} {name} = {value};", declares=(name,))
        for name, value in lines.items()
    ]


def generate(seed: int) -> Kernel:
    draft = _start(seed)
    is_approximate = draft.mode.contraction == "fast" or draft.chance(0.02)
    chosen = [name for name, share in _FEATURES.items() if draft.chance(share)]
    if "cooperation" in chosen and draft.chance(0.6):
        chosen = [name for name in chosen if name not in _OBSTACLES]
    of_grid = choose_grid_features(seed, "cooperation" in chosen)
    if "rereads" in of_grid:
        chosen = [name for name in chosen if name in ("cooperation", "modifiers", "pointers")]
    if "rows" in of_grid or "walks" in of_grid:
        chosen = [name for name in chosen if name not in _OBSTACLES[1:]]
    draft.features = frozenset(chosen + of_grid + ["approximate"] * is_approximate)
    draft.families = dict.fromkeys(FAMILIES, 0.4)
    for _ in range(2):
        draft.families[draft.weighted({name: _FAVOURED.get(name, 1) for name in FAMILIES})] += 4
    draft.families["approximate"] = 3 * is_approximate
    draft.families["product"] += 3 * (draft.mode.contraction != "off")
    draft.rank = 2 if draft.chance(0.12) or "rows" in of_grid else 1
    choose_palette(draft)
    for _ in range(draft.one_of(1, 2) if "functions" in draft.features else 0):
        _add_function(draft)
    waits = "cooperation" in draft.features
    body, covers_exactly = (_together(draft), False) if waits else _alone(draft)
    attributes = ", kiln::fastmath" if is_approximate and draft.chance(0.5) else ""
    attributes += ", kiln::launch_bounds(128)" if draft.chance(0.05) else ""
    body = block([*_prologue(draft), body])
    return Kernel(
        seed,
        draft.mode,
        tuple(draft.parameters),
        block(draft.definitions),
        body,
        attributes,
        is_approximate,
        draft.rank,
        covers_exactly,
        draft.strides,
        waits,
        draft.shared_bytes,
        grid_features=frozenset(of_grid),
    ).without_unused()
