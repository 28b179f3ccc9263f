// Kiln declares the driver's interface itself, so that it builds without a toolkit. Here that is
// compared with NVIDIA's headers.
// REQUIRES: cuda.h
// DEFINE: %{flags} = -fsyntax-only -Werror=switch -I%t.edited -I%source_dir/runtime %cuda_headers
// RUN: rm -rf %t.edited && %clangxx %{flags} %s

// No enum or constant is left out.
// RUN: grep -oP '^(enum class|inline constexpr \S+) \K\w+' %source_dir/runtime/src/cuda/api.hpp \
// RUN:   | sort > %t.declared
// RUN: grep -oP '^(ENUM|CONSTANT)\(\K\w+' %s | sort | diff %t.declared -

// The check can fail.
// RUN: mkdir -p %t.edited/src/cuda && cp %source_dir/runtime/src/cuda/api.* %t.edited/src/cuda
// RUN: sed -i -e 's/not_ready = 600,/not_ready = 601, unheard_of = 602,/' \
// RUN:   -e 's/attach_global = 1/attach_global = 2/' -e 's/defaults.72./defaults[64]/' \
// RUN:   %t.edited/src/cuda/api.hpp
// RUN: sed -i 's/cuMemAlloc, 3020, (device_address., std::size_t/cuMemAlloc, 3020, (device_address*, unsigned/' \
// RUN:   %t.edited/src/cuda/api.def
// RUN: not %clangxx %{flags} %s 2>&1 | FileCheck %s
// CHECK-DAG: error: enumeration value 'unheard_of' not handled
// CHECK-DAG: error: static assertion failed{{.*}}CUDA_ERROR_NOT_READY
// CHECK-DAG: error: static assertion failed{{.*}}CU_MEM_ATTACH_GLOBAL
// CHECK-DAG: error: static assertion failed{{.*}}CUmemPoolProps
// CHECK-DAG: error: static assertion failed{{.*}}cuMemAlloc
#include "Inputs/same_declaration.hpp"

#include "src/cuda/api.hpp"

#include <cudaTypedefs.h>

using namespace kiln::runtime::cuda;

// clang-format off
ENUM(status, CUresult,
  VALUE(success, CUDA_SUCCESS)
  VALUE(out_of_memory, CUDA_ERROR_OUT_OF_MEMORY)
  VALUE(not_initialized, CUDA_ERROR_NOT_INITIALIZED)
  VALUE(deinitialized, CUDA_ERROR_DEINITIALIZED)
  VALUE(stub_library, CUDA_ERROR_STUB_LIBRARY)
  VALUE(no_device, CUDA_ERROR_NO_DEVICE)
  VALUE(invalid_image, CUDA_ERROR_INVALID_IMAGE)
  VALUE(no_binary_for_gpu, CUDA_ERROR_NO_BINARY_FOR_GPU)
  VALUE(invalid_ptx, CUDA_ERROR_INVALID_PTX)
  VALUE(jit_compiler_not_found, CUDA_ERROR_JIT_COMPILER_NOT_FOUND)
  VALUE(unsupported_ptx_version, CUDA_ERROR_UNSUPPORTED_PTX_VERSION)
  VALUE(jit_compilation_disabled, CUDA_ERROR_JIT_COMPILATION_DISABLED)
  VALUE(not_found, CUDA_ERROR_NOT_FOUND)
  VALUE(not_ready, CUDA_ERROR_NOT_READY)
  VALUE(implicit_capture, CUDA_ERROR_STREAM_CAPTURE_IMPLICIT))
ENUM(device_attribute, CUdevice_attribute,
  VALUE(multiprocessors, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)
  VALUE(capability_major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)
  VALUE(capability_minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)
  VALUE(pageable_memory_access, CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS)
  VALUE(concurrent_managed_access, CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS)
  VALUE(max_shared_bytes_opt_in, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN)
  VALUE(memory_pools, CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED))
ENUM(function_attribute, CUfunction_attribute,
  VALUE(max_threads, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK)
  VALUE(static_shared_bytes, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES)
  VALUE(stack_bytes, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES)
  VALUE(max_dynamic_shared_bytes, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES)
  VALUE(shared_carveout, CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT))
ENUM(pointer_attribute, CUpointer_attribute,
  VALUE(memory_type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE)
  VALUE(device_pointer, CU_POINTER_ATTRIBUTE_DEVICE_POINTER)
  VALUE(is_managed, CU_POINTER_ATTRIBUTE_IS_MANAGED)
  VALUE(device_ordinal, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL)
  VALUE(suits_legacy_sharing, CU_POINTER_ATTRIBUTE_IS_LEGACY_CUDA_IPC_CAPABLE)
  VALUE(range_start, CU_POINTER_ATTRIBUTE_RANGE_START_ADDR)
  VALUE(range_size, CU_POINTER_ATTRIBUTE_RANGE_SIZE)
  VALUE(pool, CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE))
ENUM(context_limit, CUlimit, VALUE(stack_bytes, CU_LIMIT_STACK_SIZE))
ENUM(memory_type, CUmemorytype,
  VALUE(unknown, 0)
  VALUE(host, CU_MEMORYTYPE_HOST)
  VALUE(device, CU_MEMORYTYPE_DEVICE))
ENUM(pool_attribute, CUmemPool_attribute,
  VALUE(may_add_dependencies, CU_MEMPOOL_ATTR_REUSE_ALLOW_INTERNAL_DEPENDENCIES)
  VALUE(release_threshold, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD))
ENUM(pool_access, CUmemAccess_flags,
  VALUE(none, CU_MEM_ACCESS_FLAGS_PROT_NONE)
  VALUE(read_write, CU_MEM_ACCESS_FLAGS_PROT_READWRITE))
ENUM(capture_status, CUstreamCaptureStatus,
  VALUE(none, CU_STREAM_CAPTURE_STATUS_NONE)
  VALUE(active, CU_STREAM_CAPTURE_STATUS_ACTIVE)
  VALUE(invalidated, CU_STREAM_CAPTURE_STATUS_INVALIDATED))
ENUM(capture_mode, CUstreamCaptureMode,
  VALUE(global, CU_STREAM_CAPTURE_MODE_GLOBAL)
  VALUE(own_thread, CU_STREAM_CAPTURE_MODE_THREAD_LOCAL)
  VALUE(relaxed, CU_STREAM_CAPTURE_MODE_RELAXED))
ENUM(tensor_element, CUtensorMapDataType,
  VALUE(uint8, CU_TENSOR_MAP_DATA_TYPE_UINT8)
  VALUE(uint16, CU_TENSOR_MAP_DATA_TYPE_UINT16)
  VALUE(uint32, CU_TENSOR_MAP_DATA_TYPE_UINT32))
ENUM(tensor_swizzle, CUtensorMapSwizzle,
  VALUE(bytes_32, CU_TENSOR_MAP_SWIZZLE_32B)
  VALUE(bytes_64, CU_TENSOR_MAP_SWIZZLE_64B)
  VALUE(bytes_128, CU_TENSOR_MAP_SWIZZLE_128B))
ENUM(tensor_promotion, CUtensorMapL2promotion,
  VALUE(bytes_128, CU_TENSOR_MAP_L2_PROMOTION_L2_128B))
ENUM(jit_option, CUjit_option, )
ENUM(library_option, CUlibraryOption, )

CONSTANT(lookup_legacy_stream, CU_GET_PROC_ADDRESS_LEGACY_STREAM)
CONSTANT(stream_non_blocking, CU_STREAM_NON_BLOCKING)
CONSTANT(event_disable_timing, CU_EVENT_DISABLE_TIMING)
CONSTANT(host_alloc_portable, CU_MEMHOSTALLOC_PORTABLE)
CONSTANT(host_alloc_device_map, CU_MEMHOSTALLOC_DEVICEMAP)
CONSTANT(host_register_device_map, CU_MEMHOSTREGISTER_DEVICEMAP)
CONSTANT(attach_global, CU_MEM_ATTACH_GLOBAL)
CONSTANT(ipc_enable_peer_access, CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS)
CONSTANT(destructor_not_awaited, CU_USER_OBJECT_NO_DESTRUCTOR_SYNC)
CONSTANT(launch_buffer_pointer, CU_LAUNCH_PARAM_BUFFER_POINTER_AS_INT)
CONSTANT(launch_buffer_size, CU_LAUNCH_PARAM_BUFFER_SIZE_AS_INT)
// clang-format on

template <>
struct in_kiln<CUmemPoolProps> : std::type_identity<pool_properties> {};
static_assert(sizeof(pool_properties) == sizeof(CUmemPoolProps));
static_assert(alignof(pool_properties) == alignof(CUmemPoolProps));
static_assert(offsetof(pool_properties, allocation_type) == offsetof(CUmemPoolProps, allocType));
static_assert(offsetof(pool_properties, handle_types) == offsetof(CUmemPoolProps, handleTypes));
static_assert(offsetof(pool_properties, location_type) == offsetof(CUmemPoolProps, location.type));
static_assert(offsetof(pool_properties, device) == offsetof(CUmemPoolProps, location.id));
static_assert(pool_properties().allocation_type == CU_MEM_ALLOCATION_TYPE_PINNED);
static_assert(pool_properties().handle_types == CU_MEM_HANDLE_TYPE_NONE);
static_assert(pool_properties().location_type == CU_MEM_LOCATION_TYPE_DEVICE);

template <>
struct in_kiln<CUmemLocation> : std::type_identity<memory_location> {};
static_assert(sizeof(memory_location) == sizeof(CUmemLocation));
static_assert(offsetof(memory_location, device) == offsetof(CUmemLocation, id));
static_assert(memory_location().type == CU_MEM_LOCATION_TYPE_DEVICE);

template <>
struct in_kiln<CUmemAccessDesc> : std::type_identity<access_grant> {};
static_assert(sizeof(access_grant) == sizeof(CUmemAccessDesc));
static_assert(offsetof(access_grant, access) == offsetof(CUmemAccessDesc, flags));

template <>
struct in_kiln<CUtensorMap> : std::type_identity<void> {};
template <>
struct in_kiln<CUtensorMapInterleave> : std::underlying_type<CUtensorMapInterleave> {};
template <>
struct in_kiln<CUtensorMapFloatOOBfill> : std::underlying_type<CUtensorMapFloatOOBfill> {};

template <>
struct in_kiln<CUlaunchConfig> : std::type_identity<extended_launch> {};
static_assert(sizeof(extended_launch) == sizeof(CUlaunchConfig));
static_assert(offsetof(extended_launch, block) == offsetof(CUlaunchConfig, blockDimX));
static_assert(offsetof(extended_launch, shared_bytes) == offsetof(CUlaunchConfig, sharedMemBytes));
static_assert(offsetof(extended_launch, stream) == offsetof(CUlaunchConfig, hStream));
static_assert(offsetof(extended_launch, attributes) == offsetof(CUlaunchConfig, attrs));
static_assert(offsetof(extended_launch, attribute_count) == offsetof(CUlaunchConfig, numAttrs));
static_assert(sizeof(cluster_attribute) == sizeof(CUlaunchAttribute));
static_assert(offsetof(cluster_attribute, blocks) == offsetof(CUlaunchAttribute, value.clusterDim));
static_assert(cluster_attribute().id == CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION);

template <>
struct in_kiln<CUipcMemHandle> : std::type_identity<exported_memory> {};
static_assert(sizeof(exported_memory) == sizeof(CUipcMemHandle));

template <>
struct in_kiln<CUdriverProcAddressQueryResult>
    : std::underlying_type<CUdriverProcAddressQueryResult> {};
static_assert(is_same_declaration<init_function*, PFN_cuInit_v2000>);
static_assert(is_same_declaration<lookup_function*, PFN_cuGetProcAddress_v12000>);

// The headers have a type for each version of a function, so this checks the versions too.
#define KILN_CUDA_FUNCTION(name, version, parameters)                                              \
  static_assert(is_same_declaration<status(*) parameters, PFN_##name##_v##version>, #name);
#if CUDA_VERSION < 12050
#define KILN_CUDA_OPTIONAL(name, version, parameters)
#endif
#include "src/cuda/api.def"
