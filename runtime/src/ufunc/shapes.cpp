#include "src/ufunc/shapes.hpp"

#include "src/support/fail.hpp"

namespace kiln::runtime {

template <class... Parts>
void call_shapes::refuse_shapes(const Parts&... parts) const {
  std::string shapes;
  for (std::size_t k = 0; k < operands_.size(); ++k)
    if (is_given(k))
      shapes += concat(k == 0 ? "" : ", ", k < set_.inputs ? "" : "output ",
                       shape_text(operands_[k].shape));
  if (mask_)
    shapes += ", where " + shape_text(mask_->shape);
  refuse("'", set_.name, "' ", set_.layout ? set_.layout->text + " " : "",
         "cannot take the shapes ", shapes, ": ", parts...);
}

call_shapes::call_shapes(const loop_set& set, std::span<const operand> operands,
                         const operand* mask)
    : set_(set), operands_(operands), mask_(mask) {
  for (std::size_t k = 0; k < operands.size(); ++k) {
    cores_.push_back(set.layout ? set.layout->operands[k].size() : 0);
    if (!is_given(k))
      continue;
    if (operands[k].rank() < cores_[k])
      refuse_shapes(operand_name(k), " needs at least ", cores_[k], " dimensions");
    broadcast({operands[k].shape.data(), operands[k].rank() - cores_[k]});
  }
  if (mask)
    broadcast(mask->shape);
  index_t count = 1;
  for (const index_t extent : outer_)
    if (__builtin_mul_overflow(count, std::max<index_t>(extent, 1), &count))
      refuse_shapes("the size of the result overflows");
  for (std::size_t k = 0; k < operands.size(); ++k) {
    if (set.layout)
      check_core(k);
    if (k < set.inputs)
      continue;
    if (outer_.size() + cores_[k] > any_view::max_rank)
      refuse_shapes(operand_name(k), " would have more than ", any_view::max_rank, " dimensions");
    if (is_given(k) && !std::ranges::equal(operands[k].shape, output_shape(k)))
      refuse_shapes(operand_name(k), " must have the shape ", shape_text(output_shape(k)));
  }
}

std::string call_shapes::operand_name(std::size_t position) const {
  return position < set_.inputs ? concat("input ", position + 1)
                                : concat("output ", position - set_.inputs + 1);
}

void call_shapes::broadcast(std::span<const index_t> shape) {
  const std::size_t rank = shape.size();
  while (outer_.size() < rank)
    outer_.insert(0, 1);
  for (std::size_t d = 0; d < rank; ++d) {
    index_t& extent = outer_[outer_.size() - rank + d];
    if (shape[d] < 0)
      refuse_shapes("an extent is negative");
    if (extent == 1)
      extent = shape[d];
    else if (shape[d] != 1 && shape[d] != extent)
      refuse_shapes("the extents ", extent, " and ", shape[d], " do not broadcast");
  }
}

std::pair<index_t, std::size_t> call_shapes::core_extent(std::size_t name) const {
  const index_t fixed = set_.layout->extents[name];
  for (std::size_t k = 0; k < operands_.size() && fixed < 0; ++k) {
    const std::vector<std::size_t>& names = set_.layout->operands[k];
    if (const auto found = std::ranges::find(names, name); found != names.end() && is_given(k))
      return {operands_[k].shape.end()[found - names.end()], k};
  }
  return {fixed, operands_.size()};
}

void call_shapes::check_core(std::size_t position) const {
  const operand& given = operands_[position];
  for (std::size_t d = 0; d < cores_[position]; ++d) {
    const std::size_t name = set_.layout->operands[position][d];
    const std::string& spelled = set_.layout->names[name];
    const auto [extent, source] = core_extent(name);
    if (extent < 0)
      refuse_shapes("no input has the core dimension '", spelled, "', so pass ",
                    operand_name(position));
    if (!is_given(position))
      continue;
    if (const index_t own = given.shape[given.rank() - cores_[position] + d]; own != extent)
      refuse_shapes("the core dimension '", spelled, "' is ", extent, " in ",
                    source < operands_.size() ? operand_name(source) : "the layout", ", but ", own,
                    " in ", operand_name(position));
  }
}

extents call_shapes::output_shape(std::size_t position) const {
  extents shape = outer_;
  for (std::size_t d = 0; d < cores_[position]; ++d)
    shape.push_back(core_extent(set_.layout->operands[position][d]).first);
  return shape;
}

} // namespace kiln::runtime
