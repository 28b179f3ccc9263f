// `atom` and `red`.
#include "emulator/instructions/families.hpp"
#include "emulator/instructions/float_formats.hpp"
#include "emulator/instructions/lanewise.hpp"
#include "emulator/machine/access.hpp"
#include "emulator/machine/memory.hpp"

#include <algorithm>
#include <cstring>

namespace kiln::emulator {
namespace {

template <class T>
struct operands {
  T old;
  T b;
  T c;
  bool is_shared;
};

template <class T>
T value_in(warp& lanes, slot where, unsigned lane) {
  if constexpr (sizeof(T) == 16)
    return u128{lanes[where.upper_half()][lane]} << 64 | lanes[where][lane];
  else
    return from_word<T>(lanes[where][lane]);
}

/// Operands: the address, the old value, b and c.
template <class T, class Update>
void run_update(warp& lanes, const step& now) {
  lane_pointers at;
  locate(lanes, now, access::update, at);
  bool has_changed = false;
  for (const unsigned lane : lanes_of{lanes.active}) {
    const u64 address = generic_address(lanes, now, lane);
    operands<T> given{{},
                      value_in<T>(lanes, now.operands[2], lane),
                      value_in<T>(lanes, now.operands[3], lane),
                      space_of(address) == ptx::space::shared};
    std::memcpy(&given.old, at[lane], sizeof(T));
    const T updated = Update()(given);
    if (updated != given.old) {
      std::memcpy(at[lane], &updated, sizeof(T));
      has_changed = true;
      if (now.address.may_overhang)
        record_changes(lanes, now, lane, address, static_cast<u32>(updated ^ given.old));
    }
    lanes[now.operands[1]][lane] = static_cast<u64>(given.old);
    if constexpr (sizeof(T) == 16)
      lanes[now.operands[1].upper_half()][lane] = given.old >> 64;
  }
  if (!has_changed)
    lanes.note_polling();
}

template <class T, class Update>
handler atomic(Update) {
  return run_update<T, Update>;
}

template <bool IsBrain>
u16 add_halves(u16 a, u16 b) {
  return IsBrain ? double_to_bfloat(add_to_odd(bfloat_to_double(a), bfloat_to_double(b)))
                 : double_to_half(half_to_double(a) + half_to_double(b));
}

template <bool IsBrain>
handler sum_of_halves(bool is_packed) {
  if (!is_packed)
    return atomic<u16>([](auto in) { return add_halves<IsBrain>(in.old, in.b); });
  return atomic<u32>([](auto in) {
    return u32{add_halves<IsBrain>(in.old >> 16, in.b >> 16)} << 16 |
           add_halves<IsBrain>(in.old, in.b);
  });
}

handler float_sum(decoder& code, const ptx::type& type) {
  if (type.bits == 16) {
    code.require_any("noftz");
    return type.kind == ptx::type::brain ? sum_of_halves<true>(type.packed)
                                         : sum_of_halves<false>(type.packed);
  }
  if (type == "f64")
    return atomic<u64>([](auto in) {
      const double old = from_word<double>(in.old);
      const double b = from_word<double>(in.b);
      if (in.is_shared)
        return to_word(propagate(old + b, old, b));
      return std::isnan(b) ? in.b : std::isnan(old) ? in.old : to_word(old + b);
    });
  return atomic<u32>([](auto in) {
    // Global memory flushes subnormal numbers, and shared memory does not.
    const auto flushed = [&](u32 bits) {
      return from_word<float>(in.is_shared || bits & 0x7f800000 ? bits : bits & 0x80000000);
    };
    return to_word(flushed(to_word(canonical(flushed(in.old) + flushed(in.b)))));
  });
}

template <class T>
handler exchange(std::string_view operation) {
  return operation == "exch" ? atomic<T>([](auto in) { return in.b; })
                             : atomic<T>([](auto in) { return in.old == in.b ? in.c : in.old; });
}

template <class T>
handler integer_update(std::string_view operation) {
  if (operation == "add")
    return atomic<T>([](auto in) { return u64(in.old) + u64(in.b); });
  if (operation == "min")
    return atomic<T>([](auto in) { return std::min(in.old, in.b); });
  if (operation == "max")
    return atomic<T>([](auto in) { return std::max(in.old, in.b); });
  if (operation == "and")
    return atomic<T>([](auto in) { return in.old & in.b; });
  if (operation == "or")
    return atomic<T>([](auto in) { return in.old | in.b; });
  return operation == "xor" ? atomic<T>([](auto in) { return in.old ^ in.b; })
                            : exchange<T>(operation);
}

std::string_view types_of(std::string_view operation) {
  return operation == "add"                         ? "u32 s32 u64 f32 f64 f16 f16x2 bf16 bf16x2"
         : operation == "min" || operation == "max" ? "u32 s32 u64 s64"
         : operation == "inc" || operation == "dec" ? "u32"
         : operation == "cas"                       ? "b16 b32 b64 b128"
         : operation == "exch"                      ? "b32 b64 b128"
                                                    : "b32 b64";
}

handler choose_update(decoder& code, std::string_view operation, const ptx::type& type) {
  if (type.is_float())
    return float_sum(code, type);
  if (operation == "inc")
    return atomic<u32>([](auto in) { return in.old >= in.b ? 0 : in.old + 1; });
  if (operation == "dec")
    return atomic<u32>([](auto in) { return in.old == 0 || in.old > in.b ? in.b : in.old - 1; });
  if (type.bits == 16 || type.bits == 128)
    return type.bits == 16 ? exchange<u16>(operation) : exchange<u128>(operation);
  return with_word(type, [&]<class T>(T) { return integer_update<T>(operation); });
}

/// A loop around the last step starts from a plain load of the same word, or of a part of it.
void let_first_load_overhang(std::span<step> steps) {
  const step& swap = steps.back();
  for (step& each : steps)
    each.address.may_overhang |= each.address.is_load && each.address.bytes <= 4 &&
                                 each.operands[0] == swap.operands[0] &&
                                 u64(each.address.offset - swap.address.offset) < 4;
}

void update(decoder& code) {
  const bool has_result = code.opcode() == "atom";
  const ptx::space named = take_space(code);
  code.take_any("relaxed acquire release acq_rel");
  code.take_any("cta cluster gpu sys");
  const std::string_view operation = code.require_any(
      has_result ? "add min max inc dec and or xor exch cas" : "add min max inc dec and or xor");
  const ptx::type type = code.take_type(types_of(operation));
  const slot old = has_result ? code.result() : code.temporary();
  const slot b = code.source(has_result + 1, type);
  const slot c = operation == "cas" ? code.source(3) : b;
  step& added = emit_access(code, choose_update(code, operation, type), named,
                            code.operand(has_result), type.bytes());
  std::ranges::copy(std::array{old, b, c}, added.operands.begin() + 1);
  added.address.may_overhang = type == "b32" && operation != "exch";
  if (type == "b32" && operation == "cas")
    let_first_load_overhang(code.target().steps);
}

} // namespace

void add_atomics(opcode_table& table) { table.insert({{"atom", update}, {"red", update}}); }

} // namespace kiln::emulator
