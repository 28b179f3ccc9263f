// The part of CUDA's driver API that Kiln uses, declared here so that building needs no toolkit.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

struct CUctx_st;
struct CUevent_st;
struct CUfunc_st;
struct CUgraph_st;
struct CUgraphExec_st;
struct CUgraphNode_st;
struct CUkern_st;
struct CUlib_st;
struct CUmemPoolHandle_st;
struct CUstream_st;
struct CUuserObject_st;

namespace kiln::runtime::cuda {

using device_address = unsigned long long;

// NOLINTBEGIN(performance-enum-size): the driver's are as wide as an int
enum class status : unsigned {
  success = 0,
  out_of_memory = 2,
  not_initialized = 3,
  deinitialized = 4,
  stub_library = 34,
  no_device = 100,
  invalid_image = 200,
  no_binary_for_gpu = 209,
  invalid_ptx = 218,
  jit_compiler_not_found = 221,
  unsupported_ptx_version = 222,
  jit_compilation_disabled = 223,
  not_found = 500,
  not_ready = 600,
  implicit_capture = 906,
};
enum class device_attribute : unsigned {
  multiprocessors = 16,
  capability_major = 75,
  capability_minor = 76,
  pageable_memory_access = 88,
  concurrent_managed_access = 89,
  max_shared_bytes_opt_in = 97,
  memory_pools = 115,
};
enum class function_attribute : unsigned {
  max_threads = 0,
  static_shared_bytes = 1,
  stack_bytes = 3,
  max_dynamic_shared_bytes = 8,
  shared_carveout = 9,
};
enum class pointer_attribute : unsigned {
  memory_type = 2,
  device_pointer = 3,
  is_managed = 8,
  device_ordinal = 9,
  suits_legacy_sharing = 10,
  range_start = 11,
  range_size = 12,
  pool = 17,
};
enum class context_limit : unsigned { stack_bytes = 0 };
enum class memory_type : unsigned { unknown = 0, host = 1, device = 2 };
enum class pool_attribute : unsigned { may_add_dependencies = 3, release_threshold = 4 };
enum class pool_access : unsigned { none = 0, read_write = 3 };
enum class capture_status : unsigned { none = 0, active = 1, invalidated = 2 };
enum class capture_mode : unsigned { global = 0, own_thread = 1, relaxed = 2 };
enum class tensor_element : unsigned { uint8 = 0, uint16 = 1, uint32 = 2 };
enum class tensor_swizzle : unsigned { bytes_32 = 1, bytes_64 = 2, bytes_128 = 3 };
enum class tensor_promotion : unsigned { bytes_128 = 2 };
enum class jit_option : unsigned {};
enum class library_option : unsigned {};
// NOLINTEND(performance-enum-size)

inline constexpr unsigned lookup_legacy_stream = 1;
inline constexpr unsigned stream_non_blocking = 1;
inline constexpr unsigned event_disable_timing = 2;
inline constexpr unsigned host_alloc_portable = 1;
inline constexpr unsigned host_alloc_device_map = 2;
inline constexpr unsigned host_register_device_map = 2;
inline constexpr unsigned attach_global = 1;
inline constexpr unsigned ipc_enable_peer_access = 1;
inline constexpr unsigned destructor_not_awaited = 1;
inline constexpr std::uintptr_t launch_buffer_pointer = 1;
inline constexpr std::uintptr_t launch_buffer_size = 2;

struct pool_properties {
  unsigned allocation_type = 1; ///< pinned, which is to say not migrating
  unsigned handle_types = 0;
  unsigned location_type = 1; ///< a device
  int device = 0;
  alignas(void*) unsigned char defaults[72] = {};
};

struct memory_location {
  unsigned type = 1; ///< a device
  int device = 0;
};

struct access_grant {
  memory_location location;
  pool_access access = pool_access::read_write;
};

struct cluster_attribute {
  unsigned id = 4;
  alignas(void*) std::array<unsigned, 3> blocks;
  unsigned char unused[52] = {};
};

struct extended_launch {
  std::array<unsigned, 3> grid;
  std::array<unsigned, 3> block;
  unsigned shared_bytes;
  CUstream_st* stream;
  const cluster_attribute* attributes;
  unsigned attribute_count = 1;
};

struct exported_memory {
  char bytes[64];
};

using host_function = void(void* data);
using init_function = status(unsigned flags);
using lookup_function = status(const char* name, void** function, int version, std::uint64_t flags,
                               unsigned* detail);

struct driver_api {
// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define KILN_CUDA_FUNCTION(name, version, parameters) status(*name) parameters = nullptr;
#include "src/cuda/api.def"
};

} // namespace kiln::runtime::cuda
