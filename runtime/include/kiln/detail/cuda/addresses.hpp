// Pointers as the addresses that inline PTX takes.
#pragma once

#include <kiln/ptx.hpp>

KILN_DETAIL_INLINE std::size_t __cvta_generic_to_shared(const void* pointer) noexcept {
  return kiln::shared_address(pointer);
}

/// Global memory has the same addresses in both forms.
KILN_DETAIL_INLINE std::size_t __cvta_generic_to_global(const void* pointer) noexcept {
  return reinterpret_cast<std::size_t>(pointer);
}
