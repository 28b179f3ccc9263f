// Declares the traits that make a type a `std::ranges::view`. Every header that defines them takes
// twice as long to parse as all of <kiln/device.hpp>.
#pragma once

#include <type_traits>

#if defined(__GLIBCXX__) && !defined(__CUDACC__)
// NOLINTBEGIN(readability-redundant-declaration, bugprone-std-namespace-modification)
namespace std {
_GLIBCXX_BEGIN_NAMESPACE_VERSION
namespace ranges {
template <class>
extern const bool enable_view;
template <class>
extern const bool enable_borrowed_range;
} // namespace ranges
_GLIBCXX_END_NAMESPACE_VERSION
} // namespace std
// NOLINTEND(readability-redundant-declaration, bugprone-std-namespace-modification)
#else
#include <span>
#endif
