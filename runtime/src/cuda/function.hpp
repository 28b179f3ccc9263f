// A kernel as the driver has loaded it, and what the GPU allows it.
#pragma once

#include "src/cuda/context.hpp"
#include "src/launch/shape.hpp"

#include <atomic>
#include <span>
#include <vector>

namespace kiln::runtime::cuda {

struct loaded_variant;
class tuner;

/// A kernel in one context. `kernel::backend_state` heads a list of these that only grows.
struct function {
  const context* where;
  CUfunc_st* handle;
  launch_limits limits;
  std::span<const core::hidden_argument> hidden_arguments;
  std::span<const core::divisor> divisors;
  std::vector<const core::leaf*> leaves; ///< if it has divisors or tiles
  /// Where a parameter aligned past 16 bytes lies depends on the GPU, so the driver must place it.
  /// It also knows whether this build of a kernel that can fail takes the report.
  /// A cooperative launch takes its parameters in no other way.
  bool passes_leaves;
  std::vector<std::uint64_t> leaf_offsets; ///< in the block, if it passes leaves
  function* next;
  std::atomic<std::size_t> allowed_shared_bytes;
  std::atomic<int> carveout = -1;
  std::size_t stack_bytes;
  std::vector<loaded_variant> variants;
  tuner* tuning; ///< null if its launches are not measured
};

struct loaded_variant {
  const core::variant* description;
  core::variant_check check;
  function* code;
};

/// Lets `loaded` have more than the 48 KiB of dynamic shared memory that the driver starts with.
void allow_large_shared_memory(function& loaded);

/// For its variants too.
void set_carveout(function& loaded, int percent);

/// How many blocks like those of `shape` can run at once.
index_t resident_limit(const function& loaded, const launch_shape& shape);

} // namespace kiln::runtime::cuda
