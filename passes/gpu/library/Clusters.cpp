// The GPU's meaning of the primitives of clusters. This library is built for sm_75, where Clang has
// no `__nvvm_` builtins for them.
#include <kiln/detail/operations.hpp>

using namespace kiln::detail;

unsigned readIndexX() asm("llvm.nvvm.read.ptx.sreg.clusterid.x");
unsigned readIndexY() asm("llvm.nvvm.read.ptx.sreg.clusterid.y");
unsigned readIndexZ() asm("llvm.nvvm.read.ptx.sreg.clusterid.z");
unsigned readDimX() asm("llvm.nvvm.read.ptx.sreg.cluster.nctaid.x");
unsigned readDimY() asm("llvm.nvvm.read.ptx.sreg.cluster.nctaid.y");
unsigned readDimZ() asm("llvm.nvvm.read.ptx.sreg.cluster.nctaid.z");
unsigned readBlockX() asm("llvm.nvvm.read.ptx.sreg.cluster.ctaid.x");
unsigned readBlockY() asm("llvm.nvvm.read.ptx.sreg.cluster.ctaid.y");
unsigned readBlockZ() asm("llvm.nvvm.read.ptx.sreg.cluster.ctaid.z");
unsigned readRank() asm("llvm.nvvm.read.ptx.sreg.cluster.ctarank");
unsigned readBlocks() asm("llvm.nvvm.read.ptx.sreg.cluster.nctarank");
void arriveAtBarrier() asm("llvm.nvvm.barrier.cluster.arrive");
void waitAtBarrier() asm("llvm.nvvm.barrier.cluster.wait");

extern "C" {

unsigned __kiln_cluster_register(unsigned which) {
  switch (which) {
  case cluster_index_x:
    return readIndexX();
  case cluster_index_x + 1:
    return readIndexY();
  case cluster_index_x + 2:
    return readIndexZ();
  case cluster_dim_x:
    return readDimX();
  case cluster_dim_x + 1:
    return readDimY();
  case cluster_dim_x + 2:
    return readDimZ();
  case block_in_cluster_x:
    return readBlockX();
  case block_in_cluster_x + 1:
    return readBlockY();
  case block_in_cluster_x + 2:
    return readBlockZ();
  case rank_in_cluster:
    return readRank();
  default:
    return readBlocks();
  }
}

void __kiln_cluster_arrive() { arriveAtBarrier(); }
void __kiln_cluster_wait() { waitAtBarrier(); }

// LLVM's intrinsic promises not to capture the address. A variable that only other blocks write
// would then seem never to change.
void* __kiln_cluster_map(void* shared, unsigned rank) {
  void* mapped = nullptr; // NOLINT(misc-const-correctness)
  asm volatile("mapa.u64 %0, %1, %2;" : "=l"(mapped) : "l"(shared), "r"(rank));
  return mapped;
}
}
