// `lower_bound` and `upper_bound`, for many needles at once.
#pragma once

#include <kiln/detail/algorithm/bounds.hpp>
#include <kiln/detail/algorithm/call.hpp>

namespace kiln {

namespace detail::algorithm {

template <bool IsUpper, class Sorted, class Needles, class Out, class Less>
struct search_elements {
  KILN_DETAIL_INLINE void operator()(index_t i) {
    const value_t<Needles> needle = algorithm::load(needles, i);
    algorithm::store(out, i, algorithm::first_failing(index_t{0}, n, [&](index_t each) -> bool {
                       const value_t<Sorted> item = algorithm::load(sorted, each);
                       if constexpr (IsUpper)
                         return !less(needle, item);
                       else
                         return static_cast<bool>(less(item, needle));
                     }));
  }

  Sorted sorted;
  Needles needles;
  Out out;
  Less less;
  index_t n;
};

template <bool IsUpper, class Sorted, class Needles, class Out, class Less>
void search(call here, Sorted sorted, Needles needles, Out out, const Less& less) {
  const index_t n = algorithm::length(sorted), count = algorithm::length(needles);
  detail::__kiln_require(algorithm::can_hold<value_t<Out>>(n),
                         "the output of kiln::lower_bound or upper_bound cannot hold every "
                         "position; give it wider elements");
  const used<Out> positions = here.writes("out", out, count);
  here.keep_apart(positions, here.reads("sorted", sorted));
  here.allow_in_place(positions, here.reads("needles", needles));
  if (here.reserve(0))
    kiln::parallel_for(
        count, search_elements<IsUpper, Sorted, Needles, Out, Less>{sorted, needles, out, less, n},
        here.stream());
}

} // namespace detail::algorithm

/// `out[i]` is the index of the first element of `sorted` that is not less than `needles[i]`.
template <class Sorted, class Needles, class Out, class Less = detail::algorithm::ascending_order>
void lower_bound(Sorted&& sorted, Needles&& needles, Out&& out,
                 KILN_DETAIL_OPERATION const Less& less = {}, const workspace& where = {}) {
  namespace impl = detail::algorithm;
  if constexpr (impl::valid<impl::input<Sorted>, impl::input<Needles>, impl::output<Out>,
                            impl::holds_integers<Out>,
                            impl::compares<Less, impl::element<Sorted>, impl::element<Needles>>>)
    impl::search<false>({"lower_bound", where}, impl::as_input(sorted), impl::as_input(needles),
                        impl::as_range(out), less);
  else
    detail::unknown_operation();
}

/// `out[i]` is the index of the first element of `sorted` that is greater than `needles[i]`.
template <class Sorted, class Needles, class Out, class Less = detail::algorithm::ascending_order>
void upper_bound(Sorted&& sorted, Needles&& needles, Out&& out,
                 KILN_DETAIL_OPERATION const Less& less = {}, const workspace& where = {}) {
  namespace impl = detail::algorithm;
  if constexpr (impl::valid<impl::input<Sorted>, impl::input<Needles>, impl::output<Out>,
                            impl::holds_integers<Out>,
                            impl::compares<Less, impl::element<Needles>, impl::element<Sorted>>>)
    impl::search<true>({"upper_bound", where}, impl::as_input(sorted), impl::as_input(needles),
                       impl::as_range(out), less);
  else
    detail::unknown_operation();
}

} // namespace kiln
