// Describes C++ types to libkiln. The headers do that alone for numbers, and for views of and
// pointers to what they can describe. Any other type is the plugin's to describe. Without the
// plugin, the standard library's types are recognised here, and the rest are looked up by their
// mangled names among the types of the loaded kernels.
#pragma once

#include <kiln/detail/plugin_interface.hpp>
#include <kiln/detail/ranges.hpp>
#include <kiln/type.hpp>

#include <typeinfo>

namespace kiln::detail {

/// Where the parts of a C++ object lie. Interned by libkiln, and never freed.
struct object_form;

KILN_DETAIL_BEGIN_FIXED_LAYOUT
struct described_object {
  kiln::type type;
  const object_form* form = nullptr; ///< null if the type alone says it
};

struct described_member {
  described_object object;
  std::size_t offset;
  std::size_t size;
};

/// A C++ type that only a loaded kernel can explain.
struct foreign_type {
  const char* mangled_name; ///< null under -fno-rtti
  std::size_t size;
};
KILN_DETAIL_END_FIXED_LAYOUT

KILN_DETAIL_API described_object read_description(const char* from_plugin);
KILN_DETAIL_API described_object find_argument_type(foreign_type wanted);
KILN_DETAIL_API type find_element_type(foreign_type wanted);
/// `kind` is a tuple, an optional or a nested array; the last two have their one element as member.
KILN_DETAIL_API described_object compose(type_kind kind, std::size_t size,
                                         const described_member* members, std::size_t count);
KILN_DETAIL_API type number_type(type_kind kind, std::size_t size);
KILN_DETAIL_API type string_type(std::size_t character_size, std::size_t count);
/// `void` if NumPy has no unit of `numerator / denominator` seconds.
KILN_DETAIL_API type time_type(type_kind kind, std::int64_t numerator, std::int64_t denominator);
KILN_DETAIL_API type as_element(described_object object);
/// Whether `value` is a struct or nested array that is the same by value and in memory.
KILN_DETAIL_API bool is_plain_aggregate(type value) noexcept;

/// Whether the name of `T` starts with `prefix`, which spares including the header that has it.
template <class T>
constexpr bool name_starts_with(const char* prefix) {
  const char* name = __PRETTY_FUNCTION__;
  while (*name++ != '=') {
  }
  for (++name; *prefix && *prefix == *name; ++prefix)
    ++name;
  return *prefix == 0;
}

/// That of <kiln/cuda.hpp>. NVIDIA's class of the same name is a struct like any other.
template <class T>
constexpr bool is_cuda_half(const char* name) {
  return requires { typename T::kiln_detail_number; } && name_starts_with<T>(name);
}

template <class T>
constexpr type_kind number_kind() {
  if constexpr (std::is_same_v<T, bool>)
    return type_kind::boolean;
  else if constexpr (std::is_same_v<T, float> || std::is_same_v<T, double>)
    return type_kind::floating;
  else if constexpr (std::is_integral_v<T> || std::is_same_v<T, __int128_t> ||
                     std::is_same_v<T, __uint128_t>)
    return T(-1) < T(0) ? type_kind::signed_integer : type_kind::unsigned_integer;
  else
    return type_kind::other;
}

template <class Layout>
inline constexpr layout_kind layout_kind_of =
    std::is_same_v<Layout, c_order>   ? layout_kind::c_order
    : std::is_same_v<Layout, f_order> ? layout_kind::f_order
                                      : layout_kind::strided;

template <class T>
constexpr bool needs_no_plugin() {
  if constexpr (is_view<T>)
    return needs_no_plugin<typename T::value_type>();
  else if constexpr (std::is_pointer_v<T>)
    return needs_no_plugin<std::remove_cv_t<std::remove_pointer_t<T>>>();
  else
    return std::is_void_v<T> || number_kind<T>() != type_kind::other;
}

/// `WithPlugin` keeps a linker from mixing up the two compilers' code. Hidden, because GCC would
/// make the statics unique symbols, and a library that has those is never unloaded.
template <bool WithPlugin>
struct __attribute__((visibility("hidden"))) describer {
  template <class T>
  static described_object argument() {
    static const described_object known = [] {
      if constexpr (WithPlugin && !needs_no_plugin<T>())
        return detail::read_description(detail::argument_description<T>());
      else
        return recognised<T>([] { return detail::find_argument_type(describer::foreign<T>()); });
    }();
    return known;
  }

  template <class T>
  static type element() {
    static const type known = [] {
      if constexpr (std::is_void_v<T>)
        return type();
      else if constexpr (WithPlugin && !needs_no_plugin<T>())
        return type::parse(detail::element_spelling<T>());
      else
        return detail::as_element(recognised<T>(
            [] { return described_object{detail::find_element_type(describer::foreign<T>())}; }));
    }();
    return known;
  }

  template <class T>
  static type plain_type() {
    const type by_value = argument<T>().type;
    if constexpr (std::is_class_v<T> || std::is_array_v<T>)
      if (detail::is_plain_aggregate(by_value))
        return element<T>();
    return by_value;
  }

private:
  template <class T>
  static foreign_type foreign() {
#ifdef __GXX_RTTI
    return {typeid(T).name(), sizeof(T)};
#else
    return {nullptr, sizeof(T)};
#endif
  }

  template <class T, class Otherwise>
  static described_object recognised(Otherwise otherwise) {
    if constexpr (number_kind<T>() != type_kind::other) {
      return {detail::number_type(number_kind<T>(), sizeof(T))};
    } else if constexpr (is_view<T>) {
      return {type::array(element<typename T::value_type>(), T::rank,
                          layout_kind_of<typename T::layout_type>,
                          std::is_const_v<typename T::element_type>)};
    } else if constexpr (std::is_pointer_v<T> && !std::is_function_v<std::remove_pointer_t<T>>) {
      using target = std::remove_pointer_t<T>;
      return {type::pointer(element<std::remove_cv_t<target>>(), std::is_const_v<target>)};
    } else if constexpr (std::is_bounded_array_v<T>) {
      return in_place<T, std::remove_extent_t<T>>();
    } else if constexpr (std::is_null_pointer_v<T> || name_starts_with<T>("std::nullopt_t")) {
      return {type::parse("none")};
    } else if constexpr (name_starts_with<T>("kiln::float16]") || is_cuda_half<T>("__half]")) {
      return {type::parse("float16")};
    } else if constexpr (name_starts_with<T>("kiln::bfloat16]") ||
                         is_cuda_half<T>("__nv_bfloat16]")) {
      return {type::parse("bfloat16")};
    } else if constexpr (name_starts_with<T>("kiln::float8_e4m3]")) {
      return {type::parse("float8_e4m3fn")};
    } else if constexpr (name_starts_with<T>("kiln::float8_e5m2]")) {
      return {type::parse("float8_e5m2")};
    } else if constexpr (name_starts_with<T>("kiln::datetime64]")) {
      return {type::parse("datetime64")};
    } else if constexpr (name_starts_with<T>("kiln::timedelta64]")) {
      return {type::parse("timedelta64")};
    } else if constexpr (std::is_class_v<T>) {
      const described_object known = from_standard_library<T>();
      return known.type == type() ? otherwise() : known;
    } else {
      return otherwise();
    }
  }

  template <class T>
  static described_object from_standard_library() {
    if constexpr (name_starts_with<T>("std::complex<float>]") ||
                  name_starts_with<T>("std::complex<double>]")) {
      return {detail::number_type(type_kind::complex, sizeof(T))};
    } else if constexpr (!is_outermost<T>) {
      return {};
    } else if constexpr (name_starts_with<T>("std::array<") && !std::is_empty_v<T>) {
      return in_place<T, typename T::value_type>();
    } else if constexpr (name_starts_with<T>("std::optional<")) {
      return around<T, typename T::value_type>(type_kind::optional);
    } else if constexpr (name_starts_with<T>("std::tuple<") || name_starts_with<T>("std::pair<")) {
      return tuple(static_cast<T*>(nullptr));
    } else if constexpr (name_starts_with<T>("std::chrono::duration<")) {
      return {time<T>(type_kind::timedelta)};
    } else if constexpr (name_starts_with<T>("std::chrono::time_point<std::chrono::_V2::system_") ||
                         name_starts_with<T>("std::chrono::time_point<std::chrono::system_")) {
      return {time<typename T::duration>(type_kind::datetime)};
    } else {
      return {};
    }
  }

  /// A member class's name starts with that of the template around it.
  template <class T>
  static constexpr bool is_outermost = requires { typename T::value_type; } || requires {
    typename T::period;
  } || requires(T value) { value.swap(value); };

  template <class Duration>
  static type time(type_kind kind) {
    using count = typename Duration::rep;
    if constexpr (number_kind<count>() == type_kind::signed_integer && sizeof(count) == 8)
      return detail::time_type(kind, Duration::period::num, Duration::period::den);
    else
      return {};
  }

  template <class T, class Element>
  static described_object around(type_kind kind) {
    const described_member only = {argument<std::remove_cv_t<Element>>(), 0, sizeof(Element)};
    return detail::compose(kind, sizeof(T), &only, 1);
  }

  template <class T, class Element>
  static described_object in_place() {
    using plain = std::remove_cv_t<Element>;
    if constexpr (std::is_same_v<plain, char> || std::is_same_v<plain, char32_t>)
      return {detail::string_type(sizeof(Element), sizeof(T) / sizeof(Element))};
    else
      return around<T, Element>(type_kind::nested_array);
  }

  template <template <class...> class Tuple, class... Members>
  static described_object tuple(Tuple<Members...>* /*tag*/) {
    if constexpr ((std::is_reference_v<Members> || ...))
      return {};
    else
      return tuple_at<Tuple<Members...>, Members...>(make_sequence<sizeof...(Members)>{});
  }

  template <class T, class... Members, int... Positions>
  static described_object tuple_at(sequence<Positions...> /*positions*/) {
    alignas(T) char room[sizeof(T)] = {};
    [[maybe_unused]] const auto offset = [&](const auto& member) {
      return static_cast<std::size_t>(reinterpret_cast<const char*>(__builtin_addressof(member)) -
                                      room);
    };
    [[maybe_unused]] T* const whole = static_cast<T*>(static_cast<void*>(room));
    const described_member members[] = {
        {argument<std::remove_cv_t<Members>>(), offset(get<Positions>(*whole)), sizeof(Members)}...,
        {}};
    return detail::compose(type_kind::tuple, sizeof(T), members, sizeof...(Members));
  }
};

} // namespace kiln::detail
