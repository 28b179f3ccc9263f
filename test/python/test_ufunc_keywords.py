"""A ufunc's keywords, its inputs of other kinds, and Python's numbers, against NumPy."""

import pickle

import kiln
import ml_dtypes
import numpy as np
import pytest

X = np.arange(24, dtype=np.float32).reshape(2, 3, 4)


def assert_same(actual, expected):
    assert type(actual) is type(expected)
    np.testing.assert_array_equal(actual, expected, strict=True)


@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize("b", [X, X.astype("f8") / 7, X.astype("i8") << 40, 0.1, np.float64(0.1)])
def test_dtype(ufuncs, b, dtype):
    assert_same(ufuncs.plus(X, b, dtype=dtype), np.add(X, b, dtype=dtype))
    actual, expected = np.zeros((2, *X.shape))
    ufuncs.plus(X, b, out=actual, dtype=dtype)
    assert_same(actual, np.add(X, b, out=expected, dtype=dtype))


def test_dtype_narrows_the_inputs_of_a_gufunc(ufuncs):
    with pytest.raises(kiln.OverloadError, match="pass dtype='int32'"):
        ufuncs.rows.ends([4, 5, 6])
    assert ufuncs.rows.ends([4, 5, 6], dtype="int32") == (4, 6)


def test_where_spares_the_function(ufuncs, either_path):
    a, b = np.array([[8], [9]], "i4"), np.array([2, 0, 3], "i4")
    assert ufuncs.quotient(a, b, where=b != 0).tolist() == [[4, 0, 2], [4, 0, 3]]
    assert ufuncs.quotient(a, 0, where=False).tolist() == [[0], [0]]
    assert ufuncs.quotient(6, 2, where=[1, 0]).tolist() == [3, 0]
    on_device = ufuncs.quotient(a.T, 2, where=kiln.to_device([False, True]))
    assert on_device.copy_to_host().tolist() == [[0, 4]]


def test_where_with_any_shapes_and_strides(ufuncs, either_path):
    chance = np.random.default_rng(18)

    def sample(shape, dtype):
        order = chance.permutation(len(shape))
        steps = chance.choice([1, 2, -1], len(shape))
        whole = chance.integers(0, 3, [shape[d] * abs(steps[d]) for d in order]).astype(dtype)
        return whole.transpose(np.argsort(order))[(*(slice(None, None, s) for s in steps), ...)]

    for _ in range(60):
        shape = chance.choice([1, 2, 3], chance.integers(0, 9)).tolist()
        if 0 < len(shape) < 4:
            shape[-1] = chance.choice([0, 40, 300])
        a, b, mask = (
            sample([chance.choice([1, n, n]) for n in shape[chance.integers(0, 2) :]], dtype)
            for dtype in ("f4", chance.choice(["f4", "i2", "f8"]), "u1")
        )
        actual = sample(shape, chance.choice(["f4", "f8"]))
        expected = np.add(a, b, out=actual.copy(), where=mask != 0)
        assert_same(ufuncs.plus(a, b, out=actual, where=mask.view(bool)), expected)


@pytest.mark.parametrize("mask_of", [np.s_[:], np.s_[::-1]])
def test_where_may_be_the_output(ufuncs, mask_of, either_path):
    flags = np.random.default_rng(1).random(3000) < 0.5
    expected = flags ^ flags[mask_of]
    assert_same(ufuncs.differ(flags, True, out=flags, where=flags[mask_of]), expected)


def test_refusals(ufuncs):
    for call, error, message in [
        (lambda: ufuncs.plus(X, X, where=X), ValueError, "where must hold bool, not float32"),
        (lambda: ufuncs.plus(X, X, where=[True] * 3), ValueError, r"where \(3,\): the extents"),
        (lambda: ufuncs.plus(1, 1, np.zeros(()), where=[True]), ValueError, "must have the shape"),
        (lambda: ufuncs.plus(X, X, where="all"), TypeError, "'where'.* not str"),
        (lambda: ufuncs.rows.ends(X.astype("i4"), where=False), ValueError, "takes no where"),
        (lambda: ufuncs.plus(X, X, dtype=int), TypeError, "float32 is not the dtype int64"),
        (lambda: ufuncs.minus(X, 1, dtype=int), TypeError, "input 1: float32 does not cast to"),
        (lambda: ufuncs.minus([1], 2**63), ValueError, "argument 2.*out of range for int64"),
        (lambda: ufuncs.minus([1], -(2**63) - 1), ValueError, "out of range for int64"),
        (lambda: ufuncs.sum(np.ones(1, "u8"), 2**64), ValueError, "out of range for uint64"),
        (lambda: ufuncs.sum(np.ones(1, "u8"), -1), ValueError, "out of range for uint64"),
        (lambda: ufuncs.plus(X, 2**1024), ValueError, "argument 2.*Python int"),
        (lambda: ufuncs.quotient(2**31, 1), ValueError, "out of range for int32"),
        (lambda: ufuncs.quotient(2.0, 1), TypeError, "no loop"),
    ]:
        with pytest.raises(error, match=message):
            call()


def test_python_numbers(ufuncs):
    natural = np.arange(3, dtype=np.uint64)
    assert_same(ufuncs.sum(natural, 2**63 + 1), natural + (2**63 + 1))
    for number in (2**63, 2**70, -(2**63) - 1, 3**200):
        assert_same(ufuncs.plus(X.astype("f8"), number), X.astype("f8") + number)
    assert_same(ufuncs.plus(X, 2**70), X + 2**70)
    assert_same(ufuncs.quotient(20, 2), np.int32(10))

    assert_same(ufuncs.sum(X, 1j), X.astype("f8") + 1j)
    for array in (X, X.astype("f2"), X.astype("f8"), X.astype("i1")):
        assert_same(ufuncs.sum(array, 1j, like_inputs=True), array + 1j)


def test_any_byte_but_zero_is_true(ufuncs):
    flags = np.array([2, 0, 255, 1, 4] * 20, np.uint8).view(bool)
    truth = flags.view(np.uint8) != 0
    assert_same(ufuncs.plus(flags, X[0, 0, 0]), truth.astype("f4"))
    assert ufuncs.plus.reduce(flags) == 80
    assert ufuncs.differ(flags, True).tobytes() == (~truth).tobytes()
    assert not ufuncs.differ.reduce(flags[:3])


class Column:
    def __array__(self, dtype=None, copy=None):
        return np.array([2.0, 1.0])


def test_inputs_with_only_array(ufuncs):
    assert_same(ufuncs.plus(Column(), 1), np.array([3.0, 2.0]))
    assert ufuncs.plus.reduce(Column()) == 3
    assert list(kiln.sort(Column())) == [1, 2]
    with pytest.raises(TypeError, match="Column"):  # What is written to a copy would be lost.
        ufuncs.plus(1, 1, out=Column())


def wrapping(name, priority):
    def wrap(self, array):
        return name, array.tolist()

    return type(name, (Column,), {"__array_priority__": priority, "__array_wrap__": wrap})()


def test_the_first_input_of_the_highest_priority_wraps(ufuncs):
    low, high, also_high = wrapping("low", -1), wrapping("high", 5), wrapping("also high", 5)
    plus = kiln.like_inputs(ufuncs).plus
    assert plus(low, high) == plus(high, also_high) == ("high", [4, 2])
    assert plus(1.0, low) == ("low", [3, 2])
    assert plus(kiln.to_device([1.0, 1.0]), high) == ("high", [3, 2])
    assert plus.accumulate(high) == kiln.cumsum(high, like_inputs=True) == ("high", [2, 3])
    assert_same(plus(low, np.ones(2)), np.array([3.0, 2.0]))
    assert_same(plus(1.0, 2.0), np.float64(3))
    assert isinstance(plus(np.ones(2), kiln.zeros(2)), kiln.DeviceArray)
    assert isinstance(plus(X.view(np.recarray), X), np.recarray)

    for default in (ufuncs.plus(high, 1), plus(high, 1, like_inputs=False)):
        assert_same(default, np.array([3.0, 2.0]))
    assert kiln.like_inputs(ufuncs.plus)(high, 1) == ("high", [3, 2])
    assert kiln.like_inputs(ufuncs)["plus"](high, 1) == ("high", [3, 2])
    assert pickle.loads(pickle.dumps(plus))(high, 1) == ("high", [3, 2])

    proud = type("Proud", (Column,), {"__array_priority__": 1})()
    with pytest.raises(TypeError, match="argument 2: a result cannot become a Proud"):
        plus(X, proud)


def test_a_result_like_the_inputs_has_their_order(ufuncs):
    for array in (X, X.T, X.transpose(1, 2, 0), X[0, 0, 0, ...], X[:0]):
        result = ufuncs.plus(array, 1, like_inputs=True)
        assert_same(result, array + 1)
        assert result.strides == (array + 1).strides
    assert ufuncs.plus(X.T, 1).flags.c_contiguous
    assert kiln.like_inputs(ufuncs).rows.ends(X.T.astype("i4"))[0].flags.f_contiguous


FLOAT8 = (ml_dtypes.float8_e4m3fn, ml_dtypes.float8_e5m2)


def assert_same_bits(actual, expected):
    """Except for those of a NaN."""
    assert_same(np.isnan(actual), np.isnan(expected))
    assert actual.dtype == expected.dtype
    assert actual[~np.isnan(actual)].tobytes() == expected[~np.isnan(expected)].tobytes()


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_float8_agrees_with_ml_dtypes(ufuncs):
    upper = np.arange(2**16, dtype=np.uint32) << 16
    floats = np.concatenate([upper, upper + 1, upper - 1]).view(np.float32)
    for actual, dtype in zip(ufuncs.narrow(floats), FLOAT8, strict=True):
        assert_same_bits(actual, floats.astype(dtype))

    every = [np.arange(256, dtype=np.uint8).view(dtype) for dtype in FLOAT8]
    for actual, given in zip(ufuncs.widen(*map(kiln.to_device, every)), every, strict=True):
        assert_same_bits(actual.copy_to_host(), given.astype(np.float32))
    assert ufuncs.widen(FLOAT8[0](1.5), FLOAT8[1](-3)) == (1.5, -3)
    with pytest.raises(kiln.OverloadError, match="e4m3fn is never cast by a ufunc; convert it"):
        ufuncs.narrow(every[0])


class OnlyDLPack:
    def __init__(self, array):
        self.__dlpack__, self.__dlpack_device__ = array.__dlpack__, array.__dlpack_device__


def test_float8_travels_through_dlpack(ufuncs):
    arrays = [OnlyDLPack(kiln.to_device(np.array([0.5, 3], dtype))) for dtype in FLOAT8]
    assert [np.asarray(each).tolist() for each in ufuncs.widen(*arrays)] == [[0.5, 3]] * 2
