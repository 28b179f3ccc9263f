// Conversion rules, overload resolution and scalar values, beyond numba's tables.
#include "support.hpp"

#include "core/overloads/overload.hpp"
#include "core/types/scalar.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

namespace kiln::core {
namespace {

std::string_view rate(const char* from, const char* to,
                      const conversion_rules& rules = conversion_rules::standard()) {
  return spelling(rules.rate(parsed(from), parsed(to)));
}

TEST(conversion, covers_the_types_that_the_tables_lack) {
  const std::array<const char*, 3> cases[] = {
      {"int8", "bfloat16", "safe"},
      {"uint8", "bfloat16", "safe"},
      {"int16", "bfloat16", "unsafe"},
      {"float16", "bfloat16", "unsafe"},
      {"bfloat16", "float16", "unsafe"},
      {"bfloat16", "float64", "safe"},
      {"bfloat16", "int64", "unsafe"},
      {"int8", "int128", "promote"},
      {"int128", "float64", "unsafe"},
      {"Enum(e, int32)", "int32", "none"},
      {"none", "Optional(int8)", "promote"},
      {"int8", "Optional(int8)", "promote"},
      {"Optional(int8)", "int8", "unsafe"},
      {"Optional(int8)", "Optional(float32)", "safe"},
      {"int8*", "const int8*", "safe"},
      {"const int8*", "int8*", "none"},
      {"int8*", "void*", "safe"},
      {"const int8*", "void*", "none"},
      {"void*", "int8*", "none"},
      {"none", "int8*", "safe"},
      {"Struct(a: int8 @0, size=1)", "Struct(a: int16 @0, size=2)", "none"},
      {"Record(a: int8 @0, size=1, packed)[::1]", "Record(a: int8 @0, size=1, aligned)[::1]",
       "exact"},
  };
  for (const auto& [from, to, kind] : cases)
    EXPECT_EQ(rate(from, to), kind) << from << " to " << to;
}

TEST(conversion, closes_over_added_rules) {
  conversion_rules rules = conversion_rules::standard();
  ASSERT_FALSE(rules.add(parsed("Enum(e, int16)"), parsed("int16"), conversion::promote));
  EXPECT_EQ(rate("Enum(e, int16)", "int64", rules), "promote");
  EXPECT_EQ(rate("(Enum(e, int16),)", "(float32,)", rules), "safe");
  EXPECT_EQ(rate("int16", "Enum(e, int16)", rules), "none");
  EXPECT_EQ(rate("Enum(e, int16)", "int64"), "none");
  EXPECT_TRUE(is_refused(rules.add(parsed("int8[:]"), parsed("int8"), conversion::safe), "value"));
  EXPECT_TRUE(is_refused(rules.add(parsed("int8"), parsed("bool"), conversion::exact), "exact"));
}

TEST(conversion, does_not_depend_on_the_order_of_rules) {
  random_types random;
  for (int round = 0; round < 50; ++round) {
    std::vector<std::tuple<type, type, conversion>> list(30);
    for (auto& each : list)
      each = {random.number(), random.number(), static_cast<conversion>(1 + random.below(3))};
    conversion_rules forward;
    conversion_rules backward;
    for (std::size_t i = 0; i < list.size(); ++i) {
      ASSERT_FALSE(std::apply(std::bind_front(&conversion_rules::add, &forward), list[i]));
      ASSERT_FALSE(
          std::apply(std::bind_front(&conversion_rules::add, &backward), list.rbegin()[i]));
    }
    for (int probe = 0; probe < 100; ++probe) {
      const type from = random.number();
      const type to = random.number();
      ASSERT_EQ(forward.rate(from, to), backward.rate(from, to));
    }
  }
}

std::vector<type> list_of(const char* tuple) {
  const std::span<const type> members = parsed(tuple).members();
  return {members.begin(), members.end()};
}

TEST(overload, explains_a_tie_the_same_in_any_order) {
  const std::vector<candidate> all = {{list_of("(float64, float32)")},
                                      {list_of("(int8[:], int8)"), 0, "a.cpp:3"},
                                      {list_of("(float32, float64)")},
                                      {list_of("(int8,)")}};
  std::array<std::size_t, 4> order = {0, 1, 2, 3};
  do {
    const candidate shuffled[] = {all[order[0]], all[order[1]], all[order[2]], all[order[3]]};
    ASSERT_EQ(message_of(resolve_overload({"f", list_of("(float64, float64)")}, shuffled)),
              "the call of 'f' with (float64, float64) is ambiguous; candidates:\n"
              "  f(float32, float64): 1 unsafe, 0 safe, 0 promoting (tied)\n"
              "  f(float64, float32): 1 unsafe, 0 safe, 0 promoting (tied)\n"
              "  f(int8[:], int8) at a.cpp:3: argument 1: float64 does not convert to int8[:]\n"
              "  f(int8): takes 1 argument, not 2");
  } while (std::ranges::next_permutation(order).found);
}

TEST(overload, lists_the_nearest_candidate_first) {
  const candidate all[] = {{list_of("(float32[:], float32[:])")},
                           {list_of("(int8[:, :], int8[:, :])")},
                           {list_of("(int8[:], int8[:])")}};
  EXPECT_EQ(nearest_candidate({"f", list_of("(int8[:], const int8[:])")}, all), 2);
  EXPECT_TRUE(is_refused(resolve_overload({"f", list_of("(int8[:], const int8[:])")}, all),
                         "candidates:\n  f(int8[:], int8[:]): argument 2"));
}

TEST(overload, breaks_only_ties_by_weak_numbers) {
  const auto best = [](const char* arguments, std::span<const candidate> all, std::uint64_t weak) {
    return best_candidates({.name = "f", .arguments = list_of(arguments), .weak = weak}, all);
  };
  const candidate all[] = {{list_of("(int16,)")},
                           {list_of("(int32,)")},
                           {list_of("(float32,)")},
                           {list_of("(float64,)")}};
  const auto narrow = std::span(all).first(3);
  EXPECT_EQ(best("(int64,)", narrow, 0).size(), 3);
  EXPECT_EQ(best("(int64,)", narrow, 1), std::vector<std::size_t>{1});
  EXPECT_EQ(best("(float64,)", narrow, 1), std::vector<std::size_t>{2});
  EXPECT_EQ(best("(int64,)", all, 1), best("(int64,)", all, 0));
}

TEST(overload, checks_a_single_signature_with_defaults) {
  const candidate only[] = {{list_of("(int32, float32)"), 1}};
  const auto call = [&](const char* arguments, overload_mode mode = overload_mode::any) {
    return resolve_overload({"f", list_of(arguments), mode}, only);
  };
  EXPECT_TRUE(call("(int64,)"));
  EXPECT_TRUE(call("(int32, float32)", overload_mode::exact_only));
  EXPECT_EQ(message_of(call("()")), "no overload of 'f' takes (); candidates:\n"
                                    "  f(int32, float32 = default): takes 1 to 2 arguments, not 0");
  EXPECT_TRUE(is_refused(call("(int64,)", overload_mode::no_unsafe),
                         "int64 to int32 is unsafe, and unsafe conversions are not allowed"));
  EXPECT_TRUE(is_refused(call("(int8,)", overload_mode::exact_only), "is a promotion, and only"));
}

template <class To, class From>
To converted(const char* from, From value, const char* to) {
  To target{};
  EXPECT_EQ(message_of(convert_scalar(parsed(from), &value, parsed(to), &target)), "");
  return target;
}

template <class From>
std::string refusal(const char* from, From value, const char* to) {
  std::array<char, 16> target{};
  return message_of(convert_scalar(parsed(from), &value, parsed(to), target.data()));
}

using pair = std::array<double, 2>;

TEST(scalar, keeps_values_that_survive) {
  EXPECT_EQ(converted<std::int8_t>("int32", -128, "int8"), -128);
  EXPECT_EQ(converted<std::int64_t>("float64", -0x1p63, "int64"), INT64_MIN);
  EXPECT_EQ(converted<std::uint32_t>("float64", -0.0, "uint32"), 0U);
  EXPECT_EQ(converted<bool>("float32", 1.0F, "bool"), true);
  EXPECT_EQ(converted<float>("float64", 0.1, "float32"), 0.1F);
  EXPECT_EQ(converted<float>("float64", -HUGE_VAL, "float32"), -HUGE_VALF);
  EXPECT_EQ(converted<float>("int64", std::int64_t{1} << 60, "float32"), 0x1p60F);
  EXPECT_EQ(converted<pair>("int32", -3, "complex128"), (pair{-3, 0}));
  EXPECT_EQ(converted<pair>("complex64", std::array{1.5F, 2.F}, "complex128"), (pair{1.5, 2}));
  EXPECT_EQ(converted<std::uint16_t>("float64", 65519.0, "float16"), 0x7bff);
  EXPECT_EQ(converted<std::int64_t>("timedelta64[m]", std::int64_t{-2}, "timedelta64[ms]"),
            -120000);
  EXPECT_EQ(converted<std::int64_t>("datetime64[s]", INT64_MIN, "datetime64[ms]"), INT64_MIN);
  const auto wide = converted<std::array<std::int64_t, 2>>("int32", -2, "int128");
  EXPECT_EQ(wide, (std::array<std::int64_t, 2>{-2, -1}));
  EXPECT_EQ(converted<int>("int128", wide, "int32"), -2);
}

TEST(scalar, refuses_values_that_do_not) {
  EXPECT_EQ(refusal("int32", 128, "int8"), "128 is out of range for int8");
  EXPECT_EQ(refusal("int32", -129, "int8"), "-129 is out of range for int8");
  EXPECT_EQ(refusal("int32", -1, "uint128"), "-1 is out of range for uint128");
  EXPECT_EQ(refusal("int32", 2, "bool"), "2 is out of range for bool");
  EXPECT_EQ(refusal("float64", 0x1p63, "int64"), "9223372036854775808 is out of range for int64");
  EXPECT_EQ(refusal("float64", HUGE_VAL, "int128"), "inf is out of range for int128");
  EXPECT_EQ(refusal("float32", 0.1F, "int8"), "0.1 is not a whole number, so it does not fit int8");
  EXPECT_EQ(refusal("float32", NAN, "bool"), "nan is not a whole number, so it does not fit bool");
  EXPECT_EQ(refusal("float64", 1e39, "float32"), "1e+39 is out of range for float32");
  EXPECT_EQ(refusal("float64", 65520.0, "float16"), "65520 is out of range for float16");
  EXPECT_EQ(refusal("int32", 16777217, "float32"), "16777217 has no exact value in float32");
  EXPECT_EQ(refusal("uint64", UINT64_MAX, "float64"),
            "18446744073709551615 has no exact value in float64");
  EXPECT_EQ(refusal("complex128", pair{0, 1e300}, "complex64"),
            "(0, 1e+300) is out of range for complex64");
  EXPECT_EQ(refusal("complex128", pair{1, 2}, "float64"), "(1, 2) has no exact value in float64");
  EXPECT_EQ(refusal("timedelta64[s]", std::int64_t{61}, "timedelta64[m]"),
            "61 has no exact value in timedelta64[m]");
  EXPECT_EQ(refusal("timedelta64[W]", std::int64_t{1}, "timedelta64[as]"),
            "1 is out of range for timedelta64[as]");
}

/// Each finite half comes back from a double, and the doubles between two round to the nearer.
TEST(scalar, rounds_halves_once_to_nearest_even) {
  const type float64 = parsed("float64");
  for (const auto& [name, infinity] : {std::pair{"float16", 0x7c00}, {"bfloat16", 0x7f80}}) {
    const type half = parsed(name);
    const auto widen = [&](int bits) {
      double value = 0;
      return convert_scalar(half, &bits, float64, &value) ? NAN : value;
    };
    const auto narrow = [&](double value) {
      int bits = 0;
      return convert_scalar(float64, &value, half, &bits) ? -1 : bits;
    };
    for (int bits = 0; bits + 1 < infinity; ++bits) {
      const double middle = (widen(bits) + widen(bits + 1)) / 2;
      ASSERT_EQ(narrow(-widen(bits)), bits | 0x8000);
      ASSERT_EQ(narrow(middle), bits + bits % 2);
      ASSERT_EQ(narrow(std::nextafter(middle, 0)), bits);
      ASSERT_EQ(narrow(std::nextafter(middle, HUGE_VAL)), bits + 1);
    }
    EXPECT_EQ(narrow(HUGE_VAL), infinity);
    EXPECT_TRUE(std::isnan(widen(narrow(NAN))));
  }
  EXPECT_EQ(converted<double>("float16", std::uint16_t{1}, "float64"), 0x1p-24);
  EXPECT_EQ(converted<float>("bfloat16", std::uint16_t{0x4049}, "float32"),
            std::bit_cast<float>(0x40490000));
}

} // namespace
} // namespace kiln::core
