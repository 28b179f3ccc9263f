// PTX lets a store take the low bits of a wider register, and LLVM's registers have no type. But if
// a floating instruction wrote the register, `ptxas` 13.0 converts its value to an integer instead:
// the first byte of 4.5 is stored as 4. Stores to packed structs and of `bit_cast`s take this form.
//
//   add.rn.f64 %rd2, %rd1, %rd1;
//   st.global.b8 [%rd3], %rd2;                                              // before
//   { .reg .b64 %low0; cvt.u8.u64 %low0, %rd2; st.global.b8 [%rd3], %low0; }  // after
//
// Instruction selection folds every truncation into its store, so this cannot be done in the IR.
#include "passes/backend/NarrowStores.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace kiln {
namespace {

struct Statement {
  explicit Statement(StringRef line) {
    std::tie(opcode, operands) = getToken(line.ltrim(" \t{"));
    operands = operands.split(';').first;
  }

  bool isFloating() const {
    return opcode.contains(".f16") || opcode.contains(".bf16") || opcode.contains(".f32") ||
           opcode.contains(".f64");
  }

  /// Of one element; zero if this is no store of integers or bits.
  unsigned storedBits() const {
    const StringRef type = opcode.rsplit('.').second;
    unsigned bits = 0;
    if (opcode.starts_with("st.") && !isFloating())
      to_integer(type.drop_while(isAlpha), bits, /*Base=*/10);
    return bits;
  }

  StringRef opcode;
  StringRef operands;
};

/// Zero for anything but one of LLVM's data registers.
unsigned bitsOf(StringRef name) {
  return StringSwitch<unsigned>(name.rtrim("0123456789"))
      .Case("%rs", 16)
      .Case("%r", 32)
      .Case("%rd", 64)
      .Default(0);
}

SmallVector<StringRef> namesIn(StringRef operands) {
  SmallVector<StringRef> names;
  SplitString(operands, names, " \t,{}");
  return names;
}

void writeLine(StringRef line, const StringSet<>& floating, raw_ostream& out) {
  const Statement statement(line);
  const unsigned storedBits = statement.storedBits();
  const char* written = line.begin();
  std::string narrowing;
  std::string store;
  if (storedBits > 0)
    for (const auto [position, value] : enumerate(namesIn(statement.operands.split(']').second))) {
      if (bitsOf(value) <= storedBits || !floating.contains(value))
        continue;
      narrowing += formatv(".reg .b{0} %low{1}; cvt.u{2}.u{0} %low{1}, {3}; ", bitsOf(value),
                           position, storedBits, value);
      store.append(written, value.begin()).append(formatv("%low{0}", position));
      written = value.end();
    }
  if (narrowing.empty())
    out << line << '\n';
  else
    out << "\t{ " << narrowing << store << StringRef(written, line.end() - written) << "\n\t}\n";
}

} // namespace

std::string narrowStoresExplicitly(StringRef ptx) {
  // Functions reuse names, so this may hold too many, which does no harm.
  StringSet<> floating;
  for (const StringRef line : split(ptx, '\n'))
    if (const Statement statement(line); statement.isFloating())
      floating.insert(statement.operands.split(',').first.trim());

  std::string result;
  raw_string_ostream out(result);
  for (const StringRef line : split(ptx.rtrim('\n'), '\n'))
    writeLine(line, floating, out);
  return result;
}

} // namespace kiln
