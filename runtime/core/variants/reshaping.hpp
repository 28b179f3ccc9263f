// The shape in which a variant runs the threads that the user asked for. There are four layouts,
// and the compiler's half of each is in passes/gpu/merging/Layouts.h.
//
//   keeps_blocks   the user's grid, with blocks that are shorter by the threads merged
//   packed_blocks  the same, with several of those blocks along z
//   any_block      any blocks that cover the user's threads along x and y
//   none of these  (x / merged_threads, n, y): n of the user's blocks side by side
#pragma once

#include "core/variants/fact_check.hpp"

namespace kiln::core {

inline constexpr std::uint32_t warp_size = 32;

/// Whether the layout can serve `asked`. That is up to the runtime, so it is not a fact.
bool can_reshape(const variant& subject, const launch_extents& asked);

/// What `can_reshape` asks, in words.
std::string shape_needed_by(const variant& subject);

/// The widths that the blocks of an `any_block` variant may have, if there are rows enough.
inline constexpr std::size_t block_width_count = 4;
/// The likeliest to be best has the `choice` 0.
std::uint32_t block_width(const variant& subject, std::size_t choice);

launch_extents reshape(const variant& subject, const launch_extents& asked,
                       std::uint32_t multiprocessors, std::size_t width_choice = 0);

} // namespace kiln::core
