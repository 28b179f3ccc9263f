// Clusters: blocks that run at the same time, and reach each other's shared memory. They need sm_90.
#pragma once

#include <kiln/block.hpp>
#include <kiln/launch.hpp>

namespace kiln {

class cluster_group;

/// In a launch without clusters, each block is a cluster of its own.
KILN_DETAIL_INLINE cluster_group this_cluster() noexcept;

class cluster_group {
public:
  /// This cluster's place among those of the grid.
  KILN_DETAIL_INLINE dims index() const noexcept { return read_dims(detail::cluster_index_x); }
  /// Its blocks along each axis, and this block's place among them.
  KILN_DETAIL_INLINE dims dim() const noexcept { return read_dims(detail::cluster_dim_x); }
  KILN_DETAIL_INLINE dims block_index() const noexcept {
    return read_dims(detail::block_in_cluster_x);
  }

  KILN_DETAIL_INLINE int block_count() const noexcept { return read(detail::cluster_blocks); }
  /// This block's place below `block_count()`, with x running fastest.
  KILN_DETAIL_INLINE int block_rank() const noexcept { return read(detail::rank_in_cluster); }

  /// The number of threads, and this thread's place below that.
  KILN_DETAIL_INLINE index_t size() const noexcept {
    return index_t{block_count()} * detail::block_threads();
  }
  KILN_DETAIL_INLINE index_t thread_rank() const noexcept {
    return index_t{block_rank()} * detail::block_threads() + detail::rank_in_block();
  }

  /// Waits for every thread of the cluster that has not ended, and makes their writes visible.
  KILN_DETAIL_INLINE void sync() const noexcept {
    arrive();
    wait();
  }
  /// The two halves of `sync`, which a thread must call by turns. `wait` returns once all have
  /// arrived, and shows what they wrote before that.
  KILN_DETAIL_INLINE void arrive() const noexcept { __kiln_cluster_arrive(); }
  KILN_DETAIL_INLINE void wait() const noexcept { __kiln_cluster_wait(); }

  /// The same place in the shared memory of the block of that rank. It may be used only while that
  /// block runs: after one `sync`, and before another that precedes its end.
  template <class T>
  KILN_DETAIL_INLINE T* map(T* shared, int rank) const noexcept {
    detail::__kiln_check_index(rank, block_count());
    return static_cast<T*>(__kiln_cluster_map(
        const_cast<void*>(static_cast<const volatile void*>(shared)), static_cast<unsigned>(rank)));
  }
  template <class T, int Rank, class Layout>
  KILN_DETAIL_INLINE view<T, Rank, Layout> map(view<T, Rank, Layout> shared,
                                               int rank) const noexcept {
    detail::geometry<Rank> same;
    for (int d = 0; d < Rank; ++d) {
      same.shape[d] = shared.shape(d);
      same.byte_strides[d] = shared.byte_stride(d);
    }
    return {map(shared.data(), rank), same};
  }

private:
  cluster_group() = default;
  friend cluster_group this_cluster() noexcept;

  KILN_DETAIL_INLINE static int read(unsigned which) noexcept {
    return static_cast<int>(__kiln_cluster_register(which));
  }
  KILN_DETAIL_INLINE static dims read_dims(unsigned x) noexcept {
    return {read(x), read(x + 1), read(x + 2)};
  }
};

KILN_DETAIL_INLINE cluster_group this_cluster() noexcept { return {}; }

/// The launch `config`, in clusters of so many blocks along each axis.
constexpr clustered_config in_clusters(dims blocks, const launch_config& config) noexcept {
  return {blocks, config};
}

// `Config` is deduced, so that a list in braces is always a `launch_config`.
template <class... Parameters, class Config, class... Arguments>
  requires std::is_same_v<Config, clustered_config>
void launch(void (*kernel)(Parameters...), const Config& clustered, Arguments&&... arguments) {
  static_assert(sizeof...(Arguments) == sizeof...(Parameters),
                "kiln::launch needs one argument for each of the kernel's parameters");
  const void* const address = reinterpret_cast<const void*>(kernel);
  constexpr detail::make_sequence<sizeof...(Arguments)> positions;
  if constexpr (sizeof...(Arguments) != sizeof...(Parameters))
    return;
  else if constexpr ((detail::is_host_argument<std::remove_cvref_t<Arguments>> || ...))
    detail::launch_staged<Parameters...>(positions, address, clustered, clustered.config.stream,
                                         arguments...);
  else
    detail::launch_converted<Parameters...>(positions, address, clustered, arguments...);
}

} // namespace kiln
