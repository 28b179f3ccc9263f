#include "emulator/images.hpp"

#include "emulator/machine/device.hpp"
#include "src/binary/fat_binary.hpp"

#include <cstdlib>

namespace kiln::emulator {

std::optional<std::string> choose_ptx(const void* image) {
  const std::string_view start = static_cast<const char*>(image);
  if (start.starts_with("\177ELF"))
    stop("it cannot run a cubin; to link PTX instead, set CUDA_HOME to the emulator's folder");
  if (!start.starts_with("\x50\xed\x55\xba"))
    return std::string(start);

  std::optional<std::string> best;
  long best_rank = 0;
  for (ptx_image& each : runtime::ptx_images(runtime::fat_binary_at(image))) {
    char* suffix = nullptr;
    const long number = std::strtol(each.architecture.c_str() + sizeof "sm", &suffix, 10);
    // Code for sm_90a runs on sm_90 alone, where it is preferred.
    const bool is_specific = *suffix != '\0';
    const long rank = 2 * number + is_specific;
    if ((is_specific ? number == compute_capability() : number <= compute_capability()) &&
        rank > best_rank) {
      best = std::move(each.text);
      best_rank = rank;
    }
  }
  return best;
}

} // namespace kiln::emulator
