#!/usr/bin/env python3
"""Measures how a whole program's build grows with its files, and what keeping the IR costs."""

import argparse
import tempfile
from pathlib import Path

from compile_scaling import BENCH, Cost, count_instructions, run
from report import print_table

# Each kernel calls a function of the next file, and that calls one which all have in common.
FILE = """#include <kiln/device.hpp>
float common(float x);
float helper_{next}(float x);
float helper_{n}(float x) {{ return common(x) * {n} + {edit}; }}
[[kiln::kernel]] void kernel_{n}(kiln::view<float> y) {{
  if (const kiln::index_t i = kiln::grid(); i < y.size()) y(i) = helper_{next}(y(i));
}}
"""
MAIN = "float common(float x) { return x * x + 1; }\nint main() {}\n"
SMALL_FILE = """#include <cmath>
#include <vector>
double length(const std::vector<double>& v) {
  double sum = 0;
  for (double x : v) sum += x * x;
  return std::sqrt(sum);
}
"""
TEMPLATE_FILE = """#include <algorithm>
#include <map>
#include <string>
#include <vector>
int tally(std::vector<std::string> words) {
  std::sort(words.begin(), words.end());
  std::map<std::string, std::vector<int>> places;
  for (const std::string& word : words) places[word].push_back(static_cast<int>(word.size()));
  return static_cast<int>(places.size());
}
"""


def build_program(files: int, compiler: list[str], libraries: Path) -> list[str]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)

        def compile_file(stem: str, text: str) -> Cost:
            (folder / f"{stem}.cpp").write_text(text)
            return run([*compiler, "-O2", "-c", f"{stem}.cpp"], folder)

        def source(n: int, edit: int) -> str:
            return FILE.format(n=n, next=(n + 1) % files, edit=edit)

        compiles = [compile_file(f"file_{n}", source(n, 0)) for n in range(files)]
        compiles.append(compile_file("main", MAIN))
        objects = sorted(path.name for path in folder.glob("*.o"))
        link = [compiler[0], f"-B{libraries}/kiln", *objects, f"-L{libraries}", "-lkiln"]
        first = run(link, folder)
        compile_file("file_1", source(1, 1))
        second = run(link, folder)
    times = sum(each.seconds for each in compiles), first.seconds, second.seconds
    return [str(files), *(f"{each:.2f}" for each in times), f"{first.megabytes:.0f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=BENCH.parent / "build")
    libraries = parser.parse_args().build.resolve() / "lib"
    kiln = ["clang++-22", "-std=c++20", f"-I{BENCH.parent}/runtime/include"]
    kiln.append(f"-fplugin={libraries}/libkiln_plugin.so")
    whole = [*kiln, "-fplugin-arg-kiln-whole-program"]

    columns = ["Files", "Compiling, s", "Linking, s", "Linking after an edit, s", "Memory, MiB"]
    print_table(columns, [build_program(files, whole, libraries) for files in (20, 200)])

    # On shared cores, the noise in times is larger than this cost.
    rows = []
    for size, text in [("small", SMALL_FILE), ("of many templates", TEMPLATE_FILE)]:
        for flags in ["-O2", "-O0 -g"]:
            plain, kept = (count_instructions([*c, *flags.split()], text) for c in (kiln, whole))
            rows.append([size, flags, f"{kept / plain - 1:+.1%}"])
    print_table(["File without kernels", "Flags", "Change in instructions"], rows)


if __name__ == "__main__":
    main()
