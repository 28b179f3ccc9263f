// Device compilation: from bitcode to a fat binary, and what the manifest must say about it.
//
// It reads nothing but the bitcode and the toolkit. So a linker can call it as well as the
// compiler, and several threads can call it at once.
#pragma once

#include "core/manifest/manifest.hpp"

#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/IR/LLVMContext.h"
#include "llvm/Support/MemoryBufferRef.h"

#include <optional>

namespace kiln {

struct DeviceCode {
  std::string fatBinary;
  /// The completed descriptions, by the value of `mark::kernel`.
  llvm::StringMap<core::kernel> kernels;
  /// The stack that each export may need without its imports, by the value of `mark::exported`.
  llvm::StringMap<uint64_t> exportStackBytes;
  /// Those that ask for the size of the dynamic shared memory, by the same value.
  llvm::StringSet<> exportsReadingSharedBytes;
  bool extendsPointerCalls = false;
};

/// `bitcode` holds kernels or exports with all that they reach, as the stage `Prepare` leaves them,
/// and the options. Saved files are named after its identifier. `context` is a fresh one, such as
/// `runJobs` gives, and gets the errors and remarks. If it has errors the result is empty.
std::optional<DeviceCode> compileDevice(llvm::MemoryBufferRef bitcode, llvm::LLVMContext& context);

} // namespace kiln
