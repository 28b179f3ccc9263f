// Copies to shared memory that go on while the thread does, and the barriers that wait for them.
// See docs/async-copies.md.
#pragma once

#include <kiln/detail/mbarrier.hpp>
#include <kiln/dims.hpp>

namespace kiln {

/// Lives in shared memory. It goes through phases, which count from zero. One is complete when the
/// expected threads have arrived, and the copies that they started have ended.
class alignas(8) async_barrier {
public:
  /// One thread calls this, and then all call `syncthreads`. `arrivals` is 1 to 2^20 - 1.
  KILN_DETAIL_INLINE void init(int arrivals) noexcept {
    if (target::sm() >= 80) {
      detail::mbarrier::initialize(shared_address(this), static_cast<std::uint32_t>(arrivals));
    } else {
      state_ = 0;
      arrivals_ = static_cast<std::uint32_t>(arrivals);
    }
  }

  /// Does not wait. Threads that wait for this phase then see this one's earlier writes.
  KILN_DETAIL_INLINE void arrive() noexcept {
    if (target::sm() >= 80)
      detail::mbarrier::arrive(shared_address(this));
    else if (__atomic_add_fetch(&state_, 1, __ATOMIC_ACQ_REL) % phase_unit == arrivals_)
      __atomic_fetch_add(&state_, phase_unit - arrivals_, __ATOMIC_RELEASE);
  }

  /// Until `phase` is complete. It must be the current phase or the one before.
  KILN_DETAIL_INLINE void wait(index_t phase) noexcept {
    const auto parity = static_cast<std::uint32_t>(phase & 1);
    if (target::sm() >= 80)
      detail::mbarrier::wait(shared_address(this), parity);
    else
      while (__atomic_load_n(&state_, __ATOMIC_ACQUIRE) / phase_unit % 2 == parity) {
      }
  }

private:
  static constexpr std::uint32_t phase_unit = 1 << 20;

  // From Ampere on, the GPU keeps its own state in these bytes.
  std::uint32_t state_; ///< phases times `phase_unit`, plus the threads that have arrived
  std::uint32_t arrivals_;
};

namespace detail {

/// Whether the GPU has taken over the copy.
KILN_DETAIL_INLINE bool start_copy(const void* from, void* to, std::uint32_t bytes,
                                   std::uint32_t barrier) noexcept {
  if (target::sm() >= 80 && bytes != 0 && is_global(from) &&
      ptx<"isspacep.shared %0, %1;", bool>(to)) {
    const std::uint64_t source = global_address(from);
    const std::uint32_t place = shared_address(to);
    const std::uint32_t bits = static_cast<std::uint32_t>(source) | place | bytes;
    if (bits % 4 != 0)
      return false;
    if (target::sm() >= 90 && bits % 16 == 0) {
      mbarrier::publish_to_copies();
      ptx<"mbarrier.expect_tx.shared.b64 [%3], %2;\n"
          "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, "
          "[%3];">(place, source, bytes, barrier);
      return true;
    }
    if (bits % 16 == 0)
      for (std::uint32_t done = 0; done < bytes; done += 16)
        ptx<"cp.async.cg.shared.global [%0], [%1], 16;">(place + done, source + done);
    else
      for (std::uint32_t done = 0; done < bytes; done += 4)
        ptx<"cp.async.ca.shared.global [%0], [%1], 4;">(place + done, source + done);
    ptx<"cp.async.mbarrier.arrive.shared.b64 [%0];">(barrier);
    return true;
  }
  return false;
}

} // namespace detail

/// This thread starts to copy `count` elements, as a part of the barrier's current phase. It must
/// arrive at the barrier afterwards. A copy that the GPU cannot take over is done at once.
template <class T>
KILN_DETAIL_INLINE void copy_async(const std::type_identity_t<T>* from, T* to, index_t count,
                                   async_barrier& barrier) noexcept {
  static_assert(std::is_trivially_copyable_v<T>, "copy_async copies bytes, so it takes only "
                                                 "trivially copyable types");
  const auto bytes = static_cast<std::uint32_t>(count > 0 ? count * index_t{sizeof(T)} : 0);
  if (!detail::start_copy(from, to, bytes, shared_address(&barrier)))
    for (index_t i = 0; i < count; ++i)
      __builtin_memcpy(static_cast<void*>(to + i), from + i, sizeof(T));
}

} // namespace kiln
