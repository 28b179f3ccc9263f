// libkiln serves a descriptor from newer headers if it understands all that is asked, and otherwise
// starts nothing.
// RUN: %kiln -O1 %s %link -o %t && %run %t
// RUN: %if emulator %{ env LD_LIBRARY_PATH=%emulator KILN_DEVICE=cuda KILN_EMULATOR_SM=80 %t %}
#include "check.hpp"

#include <kiln/kiln.hpp>

using kiln::detail::launch_attribute;
using kiln::detail::launch_attribute_id;
using kiln::detail::launch_descriptor;

[[kiln::kernel]] void count_blocks(int* blocks) {
  if (kiln::grid() == 0)
    *blocks = static_cast<int>(kiln::grid_dim().x);
}

namespace {

const void* const kernel = reinterpret_cast<const void*>(count_blocks);
constexpr launch_attribute in_blocks{launch_attribute_id::unit_of_grid, {0}};
constexpr launch_attribute in_threads{launch_attribute_id::unit_of_grid, {1}};

launch_descriptor with(std::initializer_list<launch_attribute> attributes) {
  return {sizeof(launch_descriptor),
          static_cast<std::uint32_t>(attributes.size()),
          attributes.begin(),
          /*grid=*/6,
          /*block=*/2,
          /*shared_bytes=*/0,
          /*stream=*/{}};
}

int blocks_of(const launch_descriptor& launch, kiln::device_array<int>& out) {
  int* const address = out.data();
  const void* const argument = &address;
  const std::size_t size = sizeof address;
  kiln::detail::launch_kernel(kernel, launch, &argument, &size, 1);
  return kiln::to_host(out)[0];
}

template <class... Parts>
void check_refused(const launch_descriptor& launch, Parts... parts) {
  auto out = kiln::zeros<int>(1);
  int* const address = out.data();
  const kiln::any_argument argument(kiln::type::parse("int32*"), &address);
  CHECK_THROWS(blocks_of(launch, out), parts...);
  CHECK_THROWS(kiln::detail::launch_any("count_blocks", launch, &argument, 1), parts...);
  CHECK_THROWS(kiln::detail::launch_picked(kernel, launch, &argument, 1), parts...);
  CHECK_THROWS(kiln::detail::max_resident_blocks(kernel, launch), parts...);
  CHECK_EQ(kiln::to_host(out)[0], 0);
}

void check_attributes() {
  auto out = kiln::zeros<int>(1);
  CHECK_EQ(blocks_of(with({}), out), 6);
  CHECK_EQ(blocks_of(with({in_threads}), out), 3);
  CHECK_EQ(blocks_of(with({in_blocks}), out), 6);

  const launch_attribute unknown{static_cast<launch_attribute_id>(9000), {2, 1, 1}};
  check_refused(with({unknown}), "attribute 9000 is not one that this libkiln knows");
  check_refused(with({in_threads, unknown}), "attribute 9000", "a newer one");
  check_refused(with({launch_attribute()}), "attribute 0 is not one");
  check_refused(with({in_threads, in_blocks}), "attribute 1 is given twice");
  check_refused(with({{launch_attribute_id::unit_of_grid, {2}}}), "attribute 1 has a value");
  check_refused(with({{launch_attribute_id::unit_of_grid, {1, 0, 1}}}), "attribute 1 has a value");
}

void check_clusters() {
  constexpr launch_attribute in_pairs{launch_attribute_id::cluster_dims, {2, 1, 1}};
  auto out = kiln::zeros<int>(1);
  CHECK_EQ(blocks_of(with({{launch_attribute_id::cluster_dims, {1, 1, 1}}}), out), 6);
  check_refused(with({{launch_attribute_id::cluster_dims, {2}}}), "needs at least one block");
  if (const int gpu = kiln::properties().compute_capability; gpu != 0 && gpu < 90)
    return check_refused(with({in_pairs}), "clusters need a GPU of sm_90 or later, but");
  CHECK_EQ(blocks_of(with({in_pairs}), out), 6);
  CHECK_EQ(blocks_of(with({in_pairs, in_threads}), out), 4);
}

void check_sizes() {
  struct {
    launch_descriptor known = with({});
    std::uint64_t added[2] = {};
  } newer;
  newer.known.size = sizeof newer;
  auto out = kiln::zeros<int>(1);
  CHECK_EQ(blocks_of(newer.known, out), 6);

  newer.added[1] = std::uint64_t{1} << 63;
  check_refused(newer.known, "sets a member that this libkiln does not know");
  newer.known.size = 0;
  check_refused(newer.known, "its descriptor has 0 bytes");
}

} // namespace

int main() {
  check_attributes();
  check_clusters();
  check_sizes();
}
