// Views of device memory that Kiln did not allocate.
#pragma once

#include <kiln/detail/buffer.hpp>
#include <kiln/view.hpp>

namespace kiln {

/// Wraps contiguous memory in C order, from `cudaMalloc` or a framework. Throws if kernels on the
/// current back end cannot reach it.
template <class T, detail::integer... Extents>
view<T, sizeof...(Extents), c_order> device_view(T* data, Extents... extents) {
  const index_t shape[] = {static_cast<index_t>(extents)..., 0};
  detail::check_wrapped(data, sizeof(T), alignof(T), sizeof...(Extents), shape, nullptr);
  return view<T, sizeof...(Extents), c_order>(data, extents...);
}

/// The same with any strides, in elements: `device_view(p, {rows, columns}, {pitch, 1})`.
template <class T, int Rank>
view<T, Rank> device_view(T* data, const index_t (&shape)[Rank], const index_t (&strides)[Rank]) {
  detail::check_wrapped(data, sizeof(T), alignof(T), Rank, shape, strides);
  detail::geometry<Rank> geometry;
  for (int d = 0; d < Rank; ++d) {
    geometry.shape[d] = shape[d];
    geometry.byte_strides[d] = strides[d] * index_t{sizeof(T)};
  }
  return {data, geometry};
}

/// The same from two `std::array`s.
template <class T, template <class, std::size_t> class Array, detail::integer Index,
          std::size_t Rank>
view<T, Rank> device_view(T* data, const Array<Index, Rank>& shape,
                          const Array<Index, Rank>& strides) {
  index_t wide_shape[Rank];
  index_t wide_strides[Rank];
  for (std::size_t d = 0; d < Rank; ++d) {
    wide_shape[d] = static_cast<index_t>(shape[d]);
    wide_strides[d] = static_cast<index_t>(strides[d]);
  }
  return kiln::device_view(data, wide_shape, wide_strides);
}

} // namespace kiln
