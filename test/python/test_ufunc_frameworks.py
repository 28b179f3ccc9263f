"""Ufuncs that return PyTorch's, JAX's and CuPy's arrays."""

from pathlib import Path

import kiln
import numpy as np
import pytest

HAS_GPU = (
    kiln.current_backend() == "cuda"
    and "/lib/emulator/libcuda" not in Path("/proc/self/maps").read_text()
)
needs_gpu = pytest.mark.skipif(not HAS_GPU, reason="needs a GPU")
either_device = pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=needs_gpu)])


@pytest.fixture
def torch():
    return pytest.importorskip("torch")


@pytest.fixture
def alike(ufuncs):
    return kiln.like_inputs(ufuncs)


@either_device
def test_tensors_give_tensors(alike, torch, device):
    x = torch.arange(12.0, device=device).reshape(3, 4).T
    for actual, expected in [
        (alike.plus(np.float32(1), x), x + 1),
        (alike.plus(np.ones(3, "f4"), x), x + 1),
        (alike.plus(x, 1, where=x > 4, dtype=torch.float64), torch.where(x > 4, x + 1, 0).double()),
        (alike.differ(x > 4, True), x <= 4),
        (alike.plus.reduce(x, None), x.sum()),
        (kiln.cumsum(x, 0, like_inputs=True), x.cumsum(0)),
    ]:
        torch.testing.assert_close(actual, expected, rtol=0, atol=0)
    assert alike.plus(x, x).stride() == x.stride()


@either_device
def test_float8_agrees_with_torch(alike, torch, device):
    x = torch.arange(-(2**15), 2**15, device=device).short().view(torch.bfloat16).float()
    # PyTorch's versions differ on what is too large for float8_e4m3fn.
    x = x[x.abs() <= 464]
    narrow = alike.narrow(x)
    dtypes = [torch.float8_e4m3fn, torch.float8_e5m2]
    for actual, back, dtype in zip(narrow, alike.widen(*narrow), dtypes, strict=True):
        assert actual.dtype == dtype
        assert torch.equal(actual.view(torch.uint8), x.to(dtype).view(torch.uint8))
        assert torch.equal(back, actual.float())


def test_no_gradient_is_lost_silently(alike, torch):
    x = torch.ones(2, requires_grad=True)
    with pytest.raises(kiln.ArgumentError, match="argument 2: the tensor requires a gradient"):
        alike.plus(1, x)
    with torch.no_grad():
        assert alike.plus(1, x).tolist() == [2, 2]
    forward_ad = torch.autograd.forward_ad
    with forward_ad.dual_level(), pytest.raises(kiln.ArgumentError, match="requires a gradient"):
        alike.plus(1, forward_ad.make_dual(x.detach(), x.detach()))


@pytest.mark.filterwarnings("ignore:.*is deprecated")
def test_a_trace_warns_that_it_lacks_the_call(alike, torch):
    with pytest.warns(torch.jit.TracerWarning, match="or a ufunc"):
        torch.jit.trace(lambda x: alike.plus(x, 1) + x, torch.ones(2), check_trace=False)


@needs_gpu
def test_results_follow_torchs_streams_and_graphs(alike, torch):
    x = torch.ones(1 << 20, device="cuda")
    alike.plus(x, x, where=x > 0)
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream()):
        torch.cuda._sleep(40_000_000)
        assert (alike.plus(x * 2, x) * 2).eq(6).all()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        y = alike.plus(x, x, where=x > 0) + 1
    for value, expected in [(3, 7), (-3, 1)]:
        x.fill_(value)
        graph.replay()
        assert y.eq(expected).all()


@pytest.mark.parametrize("name", ["jax.numpy", pytest.param("cupy", marks=needs_gpu)])
def test_other_libraries(alike, name):
    library = pytest.importorskip(name)
    x = library.arange(3, dtype="float32")
    result = alike.plus(np.ones(3, "f4"), x)
    assert type(result) is type(x) and result.tolist() == [1, 2, 3]
