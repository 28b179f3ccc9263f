// A pipeline whose stages all threads fill. They meet before each step, to learn that its tiles
// have come and that the last step's stage is free.
//
// Warps that meet do the same at the same time, so that either shared memory or the tensor cores
// wait. With four stages they therefore drift: a warp that leaves a step only says so, and that its
// part of the step after the next has come. It waits for the others when it enters that one.
#pragma once

#include <kiln/detail/tile/ring.hpp>

namespace kiln::detail::tiling {

template <class Ring>
class thread_copies {
public:
  KILN_DETAIL_INLINE void start(const Ring& ring) noexcept {
    if (is_ampere())
      whole_steps_ = pinned(ring.whole_steps());
    if (drifts(ring)) {
      signals_ = stage_signals::of_first_stage();
      if (rank_in_block() < 2)
        mbarrier::initialize(signals_[rank_in_block()].empty(), block_threads());
      syncthreads(); // other threads may have written what is to be copied
    }
  }

  /// The threads copy at one place in the code, since that code is long.
  KILN_DETAIL_INLINE void enter(const Ring& ring) noexcept {
    const bool is_on_its_way = filled_ != 0;
    if (!drifts(ring)) {
      if (is_on_its_way)
        finish_fills<stages_less(2)>(filled_ - 1);
      syncthreads();
    } else if (ring.step >= 2) {
      const auto step = static_cast<unsigned>(ring.step - 2);
      mbarrier::wait(signals_[step % 2].empty(), step / 2 % 2);
    }
    const unsigned usable = ring.stages - unsigned{drifts(ring)};
    if (is_ampere() && is_on_its_way && filled_ + 1 == usable && ring.step + filled_ < whole_steps_)
        [[likely]] {
      ring.fill_whole(ring.step + filled_, next_stage(ring));
      group_fills();
      ++filled_;
      return;
    }
    KILN_DETAIL_NO_UNROLL
    for (; filled_ < usable; ++filled_) {
      if (ring.step + filled_ < ring.steps)
        ring.fill(ring.step + filled_, next_stage(ring));
      group_fills();
    }
    if (!is_on_its_way) {
      finish_fills<stages_less(1)>(usable - (drifts(ring) ? 2 : 1));
      syncthreads();
    }
  }

  /// Does nothing in a pipeline that has TMA.
  KILN_DETAIL_INLINE void leave(const Ring& ring) noexcept {
    filled_ -= unsigned{filled_ != 0};
    if (drifts(ring)) {
      finish_fills<stages_less(4)>(ring.stages - 4);
      // Racecheck does not see it if one lane arrives for its warp.
      mbarrier::arrive(signals_[static_cast<unsigned>(ring.step) % 2].empty());
    }
  }

  KILN_DETAIL_INLINE void finish(const Ring& ring) const noexcept {
    finish_fills<0>(0);
    if (drifts(ring)) {
      syncthreads();
      if (rank_in_block() < 2)
        mbarrier::invalidate(signals_[rank_in_block()].empty());
    }
  }

private:
  /// Later GPUs seldom come here, and are spared the registers that the quick ways hold.
  KILN_DETAIL_INLINE static bool is_ampere() noexcept {
    return target::sm() >= 80 && target::sm() < 90;
  }
  KILN_DETAIL_INLINE static bool drifts(const Ring& ring) noexcept {
    return Ring::most_stages >= 4 && is_ampere() && ring.stages >= 4;
  }
  static constexpr int stages_less(int count) noexcept {
    return Ring::most_stages > count ? Ring::most_stages - count : 0;
  }
  KILN_DETAIL_INLINE unsigned next_stage(const Ring& ring) const noexcept {
    const unsigned ahead = ring.stage + filled_;
    return ahead < ring.stages ? ahead : ahead - ring.stages;
  }

  stage_signals signals_ = {};
  index_t whole_steps_ = 0; ///< the first steps, whose tiles are aligned and wholly inside
  unsigned filled_ = 0;     ///< the steps, from this one on, whose copies have started
};

} // namespace kiln::detail::tiling
