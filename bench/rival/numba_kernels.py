"""The suite's kernels for numba-cuda: the algorithms of kernels/*.cpp, in single precision."""

# mypy: disable-error-code="import-not-found,import-untyped,untyped-decorator,attr-defined"

import math
from typing import Any

import numpy

numpy.row_stack = numpy.vstack  # numba-cuda 0.30 needs it, and NumPy has dropped it

from numba import complex64, cuda, float32, uint32  # noqa: E402
from numba.cuda import bf16  # noqa: E402

Array = Any
FULL_MASK = 0xFFFFFFFF
TAPS = 32
STEPS = 5


@cuda.jit
def triad(a: Array, b: Array, c: Array, s: float) -> None:
    i = cuda.grid(1)
    if i < a.size:
        a[i] = b[i] + s * c[i]


@cuda.jit(lto=True)  # bfloat16 operations are linked in, and are calls without it
def axpy_bfloat16(a: float, x: Array, y: Array) -> None:
    i = cuda.grid(1)
    if i < y.size:
        product = bf16.bfloat16(a) * bf16.uint16_as_bfloat16(x[i])
        y[i] = bf16.bfloat16_as_uint16(bf16.uint16_as_bfloat16(y[i]) + product)


@cuda.jit
def saturating_add(total: Array, a: Array, b: Array) -> None:
    i = cuda.grid(1)
    if i < total.size:
        total[i] = min(uint32(a[i] + b[i]), uint32(255))


@cuda.jit(device=True)
def normal_cdf(x: float) -> Any:
    return float32(0.5) * math.erfc(float32(-0.70710678) * x)


@cuda.jit
def black_scholes(
    call: Array, put: Array, spot: Array, strike: Array, years: Array, rate: float, sigma: float
) -> None:
    i = cuda.grid(1)
    if i < call.size:
        s, k, t = spot[i], strike[i], years[i]
        deviation = sigma * math.sqrt(t)
        d1 = (math.log(s / k) + (rate + float32(0.5) * sigma * sigma) * t) / deviation
        discounted = k * math.exp(-rate * t)
        price = s * normal_cdf(d1) - discounted * normal_cdf(d1 - deviation)
        call[i] = price
        put[i] = price - s + discounted


@cuda.jit
def tap_filter(y: Array, x: Array, weights: Array) -> None:
    i = cuda.grid(1)
    if i < y.size:
        for k in range(TAPS):
            y[i] += weights[k] * x[i + k]


@cuda.jit
def naive_matmul(c: Array, a: Array, b: Array) -> None:
    column, row = cuda.grid(2)
    if row < c.shape[0] and column < c.shape[1]:
        for k in range(a.shape[1]):
            c[row, column] += a[row, k] * b[k, column]


@cuda.jit(device=True)
def row_product(row: int, starts: Array, columns: Array, values: Array, x: Array) -> Any:
    total = float32(0)
    for k in range(starts[row], starts[row + 1]):
        total += values[k] * x[columns[k]]
    return total


@cuda.jit
def csr_product(y: Array, starts: Array, columns: Array, values: Array, x: Array) -> None:
    row = cuda.grid(1)
    if row < y.size:
        y[row] = row_product(row, starts, columns, values, x)


@cuda.jit
def jacobi(after: Array, u: Array) -> None:
    x, y = cuda.grid(2)
    rows, columns = u.shape
    if x >= columns or y >= rows:
        return
    if x == 0 or y == 0 or x == columns - 1 or y == rows - 1:
        after[y, x] = u[y, x]
    else:
        after[y, x] = float32(0.25) * (u[y - 1, x] + u[y + 1, x] + u[y, x - 1] + u[y, x + 1])


@cuda.jit
def transpose(to: Array, source: Array) -> None:
    tile = cuda.shared.array((32, 33), float32)
    left, top, x = cuda.blockIdx.x * 32, cuda.blockIdx.y * 32, cuda.threadIdx.x
    for y in range(cuda.threadIdx.y, 32, cuda.blockDim.y):
        if top + y < source.shape[0] and left + x < source.shape[1]:
            tile[y, x] = source[top + y, left + x]
    cuda.syncthreads()
    for y in range(cuda.threadIdx.y, 32, cuda.blockDim.y):
        if left + y < to.shape[0] and top + x < to.shape[1]:
            to[left + y, top + x] = tile[x, y]


def tiled_matmul(side: int) -> Any:
    @cuda.jit
    def kernel(c: Array, a: Array, b: Array) -> None:
        a_tile = cuda.shared.array((side, side), float32)
        b_tile = cuda.shared.array((side, side), float32)
        column, row = cuda.grid(2)
        x, y = cuda.threadIdx.x, cuda.threadIdx.y
        total = float32(0)
        for start in range(0, a.shape[1], side):
            a_tile[y, x] = a[row, start + x]
            b_tile[y, x] = b[start + y, column]
            cuda.syncthreads()
            for k in range(side):
                total += a_tile[y, k] * b_tile[k, x]
            cuda.syncthreads()
        c[row, column] = total

    return kernel


@cuda.jit
def nbody(acceleration: Array, bodies: Array, softening: float) -> None:
    i = cuda.grid(1)
    if i >= bodies.shape[0]:
        return
    x, y, z = bodies[i, 0], bodies[i, 1], bodies[i, 2]
    ax = ay = az = float32(0)
    for j in range(bodies.shape[0]):
        dx, dy, dz = bodies[j, 0] - x, bodies[j, 1] - y, bodies[j, 2] - z
        squared = dx * dx + dy * dy + dz * dz + softening
        pull = bodies[j, 3] / (squared * math.sqrt(squared))
        ax += pull * dx
        ay += pull * dy
        az += pull * dz
    acceleration[i, 0], acceleration[i, 1], acceleration[i, 2] = ax, ay, az


@cuda.jit
def mandelbrot(counts: Array, left: float, top: float, pitch: float, limit: int) -> None:
    x, y = cuda.grid(2)
    if x < counts.shape[1] and y < counts.shape[0]:
        c = complex64(complex(left + float32(x) * pitch, top + float32(y) * pitch))
        z = complex64(0)
        count = 0
        while count < limit and z.real * z.real + z.imag * z.imag <= float32(4):
            z = z * z + c
            count += 1
        counts[y, x] = count


@cuda.jit
def histogram(total: Array, data: Array) -> None:
    counts = cuda.shared.array(256, uint32)
    for place in range(cuda.threadIdx.x, 256, cuda.blockDim.x):
        counts[place] = 0
    cuda.syncthreads()
    for i in range(cuda.grid(1), data.size, cuda.gridsize(1)):
        cuda.atomic.add(counts, data[i], 1)
    cuda.syncthreads()
    for place in range(cuda.threadIdx.x, 256, cuda.blockDim.x):
        cuda.atomic.add(total, place, counts[place])


@cuda.jit
def shuffle_sum(total: Array, x: Array) -> None:
    own = float32(0)
    for i in range(cuda.grid(1), x.size, cuda.gridsize(1)):
        own += x[i]
    for step in range(5):
        own += cuda.shfl_down_sync(FULL_MASK, own, 16 >> step)
    if cuda.laneid == 0:
        cuda.atomic.add(total, 0, own)


def block_reducer(combine: Any, identity: float) -> Any:
    operation = cuda.jit(combine, device=True)

    @cuda.jit(device=True)
    def in_warp(value: Any) -> Any:
        for step in range(5):
            value = operation(value, cuda.shfl_xor_sync(FULL_MASK, value, 16 >> step))
        return value

    @cuda.jit(device=True)
    def in_block(value: Any, partial: Array) -> Any:
        value = in_warp(value)
        cuda.syncthreads()
        if cuda.laneid == 0:
            partial[cuda.threadIdx.x >> 5] = value
        cuda.syncthreads()
        is_used = cuda.laneid < cuda.blockDim.x >> 5
        return in_warp(partial[cuda.laneid] if is_used else float32(identity))

    return in_block


block_sum = block_reducer(lambda a, b: a + b, 0)
block_max = block_reducer(lambda a, b: max(a, b), -math.inf)


@cuda.jit
def softmax(y: Array, x: Array) -> None:
    partial = cuda.shared.array(32, float32)
    row, first, step = cuda.blockIdx.x, cuda.threadIdx.x, cuda.blockDim.x
    most = float32(-math.inf)
    for j in range(first, x.shape[1], step):
        most = max(most, x[row, j])
    most = block_max(most, partial)
    total = float32(0)
    for j in range(first, x.shape[1], step):
        total += math.exp(x[row, j] - most)
    total = block_sum(total, partial)
    for j in range(first, x.shape[1], step):
        y[row, j] = math.exp(x[row, j] - most) / total


@cuda.jit(device=True)
def grid_sum(own: Any, partial: Array, dots: Array, slot: int) -> Any:
    own = block_sum(own, partial)
    if cuda.threadIdx.x == 0:
        cuda.atomic.add(dots, slot, own)
    cuda.cg.this_grid().sync()
    return dots[slot]


@cuda.jit
def conjugate_gradient(
    x: Array,
    starts: Array,
    columns: Array,
    values: Array,
    b: Array,
    r: Array,
    p: Array,
    q: Array,
    dots: Array,
) -> None:
    partial = cuda.shared.array(32, float32)
    first, stride = cuda.grid(1), cuda.gridsize(1)
    own = float32(0)
    for i in range(first, x.size, stride):
        start = b[i]
        x[i], r[i], p[i] = 0, start, start
        own += start * start
    rr = grid_sum(own, partial, dots, 0)
    for step in range(STEPS):
        own = float32(0)
        for i in range(first, x.size, stride):
            product = row_product(i, starts, columns, values, p)
            q[i] = product
            own += p[i] * product
        alpha = rr / grid_sum(own, partial, dots, 2 * step + 1)
        own = float32(0)
        for i in range(first, x.size, stride):
            x[i] += alpha * p[i]
            r[i] -= alpha * q[i]
            own += r[i] * r[i]
        after = grid_sum(own, partial, dots, 2 * step + 2)
        beta, rr = after / rr, after
        for i in range(first, x.size, stride):
            p[i] = r[i] + beta * p[i]
        cuda.cg.this_grid().sync()
