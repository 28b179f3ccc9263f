// `ufunc::reduce`, `ufunc::accumulate` and `kiln::reduce`: their checks, and the shape of the
// result.
#include <kiln/reduce.hpp>
#include <kiln/ufunc.hpp>

#include "core/types/scalar.hpp"
#include "src/types/handles.hpp"
#include "src/ufunc/accumulate.hpp"
#include "src/ufunc/fold.hpp"
#include "src/ufunc/loops.hpp"
#include "src/ufunc/map.hpp"
#include "src/ufunc/nest.hpp"

namespace kiln::runtime {
namespace {

using core::loop_role;

fold fold_over(const any_view& input, const detail::axis_list& axes, std::string_view name,
               stream_ref on) {
  fold made;
  made.input = operand(input);
  made.stream = on;
  if (made.input.element == core::type())
    refuse("'", name, "' cannot reduce a view that holds no array");
  check_device(made.input, on, name);
  const int rank = input.rank();
  if (axes.listed.size() > any_view::max_rank)
    refuse("'", name, "' cannot reduce along ", axes.listed.size(), " axes");
  for (const index_t axis : std::span(axes.listed.data(), axes.listed.size())) {
    const bool is_there = axis >= -rank && axis < rank;
    if (!is_there || made.axes[(axis + rank) % rank])
      refuse("'", name, "' cannot reduce the shape ", shape_text(made.input.shape), " along axis ",
             axis, is_there ? " twice" : ", which it does not have");
    made.axes.set((axis + rank) % rank);
  }
  for (int d = 0; axes.is_all && d < rank; ++d)
    made.axes.set(d);
  return made;
}

extents result_shape(const fold& whole, bool keepdims) {
  extents shape;
  for (std::size_t d = 0; d < whole.input.rank(); ++d)
    if (!whole.axes[d] || keepdims)
      shape.push_back(whole.axes[d] ? 1 : whole.input.shape[d]);
  return shape;
}

void set_output(fold& whole, const any_view& out, bool keepdims, std::string_view name) {
  whole.output = operand(out);
  check_writable(whole.output, name);
  check_device(whole.output, whole.stream, name);
  if (const extents shape = result_shape(whole, keepdims);
      !std::ranges::equal(whole.output.shape, shape))
    refuse("reducing the shape ", shape_text(whole.input.shape), " with '", name, "' gives ",
           shape_text(shape), ", but the output has the shape ", shape_text(whole.output.shape));
  for (std::size_t d = 0; !keepdims && d < whole.input.rank(); ++d) {
    if (whole.axes[d]) {
      whole.output.shape.insert(d, 1);
      whole.output.strides.insert(d, 0);
    }
  }
}

/// With its axes in the order of the input's.
any_array allocate_result(const fold& whole, bool keepdims) {
  nest kept;
  kept.operand_count = 1;
  for (std::size_t d = whole.input.rank(); d-- > 0;)
    if (!whole.axes[d] || keepdims)
      kept.axes.push_back({1, {whole.input.broadcast_stride(d, whole.input.rank(), 0)}});
  extents order = kept.natural_order();
  for (index_t& axis : order)
    axis = static_cast<index_t>(order.size()) - 1 - axis;
  return allocate_array(whole.accumulator, result_shape(whole, keepdims), order, whole.stream);
}

std::size_t choose_reducing_loop(const loop_set& set, core::type input, core::type wanted,
                                 core::type output) {
  std::optional<std::size_t> narrower_than_output;
  for (std::size_t i = 0; i < set.loops.size(); ++i) {
    const core::type own = set.signatures[i][0];
    const bool takes_any_unit =
        own.is_time() && own.unit() == core::time_unit::generic && own.kind() == input.kind();
    const bool takes_input = wanted == core::type()
                                 ? takes_any_unit || core::casts_safely(input, own)
                                 : own.matches(wanted) && core::casts_within_kind(input, own);
    if (takes_input &&
        (set.loops[i].kernel_for(loop_role::reduce_rows) ||
         set.loops[i].kernel_for(loop_role::reduce_in_order)) &&
        (output == core::type() || core::casts_within_kind(takes_any_unit ? input : own, output))) {
      // As in NumPy, a wider output widens the running result.
      if (output == core::type() || core::casts_safely(output, own))
        return i;
      narrower_than_output = narrower_than_output.value_or(i);
    }
  }
  if (narrower_than_output)
    return *narrower_than_output;
  std::string offered;
  for (const core::loop_signature& signature : set.signatures)
    offered += "\n  " + core::describe_loop(signature, set.inputs);
  const std::string message =
      concat("no loop of '", set.name, "' of the form (T, T) -> T reduces ", input.spelling(),
             wanted == core::type() ? "" : " as " + wanted.spelling(),
             output == core::type() ? "" : " into " + output.spelling(), "; loops:", offered);
  throw detail::overload_error(message.c_str());
}

/// A loop of times in any unit works in that of its input.
core::type accumulator_for(core::type of_loop, core::type input) {
  return of_loop.is_time() && of_loop.unit() == core::time_unit::generic && input.is_time()
             ? input
             : of_loop;
}

/// Null if there is neither an initial value nor an identity. `room` may come to hold it.
const void* start_of(const loop& chosen, core::type accumulator, const any_scalar& initial,
                     void* room) {
  const std::vector<std::uint64_t>& identity = chosen.description->loop->identity;
  const core::type given = to_core(initial.type());
  if (given == core::type())
    return identity.size() * sizeof identity[0] < accumulator.size() ? nullptr : identity.data();
  // A struct may come as it is passed by value.
  if (const core::result<core::type> stored = given.as_record();
      (stored ? *stored : given).matches(accumulator))
    return initial.data();
  if (const auto refusal = core::convert_scalar(given, initial.data(), accumulator, room))
    refuse("the initial value of a reduction with '", chosen.description->name,
           "': ", refusal->message);
  return room;
}

void check_alignment(const operand& array, core::type accumulator, const loop& chosen) {
  const std::uint64_t alignment = array.element.matches(accumulator)
                                      ? chosen.description->loop->alignments[0]
                                      : array.element.alignment();
  if (!is_aligned(array, alignment))
    refuse("the addresses and strides of the arrays that '", chosen.description->name,
           "' reduces must be multiples of ", alignment, " bytes");
}

} // namespace
} // namespace kiln::runtime

namespace kiln {

using namespace runtime;

any_array ufunc::reduce(const any_view& input, const reduce_options& options) const {
  const loop_set& set = entry_->loops();
  fold whole = fold_over(input, options.axes, set.name, stream_);
  const std::size_t position = choose_reducing_loop(
      set, whole.input.element, to_core(options.dtype), to_core(options.out.dtype()));
  const loop& chosen = set.loops[position];
  whole.accumulator = accumulator_for(set.signatures[position][0], whole.input.element);
  whole.rows.fill(chosen.kernel_for(loop_role::reduce_rows));
  whole.columns.fill(chosen.kernel_for(loop_role::reduce_columns));
  whole.in_order = chosen.kernel_for(loop_role::reduce_in_order);
  whole.operation = &whole; // it is empty
  whole.is_commutative = !whole.in_order;
  whole.has_casts = true;

  std::byte converted[detail::wide_bytes];
  whole.start = start_of(chosen, whole.accumulator, options.initial, converted);
  for (std::size_t d = 0; d < whole.input.rank(); ++d)
    if (whole.axes[d] && whole.input.shape[d] == 0 && !whole.start)
      refuse("'", set.name, "' has no identity, so it cannot reduce the empty axis ", d,
             " of the shape ", shape_text(whole.input.shape), "; give an initial value");

  const bool has_out = options.out.type() != type();
  any_array result = has_out ? any_array() : allocate_result(whole, options.keepdims);
  set_output(whole, has_out ? options.out : result.view(), options.keepdims, set.name);
  check_alignment(whole.input, whole.accumulator, chosen);
  check_alignment(whole.output, whole.accumulator, chosen);
  run_fold(whole);
  return result;
}

any_array ufunc::accumulate(const any_view& input, const accumulate_options& options) const {
  const loop_set& set = entry_->loops();
  const fold whole = fold_over(input, options.axis, set.name, stream_);
  const operand& source = whole.input;
  const std::size_t position = choose_reducing_loop(set, source.element, to_core(options.dtype),
                                                    to_core(options.out.dtype()));
  const loop& chosen = set.loops[position];
  const core::type accumulator = accumulator_for(set.signatures[position][0], source.element);
  check_alignment(source, accumulator, chosen);
  const bool has_out = options.out.type() != type();
  if (has_out) {
    const operand out(options.out);
    check_writable(out, set.name);
    check_device(out, stream_, set.name);
    check_alignment(out, accumulator, chosen);
    if (!std::ranges::equal(out.shape, source.shape))
      refuse("accumulating with '", set.name, "' gives the shape ", shape_text(source.shape),
             ", but the output has the shape ", shape_text(out.shape));
  }

  any_array result = allocate_array(accumulator, source.shape, plain_order(source.rank()), stream_);
  if (!source.is_empty()) {
    const operand running(result.view());
    kernel& copier = *chosen.kernel_for(loop_role::copy);
    copy_elements(copier, source, running, stream_);
    accumulate_in_place(chosen, running,
                        static_cast<std::size_t>((options.axis + input.rank()) % input.rank()),
                        stream_);
    if (has_out)
      copy_elements(copier, running, operand(options.out), stream_);
  }
  return has_out ? any_array() : std::move(result);
}

void detail::reduce_with(const fold_kernels& kernels, const any_view& input, const void* start,
                         const any_view& out, const axis_list& axes, stream_ref on) {
  constexpr std::string_view name = "kiln::reduce";
  if (kernels.format != ufunc_format)
    fail(error_kind::bad_binary, "this call of kiln::reduce has format ", kernels.format,
         ", but this libkiln knows format ", ufunc_format, "; it needs a newer Kiln");
  fold whole = fold_over(input, axes, name, on);
  set_output(whole, out, out.rank() == input.rank(), name);
  for (const std::size_t stage : {0, 1}) {
    whole.rows[stage] = &find_kernel(kernels.rows[stage]);
    whole.columns[stage] = &find_kernel(kernels.columns[stage]);
  }
  whole.operation = kernels.operation;
  whole.accumulator = whole.output.element;
  whole.start = start;
  run_fold(whole);
}

} // namespace kiln
