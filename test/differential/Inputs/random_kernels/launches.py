"""Plans a kernel's launches: their shapes, where the arrays lie, and what is in them.

Each choice has a seed of its own, so an array stays as it is when the reducer drops another.
harness/plan.hpp reads what `plan_file` writes.
"""

import struct
from dataclasses import dataclass, field
from random import Random
from typing import Literal, NamedTuple

from . import values
from .datatypes import round_up
from .tree import MOST_ROWS, MOST_STEPS, Kernel, Parameter

Layout = Literal["aligned", "in place", "interleaved", "shifted", "strided"]
# Where the arrays of a kernel with pointers lie. Overlapping ones race, so only the emulator's
# checks can fail there.
Allocations = Literal["", "one allocation", "separate allocations", "overlapping"]
_GUARD_BYTES = 64
_ALIGNMENT = 128  # of the widest vector


class Placed(NamedTuple):
    """An array or a value. `start` is the first element's offset; it and the strides are bytes."""

    parameter: Parameter
    value: bytes = b""
    start: int = 0
    shape: tuple[int, ...] = ()
    strides: tuple[int, ...] = ()


@dataclass
class Launch:
    layout: Layout
    grid: tuple[int, int]
    block: tuple[int, int]
    columns: int
    rows: int
    memory: bytearray = field(default_factory=bytearray)
    arguments: list[Placed] = field(default_factory=list)
    computed_reals: list[tuple[int, ...]] = field(default_factory=list)
    allocations: Allocations = ""
    cuts: list[int] = field(default_factory=list)  # the offsets at which an allocation starts


def _shape(kernel: Kernel, random: Random, layout: Layout) -> Launch:
    if kernel.columns:
        return Launch(layout, (-(-kernel.columns // 128), 1), (128, 1), kernel.columns, 1)
    blocks = [(32, 1), (64, 1), (96, 1), (128, 1), (128, 1)]
    if kernel.rank == 2:
        blocks = [(32, 1), (32, 2), (32, 4), (64, 2), (16, 4)]
    if not kernel.waits:
        blocks += [(16, 1), (48, 1)] if layout == "aligned" else [(1, 1), (7, 1), (33, 1), (8, 1)]
    features = kernel.grid_features
    if "rows" in features:
        blocks += [(16, 8)] * 3 if kernel.waits else [(16, 8), (4, 4), (8, 3)]
    if "block rows" in features:
        blocks = [each for each in blocks if each[1] == 1]
    block = random.choice(blocks)
    is_large = any(each.type.size > 32 for each in kernel.parameters)
    most = 40 if is_large or "walks" in features else 70 if kernel.rank == 2 else 330
    columns = random.randint(1, 20) if random.random() < 0.12 else random.randint(most // 3, most)
    rows = random.randint(1, MOST_ROWS if "rows" in features else 6) if kernel.rank == 2 else 1
    if features & {"flat", "walks"} and layout == "aligned":
        columns = round_up(columns, 16)
    grid = -(-columns // block[0]), -(-rows // block[1])
    if kernel.covers_exactly:
        columns, rows = grid[0] * block[0], grid[1] * block[1]
    elif kernel.strides and random.random() < 0.8:
        # Long enough for every part of an unrolled loop.
        grid = random.randint(1, min(2, grid[0])), random.randint(1, grid[1])
        if kernel.rank == 1 and "rereads" in features and random.random() < 0.4:
            # About as many steps as registers can hold.
            grid, columns = (1, 1), columns + block[0] * random.randint(6, 17)
        elif kernel.rank == 1 and not is_large and "walks" not in features:
            columns += (
                grid[0] * block[0] * random.choice([0, 0, 3, 8] if block[0] <= 64 else [0, 3])
            )
    elif random.random() < 0.2:
        grid = grid[0] + 1, grid[1]
    if "swapped" in features:
        grid, block = grid[::-1], block[::-1]
    return Launch(layout, grid, block, columns, rows)


def _steps(array: Parameter, shape: tuple[int, ...], layout: Layout, random: Random) -> list[int]:
    """The strides, in elements."""
    if array.form != "view":
        return [shape[-1], 1][-len(shape) :]
    if layout in ("aligned", "in place"):
        return [round_up(shape[-1], 16), 1][-len(shape) :]
    if layout == "shifted":
        return [shape[-1] + random.choice([0, 1, 3]), 1][-len(shape) :]
    if layout == "interleaved":
        return [2 * shape[-1], 2][-len(shape) :]
    may_repeat = not array.is_written and not array.twin
    inner = random.choice([1, 1, -1, -1, 2, -2, 3, *[0] * may_repeat])
    if len(shape) == 1:
        return [inner]
    is_transposed = random.random() < 0.4
    outer = (abs(inner) * shape[0 if is_transposed else 1] + random.randrange(3)) * random.choice(
        [1, -1]
    )
    return [inner, outer] if is_transposed else [outer, inner]


def _place(launch: Launch, array: Parameter, random: Random) -> Placed:
    kind = array.type
    shape = tuple(
        max(1, extent.columns * launch.columns + extent.rows * launch.rows + extent.constant)
        for extent in array.extents
    )
    steps = _steps(array, shape, launch.layout, random)
    reaches = [step * (extent - 1) for step, extent in zip(steps, shape, strict=True)]
    count = 1 + sum(map(abs, reaches)) + (launch.layout == "interleaved")
    shift = 0
    if launch.layout in ("shifted", "strided"):
        shift = random.choice([0, 1, 1, 2, 3]) * max(kind.align, array.alignment)
    lowest = round_up(len(launch.memory) + _GUARD_BYTES, _ALIGNMENT) + shift
    if launch.allocations == "separate allocations":
        launch.cuts.append(lowest - shift)
    launch.memory += random.randbytes(lowest - len(launch.memory))
    launch.memory += array.contents or values.elements(random, kind, count)
    if array.is_written:
        launch.computed_reals += [
            (lowest + offset, count, kind.size, leaf.size, leaf.fraction)
            for _, offset, leaf in kind.leaves()
            if leaf.is_loose
        ]
    start = lowest - kind.size * sum(min(0, reach) for reach in reaches)
    return Placed(array, b"", start, shape, tuple(step * kind.size for step in steps))


def _value(launch: Launch, parameter: Parameter, random: Random) -> bytes:
    known = {
        "n": launch.columns,
        "m": launch.rows,
        "p": random.randint(-2, min(400, launch.columns + 20)),
        "q": random.randint(0, 200),
        "top": 2**31 - 1,
    }
    known["c"] = random.choice([16, 16, 32, 48] if launch.layout == "aligned" else [1, 3, 4, 6, 8])
    unit = random.choice([4, 4, 16]) if launch.layout == "aligned" else 1
    known["len"] = random.randint(0, MOST_STEPS // unit) * unit
    if parameter.name in known:
        return known[parameter.name].to_bytes(parameter.type.size, "little", signed=True)
    return values.elements(random, parameter.type, 1)


def _plan(kernel: Kernel, position: int, layout: Layout, allocations: Allocations = "") -> Launch:
    launch = _shape(kernel, Random(f"{kernel.seed} {position}"), layout)
    launch.allocations = allocations
    placed: dict[str, Placed] = {}
    for each in sorted(kernel.parameters, key=lambda each: bool(each.twin)):
        random = Random(f"{kernel.seed} {position} {each.name}")
        output = placed.get(each.twin)
        if each.form == "value":
            placed[each.name] = Placed(each, _value(launch, each, random))
        elif each.may_be_null and random.random() < 0.4:
            placed[each.name] = Placed(each, bytes(8))
        elif output and layout == "interleaved" and each.form == "view":
            placed[each.name] = output._replace(parameter=each, start=output.start + each.type.size)
        elif output and (layout == "in place" or (layout != "aligned" and random.random() < 0.5)):
            placed[each.name] = output._replace(parameter=each)
        else:
            placed[each.name] = _place(launch, each, random)
    launch.arguments = [placed[each.name] for each in kernel.parameters]
    launch.memory += b"\xa5" * (
        round_up(len(launch.memory) + _GUARD_BYTES, _ALIGNMENT) - len(launch.memory)
    )
    return launch


def _compared_pairs(kernel: Kernel) -> list[tuple[Parameter, Parameter]]:
    """An output and an input that a launch must tell apart, and of which one is a pointer."""
    arrays = [each for each in kernel.parameters if each.extents and each.form != "restrict"]
    return [
        (output, other)
        for output in arrays
        for other in arrays
        if output.is_written and not other.is_written and "pointer" in (output.form, other.form)
    ]


def _overlapping(kernel: Kernel, position: int) -> list[Launch]:
    """Moves an input until it shares just its first or last bytes with an output.

    A variant that runs all the same reads them through the read-only cache, or writes them.
    """
    launch = _plan(kernel, position, "aligned", "overlapping")
    placed = {each.parameter: each for each in launch.arguments if not each.value}
    pairs = [
        (placed[output], placed[other])
        for output, other in _compared_pairs(kernel)
        if output in placed and other in placed and other.type.is_plain
    ]
    if not pairs:
        return []
    random = Random(f"{kernel.seed} overlap")
    output, other = random.choice(pairs)
    written, read = (each.shape[0] * each.strides[0] for each in (output, other))
    step = max(other.parameter.type.align, other.parameter.alignment)
    is_behind = random.random() < 0.5
    start = (
        (output.start + written - 1) // step * step
        if is_behind
        else round_up(output.start + 1 - read, step)
    )
    # The room that it moves into must hold no other array, which might be `__restrict`.
    ends = (output.start, output.start + written)
    room = round_up(read + step, _ALIGNMENT)
    after = round_up(ends[1], _ALIGNMENT)
    launch.memory[after:after] = bytes(room)
    launch.memory[ends[0] : ends[0]] = bytes(room)
    launch.arguments = [
        each._replace(start=start + room)
        if each is other
        else each._replace(start=each.start + room * sum(each.start >= end for end in ends))
        for each in launch.arguments
    ]
    return [launch]


def launches_of(kernel: Kernel) -> list[Launch]:
    """The first two suit every variant, unless they are in place."""
    if kernel.columns:
        return [_plan(kernel, 0, "aligned")]
    others: list[Layout] = ["shifted", "strided", "strided", "strided", "interleaved"]
    layouts: list[Layout] = ["aligned", "in place", Random(f"{kernel.seed}").choice(others)]
    shared: Allocations = "one allocation" if _compared_pairs(kernel) else ""
    launches = [_plan(kernel, position, layout, shared) for position, layout in enumerate(layouts)]
    if shared:
        launches.append(_plan(kernel, len(launches), "aligned", "separate allocations"))
        launches += _overlapping(kernel, len(launches))
    return launches


def _words(*numbers: int) -> bytes:
    return struct.pack(f"<{len(numbers)}q", *numbers)


def _listed(items: list[bytes]) -> bytes:
    return _words(len(items)) + b"".join(items)


def _argument(placed: Placed) -> bytes:
    if placed.value:
        return _words(len(placed.value)) + placed.value + _words(False)
    words = (
        (placed.start, *placed.shape, *placed.strides)
        if placed.parameter.is_view
        else (placed.start,)
    )
    return _words(8 * len(words), *words, True)


def plan_file(kernels: dict[int, Kernel]) -> bytes:
    def encode(kernel: Kernel, launch: Launch) -> bytes:
        return (
            _words(*launch.grid, 1, *launch.block, 1, kernel.shared_bytes, len(launch.memory))
            + launch.memory
            + _listed([_argument(each) for each in launch.arguments])
            + _listed([_words(*each) for each in launch.computed_reals])
            + _listed([bytes([letter]) for letter in launch.allocations.encode()])
            + _listed([_words(each) for each in launch.cuts])
        )

    return _listed(
        [
            _words(
                number, kernel.is_approximate, kernel.waits, "no_variants" not in kernel.attributes
            )
            + _listed([encode(kernel, launch) for launch in launches_of(kernel)])
            for number, kernel in kernels.items()
        ]
    )
