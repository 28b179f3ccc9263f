"""How a kernel finds its place in the grid and in its arrays, which decides its variants."""

from random import Random

from .datatypes import I64, INTEGERS
from .draft import Draft, Scope
from .tree import MOST_ROWS, Extent, Parameter

# The share of kernels that have each. They have a seed of their own.
_FEATURES = {
    "divisors": 0.08,
    "registers": 0.15,
    "rows": 0.14,
    "walks": 0.1,
    "pragmas": 0.1,
    "local tables": 0.02,
    "half pairs": 0.04,
    "nests": 0.3,
    "rereads": 0.15,
    "dispatch": 0.025,
}
# The same, among those with "rows".
_OF_ROWS = {"block rows": 0.12, "flat": 0.35, "loops": 0.55, "offsets": 0.4, "swapped": 0.2}
# Drawn last, so that it does not change the other features of a seed.
_WIDENED_HALVES = 0.03


def choose_grid_features(seed: int, waits: bool) -> list[str]:
    random = Random(f"{seed} grid")
    chosen = [name for name, share in _FEATURES.items() if random.random() < share]
    if "rows" in chosen:
        chosen += [name for name, share in _OF_ROWS.items() if random.random() < share]
    if random.random() < _WIDENED_HALVES:
        chosen.append("widened halves")
    if waits and "rereads" in chosen:
        return ["rereads", "strides"]
    chosen = [name for name in chosen if name != "rereads"]
    # Threads that cooperate take it that columns go along x, and have no long loops.
    return [name for name in chosen if not (waits and name in ("block rows", "swapped", "walks"))]


def axes_of(draft: Draft) -> tuple[str, str]:
    """Those of the columns and the rows."""
    return ("y", "x") if "swapped" in draft.features else ("x", "y")


def index_along(draft: Draft, axis: str) -> str:
    """The thread's index in the whole grid."""
    if "block rows" in draft.features and axis == axes_of(draft)[1]:
        return f"kiln::block_idx().{axis}"
    if "registers" in draft.features:
        block, size, thread = (
            f"u32(kiln::{name}().{axis})" for name in ("block_idx", "block_dim", "thread_idx")
        )
        return draft.one_of(f"{block} * {size} + {thread}", f"{thread} + {size} * {block}")
    return "kiln::grid()" if axis == "x" else "kiln::grid<2>().y"


def size_along(axis: str) -> str:
    return "kiln::gridsize()" if axis == "x" else "kiln::gridsize<2>().y"


def divided_index(draft: Draft, column: str) -> tuple[str, Extent]:
    """By a parameter that is often a multiple of the threads that are merged."""
    if not any(each.name == "c" for each in draft.parameters):
        draft.parameters.append(Parameter("c", draft.one_of(I64, INTEGERS[4], INTEGERS[5])))
    text = draft.one_of("# / c", "# % c", "# % (3 * c) / c", "# / c * c + # % c", "(# + c) % c")
    return text.replace("#", column), Extent(1)


def flat_index(draft: Draft, scope: Scope) -> tuple[str, Extent]:
    """Of the thread's element or a neighbour, in rows that lie end to end."""
    kind = draft.one_of("u32", "u32", "int", "index_t")
    row, column, width = (f"{kind}({name})" for name in (*scope.position, "n"))
    down, right = (draft.one_of(0, 0, 1, 2) * ("offsets" in draft.features) for _ in range(2))
    text = draft.one_of(
        f"({row} + {down}) * {width} + {column} + {right}",
        f"{row} * {width} + {column} + {down} * {width} + {right}",
    )
    return text, Extent(MOST_ROWS + down, 0, right)
