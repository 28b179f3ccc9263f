// Registration, which runs before the program's constructors and so only notes the record, and the
// look-up that reads a manifest when one of its kernels is first wanted.
#include "src/registry.hpp"

#include "src/backend.hpp"
#include "src/fail.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <list>
#include <mutex>
#include <span>
#include <unordered_map>

namespace kiln::runtime {
namespace {

struct registration {
  const detail::module_record* record;
  std::unique_ptr<module> parsed;
};

constinit std::atomic<std::uint64_t> registry_changes = 1;

class registry {
public:
  /// Never destroyed: libraries unregister after the last static destructor.
  static registry& instance() {
    static auto* const only = new registry;
    return *only;
  }

  void add(const detail::module_record* record) {
    const std::scoped_lock lock(mutex_);
    registrations_.push_back({record, nullptr});
    ++registry_changes;
  }

  std::unique_ptr<module> remove(const detail::module_record* record) {
    const std::scoped_lock lock(mutex_);
    const auto found = std::ranges::find(registrations_, record, &registration::record);
    if (found == registrations_.end())
      return nullptr;
    std::unique_ptr<module> parsed = std::move(found->parsed);
    registrations_.erase(found);
    ++registry_changes;
    if (parsed)
      std::erase_if(kernels_, [&](const auto& entry) { return &entry.second->owner == &*parsed; });
    return parsed;
  }

  kernel& find(const void* address) {
    const std::scoped_lock lock(mutex_);
    if (const auto found = kernels_.find(address); found != kernels_.end())
      return *found->second;
    kernel& result = search(address);
    kernels_.emplace(address, &result);
    return result;
  }

  void with_modules(std::string_view mention,
                    const std::function<void(std::span<module* const>)>& use) {
    const std::scoped_lock lock(mutex_);
    std::vector<module*> modules;
    for (auto& [record, parsed] : registrations_) {
      if (std::string_view(record->manifest, record->manifest_size).find(mention) ==
          std::string_view::npos)
        continue;
      if (!parsed)
        parsed = std::make_unique<module>(*record);
      modules.push_back(parsed.get());
    }
    use(modules);
  }

private:
  /// Several files may hold an inline kernel. The oldest is the last that `dlclose` can take away.
  kernel& search(const void* address) {
    std::exception_ptr unreadable;
    for (auto& [record, parsed] : registrations_) {
      const std::span addresses(record->addresses, record->address_count);
      if (std::ranges::find(addresses, address) == addresses.end())
        continue;
      try {
        if (!parsed)
          parsed = std::make_unique<module>(*record);
      } catch (const error&) {
        unreadable = std::current_exception();
        continue;
      }
      for (kernel& candidate : parsed->kernels)
        if (addresses[candidate.description.address] == address)
          return candidate;
    }
    if (unreadable)
      std::rethrow_exception(unreadable);
    fail(error_kind::bad_binary,
         "the function given to kiln::launch is not a kernel: tag it [[kiln::kernel]], and compile "
         "the file that defines it with clang++ -fplugin=libkiln_plugin.so");
  }

  std::mutex mutex_;
  std::list<registration> registrations_;
  std::unordered_map<const void*, kernel*> kernels_;
};

/// Counts removals, which void every thread's recent kernels. Zero marks an unused entry.
constinit std::atomic<std::uint64_t> generation = 1;

struct recent_kernel {
  const void* address = nullptr;
  std::uint64_t generation = 0;
  kernel* found = nullptr;
};
constexpr int recent_bits = 6;
constinit thread_local std::array<recent_kernel, 1 << recent_bits> recent_kernels;

core::manifest read(const detail::module_record& record) {
  auto manifest = core::read_manifest({record.manifest, record.manifest_size});
  if (!manifest)
    fail(error_kind::bad_binary, manifest.error().message);
  return std::move(*manifest);
}

bool fits(const core::kernel& description, const detail::module_record& record) {
  const auto is_aligned = [](const core::parameter& parameter) {
    return std::ranges::all_of(parameter.leaves, [](const core::leaf& leaf) {
      return leaf.alignment <= parameter_block_alignment;
    });
  };
  return description.address < record.address_count &&
         description.cpu.entry < record.address_count &&
         description.block_bytes <= core::max_parameter_block_bytes &&
         std::ranges::all_of(description.parameters, is_aligned);
}

bool fits(const core::link_table& links, const detail::module_record& record) {
  const auto is_known = [&](core::address_index index) { return index < record.address_count; };
  const auto is_sound = [&](const core::linked_variable& variable) {
    return is_known(variable.offset) && std::has_single_bit(variable.alignment);
  };
  return std::ranges::all_of(links.imports, is_known, &core::linked_function::address) &&
         std::ranges::all_of(links.exports, is_known, &core::linked_function::address) &&
         std::ranges::all_of(links.shared, is_sound) &&
         (!links.importers_image || is_known(*links.importers_image)) &&
         (!links.exports_image || is_known(*links.exports_image));
}

} // namespace

kernel::kernel(module& owner, const core::kernel& description)
    : owner(owner), description(description),
      plan(core::packing_plan::identity(description.parameters)) {}

module::module(const detail::module_record& record) :record(record), manifest(read(record)),
    serial(module_generation()) {
  if (!fits(manifest.links, record))
    fail(error_kind::bad_binary, "the manifest of ", manifest.source, " is damaged at its links");
  for (const core::address_index image : manifest.later_parts)
    if (image >= record.address_count)
      fail(error_kind::bad_binary, "the manifest of ", manifest.source, " is damaged at its parts");
  for (const core::variable& variable : manifest.variables)
    if (variable.address >= record.address_count)
      fail(error_kind::bad_binary, "the manifest of ", manifest.source, " is damaged at variable '",
           variable.name, "'");
  for (const core::kernel& description : manifest.kernels) {
    if (!fits(description, record))
      fail(error_kind::bad_binary, "the manifest of ", manifest.source, " is damaged at kernel '",
           description.name, "'");
    kernels.emplace_back(*this, description);
  }
}

void with_kernels(std::string_view mention,
                  const std::function<void(std::span<kernel* const>)>& use) {
  with_modules(mention, [&](std::span<module* const> modules) {
    std::vector<kernel*> kernels;
    for (module* const code : modules)
      for (kernel& each : code->kernels)
        kernels.push_back(&each);
    use(kernels);
  });
}

void with_modules(std::string_view mention,
                  const std::function<void(std::span<module* const>)>& use) {
  registry::instance().with_modules(mention, use);
}

std::uint64_t module_generation() noexcept {
  return registry_changes.load(std::memory_order_acquire);
}

kernel& find_kernel(const void* address) {
  constexpr std::uint64_t golden_ratio = 0x9e3779b97f4a7c15;
  recent_kernel& recent = recent_kernels[reinterpret_cast<std::uintptr_t>(address) * golden_ratio >>
                                         (64 - recent_bits)];
  const std::uint64_t now = generation.load(std::memory_order_acquire);
  if (recent.address != address || recent.generation != now) [[unlikely]]
    recent = {address, now, &registry::instance().find(address)};
  return *recent.found;
}

} // namespace kiln::runtime

using namespace kiln;
using namespace kiln::runtime;

// A forked child can launch nothing, and another thread may have held the registry's lock.

void kiln_register_module(const detail::module_record* record) noexcept {
  if (!is_forked())
    registry::instance().add(record);
}

void kiln_unregister_module(const detail::module_record* record) noexcept {
  if (is_forked())
    return;
  const std::unique_ptr<module> removed = registry::instance().remove(record);
  if (!removed)
    return;
  ++generation;
  if (backend* const running = running_backend())
    running->unload(*removed);
}

void kiln_kernel_called(const detail::module_record* record, std::uint32_t kernel_index) noexcept {
  const core::kernel called = read(*record).kernels.at(kernel_index);
  std::fprintf(stderr,
               "kiln: %s: kernel '%s' was called as a function on the host; start it with "
               "kiln::launch\n",
               called.location.c_str(), called.name.c_str());
  std::abort();
}

void kiln_outside_kernel(const char* what, const char* site) noexcept {
  std::fprintf(stderr, "kiln: %s%s%s exists only in a kernel, but host code reached it\n", site,
               *site ? ": " : "", what);
  std::abort();
}
