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

/// The shared addresses of what a stage's warps and copies tell each other.
struct stage_signals {
  static constexpr std::uint32_t bytes = 32;

  std::uint32_t start;

  KILN_DETAIL_INLINE static stage_signals of_first_stage() noexcept {
    KILN_DETAIL_SHARED static std::uint64_t memory[max_stages * bytes / 8];
    // Without the shuffle, `ptxas` would read a slow special register for each use.
    return {shfl_sync(full_mask, shared_address(memory), 0)};
  }
  KILN_DETAIL_INLINE stage_signals operator[](unsigned stage) const noexcept {
    return {start + stage * bytes};
  }

  /// A barrier for the copies.
  KILN_DETAIL_INLINE std::uint32_t full() const noexcept { return start; }
  /// A barrier for the warps, which orders their reads before the next copies.
  KILN_DETAIL_INLINE std::uint32_t empty() const noexcept { return start + 8; }
  /// A word that counts those warps, to find the last.
  KILN_DETAIL_INLINE std::uint32_t warps_out() const noexcept { return start + 16; }
};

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

  /// How many of the first steps can take `fill_whole`.
  KILN_DETAIL_INLINE index_t whole_steps() const noexcept {
    return whole::fits(first_window()) ? access::of(tiles).whole_steps() : 0;
  }
  KILN_DETAIL_INLINE void fill_whole(index_t step, char* stage) const noexcept {
    whole::start(panels_of(in(stage)), first_window(),
                 static_cast<std::uint64_t>(step) * access::of(tiles).byte_step());
  }

private:
  using whole = whole_fill<element, shared::row_count, shared::column_count>;

  KILN_DETAIL_INLINE auto first_window() const noexcept {
    const auto& run = access::of(tiles);
    return window<const element, shared::row_count, shared::column_count>(run.source.matrix(),
                                                                          run.corner);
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
        mbarrier::wait(signals_[stage_].full(), phase_);
      KILN_DETAIL_NO_UNROLL
      for (unsigned stage = 0; stage < stages_; ++stage) {
        mbarrier::invalidate(signals_[stage].full());
        mbarrier::invalidate(signals_[stage].empty());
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
    ((steps_ = lesser(steps_, sequences.size())), ...);
    // Hopper's threads seldom copy, so it is spared the registers that the short way holds.
    if (target::sm() >= 80 && target::sm() < 90 && stages_ > 1) {
      whole_steps_ = steps_;
      ((whole_steps_ = lesser(whole_steps_, feed_at<Positions>().whole_steps())), ...);
      whole_steps_ = pinned(whole_steps_);
    }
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
    signals_ = stage_signals::of_first_stage();
    refills_ = steps_ - stages_;
    syncthreads(); // other threads may have written what is to be copied
    if (is_leader()) {
      KILN_DETAIL_NO_UNROLL
      for (unsigned stage = 0; stage < stages_; ++stage) {
        const stage_signals signals = signals_[stage];
        mbarrier::initialize(signals.full(), 1);
        mbarrier::initialize(signals.empty(), block_threads() / warp_size);
        mbarrier::clear_count(signals.warps_out());
      }
      mbarrier::publish_to_copies();
      KILN_DETAIL_NO_UNROLL
      for (unsigned stage = 0; stage < stages_ && stage < steps_; ++stage)
        request(stage, stage);
    }
    syncthreads();
  }

  KILN_DETAIL_INLINE void request(index_t step, unsigned stage) const noexcept {
    const std::uint32_t full = signals_[stage].full();
    mbarrier::arrive_expecting(full, (feed<Sequences>::bytes + ...));
    (feed_at<Positions>().request(step, memory_of(stage), full), ...);
  }

  /// The threads copy at one place in the code, since that code is long.
  KILN_DETAIL_INLINE void fill_ahead() noexcept {
    const bool is_on_its_way = filled_ != 0;
    if (is_on_its_way)
      finish_fills<(Stages > 1 ? Stages - 2 : 0)>(filled_ - 1);
    syncthreads();
    KILN_DETAIL_NO_UNROLL
    for (; filled_ < stages_; ++filled_) {
      const unsigned ahead = stage_ + filled_;
      char* const stage = memory_of(ahead < stages_ ? ahead : ahead - stages_);
      if (step_ + filled_ < steps_)
        (feed_at<Positions>().fill(step_ + filled_, stage), ...);
      group_fills();
    }
    if (!is_on_its_way) {
      finish_fills<Stages - 1>(stages_ - 1);
      syncthreads();
    }
  }

  /// What `fill_ahead` comes to in the middle of an aligned matrix. If the copies have time, every
  /// other warpgroup starts them after its step, so that one computes while the other copies.
  KILN_DETAIL_INLINE void enter_whole() noexcept {
    finish_fills<(Stages > 1 ? Stages - 2 : 0)>(stages_ - 2);
    syncthreads();
    fills_late_ = stages_ > 2 && warpgroup() % 2 != 0;
    if (!fills_late_)
      fill_whole();
  }
  KILN_DETAIL_INLINE void fill_whole() noexcept {
    char* const stage = memory_of((stage_ == 0 ? stages_ : stage_) - 1);
    (feed_at<Positions>().fill_whole(step_ + filled_, stage), ...);
    group_fills();
    ++filled_;
    fills_late_ = false;
  }

  KILN_DETAIL_INLINE auto enter() noexcept {
    if (target::sm() >= 90 && is_full_) [[likely]]
      is_full_ = false;
    else if (is_mapped())
      mbarrier::wait(signals_[stage_].full(), phase_);
    else if (target::sm() < 90 && filled_ + 1 == stages_ && step_ + filled_ < whole_steps_)
      enter_whole();
    else
      fill_ahead();
    char* const stage = memory_of(stage_);
    if constexpr (sizeof...(Sequences) == 1)
      return feed_at<0>().in(stage);
    else
      return members<sequence<Positions...>, typename Sequences::value_type...>{
          {feed_at<Positions>().in(stage)}...};
  }

  /// A warpgroup computes nothing from here until it has entered the next step. So it asks for that
  /// step now, and waits for both answers at once.
  KILN_DETAIL_INLINE void leave() noexcept {
    if (target::sm() < 90 && fills_late_)
      fill_whole();
    const index_t step = step_;
    const unsigned stage = stage_, phase = phase_;
    advance();
    if (target::sm() >= 90 && step < refills_) [[likely]] {
      const unsigned last = block_threads() / warp_size - 1;
      syncwarp();
      is_full_ = mbarrier::is_complete(signals_[stage_].full(), phase_);
      if (mbarrier::elect()) {
        mbarrier::arrive(signals_[stage].empty());
        if (mbarrier::count_round(signals_[stage].warps_out(), last) == last) {
          mbarrier::wait(signals_[stage].empty(), phase);
          request(step + stages_, stage);
        }
      }
      syncwarp();
    }
  }

  KILN_DETAIL_INLINE void advance() noexcept {
    ++step_;
    filled_ -= unsigned{filled_ != 0};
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

  // If the accelerator copies:
  stage_signals signals_ = {};
  index_t refills_ = 0;  ///< the steps after which it fills their stage again
  bool is_full_ = false; ///< this step's tiles are known to have come

  // If the threads copy:
  index_t whole_steps_ = 0;
  unsigned filled_ = 0; ///< the steps, from this one on, whose copies they have started
  bool fills_late_ = false;
};

} // namespace detail::tiling

/// A range with a shared tile of each sequence at each step, until the shortest ends. Up to
/// `Stages` steps are in shared memory or on their way. All threads of the block make the pipeline
/// with the same arguments, and take the same steps.
template <int Stages = 3, class... Matrices, bool... Downwards>
  requires(sizeof...(Matrices) > 0)
KILN_DETAIL_INLINE auto pipeline(const tile_sequence<Matrices, Downwards>&... sequences) noexcept
    KILN_DETAIL_REFUSE_IF("a pipeline has 1 to 8 stages",
                          Stages<1 || Stages> detail::tiling::max_stages) {
  return detail::tiling::pipeline<detail::tiling::clamp(Stages, 1, detail::tiling::max_stages),
                                  detail::make_sequence<sizeof...(Matrices)>,
                                  tile_sequence<Matrices, Downwards>...>(sequences...);
}

} // namespace kiln

// NOLINTBEGIN(bugprone-std-namespace-modification): structured bindings ask for these
template <class Positions, class... Types>
struct std::tuple_size<kiln::detail::tiling::members<Positions, Types...>>
    : std::integral_constant<std::size_t, sizeof...(Types)> {};

template <std::size_t Position, class Positions, class... Types>
struct std::tuple_element<Position, kiln::detail::tiling::members<Positions, Types...>> {
  using type = decltype(std::declval<kiln::detail::tiling::members<Positions, Types...>>()
                            .template get<Position>());
};
// NOLINTEND(bugprone-std-namespace-modification)
