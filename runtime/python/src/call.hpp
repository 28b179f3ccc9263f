// One call of a kernel or ufunc: its arguments, its stream and the order of its work.
#pragma once

#include "staging.hpp"
#include "vectors.hpp"

#include <kiln/detail/library.hpp>
#include <kiln/launch_by_name.hpp>

#include <algorithm>
#include <memory_resource>

namespace kiln::python {

/// `kiln._core.Scalar`.
struct scalar {
  kiln::type type;
  nb::bytes bytes;
};

/// `kiln._core.Directed`, the base of `kiln.In`, `Out` and `InOut`.
struct directed {
  nb::object array;
  direction way;
};

/// What all of a kernel's overloads agree on for one parameter. Python has no pointers, C++ enums
/// or structs, so an array, an integer or a dict stands for one where nothing else could be meant.
struct expectation {
  expectation() = default;
  explicit expectation(type parameter)
      : is_pointer(parameter.kind() == type_kind::pointer), is_read_only(parameter.is_read_only()),
        only(parameter) {
    const type held = parameter.kind() == type_kind::optional ? parameter.element() : parameter;
    is_written = !held.is_read_only();
    if (holds_vectors(held))
      of_vectors = {held};
  }

  void merge(const expectation& other) {
    is_pointer &= other.is_pointer;
    is_read_only &= other.is_read_only;
    is_written |= other.is_written;
    if (of_vectors.empty() || other.of_vectors.empty())
      of_vectors.clear();
    else if (std::ranges::count(of_vectors, other.of_vectors.front()) == 0)
      of_vectors.push_back(other.of_vectors.front());
    if (only != other.only)
      only = {};
    if (name != other.name)
      name = "";
  }

  bool is_pointer = false;
  bool is_read_only = false;
  bool is_written = true;       ///< as far as types and code tell, some overload may write it
  std::vector<type> of_vectors; ///< the overloads' types, if all of them hold vectors
  type only;
  const char* name = ""; ///< interned
};

/// An argument, as far as it is known before its arrays are on the device.
struct value {
  any_argument known = {};
  operand* array = nullptr;
  bool as_pointer = false;
  std::span<value> members = {}; ///< of a tuple, or of `aggregate`
  type aggregate = {};           ///< a struct or nested array
};

/// Every array's library sees the work as if it had been submitted to its own stream.
class call {
public:
  call() = default;
  call(const call&) = delete;

  /// `position` counts from zero. The caller keeps `object` alive.
  value add(nb::handle object, std::size_t position, const expectation& expected = {});

  /// Calls `submit(stream)` without the GIL. With no stream `requested`, takes that of the arrays.
  template <class Submit>
  void run(stream_ref requested, Submit submit) {
    if (!must_wait_)
      warn_of_failures();
    without_gil([&] { run_without_gil(requested, submit); });
  }

  // These two call nothing of Python's.
  operand* add_operand(const operand& added);
  template <class Submit>
  void run_without_gil(stream_ref requested, Submit submit) {
    const detail::device_scope there(choose_stream(requested));
    begin();
    submit(stream_);
    finish();
  }

  // These are for `submit`.
  any_argument erase(const value& given);
  const any_argument* erase(std::span<const value> given);

  template <class T>
  std::span<T> make_list(std::size_t count) {
    T* const first = allocator_.allocate_object<T>(count);
    std::uninitialized_value_construct_n(first, count);
    return {first, count};
  }

  bool uses_device_memory() const;

  /// Whether PyTorch must learn of writes to the tensors that are added from now on.
  bool announces_writes = true;

  /// Lets the tests take the GPU's path for host arrays on the CPU back end.
  static inline bool always_stages = false;

private:
  template <class T, class... Parts>
  T* make(Parts&&... parts) {
    static_assert(std::is_trivially_destructible_v<T>);
    return ::new (allocator_.allocate_object<T>()) T{std::forward<Parts>(parts)...};
  }

  value convert(nb::handle object, const expectation& expected, int depth);
  value convert_integer(nb::handle object, type wanted, int depth);
  value convert_members(nb::handle tuple, type aggregate, int depth);
  value convert_tensor(nb::handle tensor, const expectation& expected, int depth);
  value add_array(const array_ref& given, const expectation& expected);
  any_argument erase_tuple(std::span<const value> members);
  any_argument erase_aggregate(const value& given);
  /// Gives its device, or a negative number if there is only one.
  int choose_stream(stream_ref requested);
  void begin();
  void finish();

  // Enough for a usual call to make no heap allocation.
  alignas(std::max_align_t) std::byte room_[16384];
  std::pmr::monotonic_buffer_resource arena_{room_, sizeof room_};
  std::pmr::polymorphic_allocator<> allocator_{&arena_};

  std::pmr::vector<nb::object> adapted_{&arena_};
  std::pmr::vector<operand*> operands_{&arena_};
  std::pmr::vector<stream_ref> other_streams_{&arena_};
  staging staging_;
  stream_ref stream_;
  argument_name adding_ = {};
  bool may_write_ = true; ///< the argument that is being added, or any part of it
  bool must_wait_ = false;
};

} // namespace kiln::python
