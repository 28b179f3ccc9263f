"""Calls the exports of ../numba.cpp from a numba-cuda kernel. Takes their fat binary."""

import sys

import numpy as np

np.row_stack = np.vstack  # numba-cuda still uses this name, which NumPy has dropped

from numba import cuda, types  # noqa: E402


def declare(name, signature, abi):
    return cuda.declare_device(name, signature, link=[sys.argv[1]], abi=abi)


table_type = types.int32[:, :]
plain = declare("plain", types.float32(types.float32, types.uintp), "c")
last = declare("last", types.float32(types.float32[:]), "c")
clear = declare("clear", types.void(table_type), "c")
total = declare("total", types.float64(types.float64[:]), "numba")
is_real = declare("is_real", types.boolean(types.complex64), "numba")
mark = declare("mark", types.void(table_type, types.int32), "numba")


@cuda.jit
def kernel(out, address, floats, doubles, complexes, table):
    out[0] = plain(types.float32(2), address)
    out[1] = last(floats)
    out[2] = total(doubles[::2])
    out[3] = is_real(complexes[0])
    out[4] = is_real(complexes[1])
    mark(table, types.int32(7))
    clear(table)


out = cuda.device_array(5)
table = cuda.to_device(np.ones((2, 3), np.int32))
floats, doubles, complexes = map(
    cuda.to_device, [np.float32([3, 4, 5]), np.arange(6.0), np.complex64([1, 1j])]
)
address = np.uintp(floats.__cuda_array_interface__["data"][0])
kernel[1, 2](out, address, floats, doubles, complexes, table)
np.testing.assert_array_equal(out.copy_to_host(), [6, 5, 6, 1, 0])
np.testing.assert_array_equal(table.copy_to_host(), [[0, 0, 1], [7, 7, 1]])
