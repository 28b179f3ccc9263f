"""Writes random calls of ufuncs with NumPy's answers, for against_numpy.cpp: SEED COUNT FILE.

All values are small whole numbers, so that no answer depends on rounding or grouping.
"""

import random
import sys

import numpy as np

LOOPS = {
    "add": ["uint8", "int32", "float32", "complex128"],
    "subtract": ["int16", "float64"],
}
DTYPES = [np.dtype(letter).name for letter in "?bhilBHILefdFD"]
EXTENTS = [1, 2, 3, 4, 5, 8, 16, 17, 32, 33, 48, 70]

rng = random.Random(int(sys.argv[1]))
values = np.random.RandomState(int(sys.argv[1]))


def random_shape(limit=5000):
    if rng.random() < 0.04:
        return tuple(rng.choice([2, 2, 3]) for _ in range(7))
    while True:
        rank = rng.choice([0, 1, 1, 2, 2, 2, 2, 3, 3, 4])
        choices = [*EXTENTS, 0] if rng.random() < 0.2 else EXTENTS
        choices = [*choices, 600, 1027, 4500] if rng.random() < 0.4 else choices
        shape = tuple(rng.choice(choices) for _ in range(rank))
        if np.prod([max(extent, 1) for extent in shape]) <= limit:
            return shape


def broadcasts_to(shape):
    if rng.random() < 0.6:
        return shape
    return tuple(rng.choice([1, extent]) for extent in shape[rng.randint(0, len(shape)) :])


class Case:
    """Arrays in one block of memory, which is compared whole after the call."""

    def __init__(self):
        self.memory = np.zeros(1 << 22, np.uint8)
        self.used = 0
        self.arrays = []

    def array(self, shape, dtype, over=None):
        """With random strides. It starts at about the same place as `over`, if there is one."""
        dtype = np.dtype(dtype)
        order = list(range(len(shape)))
        if rng.random() < 0.4:
            rng.shuffle(order)
        is_sliced = rng.random() < 0.3
        strides, offset, span = [0] * len(shape), 0, dtype.itemsize
        for axis in reversed(order):
            step = rng.choice([1, 1, 1, -1, 2 if span < 9000 else 1]) if is_sliced else 1
            strides[axis] = span * step
            offset += span * max(shape[axis] - 1, 0) if step < 0 else 0
            span *= max(shape[axis], 1) * abs(step) + (is_sliced and rng.random() < 0.2)
        start = self.used if over is None else self.arrays[over][2]
        start += dtype.itemsize * (rng.random() < (0.1 if over is None else 0.5))
        made = np.ndarray(shape, dtype, self.memory, start + offset, strides)
        made[...] = values.randint(0, 4, shape)
        self.arrays.append((made, start + offset, start))
        self.used = max(self.used, -(-(start + span) // 256) * 256)
        return made

    def write(self, file, heading, call):
        before = self.memory[: self.used].tobytes()
        words = [*heading, len(self.arrays)]
        for array, offset, _ in self.arrays:
            words += [array.dtype, offset, array.ndim, *array.shape, *array.strides]
        result = call()
        if result is None:
            words += ["none"]
        else:
            words += [result.dtype, result.ndim, *result.shape, *result.strides]
        file.write(" ".join(map(str, [*words, self.used])).encode() + b"\n")
        file.write(before + self.memory[: self.used].tobytes())
        file.write(b"" if result is None else result.tobytes())


def loop_for(name, dtypes):
    kinds = {np.dtype(dtype).kind for dtype in dtypes}
    is_mixed = kinds & set("iu") and kinds & set("fc")
    for loop in map(np.dtype, LOOPS[name]):
        if all(
            np.can_cast(dtype, loop)
            or (is_mixed and np.dtype(dtype).kind in "iu" and loop.kind in "fc")
            for dtype in dtypes
        ):
            return loop
    return None


def pick_types(name, count):
    while True:
        is_exact = rng.random() < 0.6
        dtypes = [rng.choice(LOOPS[name])] * count if is_exact else rng.choices(DTYPES, k=count)
        if (loop := loop_for(name, dtypes)) is not None:
            return dtypes, loop


def output_type(loop):
    fitting = [dtype for dtype in DTYPES if np.can_cast(loop, dtype, "same_kind")]
    return loop if rng.random() < 0.6 else np.dtype(rng.choice(fitting))


def add_output(case, shape, loop, inputs):
    """Perhaps none, perhaps an input itself, perhaps an array that overlaps one."""
    dtype, way = output_type(loop), rng.random()
    if way < 0.45:
        return None
    if way < 0.55 and inputs[0].shape == shape and inputs[0].dtype == dtype:
        case.arrays.append(case.arrays[0])
        return inputs[0]
    overlaps = way < 0.8 and all(each.dtype == dtype for each in inputs)
    return case.array(shape, dtype, over=0 if overlaps else None)


def finish(result, out):
    if out is None:
        return np.asarray(result)
    out[...] = np.asarray(result).astype(out.dtype)
    return None


def map_case(file):
    case, name, shape = Case(), rng.choice(list(LOOPS)), random_shape()
    dtypes, loop = pick_types(name, 2)
    inputs = [case.array(broadcasts_to(shape), dtype) for dtype in dtypes]
    out = add_output(case, shape, loop, inputs)
    function = getattr(np, name)
    case.write(
        file, ["call", name], lambda: finish(function(*inputs, dtype=loop, casting="unsafe"), out)
    )


def reduce_case(file):
    case, name, shape = Case(), rng.choice(["add", "add", "subtract"]), random_shape(20000)
    dtypes, loop = pick_types(name, 1)
    data = case.array(shape, dtypes[0])
    most = len(shape) if name == "add" else min(len(shape), 1)
    axes = tuple(rng.sample(range(len(shape)), rng.randint(min(most, rng.randrange(8)) > 0, most)))
    keepdims = rng.random() < 0.3
    kept = [1 if d in axes else n for d, n in enumerate(shape) if keepdims or d not in axes]
    initial = {"initial": 3} if rng.random() < 0.3 or (name != "add" and not data.size) else {}
    out = add_output(case, tuple(kept), loop, [data])
    if out is not None:
        holding = [
            each
            for each in map(np.dtype, LOOPS[name])
            if np.can_cast(data.dtype, each)
            and np.can_cast(out.dtype, each)
            and np.can_cast(each, out.dtype, "same_kind")
        ]
        loop = holding[0] if holding else loop
    function = getattr(np, name)
    case.write(
        file,
        ["reduce", name, int(keepdims), len(initial), len(axes), *axes],
        lambda: finish(function.reduce(data, axes, loop, keepdims=keepdims, **initial), out),
    )


def gufunc_case(file):
    case, outer = Case(), random_shape(200)
    m, n = rng.choice([0, 1, 3, 4]), rng.choice([0, 1, 2, 5])
    dtypes = rng.choices(["float32", "float32", "int16", "float16"], k=2)
    inputs = [
        case.array(broadcasts_to(outer) + core, dtype)
        for core, dtype in zip([(m, n), (n,)], dtypes, strict=True)
    ]
    out = add_output(case, (*outer, m), np.dtype("float32"), inputs)

    def call():
        matrix, vector = (each.astype("float32") for each in inputs)
        return finish((matrix * vector[..., None, :]).sum(-1), out)

    case.write(file, ["call", "matvec"], call)


with open(sys.argv[3], "wb") as cases:
    for _ in range(int(sys.argv[2])):
        rng.choice([map_case] * 5 + [reduce_case] * 4 + [gufunc_case])(cases)
