// Picks one of a name's overloads. The plugin and the dispatcher share the answer and the message.
#pragma once

#include "core/types/conversion.hpp"

namespace kiln::core {

struct candidate {
  std::vector<type> parameters;
  std::size_t default_count = 0; ///< how many of the last parameters a call may leave out
  std::string location = {};     ///< "file:line", if the message should show it
};

enum class overload_mode : std::uint8_t { any, no_unsafe, exact_only };

struct overload_call {
  std::string_view name;
  std::span<const type> arguments;
  overload_mode mode = overload_mode::any;
  const conversion_rules* rules = &conversion_rules::standard();
  /// A bit for each argument that is a number without a width of its own, as Python's are. It
  /// breaks a tie in favour of the widest parameter of its own kind.
  std::uint64_t weak = 0;

  bool is_weak(std::size_t position) const { return position < 64 && (weak >> position & 1); }
};

/// The positions of the viable candidates with the fewest unsafe, then safe, then promoting
/// conversions: one if the call resolves, none if nothing fits, more if it is ambiguous.
std::vector<std::size_t> best_candidates(const overload_call& call,
                                         std::span<const candidate> candidates);

/// The position of the candidate that a failure lists first. There is at least one.
std::size_t nearest_candidate(const overload_call& call, std::span<const candidate> candidates);

/// The position of the one best candidate. A failure's first line says what was passed; each of the
/// others gives a candidate's rating or what ruled it out, the nearest first, in an order that
/// `candidates` cannot change.
result<std::size_t> resolve_overload(const overload_call& call,
                                     std::span<const candidate> candidates);

} // namespace kiln::core
