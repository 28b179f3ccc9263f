// `sort`, `sort_by_key` and `merge`. All are stable.
#pragma once

#include <kiln/detail/algorithm/merge.hpp>
#include <kiln/detail/algorithm/radix_chunks.hpp>
#include <kiln/detail/algorithm/radix_tiles.hpp>

namespace kiln {

namespace detail::algorithm {

template <class Keys, class Less>
concept sorts_by_radix =
    is_view<Keys> && radix_key<value_t<Keys>> &&
    (std::is_same_v<Less, ascending_order> || std::is_same_v<Less, descending_order>);

template <class Less, class Keys, class Values>
void radix_sort(call& here, Keys keys, Values values) {
  using Key = value_t<Keys>;
  using digits = digits_of<Key, std::is_same_v<Less, descending_order>>;
  constexpr bool has_values = !std::is_same_v<Values, nowhere>;
  const index_t n = algorithm::length(keys);
  const auto take_buffers = [&] {
    const two_buffers<Keys> of_keys = {keys, here.take<Key>(n)};
    if constexpr (has_values)
      return std::pair(of_keys, two_buffers<Values>{values, here.take<value_t<Values>>(n)});
    else
      return std::pair(of_keys, values);
  };
  using moved = decltype(take_buffers().second);
  const index_t room =
      call::room_for<Key>(n) + call::room_for<std::byte>(n * index_t{value_bytes<moved>()});
  if (here.is_on_gpu())
    algorithm::radix_sort_on_gpu<digits, Keys, moved>(here, n, room, take_buffers);
  else
    algorithm::radix_sort_on_cpu<digits, Keys, moved>(here, n, room, take_buffers);
}

template <class Keys, class Less>
void sort(call here, Keys keys, const Less& less) {
  if (here.writes("keys", keys, algorithm::length(keys)).count < 2)
    return;
  if constexpr (sorts_by_radix<Keys, Less>)
    algorithm::radix_sort<Less>(here, keys, nowhere());
  else
    algorithm::merge_sort(here, keys, less);
}

template <class Less>
struct by_key {
  template <class Pair>
  KILN_DETAIL_INLINE bool operator()(const Pair& a, const Pair& b) {
    return static_cast<bool>(less(std::get<0>(a), std::get<0>(b)));
  }

  Less less;
};

template <class Keys, class Values, class Less>
void sort_by_key(call here, Keys keys, Values values, const Less& less) {
  const index_t n = algorithm::length(keys);
  here.need("values", algorithm::length(values), length_rule::exactly, n);
  here.keep_apart(here.writes("values", values, n), here.writes("keys", keys, n));
  if (n < 2)
    return;
  if constexpr (sorts_by_radix<Keys, Less> &&
                sizeof(value_t<Values>) <= gpu_policy::largest_radix_value &&
                alignof(value_t<Values>) <= 16)
    algorithm::radix_sort<Less>(here, keys, values);
  else
    algorithm::merge_sort(here, zip_view<Keys, Values>(keys, values), by_key<Less>{less});
}

template <class Keys, class Values>
struct key_and_value {
  using type = std::tuple<element_t<Keys>, element_t<Values>>;
};

/// Elements of two types meet in that of the output, or a wider one.
template <class First, class Second, class Out>
struct merged
    : std::conditional_t<std::is_same_v<element_t<First>, element_t<Second>>, element<First>,
                         widened<element<First>, widened<element<Second>, element<Out>>>> {};

} // namespace detail::algorithm

template <class Keys, class Less = detail::algorithm::ascending_order>
void sort(Keys&& keys, KILN_DETAIL_OPERATION const Less& less = {}, const workspace& where = {}) {
  namespace impl = detail::algorithm;
  if constexpr (impl::valid<impl::output<Keys>, impl::tiled<impl::element<Keys>>,
                            impl::compares<Less, impl::element<Keys>>>)
    impl::sort({"sort", where}, impl::as_range(keys), less);
  else
    detail::unknown_operation();
}

/// Each value moves with its key.
template <class Keys, class Values, class Less = detail::algorithm::ascending_order>
void sort_by_key(Keys&& keys, Values&& values, KILN_DETAIL_OPERATION const Less& less = {},
                 const workspace& where = {}) {
  namespace impl = detail::algorithm;
  if constexpr (impl::valid<impl::output<Keys>, impl::output<Values>,
                            impl::tiled<impl::key_and_value<Keys, Values>>,
                            impl::compares<Less, impl::element<Keys>>>)
    impl::sort_by_key({"sort_by_key", where}, impl::as_range(keys), impl::as_range(values), less);
  else
    detail::unknown_operation();
}

/// Merges two sorted ranges. Of equal elements, those of `first` come first.
template <class First, class Second, class Out, class Less = detail::algorithm::ascending_order>
void merge(First&& first, Second&& second, Out&& out, KILN_DETAIL_OPERATION const Less& less = {},
           const workspace& where = {}) {
  namespace impl = detail::algorithm;
  using item = impl::merged<First, Second, Out>;
  if constexpr (impl::valid<impl::input<First>, impl::input<Second>, impl::output<Out>,
                            impl::converts<impl::element<First>, item>,
                            impl::converts<impl::element<Second>, item>, impl::fits<item, Out>,
                            impl::tiled<item>, impl::compares<Less, item>>)
    impl::merge<typename item::type>({"merge", where}, impl::as_input(first),
                                     impl::as_input(second), impl::as_range(out), less);
  else
    detail::unknown_operation();
}

} // namespace kiln
