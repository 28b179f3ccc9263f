// From a call's name and types to a kernel, and to the plan that converts the arguments for it.
#pragma once

#include <kiln/detail/library.hpp>

#include "src/registry/registry.hpp"

#include <functional>

namespace kiln::runtime {

/// All that the choice of a kernel depends on, but for the arguments and the loaded libraries.
struct call_site {
  std::string_view name;
  overload_mode mode = overload_mode::any;
  std::string_view conversion_rules = {};
  /// The one that the plugin picked, if there is no name; else one of the caller's private ones.
  const void* kernel = nullptr;
  bool is_picked = false;
  std::optional<detail::loaded_library> library = {}; ///< the only one whose kernels count
  // As for `detail::launch_interpreted`.
  std::uint64_t weak = 0;
  std::string_view keywords = {};

  bool operator==(const call_site&) const = default;
};

/// A kernel as one list of argument types reaches it.
struct binding {
  struct default_argument {
    std::size_t position;
    detail::default_maker make;
    std::size_t size;
    std::size_t alignment;
  };

  /// A weak integer for a floating parameter. The plan takes it as a `double`.
  struct rounded_argument {
    std::size_t position;
    bool is_signed;
  };

  kernel* target;
  core::packing_plan plan;
  std::vector<std::size_t> positions;     ///< of each argument's parameter
  std::vector<default_argument> defaults; ///< for the parameters that the call leaves out
  std::vector<rounded_argument> rounded;
};

/// Calls `use` with the best kernel, while no library can be loaded or unloaded. Throws if there
/// is none.
void resolve(const call_site& site, std::span<const any_argument> arguments,
             const std::function<void(kernel&)>& use);

binding bind(kernel& target, const call_site& site, std::span<const any_argument> arguments);

} // namespace kiln::runtime
