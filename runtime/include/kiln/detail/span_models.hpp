// `std::span`, `std::mdspan` and types like them cross as views. They are recognised by their
// members, so that every file sees the same models, and none pays for <span> or <mdspan>.
#pragma once

#include <kiln/data_model.hpp>
#include <kiln/view.hpp>

// What `assert` calls; its header hides this under NDEBUG.
extern "C" [[gnu::noreturn]] void __assert_fail(const char*, const char*, unsigned,
                                                const char*) noexcept;

namespace kiln {

namespace detail {

template <class T>
concept span_like = requires(T& span) {
  requires std::is_same_v<decltype(span.data()), typename T::element_type*>;
  requires T::extent > 0 && std::is_trivially_copyable_v<T>;
  span.subspan(0, 0);
  T(span.data(), span.size());
};

/// With static extents, or with an accessor that does anything, one crosses member by member.
template <class T>
concept mdspan_like = requires(T& span) {
  requires std::is_same_v<typename T::data_handle_type, typename T::element_type*>;
  requires std::is_same_v<typename T::reference, typename T::element_type&>;
  requires std::is_empty_v<typename T::accessor_type>;
  requires T::rank() > 0 && T::rank() == T::rank_dynamic() && T::is_always_strided();
  T(span.data_handle(), span.mapping());
};

template <class Span, int... Ds>
constexpr auto make_extents(const index_t* shape, sequence<Ds...> /*dimensions*/) {
  return typename Span::extents_type(static_cast<typename Span::index_type>(shape[Ds])...);
}

/// Whether `Index` holds each extent, stride and offset.
template <class Index, class T, int Rank, class Layout>
constexpr bool can_index(const view<T, Rank, Layout>& elements) {
  const auto holds = [](index_t value) {
    return static_cast<index_t>(static_cast<Index>(value)) == value;
  };
  index_t reach = 0;
  for (int d = 0; d < Rank; ++d) {
    const index_t stride = elements.stride(d);
    if (!holds(elements.shape(d)) || !holds(stride))
      return false;
    reach += (elements.shape(d) - 1) * (stride < 0 ? -stride : stride);
  }
  return elements.size() == 0 || holds(reach);
}

/// Asks the mapping of `Span` for the strides of a sample shape.
template <class Span, int Rank = Span::rank()>
constexpr bool has_order(bool is_fortran) {
  index_t shape[Rank] = {};
  for (index_t& extent : shape)
    extent = 2;
  const typename Span::mapping_type sample(make_extents<Span>(shape, make_sequence<Rank>{}));
  for (int d = 0; d < Rank; ++d)
    if (static_cast<index_t>(sample.stride(is_fortran ? d : Rank - 1 - d)) != index_t{1} << d)
      return false;
  return true;
}

/// The view's layout for `Span`; null if it has none.
template <class Span>
constexpr auto layout_of_mdspan() {
  using mapping = typename Span::mapping_type;
  if constexpr (Span::is_always_exhaustive()) {
    if constexpr (has_order<Span>(false))
      return c_order{};
    else if constexpr (has_order<Span>(true))
      return f_order{};
    else
      return nullptr;
  } else if constexpr (requires(mapping given) { mapping(given.extents(), given.strides()); }) {
    return strided{};
  } else {
    return nullptr;
  }
}

} // namespace detail

template <detail::span_like Span>
struct data_model<Span> {
  using element = typename Span::element_type;
  static constexpr bool is_dynamic = Span::extent == decltype(Span::extent)(-1);

  /// A fixed extent stays in the type, as that of an array which is pointed to.
  static auto pack(const Span& span) noexcept {
    if constexpr (is_dynamic)
      return view<element, 1, c_order>(span.data(), span.size());
    else
      return reinterpret_cast<element(*)[Span::extent]>(span.data());
  }
  static Span unpack(auto packed) noexcept {
    if constexpr (is_dynamic)
      return Span(packed.data(), static_cast<decltype(Span::extent)>(packed.size()));
    else
      return Span(reinterpret_cast<element*>(packed), Span::extent);
  }
};

template <detail::mdspan_like Span>
  requires std::is_class_v<decltype(detail::layout_of_mdspan<Span>())>
struct data_model<Span> {
  static constexpr int rank = Span::rank();
  using layout = decltype(detail::layout_of_mdspan<Span>());
  using packed = view<typename Span::element_type, rank, layout>;

  static packed pack(const Span& span) noexcept {
    detail::geometry<rank> geometry;
    for (int d = 0; d < rank; ++d) {
      geometry.shape[d] = static_cast<index_t>(span.extent(d));
      geometry.byte_strides[d] =
          static_cast<index_t>(span.stride(d)) * index_t{sizeof(typename Span::element_type)};
    }
    return {span.data_handle(), geometry};
  }

  static Span unpack(const packed& elements) noexcept {
    using mapping = typename Span::mapping_type;
    if constexpr (sizeof(typename Span::index_type) < sizeof(index_t))
      if (!detail::can_index<typename Span::index_type>(elements))
        __assert_fail("the mdspan's index type holds the array's offsets", __FILE__, __LINE__,
                      __func__);
    index_t shape[rank];
    for (int d = 0; d < rank; ++d)
      shape[d] = elements.shape(d);
    const auto extents = detail::make_extents<Span>(shape, detail::make_sequence<rank>{});
    if constexpr (std::is_same_v<layout, strided>) {
      std::remove_cvref_t<decltype(std::declval<mapping>().strides())> strides = {};
      for (int d = 0; d < rank; ++d)
        strides[d] = static_cast<typename Span::index_type>(elements.stride(d));
      return Span(elements.data(), mapping(extents, strides));
    } else {
      return Span(elements.data(), mapping(extents));
    }
  }
};

} // namespace kiln
