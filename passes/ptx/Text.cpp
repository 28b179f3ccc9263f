#include "passes/ptx/Text.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace kiln {
namespace {

/// A register that the text declares under such a name would hide an operand.
bool isNamedLikeAnOperand(StringRef name) {
  return is_contained({"p", "rs", "r", "rd", "rq"}, name.rtrim("0123456789"));
}

class Parser {
public:
  Parser(StringRef text, ArrayRef<std::string> operands) : rest(text), operands(operands) {
    parsed.named.resize(operands.size());
  }

  Expected<PtxText> run() {
    while (!rest.empty()) {
      if (skipSpace())
        continue;
      if (rest.consume_front("%")) {
        if (Error error = readAfterPercent())
          return error;
      } else if (rest.starts_with("\"")) {
        for (const char each : take(rest.drop_front().find_first_of("\"\n") + 2))
          append(each);
      } else {
        readCharacter();
      }
    }
    // `ptxas` would stumble only at the next line, which is not the user's.
    if (!line.empty())
      return createStringError("the PTX lacks a ';' at its end");
    return std::move(parsed);
  }

private:
  StringRef take(size_t count) { return std::exchange(rest, rest.substr(count)).take_front(count); }

  bool skipSpace() {
    if (rest.consume_front("//"))
      rest = rest.split('\n').second;
    else if (rest.consume_front("/*"))
      rest = rest.split("*/").second;
    else if (isSpace(rest.front()))
      take(1);
    else
      return false;
    if (!line.empty() && line.back() != ' ')
      line += ' ';
    return true;
  }

  Error readAfterPercent() {
    if (rest.consume_front("=")) {
      line += "${:uid}";
      return Error::success();
    }
    const StringRef digits = take(rest.take_while(isDigit).size());
    if (digits.empty()) {
      // As with nvcc, a single sign will do before a name.
      rest.consume_front("%");
      line += isNamedLikeAnOperand(rest.take_while(continuesPtxName)) ? "%_" : "%";
      return Error::success();
    }
    size_t number = 0;
    if (!to_integer(digits, number, 10) || number >= operands.size())
      return createStringError("the PTX names %" + digits + ", but " + describeOperands());
    parsed.named.set(number);
    line += operands[number];
    return Error::success();
  }

  std::string describeOperands() const {
    if (operands.size() < 2)
      return operands.empty() ? "it has no operands" : "its only operand is %0";
    return formatv("its operands are %0 to %{0}", operands.size() - 1);
  }

  void readCharacter() {
    const char next = take(1).front();
    const bool isScope = line.empty() && (next == '{' || next == '}');
    const bool isLabel = next == ':' && !rest.starts_with(":") && !line.empty() &&
                         !StringRef(line).rtrim().contains(' ') && !StringRef(line).contains('.') &&
                         line.back() != ':';
    append(next);
    if (isScope || isLabel || next == ';')
      endLine();
  }

  void append(char character) { line.append(character == '$' ? 2 : 1, character); }

  void endLine() {
    // PTX has no empty statement, but nvcc's users write one after a scope.
    if (!line.empty() && line != ";")
      parsed.lines.push_back(line);
    line.clear();
  }

  StringRef rest;
  ArrayRef<std::string> operands;
  std::string line;
  PtxText parsed;
};

} // namespace

bool continuesPtxName(char character) {
  return isAlnum(character) || character == '_' || character == '$';
}

Expected<PtxText> PtxText::parse(StringRef text, ArrayRef<std::string> operands) {
  return Parser(text, operands).run();
}

Error PtxText::giveOwnScope() {
  int depth = 0;
  bool declares = false;
  for (const StringRef line : lines) {
    depth += (line == "{") - (line == "}");
    if (depth < 0)
      break;
    declares |= depth == 0 && (line.starts_with(".") || line.ends_with(":"));
  }
  if (depth != 0)
    return createStringError("the braces of the PTX do not match");
  if (declares) {
    lines.insert(lines.begin(), "{");
    lines.emplace_back("}");
  }
  return Error::success();
}

// An empty text would pass for the host's.
std::string PtxText::joined() const { return lines.empty() ? "{ }" : join(lines, "\n\t"); }

} // namespace kiln
