// What these files offer beyond those that are built from the sources of release 0.1.0.
#pragma once

#include "../0.1.0/released.hpp"

namespace released {

/// Calls `launched` after each launch. Between them, the launches suit every variant.
void check_optimised(void (*launched)());
void check_tiles();
void check_clusters();
void check_language();
void check_graphs();
void check_algorithms();
void check_whole_program();

// In libparts.a.
extern const int weights[3];
int weigh(kiln::view<const int> x, kiln::index_t first);

} // namespace released
