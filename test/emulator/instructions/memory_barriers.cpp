// `mbarrier`.
#include "emulator/instructions/memory_barriers.hpp"

#include "emulator/instructions/families.hpp"
#include "emulator/machine/cluster.hpp"

#include <cstring>

namespace kiln::emulator {
namespace {

/// What the 8 bytes of a valid barrier hold, so that a write to them is noticed.
constexpr u64 signature = 0x7265'6972'7261'626d;

std::byte* place_of(warp& user, unsigned lane, const address_operand& address) {
  return address.locate_shared(user, lane, sizeof signature, sizeof signature, access::write);
}

memory_barrier& barrier_at(warp& user, unsigned lane, const address_operand& address) {
  const std::byte* const place = place_of(user, lane, address);
  auto& known = user.owner.group.memory_barriers;
  const auto found = known.find(place);
  if (found == known.end() || std::memcmp(place, &signature, sizeof signature) != 0)
    user.fault(lane, "the mbarrier has not been initialised, or has been overwritten");
  return found->second;
}

void remove(warp& user, unsigned lane, std::byte* place) {
  const auto removed = user.owner.group.memory_barriers.extract(place);
  if (removed && removed.mapped().has_copies_in_flight())
    user.fault(lane, "no thread has waited for a bulk copy that uses the mbarrier");
}

void initialize(decoder& code, ptx::space named) {
  code.emit_closure(
      [address = take_address(code, named, code.operand(0)), count = code.source(1)](warp& lanes) {
        for (const unsigned lane : lanes_of{lanes.active}) {
          const auto arrivals = static_cast<u32>(lanes[count][lane]);
          if (arrivals == 0 || arrivals > memory_barrier::max_count)
            lanes.fault(lane, concat("an mbarrier cannot count ", arrivals, " arrivals"));
          std::byte* const place = place_of(lanes, lane, address);
          remove(lanes, lane, place);
          std::memcpy(place, &signature, sizeof signature);
          lanes.owner.group.memory_barriers.try_emplace(place, arrivals);
        }
      });
}

void invalidate(decoder& code, ptx::space named) {
  code.emit_closure([address = take_address(code, named, code.operand(0))](warp& lanes) {
    for (const unsigned lane : lanes_of{lanes.active}) {
      barrier_to_change(lanes, lane, address);
      remove(lanes, lane, place_of(lanes, lane, address));
    }
  });
}

void expect_bytes(decoder& code, const address_operand& address, slot bytes, int sign) {
  code.emit_closure([=](warp& lanes) {
    for (const unsigned lane : lanes_of{lanes.active})
      if (!barrier_to_change(lanes, lane, address)
               .expect_bytes(sign * s64{static_cast<u32>(lanes[bytes][lane])}))
        lanes.fault(lane, "the mbarrier expects more bytes than it can count");
  });
}

/// The state that an arrival gives is the number of its phase.
void arrive(decoder& code, ptx::space named) {
  const address_operand address = take_address(code, named, code.operand(1));
  const bool expects = code.take("expect_tx");
  if (expects)
    expect_bytes(code, address, code.source(2), 1);
  const slot count = !expects && code.operand_count() > 2 ? code.source(2) : code.constant(1);
  code.emit_closure([=, state = code.result()](warp& lanes) {
    for (const unsigned lane : lanes_of{lanes.active}) {
      memory_barrier& barrier = barrier_to_change(lanes, lane, address);
      const u64 phase = barrier.phase();
      if (!barrier.arrive(lanes[count][lane]))
        lanes.fault(lane, "the mbarrier's phase gets more arrivals than it expects");
      lanes[state][lane] = phase;
    }
  });
}

void test(decoder& code, ptx::space named) {
  const u64 compared = code.take("parity") ? 1 : ~u64{0};
  if (code.operand_count() > 3)
    code.source(3); // How long to wait.
  code.emit_closure([compared, result = code.result(), awaited = code.source(2),
                     address = take_address(code, named, code.operand(1))](warp& lanes) {
    bool has_failed = false;
    for (const unsigned lane : lanes_of{lanes.active}) {
      memory_barrier& barrier = barrier_at(lanes, lane, address);
      const auto is_over = [&] { return (barrier.phase() ^ lanes[awaited][lane]) & compared; };
      if (!is_over() && barrier.settle())
        lanes.owner.group.has_advanced = true;
      has_failed |= !(lanes[result][lane] = is_over() != 0);
    }
    if (has_failed)
      lanes.note_failed_wait();
  });
}

void operate(decoder& code) {
  const std::string_view name =
      code.require_any("init inval arrive expect_tx complete_tx test_wait try_wait");
  code.take_any("release acquire relaxed");
  code.take_any("cta cluster");
  code.take_type("b64");
  const ptx::space named = take_space(code);
  if (name.ends_with("_tx"))
    return expect_bytes(code, take_address(code, named, code.operand(0)), code.source(1),
                        name == "expect_tx" ? 1 : -1);
  (name == "init"     ? initialize
   : name == "inval"  ? invalidate
   : name == "arrive" ? arrive
                      : test)(code, named);
}

} // namespace

memory_barrier& barrier_to_change(warp& user, unsigned lane, const address_operand& address) {
  user.owner.group.has_advanced = true;
  return barrier_at(user, lane, address);
}

void add_memory_barriers(opcode_table& table) { table["mbarrier"] = operate; }

} // namespace kiln::emulator
