// A pipeline's stages in shared memory, the sequences that feed them, and the step that it is at.
#pragma once

#include <kiln/detail/tile/sequences.hpp>

namespace kiln::detail::tiling {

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
class ring;
template <int Stages, int... Positions, class... Sequences>
class ring<Stages, sequence<Positions...>, Sequences...> {
  static constexpr std::uint32_t stage_bytes = (feed<Sequences>::room + ...);

  members<sequence<Positions...>, feed<Sequences>...> feeds_;
  char* memory_;

public:
  static constexpr int most_stages = Stages;

  KILN_DETAIL_INLINE explicit ring(std::uint32_t offset, const Sequences&... sequences) noexcept
      : feeds_{{{sequences, access::of(sequences).source.tensor_map(),
                 (offset += feed<Sequences>::room) - feed<Sequences>::room}}...},
        memory_(static_cast<char*>(__kiln_begin_pipeline(stage_bytes, Stages))),
        stages(clamp<unsigned>(__kiln_tile_room() / stage_bytes, 1, Stages)) {
    __kiln_use_tiles();
    ((steps = lesser(steps, sequences.size())), ...);
  }

  KILN_DETAIL_INLINE void advance() noexcept {
    ++step;
    const bool wraps = ++stage == stages;
    phase ^= unsigned{wraps};
    stage = wraps ? 0 : stage;
  }

  /// What the loop gets at this step.
  KILN_DETAIL_INLINE auto tiles() const noexcept {
    if constexpr (sizeof...(Sequences) == 1)
      return feed_at<0>().in(memory_of(stage));
    else
      return members<sequence<Positions...>, typename Sequences::value_type...>{
          {feed_at<Positions>().in(memory_of(stage))}...};
  }

  KILN_DETAIL_INLINE bool is_mapped() const noexcept {
    return target::sm() >= 90 && ((feed_at<Positions>().map != nullptr) & ...);
  }
  KILN_DETAIL_INLINE index_t whole_steps() const noexcept {
    index_t least = steps;
    ((least = lesser(least, feed_at<Positions>().whole_steps())), ...);
    return least;
  }

  // Each starts to copy the tiles of step `from` to stage `to`.

  KILN_DETAIL_INLINE void request(index_t from, unsigned to, std::uint32_t full) const noexcept {
    mbarrier::arrive_expecting(full, (feed<Sequences>::bytes + ...));
    (feed_at<Positions>().request(from, memory_of(to), full), ...);
  }
  KILN_DETAIL_INLINE void fill(index_t from, unsigned to) const noexcept {
    (feed_at<Positions>().fill(from, memory_of(to)), ...);
  }
  KILN_DETAIL_INLINE void fill_whole(index_t from, unsigned to) const noexcept {
    (feed_at<Positions>().fill_whole(from, memory_of(to)), ...);
  }

  unsigned stages; ///< as many as the card has room for
  unsigned stage = 0;
  unsigned phase = 0; ///< whether the steps have gone round an odd number of times
  index_t steps = INT64_MAX;
  index_t step = 0;

private:
  template <int Position>
  KILN_DETAIL_INLINE auto feed_at() const noexcept {
    return feeds_.template get<Position>();
  }
  KILN_DETAIL_INLINE char* memory_of(unsigned which) const noexcept {
    return memory_ + which * stage_bytes;
  }
};

} // namespace kiln::detail::tiling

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
