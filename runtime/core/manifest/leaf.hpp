// A leaf is one primitive kernel parameter, and says where in a C++ object its value is found.
#pragma once

#include <cstdint>
#include <string>

namespace kiln::core {

enum class primitive : std::uint8_t { i8, i16, i32, i64, f32, f64, ptr, bytes };

/// An array is, as in numba: null, null, item_count, item_size, data, its extents, its strides.
enum class leaf_role : std::uint8_t {
  value,      ///< copied from the object
  null,       ///< always zero: numba's meminfo and parent
  item_count, ///< the product of the extents that follow
  item_size,  ///< always `leaf::constant`
  data,       ///< an array's first element, copied from the object
  extent,     ///< copied from the object
  stride,     ///< in bytes, copied from the object
};

struct leaf {
  std::string name; ///< such as "x.shape.0"
  primitive type = primitive::bytes;
  leaf_role role = leaf_role::value;
  std::uint64_t size = 0;
  std::uint64_t alignment = 1;
  std::uint64_t object_offset = 0; ///< in the C++ object, if `is_stored()`
  std::uint64_t block_offset = 0;  ///< in the kernel's parameter block
  std::uint64_t constant = 0;
  /// For an optional's flag, how many leaves before it are its payload. Those arrive as zeros
  /// when the flag is clear.
  std::uint32_t payload_leaves = 0;
  /// The cache operators for accesses through a pointer, such as "cs"; empty if there is none.
  std::string load_operator = {};
  std::string store_operator = {};
  /// The object that holds it: 0 for the parameter's own, or else `referents[referent - 1]`.
  std::uint32_t referent = 0;

  /// Whether the C++ object holds this leaf; the others are computed at the launch.
  bool is_stored() const {
    return role != leaf_role::null && role != leaf_role::item_count && role != leaf_role::item_size;
  }
  bool operator==(const leaf&) const = default;
};

/// The name of the view that `part` belongs to, or else its own.
inline std::string subject_of(const leaf& part) {
  const char* const suffix = part.role == leaf_role::data     ? ".data"
                             : part.role == leaf_role::extent ? ".shape"
                             : part.role == leaf_role::stride ? ".strides"
                                                              : nullptr;
  return suffix ? part.name.substr(0, part.name.rfind(suffix)) : part.name;
}

} // namespace kiln::core
