// PTX's types and state spaces.
#pragma once

#include "emulator/basics.hpp"

#include <optional>
#include <string_view>

namespace kiln::emulator::ptx {

/// `cluster` is the shared memory of all blocks of the cluster, of which `shared` is a part.
enum class space : u8 { generic, global, constant, shared, local, parameter, registers, cluster };

inline constexpr std::string_view space_names[] = {"generic", "global", "const", "shared",
                                                   "local",   "param",  "reg",   "shared::cluster"};

struct type {
  enum kind_of : u8 { predicate, untyped, unsigned_integer, signed_integer, floating, brain };

  std::string_view name;
  kind_of kind;
  unsigned bits;       ///< of one element
  bool packed = false; ///< two elements in one register

  constexpr bool operator==(std::string_view other) const { return name == other; }
  unsigned bytes() const { return bits / 8 << packed; }
  unsigned fraction_bits() const {
    return bits == 64 ? 52 : bits == 32 ? 23 : kind == brain ? 7 : 10;
  }
  bool is_signed() const { return kind == signed_integer; }
  bool is_float() const { return kind == floating || kind == brain; }
};

inline constexpr type all_types[] = {
    {"b32", type::untyped, 32},
    {"b64", type::untyped, 64},
    {"b16", type::untyped, 16},
    {"b8", type::untyped, 8},
    {"b128", type::untyped, 128},
    {"pred", type::predicate, 1},
    {"u8", type::unsigned_integer, 8},
    {"u16", type::unsigned_integer, 16},
    {"u32", type::unsigned_integer, 32},
    {"u64", type::unsigned_integer, 64},
    {"u16x2", type::unsigned_integer, 16, true},
    {"s8", type::signed_integer, 8},
    {"s16", type::signed_integer, 16},
    {"s32", type::signed_integer, 32},
    {"s64", type::signed_integer, 64},
    {"s16x2", type::signed_integer, 16, true},
    {"f16", type::floating, 16},
    {"f32", type::floating, 32},
    {"f64", type::floating, 64},
    {"f16x2", type::floating, 16, true},
    {"bf16", type::brain, 16},
    {"bf16x2", type::brain, 16, true},
};

constexpr std::optional<type> find_type(std::string_view name) {
  for (const type& known : all_types)
    if (known == name)
      return known;
  return std::nullopt;
}

} // namespace kiln::emulator::ptx
