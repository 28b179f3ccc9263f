// `reduce_by_key` and `segmented_reduce`. The operation must be associative, and need not commute.
#pragma once

#include <kiln/detail/algorithm/given_segments.hpp>
#include <kiln/detail/algorithm/keyed_runs.hpp>

namespace kiln {

namespace detail::algorithm {

template <class Values, class Out>
using total_of = widened<element<Values>, element<Out>>;

template <class Keys, class Values, class OutKeys, class OutValues, class Op,
          class Total = total_of<Values, OutValues>>
struct reduces_runs {
  static consteval bool holds() {
    return valid<input<Keys>, input<Values>, output<OutKeys>, output<OutValues>,
                 tiled<element<Keys>>, has_equality<Keys>, fits<element<Keys>, OutKeys>,
                 converts<element<Values>, Total>, fits<Total, OutValues>, tiled<Total>,
                 combines<Op, Total>>;
  }
};

} // namespace detail::algorithm

/// For each run of equal keys, writes its first key and the total of its values. Waits, and returns
/// the number of runs.
template <class Keys, class Values, class OutKeys, class OutValues,
          class Op = detail::algorithm::plus>
index_t reduce_by_key(Keys&& keys, Values&& values, OutKeys&& out_keys, OutValues&& out_values,
                      KILN_DETAIL_OPERATION const Op& op = {}, const workspace& where = {}) {
  namespace impl = detail::algorithm;
  if constexpr (impl::valid<impl::reduces_runs<Keys, Values, OutKeys, OutValues, Op>>)
    return impl::reduce_by_key<typename impl::total_of<Values, OutValues>::type>(
        "reduce_by_key", where, impl::nowhere(), impl::as_input(keys), impl::as_input(values),
        impl::as_range(out_keys), impl::as_range(out_values), op);
  else
    detail::unknown_operation();
}

/// Leaves that number in `count[0]`, and does not wait. The outputs must be as long as the input.
template <class Count, class Keys, class Values, class OutKeys, class OutValues,
          class Op = detail::algorithm::plus>
void reduce_by_key_into(Count&& count, Keys&& keys, Values&& values, OutKeys&& out_keys,
                        OutValues&& out_values, KILN_DETAIL_OPERATION const Op& op = {},
                        const workspace& where = {}) {
  namespace impl = detail::algorithm;
  if constexpr (impl::valid<impl::holds_index<Count>,
                            impl::reduces_runs<Keys, Values, OutKeys, OutValues, Op>>)
    impl::reduce_by_key<typename impl::total_of<Values, OutValues>::type>(
        "reduce_by_key_into", where, impl::as_range(count), impl::as_input(keys),
        impl::as_input(values), impl::as_range(out_keys), impl::as_range(out_values), op);
  else
    detail::unknown_operation();
}

/// `out[s]` is `init`, combined with the elements from `offsets[s]` up to `offsets[s + 1]`.
template <class In, class Offsets, class Out, class Init, class Op = detail::algorithm::plus>
void segmented_reduce(In&& in, Offsets&& offsets, Out&& out, const Init& init,
                      KILN_DETAIL_OPERATION const Op& op = {}, const workspace& where = {}) {
  namespace impl = detail::algorithm;
  using total = impl::with_init<Init, impl::total_of<In, Out>>;
  if constexpr (impl::valid<impl::input<In>, impl::input<Offsets>, impl::output<Out>,
                            impl::holds_integers<Offsets>, impl::converts<impl::element<In>, total>,
                            impl::converts<std::type_identity<Init>, total>, impl::fits<total, Out>,
                            impl::tiled<total>, impl::combines<Op, total>>)
    impl::segmented_reduce({"segmented_reduce", where}, impl::as_input(in), impl::as_input(offsets),
                           impl::as_range(out), static_cast<typename total::type>(init), op);
  else
    detail::unknown_operation();
}

} // namespace kiln
