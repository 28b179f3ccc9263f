// A link builds again only the kernels that a change reaches. They keep their cache operators.
// RUN: rm -rf %t && split-file %s "%t/größe 1" && cd "%t/größe 1"
// RUN: %whole -O2 -fplugin-arg-kiln-save-temps=saved -c main.cpp && %whole -O2 -c helpers.cpp
// RUN: %clangxx %link_step main.o helpers.o %link -o "my app" && "./my app" | FileCheck %s -DSECOND=2
// RUN: ls "my app.kiln" > before && count 2 < before
// RUN: cat saved/*/*.ptx | FileCheck %s --check-prefix=PTX --implicit-check-not=call
// PTX: ld.global.cs

// RUN: sed -i "s/x + 2/x + 3/; $ a int unrelated() { return 4; }" helpers.cpp && %whole -O2 -c helpers.cpp
// RUN: %clangxx %link_step main.o helpers.o %link -o "my app" && "./my app" | FileCheck %s -DSECOND=3
// RUN: ls "my app.kiln" > after && count 2 < after
// RUN: comm -12 before after | count 1
// CHECK: 1 [[SECOND]]

// Another toolkit builds them all again, which this one cannot.
// RUN: mkdir -p kit/bin kit/nvvm/libdevice && touch kit/bin/ptxas kit/bin/fatbinary kit/nvvm/libdevice/libdevice.10.bc
// RUN: env CUDA_HOME=kit not %clangxx %link_step main.o helpers.o %link -o "my app" 2>&1 | FileCheck %s --check-prefix=KIT
// KIT: the program's kernels cannot be built

// Other ways to build the same program.
// RUN: %whole -O0 -g %link_step main.cpp helpers.cpp %link -o debug && ./debug | FileCheck %s -DSECOND=3
// RUN: %whole -O1 -fno-pie -no-pie %link_step main.cpp helpers.cpp %link -o fixed && ./fixed | FileCheck %s -DSECOND=3
// RUN: %whole -O1 -fPIC -shared -Wl,-z,defs %link_step main.cpp helpers.cpp %link -o libapp.so
// RUN: %clangxx ./libapp.so -o shared && ./shared | FileCheck %s -DSECOND=3
// RUN: %if ld.lld %{ %whole -O2 -flto=thin -fuse-ld=lld %link_step main.cpp helpers.cpp %link -o lto && ./lto | FileCheck %s -DSECOND=3 %}

//--- helpers.cpp
int first(const int& x) { return x + 1; }
int second(const int& x) { return x + 2; }

//--- main.cpp
#include <kiln/kiln.hpp>

#include <cstdio>

int first(const int&);
int second(const int&);

[[kiln::kernel]] void one(int* out, [[kiln::load("cs")]] const int* in) { out[0] = first(*in); }
[[kiln::kernel]] void two(int* out, const int* in) { out[1] = second(*in); }

int main() {
  auto numbers = kiln::zeros<int>(3);
  kiln::launch(one, {}, numbers.data(), numbers.data() + 2);
  kiln::launch(two, {}, numbers.data(), numbers.data() + 2);
  std::printf("%d %d\n", kiln::read_element(numbers, 0), kiln::read_element(numbers, 1));
}
