#include "src/cuda/loading.hpp"

#include "src/backend/process.hpp"
#include "src/cuda/linked_library.hpp"
#include "src/cuda/tuner.hpp"
#include "src/cuda/variables.hpp"
#include "src/launch/settings.hpp"
#include "src/support/fail.hpp"

#include <forward_list>
#include <mutex>

namespace kiln::runtime::cuda {
namespace {

constexpr int oldest_capability = 75;

/// What `module::backend_state` points to.
struct library {
  std::vector<CUlib_st*> parts; ///< null until loaded
  std::forward_list<function> functions = {};
  std::forward_list<tuner> tuners = {};
};

/// The set-up callback of linked code may launch.
constinit std::recursive_mutex loading;

void check_loaded(status code, const kernel& target, const device& gpu) {
  if (code == status::success)
    return;
  const core::manifest& manifest = target.owner.manifest;
  std::string built_for;
  for (const std::string& architecture : manifest.architectures)
    built_for += concat(built_for.empty() ? "" : ", ", architecture);
  const std::string needed = concat("sm_", gpu.properties.compute_capability);
  const std::string start = concat("cannot load '", target.description.name, "' from ",
                                   manifest.source, " on ", gpu.name, " (", needed, "): ");
  const std::string remedy = concat("compile it with -fplugin-arg-kiln-arch=", needed);
  if (gpu.properties.compute_capability < oldest_capability)
    fail(error_kind::bad_binary, start, "Kiln needs sm_", oldest_capability,
         " (Turing) or later, as CUDA 13 does; set KILN_DEVICE=cpu to run without the GPU");
  int version = 0;
  switch (code) {
  case status::no_binary_for_gpu:
    fail(error_kind::bad_binary, start, "it was built for ", built_for, "; ", remedy);
  case status::invalid_image:
  case status::invalid_ptx:
  case status::unsupported_ptx_version:
  case status::jit_compiler_not_found:
  case status::jit_compilation_disabled:
  case status::not_found:
    driver.cuDriverGetVersion(&version);
    fail(error_kind::bad_binary, start, describe(code), "; it was built for ", built_for,
         " and the driver supports CUDA ", version / 1000, ".", version % 1000 / 10,
         ": update the driver, or ", remedy, " and a toolkit no newer than that");
  default:
    fail(code == status::out_of_memory ? error_kind::out_of_memory : error_kind::device, start,
         describe(code));
  }
}

bool is_overaligned(const core::kernel& description) {
  for (const core::parameter& parameter : description.parameters)
    for (const core::leaf& leaf : parameter.leaves)
      if (leaf.alignment > 16)
        return true;
  return false;
}

/// The limit belongs to the context, so it is only ever raised.
void reserve_stack(const core::kernel& description) {
  if (description.reserved_stack_bytes == 0)
    return;
  const std::string action = concat("give each thread of '", description.name, "' ",
                                    description.reserved_stack_bytes, " bytes of stack");
  std::size_t limit = 0;
  check(driver.cuCtxGetLimit(&limit, context_limit::stack_bytes), action.c_str());
  if (limit < description.reserved_stack_bytes)
    check(driver.cuCtxSetLimit(context_limit::stack_bytes, description.reserved_stack_bytes),
          action.c_str());
}

function& add_function(library& code, CUkern_st* portable, const kernel& target,
                       const core::hidden_argument_list& hidden_arguments,
                       std::span<const core::divisor> divisors, const context& where) {
  function& added = code.functions.emplace_front();
  check_loaded(driver.cuKernelGetFunction(&added.handle, portable), target, where.gpu);
  const auto attribute = [&](function_attribute which) {
    int value = 0;
    check_loaded(driver.cuFuncGetAttribute(&value, which, added.handle), target, where.gpu);
    return static_cast<std::uint32_t>(value);
  };
  added.where = &where;
  added.hidden_arguments = hidden_arguments;
  added.divisors = divisors;
  if (!divisors.empty() || target.description.tiles)
    added.leaves = core::leaves_of(target.description);
  added.limits = {attribute(function_attribute::max_threads),
                  attribute(function_attribute::static_shared_bytes),
                  where.gpu.properties.max_shared_bytes};
  added.passes_leaves = is_overaligned(target.description) || target.description.can_fail ||
                        target.description.cooperative || target.description.tiles;
  if (added.passes_leaves)
    for (const core::leaf* const leaf : core::leaves_of(target.description))
      added.leaf_offsets.push_back(leaf->block_offset);
  added.allowed_shared_bytes = attribute(function_attribute::max_dynamic_shared_bytes);
  added.stack_bytes = attribute(function_attribute::stack_bytes);
  return added;
}

} // namespace

[[gnu::cold]] function& load_function(kernel& target, const context& where) {
  const std::scoped_lock lock(loading);
  if (function* const loaded = find_function(target, where))
    return *loaded;

  if (!core::is_known(target.description.hidden_arguments))
    fail(error_kind::bad_binary, "cannot load '", target.description.name, "' from ",
         target.owner.manifest.source,
         ": it takes a hidden argument that this libkiln does not know; use the newer Kiln that "
         "built it");

  const relaxed_capture relaxed;
  const auto require = [&](status code) { check_loaded(code, target, where.gpu); };
  module& owner = target.owner;
  if (!owner.backend_state)
    owner.backend_state =
        new library{std::vector<CUlib_st*>(1 + owner.manifest.later_parts.size())};
  library& code = *static_cast<library*>(owner.backend_state);
  const std::uint32_t part = target.description.part;
  CUlib_st* handle = target.links ? load_linked(target, where) : code.parts[part];
  if (!handle) {
    const void* image = part == 0 ? owner.record.fat_binary
                                  : owner.record.addresses[owner.manifest.later_parts[part - 1]];
    require(driver.cuLibraryLoadData(&handle, image, nullptr, nullptr, 0, nullptr, nullptr, 0));
    code.parts[part] = handle;
  }

  CUkern_st* portable = nullptr;
  require(driver.cuLibraryGetKernel(&portable, handle, target.description.symbol.c_str()));
  bind_variables(where, owner, handle, owner);
  reserve_stack(target.description);
  function& loaded =
      add_function(code, portable, target, target.description.hidden_arguments, {}, where);
  for (const core::variant& variant : target.description.variants)
    if (launch_settings::get().variants != variant_policy::off &&
        driver.cuLibraryGetKernel(&portable, handle, variant.symbol.c_str()) == status::success)
      loaded.variants.push_back(
          {&variant,
           core::variant_check(target.description, variant, where.gpu.properties.multiprocessors),
           &add_function(code, portable, target, variant.hidden_arguments, variant.divisors,
                         where)});
  for (const loaded_variant& each : loaded.variants)
    if (each.description->prefers_cache)
      set_carveout(*each.code, 0);
  if (launch_settings::get().tunes &&
      (!loaded.variants.empty() || target.description.ignores_block))
    loaded.tuning = &code.tuners.emplace_front(loaded, target.description);
  loaded.next = static_cast<function*>(target.backend_state.load());
  target.backend_state.store(&loaded, std::memory_order_release);
  return loaded;
}

void unload(context_table& contexts, module& code) noexcept {
  const std::unique_ptr<library> loaded(static_cast<library*>(code.backend_state));
  if ((!loaded && code.manifest.links.exports.empty()) || is_exiting())
    return;
  contexts.drain();
  release_variables(code);
  unload_linked(code);
  if (loaded)
    for (CUlib_st* const part : loaded->parts)
      if (part)
        driver.cuLibraryUnload(part);
}

} // namespace kiln::runtime::cuda
