// The loop that copies tiles to shared memory some steps before they are used. The tensor memory
// accelerator copies them if the launch could describe every source to it, and otherwise the
// threads.
#pragma once

#include <kiln/detail/tile/thread_copies.hpp>
#include <kiln/detail/tile/tma_copies.hpp>

namespace kiln {
namespace detail::tiling {

template <class Ring>
class pipeline {
public:
  template <class... Sequences>
  KILN_DETAIL_INLINE explicit pipeline(const Sequences&... sequences) noexcept
      : ring_(0, sequences...) {
    if (ring_.is_mapped())
      tma_.start(ring_);
    else
      threads_.start(ring_);
  }
  pipeline(const pipeline&) = delete;
  pipeline& operator=(const pipeline&) = delete;

  /// After a `break`, copies are still on their way to memory that the next pipeline will use.
  KILN_DETAIL_INLINE ~pipeline() {
    if (ring_.is_mapped())
      tma_.finish(ring_);
    else
      threads_.finish(ring_);
    syncthreads();
    __kiln_end_pipeline();
  }

  struct sentinel {};
  struct iterator {
    pipeline* owner;

    KILN_DETAIL_INLINE bool operator!=(sentinel /*end*/) const noexcept {
      return owner->ring_.step < owner->ring_.steps;
    }
    KILN_DETAIL_INLINE auto operator*() const noexcept { return owner->enter(); }
    KILN_DETAIL_INLINE void operator++() const noexcept { owner->leave(); }
  };
  KILN_DETAIL_INLINE iterator begin() noexcept { return {this}; }
  KILN_DETAIL_INLINE sentinel end() const noexcept { return {}; }

private:
  KILN_DETAIL_INLINE auto enter() noexcept {
    if (!tma_.has_entered()) [[unlikely]] {
      if (ring_.is_mapped())
        tma_.enter(ring_);
      else
        threads_.enter(ring_);
    }
    return ring_.tiles();
  }

  /// Each side knows whether this concerns it, which saves a branch.
  KILN_DETAIL_INLINE void leave() noexcept {
    threads_.leave(ring_);
    tma_.leave(ring_);
  }

  Ring ring_;
  tma_copies<Ring> tma_;
  thread_copies<Ring> threads_;
};

} // namespace detail::tiling

/// A range with a shared tile of each sequence at each step, until the shortest ends. Up to
/// `Stages` steps are in shared memory or on their way. All threads of the block make the pipeline
/// with the same arguments, and take the same steps.
template <int Stages = 3, class... Matrices, bool... Downwards>
  requires(sizeof...(Matrices) > 0)
KILN_DETAIL_INLINE auto pipeline(const tile_sequence<Matrices, Downwards>&... sequences) noexcept
    KILN_DETAIL_REFUSE_IF("a pipeline has 1 to 8 stages",
                          Stages != detail::tiling::clamp(Stages, 1, detail::tiling::max_stages)) {
  return detail::tiling::pipeline<detail::tiling::ring<
      detail::tiling::clamp(Stages, 1, detail::tiling::max_stages),
      detail::make_sequence<sizeof...(Matrices)>, tile_sequence<Matrices, Downwards>...>>(
      sequences...);
}

} // namespace kiln
