"""Checks that in each `each_operator` kernel, every operator moves its element exactly twice."""

import re
import sys
from collections import Counter
from pathlib import Path

OPERATORS = ["ld.ca", "ld.cg", "ld.cs", "ld.lu", "ld.cv", "st.wb", "st.cg", "st.cs", "st.wt"]
# Mangled element types, with their sizes and the instructions that one element takes.
ELEMENTS = {
    **dict.fromkeys(["a", "h", "b"], (1, 1)),
    **dict.fromkeys(["s", "t", "N4kiln7float16E", "N4kiln8bfloat16E"], (2, 1)),
    **dict.fromkeys(["i", "j", "f"], (4, 1)),
    **dict.fromkeys(["l", "m", "d"], (8, 1)),
    **dict.fromkeys(["n", "o", "N4kiln3vecIfLi4EEE"], (16, 1)),
    "St7complexIfE": (8, 2),
    "St7complexIdE": (16, 2),
    "11three_bytes": (3, 3),
    "8particle": (24, 3),
}

[path] = Path(sys.argv[1]).glob("*.ptx")
kernels = path.read_text().split(".entry ")
for element, (size, most) in ELEMENTS.items():
    bodies = [body for body in kernels if body.startswith(f"_Z13each_operatorI{element}Ev")]
    assert bodies, element
    for body in bodies:
        moved, instructions = Counter(), Counter()
        for kind, how, lanes, bits in re.findall(
            r"(ld|st)\.global\.(\w\w)(?:\.nc)?(?:\.v(\d))?\.b(\d+)", body
        ):
            if f"{kind}.{how}" in OPERATORS:
                moved[f"{kind}.{how}"] += int(lanes or 1) * int(bits) // 8
                instructions[f"{kind}.{how}"] += 1
        assert moved == dict.fromkeys(OPERATORS, 2 * size), (element, moved)
        assert max(instructions.values()) <= 2 * most, (element, instructions)
