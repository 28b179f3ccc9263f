// What the parts of the extension `kiln._core` share.
#pragma once

#include <kiln/backend.hpp>
#include <kiln/error.hpp>
#include <kiln/stream.hpp>

#include <nanobind/nanobind.h>

#include <string>

namespace kiln::python {

namespace nb = nanobind;

void bind_arrays(nb::module_& module);
void bind_device_code(nb::module_& module);
void bind_kernels(nb::module_& module);
void bind_operations(nb::module_& module);
void bind_streams(nb::module_& module);
void bind_templates(nb::module_& module);
void bind_ufuncs(nb::module_& module);
void bind_xla(nb::module_& module);

/// One of the functions of `kiln._protocols`, which do what need not be fast.
nb::object protocol(const char* name);

/// Takes a handle, or a stream of any library that `kiln._protocols` knows.
stream_ref stream_of(nb::handle given);

/// Holds back later work on `follower` until the work now on `leader` has finished.
void link(stream_ref leader, stream_ref follower);
/// The same, unless only one of them is being captured. A graph runs later, in the order of the
/// stream that launches it.
void order(stream_ref leader, stream_ref follower);

/// In a capture, work that names no stream belongs to the graph.
stream_ref or_captured(stream_ref chosen);

/// A program may only ever wait through another library, which would not report them.
void warn_of_failures();

using releases_gil = nb::call_guard<nb::gil_scoped_release>;

decltype(auto) without_gil(const auto& work) {
  const nb::gil_scoped_release released;
  return work();
}

inline bool has_gpu() { return current_backend() == backend_kind::cuda; }

[[noreturn]] inline void refuse(const std::string& reason) {
  throw error(error_kind::invalid_argument, reason.c_str());
}

} // namespace kiln::python
