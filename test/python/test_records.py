"""Records whose dtype says more than Kiln's type does: an order of fields, titles, gaps."""

import pickle

import kiln
import ml_dtypes
import numpy as np
import pytest

PLAIN = np.dtype([("x", "i4"), ("y", "i4"), ("z", "i4")])
REORDERED = PLAIN[["z", "x", "y"]]
TITLED = np.dtype([(("across", "x"), "i4"), ("y", "i4"), ("z", "i4")])
HALVES = np.dtype([(name, ml_dtypes.bfloat16) for name in "xyz"])


@pytest.mark.parametrize("dtype", [REORDERED, TITLED, HALVES])
def test_the_dtype_is_kept(dtype):
    host = np.array([(1, 2, 3), (4, 5, 6)], dtype)
    device = kiln.to_device(host)
    for each in [
        kiln.to_device(host[::-1]),
        kiln.zeros(2, dtype),
        kiln.zeros_like(host),
        kiln.empty_like(device),
        kiln.pinned_array(2, dtype),
        kiln.pinned_array_like(device),
        kiln.zeros(2 * dtype.itemsize, "u1").view(dtype),
        device[::-1].copy(),
        device.bind(kiln.Stream()),
        pickle.loads(pickle.dumps(device)),
    ]:
        assert each.dtype == dtype
        each[:] = host
        each[1] = (7, 8, 9)
        assert np.asarray(each).tolist() == [(1, 2, 3), (7, 8, 9)]
    device.copy_to_device(host[::-1])
    assert device.copy_to_host(host).tolist() == [(4, 5, 6), (1, 2, 3)]


def test_assignment_goes_by_the_fields_positions():
    host = np.array([(1, 2, 3)], PLAIN)
    device = kiln.to_device(host)
    host[:] = host.copy().view(REORDERED)
    device[:] = device.view(REORDERED)
    assert device.copy_to_host().tolist() == host.tolist() == [(3, 1, 2)]


def test_fields_that_a_view_leaves_out_are_kept():
    host = np.array([(1, 2, 3), (4, 5, 6)], PLAIN)
    ends = kiln.to_device(host[["x", "z"]])
    host["y"] = 9
    ends.copy_to_host(host[["x", "z"]])
    assert host.tolist() == [(1, 9, 3), (4, 9, 6)]

    device = kiln.to_device(host)
    device["y"] = [0, 1]
    ends = device.view(ends.dtype)
    ends[:] = ends[::-1]
    assert device.copy_to_host().tolist() == [(4, 0, 6), (1, 1, 3)]
    ends[:] = (7, 8)
    assert device.copy_to_host().tolist() == [(7, 0, 8), (7, 1, 8)]
