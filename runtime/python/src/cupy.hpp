#pragma once

#include "array.hpp"

#include <optional>

namespace kiln::python {

/// Reads the array's own attributes, at a fraction of the cost of the CUDA array interface. Nothing
/// unless `object` is an array of CuPy.
std::optional<array_ref> read_cupy(nb::handle object);

} // namespace kiln::python
