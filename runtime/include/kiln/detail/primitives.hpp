// The operations that only a kernel has. The plugin gives each its GPU and its CPU meaning; they
// take and return scalars alone, so no calling convention comes between the two.
#pragma once

#include <kiln/detail/config.hpp>

#include <cstdint>

extern "C" {

/// `which` is a `kiln::detail::special_register`.
KILN_DETAIL_NEEDS_PLUGIN std::uint32_t __kiln_special_register(std::uint32_t which) noexcept;

KILN_DETAIL_NEEDS_PLUGIN void __kiln_syncthreads() noexcept;
}
