"""Clang and an installation of Kiln, in a wheel. This package is that installation's prefix.

Every run of `kiln-c++` imports it, so it imports little itself.
"""

import os
import shutil
import subprocess
import sys
from collections.abc import Sequence

_PREFIX = os.path.dirname(os.path.abspath(__file__))
_CLANG = f"{_PREFIX}/lib/kiln/llvm/bin/clang++"
_PLUGIN = f"{_PREFIX}/lib/libkiln_plugin.so"
# Outputs that cannot take a shared library.
_WITHOUT_LIBRARY = {"-r", "-static", "-static-pie", "c++-header", "-xc++-header"}


def _toolkit() -> str | None:
    parts = ["bin/ptxas", "bin/fatbinary", "nvvm/libdevice"]
    for packages in [os.path.dirname(_PREFIX), *sys.path]:
        root = os.path.abspath(os.path.join(packages, "nvidia/cu13"))
        if all(os.path.exists(f"{root}/{part}") for part in parts):
            return root
    return None


def _gcc_folder() -> str | None:
    """Left to itself, Clang takes the newest GCC under /usr, even one without the C++ library."""
    if not (gcc := shutil.which("g++")):
        return None
    answer = subprocess.run([gcc, "-print-file-name=crtbegin.o"], capture_output=True).stdout
    return os.path.dirname(os.fsdecode(answer))


def _machine_flags(given: Sequence[str]) -> list[str]:
    """The flags that depend on where things are installed. Those `given` come after them."""
    flags = []
    if toolkit := _toolkit():
        flags.append(f"-fplugin-arg-kiln-cuda-path={toolkit}")
    choices = ("--gcc-", "--sysroot", "--target", "-target")
    if not any(flag.startswith(choices) for flag in given) and (gcc := _gcc_folder()):
        flags.append(f"--gcc-install-dir={gcc}")
    return ["--start-no-unused-arguments", *flags, "--end-no-unused-arguments"]


def _run_compiler() -> None:
    given = sys.argv[1:]
    if given == ["--print-kiln-prefix"]:
        print(_PREFIX)
        return
    parts = ["compile", "link"] if _WITHOUT_LIBRARY.isdisjoint(given) else ["compile"]
    configs = [f"--config={_PREFIX}/{part}.cfg" for part in parts]
    os.execv(_CLANG, [_CLANG, *configs, *_machine_flags(given), *given])


def _run_inspect() -> None:
    os.execv(f"{_PREFIX}/bin/kiln-inspect", sys.argv)
