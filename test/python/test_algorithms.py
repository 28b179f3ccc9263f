import kiln
import numpy as np
import pytest

REAL = ["?", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8"]
SHAPES = [
    ((9001,), -1),
    ((3, 50, 7), 1),
    ((3, 50, 7), None),
    ((40, 3), 0),
    ((2, 0, 3), -1),
    ((0,), 0),
]


def sample(dtype, shape):
    """With many ties, backwards, and with gaps."""
    generator = np.random.default_rng(16)
    return generator.integers(-3, 4, (*shape, 2)).astype(dtype)[::-1, ..., 0]


def assert_same(actual, expected):
    np.testing.assert_array_equal(actual, expected, strict=True)


@pytest.mark.parametrize("dtype", REAL)
def test_sorts_agree_with_numpy(dtype):
    for shape, axis in SHAPES:
        values = sample(dtype, shape)
        assert_same(kiln.sort(values, axis), np.sort(values, axis, kind="stable"))
        assert_same(kiln.argsort(values, axis), np.argsort(values, axis, kind="stable"))


@pytest.mark.parametrize("dtype", [*REAL, "c8", "c16"])
def test_cumsum_agrees_with_numpy(dtype):
    for shape, axis in [*SHAPES, ((), None)]:
        values = sample(dtype, shape) if shape else np.ones((), dtype)
        assert_same(kiln.cumsum(values, axis), np.cumsum(values, axis))


def test_any_byte_but_zero_is_true():
    flags = np.array([2, 0, 255, 1], np.uint8).view(bool)
    assert list(kiln.cumsum(flags)) == [1, 1, 2, 3]
    assert list(kiln.argsort(flags)) == [1, 0, 2, 3]
    assert list(kiln.sort(flags).view(np.uint8)) == [0, 1, 1, 1]


def test_nans_come_last_and_zeros_keep_their_order():
    values = np.array([-np.nan, 0.0, np.inf, -0.0, np.nan, -1.0])
    assert list(kiln.argsort(values)) == [5, 1, 3, 2, 0, 4]
    assert kiln.sort(values).tobytes() == values[[5, 1, 3, 2, 0, 4]].tobytes()


def test_a_device_array_gives_one_and_stays_as_it_is():
    stream = kiln.Stream()
    values = kiln.to_device([3, 1, 2], stream)
    sums = kiln.cumsum(kiln.sort(values, stream=stream), stream=stream)
    assert isinstance(sums, kiln.DeviceArray)
    assert list(sums.copy_to_host()) == [1, 3, 6]
    assert list(values.copy_to_host()) == [3, 1, 2]


def test_bad_arguments_are_named():
    with pytest.raises(TypeError, match=r"kiln\.sort does not take complex128, but only bool"):
        kiln.sort([1j])
    with pytest.raises(TypeError, match="take an array"):
        kiln.cumsum(3)
    with pytest.raises(kiln.Error, match="an array of rank 1 has no axis 1"):
        kiln.argsort([1, 2], 1)


def test_accumulate_at_every_short_length(ufuncs):
    for length in range(70):
        values = sample("f4", (length,))
        assert_same(ufuncs.plus.accumulate(values), np.add.accumulate(values))


@pytest.mark.parametrize("axis", [0, 1, -1])
def test_accumulate_along_an_axis(ufuncs, axis):
    values = sample("i8", (5, 11, 6))
    assert_same(ufuncs.minus.accumulate(values, axis), np.subtract.accumulate(values, axis))
    assert_same(ufuncs.plus.accumulate(values, axis, "f4"), np.add.accumulate(values, axis, "f4"))


def test_accumulate_in_place(ufuncs):
    values = kiln.to_device([1.0, 2.0, 3.0])
    assert ufuncs.plus.accumulate(values, out=values) is values
    assert list(values.copy_to_host()) == [1, 3, 6]
    with pytest.raises(kiln.Error, match=r"gives the shape \(3,\), but the output has the shape"):
        ufuncs.plus.accumulate(values, out=np.zeros(2))
    with pytest.raises(kiln.Error, match="along axis 1, which it does not have"):
        ufuncs.plus.accumulate(values, 1)
