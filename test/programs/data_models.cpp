// Run-time types and arrays, users' data models, spans, and records that NumPy describes.
//
// RUN: %kiln -O2 -Wall -Wextra -Werror %s %link -o %t && %run %t
#include "check.hpp"

#include <kiln/kiln.hpp>

#include <array>
#include <chrono>
#include <optional>
#include <span>
#include <string>
#include <tuple>

using kiln::type;
using kiln::type_of;

/// Owns its memory, and reaches a kernel as a view with read-only members.
struct table {
  kiln::device_array<int> cells;
  int bias;
};
struct table_view {
  const kiln::view<const int> cells;
  const int bias;
};
template <>
struct kiln::data_model<table> {
  static table_view pack(const table& whole) { return {whole.cells, whole.bias}; }
};

template <bool Faithful>
struct angle {
  int degrees;
  int turns;
  bool operator==(const angle&) const = default;
};
template <bool Faithful>
struct kiln::data_model<angle<Faithful>> {
  static int pack(angle<Faithful> value) { return value.degrees + 360 * value.turns; }
  static angle<Faithful> unpack(int all) { return {all % 360, Faithful ? all / 360 : 0}; }
};

/// The parts of `std::mdspan` that Kiln looks for. With no `Strides` it is in Fortran order.
template <bool Strides>
struct matrix {
  using element_type = int;
  using index_type = int;
  using data_handle_type = int*;
  using reference = int&;
  struct accessor_type {};
  struct extents_type {
    constexpr extents_type(int rows, int columns) : shape{rows, columns} {}
    int shape[2];
  };
  struct mapping_type {
    constexpr explicit mapping_type(extents_type all) : sizes(all), steps{1, all.shape[0]} {}
    constexpr mapping_type(extents_type all, std::array<int, 2> each) : sizes(all), steps(each) {}
    constexpr int stride(int d) const { return steps[d]; }
    extents_type extents() const { return sizes; }
    std::array<int, 2> strides() const { return steps; }
    extents_type sizes;
    std::array<int, 2> steps;
  };
  static constexpr int rank() { return 2; }
  static constexpr int rank_dynamic() { return 2; }
  static constexpr bool is_always_strided() { return true; }
  static constexpr bool is_always_exhaustive() { return !Strides; }

  matrix(int* data, mapping_type given) : first(data), map(given) {}
  int* data_handle() const { return first; }
  mapping_type mapping() const { return map; }
  int extent(int d) const { return map.sizes.shape[d]; }
  int stride(int d) const { return map.stride(d); }
  int at(int i, int j) const { return first[i * stride(0) + j * stride(1)]; }

  int* first;
  mapping_type map;
};

struct reading {
  signed char tag;
  double value;
};
struct [[gnu::packed]] packed_reading {
  signed char tag;
  double value;
};
struct wide {
  char tag;
  _BitInt(256) big;
  short after;
};
using result = kiln::view<double>;

[[kiln::kernel]] void read(result out, table_view t) { out(0) = t.cells(1) + t.bias; }
[[kiln::kernel]] void read(result out, angle<true> a) { out(0) = a.turns; }
[[kiln::kernel]] void read(result out, std::span<const int, 3> s) { out(0) = s[2]; }
[[kiln::kernel]] void read(result out, matrix<false> m) { out(0) = m.at(1, 1); }
[[kiln::kernel]] void read(result out, matrix<true> m) { out(0) = -m.at(1, 1); }
[[kiln::kernel]] void read(result out, kiln::view<reading> r) { out(0) = r(1).value; }
[[kiln::kernel]] void read(result out, kiln::view<packed_reading> r) { out(0) = r(1).value += 1; }
[[kiln::kernel]] void read(result out, wide w) { out(0) = int(w.big >> 200) + w.after + w.tag; }
[[kiln::kernel]] void read(result out, kiln::view<wide> w) { out(0) = w(1).after; }
[[kiln::kernel]] void read(result out, std::chrono::sys_seconds t) {
  out(0) = t.time_since_epoch().count();
}

[[kiln::kernel]] void read_tables(result out, int i) {
  alignas(256) static constexpr char letters[] = "abc";
  static constexpr packed_reading readings[] = {{1, 0.25}, {2, 0.75}};
  const char* const volatile address = letters;
  out(0) = readings[i].value + reinterpret_cast<std::uintptr_t>(address) % 256;
}

static double seen(auto&& value) {
  double out[1] = {};
  kiln::launch("read", {}, kiln::out(out), value);
  return out[0];
}

static void describes_types() {
  CHECK_EQ(type_of<kiln::view<const float, 2, kiln::f_order>>().spelling(),
           "const float32[::1, :]");
  CHECK_EQ(type_of<std::tuple<bool, std::optional<long>>>().spelling(), "(bool, Optional(int64))");
  CHECK_EQ(type_of<std::chrono::nanoseconds>().dtype().typestr, "<m8[ns]");
  CHECK_EQ(type_of<char[5]>().spelling(), "[char x 5]");
  CHECK(type_of<std::span<int>>() == type::parse("int32[::1]"));
  CHECK(type_of<kiln::bfloat16>().kind() == kiln::type_kind::floating);
  CHECK(type_of<void>() == type::parse("void"));
  CHECK(type::from_dtype("<f4") == type_of<float>() && type::from_dtype("int8").size() == 1);
  CHECK(type_of<int>().conversion_to(type_of<long>()) == kiln::conversion::promote);

  const type record = type_of<reading>();
  CHECK(record == kiln::dtype_of<reading>() &&
        record.matches(type::from_dtype(record.dtype().spec)));
  CHECK(record.member(1).name == std::string("value") && record.member(1).offset == 8);
  CHECK_THROWS(record.member(2), "has 2 members");
  CHECK_THROWS(type::parse("float32[:"), "float32[:");
  CHECK_THROWS(type::parse(std::string(100000, '(')), "64");
  CHECK_THROWS(type::array(record, 65), "at most 64");
}

static void holds_any_array() {
  const int cells[] = {0, 1, 2, 3, 4, 5};
  kiln::any_array owner = kiln::to_device(type_of<int>(), cells, std::vector{2, 3});
  CHECK(owner.is<int, 2>() && !owner.is<int>() && owner.size_bytes() == sizeof cells);
  CHECK_THROWS(owner.as<int>(), "its rank is 2, not 1");
  CHECK_THROWS((owner.view().read_only().as<int, 2>()), "read-only");

  const kiln::any_view column(owner.dtype(), owner.data(), {2}, {12});
  CHECK_EQ(column.type().spelling(), "int32[:]");
  CHECK_THROWS((column.as<int, 1, kiln::c_order>()), "not contiguous");
  int copied[2] = {};
  kiln::copy_to_host(column, copied);
  CHECK_EQ(copied[1], 3);
  CHECK_THROWS(kiln::any_view(owner.dtype(), owner.data(), {2}, {6}), "multiples of 4");
  CHECK_THROWS(kiln::any_view(owner.dtype(), owner.data(), {2, 3}, {4}), "1 strides");

  const kiln::device_array<int, 2> typed = std::move(owner).as<int, 2>();
  CHECK_EQ(kiln::to_host(typed), std::vector{0, 1, 2, 3, 4, 5});
  CHECK(kiln::any_view(typed).is_read_only());
  CHECK_EQ(kiln::zeros(type_of<int>(), {}).size(), 1);
  CHECK_EQ(kiln::zeros(type_of<int>(), {3, 0}).size(), 0);
  CHECK_THROWS(kiln::empty(type_of<int>(), {-1}), "negative");
  CHECK_THROWS(kiln::empty(type_of<int>(), {1L << 40, 1L << 40}), "overflows");
  CHECK_THROWS(kiln::empty(type_of<int>(), std::vector<int>(33, 1)), "at most 32");
}

static void applies_models() {
  table whole = {kiln::to_device({10, 20, 30, 40, 50, 60}), 5};
  int* const data = whole.cells.data();
  const matrix<false> columns(data, matrix<false>::mapping_type({3, 2}));
  const matrix<true> spaced(data, {{2, 2}, {1, 2}});
  CHECK_EQ(seen(whole), 25);
  CHECK_EQ(seen(angle<true>{10, 2}), 2);
  CHECK_EQ(seen(std::span<int, 3>(data, 3)), 30);
  CHECK_THROWS(seen(std::span<int, 2>(data, 2)), "no overload");
  CHECK_EQ(seen(columns), 50);
  CHECK_EQ(seen(spaced), -40);
  CHECK_EQ(seen(kiln::device_view(data, 2, 3)), -50);
  CHECK_THROWS(seen(kiln::view<int, 2>(data, {{2, 2}, {kiln::index_t{1} << 34, 4}})),
               "index type holds");
  CHECK_EQ(seen(std::chrono::sys_seconds(std::chrono::seconds(77))), 77);

  kiln::check_round_trip(whole);
  kiln::check_round_trip(columns);
  kiln::check_round_trip(spaced);
  kiln::check_round_trip(angle<true>{10, 2});
  CHECK_THROWS(kiln::check_round_trip(angle<false>{10, 2}), "changes on its way");
  CHECK_THROWS(kiln::check_round_trip(angle<true>{370, 0}), "is not equal");

  kiln::parallel_for(1, [held = std::tuple(whole.cells.view(), std::span(data, 6))](auto i) {
    std::get<0>(held)(i) = std::get<1>(held)[5];
  });
  CHECK_EQ(kiln::to_host(whole.cells)[0], 60);
}

static void matches_records() {
  constexpr const char* fields = "[('tag', 'i1'), ('value', '<f8')]";
  const reading aligned[] = {{1, 0.5}, {2, 1.5}};
  const packed_reading packed[] = {{1, 2.5}, {2, 3.5}};
  CHECK_EQ(seen(kiln::to_device(type::from_dtype(fields, true), aligned, {2})), 1.5);
  kiln::any_array records = kiln::to_device(type::from_dtype(fields), packed, {2});
  CHECK_EQ(seen(records), 4.5);
  CHECK_EQ(double{kiln::to_host(records.as<packed_reading>())[1].value}, 4.5);
  CHECK_THROWS(seen(kiln::zeros(type::from_dtype("[('tag', 'i1'), ('other', '<f8')]"), {2})),
               "no overload");

  // The fields of `reading`, but at an address where its `double` cannot be loaded.
  const type loose = type::parse("Record(tag: int8 @0, value: float64 @8, size=16, packed)");
  CHECK_THROWS(seen(kiln::any_view(loose, static_cast<char*>(records.data()) + 1, {1})),
               "multiples of 8");

  double from_tables[1] = {};
  kiln::launch(read_tables, {}, kiln::out(from_tables), 1);
  CHECK_EQ(from_tables[0], 0.75);

  // A GPU would align the wide integer differently.
  const wide value = {1, static_cast<_BitInt(256)>(40) << 200, 300};
  CHECK_EQ(seen(value), 341);
  CHECK_EQ(seen(kiln::to_device({wide{}, value})), 300);
}

int main() {
  describes_types();
  holds_any_array();
  applies_models();
  matches_records();
}
