// The CPU's counterpart of chain.hpp: the total of each chunk, a scan of those, and a second pass.
// The chunks do not depend on the number of cores, and so neither does the result.
#pragma once

#include <kiln/detail/algorithm/call.hpp>
#include <kiln/detail/algorithm/tiles.hpp>

namespace kiln::detail::algorithm {

constexpr index_t count_chunks(index_t n) noexcept {
  return n > 0 ? algorithm::count_parts(n, cpu_policy::chunk) : 1;
}

/// How many chunks of `n` elements get a table of `size` counts each.
inline index_t count_tables(index_t n, index_t size) noexcept {
  return algorithm::at_most(n / (size > cpu_policy::chunk ? size : cpu_policy::chunk) + 1,
                            cpu_policy::most_tables);
}

/// `Work` has `total(begin, end)`, `op(a, b)` for two of those, and `finish(begin, end, before)`.
template <class Work, class T>
struct scan_chunks {
  enum class phase : std::uint8_t { totals, prefixes, results };

  void operator()(index_t chunk) {
    // The first chunk needs no total before it, so it is finished along with the totals.
    chunk += now == phase::results ? 1 : 0;
    const index_t begin = chunk * cpu_policy::chunk,
                  end = algorithm::at_most(begin + cpu_policy::chunk, n);
    if (now == phase::prefixes) {
      maybe<T> before = first;
      for (index_t each = 0; each + 1 < algorithm::count_chunks(n); ++each)
        before.set(totals[each] = before.then(totals[each], work.op));
      return;
    }
    if (now == phase::totals && end < n)
      totals[chunk] = work.total(begin, end);
    if (now == phase::results || chunk == 0) {
      maybe<T> before = first;
      if (chunk > 0)
        before.set(totals[chunk - 1]);
      work.finish(begin, end, before);
    }
  }

  Work work;
  maybe<T> first;
  index_t n;
  T* totals;
  phase now = phase::totals;
};

template <class T, class Work>
void scan_on_cpu(call& here, index_t n, const Work& work, const maybe<T>& first = {}) {
  using step_type = scan_chunks<Work, T>;
  const index_t others = algorithm::count_chunks(n) - 1;
  if (!here.reserve(call::room_for<T>(others)))
    return;
  step_type step = {work, first, n, here.take<T>(others)};
  here.on_cpu(others > 0 ? others : 1, step);
  if (others == 0)
    return;
  step.now = step_type::phase::prefixes;
  here.on_cpu(1, step);
  step.now = step_type::phase::results;
  here.on_cpu(others, step);
}

} // namespace kiln::detail::algorithm
