#!/usr/bin/env python3
"""Times a launch on small arrays against PyTorch's and CuPy's own calls, in turns. Needs a GPU."""

import argparse
import functools
import statistics
import time
import timeit
from pathlib import Path
from typing import Any

import cupy
import kiln
import kiln.torch
import torch
from report import print_table

# Each group is compared with its first call.
GROUPS = [
    [
        "torch.add(a, b, out=c)",
        "torch.add(a, b)",
        "kernels.add[4, 256](a, b, c)",
        "kernels.add.forall(1024)(a, b, c)",
    ],
    ["cupy.add(x, y, out=z)", "kernels.add[4, 256](x, y, z)"],
    ["custom_op(a, b)", "kiln_op(a, b)"],
    ["mutating_custom_op(a, b, c)", "mutating_kiln_op(a, b, c)"],
]


def operations(kernels: kiln.Namespace) -> dict[str, Any]:
    """The same launch, wrapped by hand as PyTorch's manual shows, and by Kiln."""

    def add(a: torch.Tensor, b: torch.Tensor) -> torch.Tensor:
        total = torch.empty_like(a)
        kernels.add.forall(a.numel())(a, b, total)
        return total

    def add_into(a: torch.Tensor, b: torch.Tensor, total: torch.Tensor) -> None:
        kernels.add.forall(a.numel())(a, b, total)

    wrap = functools.partial(kiln.torch.op, kernels.add, threads=lambda a: a.numel())
    return {
        "custom_op": torch.library.custom_op("bench::add", add, mutates_args=()),
        "mutating_custom_op": torch.library.custom_op(
            "bench::add_into", add_into, mutates_args=["total"]
        ),
        "kiln_op": wrap(outputs={"sum": lambda a: torch.empty_like(a)}),
        "mutating_kiln_op": wrap(),
    }


def microseconds(timer: timeit.Timer, calls: int) -> float:
    """Includes the wait for the last kernel."""
    start = time.perf_counter()
    timer.timeit(calls)
    torch.cuda.synchronize()
    return (time.perf_counter() - start) / calls * 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--library", help="python/add.cpp, if it is already built")
    parser.add_argument("--rounds", type=int, default=21)
    parser.add_argument("--calls", type=int, default=5000)
    options = parser.parse_args()

    source = Path(__file__).parent / "python/add.cpp"
    kernels = kiln.load(options.library) if options.library else kiln.compile(source.read_text())
    a, b, c = (torch.rand(1024, device="cuda") for _ in range(3))
    x, y, z = (cupy.asarray(each.clone()) for each in (a, b, c))
    names = {"torch": torch, "cupy": cupy, "kernels": kernels, **operations(kernels)}
    names |= {"a": a, "b": b, "c": c, "x": x, "y": y, "z": z}
    kernels.add[4, 256](a, b, c)
    kernels.add[4, 256](x, y, z)
    if not all(each.tolist() == (a + b).tolist() for each in (c, z, names["kiln_op"](a, b))):
        raise SystemExit("the kernel's result is wrong")

    timers = {call: timeit.Timer(call, globals=names) for group in GROUPS for call in group}
    # The first round warms up.
    rounds = [
        {call: microseconds(timer, options.calls) for call, timer in timers.items()}
        for _ in range(options.rounds + 1)
    ][1:]
    rows = []
    for group in GROUPS:
        quartiles = [statistics.quantiles([each[call] for each in rounds], n=4) for call in group]
        for call, (low, median, high) in zip(group, quartiles, strict=True):
            ratio = median / quartiles[0][1]
            rows.append([call, f"{median:.2f}", f"{(high - low) / median:.0%}", f"{ratio:.2f}"])
    print(f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}, CuPy {cupy.__version__}")
    print_table(["Call", "Median, µs", "Spread", "Ratio"], rows)


if __name__ == "__main__":
    main()
