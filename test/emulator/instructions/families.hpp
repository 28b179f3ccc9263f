// Each file of this folder decodes and runs one family of instructions, as the PTX ISA defines
// them.
#pragma once

#include "emulator/code/decoder.hpp"
#include "emulator/machine/access.hpp"

namespace kiln::emulator {

using opcode_table = std::unordered_map<std::string_view, void (*)(decoder&)>;

void add_atomics(opcode_table& table);
void add_bits(opcode_table& table);
void add_clusters(opcode_table& table);
void add_collectives(opcode_table& table);
void add_comparisons(opcode_table& table);
void add_control(opcode_table& table);
void add_conversions(opcode_table& table);
void add_copies(opcode_table& table);
void add_integers(opcode_table& table);
void add_matrices(opcode_table& table);
void add_memory(opcode_table& table);
void add_memory_barriers(opcode_table& table);
void add_moves(opcode_table& table);
void add_warpgroups(opcode_table& table);
/// For instructions that name a floating-point type; these come before the others.
void add_floats(opcode_table& table);

/// Null if there is none of that name.
handler find_special_register(std::string_view name);

// Forms that share their opcode with another family.
void cluster_barrier(decoder& code);
/// False if the `cvt` names neither tf32 nor a type of 8-bit floats.
bool convert_for_matrices(decoder& code);

// Steps that several families use. The result comes first.
extern const handler copy_word;
extern const handler add_words;
extern const handler invert_word;
extern const handler shift_word_right;
extern const handler pack_halves; ///< low, high
extern const handler return_from_call;
/// Extends a value of that type to 64 bits.
handler extend(const ptx::type& from);
/// For "and", "or" and "xor".
handler logic(std::string_view operation);

/// Generic if the instruction names none.
ptx::space take_space(decoder& code);
address_operand take_address(decoder& code, ptx::space named, const ptx::operand& address);
/// Takes `.sync.aligned`. The closure runs once, when all 32 lanes have come.
void emit_for_whole_warp(decoder& code, closure run);
/// Emits a step whose first operand is the address of `bytes` bytes that `address` gives.
step& emit_access(decoder& code, handler run, ptx::space named, const ptx::operand& address,
                  unsigned bytes);

/// One element of a value, which may be packed.
inline slot element_of(decoder& code, slot value, unsigned element) {
  return element == 0 ? value : code.compute(shift_word_right, {value, code.constant(16)});
}

/// Calls `compute(element)` for each element of the type, and writes the instruction's result.
template <class Compute>
void for_each_element(decoder& code, const ptx::type& type, Compute compute) {
  const slot low = compute(0);
  if (type.packed)
    code.compute(pack_halves, {low, compute(1)});
  code.finish_into(code.result());
}

} // namespace kiln::emulator
