// Arrays of any library, in one form.
#pragma once

#include "module.hpp"

#include <kiln/any_array.hpp>

#include <span>

namespace kiln::python {

enum class place : std::uint8_t {
  host,
  device,
  /// Its library's stream is not known, so a call ends only once the array is no longer in use.
  device_without_stream,
};

/// Refers to memory that someone else keeps alive.
struct array_ref {
  /// Leaves the strides to the caller.
  array_ref(type element, void* data, std::span<const index_t> extents);
  explicit array_ref(const any_view& view);

  void use_c_order();
  bool empty() const;
  /// Throws if kernels cannot reach the memory.
  any_view view() const;
  /// Points into this object.
  detail::raw_view raw() const {
    return {data, element.size(), static_cast<int>(rank), shape, byte_strides};
  }

  type element;
  void* data;
  std::size_t rank;
  index_t shape[any_view::max_rank];
  index_t byte_strides[any_view::max_rank];
  bool read_only = false;
  place where = place::device;
  int device = -1;   ///< negative if it is not known
  stream_ref stream; ///< on which its library does its work
};

/// An object that destroys `resource` when it goes.
template <class Resource>
nb::capsule keep_alive(Resource resource) {
  return nb::capsule(new Resource(std::move(resource)),
                     [](void* kept) noexcept { delete static_cast<Resource*>(kept); });
}

/// `kiln._core.Array`.
struct array {
  /// Takes the memory, which is from now on used in the order of `stream`.
  static array owning(any_array memory, nb::handle stream);

  array_ref ref;
  nb::object owner;
  nb::object stream_owner = {};
};

} // namespace kiln::python
