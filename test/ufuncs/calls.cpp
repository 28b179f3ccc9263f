// What a user does with ufuncs and `kiln::reduce`, and what is refused.
//
// The second file takes this one's name, which must not make their static loops one set.
// RUN: mkdir -p %t.src && cp %S/Inputs/other_loops.cpp %t.src/calls.cpp
// RUN: %kiln -O1 -Wall -Wextra -Werror %s %t.src/calls.cpp %link -o %t
// RUN: %run %t
// RUN: %run KILN_PLAN_FOR_GPU=1 %t
#include "check.hpp"

#include <kiln/kiln.hpp>

#include <chrono>
#include <numeric>

using kiln::index_t;
using kiln::to_device;
using kiln::to_host;
using std::vector;

[[kiln::vectorize]] float norm2(float x, float y) { return x * x + y * y; }
[[kiln::vectorize]] double norm2(double x, double y) { return x * x + y * y; }

[[kiln::vectorize(kiln::reorderable)]] kiln::bfloat16 larger(kiln::bfloat16 a, kiln::bfloat16 b) {
  return a > b ? a : b;
}

namespace math {
[[kiln::vectorize]] std::pair<int, std::int8_t> divmod(int a, std::int8_t b) {
  return {a / b, a % b};
}
} // namespace math

struct particle {
  double mass;
  float position[3];
};
[[kiln::vectorize]] void advance(const particle& before, float step, particle& after, bool& left) {
  after = before;
  after.position[2] += step;
  left = after.position[2] > 1;
}

[[kiln::vectorize]] kiln::datetime64 later(kiln::datetime64 start, kiln::timedelta64 span) {
  return {start.count + span.count};
}

[[kiln::vectorize(kiln::identity(0))]] int total(int a, int b) { return a + b; }

[[kiln::vectorize]] static int private_loop(int x) { return x + 1; }
int other_private_loop(int x);
[[kiln::vectorize]] double shadowed(double x, double y) { return x - y; }
int other_shadowed(int x);

[[kiln::guvectorize("(n), () -> (), (k)")]] void moments(kiln::view<const int> x, int shift,
                                                         int& sum, kiln::view<int> powers) {
  sum = 0;
  for (index_t i = 0; i < x.size(); ++i)
    sum += x(i) + shift;
  for (index_t i = 0; i < powers.size(); ++i)
    powers(i) = i == 0 ? 1 : powers(i - 1) * sum;
}

template <class T>
T only(kiln::any_array result) {
  return to_host(result.as<T, 0>())[0];
}

void check_calls() {
  const kiln::ufunc norm("norm2");
  auto x = to_device(vector{1.F, 2.F, 3.F});
  const kiln::any_array h = norm(x, x);
  CHECK_EQ(to_host(h.as<float>()), vector{2.F, 8.F, 18.F});
  CHECK_EQ(to_host(norm(x, 2).as<float>()), vector{5.F, 8.F, 13.F});
  CHECK_EQ(to_host(norm(x, 2.0).as<double>()), vector{5.0, 8.0, 13.0});
  CHECK_EQ(to_host(norm(norm(x, 0.F), 1.F).as<float>()), vector{2.F, 17.F, 82.F});
  CHECK_EQ(only<double>(norm(3, 4)), 25.0);

  const auto square = to_device(vector{1.F, 2.F, 3.F, 4.F}).reshaped(2, 2);
  kiln::any_array turned = norm(square.view().transposed(), 0.F);
  CHECK_EQ(turned.type(), kiln::type::parse("float32[::1, :]"));
  CHECK_EQ(to_host(turned.as<float, 2>()), vector{1.F, 9.F, 4.F, 16.F});
  CHECK_EQ(to_host(std::move(turned).as<float, 2>()), vector{1.F, 9.F, 4.F, 16.F});

  const kiln::stream stream;
  vector<double> host(3);
  norm.on(stream)(kiln::in(vector{1, 2, 3}), 1.F, kiln::out(host));
  CHECK_EQ(host, vector{2.0, 5.0, 10.0});

  const double two = 2;
  const kiln::any_view erased = x;
  const kiln::any_argument weak[] = {erased, {kiln::type_of<double>(), &two}};
  kiln::any_array result;
  norm.call_any(weak, 2, &result, 1, 0b10);
  CHECK_EQ(to_host(result.as<float>()), vector{5.F, 8.F, 13.F});

  auto [quotient, rest] =
      kiln::ufunc("math::divmod").outputs<2>(to_device(vector{7, 8, 9, 10, 11}), std::int8_t{3});
  CHECK_EQ(to_host(quotient.as<int>()), vector{2, 2, 3, 3, 3});
  CHECK_EQ(to_host(rest.as<std::int8_t>()), vector<std::int8_t>{1, 2, 0, 1, 2});

  auto moved = kiln::zeros<particle>(3);
  const kiln::any_array left = kiln::ufunc("advance")(particle{5, {0, 0, -1}}, x, moved);
  CHECK_EQ(to_host(moved)[2].mass + to_host(moved)[2].position[2], 7.0);
  bool flags[3] = {};
  kiln::copy_to_host(left, flags);
  CHECK(!flags[0] && !flags[1] && flags[2]);

  CHECK_EQ(only<int>(kiln::ufunc("private_loop")(1)), 2);
  CHECK_EQ(other_private_loop(1), 101);
  CHECK_EQ(other_shadowed(2), 4);

  auto powers = kiln::zeros<int>(2, 3);
  auto rows = to_device(vector{1, 2, 3, 4}).reshaped(2, 2);
  CHECK_EQ(to_host(kiln::ufunc("moments")(rows, 1, nullptr, powers).as<int>()), vector{5, 9});
  CHECK_EQ(to_host(powers), vector{1, 5, 25, 1, 9, 81});
}

void check_times() {
  const auto times = [](const char* type, const vector<std::int64_t>& counts) {
    return to_device(kiln::type::parse(type), counts.data(), {counts.size()});
  };
  const auto counts = [](const kiln::any_array& array) {
    vector<std::int64_t> values(array.size());
    kiln::copy_to_host(array, values.data());
    return values;
  };
  const kiln::ufunc later("later");
  const kiln::any_array years = times("datetime64[Y]", {0, 31, -70, kiln::not_a_time});
  const kiln::any_array hours = later(years, std::chrono::hours(0));
  CHECK_EQ(hours.dtype(), kiln::type::parse("datetime64[h]"));
  CHECK_EQ(counts(hours), vector<std::int64_t>{0, 11323 * 24, -25567 * 24, kiln::not_a_time});
  kiln::any_array months = times("datetime64[M]", {0, 0, 0});
  later(times("datetime64[D]", {0, 59, 11017}), std::chrono::seconds(-1), months);
  CHECK_EQ(counts(months), vector<std::int64_t>{-1, 1, 361});
  CHECK_THROWS(later(hours, times("timedelta64[Y]", {1})), "timedelta64[Y] has no fixed length");
  CHECK_THROWS(later(hours, times("timedelta64[as]", {1})), "does not fit 64 bits");

  for (std::int64_t month = -5000; month < 5000; ++month) {
    using namespace std::chrono;
    const sys_days first = (1970y / January + std::chrono::months(month)) / 1;
    const std::int64_t day = first.time_since_epoch().count();
    CHECK(kiln::detail::day_of_month(month) == day && kiln::detail::month_of_day(day) == month &&
          kiln::detail::month_of_day(day - 1) == month - 1);
  }
}

void check_refusals() {
  const kiln::ufunc norm("norm2");
  const auto x = kiln::zeros<float>(2, 3);
  auto out = to_device(vector{7.F, 7.F});
  auto whole = kiln::zeros<int>(2, 3);
  CHECK_THROWS(norm(x, out, out), "(2, 3), (2,), output (2,)", "3 and 2 do not broadcast");
  CHECK_THROWS(norm(kiln::zeros<float>(3, 2), 1.F, out), "output 1 must have the shape (3, 2)");
  CHECK_THROWS(norm(x, particle{}), "no loop of 'norm2'", "(float32, float32) -> float32",
               "(float64, float64) -> float64");
  CHECK_THROWS(norm(x, x, whole), "with the outputs (int32)");
  CHECK_THROWS(norm(x, x, x), "read-only");
  CHECK_THROWS(norm(x, x, 1.F), "not an array");
  CHECK_THROWS(norm(x), "takes 2 input(s)");
  CHECK_THROWS(norm(1.F, 1.F, kiln::any_view(kiln::type_of<float>(), out.data(), {2}, {0})),
               "stride 0");
  CHECK_THROWS(kiln::ufunc("divmod"), "did you mean 'math::divmod'");
  CHECK_THROWS(kiln::ufunc("math::divmod")(1, std::int8_t{1}), "outputs<2>");
  CHECK_THROWS(kiln::ufunc("private_loop", "third.cpp"), "ambiguous");
  CHECK_THROWS(kiln::ufunc("moments").outputs<2>(whole, 1), "no input has the core dimension 'k'");
  CHECK_THROWS(kiln::ufunc("dot")(x, out), "core dimension 'n' is 3 in input 1, but 2 in input 2");
  CHECK_THROWS(norm.reduce(x, 2), "(2, 3) along axis 2");
  CHECK_THROWS(norm.reduce(x, {.axes = {1, -1}}), "twice");
  CHECK_THROWS(norm.reduce(x, {.axes = 0, .out = out}), "gives (3,)");
  CHECK_THROWS(kiln::ufunc("math::divmod").reduce(whole), "(T, T) -> T");
  CHECK_EQ(to_host(out), vector{7.F, 7.F});
}

/// x -> scale * x + shift. Composition is associative, but not commutative.
struct affine {
  std::uint32_t scale, shift;
  bool operator==(const affine&) const = default;
};

void check_reductions() {
  const kiln::ufunc larger("larger");
  const auto halves = to_device(vector<kiln::bfloat16>{-3, -1, -2});
  CHECK_EQ(float{only<kiln::bfloat16>(larger.reduce(halves))}, -1.F);
  const auto none = kiln::zeros<kiln::bfloat16>(0);
  CHECK_THROWS(larger.reduce(none), "no identity");
  CHECK_EQ(float{only<kiln::bfloat16>(larger.reduce(none, {.initial = 4}))}, 4.F);

  // Whole blocks fold in any order, and the last chunk is a partial one.
  vector<int> counting(50003);
  std::iota(counting.begin(), counting.end(), 0);
  const auto counted = to_device(counting);
  CHECK_EQ(only<int>(kiln::ufunc("total").reduce(counted)), 50002 / 2 * 50003);

  // In C order, whatever the strides: 1, 3, 2, 4.
  const auto square = to_device(vector{1., 2., 3., 4.}).reshaped(2, 2);
  CHECK_EQ(only<double>(kiln::ufunc("norm2").reduce(square.view().transposed())), 10832.0);

  // A list of axes is not the first two options.
  CHECK_EQ(kiln::ufunc("norm2").reduce(square, {0, 1}).rank(), 0);
  CHECK_EQ(kiln::ufunc("norm2").reduce(square, {1, 0}).rank(), 0);

  const auto then = [](affine f, affine g) {
    return affine{f.scale * g.scale, f.shift * g.scale + g.shift};
  };
  vector<affine> steps(70 * 301);
  for (std::uint32_t i = 0; i < steps.size(); ++i)
    steps[i] = {2 * i + 1, i * i};
  const auto on_device = to_device(steps).reshaped(70, 301);
  const affine start = {3, 5};
  const auto flat = kiln::device_view(on_device.data(), on_device.size());
  for (const index_t length : {0, 1, 2, 63, 1025, 70 * 301})
    CHECK(kiln::reduce(flat.slice(kiln::range{0, length}), start, then) ==
          std::accumulate(steps.begin(), steps.begin() + length, start, then));
  const auto across = on_device.view().transposed();
  const vector<affine> by_columns = to_host(across);
  CHECK(kiln::reduce(across, start, then) ==
        std::accumulate(by_columns.begin(), by_columns.end(), start, then));
  auto columns = kiln::empty<affine>(301);
  kiln::reduce_into(columns, on_device, start, then, 0);
  CHECK(to_host(columns)[300] ==
        std::accumulate(by_columns.end() - 70, by_columns.end(), start, then));

  // The accumulator is wide enough for both the elements and the initial value.
  const auto bytes = to_device(vector<std::uint8_t>(5000, 200));
  CHECK_EQ(kiln::reduce(bytes, 7, [](int a, int b) { return a + b; }), 1000007);
}

int plus(int a, int b) { return a + b; }
template <class T>
T least(const T& a, const T& b) noexcept {
  return b < a ? b : a;
}
template <class T>
T least_of(const kiln::device_array<T>& values) {
  return kiln::reduce(values, T{100}, least<T>);
}

template <class T>
struct with_total {
  T value = kiln::reduce(to_device(vector<T>{1, 2}), T{}, plus);
};

// Arguments of this type are temporaries, and the operation returns a reference to one.
struct wiped {
  float value;
  wiped(float x) : value(x) {}
  ~wiped() { *static_cast<volatile float*>(&value) = 0; }
  operator float() const { return value; }
};
// NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter)
const wiped& heavier(const wiped& a, const wiped& b) { return a.value < b.value ? b : a; }

void check_named_operations() {
  const auto values = to_device(vector{4, 2, 9, 7});
  constexpr auto pointer = plus;
  CHECK_EQ(kiln::reduce(values, 1, plus), 23);
  CHECK_EQ(kiln::reduce(values, 2, &plus), 24);
  CHECK_EQ(kiln::reduce(values, 3, pointer), 25);
  CHECK_EQ(least_of(values), 2);
  CHECK_EQ([&](auto start) { return kiln::reduce(values, start, least<int>); }(1), 1);
  const with_total<int> member;
  CHECK_EQ(member.value, 3);
  CHECK_EQ(kiln::reduce(to_device(vector{4.F, 9.F, 7.F}), 0.F, heavier), 9.F);
  auto rows = kiln::empty<int>(2);
  kiln::reduce_into(rows, to_device(vector{4, 2, 9, 7}).reshaped(2, 2), 0, plus, 1);
  CHECK_EQ(to_host(rows), vector{6, 16});
}

int main() {
  check_calls();
  check_times();
  check_refusals();
  check_reductions();
  check_named_operations();
}
