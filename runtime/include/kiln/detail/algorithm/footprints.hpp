// Finds the memory behind a range, through the standard library's views. No element is read, and
// no function of the user's is called.
#pragma once

#include <kiln/algorithm/zip.hpp>
#include <kiln/detail/buffer.hpp>

namespace kiln::detail::algorithm {

/// The positions `0`, `step` and so on from an iterator.
struct positions {
  index_t count;
  index_t step = 1;
  /// Where such a range computes its references, they may lead anywhere.
  bool is_written = false;
};

/// Calls `visit(raw_view)` for each array that is found.
template <class Iterator, class Visit>
void for_each_footprint(const Iterator& first, positions used, Visit& visit) {
  if constexpr (requires { first.base(); }) {
    const auto& base = first.base();
    // One that holds more than its base, such as a function, computes its references.
    if (used.is_written && sizeof(Iterator) > sizeof(std::remove_cvref_t<decltype(base)>))
      return;
    const auto step = static_cast<index_t>((first + 1).base() - base);
    used.step *= step;
    // A reverse iterator's base is one past its element.
    for_each_footprint(step < 0 ? base - 1 : base, used, visit);
  }
}

template <class T, class Visit>
void for_each_footprint(T* first, positions used, Visit& visit) {
  const index_t stride = used.step * index_t{sizeof(T)};
  visit(raw_view{first, sizeof(T), 1, &used.count, &stride});
}

template <class T, class Visit>
void for_each_footprint(const strided_iterator<T>& first, positions used, Visit& visit) {
  const index_t stride = reinterpret_cast<index_t>((first + used.step).operator->()) -
                         reinterpret_cast<index_t>(first.operator->());
  visit(raw_view{first.operator->(), sizeof(T), 1, &used.count, &stride});
}

template <class View, class Visit>
void for_each_footprint(const indexed_iterator<flattened<View>>& first, positions used,
                        Visit& visit) {
  // Any part of it counts as the whole. Elements in another order get another rank.
  erased_view<View::rank> whole(first.range->whole);
  if (first.position != 0 || used.step != 1)
    whole.shape[whole.raw.rank++] = 1;
  visit(whole.raw);
}

template <class... Ranges, class Visit>
void for_each_footprint(const indexed_iterator<zip_view<Ranges...>>& first, positions used,
                        Visit& visit) {
  first.range->for_each_range(
      [&](auto& range) { for_each_footprint(range.begin() + first.position, used, visit); });
}

} // namespace kiln::detail::algorithm
