// Outputs that may be absent, or whose length only the kernels find out.
#pragma once

#include <kiln/detail/algorithm/call.hpp>
#include <kiln/detail/algorithm/tiles.hpp>

namespace kiln::detail::algorithm {

/// In place of an output.
struct nowhere {};

/// An output, of which only the first `room` elements are written. With no room, a kernel counts.
template <class Range>
struct bounded {
  template <class T>
  KILN_DETAIL_INLINE void put([[maybe_unused]] index_t position, [[maybe_unused]] const T& value) {
    if constexpr (!std::is_same_v<Range, nowhere>)
      if (static_cast<std::uint64_t>(position) < static_cast<std::uint64_t>(room))
        algorithm::store(range, position, value);
  }

  /// A warp's positions, which are near `first`, so that 32 bits do to test them.
  struct window {
    template <class T>
    KILN_DETAIL_INLINE void put([[maybe_unused]] int rank, [[maybe_unused]] const T& value) {
      if constexpr (!std::is_same_v<Range, nowhere>)
        if (rank < room)
          algorithm::store(range, first + static_cast<unsigned>(rank), value);
    }

    Range& range;
    index_t first;
    int room;
  };
  KILN_DETAIL_INLINE window from(index_t first) {
    return {range, first, first < 0 ? 0 : filled(room - first, 1 << 20)};
  }

  Range range;
  index_t room;
};

/// How many of at most `n` results go to `out`. It may be shorter only if the call waits for their
/// count, since nothing else could refuse it.
template <class Count, class Range>
index_t room_in(Range& out, index_t n) {
  return std::is_same_v<Count, nowhere> ? algorithm::at_most(algorithm::length(out), n) : n;
}

/// Outputs that may be too short cost a first run that only counts. `run(count, writes)` starts the
/// kernels, and `check(count)` refuses outputs that lack room for so many.
template <class Run, class Check>
index_t count_and_wait(const call& here, bool may_lack_room, Run run, Check check) {
  if (may_lack_room && !here.is_measured())
    check(here.wait_for(index_t{0}, [&](flat_view<index_t> count) { run(count, false); }));
  return here.wait_for(index_t{0}, [&](flat_view<index_t> count) { run(count, true); });
}

} // namespace kiln::detail::algorithm
