"""Packs a finished build as two wheels. `scripts/wheels` runs this."""

import argparse
import re
import shutil
import subprocess
import tempfile
import zipfile
from collections.abc import Iterable
from importlib.metadata import files
from pathlib import Path
from typing import Any

import tomllib
from pyproject_metadata import StandardMetadata
from wheel.wheelfile import WheelFile

SOURCE = Path(__file__).resolve().parent.parent
PACKAGES = SOURCE / "runtime/python"

# Debian's packages whose code is in a wheel, linked in or copied by auditwheel.
IN_RUNTIME = ["libboost-context1*-dev", "liblz4-1", "libtbb12", "libzstd1", "nlohmann-json3-dev"]
IN_COMPILER = [*IN_RUNTIME, "libffi8", "libllvm22"]
# LLVM links these for its SMT solver, Windows manifests and interactive tools. With what they need
# in turn, they would be a quarter of the wheel.
UNUSED_BY_CLANG = ["libz3.so.4", "libxml2.so.2", "libedit.so.2"]
# From the oldest that Kiln supports to the one with the fewest known defects.
TOOLKIT_VERSIONS = ">=13.0.88,<=13.5.37"


def run(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def copy(source: Path, target: Path) -> None:
    """Follows links, which a wheel cannot hold."""
    target.parent.mkdir(parents=True, exist_ok=True)
    if source.is_dir():
        shutil.copytree(
            source, target, ignore=shutil.ignore_patterns("__pycache__"), dirs_exist_ok=True
        )
    else:
        shutil.copy(source, target)


def setting(build: Path, name: str) -> str:
    [value] = re.findall(rf"^{name}:\w+=(.*)", (build / "CMakeCache.txt").read_text(), re.M)
    return str(value)


def set_run_path(binary: Path, relative: str) -> None:
    """Unlike RUNPATH, RPATH comes before another LLVM in LD_LIBRARY_PATH."""
    run("patchelf", "--force-rpath", "--set-rpath", f"$ORIGIN/{relative}", binary)


def symbols(library: Path, which: str) -> list[str]:
    return run("nm", "--dynamic", "--just-symbols", which, library).split()


def write_stand_in(compiler: Path, user: Path, name: str, target: Path) -> None:
    """Builds a library that has what `user` takes from the library `name`, and aborts if called."""
    real = Path(run(compiler, f"-print-file-name={name}").strip())
    offered = {symbol.partition("@")[0] for symbol in symbols(real, "--defined-only")}
    code = "#include <stdio.h>\n#include <stdlib.h>\n"
    code += f'static void fail(void) {{ fputs("this Clang lacks {name}\\n", stderr); abort(); }}\n'
    versions: dict[str, str] = {}
    for symbol in symbols(user, "--undefined-only"):
        function, _, version = symbol.partition("@")
        if function in offered:
            code += f"void {function}(void) {{ fail(); }}\n"
            if version:
                versions[version] = versions.get(version, "") + f"{function};"
    with tempfile.TemporaryDirectory() as scratch:
        source, script = Path(scratch, "stand_in.c"), Path(scratch, "versions")
        write(source, code)
        write(script, "".join(f"{each} {{ {names} }};" for each, names in versions.items()))
        flags = ["-Xlinker", f"--version-script={script}"] if versions else []
        run(compiler, "-shared", "-fPIC", "-s", f"-Wl,-soname,{name}", *flags, source, "-o", target)


def stage_llvm(llvm: Path, target: Path) -> None:
    compiler = llvm / "bin/clang"
    for name in ("clang", "clang++", "ld.lld"):
        copy(llvm / "bin" / name, target / "bin" / name)
        set_run_path(target / "bin" / name, "../lib")
    for name in run("patchelf", "--print-needed", compiler).split():
        if name.startswith(("libLLVM", "libclang")):
            copy(llvm / "lib" / name, target / "lib" / name)
    [core] = target.glob("lib/libLLVM*")
    for name in UNUSED_BY_CLANG:
        write_stand_in(compiler, core, name, target / "lib" / name)
    resources = Path(run(compiler, "-print-resource-dir").strip())
    copy(resources / "include", target / "lib/clang" / resources.name / "include")


def replace_links(lib: Path) -> None:
    """Leaves `libkiln` under its soname, and scripts where the other links were."""
    soname = (lib / "libkiln.so").readlink()
    real = (lib / soname).resolve()
    real.replace(lib / soname)
    (lib / "libkiln.so").unlink()
    write(lib / "libkiln.so", f"INPUT({soname})\n")
    for targets in lib.glob("cmake/Kiln/KilnTargets-*.cmake"):
        write(targets, targets.read_text().replace(real.name, soname.name))
    for linker in list(lib.glob("kiln/ld*")):
        linker.unlink()
        write(linker, '#!/bin/bash\nexec -a "$0" "${0%/*}/kiln-link" "$@"\n')
        linker.chmod(0o755)


def stage_compiler(build: Path, stage: Path, data: Path) -> None:
    prefix = stage / "kiln_compiler"
    lib = prefix / "lib"
    run("cmake", "--install", build, "--strip", "--prefix", prefix)
    copy(PACKAGES / "kiln_compiler", prefix)
    replace_links(lib)

    stage_llvm(Path(setting(build, "LLVM_DIR")).resolve().parents[2], lib / "kiln/llvm")
    set_run_path(lib / "libkiln_plugin.so", "kiln/llvm/lib")
    set_run_path(lib / "kiln/kiln-link", "llvm/lib")

    found = data / "share/cmake/Kiln"
    copy(SOURCE / "cmake/KilnWheelConfig.cmake", found / "KilnConfig.cmake")
    copy(build / "KilnConfigVersion.cmake", found / "KilnConfigVersion.cmake")


def stage_runtime(build: Path, stage: Path) -> None:
    run("cmake", "--install", build, "--strip", "--component", "python", "--prefix", stage)
    run("strip", *stage.glob("kiln/lib/libkiln.so*"))
    copy(PACKAGES / "kiln", stage / "kiln")


def licences_of(build: Path, packages: Iterable[str]) -> dict[str, Path]:
    """The notices of Debian's `packages` and of NVTX, and the common texts that they refer to."""
    found = {}
    nvtx = Path(setting(build, "KILN_NVTX_INCLUDE_DIR"), "nvtx3/nvToolsExt.h")
    if nvtx.exists():  # Its notice is at the top of the header.
        found[nvtx.name] = nvtx
    for package in packages:
        notice = max(Path("/usr/share/doc").glob(f"{package}/copyright"))
        found[f"{notice.parent.name}.txt"] = notice
        for text in re.findall(r"/usr/share/common-licenses/[-\w.]*\w", notice.read_text()):
            found[f"common-licenses/{Path(text).name}"] = Path(text)
    return found


def pack(stage: Path, project: dict[str, Any], tag: str, licences: dict[str, Path]) -> Path:
    """Writes a wheel beside `stage`. It is not compressed, since auditwheel unpacks it again."""
    name = f"{project['name'].replace('-', '_')}-{project['version']}"
    info = stage / f"{name}.dist-info"
    metadata = StandardMetadata.from_pyproject({"project": project}, SOURCE)
    write(info / "METADATA", str(metadata.as_rfc822()))
    fields = ["Wheel-Version: 1.0", "Generator: kiln", "Root-Is-Purelib: false", f"Tag: {tag}"]
    write(info / "WHEEL", "\n".join([*fields, ""]))
    if metadata.scripts:
        commands = [f"{command} = {function}" for command, function in metadata.scripts.items()]
        write(info / "entry_points.txt", "\n".join(["[console_scripts]", *commands, ""]))
    for file, source in licences.items():
        copy(source, info / "licenses" / file)
    path = stage.with_name(f"{name}-{tag}.whl")
    with WheelFile(path, "w", zipfile.ZIP_STORED) as wheel:
        wheel.write_files(str(stage))
    return path


def compiler_project(runtime: dict[str, Any]) -> dict[str, Any]:
    return {
        "name": "kiln-cuda-compiler",
        "version": runtime["version"],
        "description": "Clang with Kiln's plugin, for kiln.compile and as the command kiln-c++",
        "requires-python": runtime["requires-python"],
        "dependencies": [f"nvidia-{part}{TOOLKIT_VERSIONS}" for part in ("cuda-nvcc", "nvvm")],
        "scripts": {
            "kiln-c++": "kiln_compiler:_run_compiler",
            "kiln-inspect": "kiln_compiler:_run_inspect",
        },
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("output", type=Path)
    arguments = parser.parse_args()
    build = arguments.build
    project = tomllib.loads((SOURCE / "pyproject.toml").read_text())["project"]
    [nanobind] = filter(lambda file: file.name == "LICENSE", files("nanobind") or [])

    with tempfile.TemporaryDirectory() as scratch:
        runtime, compiler = Path(scratch, "runtime"), Path(scratch, "compiler")
        stage_runtime(build, runtime)
        data = compiler / f"kiln_cuda_compiler-{project['version']}.data/data"
        stage_compiler(build, compiler, data)
        licences = {**licences_of(build, IN_RUNTIME), "nanobind.txt": Path(str(nanobind.locate()))}
        wheels = [
            pack(runtime, project, "cp310-abi3-linux_x86_64", licences),
            pack(
                compiler,
                compiler_project(project),
                "py3-none-linux_x86_64",
                licences_of(build, IN_COMPILER),
            ),
        ]
        run("auditwheel", "repair", "--wheel-dir", arguments.output, *wheels)


if __name__ == "__main__":
    main()
