// kiln-inspect and <kiln/inspect.hpp> read every kind of built file, and refuse damaged ones.
//
// RUN: %kiln -c -fPIC -fplugin-arg-kiln-arch=sm_80,sm_90 %s -DKERNELS -o %t.o
// RUN: rm -f %t.a && llvm-ar rc %t.a %s %t.o
// RUN: %clangxx -shared -s -Wl,--gc-sections %t.o %link -o %t.so
// RUN: %gxx %s %t.o %link -o %t && %run %t %t
// RUN: kiln-inspect %t.o | FileCheck %s
// RUN: kiln-inspect %t.a | FileCheck %s
// RUN: kiln-inspect %t.so | FileCheck %s
// RUN: kiln-inspect --ptx %t | FileCheck %s --check-prefix=PTX
// RUN: kiln-inspect --json --ptx %t.a | %python -m json.tool --compact | FileCheck %s --check-prefix=JSON
// RUN: kiln-inspect %plugin | FileCheck %s --check-prefix=NONE
// RUN: not kiln-inspect %s 2>&1 | FileCheck %s --check-prefix=TEXT
// RUN: not kiln-inspect --bogus %t.o 2>&1 | FileCheck %s --check-prefix=USAGE
//
// CHECK:      demo::scale(float32[:], float64 = default)
// CHECK-NEXT:   defined at: {{.*}}inspect.cpp:{{[0-9]+}}
// CHECK:        architectures: sm_80 sm_90
// CHECK-NEXT:   launch: cooperative
// CHECK-NEXT:   static shared memory: 128 bytes
// CHECK:        max_threads: 32
// CHECK:        sm_90: {{[1-9][0-9]*}} registers, {{[0-9]+}} bytes shared
// CHECK:        parameters: 64 bytes
// CHECK:          32  ptr  x.data
// CHECK:          56  f64  factor
// CHECK:      1 kernel in
// PTX: .target sm_80
// PTX: .entry _ZN4demo5scale
// PTX: .target sm_90
// JSON-DAG: "signature":"demo::scale(float32[:], float64 = default)"
// JSON-DAG: "cooperative":true
// JSON-DAG: "block_offset":56
// JSON-DAG: {"architecture":"sm_90","text":"{{.*}}.entry
// NONE: 0 kernels in
// TEXT: cannot inspect '{{.*}}inspect.cpp': it is not an object file
// USAGE: usage: kiln-inspect
#ifdef KERNELS

#include <kiln/device.hpp>

namespace demo {
[[kiln::kernel, kiln::launch_bounds(32)]] void scale(kiln::view<float> x, double factor = 2) {
  [[kiln::shared]] static float tile[32];
  tile[kiln::thread_idx().x] = x(kiln::grid());
  kiln::this_grid().sync();
  x(kiln::grid()) = tile[0] * factor;
}
} // namespace demo

#else

#include "check.hpp"

#include <kiln/error.hpp>
#include <kiln/inspect.hpp>

#include <fstream>
#include <random>
#include <sstream>

int main(int /*count*/, char** arguments) {
  const std::string self = arguments[1];
  for (const auto& kernels : {kiln::inspect(self), kiln::loaded_kernels()}) {
    CHECK_EQ(kernels.size(), 1);
    CHECK_EQ(kernels.at(0).name, "demo::scale");
    CHECK(kernels[0].cooperative && kernels[0].parameters.at(1).has_default);
    CHECK_EQ(kernels[0].parameters[0].leaves.at(5).name, "x.shape.0");
    CHECK(kernels[0].resources.at(1).registers > 0);
  }
  CHECK_EQ(kiln::inspect_ptx(self).at(1).architecture, "sm_90");
  CHECK_THROWS(kiln::inspect(self + ".absent"), ".absent", "No such file");
  CHECK_THROWS(kiln::inspect("."), "not a regular file");

  const std::string intact = (std::ostringstream() << std::ifstream(self).rdbuf()).str();
  const auto inspect_copy = [path = self + ".damaged"](const std::string& bytes) {
    std::ofstream(path) << bytes;
    return kiln::inspect_ptx(path);
  };
  const auto with_byte = [&](std::size_t position, char value) {
    return std::string(intact).replace(position, 1, 1, value);
  };
  const std::size_t manifest = intact.find(std::string("KILN-") + "MANIFEST");
  const std::size_t fat_binary = intact.find(std::string("\x50\xed") + "\x55\xba");
  CHECK_THROWS(inspect_copy(""), "it is empty");
  CHECK_THROWS(inspect_copy(intact.substr(0, intact.size() / 2)), "cut short");
  CHECK_THROWS(inspect_copy(with_byte(manifest + 100, '\1')), "manifest is damaged");
  CHECK_THROWS(inspect_copy(with_byte(manifest + 14, '9')), "version 9", "newer Kiln");
  CHECK_THROWS(inspect_copy(with_byte(fat_binary, 'x')), "fat binary is damaged");

  // Damage to any header gives an answer or an error.
  std::mt19937 random(1);
  int refused = 0;
  for (int round = 0; round < 40; ++round)
    for (const std::size_t start : {std::size_t{0}, fat_binary, intact.size() - 64})
      try {
        inspect_copy(with_byte(start + random() % 64, static_cast<char>(random())));
      } catch (const kiln::error&) {
        ++refused;
      }
  CHECK(refused > 0);
}

#endif
