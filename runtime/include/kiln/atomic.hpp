// Atomic operations on global and shared memory, and fences. The operations are relaxed, are atomic
// among the threads of one device, and return the old value. For an ordering, or to share memory
// with the host while a kernel runs, use `std::atomic_ref`.
#pragma once

#include <kiln/detail/abi.hpp>
#include <kiln/detail/primitives.hpp>
#include <kiln/half.hpp>

#include <type_traits>

namespace kiln {

// Each orders this thread's accesses before it and after it, as seen by its block, by its device,
// or by the host and other devices too.

KILN_DETAIL_INLINE void threadfence_block() noexcept { __kiln_threadfence(detail::block_scope); }
KILN_DETAIL_INLINE void threadfence() noexcept { __kiln_threadfence(detail::device_scope); }
KILN_DETAIL_INLINE void threadfence_system() noexcept { __kiln_threadfence(detail::system_scope); }

/// Gives way to other threads for anything up to twice this long, and at most a millisecond.
KILN_DETAIL_INLINE void nanosleep(std::uint32_t nanoseconds) noexcept {
  __kiln_nanosleep(nanoseconds);
}

namespace detail {

/// Does nothing. The plugin narrows an atomic access through the result to the device's scope.
extern "C" constexpr void* __kiln_device_scope(void* address) noexcept { return address; }

template <class T>
concept atomic_value = std::is_trivially_copyable_v<T> && alignof(T) == sizeof(T) && sizeof(T) <= 8;
template <class T>
concept atomic_target = atomic_value<T> && !std::is_const_v<T>;
template <class T>
concept atomic_integer =
    atomic_target<T> && std::is_integral_v<T> && !std::is_same_v<std::remove_cv_t<T>, bool>;
template <class T>
concept atomic_unsigned = atomic_integer<T> && std::is_unsigned_v<T>;

/// The type of an operand, which converts to that of the target.
template <class T>
using operand = std::remove_cv_t<T>;

template <class T>
using bits_of = std::conditional_t<
    sizeof(T) == 1, std::uint8_t,
    std::conditional_t<sizeof(T) == 2, std::uint16_t,
                       std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>>>;

template <class As, class T>
KILN_DETAIL_INLINE As* scoped(T& target) noexcept {
  return static_cast<As*>(
      __kiln_device_scope(const_cast<operand<T>*>(__builtin_addressof(target))));
}

/// Replaces `target` by `change(old)`. Writes nothing if that leaves its bits as they are.
template <class T, class Change>
KILN_DETAIL_INLINE operand<T> update(T& target, Change change) noexcept {
  using bits = bits_of<T>;
  bits old = __atomic_load_n(detail::scoped<bits>(target), __ATOMIC_RELAXED);
  for (;;) {
    const operand<T> changed = change(__builtin_bit_cast(operand<T>, old));
    const bits wanted = __builtin_bit_cast(bits, changed);
    if (wanted == old || __atomic_compare_exchange_n(detail::scoped<bits>(target), &old, wanted,
                                                     false, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
      return __builtin_bit_cast(operand<T>, old);
  }
}

/// The plugin replaces its calls by the GPU's own instruction.
extern "C" inline std::uint16_t __kiln_atomic_add_half(half_format format, void* target,
                                                       std::uint16_t value) noexcept {
  return detail::update(*static_cast<std::uint16_t*>(target),
                        [=](std::uint16_t old) { return __kiln_half_add(format, old, value); });
}

template <class T>
constexpr bool is_nan(T value) noexcept {
  return value != value; // NOLINT(misc-redundant-expression)
}

} // namespace detail

namespace atomic {

template <detail::atomic_value T>
KILN_DETAIL_INLINE detail::operand<T> load(T& target) noexcept {
  const auto bits = __atomic_load_n(detail::scoped<detail::bits_of<T>>(target), __ATOMIC_RELAXED);
  return __builtin_bit_cast(detail::operand<T>, bits);
}

template <detail::atomic_target T>
KILN_DETAIL_INLINE void store(T& target, detail::operand<T> value) noexcept {
  using bits = detail::bits_of<T>;
  __atomic_store_n(detail::scoped<bits>(target), __builtin_bit_cast(bits, value), __ATOMIC_RELAXED);
}

template <detail::atomic_target T>
KILN_DETAIL_INLINE detail::operand<T> exch(T& target, detail::operand<T> value) noexcept {
  using bits = detail::bits_of<T>;
  const bits old = __atomic_exchange_n(detail::scoped<bits>(target),
                                       __builtin_bit_cast(bits, value), __ATOMIC_RELAXED);
  return __builtin_bit_cast(detail::operand<T>, old);
}

/// Stores `value` if the target has the bits of `expected`.
template <detail::atomic_target T>
KILN_DETAIL_INLINE detail::operand<T> cas(T& target, detail::operand<T> expected,
                                          detail::operand<T> value) noexcept {
  using bits = detail::bits_of<T>;
  bits old = __builtin_bit_cast(bits, expected);
  __atomic_compare_exchange_n(detail::scoped<bits>(target), &old, __builtin_bit_cast(bits, value),
                              false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
  return __builtin_bit_cast(detail::operand<T>, old);
}

template <detail::atomic_target T>
KILN_DETAIL_INLINE detail::operand<T> add(T& target, detail::operand<T> value) noexcept {
  using type = detail::operand<T>;
  if constexpr (detail::atomic_integer<T> || std::is_floating_point_v<T>)
    return __atomic_fetch_add(detail::scoped<type>(target), value, __ATOMIC_RELAXED);
  else if constexpr (detail::half<type>)
    return type::from_bits(
        detail::__kiln_atomic_add_half(type::format, detail::scoped<void>(target), value.bits()));
  else
    return detail::update(target, [=](type old) -> type { return old + value; });
}

template <detail::atomic_target T>
KILN_DETAIL_INLINE detail::operand<T> sub(T& target, detail::operand<T> value) noexcept {
  if constexpr (detail::atomic_integer<T>)
    return __atomic_fetch_sub(detail::scoped<detail::operand<T>>(target), value, __ATOMIC_RELAXED);
  else
    return atomic::add(target, -value);
}

/// Does nothing if either side is a NaN.
template <detail::atomic_target T>
KILN_DETAIL_INLINE detail::operand<T> min(T& target, detail::operand<T> value) noexcept {
  using type = detail::operand<T>;
  if constexpr (detail::atomic_integer<T>)
    return __atomic_fetch_min(detail::scoped<type>(target), value, __ATOMIC_RELAXED);
  else
    return detail::update(target, [=](type old) { return value < old ? value : old; });
}

/// Does nothing if either side is a NaN.
template <detail::atomic_target T>
KILN_DETAIL_INLINE detail::operand<T> max(T& target, detail::operand<T> value) noexcept {
  using type = detail::operand<T>;
  if constexpr (detail::atomic_integer<T>)
    return __atomic_fetch_max(detail::scoped<type>(target), value, __ATOMIC_RELAXED);
  else
    return detail::update(target, [=](type old) { return old < value ? value : old; });
}

/// Takes a NaN on either side for a missing value.
template <detail::atomic_target T>
KILN_DETAIL_INLINE detail::operand<T> nanmin(T& target, detail::operand<T> value) noexcept {
  if constexpr (detail::atomic_integer<T>)
    return atomic::min(target, value);
  else
    return detail::update(
        target, [=](auto old) { return value < old || detail::is_nan(old) ? value : old; });
}

/// Takes a NaN on either side for a missing value.
template <detail::atomic_target T>
KILN_DETAIL_INLINE detail::operand<T> nanmax(T& target, detail::operand<T> value) noexcept {
  if constexpr (detail::atomic_integer<T>)
    return atomic::max(target, value);
  else
    return detail::update(
        target, [=](auto old) { return old < value || detail::is_nan(old) ? value : old; });
}

template <detail::atomic_integer T>
KILN_DETAIL_INLINE detail::operand<T> and_(T& target, detail::operand<T> value) noexcept {
  return __atomic_fetch_and(detail::scoped<detail::operand<T>>(target), value, __ATOMIC_RELAXED);
}
template <detail::atomic_integer T>
KILN_DETAIL_INLINE detail::operand<T> or_(T& target, detail::operand<T> value) noexcept {
  return __atomic_fetch_or(detail::scoped<detail::operand<T>>(target), value, __ATOMIC_RELAXED);
}
template <detail::atomic_integer T>
KILN_DETAIL_INLINE detail::operand<T> xor_(T& target, detail::operand<T> value) noexcept {
  return __atomic_fetch_xor(detail::scoped<detail::operand<T>>(target), value, __ATOMIC_RELAXED);
}

/// Counts up, and from `bound` or above to zero.
template <detail::atomic_unsigned T>
KILN_DETAIL_INLINE detail::operand<T> inc(T& target, detail::operand<T> bound) noexcept {
  return __atomic_fetch_uinc(detail::scoped<detail::operand<T>>(target), bound, __ATOMIC_RELAXED);
}

/// Counts down, and from zero or from above `bound` to `bound`.
template <detail::atomic_unsigned T>
KILN_DETAIL_INLINE detail::operand<T> dec(T& target, detail::operand<T> bound) noexcept {
  return __atomic_fetch_udec(detail::scoped<detail::operand<T>>(target), bound, __ATOMIC_RELAXED);
}

} // namespace atomic

} // namespace kiln
