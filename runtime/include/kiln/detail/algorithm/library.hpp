// What the algorithms ask of libkiln. Their kernels and tuning are all in the headers.
#pragma once

#include <kiln/detail/buffer.hpp>

KILN_DETAIL_BEGIN_FIXED_LAYOUT
namespace kiln::detail::algorithm {

/// Memory that an argument of an algorithm stands for. It has at least one element.
struct footprint {
  const char* argument;
  raw_view memory;
};

/// Refuses memory in which two elements coincide.
KILN_DETAIL_API void check_distinct(const char* call, const footprint& written);

/// Refuses memory that may overlap, unless `may_coincide` and both have the same elements in the
/// same order.
KILN_DETAIL_API void check_apart(const char* call, const footprint& written, const footprint& other,
                                 bool may_coincide);

enum class length_rule : std::uint8_t { at_least, exactly };
[[noreturn]] KILN_DETAIL_API void refuse_length(const char* call, const char* argument,
                                                index_t length, length_rule rule, index_t wanted);

/// Whether a thread of `kernel` can fail on a GPU.
KILN_DETAIL_API bool can_fail(const void* kernel);

} // namespace kiln::detail::algorithm
KILN_DETAIL_END_FIXED_LAYOUT
