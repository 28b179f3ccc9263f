// How the kernels of a ufunc find, load and store their elements. All that indexes a plan or a pack
// is unrolled by templates, so that both stay in registers whatever the optimiser's thresholds.
#pragma once

#include <kiln/detail/sequence.hpp>
#include <kiln/detail/ufunc/cast.hpp>
#include <kiln/thread.hpp>

/// libkiln picks among these kernels itself, so they need no variants.
#define KILN_DETAIL_PLANNED_KERNEL                                                                 \
  [[kiln::kernel, kiln::no_variants, kiln::launch_bounds(kiln::detail::plan_block)]]

namespace kiln::detail {

template <int... Is, class Body>
KILN_DETAIL_INLINE void repeat(sequence<Is...> /*indices*/, Body& body) {
  (body(Is), ...);
}
template <int Count, class Body>
KILN_DETAIL_INLINE void repeat(Body body) {
  detail::repeat(make_sequence<Count>{}, body);
}

/// Room for a `T`, which need have neither a default constructor nor an assignment. As a kernel's
/// parameter it is one leaf, whatever `T` holds.
template <class T>
union alignas(T) slot {
  KILN_DETAIL_INLINE T& operator*() noexcept { return *reinterpret_cast<T*>(bytes); }
  template <class Same>
  KILN_DETAIL_INLINE void set(const Same& value) noexcept {
    __builtin_memcpy(bytes, static_cast<const void*>(__builtin_addressof(value)), sizeof(T));
  }
  /// NumPy takes any byte but zero as true, while a `bool` must hold 0 or 1.
  KILN_DETAIL_INLINE void make_valid() noexcept {
    if constexpr (std::is_same_v<T, bool>)
      bytes[0] = bytes[0] != 0;
  }

  unsigned char bytes[sizeof(T)];
};

/// The type that `with_number` gives for `Code`.
template <number_code Code>
using number_of =
    __type_pack_element<static_cast<int>(Code), void, bool, std::int8_t, std::int16_t, std::int32_t,
                        std::int64_t, std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t,
                        float16, bfloat16, float, double, complex_parts<float>,
                        complex_parts<double>, time_count>;

template <class T, number_code Code = number_code::none>
KILN_DETAIL_INLINE void load_element(slot<T>& value, const char* at, const plan_cast& cast = {}) {
  if constexpr (Code != number_code::none) {
    if (cast.stored != number_code::none)
      return value.set(detail::read_number<number_of<Code>>(at, cast));
  }
  value = *reinterpret_cast<const slot<T>*>(at);
}

template <class T, number_code Code = number_code::none>
KILN_DETAIL_INLINE void store_element(const slot<T>& value, char* at, const plan_cast& cast = {}) {
  if constexpr (Code != number_code::none) {
    if (cast.stored != number_code::none)
      return detail::write_number(__builtin_bit_cast(number_of<Code>, value), at, cast);
  }
  *reinterpret_cast<slot<T>*>(at) = value;
}

/// The same for an input, which may be a scalar.
template <class T, number_code Code = number_code::none>
KILN_DETAIL_INLINE void load_input(slot<T>& value, const char* at, const plan_operand& operand) {
  if constexpr (sizeof(T) <= wide_bytes)
    if (!operand.data)
      return value.set(operand.value);
  detail::load_element<T, Code>(value, at, operand.cast);
}

/// Neighbouring elements, which move in one access if their size is a power of two.
template <class T, int PackSize>
struct pack {
  static constexpr std::size_t size = sizeof(T) * PackSize;
  static constexpr bool is_one_access = wide_bytes % size == 0;

  KILN_DETAIL_INLINE void load(const char* at) noexcept {
    if constexpr (is_one_access) {
      const auto bits = *as_bits(at);
      __builtin_memcpy(items, &bits, size);
    } else {
      *this = *reinterpret_cast<const pack*>(at);
    }
  }
  KILN_DETAIL_INLINE void store(char* at) const noexcept {
    if constexpr (is_one_access) {
      std::remove_pointer_t<decltype(as_bits(at))> bits;
      __builtin_memcpy(&bits, items, size);
      *as_bits(at) = bits;
    } else {
      *reinterpret_cast<pack*>(at) = *this;
    }
  }

  slot<T> items[PackSize];

private:
  // Clang lets a vector alias any type.
  KILN_DETAIL_INLINE static auto* as_bits(const char* at) noexcept {
    using word = std::conditional_t<size % 4 == 0, std::uint32_t, unsigned char>;
    using bits __attribute__((vector_size(size))) = word;
    return reinterpret_cast<bits*>(const_cast<char*>(at));
  }
};

/// Where an item is: in each operand, and along the first two axes.
template <int Count>
struct item_place {
  char* at[Count];
  std::uint32_t along[2];
};

template <int Axis, class Operand, int Count>
KILN_DETAIL_INLINE void advance(item_place<Count>& place, const plan_space& space,
                                const Operand (&operands)[Count], std::uint32_t item) {
  if constexpr (Axis + 1 < plan_rank) {
    if (Axis + 1 < space.rank) {
      const plan_axis& axis = space.axes[Axis];
      const auto high = static_cast<std::uint32_t>(std::uint64_t{item} * axis.multiplier >> 32);
      const std::uint32_t outer = (item + high) >> axis.shift;
      detail::advance<Axis + 1>(place, space, operands, outer);
      item -= outer * axis.extent;
    }
  }
  if constexpr (Axis < 2)
    place.along[Axis] = item;
  repeat<Count>([&](int k) KILN_DETAIL_INLINE_LAMBDA {
    place.at[k] += index_t{item} * operands[k].strides[Axis];
  });
}

template <class Operand, int Count>
KILN_DETAIL_INLINE item_place<Count> locate(const plan_space& space,
                                            const Operand (&operands)[Count], std::uint32_t item) {
  item_place<Count> place = {};
  repeat<Count>([&](int k) KILN_DETAIL_INLINE_LAMBDA { place.at[k] = operands[k].data; });
  detail::advance<0>(place, space, operands, item);
  return place;
}

KILN_DETAIL_INLINE std::uint32_t plan_thread() noexcept {
  return __kiln_special_register(block_idx_x) * plan_block + __kiln_special_register(thread_idx_x);
}

} // namespace kiln::detail
