// Cooperative groups: the cluster.
#pragma once

#include <kiln/cluster.hpp>
#include <kiln/detail/cuda/groups.hpp>

namespace cooperative_groups {

class cluster_group {
public:
  struct arrival_token {};

  KILN_DETAIL_INLINE static void sync() noexcept { kiln::this_cluster().sync(); }
  KILN_DETAIL_INLINE static arrival_token barrier_arrive() noexcept {
    kiln::this_cluster().arrive();
    return {};
  }
  KILN_DETAIL_INLINE static void barrier_wait(arrival_token&& = {}) noexcept {
    kiln::this_cluster().wait();
  }

  template <class T>
  KILN_DETAIL_INLINE static T* map_shared_rank(T* shared, int rank) noexcept {
    return kiln::this_cluster().map(shared, rank);
  }

  KILN_DETAIL_INLINE static unsigned num_blocks() noexcept {
    return static_cast<unsigned>(kiln::this_cluster().block_count());
  }
  KILN_DETAIL_INLINE static unsigned block_rank() noexcept {
    return static_cast<unsigned>(kiln::this_cluster().block_rank());
  }
  KILN_DETAIL_INLINE static unsigned num_threads() noexcept {
    return num_blocks() * thread_block::num_threads();
  }
  KILN_DETAIL_INLINE static unsigned size() noexcept { return num_threads(); }
  KILN_DETAIL_INLINE static unsigned thread_rank() noexcept {
    return block_rank() * thread_block::num_threads() + thread_block::thread_rank();
  }
  KILN_DETAIL_INLINE static dim3 block_index() noexcept {
    return narrow(kiln::this_cluster().block_index());
  }
  KILN_DETAIL_INLINE static dim3 dim_blocks() noexcept {
    return narrow(kiln::this_cluster().dim());
  }
  KILN_DETAIL_INLINE static dim3 dim_threads() noexcept {
    const dim3 blocks = dim_blocks();
    return {blocks.x * blockDim.x, blocks.y * blockDim.y, blocks.z * blockDim.z};
  }
  KILN_DETAIL_INLINE static dim3 thread_index() noexcept {
    const dim3 at = block_index();
    return {at.x * blockDim.x + threadIdx.x, at.y * blockDim.y + threadIdx.y,
            at.z * blockDim.z + threadIdx.z};
  }

private:
  cluster_group() = default;
  friend cluster_group this_cluster() noexcept;

  KILN_DETAIL_INLINE static dim3 narrow(kiln::dims wide) noexcept {
    return {static_cast<unsigned>(wide.x), static_cast<unsigned>(wide.y),
            static_cast<unsigned>(wide.z)};
  }
};

KILN_DETAIL_INLINE cluster_group this_cluster() noexcept { return {}; }

} // namespace cooperative_groups
