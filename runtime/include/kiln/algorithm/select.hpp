// `copy_if`, `unique_copy` and `partition_copy`, which all keep the order of the elements.
//
// Each waits, and returns how many elements it kept. Its `_into` form leaves that in `count[0]` on
// the device and does not wait; there the outputs must be as long as the input.
#pragma once

#include <kiln/detail/algorithm/select.hpp>

namespace kiln {

/// Copies the elements for which `predicate` holds.
template <class In, class Out, class Predicate>
index_t copy_if(In&& in, Out&& out, KILN_DETAIL_OPERATION const Predicate& predicate,
                const workspace& where = {}) {
  namespace impl = detail::algorithm;
  if constexpr (impl::valid<impl::input<In>, impl::output<Out>, impl::tiled<impl::element<In>>,
                            impl::fits<impl::element<In>, Out>, impl::tests<Predicate, In>>)
    return impl::select("copy_if", where, impl::nowhere(), impl::as_input(in), impl::as_range(out),
                        impl::nowhere(), predicate);
  else
    detail::unknown_operation();
}
template <class Count, class In, class Out, class Predicate>
void copy_if_into(Count&& count, In&& in, Out&& out,
                  KILN_DETAIL_OPERATION const Predicate& predicate, const workspace& where = {}) {
  namespace impl = detail::algorithm;
  if constexpr (impl::valid<impl::holds_index<Count>, impl::input<In>, impl::output<Out>,
                            impl::tiled<impl::element<In>>, impl::fits<impl::element<In>, Out>,
                            impl::tests<Predicate, In>>)
    impl::select("copy_if_into", where, impl::as_range(count), impl::as_input(in),
                 impl::as_range(out), impl::nowhere(), predicate);
  else
    detail::unknown_operation();
}

/// Copies the first of each run of equal elements.
template <class In, class Out>
index_t unique_copy(In&& in, Out&& out, const workspace& where = {}) {
  namespace impl = detail::algorithm;
  if constexpr (impl::valid<impl::input<In>, impl::output<Out>, impl::tiled<impl::element<In>>,
                            impl::fits<impl::element<In>, Out>, impl::has_equality<In>>)
    return impl::select("unique_copy", where, impl::nowhere(), impl::as_input(in),
                        impl::as_range(out), impl::nowhere(), impl::first_of_run());
  else
    detail::unknown_operation();
}
template <class Count, class In, class Out>
void unique_copy_into(Count&& count, In&& in, Out&& out, const workspace& where = {}) {
  namespace impl = detail::algorithm;
  if constexpr (impl::valid<impl::holds_index<Count>, impl::input<In>, impl::output<Out>,
                            impl::tiled<impl::element<In>>, impl::fits<impl::element<In>, Out>,
                            impl::has_equality<In>>)
    impl::select("unique_copy_into", where, impl::as_range(count), impl::as_input(in),
                 impl::as_range(out), impl::nowhere(), impl::first_of_run());
  else
    detail::unknown_operation();
}

/// As `copy_if`, and copies the other elements to `out_false`.
template <class In, class Out, class Others, class Predicate>
index_t partition_copy(In&& in, Out&& out_true, Others&& out_false,
                       KILN_DETAIL_OPERATION const Predicate& predicate,
                       const workspace& where = {}) {
  namespace impl = detail::algorithm;
  if constexpr (impl::valid<impl::input<In>, impl::output<Out>, impl::tiled<impl::element<In>>,
                            impl::fits<impl::element<In>, Out>, impl::output<Others>,
                            impl::fits<impl::element<In>, Others>, impl::tests<Predicate, In>>)
    return impl::select("partition_copy", where, impl::nowhere(), impl::as_input(in),
                        impl::as_range(out_true), impl::as_range(out_false), predicate);
  else
    detail::unknown_operation();
}
template <class Count, class In, class Out, class Others, class Predicate>
void partition_copy_into(Count&& count, In&& in, Out&& out_true, Others&& out_false,
                         KILN_DETAIL_OPERATION const Predicate& predicate,
                         const workspace& where = {}) {
  namespace impl = detail::algorithm;
  if constexpr (impl::valid<impl::holds_index<Count>, impl::input<In>, impl::output<Out>,
                            impl::tiled<impl::element<In>>, impl::fits<impl::element<In>, Out>,
                            impl::output<Others>, impl::fits<impl::element<In>, Others>,
                            impl::tests<Predicate, In>>)
    impl::select("partition_copy_into", where, impl::as_range(count), impl::as_input(in),
                 impl::as_range(out_true), impl::as_range(out_false), predicate);
  else
    detail::unknown_operation();
}

} // namespace kiln
