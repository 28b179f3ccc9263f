#!/usr/bin/env python3
"""Times a launch with three small PyTorch tensors against torch.add, in turns. Needs a GPU."""

import argparse
import statistics
import time
import timeit
from pathlib import Path

import kiln
import torch
from report import print_table

CALLS = [
    "torch.add(a, b, out=c)",
    "torch.add(a, b)",
    "kernels.add[4, 256](a, b, c)",
    "kernels.add.forall(1024)(a, b, c)",
]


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
    kernels.add[4, 256](a, b, c)
    if not torch.equal(c, a + b):
        raise SystemExit("the kernel's result is wrong")

    names = {"torch": torch, "kernels": kernels, "a": a, "b": b, "c": c}
    timers = [timeit.Timer(call, globals=names) for call in CALLS]
    # The first round warms up.
    rounds = [
        [microseconds(timer, options.calls) for timer in timers] for _ in range(options.rounds + 1)
    ][1:]
    quartiles = [statistics.quantiles(samples, n=4) for samples in zip(*rounds, strict=True)]
    print(f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}")
    print_table(
        ["Call", "Median, µs", "Spread", "Ratio"],
        [
            [
                call,
                f"{median:.2f}",
                f"{(high - low) / median:.0%}",
                f"{median / quartiles[0][1]:.2f}",
            ]
            for call, (low, median, high) in zip(CALLS, quartiles, strict=True)
        ],
    )


if __name__ == "__main__":
    main()
