// RUN: %kiln -fsyntax-only -Xclang -verify -DATTRIBUTES %s
// RUN: not %kiln -O1 -c -fplugin-arg-kiln-arch=sm_80,sm_90 %s -o %t.o 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not=error:
#include <kiln/cluster.hpp>
#include <kiln/device.hpp>
#include <kiln/ptx.hpp>

#ifdef ATTRIBUTES
template <int Blocks>
[[kiln::kernel, kiln::cluster_dims(Blocks, 2, 2)]] void largest() {}
template void largest<2>();

// expected-error@+1 {{the number of a cluster's blocks must be an integer from 1 to 8}}
[[kiln::kernel, kiln::cluster_dims(3, 3)]] void too_many() {}
// expected-error@+1 {{a cluster's extent must be an integer from 1 to 8}}
[[kiln::kernel, kiln::cluster_dims(2, 0)]] void empty() {}
// expected-error@+1 {{applies only to kernels}}
[[kiln::cluster_dims(2)]] void no_kernel() {}
#endif

[[kiln::kernel]] void guarded() {
  if (kiln::target::sm() >= 90)
    kiln::this_cluster().sync();
}

[[kiln::kernel]] void unguarded(int* out) {
  [[kiln::shared]] static int own;
  // CHECK: clusters.cpp:[[@LINE+1]]:{{.*}}error: this operation needs sm_90 or later, but the file is built for sm_80
  own = kiln::this_cluster().block_rank();
  // CHECK: clusters.cpp:[[@LINE+1]]:{{.*}}error: this operation needs sm_90
  kiln::this_cluster().sync();
  // CHECK: clusters.cpp:[[@LINE+1]]:{{.*}}error: this operation needs sm_90
  *out = *kiln::this_cluster().map(&own, 0);
}
