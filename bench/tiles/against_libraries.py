#!/usr/bin/env python3
"""Times the tile examples beside cuBLAS, Triton, cuDNN and PyTorch, in turns. Needs Hopper."""

# mypy: disable-error-code="import-not-found,import-untyped,untyped-decorator"

import argparse
import functools
import statistics
from collections.abc import Callable
from pathlib import Path
from typing import Any

import kiln
import torch
import triton
import triton.language as tl
from torch.nn.attention import SDPBackend, sdpa_kernel

ARCHITECTURES = ["sm_90a", "sm_80"]
PRODUCTS = [(4096, 4096, 4096), (8192, 8192, 8192), (4001, 3999, 4003)]
BATCH, HEADS, LENGTH, WIDTH = 4, 16, 4096, 128
ROUNDS = 21
FLOP_OF_A_ROUND = 2e12

Sides = dict[str, Callable[[], Any]]


@triton.jit
def triton_linear(
    x: tl.tensor,
    w: tl.tensor,
    bias: tl.tensor,
    y: tl.tensor,
    rows: tl.tensor,
    columns: tl.tensor,
    depth: tl.tensor,
) -> None:
    """The tiles and the order of blocks are the example's."""
    band, within = tl.program_id(1) // 16 * 16, tl.program_id(1) % 16
    height = tl.minimum(tl.num_programs(1) - band, 16)
    place = within * tl.num_programs(0) + tl.program_id(0)
    i = (band + place % height) * 128 + tl.arange(0, 128)[:, None]
    j = place // height * 256 + tl.arange(0, 256)[None, :]
    k = tl.arange(0, 64)
    sums = tl.zeros((128, 256), tl.float32)
    for first in range(0, depth, 64):
        across, down = first + k[None, :], first + k[:, None]
        a = tl.load(x + i * depth + across, (i < rows) & (across < depth), 0.0)
        b = tl.load(w + j * depth + down, (j < columns) & (down < depth), 0.0)
        sums = tl.dot(a, b, sums)
    sums = tl.maximum(sums + tl.load(bias + j, j < columns), 0.0)
    tl.store(y + i * columns + j, sums.to(tl.bfloat16), (i < rows) & (j < columns))


def race(title: str, sides: Sides, flop: float) -> None:
    """Short turns give all sides the same clock, which the card lowers as it heats."""
    calls = max(3, round(FLOP_OF_A_ROUND / flop))
    rates: dict[str, list[float]] = {name: [] for name in sides}
    for _ in range(ROUNDS):
        for name, call in sides.items():
            start, stop = (torch.cuda.Event(enable_timing=True) for _ in range(2))
            call()
            start.record()
            for _ in range(calls):
                call()
            stop.record()
            stop.synchronize()
            rates[name].append(flop * calls / start.elapsed_time(stop) / 1e9)
    print(title)
    first = statistics.median(next(iter(rates.values())))
    for name, each in rates.items():
        low, median, high = statistics.quantiles(each)
        print(f"  {name:16}{median:5.0f} TFLOP/s ({low:.0f} to {high:.0f}){median / first:6.2f}")


def check(sides: Sides, out: Any, expected: Any) -> None:
    for call in sides.values():
        out.fill_(float("nan"))
        call()
        torch.testing.assert_close(out.float(), expected.float(), rtol=0.01, atol=0.02)


def random(*shape: int) -> Any:
    return torch.randn(*shape, device="cuda").bfloat16()


def compare_products(kernels: dict[str, Any], rows: int, columns: int, depth: int) -> None:
    x, w, y = random(rows, depth), random(columns, depth), random(rows, columns)
    bias = random(columns).float()
    grid = (triton.cdiv(columns, 256), triton.cdiv(rows, 128))
    sides: Sides = {
        "Triton": lambda: triton_linear[grid](
            x, w, bias, y, rows, columns, depth, num_warps=8, num_stages=4
        )
    }
    for name, kernel in kernels.items():
        sides[name] = functools.partial(kernel[grid, 256], x, w, bias, y)
    check(sides, y, torch.relu(x.float() @ w.float().T + bias))
    # cuBLAS is spared the bias and the activation.
    sides = {"cuBLAS": lambda: torch.mm(x, w.T, out=y)} | sides
    race(f"product, {rows} x {columns} x {depth}", sides, 2 * rows * columns * depth)


def compare_attention(kernels: dict[str, Any], causal: bool) -> None:
    q, k, v, out = (random(BATCH, HEADS, LENGTH, WIDTH) for _ in range(4))
    flat = [tensor.flatten(0, 1) for tensor in (q, k, v, out)]

    def attend(backend: Any) -> Any:
        with sdpa_kernel(backend):
            return torch.nn.functional.scaled_dot_product_attention(q, k, v, is_causal=causal)

    grid = (LENGTH // 128, BATCH * HEADS)
    sides: Sides = {
        name: functools.partial(kernel[grid, 256], *flat, WIDTH**-0.5, causal)
        for name, kernel in kernels.items()
    }
    check(sides, out, attend(SDPBackend.FLASH_ATTENTION))
    rivals: Sides = {
        "PyTorch, flash": lambda: attend(SDPBackend.FLASH_ATTENTION),
        "cuDNN": lambda: attend(SDPBackend.CUDNN_ATTENTION),
    }
    flop = (2 if causal else 4) * BATCH * HEADS * LENGTH**2 * WIDTH
    race(f"attention, {'causal' if causal else 'plain'}", rivals | sides, flop)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--libraries", type=Path, default=Path("build/lib"))
    folder = parser.parse_args().libraries

    def builds(example: str, kernel: str) -> dict[str, Any]:
        return {
            f"Kiln, {each}": getattr(kiln.load(folder / f"lib{example}_{each}.so"), kernel)
            for each in ARCHITECTURES
        }

    torch.manual_seed(0)
    print(torch.cuda.get_device_name(), "PyTorch", torch.__version__, "Triton", triton.__version__)
    for shape in PRODUCTS:
        compare_products(builds("matmul", "linear"), *shape)
    for causal in (False, True):
        compare_attention(builds("attention", "attend"), causal)


if __name__ == "__main__":
    main()
