#include "src/cuda/launch.hpp"

#include "src/cuda/clusters.hpp"
#include "src/cuda/loading.hpp"
#include "src/cuda/reachability.hpp"
#include "src/cuda/submit.hpp"
#include "src/cuda/tiles.hpp"
#include "src/cuda/tuner.hpp"
#include "src/cuda/variants.hpp"
#include "src/launch/profiler_range.hpp"
#include "src/link/plan.hpp"
#include "src/support/fail.hpp"

namespace kiln::runtime::cuda {
namespace {

status submit_first_choice(const function& general, const asked_launch& asked, bool is_short) {
  variant_judge judge(general, asked.description, asked.block, asked.stream, is_short);
  if (launch_settings::get().logs) [[unlikely]]
    log_launch(asked.description, asked.shape,
               explain_first_choice(general, asked.description, judge, asked.shape));
  const auto choose = [&] { return judge.first_choice(asked.shape); };
  const loaded_variant* const variant =
      general.variants.empty() ? nullptr
      : is_short ? general.tuning->short_launches.find_or(asked.shape, asked.block, choose)
                 : choose();
  if (probe.forced) [[unlikely]]
    probe.taken = variant ? variant->description->name.c_str() : "general";
  return submit(general, variant, asked);
}

function& prepare(const context& where, const kernel& given, kernel& target) {
  function& loaded = function_for(target, where);
  if (const int wanted = given.carveout.load(std::memory_order_relaxed);
      wanted != loaded.carveout.load(std::memory_order_relaxed)) [[unlikely]]
    set_carveout(loaded, wanted);
  return loaded;
}

void make_room(function& loaded, const core::kernel& description, launch_shape& shape) {
  if (shape.has_clusters()) [[unlikely]]
    require_clusters(loaded, description);
  if (description.tiles) [[unlikely]]
    add_tile_memory(description, loaded.limits, shape);
  if (shape.shared_bytes > loaded.allowed_shared_bytes) [[unlikely]]
    allow_large_shared_memory(loaded);
}

} // namespace

void launch(context& where, kernel& given, const launch_request& request, void* block) {
  const profiler_range named(given.description);
  const std::shared_ptr<graph_holdings> graph = where.captures.admit_launch(request.stream);
  kernel& target = linked(given, backend_kind::cuda);
  function& loaded = prepare(where, given, target);
  const core::kernel& description = target.description;
  auto shape = resolve_shape(description, request, loaded.limits);
  if (!shape)
    return;
  make_room(loaded, description, *shape);
  if (needs_resident_limit(description, request)) [[unlikely]]
    fit_resident(description, request, resident_limit(loaded, *shape), *shape);
  check_pointers(where, given, *shape, block);
  if (graph) [[unlikely]]
    graph->keep_arrays_in(block, description.block_bytes);

  const asked_launch asked{description, *shape, request.stream, graph != nullptr, block};
  // The tuner tries other blocks, and remembers its choices by a shape without clusters.
  const bool is_tuned = loaded.tuning && !probe.forced && !shape->has_clusters();
  size_record* const size = is_tuned ? loaded.tuning->record_for(request, *shape, block) : nullptr;
  const status code = size && !size->passes_as_short()
                          ? loaded.tuning->launch(*size, request, asked)
                          : submit_first_choice(loaded, asked, /*is_short=*/size != nullptr);
  if (code != status::success) [[unlikely]]
    fail_call(code, concat("launch '", description.name, "'").c_str());
}

index_t max_resident_blocks(const context& where, kernel& given, const launch_request& request) {
  kernel& target = linked(given, backend_kind::cuda);
  function& loaded = prepare(where, given, target);
  launch_shape shape = *resolve_shape(target.description, request, loaded.limits);
  make_room(loaded, target.description, shape);
  return resident_limit(loaded, shape);
}

} // namespace kiln::runtime::cuda
