// Each kind of operand, and PTX in a lambda, a ufunc, an export and another file of the program.
// RUN: %whole -O2 -Wall -Wextra -Werror -fplugin-arg-kiln-arch=sm_80 -DOTHER_FILE -c %s -o %t.o
// RUN: %whole -O0 -g -Wall -Wextra -Werror -fplugin-arg-kiln-arch=sm_80 %link_step %s %t.o %link -o %t
// RUN: %run %t
// RUN: not --crash %t on-the-host 2>&1 | FileCheck %s
// CHECK: inline PTX
#include <kiln/ptx.hpp>

unsigned reversed(unsigned x);
[[kiln::device]] unsigned exported_count(unsigned x);

#ifdef OTHER_FILE

unsigned reversed(unsigned x) {
  return kiln::target::sm() ? kiln::ptx<"brev.b32 %0, %1;", unsigned>(x)
                            : __builtin_bitreverse32(x);
}

unsigned exported_count(unsigned x) {
  return kiln::target::sm() ? kiln::ptx<"popc.b32 %0, %1;", unsigned>(x) : __builtin_popcount(x);
}

#else

#include "check.hpp"

#include <kiln/detail/interpreter.hpp>
#include <kiln/kiln.hpp>

[[kiln::vectorize]] int spread(int a, int b) {
  if (kiln::target::sm() >= 75)
    return kiln::ptx<"sad.s32 %0, %1, %2, 0;", int>(a, b);
  return a > b ? a - b : b - a;
}

[[kiln::kernel]] void from_other_file(kiln::view<unsigned> x) { x(0) = reversed(x(0)); }
[[kiln::kernel]] void from_export(kiln::view<unsigned> x) { x(1) = exported_count(x(1)); }

[[kiln::kernel]] void with_scratch(int* scratch) {
  if (!kiln::target::sm())
    *scratch = 1;
}

struct results {
  int sm;
  bool is_exact, is_odd;
  float floats[4];
  double scaled;
  kiln::float16 half;
  unsigned __int128 swapped;
  unsigned from_shared, stepped;
  const float* next;
};

constexpr auto steps(int count) {
  kiln::ptx_text<100> text;
  char* end = text.characters;
  for (int i = 0; i < count; ++i)
    for (const char* each = "add.u32 %0, %0, %1;"; *each != '\0'; ++each)
      *end++ = *each;
  return text;
}

/// The guard comes as an argument, which only an optimiser follows.
[[gnu::always_inline]] inline void too_new(int sm) {
  if (sm >= 100)
    kiln::ptx<"tcgen05.fence::before_thread_sync;">();
}

[[kiln::kernel]] void operands(results* out, const float* in, unsigned seven) {
  [[kiln::shared]] static unsigned words[2];
  out->sm = kiln::target::sm();
  out->is_exact = kiln::target::is_exact();
  too_new(kiln::target::sm());
  if (!kiln::target::sm())
    return;
  out->is_odd = kiln::ptx<"xor.pred %0, %1, %2;", bool>(seven % 2 == 1, false);
  kiln::ptx<"ld.global.v4.f32 %0, [%1];">(kiln::ptx_out(out->floats), in);
  out->scaled = kiln::ptx<"mul.f64 %0, %1, %2;", double>(double(seven), kiln::immediate<-0.5>);
  out->half = kiln::ptx<"cvt.rn.f16.f32 %0, %1;", kiln::float16>(kiln::immediate<2.5f>);
  out->swapped =
      kiln::ptx<".reg .b64 a, b; mov.b128 {a, b}, %1; mov.b128 %0, {b, a};", __uint128_t>(
          __uint128_t{seven});
  out->next = kiln::ptx<"add.u64 %0, %1, %2;", const float*>(in, kiln::immediate<sizeof(float)>);
  words[1] = seven;
  out->from_shared =
      kiln::ptx<"ld.shared.u32 %0, [%1 + 4];", unsigned>(kiln::shared_address(words));
  // The sum and its step start as one value, and must not share a register.
  unsigned sum = seven;
  kiln::ptx<steps(3)>(kiln::ptx_inout(sum), sum);
  out->stepped = sum;
}

int main(int count, char** /*arguments*/) {
  if (count > 1)
    return kiln::ptx<"mov.u32 %0, 0;", int>();
  CHECK_EQ(kiln::target::sm(), 0);
  CHECK_EQ(reversed(1), 1U << 31);
  CHECK(kiln::detail::may_write(reinterpret_cast<const void*>(with_scratch), 0));

  const auto in = kiln::to_device({1.f, 2.f, 3.f, 4.f});
  auto out = kiln::zeros<results>(1);
  kiln::launch(operands, {1, 1}, out.data(), in.data(), 7U);
  const results got = kiln::to_host(out)[0];
  CHECK_EQ(got.sm, kiln::current_backend() == kiln::backend_kind::cpu ? 0 : 80);
  CHECK(!got.is_exact);
  if (got.sm != 0) {
    CHECK(got.is_odd);
    CHECK_EQ(std::vector(got.floats, got.floats + 4), kiln::to_host(in));
    CHECK_EQ(got.scaled, -3.5);
    CHECK_EQ(static_cast<float>(got.half), 2.5f);
    CHECK(got.swapped == __uint128_t{7} << 64);
    CHECK(got.next == in.data() + 1);
    CHECK_EQ(got.from_shared, 7);
    CHECK_EQ(got.stepped, 28);
  }

  auto x = kiln::to_device({6U, 0xf1U, 0U});
  kiln::launch(from_other_file, {1, 1}, x);
  kiln::launch(from_export, {1, 1}, x);
  const kiln::view<unsigned> last = x;
  kiln::parallel_for(1, [&](kiln::index_t) {
    last(2) = kiln::target::sm() ? kiln::ptx<"not.b32 %0, %1;", unsigned>(count) : ~1U;
  });
  CHECK_EQ(kiln::to_host(x), std::vector{0x60000000U, 5U, ~1U});

  const kiln::any_array distances = kiln::ufunc("spread")(kiln::to_device({1, 9, -4}), 3);
  CHECK_EQ(kiln::to_host(distances.as<int, 1>()), std::vector{2, 6, 7});
}

#endif
