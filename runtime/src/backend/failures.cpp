#include "src/backend/failures.hpp"

#include "src/backend/backend.hpp"
#include "src/backend/failure_slots.hpp"
#include "src/backend/process.hpp"
#include "src/support/fail.hpp"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <utility>
#include <vector>

namespace kiln::runtime {
namespace {

using detail::failure_report;

std::string cause_in(const failure_report& report) {
  std::string cause;
  std::size_t used = 0;
  const auto number = [&] { return report.numbers[used++ % std::size(report.numbers)]; };
  for (std::string_view rest = report.format; !rest.empty();) {
    const auto take = [&](std::string_view directive) {
      const bool found = rest.starts_with(directive);
      rest.remove_prefix(found ? directive.size() : 0);
      return found;
    };
    if (take("%s")) {
      cause += report.text;
    } else if (take("%zd")) {
      cause += text(number());
    } else if (take("%zu")) {
      cause += text(static_cast<std::uint64_t>(number()));
    } else {
      cause += rest.front();
      rest.remove_prefix(rest.starts_with("%%") ? 2 : 1);
    }
  }
  return cause;
}

std::string message_for(const failure_report& report) {
  return concat(
      "kernel '", shown_name(report.kernel), "' failed", report.site[0] ? " at " : "", report.site,
      " in block ", dims{report.block[0], report.block[1], report.block[2]}, ", thread ",
      dims{report.thread[0], report.thread[1], report.thread[2]}, ": ", cause_in(report),
      report.must_trap
          ? "; its other threads could have waited for ever, so it was stopped with a trap, "
            "and this process cannot use the GPU any more"
          : "");
}

/// Not the null stream, nor CUDA's names for the legacy and the per-thread one.
bool is_explicit(CUstream_st* stream) { return reinterpret_cast<std::uintptr_t>(stream) > 2; }

struct failure {
  std::string message;
  thread_id launcher;
  awaited stream;              ///< none for a graph, which may run on any
  std::vector<thread_id> told; ///< other threads that have heard of it
  bool is_announced = false;

  bool is_on(awaited waited) const { return !waited || !stream || stream == waited; }
};

class board {
public:
  /// Never destroyed: static destructors may launch and wait.
  static board& instance() {
    static auto* const only = new board;
    return *only;
  }

  static bool may_hold_failures() {
    for (const failure_slot* slot = first_failure_slot(); slot; slot = slot->next)
      if (slot->holds_report())
        return true;
    // Last, because another thread sets it before it vacates a slot.
    return has_pending;
  }

  void post(const std::string& message, thread_id launcher, awaited stream) {
    const std::scoped_lock lock(mutex_);
    add(message, launcher, stream);
  }

  std::string announce(thread_id self) {
    const std::scoped_lock lock(mutex_);
    collect();
    std::string messages;
    for (failure& each : pending_)
      if ((each.launcher == self || each.launcher == anyone) &&
          !std::exchange(each.is_announced, true))
        messages += concat(messages.empty() ? "" : "\n", each.message);
    return messages;
  }

  /// Empty if nothing is due.
  std::string take(awaited waited, thread_id self) {
    const std::scoped_lock lock(mutex_);
    collect();
    // A stream may have waited for another, so what else this thread launched counts too.
    std::string messages = take_if(self, waited, [&](const failure& each) {
      return each.is_on(waited) && (each.launcher == self || includes_others(waited, each));
    });
    if (messages.empty())
      messages = take_if(self, waited, [&](const failure& each) {
        return each.launcher == self ||
               (waited == awaited(nullptr) && includes_others(waited, each));
      });
    has_pending = !pending_.empty();
    return messages;
  }

  void forget(thread_id ended) {
    const std::scoped_lock lock(mutex_);
    for (failure_slot* slot = first_failure_slot(); slot; slot = slot->next)
      if (slot->launcher == ended)
        slot->launcher = anyone;
    std::erase_if(pending_, [&](const failure& each) {
      return each.launcher == ended && !each.told.empty();
    });
    for (failure& each : pending_)
      if (each.launcher == ended)
        each.launcher = anyone;
  }

private:
  board() {
    std::atexit([] {
      if (is_forked())
        return;
      if (const std::string lost = instance().take(std::nullopt, anyone); !lost.empty())
        std::fprintf(stderr, "kiln: no wait reported this: %s\n", lost.c_str());
    });
  }

  /// On the CPU back end all streams look alike, so a wait for one is taken to be for one's own.
  static bool includes_others(awaited waited, const failure& other) {
    const backend* const running = running_backend();
    return !waited || other.launcher == anyone || (running && running->kind() != backend_kind::cpu);
  }

  /// Of several on one stream, the first is the one to fix.
  void add(const std::string& message, thread_id launcher, awaited stream) {
    has_pending = true;
    const auto same = std::ranges::find_if(pending_, [&](const failure& each) {
      return each.launcher == launcher && each.stream == stream;
    });
    if (same == pending_.end())
      pending_.push_back({message, launcher, stream, {}});
    else if (!same->told.empty())
      *same = {message, launcher, stream, {}};
  }

  void collect() {
    for (const failure_slot* slot = first_failure_slot(); slot; slot = slot->next) {
      if (!slot->holds_report())
        continue;
      const bool knows_stream = slot->purpose.serves == slot_purpose::use::one_stream;
      add(message_for(*slot->report), slot->launcher,
          knows_stream ? awaited(slot->stream.load()) : std::nullopt);
      std::atomic_ref(slot->report->state).store(failure_report::vacant);
    }
  }

  std::string take_if(thread_id self, awaited waited, auto is_due) {
    std::string messages;
    for (auto each = pending_.begin(); each != pending_.end();) {
      if (!is_due(*each) || std::ranges::count(each->told, self) != 0) {
        ++each;
        continue;
      }
      messages += concat(messages.empty() ? "" : "\n", each->message);
      // Threads that share a stream of their own work together.
      if (each->launcher == self || each->launcher == anyone ||
          (waited && is_explicit(*waited) && waited == each->stream))
        each = pending_.erase(each);
      else
        (each++)->told.push_back(self);
    }
    return messages;
  }

  static constinit inline std::atomic<bool> has_pending = false;
  static constinit inline std::mutex mutex_;
  std::vector<failure> pending_;
};

constinit thread_local thread_id this_thread = anyone;

/// Hands a thread's slots and failures to whoever waits next.
struct thread_end {
  ~thread_end() {
    if (!is_forked())
      board::instance().forget(this_thread);
  }
};

} // namespace

thread_id this_launcher() {
  if (this_thread == anyone) [[unlikely]] {
    static constinit std::atomic<thread_id> last = anyone;
    this_thread = ++last;
    board::instance();
    thread_local const thread_end hook;
  }
  return this_thread;
}

std::string_view shown_name(std::string_view kernel) {
  // That is what release 0.1.0 calls every loop.
  return kernel.starts_with("kiln::detail::parallel_for") ? "kiln::parallel_for" : kernel;
}

std::string announce_failures() {
  return board::may_hold_failures() ? board::instance().announce(this_launcher()) : "";
}

void post_failure(const std::string& message, thread_id launcher, awaited stream) {
  board::instance().post(message, launcher, stream);
}

void post_failure(failure_report& report, const std::string& kernel) {
  failure_report::copy(kernel.c_str(), report.kernel, sizeof report.kernel);
  report.must_trap = 0;
  post_failure(message_for(report), this_launcher(), nullptr);
}

void throw_failures(awaited stream) {
  // A wait in a destructor must not throw while another exception is on its way.
  if (!board::may_hold_failures() || std::uncaught_exceptions() > 0)
    return;
  if (const std::string due = board::instance().take(stream, this_launcher()); !due.empty())
    fail(error_kind::kernel_failed, due);
}

} // namespace kiln::runtime
