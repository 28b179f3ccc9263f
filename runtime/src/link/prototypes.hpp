// nvJitLink 13.0 prints that two prototypes do not match, and then succeeds or crashes. So they are
// compared before it sees them, wherever there is PTX to read.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace kiln::runtime {

class prototype_checker {
public:
  void add_ptx(std::string_view ptx, const std::string& origin);
  /// Looks for fat binaries anywhere in `bytes`.
  void add_binary(std::string_view bytes, const std::string& origin);

  /// Describes the first function that was seen with two prototypes.
  const std::optional<std::string>& conflict() const { return conflict_; }

private:
  struct prototype {
    std::string sizes;
    std::string origin;
  };

  std::map<std::string, prototype> known_;
  std::optional<std::string> conflict_;
};

} // namespace kiln::runtime
