// The generic address space, and the allocations in it.
#pragma once

#include "emulator/machine/device.hpp"
#include "emulator/ptx/types.hpp"

#include <map>
#include <memory>
#include <vector>

namespace kiln::emulator {

// The host has nothing at these addresses, so it crashes if it follows a device pointer.
inline constexpr u64 device_window = 0x2000'0000'0000;
inline constexpr u64 function_window = 0x3000'0000'0000;
inline constexpr u64 window_bytes = u64{1} << 32;

/// The generic address of a state space's address 0.
constexpr u64 window_of(ptx::space where) {
  if (where == ptx::space::cluster)
    where = ptx::space::shared;
  const bool is_whole = where == ptx::space::generic || where == ptx::space::global;
  return is_whole ? 0 : function_window + static_cast<u64>(where) * 2 * window_bytes;
}

constexpr ptx::space space_of(u64 address) {
  using enum ptx::space;
  for (const ptx::space where : {shared, local, constant, parameter})
    if (address - window_of(where) < window_bytes)
      return where;
  return global;
}

/// A shared address that `mapa` gave has the block's rank plus one in its bits from here on.
inline constexpr unsigned shared_rank_shift = 24;

/// Spare bytes of the host's beside a variable, for an aligned access of which only a part is used.
inline constexpr u64 padding = 16;

enum class memory_kind : u8 {
  device,
  variable,
  constant,
  heap,
  mapping,
  managed,
  page_locked,
  registered
};

struct address_range {
  u64 start = 0;
  u64 bytes = 0;
};

struct allocation {
  memory_kind kind;
  u64 address;
  u64 bytes;
  std::byte* data;
  void* pool = nullptr;    ///< that it came from
  void* context = nullptr; ///< that takes it along when it is reset
  int device = 0;
  /// Has a bit for each device whose kernels reach it. Null if all do.
  const unsigned* reached_by = nullptr;
  int shared_file = -1; ///< that `data` is mapped from, once other processes may open it

  ~allocation();
  bool is_on_host() const { return kind >= memory_kind::managed; }
  bool is_reached_by(int user) const { return !reached_by || (*reached_by >> user & 1); }
  bool holds(u64 start, u64 count) const {
    return start - address <= bytes && count <= bytes - (start - address);
  }
};

/// Device addresses are never used twice, so a use after a free is outside every allocation.
class address_space {
public:
  /// Gives 0 if there is no room. The memory holds garbage. Each device has two `area`s, one for
  /// its pools, since those share no page with other memory.
  u64 allocate(memory_kind kind, u64 bytes, u64 alignment = 256, int area = 0);
  void register_host_memory(void* data, u64 bytes);
  /// Addresses for mappings. One reservation follows another with no gap, as it may on a GPU.
  u64 reserve(u64 bytes, u64 alignment);
  /// `backing` is never freed.
  void map(u64 address, u64 bytes, const allocation& backing);
  /// Empty if there is none.
  address_range reservation_at(u64 address) const;
  /// False if no allocation starts there.
  bool free(u64 address);
  void free_all_of(const void* context);

  /// The last allocation that starts at or below the address; it may end before it.
  std::shared_ptr<allocation> at_or_below(u64 address) const;
  u64 bytes_used(memory_kind kind) const { return used_[static_cast<std::size_t>(kind)]; }

private:
  void add(memory_kind kind, u64 address, u64 bytes, void* data);

  std::map<u64, std::shared_ptr<allocation>> allocations_;
  std::vector<address_range> reservations_;
  u64 used_[static_cast<std::size_t>(memory_kind::registered) + 1] = {};
  u64 area_bytes_[2 * max_devices] = {}; ///< of addresses that have been handed out
  u64 constant_bytes_ = 0;
};

address_space& memory();

} // namespace kiln::emulator
