// `wgmma`. Each warp computes its 16 rows at once, because compiled PTX moves accumulators between
// registers while they are in flight. The wait checks that shared memory has not changed since.
#include "emulator/instructions/families.hpp"
#include "emulator/instructions/fragments.hpp"
#include "emulator/machine/grid.hpp"
#include "emulator/machine/in_flight.hpp"
#include "emulator/machine/tensor_map.hpp"

#include <algorithm>

namespace kiln::emulator {
namespace {

constexpr unsigned warps_in_group = 4;
constexpr u64 unit = 16; ///< bytes that stay together under every swizzle

u64 same_in_all_lanes(warp& lanes, slot where, u64 mask) {
  const row& values = lanes[where];
  for (unsigned lane = 1; lane < warp_size; ++lane)
    if ((values[lane] ^ values[0]) & mask)
      lanes.fault(lane, "an operand of wgmma differs between the threads of a warp");
  return values[0] & mask;
}

/// A factor in shared memory. Its rows are those of the left factor, or the columns of the right.
struct descriptor {
  descriptor(warp& lanes, slot where) {
    const u64 bits = same_in_all_lanes(lanes, where, ~u64{0});
    if (bits & ~0xc000'3fff'3fff'3fff)
      lanes.fault(0, concat("the descriptor ", hex(bits), " has a base offset or reserved bits"));
    start = lanes.owner.owner.widen_shared_address((bits & 0x3fff) * unit);
    leading = (bits >> 16 & 0x3fff) * unit;
    stride = (bits >> 32 & 0x3fff) * unit;
    width = bits >> 62 ? 256 >> (bits >> 62) : unit;
  }

  /// Where a row's elements lie together: the address of its `part`th unit.
  u64 along_row(u64 row, u64 part) const {
    return swizzle(start + row / 8 * stride + row % 8 * width +
                       part * (width == unit ? leading : unit),
                   width);
  }
  /// Where the rows lie side by side: the address of the `part`th unit of them at one depth.
  u64 across_rows(u64 depth, u64 part) const {
    if (width == unit)
      return start + part * stride + depth / 8 * leading + depth % 8 * unit;
    return swizzle(start + part * unit / width * leading + part * unit % width +
                       depth / 8 * stride + depth % 8 * width,
                   width);
  }

  u64 start;
  u64 leading;
  u64 stride;
  u64 width; ///< of the swizzle
};

struct shared_factor {
  slot described;
  const element_format* format;
  bool is_transposed = false;

  matrix read(warp& lanes, unsigned first_row, unsigned rows, unsigned depth,
              snapshot& seen) const {
    const descriptor layout(lanes, described);
    const unsigned count = unit / format->bytes;
    const unsigned lines = is_transposed ? depth : rows;
    const unsigned parts = (is_transposed ? rows : depth) / count;
    matrix found(rows);
    for (unsigned line = 0; line < lines; ++line) {
      for (unsigned part = 0; part < parts; ++part) {
        const u64 address = is_transposed ? layout.across_rows(line, first_row / count + part)
                                          : layout.along_row(first_row + line, part);
        const std::byte* const from =
            locate_range(lanes, 0, ptx::space::shared, address, unit, unit, access::read);
        seen.add(from, unit);
        for (unsigned i = 0; i < count; ++i) {
          u32 bits; // Shared variables are padded, so this may read past one.
          std::memcpy(&bits, from + i * format->bytes, sizeof bits);
          (is_transposed ? found[part * count + i][line] : found[line][part * count + i]) =
              format->value_of(bits);
        }
      }
    }
    return found;
  }
};

void multiply(decoder& code) {
  const product_shape shape = product_shape::take(code, "m64n");
  const element_format& sum = take_format(code, sum_formats);
  shared_factor a{{}, &take_format(code, factor_formats)};
  shared_factor b{code.source(2), &take_format(code, factor_formats)};
  if (a.format->bytes != b.format->bytes || shape.depth * a.format->bytes != 32)
    code.reject("unknown shape of 'wgmma'");

  const std::vector<slot> held = code.results(0, shape.registers(shape.rows * shape.columns, sum));
  const accumulator sums{&sum, held, held, code.take("satfinite")};
  std::vector<slot> left;
  if (code.operand(1).kind == ptx::operand::list)
    left = code.sources(1, shape.registers(shape.rows * shape.depth, *a.format));
  else
    a.described = code.source(1);
  const slot keeps = code.source(3, *ptx::find_type("pred"));
  const s64 scale = sum.name == "s32" ? 1 : code.immediate(4) * code.immediate(5);
  if (scale != 1 && scale != -1)
    code.reject("a factor's scale is 1 or -1");
  if (a.format->bytes == 2) {
    a.is_transposed = left.empty() && code.immediate(6);
    b.is_transposed = code.immediate(left.empty() ? 7 : 6);
  }

  emit_for_whole_warp(code, [=](warp& lanes) {
    snapshot& seen = lanes.in_flight().products.pending.emplace_back();
    const unsigned first_row = lanes.index % warps_in_group * shape.rows;
    sums.add_product(lanes,
                     left.empty() ? a.read(lanes, first_row, shape.rows, shape.depth, seen)
                                  : read_factor(lanes, left, *a.format, shape.rows),
                     b.read(lanes, 0, shape.columns, shape.depth, seen), shape.depth, scale,
                     same_in_all_lanes(lanes, keeps, 1));
  });
}

/// A product is complete for all four warps at once, so they meet.
void wait(decoder& code) {
  code.require_any("sync");
  code.require_any("aligned");
  step& added = code.emit([](warp& lanes, const step& now) {
    lanes.owner.arrive(lanes, {block::barrier_count + lanes.index / warps_in_group,
                               warps_in_group * warp_size, 0, true, &now});
    lanes.wait(now);
  });
  added.detail = code.immediate(0);
  added.finish = [](warp& lanes, const step& now) {
    lanes.in_flight().products.wait(now.detail, [&](const snapshot& seen) {
      if (!seen.is_current())
        lanes.fault(*lanes_of{lanes.active},
                    "shared memory has changed while wgmma was reading it");
    });
  };
}

void operate(decoder& code) {
  const std::string_view name = code.require_any("mma_async fence commit_group wait_group");
  if (name == "mma_async")
    multiply(code);
  else if (name == "wait_group")
    wait(code);
  else if (name == "commit_group")
    emit_for_whole_warp(code, [](warp& lanes) { lanes.in_flight().products.commit(); });
  else
    emit_for_whole_warp(code, [](warp&) {});
}

void set_register_limit(decoder& code) {
  code.require_any("inc dec");
  code.take_type("u32");
  code.immediate(0);
  emit_for_whole_warp(code, [](warp&) {});
}

} // namespace

void add_warpgroups(opcode_table& table) {
  table.insert({{"wgmma", operate}, {"setmaxnreg", set_register_limit}});
}

} // namespace kiln::emulator
