"""Compiles each `cpp` block of the documentation, by the rule in docs/testing.md.

Usage: compile_samples.py CHECKOUT PCH COMPILER [FLAG...]
"""

import re
import subprocess
import sys
from pathlib import Path

checkout, pch, *compiler = sys.argv[1:]
root = Path(checkout)
header = root / "runtime/include/kiln/kiln.hpp"
subprocess.run([*compiler, "-x", "c++-header", header, "-o", pch], check=True)


def errors_in(code):
    command = [*compiler, "-include-pch", pch, "-fsyntax-only", "-w", "-x", "c++", "-"]
    result = subprocess.run(command, input=code, capture_output=True, text=True)
    return f"{result.stderr}[exit status {result.returncode}]" if result.returncode else ""


samples = failures = 0
for page in [*root.glob("README.md"), *sorted(root.glob("docs/*.md"))]:
    text = page.read_text()
    last_whole = ""
    for block in re.finditer(r"^ *```cpp\n(.*?)^ *```", text, re.MULTILINE | re.DOTALL):
        samples += 1
        line = text.count("\n", 0, block.start(1)) + 1
        code = f'#line {line} "{page.name}"\n{block[1]}'
        if not (as_file := errors_in(code)):
            last_whole = code
        elif as_body := errors_in(f"{last_whole}void fragment() {{\n{code}}}"):
            failures += 1
            print(f"{page.name}:{line}, as a file:\n{as_file}\nand as a fragment:\n{as_body}\n")

print(f"{failures} of {samples} samples do not compile")
sys.exit(failures > 0 or samples == 0)
