// Precompiled, this header declares an instance of the kernel and leaves its body to the includer.
#pragma once

#include <kiln/device.hpp>

template <int Waiters>
[[kiln::kernel]] void skips_barrier() {
  if (kiln::thread_idx().x < Waiters)
    kiln::syncthreads();
}
using declared_early = decltype(&skips_barrier<60>);
