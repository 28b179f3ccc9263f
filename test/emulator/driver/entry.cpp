// Starting the driver, finding its functions, and naming its errors.
#include "emulator/driver/api.hpp"

#include <atomic>
#include <thread>
#include <unistd.h>

namespace kiln::emulator {
namespace {

struct error_text {
  status code;
  const char* name;
  const char* meaning;
};

constexpr error_text errors[] = {
    {status::success, "CUDA_SUCCESS", "no error"},
    {code::invalid_value, "CUDA_ERROR_INVALID_VALUE", "invalid argument"},
    {status::out_of_memory, "CUDA_ERROR_OUT_OF_MEMORY", "out of memory"},
    {status::not_initialized, "CUDA_ERROR_NOT_INITIALIZED", "initialization error"},
    {code::invalid_device, "CUDA_ERROR_INVALID_DEVICE", "invalid device ordinal"},
    {status::invalid_image, "CUDA_ERROR_INVALID_IMAGE", "the emulator runs only PTX"},
    {code::invalid_context, "CUDA_ERROR_INVALID_CONTEXT", "invalid device context"},
    {status::no_binary_for_gpu, "CUDA_ERROR_NO_BINARY_FOR_GPU", "no PTX suits the device"},
    {code::invalid_handle, "CUDA_ERROR_INVALID_HANDLE", "invalid resource handle"},
    {status::not_found, "CUDA_ERROR_NOT_FOUND", "named symbol not found"},
    {status::not_ready, "CUDA_ERROR_NOT_READY", "device not ready"},
    {code::out_of_resources, "CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES", "too many resources requested"},
    {code::assertion, "CUDA_ERROR_ASSERT", "device-side assert triggered"},
    {code::launch_failed, "CUDA_ERROR_LAUNCH_FAILED", "unspecified launch failure"},
    {code::cooperative_launch_too_large, "CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE",
     "too many blocks in cooperative launch"},
    {code::uncorrectable, "CUDA_ERROR_ECC_UNCORRECTABLE", "uncorrectable ECC error encountered"},
    {code::context_destroyed, "CUDA_ERROR_CONTEXT_IS_DESTROYED", "context is destroyed"},
    {code::not_supported, "CUDA_ERROR_NOT_SUPPORTED", "operation not supported"},
    {code::not_while_capturing, "CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED", "not during a capture"},
    {code::capture_invalidated, "CUDA_ERROR_STREAM_CAPTURE_INVALIDATED", "the capture is spoilt"},
    {code::capture_unjoined, "CUDA_ERROR_STREAM_CAPTURE_UNJOINED", "a stream was not joined"},
    {code::capture_isolation, "CUDA_ERROR_STREAM_CAPTURE_ISOLATION", "the work is not captured"},
    {status::implicit_capture, "CUDA_ERROR_STREAM_CAPTURE_IMPLICIT", "a blocking stream captures"},
};

status describe(status wanted, const char* error_text::* part, const char** text) {
  for (const error_text& known : errors) {
    if (known.code == wanted) {
      *text = known.*part;
      return status::success;
    }
  }
  return code::invalid_value;
}

/// What the program gets for an entry point, so that a test can make it fail.
template <auto Function>
struct guarded;
template <class... Parameters, status (*Function)(Parameters...)>
struct guarded<Function> {
  static status call(Parameters... arguments) {
    const status injected = failure;
    return injected == status::success ? Function(arguments...) : injected;
  }
  static constinit inline std::atomic<status> failure = status::success;
};

struct entry_point {
  std::string_view name;
  int version;
  void* address;
  std::atomic<status>* failure;
};

entry_point find_entry_point(std::string_view wanted) {
#define KILN_CUDA_FUNCTION(name, version, parameters)                                              \
  {#name, version, reinterpret_cast<void*>(guarded<name>::call), &guarded<name>::failure},
  const entry_point all[] = {
      // clang-format off
      KILN_CUDA_FUNCTION(cuDevicePrimaryCtxReset, 11000, )
      KILN_CUDA_FUNCTION(cuCtxEnablePeerAccess, 4000, )
      KILN_CUDA_FUNCTION(cuGraphGetNodes, 10000, )
#include "src/cuda/api.def"
      // clang-format on
  };
  for (const entry_point& each : all)
    if (each.name == wanted)
      return each;
  return {};
}

int driver_version() { return setting("KILN_EMULATOR_DRIVER", 13'000); }

constinit thread_local bool is_in_callback = false;

} // namespace

std::unique_lock<std::mutex> lock_driver() {
  static constinit std::mutex mutex;
  if (is_in_callback)
    stop("a callback calls the driver");
  return std::unique_lock(mutex);
}

void call_back(std::function<void()> callback, std::function<void()> after) {
  std::thread([callback = std::move(callback), after = std::move(after)] {
    is_in_callback = true;
    callback();
    is_in_callback = false;
    if (after)
      after();
  }).detach();
}

extern "C" {

status cuInit(unsigned) {
  // As with a real driver, a process that has been forked cannot use its parent's.
  static const pid_t starter = getpid();
  return starter == getpid() ? status::success : status::not_initialized;
}

status cuGetProcAddress_v2(const char* wanted, void** function, int, std::uint64_t, unsigned*) {
  const entry_point found = find_entry_point(wanted);
  *function = found.version <= driver_version() ? found.address : nullptr;
  return *function ? status::success : status::not_found;
}

void kiln_emulator_fail(const char* function, status code) {
  const entry_point found = find_entry_point(function);
  if (!found.failure)
    stop(concat("there is no function ", function, " to fail"));
  *found.failure = code;
}

/// NVIDIA's own libraries ask for private functions. NVRTC does without, but crashes if it cannot
/// ask.
status cuGetExportTable(const void**, const void*) { return status::not_found; }

status cuDriverGetVersion(int* version) {
  *version = driver_version();
  return status::success;
}

status cuGetErrorName(status code, const char** text) {
  return describe(code, &error_text::name, text);
}

status cuGetErrorString(status code, const char** text) {
  return describe(code, &error_text::meaning, text);
}
}

} // namespace kiln::emulator
