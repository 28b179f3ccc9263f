// Where the arguments do not bound a pointer's accesses, it is apart from what lies in another
// allocation, if no array can go past that kind of allocation.
// RUN: %kiln -O2 %s %link -o %t && %run_device KILN_LOG=launch KILN_VARIANTS=eager %t
#include "Inputs/twins.hpp"

#include <kiln/detail/variant_probe.hpp>

#include <dlfcn.h>

namespace {

constexpr int count = 64;
constexpr std::size_t bytes = count * sizeof(int);

template <class... Arguments>
void call(const char* name, Arguments... arguments) {
  static void* const driver = dlopen("libcuda.so.1", RTLD_NOW);
  using lookup = int(const char*, void**, int, std::uint64_t, void*);
  void* function = nullptr;
  reinterpret_cast<lookup*>(dlsym(driver, "cuGetProcAddress_v2"))(name, &function, 12'000, 1,
                                                                  nullptr);
  if (!function)
    function = dlsym(driver, name);
  CHECK_EQ(reinterpret_cast<int (*)(Arguments...)>(function)(arguments...), 0);
}

int* plain_memory(std::size_t size = bytes + 4) {
  int* memory = nullptr;
  call("cuMemAlloc", &memory, size);
  return memory;
}

int* pooled_memory() {
  const unsigned properties[22] = {1, 0, 1, 0}; // pinned, on device 0
  void* pool = nullptr;
  int* memory = nullptr;
  call("cuMemPoolCreate", &pool, properties);
  call("cuMemAllocFromPoolAsync", &memory, bytes + 4, pool, nullptr);
  return memory;
}

/// A mapping in a reservation of its own.
int* mapped_memory() {
  constexpr std::size_t page = 2 << 20;
  const unsigned properties[8] = {1, 0, 1, 0};
  const unsigned access[3] = {1, 0, 3}; // device 0 reads and writes
  int* memory = nullptr;
  unsigned long long handle = 0;
  call("cuMemAddressReserve", &memory, page, page, nullptr, 0ULL);
  call("cuMemCreate", &handle, page, properties, 0ULL);
  call("cuMemMap", memory, page, std::size_t{0}, handle, 0ULL);
  call("cuMemSetAccess", memory, page, access, std::size_t{1});
  return memory;
}

[[kiln::kernel]] void gather(int* y, const int* x, const int* bias, kiln::view<const long> at) {
  const kiln::index_t i = kiln::grid();
  y[i] = 0;
  y[i] += x[at(i)] + (bias ? bias[at(i)] : 0);
}

[[kiln::kernel]] void through_table(int* y, const int* x, int* const* table) {
  const kiln::index_t i = kiln::grid();
  const int before = x[i];
  table[0][i] = before + 1;
  y[i] = x[i];
}

[[kiln::device]] int tally[count];

[[kiln::kernel]] void find_tally(int** address) { *address = tally; }

[[kiln::kernel]] void beside_variable(int* y, const int* x) {
  const kiln::index_t i = kiln::grid();
  y[i] = x[i];
  ++tally[i];
  y[i] += x[i];
}

kiln::view<int> elements(int* data) { return {data, count}; }

/// Checks the result of a gather from `first` elements past `x`, and what the log says.
void expect(int* y, int* x, const char* words, long first = 0) {
  std::vector<int> values(count), wanted(count);
  std::vector<long> indices(count);
  for (int i = 0; i < count; ++i) {
    values[i] = 3 * i;
    indices[i] = first + (i ^ 5);
    wanted[i] = 3 * (i ^ 5);
  }
  kiln::copy(values, elements(x + first));
  const auto at = kiln::to_device(indices);
  const std::string log = log_of([&] { kiln::launch(gather, {1, count}, y, x, nullptr, at); });
  if (log.find(words) == std::string::npos)
    check::fail(words, 0, log.c_str());
  CHECK_EQ(kiln::to_host(elements(y)), wanted);
}

} // namespace

int main() {
  // After an odd size the driver leaves a gap, so that no array points just past another.
  auto y = kiln::zeros<int>(2 * count + 1), x = kiln::zeros<int>(count);
  kiln::detail::force_variant("disjoint");
  const char* const apart = "): disjoint";
  const char* const shared = "'y' may overlap 'x' in the allocation that they share";

  expect(y.data(), x.data(), apart);
  expect(y.data(), y.data() + count, shared);
  expect(y.data(), plain_memory() + 1, apart, -1);
  expect(pooled_memory(), pooled_memory(), apart);
  expect(kiln::managed_array<int>(count).data(), x.data(), apart);
  expect(y.data(), x.data() + count, "'y' may overlap 'x'", -count);
  expect(mapped_memory(), mapped_memory(), "the allocation of 'y' is not known");
  expect(y.data(), kiln::mapped_array<int>(count).data(), "the allocation of 'x' is not known");

  // A GPU's driver may give the addresses of two allocations to one.
  int* const halves[] = {plain_memory(2 * bytes + 4), plain_memory(2 * bytes + 4)};
  expect(halves[0], halves[1], apart);
  for (int* const half : halves)
    call("cuMemFree", half);
  int* const whole = plain_memory(4 * bytes);
  expect(whole, whole + 2 * count, shared);

  // A pointer from memory, or a device variable, may be any of the arguments.
  for (const char* variant : {"disjoint", "contiguous"}) {
    kiln::detail::force_variant(variant);
    kiln::copy(std::vector(count, 4), x);
    auto table = kiln::to_device({x.data()});
    kiln::launch(through_table, {1, count}, y.data(), x.data(), table.data());
    CHECK_EQ(kiln::to_host(elements(y.data())), std::vector(count, 5));

    kiln::launch(find_tally, {}, table.data());
    int* const variable = kiln::to_host(table)[0];
    kiln::copy(std::vector(count, 4), elements(variable));
    kiln::launch(beside_variable, {1, count}, y.data(), variable);
    CHECK_EQ(kiln::to_host(elements(y.data())), std::vector(count, 9));
  }
}
