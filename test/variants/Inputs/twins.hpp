// Runs a kernel's body twice on equal memory, with and without variants, and compares the bytes.
#pragma once

#include "check.hpp"

#include <kiln/kiln.hpp>

#include <sys/mman.h>
#include <unistd.h>

#include <cstdio>
#include <map>
#include <random>
#include <set>
#include <string>

template <auto Body, class... Parameters>
[[kiln::kernel]] void with_variants(Parameters... parameters) {
  [[clang::always_inline]] Body(parameters...);
}
template <auto Body, class... Parameters>
[[kiln::kernel, kiln::no_variants]] void general(Parameters... parameters) {
  [[clang::always_inline]] Body(parameters...);
}

/// What KILN_LOG=launch prints during `action`.
template <class Action>
std::string log_of(Action action) {
  const int file = memfd_create("log", 0);
  const int saved = dup(STDERR_FILENO);
  dup2(file, STDERR_FILENO);
  action();
  dup2(saved, STDERR_FILENO);
  std::string text(lseek(file, 0, SEEK_END), '\0');
  CHECK(pread(file, text.data(), text.size(), 0) >= 0);
  close(file);
  close(saved);
  return text;
}

class twins {
public:
  static constexpr kiln::index_t bytes = 1 << 18;

  twins() : start_(bytes) {
    for (auto& byte : start_)
      byte = static_cast<std::uint8_t>(random_());
  }

  kiln::index_t between(kiln::index_t low, kiln::index_t high) {
    return low + static_cast<kiln::index_t>(random_() % (high - low + 1));
  }
  template <class T>
  T one_of(std::initializer_list<T> choices) {
    return choices.begin()[random_() % choices.size()];
  }

  /// `arguments(memory, launch)` calls `launch` with arguments that lie in `bytes` of `memory`.
  template <auto Body, class Arguments>
  void compare(const std::string& name, const kiln::launch_config& config, Arguments arguments) {
    auto fast = kiln::to_device(start_);
    auto slow = kiln::to_device(start_);
    const std::string log = log_of([&] {
      arguments(fast.data(), [&]<class... Parameters>(Parameters... each) {
        kiln::launch(with_variants<Body, Parameters...>, config, each...);
      });
    });
    log_of([&] {
      arguments(slow.data(), [&]<class... Parameters>(Parameters... each) {
        kiln::launch(general<Body, Parameters...>, config, each...);
      });
    });
    const auto result = kiln::to_host(fast);
    if (result != kiln::to_host(slow))
      check::fail(name.c_str(), 0, log.c_str());
    changed_ += result != start_;
    for (const char* variant : {"tiled", "packed", "merged", "regrouped", "wide", "deep", "cached",
                                "held", "contiguous", "disjoint", "general"})
      if (log.find(std::string("): ") + variant) != std::string::npos)
        seen_[name].insert(variant);
  }

  /// A comparison says nothing of a variant that never ran.
  void expect(const std::string& name, std::initializer_list<const char*> variants) {
    CHECK(changed_ > 0);
    for (const char* variant : variants)
      if (!ran(name, variant))
        check::fail(name.c_str(), 0, (std::string(variant) + " never ran").c_str());
  }
  bool ran(const std::string& name, const char* variant) { return seen_[name].contains(variant); }

private:
  std::mt19937_64 random_{20261225};
  std::vector<std::uint8_t> start_;
  std::map<std::string, std::set<std::string>> seen_;
  int changed_ = 0;
};

/// `count` elements, the first of which is element `first` of `memory`.
template <class T>
kiln::view<T> vector_at(std::uint8_t* memory, kiln::index_t first, kiln::index_t count,
                        kiln::index_t stride = 1) {
  return kiln::device_view(reinterpret_cast<T*>(memory) + first, {count}, {stride});
}
template <class T>
kiln::view<T, 2> matrix_at(std::uint8_t* memory, kiln::index_t first, kiln::index_t rows,
                           kiln::index_t columns, kiln::index_t pitch) {
  return kiln::device_view(reinterpret_cast<T*>(memory) + first, {rows, columns}, {pitch, 1});
}
