// Where an algorithm runs, and where its scratch memory comes from.
#pragma once

#include <kiln/array.hpp>

#include <cstddef>

namespace kiln {

namespace detail::algorithm {
class call;
} // namespace detail::algorithm

/// The last argument of every algorithm. A stream converts to it.
class workspace {
public:
  /// Scratch memory comes from Kiln's pool.
  workspace(stream_ref on = {}) noexcept : stream_(on) {}
  workspace(CUstream_st* on) noexcept : stream_(on) {}

  /// Scratch memory is the caller's, which nothing else may use until the algorithm has finished.
  workspace(view<std::byte, 1, c_order> scratch, stream_ref on = {}) noexcept
      : stream_(on), scratch_(scratch), has_scratch_(true) {}
  workspace(device_array<std::byte>& scratch KILN_DETAIL_LIFETIME_BOUND,
            stream_ref on = {}) noexcept
      : workspace(scratch.view(), on) {}

  stream_ref stream() const noexcept { return stream_; }

private:
  friend detail::algorithm::call;
  template <class Calls>
  friend std::size_t scratch_bytes(Calls calls);

  stream_ref stream_;
  view<std::byte, 1, c_order> scratch_;
  bool has_scratch_ = false;
  std::size_t* most_bytes_ = nullptr; ///< set while calls are only measured
};

/// The scratch memory that is enough for each algorithm to which `calls(workspace)` passes its
/// argument. Those do not run, and what they return means nothing.
template <class Calls>
std::size_t scratch_bytes(Calls calls) {
  std::size_t most = 0;
  workspace measuring;
  measuring.most_bytes_ = &most;
  calls(measuring);
  return most;
}

} // namespace kiln
