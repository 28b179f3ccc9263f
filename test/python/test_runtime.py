"""Callbacks, failures, other processes and other GPUs."""

import os
import pickle
import subprocess
import sys
import textwrap
import time
import warnings
from pathlib import Path

import kiln
import numpy as np
import pytest

kiln.current_backend()
IS_EMULATED = "/lib/emulator/libcuda" in Path("/proc/self/maps").read_text()


def run_python(libraries, code, given=b"", **variables):
    start = f"import kiln; lib = kiln.load({str(libraries / 'libpython_kernels.so')!r})\n"
    command = [sys.executable, "-c", start + textwrap.dedent(code)]
    environment = os.environ | variables
    return subprocess.run(command, input=given, env=environment, check=True, stdout=subprocess.PIPE)


def test_callbacks():
    stream, calls = kiln.Stream(), []
    for argument in range(3):
        stream.add_callback(lambda *given: calls.append(given), argument)
    stream.synchronize()
    assert calls == [(stream, 0, argument) for argument in range(3)]
    stream.add_callback(lambda *given: 1 / 0)
    with pytest.raises(kiln.KernelError, match="ZeroDivisionError"):
        stream.synchronize()


def test_callback_runs_before_exit(libraries):
    code = """
        import time
        kiln.Stream().add_callback(lambda *given: (time.sleep(0.1), print("called")))
    """
    assert run_python(libraries, code).stdout == b"called\n"


def test_destroying_a_shared_array_lets_callbacks_run():
    stream, calls = kiln.Stream(), []
    large = kiln.shareable(64 << 20, np.uint8)
    assert np.from_dlpack(kiln.shareable(2), device="cpu", copy=True).tolist() == [0, 0]
    assert kiln.shareable(2).__dlpack__(copy=True)
    stream.add_callback(lambda *given: (time.sleep(0.05), calls.append(1)))
    del large
    assert calls == [1]


def test_launch_warns_once_of_a_known_failure(lib):
    x = kiln.zeros(1)
    lib.require_positive[1, 1](kiln.zeros(1, np.int32))
    with warnings.catch_warnings(record=True) as seen:
        warnings.simplefilter("always")
        for _ in range(1000):
            lib.axpy[1, 1](1, x, x)
    [warning] = seen
    assert warning.category is RuntimeWarning and "require_positive" in str(warning.message)
    with pytest.raises(kiln.KernelError, match="require_positive"):
        kiln.synchronize()


def test_what_a_failed_kernel_wrote_stays(lib, either_path):
    x = np.zeros(1, np.int32)
    with pytest.raises(kiln.KernelError, match="write_and_fail"):
        lib.write_and_fail[1, 1](x)
    assert x[0] == 7


def test_carveout(lib):
    for given, percent in [("MaxShared", 100), (25, 25), ("default", -1)]:
        lib.axpy.shared_memory_carveout = given
        assert lib.axpy.shared_memory_carveout == percent
        lib.axpy[1, 1](1, np.ones(1), np.ones(1))
    for bad in [101, "most"]:
        with pytest.raises(kiln.ArgumentError, match="from -1 to 100"):
            lib.axpy.shared_memory_carveout = bad


def test_another_process_opens_an_array(lib, libraries):
    x = kiln.shareable(3)
    lib.axpy[1, 3](1, np.arange(3.0), x)
    code = """
        import pickle, sys
        x = pickle.load(sys.stdin.buffer).open()
        lib.axpy[1, 3](9, x, x)
        kiln.synchronize()
    """
    run_python(libraries, code, pickle.dumps(x.get_ipc_handle()))
    assert x.copy_to_host().tolist() == [0, 10, 20]
    with pytest.raises(kiln.ArgumentError, match=r"kiln\.shareable"):
        kiln.zeros(3).get_ipc_handle()


@pytest.mark.skipif(not IS_EMULATED, reason="needs the emulator's two GPUs")
def test_two_gpus(libraries):
    code = """
        import time, types
        import numpy as np, pytest

        kiln.select_device(1)
        far, x = kiln.Stream(), kiln.to_device(np.ones(1))
        for read in [kiln.DeviceArray.copy_to_host, lambda x: np.from_dlpack(x, device="cpu")]:
            kiln.select_device(1)
            before = x.copy_to_host()
            far.add_callback(lambda *given: time.sleep(0.05))
            lib.axpy[1, 1](1, x, x)
            kiln.select_device(0)
            assert read(x) == 2 * before

        y = kiln.zeros(1, stream=far)
        assert (far.device, y.device_id, x.device_id, y.__dlpack_device__()) == (1, 1, 1, (2, 1))
        lib.axpy[1, 1](1, x, y)
        assert y.copy_to_host() == 4 and kiln.current_device() == 0

        here = kiln.zeros(1)
        with pytest.raises(kiln.ArgumentError, match="2.* GPU 1, but the current one is 0"):
            lib.axpy[1, 1](1, x, here)
        with pytest.raises(kiln.ArgumentError, match="argument 3.* GPU 0, but the stream's is 1"):
            lib.axpy[1, 1, far](1, x, here)
        foreign = types.SimpleNamespace(__cuda_array_interface__=x.__cuda_array_interface__)
        with pytest.raises(kiln.ArgumentError, match="argument 2 .* GPU 1, which GPU 0 cannot"):
            lib.axpy[1, 1](1, foreign, here)
        assert here.copy_to_host() == 0
    """
    run_python(libraries, code, KILN_EMULATOR_DEVICES="2")
