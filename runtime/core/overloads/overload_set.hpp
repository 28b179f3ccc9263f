// Resolves a call among kernels' descriptions, for the plugin and the dispatcher alike.
#pragma once

#include "core/manifest/manifest.hpp"
#include "core/overloads/overload.hpp"

namespace kiln::core {

/// A description or rule that is bad makes `resolve` fail.
class overload_set {
public:
  void add(const kernel& description);
  void add_rules(std::span<const conversion_rule> rules);

  /// The position of the best kernel, in the order of `add`.
  result<std::size_t> resolve(std::string_view name, std::span<const type> arguments,
                              overload_mode mode, std::uint64_t weak = 0) const;
  /// Of the kernel that a failure lists first.
  std::size_t nearest(std::span<const type> arguments, overload_mode mode) const;

private:
  type parse(std::string_view spelling);
  const conversion_rules& rules() const;

  std::vector<candidate> candidates_;
  std::optional<conversion_rules> extended_;
  std::optional<failure> problem_;
};

} // namespace kiln::core
