// Kernels call the virtual functions of objects from `make_on_device`, and refuse any others.
// RUN: split-file %s %t.src
// RUN: %kiln -O2 -Wno-user-defined-warnings %t.src/main.cpp %t.src/other.cpp %link -o %t && %run %t
// RUN: %kiln -O0 -g -Wno-user-defined-warnings %t.src/main.cpp %t.src/other.cpp %link -o %t.debug && %run %t.debug

//--- shapes.hpp
#include <kiln/kiln.hpp>

#include <cassert>

struct shape {
  virtual ~shape() = default;
  virtual float area() const = 0;
};
struct square : shape {
  explicit square(float side = 2) : side(side) { assert(side > 0); }
  float area() const override { return side * side; }
  float side;
};
kiln::device_owner<shape> square_of_other_file();

//--- other.cpp
#include "shapes.hpp"
kiln::device_owner<shape> square_of_other_file() { return kiln::make_on_device<square>(); }

//--- main.cpp
#include "check.hpp"
#include "shapes.hpp"

#include <vector>

using kiln::index_t;

struct named {
  virtual int letter() const { return 'n'; }
};
struct counted : named, shape {
  counted(kiln::view<int> living, float size) : living(living), size(size) {
    kiln::atomic::add(living(0), 1);
  }
  ~counted() override { kiln::atomic::sub(living(0), 1); }
  float area() const override { return size; }
  kiln::view<int> living;
  float size;
};

struct copied {
  virtual float area() const { return 2; }
};

[[kiln::kernel]] void measure(const shape* one, kiln::view<float> out) { out(0) = one->area(); }

template <class Shape>
static float area_of(const Shape& one) {
  auto out = kiln::zeros<float>(1);
  kiln::launch(measure, {}, one, out);
  return kiln::read_element(out, 0);
}

static void owners() {
  auto living = kiln::zeros<int>(1);
  {
    kiln::device_owner<shape> owner = kiln::make_on_device<square>(3.f);
    CHECK_EQ(area_of(owner), 9);
    owner = kiln::make_on_device<counted>(living, 5.f);
    CHECK_EQ(area_of(owner.get()), 5);

    const auto many = kiln::make_on_device<counted[]>(40, living, 7.f);
    CHECK_EQ(kiln::read_element(living, 0), 41);
    auto out = kiln::zeros<float>(many.size());
    kiln::parallel_for(many.size(), [&](index_t i) {
      const shape& each = many[i];
      out(i) = each.area() + owner->area();
    });
    CHECK_EQ(kiln::to_host(out), std::vector<float>(40, 12));
    CHECK_EQ(kiln::make_on_device<square[]>(0).size(), 0);
  }
  CHECK_EQ(kiln::read_element(living, 0), 0);
  CHECK_THROWS(kiln::make_on_device<square>(-1.f), "side > 0");
}

static void foreign_objects() {
  CHECK_THROWS(area_of(square_of_other_file()), "main.cpp:", "did not construct", "WHOLE_PROGRAM");

  const auto from_host = kiln::to_device(std::vector<copied>(4));
  auto out = kiln::zeros<float>(4);
  kiln::parallel_for(4, [&](index_t i) { out(i) = from_host(i).area(); });
  CHECK_THROWS(kiln::synchronize(), "use kiln::make_on_device");
  CHECK_EQ(area_of(kiln::make_on_device<square>()), 4);
}

/// A table that a program keeps by hand is no virtual table.
struct by_hand {
  float (*const* functions)(const by_hand*);
  float call() const { return functions[1](this); }
};

static void own_tables() {
  auto out = kiln::zeros<float>(2);
  kiln::parallel_for(2, [&](index_t i) {
    float (*const functions[])(const by_hand*) = {nullptr, [](const by_hand*) { return 1.f; },
                                                  [](const by_hand*) { return 2.f; }};
    out(i) = by_hand{functions + i}.call();
  });
  CHECK_EQ(kiln::to_host(out), std::vector{1.f, 2.f});
}

int main() {
  owners();
  foreign_objects();
  own_tables();
}
