// The declarations that the plugin looks up by name. Raise `interface_version`, here and in the
// plugin, whenever one of them changes.
#pragma once

#include <kiln/conversion.hpp>
#include <kiln/data_model.hpp>
#include <kiln/detail/sequence.hpp>
#include <kiln/detail/span_models.hpp>

namespace kiln {

namespace detail {

inline constexpr int interface_version = 1;

/// False in a precompiled header that was built without the plugin, and so lost its attributes.
inline constexpr bool parsed_with_plugin = KILN_DETAIL_HAS_PLUGIN;

template <class... Types>
struct type_list {};

/// A string as a template argument.
template <unsigned Size>
struct fixed_name {
  consteval fixed_name(const char (&text)[Size]) {
    for (unsigned i = 0; i < Size; ++i)
      characters[i] = text[i];
  }
  char characters[Size] = {};
};

// Placeholders: at the end of the file, the plugin makes each instantiation return its answer.

[[noreturn]] KILN_DETAIL_NEEDS_PLUGIN void unanswered() noexcept;

/// The leaves of a `T` that is passed by value, for `read_description`.
template <class T>
static const char* argument_description() {
  unanswered();
}

template <class T>
static const char* element_spelling() {
  unanswered();
}

/// This file's `conversion_rule`s. The arguments only delay the instantiation.
template <class...>
static const char* visible_rules() {
  unanswered();
}

/// One of this file's kernels that no other file can name, or null.
template <class...>
static const void* private_kernel() {
  unanswered();
}

template <fixed_name Name, overload_mode Mode, class... Arguments>
static const void* picked_kernel() {
  unanswered();
}

template <auto Kernel, int Position, class Parameter>
static Parameter default_value() {
  unanswered();
}

#if KILN_DETAIL_HAS_PLUGIN

template <class Parameter>
KILN_DETAIL_INLINE Parameter unpack_argument(void* packed) {
  auto& argument = *static_cast<argument_t<Parameter>*>(packed);
  if constexpr (std::is_same_v<argument_t<Parameter>, Parameter>)
    return argument;
  else
    return data_model<Parameter>::unpack(argument);
}

template <auto Kernel, class... Parameters, int... Positions>
KILN_DETAIL_INLINE void call_kernel([[maybe_unused]] void* const* arguments,
                                    sequence<Positions...>) {
  Kernel(unpack_argument<Parameters>(arguments[Positions])...);
}

/// The plugin instantiates this for each kernel. Clang lowers the call, so Kiln never has to know
/// how the host passes a struct.
template <auto Kernel, class... Parameters>
[[clang::annotate("kiln.entry", Kernel), gnu::nodebug]] static void entry(void* const* arguments) {
  call_kernel<Kernel, Parameters...>(arguments, make_sequence<sizeof...(Parameters)>{});
}

/// A `default_maker`. The plugin instantiates this for each default argument of a kernel.
template <auto Kernel, int Position, class Parameter>
[[clang::annotate("kiln.default", Kernel, Position), gnu::nodebug]] static void
make_default(void* object) {
  Parameter value = default_value<Kernel, Position, Parameter>();
  if constexpr (has_model<Parameter>) {
    const argument_t<Parameter> packed = data_model<Parameter>::pack(value);
    __builtin_memcpy(object, __builtin_addressof(packed), sizeof packed);
  } else {
    __builtin_memcpy(object, __builtin_addressof(value), sizeof value);
  }
}

#endif

} // namespace detail

/// In `[[kiln::kernel(kiln::types<float, double>)]]`, the types to build a template for.
template <class... Types>
inline constexpr detail::type_list<Types...> types{};

} // namespace kiln
