// The choice of back end, its life across `fork` and `exit`, and the public device functions.
#include "src/backend.hpp"

#include "src/cpu/backend.hpp"
#include "src/cuda/backend.hpp"
#include "src/fail.hpp"

#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <charconv>
#include <cstdio>
#include <cstdlib>
#include <mutex>

namespace kiln::runtime {
namespace {

constinit std::atomic<backend*> running = nullptr;
constinit std::atomic<bool> forked = false;
constinit std::atomic<bool> exiting = false;

void check_device(const backend& target, int device) {
  if (device < 0 || device >= target.device_count())
    refuse("there is no device ", device, ": the ",
           target.kind() == backend_kind::cpu ? "CPU" : "CUDA", " back end has ",
           target.device_count(), ", numbered from 0");
}

int requested_device(std::string_view request) {
  if (request == "cuda")
    return 0;
  constexpr std::string_view prefix = "cuda:";
  if (request.starts_with(prefix)) {
    const char* const last = request.data() + request.size();
    int device = 0;
    const auto [end, status] = std::from_chars(&request[0] + prefix.size(), last, device);
    if (status == std::errc() && end == last && device >= 0)
      return device;
  }
  fail(error_kind::unavailable, "KILN_DEVICE is '", request,
       "', but must be 'cpu', 'cuda' or 'cuda:N'");
}

std::unique_ptr<backend> choose_backend() {
  const char* const variable = std::getenv("KILN_DEVICE");
  const std::string_view request = variable ? variable : "";
  if (request == "cpu")
    return cpu::start();

  const int device = request.empty() ? 0 : requested_device(request);
  auto gpu = cuda::start(device);
  if (!gpu) {
    if (!request.empty())
      fail(error_kind::unavailable, "KILN_DEVICE is '", request, "', but ", gpu.error().message);
    std::fprintf(stderr, "kiln: %s, so kernels run on the CPU (KILN_DEVICE=cpu hides this)\n",
                 gpu.error().message.c_str());
    return cpu::start();
  }
  if (device >= (*gpu)->device_count())
    fail(error_kind::unavailable, "KILN_DEVICE is '", request,
         "', but the last GPU is cuda:", (*gpu)->device_count() - 1);
  return std::move(*gpu);
}

[[gnu::cold]] backend& start_backend() {
  // Checked before the lock, which a thread that the child lacks may have held.
  if (forked)
    fail(error_kind::unavailable,
         "Kiln cannot be used in a process made by fork after its first use: fork earlier, or "
         "start a new program");
  static constinit std::mutex mutex;
  const std::scoped_lock lock(mutex);
  if (!running) {
    [[maybe_unused]] static const int watching = pthread_atfork(nullptr, nullptr, [] {
      forked = true;
      running = nullptr;
    });
    running = choose_backend().release();
    std::atexit([] { exiting = true; });
  }
  return *running;
}

} // namespace

backend& active_backend() {
  backend* const active = running.load(std::memory_order_acquire);
  return active ? *active : start_backend();
}

backend* running_backend() noexcept { return running; }
bool is_forked() noexcept { return forked; }
bool is_exiting() noexcept { return exiting; }

std::size_t host_memory_bytes() noexcept {
  static const auto bytes = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES) * getpagesize());
  return bytes;
}

} // namespace kiln::runtime

namespace kiln {

using runtime::active_backend;

backend_kind current_backend() { return active_backend().kind(); }
int device_count() { return active_backend().device_count(); }
int current_device() { return active_backend().current_device(); }
void synchronize() { active_backend().synchronize(); }

void select_device(int device) {
  runtime::check_device(active_backend(), device);
  active_backend().select_device(device);
}

const device_properties& properties(int device) {
  runtime::check_device(active_backend(), device);
  return active_backend().properties(device);
}

} // namespace kiln
