// Counts heap allocations.
#pragma once

#include <cstdint>

namespace bench {

/// How many the calling thread has made, in any library, through `new` or `malloc` and its kin.
std::int64_t allocations_so_far();

} // namespace bench
