// Packing plans: worked out once for a call's types, and run at each launch.
#pragma once

#include "core/manifest/manifest.hpp"
#include "core/types/type.hpp"

namespace kiln::core {

/// Writes a kernel's parameter block from a call's arguments.
class packing_plan {
public:
  packing_plan();

  /// For arguments that are objects of the parameters' own types. Parses no type.
  static packing_plan identity(std::span<const parameter> parameters);

  /// For `arguments` of other types, which overload resolution has accepted; their leaves need no
  /// `block_offset`. Parameters beyond them take objects of their own type: the default arguments.
  static result<packing_plan> converting(std::span<const parameter> arguments,
                                         std::span<const parameter> parameters);

  /// `arguments` has an object for each parameter, and `block` has room for `kernel::block_bytes`;
  /// neither need be aligned, and the padding between leaves is not written. Allocates only to
  /// refuse a value that does not survive its conversion, which an identity plan never does.
  std::optional<failure> pack(const void* const* arguments, void* block) const;

  std::size_t step_count() const { return steps_.size(); }

private:
  friend class plan_builder;

  enum class operation : std::uint8_t {
    copy,            ///< `size` bytes
    zero,            ///< `size` bytes
    constant,        ///< `operand`, in 1 or 8 bytes
    product,         ///< of `operand` extents
    skip_if_empty,   ///< zeroes `size` bytes and skips `operand` steps
    require_value,   ///< an optional's flag is set
    require_aligned, ///< an address or a stride suits the target's elements
    convert,
  };

  struct step {
    operation what;
    std::uint32_t argument;
    std::uint64_t from; ///< in the argument
    std::uint64_t to;   ///< in the block
    std::uint64_t size;
    std::uint64_t operand; ///< for the last three operations, a position in `checks_`
  };

  /// What a step that can refuse needs to know.
  struct check {
    type from;
    type to;
    std::string subject; ///< such as "argument 2 ('n')"
  };

  /// The leaves of one referent.
  struct gathering;

  std::optional<failure> run_checked(const step& next, const char* from, char* to) const;

  std::vector<step> steps_;
  std::vector<check> checks_;
  std::vector<gathering> gatherings_;
};

struct packing_plan::gathering {
  std::size_t argument;
  std::vector<std::uint64_t> path; ///< the offset of each pointer on the way
  packing_plan plan;               ///< whose one argument is the referent
};

inline packing_plan::packing_plan() = default;

/// The reverse of packing: copies each stored leaf from `block` into its place in `objects`.
void unflatten(std::span<const parameter> parameters, const void* block, void* const* objects);

/// Packs and unflattens `object`, which `described` describes, and names the first leaf that does
/// not come back, or that lies outside the object or on another leaf.
std::optional<failure> check_round_trip(const parameter& described, const void* object);

} // namespace kiln::core
