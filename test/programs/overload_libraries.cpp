// An overload set grows and shrinks as libraries come and go, also while other threads launch.
//
// RUN: %kiln -DLIBRARY -fPIC -shared -fvisibility=hidden %s %link -o %t.so
// RUN: %kiln %s %link -o %t && %run %t %t.so
#include <kiln/device.hpp>

/// In both files, and still one candidate.
template <class T>
[[kiln::kernel(kiln::types<double>)]] void which(kiln::view<int> out, T /*value*/) {
  out(0) = 1;
}

#ifdef LIBRARY

[[kiln::kernel]] void which(kiln::view<int> out, float /*value*/) { out(0) = 2; }
[[kiln::kernel]] void guest() {}
[[kiln::kernel]] void clash() {}

#else

#include "check.hpp"

#include <kiln/kiln.hpp>

#include <atomic>
#include <dlfcn.h>
#include <thread>

[[kiln::kernel]] void clash() {}

static int winner(auto value) {
  int out[1] = {};
  kiln::launch("which", {}, kiln::out(out), value);
  return out[0];
}

int main(int /*count*/, char** arguments) {
  std::atomic<bool> is_over = false;
  const auto keep_launching = [&](auto value) {
    do
      CHECK_EQ(winner(value), 1);
    while (!is_over);
  };
  std::thread first(keep_launching, 1.0);
  std::thread second(keep_launching, 1);

  for (int round = 0; round < 4; ++round) {
    CHECK_EQ(winner(1.f), 1);
    CHECK_THROWS(kiln::launch("guest", {}), "no overload of 'guest'", "no candidates");
    kiln::launch("clash", {});

    void* const library = dlopen(arguments[1], RTLD_NOW);
    CHECK_EQ(winner(1.f), 2);
    kiln::launch("guest", {});
    CHECK_THROWS(kiln::launch("clash", {}), "ambiguous", "clash() at ", "overload_libraries.cpp:");
    CHECK_EQ(dlclose(library), 0);
  }
  is_over = true;
  first.join();
  second.join();
}

#endif
