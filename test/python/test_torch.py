"""Direct launches on tensors, and kiln.torch. The tensors are on a GPU if PyTorch has one."""

import copy
import enum
import os
import pickle
import runpy
import sys
import warnings
from pathlib import Path

import kiln
import pytest

torch = pytest.importorskip("torch")

from torch.autograd import forward_ad, gradcheck, gradgradcheck  # noqa: E402
from torch.fx.experimental.proxy_tensor import make_fx  # noqa: E402

HAS_GPU = torch.cuda.is_available() and kiln.current_backend() == "cuda"
DEVICE = "cuda" if HAS_GPU else "cpu"
# Inductor would spend long in the host's compiler.
BACKEND = "inductor" if HAS_GPU else "aot_eager"

needs_gpu = pytest.mark.skipif(not HAS_GPU, reason="needs a GPU")
pytestmark = pytest.mark.filterwarnings("error:argument")


def tensor(*values, **options):
    return torch.tensor(values, device=DEVICE, **{"dtype": torch.float32, **options})


def variable(*values):
    return tensor(*values, dtype=torch.float64, requires_grad=True)


def compiled(function, **options):
    return torch.compile(function, **{"fullgraph": True, "backend": BACKEND, **options})


def traced_nodes(function, *arguments):
    nodes = []

    def backend(module, _):
        nodes.extend(module.graph.nodes)
        return module

    compiled(function, backend=backend, dynamic=True)(*arguments)
    return nodes


def like_a(a):
    return a.new_empty(a.shape)


@pytest.fixture(scope="module")
def k(libraries):
    return kiln.load(libraries / "libpython_operations.so")


def make_product(k, backward):
    outputs = {"y": like_a, "square": like_a}
    return kiln.torch.op(k.product, outputs=outputs, threads=lambda y: y.shape, backward=backward)


@pytest.fixture(scope="module")
def product(k):
    outputs = {"grad_a": like_a, "grad_b": like_a}
    return make_product(k, kiln.torch.op(k.product_backward, outputs=outputs, threads=64))


@pytest.fixture(scope="module")
def add_to(k):
    return kiln.torch.op(k.add_to, grid=lambda sum: (len(sum) + 31) // 32, block=32)


def test_a_launch_invalidates_what_autograd_saved(k):
    a = tensor(1, 1, 1, requires_grad=True)
    b = a * 1
    loss = (b * b).sum()
    with pytest.warns(RuntimeWarning, match="argument 1.*requires a gradient"):
        k.scale[1, 3](b, 10)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


@pytest.mark.parametrize("is_direct", [False, True])
def test_so_does_a_write_that_is_only_traced(k, add_to, is_direct):
    @compiled
    def run(a):
        product = a * (saved := torch.ones_like(a))
        (k.add_to[1, 2] if is_direct else add_to)(torch.ones_like(a), saved, 9, False)
        return product + saved

    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        run(tensor(1, 2, requires_grad=True)).sum().backward()


def test_a_launch_warns_of_a_stale_tangent(k):
    with forward_ad.dual_level(), pytest.warns(RuntimeWarning, match="autograd does not see"):
        k.scale[1, 1](forward_ad.make_dual(tensor(1), tensor(1)), 2)


def test_only_what_may_be_written_gets_a_new_version(k):
    def changes(launch):
        x, y = tensor(1, 2), tensor(3, 4)
        launch(x, y)
        return bool(x._version), bool(y._version)

    assert changes(lambda x, y: k.add_to[1, 2](x, y[:1], 1, False)) == (False, True)
    assert changes(lambda x, y: k.add_to[1, 2](sum=x, x=y, times=1, negates=True)) == (True, False)
    assert changes(k.write_on_cpu[1, 1]) == (True, True)
    assert changes(lambda x, y: k.copy_pair[1, 1]((x, y)))[1]
    assert changes(k.drain) == (False, True)
    assert changes(lambda x, y: k.drain(x[None], tensor(1, 1)[None], out=y[:1])) == (False, True)
    with torch.inference_mode():
        k.scale[1, 1](x := tensor(2), 3)
    with torch.no_grad():
        k.scale[1, 1](weight := torch.nn.Parameter(tensor(2)), 4)
    assert (x.item(), weight.item(), weight._version) == (6, 8, 1)


@pytest.mark.skipif("KILN_PLUGIN" not in os.environ, reason="needs the plugin")
def test_looking_for_an_instance_writes_nothing(monkeypatch, tmp_path):
    monkeypatch.setenv("KILN_CACHE_DIR", str(tmp_path))
    lib = kiln.compile("""template <class T>
    [[kiln::kernel]] void first(kiln::view<const T> x, kiln::view<T> y) { y(0) = x(0); }""")
    x, y = variable(1), variable(0).detach()
    lib.first[1, 1](x.expand(2), y)
    assert (x._version, y._version) == (0, 1)


def test_a_view_keeps_the_memory_that_a_tensor_lets_go():
    x = torch.ones(1 << 24, device=DEVICE)
    view = kiln.as_cuda_array(x)
    x.data = torch.zeros(1, device=DEVICE)
    assert torch.zeros(1 << 24, device=DEVICE)[-1] == 0 and view[-1] == 1


def test_overlapping_elements(k):
    with pytest.warns(RuntimeWarning, match="argument 1.*share their memory"):
        k.scale[1, 1](tensor(1).expand(64), 2)
    with pytest.warns(RuntimeWarning, match="argument 2.*share their memory"):
        k.drain(tensor(1, 1), tensor(1, 2, 3).unfold(0, 2, 1))
    k.drain(tensor(1, 1), tensor(*range(8)).as_strided((3, 2), (2, 3)))  # interleaved, but apart
    k.add_to[1, 2](tensor(5).expand(2), total := tensor(1, 2), 1, False)
    assert total.tolist() == [6, 7]


@pytest.mark.parametrize("width, dtype", [(3, "float32"), (3, "float64"), (4, "float32")])
def test_rows_stand_for_vectors(k, width, dtype):
    points = torch.ones(6, width, dtype=getattr(torch, dtype), device=DEVICE)
    k.lift.forall(3)(points[::2])
    assert points[:, 2].tolist() == [2, 1] * 3 and points.sum() == 6 * width + 3
    with pytest.raises(kiln.ArgumentError, match="last axis.*contiguous"):
        k.lift.forall(3)(points.T.contiguous().T)
    with pytest.raises(kiln.OverloadError):
        k.lift.forall(3)(points[:, :2])


def test_tensors_that_a_kernel_cannot_use(k):
    with pytest.raises(kiln.ArgumentError, match="argument 1.*align"):
        k.lift.forall(1)(torch.ones(5, device=DEVICE)[1:].view(1, 4))
    with pytest.raises(kiln.ArgumentError, match="argument 1.*align"):
        k.lift.forall(2)(torch.ones(2, 5, device=DEVICE)[:, :4])
    with pytest.raises(kiln.ArgumentError, match=r"argument 1.*clone\(\)"):
        k.scale[1, 1](torch._efficientzerotensor(3, device=DEVICE), 2)
    with pytest.raises(kiln.ArgumentError, match="resolve_neg"):
        k.drain(tensor(1j, 2j, dtype=torch.complex64).conj().imag.unsqueeze(1), tensor([1], [1]))
    with pytest.raises(TypeError, match="argument 1.*convert"):
        k.scale[1, 1](torch.empty(3, dtype=torch.float8_e4m3fnuz), 2)


@pytest.mark.filterwarnings("ignore:.*is deprecated")
def test_tracers(k, add_to):
    def direct(x):
        k.scale[1, 2](y := x.clone(), 2)
        return y

    def registered(x):
        add_to(x, y := x.clone(), 2, False)
        return y

    with pytest.warns(torch.jit.TracerWarning, match="kiln.torch.op"):
        torch.jit.trace(direct, tensor(1, 2), check_trace=False)
    with pytest.warns(torch.jit.TracerWarning, match="make_fx"):
        make_fx(direct)(tensor(1, 2))
    assert make_fx(registered)(tensor(1, 2))(tensor(3, 4)).tolist() == [9, 12]
    assert torch.jit.trace(registered, tensor(1, 2))(tensor(3, 4)).tolist() == [9, 12]


def test_direct_launches_are_compiled(k):
    @compiled
    def run(x, times):
        y = x.clone()
        k.scale[1, 32](y, 10.0)
        k.add_to.forall(len(x) - 1)(x[1:], y[1:], negates=True, times=times)
        return y + 1

    assert run(tensor(1, 1, 1), 1).tolist() == [11, 10, 10]
    assert run(tensor(1, 2, 3, 4), 2).tolist() == [11, 17, 25, 33]


def test_a_compiled_function_tells_kernels_apart(k, lib):
    @compiled
    def run(kernel, x, y):
        kernel[1, 1](x, y)

    for kernel, expected in [(lib.assign, 1), (k.write_on_cpu, 7)]:
        run(kernel, x := tensor(1), y := tensor(0))
        assert max(x.item(), y.item()) == expected


def test_a_launch_that_cannot_be_recorded_still_runs(k):
    def run(x):
        k.copy_pair[1, 1]((x + 1, y := torch.zeros_like(x)))
        return y * 2

    with pytest.raises(torch._dynamo.exc.Unsupported, match="Kiln records a launch only if"):
        compiled(run)(tensor(2))
    assert compiled(run, fullgraph=False)(tensor(2)).item() == 6


def test_a_compiled_launch_takes_any_uint64(k):
    run = compiled(lambda x: k.stretch[1, 1](x, 0.0, 2**63, x))
    run(x := tensor(1, dtype=torch.float64))
    assert x.item() == 2**63


def test_a_compiled_launch_takes_a_bool_from_a_shape(k):
    def run(x):
        k.add_to.forall(len(x))(x, total := torch.zeros_like(x), 1, len(x) > 2)
        return total

    run = compiled(run, dynamic=True)
    assert run(tensor(1, 2)).tolist() == [1, 2] and run(tensor(1, 2, 3)).tolist() == [-1, -2, -3]


def test_symbolic_sizes_hide_no_write(k):
    def run(a):
        y, square = torch.zeros_like(a), torch.zeros_like(a)
        k.product.forall(len(a))(a, None, y, square=square)
        return y, square

    (launch,) = [node for node in traced_nodes(run, variable(2, 3).detach()) if node.args[5:]]
    assert launch.args[5] == "read None written square=written"


def test_an_operation_takes_an_enum(add_to):
    add_to(tensor(1), total := tensor(0), enum.Enum("Times", {"twice": 2}).twice, False)
    assert total.item() == 2


def test_all_else_only_breaks_the_graph(ufuncs):
    stream = kiln.Stream()

    @torch.compile(backend="eager")
    def run(x):
        y = ufuncs.plus(x + 1, x, like_inputs=True)
        total = ufuncs.plus.reduce(y, like_inputs=True)
        staged = kiln.to_device([1.0, 2.0], stream)
        staged[0] = 3
        stream.synchronize()
        return y + total + float(staged[0])

    assert run(tensor(1, 2)).tolist() == [14, 16]


def test_mutated_arguments_come_from_the_code(add_to):
    assert add_to.mutated == ("sum",)
    registered = getattr(torch.ops.kiln, add_to.name.removeprefix("kiln::")).default
    torch.library.opcheck(registered, (tensor(1, 2), tensor(3, 4), 2, True))
    for call in (add_to, compiled(add_to), registered):
        call(x := tensor(1, 2), total := tensor(3, 4), negates=False, times=2)
        assert total.tolist() == [5, 8] and total._version and not x._version


def test_gradients(product):
    a, b = variable(1, 2, 3), variable(4, 0, 5, 0, 6, 0)
    assert gradcheck(lambda a, b: product(a, b[::2])[0], (a, b), check_batched_grad=True)
    assert gradcheck(lambda a: product(a, None)[0], (a,))
    for function in (product, compiled(lambda a, b: product(a, b)[:1])):
        y = function(a, b[::2])[0]
        # The gradient of a sum is expanded, and the kernel wants C order.
        grad_a, grad_b = torch.autograd.grad(y.sum(), (a, b))
        assert y.tolist() == [4, 10, 18]
        assert grad_a.tolist() == [4, 5, 6] and grad_b.tolist() == [1, 0, 2, 0, 3, 0]


def test_calls_that_nothing_watches(product):
    a, b = variable(1, 2), variable(3, 0, 4, 0)
    with torch.no_grad():
        for _ in range(2):  # Only the first checks the outputs.
            y, square = product(a, b[::2])
            assert (y.tolist(), square.tolist(), y.requires_grad) == ([3, 8], [9, 64], False)
        with torch.profiler.profile() as profile:
            product(a, None)
    assert product.name in [each.name for each in profile.events()]


def test_a_function_as_the_backward_pass(k):
    def backward(a, b, y, grad_y, grad_square):
        whole = grad_y + 2 * y * grad_square
        return {"grad_a": whole * b, "grad_b": whole * a}

    both = make_product(k, backward)
    inputs = variable(1, 2), variable(3, -4)
    assert gradcheck(both, inputs) and gradgradcheck(both, inputs)


def test_names_that_python_reserves(k):
    stretch = kiln.torch.op(
        k.stretch,
        outputs={"out": lambda in_: torch.empty_like(in_)},
        threads=1,
        block=1,
        backward=lambda grad_out, lambda_: {"grad_in": lambda_ * grad_out},
    )
    assert gradcheck(lambda x: stretch(x, lambda_=3.0, décalage=1), variable(2))


def test_a_second_derivative_warns_of_a_direct_launch(k):
    def backward(b, grad_y):
        k.product[1, 1](grad_y, b, grad_a := like_a(b), like_a(b))
        return {"grad_a": grad_a}

    a = variable(2)
    loss = make_product(k, backward)(a, variable(3).detach())[0].square().sum()
    with pytest.warns(RuntimeWarning, match="second derivatives will lack"):
        torch.autograd.grad(loss, a, create_graph=True)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert torch.autograd.grad(loss, a)[0].item() == 36


@pytest.mark.parametrize("wrap", [lambda function: function, compiled])
def test_a_saved_input_that_is_also_changed(k, wrap):
    step = kiln.torch.op(
        k.product,
        outputs={"y": like_a},
        threads=2,
        backward=lambda b, grad_y: {"grad_a": b * grad_y},
    )
    a, state = variable(2, 3), variable(5, 7).detach()
    wrap(lambda a, state: step(a, state, state))(a, state).sum().backward()
    assert state.tolist() == [100, 441] and a.grad.tolist() == [5, 7]


def test_a_second_derivative_warns_of_a_ufunc(k):
    def backward(grad_y):
        return {"grad_a": torch.from_dlpack(kiln.sort(grad_y))}

    a = variable(2)
    loss = make_product(k, backward)(a, None)[0].square().sum()
    with pytest.warns(RuntimeWarning, match="second derivatives will lack"):
        torch.autograd.grad(loss, a, create_graph=True)


def test_no_gradient_is_left_out_silently(k, product, add_to):
    a, b = variable(1, 2), variable(3, 4)
    with pytest.raises(kiln.Error, match="takes no 'grad_square'"):
        sum(product(a, b)).sum().backward()
    with pytest.raises(kiln.Error, match="gives no 'grad_b'"):
        make_product(k, lambda grad_y, b: {"grad_a": grad_y * b})(a, b)[0].sum().backward()
    with pytest.raises(kiln.Error, match="has no backward pass"):
        make_product(k, None)(a, b)[0].sum().backward()
    (first,) = torch.autograd.grad(product(a, b)[0].sum(), a, create_graph=True)
    with pytest.raises(kiln.Error, match="product_backward.* has no backward pass"):
        (first + b).sum().backward()
    with forward_ad.dual_level(), pytest.raises(kiln.Error, match="forward mode"):
        product(forward_ad.make_dual(a.detach(), b.detach()), None)
    with pytest.raises(kiln.Error, match="forward mode"):
        torch.func.jvp(lambda a: product(a, None)[0], (a.detach(),), (b.detach(),))
    with pytest.raises(RuntimeError, match="functorch"):
        torch.func.grad(lambda a: product(a, None)[0].sum())(a.detach())

    learned = tensor(1, 2, requires_grad=True)
    for arguments in [(learned, tensor(0, 0)), (tensor(0, 0), learned * 1)]:
        with pytest.raises(kiln.Error, match="may change 'sum' in place"):
            add_to(*arguments, 1, False)
    with torch.profiler.profile(), pytest.raises(TypeError, match="'times' is a number"):
        add_to(tensor(1), tensor(1), learned[0], False)

    saved = b * 1
    y = product(a, saved)[0]
    saved += 1
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        y.sum().backward()


def test_what_only_the_dispatcher_can_do(product):
    a = tensor(1, 2, dtype=torch.float64)
    assert product(a.to("meta"), None)[0].shape == (2,)
    assert product(a, torch.complex(a, a).conj().imag)[0].tolist() == [-1, -4]
    assert torch.vmap(product)(torch.stack([a, -a]), a.expand(2, 2))[0].tolist() == [
        [1, 4],
        [-1, -4],
    ]
    assert product(a[:0], None)[0].shape == (0,)


def test_export_and_copies(k, product):
    class Layer(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.product = product

        def forward(self, a, x):
            k.scale[1, 2](y := x.clone(), 2.0)
            return self.product(a, a)[0] + y

    inputs = tensor(2, 3, dtype=torch.float64), tensor(1, 1)
    assert torch.export.export(copy.deepcopy(Layer()), inputs).module()(*inputs).tolist() == [6, 11]
    assert pickle.loads(pickle.dumps(product)) is product


def test_a_changed_backward_pass_changes_the_compiled_graph(k):
    def traced(factor):
        product = make_product(k, lambda grad_y: {"grad_a": factor * grad_y})
        graphs = []
        record = torch.compile(
            lambda a: product(a, None), backend=lambda g, _: graphs.append(g) or g
        )
        record(variable(1))
        return graphs[0].code.replace(product.name.removeprefix("kiln::"), "")

    # The graph is the key of torch.compile's cache on disk.
    assert traced(2) != traced(3)


def test_so_does_a_value_that_an_output_is_made_from(k):
    def definition(make):
        return kiln.torch.op(k.add_to, outputs={"sum": make}, threads=1)._definition

    def making(size):
        return lambda x: x.new_zeros(size)

    assert definition(making(2)) != definition(making(3))
    first, second = (eval("lambda x: x.new_zeros(SIZE)", {"SIZE": size}) for size in (2, 3))
    assert definition(first) != definition(second)
    assert definition(plain := lambda x: torch.zeros(len(x))) == definition(plain)


def test_compiled_gradients_around_writes(k):
    class Triple(torch.autograd.Function):
        @staticmethod
        def forward(ctx, x):
            k.scale[1, 2](y := x.clone(), 3.0)
            return y

        @staticmethod
        def backward(ctx, grad):
            k.scale[1, 2](grad := grad.clone(), 3.0)
            return grad

    outputs = {"y": like_a}
    with_buffer = kiln.torch.op(
        k.product, outputs=outputs, threads=2, backward=lambda grad_y, b: {"grad_a": grad_y * b}
    )

    def loss(x, buffer):
        return with_buffer(Triple.apply(x).double(), buffer[2:].clone(), buffer[:2]).sum()

    for function in (loss, compiled(loss)):
        x, buffer = tensor(1, 2, requires_grad=True), tensor(0, 0, 1, -1, dtype=torch.float64)
        function(x, buffer).backward()
        assert x.grad.tolist() == [3, -3] and buffer.tolist() == [9, 36, 1, -1]


@pytest.mark.parametrize(
    "kernel, options, message",
    [
        ("scale", {"threads": None}, "either threads="),
        ("scale", {"threads": lambda n: n}, "takes 'n', but may take only: x, factor"),
        ("scale", {"threads": lambda x, factor=1: 1}, "default for 'factor'"),
        ("scale", {"threads": lambda *, x: 1}, "plain parameter"),
        ("add_to", {"outputs": {"sum": torch.zeros_like}}, "wrap it in a lambda"),
        ("product", {"outputs": {"y": like_a}, "backward": lambda b=None: {}}, "default for 'b'"),
        ("scale", {"backward": lambda: {}}, "has no outputs"),
        ("scale", {"name": "aten::add"}, "already has"),
        ("scale", {"name": "scale"}, "my_package::scale"),
        ("add_to", {"outputs": {"x": like_a}}, "writes only sum"),
        ("copy_pair", {}, "takes tensors and numbers"),
        ("drain", {}, "takes a kernel"),
        ("product", {"outputs": {"y": like_a}, "backward": lambda dy: {}}, "takes 'dy'"),
        ("product", {"outputs": {"y": like_a}, "backward": lambda square: {}}, "may change"),
    ],
)
def test_bad_definitions(k, kernel, options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        kiln.torch.op(k[kernel], **{"threads": 1, **options})


def test_an_output_must_be_new(k):
    aliasing = kiln.torch.op(k.add_to, outputs={"sum": lambda x: x[:]}, threads=1)
    with pytest.raises(TypeError, match="must return a new tensor"):
        aliasing(tensor(1), 1, False)


def test_an_output_must_be_new_in_every_call(k):
    aliasing = kiln.torch.op(k.add_to, outputs={"sum": lambda x: x.contiguous()}, threads=2)
    aliasing(tensor(1, 2, 3, 4)[::2], 1, False)
    with pytest.raises(TypeError, match="must return a new tensor"):
        aliasing(tensor(1, 2), 1, False)


def test_the_example(libraries, monkeypatch, capsys):
    script = Path(__file__).parents[2] / "examples/layer_norm/train.py"
    options = ["--library", str(libraries / "libpython_layer_norm.so"), *["--compile"] * HAS_GPU]
    monkeypatch.setattr(sys, "argv", [script.name, *options])
    runpy.run_path(str(script), run_name="__main__")
    assert f"gradcheck passed on {DEVICE}" in capsys.readouterr().out


@needs_gpu
def test_cuda_graphs(product, add_to):
    a, b, total = variable(1, 2), variable(3, 4), tensor(0, 0)

    def step():
        (grad_a,) = torch.autograd.grad(product(a, b)[0].sum(), a)
        add_to(grad_a.float(), total, 1, False)

    with torch.cuda.stream(stream := torch.cuda.Stream()):
        stream.wait_stream(torch.cuda.default_stream())
        step()
    with torch.cuda.graph(graph := torch.cuda.CUDAGraph(), stream=stream):
        step()
    b.detach().fill_(10)
    graph.replay()
    graph.replay()
    assert total.tolist() == [23, 24]


@needs_gpu
def test_compiled_into_cuda_graphs(k, product):
    @torch.compile(fullgraph=True, mode="reduce-overhead")
    def run(a):
        k.scale[1, 2](x := a.detach().float(), 2.0)
        return product(a, x.double())[0].sum()

    for value in range(4):
        a = variable(value, 1)
        run(a).backward()
        assert a.grad.tolist() == [2 * value, 2]
    assert not torch._dynamo.utils.counters["inductor"]["cudagraph_skips"]
