// Tells `kiln._templates` what a launch would make of an argument.
#include "call.hpp"

namespace kiln::python {
namespace {

/// The element's type, the rank (-1 for a scalar), and whether it is read-only. A record is given
/// as a literal for `numpy.dtype`, and any other type by its spelling.
nb::tuple describe_argument(nb::handle object, std::size_t position) {
  call current;
  current.announces_writes = false;
  const value given = current.add(object, position);
  if (!given.array)
    return nb::make_tuple(current.erase(given).described.type.spelling(), -1, false);
  // An array of the host has no view until a launch has copied it.
  const array_ref& array = given.array->array;
  const bool is_record = array.element.kind() == type_kind::record;
  return nb::make_tuple(is_record ? array.element.dtype().spec : array.element.spelling(),
                        array.rank, array.read_only && given.array->way != direction::in);
}

} // namespace

void bind_templates(nb::module_& module) {
  module.def("describe_argument", describe_argument, nb::arg().none(), nb::arg());
}

} // namespace kiln::python
