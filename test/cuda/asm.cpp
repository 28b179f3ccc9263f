// The usual kinds of CUDA's `asm`, beside the host's own assembly.
// RUN: %kiln -O2 -Wall -Wextra -Werror -fplugin-arg-kiln-arch=sm_80 %s %link -o %t
// RUN: %run_device %t
// RUN: env KILN_DEVICE=cpu %t refused
#include <kiln/cuda.hpp>

#include "check.hpp"

#include <cstdint>
#include <numeric>

// clang-format off
#define SPECIAL(NAME, OUT) asm("mov.u32 %0, %" #NAME ";" : "=r"(OUT))
#define OPERAND(N) "%" #N

template <int Table>
__device__ __forceinline__ unsigned lop3(unsigned a, unsigned b, unsigned c) {
  unsigned result;
  asm("lop3.b32 %0, %1, %2, %3, %4;" : "=r"(result) : "r"(a), "r"(b), "r"(c), "n"(Table));
  return result;
}

struct lane {
  __device__ static unsigned id() {
    unsigned id;
    asm volatile("mov.u32 %0, %%laneid;" : "=r"(id));
    return id;
  }
};

__device__ int warp_sum(int x) {
  for (int step = 1; step < 32; step *= 2)
    asm volatile("{"
                 "  .reg .s32 r0;"
                 "  .reg .pred p;"
                 "  shfl.sync.up.b32 r0|p, %1, %2, 0, 0xffffffff;"
                 "  @p add.s32 r0, r0, %1;"
                 "  mov.s32 %0, r0;"
                 "}"
                 : "=r"(x) : "r"(x), "r"(step));
  return x;
}

__device__ unsigned triangle(unsigned n) {
  unsigned sum;
  asm(R"({
    .reg .u32 %r1; // as LLVM names its own
    .reg .pred %p<2>;
    mov.u32 %0, 0;
    mov.u32 %r1, %1;
  $again:
    setp.eq.u32 %p1, %r1, 0;
    @%p1 bra done%=;
    add.u32 %0, %0, %r1; /* ; } */
    sub.u32 %r1, %r1, 1;
    bra $again;
  done%=:
  })" : "=r"(sum) : "r"(n));
  return sum;
}

struct results {
  unsigned lane, thread, chosen, triangle, low, high, tied, packed, tentative;
  int scan;
  float loaded, negated;
  double fused;
  unsigned long long upper;
};

__global__ void snippets(results* all, const float* in, unsigned* count) {
  const unsigned t = threadIdx.x;
  results& out = all[t];
  out.lane = lane::id();
  SPECIAL(tid.x, out.thread);
  out.chosen = lop3<0xCA>(t, 0x35, 0xF0F);
  out.scan = warp_sum(static_cast<int>(t));
  out.triangle = triangle(t) + triangle(2);

  unsigned low = 0xfffffff0, high = 7;
  asm("add.cc.u32 %0, %0, %1;" : "+r"(low) : "r"(t));
  asm("addc.u32 %0, %0, 0;" : "+r"(high));
  out.low = low;
  out.high = high;
  asm("mad.lo.u32 " OPERAND(0) ", %1, %2, %0;" : "=r"(out.tied) : "0"(t), "n"(-3));

  float value = -1;
  asm volatile("{\n.reg .pred p;\nsetp.ne.b32 p, %2, 0;\n@p ld.global.nc.f32 %0, [%1 + 4];\n}\n"
               : "+f"(value) : "l"(in + t), "r"(static_cast<int>(t % 2)));
  asm volatile("" : "+f"(value) :: "memory");
  out.loaded = value;
  asm volatile("{ .reg .f32 kept;");
  asm volatile("neg.f32 kept, %0;" :: "f"(value));
  asm volatile("mov.f32 %0, kept; }" : "=f"(out.negated));
  asm("fma.rn.f64 %0, %1, %1, %2;" : "=d"(out.fused) : "d"(double(t)), "d"(0.5));

  unsigned short half_bits;
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(half_bits) : "f"(1.f));
  __half2 pair;
  asm("mov.b32 %0, {%1, %2};" : "=r"(pair) : "h"(half_bits), "h"(__float2half(2.f)));
  [[gnu::vector_size(4)]] _Float16 halves;
  memcpy(&halves, &pair, 4);
  asm("neg.f16x2 %0, %0;" : "+r"(halves));
  halves = -halves;
  memcpy(&out.packed, &halves, 4);
  asm("{ .reg .b64 low; mov.b128 {low, %0}, %1; }" : "=l"(out.upper) : "q"(static_cast<__int128>(t) << 65));

  // Clang reads this twice, to see whether it declares something.
  unsigned (copy)([](unsigned (x)) { float y; asm("{ .reg .b32 l; mov.u32 l, %laneid; cvt.rn.f32.u32 %0, l; }" : "=f"(y)); return x + unsigned(y); }(1));
  out.tentative = copy;

  asm volatile("// a comment\n/* and another */");
  asm volatile("red.global.add.u32 [%0], 1;" :: "l"(__cvta_generic_to_global(count)));
  if (t >= 8)
    asm("exit;");
  atomicAdd(count, 100);
}

/// Multiplies a matrix of 16 by 16 halves with ones, so that each result is the sum of a row.
__global__ void row_sums(float* sums, const __half* matrix) {
  __shared__ __align__(16) __half tile[16][16];
  const unsigned t = threadIdx.x;
  const auto mine = static_cast<unsigned>(__cvta_generic_to_shared(&tile[t / 2][t % 2 * 8]));
  asm volatile("cp.async.cg.shared.global [%0], [%1], %2;\n" :: "r"(mine), "l"(matrix + 8 * t), "n"(16));
  asm volatile("cp.async.commit_group;\n" ::);
  asm volatile("cp.async.wait_group %0;\n" :: "n"(0));
  asm volatile("bar.sync 1, 32;" ::: "memory");
  unsigned a[4];
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
               : "=r"(a[0]), "=r"(a[1]), "=r"(a[2]), "=r"(a[3])
               : "r"(static_cast<unsigned>(__cvta_generic_to_shared(&tile[t % 16][t / 16 * 8]))));
  float4 c = {};
  asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%8}, {%0,%1,%2,%3};"
      : "+f"(c.x), "+f"(c.y), "+f"(c.z), "+f"(c.w)
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(0x3c003c00));
  if (t % 4 == 0) {
    sums[t / 4] = c.x;
    sums[t / 4 + 8] = c.z;
  }
}

unsigned on_the_host(unsigned x) {
  unsigned high;
  asm("{mull %2|mul %2}" : "+a"(x), "=d"(high) : "q"(1U << 31) : "cc");
  asm volatile("1: movl %eax, %eax # mov.u32");
  return high;
}
// clang-format on

void check_snippets() {
  std::vector<float> numbers(65);
  std::iota(numbers.begin(), numbers.end(), 0.f);
  const auto in = kiln::to_device(numbers);
  auto out = kiln::zeros<results>(64);
  auto count = kiln::zeros<unsigned>(1);
  kiln::launch(snippets, {1, 64}, out.data(), in.data(), count.data());
  unsigned t = 0;
  for (const results& each : kiln::to_host(out)) {
    CHECK_EQ(each.lane, t % 32);
    CHECK_EQ(each.thread, t);
    CHECK_EQ(each.chosen, (t & 0x35) | (~t & 0xF0F));
    CHECK_EQ(each.scan, (t + t / 32 * 32) * (t % 32 + 1) / 2);
    CHECK_EQ(each.triangle, t * (t + 1) / 2 + 3);
    CHECK_EQ(std::uint64_t{each.high} << 32 | each.low, 0x7fffffff0 + t);
    CHECK_EQ(each.tied, 0 - 2 * t);
    CHECK_EQ(each.loaded, t % 2 ? numbers[t + 1] : -1);
    CHECK_EQ(each.negated, -each.loaded);
    CHECK_EQ(each.fused, t * t + 0.5);
    CHECK_EQ(each.packed, 0x40003c00);
    CHECK_EQ(each.upper, 2 * t);
    CHECK_EQ(each.tentative, t % 32 + 1);
    ++t;
  }
  CHECK_EQ(kiln::to_host(count)[0], 864);
}

void check_row_sums() {
  std::vector<__half> numbers;
  for (int i = 0; i < 256; ++i)
    numbers.emplace_back(i);
  const auto matrix = kiln::to_device(numbers);
  auto sums = kiln::zeros<float>(16);
  kiln::launch(row_sums, {1, 32}, sums.data(), matrix.data());
  int row = 0;
  for (const float sum : kiln::to_host(sums))
    CHECK_EQ(sum, static_cast<float>(256 * row++ + 120));
}

int main(int count, char** /*arguments*/) {
  CHECK_EQ(on_the_host(10), 5);
  if (count > 1) {
    CHECK_THROWS(check_snippets(), "asm.cpp:26", "the CPU back end cannot run");
    return 0;
  }
  check_snippets();
  check_row_sums();
}
