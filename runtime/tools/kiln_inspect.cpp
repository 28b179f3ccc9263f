// kiln-inspect: prints the kernels of a built file.
#include <kiln/error.hpp>
#include <kiln/inspect.hpp>

#include <getopt.h>
#include <iomanip>
#include <iostream>

namespace {

constexpr const char* usage = R"(usage: kiln-inspect [--json] [--ptx] FILE

Prints the kernels of an object file, archive, shared library or program.
  --json  every field, as JSON
  --ptx   the PTX instead; with --json, as well
)";

void end_line_with(const std::vector<kiln::property>& properties) {
  for (const auto& [name, value] : properties)
    std::cout << ", " << name << ": " << value;
  std::cout << '\n';
}

void print(const kiln::parameter_info& parameter) {
  std::cout << "    " << parameter.name << ": " << parameter.type
            << (parameter.has_default ? " = default" : "");
  end_line_with(parameter.properties);
  for (const kiln::leaf_info& leaf : parameter.leaves) {
    const std::string type =
        leaf.type == "bytes" ? "b8[" + std::to_string(leaf.size) + "]" : leaf.type;
    std::cout << std::right << std::setw(11) << leaf.offset << "  " << std::left << std::setw(4)
              << type << ' ' << leaf.name;
    end_line_with(leaf.properties);
  }
}

void print(const kiln::kernel_info& kernel) {
  std::cout << kernel.signature << "\n  defined at: " << kernel.location
            << "\n  compiled in: " << kernel.source << "\n  symbol: " << kernel.symbol
            << "\n  architectures:";
  for (const std::string& architecture : kernel.architectures)
    std::cout << ' ' << architecture;
  std::cout << "\n  launch: " << (kernel.cooperative ? "cooperative" : "ordinary")
            << "\n  static shared memory: " << kernel.static_shared_bytes << " bytes\n";
  for (const auto& [name, value] : kernel.properties)
    std::cout << "  " << name << ": " << value << '\n';
  for (const kiln::resource_info& usage : kernel.resources) {
    std::cout << "  " << usage.architecture << ": " << usage.registers << " registers, "
              << usage.shared_bytes << " bytes shared, " << usage.stack_bytes << " bytes stack";
    end_line_with(usage.properties);
  }
  std::cout << "  parameters: " << kernel.parameter_bytes << " bytes\n";
  for (const kiln::parameter_info& parameter : kernel.parameters)
    print(parameter);
}

void print_kernels(const std::string& path) {
  const std::vector<kiln::kernel_info> kernels = kiln::inspect(path);
  for (const kiln::kernel_info& kernel : kernels) {
    print(kernel);
    std::cout << '\n';
  }
  std::cout << kernels.size() << (kernels.size() == 1 ? " kernel" : " kernels") << " in " << path
            << '\n';
}

} // namespace

int main(int argc, char** argv) try {
  constexpr option options[] = {{"json", no_argument, nullptr, 'j'},
                                {"ptx", no_argument, nullptr, 'p'},
                                {"help", no_argument, nullptr, 'h'},
                                {}};
  bool as_json = false;
  bool with_ptx = false;
  bool is_misused = false;
  for (int given = 0; (given = getopt_long(argc, argv, "h", options, nullptr)) != -1;) {
    if (given == 'h') {
      std::cout << usage;
      return 0;
    }
    as_json |= given == 'j';
    with_ptx |= given == 'p';
    is_misused |= given == '?';
  }
  if (is_misused || optind != argc - 1) {
    std::cerr << usage;
    return 2;
  }

  const std::string path = argv[optind];
  if (as_json)
    std::cout << kiln::inspect_json(path, with_ptx) << '\n';
  else if (with_ptx)
    for (const auto& [architecture, text] : kiln::inspect_ptx(path))
      std::cout << "// " << architecture << '\n' << text << '\n';
  else
    print_kernels(path);
  if (std::cout.flush())
    return 0;
  std::cerr << "kiln-inspect: cannot write the output\n";
  return 1;
} catch (const std::exception& error) {
  std::cerr << "kiln-inspect: " << error.what() << '\n';
  return 1;
}
