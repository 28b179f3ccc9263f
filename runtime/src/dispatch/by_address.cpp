// The launch of a kernel that the caller names by its address.
#include <kiln/detail/algorithm/library.hpp>
#include <kiln/launch.hpp>

#include "core/types/scalar.hpp"
#include "src/device/active_backend.hpp"
#include "src/registry/registry.hpp"
#include "src/support/fail.hpp"

#include <algorithm>
#include <span>

namespace kiln::detail {
namespace {

core::type type_of(number_format format) {
  switch (format.kind) {
  case number_format::boolean:
    return core::type(core::type_kind::boolean);
  case number_format::brain_floating:
    return core::type(core::type_kind::bfloat16);
  case number_format::e4m3:
    return core::type(core::type_kind::float8_e4m3);
  case number_format::e5m2:
    return core::type(core::type_kind::float8_e5m2);
  case number_format::floating:
    if (format.size == 2)
      return core::type(core::type_kind::float16);
    return core::type(format.size == 4 ? core::type_kind::float32 : core::type_kind::float64);
  default:
    return *core::type::integer(format.size * 8, format.kind == number_format::signed_integer);
  }
}

} // namespace

void convert_number(argument_place place, number_format from, const void* source, number_format to,
                    void* target) {
  if (const auto refusal = core::convert_scalar(type_of(from), source, type_of(to), target)) {
    const core::kernel& kernel = runtime::find_kernel(place.kernel).description;
    runtime::refuse("cannot launch '", kernel.name, "': argument ", place.position + 1, " ('",
                    kernel.parameters.at(place.position).name, "'): ", refusal->message);
  }
}

index_t max_resident_blocks(const void* address, const launch_descriptor& launch) {
  runtime::launch_request request = runtime::request_of(launch);
  request.grid = resident; // A grid of one block would not suit a kernel that has cluster_dims.
  return runtime::active_backend().max_resident_blocks(runtime::find_kernel(address), request);
}

void set_shared_memory_carveout(const void* address, int percent) {
  runtime::find_kernel(address).set_carveout(percent);
}

bool algorithm::can_fail(const void* kernel) {
  return runtime::find_kernel(kernel).description.can_fail;
}

void launch_kernel(const void* address, const launch_descriptor& launch,
                   const void* const* arguments, const std::size_t* sizes, std::size_t count) {
  runtime::backend& backend = runtime::active_backend();
  runtime::kernel& target = runtime::find_kernel(address);

  if (!std::ranges::equal(std::span(sizes, count), target.description.parameters, {}, {},
                          &core::parameter::size))
    runtime::refuse(
        "cannot launch '", target.description.name, "': its parameters at ",
        target.description.location,
        " differ from the caller's; both files must see the same types and data models");

  alignas(runtime::parameter_block_alignment) std::byte block[core::max_parameter_block_bytes];
  target.plan.pack(arguments, block);
  backend.launch(target, runtime::request_of(launch), block);
}

} // namespace kiln::detail
