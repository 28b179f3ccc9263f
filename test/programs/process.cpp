// Kernels in libraries that come and go, and in processes that fork.
// RUN: %kiln -O1 -fPIC -shared -DLIBRARY=1 %s %link -o %t.one.so
// RUN: %kiln -O1 -fPIC -shared -DLIBRARY=2 %s %link -o %t.two.so
// RUN: %clangxx %s -o %t && %run %t %t.one.so %t.two.so
#ifdef LIBRARY
#include <kiln/kiln.hpp>

#include <cstring>

[[kiln::kernel]] static void identify(int* out) {
  kiln::syncthreads();
  *out = LIBRARY;
}

/// This library's number, or -1 for an error that names `fork`.
extern "C" int run_kernel() try {
  static auto out = kiln::zeros<int>(1);
  kiln::launch(identify, {}, out.data());
  return kiln::to_host(out)[0];
} catch (const kiln::error& error) {
  return std::strstr(error.what(), "fork") ? -1 : 0;
}

#else
#include "check.hpp"

#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <initializer_list>

// The program does not link libkiln, so it comes with the first library.
static int load_and_run(const char* path) {
  void* const library = dlopen(path, RTLD_NOW);
  const int result = reinterpret_cast<int (*)()>(dlsym(library, "run_kernel"))();
  dlclose(library);
  CHECK(!dlopen(path, RTLD_NOW | RTLD_NOLOAD));
  return result;
}

static void check_in_child(const char* path, int expected) {
  if (fork() == 0)
    std::exit(load_and_run(path) != expected);
  int status = -1;
  wait(&status);
  CHECK_EQ(status, 0);
}

int main(int /*argc*/, char** argv) {
  check_in_child(argv[1], 1);
  // The second library is likely to take the addresses of the first.
  for (const int library : {1, 2, 1})
    CHECK_EQ(load_and_run(argv[library]), library);
  check_in_child(argv[2], -1);
  CHECK_EQ(load_and_run(argv[2]), 2);
}
#endif
