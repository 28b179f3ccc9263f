// What differs between the compilers that read Kiln's headers.
#pragma once

#if __cplusplus < 202002L
#error "Kiln needs C++20: compile with -std=c++20 or later"
#endif

/// A symbol of libkiln.
#define KILN_DETAIL_API __attribute__((visibility("default")))

/// A thin wrapper that is part of its caller, so that diagnostics name the user's line.
#ifdef __clang__
#define KILN_DETAIL_INLINE __attribute__((always_inline, nodebug)) inline
#else
#define KILN_DETAIL_INLINE inline
#endif

#ifdef __clang__
#define KILN_DETAIL_NO_UNROLL _Pragma("clang loop unroll(disable)")
#define KILN_DETAIL_UNROLL _Pragma("clang loop unroll(enable)")
#define KILN_DETAIL_UNPREDICTABLE(CONDITION) __builtin_unpredictable(CONDITION)
#else
#define KILN_DETAIL_NO_UNROLL
#define KILN_DETAIL_UNROLL
#define KILN_DETAIL_UNPREDICTABLE(CONDITION) (CONDITION)
#endif

/// After a member function whose result must not outlive the object. Clang warns of a temporary.
#if defined(__clang__) && !defined(__CUDACC__)
#define KILN_DETAIL_LIFETIME_BOUND [[clang::lifetimebound]]
#else
#define KILN_DETAIL_LIFETIME_BOUND
#endif

/// The plugin removes every call to such a function, so one that is left means it did not run. It
/// must be `noexcept`, since Clang overlooks a call that may throw.
#define KILN_DETAIL_NEEDS_PLUGIN                                                                   \
  __attribute__((error("this code needs Kiln: compile it with clang++ "                            \
                       "-fplugin=libkiln_plugin.so")))

/// Around the types that libkiln reads, against -fpack-struct and `#pragma pack`. None of their
/// members may be aligned to more than 16 bytes.
#define KILN_DETAIL_BEGIN_FIXED_LAYOUT _Pragma("pack(push, 16)")
#define KILN_DETAIL_END_FIXED_LAYOUT _Pragma("pack(pop)")

namespace kiln::detail {
KILN_DETAIL_BEGIN_FIXED_LAYOUT
struct layout_probe {
  char first;
  void* second;
};
KILN_DETAIL_END_FIXED_LAYOUT
static_assert(sizeof(layout_probe) == 16,
              "Kiln's types need the usual layout of x86-64; with GCC, replace -fpack-struct by "
              "-fpack-struct=1");

/// For a `static_assert` that fails only if its branch is instantiated.
template <class...>
inline constexpr bool never = false;
} // namespace kiln::detail

#if __has_cpp_attribute(kiln::kernel)
#define KILN_DETAIL_HAS_PLUGIN 1
#define KILN_DETAIL_SHARED [[kiln::shared]]
#define KILN_DETAIL_ANNOTATE(TEXT) [[clang::annotate(TEXT)]]
#else
#define KILN_DETAIL_ANNOTATE(TEXT)
#define KILN_DETAIL_HAS_PLUGIN 0
#define KILN_DETAIL_SHARED
// Any compiler may read a kernel's declaration and launch it.
// So may clangd, which loads no plugins. Clang cannot ignore one namespace's attributes alone.
#ifdef __clang__
#pragma clang diagnostic ignored "-Wunknown-attributes"
#elif __GNUC__ >= 12
#pragma GCC diagnostic ignored_attributes "kiln::"
#endif
#endif
