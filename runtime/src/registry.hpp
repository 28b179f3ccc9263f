// The kernels of the program and of the libraries that it has loaded.
#pragma once

#include <kiln/detail/abi.hpp>

#include "core/manifest.hpp"
#include "core/packing.hpp"

#include <atomic>
#include <deque>
#include <functional>
#include <map>
#include <memory>

namespace kiln::runtime {

/// The strictest alignment that a kernel's parameter may ask for.
inline constexpr std::size_t parameter_block_alignment = 4096;

struct binding;
struct link_plan;
struct linked_kernel;
struct module;

struct kernel {
  kernel(module& owner, const core::kernel& description);

  module& owner;
  const core::kernel& description;
  core::packing_plan plan;
  /// For each call by name that has reached it. Changed only inside `with_kernels`.
  std::map<const void*, std::shared_ptr<const binding>> bindings;
  std::atomic<void*> backend_state = nullptr;

  /// Of a kernel that imports: those that have stood in for it. See link/plan.hpp.
  std::vector<std::shared_ptr<linked_kernel>> linked_kernels;
  std::atomic<kernel*> linked = nullptr;
  std::atomic<std::uint64_t> linked_at = 0;
  const link_plan* links = nullptr; ///< of such a stand-in
};

/// One object file, with its manifest read.
struct module {
  /// Throws if the manifest cannot be used.
  explicit module(const detail::module_record& record);

  const detail::module_record& record;
  core::manifest manifest;
  std::uint64_t serial; ///< differs from that of any earlier module at this address
  std::deque<kernel> kernels;
  void* backend_state = nullptr;
};

/// The kernel whose host function is at `address`. It lives until its library is unloaded. A
/// thread takes no lock to find one of its recent kernels.
kernel& find_kernel(const void* address);

/// Calls `use`, while no library can come or go, with the kernels of each module whose manifest has
/// the text `mention`, the oldest first. Throws if one of those manifests cannot be used.
void with_kernels(std::string_view mention,
                  const std::function<void(std::span<kernel* const>)>& use);

/// The same, with the modules themselves.
void with_modules(std::string_view mention,
                  const std::function<void(std::span<module* const>)>& use);

/// Changes whenever a module is registered or unregistered, and is never zero.
std::uint64_t module_generation() noexcept;

} // namespace kiln::runtime
