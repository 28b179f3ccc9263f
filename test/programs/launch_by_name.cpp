// The same launches, chosen by the plugin and by the dispatcher, and from a file that GCC compiled.
//
// RUN: %kiln -Wall -Wextra -Werror -c %S/Inputs/overloads.cpp -o %t.o
// RUN: %kiln -Wall -Wextra -Werror %s %t.o %link -o %t.clang && %run %t.clang
// RUN: %gxx -Wall -Wextra -Werror %s %t.o %link -o %t.gcc && %run %t.gcc
#include "Inputs/overloads.hpp"
#include "check.hpp"

#include <kiln/kiln.hpp>

#include <string>
#include <utility>

using namespace std::chrono_literals;
using doubles = std::vector<double>;
using kiln::overload_mode;

static long allocations = 0;
void* operator new(std::size_t size) {
  __atomic_fetch_add(&allocations, 1, __ATOMIC_RELAXED);
  return std::malloc(size);
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t /*size*/) noexcept { std::free(memory); }

/// What `pick` reports, if both kinds of launch agree on it.
template <class Value>
static doubles picked(Value&& value) {
  doubles early(2);
  doubles late(2);
  kiln::launch<"pick">({}, kiln::out(early), value);
  kiln::launch("pick", {}, kiln::out(late), value);
  return early == late ? late : doubles();
}

static void ranks_arguments() {
  CHECK_EQ(picked(short{5}), doubles{1, 5});
  CHECK_EQ(picked(1.5f), doubles{2, 1.5});
  CHECK_EQ(picked(7), doubles{1, 7});
  CHECK_EQ(picked(std::complex<float>(1, 2)), doubles{3, 2});
  CHECK_EQ(picked(12ms), doubles{4, 12});
  CHECK_EQ(picked(std::tuple(1, 0.5f)), doubles{5, 1.5});
  CHECK_EQ(picked(std::pair(2L, std::optional<double>())), doubles{5, 102});
  CHECK_EQ(picked(std::tuple(3, std::nullopt)), doubles{5, 103});
  CHECK_EQ(picked(std::array<short, 3>{1, 2, 3}), doubles{6, 3});

  auto weights = kiln::to_device({1.f, 2.f, 3.f, 4.f});
  CHECK_EQ(picked(settings{weights, {1.5f, 0}}), doubles{7, 3});
  CHECK_EQ(picked(kiln::to_device({particle{1, 2}, particle{3, 4}})), doubles{8, 4});
  CHECK_EQ(picked(weights), doubles{9, 4});
  CHECK_EQ(picked(std::span(weights.data(), 3)), doubles{9, 3});
  CHECK_EQ(picked(kiln::any_view(weights)), doubles{9, 4});
  CHECK_EQ(picked(kiln::any_view(kiln::type_of<float>(), weights.data(), {2, 2}, {4, 8})),
           doubles{10, 2});
  const std::vector<float> host = {8, 9};
  CHECK_EQ(picked(kiln::in(host)), doubles{9, 9});
}

static void follows_added_rules() {
  CHECK_EQ(picked(2s), doubles{4, 2000});
#if KILN_DETAIL_HAS_PLUGIN
  // Safe to `int` by the rule, and so also to `double` and beyond by the closure.
  CHECK_THROWS(kiln::launch("pick", {}, results(), color::blue), "is ambiguous");
  doubles out(2);
  kiln::launch<"outer::narrow">({}, kiln::out(out), color::blue, particle{1, 0}, 0);
  CHECK_EQ(out, doubles{0, 7});
#else
  CHECK_THROWS(kiln::launch("pick", {}, results(), color::blue), "cannot describe 'color'",
               "-fplugin");
#endif
}

static void takes_run_time_types() {
  kiln::any_array x = kiln::to_device({1.0, 2.0});
  kiln::any_array y = kiln::zeros(kiln::type::parse("float64"), {2});
  kiln::launch(std::string("axpy"), kiln::over(2), 2.f, x, y);
  kiln::launch<"axpy">(kiln::over(2), 1, x.as<double>(), y.as<double>());
  kiln::launch(axpy<double>, kiln::over(2), 1, x, y);

  const double a = 6;
  const kiln::any_view views[] = {x, y};
  const kiln::any_argument arguments[] = {{kiln::type_of<double>(), &a}, views[0], views[1]};
  kiln::launch_any("::axpy", kiln::over(2), arguments, 3);
  CHECK_EQ(kiln::to_host(y.as<double>()), doubles{10, 20});

  CHECK_THROWS(kiln::launch("axpy", {}, 1.0, x, std::as_const(y)),
               "argument 3: const float64[::1] does not convert to float64[:]");
  CHECK_THROWS(kiln::launch(axpy<float>, {}, 1, x, y), "the element types differ");
  CHECK_THROWS(kiln::launch("axpy", {}, 1.0, x, kiln::any_view()), "no overload of 'axpy'");
}

static void fills_in_defaults() {
  doubles out(2);
  kiln::launch("outer::narrow", {}, kiln::out(out), 2);
  CHECK_EQ(out, doubles{1, 8});
  kiln::launch<"outer::narrow">({}, kiln::out(out), 2, particle{10, 1});
  CHECK_EQ(out, doubles{2, 21});
  CHECK_THROWS(kiln::launch("outer::narrow", {}, results()), "takes 2 to 4 arguments, not 1");
}

static void refuses() {
  doubles out = {-1, -1};
  CHECK_THROWS(kiln::launch<"outer::narrow">({}, kiln::out(out), 300),
               "cannot launch 'outer::narrow': argument 2 ('value'): 300 is out of range for int8");
  CHECK_THROWS(kiln::launch("outer::narrow", {}, kiln::out(out), 0.5), "not a whole number");
  CHECK_EQ(out, doubles{-1, -1});

  CHECK_THROWS(kiln::launch({"outer::narrow", overload_mode::no_unsafe}, {}, results(), 1),
               "unsafe conversions are not allowed");
  CHECK_THROWS(kiln::launch({"pick", overload_mode::exact_only}, {}, results(), 1.f),
               "only exact matches are allowed");
  CHECK_THROWS(kiln::launch("narrow", {}), "no candidates", "did you mean 'outer::narrow'?");

  // An earlier call that picks one of the two changes nothing.
  for (int round = 0; round < 2; ++round) {
    CHECK_THROWS(kiln::launch("tie", {}, 1.0, 1.0),
                 "the call of 'tie' with (float64, float64) is ambiguous; candidates:\n"
                 "  tie(float32, float64): 1 unsafe, 0 safe, 0 promoting (tied)\n"
                 "  tie(float64, float32): 1 unsafe, 0 safe, 0 promoting (tied)");
    kiln::launch<"tie", overload_mode::exact_only>({}, 1.f, 1.0);
  }
}

#if KILN_DETAIL_HAS_PLUGIN
[[kiln::kernel]] static void own(results out) { out(0) = 1; }

static void prefers_the_files_own_kernels() {
  auto out = kiln::zeros<double>(2);
  kiln::launch("own", {}, out);
  CHECK_EQ(kiln::to_host(out)[0], 1);
  launch_other_own(out);
  CHECK_EQ(kiln::to_host(out)[0], 2);
  kiln::launch<"own">({}, out);
  CHECK_EQ(kiln::to_host(out)[0], 1);
}
#endif

static void allocates_nothing_when_warm() {
  auto out = kiln::zeros<double>(2);
  const kiln::any_view any = out;
  const auto launch_all = [&] {
    kiln::launch("pick", {}, any, 1.f);
    kiln::launch<"pick">({}, out, 1);
    kiln::launch("outer::narrow", {}, out, 1);
  };
  launch_all();
  const long before = allocations;
  launch_all();
  CHECK_EQ(allocations, before);
}

int main() {
  ranks_arguments();
  follows_added_rules();
  takes_run_time_types();
  fills_in_defaults();
  refuses();
#if KILN_DETAIL_HAS_PLUGIN
  prefers_the_files_own_kernels();
#endif
  allocates_nothing_when_warm();
}
