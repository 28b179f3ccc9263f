// `view`: an array that someone else owns.
#pragma once

#include <kiln/detail/range_traits.hpp>
#include <kiln/detail/sequence.hpp>
#include <kiln/detail/strided_iterator.hpp>
#include <kiln/dims.hpp>

#include <type_traits>

KILN_DETAIL_BEGIN_FIXED_LAYOUT
namespace kiln {

/// Layouts: any strides; contiguous with the last index fastest; the same with the first fastest.
struct strided {};
struct c_order {};
struct f_order {};

/// In `view::slice` and `parallel_for`, the indices `start`, `start + step`, ... up to but without
/// `stop`. Those that fall outside the dimension are left out; a negative one does not wrap. `step`
/// is not zero.
struct range {
  index_t start = 0;
  index_t stop = INT64_MAX;
  index_t step = 1;
};

/// In `view::slice`, a whole dimension.
inline constexpr range all{};

namespace detail {

/// A view's shape and strides. They follow its data pointer, which the plugin relies on.
template <int Rank>
struct geometry {
  index_t shape[Rank] = {};
  index_t byte_strides[Rank] = {};
};
template <>
struct geometry<0> {
  static constexpr index_t* shape = nullptr;
  static constexpr index_t* byte_strides = nullptr;
};

/// Does nothing; under the `checked` option the plugin replaces its calls in kernels.
extern "C" constexpr void __kiln_check_index(index_t /*index*/, index_t /*extent*/) noexcept {}

[[noreturn]] KILN_DETAIL_API void refuse_view(const char* complaint);

/// Throws on the host. In a kernel it is a test only under the `checked` option.
extern "C" constexpr void __kiln_require(bool holds, const char* complaint) {
  if (!holds)
    refuse_view(complaint);
}

/// `wanted` without the indices outside [0, extent); `stop` becomes the number that remain.
constexpr range clip(range wanted, index_t extent) noexcept {
  const bool forward = wanted.step > 0;
  const index_t stride = forward ? wanted.step : -wanted.step;
  // Going backward is going forward over the mirrored dimension.
  const auto oriented = [&](index_t index) {
    const index_t bounded = index < -INT64_MAX / 2 ? -INT64_MAX / 2 : index;
    return forward ? bounded : extent - 1 - bounded;
  };
  index_t first = oriented(wanted.start);
  if (first < 0)
    first = (first % stride + stride) % stride;
  const index_t stop = oriented(wanted.stop) < extent ? oriented(wanted.stop) : extent;
  if (first >= stop)
    return {0, 0, wanted.step};
  return {forward ? first : extent - 1 - first, (stop - first - 1) / stride + 1, wanted.step};
}

} // namespace detail

template <class T, int Rank = 1, class Layout = strided>
class view {
  static_assert(Rank >= 0, "a view's rank is zero or more");
  static_assert(std::is_same_v<Layout, strided> || std::is_same_v<Layout, c_order> ||
                    std::is_same_v<Layout, f_order>,
                "a view's layout is kiln::strided, kiln::c_order or kiln::f_order");
  static constexpr bool is_strided = std::is_same_v<Layout, strided>;
  static constexpr bool is_f_order = std::is_same_v<Layout, f_order>;

public:
  using element_type = T;
  using value_type = std::remove_cv_t<T>;
  using layout_type = Layout;
  static constexpr int rank = Rank;

  constexpr view() = default;

  /// Contiguous elements, in C order unless the layout is `f_order`.
  template <detail::integer... Extents>
    requires(sizeof...(Extents) == Rank)
  constexpr explicit(Rank == 0) view(T* data, Extents... extents) noexcept : data_(data) {
    const index_t shape[] = {static_cast<index_t>(extents)..., 0};
    index_t byte_stride = sizeof(T);
    for (int step = 0; step < Rank; ++step) {
      const int d = is_f_order ? step : Rank - 1 - step;
      geometry_.shape[d] = shape[d];
      geometry_.byte_strides[d] = byte_stride;
      byte_stride *= shape[d];
    }
  }

  /// For Kiln's own use: the caller vouches that `geometry` has this layout.
  constexpr view(T* data, const detail::geometry<Rank>& geometry) noexcept
      : data_(data), geometry_(geometry) {}

  /// Adds `const`, forgets the layout, or both. Below rank 2 the two orders are the same.
  template <class Other, class From>
    requires std::is_convertible_v<Other (*)[], T (*)[]> &&
                 (is_strided || std::is_same_v<From, Layout> || Rank == 0 ||
                  (Rank == 1 && !std::is_same_v<From, strided>))
  constexpr view(const view<Other, Rank, From>& other) noexcept
      : data_(other.data_), geometry_(other.geometry_) {}

  constexpr T* data() const noexcept { return data_; }
  constexpr index_t shape(int d) const noexcept { return geometry_.shape[d]; }
  constexpr index_t byte_stride(int d) const noexcept { return geometry_.byte_strides[d]; }
  /// In elements.
  constexpr index_t stride(int d) const noexcept { return byte_stride(d) / index_t{sizeof(T)}; }

  /// The number of elements in all dimensions.
  constexpr index_t size() const noexcept {
    index_t count = 1;
    for (int d = 0; d < Rank; ++d)
      count *= shape(d);
    return count;
  }
  constexpr bool empty() const noexcept { return size() == 0; }

  template <detail::integer... Indices>
    requires(sizeof...(Indices) == Rank)
  KILN_DETAIL_INLINE T& operator()(Indices... indices) const noexcept {
    return element(detail::make_sequence<Rank>{}, static_cast<index_t>(indices)...);
  }

  template <detail::integer Index>
    requires(Rank == 1)
  KILN_DETAIL_INLINE T& operator[](Index index) const noexcept {
    return (*this)(index);
  }

  /// Takes a `range` or an index for each dimension; an index drops its dimension.
  template <class... Slices>
    requires(sizeof...(Slices) == Rank &&
             ((detail::integer<Slices> || std::is_same_v<Slices, range>) && ...))
  KILN_DETAIL_INLINE auto slice(Slices... slices) const noexcept {
    constexpr int kept = (0 + ... + int{std::is_same_v<Slices, range>});
    detail::geometry<kept> result;
    index_t offset = 0;
    [[maybe_unused]] int from = 0;
    [[maybe_unused]] int to = 0;
    ((offset += slice_dimension(slices, from++, result, to)), ...);
    return view<T, kept>(detail::advance_bytes(data_, offset), result);
  }

  /// The same elements with the dimensions in reverse order.
  constexpr auto transposed() const noexcept {
    using reversed =
        std::conditional_t<is_strided, strided, std::conditional_t<is_f_order, c_order, f_order>>;
    detail::geometry<Rank> result;
    for (int d = 0; d < Rank; ++d) {
      result.shape[d] = shape(Rank - 1 - d);
      result.byte_strides[d] = byte_stride(Rank - 1 - d);
    }
    return view<T, Rank, reversed>(data_, result);
  }

  /// The same elements in another shape, in the order of the layout.
  template <detail::integer... Extents>
  KILN_DETAIL_INLINE auto reshaped(Extents... extents) const {
    static_assert(Rank == 1 || !is_strided, "only a contiguous view, or one of rank 1, can be "
                                            "reshaped; make it a c_order or f_order view");
    index_t count = 1;
    const bool overflows =
        (false || ... || __builtin_mul_overflow(count, static_cast<index_t>(extents), &count));
    detail::__kiln_require(!overflows && count == size() &&
                               ((static_cast<index_t>(extents) >= 0) && ...),
                           "a reshaped view must have as many elements as before");
    view<T, sizeof...(Extents), Layout> result(data_, extents...);
    if constexpr (is_strided) {
      index_t step = byte_stride(0);
      for (int d = result.rank; d-- > 0; step *= result.shape(d))
        result.geometry_.byte_strides[d] = step;
    }
    return result;
  }

  /// The same bytes as elements of another type. If its size differs, so does the extent of the
  /// dimension whose elements are adjacent: the first in `f_order`, and otherwise the last.
  template <class Other>
  KILN_DETAIL_INLINE auto reinterpreted() const {
    using element = std::conditional_t<std::is_const_v<T>, const Other, Other>;
    constexpr index_t from = sizeof(T), to = sizeof(Other);
    detail::geometry<Rank> result = geometry_;
    if constexpr (from != to) {
      static_assert(Rank > 0, "a view of rank 0 can only get an element type of the same size");
      constexpr int d = is_f_order ? 0 : Rank - 1;
      detail::__kiln_require((byte_stride(d) == from || shape(d) <= 1) && shape(d) * from % to == 0,
                             "to be reinterpreted, a view's rows must be contiguous and hold a "
                             "whole number of the new elements");
      result.shape[d] = shape(d) * from / to;
      result.byte_strides[d] = to;
    }
    auto bits = reinterpret_cast<index_t>(data_);
    for (int d = 0; d < Rank; ++d)
      bits |= shape(d) > 1 ? result.byte_strides[d] : 0;
    detail::__kiln_require(bits % index_t{alignof(Other)} == 0,
                           "to be reinterpreted, a view must be aligned for the new elements");
    return view<element, Rank, Layout>(reinterpret_cast<element*>(data_), result);
  }

  /// As with a pointer, it then starts `count` elements later. It still ends where it did.
  KILN_DETAIL_INLINE view& operator+=(detail::integer auto count) noexcept
    requires(Rank == 1)
  {
    const auto skipped = static_cast<index_t>(count);
    data_ = is_strided ? detail::advance_bytes(data_, skipped * byte_stride(0)) : data_ + skipped;
    geometry_.shape[0] = skipped < shape(0) ? shape(0) - skipped : 0;
    return *this;
  }
  KILN_DETAIL_INLINE view operator+(detail::integer auto count) const noexcept
    requires(Rank == 1)
  {
    return view(*this) += count;
  }

  /// A contiguous view of any rank is a range of all its elements, in the order of memory.
  KILN_DETAIL_INLINE auto begin() const noexcept
    requires(Rank == 1 || !is_strided)
  {
    if constexpr (is_strided)
      return detail::strided_iterator<T>(data_, byte_stride(0), 0);
    else
      return data_;
  }
  KILN_DETAIL_INLINE auto end() const noexcept
    requires(Rank == 1 || !is_strided)
  {
    return begin() + (Rank > 0 || data_ ? size() : 0);
  }

private:
  template <class, int, class>
  friend class view;

  template <int... Ds, class... Indices>
  KILN_DETAIL_INLINE T& element(detail::sequence<Ds...>, Indices... indices) const noexcept {
    (detail::__kiln_check_index(indices, shape(Ds)), ...);
    if constexpr (is_strided) {
      return *detail::advance_bytes(data_, (0 + ... + (indices * byte_stride(Ds))));
    } else {
      [[maybe_unused]] const index_t at[] = {indices..., 0};
      index_t offset = 0;
      if constexpr (is_f_order)
        ((offset = offset * shape(Rank - 1 - Ds) + at[Rank - 1 - Ds]), ...);
      else
        ((offset = offset * shape(Ds) + at[Ds]), ...);
      return data_[offset];
    }
  }

  /// Appends what `wanted` keeps of dimension `from` to `result`; returns its offset in bytes.
  template <class Slice, int Kept>
  KILN_DETAIL_INLINE index_t slice_dimension(Slice wanted, int from, detail::geometry<Kept>& result,
                                             int& to) const noexcept {
    if constexpr (std::is_same_v<Slice, range>) {
      const auto [first, count, step] = detail::clip(wanted, shape(from));
      result.shape[to] = count;
      result.byte_strides[to++] = (count > 1 ? step : 1) * byte_stride(from);
      return first * byte_stride(from);
    } else {
      detail::__kiln_check_index(static_cast<index_t>(wanted), shape(from));
      return static_cast<index_t>(wanted) * byte_stride(from);
    }
  }

  T* data_ = nullptr;
  [[no_unique_address]] detail::geometry<Rank> geometry_;
};

} // namespace kiln
KILN_DETAIL_END_FIXED_LAYOUT

template <class T, int Rank, class Layout>
inline constexpr bool std::ranges::enable_view<kiln::view<T, Rank, Layout>> = true;
template <class T, int Rank, class Layout>
inline constexpr bool std::ranges::enable_borrowed_range<kiln::view<T, Rank, Layout>> = true;
