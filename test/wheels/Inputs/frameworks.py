import jax
import kiln
import kiln.jax
import kiln.torch
import torch

lib = kiln.compile("""
[[kiln::kernel]] void square(kiln::view<const float> x, kiln::view<float> y) {
  if (const kiln::index_t i = kiln::grid(); i < y.size())
    y(i) = x(i) * x(i);
}
""")

square = kiln.torch.op(
    lib.square,
    outputs={"y": lambda x: torch.empty_like(x)},
    threads=lambda x: x.numel(),
    backward=lambda x, grad_y: {"grad_x": 2 * x * grad_y},
)
tensor = torch.tensor([1.0, 3.0], requires_grad=True)
square(tensor).sum().backward()
print(tensor.grad.tolist())

jitted = jax.jit(lambda x: kiln.jax.call(lib.square.forall(2), x, jax.numpy.zeros_like(x)))
print(jitted(jax.numpy.array([1.0, 3.0])).tolist())
