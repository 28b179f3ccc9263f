#!/usr/bin/env python3
"""Measures how compiling grows with the number of kernels, and what one costs a large host file."""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from report import print_table

BENCH = Path(__file__).resolve().parent

# The kinds alternate: plain, with a barrier and shared memory, and able to fail.
KERNELS = [
    """[[kiln::kernel]] void scale_{n}(float a, kiln::view<const float> x, kiln::view<float> y) {{
  const kiln::index_t i = kiln::grid();
  if (i < y.size()) y(i) += blend(a, x(i)) * {n};
}}""",
    """[[kiln::kernel]] void reverse_{n}(kiln::view<float> y) {{
  [[kiln::shared]] static float tile[64];
  const kiln::index_t t = kiln::thread_idx().x;
  tile[t] = blend(y(kiln::grid()), {n});
  kiln::syncthreads();
  y(kiln::grid()) = tile[63 - t];
}}""",
    """[[kiln::kernel]] void root_{n}(kiln::view<float> y) {{
  assert(kiln::grid() < y.size());
  y(kiln::grid()) = __builtin_sqrtf(y(kiln::grid()) + {n});
}}""",
]
PRELUDE = """#include <kiln/device.hpp>
#include <cassert>
inline float blend(float a, float b) { return a * b + 1; }
"""
HOST_PRELUDE = "".join(
    f"#include <{name}>\n" for name in ["algorithm", "map", "regex", "string", "vector"]
)
HOST_FUNCTION = """struct record_{n} {{ std::string name; int rank; }};
int tally_{n}(std::vector<record_{n}> records, const std::regex& pattern) {{
  std::ranges::sort(records, {{}}, &record_{n}::rank);
  std::map<std::string, record_{n}> found;
  for (const auto& each : records)
    if (std::regex_search(each.name, pattern)) found[each.name] = each;
  return static_cast<int>(found.size()) + {n};
}}"""


class Cost(NamedTuple):
    seconds: float  # of the processor, with ptxas
    megabytes: float  # of the largest process


def run(command: list[str], folder: Path) -> Cost:
    process = subprocess.Popen(command, cwd=folder)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode != 0:
        sys.exit("the compiler failed")
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def measure(command: list[str], source: str) -> Cost:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "file.cpp").write_text(source)
        return run([*command, "-c", "file.cpp"], Path(folder))


def measure_in_turn(jobs: list[tuple[list[str], str]], runs: int) -> list[Cost]:
    """Each job's quickest run, since other work on the machine only ever adds time."""
    rounds = [[measure(*job) for job in jobs] for _ in range(runs)]
    return [min(costs) for costs in zip(*rounds, strict=True)]


def count_instructions(command: list[str], source: str) -> int:
    """Of all processes. Unlike time, this does not depend on the machine's other work."""
    with tempfile.TemporaryDirectory() as folder:
        valgrind = ["valgrind", "--tool=cachegrind", "--cache-sim=no", "--trace-children=yes"]
        files = [f"--cachegrind-out-file={folder}/counts.%p", "--log-file=log.%p"]
        measure([*valgrind, *files, *command], source)
        reports = [path.read_text() for path in Path(folder).glob("counts.*")]
    return sum(int(report.rpartition("summary:")[2]) for report in reports)


def many_kernels(count: int) -> str:
    return PRELUDE + "\n".join(KERNELS[n % len(KERNELS)].format(n=n) for n in range(count))


def host_file() -> str:
    functions = "\n".join(HOST_FUNCTION.format(n=n) for n in range(12))
    return f"{HOST_PRELUDE}{functions}\n{PRELUDE}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=BENCH.parent / "build")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument(
        "--instructions", action="store_true", help="also count the host file's, with Valgrind"
    )
    arguments = parser.parse_args()
    if arguments.runs < 1:
        parser.error("--runs is one or more")

    clang = ["clang++-22", "-std=c++20", f"-I{BENCH.parent}/runtime/include"]
    kiln = [*clang, f"-fplugin={arguments.build.resolve()}/lib/libkiln_plugin.so"]

    rows = []
    counts = [100, 300, 1000]
    jobs = [([*kiln, "-O2"], many_kernels(count)) for count in counts]
    for count, cost in zip(counts, measure_in_turn(jobs, arguments.runs), strict=True):
        each = f"{1000 * cost.seconds / count:.1f}"
        rows.append([str(count), f"{cost.seconds:.2f}", each, f"{cost.megabytes:.0f}"])
    print_table(["Kernels", "Processor, s", "A kernel, ms", "Memory, MiB"], rows)

    rows = []
    for flags in ["-O2", "-O0", "-O0 -g"]:
        jobs = [
            ([*clang, *flags.split()], host_file()),
            ([*kiln, *flags.split()], host_file() + KERNELS[0].format(n=2)),
        ]
        plain, ours = measure_in_turn(jobs, arguments.runs)
        more = f"{ours.seconds / plain.seconds - 1:+.1%}"
        rows.append([flags, f"{plain.seconds:.2f}", f"{ours.seconds:.2f}", more])
        if arguments.instructions:
            before, after = (count_instructions(*job) for job in jobs)
            rows[-1].append(f"{after / before - 1:+.1%}")
    columns = ["Large host file", "No plugin, s", "With one kernel, s", "Change"]
    print_table(columns + (["Change in instructions"] if arguments.instructions else []), rows)


if __name__ == "__main__":
    main()
