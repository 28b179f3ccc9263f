#include "passes/gpu/workarounds/PtxFunction.h"

#include "passes/ptx/Labels.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace kiln {
namespace {

StringRef between(const char* begin, const char* end) { return {begin, size_t(end - begin)}; }

void appendRegisters(StringRef text, SmallVectorImpl<StringRef>& registers) {
  while (!(text = text.substr(text.find('%'))).empty()) {
    const StringRef name = text.take_front(text.find_if_not(isAlnum, 1));
    if (registerBits(name) != 0)
      registers.push_back(name);
    text = text.drop_front(name.size());
  }
}

/// Splits at the commas outside of brackets.
void appendOperands(StringRef text, SmallVectorImpl<StringRef>& operands) {
  const char* start = text.begin();
  int depth = 0;
  for (const char& each : text) {
    depth += is_contained({'{', '[', '('}, each) - is_contained({'}', ']', ')'}, each);
    if (each == ',' && depth == 0)
      operands.push_back(between(std::exchange(start, &each + 1), &each).trim());
  }
  if (const StringRef last = between(start, text.end()).trim(); !last.empty())
    operands.push_back(last);
}

bool writesFirstOperand(const PtxInstruction& instruction) {
  if (instruction.operands.empty() || instruction.operands.front().starts_with("["))
    return false;
  if (instruction.name().starts_with("bar"))
    return instruction.opcode.contains(".red");
  return !is_contained({"bra", "brx", "call", "nanosleep", "stackrestore"}, instruction.name());
}

/// `text` ends in a semicolon.
void addStatement(StringRef text, PtxFunction& function) {
  text = text.ltrim(" \t{}");
  auto [opcode, rest] = getToken(text.drop_back());
  StringRef guard;
  if (opcode.starts_with("@")) {
    guard = opcode;
    std::tie(opcode, rest) = getToken(rest);
  }
  const bool isLabel = opcode.ends_with(":") || rest.ltrim().starts_with(":");
  if (opcode.empty() || !isLower(opcode.front()) || isLabel)
    return;
  PtxInstruction& instruction =
      function.instructions.emplace_back(PtxInstruction{text, guard, opcode});
  appendOperands(rest, instruction.operands);
  appendRegisters(guard, instruction.sources);
  for (const auto [position, operand] : enumerate(instruction.operands))
    appendRegisters(operand, position == 0 && writesFirstOperand(instruction)
                                 ? static_cast<SmallVectorImpl<StringRef>&>(instruction.results)
                                 : instruction.sources);
}

void addUsersStatement(const LabelledStatement& statement, PtxFunction& function) {
  PtxInstruction& whole = function.instructions.emplace_back();
  whole.text = statement.text.take_front(0);
  whole.usersText = statement.text;
  appendRegisters(statement.written, whole.results);
  appendRegisters(statement.read, whole.sources);
}

/// Appends the text from `copied` to the function's last edit, and moves `copied` past it.
void applyEdits(const PtxFunction& function, const char*& copied, std::string& result) {
  for (const PtxInstruction& each : function.instructions) {
    if (each.before.empty() && each.replacement.empty() && each.after.empty())
      continue;
    result.append(std::exchange(copied, each.text.end()), each.text.begin());
    if (!each.usersText.empty()) {
      // The user's text may open a scope that a later statement closes.
      result += each.before.empty() ? "" : "{ " + each.before + "}\n";
      result += each.usersText;
      result += each.after.empty() ? "" : "\n\t{ " + each.after + "}";
      copied = each.usersText.end();
      continue;
    }
    const std::string middle =
        each.replacement.empty() ? each.text.str() : (each.guard + " " + each.replacement).str();
    const bool hasScope = !each.before.empty() || !each.after.empty();
    result += hasScope ? "{ " + each.before : "";
    result += StringRef(middle).ltrim();
    result += hasScope ? " " + each.after + "}" : "";
  }
}

} // namespace

bool PtxInstruction::isFloating() const {
  return opcode.contains(".f16") || opcode.contains(".bf16") || opcode.contains(".f32") ||
         opcode.contains(".f64");
}

void PtxInstruction::substitute(ArrayRef<std::pair<StringRef, std::string>> parts) {
  if (parts.empty())
    return;
  assert(replacement.empty() && "two workarounds rewrite one instruction");
  const char* copied = opcode.begin();
  for (const auto& [part, substitute] : parts)
    replacement.append(std::exchange(copied, part.end()), part.begin()).append(substitute);
  replacement.append(copied, text.end());
}

std::string& PtxInstruction::editable() {
  if (replacement.empty())
    replacement.assign(opcode.begin(), text.end());
  return replacement;
}

void PtxInstruction::replaceOperand(size_t position, StringRef substitute) {
  std::string& line = editable();
  size_t start = 0;
  for (size_t passed = 0; passed < position; ++passed)
    start = line.find(',', start) + 1;
  line.replace(start, line.find_first_of(",;", start) - start, (" " + substitute).str());
}

void PtxInstruction::stopFlushing() {
  constexpr StringLiteral flush = ".ftz";
  if (!opcode.contains(flush))
    return;
  std::string& line = editable();
  if (const size_t at = line.find(flush); at != std::string::npos)
    line.erase(at, flush.size());
}

void PtxInstruction::shieldResults() {
  if (StringRef(before).contains("%long"))
    return;
  for (const StringRef result : results)
    if (const unsigned bits = registerBits(result); bits == 16 || bits == 32)
      after += formatv("cvt.u64.u{1} %long, {0}; cvt.u{1}.u64 {0}, %long; ", result, bits);
  if (!after.empty())
    before += ".reg .b64 %long; ";
}

void spreadAlong(const PtxLinks& links, SetVector<StringRef>& registers) {
  for (size_t next = 0; next < registers.size(); ++next)
    registers.insert_range(links.lookup(registers[next]));
}

SetVector<StringRef> rewrittenRegisters(const PtxFunction& function) {
  PtxRegisters written;
  SetVector<StringRef> rewritten;
  for (const PtxInstruction& instruction : function.instructions)
    for (const StringRef result : instruction.results)
      if (!written.insert(result).second || !instruction.guard.empty())
        rewritten.insert(result);
  return rewritten;
}

unsigned registerBits(StringRef name) {
  if (name.empty() || !isDigit(name.back()))
    return 0;
  return StringSwitch<unsigned>(name.rtrim("0123456789"))
      .Case("%p", 1)
      .Case("%rs", 16)
      .Case("%r", 32)
      .Case("%rd", 64)
      .Case("%rq", 128)
      .Default(0);
}

std::string rewritePtx(StringRef ptx, function_ref<void(PtxFunction&)> edit) {
  std::string result;
  const char* copied = ptx.begin();
  PtxFunction function;
  int depth = 0; // of braces, in a function's body
  const char* endOfUsersText = ptx.begin();
  const char* startOfBody = nullptr;
  SmallVector<size_t> labelled; // places among the instructions
  for (const StringRef line : split(ptx, '\n')) {
    if (line.begin() < endOfUsersText)
      continue;
    if (const auto statement = LabelledStatement::at(between(line.begin(), ptx.end()))) {
      addUsersStatement(*statement, function);
      endOfUsersText = statement->text.end();
      continue;
    }
    StringRef code = line.split("//").first;
    if (depth == 0) {
      if (code.contains(".entry ") || code.contains(".func "))
        function.isKernel = code.contains(".entry ");
      depth = code == "{";
      startOfBody = code.end();
      continue;
    }
    if (code.rtrim().ends_with(":"))
      labelled.push_back(function.instructions.size());
    depth += static_cast<int>(code.count('{')) - static_cast<int>(code.count('}'));
    for (size_t end = 0; (end = code.find(';')) != StringRef::npos; code = code.substr(end + 1))
      addStatement(code.take_front(end + 1), function);
    if (depth == 0) {
      for (const size_t place : std::exchange(labelled, {}))
        if (place < function.instructions.size())
          function.instructions[place].followsLabel = true;
      edit(function);
      result.append(std::exchange(copied, startOfBody), startOfBody).append(function.prologue);
      applyEdits(function, copied, result);
      function = {};
    }
  }
  return result.append(copied, ptx.end());
}

} // namespace kiln
