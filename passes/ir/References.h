// What the plugin knows of the host's objects that a kernel's arguments refer to, as a lambda does
// with `[this]` or `[&]`. Which of their parts a kernel reads shows only in the IR.
#pragma once

#include "core/manifest/leaf.hpp"

#include "llvm/ADT/StringRef.h"

#include <vector>

namespace kiln {

/// A member that is read as a whole or not at all.
struct HostPart {
  enum Kind : uint8_t {
    Data,      ///< its leaves cross
    Reference, ///< leads to another object, whose parts may cross
    Owning,    ///< a container's pointer: its value crosses, but leads into the host's memory
    Refused,   ///< its leaves are its bytes, which cross only for an index that may wander
    Table,     ///< the pointer to a virtual table: refused, but no pointer to a member leads there
  };

  Kind kind = Data;
  std::string name = {}; ///< follows the object's, as in ".weights"
  uint64_t offset = 0;
  uint64_t size = 0;
  /// The outermost array that it is, or is in. Both are zero if there is none.
  uint64_t arrayBegin = 0;
  uint64_t arrayEnd = 0;
  std::vector<core::leaf> leaves = {}; ///< their names and offsets follow the part's
  uint32_t target = 0;                 ///< the type of what a reference leads to
  std::string reason = {};             ///< why it is refused

  uint64_t end() const { return offset + size; }
  bool isRefused() const { return kind == Refused || kind == Table; }
  bool isInArray() const { return arrayEnd != 0; }
};

struct HostType {
  uint64_t size = 0;
  uint64_t alignment = 1;
  std::vector<HostPart> parts = {}; ///< by their offsets
};

struct HostReference {
  uint32_t parameter = 0;
  uint64_t offset = 0; ///< in that parameter's object
  uint32_t type = 0;
  std::string name = {};
};

struct HostReferences {
  std::vector<HostReference> roots = {};
  std::vector<HostType> types = {};

  std::string write() const;
  /// `text` is from `write`.
  static HostReferences read(llvm::StringRef text);
};

} // namespace kiln
