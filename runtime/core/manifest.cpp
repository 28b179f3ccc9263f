#include "core/manifest.hpp"

#include <nlohmann/json.hpp>

namespace kiln::core {

NLOHMANN_JSON_SERIALIZE_ENUM(primitive, {{primitive::bytes, "bytes"},
                                         {primitive::i8, "i8"},
                                         {primitive::i16, "i16"},
                                         {primitive::i32, "i32"},
                                         {primitive::i64, "i64"},
                                         {primitive::f32, "f32"},
                                         {primitive::f64, "f64"},
                                         {primitive::ptr, "ptr"}})
NLOHMANN_JSON_SERIALIZE_ENUM(leaf_role, {{leaf_role::value, "value"},
                                         {leaf_role::null, "null"},
                                         {leaf_role::item_count, "item_count"},
                                         {leaf_role::item_size, "item_size"},
                                         {leaf_role::data, "data"},
                                         {leaf_role::extent, "extent"},
                                         {leaf_role::stride, "stride"}})
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(leaf, name, type, role, size, alignment, object_offset,
                                   block_offset, constant, payload_leaves)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(parameter, name, type, size, alignment, leaves)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(resource_usage, architecture, registers, shared_bytes,
                                   stack_bytes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(cpu_code, entry, needs_fibers, shared_extent, shared_alignment)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(kernel, name, symbol, location, named, internal, address,
                                   parameters, block_bytes, static_shared_bytes, max_threads,
                                   min_blocks, cpu, resources)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(manifest, source, architectures, kernels)

void lay_out_parameter_block(kernel& target) {
  std::uint64_t end = 0;
  for (parameter& whole : target.parameters) {
    for (leaf& part : whole.leaves) {
      part.block_offset = (end + part.alignment - 1) / part.alignment * part.alignment;
      end = part.block_offset + part.size;
    }
  }
  target.block_bytes = end;
}

std::string write_manifest(const manifest& contents) {
  nlohmann::json document = contents;
  document["version"] = manifest_version;
  // A file name need not be UTF-8, and is only ever shown.
  return document.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

result<manifest> read_manifest(std::string_view text) {
  try {
    const nlohmann::json document = nlohmann::json::parse(text);
    const auto version = document.at("version").get<std::uint32_t>();
    if (version > manifest_version)
      return failure{"its manifest has version " + std::to_string(version) +
                     ", but this Kiln reads up to version " + std::to_string(manifest_version) +
                     "; use the newer Kiln that built it"};
    return document.get<manifest>();
  } catch (const nlohmann::json::exception& cause) {
    return failure{std::string("its manifest is damaged: ") + cause.what()};
  }
}

} // namespace kiln::core
