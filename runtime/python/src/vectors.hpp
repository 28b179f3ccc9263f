// Arrays of numbers that stand for arrays of short vectors, as (n, 3) floats do for n of `float3`.
#pragma once

#include "array.hpp"

namespace kiln::python {

/// Whether `parameter` is a view of, or a pointer to, structs that hold nothing but numbers of one
/// type.
bool holds_vectors(type parameter);

/// Makes the last axis of `given` into its element, if it then fits one of the `parameters`, each
/// of which holds vectors.
void fold_last_axis(array_ref& given, std::span<const type> parameters);

} // namespace kiln::python
