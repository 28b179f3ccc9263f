// Types and arrays as the package's Python code sees them.
#include "array.hpp"

#include "dlpack.hpp"
#include "vectors.hpp"

#include <kiln/detail/interpreter.hpp>
#include <kiln/ipc.hpp>

#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <cstring>

namespace kiln::python {
namespace {

using index_vector = std::vector<index_t>;

/// From the parts of an array interface. No strides mean C order.
array wrap(nb::object owner, type element, std::uintptr_t address, const index_vector& shape,
           const index_vector& byte_strides, bool read_only, place where, nb::handle stream) {
  if (where != place::host && !has_gpu())
    refuse("the array is on a GPU, but kernels run on the CPU back end");
  array_ref ref(element, reinterpret_cast<void*>(address), shape);
  if (byte_strides.empty())
    ref.use_c_order();
  else if (byte_strides.size() == shape.size())
    std::ranges::copy(byte_strides, ref.byte_strides);
  else
    refuse("the array's strides and shape differ in length");
  ref.read_only = read_only;
  ref.where = where;
  ref.stream = stream_of(stream);
  return {ref, std::move(owner)};
}

array allocate(type element, const index_vector& shape, bool zeroed, nb::handle stream) {
  const stream_ref on = or_captured(stream_of(stream));
  any_array made;
  {
    // When memory is short this waits, perhaps for a callback.
    const nb::gil_scoped_release released;
    made = zeroed ? zeros(on, element, shape) : empty(on, element, shape);
  }
  return array::owning(std::move(made), stream);
}

/// With the element type and the device of `model`, and by default its stream.
array allocate_beside(const array& model, const index_vector& shape, nb::handle stream) {
  const detail::device_scope there(model.ref.device);
  const bool inherits = stream_of(stream) == stream_ref() && model.stream_owner.is_valid();
  return allocate(model.ref.element, shape, false,
                  inherits ? nb::handle(model.stream_owner) : stream);
}

/// Making and destroying such memory may wait for the device, and so for a callback.
array own_shared(const auto& make, type element, const index_vector& shape) {
  any_array made;
  {
    const nb::gil_scoped_release released;
    made = {make(shape.data(), static_cast<int>(shape.size()), element.size()), element, shape};
  }
  array_ref ref(made.view());
  ref.device = made.device();
  return {ref, nb::capsule(new any_array(std::move(made)), [](void* kept) noexcept {
            const nb::gil_scoped_release released;
            delete static_cast<any_array*>(kept);
          })};
}

array allocate_zeros(detail::memory_kind kind, type element, const index_vector& shape) {
  const auto make = [&](auto... layout) {
    return detail::allocate(kind, layout..., detail::contents::zeros, nullptr);
  };
  return own_shared(make, element, shape);
}

array import_memory(const nb::bytes& given, type element, const index_vector& shape) {
  detail::memory_name name = {};
  if (given.size() != sizeof name)
    refuse("the IPC handle is damaged");
  std::memcpy(&name, given.data(), sizeof name);
  return own_shared([&](auto... layout) { return detail::import_memory(name, layout...); }, element,
                    shape);
}

/// The caller keeps it within the memory of `whole`.
array part_of(const array& whole, type element, index_t offset, const index_vector& shape,
              const index_vector& byte_strides) {
  array part = whole;
  const array_ref geometry(element, static_cast<char*>(whole.ref.data) + offset, shape);
  part.ref.element = element;
  part.ref.data = geometry.data;
  part.ref.rank = geometry.rank;
  for (std::size_t d = 0; d < shape.size(); ++d) {
    part.ref.shape[d] = shape[d];
    part.ref.byte_strides[d] = byte_strides.at(d);
  }
  return part;
}

/// Another library's array, with all that Kiln knows of its own.
array adopt(array foreign) {
  array_ref& ref = foreign.ref;
  if (ref.where == place::host && !has_gpu())
    ref.where = place::device;
  if (ref.where == place::host) {
    if (!ref.empty() && !detail::is_memory_of(detail::memory_kind::mapped, ref.data) &&
        !detail::is_memory_of(detail::memory_kind::managed, ref.data))
      throw nb::type_error("the array is in the host's memory; copy it with kiln.to_device");
    ref.where = place::device;
  }
  if (ref.device < 0)
    ref.device = detail::device_of(ref.data);
  return foreign;
}

stream_ref stream_for(const array_ref& own, stream_ref requested) {
  const stream_ref on = or_captured(requested == stream_ref() ? own.stream : requested);
  if (on.device() != own.device)
    refuse("the array is on GPU " + std::to_string(own.device) + ", but the stream's is " +
           std::to_string(on.device()));
  return on;
}

/// Later work on the array follows what was just queued on `on`.
void release_to(const array_ref& used, stream_ref on) {
  if (used.where == place::device_without_stream) {
    detail::check_wait(on, "a copy with an array whose stream is unknown");
    on.synchronize();
  }
  order(on, used.stream);
}

array with_stream(array bound, nb::handle stream) {
  const detail::device_scope there(bound.ref.device);
  const stream_ref chosen = stream_of(stream);
  if (chosen != stream_ref())
    stream_for(bound.ref, chosen);
  order(bound.ref.stream, chosen);
  bound.ref.stream = chosen;
  bound.stream_owner = nb::borrow(stream);
  return bound;
}

/// Between the host and `own`, which lay out their elements alike, with no gaps. It waits unless
/// the host's side is pinned and there is a stream.
void transfer(const array& own, const array& host, bool uploads, nb::handle stream,
              const char* call) {
  const stream_ref requested = stream_of(stream);
  // On the CPU back end, every stream has the default one's handle.
  const bool has_stream = requested != stream_ref() || nb::isinstance<kiln::stream>(stream);
  const nb::gil_scoped_release released;
  const detail::device_scope there(own.ref.device);
  const stream_ref on = stream_for(own.ref, requested);
  const bool waits =
      !has_stream || !detail::is_memory_of(detail::memory_kind::pinned, host.ref.data);
  if (waits)
    detail::check_wait(on, call);
  order(own.ref.stream, on);
  if (waits && !uploads)
    on.synchronize(); // A kernel's failure says more than the copy's.
  detail::copy_strided((uploads ? host : own).ref.raw(), (uploads ? own : host).ref.raw(), on);
  if (waits)
    on.synchronize();
  else
    release_to(own.ref, on);
}

void assign(const array& target, const array& source, nb::handle stream) {
  const array_ref& to = target.ref;
  const array_ref& from = source.ref;
  stream_ref requested = stream_of(stream);
  const nb::gil_scoped_release released;
  const bool is_near = from.device == to.device;
  if (!is_near) {
    const detail::device_scope far(from.device);
    detail::check_wait(or_captured(from.stream), "a copy between GPUs");
    from.stream.synchronize();
  }
  const detail::device_scope there(to.device);
  if (requested == stream_ref() && is_near && detail::is_captured(from.stream))
    requested = from.stream;
  const stream_ref on = stream_for(to, requested);
  order(to.stream, on);
  if (is_near)
    order(from.stream, on);
  detail::copy_strided(from.raw(), to.raw(), on);
  release_to(to, on);
  if (is_near)
    release_to(from, on);
  else
    on.synchronize();
}

std::vector<std::string> field_names(type record) {
  std::vector<std::string> names(record.member_count());
  for (std::size_t i = 0; i < names.size(); ++i)
    names[i] = record.member(i).name;
  return names;
}

/// Names only the kinds that Python's code tells apart.
const char* kind_of(type given) {
  switch (given.kind()) {
  case type_kind::boolean:
    return "boolean";
  case type_kind::signed_integer:
  case type_kind::unsigned_integer:
  case type_kind::enumeration:
    return "integer";
  case type_kind::floating:
    return "floating";
  case type_kind::complex:
    return "complex";
  case type_kind::pointer:
    return "pointer";
  case type_kind::array:
    return "array";
  case type_kind::optional:
    return "optional";
  default:
    return "other";
  }
}

/// Zero unless `whole` is a nested array.
std::size_t item_count(type whole) {
  return whole.kind() == type_kind::nested_array && whole.size() > 0
             ? whole.size() / whole.element().size()
             : 0;
}

} // namespace

array_ref::array_ref(type element, void* data, std::span<const index_t> extents)
    : element(element), data(data), rank(extents.size()) {
  if (rank > any_view::max_rank)
    refuse("an array has at most " + std::to_string(any_view::max_rank) + " dimensions, not " +
           std::to_string(rank));
  std::ranges::copy(extents, shape);
}

array_ref::array_ref(const any_view& view)
    : array_ref(view.dtype(), view.data(), {view.shape(), static_cast<std::size_t>(view.rank())}) {
  std::copy_n(view.byte_strides(), rank, byte_strides);
}

void array_ref::use_c_order() {
  std::uint64_t stride = element.size();
  for (std::size_t d = rank; d-- > 0;) {
    byte_strides[d] = static_cast<index_t>(stride);
    stride *= static_cast<std::uint64_t>(shape[d]);
  }
}

bool array_ref::empty() const { return std::find(shape, shape + rank, 0) != shape + rank; }

any_view array_ref::view() const {
  const any_view whole(element, data, {shape, rank}, {byte_strides, rank});
  return read_only ? whole.read_only() : whole;
}

array array::owning(any_array memory, nb::handle stream) {
  array_ref ref(memory.view());
  ref.stream = stream_of(stream);
  ref.device = memory.empty() ? ref.stream.device() : memory.device();
  return {ref, keep_alive(std::move(memory)), nb::borrow(stream)};
}

void bind_arrays(nb::module_& module) {
  const auto stream = nb::arg("stream").none();

  nb::class_<type>(module, "Type")
      .def_static("from_dtype", [](const std::string& spec) { return type::from_dtype(spec); })
      .def_static("from_array_interface",
                  [](const std::string& typestr, const std::string& descr) {
                    return type::from_array_interface(typestr, descr);
                  })
      .def("by_value", detail::passed_by_value)
      .def_prop_ro("spec", [](type self) { return self.dtype().spec; })
      .def_prop_ro("size", [](type self) { return self.size(); })
      .def_prop_ro("field_names", field_names)
      .def_prop_ro("item_count", item_count)
      .def_prop_ro("kind", kind_of)
      .def_prop_ro("element", &type::element)
      .def_prop_ro("needs_c_order",
                   [](type self) {
                     return self.kind() == type_kind::pointer || holds_vectors(self) ||
                            self.layout() == layout_kind::c_order;
                   })
      .def("__str__", [](type self) { return self.spelling(); });

  nb::enum_<place>(module, "Place")
      .value("HOST", place::host)
      .value("DEVICE", place::device)
      .value("DEVICE_WITHOUT_STREAM", place::device_without_stream);

  nb::enum_<detail::memory_kind>(module, "Memory")
      .value("PINNED", detail::memory_kind::pinned)
      .value("MAPPED", detail::memory_kind::mapped)
      .value("MANAGED", detail::memory_kind::managed)
      .value("SHAREABLE", detail::memory_kind::shareable);

  nb::class_<array>(module, "Array")
      .def(nb::init<const array&>())
      .def_prop_ro("_element", [](const array& self) { return self.ref.element; })
      .def_prop_ro(
          "_address",
          [](const array& self) { return reinterpret_cast<std::uintptr_t>(self.ref.data); })
      .def_prop_ro("_shape",
                   [](const array& self) {
                     return index_vector(self.ref.shape, self.ref.shape + self.ref.rank);
                   })
      .def_prop_ro("_strides",
                   [](const array& self) {
                     return index_vector(self.ref.byte_strides,
                                         self.ref.byte_strides + self.ref.rank);
                   })
      .def_prop_ro("_device", [](const array& self) { return self.ref.device; })
      .def_prop_ro("_stream",
                   [](const array& self) {
                     return reinterpret_cast<std::uintptr_t>(self.ref.stream.native_handle());
                   })
      .def(
          "_precede",
          [](const array& self, nb::handle other) {
            const detail::device_scope there(self.ref.device);
            order(self.ref.stream, stream_of(other));
          },
          stream)
      .def_prop_ro("_read_only", [](const array& self) { return self.ref.read_only; })
      .def("_part", part_of)
      .def("_adopt", adopt)
      .def("_with_stream", with_stream, stream)
      .def("_allocate_beside", allocate_beside, nb::arg("shape"), stream)
      .def("_transfer", transfer, nb::arg("host"), nb::arg("uploads"), stream, nb::arg("call"))
      .def("_assign", assign, nb::arg("source"), stream)
      .def("_export_memory",
           [](const array& self) {
             const detail::memory_name name = detail::export_memory(self.ref.raw());
             return nb::bytes(&name, sizeof name);
           })
      .def("_exporter", export_dlpack);

  module.def("wrap", wrap, nb::arg("owner"), nb::arg("element"), nb::arg("address"),
             nb::arg("shape"), nb::arg("strides"), nb::arg("read_only"), nb::arg("place"), stream);
  module.def("allocate", allocate, nb::arg("element"), nb::arg("shape"), nb::arg("zeroed"), stream);
  module.def("allocate_zeros", allocate_zeros);
  module.def("import_memory", import_memory);
  module.def("mark_copied", mark_copied);
  module.def("import_dlpack", import_dlpack, nb::arg("capsule"), nb::arg("read_only"));
}

} // namespace kiln::python
