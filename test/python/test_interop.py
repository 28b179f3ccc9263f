"""numba's host API beside the real one, and views of PyTorch's and CuPy's arrays, on a GPU."""

import kiln
import numpy as np
import pytest
from test_frameworks import SLOW, pytestmark  # noqa: F401


def test_views_of_tensors():
    torch = pytest.importorskip("torch")
    tensor = torch.arange(12.0, device="cuda").reshape(3, 4)
    view = kiln.as_cuda_array(tensor)
    view[:, 0] = view[::-1, 3]
    assert tensor[:, 0].tolist() == [11, 7, 3]
    assert torch.equal(torch.from_dlpack(view.T[1::2]), tensor.T[1::2])

    x = kiln.zeros((4, 3), np.float32)
    with torch.cuda.stream(torch.cuda.Stream()):
        torch.cuda._sleep(SLOW)
        x[...] = (tensor + 1).T
    assert x.copy_to_host().tolist() == (tensor + 1).T.tolist()


def test_views_of_cupy_arrays_keep_its_order():
    cupy = pytest.importorskip("cupy")
    with cupy.cuda.Stream(non_blocking=True):
        array = cupy.arange(1 << 22)
        view = kiln.as_cuda_array(array)
        view[:] = view[::-1]
        assert (array == cupy.arange(1 << 22)[::-1]).all()
        assert cupy.asarray(view[::-3]).tolist()[:2] == [0, 3]


def test_numbas_random_states_and_arrays():
    vars(np).setdefault("row_stack", np.vstack)  # numba-cuda needs it, and NumPy 2.5 lacks it.
    cuda = pytest.importorskip("numba.cuda")
    theirs = pytest.importorskip("numba.cuda.random").create_xoroshiro128p_states(50, 9, 3)
    ours = kiln.create_xoroshiro128p_states(50, 9, 3)
    assert ours.copy_to_host().tolist() == theirs.copy_to_host().tolist()
    kiln.init_xoroshiro128p_states(theirs, 1)
    assert theirs[1]["s0"] == kiln.create_xoroshiro128p_states(1, 1, 1)[0]["s0"]

    host = np.arange(6.0).reshape(2, 3).T
    assert cuda.as_cuda_array(kiln.to_device(host, order="K")).strides == host.strides
    assert (
        kiln.as_cuda_array(cuda.to_device(host))[::-1].copy_to_host().tolist()
        == host[::-1].tolist()
    )


def test_cuda_source(host_api):
    source = 'extern "C" __device__ int foreign_factor() { return FACTOR; }'
    kiln.link("foreign_factor", kiln.LinkableCode("cuda_source", source, options=["-DFACTOR=6"]))
    out = np.zeros(1, np.int32)
    host_api.use_foreign[1, 1](out)
    assert out[0] == 6
