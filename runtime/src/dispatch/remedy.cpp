#include "src/dispatch/remedy.hpp"

#include "core/types/conversion.hpp"
#include "src/types/handles.hpp"

namespace kiln::runtime {
namespace {

bool is_memory(core::type each) {
  return each.kind() == core::type_kind::array || each.kind() == core::type_kind::pointer;
}

std::string advice(core::type from, core::type to) {
  if (to.kind() == core::type_kind::optional)
    return advice(from, to.element());
  if (!is_memory(to))
    return concat(is_memory(from) ? "is an array" : "is " + from.spelling(), "; pass a single ",
                  to.spelling());
  if (!is_memory(from))
    return concat("is ", from.spelling(), "; pass an array of ", to.element().spelling());
  if (!from.element().matches(to.element()))
    return concat("has elements of ", from.element().spelling(), "; convert them to ",
                  to.element().spelling());
  if (from.is_const() && !to.is_const())
    return "is read-only; pass a copy, or give the parameter const elements";
  if (from.kind() != to.kind())
    return "stands for a pointer only if every overload has one there; make the parameter a view";
  if (from.rank() != to.rank())
    return concat("has rank ", from.rank(), "; reshape it to rank ", to.rank());
  return concat("is not contiguous in ",
                to.layout() == core::array_layout::f_order ? "Fortran" : "C",
                " order; pass a copy in that order");
}

} // namespace

std::string remedy(std::span<const core::parameter> parameters,
                   std::span<const core::type> arguments) {
  std::string lines;
  for (std::size_t i = 0; i < parameters.size() && arguments.size() <= parameters.size(); ++i) {
    const core::parameter& wanted = parameters[i];
    const std::string subject =
        concat("\nargument ", i + 1, wanted.name.empty() ? " " : " ('" + wanted.name + "') ");
    const core::type to = value_of(core::parse_type(wanted.type));
    if (i >= arguments.size()) {
      if (!wanted.default_value)
        lines += subject + "is missing";
    } else if (core::conversion_rules::standard().rate(arguments[i], to) ==
               core::conversion::none) {
      lines += subject + advice(arguments[i], to);
    }
  }
  return lines;
}

} // namespace kiln::runtime
