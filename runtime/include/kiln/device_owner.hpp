// Objects that a kernel constructs, so that kernels can call their virtual functions.
#pragma once

#include <kiln/parallel_for.hpp>

#include <new>
#include <utility>

namespace kiln {

namespace detail {

/// Objects in device memory, whose type is forgotten.
class device_objects {
public:
  using destroyer = void(void* first, index_t count);

  device_objects() = default;
  device_objects(device_array<unsigned char> memory, index_t count, destroyer* destroy) noexcept
      : memory_(std::move(memory)), count_(count), destroy_(destroy) {}
  device_objects(device_objects&&) = default;
  device_objects& operator=(device_objects other) noexcept {
    std::swap(memory_, other.memory_);
    std::swap(count_, other.count_);
    std::swap(destroy_, other.destroy_);
    return *this;
  }
  ~device_objects() {
    if (destroy_ && !memory_.empty())
      detail::run_destructors(destroy_, memory_.data(), count_);
  }

private:
  device_array<unsigned char> memory_;
  index_t count_ = 0;
  destroyer* destroy_ = nullptr;
};

} // namespace detail

/// Owns an object from `make_on_device`, as a `std::unique_ptr` would. It crosses into a kernel as
/// a `T*`.
template <class T>
class device_owner {
public:
  device_owner() = default;
  /// For Kiln's own use.
  device_owner(detail::device_objects objects, T* object) noexcept
      : objects_(std::move(objects)), object_(object) {}
  device_owner(device_owner&& other) noexcept
      : device_owner(std::move(other.objects_), std::exchange(other.object_, nullptr)) {}
  /// Not to a virtual base, which only the object itself could find.
  template <class Derived>
    requires std::is_convertible_v<Derived*, T*> &&
             requires(T* base) { static_cast<const Derived*>(base); }
  device_owner(device_owner<Derived>&& other) noexcept
      : device_owner(std::move(other.objects_), std::exchange(other.object_, nullptr)) {}
  device_owner& operator=(device_owner other) noexcept {
    objects_ = std::move(other.objects_);
    object_ = other.object_;
    return *this;
  }

  T* get() const noexcept { return object_; }
  explicit operator bool() const noexcept { return object_ != nullptr; }

  // Only in a kernel.
  KILN_DETAIL_INLINE T& operator*() const noexcept { return *operator->(); }
  KILN_DETAIL_INLINE T* operator->() const noexcept {
    detail::__kiln_device_element();
    return object_;
  }

private:
  template <class>
  friend class device_owner;

  detail::device_objects objects_;
  T* object_ = nullptr;
};

/// The same for an array of objects. It crosses as a view.
template <class T>
class device_owner<T[]> {
public:
  device_owner() = default;
  /// For Kiln's own use.
  device_owner(detail::device_objects objects, T* first, index_t count) noexcept
      : objects_(std::move(objects)), view_(first, count) {}
  device_owner(device_owner&& other) noexcept
      : objects_(std::move(other.objects_)), view_(std::exchange(other.view_, {})) {}
  device_owner& operator=(device_owner other) noexcept {
    objects_ = std::move(other.objects_);
    view_ = other.view_;
    return *this;
  }

  T* get() const noexcept { return view_.data(); }
  index_t size() const noexcept { return view_.size(); }
  kiln::view<T, 1, c_order> view() const noexcept KILN_DETAIL_LIFETIME_BOUND { return view_; }

  // Only in a kernel.
  KILN_DETAIL_INLINE T& operator[](detail::integer auto index) const noexcept {
    detail::__kiln_device_element();
    return view_[index];
  }
  KILN_DETAIL_INLINE T& operator()(detail::integer auto index) const noexcept {
    return (*this)[index];
  }

private:
  detail::device_objects objects_;
  kiln::view<T, 1, c_order> view_;
};

template <class T>
struct data_model<device_owner<T>> {
  static T* pack(const device_owner<T>& owner) noexcept { return owner.get(); }
};
template <class T>
struct data_model<device_owner<T[]>> : detail::array_model {};

namespace detail {

// These are static because an object's virtual table is that of the file whose kernel made it.

#if KILN_DETAIL_HAS_PLUGIN

template <class T, class... Arguments>
[[kiln::kernel, kiln::no_variants]] static void construct_objects(T* first, index_t count,
                                                                  Arguments... arguments) {
  if (const index_t i = kiln::grid(); i < count)
    ::new (static_cast<void*>(first + i)) T(arguments...);
}

template <class T>
[[kiln::kernel, kiln::no_variants]] static void destroy_objects(T* first, index_t count) {
  if (const index_t i = kiln::grid(); i < count)
    first[i].T::~T();
}

template <class T>
static void start_destructors(void* first, index_t count) {
  kiln::launch(destroy_objects<T>, kiln::over(count), static_cast<T*>(first), count);
}

template <class T, class... Arguments>
static std::pair<device_objects, T*> make_objects(index_t count, Arguments&&... arguments) {
  static_assert(alignof(T) <= buffer_alignment, "an object is aligned to 256 bytes at most");
  auto memory = kiln::empty<unsigned char>(count, sizeof(T)).reshaped(count * index_t{sizeof(T)});
  T* const first = reinterpret_cast<T*>(memory.data());
  kiln::launch(construct_objects<T, std::decay_t<argument_t<Arguments>>...>, kiln::over(count),
               first, count, arguments...);
  // A constructor that fails must throw here, before there is an owner.
  stream_ref().synchronize();
  if constexpr (std::is_trivially_destructible_v<T>)
    return {device_objects(std::move(memory), count, nullptr), first};
  else
    return {device_objects(std::move(memory), count, start_destructors<T>), first};
}

#else

template <class T, class... Arguments>
static std::pair<device_objects, T*> make_objects(index_t /*count*/, Arguments&&...) {
  parallel_for_kernel();
  return {};
}

#endif

} // namespace detail

/// Has a kernel construct a `T` in device memory, and waits for it. The arguments cross as those of
/// a launch do.
template <class T, class... Arguments>
  requires(!std::is_array_v<T>)
static device_owner<T> make_on_device(Arguments&&... arguments) {
  auto [objects, first] = detail::make_objects<T>(1, arguments...);
  return {std::move(objects), first};
}

/// `make_on_device<T[]>(count, arguments...)` constructs that many, each from the same arguments.
template <class T, detail::integer Count, class... Arguments>
  requires std::is_unbounded_array_v<T>
static device_owner<T> make_on_device(Count count, Arguments&&... arguments) {
  const auto length = static_cast<index_t>(count);
  auto [objects, first] = detail::make_objects<std::remove_extent_t<T>>(length, arguments...);
  return {std::move(objects), first, length};
}

} // namespace kiln
