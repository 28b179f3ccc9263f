// Moves between registers, from special registers, and between state spaces.
#include "emulator/instructions/families.hpp"
#include "emulator/instructions/lanewise.hpp"
#include "emulator/machine/device.hpp"
#include "emulator/machine/grid.hpp"

#include <chrono>

namespace kiln::emulator {

constexpr handler copy_word = vectorized([](u64 a) { return a; });
constexpr handler pack_halves = vectorized([](u16 low, u32 high) { return high << 16 | low; });

namespace {

void move_wide(decoder& code, const ptx::operand& to, const ptx::operand& from) {
  const auto half = [&](std::size_t index, const ptx::operand& whole, bool is_upper) {
    if (whole.kind == ptx::operand::list) {
      const ptx::operand& part = code.elements(index, 2)[is_upper];
      return index == 0 ? code.result(part) : code.source(part);
    }
    return is_upper ? code.result(whole).upper_half() : code.result(whole);
  };
  for (const bool is_upper : {false, true})
    code.emit(copy_word, {half(0, to, is_upper), half(1, from, is_upper)});
}

void move(decoder& code) {
  const ptx::type type = code.take_type("pred b16 b32 b64 b128 u16 u32 u64 s16 s32 s64 f32 f64");
  const ptx::operand& to = code.operand(0);
  const ptx::operand& from = code.operand(1);
  if (type == "b128")
    return move_wide(code, to, from);
  if (to.kind == ptx::operand::list) {
    const slot whole = code.source(from);
    const u64 bits = type.bits / to.elements.size();
    for (std::size_t i = 0; i < to.elements.size(); ++i)
      code.emit(shift_word_right, {code.result(to.elements[i]), whole, code.constant(i * bits)});
  } else if (from.kind == ptx::operand::list) {
    const u64 bits = type.bits / from.elements.size();
    slot packed = code.source(from.elements.back());
    for (std::size_t i = from.elements.size() - 1; i-- > 0;)
      packed = code.compute(vectorized([](u64 high, u64 low, u64 bits) {
                              return high << bits | (low & low_bits(bits));
                            }),
                            {packed, code.source(from.elements[i]), code.constant(bits)});
    code.emit(copy_word, {code.result(), packed});
  } else {
    code.emit_plain(copy_word, 1, type);
  }
}

ptx::space require_space(decoder& code) {
  const ptx::space named = take_space(code);
  if (named == ptx::space::generic)
    code.reject(concat("'", code.opcode(), "' needs a state space"));
  return named;
}

void convert_address(decoder& code) {
  code.take_type("u64");
  const u64 window = window_of(require_space(code));
  code.emit(add_words,
            {code.result(), code.source(1), code.constant(code.take("to") ? -window : window)});
}

bool is_in(warp& lanes, u64 address, ptx::space named) {
  using enum ptx::space;
  const ptx::space actual = space_of(address);
  if (actual == shared && named == shared)
    return lanes.owner.group.holder_of(address, lanes.owner) == &lanes.owner;
  // The parameters' window is a part of the global one.
  return window_of(actual) == window_of(named) || (actual == parameter && named == global);
}

void is_in_space(decoder& code) {
  code.emit(
          [](warp& lanes, const step& now) {
            for (const unsigned lane : lanes_of{lanes.active})
              lanes[now.operands[0]][lane] =
                  is_in(lanes, lanes[now.operands[1]][lane], static_cast<ptx::space>(now.detail));
          },
          {code.result(), code.source(1)})
      .detail = static_cast<u32>(require_space(code));
}

template <class Read>
constexpr handler special(Read) {
  return [](warp& lanes, const step& now) {
    row& result = lanes[now.operands[0]];
    for (const unsigned lane : lanes_of{lanes.active})
      result[lane] = Read()(lanes, lane);
  };
}

const grid& launch(const warp& lanes) { return lanes.owner.owner; }

template <std::size_t Axis>
handler find_coordinate(std::string_view name) {
  if (name == "%tid")
    return special([](warp& lanes, unsigned lane) { return lanes.thread_index[lane][Axis]; });
  if (name == "%ntid")
    return special([](warp& lanes, unsigned) { return launch(lanes).shape.block[Axis]; });
  if (name == "%ctaid")
    return special([](warp& lanes, unsigned) { return lanes.owner.index[Axis]; });
  if (name == "%nctaid")
    return special([](warp& lanes, unsigned) { return launch(lanes).shape.grid[Axis]; });
  if (name == "%clusterid")
    return special([](warp& lanes, unsigned) { return lanes.owner.group.index[Axis]; });
  if (name == "%nclusterid")
    return special([](warp& lanes, unsigned) { return launch(lanes).shape.clusters()[Axis]; });
  if (name == "%cluster_ctaid")
    return special([](warp& lanes, unsigned) {
      return lanes.owner.index[Axis] % launch(lanes).shape.cluster[Axis];
    });
  if (name == "%cluster_nctaid")
    return special([](warp& lanes, unsigned) { return launch(lanes).shape.cluster[Axis]; });
  return nullptr;
}

/// The clocks count the host's nanoseconds.
void read_clock(warp& lanes, const step& now) {
  const u64 time =
      std::chrono::steady_clock::now().time_since_epoch() / std::chrono::nanoseconds(1);
  for (const unsigned lane : lanes_of{lanes.active})
    lanes[now.operands[0]][lane] = time;
  lanes.note_polling();
}

constexpr std::pair<std::string_view, handler> special_registers[] = {
    {"%laneid", special([](warp&, unsigned lane) { return lane; })},
    {"%warpid", special([](warp& lanes, unsigned) { return lanes.index; })},
    {"%nwarpid", special([](warp&, unsigned) { return threads_per_multiprocessor / warp_size; })},
    {"%smid",
     special([](warp& lanes, unsigned) { return lanes.owner.index[0] % multiprocessors; })},
    {"%nsmid", special([](warp&, unsigned) { return multiprocessors; })},
    {"%cluster_ctarank", special([](warp& lanes, unsigned) { return lanes.owner.rank; })},
    {"%cluster_nctarank",
     special([](warp& lanes, unsigned) { return launch(lanes).shape.cluster_blocks(); })},
    {"WARP_SZ", special([](warp&, unsigned) { return warp_size; })},
    {"%lanemask_eq", special([](warp&, unsigned lane) { return 1U << lane; })},
    {"%lanemask_lt", special([](warp&, unsigned lane) { return low_bits(lane); })},
    {"%lanemask_le", special([](warp&, unsigned lane) { return low_bits(lane + 1); })},
    {"%lanemask_gt", special([](warp&, unsigned lane) { return ~low_bits(lane + 1); })},
    {"%lanemask_ge", special([](warp&, unsigned lane) { return ~low_bits(lane); })},
    {"%dynamic_smem_size",
     special([](warp& lanes, unsigned) { return launch(lanes).shape.dynamic_shared_bytes; })},
    {"%envreg1", special([](warp& lanes, unsigned) { return launch(lanes).workspace >> 32; })},
    {"%envreg2", special([](warp& lanes, unsigned) { return launch(lanes).workspace; })},
    {"%clock", read_clock},
    {"%clock64", read_clock},
    {"%globaltimer", read_clock},
};

} // namespace

handler find_special_register(std::string_view name) {
  for (const auto& [known, read] : special_registers)
    if (known == name)
      return read;
  const std::string_view vector = name.substr(0, name.size() - 2);
  return name.ends_with(".x")   ? find_coordinate<0>(vector)
         : name.ends_with(".y") ? find_coordinate<1>(vector)
         : name.ends_with(".z") ? find_coordinate<2>(vector)
                                : nullptr;
}

void add_moves(opcode_table& table) {
  table.insert({{"mov", move}, {"cvta", convert_address}, {"isspacep", is_in_space}});
}

} // namespace kiln::emulator
