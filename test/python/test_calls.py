"""Keywords, Python's numbers, the directions of host arrays, and the words of refusals."""

import kiln
import numpy as np
import pytest


def test_keywords(host_api):
    x, y = np.ones(1), np.zeros(1)
    launch = host_api.affine[1, 1]
    for arguments, keywords, expected in [
        ((y, x), {"scale": 3}, 3),
        ((y, x), {"offset": 3}, 4),
        ((y,), {"offset": 10, "x": x, "scale": 2}, 12),
        ((y,), {"scale": 10, "x": x, "offset": 2}, 12),
        ((), {"x": 5 * x, "y": y}, 5),
    ]:
        launch(*arguments, **keywords)
        assert y[0] == expected
    for keywords, message in [
        ({"x": x, "sale": 2}, r"affine\(y, x, scale, offset\): it has no parameter 'sale'"),
        ({"x": x, "y": y}, "'y' is also given by position"),
        ({"scale": 2}, "'x' is missing"),
        ({"x": x, "scale offset": 2}, "not the name of a parameter"),
        ({"offset": x, "x": x}, r"argument 2 \('offset'\) is an array"),
    ]:
        with pytest.raises(TypeError, match=message):
            launch(y, **keywords)


def test_keywords_choose_among_overloads(host_api):
    out = np.zeros(2)
    host_api.resize[1, 1](out, height=1.0)
    host_api.resize[1, 1](out, width=np.float32(2))
    assert out.tolist() == [2, 1]


def test_overload_modes(host_api):
    out = np.zeros(4, np.float32)[::2]
    safe, exact = map(host_api.weigh.with_overload_mode, ["no_unsafe", "exact_only"])
    safe[1, 1](out, np.int8(2))
    exact[1, 1](out, out[0] + 1)
    assert out[0] == 3
    for kernel, value in [(safe, 2.0), (exact, np.int8(2))]:
        with pytest.raises(kiln.OverloadError, match="allowed"):
            kernel[1, 1](out, value)
    with pytest.raises(kiln.ArgumentError, match="exact_only"):
        host_api.weigh.with_overload_mode("strict")


def test_pythons_numbers(host_api):
    bits = np.zeros(1, np.uint64)
    host_api.seed[1, 1](bits, 0x9E3779B97F4A7C15)
    assert int(bits[0]) == 0x9E3779B97F4A7C15
    for bad in -1, 2**64:
        with pytest.raises(kiln.ArgumentError, match="'bits'"):
            host_api.seed[1, 1](bits, bad)

    total = np.zeros(1, np.float32)
    for number in 50_000_001, -(2**63) + 1, 2**64 - 1, 2**70 + 1:
        for arguments in (number,), (0, {"value": number}):
            host_api.weigh[1, 1](total, *arguments)
            assert total[0] == np.float32(float(number))
    with pytest.raises(kiln.ArgumentError, match="50000001"):
        host_api.weigh[1, 1](total, np.int64(50_000_001))

    out = np.zeros(2)
    for number, expected in [(2.5, [2.5, -1]), (3, [3, 4])]:
        host_api.put[1, 1](out, number)
        assert out.tolist() == expected
    with pytest.raises(kiln.OverloadError, match="ambiguous"):
        host_api.put[1, 1](out, np.float64(2.5))


def test_ffs_of_the_c_library(host_api):
    x = np.array([40], np.int32)
    host_api.lowest_bit[1, 1](x)
    assert x[0] == 4


def test_fortran_order(host_api):
    host = np.ones((2, 3), order="F")
    device = kiln.to_device(host, order="K")
    host_api.fortran[1, 1](device)
    assert device[1, 0] == 2
    with pytest.raises(kiln.OverloadError, match=r"1 \('a'\) is not contiguous in Fortran order"):
        host_api.fortran[1, 1](kiln.to_device(host))


@pytest.mark.parametrize(
    "y, message",
    [
        (np.ones(3, [("id", "i4"), ("mass", "f8")])["mass"], ": .* not aligned .* align=True"),
        (np.ones(3, object), ": .* Python objects; .* astype"),
        (np.ones(3, ">f8"), ": .* big-endian .*astype"),
        (np.broadcast_to(1.0, 3), " is read-only; pass a copy"),
        (np.ones(3, np.int32), " has elements of int32; convert them to float64"),
        (np.ones((3, 1)), " has rank 2; reshape it to rank 1"),
        (1.5, " is float64; pass an array of float64"),
        ([1.0], ": .* not list; .* numpy.asarray"),
    ],
)
def test_refusals_name_the_argument_and_the_remedy(host_api, y, message):
    with pytest.raises((TypeError, ValueError), match=r"argument 1 \('y'\)" + message):
        host_api.affine[1, 1](y, np.ones(3))


def test_nearest_candidate_comes_first(lib):
    for dtype in np.float32, np.float64:
        x = np.ones(1, dtype)
        with pytest.raises(kiln.OverloadError) as raised:
            lib.axpy[1, 1](1, x[None], x)
        first, _, remedy = str(raised.value).splitlines()[1:]
        assert first.startswith(f"  axpy({dtype.__name__}, ")
        assert remedy == "argument 2 ('x') has rank 2; reshape it to rank 1"
    with pytest.raises(kiln.OverloadError, match=r"argument 3 \('y'\) is missing"):
        lib.axpy[1, 1](1, x)


def test_directions(lib, either_path):
    x, y = np.arange(3.0), np.full(6, 7.0)
    lib.axpy[1, 3](2, kiln.InOut(x), kiln.In(y))
    lib.axpy[1, 3](2, x, kiln.In(np.broadcast_to(y, 6)))
    assert y.tolist() == [7] * 6
    lib.axpy[1, 2](2, kiln.In(x), kiln.Out(y[::-2]))
    assert y.tolist() == [7, 0, 7, 2, 7, 0]
    lib.axpy[1, 3](5, x, kiln.Out(x))
    assert x.tolist() == [0, 5, 10]

    device = kiln.to_device(x)
    lib.axpy[1, 3](1, kiln.In(device), kiln.Out(device))
    assert list(device) == [0, 10, 20]


def test_out_is_cleared_also_if_the_kernel_never_writes_it(lib, either_path):
    lib.axpy[1, 1](1, kiln.Out(x := np.ones(1)), np.ones(1))
    assert x[0] == 0


def test_a_direction_holds_for_the_arrays_in_a_tuple(lib, either_path):
    lib.unpack[1, 1](kiln.In((np.int8(3), out := np.ones(1), (True, 0.5))))
    assert out[0] == 1


def test_columns_of_a_large_host_matrix(lib, either_path):
    actual = np.arange(40 * 2000, dtype=np.int32).reshape(40, 2000)
    expected = actual.copy()
    for pick in [
        lambda whole: (whole[:, 3:5], whole[::-1, 4:6]),
        lambda whole: (whole[:, :1], np.lib.stride_tricks.as_strided(whole, (40, 1), (0, 0))),
    ]:
        lib.mix[1, 1](*pick(actual))
        a, b = pick(expected)
        for at in np.ndindex(a.shape):
            a[at] += b[at] + 1
            b[at] ^= 5
        np.testing.assert_array_equal(actual, expected)
