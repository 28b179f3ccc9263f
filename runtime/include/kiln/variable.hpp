// How the host reads and writes a `[[kiln::device]]` or `[[kiln::constant]]` variable, or a member
// or an element of one. Each call first waits for all work on the device.
#pragma once

#include <kiln/detail/config.hpp>

#include <cstddef>
#include <type_traits>
#include <vector>

namespace kiln {

namespace detail {

KILN_DETAIL_API void read_variable(const void* variable, void* value, std::size_t bytes);
/// Refuses a value that is larger than the variable.
KILN_DETAIL_API void write_variable(void* variable, std::size_t variable_bytes, const void* value,
                                    std::size_t bytes);

} // namespace detail

template <class T>
  requires(!std::is_array_v<T>)
T read_variable(const T& variable) {
  T value = variable;
  detail::read_variable(__builtin_addressof(variable), __builtin_addressof(value), sizeof(T));
  return value;
}

/// The elements of an array of any rank, in C order.
template <class T, std::size_t Count>
auto read_variable(const T (&variable)[Count]) {
  using element = std::remove_all_extents_t<T>;
  constexpr bool is_bool = std::is_same_v<element, bool>;
  constexpr std::size_t bytes = sizeof variable;
  std::vector<std::conditional_t<is_bool, unsigned char, element>> values(bytes / sizeof(element));
  detail::read_variable(variable, values.data(), bytes);
  if constexpr (is_bool)
    return std::vector<bool>(values.begin(), values.end());
  else
    return values;
}

template <class T>
  requires(!std::is_const_v<T>)
void write_variable(T& variable, const std::type_identity_t<T>& value) {
  detail::write_variable(__builtin_addressof(variable), sizeof(T), __builtin_addressof(value),
                         sizeof(T));
}

/// Fills the start of an array of any rank from a contiguous container.
template <class T, std::size_t Count, class Range>
  requires(!std::is_const_v<T>) && requires(const Range& values) {
    requires std::is_same_v<std::remove_cvref_t<decltype(*values.data())>,
                            std::remove_all_extents_t<T>>;
    values.begin();
  }
void write_variable(T (&variable)[Count], const Range& values) {
  detail::write_variable(variable, sizeof variable, values.data(),
                         values.size() * sizeof(*values.data()));
}

} // namespace kiln
