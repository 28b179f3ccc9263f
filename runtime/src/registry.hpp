// The kernels of the program and of the libraries that it has loaded.
#pragma once

#include <kiln/detail/abi.hpp>

#include "core/manifest.hpp"
#include "core/packing.hpp"

#include <atomic>
#include <deque>

namespace kiln::runtime {

/// The strictest alignment that a kernel's parameter may ask for.
inline constexpr std::size_t parameter_block_alignment = 4096;

struct module;

struct kernel {
  kernel(module& owner, const core::kernel& description);

  module& owner;
  const core::kernel& description;
  core::packing_plan plan;
  std::atomic<void*> backend_state = nullptr;
};

/// One object file, with its manifest read.
struct module {
  /// Throws if the manifest cannot be used.
  explicit module(const detail::module_record& record);

  const detail::module_record& record;
  core::manifest manifest;
  std::deque<kernel> kernels;
  void* backend_state = nullptr;
};

/// The kernel whose host function is at `address`. It lives until its library is unloaded. A
/// thread takes no lock to find one of its recent kernels.
kernel& find_kernel(const void* address);

} // namespace kiln::runtime
