// Each architecture gets its own instructions from one source, and assembles.
// RUN: rm -rf %t && %kiln -O2 -c %s -o %t.o -fplugin-arg-kiln-save-temps=%t \
// RUN:   -fplugin-arg-kiln-arch=sm_75,sm_80,sm_86,sm_89,sm_90,sm_90a,sm_100a,sm_110,sm_120
// RUN: FileCheck %s --check-prefix=HOPPER < %t/instructions.sm_90a.ptx
// RUN: FileCheck %s --check-prefixes=TMA,MMA < %t/instructions.sm_90.ptx
// RUN: FileCheck %s --check-prefixes=TMA,MMA < %t/instructions.sm_100a.ptx
// RUN: FileCheck %s --check-prefix=MMA --implicit-check-not=mbarrier < %t/instructions.sm_80.ptx
// The headers suit strict warnings, and a sanitizer that takes the kernel's address.
// RUN: %sm_80 -O0 -Wconversion -Wshadow -fsanitize=function -c %s -o %t.o
// An older GPU asks for no tensor maps, which could differ from a newer one's.
// RUN: grep -F '[128]' %t/instructions.sm_80.ptx | grep .param
// RUN: not grep -E 'cp\.async|mma|mbarrier' %t/instructions.sm_75.ptx
#include <kiln/device.hpp>
#include <kiln/tile.hpp>

// HOPPER: cp.async.bulk.tensor.2d
// HOPPER-COUNT-2: wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16
// HOPPER-NOT: ldmatrix
// TMA-DAG: cp.async.bulk.tensor.2d
// MMA-DAG: cp.async.cg
// MMA-DAG: ldmatrix
// MMA-DAG: mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32
[[kiln::kernel]] void product(kiln::view<const kiln::float16, 2> a, kiln::view<float, 2> c) {
  kiln::tile<float, 64, 8> sums;
  for (auto part : kiln::pipeline(kiln::tiles<64, 32>(a).row(0)))
    mma(sums, part, transposed(part.rows<8>(0)));
  store(c, {0, 0}, sums);
}
