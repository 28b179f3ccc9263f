// A lambda that captures `this`, or by reference, gets a copy of what it reads.
// RUN: %kiln -O2 -Wall -Wextra -Werror %s %link -o %t && %run %t
// RUN: %kiln -O0 -g %s %link -o %t.debug && %run %t.debug
#include "check.hpp"

#include <kiln/kiln.hpp>

#include <array>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <variant>
#include <vector>

using kiln::index_t;
using floats = std::vector<float>;

struct settings {
  std::string name = "unread";
  float gain = 2;
  std::array<float, 3> weights = {1, 10, 100};
  unsigned mode : 3 = 5;
};

struct base {
  virtual ~base() = default;
  float offset = 0.25f;
};

class body : public base {
public:
  explicit body(const settings& shared) : shared(shared) {}

  void step() {
    kiln::parallel_for(position.size(), [this](index_t i) { position(i) += dt * speed[i]; });
  }
  void through_members() {
    kiln::parallel_for(position.size(), [&](index_t i) { position(i) = weighted(i) + offset; });
  }
  void through_arrays() {
    kiln::parallel_for(
        2, [this](index_t i) { position(i) = buffers[i](0) + static_cast<float>(speed.size()); });
  }

  std::map<int, std::string> unread;
  std::mutex lock;
  float dt = 0.5f;
  const settings& shared;
  kiln::device_array<float> position = kiln::zeros<float>(3);
  kiln::device_array<float> speed = kiln::to_device({2.f, 4.f, 6.f});
  kiln::device_array<float> buffers[2] = {kiln::to_device({10.f}), kiln::to_device({20.f})};

private:
  float weighted(index_t i) const {
    return shared.gain * shared.weights[i] + static_cast<float>(shared.mode);
  }
};

static void members() {
  const settings shared;
  body one(shared);
  one.step();
  one.dt = 1; // the first launch has taken its copy
  one.step();
  CHECK_EQ(kiln::to_host(one.position), floats{3, 6, 9});
  one.speed = kiln::zeros<float>(3);
  one.step();
  CHECK_EQ(kiln::to_host(one.position), floats{3, 6, 9});
  one.through_members();
  CHECK_EQ(kiln::to_host(one.position), floats{7.25, 25.25, 205.25});
  one.through_arrays();
  CHECK_EQ(kiln::to_host(one.position), floats{13, 23, 205.25});
}

static int depth(const int& start, int levels) {
  return levels ? 1 + depth(start, levels - 1) : start;
}

static void locals() {
  auto grid = kiln::zeros<int>(2, 3);
  const int table[3] = {1, 2, 3};
  int factor = 10;
  const std::optional<int> extra = 100;
  const auto cell = [&](index_t i, index_t j) { return static_cast<int>(i) * factor + table[j]; };
  kiln::parallel_for(2, 3,
                     [&](index_t i, index_t j) { grid(i, j) = cell(i, j) + extra.value_or(0); });
  CHECK_EQ(kiln::to_host(grid), std::vector{101, 102, 103, 111, 112, 113});

  int other = 7;
  kiln::parallel_for(2, [&](index_t i) {
    const int& chosen = i ? factor : other;
    grid.slice(0, kiln::all)(i) = std::max(chosen, table[0]) + depth(factor, static_cast<int>(i));
  });
  CHECK_EQ(kiln::read_element(grid, 0, 0), 17);
  CHECK_EQ(kiln::read_element(grid, 0, 1), 21);
}

struct mixed {
  short first[2] = {1, 2};
  double middle = 3;
  int last = 5;
};
struct plain {
  int first = 1;
  double middle = 3;
  int last = 5;
};

/// Each of these leaves the member at which its pointer starts.
template <class Object>
static void reads_anywhere() {
  const Object object = {}, other = {.last = 6};
  int Object::* member = &Object::last;
  std::size_t length = offsetof(Object, last) + 1;
  const std::variant<int, float> either = 7;
  auto out = kiln::zeros<int>(1);
  const auto result = [&](auto read) {
    kiln::parallel_for(1, [&](index_t) { out(0) = read(); });
    return kiln::read_element(out, 0);
  };
  const auto bytes = [](const Object& each) {
    return reinterpret_cast<const unsigned char*>(&each);
  };
  CHECK_EQ(result([&] { return object.*member; }), 5);
  CHECK_EQ(result([&] { return bytes(object)[length - 1]; }), 5);
  CHECK_EQ(result([&] {
             int last = 0;
             for (const unsigned char* each = bytes(other); each != bytes(other) + length; ++each)
               last = *each;
             return last;
           }),
           6);
  CHECK_EQ(result([&] {
             Object copy = {.last = 0};
             __builtin_memcpy(&copy, &other, length);
             return copy.last;
           }),
           6);
  CHECK_EQ(result([&] { return std::get<int>(either); }), 7);
}

static void numbers_beside_strings() {
  const struct {
    std::string name;
    float mass;
  } species[] = {{"neon", 20}, {"argon", 40}};
  auto out = kiln::zeros<float>(2);
  kiln::parallel_for(2, [&](index_t i) { out(i) = species[i].mass; });
  CHECK_EQ(kiln::to_host(out), std::vector{20.f, 40.f});
}

template <class Body>
[[kiln::kernel]] void apply(Body body) {
  body(kiln::grid());
}

static void operations() {
  const auto x = kiln::to_device({5, 6, 7});
  const int modulus = 11;
  int limit = modulus;
  CHECK_EQ(kiln::reduce(x, 0, [&](int a, int b) { return (a + b) % limit; }), 7);

  auto y = kiln::zeros<int>(3);
  const auto copy = [&](index_t i) { y(i) = x(i) + limit; };
  kiln::launch(apply<decltype(copy)>, {.grid = 1, .block = 3}, copy);
  CHECK_EQ(kiln::to_host(y), std::vector{16, 17, 18});
}

int main() {
  members();
  locals();
  reads_anywhere<mixed>();
  reads_anywhere<plain>();
  numbers_beside_strings();
  operations();
}
