// The driver's own copies take one call for each row, and cannot run backwards. So this is a
// kernel. It is written in PTX, because libkiln is built without the plugin.
#include "src/cuda/copy_kernel.hpp"

#include <kiln/any_view.hpp>

#include "src/cuda/reachability.hpp"

#include <algorithm>
#include <bit>

namespace kiln::runtime::cuda {
namespace {

constexpr char copying[] = "copy a strided array";
constexpr unsigned block_threads = 256;

/// The kernel's parameter. Each thread moves one word.
struct plan {
  device_address from;
  device_address to;
  std::uint64_t words;
  std::uint64_t word_bytes;
  strided_copy::axis axes[any_view::max_rank + 1];
};
static_assert(offsetof(plan, axes) == 32 && sizeof(strided_copy::axis) == 24 &&
              sizeof(plan) == 824);

constexpr char source[] = R"(
.version 7.0
.target sm_75
.address_size 64

.visible .entry kiln_strided_copy(.param .align 8 .b8 plan[824])
{
  .reg .pred %p;
  .reg .b32 %block, %threads, %thread, %narrow;
  .reg .b64 %index, %base, %words, %bytes, %from, %to, %axis, %extent, %stride, %rest, %low, %high;

  mov.u32 %block, %ctaid.x;
  mov.u32 %threads, %ntid.x;
  mov.u32 %thread, %tid.x;
  cvt.u64.u32 %base, %thread;
  mad.wide.u32 %index, %block, %threads, %base;
  ld.param.u64 %words, [plan+16];
  setp.ge.u64 %p, %index, %words;
  @%p ret;
  ld.param.u64 %from, [plan];
  ld.param.u64 %to, [plan+8];
  ld.param.u64 %bytes, [plan+24];
  mov.u64 %axis, plan;

NEXT_AXIS:
  ld.param.u64 %extent, [%axis+32];
  div.u64 %rest, %index, %extent;
  mul.lo.u64 %base, %rest, %extent;
  sub.u64 %index, %index, %base;
  ld.param.u64 %stride, [%axis+40];
  mad.lo.u64 %from, %index, %stride, %from;
  ld.param.u64 %stride, [%axis+48];
  mad.lo.u64 %to, %index, %stride, %to;
  add.u64 %axis, %axis, 24;
  mov.u64 %index, %rest;
  setp.ne.u64 %p, %index, 0;
  @%p bra NEXT_AXIS;

  setp.eq.u64 %p, %bytes, 16;
  @%p ld.global.v2.u64 {%low, %high}, [%from];
  @%p st.global.v2.u64 [%to], {%low, %high};
  setp.eq.u64 %p, %bytes, 8;
  @%p ld.global.u64 %low, [%from];
  @%p st.global.u64 [%to], %low;
  setp.eq.u64 %p, %bytes, 4;
  @%p ld.global.u32 %narrow, [%from];
  @%p st.global.u32 [%to], %narrow;
  setp.eq.u64 %p, %bytes, 2;
  @%p ld.global.u16 %narrow, [%from];
  @%p st.global.u16 [%to], %narrow;
  setp.eq.u64 %p, %bytes, 1;
  @%p ld.global.u8 %narrow, [%from];
  @%p st.global.u8 [%to], %narrow;
  ret;
}
)";

CUfunc_st* function_of_current_context() {
  static CUkern_st* const portable = [] {
    CUlib_st* library = nullptr;
    check(driver.cuLibraryLoadData(&library, source, nullptr, nullptr, 0, nullptr, nullptr, 0),
          copying);
    CUkern_st* kernel = nullptr;
    check(driver.cuLibraryGetKernel(&kernel, library, "kiln_strided_copy"), copying);
    return kernel;
  }();
  CUfunc_st* function = nullptr;
  check(driver.cuKernelGetFunction(&function, portable), copying);
  return function;
}

/// Takes the widest word for which every access is aligned.
plan plan_of(const strided_copy& copy) {
  plan made = {address_of(copy.from), address_of(copy.to), 1, 1, {}};
  std::uint64_t bits = made.from | made.to | static_cast<std::uint64_t>(copy.width) | 16;
  for (const strided_copy::axis& each : copy.axes) {
    bits |= static_cast<std::uint64_t>(each.from | each.to);
    made.words *= each.extent;
  }
  const index_t word = index_t{1} << std::countr_zero(bits);
  made.word_bytes = word;
  made.words *= copy.width / word;
  strided_copy::axis* next = made.axes;
  if (copy.width > word)
    *next++ = {copy.width / word, word, word};
  std::ranges::copy(copy.axes, next);
  return made;
}

} // namespace

void queue_strided_copy(context_table& contexts, const strided_copy& copy, stream_ref on) {
  const context_scope where(contexts, on);
  plan parameter = plan_of(copy);
  check_array(*where, parameter.from, "a strided copy");
  check_array(*where, parameter.to, "a strided copy");
  if (const std::shared_ptr<graph_holdings> graph = where->captures.admit(on, copying)) {
    graph->keep_array_at(copy.from);
    graph->keep_array_at(copy.to);
  }
  const relaxed_capture relaxed;
  // No GPU holds 2^31 such blocks' worth of bytes, and the driver would refuse the saturated count.
  const auto blocks = static_cast<unsigned>(
      std::min<std::uint64_t>((parameter.words + block_threads - 1) / block_threads, UINT32_MAX));
  void* arguments[] = {&parameter};
  check(driver.cuLaunchKernel(function_of_current_context(), blocks, 1, 1, block_threads, 1, 1, 0,
                              on.native_handle(), arguments, nullptr),
        copying);
}

} // namespace kiln::runtime::cuda
