#!/usr/bin/env python3
"""Times Kiln and nvcc in turn on compile_time/ and the second suite. Needs no GPU."""

import argparse
import resource
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from report import print_table

BENCH = Path(__file__).resolve().parent


def processor_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(command: list[str]) -> tuple[float, float]:
    """Seconds on the clock, and on the processor."""
    with tempfile.TemporaryDirectory() as folder:
        clock, processor = time.perf_counter(), processor_seconds()
        subprocess.run([*command, "-o", f"{folder}/output"], check=True)
        return time.perf_counter() - clock, processor_seconds() - processor


def cell(samples: tuple[float, ...]) -> str:
    low, median, high = statistics.quantiles(samples, n=4)
    return f"{median:.3f} ± {(high - low) / median:.0%}"


def take_turns(commands: list[list[str]], runs: int) -> list[tuple[float, ...]]:
    """For each command, its samples on the clock and then those on the processor."""
    # The first round warms the file cache.
    rounds = [[time for each in commands for time in measure(each)] for _ in range(runs + 1)][1:]
    return list(zip(*rounds, strict=True))


def compare(name: str, kiln: list[str], nvcc: list[str], runs: int) -> list[list[str]]:
    columns = take_turns([kiln, nvcc], runs)
    rows = []
    for timer, ours, theirs in zip(["clock", "processor"], columns[:2], columns[2:], strict=True):
        ratio = statistics.median(theirs) / statistics.median(ours)
        rows.append([name, timer, cell(ours), cell(theirs), f"{ratio:.1f}"])
    return rows


def print_second_suite(kiln: list[str], nvcc: list[str], runs: int) -> None:
    rows, ratios = [], []
    for file in sorted(BENCH.glob("second/kernels/*.cu")):
        on_pointers = [*kiln, "-c", "-x", "c++", str(file)]
        commands = [on_pointers, [*on_pointers, "-DON_VIEWS"], [*nvcc, "-c", str(file)]]
        clocks = take_turns(commands, runs)[::2]
        ratios.append([statistics.median(clocks[2]) / statistics.median(c) for c in clocks[:2]])
        rows.append([file.stem, *map(cell, clocks), *(f"{each:.2f}" for each in ratios[-1])])
    means = (f"**{statistics.geometric_mean(each):.2f}**" for each in zip(*ratios, strict=True))
    rows.append(["**geometric mean**", "", "", "", *means])
    heads = ["File", "Pointers, s", "Views, s", "nvcc, s"]
    print_table([*heads, "Times faster, pointers", "Times faster, views"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=BENCH.parent / "build")
    parser.add_argument("--arch", default="sm_90")
    parser.add_argument("--runs", type=int, default=9)
    arguments = parser.parse_args()
    if arguments.runs < 2:
        parser.error("a spread needs two runs or more")

    lib = arguments.build / "lib"
    kiln = ["clang++-22", "-std=c++20", "-O3", f"-I{BENCH.parent}/runtime/include"]
    kiln += [f"-fplugin={lib}/libkiln_plugin.so", f"-fplugin-arg-kiln-arch={arguments.arch}"]
    nvcc = ["nvcc", "-std=c++20", "-O3", f"-arch={arguments.arch}"]

    rows = []
    for name, stem, kiln_flags, nvcc_flags in [
        ("one kernel, compiled", "kernel", ["-c"], ["-c"]),
        ("small program, compiled", "program", ["-c"], ["-c"]),
        ("small program, compiled and linked", "program", [f"-L{lib}", "-lkiln"], []),
        ("a sort, a scan and a selection, compiled", "algorithms", ["-c"], ["-c"]),
    ]:
        file = BENCH / "compile_time" / stem
        commands = [*kiln, f"{file}.cpp", *kiln_flags], [*nvcc, f"{file}.cu", *nvcc_flags]
        rows += compare(name, *commands, arguments.runs)
    print_table(["Work", "Timer", "Kiln, s", "nvcc, s", "Times faster"], rows)
    print_second_suite(kiln, nvcc, arguments.runs)


if __name__ == "__main__":
    main()
