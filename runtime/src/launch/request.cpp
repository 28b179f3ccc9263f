#include "src/launch/request.hpp"

#include "src/support/fail.hpp"

#include <algorithm>
#include <span>

namespace kiln::runtime {
namespace {

using detail::launch_attribute;
using detail::launch_attribute_id;
using detail::launch_descriptor;

static_assert(std::has_unique_object_representations_v<launch_descriptor>,
              "an older libkiln would take padding for a member that it does not know");

constexpr char use_newer[] = "; use the libkiln of the Kiln that built the program, or a newer one";

[[noreturn]] void refuse_attribute(const launch_attribute& given, const char* fault,
                                   const char* remedy = "") {
  refuse("cannot launch: attribute ", static_cast<std::uint64_t>(given.id), fault, remedy);
}

void read_attribute(const launch_attribute& given, launch_request& request) {
  const auto& [first, second, third] = given.values;
  switch (given.id) {
  case launch_attribute_id::unit_of_grid:
    if (first > static_cast<std::uint64_t>(detail::grid_unit::threads) || (second | third) != 0)
      refuse_attribute(given, " has a value that this libkiln does not know", use_newer);
    request.unit = static_cast<detail::grid_unit>(first);
    return;
  case launch_attribute_id::cluster_dims:
    request.cluster = dims(first, second, third);
    return;
  }
  refuse_attribute(given, " is not one that this libkiln knows", use_newer);
}

} // namespace

void check_foreign_size(const launch_descriptor& given) {
  if (given.size < sizeof given)
    refuse("cannot launch: its descriptor has ", given.size, " bytes, but none has fewer than ",
           sizeof given);
  const std::span bytes(reinterpret_cast<const char*>(&given), given.size);
  if (std::ranges::any_of(bytes.subspan(sizeof given), [](char byte) { return byte != 0; }))
    refuse("cannot launch: its descriptor sets a member that this libkiln does not know",
           use_newer);
}

void read_attributes(const launch_descriptor& given, launch_request& request) {
  const std::span attributes(given.attributes, given.attribute_count);
  for (const launch_attribute& each : attributes) {
    for (const launch_attribute* earlier = given.attributes; earlier != &each; ++earlier)
      if (earlier->id == each.id)
        refuse_attribute(each, " is given twice");
    read_attribute(each, request);
  }
}

} // namespace kiln::runtime
