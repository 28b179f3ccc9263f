// `fill` and `transform`.
#pragma once

#include <kiln/detail/algorithm/call.hpp>

namespace kiln {

namespace detail::algorithm {

template <class Out>
struct fill_elements {
  KILN_DETAIL_INLINE void operator()(index_t i) { algorithm::store(out, i, value); }

  Out out;
  value_t<Out> value;
};

template <class In, class Out, class Function>
struct transform_elements {
  KILN_DETAIL_INLINE void operator()(index_t i) {
    algorithm::store(out, i, algorithm::apply(function, algorithm::load(in, i)));
  }

  In in;
  Out out;
  Function function;
};

template <class Out>
void fill(call here, Out out, const value_t<Out>& value) {
  const index_t n = here.writes("out", out, algorithm::length(out)).count;
  if (here.reserve(0))
    kiln::parallel_for(n, fill_elements<Out>{out, value}, here.stream());
}

template <class In, class Out, class Function>
void transform(call here, In in, Out out, const Function& function) {
  const index_t n = algorithm::length(in);
  here.allow_in_place(here.writes("out", out, n), here.reads("in", in));
  if (here.reserve(0))
    kiln::parallel_for(n, transform_elements<In, Out, Function>{in, out, function}, here.stream());
}

} // namespace detail::algorithm

template <class Out, class T>
void fill(Out&& out, const T& value, const workspace& where = {}) {
  namespace impl = detail::algorithm;
  if constexpr (impl::valid<impl::output<Out>, impl::fits<std::type_identity<T>, Out>>)
    impl::fill({"fill", where}, impl::as_range(out), static_cast<impl::element_t<Out>>(value));
}

/// `out[i] = function(in[i])`, in place too.
template <class In, class Out, class Function>
void transform(In&& in, Out&& out, KILN_DETAIL_OPERATION const Function& function,
               const workspace& where = {}) {
  namespace impl = detail::algorithm;
  if constexpr (impl::valid<impl::input<In>, impl::output<Out>,
                            impl::maps<Function, In, impl::element<Out>>>)
    impl::transform({"transform", where}, impl::as_input(in), impl::as_range(out), function);
  else
    detail::unknown_operation();
}

} // namespace kiln
