"""PyTorch, CuPy, JAX and numba on a GPU."""

import os
from pathlib import Path

import kiln
import numpy as np
import pytest

pytestmark = [
    pytest.mark.skipif(kiln.current_backend() != "cuda", reason="needs a GPU"),
    pytest.mark.skipif(
        "/lib/emulator/libcuda" in Path("/proc/self/maps").read_text(),
        reason="not emulated: the frameworks use the CUDA runtime",
    ),
]

N = 256
SLOW = 40_000_000  # clock cycles


@pytest.fixture
def torch():
    return pytest.importorskip("torch")


@pytest.fixture
def cupy():
    return pytest.importorskip("cupy")


@pytest.fixture(autouse=True)
def load_kernels_first(lib):
    """A kernel's first launch may wait for the whole GPU, which would hide a missing order."""
    x = kiln.zeros(1, np.float32)
    lib.assign[1, 1](x, x)
    lib.slow_copy[1, 1](x, x)
    kiln.synchronize()


@pytest.mark.parametrize("dtype", ["float32", "bool", "bfloat16", "complex64"])
@pytest.mark.parametrize("device", ["cuda", "cpu"])
def test_torch_tensors(lib, torch, dtype, device):
    x = torch.arange(N, device=device).to(getattr(torch, dtype))
    y = torch.zeros((N, 2), dtype=x.dtype, device=device)
    lib.assign.forall(N)(x, y[:, 1])
    assert torch.equal(y[:, 1], x) and not y[:, 0].any()


def test_torch_offers_the_exchange_interface(lib, torch, monkeypatch):
    monkeypatch.delattr(kiln._protocols, "adapt")
    x = torch.ones(N, device="cuda", requires_grad=True)
    y = torch.ones(N, device="cuda")
    lib.axpy.forall(N)(2.0, x, y)
    assert y.tolist() == [3] * N


def test_torch_graph_holds_ufuncs_and_idle_arrays(lib, ufuncs, torch):
    x, y = torch.ones(N, device="cuda"), torch.zeros(N, device="cuda")
    idle = kiln.to_device(np.ones(N, np.float32))
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        first = ufuncs.plus(x, idle)
        lib.axpy.forall(N)(1.0, ufuncs.plus(first, first), y)
    x.fill_(2)
    graph.replay()
    graph.replay()
    assert y.tolist() == [12] * N


def test_torch_lazy_views_are_refused(lib, torch):
    z = torch.ones(N, dtype=torch.complex64, device="cuda")
    with pytest.raises(ValueError, match="resolve_conj"):
        lib.assign.forall(N)(z.conj(), z)
    with pytest.raises(ValueError, match="resolve_neg"):
        lib.assign.forall(N)(z.conj().imag, z.real)


@pytest.mark.parametrize("own_stream", [False, True])
def test_torch_order(lib, torch, own_stream):
    stream = torch.cuda.Stream() if own_stream else None
    with torch.cuda.stream(torch.cuda.Stream()):
        x, y = torch.zeros(N, device="cuda"), torch.zeros(N, device="cuda")
        for value in (1, 2, 3):
            torch.cuda._sleep(SLOW)
            x.fill_(value)
            lib.assign.forall(N, stream=stream)(x, y)
            assert y.tolist() == [value] * N
            x.fill_(-value)
            lib.slow_copy[1, N, stream](x, y)
            x.zero_()
            assert not torch.cuda.current_stream().query()
            assert y.tolist() == [-value] * N


def test_torch_graph(lib, torch):
    x, y = torch.ones(N, device="cuda"), torch.zeros(N, device="cuda")
    lib.axpy.forall(N)(0.0, x, y)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        lib.axpy.forall(N)(2.0, x, y)
    for _ in range(3):
        graph.replay()
    assert y.tolist() == [6] * N


@pytest.mark.parametrize("own_stream", [False, True])
def test_cupy_order(lib, cupy, own_stream):
    stream = cupy.cuda.Stream(non_blocking=True) if own_stream else None
    with cupy.cuda.Stream(non_blocking=True):
        x, y, z = (cupy.zeros(N, np.float32) for _ in range(3))
        for value in (1, 2, 3):
            x.fill(value)
            lib.slow_copy[1, N](x, y)
            lib.slow_copy[1, N, stream](y[::-1], z)
            y.fill(0)
            assert z.get().tolist() == [value] * N


@pytest.mark.parametrize("dtype", ["float32", "bool", "complex64"])
def test_cupy_arrays_are_read_natively(lib, cupy, dtype, monkeypatch):
    monkeypatch.delattr(kiln._protocols, "adapt")
    x = cupy.asarray(np.arange(N).astype(dtype))
    y = cupy.zeros((N, 2), dtype)
    lib.assign.forall(N)(x[::-1], y[:, 1])
    lib.assign.forall(0)(x[:0], cupy.empty(0, dtype))
    assert y.get().T.tolist() == [[0] * N, x.get()[::-1].tolist()]


def test_numba(lib):
    vars(np).setdefault("row_stack", np.vstack)  # numba-cuda needs it, and NumPy 2.5 lacks it.
    cuda = pytest.importorskip("numba.cuda")
    for stream in (0, cuda.stream()):
        x = cuda.to_device(np.arange(N, dtype=np.float32), stream)
        y = kiln.zeros(N, np.float32)
        lib.slow_copy[1, N, stream](x, y)
        assert cuda.as_cuda_array(y).copy_to_host().tolist() == list(range(N))
    dtype = np.dtype([("tag", "i1"), ("value", "f8")], align=True)
    readings = np.array([(1, 1.5)], dtype)
    on_device = cuda.to_device(readings)
    lib.shift[1, 1](on_device, readings[0])
    assert on_device.copy_to_host().tolist() == [(2, 3.0)]


@pytest.mark.parametrize("dtype", ["float32", "bfloat16"])
def test_jax(lib, dtype):
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    jnp = pytest.importorskip("jax.numpy")
    x = jnp.arange(N).astype(dtype)
    y = kiln.zeros(N, x.dtype)
    lib.assign.forall(N)(x, y)
    assert jnp.from_dlpack(y).tolist() == list(range(N))
    with pytest.raises(TypeError, match="argument 2: const"):
        lib.assign.forall(N)(y, x)


def test_results_are_shared_in_order(lib, torch, cupy):
    y = kiln.zeros(N, np.float32, torch.cuda.Stream())
    address = y.__cuda_array_interface__["data"][0]
    consumers = [torch.from_dlpack, cupy.from_dlpack, cupy.asarray]
    with torch.cuda.stream(torch.cuda.Stream()), cupy.cuda.Stream(non_blocking=True):
        for value, consume in enumerate(consumers * 2, 1):
            x = kiln.to_device(np.full(N, value, np.float32))
            lib.slow_copy[1, N](x, y)
            shared = consume(y)
            assert shared.tolist() == [value] * N
            assert shared.__cuda_array_interface__["data"][0] == address


def test_ufuncs_between_libraries(lib, ufuncs, torch, cupy):
    with torch.cuda.stream(torch.cuda.Stream()):
        x = torch.zeros((3, N), device="cuda")
        for value in (1, 2, 3):
            torch.cuda._sleep(SLOW)
            x.fill_(value)
            x[0] = 0
            total = ufuncs.plus(x.T, 0.5)
            expected = (x.T + 0.5).tolist()
            assert torch.from_dlpack(total).tolist() == cupy.asarray(total).tolist() == expected
            assert ufuncs.plus(x, x, out=x) is x
            assert torch.from_dlpack(ufuncs.plus.reduce(x, 0)).tolist() == [4 * value] * N
