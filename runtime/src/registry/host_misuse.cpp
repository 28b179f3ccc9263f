// What the plugin leaves in host code in place of code that runs only on a device.
#include "src/registry/module.hpp"

#include <cstdio>
#include <cstdlib>

using namespace kiln;

void kiln_kernel_called(const detail::module_record* record, std::uint32_t kernel_index) noexcept {
  const core::kernel called = runtime::manifest_of(*record).kernels.at(kernel_index);
  kiln_deferred_kernel_called(called.location.c_str(), called.name.c_str(), called.symbol.c_str());
}

void kiln_deferred_kernel_called(const char* location, const char* name,
                                 const char* /*symbol*/) noexcept {
  std::fprintf(stderr,
               "kiln: %s: kernel '%s' was called as a function on the host; start it with "
               "kiln::launch\n",
               location, name);
  std::abort();
}

void kiln_outside_kernel(const char* what, const char* site) noexcept {
  std::fprintf(stderr, "kiln: %s%s%s exists only in a kernel, but host code reached it\n", site,
               *site ? ": " : "", what);
  std::abort();
}
