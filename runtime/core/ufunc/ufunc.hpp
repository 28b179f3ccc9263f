// Which loop of a ufunc a call runs, by NumPy's casting rules. See docs/ufuncs.md.
#pragma once

#include "core/types/type.hpp"

#include <array>

namespace kiln::core {

inline constexpr std::size_t max_loop_operands = 16;
inline constexpr unsigned max_core_rank = 8;

/// As `detail::number_code`; zero for a type that no kernel converts.
std::uint8_t number_code_of(type element);

/// `numpy.can_cast` with "safe" and with "same_kind".
bool casts_safely(type from, type to);
bool casts_within_kind(type from, type to);

/// The element types of a loop: its inputs, then its outputs.
using loop_signature = std::vector<type>;

struct loop_call {
  std::span<const type> inputs;
  /// As many as a loop has; `void` for one that the call allocates.
  std::span<const type> outputs;
  /// A bit for each input that is a scalar with no width of its own, as Python's numbers are.
  std::uint32_t weak = 0;
  /// NumPy's `dtype`: the type of all the loop's outputs; `void` for any.
  type dtype = {};
  /// A weak complex scalar takes the width of floating arrays too, as in NumPy 2.
  bool narrows_complex = false;
  /// A refusal may advise `dtype=`.
  bool has_keywords = false;
};

struct loop_choice {
  std::size_t position = 0;
  /// As the loop's, with the call's unit in each generic time.
  std::array<type, max_loop_operands> types = {};
};

/// The first of `loops` that fits; failing that, the one that loses least of the weak scalars and,
/// with a `dtype`, of the arrays. Allocates only to refuse.
result<loop_choice> choose_loop(std::string_view name, std::span<const loop_signature> loops,
                                const loop_call& call);

/// Such as "(float32, float32) -> float32".
std::string describe_loop(std::span<const type> types, std::size_t inputs);

/// How a count changes between two units of time; see `detail::plan_cast`.
struct time_scale {
  std::uint8_t months_before = 0;
  std::uint8_t months_after = 0;
  std::int64_t multiplier = 1;
  std::int64_t divisor = 1;
};

/// Refuses units whose ratio does not fit 64 bits.
result<time_scale> scale_between(type from, type to);

/// The core dimensions of a gufunc, as in "(m,n),(n)->(m)".
struct core_layout {
  /// Each name or fixed extent once.
  std::vector<std::string> names;
  /// For each name, its fixed extent, or -1.
  std::vector<std::int64_t> extents;
  /// For each operand, positions in `names`.
  std::vector<std::vector<std::size_t>> operands;
  std::size_t inputs = 0;
  /// Without spaces.
  std::string text;
};

result<core_layout> parse_core_layout(std::string_view text);

} // namespace kiln::core
