// CUDA code that gives a `[[kiln::device]]` function its definition on the GPU.
#pragma once

#include <kiln/detail/config.hpp>
#include <kiln/detail/containers.hpp>

#include <cstdint>
#include <functional>
#include <memory>
#include <string_view>
#include <type_traits>

struct CUlib_st;

KILN_DETAIL_BEGIN_FIXED_LAYOUT
namespace kiln {

enum class code_kind : std::uint8_t { ptx, cubin, fatbin, object, archive, lto_ir, cuda_source };

/// One kernel and the code that it was linked with, loaded on the current GPU.
class KILN_DETAIL_API linked_module {
public:
  struct state;
  explicit linked_module(const state& loaded) noexcept : state_(&loaded) {}

  const std::string& kernel_name() const noexcept;
  /// A `CUlibrary`.
  CUlib_st* native_handle() const noexcept;

  /// Sets the `__device__` or `__constant__` variable `symbol`, which must be of the same size.
  template <class T>
    requires std::is_trivially_copyable_v<T>
  void write(const std::string& symbol, const T& value) const {
    write_bytes(symbol, std::addressof(value), sizeof value);
  }

  template <class T>
    requires std::is_trivially_copyable_v<T>
  T read(const std::string& symbol) const {
    T value{};
    read_bytes(symbol, std::addressof(value), sizeof value);
    return value;
  }

  /// The same, for a size that is known only at run time.
  void write_bytes(const std::string& symbol, const void* value, std::size_t bytes) const;
  void read_bytes(const std::string& symbol, void* value, std::size_t bytes) const;

private:
  const state* state_;
};

/// An immutable value. Nothing is compiled or linked until a kernel needs it.
class KILN_DETAIL_API linkable_code {
public:
  using callback = std::function<void(const linked_module&)>;
  struct state;

  /// Error messages call it `name`.
  linkable_code(code_kind kind, std::string contents, std::string name = {});

  /// Reads the file now. Its extension is .ptx, .cubin, .fatbin, .o, .a, .ltoir or .cu.
  static linkable_code from_file(const std::string& path);
  static linkable_code from_file(const std::string& path, code_kind kind);

  /// A copy of CUDA source that NVRTC compiles with further options, such as "-DN=4".
  [[nodiscard]] linkable_code with_options(const std::vector<std::string>& options) const;
  /// A copy that calls `setup` once for each module that it is loaded in, before the first launch.
  [[nodiscard]] linkable_code with_setup(callback setup) const;
  /// A copy that calls `teardown` as each such module is unloaded, at the latest at `exit`.
  [[nodiscard]] linkable_code with_teardown(callback teardown) const;

  code_kind kind() const noexcept;
  const std::string& name() const noexcept;

private:
  friend struct state;
  explicit linkable_code(state contents);

  std::shared_ptr<const state> state_;
};

/// From now on, kernels that call `function` are linked with `code` on a GPU, in place of what an
/// earlier call gave. `function` is a qualified name, or a symbol.
KILN_DETAIL_API KILN_DETAIL_PASSES_VECTOR void link(std::string_view function,
                                                    std::vector<linkable_code> code);

inline void link(std::string_view function, const linkable_code& code) {
  link(function, std::vector<linkable_code>{code});
}

struct link_result {
  std::string cubin;
  bool was_cached = false; ///< nothing had to be compiled or linked
};

namespace detail {
KILN_DETAIL_API KILN_DETAIL_PASSES_STRING link_result prelink(const void* kernel,
                                                              int compute_capability);
} // namespace detail

/// Links `kernel` as its first launch would on a GPU of that compute capability, such as 90, and
/// leaves the result in the disk cache. Needs no GPU.
template <class... Parameters>
link_result prelink(void (*kernel)(Parameters...), int compute_capability) {
  return detail::prelink(reinterpret_cast<const void*>(kernel), compute_capability);
}

} // namespace kiln
KILN_DETAIL_END_FIXED_LAYOUT
