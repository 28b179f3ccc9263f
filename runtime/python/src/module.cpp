// The extension's entry point: errors, devices and streams.
#include "module.hpp"

#include <kiln/detail/library.hpp>

namespace kiln::python {
namespace {

const char* class_of(error_kind kind) {
  switch (kind) {
  case error_kind::invalid_argument:
    return "ArgumentError";
  case error_kind::out_of_memory:
    return "OutOfMemoryError";
  case error_kind::kernel_failed:
    return "KernelError";
  default:
    return "Error";
  }
}

void raise_as(const char* name, const error& cause) {
  // A message may quote a path, which need not be UTF-8.
  const nb::object message = nb::steal(PyUnicode_DecodeFSDefault(cause.what()));
  PyErr_SetObject(nb::module_::import_("kiln._errors").attr(name).ptr(), message.ptr());
}

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const detail::overload_error& cause) {
    raise_as("OverloadError", cause);
  } catch (const error& cause) {
    raise_as(class_of(cause.kind()), cause);
  }
}

std::uintptr_t handle_of(const stream& owned) {
  return reinterpret_cast<std::uintptr_t>(owned.native_handle());
}

} // namespace

nb::object protocol(const char* name) {
  static const nb::handle protocols = nb::module_::import_("kiln._protocols").release();
  return protocols.attr(name);
}

stream_ref stream_of(nb::handle given) {
  if (given.is_none())
    return {};
  if (nb::isinstance<stream>(given))
    return nb::cast<const stream&>(given);
  const auto handle = nb::cast<std::uintptr_t>(protocol("stream_handle")(given));
  constexpr std::uintptr_t legacy_default = 1;
  return handle == legacy_default ? nullptr : reinterpret_cast<CUstream_st*>(handle);
}

void order(stream_ref leader, stream_ref follower) {
  if (leader == follower)
    return;
  event marker;
  marker.record(leader);
  follower.wait(marker);
}

} // namespace kiln::python

NB_MODULE(_core, module) {
  using namespace kiln;
  using namespace kiln::python;
  using without_gil = nb::call_guard<nb::gil_scoped_release>;

  nb::register_exception_translator(translate);
  // Libraries stay loaded for good, and the package keeps their kernels.
  nb::set_leak_warnings(false);

  module.def("current_backend", [] { return has_gpu() ? "cuda" : "cpu"; });
  module.def("device_count", device_count);
  module.def("current_device", current_device);
  module.def("select_device", select_device, nb::arg("device"));
  module.def("compute_capability", [] { return properties().compute_capability; });
  module.def("synchronize", kiln::synchronize, without_gil());

  nb::class_<stream>(module, "Stream", "A stream of the current device.")
      .def(nb::init<>())
      .def(
          "synchronize", [](const stream& self) { self.synchronize(); }, without_gil())
      .def("is_done", [](const stream& self) { return self.is_done(); })
      .def_prop_ro("handle", handle_of)
      .def("__cuda_stream__",
           [](const stream& self) { return nb::make_tuple(0, handle_of(self)); });

  bind_arrays(module);
  bind_kernels(module);
  bind_ufuncs(module);
}
