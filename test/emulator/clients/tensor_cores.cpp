// Runs matrix instructions and asynchronous copies, and prints a digest of all that each case
// leaves in registers and memory. The numbers are small and whole, so that no sum is rounded.
#include "driver.hpp"

#include <bit>
#include <cinttypes>
#include <cstring>
#include <random>
#include <sstream>

namespace {

using std::string;
using std::to_string;

/// The buffer has factors, then each thread's sums, then a copy of shared memory. That starts as a
/// copy of the factors.
constexpr unsigned threads = 128;
constexpr unsigned factor_bytes = 24 << 10;
constexpr unsigned sums = 32; ///< for each thread
constexpr unsigned sum_bytes = threads * sums * 4;

struct tensor {
  unsigned element_bytes = 2;
  std::vector<std::uint64_t> extents = {8};
  std::vector<std::uint64_t> strides = {};
  std::vector<unsigned> box = {8};
  unsigned swizzle = 0;
};

struct test_case {
  string name;
  string body;
  string factor_format = "u8";
  string sum_format = "s32";
  tensor mapped = {};
  unsigned blocks = 1; ///< in one cluster, of which only the last writes its results
};

template <class... Parts>
string join(const Parts&... parts) {
  std::ostringstream text;
  (text << ... << parts);
  return text.str();
}

string registers(const char* name, unsigned first, unsigned count) {
  string list;
  for (unsigned i = first; i < first + count; ++i)
    list += join(list.empty() ? "{" : ", ", name, i);
  return list + "}";
}

unsigned bytes_of(const string& format) {
  return format.ends_with("32") ? 4 : format.ends_with("16") ? 2 : 1;
}

std::uint32_t encode(int value, const string& format) {
  const auto single = std::bit_cast<std::uint32_t>(static_cast<float>(value));
  const auto half = std::bit_cast<std::uint16_t>(static_cast<_Float16>(value));
  const auto scaled = std::bit_cast<std::uint16_t>(static_cast<_Float16>(value / 256.F));
  return format == "f32"    ? single
         : format == "tf32" ? single | (value ? 0x1fff : 0) // Bits that the product must ignore.
         : format == "bf16" ? single >> 16
         : format == "f16"  ? half
         : format == "e5m2" ? half >> 8
         : format == "e4m3" ? (scaled >> 8 & 0x80) | (scaled >> 7 & 0x7f)
                            : value * 31;
}

std::vector<unsigned char> input_for(const test_case& tried) {
  std::vector<unsigned char> bytes(2 * factor_bytes + sum_bytes);
  std::mt19937 engine(1);
  for (std::size_t at = 0; at < factor_bytes + sum_bytes;) {
    const string& format = at < factor_bytes ? tried.factor_format : tried.sum_format;
    const std::uint32_t bits =
        format == "u8" ? engine() : encode(static_cast<int>(engine() % 9) - 4, format);
    std::memcpy(&bytes[at], &bits, bytes_of(format));
    at += bytes_of(format);
  }
  return bytes;
}

/// The body finds factors in `%f`, in `%shared` and at `%data`, its sums in `%d`, and an mbarrier
/// for one arrival at `ready`. `%own` is 16 times the thread's index.
string kernel_for(const string& body, std::size_t number) {
  string load;
  string store;
  for (unsigned i = 0; i < sums; ++i) {
    load += join("ld.global.b32 %d", i, ", [%sums+", factor_bytes + 4 * i, "];\n");
    store += join("st.global.b32 [%sums+", factor_bytes + 4 * i, "], %d", i, ";\n");
  }
  const auto for_each_unit = [](const string& move) {
    return join("{ mov.u32 %r0, %own; again: cvt.u64.u32 %x0, %r0; add.u64 %x0, %x0, %data;"
                "add.u32 %r1, %r0, %shared;",
                move, "add.u32 %r0, %r0, 2048; setp.lt.u32 %p, %r0, ", factor_bytes,
                "; @%p bra again; }\n");
  };
  return join(".entry case", number, "(.param .u64 data, .param .align 64 .b8 map[128]) {", R"(
    .reg .b32 %f<8>, %d<32>, %r<8>, %own, %shared; .reg .b64 %data, %sums, %map, %x<3>;
    .reg .pred %p, %first;
    ld.param.u64 %data, [data]; mov.b64 %map, map; cvta.param.u64 %map, %map;
    mov.u32 %r0, %tid.x; shl.b32 %own, %r0, 4; setp.eq.u32 %first, %r0, 0;
    mad.wide.u32 %sums, %r0, 128, %data; mad.wide.u32 %x0, %r0, 32, %data;
    ld.global.v4.b32 {%f0, %f1, %f2, %f3}, [%x0]; ld.global.v4.b32 {%f4, %f5, %f6, %f7}, [%x0+16];
    mov.u32 %shared, dynamic; add.u32 %shared, %shared, 1023; and.b32 %shared, %shared, -1024;
    @%first mbarrier.init.shared.b64 [ready], 1; fence.mbarrier_init.release.cluster;)",
              load,
              for_each_unit("ld.global.v4.b32 {%r4, %r5, %r6, %r7}, [%x0];"
                            "st.shared.v4.b32 [%r1], {%r4, %r5, %r6, %r7};"),
              "fence.proxy.async; bar.sync 0;\n", body, R"(
    bar.sync 1, 128;
    mov.u32 %r0, %ctaid.x; mov.u32 %r1, %nctaid.x; add.u32 %r0, %r0, 1; setp.ne.u32 %p, %r0, %r1;
    @%p ret;)",
              store,
              for_each_unit(join("ld.shared.v4.b32 {%r4, %r5, %r6, %r7}, [%r1];"
                                 "st.global.v4.b32 [%x0+",
                                 factor_bytes + sum_bytes, "], {%r4, %r5, %r6, %r7};")),
              "}\n");
}

string sum_for(const string& factor) { return factor.ends_with("8") ? "s32" : "f32"; }

void add_warp_cases(std::vector<test_case>& all) {
  const auto product = [&](const string& a, const string& b, const string& sum, unsigned bytes) {
    const string name = join("mma.sync.aligned.m16n8k", bytes / bytes_of(a), ".row.col.", sum, ".",
                             a, ".", b, ".", sum);
    const unsigned count = bytes_of(sum);
    all.push_back({name,
                   join(name, registers("%d", 4, count), ",", registers("%f", 0, bytes / 8), ",",
                        registers("%f", 4, bytes / 16), ",", registers("%d", 0, count), ";"),
                   a, sum});
  };
  for (const string format : {"f16", "bf16", "tf32", "s8", "u8", "e4m3", "e5m2"})
    product(format, format, sum_for(format), 32);
  for (const string format : {"f16", "bf16", "tf32", "s8"})
    product(format, format, sum_for(format), 16);
  product("f16", "f16", "f16", 32);
  product("u8", "s8", "s32", 32);

  for (const unsigned count : {1, 2, 4}) {
    for (const char* const order : {"", ".trans"}) {
      const string form = join("matrix.sync.aligned.m8n8.x", count, order, ".shared.b16");
      const string place = "mad.lo.u32 %r0, %own, 3, %shared;";
      const string list = registers("%d", 0, count);
      all.push_back({"ld" + form, join(place, "ld", form, list, ", [%r0];")});
      all.push_back({"st" + form, join(place, "st", form, " [%r0], ", list, ";")});
    }
  }
  all.push_back({"elect", "elect.sync %d0|%p, -1; selp.u32 %d1, 1, 0, %p;"});
}

void add_warpgroup_cases(std::vector<test_case>& all) {
  const auto product = [&](const string& format, const string& sum, unsigned columns,
                           unsigned swizzle, const string& left, const string& options,
                           bool transposes = false) {
    // Offsets that differ, and a start within a swizzled row, tell the fields apart.
    const std::uint64_t fields =
        std::uint64_t{swizzle} << 62 | std::uint64_t{1024 / 16} << 32 | 2048 / 16 << 16;
    const unsigned within_row = swizzle == 3 || transposes ? 0 : 2;
    const string name = join("wgmma.mma_async.sync.aligned.m64n", columns, "k",
                             32 / bytes_of(format), ".", sum, ".", format, ".", format);
    const string step = join(name, registers("%d", 0, columns * bytes_of(sum) / 8), ", ", left,
                             ", %x1, ", options, ";");
    all.push_back(
        {join(name, " swizzle ", swizzle, ", ", left, ", ", options),
         join("bfe.u32 %r0, %shared, 4, 14; cvt.u64.u32 %x0, %r0; add.u64 %x0, %x0, ",
              fields + within_row, "U; add.u64 %x1, %x0, 256; wgmma.fence.sync.aligned;", step,
              step, "wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;"),
         format, sum});
  };
  const string held = registers("%f", 0, 4);
  for (unsigned swizzle = 0; swizzle < 4; ++swizzle) {
    product("f16", "f32", 64, swizzle, "%x0", "1, 1, 1, 0, 0");
    product("bf16", "f32", 64, swizzle, "%x0", "1, 1, -1, 1, 0", true);
    product("f16", "f16", 128, swizzle, held, "1, 1, 1, 1", true);
    product("tf32", "f32", 24, swizzle, "%x0", "1, -1, 1");
    product("s8", "s32", 32, swizzle, "%x0", "1");
  }
  product("bf16", "f32", 8, 1, held, "0, 1, 1, 0");
  product("tf32", "f32", 16, 1, held, "1, 1, 1");
  product("u8", "s32", 16, 1, held, "0");
  product("e4m3", "f32", 64, 1, "%x0", "1, 1, 1");
  product("e5m2", "f32", 64, 2, held, "1, 1, 1");
}

constexpr const char* await =
    "{ .reg .pred done; again: mbarrier.try_wait.parity.shared.b64 done, [ready], 0;"
    "@!done bra again; }";

string expect(std::uint64_t bytes) {
  return join("@%first mbarrier.arrive.expect_tx.shared.b64 _, [ready], ", bytes, ";");
}

void add_copy_cases(std::vector<test_case>& all) {
  const string places = "add.u32 %r0, %shared, %own; mad.wide.u32 %x0, %own, 3, %data;";
  all.push_back({"cp.async", places + R"(mov.u32 %r1, %tid.x; rem.u32 %r1, %r1, 17;
    cp.async.cg.shared.global [%r0], [%x0], 16, %r1; cp.async.commit_group;
    cp.async.ca.shared.global [%r0+2052], [%x0], 4; cp.async.commit_group;
    cp.async.wait_group 1; ld.shared.b32 %d0, [%r0+4];
    setp.lt.u32 %p, %r1, 5; cp.async.ca.shared.global [%r0+4096], [%x0+8], 8, %p;
    cp.async.wait_all;)"});
  all.push_back({"cp.async.mbarrier.arrive", join(places, R"(
    cp.async.cg.shared.global [%r0], [%x0], 16; cp.async.mbarrier.arrive.shared.b64 [ready];
    bar.sync 0; @%first mbarrier.arrive.shared.b64 _, [ready];)",
                                                  await, "ld.shared.b32 %d0, [%shared+2000];")});
  all.push_back(
      {"cp.async.mbarrier.arrive.noinc", join(places, R"(
    @%first mbarrier.inval.shared.b64 [ready]; @%first mbarrier.init.shared.b64 [ready], 128;
    bar.sync 0; cp.async.cg.shared.global [%r0], [%x0], 16;
    cp.async.mbarrier.arrive.noinc.shared.b64 [ready];)",
                                              await, "ld.shared.b32 %d0, [%shared+2000];")});
  all.push_back({"mbarrier", R"(@!%first bra end;
    mbarrier.test_wait.parity.shared.b64 %p, [ready], 1; selp.u32 %d0, 1, 0, %p;
    mbarrier.expect_tx.shared.b64 [ready], 48; mbarrier.arrive.shared.b64 %x0, [ready];
    mbarrier.test_wait.shared.b64 %p, [ready], %x0; selp.u32 %d1, 1, 0, %p;
    mbarrier.complete_tx.shared.b64 [ready], 48;
    mbarrier.test_wait.shared.b64 %p, [ready], %x0; selp.u32 %d2, 1, 0, %p;
    mbarrier.test_wait.parity.shared.b64 %p, [ready], 1; selp.u32 %d3, 1, 0, %p; end:)"});
  all.push_back({"cp.async.bulk", join(expect(4112), R"(
    @%first cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes
        [%shared+16], [%data+8000], 4112, [ready];)",
                                       await, R"(
    @%first cp.async.bulk.global.shared::cta.bulk_group [%data+48], [%shared+32], 1008;
    cp.async.bulk.commit_group; cp.async.bulk.wait_group.read 0;)")});
}

void add_tensor_cases(std::vector<test_case>& all) {
  const auto copy = [&](const tensor& mapped, const string& corner, unsigned offset) {
    std::uint64_t bytes = mapped.element_bytes;
    for (const unsigned extent : mapped.box)
      bytes *= extent;
    const string form = join("@%first cp.async.bulk.tensor.", mapped.box.size(), "d");
    const string name = join(" of ", bytes, " bytes, swizzle ", mapped.swizzle, ", at ", corner);
    const string box = join("[%shared+", offset, "]");
    all.push_back({"load" + name,
                   join("prefetch.tensormap [%map];", expect(bytes), form,
                        ".shared::cluster.global.tile.mbarrier::complete_tx::bytes ", box,
                        ", [%map, {", corner, "}], [ready];", await),
                   "u8", "s32", mapped});
    if (corner.find('-') == string::npos)
      all.push_back({"store" + name,
                     join(form, ".global.shared::cta.bulk_group [%map, {", corner, "}], ", box,
                          "; cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;"),
                     "u8", "s32", mapped});
  };
  for (unsigned swizzle = 0; swizzle < 4; ++swizzle) {
    const tensor matrix{2, {72, 30}, {176}, {8U << swizzle, 20}, swizzle};
    copy(matrix, "8, 3", 0);
    copy(matrix, "64, 17", 384);
    copy(matrix, "-8, -5", 1024);
  }
  copy({2, {21, 30}, {176}, {32, 20}, 2}, "0, 0", 0);
  copy({1, {100}, {}, {48}}, "32", 128);
  copy({4, {12, 5, 4}, {64, 400}, {8, 4, 3}, 1}, "8, 2, 2", 0);
  copy({1, {32, 5, 4, 3}, {48, 256, 1040}, {32, 2, 3, 2}}, "16, 1, 2, 1", 0);
  copy({2, {16, 3, 4, 3, 2}, {32, 96, 384, 1152}, {16, 3, 2, 2, 2}, 1}, "0, 1, 3, 0, 1", 0);
}

void add_cluster_cases(std::vector<test_case>& all) {
  const auto in_pair = [&](const char* name, const string& body) {
    constexpr const char* sync = "barrier.cluster.arrive; barrier.cluster.wait;";
    all.push_back(
        {.name = name,
         .body = join("mov.u32 %r2, %cluster_ctarank; xor.b32 %r3, %r2, 1;", sync, body, sync),
         .blocks = 2});
  };
  in_pair("mapa", R"(add.u32 %r0, %shared, %own; mapa.shared::cluster.u32 %r0, %r0, %r3;
    st.shared::cluster.b32 [%r0], %r2; atom.shared::cluster.add.u32 %d0, [%r0+4], %r3;
    getctarank.shared::cluster.u32 %d1, %r0; getctarank.shared::cluster.u32 %d2, %shared;
    cvt.u64.u32 %x0, %r0; cvta.shared::cluster.u64 %x0, %x0; ld.b32 %d3, [%x0+8];
    isspacep.shared %p, %x0; selp.u32 %d4, 1, 0, %p;
    isspacep.shared::cluster %p, %x0; selp.u32 %d5, 1, 0, %p;
    mapa.u64 %x0, %x0, %r2; isspacep.shared %p, %x0; selp.u32 %d6, 1, 0, %p;)");
  in_pair("an arrival in another block", join(R"(mapa.shared::cluster.u32 %r0, ready, %r3;
    @%first mbarrier.arrive.release.cluster.shared::cluster.b64 _, [%r0];)",
                                              await));
  in_pair("a bulk copy to another block", join(expect(512), R"(
    mapa.shared::cluster.u32 %r0, ready, %r3; mapa.shared::cluster.u32 %r1, %shared, %r3;
    @%first cp.async.bulk.shared::cluster.shared::cta.mbarrier::complete_tx::bytes
        [%r1], [%shared+2048], 512, [%r0];)",
                                               await));
  in_pair("multicast", join(expect(512), R"({ .reg .b16 ranks; mov.b16 ranks, 3;
    setp.eq.and.u32 %p, %r2, 0, %first;
    @%p cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster
        [%shared], [%data+4096], 512, [ready], ranks; })",
                            await));
}

status encode_map(driver& device, void* map, const tensor& mapped, device_address data) {
  const unsigned steps[] = {1, 1, 1, 1, 1};
  const std::uint64_t no_strides = 0;
  return device.cuTensorMapEncodeTiled(
      map, static_cast<tensor_element>(std::countr_zero(mapped.element_bytes)), mapped.box.size(),
      std::bit_cast<void*>(data), mapped.extents.data(),
      mapped.strides.empty() ? &no_strides : mapped.strides.data(), mapped.box.data(), steps, 0,
      static_cast<tensor_swizzle>(mapped.swizzle), tensor_promotion::bytes_128, 0);
}

void print_refusals(driver& device, device_address data) {
  alignas(64) unsigned char map[128];
  const auto show = [&](const char* name, const tensor& mapped, unsigned offset = 0) {
    std::printf("%8u a map with %s\n",
                static_cast<unsigned>(encode_map(device, map, mapped, data + offset)), name);
  };
  show("misaligned data", {}, 8);
  show("no elements", {2, {0}});
  show("too many elements", {2, {(std::uint64_t{1} << 32) + 1}});
  show("an odd stride", {2, {8, 8}, {24}, {8, 8}});
  show("a huge stride", {2, {8, 8}, {std::uint64_t{1} << 40}, {8, 8}});
  show("rows that overlap", {2, {64, 8}, {16}, {8, 8}});
  show("a tall box", {2, {8, 8}, {16}, {8, 257}});
  show("an odd box", {2, {8}, {}, {4}});
  show("a box that is wider than its swizzle", {2, {64}, {}, {32}, 1});
}

} // namespace

int main() {
  std::vector<test_case> all;
  for (const auto add :
       {add_warp_cases, add_warpgroup_cases, add_copy_cases, add_tensor_cases, add_cluster_cases})
    add(all);
  string ptx = ".version 8.4\n.target sm_90a\n.address_size 64\n"
               ".shared .align 8 .b64 ready; .extern .shared .align 16 .b8 dynamic[];\n";
  for (std::size_t number = 0; number < all.size(); ++number)
    ptx += kernel_for(all[number].body, number);

  driver device;
  device.load(ptx);
  device_address data = 0;
  require(device.cuMemAlloc(&data, 2 * factor_bytes + sum_bytes));
  for (std::size_t number = 0; number < all.size(); ++number) {
    std::vector<unsigned char> bytes = input_for(all[number]);
    const auto host = reinterpret_cast<device_address>(bytes.data());
    alignas(64) unsigned char map[128];
    require(encode_map(device, map, all[number].mapped, data));
    require(device.cuMemcpyAsync(data, host, bytes.size(), nullptr));
    const cluster_attribute cluster{.blocks = {all[number].blocks, 1, 1}};
    const extended_launch shape{
        cluster.blocks, {threads, 1, 1}, factor_bytes + 1024, nullptr, &cluster};
    void* parameters[] = {&data, map};
    require(device.cuLaunchKernelEx(&shape, device.find("case" + to_string(number)), parameters,
                                    nullptr));
    require(device.cuMemcpyAsync(host, data, bytes.size(), nullptr));
    require(device.cuCtxSynchronize());
    std::uint64_t digest = 0;
    for (const unsigned char byte : bytes)
      digest = (digest ^ digest >> 29 ^ byte) * 0x9e37'79b9'7f4a'7c15;
    std::printf("%08" PRIx64 " %s\n", digest >> 32, all[number].name.c_str());
  }
  print_refusals(device, data);
}
