// `cp.async` and its bulk forms. machine/in_flight.hpp says when they take effect.
#include "emulator/instructions/families.hpp"
#include "emulator/instructions/memory_barriers.hpp"
#include "emulator/machine/cluster.hpp"
#include "emulator/machine/in_flight.hpp"
#include "emulator/machine/tensor_map.hpp"

#include <algorithm>

namespace kiln::emulator {
namespace {

using ptx::space;

constexpr u64 granule = 16;
constexpr u64 box_alignment = 128;

template <class Act>
void emit_for_each_lane(decoder& code, Act act) {
  code.emit_closure([act](warp& lanes) {
    for (const unsigned lane : lanes_of{lanes.active})
      act(lanes, lane);
  });
}

void land(const piece& arrived) { arrived.land(); }

void start_copy(decoder& code) {
  const bool skips_l1 = code.require_any("ca cg") == "cg";
  code.require_any("shared shared::cta");
  code.require_any("global");
  code.take_any("L2::64B L2::128B L2::256B");
  const bool has_hint = code.take("L2::cache_hint");
  const address_operand to = take_address(code, space::shared, code.operand(0));
  const address_operand from = take_address(code, space::global, code.operand(1));
  const u64 bytes = code.immediate(2);
  if (bytes != 16 && (skips_l1 || (bytes != 4 && bytes != 8)))
    code.reject(concat("it cannot copy ", bytes, " bytes"));
  const bool is_limited = code.operand_count() > 3U + has_hint;
  const slot limit = is_limited ? code.source(3) : code.constant(bytes);
  // In place of a count it may have a predicate that says to read nothing.
  const bool may_ignore = is_limited && code.operand(3).kind == ptx::operand::name &&
                          code.find(code.operand(3).text).place.bytes == 0;
  code.operand(2 + is_limited + has_hint);

  emit_for_each_lane(code, [=](warp& lanes, unsigned lane) {
    const auto given = static_cast<u32>(lanes[limit][lane]);
    const u64 read = may_ignore ? (given & 1 ? 0 : bytes) : given;
    if (read > bytes)
      lanes.fault(lane, concat("it reads ", read, " bytes for a copy of ", bytes));
    std::byte* const target = to.locate(lanes, lane, bytes, bytes, access::write);
    piece{target, nullptr, bytes}.spoil();
    auto& pending = lanes.in_flight().copies[lane].pending;
    if (read > 0)
      pending.push_back({target, from.locate(lanes, lane, read, bytes, access::read), read});
    if (read < bytes)
      pending.push_back({target + read, nullptr, bytes - read});
  });
}

void arrive_after_copies(decoder& code) {
  code.require_any("arrive");
  code.take_type("b64");
  const bool is_counted = code.take("noinc");
  const address_operand address = take_address(code, take_space(code), code.operand(0));
  emit_for_each_lane(code, [=](warp& lanes, unsigned lane) {
    memory_barrier& barrier = barrier_to_change(lanes, lane, address);
    if (!is_counted)
      barrier.expect_arrival();
    groups<piece>& copies = lanes.in_flight().copies[lane];
    barrier.arrive_after(
        [&copies, count = copies.started()] { copies.complete_first(count, land); });
  });
}

/// A part of a bulk copy: where it lies in the copy's shared memory, and at the other end.
struct run_of_bytes {
  u64 offset;
  std::byte* other; ///< null outside the tensor
  u64 bytes;
};

struct bulk_copy {
  u64 bytes = 0;
  u64 alignment = granule;
  u64 swizzle_bytes = granule;
  std::vector<run_of_bytes> runs = {};

  /// Calls `act(place, run)`. A swizzle follows the address, not the offset in the box.
  template <class Act>
  void place_at(warp& lanes, unsigned lane, const address_operand& shared, access how,
                Act act) const {
    const u64 start = shared.in(lanes, lane);
    std::byte* const box = shared.locate(lanes, lane, bytes, alignment, how);
    for (const run_of_bytes& each : runs)
      act(box + (swizzle(start + each.offset, swizzle_bytes) - start), each);
  }
};

/// Says what one lane's instruction copies. `how` is the access to the other end.
using bulk_planner = std::function<bulk_copy(warp&, unsigned lane, access how)>;

bulk_planner plan_range(const address_operand& other, slot size) {
  return [=](warp& lanes, unsigned lane, access how) {
    const u64 bytes = static_cast<u32>(lanes[size][lane]);
    if (bytes % granule != 0)
      lanes.fault(lane, concat("a bulk copy has a multiple of 16 bytes, not ", bytes));
    return bulk_copy{.bytes = bytes,
                     .runs = {{0, other.locate(lanes, lane, bytes, granule, how), bytes}}};
  };
}

/// Adds one row of a box, whose first element is at `at`, in units of 16 bytes.
void plan_row(warp& lanes, unsigned lane, const tensor_map& map, std::span<const s64> at,
              access how, bulk_copy& plan) {
  bool is_inside = true;
  u64 row = map.data;
  for (unsigned d = 1; d < map.rank; ++d) {
    is_inside &= static_cast<u64>(at[d]) < map.extents[d];
    row += at[d] * map.strides[d];
  }
  // An H100 stores the whole of a row's last unit, even past the tensor's extent.
  const u64 length =
      is_inside ? align_up(map.extents[0] * map.strides[0], how == access::write ? granule : 1) : 0;
  for (u64 done = 0; done < map.box[0] * map.strides[0]; done += granule, plan.bytes += granule) {
    const u64 first = at[0] * map.strides[0] + done;
    const u64 inside = first < length ? std::min(length - first, granule) : 0;
    if (inside > 0)
      plan.runs.push_back(
          {plan.bytes, locate_range(lanes, lane, space::global, row + first, inside, granule, how),
           inside});
    if (inside < granule)
      plan.runs.push_back({plan.bytes + inside, nullptr, granule - inside});
  }
}

bulk_planner plan_box(decoder& code, const ptx::operand& tensor) {
  const unsigned rank = code.require_any("1d 2d 3d 4d 5d")[0] - '0';
  code.take("tile");
  if (tensor.elements.size() != rank)
    code.reject(concat("expected ", rank, " coordinates"));
  std::vector<slot> corner;
  for (const ptx::operand& each : tensor.elements)
    corner.push_back(code.source(each));
  const address_operand address = take_address(code, space::generic, tensor);

  return [=](warp& lanes, unsigned lane, access how) {
    const tensor_map map = tensor_map::at(lanes, lane, address);
    if (map.rank != rank)
      lanes.fault(lane, concat("the tensor map has ", unsigned{map.rank}, " dimensions"));
    std::array<s64, tensor_map::max_rank> first = {};
    u64 rows = 1;
    for (unsigned d = 0; d < rank; ++d) {
      first[d] = static_cast<s32>(lanes[corner[d]][lane]);
      rows *= d > 0 ? map.box[d] : 1;
      if (first[d] < 0 && how == access::write)
        lanes.fault(lane, "a box that is stored cannot start before its tensor");
    }
    if (first[0] * map.strides[0] % granule != 0)
      lanes.fault(lane, "a box's rows must start at a multiple of 16 bytes");

    bulk_copy plan{.alignment = box_alignment, .swizzle_bytes = map.swizzle_bytes};
    for (u64 row = 0; row < rows; ++row) {
      auto at = first;
      for (u64 d = 1, rest = row; d < rank; rest /= map.box[d++])
        at[d] += rest % map.box[d];
      plan_row(lanes, lane, map, at, how, plan);
    }
    return plan;
  };
}

void load_box(warp& lanes, unsigned lane, const bulk_copy& plan, const address_operand& to,
              const address_operand& barrier) {
  std::vector<piece> pieces;
  plan.place_at(lanes, lane, to, access::write, [&](std::byte* place, const run_of_bytes& run) {
    pieces.emplace_back(place, run.other, run.bytes).spoil();
  });
  barrier_to_change(lanes, lane, barrier)
      .count_bytes_after([pieces = std::move(pieces)] { std::ranges::for_each(pieces, land); },
                         plan.bytes);
}

/// The same place in the block of that rank.
address_operand in_block(warp& lanes, unsigned lane, address_operand address, unsigned rank) {
  const u64 now = address.in(lanes, lane);
  address.offset += ((rank + 1) << shared_rank_shift) - (now & ~low_bits(shared_rank_shift));
  return address;
}

/// Gives the index of the next operand.
std::size_t load_in_bulk(decoder& code, space named, const bulk_planner& plan, std::size_t next) {
  code.require_any("mbarrier::complete_tx::bytes");
  const address_operand to = take_address(code, named, code.operand(0));
  const address_operand barrier = take_address(code, named, code.operand(next++));
  const std::optional<slot> ranks =
      code.take("multicast::cluster") ? std::optional(code.source(next++)) : std::nullopt;
  emit_for_each_lane(code, [=](warp& lanes, unsigned lane) {
    const bulk_copy planned = plan(lanes, lane, access::read);
    if (!ranks)
      return load_box(lanes, lane, planned, to, barrier);
    for (const unsigned rank : lanes_of{static_cast<u16>(lanes[*ranks][lane])})
      load_box(lanes, lane, planned, in_block(lanes, lane, to, rank),
               in_block(lanes, lane, barrier, rank));
  });
  return next;
}

void store_in_bulk(decoder& code, const bulk_planner& plan) {
  code.require_any("bulk_group");
  const address_operand from = take_address(code, space::shared, code.operand(1));
  emit_for_each_lane(code, [=](warp& lanes, unsigned lane) {
    bulk_store& added = lanes.in_flight().stores[lane].pending.emplace_back();
    plan(lanes, lane, access::write)
        .place_at(lanes, lane, from, access::read, [&](std::byte* place, const run_of_bytes& run) {
          if (!run.other)
            return;
          added.source.add(place, run.bytes);
          added.targets.emplace_back(run.other, run.bytes);
        });
  });
}

void wait_for_stores(decoder& code) {
  const bool only_reads = code.take("read");
  emit_for_each_lane(code, [=, left = code.immediate(0)](warp& lanes, unsigned lane) {
    groups<bulk_store>& stores = lanes.in_flight().stores[lane];
    for (std::size_t i = 0; i < stores.older_than(left); ++i)
      stores.pending[i].finish_reading(lanes, lane);
    if (!only_reads)
      stores.wait(left, std::mem_fn(&bulk_store::land));
  });
}

void copy_in_bulk(decoder& code) {
  if (code.take("commit_group"))
    return emit_for_each_lane(
        code, [](warp& lanes, unsigned lane) { lanes.in_flight().stores[lane].commit(); });
  if (code.take("wait_group"))
    return wait_for_stores(code);

  const space to = take_space(code);
  const space from = take_space(code);
  const bool is_store = to == space::global;
  if (is_store ? from != space::shared : to != space::shared && to != space::cluster)
    code.reject("unknown form of 'cp.async.bulk'");
  const ptx::operand& other = code.operand(is_store ? 0 : 1);
  const bool is_tensor = code.take("tensor");
  const bulk_planner plan =
      is_tensor ? plan_box(code, other)
                : plan_range(take_address(code, is_store ? to : from, other), code.source(2));
  std::size_t next = is_tensor ? 2 : 3;
  if (is_store)
    store_in_bulk(code, plan);
  else
    next = load_in_bulk(code, to, plan, next);
  if (code.take("L2::cache_hint"))
    code.source(next);
}

void copy(decoder& code) {
  code.require_any("async");
  if (code.take("bulk"))
    return copy_in_bulk(code);
  if (code.take("mbarrier"))
    return arrive_after_copies(code);
  const std::string_view control = code.take_any("commit_group wait_group wait_all");
  if (control.empty())
    return start_copy(code);
  if (control != "wait_group")
    emit_for_each_lane(code,
                       [](warp& lanes, unsigned lane) { lanes.in_flight().copies[lane].commit(); });
  if (control != "commit_group")
    emit_for_each_lane(
        code, [left = control == "wait_all" ? 0 : code.immediate(0)](warp& lanes, unsigned lane) {
          lanes.in_flight().copies[lane].wait(left, land);
        });
}

} // namespace

void add_copies(opcode_table& table) { table["cp"] = copy; }

} // namespace kiln::emulator
