// A libcuda.so.1 with one GPU that runs nothing. With FAILING_CALL=NAME that function returns
// FAILING_STATUS; with MISSING_CALL=NAME it does not exist.
#include <cstdint>
#include <cstdlib>
#include <string_view>

namespace {

bool is_named_by(const char* variable, std::string_view name) {
  const char* const value = std::getenv(variable);
  return value && value == name;
}

int succeed() { return 0; }
int fail() { return static_cast<int>(std::strtol(std::getenv("FAILING_STATUS"), nullptr, 10)); }

/// For a function whose first parameter is its result.
template <class Result, Result Value>
int answer(Result* result) {
  *result = Value;
  return 0;
}

int allocate(void** result, std::size_t bytes) {
  *result = std::calloc(1, bytes);
  return 0;
}

int device_attribute(int* result, int which) {
  constexpr int capability_major = 75;
  constexpr int max_shared_bytes = 97;
  *result = which == capability_major ? 8 : which == max_shared_bytes ? 49152 : 0;
  return 0;
}

int function_attribute(int* result, int which) {
  constexpr int max_threads = 0;
  *result = which == max_threads ? 1024 : 0;
  return 0;
}

int launches = 0;
int launch() {
  ++launches;
  return 0;
}

void* find(std::string_view name) {
  const auto erased = [](auto* function) { return reinterpret_cast<void*>(function); };
  const struct {
    std::string_view name;
    void* function;
  } table[] = {
      {"cuDeviceGetCount", erased(answer<int, 1>)},
      {"cuDriverGetVersion", erased(answer<int, 12'040>)},
      {"cuDeviceTotalMem", erased(answer<std::size_t, 1 << 30>)},
      {"cuCtxGetCurrent", erased(answer<std::uintptr_t, 1>)},
      {"cuDeviceGetAttribute", erased(device_attribute)},
      {"cuFuncGetAttribute", erased(function_attribute)},
      {"cuMemAlloc", erased(allocate)},
      {"cuMemHostAlloc", erased(allocate)},
      {"cuLaunchKernel", erased(launch)},
  };
  if (is_named_by("MISSING_CALL", name))
    return nullptr;
  if (is_named_by("FAILING_CALL", name))
    return erased(fail);
  for (const auto& row : table)
    if (row.name == name)
      return row.function;
  return erased(succeed);
}

} // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

int cuInit() { return is_named_by("FAILING_CALL", "cuInit") ? fail() : 0; }

int cuGetProcAddress_v2(const char* name, void** function) {
  *function = find(name);
  return 0;
}

int mock_launches() { return launches; }
}
// NOLINTEND(readability-identifier-naming)
