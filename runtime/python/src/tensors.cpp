#include "tensors.hpp"

#include "dlpack.hpp"
#include "imported_class.hpp"

#include <algorithm>
#include <numeric>

namespace kiln::python {
namespace {

/// Finds what one or two axes cause, as after `expand` and `unfold`, and never errs the other way.
bool has_overlap(const array_ref& array) {
  for (std::size_t d = 0; d < array.rank; ++d) {
    const index_t stride = std::abs(array.byte_strides[d]);
    if (array.shape[d] > 1 && stride == 0)
      return !array.empty();
    for (std::size_t e = 0; e < d && stride != 0; ++e) {
      const index_t other = std::abs(array.byte_strides[e]);
      const index_t common = std::gcd(stride, other);
      if (other != 0 && other / common < array.shape[d] && stride / common < array.shape[e])
        return !array.empty();
    }
  }
  return false;
}

/// Python's own numbers, `None`, and tensors whose memory is all there is to them: no subclass, and
/// no meta, sparse or lazy tensor.
bool is_plain(nb::handle object) {
  static imported_class exact("torch", "Tensor");
  static imported_class parameter("torch.nn", "Parameter");
  if (!object.type().is(exact.get()) && !object.type().is(parameter.get()))
    return object.is_none() || PyLong_Check(object.ptr()) || PyFloat_Check(object.ptr());
  try {
    return exchange_dlpack(object).has_value();
  } catch (const std::exception&) {
    return false;
  }
}

/// Asked at every launch, where a function written in Python would cost as much again.
struct torch_state {
  explicit torch_state(const nb::module_& tensors)
      : warn_of_write(tensors.attr("warn_of_write")),
        increment_versions(tensors.attr("increment_versions")),
        is_tracing(tensors.attr("_is_tracing")),
        count_modes(tensors.attr("_len_torch_dispatch_stack")),
        forward_mode(tensors.attr("forward_ad")) {}

  /// True whenever `warn_of_write` might have something to say.
  bool may_miss_write(nb::handle tensor) const {
    return nb::getattr(tensor, requires_grad).is(Py_True) || is_tracing().is(Py_True) ||
           nb::cast<int>(count_modes()) > 0 || nb::cast<int>(nb::getattr(forward_mode, level)) >= 0;
  }

  nb::object warn_of_write;
  nb::object increment_versions;
  nb::object is_tracing;
  nb::object count_modes;
  nb::object forward_mode;
  nb::handle requires_grad = PyUnicode_InternFromString("requires_grad");
  nb::handle level = PyUnicode_InternFromString("_current_level");
};

} // namespace

bool is_tensor(nb::handle object) {
  static imported_class tensor("torch", "Tensor");
  return tensor.has_instance(object);
}

void announce_write(nb::handle tensor, const operand& written) {
  // Not initialised in its declaration: an import lets go of the GIL, which a guard would outlast.
  static const torch_state* known = nullptr;
  if (!known)
    known = new torch_state(nb::module_::import_("kiln._tensors"));
  const bool overlaps = has_overlap(written.array);
  if (overlaps || known->may_miss_write(tensor))
    known->warn_of_write(tensor, written.name.position + 1, overlaps);
  known->increment_versions(nb::make_tuple(tensor));
}

void bind_tensors(nb::module_& module) {
  module.def("are_plain", [](const nb::tuple& objects) {
    return std::all_of(objects.begin(), objects.end(), is_plain);
  });
}

} // namespace kiln::python
