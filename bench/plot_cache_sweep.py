#!/usr/bin/env python3
"""Draws the cache_sweep results of kiln_bench as an SVG heat map, on standard output."""

import argparse
import json
from html import escape

CELL_WIDTH, CELL_HEIGHT, MARGIN = 62, 22, 96
BASELINE = "none"
PATTERNS = {"in_order": "Table read in order", "random": "Table read at random"}
# The change in time that gets the full colour.
FULL_SCALE = 0.25


def text(x: float, y: float, content: str, style: str = 'text-anchor="middle"') -> str:
    return f'<text x="{x}" y="{y + 15}" {style}>{escape(content)}</text>'


def cell(x: int, y: int, change: float, label: str) -> str:
    colour = "#2f8fd8" if change < 0 else "#e0603c"
    opacity = min(abs(change) / FULL_SCALE, 1)
    size = f'width="{CELL_WIDTH - 2}" height="{CELL_HEIGHT - 2}"'
    box = f'<rect x="{x + 1}" y="{y + 1}" {size} fill="{colour}" opacity="{opacity:.2f}"/>'
    return box + text(x + CELL_WIDTH / 2, y, label)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=argparse.FileType(), help="written by --benchmark_out")
    results = json.load(parser.parse_args().results)

    times: dict[tuple[str, str, str], float] = {}
    for entry in results["benchmarks"]:
        if entry["run_name"].startswith("cache_sweep/") and entry.get("aggregate_name") == "median":
            pattern, size, operator = entry["run_name"].split("/")[1:4]
            times[pattern, size, operator] = entry["real_time"]
    if not times:
        parser.error("the file has no results of cache_sweep")
    patterns, sizes, operators = (list(dict.fromkeys(axis)) for axis in zip(*times, strict=True))
    columns = {size: MARGIN + CELL_WIDTH * position for position, size in enumerate(sizes)}

    title = f"Change in time from an operator on the streams; {results['context']['card']}"
    parts = [text(8, 4, title, 'font-weight="bold"')]
    y = 0
    for pattern in patterns:
        y += 2 * CELL_HEIGHT
        parts.append(text(8, y, PATTERNS[pattern], 'font-weight="bold"'))
        y += CELL_HEIGHT
        parts += [cell(x, y, 0, f"{size} MiB") for size, x in columns.items()]
        for operator in operators:
            y += CELL_HEIGHT
            parts.append(text(8, y, f"{operator}, ms" if operator == BASELINE else operator, ""))
            for size, x in columns.items():
                time = times[pattern, size, operator]
                change = time / times[pattern, size, BASELINE] - 1
                label = f"{time:.3f}" if operator == BASELINE else f"{round(100 * change):+d}%"
                parts.append(cell(x, y, change, label))

    extent = f'width="{MARGIN + CELL_WIDTH * len(sizes) + 8}" height="{y + CELL_HEIGHT + 8}"'
    print(
        f'<svg xmlns="http://www.w3.org/2000/svg" {extent} font-family="sans-serif" font-size="13">'
    )
    print(f'<rect {extent} fill="white"/>', *parts, "</svg>", sep="\n")


if __name__ == "__main__":
    main()
