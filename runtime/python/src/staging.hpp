// Copies of host arrays on the GPU, for the length of a call.
#pragma once

#include "array.hpp"

#include <vector>

namespace kiln::python {

/// For messages.
struct argument_name {
  /// Such as "argument 2 ('y')".
  std::string text() const {
    return "argument " + std::to_string(position + 1) +
           (*parameter ? " ('" + std::string(parameter) + "')" : "");
  }

  std::size_t position;
  const char* parameter;
};

/// With `in` or `out`, a host array gets a copy of its own, on the CPU back end too.
enum class direction : std::uint8_t { in_and_out, in, out };

struct operand {
  array_ref array;
  bool may_be_written;
  argument_name name;
  direction way = direction::in_and_out;
};

/// A copy keeps its array's strides and alignment, and arrays that overlap share one. So a kernel
/// sees what it would on the CPU back end, and the same overload is chosen.
class staging {
public:
  /// Points each of the `operands` that is on the host to its copy. Without `copies_all`, only
  /// those with a direction get one.
  void copy_in(std::span<operand* const> operands, stream_ref on, bool copies_all);
  /// Writes no byte that lies between an array's elements. Waits if there is anything to copy.
  void copy_back(stream_ref on) const;

private:
  struct result {
    const array_ref* copy;
    void* host;
  };

  /// Gives them one copy, from the lowest byte of any to the highest.
  void copy_together(std::span<operand* const> group, stream_ref on);

  std::vector<any_array> copies_;
  std::vector<result> results_;
};

} // namespace kiln::python
