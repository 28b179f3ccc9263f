// How a launch by name ranks an argument against a parameter. See docs/overloads.md.
#pragma once

#include <kiln/detail/config.hpp>

#include <cstdint>

namespace kiln {

/// From best to worst.
enum class conversion : std::uint8_t { exact, promote, safe, unsafe, none };

/// The worst conversion that a launch by name may use.
enum class overload_mode : std::uint8_t { any, no_unsafe, exact_only };

/// Specialise this to add a rule between numbers, enums or times:
///
///   template <>
///   inline constexpr auto kiln::conversion_rule<color, int> = kiln::conversion::safe;
///
/// It counts if the file of the launch sees it, or the file of one of the candidates.
template <class From, class To>
inline constexpr auto conversion_rule = conversion::none;

} // namespace kiln
