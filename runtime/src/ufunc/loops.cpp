#include "src/ufunc/loops.hpp"

#include <kiln/detail/ufunc/plan.hpp>

#include "src/types/handles.hpp"

#include <algorithm>
#include <mutex>

namespace kiln::runtime {
namespace {

const core::loop_part& part_of(const loop& whole) { return *whole.description->loop; }

const module& owner_of(const loop& whole) { return whole.kernel_for(core::loop_role::copy)->owner; }

bool has_role(const kernel& candidate, core::loop_role role) {
  return candidate.description.loop && candidate.description.loop->role == role;
}

loop gather_loop(const kernel& first) {
  const core::kernel& description = first.description;
  const core::loop_part& part = *description.loop;
  if (part.format != detail::ufunc_format)
    fail(error_kind::bad_binary, "the loop at ", description.location, " has format ", part.format,
         ", but this libkiln knows format ", detail::ufunc_format, "; it needs a newer Kiln");
  loop whole = {&description, {}};
  for (const std::string& spelling : part.types)
    whole.parameters.push_back(value_of(core::parse_type(spelling)));
  for (kernel& each : first.owner.kernels)
    if (const auto& other = each.description.loop;
        other && (other->position == part.position || other->role == core::loop_role::copy))
      whole.kernels[static_cast<std::size_t>(other->role)] = &each;
  if (part.inputs >= part.types.size() || part.types.size() > core::max_loop_operands ||
      part.alignments.size() != part.types.size() || !whole.kernel_for(core::loop_role::copy))
    fail(error_kind::bad_binary, "the manifest is damaged at the loop at ", description.location);
  return whole;
}

/// In the order of their files, and within a file as declared.
std::vector<loop> visible_loops(const detail::ufunc_entry& entry, std::span<kernel* const> loaded) {
  std::vector<loop> loops;
  for (const kernel* each : loaded) {
    if (each->description.name != entry.name ||
        (entry.library && !entry.library->holds(&each->owner.record)) ||
        !(has_role(*each, core::loop_role::map) || has_role(*each, core::loop_role::map_cores)))
      continue;
    const auto later = std::ranges::find_if(loops, [&](const loop& known) {
      return &owner_of(known) == &each->owner &&
             part_of(known).position > each->description.loop->position;
    });
    loops.insert(later, gather_loop(*each));
  }
  const auto is_own = [&](const loop& each) {
    const module& owner = owner_of(each);
    if (!entry.caller_file.empty())
      return each.description->file_id == entry.caller_file;
    return std::ranges::any_of(owner.manifest.kernels, [&](const core::kernel& any) {
      return owner.record.addresses[any.address] == entry.caller;
    });
  };
  if (std::ranges::any_of(loops,
                          [&](const loop& each) { return part_of(each).internal && is_own(each); }))
    std::erase_if(loops, [&](const loop& each) { return !is_own(each); });
  return loops;
}

/// Empty unless `address` is a kernel of a whole program.
std::string file_id_of(const void* address) {
  std::string id;
  with_kernels("\"file_id\"", [&](std::span<kernel* const> loaded) {
    for (const kernel* each : loaded)
      if (each->owner.record.addresses[each->description.address] == address)
        id = each->description.file_id;
  });
  return id;
}

void add_loop(loop_set& set, const loop& added) {
  const core::kernel& first = *(set.loops.empty() ? added : set.loops[0]).description;
  const core::loop_part& part = part_of(added);
  const auto refuse_beside = [&](const core::kernel& other, std::string_view why) {
    refuse("the loops of '", set.name, "' at ", other.location, " and ",
           added.description->location, " ", why);
  };
  if (part.inputs != first.loop->inputs || part.types.size() != first.loop->types.size())
    refuse_beside(first, "differ in their numbers of inputs or outputs");
  if (part.layout != first.loop->layout)
    refuse_beside(first, "differ in their layouts");

  core::loop_signature signature = added.parameters;
  for (core::type& operand : signature)
    operand = operand.kind() == core::type_kind::array ? operand.element() : operand;
  for (std::size_t i = 0; i < set.loops.size(); ++i) {
    const loop& known = set.loops[i];
    if (set.signatures[i] != signature)
      continue;
    // A header's loop is in each file that includes it, perhaps by another path.
    const auto place = [](const loop& each) {
      const std::string_view location = each.description->location;
      return location.substr(location.rfind('/') + 1);
    };
    const bool is_copy = place(known) == place(added) &&
                         !place(added).starts_with(owner_of(added).manifest.source + ":");
    if (&owner_of(known) != &owner_of(added) && !is_copy &&
        (part.internal || known.description->location != added.description->location))
      refuse_beside(*known.description, "have the same types, so a call is ambiguous");
    return;
  }
  set.loops.push_back(added);
  set.signatures.push_back(std::move(signature));
}

loop_set gather_set(const std::string& name, std::span<const loop> loops) {
  const core::loop_part& first = part_of(loops[0]);
  loop_set set = {
      name, module_generation(), first.inputs, first.types.size() - first.inputs, {}, {}, {}};
  if (!first.layout.empty())
    set.layout = value_of(core::parse_core_layout(first.layout));
  for (const loop& each : loops)
    add_loop(set, each);
  return set;
}

[[noreturn]] void refuse_unknown(std::string_view name) {
  const auto last_part = [](std::string_view whole) { return whole.substr(whole.rfind(':') + 1); };
  std::string hint = "tag a function [[kiln::vectorize]], or a template "
                     "[[kiln::vectorize(kiln::types<...>)]], and have the linker keep its file";
  with_kernels(last_part(name), [&](std::span<kernel* const> loaded) {
    for (const kernel* each : loaded)
      if (each->description.loop && last_part(each->description.name) == last_part(name))
        hint = concat("names are qualified: did you mean '", each->description.name, "'?");
  });
  refuse("no ufunc is named '", name, "'\n  ", hint);
}

} // namespace
} // namespace kiln::runtime

namespace kiln::detail {

const runtime::loop_set& ufunc_entry::loops() {
  const runtime::loop_set* known = current.load(std::memory_order_acquire);
  if (known && known->generation == runtime::module_generation())
    return *known;
  known = nullptr;
  runtime::with_kernels(name, [&](std::span<runtime::kernel* const> loaded) {
    if (const auto found = runtime::visible_loops(*this, loaded); !found.empty())
      current = known = &all.emplace_back(runtime::gather_set(name, found));
  });
  if (!known)
    runtime::refuse_unknown(name);
  return *known;
}

ufunc_entry& ufunc_entry::intern(std::string_view name, const void* caller,
                                 std::optional<loaded_library> library) {
  name.remove_prefix(name.starts_with("::") ? 2 : 0);
  static std::mutex mutex;
  using key = std::tuple<std::string_view, const void*, std::uintptr_t>;
  static auto& entries = *new std::map<key, std::unique_ptr<ufunc_entry>>;
  const std::uintptr_t place = library ? library->begin : 0;
  const std::scoped_lock lock(mutex);
  if (const auto found = entries.find({name, caller, place}); found != entries.end())
    return *found->second;
  auto made = std::make_unique<ufunc_entry>();
  made->name = name;
  made->caller = caller;
  made->caller_file = runtime::file_id_of(caller);
  made->library = library;
  made->loops();
  return *(entries[{made->name, caller, place}] = std::move(made));
}

} // namespace kiln::detail
