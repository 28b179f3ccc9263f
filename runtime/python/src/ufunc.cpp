// Calls of a library's ufuncs, and of the algorithms. The package gives them NumPy's signatures.
#include "call.hpp"

#include <kiln/detail/interpreter.hpp>
#include <kiln/detail/ufunc_keywords.hpp>

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

namespace kiln::python {
namespace {

/// A number of Python's own has no width, and takes that of the arrays.
bool is_weak(nb::handle given) {
  PyObject* const raw = given.ptr();
  return PyLong_CheckExact(raw) || PyFloat_CheckExact(raw) || PyComplex_CheckExact(raw);
}

/// A Python int that neither `int64` nor `uint64` holds.
bool is_huge(nb::handle given) {
  std::int64_t whole = 0;
  std::uint64_t natural = 0;
  return PyLong_CheckExact(given.ptr()) && !nb::try_cast(given, whole) &&
         !nb::try_cast(given, natural);
}

expectation only_read(bool is_read_only) {
  expectation expected;
  expected.is_read_only = is_read_only;
  return expected;
}

/// The new arrays, and whether any argument was on the device.
nb::tuple outcome(std::span<any_array> results, const call& done, nb::handle stream) {
  nb::list arrays;
  for (any_array& result : results)
    arrays.append(array::owning(std::move(result), stream));
  return nb::make_tuple(arrays, done.uses_device_memory());
}

/// `objects` has every input and output; an output that is `None` is allocated.
nb::tuple apply(const ufunc& self, const nb::tuple& objects, std::optional<type> dtype,
                nb::handle where, bool narrows_complex, nb::handle stream) {
  call current;
  const auto inputs = static_cast<std::size_t>(self.input_count());
  const std::span<value> values = current.make_list<value>(objects.size());
  const bool is_gufunc = *self.layout() != '\0';
  std::vector<any_array> results;
  detail::ufunc_keywords keywords = {.narrows_complex = narrows_complex,
                                     .dtype = dtype.value_or(type())};
  for (std::size_t i = 0; i < values.size(); ++i) {
    const nb::object object = objects[i];
    const bool is_only_read =
        i < inputs && !(is_gufunc && without_gil([&] { return detail::may_write(self, i); }));
    const bool is_rounded = is_huge(object);
    values[i] = current.add(object, i,
                            is_rounded ? expectation(type_of<double>()) : only_read(is_only_read));
    keywords.huge |= std::uint32_t{is_rounded} << i;
    if (i < inputs)
      keywords.weak |= std::uint32_t{is_weak(object)} << i;
    else if (object.is_none())
      results.emplace_back();
  }
  expectation as_mask = only_read(true);
  as_mask.name = "where";
  const operand* const mask = current.add(where, values.size(), as_mask).array;
  if (!mask && !where.is_none())
    throw nb::type_error("where takes an array of bool");
  const stream_ref requested = stream_of(stream);
  current.run(requested, [&](stream_ref on) {
    if (mask)
      keywords.where = mask->array.view();
    self.on(on).call_any(current.erase(values), values.size(), results.data(), results.size(),
                         keywords);
    if (!results.empty())
      order(on, requested);
  });
  return outcome(results, current, stream);
}

nb::tuple reduce(const ufunc& self, nb::handle input,
                 const std::optional<std::vector<index_t>>& axes, std::optional<type> dtype,
                 nb::handle out, bool keepdims, nb::handle initial, nb::handle stream) {
  call current;
  const value source = current.add(input, 0, only_read(true));
  const value target = current.add(out, 3);
  const value first = current.add(initial, 5);
  const bool has_out = !out.is_none();
  const bool has_initial = !initial.is_none();
  if (!source.array || (has_out && !target.array) || !first.known.object)
    throw nb::type_error("reduce takes arrays as its input and as out, and a scalar as initial");

  reduce_options options = {.keepdims = keepdims, .dtype = dtype.value_or(type())};
  if (axes)
    options.axes = *axes;
  if (has_initial)
    options.initial = {first.known.described.type, first.known.object};
  any_array result;
  const stream_ref requested = stream_of(stream);
  current.run(requested, [&](stream_ref on) {
    if (has_out)
      options.out = target.array->array.view();
    result = self.on(on).reduce(source.array->array.view(), options);
    if (!has_out)
      order(on, requested);
  });
  return outcome({&result, has_out ? 0U : 1U}, current, stream);
}

nb::tuple accumulate(const ufunc& self, nb::handle input, index_t axis, std::optional<type> dtype,
                     nb::handle out, nb::handle stream) {
  call current;
  const value source = current.add(input, 0, only_read(true));
  const value target = current.add(out, 3);
  const bool has_out = !out.is_none();
  if (!source.array || (has_out && !target.array))
    throw nb::type_error("accumulate takes arrays as its input and as out");

  any_array result;
  const stream_ref requested = stream_of(stream);
  current.run(requested, [&](stream_ref on) {
    result = self.on(on).accumulate(
        source.array->array.view(),
        {axis, dtype.value_or(type()), has_out ? target.array->array.view() : any_view()});
    if (!has_out)
      order(on, requested);
  });
  return outcome({&result, has_out ? 0U : 1U}, current, stream);
}

/// `find(element)` gives the address of the `algorithm_entry` for that type.
nb::tuple run_algorithm(const nb::callable& find, nb::handle input, std::optional<index_t> axis,
                        nb::handle stream) {
  call current;
  const value source = current.add(input, 0, only_read(true));
  if (!source.array)
    throw nb::type_error("sort, argsort and cumsum take an array");
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  auto* const entry = reinterpret_cast<detail::algorithm_entry*>(
      nb::cast<std::uintptr_t>(find(source.array->array.element)));
  any_array result;
  const stream_ref requested = stream_of(stream);
  current.run(requested, [&](stream_ref on) {
    entry(source.array->array.view(), axis ? &*axis : nullptr, on, result);
    order(on, requested);
  });
  return outcome({&result, 1}, current, stream);
}

std::vector<std::vector<std::string>> loops_of(const ufunc& self) {
  std::vector<std::vector<std::string>> loops(self.loop_count());
  for (std::size_t loop = 0; loop < loops.size(); ++loop)
    for (int operand = 0; operand < self.input_count() + self.output_count(); ++operand)
      loops[loop].emplace_back(self.loop_type(loop, operand).spelling());
  return loops;
}

} // namespace

void bind_ufuncs(nb::module_& module) {
  const auto stream = nb::arg("stream").none();
  nb::class_<ufunc>(module, "Loops")
      .def_prop_ro("name", [](const ufunc& self) { return self.name(); })
      .def_prop_ro("input_count", &ufunc::input_count)
      .def_prop_ro("output_count", &ufunc::output_count)
      .def_prop_ro("layout", &ufunc::layout)
      .def_prop_ro("types", loops_of)
      .def("apply", apply, nb::arg("objects"), nb::arg("dtype").none(), nb::arg("where").none(),
           nb::arg("narrows_complex"), stream)
      .def("reduce", reduce, nb::arg("input"), nb::arg("axes").none(), nb::arg("dtype").none(),
           nb::arg("out").none(), nb::arg("keepdims"), nb::arg("initial").none(), stream)
      .def("accumulate", accumulate, nb::arg("input"), nb::arg("axis"), nb::arg("dtype").none(),
           nb::arg("out").none(), stream);
  module.def("run_algorithm", run_algorithm, nb::arg("find"), nb::arg("input"),
             nb::arg("axis").none(), stream);
}

} // namespace kiln::python
