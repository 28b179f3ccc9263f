// A library's kernels, and numba's syntax for launching them.
#include "call.hpp"
#include "operation.hpp"
#include "xla.hpp"

#include <kiln/detail/interpreter.hpp>
#include <kiln/launch.hpp>

#include <nanobind/stl/string.h>

#include <algorithm>
#include <map>
#include <memory>
#include <set>

namespace kiln::python {
namespace {

/// `kiln._core.Overload`.
struct overload {
  kernel_info info;
  const void* address;
  std::vector<bool> may_write = {}; ///< for each parameter
};

overload overload_of(const kernel_info& info, const void* address) {
  overload made = {info, address};
  for (std::size_t i = 0; i < info.parameters.size(); ++i)
    made.may_write.push_back(without_gil([&] { return detail::may_write(address, i); }));
  return made;
}

/// The overloads of one name.
struct kernel {
  void add(const overload& added);
  const expectation& expected_at(std::size_t position) const {
    static const expectation nothing;
    return position < expected.size() ? expected[position] : nothing;
  }

  detail::loaded_library library;
  std::string name;
  std::vector<overload> overloads = {};
  std::vector<expectation> expected = {};
  std::map<std::string, expectation, std::less<>> expected_by_name = {};
  overload_mode mode = overload_mode::any;
  std::shared_ptr<int> carveout = std::make_shared<int>(-1); ///< the same in every mode
};

void kernel::add(const overload& added) {
  static auto& names = *new std::set<std::string>{};
  const auto signature_of = [](const overload& each) { return each.info.signature; };
  if (std::ranges::count(overloads, added.info.signature, signature_of) == 0)
    overloads.push_back(added);
  for (std::size_t i = 0; i < added.info.parameters.size(); ++i) {
    const parameter_info& parameter = added.info.parameters[i];
    expectation own(type::parse(parameter.type));
    own.is_written = own.is_written && added.may_write[i];
    own.name = names.insert(parameter.name).first->c_str();
    if (i == expected.size())
      expected.push_back(own);
    expected[i].merge(own);
    expected_by_name.try_emplace(parameter.name, own).first->second.merge(own);
  }
}

/// Python's numbers have no width of their own. NumPy's do, even those that derive from them.
std::uint64_t weak_bit(nb::handle given, std::size_t position) {
  PyObject* const raw = given.ptr();
  const bool is_weak =
      PyLong_CheckExact(raw) || PyFloat_CheckExact(raw) || PyComplex_CheckExact(raw);
  return is_weak && position < 64 ? std::uint64_t{1} << position : 0;
}

/// What `kernel[...]` gives.
struct launcher {
  launcher(nb::handle owner, const launch_config& shape, nb::handle stream)
      : target(nb::cast<const kernel&>(owner)), config(shape.on(stream_of(stream))),
        owner(nb::borrow(owner)), stream_owner(nb::borrow(stream)) {}

  void launch(const nb::args& objects, const nb::kwargs& keywords) const {
    call current;
    const std::span<value> values = current.make_list<value>(objects.size() + keywords.size());
    std::size_t count = 0;
    std::uint64_t weak = 0;
    const auto add = [&](nb::handle object, const expectation& expected) {
      weak |= weak_bit(object, count);
      values[count] = current.add(object, count, expected);
      ++count;
    };
    for (const nb::handle object : objects)
      add(object, target.expected_at(count));
    std::string names;
    if (count < values.size()) {
      for (const auto [keyword, object] : keywords) {
        const std::string name = nb::cast<std::string>(keyword);
        if (name.empty() || name.find(' ') != std::string::npos)
          nb::raise_type_error("'%s' is not the name of a parameter", name.c_str());
        const auto found = target.expected_by_name.find(name);
        add(object, found != target.expected_by_name.end() ? found->second : expectation());
        names += name + ' ';
      }
    }
    run(current, values, weak, names);
  }

  void run(call& current, std::span<const value> values, std::uint64_t weak,
           const std::string& keywords) const {
    current.run(config.stream, [&](stream_ref on) {
      detail::launch_interpreted(target.library, {target.name, target.mode},
                                 detail::described_launch(config.on(on)), current.erase(values),
                                 values.size(), weak, keywords);
    });
  }

  std::string prepare(const nb::args& objects) const {
    call current;
    const std::size_t count = objects.size();
    const std::span<value> values = current.make_list<value>(count);
    std::uint64_t weak = 0;
    for (std::size_t i = 0; i < count; ++i) {
      weak |= weak_bit(objects[i], i);
      values[i] = current.add(objects[i], i, target.expected_at(i));
      if (values[i].array && !objects[i].type().is(nb::type<array>()))
        refuse(values[i].array->name.text() + ": kiln.jax.call takes arrays of JAX and NumPy only");
    }
    const auto submit = [library = target.library, name = target.name, mode = target.mode, count,
                         weak](const launch_config& shape, const any_argument* arguments) {
      detail::launch_interpreted(library, {name, mode}, detail::described_launch(shape), arguments,
                                 count, weak, "");
    };
    const std::string identity = std::to_string(target.library.begin) + ' ' + target.name + ' ' +
                                 std::to_string(static_cast<int>(target.mode)) + ' ' +
                                 std::to_string(weak);
    return prepare_for_xla(target.name, identity, config, current, values, submit);
  }

  const kernel& target;
  launch_config config;
  nb::object owner;
  nb::object stream_owner;
};

index_t integer_of(nb::handle given, const char* role) {
  if (!PyIndex_Check(given.ptr()))
    nb::raise_type_error("the %s needs integers, not %s", role, nb::inst_name(given).c_str());
  const index_t number = PyNumber_AsSsize_t(given.ptr(), PyExc_OverflowError);
  if (number == -1 && PyErr_Occurred())
    throw nb::python_error();
  return number;
}

dims dims_of(nb::handle given, const char* role) {
  if (!PyTuple_Check(given.ptr()) && !PyList_Check(given.ptr()))
    return integer_of(given, role);
  const std::size_t count = nb::len(given);
  if (count < 1 || count > 3)
    refuse("the " + std::string(role) + " has 1 to 3 dimensions, not " + std::to_string(count));
  const auto along = [&](std::size_t d) { return d < count ? integer_of(given[d], role) : 1; };
  return {along(0), along(1), along(2)};
}

index_t shared_bytes_of(nb::handle given) {
  const index_t bytes = integer_of(given, "size of shared memory");
  if (bytes < 0)
    refuse("the size of shared memory is negative");
  return bytes;
}

constexpr char usage[] = "launch a kernel as kernel[grid, block, stream, shared_bytes](...), where "
                         "the last two may be left out, or as kernel.forall(n)(...)";

launcher configure(nb::handle_t<kernel> self, nb::handle key) {
  const std::size_t count = PyTuple_Check(key.ptr()) ? nb::len(key) : 1;
  if (count < 2 || count > 4)
    throw nb::type_error(usage);
  const auto part = [&](int i) { return nb::handle(PyTuple_GetItem(key.ptr(), i)); };
  return {self,
          {dims_of(part(0), "grid"), dims_of(part(1), "block"),
           count > 3 ? shared_bytes_of(part(3)) : 0},
          count > 2 ? part(2) : nb::handle(Py_None)};
}

launcher forall(nb::handle_t<kernel> self, nb::handle threads, nb::handle block, nb::handle stream,
                nb::handle shared_bytes) {
  launch_config config =
      over(dims_of(threads, "number of threads")).with_shared_bytes(shared_bytes_of(shared_bytes));
  if (const dims chosen = dims_of(block, "block"); chosen != dims(0))
    config.block = chosen;
  return {self, config, stream};
}

index_t resident_blocks(const overload& self, nb::handle block, nb::handle shared_bytes) {
  const launch_config shape = {.block = dims_of(block, "block"),
                               .shared_bytes = shared_bytes_of(shared_bytes)};
  const nb::gil_scoped_release released;
  return detail::max_resident_blocks(self.address, detail::described_launch(shape));
}

nb::dict ptx_by_architecture(const overload& self) {
  const std::vector<ptx_image> images = without_gil([&] { return detail::ptx_of(self.address); });
  nb::dict all;
  for (const auto& [architecture, text] : images)
    all[architecture.c_str()] = text;
  return all;
}

nb::dict resources_by_architecture(const overload& self) {
  nb::dict all;
  for (const resource_info& each : self.info.resources)
    all[each.architecture.c_str()] =
        nb::make_tuple(each.registers, each.shared_bytes, each.stack_bytes);
  return all;
}

// The set-up of linked code takes the GIL while it holds libkiln's locks, so these must not hold
// the GIL while they wait for one.
detail::loaded_library open_library(const nb::bytes& path) {
  const std::string name(path.c_str(), path.size());
  return without_gil([&] { return detail::open_library(name); });
}

nb::dict members_of(detail::loaded_library library) {
  const auto infos = without_gil([&] { return detail::kernels_of(library); });
  const auto addresses = without_gil([&] { return detail::kernel_addresses(library); });
  std::map<std::string, kernel> kernels;
  for (std::size_t i = 0; i < infos.size(); ++i)
    kernels.try_emplace(infos[i].name, kernel{library, infos[i].name})
        .first->second.add(overload_of(infos[i], addresses[i]));
  nb::dict found;
  for (auto& [name, overloads] : kernels)
    found[name.c_str()] = std::move(overloads);
  for (const ufunc& each : without_gil([&] { return detail::ufuncs_of(library); }))
    found[each.name()] = each;
  return found;
}

} // namespace

void launch_once(nb::handle kernel, nb::handle threads, nb::handle grid, nb::handle block,
                 nb::handle shared_bytes, std::span<const operation_argument> arguments) {
  const launcher chosen =
      threads.is_none() ? configure(kernel, nb::make_tuple(grid, block, nb::none(), shared_bytes))
                        : forall(kernel, threads, block, nb::none(), shared_bytes);
  call current;
  const std::span<value> values = current.make_list<value>(arguments.size());
  std::uint64_t weak = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    current.announces_writes = !arguments[i].is_new;
    weak |= weak_bit(arguments[i].object, i);
    values[i] = current.add(arguments[i].object, i, chosen.target.expected_at(i));
  }
  chosen.run(current, values, weak, {});
}

void bind_kernels(nb::module_& module) {
  nb::class_<scalar>(module, "Scalar").def(nb::init<type, nb::bytes>());

  nb::class_<launcher>(module, "Launcher", "A kernel with its grid, which a call launches.")
      .def("__call__", &launcher::launch)
      .def("_prepare_for_xla", &launcher::prepare)
      .def_ro("_kernel", &launcher::owner)
      .def("__copy__", [](nb::handle self) { return self; })
      .def("__deepcopy__", [](nb::handle self, nb::handle /*memo*/) { return self; });

  nb::enum_<direction>(module, "Direction")
      .value("IN_AND_OUT", direction::in_and_out)
      .value("IN", direction::in)
      .value("OUT", direction::out);
  nb::class_<directed>(module, "Directed")
      .def(nb::init<nb::object, direction>())
      .def_ro("value", &directed::array);

  nb::enum_<overload_mode>(module, "Mode")
      .value("any", overload_mode::any)
      .value("no_unsafe", overload_mode::no_unsafe)
      .value("exact_only", overload_mode::exact_only);

  nb::class_<overload>(module, "Overload")
      .def_prop_ro("signature", [](const overload& self) { return self.info.signature; })
      .def_prop_ro("parameters",
                   [](const overload& self) {
                     nb::list all;
                     for (const parameter_info& each : self.info.parameters)
                       all.append(
                           nb::make_tuple(each.name, type::parse(each.type), each.has_default));
                     return all;
                   })
      .def("ptx", ptx_by_architecture)
      .def("resources", resources_by_architecture)
      .def("max_resident_blocks", resident_blocks);

  nb::class_<detail::loaded_library>(module, "Library").def("members", members_of);

  nb::class_<kernel>(module, "Kernel", "The overloads of one name in a library.")
      .def("__init__", [](kernel* self, const kernel& other,
                          overload_mode mode) { (new (self) kernel(other))->mode = mode; })
      .def_ro("name", &kernel::name)
      .def_ro("_mode", &kernel::mode)
      .def("_find_written",
           [](const kernel& self) {
             nb::list keys;
             for (std::size_t i = 0; i < self.expected.size(); ++i)
               if (self.expected[i].is_written)
                 keys.append(i);
             for (const auto& [name, expected] : self.expected_by_name)
               if (expected.is_written)
                 keys.append(name);
             return keys;
           })
      .def_prop_ro("_overloads",
                   [](const kernel& self) {
                     nb::list all;
                     for (const overload& each : self.overloads)
                       all.append(nb::cast(each, nb::rv_policy::copy));
                     return all;
                   })
      .def_prop_rw(
          "shared_memory_carveout", [](const kernel& self) { return *self.carveout; },
          [](kernel& self, nb::handle given) {
            const int percent = nb::cast<int>(protocol("carveout")(given));
            without_gil(
                [&] { detail::set_shared_memory_carveout(self.library, self.name, percent); });
            *self.carveout = percent;
          })
      .def("__getitem__", configure)
      // The parameters have numba's names.
      .def("forall", forall, nb::arg("ntasks"), nb::arg("tpb") = 0,
           nb::arg("stream").none() = nb::none(), nb::arg("sharedmem") = 0)
      .def("__call__",
           [](const kernel&, const nb::args&, const nb::kwargs&) { throw nb::type_error(usage); })
      .def("__repr__", [](const kernel& self) { return "<kiln.Kernel " + self.name + ">"; });

  module.attr("resident") = resident.x;
  module.def("open_library", open_library);
  module.def("always_stage", [](bool enabled) { call::always_stages = enabled; });
}

} // namespace kiln::python
