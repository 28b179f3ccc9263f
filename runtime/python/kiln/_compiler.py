"""Compiles source text to a library, through a cache on disk.

An entry's name has three digests: of the command and source, of the headers and tools, and of the
library itself. Only the second is slow to find, so it can wait while a new source compiles. An
entry appears by a rename, so processes need no lock, and a damaged one is built again.
"""

import contextlib
import ctypes
import functools
import hashlib
import importlib.util
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar

from . import _core
from ._errors import CompileError, Error
from ._library import Namespace, load_even_if_empty, place_of, reopen_with
from ._templates import Built, open_templates

_Library = TypeVar("_Library")

_PACKAGE = Path(__file__).absolute().parent
_TOOLKIT_VARIABLES = ["CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX", "VIRTUAL_ENV"]


@functools.cache
def _compiler_wheel() -> ModuleType | None:
    if not importlib.util.find_spec("kiln_compiler"):
        return None
    return importlib.import_module("kiln_compiler")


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
        'kiln.compile needs Kiln\'s compiler: install "kiln-cuda[compiler]", put the bin folder of '
        "an installation on PATH, or set KILN_PLUGIN to its libkiln_plugin.so"
    )


def _find_compiler(flags: Sequence[str]) -> tuple[list[str], Path]:
    """The start of the command, and the plugin, which works only in the Clang it was built for."""
    chosen = os.environ.get("KILN_CXX")
    if (wheel := _compiler_wheel()) and not chosen and not os.environ.get("KILN_PLUGIN"):
        # The wheel's linker takes half as long as GNU's.
        return [wheel._CLANG, "-fuse-ld=lld", *wheel._machine_flags(flags)], Path(wheel._PLUGIN)
    plugin, name = _find_plugin(), chosen or "clang++-22"
    if path := shutil.which(name):
        return [os.path.abspath(path)], plugin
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


def compile(source: str, flags: Sequence[str | os.PathLike[str]] = ()) -> Namespace:
    """The kernels of C++ `source`, built for the current GPU after `<kiln/device.hpp>`.

    `flags` go to Clang after `-std=c++20 -O2`. A template that lists no types is built when it is
    called, for the types of that call.
    """
    if isinstance(flags, str):
        raise TypeError("flags is a list, with one string for each word")
    return _Source(source, [os.fspath(each) for each in flags], os.getcwd()).open()


def compile_and_open(
    source: str, flags: Sequence[str], open_library: Callable[[Path], _Library]
) -> _Library:
    """Opens the library before the cache may evict it."""
    return _Source(source, flags, os.getcwd()).compile_and_open("", open_library)


def _open(path: Path) -> Built:
    library = load_even_if_empty(str(path))
    members = {name: library[name] for name in library}
    try:
        first = ctypes.c_char.in_dll(ctypes.CDLL(str(path)), "kiln_open_templates")
    except ValueError:  # The flags may hide it.
        return Built(library, members, [], [])
    listed = json.loads(ctypes.string_at(ctypes.addressof(first)))
    return Built(library, members, listed["templates"], listed["refusals"])


class _Source:
    """All that it takes to build a library or its instances, later or in another process.

    `requests` is the text that asks for instances of the source's templates.
    """

    def __init__(self, text: str, flags: Sequence[str], folder: str) -> None:
        self._text = text.removeprefix("\ufeff")
        self._flags = tuple(flags)
        self._folder = folder if os.path.isdir(folder) else os.getcwd()  # of relative paths
        self._keys: dict[tuple[str, ...], str] = {}  # by command, as each was first found

    def __reduce__(self) -> tuple[Any, ...]:
        return _Source, (self._text, self._flags, self._folder)

    def open(self) -> Namespace:
        built = self.build("")
        templates = open_templates(built, self.build)
        if not built.members and not templates:
            raise Error("the source has no kernels or ufuncs; tag a function [[kiln::kernel]]")
        reopen_with(built.library, self.open)
        if not templates:
            return built.library
        origin, _ = place_of(built.library)
        return Namespace("the compiled source", {**built.members, **templates}, origin)

    def build(self, requests: str) -> Built:
        built = self.compile_and_open(requests, _open)
        if requests:
            reopen_with(built.library, functools.partial(self.open_instances, requests))
        return built

    def open_instances(self, requests: str) -> Namespace:
        return self.build(requests).library

    def compile_and_open(self, requests: str, open_library: Callable[[Path], _Library]) -> _Library:
        chooses_gpu = any(flag.startswith("-fplugin-arg-kiln-arch=") for flag in self._flags)
        if not chooses_gpu and (capability := _core.compute_capability()):
            try:
                # Only code for Hopper alone may use its fastest products.
                exact = "a" if capability == 90 and "kiln/tile.hpp" in self._text else ""
                architecture = f"-fplugin-arg-kiln-arch=sm_{capability}{exact}"
                return self._compile([architecture, *self._flags], requests, open_library)
            except CompileError as error:
                # The driver of a GPU that is newer than the toolkit compiles the default PTX.
                if "does not know that architecture" not in str(error):
                    raise
        return self._compile(self._flags, requests, open_library)

    def _run(self, command: Sequence[str], text: str) -> subprocess.CompletedProcess[bytes]:
        done = subprocess.run(command, input=text.encode(), capture_output=True, cwd=self._folder)
        if done.returncode != 0:
            messages = done.stderr.decode(errors="replace")
            raise CompileError(f"the source does not compile:\n{messages}")
        return done

    def _key(self, command: Sequence[str], plugin: Path) -> str:
        """Covers headers by their text; tools and files among the flags by size and time."""
        # `specialize` may name a macro that the source itself never expands.
        preprocessed = self._run([*command, "-E", "-dD", "-Qunused-arguments"], self._text).stdout
        toolkits = [word.partition("=")[2] for word in command if "-kiln-cuda-path=" in word]
        words = [str(plugin), *command, *(f"{each}/bin/ptxas" for each in toolkits)]
        paths = [os.path.join(self._folder, word) for word in words]
        setting = [
            command,
            [
                (each.st_size, each.st_mtime_ns)
                for each in map(os.stat, filter(os.path.isfile, paths))
            ],
            [os.environ.get(name) for name in _TOOLKIT_VARIABLES],
        ]
        return _digest(ascii(setting).encode() + preprocessed)[:16]

    def _compile(
        self, flags: Sequence[str], requests: str, open_library: Callable[[Path], _Library]
    ) -> _Library:
        compiler, plugin = _find_compiler(flags)
        command = (
            *(*compiler, "-std=c++20", "-O2", "-shared", "-fPIC", f"-fplugin={plugin}"),
            *("-D__KILN_OPEN_TEMPLATES", f"-I{_PACKAGE}/include", "-include", "kiln/device.hpp"),
            *("-x", "c++", "-", "-x", "none", *flags, f"{_PACKAGE}/lib/libkiln.so.1"),
        )
        cache, limit = _cache_folder(), _cache_limit()
        start = _digest(ascii([command, self._text, requests]).encode())[:16]
        for entry in cache.glob(f"{start}*.so"):
            if command not in self._keys:
                self._keys[command] = self._key(command, plugin)
            # Another process may evict it meanwhile.
            with contextlib.suppress(FileNotFoundError):
                prefix = f"{start}{self._keys[command]}-"
                if entry.name.startswith(prefix) and entry.stem == prefix + _digest(
                    entry.read_bytes()
                ):
                    # `load` takes a new time of modification for a new library.
                    os.utime(entry, ns=(time.time_ns(), entry.stat().st_mtime_ns))
                    return open_library(entry)

        with tempfile.TemporaryDirectory(dir=cache) as scratch, ThreadPoolExecutor(1) as beside:
            key = beside.submit(self._key, command, plugin)
            built = Path(scratch, "kernels.so")
            # A backslash may end the source's last line.
            done = self._run([*command, "-o", str(built)], f"{self._text}\n\n{requests}")
            # Or else an instance would be of another program than the rest of its library.
            if self._keys.setdefault(command, key.result()) != key.result():
                raise CompileError("a header or a tool has changed; call kiln.compile again")
            sys.stderr.write(done.stderr.decode(errors="replace"))
            entry = built.replace(cache / f"{start}{key.result()}-{_digest(built.read_bytes())}.so")
        kernels = open_library(entry)
        _evict(cache, limit)
        return kernels
