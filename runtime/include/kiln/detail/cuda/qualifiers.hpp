// `__global__` and its kin. They are GNU attributes, which may stand anywhere among a declaration's
// specifiers, as CUDA's do.
#pragma once

#include <kiln/detail/cuda/define.hpp>

// NVIDIA's headers define the qualifiers as nothing. This makes them do so now, and not later.
#if KILN_DETAIL_HAS_TOOLKIT
#include <vector_types.h>
#endif
#undef __global__
#undef __device__
#undef __host__
#undef __shared__
#undef __constant__
#undef __managed__
#undef __grid_constant__
#undef __launch_bounds__
#undef __maxnreg__
#undef __cluster_dims__
#undef __forceinline__
#undef __align__

#if KILN_DETAIL_HAS_PLUGIN
#define KILN_DETAIL_QUALIFIER(...) __attribute__((__VA_ARGS__))
#else
#define KILN_DETAIL_QUALIFIER(...)
// The plugin makes it a keyword, since the standard library also uses it as an attribute's name.
#define __noinline__
#endif

#define __global__ KILN_DETAIL_QUALIFIER(kiln_detail_kernel)
#define __device__ KILN_DETAIL_QUALIFIER(kiln_detail_cuda_device)
#define __host__
#define __shared__ KILN_DETAIL_QUALIFIER(kiln_detail_cuda_shared)
#define __constant__ KILN_DETAIL_QUALIFIER(kiln_detail_cuda_constant)
#define __grid_constant__
#define __launch_bounds__(...) KILN_DETAIL_QUALIFIER(kiln_detail_launch_bounds(__VA_ARGS__))
#define __cluster_dims__(...) KILN_DETAIL_QUALIFIER(kiln_detail_cluster_dims(__VA_ARGS__))
#define __maxnreg__(COUNT) KILN_DETAIL_QUALIFIER(kiln_detail_max_registers(COUNT))
#define __forceinline__ __inline__ __attribute__((always_inline))
#define __align__(BYTES) __attribute__((aligned(BYTES)))

#define __managed__ _Pragma("GCC error \"Kiln has no __managed__; pass a kiln::managed_array\"")
