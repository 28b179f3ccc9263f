// A pipeline whose stages the tensor memory accelerator fills. Warps never meet: each waits until
// its stage is full, and the last to leave a stage has it filled again.
#pragma once

#include <kiln/detail/tile/ring.hpp>

namespace kiln::detail::tiling {

template <class Ring>
class tma_copies {
public:
  KILN_DETAIL_INLINE void start(const Ring& ring) noexcept {
    signals_ = stage_signals::of_first_stage();
    refills_ = ring.steps - ring.stages;
    syncthreads(); // other threads may have written what is to be copied
    if (is_leader()) {
      KILN_DETAIL_NO_UNROLL
      for (unsigned stage = 0; stage < ring.stages; ++stage) {
        mbarrier::initialize(signals_[stage].full(), 1);
        mbarrier::initialize(signals_[stage].empty(), block_threads() / warp_size);
        mbarrier::clear_count(signals_[stage].warps_out());
      }
      mbarrier::publish_to_copies();
      KILN_DETAIL_NO_UNROLL
      for (unsigned stage = 0; stage < ring.stages && stage < ring.steps; ++stage)
        ring.request(stage, stage, signals_[stage].full());
    }
    syncthreads();
  }

  /// Whether `leave` has seen that this step's tiles have come.
  KILN_DETAIL_INLINE bool has_entered() noexcept {
    const bool was_full = is_full_;
    is_full_ = false;
    return target::sm() >= 90 && was_full;
  }

  KILN_DETAIL_INLINE void enter(const Ring& ring) const noexcept {
    mbarrier::wait(signals_[ring.stage].full(), ring.phase);
  }

  /// Advances the ring, and does no more unless `start` was called. A warpgroup computes nothing
  /// until it has entered the next step, so it asks for that now, and waits for two answers at
  /// once.
  KILN_DETAIL_INLINE void leave(Ring& ring) noexcept {
    const index_t step = ring.step;
    const unsigned stage = ring.stage, phase = ring.phase;
    ring.advance();
    if (target::sm() >= 90 && step < refills_) [[likely]] {
      const unsigned last = block_threads() / warp_size - 1;
      syncwarp();
      is_full_ = mbarrier::is_complete(signals_[ring.stage].full(), ring.phase);
      if (mbarrier::elect()) {
        mbarrier::arrive(signals_[stage].empty());
        if (mbarrier::count_round(signals_[stage].warps_out(), last) == last) {
          mbarrier::wait(signals_[stage].empty(), phase);
          ring.request(step + ring.stages, stage, signals_[stage].full());
        }
      }
      syncwarp();
    }
  }

  KILN_DETAIL_INLINE void finish(Ring& ring) const noexcept {
    syncthreads();
    if (is_leader()) {
      KILN_DETAIL_NO_UNROLL
      for (unsigned ahead = 0; ahead < ring.stages && ring.step < ring.steps; ++ahead) {
        enter(ring);
        ring.advance();
      }
      KILN_DETAIL_NO_UNROLL
      for (unsigned stage = 0; stage < ring.stages; ++stage) {
        mbarrier::invalidate(signals_[stage].full());
        mbarrier::invalidate(signals_[stage].empty());
      }
    }
  }

private:
  KILN_DETAIL_INLINE static bool is_leader() noexcept {
    return rank_in_block() < warp_size && mbarrier::elect();
  }

  stage_signals signals_ = {};
  index_t refills_ = 0; ///< the steps after which a stage is filled again
  bool is_full_ = false;
};

} // namespace kiln::detail::tiling
