"""A compiler launcher that spares a fetched Kiln the minutes of compiling it again.

An object of the checkout's own build stands in if the fetched source would be compiled with the
same language, macros and include paths. If not, Kiln builds differently inside another project,
and that is an error. ccache cannot do this, as the paths of the two builds differ.

Usage: reuse_object.py CHECKOUT BUILD COMPILER [ARGUMENT...]
"""

import json
import os
import shlex
import sys

checkout, build, *command = sys.argv[1:]
fetched = {"_deps/kiln-src": checkout, "_deps/kiln-build": build}
output = command[command.index("-o") + 1]
if not output.startswith("_deps/kiln-build/"):
    os.execv(command[0], command)


def decisive(words):
    return [w for w in words if w.startswith(("-std", "-D", "-I", "/")) and w != "-DNDEBUG"][1:]


def in_checkout(word):
    for there, here in fetched.items():
        word = word.replace(os.path.abspath(there), here)
    # CMake names a precompiled header after the C compiler, which here is the default one.
    return word.replace(".hxx.gch", ".hxx.pch")


original = os.path.relpath(in_checkout(os.path.abspath(output)), build)
with open(f"{build}/compile_commands.json") as file:
    (entry,) = (e["command"] for e in json.load(file) if f" -o {original} " in e["command"])
expected, actual = decisive(shlex.split(entry)), decisive(map(in_checkout, command))
if actual != expected:
    sys.exit(f"{original} is compiled with\n  {actual}\nand not with\n  {expected}")
os.symlink(f"{build}/{original}", output)
