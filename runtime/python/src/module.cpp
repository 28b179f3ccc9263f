// The extension's entry point: errors and devices.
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

} // namespace

nb::object protocol(const char* name) {
  static const nb::handle protocols = nb::module_::import_("kiln._protocols").release();
  return protocols.attr(name);
}

void warn_of_failures() {
  if (const std::string failures = detail::new_failures();
      !failures.empty() && PyErr_WarnFormat(PyExc_RuntimeWarning, 1, "%s", failures.c_str()) != 0)
    throw nb::python_error();
}

} // namespace kiln::python

NB_MODULE(_core, module) {
  using namespace kiln;
  using namespace kiln::python;

  nb::register_exception_translator(translate);
  // Libraries stay loaded for good, and the package keeps their kernels.
  nb::set_leak_warnings(false);

  module.attr("version") = KILN_VERSION;
  module.def("current_backend", [] { return has_gpu() ? "cuda" : "cpu"; });
  module.def("device_count", device_count);
  module.def("current_device", current_device);
  module.def("select_device", select_device, nb::arg("device"));
  module.def("compute_capability", [] { return properties().compute_capability; });
  module.def("properties", [](int device) {
    const device_properties& about = properties(device);
    return nb::make_tuple(about.name, about.compute_capability, about.multiprocessors,
                          about.memory_bytes, about.max_shared_bytes);
  });
  module.def("release_cached_memory", release_cached_memory, releases_gil());
  module.def("synchronize", kiln::synchronize, releases_gil());

  bind_streams(module);
  bind_arrays(module);
  bind_kernels(module);
  bind_device_code(module);
  bind_templates(module);
  bind_operations(module);
  bind_ufuncs(module);
  bind_xla(module);
}
