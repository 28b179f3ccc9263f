// CUDA's spelling: with this header, the text of an ordinary CUDA kernel compiles unchanged, and
// `kiln::launch` starts it. It includes <kiln/kiln.hpp>.
#pragma once

#ifdef __CUDACC__
#error "a CUDA compiler has its own __global__; include <kiln/kiln.hpp> instead of <kiln/cuda.hpp>"
#else

#include <kiln/kiln.hpp>

#include <kiln/detail/cuda/addresses.hpp>
#include <kiln/detail/cuda/atomics.hpp>
#include <kiln/detail/cuda/cache.hpp>
#include <kiln/detail/cuda/cluster_group.hpp>
#include <kiln/detail/cuda/group_algorithms.hpp>
#include <kiln/detail/cuda/groups.hpp>
#include <kiln/detail/cuda/halves.hpp>
#include <kiln/detail/cuda/indices.hpp>
#include <kiln/detail/cuda/integers.hpp>
#include <kiln/detail/cuda/math.hpp>
#include <kiln/detail/cuda/min_max.hpp>
#include <kiln/detail/cuda/packed_integers.hpp>
#include <kiln/detail/cuda/qualifiers.hpp>
#include <kiln/detail/cuda/rounding.hpp>
#include <kiln/detail/cuda/sync.hpp>
#include <kiln/detail/cuda/vectors.hpp>

// What CUDA code has without asking for it.
#include <assert.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#endif
