// Binary search.
#pragma once

#include <kiln/detail/config.hpp>

namespace kiln::detail::algorithm {

/// The first index of [begin, end) at which `holds` does not, or `end`. Whatever that answers, the
/// search ends, and stays inside.
template <class Index, class Holds>
KILN_DETAIL_INLINE Index first_failing(Index begin, Index end, Holds holds) {
  KILN_DETAIL_NO_UNROLL
  while (begin < end) {
    const Index middle = begin + ((end - begin) >> 1);
    const bool is_later = holds(middle);
    begin = is_later ? middle + 1 : begin;
    end = is_later ? end : middle;
  }
  return begin;
}

} // namespace kiln::detail::algorithm
