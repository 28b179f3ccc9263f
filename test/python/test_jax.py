"""kiln.jax, on the device that JAX chooses."""

import functools
import os

import kiln
import numpy as np
import pytest

os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
jax = pytest.importorskip("jax")
jnp = jax.numpy


@pytest.fixture(scope="module")
def k(libraries):
    return kiln.load(libraries / "libpython_operations.so")


def like(x):
    return jax.ShapeDtypeStruct(x.shape, x.dtype)


@pytest.mark.parametrize("wrap", [lambda function: function, jax.jit])
def test_written_arrays_are_results(k, wrap):
    def run(x, total):
        first = kiln.jax.call(k.add_to.forall(x.size), x + 1, total, 2, False)
        return kiln.jax.call(k.add_to[1, 32], first, first, np.int32(3), True) + total

    x, total = jnp.arange(3.0), jnp.ones(3)
    assert wrap(run)(x, total).tolist() == [-5, -9, -13]
    assert x.tolist() == [0, 1, 2] and total.tolist() == [1, 1, 1]


@pytest.mark.parametrize("dtype", ["float32", "bool", "bfloat16", "complex64"])
def test_new_arrays(lib, dtype):
    x = jnp.arange(300).astype(dtype)
    assign = jax.jit(lambda x: kiln.jax.call(lib.assign.forall(x.size), x, like(x)))
    assert assign(x).tolist() == x.tolist()


def test_constants_and_shapes_tell_launches_apart(k):
    scale = jax.jit(lambda x, by: kiln.jax.call(k.scale[1, 8], x, by), static_argnums=1)
    assert [scale(np.ones(n), by).sum() for n in (0, 2, 3) for by in (2, 4)] == [0, 0, 4, 8, 6, 12]
    assert kiln.jax.call(k.scale[1, 1], np.ones(1), jnp.float32(5)).item() == 5
    traced = jax.jit(lambda x, by: kiln.jax.call(k.scale_by_element[1, 2], x, by))
    assert traced(jnp.ones(2), 3.0).tolist() == [3, 3]


@pytest.mark.skipif("KILN_PLUGIN" not in os.environ, reason="needs the plugin")
def test_compile_a_template_for_the_traced_types(monkeypatch, tmp_path):
    monkeypatch.setenv("KILN_CACHE_DIR", str(tmp_path))
    lib = kiln.compile("""template <class T>
    [[kiln::kernel]] void scale(T a, kiln::view<const T> x, kiln::view<T> y) {
      y(kiln::grid()) = a * x(kiln::grid());
    }""")
    x, two = jnp.arange(3), jnp.int32(2)
    assert kiln.jax.call(lib.scale[1, 3], two, x, x).tolist() == [0, 2, 4]
    scale = jax.jit(lambda x: kiln.jax.call(lib.scale[1, 3], 0.5, x, like(x)))
    assert scale(jnp.arange(3.0)).tolist() == [0, 0.5, 1]


def test_transformations(k):
    def lift(points):
        return kiln.jax.call(k.lift.forall(len(points)), points)

    # XLA would rather keep a transposed array as it is.
    assert jax.jit(lambda x: lift(x.T))(jnp.arange(6.0).reshape(3, 2))[:, 2].tolist() == [4, 6]
    assert jax.vmap(lift)(jnp.ones((2, 1, 3))).tolist() == [[[1, 1, 2]]] * 2
    looped = jax.lax.fori_loop(0, 5, lambda _, points: lift(points), jnp.ones((1, 3)))
    assert looped.tolist() == [[1, 1, 6]]
    with pytest.raises(ValueError, match="cannot be differentiated"):
        jax.grad(lambda points: lift(points).sum())(jnp.ones((1, 3)))


def test_a_backward_kernel(k):
    @jax.custom_vjp
    def product(a, b):
        return kiln.jax.call(k.product.forall(a.size), a, b, like(a), like(a))[0]

    def backward(inputs, grad):
        launcher = k.product_backward.forall(grad.size)
        return kiln.jax.call(launcher, grad, *inputs, like(grad), like(grad))

    product.defvjp(lambda a, b: (product(a, b), (a, b)), backward)
    with jax.enable_x64(True):
        gradients = jax.jit(jax.grad(lambda a, b: (product(a, b) ** 2).sum(), (0, 1)))
        found = gradients(jnp.array([1.0, 2.0]), jnp.array([3.0, 4.0]))
        assert [each.tolist() for each in found] == [[18, 64], [6, 32]]


def test_mistakes_are_refused_while_tracing(k):
    x = jnp.ones(3)
    for error, message, call in [
        (TypeError, "takes kernel", lambda n: (k.scale, x, 2)),
        (TypeError, "argument 2 is traced", lambda n: (k.scale[1, 1], x, n)),
        (TypeError, "never writes", lambda n: (k.add_to[1, 1], like(x), x, 1, True)),
        (kiln.OverloadError, "int32", lambda n: (k.scale[1, 1], x.astype(int), 2)),
        (kiln.ArgumentError, "over the limit", lambda n: (k.scale[1, 2048], x, 2)),
        (kiln.ArgumentError, "JAX's stream", lambda n: (k.scale[1, 1, 2], x, 2)),
        (kiln.ArgumentError, "arrays of JAX", lambda n: (k.scale[1, 1], kiln.zeros(1, "f4"), 2)),
        (kiln.ArgumentError, "inside a tuple", lambda n: (k.copy_pair[1, 1], (np.ones(1),) * 2)),
    ]:
        with pytest.raises(error, match=message):
            jax.eval_shape(functools.partial(lambda call, n: kiln.jax.call(*call(n)), call), 1.0)


def test_a_direct_launch_is_refused_while_tracing(k):
    with pytest.raises(TypeError, match=r"argument 1.*use kiln\.jax\.call"):
        jax.eval_shape(lambda x: k.scale[1, 1](x, 2), jnp.ones(1))


def test_a_failed_assertion_fails_a_computation(k):
    run = jax.jit(lambda x: kiln.jax.call(k.require_positive[1, 1], x))
    with pytest.raises(Exception, match=r"x\(0\) > 0"):
        run(-jnp.ones(1)).block_until_ready()
        run(jnp.ones(1)).block_until_ready()  # A GPU's failure is known only by now.
    if jax.default_backend() == "gpu":
        with pytest.raises(kiln.KernelError):
            kiln.synchronize()
