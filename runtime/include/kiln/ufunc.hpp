// Calling the functions that are tagged `vectorize` or `guvectorize` on arrays. See docs/ufuncs.md.
#pragma once

#include <kiln/detail/axis_list.hpp>
#include <kiln/launch_by_name.hpp>

#include <array>
#include <initializer_list>

KILN_DETAIL_BEGIN_FIXED_LAYOUT
namespace kiln {

namespace detail {
/// A name as one file sees it. Interned by libkiln, and never freed.
struct ufunc_entry;
/// In <kiln/detail/ufunc_keywords.hpp>.
struct ufunc_keywords;
} // namespace detail

/// A copy of a number or a small struct, with its type; by default, of nothing.
class KILN_DETAIL_API any_scalar {
public:
  static constexpr std::size_t capacity = 64;

  any_scalar() = default;
  /// Throws if `of` is larger than `capacity`.
  any_scalar(kiln::type of, const void* value);
  template <class T>
    requires(!std::is_same_v<T, any_scalar>)
  KILN_DETAIL_INLINE any_scalar(const T& value)
      : any_scalar(kiln::dtype_of<T>(), __builtin_addressof(value)) {}

  kiln::type type() const noexcept { return type_; }
  const void* data() const noexcept { return bytes_; }

private:
  kiln::type type_;
  alignas(16) unsigned char bytes_[capacity] = {};
};

struct reduce_options {
  detail::axis_list axes = {};
  /// Leaves each reduced axis in the result, with one element.
  bool keepdims = false;
  /// Takes the place of the loop's identity.
  any_scalar initial = {};
  /// The type of the loop; by default, the first to which the input and `out` cast safely.
  type dtype = {};
  /// Takes the result, in place of a new array.
  any_view out = {};
};

struct accumulate_options {
  index_t axis = 0;
  /// As for `reduce`.
  type dtype = {};
  any_view out = {};
};

/// The loops that have one qualified name. A cheap handle, which any thread may use.
class KILN_DETAIL_API ufunc {
public:
  /// Throws if no loaded code has such a loop. The calling file's `static` loops hide all loops of
  /// other files.
#if KILN_DETAIL_HAS_PLUGIN
  explicit ufunc(detail::text name, const void* caller = detail::private_kernel<>());
#else
  explicit ufunc(detail::text name, const void* caller = nullptr);
#endif
  /// For Kiln's own use.
  explicit ufunc(detail::ufunc_entry& entry) noexcept : entry_(&entry) {}

  /// The same, with its work ordered on `stream`.
  [[nodiscard]] ufunc on(stream_ref stream) const noexcept {
    ufunc other = *this;
    other.stream_ = stream;
    return other;
  }

  /// Takes the inputs, and then any outputs. Returns the one output that was not given, if there
  /// is one. Like a launch, it does not wait unless an argument is `in`, `out` or `inout`.
  template <class... Arguments>
  KILN_DETAIL_INLINE any_array operator()(Arguments&&... arguments) const {
    any_array result;
    call(&result, 1, arguments...);
    return result;
  }

  /// The same for `Count` new outputs: `auto [q, r] = divmod.outputs<2>(a, b)`.
  template <std::size_t Count, class... Arguments>
  KILN_DETAIL_INLINE std::array<any_array, Count> outputs(Arguments&&... arguments) const {
    std::array<any_array, Count> results;
    call(results.data(), Count, arguments...);
    return results;
  }

  /// For a caller that has its arguments in a list. An output that is left out, or is `void` or
  /// `none`, is allocated, and goes to the next of `results`. Bit `i` of `weak` says that scalar
  /// `i` adapts to the arrays, as a Python number does in NumPy.
  void call_any(const any_argument* arguments, std::size_t count, any_array* results,
                std::size_t result_count, std::uint32_t weak = 0) const;
  /// For Kiln's own use.
  void call_any(const any_argument* arguments, std::size_t count, any_array* results,
                std::size_t result_count, const detail::ufunc_keywords& keywords) const;

  /// Folds `input` with a loop of the form `T(T, T)`. See docs/reductions.md.
  any_array reduce(const any_view& input, const reduce_options& options = {}) const;
  template <detail::integer Axis>
  any_array reduce(const any_view& input, Axis axis) const {
    return reduce(input, reduce_options{.axes = axis});
  }
  /// Without this, `{0, 1}` would be the options `.axes = 0, .keepdims = true`.
  template <detail::integer Axis>
  any_array reduce(const any_view& input, std::initializer_list<Axis> axes) const {
    return reduce(input, reduce_options{.axes = {axes.begin(), axes.size()}});
  }
  /// Not `const Axis (&)[Count]`, since GCC 12 refuses any call with named options beside that.
  template <class Axes>
    requires detail::integer<std::remove_extent_t<Axes>> && (std::extent_v<Axes> > 0)
  any_array reduce(const any_view& input, const Axes& axes) const {
    return reduce(input, reduce_options{.axes = {&axes[0], std::extent_v<Axes>}});
  }

  /// The running results along one axis, as NumPy's `accumulate`.
  any_array accumulate(const any_view& input, const accumulate_options& options = {}) const;

  const char* name() const noexcept;
  int input_count() const;
  int output_count() const;
  /// Of a gufunc, such as "(m,n),(n)->(m)"; else empty.
  const char* layout() const;
  /// The loops, in the order in which they are tried.
  std::size_t loop_count() const;
  /// The element type of an input or, after those, of an output.
  type loop_type(std::size_t loop, int operand) const;

private:
  template <class... Arguments>
  KILN_DETAIL_INLINE void call(any_array* results, std::size_t result_count,
                               Arguments&... arguments) const {
    detail::start_and_finish(
        [&](const any_argument* erased, std::size_t count) {
          call_any(erased, count, results, result_count);
        },
        detail::crossing_argument<detail::parsed_with_plugin, Arguments>(arguments, stream_)...);
  }

  friend detail::ufunc_entry;
  detail::ufunc_entry* entry_;
  stream_ref stream_;
};

} // namespace kiln
KILN_DETAIL_END_FIXED_LAYOUT
