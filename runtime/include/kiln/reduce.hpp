// `reduce`: folds an array with any associative callable. See docs/reductions.md.
#pragma once

#include <kiln/any_array.hpp>
#include <kiln/detail/accumulator.hpp>
#include <kiln/detail/axis_list.hpp>
#include <kiln/detail/named_operation.hpp>
#include <kiln/vectorize.hpp>

namespace kiln {

namespace detail {

KILN_DETAIL_BEGIN_FIXED_LAYOUT
/// The kernels of one operation, and the object that they take.
struct fold_kernels {
  std::uint32_t format;
  const void* rows[2]; ///< for the input, and for partial results
  const void* columns[2];
  const void* operation;
};
KILN_DETAIL_END_FIXED_LAYOUT

/// `start` and the elements of `out` have the accumulator's type.
KILN_DETAIL_API void reduce_with(const fold_kernels& kernels, const any_view& input,
                                 const void* start, const any_view& out, const axis_list& axes,
                                 stream_ref on);

template <class Array>
using element_of =
    std::remove_cv_t<std::remove_pointer_t<decltype(static_cast<Array*>(nullptr)->data())>>;

template <class Array, class Init>
using accumulator_t = accumulator_of<element_of<Array>, Init>;

KILN_DETAIL_NEEDS_PLUGIN void reduce_kernel() noexcept;

/// <kiln/algorithm.hpp> has the forms for other ranges.
template <class Array>
concept reducible_array = std::is_convertible_v<const Array&, any_view>;

template <class Array, class T, class Op>
KILN_DETAIL_INLINE void
reduce_into([[maybe_unused]] const Array& input, [[maybe_unused]] const T& start,
            [[maybe_unused]] const Op& op, [[maybe_unused]] const any_view& out,
            [[maybe_unused]] const axis_list& axes, [[maybe_unused]] stream_ref on) {
  using element = element_of<Array>;
  if constexpr (std::is_void_v<element>) {
    static_assert(never<Op>, "kiln::reduce needs a typed view; use any_view::as, or a ufunc");
  } else if constexpr (!std::is_class_v<Op> && !std::is_function_v<std::remove_pointer_t<Op>>) {
    static_assert(never<Op>,
                  "the operation of kiln::reduce is a function, a lambda or a function object");
  } else if constexpr (!std::is_invocable_v<Op&, T&, T&>) {
    static_assert(never<Op>, "the operation of kiln::reduce takes two values of the result's type");
  } else if constexpr (!std::is_class_v<Op> && KILN_DETAIL_HAS_PLUGIN) {
    unknown_operation();
  } else {
#if KILN_DETAIL_HAS_PLUGIN
    constexpr int none = static_cast<int>(number_code::none);
    const fold_kernels kernels = {
        ufunc_format,
        {reinterpret_cast<const void*>(reduce_rows<Op, none, element, T>),
         reinterpret_cast<const void*>(reduce_rows<Op, none, T, T>)},
        {reinterpret_cast<const void*>(reduce_columns<Op, none, element, T>),
         reinterpret_cast<const void*>(reduce_columns<Op, none, T, T>)},
        __builtin_addressof(op)};
    detail::reduce_with(kernels, input, __builtin_addressof(start), out, axes, on);
#else
    reduce_kernel();
#endif
  }
}

} // namespace detail

/// `init op x0 op x1 op ...` over all elements in C order, grouped in some way that is the same in
/// every run. Waits for the result.
template <detail::reducible_array Array, class Init, class Op>
KILN_DETAIL_INLINE auto reduce(const Array& input, const Init& init,
                               KILN_DETAIL_OPERATION const Op& op, stream_ref on = {}) {
  using T = detail::accumulator_t<Array, Init>;
  auto result = static_cast<T>(init);
  device_array<T, 0> total = kiln::empty<T>(on);
  detail::reduce_into(input, result, op, total, {}, on);
  kiln::copy_to_host(total, __builtin_addressof(result), on);
  return result;
}

/// The same along `axes`, into `out`, whose elements are the accumulators. It has the other axes,
/// or all with one element along those that are reduced. Does not wait.
template <detail::reducible_array Array, class Init, class Op, class Out>
KILN_DETAIL_INLINE void reduce_into(Out&& out, const Array& input, const Init& init,
                                    KILN_DETAIL_OPERATION const Op& op,
                                    const detail::axis_list& axes = {}, stream_ref on = {}) {
  using T = detail::element_of<std::remove_reference_t<Out>>;
  detail::reduce_into(input, static_cast<T>(init), op, out, axes, on);
}

} // namespace kiln
