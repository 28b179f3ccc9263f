#!/usr/bin/env python3
"""Times Kiln's ufuncs beside CUB, PyTorch, CuPy and numba-cuda, on the same arrays.

Each result is checked against PyTorch's first. Fails if one is wrong, or if a target is missed.
"""

# mypy: disable-error-code="import-not-found, import-untyped, attr-defined"

import argparse
import ctypes
import statistics
import sys
import timeit
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy
import torch

SIDES = ["Kiln", "CUB", "PyTorch", "CuPy", "numba-cuda"]
GIBIBYTE = 1 << 30
ROWS = 16384

Side = Callable[[], object]


class Array(ctypes.Structure):
    """`array` of kiln_side.cpp."""

    _fields_ = (
        ("type", ctypes.c_char_p),
        ("data", ctypes.c_void_p),
        ("rank", ctypes.c_size_t),
        ("shape", ctypes.c_int64 * 2),
        ("strides", ctypes.c_int64 * 2),
    )


def described(tensor: torch.Tensor) -> Any:
    name = str(tensor.dtype).removeprefix("torch.").encode()
    strides = tuple(stride * tensor.element_size() for stride in tensor.stride())
    return ctypes.byref(Array(name, tensor.data_ptr(), tensor.dim(), tuple(tensor.shape), strides))


def address(tensor: torch.Tensor) -> ctypes.c_void_p:
    return ctypes.c_void_p(tensor.data_ptr())


def plus(a: Any, b: Any) -> Any:
    return a + b


@dataclass
class Case:
    name: str
    sides: dict[str, Side]
    out: torch.Tensor
    moved_bytes: int
    # Kiln's least speed, against the "fastest" peer, "PyTorch" or a "copy".
    target: tuple[float, str] | None


class Suite:
    def __init__(self, folder: Path) -> None:
        numpy.row_stack = numpy.vstack  # numba-cuda still uses it
        import cupy
        import numba.cuda.random

        warnings.filterwarnings("ignore", "Grid size")
        self.kiln = ctypes.CDLL(str(folder / "libkiln_side.so"))
        self.cub = ctypes.CDLL(str(folder / "libcub_side.so"))
        self.cupy, self.numba = cupy, numba.cuda
        signatures = ["uint8(uint8, uint8)", "float32(float32, float32)"]
        self.numba_add = numba.vectorize(signatures, target="cuda")(plus)
        self.numba_sum = numba.cuda.reduce(plus)

    def add(self, name: str, a: torch.Tensor, b: torch.Tensor, target: Any) -> Case:
        out = torch.empty_like(a)
        arrays = [described(each) for each in (a, b, out)]
        sides: dict[str, Side] = {
            "PyTorch": lambda: torch.add(a, b, out=out),
            "Kiln": lambda: self.kiln.kiln_add(*arrays),
        }
        is_flat = a.dim() == 1 and a.dtype == b.dtype
        if is_flat:
            pointers = [address(each) for each in (a, b, out)]
            sides["CUB"] = lambda: self.cub.cub_add(*pointers, a.numel(), a.element_size())
        if a.dtype != torch.bfloat16:
            x, y, z = map(self.cupy.asarray, (a, b, out))
            sides["CuPy"] = lambda: self.cupy.add(x, y, out=z, dtype=z.dtype)
            if is_flat:
                u, v, w = map(self.numba.as_cuda_array, (a, b, out))
                sides["numba-cuda"] = lambda: self.numba_add(u, v, out=w)
        return Case(name, sides, out, a.nbytes + b.nbytes + out.nbytes, target)

    def sum(self, name: str, a: torch.Tensor, axis: int, target: Any) -> Case:
        out = a.sum(axis)
        source, result = described(a), described(out)
        x, z = map(self.cupy.asarray, (a, out))
        sides: dict[str, Side] = {
            "PyTorch": lambda: torch.sum(a, axis, out=out),
            "Kiln": lambda: self.kiln.kiln_sum(source, axis, result),
            "CuPy": lambda: x.sum(axis if a.dim() > 1 else None, out=z),
        }
        if a.dim() == 1:
            scratch = torch.empty(1 << 20, dtype=torch.uint8)
            room = ctypes.c_size_t(scratch.nbytes)
            sides["CUB"] = lambda: self.cub.cub_sum(
                address(a), address(out), a.numel(), address(scratch), room
            )
            u, w = map(self.numba.as_cuda_array, (a, out.view(1)))
            sides["numba-cuda"] = lambda: self.numba_sum(u, res=w)
        return Case(name, sides, out, a.nbytes, target)

    def seed_states(self, count: int = 1 << 20) -> str:
        """By the host's clock, since numba-cuda computes the states there."""
        ours = torch.empty(count, 2, dtype=torch.int64)
        theirs = self.numba.random.create_xoroshiro128p_states(count, seed=2)
        sides: list[Side] = [
            lambda: self.kiln.kiln_states(address(ours), count, 1),
            lambda: self.numba.random.init_xoroshiro128p_states(theirs, seed=1),
        ]
        kiln, numba = (1e3 * min(timeit.repeat(side, number=1, repeat=5)) for side in sides)
        numpy.testing.assert_equal(ours.cpu().numpy().ravel(), theirs.copy_to_host().view("i8"))
        return f"Seeding {count} random states: Kiln {kiln:.2f} ms, numba-cuda {numba:.0f} ms"

    def cases(self) -> Iterator[Case]:
        def random(dtype: torch.dtype) -> torch.Tensor:
            return (torch.rand(GIBIBYTE // dtype.itemsize) * 100).to(dtype)

        for dtype in [torch.float32, torch.bfloat16, torch.uint8]:
            name = f"add, `{str(dtype).removeprefix('torch.')}`"
            yield self.add(name, random(dtype), random(dtype), (0.97, "fastest"))
        a, b = (random(torch.float32).view(ROWS, -1) for _ in range(2))
        yield self.add("add, one operand transposed", a, b.T, (0.7, "copy"))
        yield self.add("add, a broadcast row", a, b[0], (0.9, "PyTorch"))
        yield self.add("add, `float32` and `int16`", a.view(-1), b.view(-1).short(), None)
        yield self.sum("sum of all", a.view(-1), -1, (0.97, "fastest"))
        yield self.sum("sum along axis 0", a, 0, (0.9, "PyTorch"))
        yield self.sum("sum along axis 1", a, 1, (0.9, "PyTorch"))
        yield self.sum("sum along axis 0, rows of 16", a.view(-1, 16), 0, None)
        yield self.sum("sum along axis 1, rows of 16", a.view(-1, 16), 1, None)


def milliseconds(side: Side, batches: int = 7, calls: int = 5) -> float:
    """The median of several batches, which follow each other without a gap on the GPU."""
    marks = [torch.cuda.Event(enable_timing=True) for _ in range(batches + 1)]
    for mark in marks:
        for _ in range(calls):
            side()
        mark.record()
    torch.cuda.synchronize()
    return float(statistics.median(map(torch.cuda.Event.elapsed_time, marks, marks[1:])) / calls)


def measure(case: Case) -> dict[str, float]:
    case.sides["PyTorch"]()
    expected = case.out.clone()
    tolerance = 0 if case.name.startswith("add") else 1e-3
    times = {}
    for name, side in case.sides.items():
        case.out.fill_(255)
        side()
        torch.testing.assert_close(case.out, expected, rtol=tolerance, atol=0, msg=name)
        once = milliseconds(side, batches=1, calls=1)
        times[name] = once if once > 50 else milliseconds(side)
    return times


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds libkiln_side.so and libcub_side.so")
    folder = parser.parse_args().folder.resolve()
    torch.set_default_device("cuda")
    torch.manual_seed(1)
    source, target = torch.zeros(2, GIBIBYTE, dtype=torch.uint8)
    copy_rate = 2 * GIBIBYTE / milliseconds(lambda: target.copy_(source))
    print(f"{torch.cuda.get_device_name()}; a copy moves {copy_rate / 1e6:.0f} GB/s; times in ms\n")
    print("| Case |", " | ".join(SIDES), "| Kiln's speed | Target |")
    print("| --- " * (len(SIDES) + 3) + "|")

    missed = 0
    suite = Suite(folder)
    for case in suite.cases():
        times = measure(case)
        least, rival = case.target or (0, "fastest")
        rivals = {
            "fastest": min(time for name, time in times.items() if name != "Kiln"),
            "PyTorch": times["PyTorch"],
            "copy": case.moved_bytes / copy_rate,
        }
        speed = rivals[rival] / times["Kiln"]
        missed += speed < least
        cells = [f"{times[name]:.3f}" if name in times else "" for name in SIDES]
        cells += [f"{speed:.2f} of {rival}", str(least or "")]
        print(f"| {case.name} |", " | ".join(cells), "|", flush=True)
    print(f"\n{suite.seed_states()}")
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
