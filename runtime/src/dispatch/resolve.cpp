#include "src/dispatch/resolve.hpp"

#include "core/overloads/overload_set.hpp"
#include "src/dispatch/keywords.hpp"
#include "src/dispatch/remedy.hpp"
#include "src/types/handles.hpp"

#include <algorithm>
#include <set>

namespace kiln::runtime {
namespace {

const void* address_of(const kernel& target) {
  return target.owner.record.addresses[target.description.address];
}

/// An inline kernel or a template's is in every file that uses it.
bool is_same_function(const kernel& a, const kernel& b) {
  return address_of(a) == address_of(b) || (a.description.symbol == b.description.symbol &&
                                            a.description.mergeable && b.description.mergeable);
}

bool is_of_file(const kernel& target, const kernel* other) {
  const std::string& id = target.description.file_id;
  return other && (id.empty() ? &target.owner == &other->owner : id == other->description.file_id);
}

/// The caller's private kernels hide those of other files, as they do from the plugin.
std::vector<kernel*> overload_set(std::string_view name, const kernel* caller,
                                  std::span<kernel* const> loaded) {
  const auto has_name = [&](const kernel* each) {
    return each->description.named && each->description.name == name;
  };
  const bool has_own = std::ranges::any_of(loaded, [&](const kernel* each) {
    return has_name(each) && is_of_file(*each, caller) && each->description.internal;
  });
  std::vector<kernel*> members;
  for (kernel* each : loaded) {
    const bool is_hidden = has_own && each->description.internal && !is_of_file(*each, caller);
    if (has_name(each) && !is_hidden)
      members.push_back(each);
  }
  return members;
}

/// Called for a name that nothing has. Reads every manifest, so a damaged one is reported here.
std::string hint_for_unknown(std::string_view name) {
  const auto last_part = [](std::string_view whole) { return whole.substr(whole.rfind(':') + 1); };
  std::string hint = "\n  if it is in an archive or a library, make the linker keep that, as "
                     "kiln_enable does";
  with_kernels("", [&](std::span<kernel* const> loaded) {
    for (const kernel* each : loaded) {
      const core::kernel& description = each->description;
      if (description.name == name)
        hint = "\n  a template is launched by name only for the types in its kiln::types<...>";
      else if (last_part(description.name) == last_part(name))
        hint = concat("\n  names are qualified: did you mean '", description.name, "'?");
    }
  });
  return hint;
}

kernel& choose(const call_site& site, std::string_view name, std::span<const core::type> types,
               std::span<kernel* const> members) {
  core::overload_set overloads;
  if (!site.conversion_rules.empty())
    overloads.add_rules(value_of(core::read_kernel(site.conversion_rules)).conversions);
  std::vector<kernel*> distinct;
  std::vector<core::kernel> as_called;
  std::set<std::string> misnamed;
  for (kernel* each : members) {
    overloads.add_rules(each->description.conversions);
    const auto is_copy = [&](const kernel* known) { return is_same_function(*known, *each); };
    if (std::ranges::any_of(distinct, is_copy))
      continue;
    const auto order = order_of_call(each->description, types.size(), site.keywords);
    if (!order) {
      misnamed.insert(order.error().message);
      continue;
    }
    distinct.push_back(each);
    core::kernel& reordered = as_called.emplace_back();
    reordered.location = each->description.location;
    for (const std::size_t position : *order)
      reordered.parameters.push_back(each->description.parameters[position]);
    overloads.add(reordered);
  }
  if (distinct.empty()) {
    std::string message = concat("no overload of '", name, "' takes these keywords; candidates:");
    for (const std::string& line : misnamed)
      message += "\n  " + line;
    throw detail::overload_error(message.c_str());
  }

  const auto mode = static_cast<core::overload_mode>(site.mode);
  const auto best = overloads.resolve(name, types, mode, site.weak);
  if (best)
    return *distinct[*best];
  std::string message = best.error().message;
  // For C++, the plugin and the runtime give the same words.
  if (site.library)
    message += remedy(as_called[overloads.nearest(types, mode)].parameters, types);
  throw detail::overload_error(message.c_str());
}

binding::default_argument default_of(const kernel& target, std::size_t position) {
  const core::parameter& left_out = target.description.parameters[position];
  const detail::module_record& record = target.owner.record;
  if (!left_out.default_value || *left_out.default_value >= record.address_count)
    refuse("cannot launch '", target.description.name, "': its definition at ",
           target.description.location, " has no default for '", left_out.name, "'");
  const void* const maker = record.addresses[*left_out.default_value];
  return {position, reinterpret_cast<detail::default_maker>(const_cast<void*>(maker)),
          left_out.size, left_out.alignment};
}

bool is_inexact(const core::parameter& wanted) {
  const core::type whole = value_of(core::parse_type(wanted.type));
  const core::type number = whole.kind() == core::type_kind::optional ? whole.element() : whole;
  return number.is_floating() || number.is_complex();
}

} // namespace

void resolve(const call_site& site, std::span<const any_argument> arguments,
             const std::function<void(kernel&)>& use) {
  kernel* const known = site.kernel ? &find_kernel(site.kernel) : nullptr;
  if (known && site.is_picked)
    return with_kernels(known->description.name, [&](auto /*loaded*/) { use(*known); });

  const std::string_view name = site.name.substr(site.name.starts_with("::") ? 2 : 0);
  std::vector<core::type> types;
  for (const any_argument& argument : arguments)
    types.push_back(to_core(argument.described.type));

  bool is_known = false;
  with_kernels(name, [&](std::span<kernel* const> loaded) {
    std::vector<kernel*> members = overload_set(name, known, loaded);
    if (site.library)
      std::erase_if(members,
                    [&](kernel* each) { return !site.library->holds(&each->owner.record); });
    is_known = !members.empty();
    if (is_known)
      use(choose(site, name, types, members));
  });
  if (!is_known)
    refuse(core::overload_set().resolve(name, types, core::overload_mode::any).error().message,
           hint_for_unknown(name));
}

binding bind(kernel& target, const call_site& site, std::span<const any_argument> arguments) {
  const core::kernel& description = target.description;
  const std::size_t count = arguments.size();
  if (count > description.parameters.size())
    refuse("cannot launch '", description.name, "': ", count, " arguments are too many for ",
           description.parameters.size(), " parameters");
  std::vector<std::size_t> order = value_of(order_of_call(description, count, site.keywords));

  // A default that comes before a keyword's parameter is an argument of its parameter's own type.
  std::vector<core::parameter> described = description.parameters;
  std::size_t described_count = 0;
  std::vector<binding::rounded_argument> rounded;
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t position = order[i];
    const core::type given = to_core(arguments[i].described.type);
    const bool is_rounded = i < 64 && (site.weak >> i & 1) != 0 && given.is_integer() &&
                            given.size() == 8 && is_inexact(description.parameters[position]);
    if (is_rounded)
      rounded.push_back({position, given.is_signed_integer()});
    described[position] = is_rounded
                              ? parameter_of({to_public(core::type(core::type_kind::float64))})
                              : parameter_of(arguments[i].described);
    described_count = std::max(described_count, position + 1);
  }
  core::result<core::packing_plan> plan = core::packing_plan::converting(
      std::span(described).first(described_count), description.parameters);
  if (!plan)
    refuse("cannot launch '", description.name, "': ", plan.error().message);

  std::vector<binding::default_argument> defaults;
  for (const std::size_t position : std::span(order).subspan(count))
    defaults.push_back(default_of(target, position));
  order.resize(count);
  return {&target, std::move(*plan), std::move(order), std::move(defaults), std::move(rounded)};
}

} // namespace kiln::runtime
