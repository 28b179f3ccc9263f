// The choice of a ufunc's loop against numba's recorded answers, and the layouts of gufuncs.
#include "support.hpp"

#include "core/ufunc/ufunc.hpp"

#include <algorithm>
#include <map>

namespace kiln::core {
namespace {

struct loop_list {
  std::vector<std::string> letters;
  std::vector<loop_signature> signatures;
};

/// Without the loops that numba skips: `float16`, and the types that Kiln lacks.
std::map<std::string, loop_list> numpy_loops() {
  std::map<std::string, loop_list> lists;
  for (const strings& row : table("ufunc_loop_lists", 208)) {
    if (row[2].find_first_of("egGO") != std::string::npos)
      continue;
    lists[row[0]].letters.push_back(row[2]);
    lists[row[0]].signatures.push_back(types(row[3] + ";" + row[4]));
  }
  return lists;
}

TEST(ufunc, picks_the_recorded_loops) {
  const auto lists = numpy_loops();
  for (const strings& row : table("ufunc_loops", 6324)) {
    SCOPED_TRACE(row[0] + " " + row[1] + " into " + row[2]);
    const loop_list& list = lists.at(row[0]);
    const std::vector<type> inputs = types(row[1]);
    const type out = row[2] == "-" ? type() : parsed(row[2]);
    const result<loop_choice> choice = choose_loop(row[0], list.signatures, {inputs, {&out, 1}});

    // numba loses units, mixes years with days, and never checks a time as an explicit output.
    const bool has_loop = row[3] != "none" && !row[3].starts_with("error");
    const bool follows_numpy =
        has_loop && (out.is_time() || std::ranges::all_of(inputs, &type::is_time));
    const bool is_accepted = follows_numpy ? row[6] != "none" : has_loop;
    EXPECT_EQ(static_cast<bool>(choice), is_accepted) << message_of(choice);
    if (!choice || !is_accepted)
      continue;
    EXPECT_EQ(list.letters[choice->position], row[3]);
    const type made = choice->types[inputs.size()];
    EXPECT_EQ(made.spelling(), row[made.is_time() && row[6] != "none" ? 6 : 5]);
  }
}

TEST(ufunc, uses_half_loops_and_adapts_weak_scalars) {
  const std::vector loops = {types("uint8;uint8;uint8"), types("bfloat16;bfloat16;bfloat16"),
                             types("float16;float16;float16"), types("float64;float64;float64")};
  const auto position = [&](const std::string& inputs, std::uint32_t weak = 0) {
    const type none;
    return must(choose_loop("f", loops, {types(inputs), {&none, 1}, weak})).position;
  };
  EXPECT_EQ(position("bfloat16;int64"), 1);
  EXPECT_EQ(position("float16;float16"), 2);
  EXPECT_EQ(position("float16;bfloat16"), 3);
  EXPECT_EQ(position("uint8;int64"), 3);
  EXPECT_EQ(position("uint8;int64", 0b10), 0);
  EXPECT_EQ(position("float16;float64", 0b10), 2);
  EXPECT_EQ(position("uint8;float64", 0b10), 3);
}

TEST(ufunc, keeps_weak_scalars_as_wide_as_the_arrays) {
  const std::vector loops = {types("float32;float32;float32"), types("float32;float64;float64"),
                             types("float64;float32;float64"), types("float64;float64;float64")};
  const auto position = [&](const std::string& inputs, std::uint32_t weak, std::size_t count = 4) {
    const type none;
    const std::span offered(loops.data(), count);
    return must(choose_loop("f", offered, {types(inputs), {&none, 1}, weak})).position;
  };
  EXPECT_EQ(position("float32;float64", 0b10), 0);
  EXPECT_EQ(position("float64;float64", 0b10), 3);
  EXPECT_EQ(position("int64;float64", 0b01), 3);
  EXPECT_EQ(position("float64;float64", 0b10, 3), 2);
}

TEST(ufunc, narrows_least_where_no_loop_fits) {
  const std::vector loops = {types("int8;int8"), types("uint32;uint32"), types("int32;int32"),
                             types("float16;float16"), types("float32;float32")};
  const type none;
  const auto choose = [&](const std::string& input, std::uint32_t weak, type dtype = {}) {
    return choose_loop("f", loops, {types(input), {&none, 1}, weak, dtype, false, true});
  };
  EXPECT_EQ(must(choose("int64", 1)).position, 2);
  EXPECT_EQ(must(choose("uint64", 1)).position, 1);
  EXPECT_EQ(must(choose("float64", 1)).position, 4);
  EXPECT_EQ(must(choose("int64", 0, type(type_kind::float16))).position, 3);
  EXPECT_TRUE(is_refused(choose("complex128", 1), "input 1: complex128 does not cast safely"));
  EXPECT_TRUE(is_refused(choose("float64", 0), "pass dtype='float32'"));
  EXPECT_TRUE(is_refused(choose("float64", 1, type(type_kind::int8)),
                         "loops:\n  (int8) -> int8: input 1: float64 does not cast to int8"));
}

TEST(ufunc, reads_layouts) {
  const core_layout layout = must(parse_core_layout(" (m, n), (n,3), () -> (m) "));
  EXPECT_EQ(layout.text, "(m,n),(n,3),()->(m)");
  EXPECT_EQ(layout.inputs, 3);
  EXPECT_EQ(layout.extents, (std::vector<std::int64_t>{-1, -1, 3}));
  EXPECT_EQ(layout.operands, (std::vector<std::vector<std::size_t>>{{0, 1}, {1, 2}, {}, {0}}));
  for (const char* bad : {"", "(n)", "(n)->", "(n,)->()", "(n m)->()", "(3x)->()", "(n)->()x",
                          "(n)->()->()", "(99999999999999999999)->()"})
    EXPECT_TRUE(is_refused(parse_core_layout(bad), "at character")) << bad;
}

} // namespace
} // namespace kiln::core
