// What the algorithms ask of their arguments' types. Each requirement reports its own failure, and
// `valid` stops at the first, so that a mistake gives one error.
#pragma once

#include <kiln/algorithm/workspace.hpp>
#include <kiln/detail/accumulator.hpp>
#include <kiln/detail/algorithm/policy.hpp>
#include <kiln/detail/algorithm/ranges.hpp>
#include <kiln/detail/named_operation.hpp>

namespace kiln::detail::algorithm {

/// False without an error if an operation is the name of a function: the plugin replaces that call.
template <class First, class... Others>
consteval bool all_hold() {
  if constexpr (!First::holds())
    return false;
  else if constexpr (sizeof...(Others) > 0)
    return all_hold<Others...>();
  else
    return true;
}
template <class... Requirements>
inline constexpr bool valid = all_hold<Requirements...>();

template <class Argument>
using element_t = value_t<range_t<Argument>>;

template <class Argument>
struct indexable {
  static consteval bool holds() {
    using plain = std::remove_cvref_t<Argument>;
    if constexpr (crosses_as_view<std::remove_reference_t<Argument>>) {
      return true;
    } else if constexpr (is_on_host<plain>()) {
      static_assert(never<Argument>,
                    "a kernel cannot use a range that refers to an object of the host; copy a "
                    "container with kiln::to_device, and pipe an array as x.view() | ...");
      return false;
    } else if constexpr (pipes_fortran_view<plain>()) {
      static_assert(never<Argument>,
                    "a piped view in Fortran order would give its elements in the order of memory, "
                    "not in C order; pipe kiln::zip(x), or its transpose");
      return false;
    } else {
      static_assert(random_access<plain>,
                    "an algorithm of Kiln takes an array, a typed view, or a random-access range");
      return random_access<plain>;
    }
  }
};

template <class Argument>
struct input {
  static consteval bool holds() {
    if constexpr (!indexable<Argument>::holds()) {
      return false;
    } else {
      static_assert(sized<range_t<Argument>>, "a range must have a size for an algorithm of Kiln");
      return sized<range_t<Argument>>;
    }
  }
};

template <class Argument>
struct output {
  static consteval bool holds() {
    if constexpr (!input<Argument>::holds()) {
      return false;
    } else {
      constexpr bool is_writable = stored<reference_t<range_t<Argument>>>::is_writable;
      static_assert(
          is_writable,
          "this algorithm of Kiln writes to an argument whose elements are const, or are computed");
      return is_writable;
    }
  }
};

// The requirements below come after those of their ranges. A `Value` has the type as its member.

template <class Argument>
struct element {
  using type = element_t<Argument>;
};

/// The type of `Result`, unless that would drop the fraction or the upper bits of a `Part`.
template <class Part, class Result>
struct widened {
  using part = typename Part::type;
  using result = typename Result::type;
  using type = std::conditional_t<std::is_floating_point_v<part> && short_float<result>, part,
                                  accumulator_of<part, result>>;
};

/// A floating `Init` widens a sum too. An integer is mostly a plain 0, which says nothing.
template <class Init, class Result>
struct with_init : std::conditional_t<std::is_floating_point_v<Init>,
                                      widened<std::type_identity<Init>, Result>, Result> {};

/// It is kept in registers and shared memory.
template <class Value>
struct tiled {
  static consteval bool holds() {
    using T = typename Value::type;
    constexpr bool is_plain = std::is_trivially_destructible_v<T> && std::is_copy_assignable_v<T> &&
                              sizeof(T) <= largest_element;
    static_assert(is_plain, "an algorithm of Kiln works on values that can be assigned, own "
                            "nothing, and have at most 512 bytes");
    return is_plain;
  }
};

/// A cast would also make a struct from its first member.
template <class From, class To>
concept converts_to = std::is_convertible_v<From, To> ||
                      (std::is_constructible_v<To, From> && !std::is_aggregate_v<To>);

template <class Value, class Out>
struct fits {
  static consteval bool holds() {
    constexpr bool converts = converts_to<const typename Value::type&, element_t<Out>>;
    static_assert(
        converts,
        "the results of this algorithm of Kiln do not convert to the elements of its output");
    return converts;
  }
};

template <class From, class To>
struct converts {
  static consteval bool holds() {
    constexpr bool does = converts_to<const typename From::type&, typename To::type>;
    static_assert(
        does, "the elements and the initial value must convert to the type of the result; to map "
              "elements first, use std::views::transform");
    return does;
  }
};

template <class Op>
concept named_function = std::is_function_v<std::remove_pointer_t<Op>>;

/// A stream in the place of an operation that has a default gets an error of its own.
template <class Op>
consteval bool is_stream() {
  constexpr bool converts = std::is_convertible_v<const Op&, workspace>;
  static_assert(
      !converts,
      "a stream or a workspace comes last; before it, pass the operation, or {} for the default");
  return converts;
}

template <class Function, class In, class Result>
struct maps {
  static consteval bool holds() {
    constexpr bool does = requires(Function& function, element_t<In>& each) {
      { algorithm::apply(function, each) } -> converts_to<typename Result::type>;
    };
    if constexpr (std::is_same_v<typename Result::type, bool>)
      static_assert(does, "this function must take one element and return a bool");
    else
      static_assert(does, "this function must take one element, and return what the output holds");
    return does && !named_function<Function>;
  }
};

template <class Function, class In>
using tests = maps<Function, In, std::type_identity<bool>>;

template <class Op, class Value>
struct combines {
  static consteval bool holds() {
    constexpr bool does = requires(Op& op, const typename Value::type& each) {
      { op(each, each) } -> converts_to<typename Value::type>;
    };
    static_assert(does || is_stream<Op>(),
                  "this operation must take two values of the result's type, and return one");
    return does && !named_function<Op>;
  }
};

template <class Less, class Left, class Right = Left>
struct compares {
  static consteval bool holds() {
    constexpr bool does =
        requires(Less& less, const typename Left::type& a, const typename Right::type& b) {
          static_cast<bool>(less(a, b));
        };
    static_assert(does || is_stream<Less>(), "the elements need an operator<, or a comparison that "
                                             "takes two of them and returns a bool");
    return does && !named_function<Less>;
  }
};

template <class In>
struct has_equality {
  static consteval bool holds() {
    constexpr bool does = requires(const element_t<In>& each) { static_cast<bool>(each == each); };
    static_assert(does, "to find runs of equal elements, those need an operator==");
    return does;
  }
};

template <class Out>
struct holds_integers {
  static consteval bool holds() {
    constexpr bool does = integer<element_t<Out>> && sizeof(element_t<Out>) <= 8;
    static_assert(does, "counts, indices and offsets are integers of up to 64 bits");
    return does;
  }
};

template <class In>
struct holds_bins {
  static consteval bool holds() {
    constexpr bool does = (std::is_integral_v<element_t<In>> || std::is_enum_v<element_t<In>>) &&
                          sizeof(element_t<In>) <= 8;
    static_assert(does, "kiln::histogram takes the bin of each element as an integer; compute it "
                        "with std::views::transform");
    return does;
  }
};

/// For a count or an index that stays on the device.
template <class Out>
struct holds_index {
  static consteval bool holds() {
    if constexpr (!output<Out>::holds()) {
      return false;
    } else {
      constexpr bool does = std::is_same_v<element_t<Out>, index_t>;
      static_assert(does, "a count or an index is left in an array or a view of kiln::index_t");
      return does;
    }
  }
};

} // namespace kiln::detail::algorithm
