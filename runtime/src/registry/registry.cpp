// Registration, which runs before the program's constructors and so only notes the record, and the
// look-up that reads a manifest when one of its kernels is first wanted.
#include "src/registry/registry.hpp"

#include "core/support/arithmetic.hpp"
#include "src/backend/backend.hpp"
#include "src/backend/process.hpp"
#include "src/support/fail.hpp"

#include <algorithm>
#include <array>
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
        parsed = std::make_unique<module>(*record, module_generation());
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
          parsed = std::make_unique<module>(*record, module_generation());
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

} // namespace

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
  recent_kernel& recent =
      recent_kernels[core::hash_to_bits(reinterpret_cast<std::uintptr_t>(address), recent_bits)];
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
