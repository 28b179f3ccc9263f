// One call of an algorithm: the checks of its arguments, its scratch memory and its launches.
#pragma once

#include <kiln/algorithm/operation.hpp>
#include <kiln/algorithm/workspace.hpp>
#include <kiln/backend.hpp>
#include <kiln/detail/algorithm/footprints.hpp>
#include <kiln/detail/algorithm/library.hpp>
#include <kiln/parallel_for.hpp>

namespace kiln::detail::algorithm {

// A *step* is one kernel of an algorithm, for one back end. Each back end drops the other's body,
// and the plugin names the kernel after the class.

template <class Step>
KILN_DETAIL_ANNOTATE("kiln.gpu_only")
void run_block(Step& step) {
  step();
}
template <class Step>
KILN_DETAIL_ANNOTATE("kiln.cpu_only")
void run_chunk(Step& step) {
  step(kiln::block_idx().x);
}

/// A step that waits for earlier blocks may have one more warp; see chain.hpp.
template <class Step>
inline constexpr int most_threads = Step::shape.threads + (requires { &Step::earlier; } ? 32 : 0);
/// Static shared memory ends at 48 KiB, so a step that needs more has it as a type.
template <class Step>
inline constexpr std::size_t dynamic_bytes = 0;
template <class Step>
  requires requires { typename Step::shared_memory; }
inline constexpr std::size_t dynamic_bytes<Step> = sizeof(typename Step::shared_memory);

template <class Step>
[[kiln::kernel, kiln::no_variants,
  kiln::launch_bounds(most_threads<Step>, Step::shape.blocks)]] void
algorithm_step_on_gpu(Step step) {
  algorithm::run_block(step);
}
template <class Step>
[[kiln::kernel, kiln::no_variants]] void algorithm_step_on_cpu(Step step) {
  algorithm::run_chunk(step);
}

struct clear_words {
  static constexpr tile_shape shape = {256, 1};
  KILN_DETAIL_INLINE void operator()() const {
    if (const index_t i = kiln::grid(); i < count)
      words[i] = 0;
  }

  std::uint64_t* words;
  index_t count;
};

/// For a kernel whose blocks count in tables of their own, and take tile after tile.
inline index_t counting_blocks(index_t n, tile_shape shape) {
  const index_t tiles = n / shape.size() + 4;
  // No block may count past 32 bits.
  const index_t enough = index_t{properties().multiprocessors} * shape.blocks + (n >> 31);
  return algorithm::at_most(tiles, enough);
}

/// An argument, and how many of its elements the call uses.
template <class Range>
struct used {
  template <class Visit>
  void visit(bool is_written, Visit with) const {
    const auto named = [&](const raw_view& memory) { with(footprint{name, memory}); };
    if (count > 0)
      for_each_footprint(range.begin(), positions{count, 1, is_written}, named);
  }

  const char* name;
  Range& range;
  index_t count;
};

class call {
public:
  call(const char* name, const workspace& where) : name_(name), where_(where) {}

  static bool is_on_gpu() { return current_backend() == backend_kind::cuda; }
  stream_ref stream() const noexcept { return where_.stream_; }
  bool is_measured() const noexcept { return where_.most_bytes_ != nullptr; }

  void need(const char* argument, index_t length, length_rule rule, index_t wanted) const {
    if (length < wanted || (rule == length_rule::exactly && length != wanted))
      algorithm::refuse_length(name_, argument, length, rule, wanted);
  }

  template <class Range>
  used<Range> reads(const char* argument, Range& range) const {
    return apart_from_scratch(used<Range>{argument, range, algorithm::length(range)});
  }

  /// Refuses a range that has fewer than `count` elements, or that overlaps itself.
  template <class Range>
  used<Range> writes(const char* argument, Range& range, index_t count) const {
    need(argument, algorithm::length(range), length_rule::at_least, count);
    const used<Range> out = {argument, range, count};
    int parts = 0;
    out.visit(true, [&](const footprint& part) {
      algorithm::check_distinct(name_, part);
      int earlier = parts++;
      out.visit(true, [&](const footprint& other) {
        if (earlier-- > 0)
          algorithm::check_apart(name_, part, other, false);
      });
    });
    return apart_from_scratch(out);
  }

  template <class Out, class... Others>
  void keep_apart(const used<Out>& out, const used<Others>&... others) const {
    (compare(out, others, false), ...);
  }
  template <class Out, class In>
  void allow_in_place(const used<Out>& out, const used<In>& in) const {
    compare(out, in, true);
  }

  template <class T>
  static constexpr index_t room_for(index_t count) noexcept {
    return algorithm::count_parts(count * index_t{sizeof(T)}, alignment) * alignment;
  }

  /// `bytes` is a sum of `room_for`. False if the call is only measured, and so must end here.
  [[nodiscard]] bool reserve(index_t bytes) {
    const index_t padded = bytes > 0 ? bytes + alignment - 1 : 0;
    if (is_measured()) {
      if (static_cast<std::size_t>(padded) > *where_.most_bytes_)
        *where_.most_bytes_ = static_cast<std::size_t>(padded);
      return false;
    }
    if (where_.has_scratch_) {
      need("scratch", where_.scratch_.size(), length_rule::at_least, padded);
      next_ = where_.scratch_.data();
      if (bytes > 0)
        next_ += -reinterpret_cast<index_t>(next_) & (alignment - 1);
    } else if (bytes > 0) {
      pooled_ = kiln::empty<std::byte>(stream(), bytes);
      next_ = pooled_.data();
    }
    return true;
  }

  /// The next part of what was reserved.
  template <class T>
  T* take(index_t count) noexcept {
    next_ += room_for<T>(count);
    return reinterpret_cast<T*>(next_ - room_for<T>(count));
  }

  /// Zeroes all that was taken from `first` on.
  template <class T>
  void clear_from(T* first) const {
    auto* const words = reinterpret_cast<std::uint64_t*>(first);
    const index_t count = reinterpret_cast<std::uint64_t*>(next_) - words;
    // The step's type depends on `T` so that only files that call this get its kernel.
    on_gpu(algorithm::count_parts(count, clear_words::shape.size()),
           std::conditional_t<true, clear_words, T>{words, count});
  }

  template <class Step>
  void on_gpu(index_t blocks, const Step& step) const {
    constexpr auto* kernel = algorithm_step_on_gpu<Step>;
    const bool is_guarded = most_threads<Step> > Step::shape.threads &&
                            algorithm::can_fail(reinterpret_cast<const void*>(kernel));
    kiln::launch(kernel,
                 {.grid = blocks,
                  .block = is_guarded ? most_threads<Step> : Step::shape.threads,
                  .shared_bytes = dynamic_bytes<Step>,
                  .stream = stream()},
                 step);
  }
  template <class Step>
  void on_cpu(index_t chunks, const Step& step) const {
    kiln::launch(algorithm_step_on_cpu<Step>, {.grid = chunks, .block = 1, .stream = stream()},
                 step);
  }

  /// Waits for what `start(flat_view<T>)` leaves on the device. A measured call gives `result`
  /// back.
  template <class T, class Start>
  T wait_for(T result, Start start) const {
    if (!is_measured())
      detail::check_wait(stream(), name_);
    device_array<T> cell = kiln::empty<T>(stream(), is_measured() ? 0 : 1);
    start(flat_view<T>(cell.data(), 1));
    const stream_ref on = stream();
    if (!is_measured())
      detail::download(erased_view<1>(cell).raw, __builtin_addressof(result), &on);
    return result;
  }

private:
  static constexpr index_t alignment = buffer_alignment;

  template <class Out, class Other>
  void compare(const used<Out>& out, const used<Other>& other, bool may_coincide) const {
    out.visit(true, [&](const footprint& written) {
      other.visit(false, [&](const footprint& each) {
        algorithm::check_apart(name_, written, each, may_coincide);
      });
    });
  }

  template <class Range>
  used<Range> apart_from_scratch(const used<Range>& argument) const {
    compare(used<const flat_view<std::byte>>{"scratch", where_.scratch_, where_.scratch_.size()},
            argument, false);
    return argument;
  }

  const char* name_;
  workspace where_;
  device_array<std::byte> pooled_;
  std::byte* next_ = nullptr;
};

} // namespace kiln::detail::algorithm
