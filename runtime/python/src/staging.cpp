#include "staging.hpp"

#include <kiln/detail/interpreter.hpp>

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

void upload(extent from, void* to, stream_ref on) {
  const index_t size = from.size();
  detail::upload({from.begin, 1, 1, &size, &byte_stride}, to, &on);
}

/// The elements at `data`, with each broadcast one only once.
array_ref distinct(array_ref array, void* data) {
  array.data = data;
  for (std::size_t d = 0; d < array.rank; ++d)
    if (array.byte_strides[d] == 0)
      array.shape[d] = 1;
  return array;
}

array_ref packed(array_ref array, void* data) {
  array = distinct(array, data);
  array.use_c_order();
  return array;
}

index_t packed_bytes(const array_ref& array) { return extent_of(packed(array, array.data)).size(); }

/// Whether gathering the elements on one side and scattering them on the other beats sending the
/// gaps as well. It costs a kernel, and a miss of the host's cache for each element.
bool is_sparse(index_t element_bytes, extent whole) {
  constexpr index_t least_bytes = 1 << 17;
  return whole.size() >= least_bytes && element_bytes <= whole.size() / 3;
}

/// Room on both sides for the elements of an array, without its gaps.
struct compact_pair {
  compact_pair(const array_ref& array, stream_ref on)
      : host_memory(std::make_unique_for_overwrite<char[]>(packed_bytes(array))),
        device_memory(empty(on, type_of<std::uint8_t>(), {packed_bytes(array)})),
        host(packed(array, host_memory.get())), device(packed(array, device_memory.data())) {}

  std::unique_ptr<char[]> host_memory;
  any_array device_memory;
  array_ref host;
  array_ref device;
};

void upload_elements(const array_ref& array, void* to, stream_ref on) {
  const compact_pair between(array, on);
  on.synchronize(); // It may still be copying into a pinned array.
  detail::copy_strided_on_host(distinct(array, array.data).raw(), between.host.raw());
  upload(extent_of(between.host), between.device.data, on);
  detail::copy_strided(between.device.raw(), distinct(array, to).raw(), on);
}

void download_elements(const array_ref& array, void* to, stream_ref on) {
  const compact_pair between(array, on);
  detail::copy_strided(distinct(array, array.data).raw(), between.device.raw(), on);
  download(extent_of(between.device), between.host.data, on);
  detail::copy_strided_on_host(between.host.raw(), distinct(array, to).raw());
}

bool is_reached_by_kernels(const void* data) {
  return detail::is_memory_of(detail::memory_kind::mapped, data) ||
         detail::is_memory_of(detail::memory_kind::managed, data);
}

} // namespace

void staging::copy_in(std::span<operand* const> operands, stream_ref on, bool copies_all) {
  std::vector<operand*> waiting;
  for (operand* each : operands)
    if (copies_all && each->way == direction::in_and_out && each->array.where == place::host &&
        !each->array.empty() && !is_reached_by_kernels(each->array.data))
      waiting.push_back(each);
  std::ranges::sort(waiting, {}, [](const operand* each) { return extent_of(each->array).begin; });

  for (auto first = waiting.begin(); first != waiting.end();) {
    char* end = extent_of((*first)->array).end;
    auto last = first;
    for (; last != waiting.end() && extent_of((*last)->array).begin < end; ++last)
      end = std::max(end, extent_of((*last)->array).end);
    copy_together({first, last}, on);
    first = last;
  }

  // These come last, so that an output wins over an input that it overlaps.
  for (operand* each : operands) {
    if (each->way != direction::in_and_out && !each->array.empty())
      copy_together({&each, 1}, on);
    each->array.read_only &= each->way != direction::in;
  }
}

void staging::copy_together(std::span<operand* const> group, stream_ref on) {
  extent shared = extent_of(group.front()->array);
  index_t element_bytes = 0;
  for (const operand* each : group) {
    shared.end = std::max(shared.end, extent_of(each->array).end);
    element_bytes += packed_bytes(each->array);
  }
  const direction way = group.front()->way;
  const auto lead = reinterpret_cast<std::uintptr_t>(shared.begin) % detail::buffer_alignment;
  copies_.emplace_back(way == direction::out ? detail::contents::zeros
                                             : detail::contents::unspecified,
                       &on, type_of<std::uint8_t>(), shared.size() + lead);
  char* const copy = static_cast<char*>(copies_.back().data()) + lead;
  const bool has_gaps = is_sparse(element_bytes, shared);
  if (way != direction::out && !has_gaps)
    upload(shared, copy, on);

  for (operand* each : group) {
    array_ref& array = each->array;
    char* const data = copy + (static_cast<char*>(array.data) - shared.begin);
    if (way != direction::out && has_gaps)
      upload_elements(array, data, on);
    const bool changes = way == direction::out || (way != direction::in && each->may_be_written);
    if (changes && !array.read_only)
      results_.push_back({&array, array.data});
    array.data = data;
  }
}

void staging::copy_back(stream_ref on) const {
  for (const auto& [copy, host] : results_) {
    const extent whole = extent_of(*copy);
    if (copy->view().layout() != layout_kind::strided) {
      download(whole, host, on);
    } else if (is_sparse(packed_bytes(*copy), whole)) {
      download_elements(*copy, host, on);
    } else {
      const auto bytes = std::make_unique_for_overwrite<char[]>(whole.size());
      download(whole, bytes.get(), on);
      char* const first = bytes.get() + (static_cast<char*>(copy->data) - whole.begin);
      detail::copy_strided_on_host(distinct(*copy, first).raw(), distinct(*copy, host).raw());
    }
  }
}

} // namespace kiln::python
