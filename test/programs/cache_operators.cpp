// Every operator with every element type, in one and two dimensions.
// RUN: rm -rf %t.temps && %kiln -O0 -Wall -Wextra -Werror -fplugin-arg-kiln-arch=sm_90 \
// RUN:   -fplugin-arg-kiln-save-temps=%t.temps %s %link -o %t && %run %t
// RUN: %python %S/Inputs/count_cache_operators.py %t.temps
#include <kiln/kiln.hpp>

#include "check.hpp"

#include <array>
#include <complex>
#include <tuple>

using kiln::index_t;

struct three_bytes {
  std::uint8_t red, green, blue;
};
struct particle {
  double mass;
  float x, y, z;
  int id;
};

/// Moves the last five elements to the first five, through each load and then each store.
template <class View, class... Row>
[[gnu::always_inline]] inline void move_elements(View a, Row... row) {
  kiln::stwb(a, row..., 0, kiln::ldca(a, row..., -5));
  kiln::stcg(a, row..., 1, kiln::ldcg(a, row..., -4));
  kiln::stcs(a, row..., 2, kiln::ldcs(a, row..., -3));
  kiln::stwt(a, row..., 3, kiln::ldlu(a, row..., -2));
  a(row..., 4) = kiln::ldcv(a, row..., -1);
}

template <class T>
[[kiln::kernel]] void each_operator(kiln::view<T> line, kiln::view<T, 2> table) {
  move_elements(line);
  move_elements(table, 2);
}

void check_moves(std::size_t size, void (*launch)(std::uint8_t*)) {
  const std::size_t row = 10 * size;
  std::vector<std::uint8_t> bytes(4 * row);
  for (std::size_t i = 0; i < bytes.size(); ++i)
    bytes[i] = static_cast<std::uint8_t>(size == 1 ? i % 2 : 7 * i + 1); // valid as `bool`
  auto memory = kiln::to_device(bytes);
  launch(memory.data());
  for (const std::size_t start : {0 * row, 3 * row})
    std::memcpy(&bytes[start], &bytes[start + row / 2], row / 2);
  CHECK_EQ(kiln::to_host(memory), bytes);
}

template <class... Ts>
void check_types() {
  (check_moves(sizeof(Ts),
               [](std::uint8_t* bytes) {
                 auto* const data = reinterpret_cast<Ts*>(bytes);
                 kiln::launch(each_operator<Ts>, {1, 1}, kiln::view<Ts>(data, 10),
                              kiln::view<Ts, 2>(data + 10, 3, 10));
               }),
   ...);
}

[[kiln::kernel]] void details(int* p, kiln::view<int, 2> out, int one) {
  // A cached load is a load: it sees the store before it, and not the one after.
  *p = 1;
  out(0, 0) = kiln::ldcv(p, 0);
  *p = 2;
  const int before = kiln::ldca(p, 0);
  kiln::stcs(p + 1, -1, 3.75);
  out(0, 1) = 10 * before + kiln::ldca(p, 0);

  [[kiln::shared]] static int shared[2];
  int local[2] = {4, 5};
  kiln::stcg(shared, one, kiln::ldcs(local, one));
  out(0, 2) = kiln::ldcg(shared, one);
  out(1, 0) = kiln::ldcs(one ? shared + 1 : p, 0) + kiln::ldcs(one ? p : local, 0);
  kiln::stwb(out, std::tuple(-1, 1U), kiln::ldlu(out, std::array{0, -1}) + 1);
  kiln::stwt(out.slice(1, 2), true);
}

struct streams {
  [[kiln::load("cs")]] kiln::view<const particle> from;
  [[kiln::store("wt")]] particle* to;
};

[[gnu::noinline]] int last_id(kiln::view<const particle> all) { return all(all.size() - 1).id; }

[[kiln::kernel]] void attributes(streams s, [[kiln::store("cg")]] kiln::view<int> ids) {
  __builtin_memmove(s.to, s.from.data(), s.from.size() * sizeof(particle));
  s.to[0] = s.from(1);
  __builtin_memset(ids.data(), 0, ids.size() * sizeof(int));
  ids(1) = last_id(s.from);
  ids(2) = last_id({s.to, 1});
}

int main() {
  check_types<std::int8_t, std::int16_t, std::int32_t, std::int64_t, __int128_t, std::uint8_t,
              std::uint16_t, std::uint32_t, std::uint64_t, __uint128_t, bool, kiln::float16,
              kiln::bfloat16, float, double, std::complex<float>, std::complex<double>,
              kiln::float4, three_bytes, particle>();

  auto cell = kiln::zeros<int>(2);
  auto out = kiln::zeros<int>(2, 3);
  kiln::launch(details, {1, 1}, cell.data(), out, 1);
  CHECK_EQ(kiln::to_host(out), std::vector{1, 23, 5, 8, 6, 1});

  auto from = kiln::to_device<particle>({{1, 0, 0, 0, 7}, {2, 0, 0, 0, 8}, {3, 0, 0, 4, 9}});
  auto to = kiln::zeros<particle>(3);
  auto ids = kiln::to_device({5, 5, 5, 5});
  kiln::launch(attributes, {1, 1}, streams{from.view(), to.data()}, ids);
  CHECK_EQ(kiln::to_host(ids), std::vector{0, 9, 8, 0});
  CHECK(kiln::to_host(to)[0].mass == 2 && kiln::to_host(to)[2].z == 4);
}
