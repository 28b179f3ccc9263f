// PTX as it is written, before names and opcodes have a meaning. All names point into the text.
#pragma once

#include "emulator/ptx/types.hpp"

#include <vector>

namespace kiln::emulator::ptx {

struct operand {
  enum kind_of : u8 {
    name,    ///< `%r1`, `!%p1`, `table+8`
    integer, ///< `-1`
    single,  ///< `0f3F800000`
    real,    ///< `0d3FF0000000000000`, `1.5`
    address, ///< `[%rd1+8]`, `[1024]`, `[%rd1, {%r1, %r2}]`
    list,    ///< `{%r1, %r2}`, `(param0, param1)`
    pair,    ///< `%r1|%p1`
  };

  kind_of kind = name;
  bool is_negated = false;
  std::string_view text = {};
  u64 value = 0; ///< a number's bits, or an offset
  std::vector<operand> elements = {};

  /// A number as an operand of the given type.
  u64 bits_as(const type& wanted) const;
};

/// An address in an initialiser, such as `generic(table)+8` or `0xFF00(function)`.
struct relocation {
  u64 offset;
  unsigned bytes;
  operand symbol;
  bool is_generic;
  u64 mask;
};

enum class linkage : u8 { internal, visible, weak, external };

struct variable {
  std::string_view name;
  ptx::linkage linkage = linkage::internal;
  ptx::space space = space::generic;
  ptx::type type = {};
  u64 alignment = 0;
  u64 bytes = 0;
  u64 register_count = 0; ///< the 8 of `%r<8>`
  std::vector<std::byte> initial = {};
  std::vector<relocation> relocations = {};
};

struct function {
  std::string_view name;
  ptx::linkage linkage = linkage::internal;
  bool is_kernel = false;
  std::vector<variable> results = {};
  std::vector<variable> parameters = {};
  u64 max_threads = 1024;
  std::vector<u64> required_block = {};
  std::size_t body = 0; ///< where its opening brace is; 0 in a declaration
  std::string_view alias_of = {};
};

/// What one compilation wrote. A linked image has several, each of which starts with `.version`.
struct unit {
  std::string_view target;
  std::vector<variable> variables;
  std::vector<function> functions;
};

struct statement {
  enum kind_of : u8 { instruction, open_scope, close_scope, declaration, label, branch_targets };

  kind_of kind = instruction;
  std::string_view text = {}; ///< the opcode with its modifiers, or the label
  std::optional<operand> guard = {};
  std::vector<operand> operands = {};
  std::vector<variable> variables = {};
  u32 used_bytes = ~0U; ///< of a load that was widened, from `.pragma "used_bytes_mask"`
};

/// Leaves the bodies of functions for `parse_body`, since most are never launched.
std::vector<unit> parse_units(std::string_view text);
std::vector<statement> parse_body(std::string_view text, const function& owner);

} // namespace kiln::emulator::ptx
