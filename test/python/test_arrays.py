"""NumPy's arrays, Kiln's own, and DLPack, on either back end."""

import array
import ctypes
import gc
import random

import kiln
import ml_dtypes
import numpy as np
import pytest

READING = np.dtype([("tag", "i1"), ("value", "f8")], align=True)


class OnlyDLPack:
    def __init__(self, source):
        self.__dlpack__ = source.__dlpack__
        self.__dlpack_device__ = source.__dlpack_device__


def read_only(x):
    x.flags.writeable = False
    return x


@pytest.mark.parametrize("dtype", [np.float32, np.bool_, ml_dtypes.bfloat16, np.complex64])
def test_element_types(lib, dtype, either_path):
    x = np.arange(100).astype(dtype)
    middle, y = kiln.empty(100, dtype), np.zeros(100, dtype)
    lib.assign.forall(100)(x, middle)
    lib.assign.forall(100)(middle, y)
    assert y.tobytes() == x.tobytes() == middle.copy_to_host().tobytes()
    assert middle.dtype == dtype


def test_views_that_overlap_in_any_way(lib, either_path):
    chance = random.Random(1)

    def window():
        def axis():
            step = chance.choice([1, 1, 2, -1, -2])
            start = chance.randrange(3) if step > 0 else 7 - chance.randrange(3)
            return slice(start, start + 3 * step if start + 3 * step >= 0 else None, step)

        rows, columns, turn = axis(), axis(), chance.random() < 0.5
        return lambda whole: (whole.T if turn else whole)[rows, columns]

    for _ in range(200):
        first, second = window(), window()
        actual = np.arange(64, dtype=np.int32).reshape(8, 8)
        expected = actual.copy()
        lib.mix[1, 1](first(actual), second(actual))
        a, b = first(expected), second(expected)
        for at in np.ndindex(a.shape):
            a[at] += b[at] + 1
            b[at] ^= 5
        np.testing.assert_array_equal(actual, expected)


def test_same_array_twice_broadcast_and_empty(lib, either_path):
    y = np.arange(4.0)
    lib.axpy[1, 4](2, y, y)
    lib.axpy[1, 4](1, np.broadcast_to(0.5, 4), y)
    lib.axpy[1, 4](1, y[:0], y[4:])
    assert y.tolist() == [0.5, 3.5, 6.5, 9.5]


def test_records(lib, either_path):
    readings = np.array([(1, 1.5), (2, 2.5), (3, 3.5)], READING)
    lib.shift[1, 2](readings[::2], readings[1])
    lib.axpy[1, 3](1, np.ones(3), readings["value"])
    assert readings.tolist() == [(3, 5.0), (2, 3.5), (5, 7.0)]
    assert kiln.to_device(readings).copy_to_host().tolist() == readings.tolist()
    with pytest.raises(TypeError, match="size=9"):
        lib.shift[1, 1](np.zeros(1, [("tag", "i1"), ("value", "f8")]), readings[0])


def test_times(lib, either_path):
    times = np.array(["2000-01-01", "2024-02-28"], "datetime64[s]")
    lib.delay[1, 2](times, np.timedelta64(86400, "s"))
    assert times.astype("datetime64[D]").astype(str).tolist() == ["2000-01-02", "2024-02-29"]
    with pytest.raises(TypeError, match=r"datetime64\[ms\]"):
        lib.delay[1, 2](times.astype("datetime64[ms]"), np.timedelta64(1, "s"))


@pytest.mark.parametrize("wrap", [np.asarray, OnlyDLPack, memoryview])
def test_read_only_is_refused_for_a_writable_view(lib, wrap, either_path):
    x, y = read_only(np.ones(4)), np.zeros(8)
    lib.axpy[1, 4](2, wrap(x), wrap(y[::-2]))
    assert y.tolist() == [0, 2] * 4
    with pytest.raises(TypeError, match=r"argument 3: const float64\[::1\] does not convert"):
        lib.axpy[1, 4](2, wrap(y), wrap(x))


def test_buffers(lib):
    y = array.array("d", [1, 2])
    lib.axpy[1, 2](2, (ctypes.c_double * 2)(10, 20), y)
    assert y.tolist() == [21, 42]


@pytest.mark.parametrize(
    "x, message",
    [
        (np.zeros(2, ">f8"), "argument 2.*big-endian"),
        (np.zeros(2, object), "cannot hold"),
        (np.ma.zeros(2), "argument 2.*mask"),
        (np.zeros(17, np.uint8)[1:].view(np.float64), "aligned"),
    ],
)
def test_arrays_that_a_kernel_would_misread(lib, x, message, either_path):
    with pytest.raises(ValueError, match=message):
        lib.axpy[1, 2](1, x, np.zeros(2))


def test_device_array():
    x = kiln.to_device(np.arange(6, dtype=np.int16).reshape(2, 3).T)
    assert (x.shape, x.ndim, x.size, len(x), x.dtype) == ((3, 2), 2, 6, 3, np.int16)
    assert np.asarray(x).tolist() == [[0, 3], [1, 4], [2, 5]]
    assert kiln.to_device(2.5).copy_to_host()[()] == 2.5
    assert kiln.zeros((0, 3)).copy_to_host().shape == (0, 3)
    assert hasattr(x, "__cuda_array_interface__") == (kiln.current_backend() == "cuda")
    with pytest.raises(ValueError, match="negative"):
        kiln.empty(-1)
    with pytest.raises(MemoryError):
        kiln.empty(2**50)


def test_dlpack_export_outlives_the_array(lib):
    x = kiln.to_device(np.arange(4.0))
    lib.axpy[1, 4](1, OnlyDLPack(x), OnlyDLPack(x))
    exported = np.from_dlpack(x, device="cpu")
    del x
    gc.collect()
    kiln.zeros(4)
    assert exported.tolist() == [0, 2, 4, 6]
    with pytest.raises(BufferError, match="Record"):
        kiln.zeros(1, READING).__dlpack__()
    with pytest.raises(BufferError, match="negative strides"):
        kiln.zeros(2)[::-1].__dlpack__()
    assert kiln.zeros(2)[::-1].__dlpack__(copy=True)


def test_dlpack_exchange_interface(lib, either_path):
    class Tensor(ctypes.Structure):
        _fields_ = [
            ("data", ctypes.c_void_p),
            ("device_and_rank", ctypes.c_int32 * 3),
            ("dtype", ctypes.c_uint8 * 4),
            ("shape", ctypes.c_void_p),
            ("strides", ctypes.c_void_p),
            ("byte_offset", ctypes.c_uint64),
        ]

    shape, strides = ctypes.c_int64(2), ctypes.c_int64(2)

    @ctypes.PYFUNCTYPE(ctypes.c_int, ctypes.py_object, ctypes.POINTER(Tensor))
    def borrow(producer, out):
        geometry = ctypes.addressof(shape), ctypes.addressof(strides)
        out[0] = Tensor(producer.memory.ctypes.data, (1, 0, 1), (2, 64, 1, 0), *geometry, 8)
        return 0

    version = 1 | 3 << 32
    managed = (ctypes.c_uint64 * 4)(version, 0, 0, 0)

    @ctypes.PYFUNCTYPE(ctypes.c_int, ctypes.py_object, ctypes.POINTER(ctypes.c_void_p))
    def share(producer, out):
        out[0] = ctypes.addressof(managed)
        return 0

    share_at, borrow_at = (ctypes.cast(each, ctypes.c_void_p) for each in (share, borrow))
    table = (ctypes.c_void_p * 7)(version, 0, 0, share_at, 0, borrow_at)
    new_capsule = ctypes.pythonapi.PyCapsule_New
    new_capsule.restype = ctypes.py_object
    name = b"dlpack_exchange_api"

    class Producer:
        __dlpack_c_exchange_api__ = new_capsule(table, name, None)
        memory = np.zeros(4)

    lib.axpy[1, 2](3, np.array([1.0, 2.0]), Producer())
    assert Producer.memory.tolist() == [0, 3, 0, 6]

    managed[3] = 1  # read-only
    with pytest.raises(kiln.OverloadError):
        lib.axpy[1, 2](3, np.array([1.0, 2.0]), Producer())


@pytest.mark.parametrize("on_host", [False, True])
@pytest.mark.parametrize("copy", [None, True])
def test_dlpack_says_when_it_has_copied(lib, on_host, copy):
    x = kiln.to_device(np.arange(4.0))
    device = (1, 0) if on_host else x.__dlpack_device__()
    capsule = x.__dlpack__(max_version=(1, 0), dl_device=device, copy=copy)
    pointer_in = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
        ("PyCapsule_GetPointer", ctypes.pythonapi)
    )
    flags = (ctypes.c_uint64 * 4).from_address(pointer_in(capsule, b"dltensor_versioned"))[3]
    is_copy = bool(copy) or device != x.__dlpack_device__()
    assert flags == (2 if is_copy else 0)

    exported = kiln._core.import_dlpack(capsule, False)
    lib.axpy[1, 4](1, exported, exported)
    total = np.zeros(4)
    lib.axpy[1, 4](1, exported, total)
    assert total.tolist() == [0, 2, 4, 6]
    assert x.copy_to_host().tolist() == ([0, 1, 2, 3] if is_copy else [0, 2, 4, 6])


def test_numbers_are_compared_by_element():
    x = kiln.to_device([0, 1])
    assert (x == 0).tolist() == (x != 1.0).tolist() == (x == [0, 2]).tolist() == [True, False]
    assert {x: 1}[x] == 1 and x in [None, x.copy(), x]


def test_a_scalar_that_does_not_fit_is_not_assigned():
    x = kiln.zeros(1, "i4")
    with pytest.raises(OverflowError):
        x[0] = np.int64(2**40)
    with pytest.raises(ValueError, match="NaN"):
        x[0] = np.float64("nan")


def test_odd_arguments_of_the_makers():
    assert kiln.zeros(np.array(6)).reshape(np.array(6)).shape == (6,)
    with pytest.raises(kiln.ArgumentError, match="no memory holds"):
        kiln.zeros(2**64)
    with pytest.raises(TypeError, match="a stream .* unlike <class 'numpy.int32'>"):
        kiln.zeros_like([1], np.int32)
    with pytest.raises(kiln.ArgumentError, match="but no int4"):
        kiln.zeros(1, ml_dtypes.int4)
