// `reduce` for any range, `count_if`, `argmin` and `argmax`.
//
// Each waits for its result. Its `_into` form leaves that in `out[0]`, and does not wait.
#pragma once

#include <kiln/detail/algorithm/fold.hpp>
#include <kiln/reduce.hpp>

namespace kiln {

namespace detail::algorithm {

template <class T, class Out>
struct store_total {
  template <class Op>
  KILN_DETAIL_INLINE void operator()(index_t /*part*/, maybe<T> total, Op& op) {
    algorithm::store(out, 0,
                     total.is_present ? algorithm::combine(op, init, total.value[0]) : init);
  }

  Out out;
  T init;
};

template <class T, class Out, class In, class Op>
void reduce_into(call here, Out out, In in, const T& init, const Op& op) {
  here.need("out", algorithm::length(out), length_rule::exactly, 1);
  here.keep_apart(here.writes("out", out, 1), here.reads("in", in));
  algorithm::fold<T>(here, in, convert_to<T>(), op, store_total<T, Out>{out, init});
}

template <class In, class Predicate>
struct tested {
  KILN_DETAIL_INLINE bool operator[](index_t i) {
    return static_cast<bool>(algorithm::apply(predicate, algorithm::load(in, i)));
  }
  index_t size() { return algorithm::length(in); }

  In in;
  Predicate predicate;
};

template <class Out, class In, class Predicate>
void count_if_into(call here, Out out, In in, const Predicate& predicate) {
  here.keep_apart(here.writes("out", out, 1), here.reads("in", in));
  algorithm::fold<index_t>(here, tested<In, Predicate>{in, predicate}, convert_to<index_t>(),
                           plus(), store_total<index_t, flat_view<index_t>>{{out.data(), 1}, 0});
}

template <class T>
struct candidate {
  index_t position;
  T value;
};

struct with_position {
  template <class T>
  KILN_DETAIL_INLINE candidate<T> operator()(const T& value, index_t position) const {
    return {position, value};
  }
};

/// Of two that are equal, it takes the earlier.
template <bool IsLargest, class Less>
struct pick_extreme {
  template <class T>
  KILN_DETAIL_INLINE candidate<T> operator()(const candidate<T>& a, const candidate<T>& b) {
    const bool is_later = IsLargest ? static_cast<bool>(less(a.value, b.value))
                                    : static_cast<bool>(less(b.value, a.value));
    return {is_later ? b.position : a.position, is_later ? T(b.value) : T(a.value)};
  }

  Less less;
};

struct store_position {
  template <class T, class Op>
  KILN_DETAIL_INLINE void operator()(index_t /*part*/, maybe<candidate<T>> best, Op& /*op*/) const {
    *out = best.value[0].position;
  }

  index_t* out;
};

template <bool IsLargest, class Out, class In, class Less>
void find_extreme(call here, Out out, In in, const Less& less) {
  here.need("in", algorithm::length(in), length_rule::at_least, 1);
  here.keep_apart(here.writes("out", out, 1), here.reads("in", in));
  algorithm::fold<candidate<value_t<In>>>(
      here, in, with_position(), pick_extreme<IsLargest, Less>{less}, store_position{out.data()});
}

template <class In, class Init, class Op, class Total>
struct reduces {
  static consteval bool holds() {
    return valid<input<In>, tiled<element<In>>, converts<element<In>, Total>,
                 converts<std::type_identity<Init>, Total>, tiled<Total>, combines<Op, Total>>;
  }
};

template <class In, class Init>
struct total_for {
  using type = accumulator_of<element_t<In>, Init>;
};

template <class In, class Less>
struct orders {
  static consteval bool holds() {
    return valid<input<In>, tiled<element<In>>, compares<Less, element<In>>>;
  }
};

/// A call that the plugin replaces must have the same type as its replacement.
template <class T>
KILN_DETAIL_INLINE T no_result() {
  detail::unknown_operation();
}

/// <kiln/reduce.hpp> takes arrays, unless the caller gives scratch memory.
template <class In, class Where>
concept reduced_here = (!reducible_array<In> && std::is_convertible_v<const Where&, workspace>) ||
                       std::is_same_v<Where, workspace>;

} // namespace detail::algorithm

/// `init op in[0] op in[1] op ...`, grouped in some way that is the same in every run.
template <class In, class Init, class Op, class Where = stream_ref>
  requires detail::algorithm::reduced_here<In, Where>
auto reduce(const In& in, const Init& init, KILN_DETAIL_OPERATION const Op& op,
            const Where& where = {}) {
  namespace impl = detail::algorithm;
  if constexpr (impl::valid<impl::input<const In>>) {
    using total = impl::total_for<const In, Init>;
    using T = typename total::type;
    if constexpr (impl::valid<impl::reduces<const In, Init, Op, total>>)
      return impl::call("reduce", where)
          .wait_for(static_cast<T>(init), [&](impl::flat_view<T> out) {
            impl::reduce_into({"reduce", where}, out, impl::as_input(in), static_cast<T>(init), op);
          });
    else
      return impl::no_result<T>();
  } else {
    return init;
  }
}

template <class Out, class In, class Init, class Op, class Where = stream_ref>
  requires detail::algorithm::reduced_here<In, Where>
void reduce_into(Out&& out, const In& in, const Init& init, KILN_DETAIL_OPERATION const Op& op,
                 const Where& where = {}) {
  namespace impl = detail::algorithm;
  if constexpr (impl::valid<impl::output<Out>,
                            impl::reduces<const In, Init, Op, impl::element<Out>>>)
    impl::reduce_into({"reduce_into", where}, impl::as_range(out), impl::as_input(in),
                      static_cast<impl::element_t<Out>>(init), op);
  else
    detail::unknown_operation();
}

template <class In, class Predicate>
index_t count_if(In&& in, KILN_DETAIL_OPERATION const Predicate& predicate,
                 const workspace& where = {}) {
  namespace impl = detail::algorithm;
  if constexpr (impl::valid<impl::input<In>, impl::tests<Predicate, In>>)
    return impl::call("count_if", where).wait_for(index_t{0}, [&](impl::flat_view<index_t> out) {
      impl::count_if_into({"count_if", where}, out, impl::as_input(in), predicate);
    });
  else
    detail::unknown_operation();
}

template <class Out, class In, class Predicate>
void count_if_into(Out&& out, In&& in, KILN_DETAIL_OPERATION const Predicate& predicate,
                   const workspace& where = {}) {
  namespace impl = detail::algorithm;
  if constexpr (impl::valid<impl::holds_index<Out>, impl::input<In>, impl::tests<Predicate, In>>)
    impl::count_if_into({"count_if_into", where}, impl::as_range(out), impl::as_input(in),
                        predicate);
  else
    detail::unknown_operation();
}

/// The index of the first smallest element. An empty range is refused.
template <class In, class Less = detail::algorithm::ascending_order>
index_t argmin(In&& in, KILN_DETAIL_OPERATION const Less& less = {}, const workspace& where = {}) {
  namespace impl = detail::algorithm;
  if constexpr (impl::valid<impl::orders<In, Less>>)
    return impl::call("argmin", where).wait_for(index_t{0}, [&](impl::flat_view<index_t> out) {
      impl::find_extreme<false>({"argmin", where}, out, impl::as_input(in), less);
    });
  else
    detail::unknown_operation();
}

template <class Out, class In, class Less = detail::algorithm::ascending_order>
void argmin_into(Out&& out, In&& in, KILN_DETAIL_OPERATION const Less& less = {},
                 const workspace& where = {}) {
  namespace impl = detail::algorithm;
  if constexpr (impl::valid<impl::holds_index<Out>, impl::orders<In, Less>>)
    impl::find_extreme<false>({"argmin_into", where}, impl::as_range(out), impl::as_input(in),
                              less);
  else
    detail::unknown_operation();
}

/// The index of the first largest element. An empty range is refused.
template <class In, class Less = detail::algorithm::ascending_order>
index_t argmax(In&& in, KILN_DETAIL_OPERATION const Less& less = {}, const workspace& where = {}) {
  namespace impl = detail::algorithm;
  if constexpr (impl::valid<impl::orders<In, Less>>)
    return impl::call("argmax", where).wait_for(index_t{0}, [&](impl::flat_view<index_t> out) {
      impl::find_extreme<true>({"argmax", where}, out, impl::as_input(in), less);
    });
  else
    detail::unknown_operation();
}

template <class Out, class In, class Less = detail::algorithm::ascending_order>
void argmax_into(Out&& out, In&& in, KILN_DETAIL_OPERATION const Less& less = {},
                 const workspace& where = {}) {
  namespace impl = detail::algorithm;
  if constexpr (impl::valid<impl::holds_index<Out>, impl::orders<In, Less>>)
    impl::find_extreme<true>({"argmax_into", where}, impl::as_range(out), impl::as_input(in), less);
  else
    detail::unknown_operation();
}

} // namespace kiln
