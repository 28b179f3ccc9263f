// What a text of PTX may do, read from its instructions and special registers.
#pragma once

#include "passes/ir/InlinePtx.h"
#include "passes/ptx/Text.h"

namespace kiln {

/// Whatever is not known does the worst. Even `stated` effects cannot make a text the same for all
/// threads if it reads their indices.
PtxEffects effectsOf(const PtxText& text, PtxEffects stated = PtxEffects::unstated);

} // namespace kiln
