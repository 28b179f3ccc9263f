#!/usr/bin/env python3
"""Adds Triton's times to the results of kiln_bench_second. PyTorch makes data and references."""

# mypy: disable-error-code="import-not-found,import-untyped,untyped-decorator"

from collections.abc import Callable
from typing import Any, NamedTuple

import torch
import triton
import triton.language as tl
from entries import Times, add_to_results

Tensor = Any

# Sizes, inputs and tolerances are those of second/problems/norms.cpp.
ROWS, COLUMNS = 16384, 4096
BFLOAT16_ERROR = 0.0041
WARPS = [2, 4, 8, 16]


@triton.jit
def softmax_row(out: tl.tensor, source: tl.tensor, columns: tl.constexpr) -> None:
    at = tl.program_id(0) * columns + tl.arange(0, columns)
    x = tl.load(source + at).to(tl.float32)
    powers = tl.exp(x - tl.max(x, 0))
    tl.store(out + at, (powers * (1 / tl.sum(powers, 0))).to(tl.bfloat16))


@triton.jit
def normalise_row(
    out: tl.tensor, source: tl.tensor, gain: tl.tensor, bias: tl.tensor, columns: tl.constexpr
) -> None:
    column = tl.arange(0, columns)
    at = tl.program_id(0) * columns + column
    x = tl.load(source + at).to(tl.float32)
    apart = x - tl.sum(x, 0) / columns
    normal = apart * tl.rsqrt(tl.sum(apart * apart, 0) / columns + 1e-5)
    result = normal * tl.load(gain + column).to(tl.float32) + tl.load(bias + column).to(tl.float32)
    tl.store(out + at, result.to(tl.bfloat16))


class Problem(NamedTuple):
    kernel: Any
    inputs: list[Tensor]
    expected: Tensor
    floor: float  # is added to an expected value's size before the tolerance applies


def uniform(*shape: int, low: float = -1, high: float = 1) -> Tensor:
    return torch.empty(shape, device="cuda").uniform_(low, high).bfloat16()


def softmax() -> Problem:
    x = uniform(ROWS, COLUMNS, low=-4, high=4)
    return Problem(softmax_row, [x], x.double().softmax(1), 0)


def layer_norm() -> Problem:
    x, gain, bias = uniform(ROWS, COLUMNS, high=3), uniform(COLUMNS), uniform(COLUMNS)
    expected = torch.nn.functional.layer_norm(x.double(), [COLUMNS], gain.double(), bias.double())
    return Problem(normalise_row, [x, gain, bias], expected, 0.01)


def measure(describe: Callable[[], Problem]) -> Times:
    kernel, inputs, expected, floor = describe()
    out = torch.empty_like(inputs[0])
    poison = torch.full_like(out, torch.nan)
    filler = torch.zeros(2, 128 << 20, dtype=torch.uint8, device="cuda")

    def milliseconds(warps: int) -> float:
        """As in second/main.cpp, but Python needs longer to queue the launch."""
        start, stop = (torch.cuda.Event(enable_timing=True) for _ in range(2))
        out.copy_(poison)
        for _ in range(8):
            filler[1].copy_(filler[0])
        start.record()
        kernel[(ROWS,)](out, *inputs, COLUMNS, num_warps=warps)
        stop.record()
        stop.synchronize()
        return float(start.elapsed_time(stop))

    def checked_time(warps: int) -> float:
        milliseconds(warps)
        if not ((out - expected).abs() <= BFLOAT16_ERROR * (expected.abs() + floor)).all():
            raise ValueError(f"wrong result with {warps} warps")
        return min(milliseconds(warps) for _ in range(3))

    best = min(WARPS, key=checked_time)
    return [milliseconds(best) for _ in range(21)], f"{best} warps"


if __name__ == "__main__":
    suite = {"softmax_bfloat16": softmax, "layer_norm_bfloat16": layer_norm}
    add_to_results(__doc__, "triton", suite, measure)
