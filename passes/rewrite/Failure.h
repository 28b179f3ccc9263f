// Every way in which a kernel can fail becomes one call, which stays opaque while the kernel is
// optimised:
//
//   call void @__kiln_fail(ptr %site, ptr %format, ptr %text, i64 %first, i64 %second)
//   unreachable
//
// The arguments are those of `detail::failure_report`.
#pragma once

#include "llvm/IR/Instructions.h"

#include <array>
#include <string>

namespace kiln {

inline constexpr llvm::StringLiteral failFunction = "__kiln_fail";

inline constexpr llvm::StringLiteral pureVirtualFunction = "__cxa_pure_virtual";

struct Failure {
  std::string format;
  llvm::Value* text = nullptr;              ///< for its `%s`
  std::array<llvm::Value*, 2> numbers = {}; ///< for its `%zu` and `%zd`
};

/// `text` as a format that prints it unchanged.
std::string escapeFormat(llvm::StringRef text);

/// Fails just before `where`, at the line `location`, and erases the rest of the block.
void failAt(llvm::Instruction& where, const Failure& failure, const llvm::DebugLoc& location);

/// Fails just before `where`, and at its line, if `condition` holds.
void failIf(llvm::Value& condition, llvm::Instruction& where, const Failure& failure);

/// For failures that are added after `kiln-locate-failures`: each names its own line.
void nameSitesInPlace(llvm::Module& module);

/// The name that the function which `instruction` calls has in the source file's own code; empty if
/// it is no direct call.
llvm::StringRef calleeNameOf(const llvm::Instruction& instruction);

/// Whether this is code that the user did not write, whose lines tell them little.
bool isLibraryCode(const llvm::Function& function);

} // namespace kiln
