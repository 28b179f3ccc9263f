#include "emulator/basics.hpp"

#include <cinttypes>
#include <cstdio>
#include <cstdlib>

namespace kiln::emulator {

std::string hex(u64 value) {
  char digits[20];
  std::snprintf(digits, sizeof digits, "0x%" PRIx64, value);
  return digits;
}

int setting(const char* name, int otherwise) {
  const char* const value = std::getenv(name);
  return value ? static_cast<int>(std::strtol(value, nullptr, 10)) : otherwise;
}

void stop(const std::string& message) {
  std::fflush(stdout);
  std::fprintf(stderr, "kiln emulator: %s\n", message.c_str());
  std::abort();
}

} // namespace kiln::emulator
