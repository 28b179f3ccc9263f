// What a call of a ufunc from Python has beside its operands.
#pragma once

#include <kiln/ufunc.hpp>

KILN_DETAIL_BEGIN_FIXED_LAYOUT
namespace kiln::detail {

struct ufunc_keywords {
  /// A bit for each input that is a scalar without a width of its own.
  std::uint32_t weak = 0;
  /// A bit for each of those that is an integer of more than 64 bits, and comes as a `float64`.
  std::uint32_t huge = 0;
  /// A weak complex scalar takes the width of floating arrays too.
  bool narrows_complex = false;
  /// The type of all the loop's outputs, to whose inputs the arguments may then be narrowed.
  type dtype = {};
  /// An array of `bool`. Where it is false the loop does not run, and a new output is zero.
  any_view where = {};
};

} // namespace kiln::detail
KILN_DETAIL_END_FIXED_LAYOUT
