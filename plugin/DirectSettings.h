// What the passes must know of a file that may have no entry to carry annotations.
#pragma once

#include <string>
#include <vector>

namespace kiln {

struct DirectSettings {
  std::vector<std::string> options;
  std::vector<std::string> immutables = {}; ///< as in `annotation::immutable`
};

} // namespace kiln
