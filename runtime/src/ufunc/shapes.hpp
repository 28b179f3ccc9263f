// The shapes of a call: how its operands broadcast, and for a gufunc its core dimensions.
#pragma once

#include "src/ufunc/loops.hpp"
#include "src/ufunc/operand.hpp"

namespace kiln::runtime {

class call_shapes {
public:
  /// Throws if the operands do not agree. A `mask` broadcasts as an input does.
  call_shapes(const loop_set& set, std::span<const operand> operands, const operand* mask);

  /// The dimensions that broadcast.
  std::span<const index_t> outer() const { return outer_; }
  /// How many core dimensions each operand has.
  std::span<const std::size_t> cores() const { return cores_; }
  /// The shape that an output must have.
  extents output_shape(std::size_t position) const;

private:
  bool is_given(std::size_t position) const { return operands_[position].element != core::type(); }
  std::string operand_name(std::size_t position) const;
  template <class... Parts>
  [[noreturn]] void refuse_shapes(const Parts&... parts) const;
  void broadcast(std::span<const index_t> shape);
  /// Of the core dimension `name`, and the operand that says so; -1 if none does.
  std::pair<index_t, std::size_t> core_extent(std::size_t name) const;
  void check_core(std::size_t position) const;

  const loop_set& set_;
  std::span<const operand> operands_;
  const operand* mask_;
  extents outer_;
  small_list<std::size_t, detail::max_ufunc_operands> cores_;
};

} // namespace kiln::runtime
