// Starts an algorithm in which each position needs the total of all before it, on either back end.
#pragma once

#include <kiln/detail/algorithm/chain.hpp>
#include <kiln/detail/algorithm/chunks.hpp>

namespace kiln::detail::algorithm {

/// Runs `work`, which has `n` positions, on a GPU as the step `Tiles`. The CPU's total starts as
/// `first`.
template <class Tiles, class T, class Work>
void run_chained(call& here, index_t n, const Work& work, const maybe<T>& first = {}) {
  if (!here.is_on_gpu())
    return algorithm::scan_on_cpu<T>(here, n, work, first);
  const index_t tiles = n > 0 ? algorithm::count_parts(n, Tiles::shape.size()) : 1;
  if (here.reserve(decltype(Tiles::earlier)::room(tiles)))
    here.on_gpu(tiles, Tiles{work, {here, tiles}});
}

} // namespace kiln::detail::algorithm
