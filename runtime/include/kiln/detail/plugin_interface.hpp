// The declarations that the plugin looks up by name. Raise `interface_version`, here and in the
// plugin, whenever one of them changes.
#pragma once

#include <kiln/data_model.hpp>
#include <kiln/detail/sequence.hpp>

namespace kiln {

namespace detail {

inline constexpr int interface_version = 1;

/// False in a precompiled header that was built without the plugin, and so lost its attributes.
inline constexpr bool parsed_with_plugin = KILN_DETAIL_HAS_PLUGIN;

template <class... Types>
struct type_list {};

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

#endif

} // namespace detail

/// In `[[kiln::kernel(kiln::types<float, double>)]]`, the types to build a template for.
template <class... Types>
inline constexpr detail::type_list<Types...> types{};

} // namespace kiln
