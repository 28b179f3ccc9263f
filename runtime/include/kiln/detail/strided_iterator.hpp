// Walks a view of rank 1. It counts elements, since a stride may be zero.
#pragma once

#include <kiln/dims.hpp>

#include <type_traits>

namespace kiln::detail {

template <class T>
KILN_DETAIL_INLINE T* advance_bytes(T* pointer, index_t bytes) noexcept {
  return reinterpret_cast<T*>(const_cast<char*>(reinterpret_cast<const volatile char*>(pointer)) +
                              bytes);
}

/// The standard library finds its category from its operations, so this needs no <iterator>.
template <class T>
class strided_iterator {
public:
  using value_type = std::remove_cv_t<T>;
  using difference_type = index_t;

  strided_iterator() = default;
  strided_iterator(T* first, index_t byte_stride, index_t position) noexcept
      : first_(first), byte_stride_(byte_stride), position_(position) {}

  T& operator*() const noexcept { return (*this)[0]; }
  T* operator->() const noexcept { return detail::advance_bytes(first_, position_ * byte_stride_); }
  T& operator[](index_t count) const noexcept { return *(*this + count).operator->(); }

  strided_iterator& operator+=(index_t count) noexcept {
    position_ += count;
    return *this;
  }
  strided_iterator& operator-=(index_t count) noexcept { return *this += -count; }
  strided_iterator& operator++() noexcept { return *this += 1; }
  strided_iterator& operator--() noexcept { return *this -= 1; }
  strided_iterator operator++(int) noexcept { return ++*this - 1; }
  strided_iterator operator--(int) noexcept { return --*this + 1; }

  friend strided_iterator operator+(strided_iterator at, index_t count) noexcept {
    return at += count;
  }
  friend strided_iterator operator+(index_t count, strided_iterator at) noexcept {
    return at += count;
  }
  friend strided_iterator operator-(strided_iterator at, index_t count) noexcept {
    return at -= count;
  }
  friend index_t operator-(strided_iterator a, strided_iterator b) noexcept {
    return a.position_ - b.position_;
  }

  friend bool operator==(strided_iterator a, strided_iterator b) noexcept { return a - b == 0; }
  friend bool operator<(strided_iterator a, strided_iterator b) noexcept {
    return a.position_ < b.position_;
  }
  friend bool operator>(strided_iterator a, strided_iterator b) noexcept { return b < a; }
  friend bool operator<=(strided_iterator a, strided_iterator b) noexcept { return !(b < a); }
  friend bool operator>=(strided_iterator a, strided_iterator b) noexcept { return !(a < b); }

private:
  T* first_ = nullptr;
  index_t byte_stride_ = 0;
  index_t position_ = 0;
};

} // namespace kiln::detail
