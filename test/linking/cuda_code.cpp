// Each form of CUDA code links, and runs where there is a GPU. Linking itself needs none.
// REQUIRES: nvcc
// NOT-EMULATED: it links cubins and LTO-IR
// RUN: nvcc -arch=sm_75 -dc %S/Inputs/scale.cu -o %t.o
// RUN: nvcc -arch=compute_75 -rdc=true -ptx %S/Inputs/scale.cu -o %t.ptx
// RUN: nvcc -arch=sm_75 -rdc=true -dlto -ltoir %S/Inputs/scale.cu -o %t.ltoir
// RUN: nvcc -arch=sm_90 -rdc=true -cubin %t.ptx -o %t.cubin
// RUN: nvcc -arch=sm_75 -rdc=true -fatbin %t.ptx -o %t.fatbin
// RUN: nvcc -gencode arch=compute_75,code=lto_75 -dc %S/Inputs/scale.cu -o %t.lto.o
// RUN: rm -f %t.a && llvm-ar rc %t.a %t.o
// RUN: %kiln -O1 %s %link -o %t
// RUN: %run %t %t.cubin %t.ptx %t.fatbin %t.o %t.a %t.ltoir %t.lto.o %S/Inputs/scale.cu

#include <kiln/kiln.hpp>
#include <kiln/linkable_code.hpp>

#include "check.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <span>
#include <utility>

namespace fs = std::filesystem;
using kiln::code_kind;
using kiln::linkable_code;

extern "C" [[kiln::device]] int scale(int value);
namespace maths {
[[kiln::device]] void halve(float& value);
extern "C" [[kiln::device]] int seven();
} // namespace maths
struct pair {
  int first, second;
};
extern "C" [[kiln::device]] int sum(pair both);

[[kiln::kernel]] void scales(kiln::view<int> out) { out(0) = scale(7); }
[[kiln::kernel]] void scales_twice(kiln::view<int> out) { out(0) = scale(scale(1)); }
[[kiln::kernel]] void sevens(kiln::view<int> out) { out(0) = maths::seven(); }
[[kiln::kernel]] void sums(kiln::view<int> out) { out(0) = sum({1, 2}); }
[[kiln::kernel]] void halves(kiln::view<int> out) {
  float value = 10;
  maths::halve(value);
  out(0) = static_cast<int>(value);
}

bool on_gpu() { return kiln::current_backend() == kiln::backend_kind::cuda; }

int run(void (*kernel)(kiln::view<int>)) {
  auto out = kiln::zeros<int>(1);
  kiln::launch(kernel, {1, 1}, out);
  return kiln::to_host(out)[0];
}

void check_gives(void (*kernel)(kiln::view<int>), int value) {
  CHECK(kiln::prelink(kernel, 90).cubin.starts_with("\177ELF"));
  if (on_gpu())
    CHECK_EQ(run(kernel), value);
  else
    CHECK_THROWS(run(kernel), "CPU back end", "GPU-only code");
}

linkable_code source(const std::string& text, const std::string& name = "typed.cu") {
  return {code_kind::cuda_source, text, name};
}

const std::string scale_by_macro = R"(extern "C" __device__ int scale(int x) { return x * N; })";

void check_racing_processes(const char* ptx) {
  kiln::link("scale", linkable_code::from_file(ptx));
  for (int i = 0; i < 4; ++i)
    if (fork() == 0)
      _exit(kiln::prelink(scales, 80).cubin.starts_with("\177ELF") ? 0 : 1);
  for (int status = 0; wait(&status) > 0;)
    CHECK_EQ(status, 0);
  CHECK(kiln::prelink(scales, 80).was_cached);
}

void check_cache(const fs::path& folder) {
  CHECK_EQ(std::distance(fs::directory_iterator(folder), {}), 1);
  const fs::path entry = *fs::directory_iterator(folder);
  const std::string cubin = kiln::prelink(scales, 80).cubin;
  const auto check_repaired = [&] {
    const kiln::link_result again = kiln::prelink(scales, 80);
    CHECK(!again.was_cached && again.cubin == cubin);
    CHECK(kiln::prelink(scales, 80).was_cached);
  };
  const auto size = static_cast<std::streamoff>(fs::file_size(entry));
  std::fstream(entry).seekp(size - 40) << "damaged";
  check_repaired();
  for (const std::streamoff length : {size / 2, std::streamoff{0}}) {
    fs::resize_file(entry, length);
    check_repaired();
  }
  CHECK(!kiln::prelink(scales, 86).was_cached);
  CHECK(!kiln::prelink(scales_twice, 80).was_cached);

  setenv("KILN_CACHE_DIR", (entry / "below a file").c_str(), 1);
  CHECK(kiln::prelink(scales, 80).cubin == cubin);
  setenv("KILN_CACHE_DIR", folder.c_str(), 1);
}

void check_eviction(const fs::path& folder) {
  const auto add = [&](const char* name, int hours_old) {
    std::ofstream(folder / name) << std::string(700'000, 'x');
    fs::last_write_time(folder / name,
                        fs::file_time_type::clock::now() - std::chrono::hours(hours_old));
    return folder / name;
  };
  const fs::path foreign = add("notes.zst", 3);
  const fs::path older = add("1.zst", 2);
  const fs::path newer = add("2.zst", 1);
  setenv("KILN_CACHE_MIB", "1", 1);
  CHECK(!kiln::prelink(scales, 89).was_cached);
  CHECK(fs::exists(foreign) && !fs::exists(older) && fs::exists(newer));
  CHECK(kiln::prelink(scales, 89).was_cached);
  setenv("KILN_CACHE_MIB", "1 GB", 1);
  CHECK_THROWS(kiln::prelink(scales, 87), "KILN_CACHE_MIB is '1 GB'");
  unsetenv("KILN_CACHE_MIB");
}

void check_sources(const fs::path& folder) {
  for (const int factor : {5, 6}) {
    kiln::link("scale", source(scale_by_macro).with_options({"-DN=" + std::to_string(factor)}));
    CHECK(!kiln::prelink(scales, 90).was_cached);
    CHECK(kiln::prelink(scales, 90).was_cached);
    check_gives(scales, 7 * factor);
  }

  std::ofstream(folder / "with header.cu") << "#include \"factor.h\"\n" << scale_by_macro;
  std::string previous;
  for (const int factor : {8, 9}) {
    std::ofstream(folder / "factor.h") << "#define N " << factor;
    kiln::link("scale", linkable_code::from_file(folder / "with header.cu"));
    const std::string cubin = kiln::prelink(scales, 90).cubin;
    CHECK(cubin != std::exchange(previous, cubin));
    check_gives(scales, 7 * factor);
  }

  kiln::link("maths::halve",
             {source("extern __device__ float ratio;\n"
                     "namespace maths { __device__ void halve(float& x) { x *= ratio; } }"),
              source("__device__ float ratio = 0.5f;")});
  check_gives(halves, 5);

  for (const char* name : {"maths::seven", "seven"}) {
    kiln::link(name, source(R"(extern "C" __device__ int seven() { return 7; })"));
    check_gives(sevens, 7);
    kiln::link(name, {});
    CHECK_THROWS(kiln::prelink(sevens, 90), "unresolved");
  }
}

void check_errors(const char* cubin, const char* fatbin, const char* archive) {
  kiln::link("scale", source(scale_by_macro, "broken.cu"));
  CHECK_THROWS(kiln::prelink(scales, 90), "'scales'", "broken.cu(1)", "\"N\" is undefined");
  kiln::link("scale", source("__device__ int other() { return 1; }", "other.cu"));
  CHECK_THROWS(kiln::prelink(scales, 90), "other.cu", "Undefined reference to 'scale'");
  kiln::link("scale", source(R"(extern "C" __device__ double scale(double x) { return x; })"));
  CHECK_THROWS(kiln::prelink(scales, 90), "prototypes of 'scale'", "(4) -> (4) in cuda_code.cpp",
               "(8) -> (8) in typed.cu");
  kiln::link("scale", linkable_code(code_kind::ptx, "no PTX", "garbage.ptx"));
  CHECK_THROWS(kiln::prelink(scales, 90), "garbage.ptx");
  kiln::link("scale", linkable_code::from_file(cubin));
  CHECK_THROWS(kiln::prelink(scales, 80), "sm_80", cubin, "another architecture");
  CHECK_THROWS(kiln::prelink(scales, 7), "sm_7");
  std::ifstream file(cubin);
  std::string newer(std::istreambuf_iterator<char>(file), {});
  newer.replace(newer.find("release ") + 8, 4, "99.1");
  kiln::link("scale", linkable_code(code_kind::cubin, newer, "newer.cubin"));
  CHECK_THROWS(kiln::prelink(scales, 80), "newer.cubin was built by CUDA 99.1", "is of CUDA 1");
  kiln::link("scale", {});
  CHECK_THROWS(kiln::prelink(scales, 90), "'scale'", "unresolved");

  kiln::link("maths::halve", {source("namespace maths { __device__ void halve(float&) {} }\n"
                                     "extern \"C\" __device__ int scale(int, int);\n"
                                     "__device__ int use() { return scale(1, 2); }"),
                              linkable_code::from_file(archive)});
  CHECK_THROWS(kiln::prelink(halves, 90), "prototypes of 'scale'");

  kiln::link("sum", source("// never read"));
  CHECK_THROWS(run(sums), "'sum' passes an object by value");
  CHECK_THROWS(linkable_code::from_file("missing.cu"), "missing.cu", "No such file");
  CHECK_THROWS(linkable_code::from_file("notes.txt"), "cannot tell");
  CHECK_THROWS(source(""), "is empty");
  for (const auto& [kind, path] :
       {std::pair(code_kind::cubin, cubin), {code_kind::fatbin, fatbin}}) {
    std::string start(300, '\0');
    std::ifstream(path).read(start.data(), std::ssize(start));
    CHECK_THROWS(linkable_code(kind, start), "cut short");
  }
  CHECK_THROWS(linkable_code::from_file(cubin).with_options({"-DN"}), "takes no options");
}

int set_up = 0;
int torn_down = 0;

void check_callbacks(const char* ptx) {
  const auto setup = [](const kiln::linked_module& module) {
    ++set_up;
    module.write("factor", module.kernel_name() == "scales" ? 10 : 20);
    CHECK_THROWS(module.write("factor", 1.0), "4 bytes, not 8");
    CHECK_THROWS(module.read<int>("absent"), "no variable 'absent'");
  };
  const auto teardown = [](const kiln::linked_module& module) {
    torn_down += module.read<int>("factor");
  };
  std::atexit([] {
    if (torn_down != 30)
      _exit(1);
  });
  kiln::link("scale", linkable_code::from_file(ptx).with_setup(setup).with_teardown(teardown));
  for (int round = 0; round < 2; ++round) {
    CHECK_EQ(run(scales), 70);
    CHECK_EQ(run(scales_twice), 400);
    kiln::link("unrelated", {});
  }
  CHECK_EQ(set_up, 2);
  CHECK_EQ(torn_down, 0);
}

int main(int count, char** arguments) {
  std::string folder = fs::temp_directory_path() / "kiln-cache-XXXXXX";
  setenv("KILN_CACHE_DIR", mkdtemp(folder.data()), 1);
  const char* const cubin = arguments[1];
  const char* const ptx = arguments[2];
  check_racing_processes(ptx);
  check_cache(folder);
  check_eviction(folder);

  const bool runs_cubin = !on_gpu() || kiln::properties().compute_capability == 90;
  for (const char* path : std::span(arguments, count).subspan(runs_cubin ? 1 : 2)) {
    kiln::link("scale", linkable_code::from_file(path));
    check_gives(scales, 21);
  }
  check_sources(folder);
  check_errors(cubin, arguments[3], arguments[5]);
  if (on_gpu())
    check_callbacks(ptx);
  fs::remove_all(folder);
}
