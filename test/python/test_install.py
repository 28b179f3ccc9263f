"""pip builds a wheel from a git URL, with GCC and no LLVM, and the wheel works elsewhere."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

USE = """
import sys, numpy, kiln
y = numpy.ones(2)
kiln.load(sys.argv[1]).axpy.forall(2)(2.0, y, y)
source = "[[kiln::kernel]] void negate(kiln::view<double> y) { y(0) = -y(0); }"
kiln.compile(source).negate[1, 1](y)
print(y.tolist())
mapped = {line.split()[-1] for line in open("/proc/self/maps")}
print(*(path for path in mapped if "libkiln" in path or "LLVM" in path))
"""


def test_wheel_from_git_url(libraries, tmp_path):
    environment = {**os.environ, "CXX": "g++", "CC": "gcc", "KILN_CACHE_DIR": str(tmp_path)}
    build = Path(environment.pop("PYTHONPATH")).parent
    environment["CMAKE_CXX_COMPILER_LAUNCHER"] = f"{ROOT}/test/python/reuse_runtime.sh;{build}"

    def run(*command, cwd=tmp_path):
        options = {"cwd": cwd, "env": environment, "stdout": subprocess.PIPE, "text": True}
        return subprocess.run(command, check=True, **options).stdout

    # A repository of its own has the changes that are not committed yet.
    repository = tmp_path / "repository"
    for folder in ("cmake", "runtime"):
        shutil.copytree(ROOT / folder, repository / folder)
    for file in filter(Path.is_file, ROOT.iterdir()):
        if file.name != ".git":
            shutil.copy(file, repository)
    author = ["-c", "user.name=Test", "-c", "user.email=test@example.org"]
    for step in (["init"], ["add", "."], [*author, "commit", "-m", "Test"]):
        run("git", *step, cwd=repository)

    pip = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]
    unoptimised = "--config-settings=cmake.build-type=None"
    run(*pip, "wheel", "--no-deps", unoptimised, f"git+{repository.as_uri()}")
    shutil.rmtree(repository)
    [wheel] = tmp_path.glob("kiln_cuda-*-abi3-*.whl")
    site = tmp_path / "site"
    run(*pip, "install", "--no-deps", "--no-index", "--target", site, wheel)

    environment["PYTHONPATH"] = str(site)
    result, runtimes = run(
        sys.executable, "-c", USE, libraries / "libpython_kernels.so"
    ).splitlines()
    assert result == "[-3.0, 3.0]"
    # The library names another libkiln in its search path, and still gets the package's.
    assert runtimes == str(site / "kiln/lib/libkiln.so.1")
    assert (site / "kiln/py.typed").exists() and (site / "kiln/_core.pyi").exists()
