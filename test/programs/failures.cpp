// Each way in which a kernel can fail reaches the host, with its line, block and thread.
//
// RUN: %kiln -O2 -D_GLIBCXX_ASSERTIONS -fplugin-arg-kiln-checked %s %link -o %t && %run %t
// RUN: %kiln -O0 -g -D_GLIBCXX_ASSERTIONS -fplugin-arg-kiln-checked %s %link -o %t.O0 && %run %t.O0
#include <kiln/kiln.hpp>

#include "check.hpp"

#include <array>
#include <cassert>
#include <optional>
#include <sstream>
#include <stdexcept>
#include <string>
#include <string_view>
#include <variant>

namespace app {

struct bad_cell : std::runtime_error {
  using runtime_error::runtime_error;
};
struct code {
  int value;
};

[[noreturn]] void give_up(const std::string& why) { throw std::logic_error(why); }

constexpr int require_line = __LINE__ + 3;
[[gnu::noinline]] void require(bool holds, const char* message) {
  if (!holds)
    throw std::invalid_argument(message);
}

struct shape {
  [[gnu::noinline]] explicit shape(bool too_early) {
    if (too_early)
      ask(*this);
  }
  [[gnu::noinline]] static int ask(shape& self) { return self.sides(0); }
  virtual int sides(int n) = 0;
};
constexpr int square_line = __LINE__ + 4;
struct square : shape {
  using shape::shape;
  int sides(int n) override {
    assert(n < 4);
    return 4;
  }
};

constexpr int recursion_line = __LINE__ + 2;
int descend(int n) {
  assert(n != 2);
  return n == 0 ? 0 : descend(n - 1) * 3 + descend(n / 2);
}

} // namespace app

// A case's label is its line, so that each report can be checked against the source.
constexpr int first_case = __LINE__ + 12;

[[kiln::kernel]] void fragile(int line, int seven, kiln::view<int> out, kiln::view<int, 2> table) {
  const kiln::index_t i = kiln::grid();
  out(i) = -1;
  if (i != 70) {
    out(i) = 1;
    return;
  }
  std::array<int, 3> three = {seven, 2, 3};
  // clang-format off
  switch (line) {
  case __LINE__: assert(seven % 2 == 0); break;
  case __LINE__: throw std::runtime_error("100% wrong");
  case __LINE__: throw app::bad_cell("no cell");
  case __LINE__: throw app::code{seven};
  case __LINE__: throw "plain text";
  case __LINE__: throw std::range_error("cell " + std::to_string(seven) + " is empty");
  case __LINE__: { std::ostringstream text; text << "row "; for (int k = 0; k < seven; ++k) text << k; throw std::domain_error(text.str()); }
  case __LINE__: app::give_up("hopeless");
  case __LINE__: out(0) = three.at(seven); break;
  case __LINE__: out(0) = three[seven]; break;
  case __LINE__: out(0) = std::string_view("abc", 3).substr(seven).size(); break;
  case __LINE__: out(0) = (seven > 9 ? std::optional(1) : std::nullopt).value(); break;
  case __LINE__: out(0) = std::get<int>(std::variant<int, float>(1.F * seven)); break;
  case __LINE__: std::abort();
  case __LINE__: std::terminate();
  case __LINE__: __builtin_trap();
  case __LINE__: out(out.size()) = 0; break;
  case __LINE__: table(1, -seven) = 0; break;
  case __LINE__: out(0) = table.slice(seven, kiln::all)(0); break;
  case 1: app::require(seven < 0, seven == 7 ? "seven" : "other"); break;
  case 2: { app::square s(false); out(0) = app::shape::ask(s) + static_cast<app::shape*>(&s)->sides(seven); break; }
  case 3: { app::square s(seven > 0); break; }
  case 4: out(0) = app::descend(seven); break;
  default: break;
  }
  // clang-format on
  out(i) = 1;
}

namespace {

constexpr int threads = 128;

void expect_failure(int which, int line, const char* cause) {
  auto out = kiln::zeros<int>(threads);
  auto table = kiln::zeros<int>(2, 5);
  kiln::launch(fragile, {.grid = 2, .block = threads / 2}, which, 7, out, table);
  const std::string site = "failures.cpp:" + std::to_string(line) + " in block";
  CHECK_THROWS(kiln::synchronize(), "kernel 'fragile' failed", site.c_str(),
               "block (1, 0, 0), thread (6, 0, 0): ", cause);

  // What the thread wrote before stays, it wrote nothing after, and the others went on.
  std::vector<int> expected(threads, 1);
  expected[70] = -1;
  CHECK_EQ(kiln::to_host(out), expected);
}

} // namespace

int main() {
  int line = first_case;
  for (const char* cause : {
           "assertion 'seven % 2 == 0' failed",
           "threw std::runtime_error: 100% wrong",
           "threw app::bad_cell: no cell",
           "threw app::code",
           "threw char const*: plain text",
           "threw std::range_error: cell ... is empty",
           "threw std::domain_error: row ...",
           "threw std::logic_error: hopeless",
           "threw std::out_of_range: array::at: __n (which is 7) >= _Nm (which is 3)",
           "assertion '__n < this->size()' failed in ",
           "substr: __pos (which is 7) > __size (which is 3)",
           "threw std::bad_optional_access",
           "threw std::bad_variant_access",
           "abort was called",
           "std::terminate was called",
           "__builtin_trap was reached",
           "index 128 is out of range for an extent of 128",
           "index -7 is out of range for an extent of 5",
           "index 7 is out of range for an extent of 2",
       }) {
    expect_failure(line, line, cause);
    ++line;
  }
  expect_failure(1, app::require_line, "threw std::invalid_argument: seven");
  expect_failure(2, app::square_line, "assertion 'n < 4' failed");
  expect_failure(3, app::square_line - 7, "a pure virtual function was called");
  expect_failure(4, app::recursion_line, "assertion 'n != 2' failed");

  auto out = kiln::zeros<int>(threads);
  kiln::launch(fragile, kiln::over(threads), 0, 7, out, kiln::zeros<int>(1, 1));
  CHECK_EQ(kiln::to_host(out), std::vector<int>(threads, 1));
}
