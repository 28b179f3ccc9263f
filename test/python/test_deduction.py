"""What a template of `kiln.compile` learns from its arguments, on each back end."""

import itertools

import kiln
import numpy as np
from kiln._deduction import _promote, describe


def test_arrays_on_either_side():
    host = np.zeros((2, 3), "i2")
    for array in (host, host.T, kiln.to_device(host), kiln.InOut(host)):
        assert str(describe(array, 0)) == "int16[:, :]"
    mixed = (np.broadcast_to(np.float32(1), 4), np.uint8(1), 1.5, None)
    assert str(describe(mixed, 0)) == "(const float32[:], uint8, float64, none)"


def test_promotion_is_numpy_2s():
    values = [True, 1, 1.0, 1j, *(np.ones(1, code) for code in "?bhilBHILefdFD")]
    for given in itertools.product(values, repeat=2):
        assert _promote([describe(each, 0) for each in given]) == np.result_type(*given).name
