// Inline PTX, and the questions that choose it for an architecture. See docs/ptx.md.
#pragma once

#include <kiln/detail/ptx_operands.hpp>

namespace kiln {

/// The GPU that the calling code is being built for. The answers are constants to the optimiser and
/// to Kiln's checks, but not to C++, since a file is parsed once for all architectures.
namespace target {

/// 90 for sm_90 and sm_90a; 0 on the CPU back end and on the host.
KILN_DETAIL_INLINE int sm() noexcept {
#if KILN_DETAIL_HAS_PLUGIN
  return __kiln_target_sm();
#else
  return 0;
#endif
}

/// Whether the code is for that GPU alone, as for sm_90a, and so may use all its instructions.
KILN_DETAIL_INLINE bool is_exact() noexcept {
#if KILN_DETAIL_HAS_PLUGIN
  return __kiln_target_is_exact() != 0;
#else
  return false;
#endif
}

} // namespace target

/// The text of `kiln::ptx`. It ends at the first NUL, so it can be built in a larger buffer.
template <std::size_t Size>
struct ptx_text {
  constexpr ptx_text() = default;
  constexpr ptx_text(const char (&text)[Size]) noexcept {
    for (std::size_t i = 0; i < Size && text[i] != '\0'; ++i)
      characters[i] = text[i];
  }

  char characters[Size] = {};
};
template <std::size_t Size>
ptx_text(const char (&)[Size]) -> ptx_text<Size>;

/// An operand that the text writes, and does not read.
template <class T>
  requires(!std::is_const_v<T>)
KILN_DETAIL_INLINE detail::ptx_written<detail::ptx_role::out, T> ptx_out(T& variable) noexcept {
  return {__builtin_addressof(variable)};
}

/// An operand that the text reads and writes.
template <class T>
  requires(!std::is_const_v<T>)
KILN_DETAIL_INLINE detail::ptx_written<detail::ptx_role::inout, T> ptx_inout(T& variable) noexcept {
  return {__builtin_addressof(variable)};
}

/// An operand that is written into the text as a literal.
template <auto Value>
  requires detail::ptx_constant<decltype(Value)>
inline constexpr detail::ptx_immediate<Value> immediate;

/// As the last argument of `kiln::ptx`, these overrule what Kiln reads from the instructions.
namespace effects {
/// The results follow from the operands, so the text may be moved, shared or dropped.
inline constexpr detail::ptx_stated<detail::ptx_effects::none> none;
/// It touches no memory. It runs where it stands, with the threads that reach it together.
inline constexpr detail::ptx_stated<detail::ptx_effects::ordered> ordered;
/// The same, but it reads memory.
inline constexpr detail::ptx_stated<detail::ptx_effects::reads_memory> reads_memory;
/// It may also write memory, or make other threads' writes visible.
inline constexpr detail::ptx_stated<detail::ptx_effects::any> any;
} // namespace effects

/// Runs `Text`, in which `%0`, `%1` and so on are the results and then the arguments. Gives
/// nothing, the one result, or several for a structured binding.
template <ptx_text Text, class... Results, class... Arguments>
KILN_DETAIL_INLINE auto ptx(const Arguments&... arguments) noexcept
// Unlike a `static_assert`, `diagnose_if` reports at the user's line.
// clang-format off
#ifdef __clang__
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wgcc-compat"
    __attribute__((diagnose_if((std::is_void_v<Results> || ...), "PTX without a result needs no type; leave out void", "error")))
    __attribute__((diagnose_if(!detail::ptx_fit_registers<detail::ptx_held<Results>..., Arguments...>, "an operand of kiln::ptx must fit a register: a bool, a pointer, a 128-bit integer, or a trivially copyable type of 2, 4 or 8 bytes; widen a byte, and pass several values as a C array", "error")))
    __attribute__((diagnose_if((std::is_array_v<Results> || ...), "a result of kiln::ptx cannot be an array; pass kiln::ptx_out(array) instead", "error")))
#pragma clang diagnostic pop
#endif
// clang-format on
{
  detail::ptx_results<detail::make_sequence<sizeof...(Results)>, detail::ptx_held<Results>...>
      results;
  results.template run<Text>(arguments...);
  if constexpr (sizeof...(Results) == 1)
    return results.template get<0>();
  else if constexpr (sizeof...(Results) > 1)
    return results;
}

/// The address of something in shared memory, as instructions with `.shared` take it.
KILN_DETAIL_INLINE std::uint32_t shared_address(const volatile void* pointer) noexcept {
#if KILN_DETAIL_HAS_PLUGIN
  return __kiln_shared_address(pointer);
#else
  return static_cast<std::uint32_t>(reinterpret_cast<std::uintptr_t>(pointer));
#endif
}

} // namespace kiln
