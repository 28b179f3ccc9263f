// A nest of loops over several operands at once, and its way into the plan of a launch.
#pragma once

#include "src/registry/registry.hpp"
#include "src/ufunc/operand.hpp"

namespace kiln::runtime {

struct nest_axis {
  index_t extent = 1;
  std::array<index_t, detail::max_ufunc_operands> strides = {};
};

struct nest {
  /// Over `shape`, to which `operands` broadcast; `cores` counts the last axes that each keeps out.
  static nest broadcast(std::span<const operand> operands, std::span<const index_t> shape,
                        std::span<const std::size_t> cores = {});
  /// One more operand, for a nest that still has the axes that `broadcast` gave it.
  void add(const operand& array, std::size_t core = 0);

  /// Positions in `axes`, the one with the shortest strides first. Where the operands from
  /// `first_voter` on disagree, the order stays.
  extents natural_order(std::size_t first_voter = 0) const;
  /// Joins neighbours that are one axis to every operand, and drops those of one element.
  void merge();
  /// Turns axes that run backward, sorts them, and merges.
  void simplify(std::size_t first_voter = 0);

  index_t count() const;
  /// Whether `operand` can move `bytes` at once, at any index along all axes from `first_axis`.
  bool is_aligned(std::size_t operand, index_t bytes, std::size_t first_axis) const;
  /// Each step along `axis` then covers `elements`; the last may have fewer.
  void coarsen(std::size_t axis, index_t elements);

  /// Calls `use` with parts that have at most `most_items` items and `most_axes` axes.
  template <class Use>
  void split(index_t most_items, std::size_t most_axes, const Use& use) const {
    if (count() <= most_items && axes.size() <= most_axes)
      return use(*this);
    for (const nest& half : halves(axes.size() > most_axes))
      half.split(most_items, most_axes, use);
  }

  /// Sets `space`, and the data and strides of `planned`.
  template <class Operand>
  void write(detail::plan_space& space, Operand* planned) const {
    write_space(space);
    for (std::size_t k = 0; k < operand_count; ++k) {
      planned[k].data = data[k];
      for (std::size_t d = 0; d < detail::plan_rank; ++d)
        planned[k].strides[d] = d < axes.size() ? axes[d].strides[k] : 0;
    }
  }

  std::size_t operand_count = 0;
  std::array<char*, detail::max_ufunc_operands> data = {};
  small_list<nest_axis, max_axes> axes; ///< the fastest first

private:
  std::array<nest, 2> halves(bool of_shortest) const;
  void write_space(detail::plan_space& space) const;
};

constexpr index_t divide_up(index_t count, index_t step) { return (count + step - 1) / step; }

/// Whether to use the kernels whose threads work together, which are slow on the CPU back end.
bool plans_for_gpu();

/// `arguments` has an object for each parameter.
void launch_planned(kernel& target, index_t threads, std::initializer_list<const void*> arguments,
                    stream_ref on, index_t block_threads = detail::plan_block);

} // namespace kiln::runtime
