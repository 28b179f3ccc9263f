// Turns a function's text into steps. Each opcode has a function in instructions/, which takes the
// modifiers and operands that it knows from the decoder. Any that are left over are an error.
#pragma once

#include "emulator/code/scopes.hpp"

#include <initializer_list>

namespace kiln::emulator {

/// Does nothing the second time.
void decode(function& target);

class decoder {
public:
  explicit decoder(function& target) : target_(target), names_(target) {}
  void decode_body();

  function& target() { return target_; }
  const ptx::statement& statement() const { return *statement_; }
  std::string_view opcode() const { return opcode_; }
  [[noreturn]] void reject(const std::string& why) const;

  bool take(std::string_view modifier);
  /// `choices` has spaces between them. Gives the one that the instruction has, or nothing.
  std::string_view take_any(std::string_view choices);
  std::string_view require_any(std::string_view choices);
  /// Takes the first modifier that starts so, and gives it.
  std::string_view require_starting(std::string_view prefix);
  ptx::type take_type(std::string_view choices) { return *ptx::find_type(require_any(choices)); }
  bool has_float_type() const;

  std::size_t operand_count() const { return statement_->operands.size(); }
  const ptx::operand& operand(std::size_t index);
  /// The `count` operands in braces; one may also stand alone.
  std::span<const ptx::operand> elements(std::size_t index, std::size_t count);
  binding find(std::string_view name);

  /// The type says how to read a number; by default its bits are taken as they are.
  slot source(const ptx::operand& given, const ptx::type& as = untyped);
  slot source(std::size_t index, const ptx::type& as = untyped) {
    return source(operand(index), as);
  }
  slot result(const ptx::operand& given);
  slot result(std::size_t index = 0) { return result(operand(index)); }
  /// The registers and numbers of `elements`.
  std::vector<slot> sources(std::size_t index, std::size_t count);
  std::vector<slot> results(std::size_t index, std::size_t count);
  u64 immediate(std::size_t index);
  /// For `a|b`, where `|b` is optional.
  std::pair<slot, std::optional<slot>> result_pair();
  slot constant(u64 value);
  /// A register that is free until the end of this instruction.
  slot temporary();
  static constexpr slot frame_address = {0, 0};
  static constexpr slot carry_flag = {0, 1};

  /// The reference lasts until the next step is added.
  step& emit(handler run, std::initializer_list<slot> operands = {});
  void emit_closure(closure run);
  /// Emits a step whose result is a temporary.
  slot compute(handler run, std::initializer_list<slot> sources);
  /// Emits a step whose operands are those of the instruction: a result, and `count` sources.
  void emit_plain(handler run, std::size_t count, const ptx::type& as = untyped);
  step& last_step() { return target_.steps.back(); }
  /// Makes the last step, which `compute` emitted, write the instruction's result.
  void finish_into(slot result) { last_step().operands[0] = result; }
  /// Sets the last step's `detail` to the label's value, when that is known.
  void refer_to_label(const ptx::operand& label);

private:
  static constexpr ptx::type untyped = *ptx::find_type("b64");

  struct label_use {
    std::size_t scope;
    const ptx::statement* user;
    std::string_view label;
    std::size_t step;
  };

  void add(const ptx::statement& next);
  void add_instruction();
  void resolve_labels();

  function& target_;
  scopes names_;
  std::unordered_map<u64, slot> constants_;
  std::vector<slot> temporaries_;
  std::vector<label_use> label_uses_;
  std::vector<std::pair<std::size_t, const ptx::statement*>> tables_;

  const ptx::statement* statement_ = nullptr;
  std::string_view opcode_;
  std::vector<std::string_view> modifiers_;
  std::size_t operands_used_ = 0;
  std::size_t temporaries_used_ = 0;
  step guarded_;
};

} // namespace kiln::emulator
