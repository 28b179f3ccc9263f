// Clang checks a statement's constraints and percent signs as it parses, by the rules of x86. So
// the literals of a statement that holds PTX are respelled on their way to the parser.
//
//   asm("mov.b32 %0, %laneid;" : "=f"(x));      // before
//   asm("mov.b32 %0, %%laneid;" : "=rx"(x));    // after
#include "plugin/CudaAsm.h"

#include "passes/ptx/CudaSyntax.h"
#include "plugin/Diagnostics.h"

#include "clang/Basic/TargetInfo.h"
#include "clang/Lex/LiteralSupport.h"
#include "llvm/ADT/StringExtras.h"

using namespace clang;

namespace kiln {
namespace {

class Watcher {
public:
  explicit Watcher(Preprocessor& preprocessor) : preprocessor(&preprocessor) {}

  void operator()(const Token& token) {
    if (token.is(tok::kw_asm))
      open.emplace_back().start = token.getLocation();
    else if (!open.empty())
      follow(open.back(), token);
  }

private:
  struct Statement {
    SourceLocation start;
    std::string text;
    unsigned parentheses = 0;
    unsigned colons = 0;
    bool isAfterPercent = false;
  };

  void follow(Statement& statement, const Token& token) {
    if (token.is(tok::l_paren)) {
      ++statement.parentheses;
    } else if (statement.parentheses == 0) {
      if (!token.isOneOf(tok::kw_volatile, tok::kw_inline, tok::kw_goto))
        open.pop_back();
    } else if (token.is(tok::r_paren)) {
      if (--statement.parentheses == 0)
        finish(open.pop_back_val());
    } else if (statement.parentheses == 1) {
      statement.colons += token.is(tok::colon) + 2 * token.is(tok::coloncolon);
      if (token.is(tok::string_literal) && statement.colons <= 2)
        respell(statement, token);
    }
  }

  void finish(const Statement& statement) const {
    // The host's code generator would crash on a call of it.
    if (StringRef(statement.text).starts_with("llvm.nvvm.") &&
        !preprocessor->getTargetInfo().getTriple().isNVPTX())
      diagnose(preprocessor->getDiagnostics(), statement.start, Diag::GpuIntrinsicLabel)
          << statement.text;
  }

  void respell(Statement& statement, const Token& token) {
    const StringLiteralParser literal(token, preprocessor->getSourceManager(),
                                      preprocessor->getLangOpts(), preprocessor->getTargetInfo());
    if (literal.hadError)
      return;
    const std::string respelled = statement.colons == 0
                                      ? addToText(statement, literal.GetString())
                                      : hostConstraintFor(literal.GetString(), statement.text);
    if (respelled != literal.GetString())
      replace(token, respelled);
  }

  /// nvcc takes `%laneid` for `%%laneid`. An opcode comes first, so it is known by then to be PTX.
  static std::string addToText(Statement& statement, StringRef part) {
    statement.text += part;
    const bool isPtx = looksLikePtx(statement.text);
    std::string respelled;
    for (const char each : part) {
      if (isPtx && statement.isAfterPercent && (llvm::isAlpha(each) || each == '_'))
        respelled += '%';
      respelled += each;
      statement.isAfterPercent = each == '%' && !statement.isAfterPercent;
    }
    return respelled;
  }

  /// Clang has no hook that may change a token, but this one is the parser's own and is not const.
  void replace(const Token& token, StringRef contents) {
    std::string spelling = "\"";
    llvm::raw_string_ostream(spelling).write_escaped(contents) << '"';
    // A tentative parse has put a copy aside, to read it again.
    const bool hasCopy =
        preprocessor->isBacktrackEnabled() && preprocessor->IsPreviousCachedToken(token);
    auto& changed = const_cast<Token&>(token);
    changed.clearFlag(Token::NeedsCleaning);
    preprocessor->CreateString(spelling, changed, token.getLocation(), token.getLocation());
    if (hasCopy)
      preprocessor->ReplacePreviousCachedToken(changed);
  }

  Preprocessor* preprocessor;
  SmallVector<Statement, 1> open; ///< an operand may hold a lambda
};

} // namespace

void respellCudaAsm(Preprocessor& preprocessor) {
  preprocessor.setTokenWatcher(Watcher(preprocessor));
}

} // namespace kiln
