// Kiln's types, which are numba's with a few additions for C++. See docs/types.md.
#pragma once

#include "core/support/result.hpp"

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace kiln::core {

inline constexpr unsigned max_type_depth = 64;
inline constexpr unsigned max_rank = 64;
inline constexpr std::uint64_t max_type_bytes = std::uint64_t{1} << 48;
inline constexpr std::size_t max_spelling_bytes = std::size_t{1} << 20;

enum class type_kind : std::uint8_t {
  // Each of these, up to `pyobject`, is one type.
  boolean,
  int8,
  int16,
  int32,
  int64,
  int128,
  uint8,
  uint16,
  uint32,
  uint64,
  uint128,
  float8_e4m3, ///< OCP's E4M3, which has no infinity: `float8_e4m3fn` in Python
  float8_e5m2,
  float16,
  bfloat16,
  float32,
  float64,
  complex64,
  complex128,
  void_type,
  none, ///< `std::nullopt` and `nullptr`
  pyobject,

  datetime,
  timedelta,
  chars,
  unichars,
  enumeration,
  opaque, ///< bytes that Kiln does not look into: a union, a struct with bit-fields
  omitted,
  pointer,
  array,
  optional,
  tuple,
  nested_array, ///< held in place, as `T[2][3]` is
  record,       ///< a struct in memory; as an argument it is a pointer, as in numba
  structure,    ///< a struct or lambda that is passed by value
};

enum class array_layout : std::uint8_t { strided, c_order, f_order };

enum class time_unit : std::uint8_t { generic, Y, M, W, D, h, m, s, ms, us, ns, ps, fs, as };

struct field;
struct type_node;

/// A handle to an interned type, which lives until the process ends. Thread-safe. Handles from two
/// copies of the core, such as the plugin's and libkiln's, meet only through their spelling.
class type {
public:
  /// `void`.
  type();
  /// `kind` is one of those up to `pyobject`.
  explicit type(type_kind kind);

  /// Nothing unless `bits` is 8, 16, 32, 64 or 128.
  static std::optional<type> integer(std::uint64_t bits, bool is_signed);
  static type datetime(time_unit unit);
  static type timedelta(time_unit unit);
  static result<type> chars(std::uint64_t count);
  static result<type> unichars(std::uint64_t count);
  static result<type> enumeration(std::string name, type underlying);
  static result<type> opaque(std::string name, std::uint64_t size, std::uint64_t alignment);
  static result<type> omitted(std::string value);
  static result<type> optional(type payload);
  static result<type> tuple(std::vector<type> members);
  /// An array of nested arrays becomes one, with the extents of both.
  static result<type> nested_array(type element, std::vector<std::uint64_t> shape);
  /// Fields are sorted by offset, then name. One that is a record becomes a `structure`.
  static result<type> structure(std::vector<field> fields, std::uint64_t size);

  // The next three describe memory, so a `structure` in them becomes a `record`, and a tuple or an
  // optional is refused, as its type does not say where its members lie: see `stored_type`.
  static result<type> record(std::vector<field> fields, std::uint64_t size, bool aligned);
  static result<type> pointer(type pointee, bool is_const = false);
  /// Takes no lock and allocates nothing once the type exists. Rank 0 is always in C order, and so
  /// is a contiguous rank 1.
  static result<type> array(type element, unsigned rank, array_layout layout, bool is_const);

  const void* handle() const { return node_; }
  static type from_handle(const void* handle) {
    return type(static_cast<const type_node*>(handle));
  }

  type_kind kind() const;
  /// As numba prints it; `parse_type` reads it back.
  const std::string& spelling() const;
  /// In memory. An array is a `kiln::view`; a tuple or an optional is a C struct of its members.
  std::uint64_t size() const;
  std::uint64_t alignment() const;
  /// False if it holds a tuple or an optional.
  bool has_fixed_layout() const;

  /// `bool`, an integer, a floating or a complex type.
  bool is_number() const { return kind() <= type_kind::complex128; }
  bool is_signed_integer() const { return is_between(type_kind::int8, type_kind::int128); }
  bool is_integer() const { return is_between(type_kind::int8, type_kind::uint128); }
  bool is_floating() const { return is_between(type_kind::float8_e4m3, type_kind::float64); }
  bool is_float8() const { return is_between(type_kind::float8_e4m3, type_kind::float8_e5m2); }
  bool is_complex() const { return is_between(type_kind::complex64, type_kind::complex128); }
  bool is_time() const { return is_between(type_kind::datetime, type_kind::timedelta); }

  /// Of an array, nested array or pointer; an optional's payload; an enum's underlying type.
  type element() const;
  std::span<const type> members() const;        ///< of a tuple
  std::span<const field> fields() const;        ///< of a record or structure
  std::span<const std::uint64_t> shape() const; ///< of a nested array
  const std::string& name() const;              ///< of an enum or opaque type; an omitted value
  unsigned rank() const;
  array_layout layout() const;
  bool is_const() const;   ///< the elements of an array or pointer are read-only
  bool is_aligned() const; ///< a record's flag
  time_unit unit() const;

  /// This type with each structure that it holds in place made a record, and the reverse.
  result<type> as_record() const;
  result<type> as_structure() const;

  /// Equal but for the `aligned` and `packed` flags of records, which do not change their bytes.
  bool matches(type other) const;
  bool operator==(const type&) const = default;

private:
  explicit type(const type_node* node) : node_(node) {}
  bool is_between(type_kind first, type_kind last) const {
    return kind() >= first && kind() <= last;
  }

  const type_node* node_;
};

struct field {
  std::string name;
  core::type type;
  std::uint64_t offset = 0;
};

result<type> parse_type(std::string_view text);

/// NumPy's name for `unit`; empty for the generic one.
std::string_view spelling(time_unit unit);
std::optional<time_unit> parse_time_unit(std::string_view text);
/// The unit whose tick is the reduced fraction `numerator / denominator` of a second, as in
/// `std::chrono`. Years and months have no fixed length in NumPy, so they are never the answer.
std::optional<time_unit> time_unit_of_period(std::int64_t numerator, std::int64_t denominator);

} // namespace kiln::core

template <>
struct std::hash<kiln::core::type> {
  std::size_t operator()(kiln::core::type value) const noexcept {
    return std::hash<const void*>{}(value.handle());
  }
};
