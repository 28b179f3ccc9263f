// A check for data models, to call from a test.
#pragma once

#include <kiln/type_of.hpp>

namespace kiln {

namespace detail {

/// Flattens `object`, and rebuilds it in `copy` from the leaves. Throws if one does not come back.
KILN_DETAIL_API void send_through_leaves(described_object described, const void* object,
                                         void* copy);
/// Throws unless both flatten to the same leaves, and `compares_equal`.
KILN_DETAIL_API void check_returned(described_object described, const void* sent,
                                    const void* returned, bool compares_equal);

} // namespace detail

/// Takes `value` on the host through what a launch does to it: its model's `pack`, flattening,
/// rebuilding, and the model's `unpack`. Throws `kiln::error` if the result packs to other leaves,
/// or if a type with a model has an `==` by which it differs from `value`.
template <class Value>
static void check_round_trip(Value&& value) {
  using plain = std::remove_cvref_t<Value>;
  using packed = detail::argument_t<Value>;
  const detail::described_object described =
      detail::describer<detail::parsed_with_plugin>::argument<packed>();
  alignas(packed) char copy[sizeof(packed)] = {};

  if constexpr (!detail::has_model<std::remove_reference_t<Value>>) {
    detail::send_through_leaves(described, __builtin_addressof(value), copy);
  } else {
    const packed sent = data_model<plain>::pack(value);
    detail::send_through_leaves(described, __builtin_addressof(sent), copy);
    packed& arrived = *static_cast<packed*>(static_cast<void*>(copy));
    if constexpr (requires { data_model<plain>::unpack(arrived); }) {
      plain unpacked = data_model<plain>::unpack(arrived);
      const packed returned = data_model<plain>::pack(unpacked);
      bool compares_equal = true;
      if constexpr (requires { static_cast<bool>(unpacked == value); })
        compares_equal = static_cast<bool>(unpacked == value);
      detail::check_returned(described, __builtin_addressof(sent), __builtin_addressof(returned),
                             compares_equal);
    }
  }
}

} // namespace kiln
