#include "staging.hpp"

#include <algorithm>
#include <memory>

namespace kiln::python {
namespace {

/// From the first byte of an array's lowest element to the end of its highest.
struct extent {
  char* begin;
  char* end;

  index_t size() const { return end - begin; }
};

extent extent_of(const array_ref& array) {
  char* const first = static_cast<char*>(array.data);
  extent whole = {first, first + array.element.size()};
  for (std::size_t d = 0; d < array.rank; ++d)
    (array.byte_strides[d] < 0 ? whole.begin : whole.end) +=
        (array.shape[d] - 1) * array.byte_strides[d];
  return whole;
}

constexpr index_t byte_stride = 1;

void download(extent from, void* to, stream_ref on) {
  const index_t size = from.size();
  detail::download({from.begin, 1, 1, &size, &byte_stride}, to, &on);
}

/// Copies the elements of dimension `d` and inward between two arrays with the same strides.
void copy_elements(const array_ref& array, std::size_t d, const char* from, char* to,
                   std::size_t item_size) {
  if (d == array.rank) {
    std::copy_n(from, item_size, to);
    return;
  }
  for (index_t i = 0; i < array.shape[d]; ++i) {
    const index_t offset = i * array.byte_strides[d];
    copy_elements(array, d + 1, from + offset, to + offset, item_size);
  }
}

} // namespace

void staging::copy_in(std::span<operand* const> operands, stream_ref on) {
  std::vector<operand*> waiting;
  for (operand* each : operands)
    if (each->array.where == place::host && !each->array.empty())
      waiting.push_back(each);
  std::ranges::sort(waiting, {}, [](const operand* each) { return extent_of(each->array).begin; });

  for (auto first = waiting.begin(); first != waiting.end();) {
    extent shared = extent_of((*first)->array);
    auto last = first;
    for (; last != waiting.end() && extent_of((*last)->array).begin < shared.end; ++last)
      shared.end = std::max(shared.end, extent_of((*last)->array).end);

    const index_t size = shared.size();
    const auto lead = reinterpret_cast<std::uintptr_t>(shared.begin) % detail::buffer_alignment;
    copies_.push_back(empty(on, type_of<std::uint8_t>(), {size + lead}));
    char* const copy = static_cast<char*>(copies_.back().data()) + lead;
    detail::upload({shared.begin, 1, 1, &size, &byte_stride}, copy, &on);

    for (; first != last; ++first) {
      array_ref& array = (*first)->array;
      if ((*first)->may_be_written && !array.read_only)
        results_.push_back({&array, array.data});
      array.data = copy + (static_cast<char*>(array.data) - shared.begin);
    }
  }
}

void staging::copy_back(stream_ref on) const {
  for (const auto& [copy, host] : results_) {
    const extent whole = extent_of(*copy);
    if (copy->view().layout() != layout_kind::strided) {
      download(whole, host, on);
      continue;
    }
    const auto bytes = std::make_unique_for_overwrite<char[]>(whole.size());
    download(whole, bytes.get(), on);
    copy_elements(*copy, 0, bytes.get() + (static_cast<char*>(copy->data) - whole.begin),
                  static_cast<char*>(host), copy->element.size());
  }
}

} // namespace kiln::python
