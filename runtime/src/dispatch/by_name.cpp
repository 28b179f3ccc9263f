// A launch by name, and the cache that makes a warm one a hash, a comparison and the packing.
//
// Each distinct call that has ever resolved has an entry. Entries are never removed, so they are
// read without a lock; one is trusted only if no library was loaded or unloaded since it was bound.
#include <kiln/detail/interpreter.hpp>

#include "src/device/active_backend.hpp"
#include "src/dispatch/resolve.hpp"
#include "src/types/handles.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace kiln::runtime {
namespace {

using argument_list = std::span<const any_argument>;

/// A form belongs to one type, so either handle says it all.
const void* key_of(const any_argument& argument) {
  const detail::described_object& described = argument.described;
  return described.form ? described.form : described.type.handle();
}

struct call {
  call(const call_site& given, argument_list arguments, call* older)
      : name(given.name), conversion_rules(given.conversion_rules), keywords(given.keywords),
        site(given), next(older) {
    site.name = name;
    site.conversion_rules = conversion_rules;
    site.keywords = keywords;
    for (const any_argument& argument : arguments)
      keys.push_back(key_of(argument));
  }

  const std::string name;
  const std::string conversion_rules;
  const std::string keywords;
  call_site site; ///< refers to the strings above
  std::vector<const void*> keys;
  call* const next;
  std::atomic<const binding*> bound = nullptr;
  std::atomic<std::uint64_t> generation = 0;
};

constexpr int bucket_bits = 10;
constinit std::array<std::atomic<call*>, 1 << bucket_bits> buckets = {};

std::atomic<call*>& bucket_of(const call_site& site, argument_list arguments) {
  constexpr std::uint64_t golden_ratio = 0x9e3779b97f4a7c15;
  std::uint64_t hash = std::hash<std::string_view>()(site.name);
  const auto mix = [&](const void* part) {
    hash = (hash ^ reinterpret_cast<std::uintptr_t>(part)) * golden_ratio;
  };
  mix(site.kernel);
  for (const any_argument& argument : arguments)
    mix(key_of(argument));
  return buckets[hash >> (64 - bucket_bits)];
}

call* find(const std::atomic<call*>& bucket, const call_site& site, argument_list arguments) {
  call* entry = bucket.load(std::memory_order_acquire);
  while (entry &&
         !(entry->site == site && std::ranges::equal(entry->keys, arguments, {}, {}, key_of)))
    entry = entry->next;
  return entry;
}

[[gnu::cold, gnu::noinline]] const binding& rebind(std::atomic<call*>& bucket,
                                                   const call_site& site, argument_list arguments) {
  const binding* bound = nullptr;
  resolve(site, arguments, [&](kernel& target) {
    call* entry = find(bucket, site, arguments);
    if (!entry) {
      entry = new call(site, arguments, bucket.load());
      bucket.store(entry, std::memory_order_release);
    }
    // The kernel owns it: another thread may still be using the entry's last binding.
    std::shared_ptr<const binding>& owned = target.bindings[entry];
    if (!owned)
      owned = std::make_shared<binding>(runtime::bind(target, site, arguments));
    bound = owned.get();
    entry->bound.store(bound, std::memory_order_release);
    entry->generation.store(module_generation(), std::memory_order_release);
  });
  return *bound;
}

const binding& find_binding(const call_site& site, argument_list arguments) {
  std::atomic<call*>& bucket = bucket_of(site, arguments);
  const call* const entry = find(bucket, site, arguments);
  if (entry && entry->generation.load(std::memory_order_acquire) == module_generation())
    return *entry->bound.load(std::memory_order_acquire);
  return rebind(bucket, site, arguments);
}

void launch(const call_site& site, const detail::launch_descriptor& described,
            argument_list arguments) {
  backend& device = active_backend();
  const binding& bound = find_binding(site, arguments);

  const std::size_t count = arguments.size() + bound.defaults.size();
  auto** const objects = static_cast<const void**>(__builtin_alloca((count + 1) * sizeof(void*)));
  for (std::size_t i = 0; i < arguments.size(); ++i)
    objects[bound.positions[i]] = arguments[i].object;
  for (const auto& [position, make, size, alignment] : bound.defaults) {
    std::size_t room = size + alignment;
    void* object = __builtin_alloca(room);
    make(std::align(alignment, size, object, room));
    objects[position] = object;
  }
  for (const auto& [position, is_signed] : bound.rounded) {
    auto* const number = static_cast<double*>(__builtin_alloca(sizeof(double)));
    const void* const given = std::exchange(objects[position], number);
    *number = is_signed ? static_cast<double>(*static_cast<const std::int64_t*>(given))
                        : static_cast<double>(*static_cast<const std::uint64_t*>(given));
  }

  alignas(parameter_block_alignment) std::byte block[core::max_parameter_block_bytes];
  if (const std::optional<core::failure> refusal = bound.plan.pack(objects, block))
    refuse("cannot launch '", bound.target->description.name, "': ", refusal->message);
  launch_request request = request_of(described);
  request.stages_host_memory = site.library != detail::loaded_library();
  device.launch(*bound.target, request, block);
}

} // namespace
} // namespace kiln::runtime

namespace kiln {

void detail::launch_any(const kernel_name& name, const launch_descriptor& launch,
                        const any_argument* arguments, std::size_t count) {
  for (std::size_t i = 0; i < count; ++i) {
    const type given = arguments[i].described.type;
    if (!arguments[i].object && given.size() > 0 &&
        runtime::to_core(given).kind() != core::type_kind::none)
      runtime::refuse("launch_any: argument ", i + 1, " has no value");
  }
  launch_named(name, {}, launch, arguments, count);
}

void detail::launch_named(const kernel_name& name, const calling_file& caller,
                          const launch_descriptor& launch, const any_argument* arguments,
                          std::size_t count) {
  runtime::launch({runtime::to_string_view(name.name), name.mode, caller.conversion_rules,
                   caller.private_kernel},
                  launch, {arguments, count});
}

void detail::launch_in(loaded_library library, const kernel_name& name,
                       const launch_descriptor& launch, const any_argument* arguments,
                       std::size_t count) {
  launch_interpreted(library, name, launch, arguments, count, 0, {});
}

void detail::launch_interpreted(loaded_library library, const kernel_name& name,
                                const launch_descriptor& launch, const any_argument* arguments,
                                std::size_t count, std::uint64_t weak, text keywords) {
  runtime::launch({.name = runtime::to_string_view(name.name),
                   .mode = name.mode,
                   .library = library,
                   .weak = weak,
                   .keywords = runtime::to_string_view(keywords)},
                  launch, {arguments, count});
}

void detail::launch_picked(const void* kernel, const launch_descriptor& launch,
                           const any_argument* arguments, std::size_t count) {
  runtime::launch({.name = {}, .kernel = kernel, .is_picked = true}, launch, {arguments, count});
}

} // namespace kiln
