#include "src/launch/settings.hpp"

#include "src/support/fail.hpp"

#include <kiln/detail/variant_probe.hpp>

#include <cstdio>
#include <cstdlib>

namespace kiln::runtime {
namespace {

std::string_view variable(const char* name) {
  const char* const value = std::getenv(name);
  return value ? value : "";
}

variant_policy read_policy() {
  const std::string_view value = variable("KILN_VARIANTS");
  if (value.empty() || value == "on" || value == "1")
    return variant_policy::on;
  if (value == "off" || value == "0")
    return variant_policy::off;
  if (value != "eager")
    refuse("KILN_VARIANTS is '", value, "', but must be 'on', 'off' or 'eager'");
  return variant_policy::eager;
}

bool read_tuning() {
  const std::string_view value = variable("KILN_TUNING");
  if (value == "off" || value == "0")
    return false;
  if (!value.empty() && value != "on" && value != "1")
    refuse("KILN_TUNING is '", value, "', but must be 'on' or 'off'");
  return true;
}

bool read_log() {
  const std::string_view value = variable("KILN_LOG");
  if (!value.empty() && value != "launch")
    refuse("KILN_LOG is '", value, "', but must be 'launch' or empty");
  return !value.empty();
}

} // namespace

constinit variant_probe probe;

launch_settings launch_settings::read() {
  const variant_policy policy = read_policy();
  return {policy, read_tuning() && policy == variant_policy::on, read_log(),
          !variable("NVTX_INJECTION64_PATH").empty()};
}

void log_launch(const core::kernel& target, const launch_shape& shape, std::string_view choice) {
  std::string types;
  for (const core::parameter& parameter : target.parameters)
    types += concat(types.empty() ? "" : ", ", parameter.type);
  const auto size = [](const auto& axes) { return dims{axes[0], axes[1], axes[2]}; };
  std::fputs(concat("kiln: launch ", target.name, "(", types, "), grid ", size(shape.grid),
                    ", block ", size(shape.block),
                    shape.has_clusters() ? concat(", cluster ", size(shape.cluster)) : "", ": ",
                    choice, "\n")
                 .c_str(),
             stderr);
}

void log_tuning(std::string_view name, std::string_view news) {
  std::fputs(concat("kiln: tuning ", name, ": ", news, "\n").c_str(), stderr);
}

} // namespace kiln::runtime

void kiln::detail::force_variant(const char* name) noexcept { runtime::probe = {.forced = name}; }

const char* kiln::detail::last_variant() noexcept { return runtime::probe.taken; }
