// Usage: PROGRAM PLAN [SKIPPED [SECONDS [dump]]]
//
// Makes the launches of a plan, after its first SKIPPED kernels, with each variant forced in turn,
// and compares all their memory with the reference's. A kernel that takes SECONDS ends the program.
// With `dump` only one kernel runs. Without SKIPPED only wrong results are printed.
// random_kernels/batches.py reads the full output:
//
//   start KERNEL LAUNCH host|device
//   ran KERNEL LAUNCH VARIANT DIGEST
//   left KERNEL LAUNCH VARIANT MEMORY               ; only with `dump`
//   wrong KERNEL LAUNCH VARIANT OFFSET GOT WANTED   ; the 16 bytes around the first wrong one
//   done KERNEL
#include "host_threads.hpp"
#include "plan.hpp"

#include <kiln/backend.hpp>
#include <kiln/copy.hpp>
#include <kiln/detail/variant_probe.hpp>
#include <kiln/launch.hpp>

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <fstream>
#include <map>
#include <ranges>
#include <span>
#include <string>

namespace harness {
namespace {

/// The general build comes first, since it may be the reference.
const std::string variants[] = {"general", "disjoint", "contiguous", "deep",   "wide", "regrouped",
                                "held",    "cached",   "merged",     "packed", "tiled"};

struct builds {
  const void* kernel = nullptr;
  reference body = nullptr;
};

builds& builds_of(long number) {
  static std::map<long, builds> all;
  return all[number];
}

/// A copy of some bytes that is aligned for any type.
class aligned_copy {
public:
  explicit aligned_copy(const bytes& source) : lines_(source.size() / sizeof(line) + 1) {
    std::ranges::copy(source, data());
  }
  unsigned char* data() { return reinterpret_cast<unsigned char*>(lines_.data()); }

private:
  struct alignas(128) line {
    unsigned char contents[128];
  };
  std::vector<line> lines_;
};

/// A launch's memory on the device, with an allocation for each piece between its cuts.
class scattered_copy {
public:
  explicit scattered_copy(const launch& planned) {
    for (std::size_t end = planned.memory.size();
         const index_t cut : std::views::reverse(planned.cuts)) {
      pieces_[cut] = kiln::to_device(bytes(&planned.memory[cut], planned.memory.data() + end));
      end = cut;
    }
  }

  const unsigned char* at(index_t offset) const {
    const auto& [cut, piece] = *std::prev(pieces_.upper_bound(offset));
    return piece.data() + (offset - cut);
  }
  void gather(unsigned char* memory) const {
    for (const auto& [cut, piece] : pieces_)
      std::ranges::copy(kiln::to_host(piece), memory + cut);
  }

private:
  std::map<index_t, kiln::device_array<unsigned char>> pieces_;
};

/// A launch's arguments, for its memory at `base` or else in `pieces`.
struct placed_arguments {
  placed_arguments(const launch& planned, const unsigned char* base,
                   const scattered_copy* pieces = nullptr) {
    for (const argument& each : planned.arguments) {
      void* const object = objects.emplace_back(each.object).data();
      if (each.is_address) {
        index_t& offset = *static_cast<index_t*>(object);
        offset = reinterpret_cast<index_t>(pieces ? pieces->at(offset) : base + offset);
      }
      addresses.push_back(object);
      sizes.push_back(each.object.size());
    }
  }

  std::vector<aligned_copy> objects;
  std::vector<void*> addresses;
  std::vector<std::size_t> sizes;
};

bytes run_reference(const planned_kernel& kernel, const launch& planned) {
  aligned_copy memory(planned.memory);
  const placed_arguments arguments(planned, memory.data());
  run_on_host(builds_of(kernel.number).body, arguments.addresses.data(), planned.grid,
              planned.block, kernel.waits);
  return {memory.data(), memory.data() + planned.memory.size()};
}

bool is_nan(const unsigned char* place, const computed_reals& format) {
  std::uint64_t value = 0;
  std::memcpy(&value, place, format.size);
  const std::uint64_t magnitude = ~std::uint64_t{0} >> (65 - 8 * format.size);
  return (value & magnitude) > (magnitude >> format.fraction_bits << format.fraction_bits);
}

/// Where arithmetic has left a NaN in both, gives `got` the bits of `wanted`.
void excuse_nans(const launch& planned, bytes& got, const bytes& wanted) {
  for (const computed_reals& reals : planned.reals)
    for (index_t k = 0, at = reals.offset; k < reals.count; ++k, at += reals.step)
      if (is_nan(&got[at], reals) && is_nan(&wanted[at], reals))
        std::memcpy(&got[at], &wanted[at], reals.size);
}

/// A space, and then two digits for each byte.
std::string hex(std::span<const unsigned char> memory) {
  std::string text = " ";
  for (const unsigned char byte : memory)
    for (const int digit : {byte >> 4, byte & 15})
      text += "0123456789abcdef"[digit];
  return text;
}

/// The aligned 16 bytes around `offset`, which hold the whole of any number there.
std::string around(const bytes& memory, std::size_t offset) {
  return hex(std::span(memory).subspan(offset - offset % 16, 16));
}

/// Its results are not compared. The emulator stops if a variant takes the arrays to be apart.
bool is_racy(const launch& planned) {
  return std::ranges::equal(planned.allocations, std::string_view("overlapping"));
}

/// What one variant left in a launch's memory.
struct result {
  std::string variant;
  bytes memory;
};

class runner {
public:
  runner(bool shows_progress, bool dumps) : shows_progress_(shows_progress), dumps_(dumps) {}

  void run(const planned_kernel& kernel) {
    for (std::size_t position = 0; position < kernel.launches.size(); ++position)
      check(kernel, position);
    if (shows_progress_)
      std::printf("done %ld\n", kernel.number);
  }

  /// Whether all was right, and every variant that was asked for has run.
  bool conclude() const {
    bool passed = all_right_;
    for (const auto& [variant, count] : launches_) {
      std::printf("%ld launches ran %s\n", count, variant.c_str());
      passed &= count != 0;
    }
    return passed;
  }

private:
  /// Each variant gets its own copy of the memory, so one upload and one download serve them all.
  std::vector<result> run_variants(const planned_kernel& kernel, const launch& planned) {
    const bool has_variants =
        kernel.has_variants && kiln::current_backend() == kiln::backend_kind::cuda;
    const std::size_t count = has_variants ? std::size(variants) : 1, size = planned.memory.size();
    bytes copies;
    for (std::size_t k = 0; k < count; ++k)
      copies.insert(copies.end(), planned.memory.begin(), planned.memory.end());
    if (device_.size() < std::ssize(copies))
      device_ = kiln::empty<unsigned char>(2 * copies.size());
    const kiln::view<unsigned char> memory(device_.data(), copies.size());
    kiln::copy(copies, memory);

    std::vector<std::size_t> taken;
    std::vector<scattered_copy> scattered;
    const std::string allocations(planned.allocations.begin(), planned.allocations.end());
    for (std::size_t k = 0; k < count; ++k) {
      const placed_arguments arguments(planned, device_.data() + k * size,
                                       planned.cuts.empty() ? nullptr
                                                            : &scattered.emplace_back(planned));
      kiln::detail::force_variant(variants[k].c_str());
      kiln::detail::launch_kernel(
          builds_of(kernel.number).kernel,
          kiln::detail::described_launch({planned.grid, planned.block, planned.shared_bytes}),
          arguments.addresses.data(), arguments.sizes.data(), arguments.sizes.size());
      const bool ran = !has_variants || variants[k] == kiln::detail::last_variant();
      launches_[variants[k]] += ran;
      // Only this variant is sure to rely on there being no overlap.
      if (variants[k] == "disjoint" && !allocations.empty() && !is_racy(planned))
        launches_["disjoint, on pointers in " + allocations] += ran;
      if (ran && !is_racy(planned))
        taken.push_back(k);
    }

    kiln::copy(memory, copies);
    for (std::size_t k = 0; k < scattered.size(); ++k)
      scattered[k].gather(&copies[k * size]);
    std::vector<result> results;
    for (const std::size_t k : taken)
      results.push_back({variants[k], bytes(&copies[k * size], &copies[k * size] + size)});
    return results;
  }

  void check(const planned_kernel& kernel, std::size_t position) {
    const launch& planned = kernel.launches[position];
    const auto say = [&](const std::string& event, const std::string& place,
                         const std::string& rest = "") {
      if (shows_progress_ || event == "wrong")
        std::printf("%s %ld %zu %s%s\n", event.c_str(), kernel.number, position, place.c_str(),
                    rest.c_str());
    };
    bytes wanted;
    if (!kernel.is_approximate && !is_racy(planned)) {
      say("start", "host");
      std::fflush(stdout);
      wanted = run_reference(kernel, planned);
    }
    say("start", "device");
    std::fflush(stdout);
    for (auto& [variant, got] : run_variants(kernel, planned)) {
      const std::string_view text(reinterpret_cast<const char*>(got.data()), got.size());
      say("ran", variant, " " + std::to_string(std::hash<std::string_view>{}(text)));
      if (dumps_)
        say("left", variant, hex(got));
      if (wanted.empty())
        wanted = got;
      if (got != wanted)
        excuse_nans(planned, got, wanted);
      if (got == wanted)
        continue;
      all_right_ = false;
      const std::size_t offset = std::ranges::mismatch(got, wanted).in1 - got.begin();
      say("wrong", variant,
          " " + std::to_string(offset) + around(got, offset) + around(wanted, offset));
    }
  }

  kiln::device_array<unsigned char> device_ = kiln::empty<unsigned char>(1 << 20);
  std::map<std::string, long> launches_;
  bool shows_progress_;
  bool dumps_;
  bool all_right_ = true;
};

} // namespace

bool add_kernel(long number, const void* address) { return builds_of(number).kernel = address; }
bool add_reference(long number, reference body) { return builds_of(number).body = body; }

} // namespace harness

int main(int count, char** words) {
  std::ifstream file(count > 1 ? words[1] : "", std::ios::binary);
  std::vector<harness::planned_kernel> plan;
  harness::read(file, plan);
  if (!file) {
    std::fprintf(stderr, "%s: the first argument must be a plan from scripts/campaign\n", words[0]);
    return 2;
  }
  const bool dumps = count > 4;
  const std::size_t first = count > 2 ? std::stoul(words[2]) : 0;
  const std::size_t end = dumps ? std::min(first + 1, plan.size()) : plan.size();
  harness::runner runner(/*shows_progress=*/count > 2, dumps);
  for (std::size_t k = first; k < end; ++k) {
    alarm(count > 3 ? std::stoul(words[3]) : 0);
    runner.run(plan[k]);
  }
  return runner.conclude() ? 0 : 1;
}
