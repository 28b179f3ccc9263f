// Questions about one loaded kernel or variable.
#include <kiln/detail/interpreter.hpp>

#include "src/binary/fat_binary.hpp"
#include "src/registry/registry.hpp"
#include "src/support/fail.hpp"
#include "src/types/handles.hpp"
#include "src/ufunc/loops.hpp"

#include <algorithm>

namespace kiln::detail {

std::vector<const void*> kernel_addresses(loaded_library library) {
  std::vector<const void*> addresses;
  runtime::with_kernels("", [&](std::span<runtime::kernel* const> loaded) {
    for (const runtime::kernel* each : loaded)
      if (each->description.named && library.holds(&each->owner.record))
        addresses.push_back(each->owner.record.addresses[each->description.address]);
  });
  return addresses;
}

bool may_write(const void* kernel, std::size_t parameter) {
  const core::kernel& description = runtime::find_kernel(kernel).description;
  std::uint32_t position = 0;
  for (const core::parameter& earlier : std::span(description.parameters).first(parameter))
    position += static_cast<std::uint32_t>(earlier.leaves.size());
  for (const core::leaf& part : description.parameters[parameter].leaves) {
    // Bytes may hold a pointer that no leaf stands for.
    const bool may_point = part.type == core::primitive::ptr || part.type == core::primitive::bytes;
    if (std::ranges::count(description.unwritten_pointers, position++) == 0 && may_point &&
        part.is_stored())
      return true;
  }
  return false;
}

bool may_write(const ufunc& function, std::size_t input) {
  return std::ranges::any_of(ufunc_entry::of(function).loops().loops, [&](const auto& loop) {
    const type parameter = runtime::to_public(loop.parameters.at(input));
    return parameter.kind() == type_kind::array && !parameter.is_read_only();
  });
}

std::vector<ptx_image> ptx_of(const void* kernel) {
  const runtime::kernel& target = runtime::find_kernel(kernel);
  const core::manifest& manifest = target.owner.manifest;
  const module_record& record = target.owner.record;
  const void* image = record.fat_binary;
  if (!target.description.needs.imports.empty() && manifest.links.importers_image)
    image = record.addresses[*manifest.links.importers_image];
  else if (target.description.part > 0)
    image = record.addresses[manifest.later_parts[target.description.part - 1]];
  return image ? runtime::ptx_images(runtime::fat_binary_at(image)) : std::vector<ptx_image>();
}

void* find_variable(loaded_library library, const std::string& name, std::size_t& bytes) {
  const void* found = nullptr;
  std::string others;
  runtime::with_modules("", [&](std::span<runtime::module* const> loaded) {
    for (const runtime::module* each : loaded) {
      if (!library.holds(&each->record))
        continue;
      for (const core::variable& variable : each->manifest.variables) {
        others += (others.empty() ? "; it has " : ", ") + variable.name;
        if (variable.name != name)
          continue;
        const void* const address = each->record.addresses[variable.address];
        if (found && found != address)
          runtime::refuse("several files of the library have a variable '", name, "'");
        found = address;
        bytes = variable.size;
      }
    }
  });
  if (!found)
    runtime::refuse("the library has no device or constant variable '", name,
                    "' that a kernel uses and that is not const", others);
  return const_cast<void*>(found);
}

} // namespace kiln::detail
