// The GPU that device code is built for.
#pragma once

#include "llvm/IR/Module.h"

#include <optional>

namespace kiln {

/// The most bytes that a thread loads or stores at once.
inline constexpr int64_t widestAccess = 16;

struct Target {
  /// Which GPUs can run the code. The fewer they are, the more instructions it may use.
  enum class Reach : std::uint8_t {
    Later,  ///< sm_90: this one, and through PTX every later one
    Family, ///< sm_100f: the later ones of the same major version
    Exact,  ///< sm_90a: this one alone
  };

  /// The default is the oldest GPU that CUDA 13 knows.
  unsigned capability = 75;
  Reach reach = Reach::Later;

  /// Nothing unless `name` has the form of "sm_90a" or "90a". Whether there is such a GPU is for
  /// the toolkit to say.
  static std::optional<Target> named(llvm::StringRef name);
  std::string name() const;

  /// This, or for a GPU that is newer than LLVM the latest whose PTX it runs.
  Target forCodeGenerator() const;
  /// How many blocks of this size a multiprocessor holds at most.
  unsigned residentBlocks(unsigned blockThreads) const;

  /// The default, if none was recorded.
  static Target of(const llvm::Module& module);
  void recordIn(llvm::Module& module) const;

  /// The oldest version of PTX that will do: 84 for 8.4.
  unsigned ptxVersion() const;

  bool operator==(const Target&) const = default;
};

llvm::Triple deviceTriple();
llvm::DataLayout deviceDataLayout();

} // namespace kiln
