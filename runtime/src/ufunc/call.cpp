// A call of a ufunc: checks everything, allocates, and only then launches, so that a refusal leaves
// the outputs as they were.
#include <kiln/detail/ufunc_keywords.hpp>
#include <kiln/ufunc.hpp>

#include "core/types/scalar.hpp"
#include "src/device/active_backend.hpp"
#include "src/types/handles.hpp"
#include "src/ufunc/map.hpp"
#include "src/ufunc/nest.hpp"
#include "src/ufunc/shapes.hpp"

#include <cstring>
#include <list>

namespace kiln::runtime {
namespace {

using core::array_layout;
using core::type_kind;
using operand_list = small_list<operand, detail::max_ufunc_operands>;

operand read_argument(const any_argument& argument, bool is_input, std::string_view name) {
  const core::type given = to_core(argument.described.type);
  const bool is_absent = given.kind() == type_kind::void_type || given.kind() == type_kind::none;
  if (is_absent ? is_input : !argument.object)
    refuse("an argument of '", name, "' has no value");
  if (given.kind() == type_kind::array)
    return {given, argument.object};
  operand made;
  if (!is_absent) {
    const core::result<core::type> stored = given.as_record();
    made.element = stored ? *stored : given;
    made.scalar = argument.object;
  }
  return made;
}

operand_list read_arguments(const loop_set& set, std::span<const any_argument> arguments) {
  if (arguments.size() < set.inputs || arguments.size() > set.inputs + set.outputs)
    refuse("'", set.name, "' takes ", set.inputs, " input(s) and then up to ", set.outputs,
           " output(s), but got ", arguments.size(), " argument(s)");
  operand_list operands;
  for (std::size_t k = 0; k < set.inputs + set.outputs; ++k) {
    const operand& read = operands.push_back(read_argument(
        k < arguments.size() ? arguments[k] : any_argument(), k < set.inputs, set.name));
    if (k < set.inputs || !(read.data || read.scalar))
      continue;
    check_writable(read, set.name);
    for (std::size_t other = set.inputs; other < k; ++other)
      if (operands[other].data == read.data && !read.is_empty())
        refuse("two outputs of '", set.name, "' are the same memory");
  }
  return operands;
}

std::optional<operand> read_mask(const loop_set& set, const any_view& where) {
  if (where.type() == type())
    return std::nullopt;
  operand mask(where);
  if (set.layout)
    refuse("'", set.name, "' is a generalised ufunc, and so takes no where");
  if (mask.element.kind() != type_kind::boolean)
    refuse("where must hold bool, not ", mask.element.spelling(), "; compare it with zero");
  if (set.inputs + set.outputs == detail::max_ufunc_operands)
    refuse("'", set.name, "' has ", detail::max_ufunc_operands,
           " inputs and outputs, which leaves no room for where");
  return mask;
}

/// `has_keywords` if the caller can give a `dtype`.
core::loop_choice choose(const loop_set& set, const operand_list& operands,
                         const detail::ufunc_keywords& keywords, bool has_keywords) {
  small_list<core::type, detail::max_ufunc_operands> elements;
  std::uint32_t weak = keywords.weak;
  for (const operand& each : operands) {
    const std::uint32_t bit = 1U << elements.size();
    if (!each.scalar)
      weak &= ~bit;
    elements.push_back(keywords.huge & bit ? core::type(type_kind::int64) : each.element);
  }
  const std::span<const core::type> types = elements;
  const auto chosen =
      core::choose_loop(set.name, set.signatures,
                        {types.first(set.inputs), types.subspan(set.inputs), weak,
                         to_core(keywords.dtype), keywords.narrows_complex, has_keywords});
  if (!chosen)
    throw detail::overload_error(chosen.error().message.c_str());
  return *chosen;
}

/// Whether the last `rank` axes of `array` have `layout`.
bool has_layout(const operand& array, std::size_t rank, array_layout layout) {
  auto expected = static_cast<index_t>(array.element.size());
  for (const index_t step : plain_order(layout == array_layout::strided ? 0 : rank, layout)) {
    const std::size_t d = array.rank() - rank + step;
    if (array.shape[d] > 1 && array.strides[d] != expected)
      return false;
    expected *= array.shape[d];
  }
  return true;
}

class call {
public:
  call(const loop_set& set, std::span<const any_argument> arguments,
       const detail::ufunc_keywords& keywords, bool has_keywords, stream_ref on)
      : set_(set), operands_(read_arguments(set, arguments)), mask_(read_mask(set, keywords.where)),
        choice_(choose(set, operands_, keywords, has_keywords)), loop_(set.loops[choice_.position]),
        shapes_(set, operands_, mask()), weak_(keywords.weak), huge_(keywords.huge), stream_(on) {}

  void run(std::span<any_array> results) {
    const auto missing =
        static_cast<std::size_t>(std::ranges::count(operands_, core::type(), &operand::element));
    if (missing > results.size())
      refuse("'", set_.name, "' makes ", missing, " new outputs here; call it as outputs<", missing,
             ">(...), or pass the outputs after the inputs");
    for (std::size_t k = 0; k < operands_.size(); ++k) {
      check(k);
      check_device(operands_[k], stream_, set_.name);
    }
    if (mask_)
      check_mask(*mask_);
    for (std::size_t k = 0; k < set_.inputs; ++k)
      if (operands_[k].scalar)
        convert_scalar(k);
    if (missing > 0)
      allocate_outputs(results);
    if (std::ranges::count(shapes_.outer(), 0) > 0)
      return;

    const operand_list given = operands_;
    for (std::size_t k = 0; k < operands_.size(); ++k)
      if (needs_temporary(k, given))
        use_temporary(k);
    if (mask_ && is_overwritten(*mask_, given))
      copy_mask(*mask_);
    const loop_run whole = {
        loop_,           set_.inputs, operands_, {choice_.types.data(), operands_.size()},
        shapes_.outer(), stream_,     mask()};
    if (set_.layout)
      run_on_cores(whole, shapes_.cores());
    else
      run_elementwise(whole);
    for (std::size_t k = set_.inputs; k < operands_.size(); ++k)
      if (operands_[k].data != given[k].data)
        copy(operands_[k], given[k]);
  }

private:
  bool is_view(std::size_t k) const { return loop_.parameters[k].kind() == type_kind::array; }
  const operand* mask() const { return mask_ ? &*mask_ : nullptr; }

  void copy(const operand& from, const operand& to) const {
    copy_elements(*loop_.kernel_for(core::loop_role::copy), from, to, stream_);
  }

  void check_mask(const operand& mask) const {
    if (!takes_mask(loop_))
      refuse("'", set_.name, "' was built by a Kiln that had no where; compile it again");
    check_device(mask, stream_, set_.name);
  }

  void check(std::size_t k) const {
    const operand& given = operands_[k];
    if (given.element == core::type())
      return;
    const std::uint64_t alignment = given.element.matches(choice_.types[k])
                                        ? loop_.description->loop->alignments[k]
                                        : given.element.alignment();
    if (!is_aligned(given, alignment))
      refuse("the address and strides of argument ", k + 1, " of '", set_.name,
             "' must be multiples of ", alignment, " bytes");
    cast_for(given.element, choice_.types[k], k >= set_.inputs); // refuses units too far apart
  }

  void convert_scalar(std::size_t k) {
    operand& given = operands_[k];
    const core::type wanted = choice_.types[k];
    if ((huge_ >> k & 1) && wanted.is_integer())
      refuse("argument ", k + 1, " of '", set_.name,
             "': an integer of more than 64 bits is out of ", "range for ", wanted.spelling(),
             "; pass a float");
    if (wanted.size() <= detail::wide_bytes) {
      // A weak integer may have gone to a narrower one.
      if ((weak_ >> k & 1) && given.element.is_integer() && wanted.is_integer()) {
        if (const auto refusal =
                core::convert_scalar(given.element, given.scalar, wanted, scalars_[k]))
          refuse("argument ", k + 1, " of '", set_.name, "': ", refusal->message);
      } else {
        cast_scalar(given.element, given.scalar, wanted, scalars_[k]);
      }
      given.scalar = scalars_[k];
    }
    given.element = wanted;
    if (wanted.size() > detail::wide_bytes || is_view(k)) {
      any_array& held = temporaries_.emplace_back(allocate_array(wanted, {}, {}, stream_));
      // A graph reads the value at each launch, from memory that it keeps alive.
      pinned_array<char> lasting(active_backend().is_captured(stream_) ? wanted.size() : 0);
      const void* const source =
          lasting.empty() ? given.scalar : std::memcpy(lasting.data(), given.scalar, wanted.size());
      detail::upload({source, wanted.size(), 0, nullptr, nullptr}, held.data(), &stream_);
      given = operand(held.view());
    }
  }

  /// The outer axes of operand `k` in `outer_order`, after its core axes in their own layout.
  any_array allocate(std::size_t k, std::span<const index_t> shape,
                     std::span<const index_t> outer_order) const {
    extents order = plain_order(shapes_.cores()[k],
                                is_view(k) ? loop_.parameters[k].layout() : array_layout::c_order);
    for (index_t& axis : order)
      axis += static_cast<index_t>(outer_order.size());
    std::ranges::for_each(outer_order, [&](index_t axis) { order.push_back(axis); });
    return allocate_array(choice_.types[k], shape, order, stream_);
  }

  void allocate_outputs(std::span<any_array> results) {
    extents order = nest::broadcast(operands_, shapes_.outer(), shapes_.cores()).natural_order();
    for (index_t& axis : order) // a nest counts its axes from the last
      axis = static_cast<index_t>(order.size()) - 1 - axis;
    auto next = results.begin();
    for (std::size_t k = set_.inputs; k < operands_.size(); ++k) {
      if (operands_[k].element != core::type())
        continue;
      // An input may be the array that the result replaces.
      any_array made = allocate(k, shapes_.output_shape(k), order);
      operands_[k] = operand(made.view());
      if (mask_)
        clear(operands_[k]);
      if (next->data())
        temporaries_.push_back(std::move(*next));
      *next++ = std::move(made);
    }
  }

  void clear(const operand& output) {
    operand zero(temporaries_.emplace_back(zeros(stream_, to_public(output.element), {})).view());
    zero.shape = zero.strides = output.shape;
    std::ranges::fill(zero.strides, 0);
    copy(zero, output);
  }

  /// A thread reads its inputs before it writes, so only other elements are a hazard.
  bool is_overwritten(const operand& input, const operand& output) const {
    if (!may_overlap(input, output))
      return false;
    if (set_.layout || input.data != output.data || input.element.size() != output.element.size())
      return true;
    const std::size_t rank = output.rank();
    return std::ranges::any_of(plain_order(rank), [&](index_t d) {
      return input.broadcast_stride(d, rank, 0) != output.broadcast_stride(d, rank, 0);
    });
  }

  bool is_overwritten(const operand& input, std::span<const operand> given) const {
    return std::ranges::any_of(given.subspan(set_.inputs), [&](const operand& output) {
      return is_overwritten(input, output);
    });
  }

  bool needs_temporary(std::size_t k, std::span<const operand> given) const {
    const operand& array = given[k];
    if (k < set_.inputs && is_overwritten(array, given))
      return true;
    // A gufunc sees the memory itself.
    const core::type parameter = loop_.parameters[k];
    return set_.layout &&
           (!array.element.matches(choice_.types[k]) ||
            (is_view(k) && ((array.is_read_only && !parameter.is_const()) ||
                            !has_layout(array, parameter.rank(), parameter.layout()))));
  }

  void use_temporary(std::size_t k) {
    const operand given = operands_[k];
    const extents order = plain_order(given.rank() - shapes_.cores()[k]);
    operands_[k] = operand(temporaries_.emplace_back(allocate(k, given.shape, order)).view());
    // A gufunc may leave part of an output as it is, or read it.
    if (k < set_.inputs || core::casts_within_kind(given.element, choice_.types[k]))
      copy(given, operands_[k]);
  }

  void copy_mask(operand& mask) {
    const operand given = mask;
    const extents order = plain_order(given.rank());
    mask = operand(
        temporaries_.emplace_back(allocate_array(given.element, given.shape, order, stream_))
            .view());
    copy(given, mask);
  }

  const loop_set& set_;
  operand_list operands_;
  std::optional<operand> mask_;
  core::loop_choice choice_;
  const loop& loop_;
  call_shapes shapes_;
  std::uint32_t weak_;
  std::uint32_t huge_;
  stream_ref stream_;
  std::byte scalars_[detail::max_ufunc_operands][detail::wide_bytes];
  std::list<any_array> temporaries_;
};

} // namespace
} // namespace kiln::runtime

namespace kiln {

any_scalar::any_scalar(kiln::type of, const void* value) : type_(of) {
  if (of.size() > capacity)
    runtime::refuse("an any_scalar holds at most ", capacity, " bytes, not ", of.size());
  std::memcpy(bytes_, value, of.size());
}

void any_array::make_c_order() {
  if (view_.is_contiguous())
    return;
  // Only a ufunc makes such an array, so there is a kernel for it.
  runtime::kernel* copier = nullptr;
  runtime::with_kernels("\"copy\"", [&](std::span<runtime::kernel* const> loaded) {
    for (runtime::kernel* each : loaded)
      if (const auto& part = each->description.loop;
          part && part->role == core::loop_role::copy && part->format == detail::ufunc_format)
        copier = each;
  });
  if (!copier)
    return;
  any_array ordered = kiln::empty(dtype(), {shape(), static_cast<std::size_t>(rank())});
  synchronize();
  runtime::copy_elements(*copier, runtime::operand(view()), runtime::operand(ordered.view()), {});
  synchronize();
  *this = std::move(ordered);
}

ufunc::ufunc(detail::text name, const void* caller)
    : entry_(&detail::ufunc_entry::intern(runtime::to_string_view(name), caller)) {}

void ufunc::call_any(const any_argument* arguments, std::size_t count, any_array* results,
                     std::size_t result_count, std::uint32_t weak) const {
  runtime::call(entry_->loops(), {arguments, count}, {.weak = weak}, /*has_keywords=*/false,
                stream_)
      .run({results, result_count});
}

void ufunc::call_any(const any_argument* arguments, std::size_t count, any_array* results,
                     std::size_t result_count, const detail::ufunc_keywords& keywords) const {
  runtime::call(entry_->loops(), {arguments, count}, keywords, /*has_keywords=*/true, stream_)
      .run({results, result_count});
}

const char* ufunc::name() const noexcept { return entry_->name.c_str(); }
int ufunc::input_count() const { return static_cast<int>(entry_->loops().inputs); }
int ufunc::output_count() const { return static_cast<int>(entry_->loops().outputs); }
std::size_t ufunc::loop_count() const { return entry_->loops().loops.size(); }

const char* ufunc::layout() const {
  const runtime::loop_set& set = entry_->loops();
  return set.layout ? set.layout->text.c_str() : "";
}

type ufunc::loop_type(std::size_t loop, int operand) const {
  const runtime::loop_set& set = entry_->loops();
  if (loop >= set.loops.size() || static_cast<std::size_t>(operand) >= set.inputs + set.outputs)
    runtime::refuse("'", set.name, "' has no loop ", loop, " with an operand ", operand);
  return runtime::to_public(set.signatures[loop][operand]);
}

} // namespace kiln
