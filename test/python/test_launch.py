"""Libraries, the launch syntax, overloads and values."""

import collections
import dataclasses
import enum
import shutil
from concurrent.futures import ThreadPoolExecutor

import kiln
import numpy as np
import pytest


def first(kernel, *arguments):
    out = np.zeros(1, np.int32)
    kernel[1, 1](out, *arguments)
    return out[0]


def geometry(launcher):
    out = np.zeros(6, np.int64)
    launcher(out)
    return out.tolist()


def test_grid_and_block(lib):
    assert geometry(lib.geometry[2, 3]) == [2, 1, 1, 3, 1, 1]
    assert geometry(lib.geometry[(2, 3), [4, np.int8(5), 6], 0]) == [2, 3, 1, 4, 5, 6]
    assert geometry(lib.geometry.forall(100, 32)) == [4, 1, 1, 32, 1, 1]
    assert geometry(lib.geometry.forall((9, 5), tpb=(4, 2))) == [3, 3, 1, 4, 2, 1]
    assert geometry(lib.geometry.forall(0)) == [0] * 6


def test_stream_and_shared_memory(lib):
    stream = kiln.Stream()
    x = np.arange(64, dtype=np.int32)
    lib.reverse[1, 64, stream, x.nbytes](x)
    assert x.tolist() == list(range(63, -1, -1))
    lib.reverse.forall(64, 64, stream.handle, sharedmem=x.nbytes)(x)
    assert x.tolist() == list(range(64))
    assert stream.is_done()


def test_cooperative_launch(lib):
    out = np.zeros(2, np.int32)
    lib.count_blocks[kiln.resident, 32](out)
    assert out[0] == out[1] >= 32


@pytest.mark.parametrize(
    "config, error, message",
    [
        (1, TypeError, r"kernel\[grid, block"),
        ((1, 1, 0, 0, 0), TypeError, r"kernel\[grid, block"),
        ((1.5, 1), TypeError, "grid needs integers, not float"),
        ((1, (1, 1, 1, 1)), ValueError, "block has 1 to 3 dimensions"),
        ((2**70, 1), OverflowError, "int"),
        ((-1, 1), ValueError, "grid"),
        ((1, 2000), ValueError, "2000"),
        ((1, 1, "fast"), TypeError, "stream"),
        ((1, 1, 1024), kiln.ArgumentError, "shared bytes come after"),
        ((1, 1, 0, -4), ValueError, "negative"),
    ],
)
def test_bad_config(lib, config, error, message):
    with pytest.raises(error, match=message):
        geometry(lib.geometry[config])


def test_call_without_config(lib):
    with pytest.raises(TypeError, match="forall"):
        lib.geometry(np.zeros(6, np.int64))


def test_overloads(lib):
    matrix = np.zeros((4, 4), np.float32)
    values = [True, 1, 1.0, np.float32(1), 5j, matrix, matrix.T, matrix[::2]]
    assert [first(lib.which, value) for value in values] == [1, 2, 3, 4, 5, 6, 7, 8]


def test_no_match_lists_the_candidates(lib):
    x = np.zeros(4, np.int32)
    with pytest.raises(TypeError) as raised:
        lib.axpy[1, 4](2.0, x, x)
    assert isinstance(raised.value, kiln.OverloadError)
    assert "(float64, int32[::1], int32[::1])" in str(raised.value)
    assert len(lib.axpy.signatures) == 2
    assert all(signature in str(raised.value) for signature in lib.axpy.signatures)


def test_values_must_survive(lib):
    fill = lib.outer.inner.fill
    assert first(fill, -128) == -128
    for value, message in [(300, "300"), (1.5, "1.5"), (2**64, "argument 2.*int64")]:
        with pytest.raises(kiln.ArgumentError, match=message):
            first(fill, value)
    with pytest.raises(TypeError, match="argument 2.*not list"):
        first(fill, [1])


def test_tuples_optionals_and_defaults(lib, either_path):
    out = np.zeros(1)
    for extra, expected in [((), 1003.5), ((None,), 3.5), ((10,), 13.5)]:
        lib.unpack[1, 1]((np.int8(3), out, (True, 0.5)), *extra)
        assert out[0] == expected
    with pytest.raises(TypeError, match=r"takes \(\(\), \(none, int64\)\)"):
        lib.unpack[1, 1]((), (None, 1))


def test_structs(lib, either_path):
    out = np.zeros(1, np.float32)
    job = {
        "scale": None,
        "weights": np.array([1, 0, 10, 0, 100], np.float32)[::2],
        "out": out,
        "bias": collections.namedtuple("Reading", "value tag")(0.5, 1),
        "picks": [2, 1],
    }
    lib.run[1, 1](job)
    assert out[0] == 90.5
    lib.run[1, 1](dataclasses.make_dataclass("Job", job)(**job | {"scale": 2}))
    assert out[0] == 181
    for change, error, message in [
        ({"extra": 1}, TypeError, "argument 1.*the struct has the fields"),
        ({"picks": [1]}, ValueError, "takes 2 items"),
        ({"picks": [0, 2**15]}, ValueError, "element 1: .*32768"),
        ({"weights": np.zeros(3)}, TypeError, "field 'weights': float64.* does not convert"),
    ]:
        with pytest.raises(error, match=message):
            lib.run[1, 1](job | change)


def test_arrays_of_enums(lib):
    pixels = np.zeros(1, [("level", "u1"), ("hue", "u1")])
    lib.copy_hue[1, 1](np.ones(1, np.uint8), pixels)
    assert pixels.tolist() == [(0, 1)]
    with pytest.raises(kiln.OverloadError):
        lib.copy_hue[1, 1](np.ones(1, np.int8), pixels)


def test_enums(lib):
    green = enum.Enum("Colour", {"GREEN": 1}).GREEN
    assert first(lib.paint, green) == 1
    assert first(lib.paint, 255) == 255
    for value in (256, -1):
        with pytest.raises(ValueError, match="does not fit Enum"):
            first(lib.paint, value)


def test_pointers(lib, either_path):
    x, y = np.arange(4, dtype=np.float32), np.zeros(4, np.float32)
    lib.raw_copy[1, 4](x, y)
    assert y.tolist() == x.tolist()
    lib.raw_copy[1, 4](None, y)
    assert y.tolist() == [-1] * 4
    with pytest.raises(ValueError, match="contiguous"):
        lib.raw_copy[1, 2](x[::2], y)


def test_failure_is_raised_by_the_wait(lib):
    with pytest.raises(kiln.KernelError, match="kernels.cpp"):
        lib.require_positive[1, 2](np.array([1, 0], np.int32))
    lib.require_positive[1, 2](kiln.zeros(2, np.int32))
    with pytest.raises(kiln.KernelError, match="require_positive"):
        kiln.synchronize()
    assert first(lib.which, True) == 1


def test_threads(lib):
    def count(step):
        x, y = kiln.to_device(np.ones(8)), kiln.zeros(8)
        for _ in range(50):
            lib.axpy[1, 8](step, x, y)
        return y.copy_to_host()[7]

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(count, range(8))) == [50 * step for step in range(8)]


def test_names(lib):
    assert first(lib["outer::inner::lambda"]) == 1
    assert lib.outer["inner::fill"] is lib.outer.inner.fill
    assert list(lib.outer.inner) == ["fill", "lambda"]
    assert "axpy" in dir(lib)
    with pytest.raises(AttributeError, match="no 'fill'.*outer::inner::fill"):
        _ = lib.fill


def test_libraries_keep_their_own_overloads(lib, libraries):
    other = kiln.load(libraries / "libpython_other.so")
    assert [first(other.which, 1), first(other.which, np.int8(1))] == [100, 101]
    assert [first(lib.which, 1), first(lib.which, np.int8(1))] == [2, 2]
    assert list(other) == ["which", "plus"]


def test_rebuilt_library_is_loaded_anew(libraries, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    path = tmp_path / "lib é.so"
    shutil.copy(libraries / "libpython_other.so", path)
    old = kiln.load(path.name)
    assert kiln.load(path) is old
    path.unlink()
    shutil.copy(libraries / "libpython_kernels.so", path)
    assert [first(old.which, 1), first(kiln.load(path).which, 1)] == [100, 2]
    with path.open("ab") as file:
        file.write(b"\0")
    with pytest.raises(kiln.Error, match="changed in place"):
        kiln.load(path)


def test_bad_libraries(libraries, tmp_path):
    for contents in (b"no library", (libraries / "libpython_other.so").read_bytes()[:5000]):
        (tmp_path / "bad.so").write_bytes(contents)
        with pytest.raises(kiln.Error, match="cannot .*bad.so"):
            kiln.load(tmp_path / "bad.so")
    with pytest.raises(kiln.Error, match="cannot load 'libnowhere.so'"):
        kiln.load("libnowhere.so")
    with pytest.raises(FileNotFoundError):
        kiln.load(tmp_path / "missing.so")
    with pytest.raises(kiln.Error, match="has no kernels"):
        kiln.load("libm.so.6")
