"""Compiles source text to a library, through a cache on disk.

An entry's name has two digests: of all that went into the library, and of the library itself. It
appears by a rename, so processes need no lock, and a damaged one is built again.
"""

import contextlib
import functools
import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

from . import _core
from ._errors import CompileError
from ._library import Namespace, load

_Library = TypeVar("_Library")

_PACKAGE = Path(__file__).absolute().parent
_TOOLKIT_VARIABLES = ["CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX", "VIRTUAL_ENV"]


def _find_plugin() -> Path:
    if given := os.environ.get("KILN_PLUGIN"):
        if not os.path.isfile(given):
            raise CompileError(f"KILN_PLUGIN is '{given}', which is not a file")
        return Path(given).absolute()
    if tool := shutil.which("kiln-inspect"):
        prefix = Path(tool).resolve().parent.parent
        for folder in ("lib", "lib64", "lib/*-linux-gnu"):
            for plugin in prefix.glob(f"{folder}/libkiln_plugin.so"):
                return plugin
    raise CompileError(
        "kiln.compile needs Kiln's plugin: put the bin folder of an installation on PATH, or set "
        "KILN_PLUGIN to its libkiln_plugin.so"
    )


def _find_compiler() -> str:
    name = os.environ.get("KILN_CXX") or "clang++-22"
    if path := shutil.which(name):
        return path
    raise CompileError(f"kiln.compile cannot find '{name}'; set KILN_CXX to the path of Clang 22")


@functools.cache
def _folder_of_this_process() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="kiln-")


def _cache_folder() -> Path:
    if os.environ.get("KILN_CACHE_DIR") == "":
        return Path(_folder_of_this_process().name)
    base = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
    folder = Path(os.environ.get("KILN_CACHE_DIR") or Path(base, "kiln")).absolute() / "python"
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    status = folder.stat()
    if status.st_uid != os.geteuid() or status.st_mode & 0o022:
        raise CompileError(
            f"other users can put code into the cache '{folder}'; set KILN_CACHE_DIR to a folder "
            "of your own"
        )
    return folder


def _cache_limit() -> int:
    digits = os.environ.get("KILN_CACHE_MIB") or "1024"
    if not digits.isdecimal():
        raise CompileError(
            f"KILN_CACHE_MIB is '{digits}', which is not a whole number of mebibytes"
        )
    return int(digits) << 20


def _evict(cache: Path, limit: int) -> None:
    """Removes the libraries that were used longest ago. Those that are loaded go on working."""
    entries = []
    for entry in cache.glob("-".join(["[0-9a-f]" * 32] * 2) + ".so"):
        with contextlib.suppress(FileNotFoundError):
            status = entry.stat()
            entries.append((status.st_atime_ns, status.st_size, entry))
    for _, size, entry in sorted(entries, reverse=True):
        limit -= size
        if limit < 0:
            entry.unlink(missing_ok=True)


def _digest(contents: bytes) -> str:
    return hashlib.sha256(contents).hexdigest()[:32]


def _run(command: Sequence[str], source: str) -> subprocess.CompletedProcess[bytes]:
    done = subprocess.run(command, input=source.encode(), capture_output=True)
    if done.returncode != 0:
        raise CompileError(f"the source does not compile:\n{done.stderr.decode(errors='replace')}")
    return done


def _key(command: Sequence[str], plugin: Path, source: str) -> str:
    """Covers included headers by their text; tools and files among the flags by size and time."""
    preprocessed = _run([*command, "-E", "-Qunused-arguments"], source).stdout
    files = [os.stat(word) for word in [str(plugin), *command] if os.path.isfile(word)]
    setting = [
        command,
        [(status.st_size, status.st_mtime_ns) for status in files],
        [os.environ.get(name) for name in _TOOLKIT_VARIABLES],
    ]
    return _digest(ascii(setting).encode() + preprocessed)


def compile(source: str, flags: Sequence[str] = ()) -> Namespace:
    """The kernels of C++ `source`, built for the current GPU after `<kiln/device.hpp>`.

    `flags` go to Clang after `-std=c++20 -O2`.
    """
    if isinstance(flags, str):
        raise TypeError("flags is a list, with one string for each word")
    return compile_and_open(source, flags, load)


def compile_and_open(
    source: str, flags: Sequence[str], open_library: Callable[[Path], _Library]
) -> _Library:
    """Opens the library before the cache may evict it."""
    chooses_gpu = any(flag.startswith("-fplugin-arg-kiln-arch=") for flag in flags)
    if not chooses_gpu and (capability := _core.compute_capability()):
        try:
            return _compile(
                source, [f"-fplugin-arg-kiln-arch=sm_{capability}", *flags], open_library
            )
        except CompileError as error:
            # The driver of a GPU that is newer than the toolkit compiles the default PTX.
            if "does not know that architecture" not in str(error):
                raise
    return _compile(source, flags, open_library)


def _compile(
    source: str, flags: Sequence[str], open_library: Callable[[Path], _Library]
) -> _Library:
    plugin = _find_plugin()
    command = [_find_compiler(), "-std=c++20", "-O2", "-shared", "-fPIC", f"-fplugin={plugin}"]
    command += [f"-I{_PACKAGE}/include", "-include", "kiln/device.hpp"]
    command += ["-x", "c++", "-", "-x", "none", *flags, f"{_PACKAGE}/lib/libkiln.so.1"]
    source = source.removeprefix("\ufeff")

    cache, limit = _cache_folder(), _cache_limit()
    key = _key(command, plugin, source)
    for entry in cache.glob(f"{key}-*.so"):
        # Another process may evict it meanwhile.
        with contextlib.suppress(FileNotFoundError):
            if entry.stem == f"{key}-{_digest(entry.read_bytes())}":
                # `load` takes a new time of modification for a new library.
                os.utime(entry, ns=(time.time_ns(), entry.stat().st_mtime_ns))
                return open_library(entry)

    with tempfile.TemporaryDirectory(dir=cache) as scratch:
        built = Path(scratch, "kernels.so")
        warnings = _run([*command, "-o", str(built)], source).stderr
        sys.stderr.write(warnings.decode(errors="replace"))
        entry = built.replace(cache / f"{key}-{_digest(built.read_bytes())}.so")
    kernels = open_library(entry)
    _evict(cache, limit)
    return kernels
