// The loops of each ufunc, gathered from the manifests of the loaded code.
#pragma once

#include <kiln/detail/library.hpp>

#include "core/ufunc/ufunc.hpp"
#include "src/registry/registry.hpp"

namespace kiln::runtime {

struct loop {
  /// Null if the loop has no such kernel.
  kernel* kernel_for(core::loop_role role) const { return kernels[static_cast<std::size_t>(role)]; }

  const core::kernel* description = nullptr; ///< of any of its kernels
  std::vector<core::type> parameters;        ///< elements, or a gufunc's views
  std::array<kernel*, static_cast<std::size_t>(core::loop_role::copy) + 1> kernels = {};
};

struct loop_set {
  std::string name;
  std::uint64_t generation = 0;
  std::size_t inputs = 0;
  std::size_t outputs = 0;
  std::optional<core::core_layout> layout; ///< of a gufunc
  std::vector<loop> loops;
  std::vector<core::loop_signature> signatures; ///< one for each loop
};

} // namespace kiln::runtime

namespace kiln::detail {

struct ufunc_entry {
  static ufunc_entry& of(const ufunc& handle) { return *handle.entry_; }

  /// Takes no lock unless a library was loaded or unloaded since. Throws if there is no loop.
  const runtime::loop_set& loops();

  static ufunc_entry& intern(std::string_view name, const void* caller,
                             std::optional<loaded_library> library = {});

  std::string name;
  const void* caller = nullptr;          ///< any private kernel of the calling file, if it has some
  std::string caller_file;               ///< its `file_id`
  std::optional<loaded_library> library; ///< the only one whose loops count
  std::atomic<const runtime::loop_set*> current = nullptr;
  /// Another thread may still be using an earlier one. Changed only inside `with_kernels`.
  std::deque<runtime::loop_set> all = {};
};

} // namespace kiln::detail
