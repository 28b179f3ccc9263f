// `parallel_for`: a loop whose body runs on the device.
#pragma once

#include <kiln/detail/plugin_interface.hpp>
#include <kiln/launch.hpp>
#include <kiln/thread.hpp>

namespace kiln {

namespace detail {

template <class Indices>
concept index_list_like = requires(const Indices& indices) {
  indices.size();
  requires integer<std::remove_cvref_t<decltype(indices[0])>>;
};

#if KILN_DETAIL_HAS_PLUGIN

// The plugin knows these by the start of their names, and that `Body` comes first.

template <class Body>
[[kiln::kernel]] void parallel_for_1d(index_t n, Body body) {
  const index_t i = kiln::grid();
  if (i < n)
    body(i);
}

template <class Body>
[[kiln::kernel]] void parallel_for_from(index_t n, index_t start, Body body) {
  const index_t i = kiln::grid();
  if (i < n)
    body(start + i);
}

/// A step keeps neighbours' accesses apart, so variants would gain little.
template <class Body>
[[kiln::kernel, kiln::no_variants]] void parallel_for_stepped(index_t n, index_t start,
                                                              index_t step, Body body) {
  const index_t i = kiln::grid();
  if (i < n)
    body(start + i * step);
}

template <class Body, class Indices>
[[kiln::kernel]] void parallel_for_listed(index_t n, Indices indices, Body body) {
  const index_t i = kiln::grid();
  if (i < n)
    body(static_cast<index_t>(indices[i]));
}

// A grid's y and z axes are short, so the threads stride along them.

template <class Body>
[[kiln::kernel]] void parallel_for_2d(index_t n0, index_t n1, Body body) {
  const auto [x, y] = kiln::grid<2>();
  if (x < n1)
    for (index_t i = y; i < n0; i += kiln::gridsize<2>().y)
      static_cast<Body>(body)(index_t{i}, x);
}

template <class Body>
[[kiln::kernel]] void parallel_for_3d(index_t n0, index_t n1, index_t n2, Body body) {
  const auto [x, y, z] = kiln::grid<3>();
  if (x < n2)
    for (index_t i = z; i < n0; i += kiln::gridsize<3>().z)
      for (index_t j = y; j < n1; j += kiln::gridsize<3>().y)
        static_cast<Body>(body)(index_t{i}, index_t{j}, x);
}

/// As many threads as the y or z axis holds with any block.
constexpr index_t along_short_axis(index_t n) noexcept { return n < 65535 ? n : 65535; }

template <class Body>
void launch_loop(stream_ref on, const Body& body, index_t n) {
  kiln::launch(parallel_for_1d<Body>, kiln::over(n).on(on), n, body);
}
template <class Body>
void launch_loop(stream_ref on, const Body& body, range indices) {
  const auto [start, stop, step] = indices;
  const index_t n = detail::count_indices(start, stop, step);
  if (step == 1)
    kiln::launch(parallel_for_from<Body>, kiln::over(n).on(on), n, start, body);
  else
    kiln::launch(parallel_for_stepped<Body>, kiln::over(n).on(on), n, start, step, body);
}
template <class Body, index_list_like Indices>
void launch_loop(stream_ref on, const Body& body, const Indices& indices) {
  const auto n = static_cast<index_t>(indices.size());
  kiln::launch(parallel_for_listed<Body, argument_t<const Indices>>, kiln::over(n).on(on), n,
               indices, body);
}
template <class Body>
void launch_loop(stream_ref on, const Body& body, index_t n0, index_t n1) {
  kiln::launch(parallel_for_2d<Body>, kiln::over(n1, along_short_axis(n0)).on(on), n0, n1, body);
}
template <class Body>
void launch_loop(stream_ref on, const Body& body, index_t n0, index_t n1, index_t n2) {
  const launch_config config = kiln::over(n2, along_short_axis(n1), along_short_axis(n0));
  kiln::launch(parallel_for_3d<Body>, config.on(on), n0, n1, n2, body);
}

#else

KILN_DETAIL_NEEDS_PLUGIN void parallel_for_kernel() noexcept;

template <class... Arguments>
KILN_DETAIL_INLINE void launch_loop(const Arguments&...) {
  parallel_for_kernel();
}

#endif

/// A class, because nvcc replaces an alias or a `decltype` by `index_t`, and so loses the pack.
template <class Extent>
struct index_for {
  using type = index_t;
};

template <class Body, class... Extents>
KILN_DETAIL_INLINE void parallel_for(stream_ref on, const Body& body, const Extents&... extents) {
  if constexpr (!std::is_class_v<Body>)
    static_assert(never<Body>, "the body of kiln::parallel_for is a lambda or a function object");
  else if constexpr (!std::is_invocable_v<Body&, typename index_for<Extents>::type...>)
    static_assert(never<Body>, "the body of kiln::parallel_for takes one index for each extent");
  else if constexpr ((integer<Extents> && ...))
    detail::launch_loop(on, body, static_cast<index_t>(extents)...);
  else
    detail::launch_loop(on, body, extents...);
}

} // namespace detail

/// Calls `body(i)` for each `i` in [0, n), in no particular order. Like any launch, it does not
/// wait.
template <detail::integer Count, class Body>
KILN_DETAIL_INLINE void parallel_for(Count n, const Body& body, stream_ref on = {}) {
  detail::parallel_for(on, body, n);
}

/// Calls `body(i)` for each of the indices, as in `parallel_for({1, n - 1}, body)`.
template <class Body>
KILN_DETAIL_INLINE void parallel_for(range indices, const Body& body, stream_ref on = {}) {
  detail::parallel_for(on, body, indices);
}

/// The same for a list that a kernel can take, such as an array of integers or a
/// `std::views::iota`.
template <detail::index_list_like Indices, class Body>
KILN_DETAIL_INLINE void parallel_for(const Indices& indices, const Body& body, stream_ref on = {}) {
  detail::parallel_for(on, body, indices);
}

/// Calls `body(i, j)`. Neighbouring threads differ in the last index, which suits C order.
template <detail::integer N0, detail::integer N1, class Body>
KILN_DETAIL_INLINE void parallel_for(N0 n0, N1 n1, const Body& body, stream_ref on = {}) {
  detail::parallel_for(on, body, n0, n1);
}

/// Calls `body(i, j, k)`.
template <detail::integer N0, detail::integer N1, detail::integer N2, class Body>
KILN_DETAIL_INLINE void parallel_for(N0 n0, N1 n1, N2 n2, const Body& body, stream_ref on = {}) {
  detail::parallel_for(on, body, n0, n1, n2);
}

} // namespace kiln
