"""Captures, Kiln's own and CUDA's."""

import ctypes

import kiln
import numpy as np
import pytest


def test_with_block(lib, ufuncs):
    stream = kiln.Stream()
    x, y = kiln.to_device(np.arange(4.0)), kiln.zeros(4)
    with kiln.capture(stream) as graph:
        scratch = kiln.zeros(4)
        lib.axpy[1, 4](1, ufuncs.plus(x, x), scratch)
        lib.axpy[1, 4, stream](1, scratch, y)
        total = ufuncs.plus.reduce(y)
        with pytest.raises(kiln.ArgumentError, match="has not been completed"):
            graph.launch()
    del x, scratch
    assert y.copy_to_host().tolist() == [0] * 4
    graph.launch(stream)
    graph.launch()
    assert y.copy_to_host().tolist() == [0, 4, 8, 12]
    assert total.copy_to_host() == 24


def test_copies_of_pinned_arrays_are_captured():
    stream, x = kiln.Stream(), kiln.zeros(2)
    given, got = kiln.pinned_array(2), kiln.pinned_array(2)
    with kiln.capture(stream) as graph:
        x.copy_to_device(given, stream)
        x.copy_to_host(got, stream)
    given[:] = 3
    graph.launch(stream)
    stream.synchronize()
    assert got.tolist() == [3, 3]


def test_waits_are_refused_and_the_capture_survives(lib):
    x = kiln.to_device(np.ones(1))

    def work():
        for call, name in [
            (kiln.synchronize, "synchronize"),
            (x.copy_to_host, "copy_to_host"),
            (lambda: kiln.to_device([1.0]), "to_device"),
            (lambda: lib.axpy[1, 1](1, np.ones(1), x), "array of the host"),
        ]:
            with pytest.raises(kiln.ArgumentError, match=f"{name}.*being captured"):
                call()
        lib.axpy[1, 1](1, x, x)

    kiln.capture(kiln.Stream(), work).launch()
    assert x.copy_to_host() == 2


def test_exception_ends_the_capture(lib):
    x = kiln.to_device(np.ones(1))
    with pytest.raises(ZeroDivisionError), kiln.capture(kiln.Stream()):
        lib.axpy[1, 1](1, x, x)
        raise ZeroDivisionError
    assert x.copy_to_host() == 1


@pytest.mark.skipif(kiln.current_backend() != "cuda", reason="needs a GPU")
def test_foreign_capture_with_an_idle_array(lib, ufuncs):
    """As PyTorch does it: in the global mode, on a stream that does not block the default one."""
    driver = ctypes.CDLL("libcuda.so.1")
    begin = getattr(driver, "cuStreamBeginCapture_v2", None) or driver.cuStreamBeginCapture
    stream, graph, ready = ctypes.c_void_p(), ctypes.c_void_p(), ctypes.c_void_p()
    idle = kiln.to_device(np.ones(2))
    assert driver.cuStreamCreate(ctypes.byref(stream), 1) == 0
    y = kiln.zeros(2, stream=stream.value)
    kiln.synchronize()

    assert begin(stream, 0) == 0
    first = ufuncs.plus(y, idle)
    lib.axpy[1, 2](1, ufuncs.plus(first, first), y)
    assert driver.cuStreamEndCapture(stream, ctypes.byref(graph)) == 0
    assert driver.cuGraphInstantiateWithFlags(ctypes.byref(ready), graph, ctypes.c_uint64(0)) == 0
    for expected in [2, 8]:
        assert driver.cuGraphLaunch(ready, stream) == 0
        assert y.copy_to_host().tolist() == [expected] * 2
