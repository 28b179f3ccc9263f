"""Templates of `kiln.compile` that are built at the call. Each new instance costs a compile."""

import copy
import os
import pickle

import kiln
import numpy as np
import pytest

pytestmark = pytest.mark.skipif("KILN_PLUGIN" not in os.environ, reason="needs the plugin")

SOURCE = """
#include <optional>
#include <tuple>
#include "offset.hpp"

template <class T>
[[kiln::kernel]] void axpy(T a, kiln::view<const T> x, kiln::view<T> y, int extra = 0) {
  if (const kiln::index_t i = kiln::grid(); i < y.size())
    y(i) += a * x(i) + T(extra + offset);
}

namespace sums {
template <class T, int Block, class Total = T>
[[kiln::kernel, kiln::launch_bounds(Block)]] void by_block(const T* in, kiln::view<double> out) {
  [[kiln::shared]] static T tile[Block];
  tile[kiln::thread_idx().x] = in[kiln::grid()];
  kiln::syncthreads();
  Total total = 0;
  for (int i = 0; i < Block; ++i)
    total += tile[i];
  out(kiln::block_idx().x) = total;
}
}

template <class T, int Rank>
[[kiln::kernel]] void which(kiln::view<T, Rank> x) { x.data()[0] = Rank; }
template <class T>
  requires(sizeof(T) == 2)
[[kiln::kernel]] void which(kiln::view<T, 2> x) { x(0, 0) = -1; }

template <class... Ts>
[[kiln::kernel]] void sizes(kiln::view<long> out, Ts... each) {
  int i = 0;
  ((out(i++) = sizeof(each)), ...);
}

template <class T>
[[kiln::kernel]] void anything(auto records, auto pair, std::optional<kiln::view<T>> last) {
  records(1).mass = records(0).at[1] + std::get<0>(pair) * std::get<1>(pair)(0) + (*last)(0);
}

template <class T> [[kiln::kernel]] void broken(kiln::view<T> x) { x(0) %= 2; }
template <class T>
[[kiln::kernel(kiln::types<float>)]] void listed(kiln::view<T> x) { x(0) = 1; }
[[kiln::device]] int exported(int x) { return x + 1; }
[[kiln::kernel]] void plain(kiln::view<int> x) { x(0) = exported(x(0)); }
template <float Factor, class T>
[[kiln::kernel]] void calls(kiln::view<T> x) { x(0) = Factor * exported(x(0)); }
auto* instantiated_here = &calls<2.5f, int>;

template <class T> [[kiln::vectorize]] T add(T a, T b) { return a + b; }
template <class T>
[[kiln::guvectorize("(n),()->()")]] void total(kiln::view<const T> x, T start, T& sum) {
  sum = start;
  for (kiln::index_t i = 0; i < x.size(); ++i)
    sum += x(i);
}
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("templates é")
    (folder / "offset.hpp").write_text("constexpr int offset = 0;")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("KILN_CACHE_DIR", str(folder))
        yield folder


@pytest.fixture
def lib(folder):
    # The calls come from another folder than the header's.
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        return kiln.compile(SOURCE, ["-Wall", "-Wextra", "-Werror"])


def built(folder):
    return len(list(folder.glob("python/*.so")))


def test_arrays_decide_and_instances_are_kept(lib, folder):
    assert isinstance(lib.axpy, kiln.KernelTemplate) and lib.axpy.signatures == []
    x, y = np.arange(4, dtype="f4"), np.zeros(4, "f4")
    lib.axpy.forall(4)(0.5, x, y)
    assert y.tolist() == [0, 0.5, 1, 1.5]

    count = built(folder)
    lib.axpy[1, 4](0.5, x[::-1], kiln.to_device(y))
    again = pickle.loads(pickle.dumps(lib)).axpy
    again[1, 4](1.0, x, y)
    pickle.loads(pickle.dumps(lib.axpy.instance(1.0, x, y)))[1, 4](1.0, x, y)
    assert y.tolist() == [0, 2.5, 5, 7.5] and built(folder) == count

    big = np.zeros(1, "i8")
    lib.axpy[1, 1](2**40 + 1, y=big, x=np.array([3]), extra=1)
    assert big[0] == 3 * 2**40 + 4
    assert [each.split(",")[0] for each in lib.axpy.signatures] == ["axpy(float32", "axpy(int64"]

    lib.axpy.disable_compile()
    again.disable_compile()
    lib.axpy[1, 4](1, x, y)
    assert y[1] == 3.5
    with pytest.raises(kiln.OverloadError, match=r"\(float64, float64\[:\].*disable_compile"):
        copy.copy(lib.axpy)[1, 1](1.0, np.ones(1), np.ones(1))


def test_the_cache_follows_a_macro_that_only_specialize_names(folder):
    source = """#include "size.hpp"
    template <int N> [[kiln::kernel]] void put(kiln::view<long> out) { out(0) = N; }"""
    for size in (1, 2):
        (folder / "size.hpp").write_text(f"#define SIZE {size}\n")
        put = kiln.compile(source, [f"-I{folder}"]).put.specialize(N="SIZE")
        put[1, 1](out := np.zeros(1, "i8"))
        assert out[0] == size


def test_specialize(lib):
    ones, out = np.full(256, 100, "i1"), np.zeros(2)
    with pytest.raises(kiln.OverloadError, match=r"no argument decides 'Block'.*specialize"):
        lib.sums.by_block[2, 128](ones, out)
    narrow = lib.sums.by_block.specialize(Block=128)
    assert narrow is lib.sums.by_block.specialize(Block=128)
    narrow.specialize(Total=np.int32)[2, 128](ones, out)
    assert out.tolist() == [12800, 12800]
    with pytest.raises(TypeError, match="no template parameter 'Size'.*T, Block, Total"):
        narrow.specialize(Size=1)
    with pytest.raises(kiln.OverloadError, match="argument 1 does not fit"):
        lib.which.specialize(Rank=3)[1, 1](np.zeros((1, 1)))


def test_overloads_take_the_most_specialized(lib):
    wide, narrow = np.zeros((1, 1), "i4"), np.zeros((1, 1), "i2")
    lib.which[1, 1](wide)
    lib.which[1, 1](narrow)
    assert (wide[0, 0], narrow[0, 0]) == (2, -1)


def test_packs_records_tuples_and_optionals(lib):
    out = np.zeros(4, "i8")
    lib.sizes[1, 1](out, np.int16(1), out, 1j, True)
    assert out.tolist() == [2, 24, 16, 1]
    records = np.zeros(2, [("tag", "i1"), ("at", "f4", 2), ("mass", "f8")])
    records["at"][0] = 1, 2
    lib.anything[1, 1](records, (10, np.array([3.0])), np.array([400], "u2"))
    assert records["mass"][1] == 432


def test_the_rest_of_the_source_is_built_once(lib):
    assert isinstance(lib.listed, kiln.Kernel)
    x = np.zeros(1, "i4")
    lib.plain[1, 1](x)
    instance = lib.calls.specialize(Factor=2.5).instance(x)
    instance[1, 1](x)
    assert x[0] == 5
    assert list(instance._origin.library.members()) == ["calls"]


def test_ufuncs_promote_as_numpy_does(lib):
    small = np.array([100, -3], "i1")
    for a, b in [(small, np.array([200, 1], "u1")), (small.astype("f4"), 2), (small, 0.5)]:
        got = lib.add(a, b)
        assert got.dtype == (a + b).dtype and got.tolist() == (a + b).tolist()
    assert lib.add.reduce(small.astype("f4")) == 97
    assert lib.add.accumulate(small, dtype="i2").tolist() == [100, 97]
    got = lib.total(np.ones((2, 3), "f4"), 1)
    assert got.dtype == "f4" and got.tolist() == [4, 4]
    assert kiln.like_inputs(lib).add.instance(small, 0.5)._like_inputs


def test_a_wide_out_widens_a_reduction(lib):
    x = np.array([100, 100], "i1")
    assert lib.add.reduce(x, out=np.zeros((), "i8")) == 200
    assert lib.add.accumulate(x, 0, None, (np.zeros(2, "i8"),)).tolist() == [100, 200]


def test_dtype_builds_no_instance_that_the_inputs_make_needless(folder):
    low = kiln.compile(
        "template <class T> [[kiln::vectorize]] double low(T a) { return a & 3; }"
    ).low
    assert low(np.array([7]), dtype="f8").tolist() == [3]


def test_a_result_is_wrapped_like_the_input(lib):
    class Boxed:
        def __array__(self, dtype=None, copy=None):
            return np.ones(2, "f4")

        def __array_wrap__(self, array):
            return ("boxed", array.tolist())

    assert lib.add(Boxed(), 2, like_inputs=True) == ("boxed", [3, 3])
    assert lib.add.reduce(Boxed(), like_inputs=True) == ("boxed", 2)


def test_extreme_values_and_frozen_instances(folder):
    put = kiln.compile("""template <class T, auto N = 0>
    [[kiln::kernel]] void put(kiln::view<double> out, T value) { out(0) = N + value; }""").put
    out = np.zeros(1)
    put.specialize(N=-(2**63))[1, 1](out, 0.0)
    assert out[0] == -(2.0**63)
    with pytest.raises(TypeError, match=r"give N as C\+\+ text"):
        put.specialize(N=2**64)[1, 1](out, 0.0)

    put[1, 1](out, 1)
    put[1, 1](out, 1.5)
    put.disable_compile()
    put[1, 1](out, np.float32(2.5))
    assert out[0] == 2.5


def test_in_makes_a_read_only_array_writable(lib):
    lib.which[1, 1](kiln.In(np.broadcast_to(0.0, (1,))))


def test_errors(lib):
    with pytest.raises(kiln.OverloadError, match=r"argument 3 does not fit 'kiln::view<T>'"):
        lib.axpy[1, 1](1, np.ones(1, "f4"), np.ones(1))
    with pytest.raises(kiln.OverloadError, match="argument 2 is missing"):
        lib.axpy[1, 1](1)
    with pytest.raises(kiln.CompileError, match=r"(?s)<stdin>:\d+.*invalid operands.*<double>"):
        lib.broken[1, 1](np.ones(1))
    with pytest.raises(TypeError, match="argument 1"):
        lib.broken[1, 1]("text")


def test_instances_are_of_the_headers_that_the_library_saw(lib, folder):
    header = folder / "offset.hpp"
    before = header.read_text()
    header.write_text("constexpr int offset = 1;")
    try:
        with pytest.raises(kiln.CompileError, match="has changed; call kiln.compile again"):
            lib.axpy[1, 1](1, np.ones(1, "u1"), np.ones(1, "u1"))
    finally:
        header.write_text(before)


def test_instances_would_not_share_a_device_variable(folder):
    lib = kiln.compile("""
    [[kiln::device]] int count;
    template <class T> [[kiln::kernel]] void step(T by) { count += by; }
    """)
    with pytest.raises(kiln.CompileError, match="own copy of 'count'"):
        lib.step[1, 1](1)
