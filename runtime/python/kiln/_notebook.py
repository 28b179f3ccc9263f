"""The cell magic `%%kiln`, for IPython and Jupyter."""

import shlex
from typing import Any

from ._compiler import compile


def load_ipython_extension(shell: Any) -> None:
    """`%load_ext kiln` calls this."""

    def kiln(line: str, cell: str) -> None:
        """%%kiln [NAME] [FLAG...]

        Compiles the cell with kiln.compile, and defines its kernels, ufuncs and namespaces as
        variables. With NAME, defines only that, as the library. Each FLAG goes to Clang.
        """
        flags = shlex.split(line)
        name = flags.pop(0) if flags and flags[0].isidentifier() else None
        # In the cell, the source starts on the second line.
        library = compile(f"\n{cell}", flags)
        outermost = {member.partition("::")[0] for member in library}
        shell.push({name: library} if name else {each: vars(library)[each] for each in outermost})

    shell.register_magic_function(kiln, "cell")
