#include "emulator/code/module.hpp"

#include "emulator/code/decoder.hpp"
#include "emulator/machine/device.hpp"
#include "emulator/machine/memory.hpp"
#include "emulator/machine/system_calls.hpp"

#include <algorithm>
#include <cstring>
#include <set>

namespace kiln::emulator {
namespace {

using ptx::space;

constexpr u64 function_spacing = 16;
/// Far enough apart that an index a little out of range does not reach the next variable.
constexpr u64 shared_gap = 1024;

/// A matrix descriptor keeps 18 bits of an address. The largest dynamic memory does not wrap around
/// in those, and leaves the lowest to variables.
u64 place_dynamic_shared(const std::vector<ptx::unit>& units) {
  u64 alignment = 16;
  for (const ptx::unit& unit : units)
    for (const ptx::variable& each : unit.variables)
      if (each.space == space::shared && each.linkage == ptx::linkage::external)
        alignment = std::max(alignment, each.alignment);
  return align_up((8 << 20) + (26 << 10), 2 * alignment) + alignment;
}

} // namespace

module::module(std::string ptx) :text_(std::move(ptx)), units_(ptx::parse_units(text_)),
    dynamic_shared_start_(place_dynamic_shared(units_)) {
  std::vector<std::tuple<std::size_t, const ptx::variable*, const symbol*>> placed;
  for (std::size_t unit = 0; unit < units_.size(); ++unit) {
    for (const ptx::function& declared : units_[unit].functions)
      add_function(unit, declared);
    for (const ptx::function& declared : units_[unit].functions)
      if (const symbol* const target = find(unit, declared.alias_of))
        define(unit, declared.name, declared.linkage, *target);
    for (const ptx::variable& declared : units_[unit].variables)
      if (const symbol* const added = add_variable(unit, declared))
        placed.emplace_back(unit, &declared, added);
  }
  for (const auto& [unit, declared, added] : placed)
    initialize(unit, *declared, *added);
}

module::~module() {
  for (const symbol& each : symbols_)
    if (each.space == space::global || each.space == space::constant)
      memory().free(window_of(each.space) + each.place.start);
}

void module::define(std::size_t unit, std::string_view name, ptx::linkage seen,
                    const symbol& defined) {
  const bool is_private = seen == ptx::linkage::internal;
  const symbol*& entry = names_[{is_private ? unit : every_unit, name}];
  if (!entry || seen == ptx::linkage::visible)
    entry = &defined;
}

void module::add_function(std::size_t unit, const ptx::function& declared) {
  const system_call provided = declared.body ? nullptr : find_system_call(declared.name);
  if (!declared.body && !provided)
    return;
  const u64 address = function_window + functions_.size() * function_spacing;
  function& added = functions_.emplace_back(*this, unit, declared, provided);
  define(unit, declared.name, declared.linkage,
         symbols_.emplace_back(symbol{.place = {address, 0}, .code = &added}));
}

symbol& module::add_shared(const ptx::variable& declared) {
  symbol& added =
      symbols_.emplace_back(space::shared, extent{dynamic_shared_start_, 0}, declared.alignment);
  if (declared.linkage == ptx::linkage::external)
    return added;
  // No better aligned than it asks to be, so that an access that counts on more is caught.
  added.place = {align_up(shared_end_ + shared_gap, 2 * declared.alignment) + declared.alignment,
                 declared.bytes};
  shared_end_ = added.place.start + added.place.bytes;
  if (shared_end_ >= dynamic_shared_start_)
    stop("the image has more shared variables than the emulator has addresses for");
  return added;
}

/// Gives the variable if it needs an initial value.
const symbol* module::add_variable(std::size_t unit, const ptx::variable& declared) {
  if (declared.space == space::shared) {
    define(unit, declared.name, declared.linkage, add_shared(declared));
    return nullptr;
  }
  if (declared.linkage == ptx::linkage::external)
    return nullptr;
  if (declared.space != space::global && declared.space != space::constant)
    stop(concat("'", declared.name, "' is outside a function, and not global, const or shared"));
  const auto kind = declared.space == space::global ? memory_kind::variable : memory_kind::constant;
  const u64 address = memory().allocate(kind, declared.bytes, declared.alignment);
  const symbol& added = symbols_.emplace_back(
      declared.space, extent{address - window_of(declared.space), declared.bytes});
  define(unit, declared.name, declared.linkage, added);
  return &added;
}

void module::initialize(std::size_t unit, const ptx::variable& declared, const symbol& placed) {
  std::byte* const data = memory().at_or_below(window_of(placed.space) + placed.place.start)->data;
  std::memset(data, 0, declared.bytes);
  std::ranges::copy(declared.initial, data);
  for (const ptx::relocation& each : declared.relocations) {
    const symbol* const target = find(unit, each.symbol.text);
    if (!target)
      stop(concat("'", declared.name, "' holds the address of '", each.symbol.text,
                  "', which is not defined"));
    initial_addresses_.push_back(target);
    const u64 address =
        target->place.start + each.symbol.value + (each.is_generic ? window_of(target->space) : 0);
    const u64 bits = (address & each.mask) >> std::countr_zero(each.mask);
    std::memcpy(data + each.offset, &bits, std::min<std::size_t>(each.bytes, sizeof bits));
  }
}

const symbol* module::find(std::size_t unit, std::string_view name) const {
  for (const std::size_t scope : {unit, every_unit})
    if (const auto found = names_.find({scope, name}); found != names_.end())
      return found->second;
  return nullptr;
}

const symbol* module::find(std::string_view name) const {
  for (std::size_t unit = 0; unit < units_.size(); ++unit)
    if (const symbol* const found = find(unit, name))
      return found;
  return nullptr;
}

function* module::function_at(u64 address) {
  const u64 index = (address - function_window) / function_spacing;
  return address % function_spacing == 0 && index < functions_.size() ? &functions_[index]
                                                                      : nullptr;
}

kernel* module::find_kernel(std::string_view name) {
  const symbol* const found = find(name);
  if (!found || !found->code || !found->code->syntax.is_kernel)
    return nullptr;
  auto known = kernels_.find(name);
  if (known == kernels_.end())
    known = kernels_.emplace(found->code->syntax.name, describe_kernel(*found->code)).first;
  return &known->second;
}

kernel module::describe_kernel(function& entry) {
  kernel made{entry};
  std::set<const symbol*> seen;
  std::vector<function*> pending = {&entry};
  const auto reach = [&](const symbol* used) {
    if (!seen.insert(used).second)
      return;
    if (used->code && !used->code->syntax.is_kernel)
      pending.push_back(used->code);
    if (used->space == space::shared && used->place.bytes > 0) {
      made.shared_variables.push_back(used);
      made.static_shared_bytes =
          align_up(made.static_shared_bytes, used->alignment) + used->place.bytes;
    }
  };
  while (!pending.empty()) {
    function& next = *pending.back();
    pending.pop_back();
    decode(next);
    made.reads_non_coherently |= next.reads_non_coherently;
    std::ranges::for_each(next.uses, reach);
    if (next.calls_by_address)
      std::ranges::for_each(initial_addresses_, reach);
  }
  made.max_dynamic_shared_bytes =
      default_shared_bytes - std::min(made.static_shared_bytes, default_shared_bytes);
  return made;
}

} // namespace kiln::emulator
