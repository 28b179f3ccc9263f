// The checks of an algorithm's arguments.
#include <kiln/detail/algorithm/library.hpp>

#include "src/support/fail.hpp"

#include <algorithm>
#include <cstdlib>
#include <numeric>

namespace kiln::detail::algorithm {
namespace {

using runtime::refuse;

/// Bytes that include all of a view: runs of `width`, every `period`, from `begin` up to `end`.
struct comb {
  explicit comb(const raw_view& memory)
      : begin(reinterpret_cast<index_t>(memory.data)),
        width(static_cast<index_t>(memory.item_size)) {
    end = begin + width;
    int widest = -1;
    for (int d = 0; d < memory.rank; ++d) {
      const index_t reach = (memory.shape[d] - 1) * memory.byte_strides[d];
      (reach < 0 ? begin : end) += reach;
      if (reach != 0 && std::abs(memory.byte_strides[d]) > period) {
        period = std::abs(memory.byte_strides[d]);
        widest = d;
      }
    }
    width = end - begin - (widest < 0 ? 0 : (memory.shape[widest] - 1) * period);
  }

  index_t begin;
  index_t width;
  index_t end = 0;
  index_t period = 0;
};

/// Exact enough to tell apart the columns of a table, and its left half from its right.
bool may_overlap(const comb& a, const comb& b) {
  if (a.end <= b.begin || b.end <= a.begin)
    return false;
  const index_t period = std::gcd(a.period, b.period);
  if (period == 0)
    return true;
  const index_t distance = ((b.begin - a.begin) % period + period) % period;
  return distance < a.width || period - distance < b.width;
}

bool coincide(const raw_view& a, const raw_view& b) {
  if (a.data != b.data || a.item_size != b.item_size || a.rank != b.rank)
    return false;
  for (int d = 0; d < a.rank; ++d)
    if (a.shape[d] != b.shape[d] || (a.shape[d] > 1 && a.byte_strides[d] != b.byte_strides[d]))
      return false;
  return true;
}

} // namespace

void check_distinct(const char* call, const footprint& written) {
  const raw_view& memory = written.memory;
  for (int d = 0; d < memory.rank; ++d)
    if (memory.shape[d] > 1 &&
        std::abs(memory.byte_strides[d]) < static_cast<index_t>(memory.item_size))
      refuse("kiln::", call, ": the elements of '", written.argument, "' overlap each other");
}

void check_apart(const char* call, const footprint& written, const footprint& other,
                 bool may_coincide) {
  if ((may_coincide && coincide(written.memory, other.memory)) ||
      !may_overlap(comb(written.memory), comb(other.memory)))
    return;
  if (written.argument == other.argument)
    refuse("kiln::", call, ": the parts of '", written.argument, "' overlap each other");
  refuse("kiln::", call, ": '", written.argument, "' overlaps '", other.argument, "'",
         may_coincide ? " without having the same elements in the same order" : "",
         "; give it memory of its own");
}

void refuse_length(const char* call, const char* argument, index_t length, length_rule rule,
                   index_t wanted) {
  refuse("kiln::", call, ": '", argument, "' has ", length, length == 1 ? " element" : " elements",
         ", but needs ", rule == length_rule::at_least ? "at least " : "", wanted);
}

} // namespace kiln::detail::algorithm
