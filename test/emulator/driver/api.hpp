// The entry points, declared from the runtime's own list, so that none can be missing or differ.
#pragma once

#include "emulator/basics.hpp"
#include "src/cuda/api.hpp"

#include <functional>
#include <mutex>

namespace kiln::emulator {

using namespace runtime::cuda;

// NOLINTBEGIN(readability-identifier-naming)
#pragma GCC visibility push(default)
extern "C" {
#define KILN_CUDA_FUNCTION(name, version, parameters) status name parameters;
#include "src/cuda/api.def"
init_function cuInit;
lookup_function cuGetProcAddress_v2;
status cuGetExportTable(const void** table, const void* identifier);
status cuDevicePrimaryCtxReset(int device);
status cuCtxEnablePeerAccess(CUctx_st* peer, unsigned flags);
status cuGraphGetNodes(CUgraph_st* graph, CUgraphNode_st** nodes, std::size_t* count);
/// Makes a function that `cuGetProcAddress` has handed out give `code`, until that is `success`.
void kiln_emulator_fail(const char* function, status code);
/// No more work runs on `device`, and every call about it fails.
void kiln_emulator_lose(int device);
status cuMemAddressReserve(device_address*, std::size_t, std::size_t, device_address,
                           unsigned long long);
status cuMemCreate(unsigned long long*, std::size_t, const void*, unsigned long long);
status cuMemMap(device_address, std::size_t, std::size_t, unsigned long long, unsigned long long);
status cuMemSetAccess(device_address, std::size_t, const void*, std::size_t);
}
#pragma GCC visibility pop
// NOLINTEND(readability-identifier-naming)

/// The driver's codes that the runtime has no name for.
namespace code {
inline constexpr status invalid_value{1};
inline constexpr status invalid_device{101};
inline constexpr status invalid_context{201};
inline constexpr status uncorrectable{214};
inline constexpr status no_peer_access{217};
inline constexpr status invalid_handle{400};
inline constexpr status illegal_state{401};
inline constexpr status out_of_resources{701};
inline constexpr status context_destroyed{709};
inline constexpr status assertion{710};
inline constexpr status launch_failed{719};
inline constexpr status cooperative_launch_too_large{720};
inline constexpr status not_supported{801};
inline constexpr status not_while_capturing{900};
inline constexpr status capture_invalidated{901};
inline constexpr status capture_merge{902};
inline constexpr status capture_unmatched{903};
inline constexpr status capture_unjoined{904};
inline constexpr status capture_isolation{905};
inline constexpr status captured_event{907};
inline constexpr status capture_wrong_thread{908};
inline constexpr status invalid_cluster_size{912};
} // namespace code

/// Each entry point that touches the device's state holds this.
[[nodiscard]] std::unique_lock<std::mutex> lock_driver();

/// Runs the program's `callback` on a thread that may not call the driver, and then `after`.
void call_back(std::function<void()> callback, std::function<void()> after = nullptr);

} // namespace kiln::emulator
