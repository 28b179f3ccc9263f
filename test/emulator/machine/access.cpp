#include "emulator/machine/access.hpp"

#include "emulator/machine/grid.hpp"

#include <utility>

namespace kiln::emulator {
namespace {

using ptx::space;

/// One step's accesses. Neighbouring lanes mostly stay in one region, so the last is kept.
class locator {
public:
  locator(warp& user, space named, access how, unsigned bytes, u32 used_bytes, bool may_overhang)
      : user_(user), named_(named), how_(how), bytes_(bytes),
        used_bytes_(used_bytes & low_bits(bytes)), needed_(std::bit_width(used_bytes_)),
        alignment_(bytes), may_overhang_(may_overhang), may_be_widened_(!writes()) {}
  locator(warp& user, space named, access how, u64 bytes, u64 alignment)
      : user_(user), named_(named), how_(how), bytes_(bytes), used_bytes_(1), needed_(bytes),
        alignment_(alignment), may_overhang_(false), may_be_widened_(false) {}

  std::byte* find_range(unsigned lane, u64 address) {
    std::byte* const found = find(lane, address);
    if (region_.history && how_ != access::read)
      for (u64 byte = 1; byte < bytes_; ++byte)
        record(lane, address + byte);
    return found;
  }

  [[gnu::always_inline]] std::byte* find(unsigned lane, u64 address) {
    if (address & (alignment_ - 1)) [[unlikely]]
      fault(lane, address, "is misaligned");
    if (address - region_.start >= starts_) {
      if (const u64 local = address - window_of(space::local); local < window_bytes)
        return find_local(lane, address, local);
      enter_region(lane, address);
    }
    if (region_.history && how_ != access::read && !(may_overhang_ && writes()))
      record(lane, address);
    return region_.data + (address - region_.start);
  }

  void record_changes(unsigned lane, u64 address) {
    find(lane, address);
    if (region_.history)
      record(lane, address);
  }

private:
  bool writes() const { return how_ >= access::write; }

  std::byte* find_local(unsigned lane, u64 address, u64 local) {
    if (named_ != space::generic && named_ != space::local)
      fault(lane, address, "is in local memory");
    if (how_ == access::update)
      fault(lane, address, "is in local memory, which has no atomics");
    if (!user_.stack.holds(lane, local, needed_))
      fault(lane, address, "is outside the thread's stack");
    return user_.stack.at(lane, local);
  }

  void enter_region(unsigned lane, u64 address) {
    const space actual = space_of(address);
    if (named_ != space::generic && window_of(named_) != window_of(actual))
      fault(lane, address, "is not in that state space");
    if (actual == space::shared)
      check_holder(lane, address);
    if (writes() && (actual == space::constant || actual == space::parameter))
      fault(lane, address, "is in read-only memory");
    const u64 slack = may_overhang_ ? 3 : 0;
    region_ = user_.owner.owner.region_near(address | slack, user_.owner);
    const u64 needed = may_be_widened_ && region_.is_variable ? 1 : needed_;
    if (const u64 before = region_.start & slack) // Only in shared memory, which has no history.
      region_ = {region_.start - before, region_.bytes + before, region_.data - before};
    region_.bytes = (region_.bytes + slack) & ~slack;
    starts_ = region_.bytes < needed ? 0 : region_.bytes - needed + 1;
    if (address - region_.start >= starts_)
      report_outside(lane, address);
  }

  void check_holder(unsigned lane, u64 address) const {
    const block* const holder = user_.owner.group.holder_of(address, user_.owner);
    if (!holder || holder == &user_.owner)
      return;
    if (named_ == space::shared)
      fault(lane, address, "is in another block's shared memory");
    if (holder->life != block::runs)
      fault(lane, address,
            holder->life == block::has_ended ? "is in a block that has ended"
                                             : "is in a block that has not started");
  }

  /// Either order is a fault, since a GPU may move the load past the write.
  void record(unsigned lane, u64 address) const {
    byte_history& group = region_.history[address / 16 - region_.start / 16];
    const u32 touched = used_bytes_ << address % 16;
    (writes() ? group.written : group.read_non_coherently) |= touched;
    if (group.written & group.read_non_coherently)
      fault(lane, address,
            writes() ? "changes bytes that this launch has read through ld.global.nc"
                     : "uses ld.global.nc for bytes that this launch has written");
  }

  [[noreturn, gnu::cold]] void report_outside(unsigned lane, u64 address) const {
    std::string what = "is outside every allocation";
    if (region_.data && address - region_.start < window_bytes)
      what += concat(": it starts at byte ", address - region_.start, " of one that has ",
                     region_.bytes);
    fault(lane, address, what);
  }

  [[noreturn, gnu::cold]] void fault(unsigned lane, u64 address, std::string_view what) const {
    user_.fault(lane, concat(writes() ? "a write" : "a read", " of ", bytes_, " bytes at ",
                             ptx::space_names[static_cast<std::size_t>(named_)], " address ",
                             hex(address - window_of(named_)), " ", what));
  }

  warp& user_;
  const space named_;
  const access how_;
  const unsigned bytes_;
  const u32 used_bytes_;
  const unsigned needed_; ///< how many of the bytes must be in the region
  const unsigned alignment_;
  const bool may_overhang_;
  const bool may_be_widened_;
  region region_;
  u64 starts_ = 0; ///< at how many of the region's bytes an access may start
};

} // namespace

void locate(warp& user, const step& at, access how, lane_pointers& found) {
  locator accesses(user, at.address.space, how, at.address.bytes, at.address.used_bytes,
                   at.address.may_overhang);
  u64 sectors = 0;
  u64 last_sector = ~u64{0};
  for (const unsigned lane : lanes_of{user.active}) {
    const u64 address = generic_address(user, at, lane);
    found[lane] = accesses.find(lane, address);
    sectors += std::exchange(last_sector, address / 32) != address / 32 ? 1 : 0;
  }
  user.owner.owner.work.sectors += sectors;
}

void record_changes(warp& user, const step& at, unsigned lane, u64 address, u32 changed_bits) {
  if (!user.owner.owner.code.reads_non_coherently)
    return;
  u32 changed_bytes = 0;
  for (unsigned byte = 0; byte < sizeof changed_bits; ++byte)
    changed_bytes |= u32{(changed_bits >> 8 * byte & 0xff) != 0} << byte;
  locator(user, at.address.space, access::update, at.address.bytes, changed_bytes, true)
      .record_changes(lane, address);
}

std::byte* locate_range(warp& user, unsigned lane, space named, u64 address, u64 bytes,
                        u64 alignment, access how) {
  user.owner.owner.work.sectors += (bytes + 31) / 32;
  return locator(user, named, how, bytes, alignment).find_range(lane, window_of(named) + address);
}

std::byte* address_operand::locate_shared(warp& user, unsigned lane, u64 bytes, u64 alignment,
                                          access how) const {
  if (space_of(window_of(space) + in(user, lane)) != space::shared)
    user.fault(lane, concat("the address ", hex(in(user, lane)), " is not in shared memory"));
  return locate(user, lane, bytes, alignment, how);
}

const std::byte* locate_to_read(warp& user, unsigned lane, u64 address, unsigned bytes) {
  return locator(user, space::generic, access::read, bytes, ~0U, false).find(lane, address);
}

} // namespace kiln::emulator
