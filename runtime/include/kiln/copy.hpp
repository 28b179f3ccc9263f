// Copies between the host and the device.
#pragma once

#include <kiln/array.hpp>
#include <kiln/detail/ranges.hpp>

#include <initializer_list>
#include <vector>

namespace kiln {

namespace detail {

/// A vector of these is contiguous even for `bool`.
template <class T>
struct cell {
  T value;
};

template <class View, int... Ds>
auto empty_like(const View& model, const stream_ref* on, sequence<Ds...>) {
  return device_array<typename View::value_type, View::rank>(contents::unspecified, on,
                                                             model.shape(Ds)...);
}

template <class Range>
using value_in = std::remove_cvref_t<decltype(*std::begin(std::declval<const Range&>()))>;

template <class Range>
inline constexpr bool has_virtual_tables =
    requires { requires std::is_polymorphic_v<value_in<Range>>; };

template <class Range>
auto to_device(const Range& source, const stream_ref* on) {
  if constexpr (viewable<const Range>) {
    const auto from = detail::view_of(source);
    constexpr int rank = decltype(from)::rank;
    auto result = detail::empty_like(from, on, make_sequence<rank>{});
    detail::upload(erased_view<rank>(from).raw, result.data(), on);
    return result;
  } else {
    using T = std::remove_cvref_t<decltype(*source.begin())>;
    std::vector<cell<T>> cells;
    for (auto&& element : source)
      cells.push_back({element});
    return detail::to_device(view<const T>(reinterpret_cast<const T*>(cells.data()), cells.size()),
                             on);
  }
}

template <class View>
auto to_host(const View& from, const stream_ref* on) {
  using T = typename View::value_type;
  constexpr bool is_bool = std::is_same_v<T, bool>;
  std::vector<std::conditional_t<is_bool, unsigned char, T>> result(
      from.data() ? static_cast<std::size_t>(from.size()) : 0);
  detail::download(erased_view<View::rank>(from).raw, result.data(), on);
  if constexpr (is_bool)
    return std::vector<T>(result.begin(), result.end());
  else
    return result;
}

template <class From, class To>
void copy_views(const From& from, const To& to, const stream_ref* on) {
  static_assert(std::is_same_v<typename From::value_type, typename To::element_type>,
                "kiln::copy needs a writable destination with the source's element type");
  detail::copy(erased_view<From::rank>(from).raw, erased_view<To::rank>(to).raw, on);
}

} // namespace detail

#if defined(__clang__) && !defined(__CUDACC__)
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wgcc-compat"
#define KILN_DETAIL_WARN_OF_TABLES                                                                 \
  __attribute__((diagnose_if(detail::has_virtual_tables<Range>,                                    \
                             "a kernel cannot call the virtual functions of objects that the "     \
                             "host constructed; make them with kiln::make_on_device",              \
                             "warning")))
#else
#define KILN_DETAIL_WARN_OF_TABLES
#endif

/// Copies a range, or a view of host memory with its shape, into a new array that is ready for use
/// on any stream.
template <class Range>
auto to_device(const Range& source) KILN_DETAIL_WARN_OF_TABLES {
  return detail::to_device(source, nullptr);
}
/// The same, ready for later work on `on`. A pinned source is read in the background.
template <class Range>
auto to_device(const Range& source, stream_ref on) KILN_DETAIL_WARN_OF_TABLES {
  return detail::to_device(source, &on);
}
template <class T, class Range = std::initializer_list<T>>
device_array<T> to_device(std::initializer_list<T> source) KILN_DETAIL_WARN_OF_TABLES {
  return detail::to_device(view<const T>(source.begin(), source.size()), nullptr);
}

#undef KILN_DETAIL_WARN_OF_TABLES
#if defined(__clang__) && !defined(__CUDACC__)
#pragma clang diagnostic pop
#endif

/// Waits for all work on the device; returns the elements of an array or a view, in C order.
template <detail::viewable Array>
auto to_host(const Array& source) {
  return detail::to_host(detail::view_of(source), nullptr);
}
/// Waits for the work on `on` only.
template <detail::viewable Array>
auto to_host(const Array& source, stream_ref on) {
  return detail::to_host(detail::view_of(source), &on);
}

/// Waits for all work on the device; returns one element of an array or a view.
template <detail::viewable Array, detail::integer... Indices>
auto read_element(const Array& source, Indices... indices) {
  const auto whole = detail::view_of(source);
  using T = typename decltype(whole)::value_type;
  static_assert(sizeof...(Indices) == whole.rank,
                "kiln::read_element takes an index for each dimension");
  const index_t wanted[] = {static_cast<index_t>(indices)..., 0};
  detail::check_indices(wanted, detail::erased_view<whole.rank>(whole).shape, whole.rank);
  detail::__kiln_require(whole.data() != nullptr, "an array without memory has no element to read");
  alignas(T) unsigned char bytes[sizeof(T)];
  detail::download(detail::erased_view<0>(whole.slice(indices...)).raw, bytes, nullptr);
  return *reinterpret_cast<T*>(bytes);
}

/// Waits for all work on the device, then copies between arrays, views or host containers that are
/// contiguous in C order and of one size.
template <detail::viewable From, detail::viewable To>
void copy(const From& from, To&& to) {
  detail::copy_views(detail::view_of(from), detail::view_of(to), nullptr);
}
/// Queues the copy on `on`. Both sides must stay as they are until that stream has got to it.
template <detail::viewable From, detail::viewable To>
void copy(const From& from, To&& to, stream_ref on) {
  detail::copy_views(detail::view_of(from), detail::view_of(to), &on);
}

} // namespace kiln
