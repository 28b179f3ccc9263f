// The PTX inside fat binaries.
#pragma once

#include <kiln/inspect.hpp>

#include <string_view>

namespace kiln::runtime {

/// `section` holds any number of fat binaries, perhaps with zeros between them.
std::vector<ptx_image> ptx_images(std::string_view section);

} // namespace kiln::runtime
