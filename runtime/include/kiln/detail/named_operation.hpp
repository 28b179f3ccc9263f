// A kernel cannot call the host's pointer to a function, so a function's name becomes a type.
#pragma once

#include <kiln/detail/config.hpp>

#include <type_traits>

/// Before a parameter `const Op&` of a function template that has only types as its arguments.
/// Where a call names a function there, the plugin passes `operation_for` that function instead.
#define KILN_DETAIL_OPERATION KILN_DETAIL_ANNOTATE("kiln.operation")

namespace kiln::detail {

template <auto Function>
struct named_operation {
  /// It returns a value, since a reference may be to an argument that was converted here.
  template <class... Arguments>
  KILN_DETAIL_INLINE auto operator()(Arguments&&... arguments) const
      -> std::remove_cvref_t<decltype(Function(static_cast<Arguments&&>(arguments)...))> {
    return Function(static_cast<Arguments&&>(arguments)...);
  }
};

template <auto Function>
const named_operation<Function>& operation_for() {
  static constexpr named_operation<Function> object;
  return object;
}

/// The plugin reports this at the call. One that it does not see must not compile either.
__attribute__((noreturn,
               error("Kiln must know this operation at compile time: name the function in "
                     "the call, or pass a lambda or a function object"))) void
unknown_operation() noexcept;

} // namespace kiln::detail
