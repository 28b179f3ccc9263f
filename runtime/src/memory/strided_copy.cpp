// Brings a copy between any two layouts into its simplest form.
#include "src/backend/strided_copy.hpp"

#include <kiln/detail/interpreter.hpp>

#include "src/backend/blocks.hpp"
#include "src/device/active_backend.hpp"
#include "src/memory/shapes.hpp"
#include "src/support/fail.hpp"

#include <algorithm>

namespace kiln::detail {
namespace {

using runtime::strided_copy;

/// Makes `to` run forward, and joins the axes that continue each other on both sides. If the copy
/// is one run of bytes, no axis is left.
strided_copy simplified(const raw_view& from, const raw_view& to) {
  if (from.item_size != to.item_size ||
      !std::equal(from.shape, from.shape + from.rank, to.shape, to.shape + to.rank))
    runtime::refuse("cannot copy the shape ", runtime::shape_text(from.shape, from.rank), " into ",
                    runtime::shape_text(to.shape, to.rank));
  strided_copy copy = {static_cast<const char*>(from.data),
                       static_cast<char*>(const_cast<void*>(to.data)),
                       runtime::bytes_of(to) == 0 ? 0 : static_cast<index_t>(to.item_size),
                       {}};
  std::vector<strided_copy::axis> axes;
  for (int d = 0; d < to.rank && copy.width > 0; ++d) {
    strided_copy::axis each = {to.shape[d], from.byte_strides[d], to.byte_strides[d]};
    if (each.to < 0) {
      copy.from += (each.extent - 1) * each.from;
      copy.to += (each.extent - 1) * each.to;
      each = {each.extent, -each.from, -each.to};
    }
    if (each.extent > 1)
      axes.push_back(each);
  }
  std::ranges::sort(axes, {}, &strided_copy::axis::to);

  for (const strided_copy::axis& each : axes) {
    strided_copy::axis* const last = copy.axes.empty() ? nullptr : &copy.axes.back();
    if (!last && each.from == copy.width && each.to == copy.width)
      copy.width *= each.extent;
    else if (last && each.from == last->from * last->extent && each.to == last->to * last->extent)
      last->extent *= each.extent;
    else
      copy.axes.push_back(each);
  }
  return copy;
}

} // namespace

void copy_strided(const raw_view& from, const raw_view& to, stream_ref on) {
  const strided_copy copy = simplified(from, to);
  if (!copy.axes.empty())
    runtime::active_backend().copy_strided(copy, on);
  else if (copy.width > 0)
    runtime::active_backend().copy(copy.from, copy.to, copy.width, &on);
}

void copy_strided_on_host(const raw_view& from, const raw_view& to) {
  const strided_copy copy = simplified(from, to);
  if (!copy.axes.empty())
    copy.run_on_host();
  else
    std::copy_n(copy.from, copy.width, copy.to);
}

bool is_memory_of(memory_kind kind, const void* address) {
  const auto block = runtime::find_block(reinterpret_cast<std::uintptr_t>(address));
  return block && block->kind == kind;
}

} // namespace kiln::detail
