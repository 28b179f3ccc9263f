// A field that is added to the manifest appears among the properties, with no change here.
#include "src/inspect/kernel_info.hpp"

#include "core/manifest/fields.hpp"
#include "core/manifest/report.hpp"
#include "core/variants/wording.hpp"
#include "src/support/fail.hpp"

#include <algorithm>

namespace kiln::runtime {
namespace {

using name_list = std::initializer_list<std::string_view>;

template <class T>
std::string show(const T& value);

/// The fields of `whole` that are not at their default, but for those in `left_out`.
template <class T>
std::vector<property> properties_of(const T& whole, name_list left_out) {
  const T defaults;
  std::vector<property> found;
  core::stored_fields(whole, [&](std::string_view name, auto member) {
    if (whole.*member != defaults.*member && std::ranges::find(left_out, name) == left_out.end())
      found.push_back({std::string(name), runtime::show(whole.*member)});
  });
  return found;
}

template <class T>
std::string show(const T& value) {
  if constexpr (std::is_same_v<T, bool>) {
    return value ? "yes" : "no";
  } else if constexpr (std::is_enum_v<T>) {
    return core::stored_names(value).at(static_cast<std::size_t>(value));
  } else if constexpr (std::is_integral_v<T> || std::is_same_v<T, std::string>) {
    return text(value);
  } else if constexpr (requires { value.has_value(); }) {
    return value ? runtime::show(*value) : "none";
  } else {
    std::string parts;
    if constexpr (requires { value.begin(); }) {
      for (const auto& item : value)
        parts += concat(parts.empty() ? "" : ", ", runtime::show(item));
      return parts;
    } else {
      for (const auto& [name, shown] : properties_of(value, {}))
        parts += concat(parts.empty() ? "" : ", ", name, ": ", shown);
      return "{" + parts + "}";
    }
  }
}

parameter_info info_of(const core::parameter& given) {
  parameter_info made = {given.name,
                         given.type,
                         given.default_value.has_value(),
                         {},
                         properties_of(given, {"name", "type", "size", "alignment", "leaves",
                                               "default_value", "cxx_name"})};
  for (const core::leaf& part : given.leaves)
    made.leaves.push_back({part.name, show(part.type), part.block_offset, part.size,
                           properties_of(part, {"name", "type", "role", "size", "alignment",
                                                "object_offset", "constant", "payload_leaves"})});
  return made;
}

property property_of(const core::kernel& owner, const core::variant& build) {
  std::string facts = build.name;
  if (build.strands() > 1)
    facts += concat("; ", text(build.strands()), " threads in one");
  for (const std::string& phrase : core::describe_facts(owner, build))
    facts += concat("; ", phrase);
  for (const core::resource_usage& usage : build.resources)
    facts += concat("; ", text(usage.registers), " registers on ", usage.architecture);
  return {"variant", facts};
}

} // namespace

kernel_info info_of(const core::manifest& owner, const core::kernel& description) {
  kernel_info made = {.name = description.name,
                      .signature = core::signature_of(description),
                      .symbol = description.symbol,
                      .location = description.location,
                      .source = owner.source,
                      .architectures = owner.architectures,
                      .parameters = {},
                      .parameter_bytes = description.block_bytes,
                      .static_shared_bytes = description.static_shared_bytes,
                      .cooperative = description.cooperative,
                      .resources = {},
                      .properties =
                          properties_of(description, {"name", "symbol", "location", "address",
                                                      "mergeable", "parameters", "element_types",
                                                      "cooperative", "static_shared_bytes", "cpu",
                                                      "needs", "resources", "variants", "part",
                                                      "hidden_arguments", "unwritten_pointers"})};
  for (const core::variant& build : description.variants)
    made.properties.push_back(property_of(description, build));
  for (const std::uint32_t position : description.needs.imports)
    if (position < owner.links.imports.size())
      made.properties.push_back({"imports", owner.links.imports[position].name});
  for (const core::parameter& parameter : description.parameters)
    made.parameters.push_back(info_of(parameter));
  for (const core::resource_usage& usage : description.resources)
    made.resources.push_back(
        {usage.architecture, usage.registers, usage.shared_bytes, usage.stack_bytes,
         properties_of(usage, {"architecture", "registers", "shared_bytes", "stack_bytes"})});
  return made;
}

} // namespace kiln::runtime
