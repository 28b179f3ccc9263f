#!/usr/bin/env python3
"""Turns the JSON results of kiln_bench into Markdown tables. Fails if a benchmark did."""

import argparse
import json
import sys
from collections import defaultdict
from typing import Any

SIDES = ["kiln", "plain", "tuned"]
BARE_LAUNCH = "cuLaunchKernel"

# A benchmark's statistics by name, such as "median".
Statistics = dict[str, dict[str, Any]]


def print_table(heading: list[str], rows: list[list[str]]) -> None:
    print()
    for row in [heading, ["---"] * len(heading), *rows]:
        print("|", " | ".join(row), "|")


def time_cell(side: Statistics | None) -> str:
    if not side:
        return ""
    median, spread = side["median"], side["spread"]
    return f"{median['real_time']:.3f} ± {spread['real_time']:.1%} ({median['label']})"


def speed_cell(kiln: Statistics | None, rival: Statistics | None) -> str:
    if not kiln or not rival:
        return ""
    return f"{rival['median']['real_time'] / kiln['median']['real_time']:.2f}"


def print_kernels(kernels: dict[str, dict[str, Statistics]]) -> None:
    rows = []
    for name, sides in kernels.items():
        kiln, *rivals = (sides.get(side) for side in SIDES)
        times = [time_cell(side) for side in [kiln, *rivals]]
        rows.append([name, *times, *(speed_cell(kiln, rival) for rival in rivals)])
    heading = ["Kernel, ms (block)", "Kiln", "nvcc plain", "nvcc tuned"]
    print_table([*heading, "Speed against plain", "Against tuned"], rows)


def print_launches(launch: Statistics) -> None:
    median = launch["median"]
    rows = []
    for counter in median:
        way, _, unit = counter.partition("/")
        if unit == "microseconds":
            time = f"{median[counter]:.2f} ± {launch['spread'][counter]:.1%}"
            ratio = median[counter] / median[f"{BARE_LAUNCH}/{unit}"]
            allocations = launch["mean"][f"{way}/allocations"]
            rows.append([way, time, f"{ratio:.2f}", f"{allocations:.3g}"])
    print_table(["Launch", "µs", f"Time against {BARE_LAUNCH}", "Heap allocations"], rows)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=argparse.FileType(), help="written by --benchmark_out")
    results = json.load(parser.parse_args().results)

    kernels: dict[str, dict[str, Statistics]] = defaultdict(lambda: defaultdict(dict))
    launch: Statistics = {}
    errors = {}
    for entry in results["benchmarks"]:
        name, side = entry["run_name"].split("/")[:2]
        if entry.get("error_occurred"):
            errors[f"{name}/{side}"] = entry["error_message"]
        elif entry["run_type"] == "aggregate" and name != "cache_sweep":  # that one is plotted
            statistics = launch if name == "launch" else kernels[name][side]
            statistics[entry["aggregate_name"]] = entry

    context = results["context"]
    print(f"{context['card']}; Kiln's build type: {context['kiln_build_type']}.")
    print("Medians ± the interquartile range.")
    if kernels:
        print_kernels(kernels)
    if launch:
        print_launches(launch)
    for name, message in errors.items():
        print(f"FAILED {name}: {message}")
    return 1 if errors else 0


if __name__ == "__main__":
    sys.exit(main())
