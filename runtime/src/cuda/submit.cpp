#include "src/cuda/submit.hpp"

#include "core/support/arithmetic.hpp"
#include "core/variants/reciprocals.hpp"
#include "src/cuda/clusters.hpp"
#include "src/cuda/failure_reports.hpp"
#include "src/cuda/tiles.hpp"

#include <cstdlib>
#include <cstring>

namespace kiln::runtime::cuda {
namespace {

/// Puts a build's hidden arguments, in their order, behind the leaves in the block.
class appender {
public:
  appender(const function& chosen, const core::launch_extents& real, const asked_launch& asked)
      : chosen_(chosen), real_(real), asked_(asked), bytes_(asked.description.block_bytes) {}

  /// Returns its place.
  void* append(core::hidden_argument kind) {
    switch (kind) {
    case core::hidden_argument::grid_width:
      return put(asked_.shape.grid[0]);
    case core::hidden_argument::threads_x:
      return put(asked_.shape.grid[0] * asked_.shape.block[0]);
    case core::hidden_argument::threads_y:
      return put(asked_.shape.grid[1] * asked_.shape.block[1]);
    case core::hidden_argument::block_x:
      return put(asked_.shape.block[0]);
    case core::hidden_argument::block_y:
      return put(asked_.shape.block[1]);
    case core::hidden_argument::failure_report:
      // The grid's barrier, a pipeline and `wgmma` all wait for a thread that has ended.
      return put(reinterpret_cast<std::uintptr_t>(
          failure_report_for(*chosen_.where, asked_.stream, asked_.is_captured,
                             asked_.description.cooperative || asked_.description.tiles)));
    case core::hidden_argument::multiplier:
      reciprocal_ = core::reciprocal_of(chosen_.divisors[next_divisor_++], chosen_.leaves,
                                        asked_.block, real_);
      return put(reciprocal_.multiplier);
    case core::hidden_argument::addend:
      return put(reciprocal_.addend);
    case core::hidden_argument::shift:
      return put(reciprocal_.shift);
    case core::hidden_argument::tiles:
      return put_tiles();
    case core::hidden_argument::unknown:
      break;
    }
    std::abort(); // no such build is ever chosen
  }

  /// Of the block so far.
  std::size_t bytes() const { return bytes_; }

private:
  template <class T>
  void* put(const T& value) {
    bytes_ = core::align_up(bytes_, sizeof(T)) + sizeof(T);
    return std::memcpy(static_cast<char*>(asked_.block) + bytes_ - sizeof(T), &value, sizeof(T));
  }

  [[gnu::noinline]] void* put_tiles() {
    return put(tile_arguments_for(chosen_, asked_.description, asked_.shape, asked_.block));
  }

  const function& chosen_;
  const core::launch_extents& real_;
  const asked_launch& asked_;
  std::size_t bytes_;
  std::size_t next_divisor_ = 0;
  core::reciprocal reciprocal_;
};

status launch_kernel(const function& chosen, const core::launch_extents& real,
                     const asked_launch& asked, void** arguments, void** buffer) {
  if (asked.shape.has_clusters()) [[unlikely]] // No build that reshapes the launch is chosen then.
    return launch_in_clusters(chosen, asked.shape, asked.stream, arguments, buffer);
  const auto& [grid, block] = real;
  return driver.cuLaunchKernel(chosen.handle, grid[0], grid[1], grid[2], block[0], block[1],
                               block[2], asked.shape.shared_bytes, asked.stream.native_handle(),
                               arguments, buffer);
}

[[gnu::noinline]] status submit_each(const function& chosen, const core::launch_extents& real,
                                     const asked_launch& asked) {
  const core::kernel& description = asked.description;
  const std::size_t count = chosen.leaf_offsets.size() + chosen.hidden_arguments.size();
  auto** const arguments = static_cast<void**>(__builtin_alloca((count + 1) * sizeof(void*)));
  void** next = arguments;
  char* const packed = static_cast<char*>(asked.block);
  for (const std::uint64_t offset : chosen.leaf_offsets)
    *next++ = packed + offset;
  appender hidden(chosen, real, asked);
  for (const core::hidden_argument kind : chosen.hidden_arguments)
    *next++ = hidden.append(kind);

  if (!description.cooperative)
    return launch_kernel(chosen, real, asked, arguments, nullptr);
  const auto& [grid, block] = real;
  return driver.cuLaunchCooperativeKernel(chosen.handle, grid[0], grid[1], grid[2], block[0],
                                          block[1], block[2], asked.shape.shared_bytes,
                                          asked.stream.native_handle(), arguments);
}

} // namespace

status submit(const function& chosen, const core::launch_extents& real, const asked_launch& asked) {
  if (chosen.passes_leaves)
    return submit_each(chosen, real, asked);
  appender hidden(chosen, real, asked);
  for (const core::hidden_argument kind : chosen.hidden_arguments)
    hidden.append(kind);
  std::size_t bytes = hidden.bytes();
  // NOLINTBEGIN(performance-no-int-to-ptr)
  void* buffer[] = {reinterpret_cast<void*>(launch_buffer_pointer), asked.block,
                    reinterpret_cast<void*>(launch_buffer_size), &bytes, nullptr};
  // NOLINTEND(performance-no-int-to-ptr)
  return launch_kernel(chosen, real, asked, nullptr, bytes ? buffer : nullptr);
}

} // namespace kiln::runtime::cuda
