// One launch of a kernel.
#pragma once

#include "emulator/machine/chance.hpp"
#include "emulator/machine/clock.hpp"
#include "emulator/machine/cluster.hpp"
#include "emulator/machine/memory.hpp"

#include <list>

namespace kiln::emulator {

struct launch_shape {
  dimensions grid;
  dimensions block;
  u32 dynamic_shared_bytes;
  dimensions cluster = {1, 1, 1};

  dimensions clusters() const {
    return {grid[0] / cluster[0], grid[1] / cluster[1], grid[2] / cluster[2]};
  }
  u64 cluster_blocks() const { return u64{cluster[0]} * cluster[1] * cluster[2]; }
  u64 blocks() const { return u64{grid[0]} * grid[1] * grid[2]; }
  u64 block_threads() const { return u64{block[0]} * block[1] * block[2]; }
};

/// What a launch has done to 16 aligned bytes, with a bit for each.
struct byte_history {
  u16 written;
  u16 read_non_coherently;
};

/// An allocation, a shared variable or a parameter: the bytes that one access must stay within.
struct region {
  u64 start = 0; ///< a generic address
  u64 bytes = 0;
  std::byte* data = nullptr;
  /// Only kept for global memory, and if the kernel has `ld.global.nc`.
  byte_history* history = nullptr;
  /// LLVM knows its alignment, and so may widen a load past its end without saying so.
  bool is_variable = false;
};

class grid {
public:
  grid(const kernel& code, const launch_shape& shape, std::vector<std::byte> parameters,
       bool is_cooperative);
  grid(const grid&) = delete;
  ~grid();

  /// False if it has not finished, but seems to wait for the host or another launch. Throws
  /// `trapped`.
  bool run();

  /// The last region that starts at or below a generic address, in the same state space.
  region region_near(u64 address, block& user) {
    const region& recent = recent_[address / 4096 % recent_.size()];
    return address - recent.start < recent.bytes ? recent : find_region(address, user);
  }
  /// The shared address whose lowest 18 bits a matrix descriptor has kept.
  u64 widen_shared_address(u64 low) const;
  /// For when a thread frees memory.
  void forget(u64 address);
  u64 shared_storage_bytes() const { return shared_storage_bytes_; }

  const kernel& code;
  const launch_shape shape;
  std::vector<std::byte> parameters;
  /// Where a cooperative launch keeps its barrier; otherwise 0.
  u64 workspace = 0;
  int device = 0;
  work_done work;

private:
  struct shared_variable {
    extent place;
    u64 storage_offset;
  };
  struct used_allocation {
    std::shared_ptr<allocation> memory;
    std::vector<byte_history> history = {};
  };

  region find_region(u64 address, block& user);
  region find_allocation(u64 address);
  void start_cluster();

  std::vector<shared_variable> shared_variables_;
  u64 shared_storage_bytes_ = 0;
  std::map<u64, used_allocation> used_;
  std::array<region, 61> recent_;

  random_order unstarted_;
  std::list<cluster> resident_;
  std::list<cluster> spare_;
};

} // namespace kiln::emulator
