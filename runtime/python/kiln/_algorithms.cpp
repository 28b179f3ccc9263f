// The kernels behind `_algorithms.py`. Each call copies its input so that the lines along the axis
// are contiguous, and works on all of them at once.
#include <kiln/algorithm.hpp>
#include <kiln/detail/library.hpp>

#include <complex>
#include <ranges>
#include <string>

namespace {

using kiln::any_array, kiln::any_view, kiln::index_t, kiln::stream_ref;

// The names of `KILN_ELEMENTS`, which are NumPy's.
using int8 = std::int8_t;
using int16 = std::int16_t;
using int32 = std::int32_t;
using int64 = std::int64_t;
using uint8 = std::uint8_t;
using uint16 = std::uint16_t;
using uint32 = std::uint32_t;
using uint64 = std::uint64_t;
using kiln::bfloat16, kiln::float16;
using float32 = float;
using float64 = double;
using complex64 = std::complex<float>;
using complex128 = std::complex<double>;

#ifndef KILN_ELEMENTS
#define KILN_ELEMENTS                                                                              \
  bool, int8, int16, int32, int64, uint8, uint16, uint32, uint64, float16, bfloat16, float32,      \
      float64, complex64, complex128
#endif

template <class T>
using flat = kiln::view<T, 1, kiln::c_order>;

/// The input's axes with the chosen one last, and neighbours joined where the strides allow.
struct walk {
  void add(index_t extent, index_t stride) {
    if (rank > 0 && strides[rank - 1] == extent * stride)
      extent *= shape[--rank];
    shape[rank] = extent;
    strides[rank++] = stride;
  }

  index_t offset_of(index_t position) const {
    index_t offset = 0;
    for (int d = rank - 1; d > 0; position /= shape[d--])
      offset += position % shape[d] * strides[d];
    return offset + position * strides[0];
  }

  int rank = 0;
  index_t shape[any_view::max_rank] = {};
  index_t strides[any_view::max_rank] = {};
};

class lines {
public:
  lines(const any_view& input, const index_t* axis, stream_ref on)
      : input_(input), on_(on), size(input.size()), length(size) {
    const int rank = input.rank();
    if (axis && (*axis < -rank || *axis >= rank))
      refuse("an array of rank " + std::to_string(rank) + " has no axis " + std::to_string(*axis));
    if (axis) {
      axis_ = static_cast<int>((*axis + rank) % rank);
      length = input.shape(axis_);
    }
    for (int d = 0; d < rank; ++d)
      if (d != axis_)
        order_.add(input.shape(d), input.byte_stride(d));
    if (axis)
      order_.add(length, input.byte_stride(axis_));
  }

  /// Gives `result` the input's shape, with the lines in the order of `copy_to`.
  template <class T>
  flat<T> allocate(any_array& result) const {
    const int rank = axis_ < 0 ? 1 : input_.rank();
    index_t strides[any_view::max_rank], stride = length * index_t{sizeof(T)};
    for (int d = rank - 1; d >= 0; --d)
      strides[d] = d == axis_ || axis_ < 0 ? index_t{sizeof(T)}
                                           : std::exchange(stride, stride * input_.shape(d));
    const auto count = static_cast<std::size_t>(rank);
    result = any_array(&on_, kiln::dtype_of<T>(), {axis_ < 0 ? &size : input_.shape(), count},
                       {strides, count});
    return {static_cast<T*>(result.data()), size};
  }

  template <class Element, class T>
  void copy_to(flat<T> out) const {
    // NumPy takes any byte but zero as true, while a `bool` must hold 0 or 1.
    using stored = std::conditional_t<std::is_same_v<Element, bool>, uint8, Element>;
    const auto* const first = static_cast<const stored*>(input_.data());
    kiln::transform(
        std::views::iota(index_t{0}, size), out,
        [first, order = order_](index_t i) {
          return static_cast<Element>(*kiln::detail::advance_bytes(first, order.offset_of(i)));
        },
        on_);
  }

private:
  [[noreturn]] static void refuse(const std::string& reason) {
    throw kiln::error(kiln::error_kind::invalid_argument, reason.c_str());
  }

  const any_view& input_;
  stream_ref on_;
  int axis_ = -1;
  walk order_;

public:
  index_t size;
  index_t length; ///< of one
};

void count_up(flat<index_t> out, stream_ref on) {
  kiln::transform(std::views::iota(index_t{0}, out.size()), out, std::identity(), on);
}

/// Restores the order of the lines, and keeps that within each.
void group_by_line(flat<index_t> positions, index_t length, stream_ref on) {
  auto line = kiln::empty<index_t>(on, positions.size());
  kiln::transform(positions, line, [=](index_t each) { return each / length; }, on);
  kiln::sort_by_key(line, positions, {}, on);
}

void to_index_in_line(flat<index_t> positions, index_t length, stream_ref on) {
  kiln::transform(positions, positions, [=](index_t each) { return each % length; }, on);
}

/// The positions of `keys` in the order of the result. It spoils the keys.
template <class T>
void find_order(flat<T> keys, flat<index_t> positions, index_t length, stream_ref on) {
  count_up(positions, on);
  kiln::sort_by_key(keys, positions, {}, on);
  if (length < keys.size())
    group_by_line(positions, length, on);
}

template <class T>
void sort(const lines& input, stream_ref on, any_array& result) {
  const flat<T> out = input.allocate<T>(result);
  input.copy_to<T>(out);
  if (input.length >= input.size)
    return kiln::sort(out, {}, on);
  auto positions = kiln::empty<index_t>(on, input.size);
  auto original = kiln::empty<T>(on, input.size);
  kiln::copy(out, original, on);
  find_order(out, positions.view(), input.length, on);
  kiln::transform(positions, out, [all = original.view()](index_t each) { return all[each]; }, on);
}

template <class T>
void argsort(const lines& input, stream_ref on, any_array& result) {
  const flat<index_t> positions = input.allocate<index_t>(result);
  auto keys = kiln::empty<T>(on, input.size);
  input.copy_to<T>(keys.view());
  find_order(keys.view(), positions, input.length, on);
  if (input.length < input.size)
    to_index_in_line(positions, input.length, on);
}

template <class T>
struct running_sum {
  operator T() const { return sum; }

  T sum;
  bool has_start; ///< of a line
};

template <class T>
void scan_lines(flat<T> values, index_t length, stream_ref on) {
  if (length >= values.size())
    return kiln::inclusive_scan(values, values, {}, on);
  auto sums = kiln::empty<running_sum<T>>(on, values.size());
  kiln::transform(
      kiln::zip(values, std::views::iota(index_t{0})), sums,
      [=](T value, index_t i) { return running_sum<T>{value, i % length == 0}; }, on);
  kiln::inclusive_scan(
      sums, sums,
      [](running_sum<T> a, running_sum<T> b) {
        return running_sum<T>{b.has_start ? b.sum : T(a.sum + b.sum), a.has_start || b.has_start};
      },
      on);
  kiln::transform(sums, values, std::identity(), on);
}

template <class T>
void cumsum(const lines& input, stream_ref on, any_array& result) {
  if constexpr (std::is_integral_v<T>) {
    using sum =
        std::conditional_t<std::is_unsigned_v<T> && !std::is_same_v<T, bool>, uint64, int64>;
    // Without a sign, a sum that overflows wraps around, as NumPy's does.
    const flat<uint64> out = input.allocate<sum>(result).template reinterpreted<uint64>();
    input.copy_to<T>(out);
    scan_lines(out, input.length, on);
  } else {
    const flat<T> out = input.allocate<T>(result);
    input.copy_to<T>(out);
    scan_lines(out, input.length, on);
  }
}

/// Calls `action(T())` for the type of the elements.
template <class... Elements>
void with_element(const any_view& input, auto action) {
  ((input.dtype() == kiln::dtype_of<Elements>() ? action(Elements()) : void()), ...);
}

} // namespace

#pragma GCC visibility push(default)
extern "C" {

kiln::detail::algorithm_entry kiln_sort, kiln_argsort, kiln_cumsum;

void kiln_sort(const any_view& input, const index_t* axis, stream_ref on, any_array& result) {
  with_element<KILN_ELEMENTS>(input, [&]<class T>(T) {
    if constexpr (std::totally_ordered<T>)
      sort<T>({input, axis, on}, on, result);
  });
}

void kiln_argsort(const any_view& input, const index_t* axis, stream_ref on, any_array& result) {
  with_element<KILN_ELEMENTS>(input, [&]<class T>(T) {
    if constexpr (std::totally_ordered<T>)
      argsort<T>({input, axis, on}, on, result);
  });
}

void kiln_cumsum(const any_view& input, const index_t* axis, stream_ref on, any_array& result) {
  with_element<KILN_ELEMENTS>(input, [&]<class T>(T) { cumsum<T>({input, axis, on}, on, result); });
}
}
#pragma GCC visibility pop
