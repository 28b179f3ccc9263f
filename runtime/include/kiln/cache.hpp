// Loads and stores that tell the GPU's caches what to keep. They order nothing between threads.
//
//   ldcs(view_or_pointer, index...)          stcs(view_or_pointer, index..., value)
//
// A view takes one integer for each dimension, or a tuple of them, and a negative one counts from
// the end. A pointer takes one integer, as in `pointer[index]`.
#pragma once

#include <kiln/detail/cached_access.hpp>

namespace kiln {

/// Cache at all levels.
inline constexpr detail::cached_access<false, detail::cache_ca> ldca{};
/// Cache in L2, and not in L1.
inline constexpr detail::cached_access<false, detail::cache_cg> ldcg{};
/// Streaming: read once, so evict first.
inline constexpr detail::cached_access<false, detail::cache_cs> ldcs{};
/// Last use.
inline constexpr detail::cached_access<false, detail::cache_lu> ldlu{};
/// Fetch again, whatever is cached.
inline constexpr detail::cached_access<false, detail::cache_cv> ldcv{};

/// Write back, at all coherent levels.
inline constexpr detail::cached_access<true, detail::cache_wb> stwb{};
/// Cache in L2, and not in L1.
inline constexpr detail::cached_access<true, detail::cache_cg> stcg{};
/// Streaming: evict first.
inline constexpr detail::cached_access<true, detail::cache_cs> stcs{};
/// Write through L2 to system memory.
inline constexpr detail::cached_access<true, detail::cache_wt> stwt{};

} // namespace kiln
