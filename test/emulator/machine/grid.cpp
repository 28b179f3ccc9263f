#include "emulator/machine/grid.hpp"

#include <algorithm>
#include <cfenv>
#include <cstring>

namespace kiln::emulator {
namespace {

/// Rounds in which threads only poll, after which the host gets a turn.
constexpr unsigned rounds_before_pause = 256;
/// A loop that waits does not look like one if it has a barrier in it.
constexpr unsigned rounds_before_next_block = 1024;
constexpr u64 workspace_bytes = 32;

/// The host program may have changed the rounding mode, or may flush subnormal numbers.
class default_floating_point {
public:
  default_floating_point() {
    std::fegetenv(&saved_);
    std::fesetenv(FE_DFL_ENV);
  }
  default_floating_point(const default_floating_point&) = delete;
  ~default_floating_point() { std::fesetenv(&saved_); }

private:
  std::fenv_t saved_;
};

} // namespace

grid::grid(const kernel& code, const launch_shape& shape, std::vector<std::byte> parameters,
           bool is_cooperative)
    : code(code), shape(shape), parameters(std::move(parameters)),
      unstarted_(shape.blocks() / shape.cluster_blocks()) {
  const auto add_shared = [&](extent place) {
    shared_variables_.push_back({place, shared_storage_bytes_ + padding});
    shared_storage_bytes_ += align_up(place.bytes + 2 * padding, padding);
  };
  for (const symbol* const each : code.shared_variables)
    add_shared(each->place);
  add_shared({code.entry.owner.dynamic_shared_start(), shape.dynamic_shared_bytes});
  std::ranges::sort(shared_variables_, {}, [](const auto& each) { return each.place.start; });
  this->parameters.resize(this->parameters.size() + padding);

  if (is_cooperative) {
    workspace = memory().allocate(memory_kind::variable, workspace_bytes);
    std::memset(memory().at_or_below(workspace)->data, 0, workspace_bytes);
  }
}

grid::~grid() { memory().free(workspace); }

void grid::start_cluster() {
  if (spare_.empty())
    spare_.emplace_back(*this);
  resident_.splice(resident_.end(), spare_, spare_.begin());
  resident_.back().start(unstarted_.take());
}

/// Clusters run one at a time, which keeps their registers in the cache. Another starts only when
/// those that have started may be waiting for it.
bool grid::run() {
  const default_floating_point environment;
  unsigned busy_rounds = 0;
  for (unsigned idle_rounds = 0; idle_rounds < rounds_before_pause;) {
    bool is_any_spinning = false;
    bool is_any_running = false;
    for (auto next = resident_.begin(); next != resident_.end();) {
      const auto current = next++;
      const progress made = current->run();
      is_any_spinning |= made == progress::spinning;
      is_any_running |= made != progress::spinning;
      if (made == progress::finished)
        spare_.splice(spare_.begin(), resident_, current);
    }
    if (unstarted_.empty() && resident_.empty()) {
      add_launch_time(code.entry.syntax.name, shape.blocks(), work);
      return true;
    }
    idle_rounds = is_any_running || !unstarted_.empty() ? 0 : idle_rounds + 1;
    const bool may_wait = is_any_spinning || ++busy_rounds == rounds_before_next_block;
    if (!unstarted_.empty() && (resident_.empty() || may_wait)) {
      start_cluster();
      busy_rounds = 0;
    }
  }
  return false;
}

region grid::find_region(u64 address, block& user) {
  const ptx::space where = space_of(address);
  const u64 window = window_of(where);
  region found;
  if (where == ptx::space::shared) {
    block* const holder = user.group.holder_of(address, user);
    const u64 origin = address & ~low_bits(shared_rank_shift);
    for (const auto& [place, offset] : shared_variables_)
      if (holder && origin + place.start <= address)
        found = {origin + place.start, place.bytes, holder->shared_memory.data() + offset};
    found.is_variable = true;
  } else if (where == ptx::space::parameter) {
    for (const extent& place : code.entry.parameters)
      if (window + place.start <= address)
        found = {window + place.start, place.bytes, parameters.data() + place.start};
  } else {
    found = recent_[address / 4096 % recent_.size()] = find_allocation(address);
  }
  return found;
}

/// Where two would fit, the last wins, which is the dynamic memory.
u64 grid::widen_shared_address(u64 low) const {
  u64 found = low;
  for (const auto& [place, offset] : shared_variables_)
    if (const u64 inside = (low - place.start) & low_bits(18); inside < place.bytes)
      found = place.start + inside;
  return found;
}

region grid::find_allocation(u64 address) {
  std::shared_ptr<allocation> near = memory().at_or_below(address);
  if (!near || space_of(near->address) != space_of(address) || !near->is_reached_by(device))
    return {};
  used_allocation& used = used_[near->address];
  if (used.memory != near) {
    used = {near};
    if (code.reads_non_coherently)
      used.history.resize(near->bytes / 16 + 2);
  }
  return {near->address, near->bytes, near->data, used.history.data(),
          near->kind == memory_kind::variable || near->kind == memory_kind::constant};
}

void grid::forget(u64 address) {
  used_.erase(address);
  recent_.fill({});
}

} // namespace kiln::emulator
