"""The lit suite: its features and substitutions, which docs/testing.md lists."""

# ruff: noqa: F821 (lit provides `config` and `lit_config`)

import json
import os
import shlex
import shutil
import sys
from pathlib import Path

source = Path(config.source_dir)
build = Path(config.build_dir)
support = source / "test/support"
headers = source / "runtime/include"
emulator = build / "lib/emulator"
plugin = build / "lib/libkiln_plugin.so"

sys.path.insert(0, str(support))
from lit_format import RecordingTest, has_gpu  # noqa: E402

packing = "pack" in lit_config.params

config.name = "Kiln"
config.suffixes = [".cpp", ".ll", ".test"]
config.test_source_root = str(source / "test")
config.test_exec_root = str(build / "test")
config.excludes = ["Inputs", "support"]
config.excludes += [path.parent.name for path in source.glob("test/*/CMakeLists.txt")]
config.test_format = RecordingTest(
    packing, [plugin, *headers.rglob("*.hpp"), *support.glob("*.hpp")]
)

toolkit_variables = ["CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX", "VIRTUAL_ENV"]
for name in [
    *toolkit_variables,
    "HOME",
    "CUDA_VISIBLE_DEVICES",
    "KILN_DEVICE",
    "KILN_EMULATOR_SEED",
]:
    if name in os.environ:
        config.environment[name] = os.environ[name]
config.environment["PATH"] = os.pathsep.join(
    [str(build / "bin"), config.llvm_tools, config.environment["PATH"]]
)

if packing or has_gpu():
    config.available_features.add("gpu")
else:
    config.environment["KILN_DEVICE"] = "cpu"
if (emulator / "libcuda.so.1").exists() and not packing:
    config.available_features.add("emulator")
    config.environment["KILN_EMULATOR_FOLDER"] = str(emulator)
elif not packing:
    lit_config.warning("the emulator is not built, so no test runs on it")
if config.available_features & {"gpu", "emulator"}:
    config.available_features.add("device")
for tool in [
    "cuobjdump",
    "nvdisasm",
    "nvcc",
    "gdb",
    "clang-14",
    "ccache",
    "clangd",
    "ld.lld",
    "cuda-gdb",
    "compute-sanitizer",
]:
    if shutil.which(tool, path=config.environment["PATH"]):
        config.available_features.add(tool)

nvcc = shutil.which("nvcc", path=config.environment["PATH"])
toolkit = Path(nvcc or "/usr/local/cuda/bin/nvcc").parent.parent
if nvcc and (toolkit / "lib64/libcublas.so").exists():
    config.available_features.add("cublas")

for header in ["cuda.h", "nvrtc.h", "nvJitLink.h"]:
    if (toolkit / "include" / header).exists():
        config.available_features.add(header)

if (toolkit / "include/nvtx3/nvToolsExt.h").exists():
    config.available_features.add("nvtx")

if any(build.glob("venv/lib/*/site-packages/numpy")):
    config.available_features.add("numpy")

# Lets %run tell the variables that a test sets from those of this machine.
config.environment["LIT_BASE_ENVIRONMENT"] = json.dumps(config.environment)


def words(*arguments):
    return shlex.join(map(str, arguments))


flags = words("-std=c++20", f"-I{headers}", f"-I{support}")
clangxx = f"{words(config.clang)} {flags}"
# The driver would warn of a plain -mllvm that it does not use, as when it only links.
kiln = f"{clangxx} {words(f'-fplugin={plugin}')} -Xclang -mllvm -Xclang -kiln-verify"
cudart = words(f"-isystem{toolkit}/include", f"-L{toolkit}/lib64", f"-Wl,-rpath,{toolkit}/lib64")
cudart += " -lcudart_static"

config.substitutions += [
    (r"%clangxx\b", clangxx),
    (r"%gxx\b", f"g++ {flags}"),
    (r"%kiln\b", kiln),
    (r"%whole\b", f"{kiln} -fplugin-arg-kiln-whole-program"),
    (r"%link_step\b", words(f"-B{build}/lib/kiln")),
    (r"%link\b", words(f"-L{build}/lib", f"-Wl,-rpath,{build}/lib", "-lkiln", "-pthread")),
    (r"%cudart\b", cudart),
    (r"%cuda_headers\b", words(f"-isystem{toolkit}/include")),
    (r"%emulator\b", words(emulator)),
    (r"%plugin\b", words(plugin)),
    (r"%opt\b", words("opt", f"-load-pass-plugin={build}/lib/libkiln_opt.so")),
    (r"%ptx\b", f"{words(support / 'print-temp')} ptx {kiln}"),
    (r"%device_ir\b", f"{words(support / 'print-temp')} ll {kiln}"),
    (r"%cuobjdump\b", "cuobjdump"),
    (r"%numpy_python\b", words(build / "venv/bin/python")),
    (r"%python\b", words(sys.executable)),
    (r"%clang_path\b", words(config.clang)),
    (r"%source_dir\b", words(source)),
    (r"%build_dir\b", words(build)),
]
