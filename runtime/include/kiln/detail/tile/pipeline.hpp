// The loop that copies tiles to shared memory some steps before they are used.
//
// The stages are a ring. If the launch could describe every source to the tensor memory
// accelerator, that does the copies and warps never meet: each waits until its stage is full, and
// the last to leave a stage has it filled again. Otherwise all threads copy, and meet once a step.
#pragma once

#include <kiln/detail/mbarrier.hpp>
#include <kiln/detail/tile/sequences.hpp>

namespace kiln {
namespace detail::tiling {

inline constexpr int max_stages = 8;

struct stage_signals {
  std::uint64_t full;  ///< a barrier for the copies
  std::uint64_t empty; ///< a barrier for the warps, which orders their reads before the next copies
  std::uint32_t warps_out;
};

KILN_DETAIL_INLINE stage_signals* pipeline_signals() noexcept {
  KILN_DETAIL_SHARED static stage_signals signals[max_stages];
  return signals;
}

template <int Position, class T>
struct member {
  T value;
};

/// What a structured binding takes apart.
template <class Positions, class... Types>
struct members;
template <int... Positions, class... Types>
struct members<sequence<Positions...>, Types...> : member<Positions, Types>... {
  template <std::size_t Position>
  KILN_DETAIL_INLINE auto get() const noexcept {
    return pick<static_cast<int>(Position)>(*this);
  }

private:
  template <int Position, class T>
  KILN_DETAIL_INLINE static T pick(const member<Position, T>& one) noexcept {
    return one.value;
  }
};

/// A sequence, and its place in each stage.
template <class Sequence>
struct feed {
  using shared = typename Sequence::value_type;
  using element = typename shared::value_type;
  static constexpr std::uint32_t bytes = sizeof(element) * shared::row_count * shared::column_count;
  static constexpr std::uint32_t room =
      shared_bytes<element, shared::row_count, shared::column_count>;

  Sequence tiles;
  const void* map;
  std::uint32_t offset;

  KILN_DETAIL_INLINE shared in(char* stage) const noexcept {
    return access::make<shared>(static_cast<void*>(stage + offset));
  }
  KILN_DETAIL_INLINE void request(index_t step, char* stage, std::uint32_t barrier) const noexcept {
    const auto& run = access::of(tiles);
    run.source.request(map, run.corner_of(step), shared_address(stage) + offset, barrier);
  }
  KILN_DETAIL_INLINE void fill(index_t step, char* stage) const noexcept {
    const auto& run = access::of(tiles);
    start_fill(in(stage), run.source.matrix(), run.corner_of(step));
  }
};

template <int Stages, class Positions, class... Sequences>
class pipeline;
template <int Stages, int... Positions, class... Sequences>
class pipeline<Stages, sequence<Positions...>, Sequences...> {
  static constexpr std::uint32_t stage_bytes = (feed<Sequences>::room + ...);

public:
  KILN_DETAIL_INLINE explicit pipeline(const Sequences&... sequences) noexcept
      : pipeline(0, sequences...) {}
  pipeline(const pipeline&) = delete;
  pipeline& operator=(const pipeline&) = delete;

  /// After a `break`, copies are still on their way to memory that the next pipeline will use.
  KILN_DETAIL_INLINE ~pipeline() {
    if (!is_mapped())
      finish_fills<0>(0);
    syncthreads();
    if (is_mapped() && is_leader()) {
      KILN_DETAIL_NO_UNROLL
      for (unsigned ahead = 0; ahead < stages_ && step_ < steps_; ++ahead, advance())
        mbarrier::wait(shared_address(&pipeline_signals()[stage_].full), phase_);
      KILN_DETAIL_NO_UNROLL
      for (unsigned stage = 0; stage < stages_; ++stage) {
        mbarrier::invalidate(shared_address(&pipeline_signals()[stage].full));
        mbarrier::invalidate(shared_address(&pipeline_signals()[stage].empty));
      }
    }
    if (is_mapped())
      syncthreads();
    __kiln_end_pipeline();
  }

  struct sentinel {};
  struct iterator {
    pipeline* owner;

    KILN_DETAIL_INLINE bool operator!=(sentinel /*end*/) const noexcept {
      return owner->step_ < owner->steps_;
    }
    KILN_DETAIL_INLINE auto operator*() const noexcept { return owner->enter(); }
    KILN_DETAIL_INLINE void operator++() const noexcept { owner->leave(); }
  };
  KILN_DETAIL_INLINE iterator begin() noexcept { return {this}; }
  KILN_DETAIL_INLINE sentinel end() const noexcept { return {}; }

private:
  KILN_DETAIL_INLINE pipeline(std::uint32_t offset, const Sequences&... sequences) noexcept
      : feeds_{{{sequences, access::of(sequences).source.tensor_map(),
                 (offset += feed<Sequences>::room) - feed<Sequences>::room}}...},
        memory_(static_cast<char*>(__kiln_begin_pipeline(stage_bytes, Stages))),
        stages_(clamp<unsigned>(__kiln_tile_room() / stage_bytes, 1, Stages)) {
    __kiln_use_tiles();
    ((steps_ = sequences.size() < steps_ ? sequences.size() : steps_), ...);
    if (is_mapped())
      start_requests();
  }

  template <int Position>
  KILN_DETAIL_INLINE auto feed_at() const noexcept {
    return feeds_.template get<Position>();
  }
  KILN_DETAIL_INLINE char* memory_of(unsigned stage) const noexcept {
    return memory_ + stage * stage_bytes;
  }
  KILN_DETAIL_INLINE bool is_mapped() const noexcept {
    return target::sm() >= 90 && ((feed_at<Positions>().map != nullptr) & ...);
  }
  KILN_DETAIL_INLINE static bool is_leader() noexcept {
    return rank_in_block() < warp_size && mbarrier::elect();
  }

  KILN_DETAIL_INLINE void start_requests() noexcept {
    syncthreads(); // other threads may have written what is to be copied
    if (is_leader()) {
      KILN_DETAIL_NO_UNROLL
      for (unsigned stage = 0; stage < stages_; ++stage) {
        stage_signals& signals = pipeline_signals()[stage];
        mbarrier::initialize(shared_address(&signals.full), 1);
        mbarrier::initialize(shared_address(&signals.empty), block_threads() / warp_size);
        signals.warps_out = 0;
      }
      mbarrier::publish_to_copies();
      KILN_DETAIL_NO_UNROLL
      for (unsigned stage = 0; stage < stages_ && stage < steps_; ++stage)
        request(stage, stage);
    }
    syncthreads();
  }

  KILN_DETAIL_INLINE void request(index_t step, unsigned stage) const noexcept {
    const std::uint32_t full = shared_address(&pipeline_signals()[stage].full);
    mbarrier::arrive_expecting(full, (feed<Sequences>::bytes + ...));
    (feed_at<Positions>().request(step, memory_of(stage), full), ...);
  }

  /// The threads copy at one place in the code, since that code is long.
  KILN_DETAIL_INLINE void fill_ahead() noexcept {
    const bool is_on_its_way = filled_ > step_;
    if (is_on_its_way)
      finish_fills<(Stages > 1 ? Stages - 2 : 0)>(static_cast<unsigned>(filled_ - step_ - 1));
    syncthreads();
    KILN_DETAIL_NO_UNROLL
    for (; filled_ < step_ + stages_; ++filled_) {
      const unsigned ahead = stage_ + static_cast<unsigned>(filled_ - step_);
      char* const stage = memory_of(ahead < stages_ ? ahead : ahead - stages_);
      if (filled_ < steps_)
        (feed_at<Positions>().fill(filled_, stage), ...);
      group_fills();
    }
    if (!is_on_its_way) {
      finish_fills<Stages - 1>(stages_ - 1);
      syncthreads();
    }
  }

  KILN_DETAIL_INLINE auto enter() noexcept {
    if (is_mapped()) [[likely]]
      mbarrier::wait(shared_address(&pipeline_signals()[stage_].full), phase_);
    else
      fill_ahead();
    char* const stage = memory_of(stage_);
    if constexpr (sizeof...(Sequences) == 1)
      return feed_at<0>().in(stage);
    else
      return members<sequence<Positions...>, typename Sequences::value_type...>{
          {feed_at<Positions>().in(stage)}...};
  }

  KILN_DETAIL_INLINE void leave() noexcept {
    if (is_mapped() && step_ + stages_ < steps_) [[likely]] {
      syncwarp();
      if (mbarrier::elect()) {
        stage_signals& signals = pipeline_signals()[stage_];
        mbarrier::arrive(shared_address(&signals.empty));
        const unsigned last = block_threads() / warp_size - 1;
        if (mbarrier::count_round(shared_address(&signals.warps_out), last) == last) {
          mbarrier::wait(shared_address(&signals.empty), phase_);
          request(step_ + stages_, stage_);
        }
      }
      syncwarp();
    }
    advance();
  }

  KILN_DETAIL_INLINE void advance() noexcept {
    ++step_;
    const bool wraps = ++stage_ == stages_;
    phase_ ^= unsigned{wraps};
    stage_ = wraps ? 0 : stage_;
  }

  members<sequence<Positions...>, feed<Sequences>...> feeds_;
  char* memory_;
  unsigned stages_;
  unsigned stage_ = 0;
  unsigned phase_ = 0;
  index_t steps_ = INT64_MAX;
  index_t step_ = 0;
  index_t filled_ = 0; ///< the steps whose copies the threads have started
};

} // namespace detail::tiling

/// A range with a shared tile of each sequence at each step, until the shortest ends. Up to
/// `Stages` steps are in shared memory or on their way. All threads of the block make the pipeline
/// with the same arguments, and take the same steps.
template <int Stages = 3, class... Matrices, bool... Downwards>
KILN_DETAIL_INLINE auto pipeline(const tile_sequence<Matrices, Downwards>&... sequences) noexcept
    KILN_DETAIL_REFUSE_IF("a pipeline has 1 to 8 stages",
                          Stages<1 || Stages> detail::tiling::max_stages) {
  return detail::tiling::pipeline<detail::tiling::clamp(Stages, 1, detail::tiling::max_stages),
                                  detail::make_sequence<sizeof...(Matrices)>,
                                  tile_sequence<Matrices, Downwards>...>(sequences...);
}

} // namespace kiln

template <class Positions, class... Types>
struct std::tuple_size<kiln::detail::tiling::members<Positions, Types...>>
    : std::integral_constant<std::size_t, sizeof...(Types)> {};

template <std::size_t Position, class Positions, class... Types>
struct std::tuple_element<Position, kiln::detail::tiling::members<Positions, Types...>> {
  using type = decltype(std::declval<kiln::detail::tiling::members<Positions, Types...>>()
                            .template get<Position>());
};
