// The steps of each call of a `kiln.torch.Op`. In Python they would cost as much as the launch.
#include "operation.hpp"

#include "tensors.hpp"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/vector.h>

namespace kiln::python {
namespace {

using positions = std::vector<std::size_t>;

/// A function and the positions of the values that it takes, or a constant and nothing.
using recipe = std::pair<nb::object, std::optional<positions>>;

nb::object follow(const recipe& given, const nb::list& values) {
  const auto& [function, taken] = given;
  if (!taken)
    return function;
  if (taken->size() == 1)
    return function(values[taken->front()]);
  nb::list picked;
  for (const std::size_t position : *taken)
    picked.append(values[position]);
  return function(*picked);
}

/// The values of a call are its inputs, and then its outputs.
struct operation {
  nb::list complete(const nb::tuple& inputs) const {
    static const nb::handle contiguous = PyUnicode_InternFromString("contiguous");
    nb::list values(inputs);
    for (const std::size_t position : compacted)
      if (!inputs[position].is_none())
        values[position] = inputs[position].attr(contiguous)();
    for (const recipe& maker : makers)
      values.append(follow(maker, values));
    return values;
  }

  void launch(const nb::list& values) const {
    // Python checks the first call fully, but `x.contiguous()` gives `x` itself only at times.
    for (std::size_t made = input_count(); made < places.size(); ++made)
      for (std::size_t other = 0; other < made; ++other)
        if (values[made].is(values[other]))
          nb::raise_type_error("the function for output %zu must return a new tensor",
                               made - input_count() + 1);
    std::vector<operation_argument> arguments;
    arguments.reserve(places.size());
    for (const std::size_t place : places)
      arguments.push_back({values[place], place >= input_count()});
    launch_once(kernel, follow(threads, values), follow(grid, values), follow(block, values),
                follow(shared_bytes, values), arguments);
  }

  /// None, a tensor, or a tuple.
  nb::object result(const nb::list& values) const {
    if (makers.empty())
      return nb::none();
    if (makers.size() == 1)
      return values[input_count()];
    return nb::tuple(nb::steal(PyList_GetSlice(values.ptr(), static_cast<Py_ssize_t>(input_count()),
                                               static_cast<Py_ssize_t>(places.size()))));
  }

  /// Gives `NotImplemented` if PyTorch's dispatcher or autograd must see the call.
  nb::object run_if_unwatched(const nb::tuple& inputs) const {
    if (needs_dispatcher(inputs) || needs_autograd(inputs))
      return nb::not_implemented();
    const nb::list values = complete(inputs);
    launch(values);
    return result(values);
  }

  std::size_t input_count() const { return places.size() - makers.size(); }

  nb::object kernel;
  positions places;    ///< of the value for each of the kernel's parameters
  positions compacted; ///< the inputs that must be in C order
  std::vector<recipe> makers;
  recipe threads;
  recipe grid;
  recipe block;
  recipe shared_bytes;
};

} // namespace

void bind_operations(nb::module_& module) {
  nb::class_<operation>(module, "Operation")
      .def(nb::init<nb::object, positions, positions, std::vector<recipe>, recipe, recipe, recipe,
                    recipe>())
      .def("complete", &operation::complete)
      .def("launch", &operation::launch)
      .def("result", &operation::result)
      .def("run_if_unwatched", &operation::run_if_unwatched);
  module.def("needs_dispatcher", needs_dispatcher);
}

} // namespace kiln::python
