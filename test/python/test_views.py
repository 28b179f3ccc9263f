"""A DeviceArray's indexing, reshaping, assignment and copies, against NumPy's."""

import copy
import math
import pickle
import random

import kiln
import numpy as np
import pytest

RECORD = np.dtype([("tag", "u1"), ("pair", "i2", 2), ("mass", "f8")])
DTYPES = ["u1", "i2", "f4", "i8", "c16", "S3", RECORD]
CASES = 300


def filled(chance, shape, dtype):
    """Of bytes that make no NaN."""
    count = math.prod(shape) * np.dtype(dtype).itemsize
    return (
        np.array([chance.randrange(1, 100) for _ in range(count)], "u1").view(dtype).reshape(shape)
    )


def any_key(chance, shape):
    def bound(extent):
        return chance.choice([None, None, None, chance.randint(-extent - 2, extent + 2)])

    key = [
        chance.randrange(-extent, extent)
        if extent and chance.random() < 0.2
        else slice(bound(extent), bound(extent), chance.choice([None, None, 2, 3, -1, -2]))
        for extent in shape
    ]
    start = chance.randint(0, len(key))
    key[start : start + chance.randrange(2)] = [...]
    if chance.random() < 0.2:
        key.insert(chance.randint(0, len(key)), None)
    return tuple(key)


def any_shape(chance, size):
    shape = []
    for _ in range(chance.randrange(4)):
        shape.append(chance.choice([n for n in range(1, size + 1) if size % n == 0] or [2]))
        size //= shape[-1]
    shape.insert(chance.randint(0, len(shape)), chance.choice([size, -1]))
    return shape


class Pair:
    """The same view of the same elements, on the host and on the device."""

    def __init__(self, chance):
        self.chance = chance
        shape = [chance.choice([1, 2, 3, 4, 6]) for _ in range(chance.randrange(5))]
        order = chance.choice("CCF")
        self.whole_host = filled(chance, shape, chance.choice(DTYPES)).copy(order)
        self.whole_device = kiln.to_device(self.whole_host, order="K")

    def view(self):
        host, device = self.whole_host, self.whole_device
        for _ in range(self.chance.randrange(3)):
            key = any_key(self.chance, host.shape)
            host, device = host[key], device[key]
            if self.chance.random() < 0.4:
                axes = self.chance.sample(range(host.ndim), host.ndim)
                host, device = host.transpose(axes), device.transpose(axes)
        return host, device

    def check(self, host, device):
        """Also that it is a view exactly if NumPy's is, and of the same bytes."""
        assert (device.shape, device.dtype, device.nbytes) == (host.shape, host.dtype, host.nbytes)
        assert device.copy_to_host().tobytes() == host.tobytes()
        assert all(device.flags[name] == host.flags[name] for name in device.flags)
        if host.size:
            offset = device._address - self.whole_device._address
            is_view = np.may_share_memory(host, self.whole_host)
            assert is_view == (0 <= offset < self.whole_host.nbytes)
            assert not is_view or offset == host.ctypes.data - self.whole_host.ctypes.data
            moving = [d for d in range(host.ndim) if host.shape[d] > 1]
            assert [device.strides[d] for d in moving] == [host.strides[d] for d in moving]


@pytest.fixture
def pairs():
    chance = random.Random(18)
    return (Pair(chance) for _ in range(CASES))


def test_views_and_reshaping(pairs):
    for pair in pairs:
        host, device = pair.view()
        pair.check(host, device)
        shape, order = any_shape(pair.chance, host.size), pair.chance.choice("CFA")
        pair.check(host.reshape(shape, order=order), device.reshape(shape, order=order))
        pair.check(host.ravel(order), device.ravel(order))
        pair.check(host.T.squeeze(), device.T.squeeze())
        order = pair.chance.choice("CFAK")
        pair.check(host.copy(order), device.copy(order))
        if host.dtype == RECORD:
            name = pair.chance.choice(RECORD.names)
            pair.check(host[name], device[name])

        dtype = pair.chance.choice(["u1", "u2", "u4", "u8"])
        try:
            expected = host.view(dtype)
        except ValueError:
            # NumPy also refuses a smaller size that divides the rows but not the elements.
            if host.itemsize % np.dtype(dtype).itemsize == 0 or host.itemsize < int(dtype[1]):
                with pytest.raises(kiln.ArgumentError):
                    device.view(dtype)
        else:
            pair.check(expected, device.view(dtype))


def test_assignment(pairs):
    for pair in pairs:
        chance = pair.chance
        host, device = pair.view()
        key = any_key(chance, host.shape)
        shape = host[key].shape
        kind = chance.choice(["host", "device", "overlapping"])
        if kind == "overlapping":
            flips = tuple(slice(None, None, chance.choice([1, -1])) for _ in shape)
            value, given = host[key][(*flips, ...)].copy(), device[key][(*flips, ...)]
        else:
            shape = [chance.choice([n, n, 1]) for n in shape[chance.randrange(2) :]]
            value = filled(chance, shape, host.dtype).copy(chance.choice("CF"))
            given = value if kind == "host" else kiln.to_device(value, order="K")
        host[key], device[key] = value, given
        pair.check(pair.whole_host, pair.whole_device)


def test_copies_between_any_layouts(pairs):
    for pair in pairs:
        host, device = pair.view()
        # The same view of other memory.
        whole = np.zeros_like(pair.whole_host)
        offset = host.ctypes.data - pair.whole_host.ctypes.data if host.size else 0
        out = np.ndarray(host.shape, host.dtype, whole.ravel("K"), offset, host.strides)
        assert device.copy_to_host(out) is out and out.tobytes() == host.tobytes()
        host[...] = out[...] = filled(pair.chance, host.shape, host.dtype)
        device.copy_to_device(pair.chance.choice([out, out.copy(), kiln.to_device(out)]))
        pair.check(pair.whole_host, pair.whole_device)


def test_elements():
    x = kiln.to_device(np.arange(6, dtype=np.int8).reshape(2, 3))
    assert x[1, -1] == 5 and type(x[np.int64(1)][0]) is np.int8 and x[1, 1, ...].shape == ()
    x[0, 1] += 10
    x[1] = [7.9, True, -1]
    x[:1, ::2] = kiln.to_device(np.array([[[2.5, 3.5]]]))
    assert [list(row) for row in x] == [[2, 11, 3], [7, 1, -1]] and 11 in x
    x[0, 1:] = x[0, :-1]
    assert [list(part) for part in x[0].split(2)] == [[2, 2], [11]]

    records = kiln.zeros(2, RECORD)
    records[1] = 1, (2, 3), 4.5
    records["tag"] = 9
    assert (records[1]["tag"], records["pair"][1, 1], records["mass"][1]) == (9, 3, 4.5)
    with pytest.raises(ValueError, match="read-only"):
        records[0]["tag"] = 1
    with pytest.raises(BufferError, match="whole elements"):
        records["mass"].__dlpack__()


@pytest.mark.parametrize(
    "action, error, message",
    [
        (lambda x: x[2], IndexError, "index 2 is out of bounds for axis 0 with size 2"),
        (lambda x: x[0, 0, 0], IndexError, "3 indices"),
        (lambda x: x[..., ...], IndexError, "one ellipsis"),
        (lambda x: x[[0, 1]], IndexError, "not by list"),
        (lambda x: x[True], IndexError, "not by bool"),
        (lambda x: x[np.array([0])], IndexError, "not by ndarray"),
        (lambda x: x["mass"], IndexError, "no field 'mass'"),
        (lambda x: x[::0], ValueError, "step"),
        (lambda x: list(x[0, 0, ...]), TypeError, "rank 0"),
        (lambda x: x.reshape(4, -1), ValueError, "6 elements the shape"),
        (lambda x: x.reshape(-2, -3), ValueError, "6 elements the shape"),
        (lambda x: x.ravel("K"), ValueError, "order is one of"),
        (lambda x: x.transpose(0, 0), ValueError, "twice"),
        (lambda x: x.transpose([1]), ValueError, "not all 2"),
        (lambda x: x.squeeze(0), ValueError, "extent 1"),
        (lambda x: x.view(object), ValueError, "Python objects"),
        (lambda x: x.__setitem__(0, [1, 2]), ValueError, r"broadcast the shape \(2,\) into \(3,\)"),
        (lambda x: x.__setitem__(0, np.ma.zeros(3)), ValueError, "mask"),
        (lambda x: x.copy_to_host(np.zeros((3, 2))), ValueError, "out has the shape"),
        (lambda x: x.copy_to_host([]), TypeError, "NumPy array"),
        (lambda x: x.copy_to_host(np.broadcast_to(0.0, (2, 3))), ValueError, "read-only"),
        (lambda x: x.copy_to_device(np.zeros((2, 3), "i8")), TypeError, "int64, not float64"),
        (lambda x: kiln.zeros(2, order="K"), ValueError, "order is one of"),
    ],
)
def test_refusals(action, error, message):
    with pytest.raises(error, match=message):
        action(kiln.zeros((2, 3)))


def test_views_are_arguments_and_keep_the_memory(lib):
    x = kiln.to_device(np.arange(12.0).reshape(3, 4))
    first, last = x[:, 0], x.T[-1, ::-1]
    del x
    kiln.zeros(12)
    lib.axpy[1, 3](10, first, last)
    assert list(last) == [11, 47, 83]


def test_orders():
    host = np.zeros((2, 3, 4), "i2").transpose(1, 2, 0)
    assert kiln.to_device(host).is_c_contiguous()
    for model in host, kiln.to_device(host, order="K"):
        for make in kiln.device_array_like, kiln.zeros_like, kiln.pinned_array_like:
            assert (make(model).strides, make(model).dtype) == (host.strides, host.dtype)
    assert kiln.empty_like(host, dtype="f4", order="F").strides == (4, 12, 48)
    fortran = kiln.zeros((2, 3), order="F")
    assert fortran.copy_to_host().flags.c_contiguous
    assert fortran.copy_to_host(order="K").strides == fortran.strides == (8, 16)


def test_pickling_and_copying():
    x = kiln.to_device(np.arange(6.0).reshape(2, 3)).T
    made = [copy.copy(x), copy.deepcopy(x), pickle.loads(pickle.dumps(x))]
    x[...] = 0
    for each in made:
        assert each.is_f_contiguous() and each.copy_to_host().tolist() == [[0, 3], [1, 4], [2, 5]]


def test_repr():
    assert repr(kiln.zeros(2, "i4")) == "DeviceArray([0, 0], shape=(2,), dtype=int32)"
    for host in np.arange(2400).reshape(20, 2, 60)[:, :, ::-1], np.array(2.5), np.zeros((0, 2)):
        shown = np.array2string(host, separator=", ", prefix="DeviceArray(")
        assert repr(kiln.to_device(host)).startswith(f"DeviceArray({shown}, shape")


def test_copies_in_a_graph():
    x, y = kiln.to_device(np.arange(4.0)), kiln.zeros(4)
    with kiln.capture(kiln.Stream()) as graph:
        y[::-1] = x
        x[:] = y[::2].copy()[None].T.ravel()[:1]
        assert repr(x).startswith("DeviceArray(..., ")
    assert list(y) == [0] * 4
    graph.launch()
    assert (list(x), list(y)) == ([3] * 4, [3, 2, 1, 0])


def test_other_libraries_arrays(lib):
    class Foreign:
        def __init__(self, source):
            self.__dlpack__, self.__dlpack_device__ = source.__dlpack__, source.__dlpack_device__

    x = kiln.zeros((2, 2))
    kiln.as_cuda_array(Foreign(x.T))[0] = 1, 2
    assert x.copy_to_host().tolist() == [[1, 0], [2, 0]]
    assert kiln.is_cuda_array(x) and not kiln.is_cuda_array(np.zeros(1))
    with pytest.raises(TypeError):
        kiln.as_cuda_array(np.float32(1))

    frozen = kiln.mapped_array(2)
    frozen.flags.writeable = False
    for view in kiln.as_cuda_array(frozen)[:1], kiln.as_cuda_array(Foreign(frozen)):
        with pytest.raises(kiln.ArgumentError, match="read-only"):
            view[0] = 1
        with pytest.raises(kiln.OverloadError, match="read-only"):
            lib.axpy[1, 1](1, view, Foreign(view))

    if kiln.current_backend() == "cuda":
        assert x.__cuda_array_interface__["strides"] is None
        assert x.T.__cuda_array_interface__["strides"] == (8, 16)
        assert x[2:].__cuda_array_interface__["data"] == (0, False)
        with pytest.raises(TypeError, match="kiln.to_device"):
            kiln.as_cuda_array(np.zeros(1))
