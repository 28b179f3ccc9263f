// How a text of PTX uses the thread's one carry flag, of which LLVM knows nothing.
#pragma once

#include "llvm/ADT/StringRef.h"

namespace kiln {

struct CarryUse {
  bool takes = false; ///< it may read, or pass on, the flag that it finds
  bool sets = false;
  bool offers = false; ///< no instruction of its own reads the last carry that it sets
};

/// `text` has one instruction in each line.
CarryUse carryUseOf(llvm::StringRef text);

} // namespace kiln
