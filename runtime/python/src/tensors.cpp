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

/// What is asked at every launch, where a function written in Python would cost as much again.
class torch_state {
public:
  static const torch_state& get() {
    // Not initialised in its declaration: an import lets go of the GIL, which a guard would
    // outlast.
    static const torch_state* known = nullptr;
    if (!known)
      known = new torch_state;
    return *known;
  }

  bool requires_grad(nb::handle tensor) const {
    return nb::getattr(tensor, requires_grad_).is(Py_True);
  }
  bool is_in_forward_mode() const { return nb::cast<int>(nb::getattr(forward_ad_, level_)) >= 0; }
  bool is_recording() const { return any_holds(recorders_); }
  bool is_intercepting() const { return any_holds(interceptors_); }

private:
  static bool any_holds(const nb::tuple& questions) {
    return std::any_of(questions.begin(), questions.end(),
                       [](nb::handle ask) { return PyObject_IsTrue(ask().ptr()) != 0; });
  }

  nb::module_ tensors_ = nb::module_::import_("kiln._tensors");
  nb::tuple recorders_ = tensors_.attr("RECORDERS");
  nb::tuple interceptors_ = tensors_.attr("INTERCEPTORS");
  nb::object forward_ad_ = tensors_.attr("forward_ad");
  nb::handle requires_grad_ = PyUnicode_InternFromString("requires_grad");
  nb::handle level_ = PyUnicode_InternFromString("_current_level");

public:
  nb::object is_grad_enabled = tensors_.attr("torch").attr("is_grad_enabled");
  nb::object warn_of_write = tensors_.attr("warn_of_write");
  nb::object increment_versions = tensors_.attr("increment_versions");
};

} // namespace

bool is_tensor(nb::handle object) {
  static imported_class tensor("torch", "Tensor");
  return tensor.has_instance(object);
}

void announce_write(nb::handle tensor, const operand& written) {
  const torch_state& torch = torch_state::get();
  const bool overlaps = has_overlap(written.array);
  if (overlaps || torch.requires_grad(tensor) || torch.is_in_forward_mode() || torch.is_recording())
    torch.warn_of_write(tensor, written.name.position + 1, overlaps);
  torch.increment_versions(nb::make_tuple(tensor));
}

bool needs_dispatcher(const nb::tuple& arguments) {
  const torch_state& torch = torch_state::get();
  return torch.is_recording() || torch.is_intercepting() ||
         !std::all_of(arguments.begin(), arguments.end(), is_plain);
}

bool needs_autograd(const nb::tuple& arguments) {
  const torch_state& torch = torch_state::get();
  const auto requires_grad = [&](nb::handle each) {
    return is_tensor(each) && torch.requires_grad(each);
  };
  return torch.is_in_forward_mode() ||
         (std::any_of(arguments.begin(), arguments.end(), requires_grad) &&
          torch.is_grad_enabled().is(Py_True));
}

} // namespace kiln::python
