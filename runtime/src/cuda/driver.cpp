// Finds libcuda at run time, and tells a machine without a GPU from one whose driver is broken.
#include "src/cuda/driver.hpp"

#include "src/support/fail.hpp"

#include <atomic>
#include <dlfcn.h>
#include <link.h>

namespace kiln::runtime::cuda {

constinit driver_api driver;

namespace {

constexpr char library_name[] = "libcuda.so.1";

/// Of shared objects, since the process began.
std::uint64_t count_of_loads() {
  std::uint64_t count = 0;
  dl_iterate_phdr(
      [](dl_phdr_info* first, std::size_t /*size*/, void* result) {
        *static_cast<std::uint64_t*>(result) = first->dlpi_adds;
        return 1;
      },
      &count);
  return count;
}

template <class... Parts>
[[noreturn]] void fail_start(const Parts&... parts) {
  fail(error_kind::unavailable, parts..., "; set KILN_DEVICE=cpu to run without the GPU");
}

template <class Function>
Function* exported(void* library, const char* name) {
  return reinterpret_cast<Function*>(dlsym(library, name));
}

/// Fills `driver`, and gives the name of a needed function that is missing, if any.
const char* look_up_functions(void* library) {
  static constexpr char lookup_name[] = "cuGetProcAddress_v2";
  auto* const lookup = exported<lookup_function>(library, lookup_name);
  if (!lookup)
    return lookup_name;
  const auto find = [&]<class Function>(Function*& function, const char* name, int version) {
    void* address = nullptr;
    const status code = lookup(name, &address, version, lookup_legacy_stream, nullptr);
    function = code == status::success ? reinterpret_cast<Function*>(address) : nullptr;
    return function != nullptr;
  };
  const char* missing = nullptr;
#define KILN_CUDA_OPTIONAL(name, version, parameters) find(driver.name, #name, version);
#define KILN_CUDA_FUNCTION(name, version, parameters)                                              \
  missing = find(driver.name, #name, version) ? missing : #name;
#include "src/cuda/api.def"
  return missing;
}

status query_pointer(decltype(driver.cuPointerGetAttributes) query, const void* data,
                     pointer_facts& facts) {
  pointer_attribute wanted[] = {pointer_attribute::memory_type, pointer_attribute::is_managed,
                                pointer_attribute::device_ordinal};
  void* answers[] = {&facts.type, &facts.is_managed, &facts.device};
  return query(std::size(wanted), wanted, answers, address_of(data));
}

} // namespace

core::result<int> load_driver() {
  const core::failure no_driver{"no NVIDIA driver was found"};
  const core::failure no_device{"no CUDA device was found"};

  void* const library = dlopen(library_name, RTLD_NOW | RTLD_LOCAL);
  if (!library) {
    // The loader names a file that it found by its full path, and any other as it was asked for.
    const std::string reason = dlerror();
    if (reason.starts_with(library_name))
      return no_driver;
    fail_start("cannot load the NVIDIA driver: ", reason);
  }
  auto* const init = exported<init_function>(library, "cuInit");
  if (!init)
    fail_start(library_name, " has no cuInit, so it is not an NVIDIA driver");

  const status started = init(0);
  if (started == status::stub_library)
    return no_driver;
  if (started == status::no_device)
    return no_device;
  const char* const missing = look_up_functions(library);
  if (started != status::success)
    fail_start("cannot start the NVIDIA driver: ", describe(started),
               started == status::not_initialized ? ", as happens after a fork" : "");
  if (missing)
    fail_start("the NVIDIA driver lacks ", missing, ": Kiln needs one for CUDA 13");

  int count = 0;
  check(driver.cuDeviceGetCount(&count), "count the GPUs");
  if (count == 0)
    return no_device;
  return count;
}

bool is_gpu_only_memory(const void* data) {
  // There is no GPU memory unless another part of the program has loaded the driver. Looking for it
  // in vain searches the file system, so that is repeated only after something has been loaded.
  static constinit std::atomic<std::uint64_t> missing_after = 0;
  const std::uint64_t loads = count_of_loads();
  if (missing_after == loads)
    return false;
  void* const library = dlopen(library_name, RTLD_NOW | RTLD_NOLOAD);
  if (!library) {
    missing_after = loads;
    return false;
  }
  auto* const query = exported<std::remove_pointer_t<decltype(driver.cuPointerGetAttributes)>>(
      library, "cuPointerGetAttributes");
  pointer_facts facts;
  const bool known = query && query_pointer(query, data, facts) == status::success;
  dlclose(library);
  return known && facts.is_gpu_only();
}

pointer_facts inspect(const void* data) {
  pointer_facts facts;
  check(query_pointer(driver.cuPointerGetAttributes, data, facts), "inspect a pointer");
  return facts;
}

std::string describe(status code) {
  const char* name = nullptr;
  const char* meaning = nullptr;
  if (driver.cuGetErrorName && driver.cuGetErrorString) {
    driver.cuGetErrorName(code, &name);
    driver.cuGetErrorString(code, &meaning);
  }
  return name && meaning ? concat(name, " (", meaning, ")")
                         : concat("CUDA error ", static_cast<unsigned>(code));
}

void fail_call(status code, const char* action) {
  fail(code == status::out_of_memory ? error_kind::out_of_memory : error_kind::device, "cannot ",
       action, ": ", describe(code));
}

} // namespace kiln::runtime::cuda
