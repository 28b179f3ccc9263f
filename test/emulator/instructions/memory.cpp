// Loads, stores and the stack. Steps run one at a time, so every order and scope holds without
// more ado, and hints to caches have no effect.
#include "emulator/instructions/families.hpp"
#include "emulator/instructions/lanewise.hpp"
#include "emulator/machine/access.hpp"
#include "emulator/machine/grid.hpp"
#include "emulator/machine/tensor_map.hpp"

#include <algorithm>
#include <cstring>

namespace kiln::emulator {
namespace {

using ptx::space;

constexpr std::string_view storable = "b8 b16 b32 b64 b128 u8 u16 u32 u64 s8 s16 s32 s64 f32 f64";
constexpr std::string_view scopes = "cta cluster gpu sys";
constexpr std::string_view eviction_hints =
    "L1::evict_normal L1::evict_unchanged L1::evict_first L1::evict_last L1::no_allocate";

template <class T>
u64 read(const std::byte* from) {
  T value;
  std::memcpy(&value, from, sizeof value);
  return to_word(value);
}

/// `detail` is the kind of access.
template <class T>
void run_load(warp& lanes, const step& now) {
  lane_pointers from;
  locate(lanes, now, static_cast<access>(now.detail), from);
  for (unsigned i = 0; i < now.address.bytes / sizeof(T); ++i) {
    row& result = lanes[now.operands[i + 1]];
    for (const unsigned lane : lanes_of{lanes.active})
      result[lane] = read<T>(from[lane] + i * sizeof(T));
  }
}

/// For a kernel's parameter at an address that the decoder has checked.
template <class T>
void load_parameter(warp& lanes, const step& now) {
  const std::byte* const from = lanes.owner.owner.parameters.data() + now.address.offset;
  for (unsigned i = 0; i < now.address.bytes / sizeof(T); ++i) {
    row& result = lanes[now.operands[i + 1]];
    const u64 value = read<T>(from + i * sizeof(T));
    if (lanes.active == all_lanes)
      result.fill(value);
    else
      for (const unsigned lane : lanes_of{lanes.active})
        result[lane] = value;
  }
}

template <class T>
void run_store(warp& lanes, const step& now) {
  lane_pointers to;
  locate(lanes, now, access::write, to);
  for (unsigned i = 0; i < now.address.bytes / sizeof(T); ++i) {
    const row& values = lanes[now.operands[i + 1]];
    for (const unsigned lane : lanes_of{lanes.active})
      std::memcpy(to[lane] + i * sizeof(T), &values[lane], sizeof(T));
  }
}

void run_poll(warp& lanes, const step&) { lanes.note_polling(); }

/// Whether the access is one through which threads communicate.
bool take_ordering(decoder& code, std::string_view orders) {
  if (code.take_any(orders).empty())
    return code.take_any("weak volatile") == "volatile";
  code.require_any(scopes);
  return true;
}

/// The registers that a load or store moves.
struct transfer {
  transfer(decoder& code, std::size_t index) : type(code.take_type(storable)) {
    const std::string_view vector = code.take_any("v2 v4");
    const unsigned count = vector.empty() ? 1 : vector[1] - '0';
    bytes = count * type.bytes();
    if (bytes > 16)
      code.reject("an access has at most 16 bytes on this device");
    for (const ptx::operand& each : code.elements(index, count))
      values.push_back(index == 0 ? code.result(each) : code.source(each, type));
    if (type == "b128")
      values.push_back(values[0].upper_half());
  }

  ptx::type type;
  unsigned bytes;
  std::vector<slot> values;
};

/// Whether the address is a kernel's parameter by name, with room for an aligned access.
bool is_within_parameter(decoder& code, const ptx::operand& address, unsigned bytes) {
  if (address.text.empty())
    return false;
  const binding named = code.find(address.text);
  return named.kind == binding::at_address && named.space == space::parameter &&
         bytes <= named.place.bytes && address.value <= named.place.bytes - bytes &&
         (named.place.start + address.value) % bytes == 0;
}

void load(decoder& code) {
  const space named = take_space(code);
  bool polls = take_ordering(code, "relaxed acquire");
  polls |= code.take_any("ca cg cs lu cv") == "cv";
  code.take_any(eviction_hints);
  code.take_any("L2::64B L2::128B L2::256B");
  const bool is_non_coherent =
      code.opcode() == "ldu" || (named == space::global && code.take("nc"));
  code.target().reads_non_coherently |= is_non_coherent;

  const transfer moved(code, 0);
  const ptx::operand& address = code.operand(1);
  const bool is_checked =
      named == space::parameter && is_within_parameter(code, address, moved.bytes);
  const auto choose = [&]<class T>(T) { return is_checked ? load_parameter<T> : run_load<T>; };
  const handler run = moved.type.bits > 8      ? with_integer(moved.type, choose)
                      : moved.type.is_signed() ? choose(s8())
                                               : choose(u8());
  step& added = emit_access(code, run, named, address, moved.bytes);
  std::ranges::copy(moved.values, added.operands.begin() + 1);
  added.detail = static_cast<u32>(is_non_coherent ? access::read_non_coherent : access::read);
  added.address.is_load = true;
  added.address.used_bytes = code.statement().used_bytes;
  if (polls)
    code.emit(run_poll);
}

void store(decoder& code) {
  const space named = take_space(code);
  take_ordering(code, "relaxed release");
  code.take_any("wb cg cs wt");
  code.take_any(eviction_hints);
  const transfer moved(code, 1);
  const unsigned bits = moved.type.bits;
  const handler run = bits == 8    ? run_store<u8>
                      : bits == 16 ? run_store<u16>
                      : bits == 32 ? run_store<u32>
                                   : run_store<u64>;
  step& added = emit_access(code, run, named, code.operand(0), moved.bytes);
  std::ranges::copy(moved.values, added.operands.begin() + 1);
}

void fence(decoder& code) {
  if (code.take("proxy")) {
    if (code.require_any("async alias") == "async")
      take_space(code);
    return;
  }
  if (code.opcode() == "fence") {
    code.take("mbarrier_init");
    code.take_any("sc acq_rel acquire release");
  }
  code.require_any(code.opcode() == "fence" ? scopes : "cta gl sys");
}

void prefetch(decoder& code) {
  const space named = take_space(code);
  if (code.take("tensormap")) {
    code.emit_closure([map = take_address(code, named, code.operand(0))](warp& lanes) {
      for (const unsigned lane : lanes_of{lanes.active})
        tensor_map::at(lanes, lane, map);
    });
    return;
  }
  code.require_any("L1 L2 L2::evict_last L2::evict_normal");
  code.operand(0);
}

void sleep(decoder& code) {
  code.take_type("u32");
  code.source(0);
  code.emit(run_poll);
}

void save_stack(decoder& code) {
  code.take_type("u32 u64");
  code.emit(
      [](warp& lanes, const step& now) {
        for (const unsigned lane : lanes_of{lanes.active})
          lanes[now.operands[0]][lane] = lanes.stack.pointer(lane);
      },
      {code.result()});
}

void restore_stack(decoder& code) {
  code.take_type("u32 u64");
  code.emit(
      [](warp& lanes, const step& now) {
        for (const unsigned lane : lanes_of{lanes.active})
          lanes.set_stack_pointer(lane, static_cast<u32>(lanes[now.operands[0]][lane]));
      },
      {code.source(0)});
}

void allocate_on_stack(decoder& code) {
  const slot bytes = code.compute(extend(code.take_type("u32 u64")), {code.source(1)});
  const u64 alignment = std::max<u64>(code.operand_count() > 2 ? code.operand(2).value : 0, 8);
  code.emit(
          [](warp& lanes, const step& now) {
            for (const unsigned lane : lanes_of{lanes.active}) {
              const u64 wanted = std::min(lanes[now.operands[1]][lane], stacks::top);
              lanes.set_stack_pointer(lane,
                                      (lanes.stack.pointer(lane) - wanted) & -u64{now.detail});
              lanes[now.operands[0]][lane] = lanes.stack.pointer(lane);
            }
          },
          {code.result(), bytes})
      .detail = alignment;
}

} // namespace

space take_space(decoder& code) {
  const std::string_view name = code.take_any(
      "global const shared shared::cta shared::cluster local param param::entry param::func");
  if (name == "shared::cluster")
    return space::cluster;
  const auto* const known = std::ranges::find(ptx::space_names, name.substr(0, name.find(':')));
  return name.empty() ? space::generic : static_cast<space>(known - ptx::space_names);
}

address_operand take_address(decoder& code, space named, const ptx::operand& address) {
  if (address.kind != ptx::operand::address)
    code.reject("expected an address in brackets");
  const binding base =
      address.text.empty() ? binding{binding::at_address, named} : code.find(address.text);
  const bool is_register = base.kind == binding::in_register;
  if (!is_register && named != space::generic && window_of(named) != window_of(base.space))
    code.reject(concat("'", address.text, "' is in another state space"));
  if (!is_register && named == space::generic)
    named = base.space;
  // Only a kernel's own parameters are not on the stack.
  if (named == space::parameter &&
      (base.kind == binding::in_frame || !code.target().syntax.is_kernel))
    named = space::local;

  return {.base = is_register                      ? slot{0, u32(base.place.start)}
                  : base.kind == binding::in_frame ? decoder::frame_address
                                                   : code.constant(0),
          .offset = static_cast<s64>(address.value + (is_register ? 0 : base.place.start)),
          .space = named,
          .is_narrow = is_register && base.place.bytes == 4};
}

step& emit_access(decoder& code, handler run, space named, const ptx::operand& address,
                  unsigned bytes) {
  const address_operand taken = take_address(code, named, address);
  step& added = code.emit(run, {taken.base});
  added.address = {.offset = taken.offset,
                   .space = taken.space,
                   .is_narrow = taken.is_narrow,
                   .bytes = static_cast<u8>(bytes)};
  return added;
}

void add_memory(opcode_table& table) {
  table.insert({{"ld", load},
                {"ldu", load},
                {"st", store},
                {"fence", fence},
                {"membar", fence},
                {"prefetch", prefetch},
                {"nanosleep", sleep},
                {"stacksave", save_stack},
                {"stackrestore", restore_stack},
                {"alloca", allocate_on_stack}});
}

} // namespace kiln::emulator
