// Molecular dynamics as a program of several files and a static library.
// Usage: particles [COUNT [STEPS]]

#include "gas.hpp"

#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstdlib>

int main(int argc, char** argv) try {
  const long count = argc > 1 ? std::strtol(argv[1], nullptr, 10) : 32768;
  const long steps = argc > 2 ? std::strtol(argv[2], nullptr, 10) : 200;
  if (argc > 3 || count < 216 || count > 16'000'000 || steps < 1) {
    std::fputs("Usage: particles [COUNT [STEPS]], with 216 to 16000000 particles\n", stderr);
    return 2;
  }

  gas argon("argon", count);
  const double before = argon.energy();
  argon.step(); // the first launch also loads the kernels
  kiln::synchronize();

  const auto start = std::chrono::steady_clock::now();
  for (long step = 0; step < steps; ++step)
    argon.step();
  kiln::synchronize();
  const std::chrono::duration<double, std::milli> taken = std::chrono::steady_clock::now() - start;

  const double drift = std::abs(argon.energy() - before) / static_cast<double>(count);
  std::printf("%ld atoms of %s on %s: %.4f ms a step; the energy of each drifted by %.1e\n", count,
              argon.name().c_str(), kiln::properties().name,
              taken.count() / static_cast<double>(steps), drift);
  return drift < 0.01 ? 0 : 1;
} catch (const kiln::error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
