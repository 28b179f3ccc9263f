// What kernels use besides their arguments: linked CUDA code, device variables and random states.
#include "module.hpp"

#include <kiln/detail/interpreter.hpp>
#include <kiln/linkable_code.hpp>
#include <kiln/random/xoroshiro.hpp>
#include <kiln/variable.hpp>

#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

namespace kiln::python {
namespace {

/// `kiln._core.Module`. Python unloads no library, so it is valid until the process ends.
struct loaded_module {
  linked_module module;
  int device;
};

linkable_code make_code(code_kind kind, const nb::bytes& contents, const std::string& name,
                        const std::vector<std::string>& options, nb::handle setup) {
  linkable_code code(kind, {contents.c_str(), contents.size()}, name);
  if (!options.empty())
    code = code.with_options(options);
  if (setup.is_none())
    return code;
  // libkiln may keep the code until after the interpreter has ended, so the reference is for good.
  return code.with_setup([function = setup.inc_ref()](const linked_module& module) {
    const loaded_module loaded = {module, current_device()};
    const nb::gil_scoped_acquire gil;
    function(nb::cast(loaded, nb::rv_policy::copy));
  });
}

nb::bytes read_linked(const loaded_module& self, const std::string& symbol, std::size_t bytes) {
  std::string value(bytes, '\0');
  without_gil([&] {
    const detail::device_scope there(self.device);
    self.module.read_bytes(symbol, value.data(), bytes);
  });
  return nb::bytes(value.data(), bytes);
}

void write_linked(const loaded_module& self, const std::string& symbol, const nb::bytes& given) {
  const std::string value(given.c_str(), given.size());
  const nb::gil_scoped_release released;
  const detail::device_scope there(self.device);
  self.module.write_bytes(symbol, value.data(), value.size());
}

nb::bytes read_tagged(detail::loaded_library library, const std::string& name) {
  std::string value;
  without_gil([&] {
    std::size_t bytes = 0;
    const void* const variable = detail::find_variable(library, name, bytes);
    value.resize(bytes);
    detail::read_variable(variable, value.data(), bytes);
  });
  return nb::bytes(value.data(), value.size());
}

void write_tagged(detail::loaded_library library, const std::string& name, const nb::bytes& given) {
  const std::string value(given.c_str(), given.size());
  const nb::gil_scoped_release released;
  std::size_t bytes = 0;
  void* const variable = detail::find_variable(library, name, bytes);
  if (bytes != value.size())
    refuse("the variable '" + name + "' has " + std::to_string(bytes) + " bytes, not " +
           std::to_string(value.size()) + "; pass a value of its own type and shape");
  detail::write_variable(variable, bytes, value.data(), bytes);
}

/// `address` is that of `count` states in the host's memory.
void seed_states(std::uintptr_t address, std::size_t count, std::uint64_t seed,
                 std::uint64_t first_subsequence) {
  auto* const states = reinterpret_cast<xoroshiro128p*>(address);
  xoroshiro128p next(seed, first_subsequence);
  for (std::size_t i = 0; i < count; ++i, next.jump())
    states[i] = next;
}

} // namespace

void bind_device_code(nb::module_& module) {
  nb::enum_<code_kind>(module, "CodeKind")
      .value("ptx", code_kind::ptx)
      .value("cubin", code_kind::cubin)
      .value("fatbin", code_kind::fatbin)
      .value("object", code_kind::object)
      .value("archive", code_kind::archive)
      .value("lto_ir", code_kind::lto_ir)
      .value("cuda_source", code_kind::cuda_source);

  const nb::class_<linkable_code> code(module, "Code");
  module.def("make_code", make_code, nb::arg("kind"), nb::arg("contents"), nb::arg("name"),
             nb::arg("options"), nb::arg("setup").none());
  module.def(
      "link",
      [](const std::string& function, const std::vector<linkable_code>& pieces) {
        kiln::link(function, pieces);
      },
      releases_gil());

  nb::class_<loaded_module>(module, "Module")
      .def_prop_ro("kernel_name",
                   [](const loaded_module& self) { return self.module.kernel_name(); })
      .def_prop_ro("handle",
                   [](const loaded_module& self) {
                     return reinterpret_cast<std::uintptr_t>(self.module.native_handle());
                   })
      .def_ro("device", &loaded_module::device)
      .def("read", read_linked)
      .def("write", write_linked);

  module.def("read_variable", read_tagged);
  module.def("write_variable", write_tagged);
  module.def("seed_states", seed_states, releases_gil());
}

} // namespace kiln::python
