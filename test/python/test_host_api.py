"""Events, kinds of host memory, variables, linked code, and kernels as objects."""

import copy
import gc
import pickle
import threading
import time

import kiln
import numpy as np
import pytest
from test_runtime import IS_EMULATED, run_python

HAS_GPU = kiln.current_backend() == "cuda"
needs_gpu = pytest.mark.skipif(not HAS_GPU, reason="needs a GPU or the emulator")

FACTOR = """
.version 7.0
.target sm_75
.address_size 64
.visible .global .align 4 .u32 factor = 1;
.visible .func (.param .b32 result) foreign_factor()
{
  .reg .b32 %r;
  ld.global.u32 %r, [factor];
  st.param.b32 [result], %r;
  ret;
}
"""


def test_events(lib):
    first, second = kiln.Stream(), kiln.Stream()
    x = kiln.to_device(np.ones(1, np.float32), first)
    y, start, done = kiln.zeros_like(x, first), kiln.Event(), kiln.Event()
    start.record(first)
    lib.slow_copy[1, 1](x, y)
    done.record(first)
    done.wait(second)
    second.synchronize()
    assert done.is_done() and start.elapsed_time(done) > 0 and y[0] == 1
    with pytest.raises(kiln.ArgumentError, match="record"):
        kiln.Event().elapsed_time(done)


@pytest.mark.parametrize("make", [kiln.pinned_array, kiln.mapped_array, kiln.managed_array])
def test_kinds_of_host_memory(lib, make, either_path):
    column = make((3, 2), order="F")[:, 1]
    gc.collect()
    lib.axpy[1, 3](2, np.arange(3.0), column)
    assert type(column) is np.ndarray and column.tolist() == [0, 2, 4]
    assert make((0, 2)).shape == (0, 2) and make((), "i2")[()] == 0
    if make is not kiln.pinned_array:
        kiln.as_cuda_array(column)[::-1] = kiln.to_device(np.arange(3.0))
        kiln.synchronize()
        assert column.tolist() == [2, 1, 0]


@needs_gpu
def test_copies_of_pinned_arrays_do_not_wait():
    stream, gate = kiln.Stream(), threading.Event()
    source, result = kiln.pinned_array(4), kiln.pinned_array(4)
    device = kiln.zeros(4).bind(stream)
    stream.add_callback(lambda *given: gate.wait(60))
    device.copy_to_device(source, stream)
    device.copy_to_host(result, stream)
    source[:] = 3
    gate.set()
    stream.synchronize()
    assert result.tolist() == [3] * 4


@needs_gpu
def test_pinned_arrays_are_gathered_in_the_streams_order(lib):
    stream, pinned = kiln.Stream(), kiln.pinned_array((2, 1 << 14))
    for number, read in enumerate(
        [
            lambda column, to: to.copy_to_device(column, stream),
            lambda column, to: lib.axpy[1, 2, stream](1, column, to),
        ],
        start=1,
    ):
        source, target = kiln.to_device(pinned + 1, stream), kiln.zeros(2, stream=stream)
        stream.add_callback(lambda *given: time.sleep(0.05))
        source.copy_to_host(pinned, stream)
        read(pinned[:, 0], target)
        assert list(target) == [number] * 2


def test_random_states(host_api):
    states = kiln.create_xoroshiro128p_states(5, seed=2**63 + 1, subsequence_start=7)
    is_right = np.zeros(5, bool)
    host_api.draw[1, 5](states, is_right, 2**63 + 1, 7)
    assert is_right.all()
    kiln.init_xoroshiro128p_states(states[1::2], 1)
    host_api.draw[1, 2](states[1::2], is_right, 1, 0)
    assert is_right.all()
    with pytest.raises(TypeError, match="s0"):
        kiln.init_xoroshiro128p_states(kiln.zeros(2), 1)


def test_variables(host_api):
    table = np.array([[1, 2], [30, 4]], np.float32)
    kiln.write_variable(host_api, "state::table", table)
    kiln.write_variable(host_api.state, "calls", np.int32(6))
    host_api.state.count[1, 1]()
    assert kiln.read_variable(host_api.state, "calls", np.int32) == 36
    assert kiln.read_variable(host_api.state, "table", "f4").tolist() == [1, 2, 30, 4]
    assert kiln.read_variable(host_api.state, "table", ("f4", (2, 2))).tolist() == table.tolist()
    for name, value, error, message in [
        ("calls", 1, TypeError, "own type"),
        ("calls", np.int16(1), ValueError, "4 bytes, not 2"),
        ("cals", np.int32(1), ValueError, "state::calls"),
    ]:
        with pytest.raises(error, match=message):
            kiln.write_variable(host_api.state, name, value)
    with pytest.raises(ValueError, match="4 bytes"):
        kiln.read_variable(host_api.state, "calls", "f8")


@needs_gpu
def test_linked_code(libraries, tmp_path):
    (tmp_path / "factor.ptx").write_text(FACTOR)
    code = f"""
        import numpy as np
        kernel = kiln.load({str(libraries / "libpython_host_api.so")!r}).use_foreign[1, 1]
        path, out = {str(tmp_path / "factor.ptx")!r}, np.zeros(1, "i4")

        def run(code):
            kiln.link("foreign_factor", code)
            try:
                kernel(out)
                print(out[0])
            except Exception as error:
                print(type(error).__name__)

        run(path)
        run([])
        run(kiln.LinkableCode("ptx", open(path).read(), setup=lambda module: 1 / 0))
        run(kiln.LinkableCode.from_file(
            path,
            setup=lambda module: module.write("factor", np.int32(7)),
            teardown=lambda module: print(module.kernel_name, module.read("factor", "i4")),
        ))
    """
    lines = run_python(libraries, code).stdout.decode().splitlines()
    assert lines == ["1", "Error", "ZeroDivisionError", "7", "use_foreign 7"]


def test_bad_linkable_code(tmp_path):
    with pytest.raises(kiln.ArgumentError, match="cuda_source"):
        kiln.LinkableCode("source", "")
    with pytest.raises(kiln.ArgumentError, match="pass its kind"):
        kiln.link("f", tmp_path / "f.txt")
    with pytest.raises(FileNotFoundError):
        kiln.link("f", tmp_path / "f.cu")


def test_properties():
    about = kiln.properties()
    assert about == kiln.properties(0) and about.name and about.memory_bytes > 0
    assert (about.compute_capability > 0) == HAS_GPU
    with pytest.raises(kiln.ArgumentError, match="99"):
        kiln.properties(99)


def test_what_a_kernel_was_built_to(lib):
    assert "bar.sync" in lib.reverse.ptx() or "barrier.sync" in lib.reverse.ptx()
    last = lib.axpy.signatures[1]
    assert lib.axpy.resources(1) == lib.axpy.resources(last)
    assert 0 < lib.axpy.resources(last).registers < 256
    out = np.zeros(2, np.int32)
    lib.count_blocks[kiln.resident, 32](out)
    assert out[0] == 32 * lib.count_blocks.max_resident_blocks(32)
    with pytest.raises(kiln.ArgumentError, match=r"signature, not None:\n  0: axpy\("):
        lib.axpy.ptx()
    with pytest.raises(kiln.ArgumentError, match="built for sm_.*not for 'sm_1'"):
        lib.reverse.ptx(architecture="sm_1")


def test_copies_and_pickles(lib, ufuncs, libraries):
    members = [lib, lib.outer.inner, lib.outer.inner.fill, ufuncs[next(iter(ufuncs))]]
    for copied in copy.deepcopy(members), pickle.loads(pickle.dumps(members)):
        assert all(a is b for a, b in zip(copied, members, strict=True))
    launcher = lib.axpy[1, 1]
    assert copy.deepcopy(launcher) is launcher

    code = """
        import pickle, sys
        import numpy as np, pytest
        which, exact = pickle.load(sys.stdin.buffer)
        out = np.zeros(1, "i4")
        which[1, 1](out, np.int16(1))
        print(out[0])
        with pytest.raises(kiln.OverloadError, match="only exact"):
            exact[1, 1](out, np.int16(1))
    """
    which = kiln.load(libraries / "libpython_other.so").which
    given = pickle.dumps([which, which.with_overload_mode("exact_only")])
    assert run_python(libraries, code, given).stdout == b"100\n"


@pytest.mark.skipif(not IS_EMULATED, reason="needs the emulator's two GPUs")
def test_copies_on_two_gpus(libraries):
    code = """
        import time
        import numpy as np, pytest

        kiln.select_device(1)
        far, x = kiln.Stream(), kiln.zeros(4)
        far.add_callback(lambda *given: time.sleep(0.05))
        x[::-1] = np.arange(4.0)
        lib.axpy[1, 4](1, x, x)
        kiln.select_device(0)
        here = kiln.to_device(x)
        here[:2] = x[::-2]
        x[1:] = x[:-1]
        assert (here.device_id, x[::2].copy().device_id, x.bind(far).device_id) == (0, 1, 1)
        assert (list(here), list(x)) == ([0, 4, 2, 0], [6, 6, 4, 2])
        with pytest.raises(kiln.ArgumentError, match="GPU 0, but the stream's is 1"):
            here.copy_to_host(stream=far)
    """
    run_python(libraries, code, KILN_EMULATOR_DEVICES="2")
