// How a thread that fails tells the host. Like abi.hpp, none of this may change.
#pragma once

// The GPU's library includes this, and has no C++ headers.
#include <stdint.h> // NOLINT(modernize-deprecated-headers)

namespace kiln::detail {

/// Written by the first thread that fails, in host memory, where it outlives even a trap. Texts end
/// in a zero, and are cut to fit.
struct failure_report {
  enum : uint32_t { vacant, claimed, complete }; // NOLINT(performance-enum-size)

  uint32_t state;
  /// Set by the host where a thread that merely ended would leave other blocks waiting for ever.
  uint32_t must_trap;
  uint32_t thread[3];
  uint32_t block[3];
  int64_t numbers[2];
  char kernel[208];
  char site[512];   ///< "file:line", or empty
  char format[512]; ///< `%s` is `text`, `%zu` and `%zd` are the `numbers` in turn, `%%` is `%`
  char text[768];

  /// For the thread that has claimed the report.
  void describe(const char* at, const char* what, const char* detail, int64_t first,
                int64_t second) noexcept {
    copy(at, site, sizeof site);
    copy(what, format, sizeof format);
    copy(detail, text, sizeof text);
    numbers[0] = first;
    numbers[1] = second;
  }

  static void copy(const char* from, char* to, uint32_t room) noexcept {
    while (from && *from && --room)
      *to++ = *from++;
    *to = 0;
  }
};

} // namespace kiln::detail
