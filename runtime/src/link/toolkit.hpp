// NVRTC and nvJitLink, each loaded at its first use, and each behind the disk cache.
#pragma once

#include "src/link/plan.hpp"

#include <filesystem>

namespace kiln::runtime {

/// One of the toolkit's shared libraries. It is never unloaded.
class toolkit_library {
public:
  /// `wheel` is the Python package that holds it. Throws if it is not found.
  toolkit_library(const char* name, const char* wheel);

  /// Both libraries' functions return a status. `arguments` must have the parameters' sizes.
  template <class... Arguments>
  int call(const std::string& function, Arguments... arguments) const {
    return reinterpret_cast<int (*)(Arguments...)>(find(function))(arguments...);
  }

  /// What `getter` gives for `object`, whose size `getter` + "Size" tells; empty on a failure.
  std::string fetch(const std::string& getter, void* object) const;
  std::string fetch_text(const std::string& getter, void* object) const;

  const std::filesystem::path& path() const { return path_; }
  /// Changes with any update of the library.
  const std::string& identity() const { return identity_; }

private:
  void* find(const std::string& function) const;

  void* handle_ = nullptr;
  std::filesystem::path path_;
  std::string identity_;
};

std::vector<const char*> pointers_to(const std::vector<std::string>& options);

/// Those that the user has named, and the usual one.
std::vector<std::filesystem::path> toolkit_roots();

struct tool_output {
  std::string bytes;
  bool was_cached;
};

/// PTX for an `architecture` such as "90a", or else the log.
core::result<tool_output> compile_cuda_source(const linkable_code::state& source,
                                              const std::string& architecture);

/// One kernel of `owner` and all that `plan` lists, as a cubin.
link_result link_for_gpu(const module& owner, const link_plan& plan, int compute_capability);

} // namespace kiln::runtime
