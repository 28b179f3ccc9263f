// Kiln's form of each case.
#include "cases.hpp"

#include <kiln/algorithm.hpp>

#include <ranges>

namespace bench {

template <class T = unsigned>
static kiln::view<T, 1, kiln::c_order> elements(void* data, std::int64_t n) {
  return {static_cast<T*>(data), n};
}

void run_kiln(algorithm which, const operands& on) {
  const std::int64_t n = on.n;
  const auto in = elements(on.in, n), other_in = elements(on.other_in, n);
  const auto out = elements(on.out, n), other_out = elements(on.other_out, n);
  const auto count = elements<std::int64_t>(on.count, 1);
  const kiln::workspace where =
      on.scratch ? kiln::workspace(
                       elements<std::byte>(on.scratch, static_cast<std::int64_t>(on.scratch_bytes)))
                 : kiln::workspace();
  switch (which) {
  case algorithm::sum_32:
    return kiln::inclusive_scan(in, out, {}, where);
  case algorithm::functor_32:
    return kiln::inclusive_scan(in, out, larger(), where);
  case algorithm::sum_64:
    return kiln::inclusive_scan(elements<std::uint64_t>(on.in, n),
                                elements<std::uint64_t>(on.out, n), {}, where);
  case algorithm::sum_float:
    return kiln::inclusive_scan(elements<float>(on.in, n), elements<float>(on.out, n), {}, where);
  case algorithm::sum_of_squares:
    return kiln::inclusive_scan(in | std::views::transform(square()), out, {}, where);
  case algorithm::select_half:
    return kiln::copy_if_into(count, in, out, is_odd(), where);
  case algorithm::unique:
    return kiln::unique_copy_into(count, in, out, where);
  case algorithm::reduce_by_key:
    return kiln::reduce_by_key_into(count, in, other_in, out, other_out, {}, where);
  case algorithm::segmented_sum:
    return kiln::segmented_reduce(in, elements(on.other_in, n / segment_length + 1),
                                  elements(on.out, n / segment_length), 0, {}, where);
  case algorithm::histogram:
    return kiln::histogram(elements<unsigned char>(on.in, n), elements(on.out, histogram_bins),
                           where);
  case algorithm::radix_32:
    return kiln::sort(out, {}, where);
  case algorithm::radix_pairs:
    return kiln::sort_by_key(out, other_out, {}, where);
  case algorithm::radix_64:
    return kiln::sort(elements<std::uint64_t>(on.out, n), {}, where);
  case algorithm::merge_sort:
    return kiln::sort(out, is_less(), where);
  }
}

} // namespace bench
