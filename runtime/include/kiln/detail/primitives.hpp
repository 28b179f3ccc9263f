// The operations that only a kernel has. The plugin gives each its GPU and its CPU meaning; they
// take and return scalars alone, so no calling convention comes between the two.
#pragma once

#include <kiln/detail/config.hpp>

#include <cstdint>

extern "C" {

/// `which` is a `kiln::detail::special_register`.
KILN_DETAIL_NEEDS_PLUGIN std::uint32_t __kiln_special_register(std::uint32_t which) noexcept;

KILN_DETAIL_NEEDS_PLUGIN void __kiln_syncthreads() noexcept;
KILN_DETAIL_NEEDS_PLUGIN void* __kiln_dynamic_shared() noexcept;

// An `operation` is a `warp_operation`, a `vote` a `block_vote`, and a `scope` a `fence_scope`.
KILN_DETAIL_NEEDS_PLUGIN std::uint32_t __kiln_laneid() noexcept;
KILN_DETAIL_NEEDS_PLUGIN std::uint32_t __kiln_activemask() noexcept;
KILN_DETAIL_NEEDS_PLUGIN void __kiln_syncwarp(std::uint32_t mask) noexcept;
KILN_DETAIL_NEEDS_PLUGIN std::uint32_t __kiln_shfl_sync(std::uint32_t operation, std::uint32_t mask,
                                                        std::uint32_t value, std::uint32_t lane,
                                                        std::uint32_t width) noexcept;
KILN_DETAIL_NEEDS_PLUGIN std::uint32_t __kiln_vote_sync(std::uint32_t operation, std::uint32_t mask,
                                                        std::uint32_t predicate) noexcept;
KILN_DETAIL_NEEDS_PLUGIN std::uint32_t
__kiln_match_sync(std::uint32_t operation, std::uint32_t mask, std::uint64_t value) noexcept;
KILN_DETAIL_NEEDS_PLUGIN std::uint32_t __kiln_syncthreads_vote(std::uint32_t vote,
                                                               std::uint32_t predicate) noexcept;
KILN_DETAIL_NEEDS_PLUGIN void __kiln_threadfence(std::uint32_t scope) noexcept;
KILN_DETAIL_NEEDS_PLUGIN void __kiln_nanosleep(std::uint32_t nanoseconds) noexcept;
KILN_DETAIL_NEEDS_PLUGIN void __kiln_this_grid() noexcept;
KILN_DETAIL_NEEDS_PLUGIN void __kiln_grid_sync() noexcept;

/// `which` is a `kiln::detail::cluster_register`.
KILN_DETAIL_NEEDS_PLUGIN std::uint32_t __kiln_cluster_register(std::uint32_t which) noexcept;
KILN_DETAIL_NEEDS_PLUGIN void __kiln_cluster_arrive() noexcept;
KILN_DETAIL_NEEDS_PLUGIN void __kiln_cluster_wait() noexcept;
KILN_DETAIL_NEEDS_PLUGIN void* __kiln_cluster_map(void* shared, std::uint32_t rank) noexcept;
}
