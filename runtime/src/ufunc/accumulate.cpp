#include "src/ufunc/accumulate.hpp"

#include "src/ufunc/map.hpp"

namespace kiln::runtime {

void accumulate_in_place(const loop& chosen, const operand& values, std::size_t axis,
                         stream_ref on) {
  const index_t length = values.shape[axis], stride = values.strides[axis];
  // Combines the elements `first`, `first + step` and so on with those that lie `gap` before them.
  const auto join = [&](index_t first, index_t step, index_t gap) {
    if (first >= length)
      return;
    operand later = values;
    later.data += first * stride;
    later.shape[axis] = (length - first + step - 1) / step;
    later.strides[axis] = step * stride;
    operand earlier = later;
    earlier.data -= gap * stride;
    const operand operands[] = {earlier, later, later};
    const core::type types[] = {values.element, values.element, values.element};
    run_elementwise({chosen, 2, operands, types, later.shape, on});
  };

  if (chosen.kernel_for(core::loop_role::reduce_in_order)) {
    for (index_t position = 1; position < length; ++position)
      join(position, length, 1);
    return;
  }
  // Brent and Kung's scan: totals of ever longer blocks, and then the results between their ends.
  index_t gap = 1;
  for (; 2 * gap <= length; gap *= 2)
    join(2 * gap - 1, 2 * gap, gap);
  while ((gap /= 2) > 0)
    join(3 * gap - 1, 2 * gap, gap);
}

} // namespace kiln::runtime
