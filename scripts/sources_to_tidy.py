"""Chooses the sources on which clang-tidy sees all of some files. `scripts/lint` runs this.

The arguments are those files. Standard input lists the sources that clang-tidy can check, and
standard output gets the chosen ones; each name ends with a null character.
"""

import functools
import os
import re
import sys
from pathlib import Path

INCLUDE_FOLDERS = [*map(Path, [".", "runtime", "runtime/include", "test", "test/support", "bench"])]
DIRECTIVE = re.compile(rb'^[ \t]*#[ \t]*(if|endif|include[ \t]*[<"]([^>"]+))', re.M)


@functools.cache
def includes(file: Path, conditional: bool) -> frozenset[Path]:
    """The project's files that `file` includes. Without `conditional`, none under an #if."""
    found = set()
    depth = 0
    for directive, name in DIRECTIVE.findall(file.read_bytes()):
        depth += (directive == b"if") - (directive == b"endif")
        if name and (conditional or depth == 0):
            places = (folder / os.fsdecode(name) for folder in [file.parent, *INCLUDE_FOLDERS])
            if header := next(filter(Path.is_file, places), None):
                found.add(Path(os.path.normpath(header)))
    return frozenset(found)


@functools.cache
def reach(source: Path, conditional: bool) -> frozenset[Path]:
    found = {source}
    waiting = [source]
    while waiting:
        new = includes(waiting.pop(), conditional) - found
        found |= new
        waiting += new
    return frozenset(found)


def choose(wanted: list[Path], sources: list[Path]) -> set[Path]:
    chosen = set(wanted) & set(sources)
    for header in sorted(set(wanted) - chosen):
        # An include under an #if counts only for a header that has no other.
        conditional = not any(header in reach(source, False) for source in sources)
        users = [source for source in sources if header in reach(source, conditional)]
        if users and chosen.isdisjoint(users):
            # The nearest user is the likeliest to instantiate the header's templates.
            named = [user for user in users if user.stem == header.stem]
            direct = [user for user in users if header in includes(user, conditional)]
            chosen.add((named or direct or users)[0])
    return chosen


if __name__ == "__main__":
    listed = [Path(os.fsdecode(name)) for name in sys.stdin.buffer.read().split(b"\0") if name]
    for each in sorted(choose([Path(word) for word in sys.argv[1:]], listed)):
        sys.stdout.buffer.write(bytes(each) + b"\0")
