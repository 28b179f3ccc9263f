// Streams, their callbacks, events and graphs.
#include "module.hpp"

#include <kiln/detail/library.hpp>
#include <kiln/graph.hpp>

#include <memory>
#include <stdexcept>

namespace kiln::python {
namespace {

std::uintptr_t handle_of(const stream& owned) {
  return reinterpret_cast<std::uintptr_t>(owned.native_handle());
}

/// A call that any thread may make or drop, with or without the GIL.
class python_call {
public:
  explicit python_call(nb::object function) : function_(function.release().ptr()) {}

  void operator()() const {
    const nb::gil_scoped_acquire gil;
    try {
      nb::handle(function_.get())();
    } catch (const nb::python_error& cause) {
      throw std::runtime_error(cause.what());
    }
  }

private:
  struct drop {
    void operator()(PyObject* object) const {
      if (!nb::is_alive())
        return;
      const nb::gil_scoped_acquire gil;
      Py_DECREF(object);
    }
  };
  std::unique_ptr<PyObject, drop> function_;
};

void add_callback(nb::handle_t<stream> self, nb::handle callback, nb::handle argument) {
  python_call call(protocol("bind_callback")(callback, self, argument));
  const stream_ref on = nb::cast<const stream&>(self);
  const nb::gil_scoped_release released;
  on.add_callback(std::move(call));
}

} // namespace

stream_ref stream_of(nb::handle given) {
  if (given.is_none())
    return {};
  if (nb::isinstance<stream>(given))
    return nb::cast<const stream&>(given);
  const auto handle = nb::cast<std::uintptr_t>(protocol("stream_handle")(given));
  constexpr std::uintptr_t legacy_default = 1;
  return handle == legacy_default ? nullptr : reinterpret_cast<CUstream_st*>(handle);
}

void link(stream_ref leader, stream_ref follower) {
  event marker;
  marker.record(leader);
  follower.wait(marker);
}

void order(stream_ref leader, stream_ref follower) {
  if (leader != follower && detail::is_captured(leader) == detail::is_captured(follower))
    link(leader, follower);
}

stream_ref or_captured(stream_ref chosen) {
  return chosen == stream_ref() ? detail::captured_stream() : chosen;
}

void bind_streams(nb::module_& module) {
  const auto on = nb::arg("stream").none();

  nb::class_<event>(module, "Event", "Marks a point in the work of a stream.")
      .def(nb::init<>())
      .def(
          "record",
          [](event& self, nb::handle stream) { self.record(or_captured(stream_of(stream))); },
          nb::arg("stream").none() = nb::none())
      .def(
          "wait",
          [](const event& self, nb::handle stream) { or_captured(stream_of(stream)).wait(self); },
          nb::arg("stream").none() = nb::none())
      .def("synchronize", &event::synchronize, releases_gil())
      .def("is_done", &event::is_done)
      .def("elapsed_time", elapsed_ms, nb::arg("end"), releases_gil())
      .def_prop_ro("handle", [](const event& self) {
        return reinterpret_cast<std::uintptr_t>(self.native_handle());
      });

  nb::class_<stream>(module, "Stream", "A stream of the current device.")
      .def(nb::init<>())
      .def(
          "synchronize", [](const stream& self) { self.synchronize(); }, releases_gil())
      .def("is_done", [](const stream& self) { return self.is_done(); })
      // The parameters have numba's names.
      .def("add_callback", add_callback, nb::arg("callback"), nb::arg("arg").none() = nb::none())
      .def_prop_ro("device", [](const stream& self) { return self.device(); })
      .def_prop_ro("handle", handle_of)
      .def("__cuda_stream__",
           [](const stream& self) { return nb::make_tuple(0, handle_of(self)); });

  nb::class_<graph>(module, "Replay")
      .def(
          "launch",
          [](const graph& self, nb::handle stream) {
            const stream_ref chosen = stream_of(stream);
            warn_of_failures();
            const nb::gil_scoped_release released;
            self.launch(chosen);
          },
          on);

  nb::class_<detail::recording>(module, "Recording")
      .def(
          "__init__",
          [](detail::recording* self, nb::handle stream) {
            const stream_ref chosen = stream_of(stream);
            const nb::gil_scoped_release released;
            new (self) detail::recording(chosen);
          },
          on)
      .def("finish", &detail::recording::finish, releases_gil());
}

} // namespace kiln::python
