#!/usr/bin/env python3
"""Times `kiln.compile` and the first launch of a small kernel, with the cache empty and filled."""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time

from report import print_table

BODY = """[[kiln::kernel]] void axpy(T a, kiln::view<const T> x, kiln::view<T> y) {
  if (const kiln::index_t i = kiln::grid(); i < y.size())
    y(i) += a * x(i);
}"""
SOURCES = {"kernel": f"using T = float;\n{BODY}", "template": f"template <class T>\n{BODY}"}


def measure(source: str) -> float:
    """From the text to the result. The process has imported Kiln and started the device."""
    import kiln
    import numpy as np

    x, y = kiln.to_device(np.ones(1000, "f4")), kiln.zeros(1000, "f4")
    kiln.synchronize()
    start = time.perf_counter()
    kiln.compile(source).axpy.forall(1000)(2.0, x, y)
    kiln.synchronize()
    seconds = time.perf_counter() - start
    assert (y.copy_to_host() == 2).all()
    return seconds


def in_new_process(name: str, cache: str) -> float:
    command = [sys.executable, __file__, "--measure", name]
    return float(subprocess.check_output(command, env={**os.environ, "KILN_CACHE_DIR": cache}))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--measure", choices=SOURCES, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.measure:
        print(measure(SOURCES[arguments.measure]))
        return

    rows = []
    for name in SOURCES:
        rounds = []
        for _ in range(arguments.rounds):
            with tempfile.TemporaryDirectory() as cache:
                rounds.append((in_new_process(name, cache), in_new_process(name, cache)))
        rows.append(
            [name, *(f"{statistics.median(each):.3f}" for each in zip(*rounds, strict=True))]
        )
    print_table(["Source", "Compiled, s", "Cached, s"], rows)


if __name__ == "__main__":
    main()
