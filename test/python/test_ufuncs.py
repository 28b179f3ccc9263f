"""Ufuncs, against NumPy's."""

import kiln
import numpy as np
import pytest

X = np.arange(24, dtype=np.float32).reshape(2, 3, 4)


def assert_same(actual, expected):
    assert type(actual) is type(expected)
    np.testing.assert_array_equal(actual, expected, strict=True)


@pytest.mark.parametrize(
    "a, b",
    [(X, 0.5), (X, np.float64(0.5)), (X.T, X.T), (X[:, ::-1], X[0, 0]), (X, [1.0]), (1.0, 2)],
)
def test_calls(ufuncs, a, b, either_path):
    assert_same(ufuncs.plus(a, b), np.add(a, b))


def test_out(ufuncs, either_path):
    actual, expected = np.arange(10.0), np.arange(10.0)
    out = actual[1:]
    assert ufuncs.plus(actual[:-1], out, out=out) is out
    ufuncs.plus(actual[::2], 1, actual[1::2])
    np.add(expected[:-1], expected[1:], out=expected[1:])
    np.add(expected[::2], 1, expected[1::2])
    assert_same(actual, expected)


def test_results_stay_on_the_device(ufuncs):
    column = kiln.to_device(np.ones(1, np.float32))
    result = ufuncs.plus(X.T, column, stream=kiln.Stream())
    assert isinstance(result, kiln.DeviceArray)
    assert_same(result.copy_to_host(), X.T + 1)
    assert_same(np.from_dlpack(result, device="cpu"), X.T + 1)
    assert_same(ufuncs.plus.reduce(result, 1).copy_to_host(), (X.T + 1).sum(1))


def test_several_outputs(ufuncs, either_path):
    ends, rows = ufuncs.rows.ends, X.astype(np.int32)
    assert (ends.nin, ends.nout, ends.signature) == (1, 2, "(n)->(),()")
    given = np.zeros((2, 3), np.int32)
    first, last = ends(rows, out=(None, given))
    assert last is given
    assert_same(first, rows[..., 0])
    assert_same(last, rows[..., -1])


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"axis": None},
        {"axis": (0, -1), "keepdims": True},
        {"axis": ()},
        {"axis": 1, "dtype": np.float64, "initial": 10},
    ],
)
def test_reduce(ufuncs, options, either_path):
    expected = np.add.reduce(X, **options)
    assert_same(ufuncs.plus.reduce(X, **options), expected)
    out = np.zeros(expected.shape, expected.dtype)
    assert ufuncs.plus.reduce(X, out=out, **options) is out
    assert_same(out, np.asarray(expected))


def test_a_wider_out_widens_the_sum(ufuncs):
    values = np.array([2**24, 1, 1], np.float32)
    assert ufuncs.plus.reduce(values, out=np.zeros(())) == 2**24 + 2


def test_refusals(ufuncs):
    plus = ufuncs.plus
    with pytest.raises(kiln.OverloadError) as raised:
        plus(X, 1j)
    assert all(loop in str(raised.value) for loop in plus.signatures)
    for call, error, message in [
        (lambda: plus.reduce(X * 1j), TypeError, "no loop"),
        (lambda: plus(X), TypeError, "2 to 3 arguments"),
        (lambda: plus(X, X, X, out=X), TypeError, "not both"),
        (lambda: plus(X, X, out=(X, X)), TypeError, "one entry"),
        (lambda: plus(X, X.T), ValueError, "broadcast"),
        (lambda: plus(X, X, out=np.broadcast_to(X, X.shape)), ValueError, "read-only"),
        (lambda: plus.reduce(X, 3), ValueError, "axis"),
        (lambda: plus.reduce(1.0), TypeError, "takes arrays"),
    ]:
        with pytest.raises(error, match=message):
            call()


def test_libraries_keep_their_own_loops(ufuncs, libraries):
    other = kiln.load(libraries / "libpython_other.so")
    assert [each.plus(np.float32(1), 1) for each in (ufuncs, other)] == [2, 102]


def test_a_record_as_the_initial_value(ufuncs):
    tallies = np.array([(1.5, 2), (2.5, 3)], [("sum", "f8"), ("count", "i8")])
    assert ufuncs.merged.reduce(tallies, initial=tallies[0]).item() == (5.5, 7)
