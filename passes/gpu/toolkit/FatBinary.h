// From PTX to a fat binary, through the toolkit's `ptxas` and `fatbinary`.
#pragma once

#include "core/manifest/manifest.hpp"
#include "passes/gpu/toolkit/Tool.h"
#include "passes/gpu/toolkit/Toolkit.h"
#include "passes/ir/DebugLevel.h"

#include "llvm/ADT/StringMap.h"

#include <list>
#include <optional>

namespace kiln {

/// `ptxas` has refused the PTX.
class AssemblerError : public llvm::ErrorInfo<AssemblerError, llvm::StringError> {
public:
  static inline char ID = 0; // NOLINT(readability-identifier-naming): `ErrorInfo` has this name

  AssemblerError(std::string architecture, std::string ptx, const std::string& failure)
      : ErrorInfo("cannot assemble for " + architecture + ": " + failure,
                  llvm::inconvertibleErrorCode()),
        architecture(std::move(architecture)), ptx(std::move(ptx)) {}

  std::string architecture;
  std::string ptx;
};

class FatBinaryBuilder {
public:
  struct Result {
    std::string image;
    llvm::StringMap<std::vector<core::resource_usage>> resources; ///< by kernel symbol
    /// The sum of the frames of a kernel and of all that it calls.
    llvm::StringMap<uint64_t> allFrameBytes;
    uint64_t totalFrameBytes = 0; ///< of all functions
  };

  /// Intermediate files are named after `stem`, and are copied to `keepIn` unless that is empty.
  static llvm::Expected<std::unique_ptr<FatBinaryBuilder>>
  create(Toolkit toolkit, llvm::StringRef stem, llvm::StringRef keepIn);
  FatBinaryBuilder(const FatBinaryBuilder&) = delete;
  FatBinaryBuilder& operator=(const FatBinaryBuilder&) = delete;
  ~FatBinaryBuilder();

  /// Writes STEM.`suffix` among the kept files, if any are kept.
  llvm::Error keep(const llvm::Twine& suffix,
                   llvm::function_ref<void(llvm::raw_ostream&)> write) const;

  /// Starts `ptxas`, which runs while the caller compiles for the next architecture.
  llvm::Error add(llvm::StringRef architecture, llvm::StringRef ptx, DebugLevel level,
                  bool relocatable);

  llvm::Expected<Result> finish();

private:
  struct Assembly {
    std::string architecture;
    std::string ptx;
    std::vector<std::string> arguments;
    std::optional<Tool> ptxas;
  };

  FatBinaryBuilder() = default;
  llvm::Error start(Assembly& assembly) const;
  /// Gives what `ptxas` printed.
  llvm::Expected<std::string> waitFor(Assembly& assembly) const;
  std::string scratchPath(const llvm::Twine& suffix) const;
  llvm::Expected<std::string> readAndKeep(const llvm::Twine& suffix) const;

  Toolkit toolkit;
  std::string stem;
  std::string keepIn;
  llvm::SmallString<128> scratch;
  std::list<Assembly> assemblies;
};

} // namespace kiln
