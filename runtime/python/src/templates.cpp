// Tells `kiln._templates` what a launch would make of an argument.
#include "call.hpp"

namespace kiln::python {
namespace {

/// The element's type, the rank (-1 for a scalar), and whether it is read-only. A record is given
/// as a literal for `numpy.dtype`, and any other type by its spelling.
nb::tuple describe_argument(nb::handle object, std::size_t position) {
  call current;
  const type whole = current.erase(current.add(object, position)).described.type;
  if (whole.kind() != type_kind::array)
    return nb::make_tuple(whole.spelling(), -1, false);
  const type element = whole.element();
  return nb::make_tuple(element.kind() == type_kind::record ? element.dtype().spec
                                                            : element.spelling(),
                        whole.rank(), whole.is_read_only());
}

} // namespace

void bind_templates(nb::module_& module) { module.def("describe_argument", describe_argument); }

} // namespace kiln::python
