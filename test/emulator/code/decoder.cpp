#include "emulator/code/decoder.hpp"

#include "emulator/code/ranks.hpp"
#include "emulator/instructions/families.hpp"
#include "emulator/machine/warp.hpp"
#include "emulator/ptx/lexer.hpp"

#include <algorithm>

namespace kiln::emulator {
namespace {

/// Removes the first word from `text`, and gives it.
std::string_view next_word(std::string_view& text, char separator) {
  const std::string_view word = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(word.size() + 1, text.size()));
  return word;
}

const opcode_table& opcodes(bool for_floats) {
  static const auto& tables = *new std::array<opcode_table, 2>([] {
    opcode_table common;
    for (const auto add : {add_atomics, add_bits, add_clusters, add_collectives, add_comparisons,
                           add_control, add_conversions, add_copies, add_integers, add_matrices,
                           add_memory, add_memory_barriers, add_moves, add_warpgroups})
      add(common);
    opcode_table floats;
    add_floats(floats);
    floats.insert(common.begin(), common.end());
    return std::array{common, floats};
  }());
  return tables[for_floats];
}

} // namespace

void decode(function& target) {
  if (target.syntax.body && target.steps.empty())
    decoder(target).decode_body();
}

void decoder::decode_body() {
  const ptx::function& syntax = target_.syntax;
  target_.register_count = carry_flag.index + 1;
  for (const ptx::variable& each : syntax.results)
    target_.results.push_back(names_.declare(each));
  for (const ptx::variable& each : syntax.parameters)
    target_.parameters.push_back(syntax.is_kernel ? names_.declare_kernel_parameter(each)
                                                  : names_.declare(each));
  const std::vector<ptx::statement> body = ptx::parse_body(target_.owner.text(), syntax);
  for (const ptx::statement& next : body)
    add(next);
  guarded_ = {.source = statement_->text};
  emit(return_from_call).flow = step::leaves;
  resolve_labels();
  assign_ranks(target_);
}

void decoder::add(const ptx::statement& next) {
  statement_ = &next;
  switch (next.kind) {
  case ptx::statement::instruction:
    return add_instruction();
  case ptx::statement::open_scope:
    return names_.open();
  case ptx::statement::close_scope:
    return names_.close();
  case ptx::statement::declaration:
    for (const ptx::variable& each : next.variables)
      names_.declare(each);
    return;
  case ptx::statement::label:
    return names_.add_label(next.text, target_.steps.size());
  case ptx::statement::branch_targets:
    names_.add_label(next.text, tables_.size());
    tables_.emplace_back(names_.current(), &next);
    return;
  }
}

void decoder::add_instruction() {
  std::string_view text = statement_->text;
  opcode_ = next_word(text, '.');
  modifiers_.clear();
  while (!text.empty())
    modifiers_.push_back(next_word(text, '.'));
  operands_used_ = temporaries_used_ = 0;
  guarded_ = {.source = statement_->text};
  if (const std::optional<ptx::operand>& guard = statement_->guard) {
    guarded_.guard = result(*guard);
    guarded_.is_guarded = true;
    guarded_.is_guard_negated = guard->is_negated;
  }

  const opcode_table& known = opcodes(has_float_type());
  const auto found = known.find(opcode_);
  if (found == known.end())
    reject(concat("unknown instruction '", opcode_, "'"));
  found->second(*this);
  if (!modifiers_.empty())
    reject(concat("unknown modifier '.", modifiers_.front(), "' of '", opcode_, "'"));
  if (operands_used_ < operand_count())
    reject(concat("too many operands for '", opcode_, "'"));
}

void decoder::resolve_labels() {
  const auto value_of = [&](std::size_t scope, std::string_view label) {
    const std::optional<u32> found = names_.find_label(scope, label);
    if (!found)
      reject(concat("there is no label '", label, "'"));
    return *found;
  };
  for (const label_use& use : label_uses_) {
    statement_ = use.user;
    target_.steps[use.step].detail = value_of(use.scope, use.label);
  }
  for (const auto& [scope, table] : tables_) {
    statement_ = table;
    std::vector<u32>& targets = target_.jump_tables.emplace_back();
    for (const ptx::operand& label : table->operands)
      targets.push_back(value_of(scope, label.text));
  }
}

void decoder::reject(const std::string& why) const {
  const ptx::source_line line(target_.owner.text(), statement_->text);
  stop(concat(target_.syntax.is_kernel ? "kernel '" : "function '", target_.syntax.name,
              "', PTX line ", line.number, ": ", why, line.quoted));
}

bool decoder::take(std::string_view modifier) { return !take_any(modifier).empty(); }

std::string_view decoder::take_any(std::string_view choices) {
  for (auto modifier = modifiers_.begin(); modifier != modifiers_.end(); ++modifier) {
    for (std::string_view rest = choices; !rest.empty();) {
      if (const std::string_view choice = next_word(rest, ' '); choice == *modifier) {
        modifiers_.erase(modifier);
        return choice;
      }
    }
  }
  return {};
}

std::string_view decoder::require_any(std::string_view choices) {
  const std::string_view found = take_any(choices);
  if (found.empty())
    reject(concat("unknown form of '", opcode_, "': it needs one of ", choices));
  return found;
}

std::string_view decoder::require_starting(std::string_view prefix) {
  for (const std::string_view modifier : modifiers_)
    if (modifier.starts_with(prefix))
      return take_any(modifier);
  reject(concat("unknown form of '", opcode_, "': it needs .", prefix, "..."));
}

bool decoder::has_float_type() const {
  return std::ranges::any_of(modifiers_, [](std::string_view modifier) {
    const std::optional<ptx::type> named = ptx::find_type(modifier);
    return named && named->is_float();
  });
}

const ptx::operand& decoder::operand(std::size_t index) {
  if (index >= operand_count())
    reject(concat("too few operands for '", opcode_, "'"));
  operands_used_ = std::max(operands_used_, index + 1);
  return statement_->operands[index];
}

std::span<const ptx::operand> decoder::elements(std::size_t index, std::size_t count) {
  const ptx::operand& given = operand(index);
  const std::span all = given.kind == ptx::operand::list ? given.elements : std::span(&given, 1);
  if (all.size() != count)
    reject(concat("expected ", count, " elements, not ", all.size()));
  return all;
}

binding decoder::find(std::string_view name) {
  const std::optional<binding> found = names_.find(name);
  if (!found)
    reject(concat("'", name, "' is not defined"));
  return *found;
}

slot decoder::source(const ptx::operand& given, const ptx::type& as) {
  if (given.kind == ptx::operand::integer || given.kind == ptx::operand::single ||
      given.kind == ptx::operand::real)
    return constant(given.bits_as(as));
  if (given.kind != ptx::operand::name)
    reject("expected a register or a number");
  if (!names_.find(given.text))
    if (const handler special = find_special_register(given.text))
      return compute(special, {});

  const binding found = find(given.text);
  const u64 address = found.place.start + given.value;
  if (found.kind == binding::at_address)
    return constant(address);
  if (found.kind == binding::in_frame)
    return compute(add_words, {frame_address, constant(address)});
  slot value{0, static_cast<u32>(found.place.start)};
  if (given.value != 0)
    value = compute(add_words, {value, constant(given.value)});
  return given.is_negated ? compute(invert_word, {value}) : value;
}

slot decoder::result(const ptx::operand& given) {
  if (given.text == "_")
    return temporary();
  if (given.kind != ptx::operand::name || find(given.text).kind != binding::in_register)
    reject("expected a register");
  return {0, static_cast<u32>(find(given.text).place.start)};
}

std::vector<slot> decoder::sources(std::size_t index, std::size_t count) {
  std::vector<slot> all;
  for (const ptx::operand& each : elements(index, count))
    all.push_back(source(each));
  return all;
}

std::vector<slot> decoder::results(std::size_t index, std::size_t count) {
  std::vector<slot> all;
  for (const ptx::operand& each : elements(index, count))
    all.push_back(result(each));
  return all;
}

u64 decoder::immediate(std::size_t index) {
  if (operand(index).kind != ptx::operand::integer)
    reject("expected an integer");
  return operand(index).value;
}

std::pair<slot, std::optional<slot>> decoder::result_pair() {
  const ptx::operand& given = operand(0);
  if (given.kind != ptx::operand::pair)
    return {result(given), std::nullopt};
  return {result(given.elements[0]), result(given.elements[1])};
}

slot decoder::constant(u64 value) {
  const auto [known, is_new] =
      constants_.try_emplace(value, slot{1, static_cast<u32>(target_.constants.size())});
  if (is_new)
    target_.constants.emplace_back().fill(value);
  return known->second;
}

slot decoder::temporary() {
  if (temporaries_used_ == temporaries_.size()) {
    temporaries_.push_back({0, target_.register_count});
    target_.register_count += 2; // It may be 128 bits wide.
  }
  return temporaries_[temporaries_used_++];
}

step& decoder::emit(handler run, std::initializer_list<slot> operands) {
  step& added = target_.steps.emplace_back(guarded_);
  added.run = run;
  std::ranges::copy(operands, added.operands.begin());
  return added;
}

void decoder::emit_closure(closure run) {
  emit([](warp& lanes, const step& now) { lanes.running().closures[now.detail](lanes); }).detail =
      target_.closures.size();
  target_.closures.push_back(std::move(run));
}

slot decoder::compute(handler run, std::initializer_list<slot> sources) {
  const slot value = temporary();
  std::ranges::copy(sources, emit(run, {value}).operands.begin() + 1);
  return value;
}

void decoder::emit_plain(handler run, std::size_t count, const ptx::type& as) {
  decltype(step::operands) operands = {result()};
  for (std::size_t index = 1; index <= count; ++index)
    operands[index] = source(index, as);
  emit(run).operands = operands;
}

void decoder::refer_to_label(const ptx::operand& label) {
  label_uses_.push_back({names_.current(), statement_, label.text, target_.steps.size() - 1});
}

} // namespace kiln::emulator
