#!/usr/bin/env python3
"""Trains a small model whose layer normalisation is a pair of Kiln kernels.

It checks the layer's gradients numerically, and that the model learns just as it does with
PyTorch's own layer.
"""

import argparse
from collections.abc import Callable
from pathlib import Path

import kiln
import kiln.torch
import torch

FEATURES = 48
THREADS = 32


def make_operation(kernels: kiln.Namespace) -> kiln.torch.Op:
    backward = kiln.torch.op(
        kernels.layer_norm_backward,
        outputs={
            "grad_x": lambda x: torch.empty_like(x),
            "grad_weight": lambda weight: torch.zeros_like(weight),
            "grad_bias": lambda weight: torch.zeros_like(weight),
        },
        grid=lambda x: x.shape[0],
        block=THREADS,
    )
    return kiln.torch.op(
        kernels.layer_norm,
        outputs={
            "y": lambda x: torch.empty_like(x),
            "mean": lambda x: x.new_empty(x.shape[0]),
            "scale": lambda x: x.new_empty(x.shape[0]),
        },
        grid=lambda x: x.shape[0],
        block=THREADS,
        backward=backward,
    )


class LayerNorm(torch.nn.Module):  # type: ignore[misc]
    def __init__(self, operation: kiln.torch.Op, features: int) -> None:
        super().__init__()
        self.operation = operation
        self.weight = torch.nn.Parameter(torch.ones(features))
        self.bias = torch.nn.Parameter(torch.zeros(features))

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        y, _, _ = self.operation(x, self.weight, self.bias, 1e-5)
        return y


def check_gradients(operation: kiln.torch.Op, device: str) -> None:
    inputs = [
        torch.randn(shape, dtype=torch.float64, device=device, requires_grad=True)
        for shape in [(3, THREADS + 5), THREADS + 5, THREADS + 5]
    ]
    # The order of atomic sums is not fixed.
    torch.autograd.gradcheck(lambda *each: operation(*each, 1e-5)[0], inputs, nondet_tol=1e-12)


def train(make_norm: Callable[[], torch.nn.Module], device: str, compiles: bool) -> torch.Tensor:
    """Fits a wave, and gives the loss of each step."""
    torch.manual_seed(0)
    layers = [torch.nn.Linear(2, FEATURES), make_norm(), torch.nn.Tanh()]
    model = torch.nn.Sequential(*layers, torch.nn.Linear(FEATURES, 1)).to(device)
    predict = torch.compile(model, fullgraph=True) if compiles else model
    x = torch.randn(64, 2, device=device)
    target = torch.sin(x[:, :1]) * x[:, 1:]
    losses = []
    for _ in range(100):
        loss = (predict(x) - target).square().mean()
        gradients = torch.autograd.grad(loss, list(model.parameters()))
        with torch.no_grad():
            for parameter, gradient in zip(model.parameters(), gradients, strict=True):
                parameter -= 0.05 * gradient
        losses.append(loss.detach())
    return torch.stack(losses)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--library", help="kernels.cpp, if it is already built")
    parser.add_argument("--compile", action="store_true", help="train under torch.compile")
    options = parser.parse_args()

    source = Path(__file__).with_name("kernels.cpp")
    kernels = kiln.load(options.library) if options.library else kiln.compile(source.read_text())
    device = "cuda" if torch.cuda.is_available() and kiln.current_backend() == "cuda" else "cpu"
    operation = make_operation(kernels)

    check_gradients(operation, device)
    losses = train(lambda: LayerNorm(operation, FEATURES), device, options.compile)
    expected = train(lambda: torch.nn.LayerNorm(FEATURES), device, compiles=False)
    torch.testing.assert_close(losses, expected, rtol=1e-4, atol=0)
    if losses[-1] > losses[0] / 2:
        raise SystemExit("the model did not learn")
    print(f"gradcheck passed on {device}")
    print(f"loss {losses[0]:.5f} to {losses[-1]:.5f}; with torch.nn.LayerNorm {expected[-1]:.5f}")


if __name__ == "__main__":
    main()
