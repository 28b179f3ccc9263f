// What an interpreter needs to use the kernels of one shared library, whatever else is loaded.
#pragma once

#include <kiln/error.hpp>
#include <kiln/inspect.hpp>
#include <kiln/launch_by_name.hpp>
#include <kiln/ufunc.hpp>

KILN_DETAIL_BEGIN_FIXED_LAYOUT
namespace kiln::detail {

/// Where a library is mapped.
struct loaded_library {
  std::uintptr_t begin = 0;
  std::uintptr_t end = 0;

  bool holds(const void* address) const noexcept {
    return reinterpret_cast<std::uintptr_t>(address) - begin < end - begin;
  }
  bool operator==(const loaded_library&) const = default;
};

/// No candidate takes the arguments' types, or several take them equally well.
class KILN_DETAIL_API overload_error : public error {
public:
  explicit overload_error(const char* message) : error(error_kind::invalid_argument, message) {}
};

/// Finds `path` as `dlopen` does. The library is never closed.
KILN_DETAIL_API loaded_library open_library(const std::string& path);

/// Those that can be launched by name.
KILN_DETAIL_API std::vector<kernel_info> kernels_of(loaded_library library);

/// Each has only the loops of `library`.
KILN_DETAIL_API std::vector<ufunc> ufuncs_of(loaded_library library);

/// `launch_any`, among the kernels of `library`.
KILN_DETAIL_API void launch_in(loaded_library library, const kernel_name& name,
                               const launch_descriptor& launch, const any_argument* arguments,
                               std::size_t count);

/// For each overload of `name`.
KILN_DETAIL_API void set_shared_memory_carveout(loaded_library library, const std::string& name,
                                                int percent);

/// Puts a sort or a scan of `input` into `result`. Without an `axis`, it is of all elements.
using algorithm_entry = void(const any_view& input, const index_t* axis, stream_ref on,
                             any_array& result);

/// Makes a device current on this thread while it lives.
class KILN_DETAIL_API device_scope {
public:
  /// A negative `device` keeps the current one.
  explicit device_scope(int device);
  device_scope(const device_scope&) = delete;
  ~device_scope();

private:
  bool has_entered_;
};

KILN_DETAIL_API bool is_captured(stream_ref on);
/// Of the capture that this thread is known to be in, or else the default stream.
KILN_DETAIL_API stream_ref captured_stream();

/// The failures of this thread's kernels that are known by now, each given once. A later wait still
/// throws them. Empty if there are none.
KILN_DETAIL_API std::string new_failures();

/// The type that an array's element has as an argument: a record is then a struct.
KILN_DETAIL_API type passed_by_value(type element);

/// Makes an object of type `to` at `target`, as a launch would for a parameter. A refusal starts
/// with `subject`.
KILN_DETAIL_API void convert_argument(const any_argument& from, type to, void* target,
                                      const std::string& subject);

} // namespace kiln::detail
KILN_DETAIL_END_FIXED_LAYOUT
