// `inclusive_scan` and `exclusive_scan`. The operation must be associative, and need not commute.
#pragma once

#include <kiln/detail/algorithm/scan.hpp>

namespace kiln {

/// `out[i] = in[0] op ... op in[i]`, in place too.
template <class In, class Out, class Op = detail::algorithm::plus>
void inclusive_scan(In&& in, Out&& out, KILN_DETAIL_OPERATION const Op& op = {},
                    const workspace& where = {}) {
  namespace impl = detail::algorithm;
  using total = impl::widened<impl::element<In>, impl::element<Out>>;
  if constexpr (impl::valid<impl::input<In>, impl::output<Out>,
                            impl::converts<impl::element<In>, total>, impl::fits<total, Out>,
                            impl::tiled<total>, impl::combines<Op, total>>)
    impl::scan<false, typename total::type>({"inclusive_scan", where}, impl::as_input(in),
                                            impl::as_range(out), {}, op);
  else
    detail::unknown_operation();
}

/// `out[i] = init op in[0] op ... op in[i - 1]`, in place too.
template <class In, class Out, class Init, class Op = detail::algorithm::plus>
void exclusive_scan(In&& in, Out&& out, const Init& init, KILN_DETAIL_OPERATION const Op& op = {},
                    const workspace& where = {}) {
  namespace impl = detail::algorithm;
  using total = impl::with_init<Init, impl::widened<impl::element<In>, impl::element<Out>>>;
  if constexpr (impl::valid<impl::input<In>, impl::output<Out>,
                            impl::converts<impl::element<In>, total>,
                            impl::converts<std::type_identity<Init>, total>, impl::fits<total, Out>,
                            impl::tiled<total>, impl::combines<Op, total>>) {
    impl::maybe<typename total::type> first;
    first.set(static_cast<typename total::type>(init));
    impl::scan<true>({"exclusive_scan", where}, impl::as_input(in), impl::as_range(out), first, op);
  } else {
    detail::unknown_operation();
  }
}

} // namespace kiln
