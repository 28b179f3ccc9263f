// Libraries, their kernels, and launches.
#include "emulator/driver/context.hpp"
#include "emulator/images.hpp"
#include "emulator/machine/device.hpp"
#include "emulator/machine/grid.hpp"

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <map>

struct CUfunc_st {
  kiln::emulator::kernel& code;
  CUctx_st* context;
  int carveout = -1;
};

struct CUkern_st {
  CUlib_st* library;
  std::string name;
  std::map<unsigned long long, CUfunc_st> functions = {}; ///< by the contexts' identifiers
};

/// Each context has its own copy of the variables.
struct CUlib_st {
  kiln::emulator::module& in_current_context() {
    return modules.try_emplace(kiln::emulator::current_context()->id, text).first->second;
  }

  std::string text;
  std::map<unsigned long long, kiln::emulator::module> modules = {};
  std::map<std::string, CUkern_st> kernels = {};
};

namespace kiln::emulator {
namespace {

constexpr dimensions max_grid = {0x7fffffff, 0xffff, 0xffff};
constexpr dimensions max_block = {1024, 1024, 64};

u64 resident_blocks(const kernel& target, u64 threads, u64 dynamic_shared_bytes) {
  if (threads > target.entry.syntax.max_threads ||
      dynamic_shared_bytes > target.max_dynamic_shared_bytes)
    return 0;
  const u64 shared = target.static_shared_bytes + dynamic_shared_bytes + reserved_shared_bytes;
  return std::min({blocks_per_multiprocessor,
                   threads_per_multiprocessor / align_up(std::max<u64>(threads, 1), warp_size),
                   (max_shared_bytes() + reserved_shared_bytes) / shared});
}

bool is_valid(const kernel& target, const launch_shape& shape) {
  for (std::size_t axis = 0; axis < 3; ++axis)
    if (shape.grid[axis] - 1 >= max_grid[axis] || shape.block[axis] - 1 >= max_block[axis])
      return false;
  const std::vector<u64>& required = target.entry.syntax.required_block;
  return (required.empty() || std::ranges::equal(required, shape.block)) &&
         resident_blocks(target, shape.block_threads(), shape.dynamic_shared_bytes) > 0;
}

launch_shape shape_of(const extended_launch& given) {
  if (given.attribute_count != 1 || given.attributes->id != cluster_attribute().id)
    stop("the only attribute of a launch that it knows is the size of a cluster");
  return {given.grid, given.block, given.shared_bytes, given.attributes->blocks};
}

bool has_valid_clusters(const launch_shape& shape) {
  for (std::size_t axis = 0; axis < 3; ++axis)
    if (shape.cluster[axis] - 1 >= max_cluster_blocks ||
        shape.grid[axis] % shape.cluster[axis] != 0)
      return false;
  return shape.cluster_blocks() <= (compute_capability() < 90 ? 1 : max_cluster_blocks);
}

/// They come as a pointer to each, or as one buffer in `extra`.
std::optional<std::vector<std::byte>> gather_parameters(const function& entry, void** each,
                                                        void** extra) {
  const extent last = entry.parameters.empty() ? extent() : entry.parameters.back();
  std::vector<std::byte> gathered(last.start + last.bytes);
  if (each) {
    for (const extent& place : entry.parameters)
      std::memcpy(gathered.data() + place.start, *each++, place.bytes);
    return gathered;
  }
  const std::byte* buffer = nullptr;
  std::size_t bytes = 0;
  for (; extra && *extra; extra += 2) {
    if (reinterpret_cast<std::uintptr_t>(extra[0]) == launch_buffer_pointer)
      buffer = static_cast<const std::byte*>(extra[1]);
    else
      bytes = *static_cast<const std::size_t*>(extra[1]);
  }
  if (bytes != gathered.size())
    return std::nullopt;
  std::copy_n(buffer, bytes, gathered.data());
  return gathered;
}

status launch(const CUfunc_st& function, const launch_shape& shape, CUstream_st* stream,
              void** each, void** extra, bool is_cooperative) {
  const auto lock = lock_driver();
  const kernel& target = function.code;
  if (const CUstream_st* const found = find_stream(stream);
      found && found->context != function.context)
    return code::invalid_handle;
  std::optional<std::vector<std::byte>> parameters = gather_parameters(target.entry, each, extra);
  if (!parameters || !is_valid(target, shape))
    return code::invalid_value;
  if (is_cooperative &&
      shape.blocks() > multiprocessors * resident_blocks(target, shape.block_threads(),
                                                         shape.dynamic_shared_bytes))
    return code::cooperative_launch_too_large;
  if (function.carveout >= 0 && setting("KILN_EMULATOR_LOG", 0))
    std::fprintf(stderr, "carve-out of %d%% for %s\n", function.carveout,
                 std::string(target.entry.syntax.name).c_str());
  return submit(stream, [&target, shape, is_cooperative, device = function.context->device,
                         given = std::move(*parameters), work = std::shared_ptr<grid>()]() mutable {
    if (!work)
      work = std::make_shared<grid>(target, shape, std::move(given), is_cooperative);
    work->device = device;
    return work->run();
  });
}

} // namespace

extern "C" {

status cuLibraryLoadData(CUlib_st** library, const void* image, jit_option*, void**, unsigned,
                         library_option*, void**, unsigned) {
  const auto lock = lock_driver();
  std::optional<std::string> text = choose_ptx(image);
  if (!text)
    return status::no_binary_for_gpu;
  *library = new CUlib_st{std::move(*text)};
  (*library)->in_current_context();
  return status::success;
}

status cuLibraryUnload(CUlib_st* library) {
  auto lock = lock_driver();
  queue().wait(queue().fence(nullptr), lock);
  delete library;
  return status::success;
}

status cuLibraryGetKernel(CUkern_st** handle, CUlib_st* library, const char* name) {
  const auto lock = lock_driver();
  if (!library->in_current_context().find_kernel(name))
    return status::not_found;
  *handle = &library->kernels.try_emplace(name, library, name).first->second;
  return status::success;
}

status cuLibraryGetGlobal(device_address* address, std::size_t* bytes, CUlib_st* library,
                          const char* name) {
  const auto lock = lock_driver();
  const symbol* const found = library->in_current_context().find(name);
  if (!found || (found->space != ptx::space::global && found->space != ptx::space::constant))
    return status::not_found;
  if (address)
    *address = window_of(found->space) + found->place.start;
  if (bytes)
    *bytes = found->place.bytes;
  return status::success;
}

status cuKernelGetFunction(CUfunc_st** function, CUkern_st* portable) {
  const auto lock = lock_driver();
  kernel& code = *portable->library->in_current_context().find_kernel(portable->name);
  CUctx_st* const context = current_context();
  *function = &portable->functions.try_emplace(context->id, code, context).first->second;
  return status::success;
}

status cuFuncGetAttribute(int* value, function_attribute which, CUfunc_st* function) {
  const auto lock = lock_driver();
  const kernel& target = function->code;
  switch (which) {
  case function_attribute::max_threads:
    *value = target.entry.syntax.max_threads;
    return status::success;
  case function_attribute::static_shared_bytes:
    *value = target.static_shared_bytes;
    return status::success;
  case function_attribute::stack_bytes:
    *value = target.entry.local_bytes;
    return status::success;
  case function_attribute::max_dynamic_shared_bytes:
    *value = target.max_dynamic_shared_bytes;
    return status::success;
  case function_attribute::shared_carveout:
    *value = function->carveout;
    return status::success;
  }
  return code::invalid_value;
}

status cuFuncSetAttribute(CUfunc_st* function, function_attribute which, int value) {
  const auto lock = lock_driver();
  kernel& target = function->code;
  if (which == function_attribute::shared_carveout && value >= -1 && value <= 100) {
    function->carveout = value;
    return status::success;
  }
  if (which != function_attribute::max_dynamic_shared_bytes || value < 0 ||
      value + target.static_shared_bytes > max_shared_bytes())
    return code::invalid_value;
  target.max_dynamic_shared_bytes = value;
  return status::success;
}

status cuOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, CUfunc_st* function, int threads,
                                                   std::size_t dynamic_shared_bytes) {
  const auto lock = lock_driver();
  *blocks = resident_blocks(function->code, threads, dynamic_shared_bytes);
  return status::success;
}

status cuLaunchKernel(CUfunc_st* function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                      unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                      CUstream_st* stream, void** parameters, void** extra) {
  return launch(*function, {{grid_x, grid_y, grid_z}, {block_x, block_y, block_z}, shared_bytes},
                stream, parameters, extra, false);
}

status cuLaunchKernelEx(const extended_launch* given, CUfunc_st* function, void** parameters,
                        void** extra) {
  const launch_shape shape = shape_of(*given);
  return has_valid_clusters(shape)
             ? launch(*function, shape, given->stream, parameters, extra, false)
             : code::invalid_cluster_size;
}

status cuOccupancyMaxActiveClusters(int* clusters, CUfunc_st* function,
                                    const extended_launch* given) {
  const auto lock = lock_driver();
  const launch_shape shape = shape_of(*given);
  if (!has_valid_clusters(shape))
    return code::invalid_cluster_size;
  *clusters = multiprocessors / shape.cluster_blocks() *
              resident_blocks(function->code, shape.block_threads(), shape.dynamic_shared_bytes);
  return status::success;
}

status cuLaunchCooperativeKernel(CUfunc_st* function, unsigned grid_x, unsigned grid_y,
                                 unsigned grid_z, unsigned block_x, unsigned block_y,
                                 unsigned block_z, unsigned shared_bytes, CUstream_st* stream,
                                 void** parameters) {
  return launch(*function, {{grid_x, grid_y, grid_z}, {block_x, block_y, block_z}, shared_bytes},
                stream, parameters, nullptr, true);
}
}

} // namespace kiln::emulator
