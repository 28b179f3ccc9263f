// The names under which a manifest's fields are stored. To add a field, add its line here.
//
// A field that has its default is left out, and one that is not listed is ignored when read. So
// neither a name here nor a default in manifest.hpp may ever change. In a variant, a field that is
// not listed makes the variant unusable, since it may change what a launch must check or pass.
#pragma once

#include "core/manifest/manifest.hpp"
#include "core/manifest/reach_operation.hpp"

#include <array>

namespace kiln::core {

/// In the order of the enumerators. Any other name is an error, unless there is one called
/// `unknown`.
constexpr auto stored_names(primitive /*tag*/) {
  return std::array{"i8", "i16", "i32", "i64", "f32", "f64", "ptr", "bytes"};
}
constexpr auto stored_names(leaf_role /*tag*/) {
  return std::array{"value", "null", "item_count", "item_size", "data", "extent", "stride"};
}
constexpr auto stored_names(conversion /*tag*/) {
  return std::array{"exact", "promote", "safe", "unsafe", "none"};
}

constexpr auto stored_names(quantity /*tag*/) {
  return std::array{"leaf", "grid", "block", "threads"};
}
constexpr auto stored_names(predicate /*tag*/) {
  return std::array{"equal", "within", "multiple", "read", "written", "unknown"};
}
constexpr auto stored_names(hidden_argument /*tag*/) {
  return std::array{"grid_width", "threads_x", "threads_y", "block_x", "block_y", "failure_report",
                    "multiplier", "addend",    "shift",     "tiles",   "unknown"};
}

constexpr auto stored_names(reach_operation /*tag*/) {
  return std::array{"constant",   "leaf",        "grid",     "block",       "any",
                    "unknown",    "index",       "convert",  "zero_extend", "multiple",
                    "add",        "subtract",    "multiply", "divide",      "remainder",
                    "shift_left", "shift_right", "bit_and",  "bit_or",      "minimum",
                    "maximum",    "either",      "less",     "at_most",     "greater",
                    "at_least",   "equal",       "unequal",  "counter",     "iterations"};
}

constexpr auto stored_names(formula_operation /*tag*/) {
  return std::array{
      "constant",    "leaf",          "grid",       "block",       "resize",
      "extend_sign", "add",           "subtract",   "multiply",    "bit_and",
      "bit_or",      "bit_xor",       "shift_left", "shift_right", "shift_right_signed",
      "divide",      "divide_signed", "unknown"};
}

constexpr auto stored_names(loop_role /*tag*/) {
  return std::array{"map",         "map_wide",       "map_tiled",       "map_cores",
                    "reduce_rows", "reduce_columns", "reduce_in_order", "copy"};
}

/// `block_offset` is worked out again when read.
void stored_fields(const leaf& /*tag*/, auto visit) {
  visit("name", &leaf::name);
  visit("type", &leaf::type);
  visit("role", &leaf::role);
  visit("size", &leaf::size);
  visit("alignment", &leaf::alignment);
  visit("object_offset", &leaf::object_offset);
  visit("constant", &leaf::constant);
  visit("payload_leaves", &leaf::payload_leaves);
  visit("load_operator", &leaf::load_operator);
  visit("store_operator", &leaf::store_operator);
  visit("referent", &leaf::referent);
}

void stored_fields(const referent& /*tag*/, auto visit) {
  visit("holder", &referent::holder);
  visit("pointer_offset", &referent::pointer_offset);
  visit("size", &referent::size);
  visit("alignment", &referent::alignment);
}

void stored_fields(const parameter& /*tag*/, auto visit) {
  visit("name", &parameter::name);
  visit("type", &parameter::type);
  visit("size", &parameter::size);
  visit("alignment", &parameter::alignment);
  visit("leaves", &parameter::leaves);
  visit("default_value", &parameter::default_value);
  visit("cxx_name", &parameter::cxx_name);
  visit("is_restricted", &parameter::is_restricted);
  visit("referents", &parameter::referents);
}

void stored_fields(const element_type& /*tag*/, auto visit) {
  visit("cxx_name", &element_type::cxx_name);
  visit("type", &element_type::type);
}

void stored_fields(const conversion_rule& /*tag*/, auto visit) {
  visit("from", &conversion_rule::from);
  visit("to", &conversion_rule::to);
  visit("kind", &conversion_rule::kind);
}

void stored_fields(const resource_usage& /*tag*/, auto visit) {
  visit("architecture", &resource_usage::architecture);
  visit("registers", &resource_usage::registers);
  visit("shared_bytes", &resource_usage::shared_bytes);
  visit("stack_bytes", &resource_usage::stack_bytes);
}

void stored_fields(const cpu_code& /*tag*/, auto visit) {
  visit("entry", &cpu_code::entry);
  visit("needs_fibers", &cpu_code::needs_fibers);
  visit("shared_extent", &cpu_code::shared_extent);
  visit("shared_alignment", &cpu_code::shared_alignment);
}

void stored_fields(const term& /*tag*/, auto visit) {
  visit("of", &term::of);
  visit("index", &term::index);
  visit("factor", &term::factor);
}

void stored_fields(const fact& /*tag*/, auto visit) {
  visit("kind", &fact::kind);
  visit("terms", &fact::terms);
  visit("constant", &fact::constant);
  visit("operand", &fact::operand);
}

void stored_fields(const formula_step& /*tag*/, auto visit) {
  visit("kind", &formula_step::kind);
  visit("bits", &formula_step::bits);
  visit("operand", &formula_step::operand);
}

void stored_fields(const divisor& /*tag*/, auto visit) {
  visit("value", &divisor::value);
  visit("is_signed", &divisor::is_signed);
  visit("dividend_bits", &divisor::dividend_bits);
}

void stored_fields(const variant& /*tag*/, auto visit) {
  visit("name", &variant::name);
  visit("symbol", &variant::symbol);
  visit("rank", &variant::rank);
  visit("facts", &variant::facts);
  visit("merged_threads", &variant::merged_threads);
  visit("merged_rows", &variant::merged_rows);
  visit("interleaves", &variant::interleaves);
  visit("keeps_blocks", &variant::keeps_blocks);
  visit("any_block", &variant::any_block);
  visit("swaps_axes", &variant::swaps_axes);
  visit("packed_blocks", &variant::packed_blocks);
  visit("narrow_warps", &variant::narrow_warps);
  visit("prefers_cache", &variant::prefers_cache);
  visit("on_trial", &variant::on_trial);
  visit("needs_waves", &variant::needs_waves);
  visit("hidden_arguments", &variant::hidden_arguments);
  visit("resources", &variant::resources);
  visit("divisors", &variant::divisors);
}

void stored_fields(const reach_step& /*tag*/, auto visit) {
  visit("operation", &reach_step::operation);
  visit("bits", &reach_step::bits);
  visit("is_unsigned", &reach_step::is_unsigned);
  visit("a", &reach_step::a);
  visit("b", &reach_step::b);
  visit("c", &reach_step::c);
  visit("value", &reach_step::value);
}

void stored_fields(const reach_access& /*tag*/, auto visit) {
  visit("leaf", &reach_access::leaf);
  visit("step", &reach_access::step);
  visit("begin", &reach_access::begin);
  visit("end", &reach_access::end);
}

void stored_fields(const reach_table& /*tag*/, auto visit) {
  visit("steps", &reach_table::steps);
  visit("accesses", &reach_table::accesses);
}

void stored_fields(const loop_part& /*tag*/, auto visit) {
  visit("format", &loop_part::format);
  visit("role", &loop_part::role);
  visit("position", &loop_part::position);
  visit("internal", &loop_part::internal);
  visit("inputs", &loop_part::inputs);
  visit("types", &loop_part::types);
  visit("alignments", &loop_part::alignments);
  visit("layout", &loop_part::layout);
  visit("identity", &loop_part::identity);
}

void stored_fields(const link_needs& /*tag*/, auto visit) {
  visit("imports", &link_needs::imports);
  visit("shared", &link_needs::shared);
  visit("uses_function_pointers", &link_needs::uses_function_pointers);
}

void stored_fields(const launch_number& /*tag*/, auto visit) {
  visit("factor", &launch_number::factor);
  visit("leaves", &launch_number::leaves);
}

void stored_fields(const tensor_source& /*tag*/, auto visit) {
  visit("data", &tensor_source::data);
  visit("extents", &tensor_source::extents);
  visit("byte_strides", &tensor_source::byte_strides);
  visit("element_bytes", &tensor_source::element_bytes);
  visit("box_rows", &tensor_source::box_rows);
  visit("box_row_bytes", &tensor_source::box_row_bytes);
}

void stored_fields(const tile_needs& /*tag*/, auto visit) {
  visit("least_bytes", &tile_needs::least_bytes);
  visit("wanted_bytes", &tile_needs::wanted_bytes);
  visit("sources", &tile_needs::sources);
}

/// `block_bytes` is worked out again when read.
void stored_fields(const kernel& /*tag*/, auto visit) {
  visit("name", &kernel::name);
  visit("symbol", &kernel::symbol);
  visit("location", &kernel::location);
  visit("named", &kernel::named);
  visit("internal", &kernel::internal);
  visit("address", &kernel::address);
  visit("mergeable", &kernel::mergeable);
  visit("parameters", &kernel::parameters);
  visit("element_types", &kernel::element_types);
  visit("conversions", &kernel::conversions);
  visit("static_shared_bytes", &kernel::static_shared_bytes);
  visit("max_threads", &kernel::max_threads);
  visit("min_blocks", &kernel::min_blocks);
  visit("can_fail", &kernel::can_fail);
  visit("hidden_arguments", &kernel::hidden_arguments);
  visit("reserved_stack_bytes", &kernel::reserved_stack_bytes);
  visit("cooperative", &kernel::cooperative);
  visit("cpu", &kernel::cpu);
  visit("needs", &kernel::needs);
  visit("resources", &kernel::resources);
  visit("general_only", &kernel::general_only);
  visit("ignores_block", &kernel::ignores_block);
  visit("width_bound", &kernel::width_bound);
  visit("accessed_pointers", &kernel::accessed_pointers);
  visit("unwritten_pointers", &kernel::unwritten_pointers);
  visit("variants", &kernel::variants);
  visit("reach", &kernel::reach);
  visit("loop", &kernel::loop);
  visit("part", &kernel::part);
  visit("file_id", &kernel::file_id);
  visit("tiles", &kernel::tiles);
  visit("cluster_dims", &kernel::cluster_dims);
}

void stored_fields(const variable& /*tag*/, auto visit) {
  visit("name", &variable::name);
  visit("symbol", &variable::symbol);
  visit("address", &variable::address);
  visit("size", &variable::size);
  visit("is_constant", &variable::is_constant);
}

void stored_fields(const linked_function& /*tag*/, auto visit) {
  visit("name", &linked_function::name);
  visit("symbol", &linked_function::symbol);
  visit("signature", &linked_function::signature);
  visit("host_convention", &linked_function::host_convention);
  visit("address", &linked_function::address);
  visit("cooperative", &linked_function::cooperative);
  visit("reads_shared_bytes", &linked_function::reads_shared_bytes);
  visit("reserved_stack_bytes", &linked_function::reserved_stack_bytes);
  visit("needs", &linked_function::needs);
}

void stored_fields(const linked_variable& /*tag*/, auto visit) {
  visit("symbol", &linked_variable::symbol);
  visit("size", &linked_variable::size);
  visit("alignment", &linked_variable::alignment);
  visit("offset", &linked_variable::offset);
}

void stored_fields(const link_table& /*tag*/, auto visit) {
  visit("imports", &link_table::imports);
  visit("exports", &link_table::exports);
  visit("shared", &link_table::shared);
  visit("importers_image", &link_table::importers_image);
  visit("exports_image", &link_table::exports_image);
  visit("extends_pointer_calls", &link_table::extends_pointer_calls);
}

void stored_fields(const manifest& /*tag*/, auto visit) {
  visit("source", &manifest::source);
  visit("architectures", &manifest::architectures);
  visit("kernels", &manifest::kernels);
  visit("variables", &manifest::variables);
  visit("links", &manifest::links);
  visit("later_parts", &manifest::later_parts);
  visit("launch_context_bytes", &manifest::launch_context_bytes);
  visit("checked", &manifest::checked);
}

} // namespace kiln::core
