// The untyped memory behind arrays, and the copies between such memory.
#pragma once

#include <kiln/dims.hpp>
#include <kiln/stream.hpp>

#include <cstddef>

KILN_DETAIL_BEGIN_FIXED_LAYOUT
namespace kiln::detail {

enum class memory_kind : std::uint8_t { device, pinned, mapped, managed, shareable };
enum class contents : std::uint8_t { unspecified, zeros };

inline constexpr std::size_t buffer_alignment = 256;

/// A view without its types.
struct raw_view {
  const void* data;
  std::size_t item_size;
  int rank;
  const index_t* shape;
  const index_t* byte_strides;
};

struct allocation {
  void* data = nullptr;
  void* owner = nullptr; ///< the back end's note of where `data` came from
};

// Where these take a pointer to a stream, they are ordered on that stream and do not wait. Given
// null, their effect is complete on return.

/// `data` is null if an extent is zero. Refuses a negative extent and a size that overflows.
KILN_DETAIL_API allocation allocate(memory_kind kind, const index_t* shape, int rank,
                                    std::size_t item_size, contents initial, const stream_ref* on);

/// The memory is not reused until all work submitted so far, on any stream, has finished.
KILN_DETAIL_API void deallocate(memory_kind kind, allocation memory) noexcept;

/// Both sides are contiguous. With no stream, this first waits for all work on the device.
KILN_DETAIL_API void copy(const raw_view& from, const raw_view& to, const stream_ref* on);

/// Gathers the host's `from` in C order, into memory that no other work uses yet.
KILN_DETAIL_API void upload(const raw_view& from, void* to, const stream_ref* on);

/// Gathers `from` in C order, after the work on `on` or else on the whole device, and waits.
KILN_DETAIL_API void download(const raw_view& from, void* to, const stream_ref* on);

/// Refuses `call`, which would wait for `on`, if that would spoil a capture.
KILN_DETAIL_API void check_wait(stream_ref on, const char* call);

/// The GPU that holds `data`, or else the current one.
KILN_DETAIL_API int device_of(const void* data);

/// Refuses a new shape that has a negative extent or does not hold `size` elements.
KILN_DETAIL_API void check_reshape(index_t size, const index_t* shape, int rank);

/// Refuses indices that lie outside the shape.
KILN_DETAIL_API void check_indices(const index_t* indices, const index_t* shape, int rank);

/// How many indices a `range` has. Refuses a step of zero.
KILN_DETAIL_API index_t count_indices(index_t start, index_t stop, index_t step);

/// Calls `start`, which launches a kernel. Where that is not possible, as in a capture or while the
/// process ends, the objects go without.
KILN_DETAIL_API void run_destructors(void (*start)(void*, index_t), void* first,
                                     index_t count) noexcept;

/// Refuses foreign memory that the back end cannot use.
KILN_DETAIL_API void check_wrapped(const void* data, std::size_t item_size, std::size_t alignment,
                                   int rank, const index_t* shape, const index_t* strides);

/// Keeps the arrays that a `raw_view` of `source` points to.
template <int Rank>
struct erased_view {
  template <class View>
  explicit erased_view(const View& source) noexcept
      : raw{source.data(), sizeof(*source.data()), Rank, shape, byte_strides} {
    for (int d = 0; d < Rank; ++d) {
      shape[d] = source.shape(d);
      byte_strides[d] = source.byte_stride(d);
    }
  }
  erased_view(const erased_view&) = delete;

  index_t shape[Rank + 1] = {};
  index_t byte_strides[Rank + 1] = {};
  raw_view raw;
};

} // namespace kiln::detail
KILN_DETAIL_END_FIXED_LAYOUT
