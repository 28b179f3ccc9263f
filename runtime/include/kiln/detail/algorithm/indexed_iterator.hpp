// Walks a range that has `operator[]`.
#pragma once

#include <kiln/dims.hpp>

#include <iterator>

namespace kiln::detail::algorithm {

template <class Range>
struct indexed_iterator {
  using reference = decltype(std::declval<const Range&>()[0]);
  /// In C++20, a tuple of references has no reference in common with a tuple of values.
  using value_type = std::remove_cvref_t<reference>;
  using difference_type = index_t;
  using iterator_concept = std::random_access_iterator_tag;

  reference operator*() const { return (*range)[position]; }
  reference operator[](index_t count) const { return (*range)[position + count]; }

  indexed_iterator& operator+=(index_t count) noexcept {
    position += count;
    return *this;
  }
  indexed_iterator& operator-=(index_t count) noexcept { return *this += -count; }
  indexed_iterator& operator++() noexcept { return *this += 1; }
  indexed_iterator& operator--() noexcept { return *this -= 1; }
  indexed_iterator operator++(int) noexcept { return ++*this - 1; }
  indexed_iterator operator--(int) noexcept { return --*this + 1; }

  friend indexed_iterator operator+(indexed_iterator at, index_t count) noexcept {
    return at += count;
  }
  friend indexed_iterator operator+(index_t count, indexed_iterator at) noexcept {
    return at += count;
  }
  friend indexed_iterator operator-(indexed_iterator at, index_t count) noexcept {
    return at -= count;
  }
  friend index_t operator-(indexed_iterator a, indexed_iterator b) noexcept {
    return a.position - b.position;
  }
  friend bool operator==(indexed_iterator a, indexed_iterator b) noexcept { return a - b == 0; }
  friend auto operator<=>(indexed_iterator a, indexed_iterator b) noexcept {
    return a.position <=> b.position;
  }

  const Range* range = nullptr;
  index_t position = 0;
};

} // namespace kiln::detail::algorithm
