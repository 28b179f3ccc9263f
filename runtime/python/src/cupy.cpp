#include "cupy.hpp"

#include "imported_class.hpp"

namespace kiln::python {
namespace {

nb::handle interned(const char* text) { return PyUnicode_InternFromString(text); }

type element_of(nb::handle dtype) {
  // The dictionary finds a dtype with no call into Python.
  static const nb::handle known = nb::dict().release();
  if (const nb::handle found = PyDict_GetItem(known.ptr(), dtype.ptr()))
    return nb::cast<type>(found);
  const nb::object element = protocol("type_of")(dtype);
  known[dtype] = element;
  return nb::cast<type>(element);
}

stream_ref current_stream() {
  static const nb::handle ptr = interned("ptr");
  static nb::handle get;
  if (!get)
    get = nb::object(nb::module_::import_("cupy.cuda").attr("get_current_stream")).release();
  const auto handle = nb::cast<std::uintptr_t>(get().attr(ptr));
  constexpr std::uintptr_t legacy_default = 1;
  return handle == legacy_default ? nullptr : reinterpret_cast<CUstream_st*>(handle);
}

} // namespace

std::optional<array_ref> read_cupy(nb::handle object) {
  static imported_class ndarray("cupy", "ndarray");
  if (!object.type().is(ndarray.get()) || !has_gpu())
    return std::nullopt;
  static const nb::handle data = interned("data");
  static const nb::handle ptr = interned("ptr");
  static const nb::handle dtype = interned("dtype");
  static const nb::handle shape = interned("shape");
  static const nb::handle strides = interned("strides");

  const nb::tuple extents = object.attr(shape);
  const nb::tuple steps = object.attr(strides);
  const std::size_t rank = extents.size();
  if (rank > any_view::max_rank)
    return std::nullopt;
  const auto address = nb::cast<std::uintptr_t>(object.attr(data).attr(ptr));
  array_ref made(element_of(object.attr(dtype)), reinterpret_cast<void*>(address), {});
  made.rank = rank;
  for (std::size_t d = 0; d < rank; ++d) {
    made.shape[d] = nb::cast<index_t>(extents[d]);
    made.byte_strides[d] = nb::cast<index_t>(steps[d]);
  }
  made.stream = current_stream();
  return made;
}

} // namespace kiln::python
