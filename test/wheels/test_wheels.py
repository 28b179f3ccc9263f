"""The wheels in KILN_WHEELS, in a new environment whose PATH has only Python and g++."""

import base64
import importlib.util
import json
import os
import re
import shutil
import subprocess
import sys
import venv
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
INPUTS = ROOT / "test/wheels/Inputs"
FOR_NOTEBOOK = ["ipykernel==7.4.0", "matplotlib==3.11.2", "nbclient==0.11.0"]
# What every manylinux system has.
SYSTEM_LIBRARY = re.compile(r"lib(c|dl|gcc_s|m|pthread|stdc\+\+|z)\.so")

pytestmark = pytest.mark.skipif("KILN_WHEELS" not in os.environ, reason="needs scripts/wheels")


class Environment:
    def __init__(self, folder):
        self.folder = folder
        self.prefix = folder / "the café's env"
        venv.create(self.prefix, symlinks=True)
        [self.site] = self.prefix.glob("lib/python*/site-packages")
        pip = [sys.executable, "-m", "pip", "--python", self.prefix / "bin/python", "install"]
        pip += ["--quiet", "--disable-pip-version-check", "--no-compile"]
        wanted = ["--find-links", os.environ["KILN_WHEELS"], "kiln-cuda[compiler]", *FOR_NOTEBOOK]
        subprocess.run([*pip, *wanted], check=True)

        tools = folder / "tools"
        tools.mkdir()
        for name in ("g++", "ld"):  # g++ cannot link without the second.
            (tools / name).symlink_to(shutil.which(name))
        self.variables = {"PATH": f"{self.prefix}/bin:{tools}", "HOME": str(folder)}

    def run(self, *command, **variables):
        """Gives what it printed, on either stream."""
        done = subprocess.run(
            command,
            cwd=self.folder,
            env={**self.variables, **variables},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        assert done.returncode == 0, done.stdout
        return done.stdout


@pytest.fixture(scope="module")
def fresh(tmp_path_factory):
    return Environment(tmp_path_factory.mktemp("wheels"))


def test_tags_and_size():
    runtime, compiler = sorted(Path(os.environ["KILN_WHEELS"]).glob("*.whl"))
    assert "-cp310-abi3-manylinux_" in runtime.name and "-py3-none-manylinux_" in compiler.name
    assert compiler.stat().st_size <= 100e6


def test_each_library_is_bundled_with_its_licence(fresh):
    files = [file for file in fresh.site.glob("kiln*/**/*") if file.is_file()]
    binaries = [file for file in files if file.read_bytes().startswith(b"\x7fELF")]
    # The others are loaded by these, or are found through their run paths.
    users = [file for file in binaries if not file.parent.name.endswith(".libs")]
    needs = re.findall(r"(\S+) => (.*)", fresh.run(shutil.which("ldd"), *users))
    outside = {name for name, path in needs if not path.startswith(str(fresh.site))}
    assert all(SYSTEM_LIBRARY.match(name) for name in outside), outside

    for folder in fresh.site.glob("kiln*.libs"):
        notices = [file.name for file in fresh.site.glob(f"{folder.stem}-*/licenses/*")]
        for library in folder.iterdir():
            assert any(each.startswith(library.name.partition("-")[0]) for each in notices)


def test_compile_runs_a_kernel(fresh):
    # Those who have PyTorch often point this at an older CUDA.
    output = fresh.run("python", INPUTS / "compile_and_run.py", CUDA_HOME="/nonexistent")
    assert output.endswith("[12.0, 24.0]\n[1, 2, 3]\n")


def test_compiler_builds_an_example(fresh):
    source = ROOT / "examples/minimal.cpp"
    assert fresh.run("kiln-c++", "-O2", "-Wall", "-c", source) == ""
    assert fresh.run("kiln-c++", "minimal.o", "-o", "minimal") == ""
    assert fresh.run("./minimal").endswith("12 24 36 48\n")
    assert fresh.run("kiln-c++", "-r", "minimal.o", "-o", "partial.o") == ""
    assert "axpy(float32" in fresh.run("kiln-inspect", "minimal")
    assert f"cuda-path={fresh.site}/nvidia/cu13" in fresh.run("kiln-c++", "-###", "-c", source)


def test_cmake_builds_a_whole_program(fresh):
    cmake, ninja = shutil.which("cmake"), shutil.which("ninja")
    options = ["-GNinja", "-DCMAKE_CXX_COMPILER=kiln-c++", f"-DCMAKE_MAKE_PROGRAM={ninja}"]
    fresh.run(cmake, "-S", INPUTS / "project", "-B", "project", *options)
    fresh.run(cmake, "--build", "project")
    assert fresh.run("project/minimal").endswith("12 24 36 48\n")
    assert fresh.run("project/answer").endswith("42\n")


def test_notebook_draws(fresh):
    shutil.copy(ROOT / "examples/mandelbrot.ipynb", fresh.folder)
    fresh.run("jupyter-execute", "--inplace", "mandelbrot.ipynb")
    cells = json.loads((fresh.folder / "mandelbrot.ipynb").read_text())["cells"]
    picture, area = cells[-1]["outputs"]
    assert base64.b64decode(picture["data"]["image/png"]).startswith(b"\x89PNG")
    assert "".join(area["text"]) == "The set's area is about 1.5\n"


@pytest.mark.skipif(
    not all(map(importlib.util.find_spec, ["jax", "torch"])), reason="needs PyTorch and JAX"
)
def test_frameworks(fresh):
    """They are too large to install twice, so this Python runs the environment's packages."""
    output = fresh.run(sys.executable, INPUTS / "frameworks.py", PYTHONPATH=str(fresh.site))
    assert output.endswith("[2.0, 6.0]\n[1.0, 9.0]\n")
