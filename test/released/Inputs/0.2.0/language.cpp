// Captured references, virtual functions, the heap and recursion.
#include "added.hpp"

namespace released {
namespace {

struct shape {
  virtual int area() const = 0;
  virtual ~shape() = default;
};

struct square : shape {
  explicit square(int side) : side(side) {}
  int area() const override { return side * side; }
  int side;
};

int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

struct series {
  void fill() {
    kiln::parallel_for(terms.size(), [this](kiln::index_t i) {
      int* const term = new int(fibonacci(first + static_cast<int>(i)));
      terms(i) = *const_cast<volatile int*>(term);
      delete term;
    });
  }

  int first;
  kiln::device_array<int> terms;
};

} // namespace

void check_language() {
  const kiln::device_owner<shape> owner = kiln::make_on_device<square>(3);
  auto area = kiln::zeros<int>(1);
  kiln::parallel_for(1, [&](kiln::index_t) { area(0) = owner->area(); });
  EXPECT(kiln::read_element(area, 0) == 9);

  series numbers{7, kiln::zeros<int>(3)};
  numbers.fill();
  EXPECT(kiln::to_host(numbers.terms) == std::vector{13, 21, 34});
}

} // namespace released
