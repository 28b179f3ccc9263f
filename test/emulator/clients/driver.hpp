// Runs PTX through a driver, without Kiln's runtime.
#pragma once

#include "src/cuda/api.hpp"

#include <dlfcn.h>

#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <iterator>
#include <string>
#include <vector>

using namespace kiln::runtime::cuda;

[[noreturn]] inline void give_up(const std::string& why) {
  std::fprintf(stderr, "%s\n", why.c_str());
  std::exit(1);
}

inline void require(status code) {
  if (code != status::success)
    give_up("the driver gave error " + std::to_string(static_cast<unsigned>(code)));
}

inline std::string read_file(const char* path) {
  std::ifstream file(path);
  if (!file)
    give_up(std::string("cannot read ") + path);
  return {std::istreambuf_iterator<char>(file), {}};
}

class driver : public driver_api {
public:
  explicit driver(const char* path = "libcuda.so.1") {
    void* const library = dlopen(path, RTLD_NOW);
    if (!library)
      give_up(dlerror());
    require(reinterpret_cast<init_function*>(dlsym(library, "cuInit"))(0));
    auto* const look_up = reinterpret_cast<lookup_function*>(dlsym(library, "cuGetProcAddress_v2"));
#define KILN_CUDA_FUNCTION(name, version, parameters)                                              \
  look_up(#name, reinterpret_cast<void**>(&(name)), version, lookup_legacy_stream, nullptr);
#include "src/cuda/api.def"
    CUctx_st* context = nullptr;
    require(cuDevicePrimaryCtxRetain(&context, 0));
    require(cuCtxSetCurrent(context));
  }

  void load(const std::string& ptx) {
    require(cuLibraryLoadData(&library_, ptx.c_str(), nullptr, nullptr, 0, nullptr, nullptr, 0));
  }

  CUfunc_st* find(const std::string& name) {
    CUkern_st* kernel = nullptr;
    CUfunc_st* function = nullptr;
    require(cuLibraryGetKernel(&kernel, library_, name.c_str()));
    require(cuKernelGetFunction(&function, kernel));
    return function;
  }

  void launch(const std::string& name, unsigned blocks, unsigned threads, device_address parameter,
              unsigned shared_bytes = 0) {
    void* parameters[] = {&parameter};
    require(cuLaunchKernel(find(name), blocks, 1, 1, threads, 1, 1, shared_bytes, nullptr,
                           parameters, nullptr));
  }

  /// The kernel's one parameter is the address of a copy of `data`, which is then copied back.
  template <class T>
  void run(const std::string& name, unsigned blocks, unsigned threads, std::vector<T>& data,
           unsigned shared_bytes = 0) {
    const std::size_t bytes = data.size() * sizeof(T);
    const auto host = reinterpret_cast<device_address>(data.data());
    device_address copy = 0;
    require(cuMemAlloc(&copy, bytes));
    require(cuMemcpyAsync(copy, host, bytes, nullptr));
    launch(name, blocks, threads, copy, shared_bytes);
    require(cuMemcpyAsync(host, copy, bytes, nullptr));
    require(cuCtxSynchronize());
    require(cuMemFree(copy));
  }

private:
  CUlib_st* library_ = nullptr;
};
