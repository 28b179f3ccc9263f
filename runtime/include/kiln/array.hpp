// Arrays that own their memory, in C order.
#pragma once

#include <kiln/data_model.hpp>
#include <kiln/detail/buffer.hpp>
#include <kiln/view.hpp>

namespace kiln {

class any_array;

namespace detail {

/// Stands where device memory is touched. The plugin removes it from kernels, and reports it in the
/// host's code.
extern "C" __attribute__((error("the host cannot index device memory; use kiln::to_host or "
                                "kiln::read_element"))) void
__kiln_device_element() noexcept;

template <class T, int Rank, memory_kind Kind>
class array_base {
  static_assert(std::is_trivially_destructible_v<T> && !std::is_const_v<T>,
                "an array's elements are copied as bytes: they cannot be const, or own anything");
  static_assert(alignof(T) <= buffer_alignment, "an array aligns elements to 256 bytes at most");

public:
  using value_type = T;
  static constexpr int rank = Rank;

  array_base() = default;
  array_base(array_base&& other) noexcept : view_(other.view_), owner_(other.owner_) {
    other.view_ = {};
  }
  array_base& operator=(array_base&& other) noexcept {
    if (this != &other) {
      release();
      view_ = other.view_;
      owner_ = other.owner_;
      other.view_ = {};
    }
    return *this;
  }
  ~array_base() { release(); }

  kiln::view<T, Rank, c_order> view() noexcept KILN_DETAIL_LIFETIME_BOUND { return view_; }
  kiln::view<const T, Rank, c_order> view() const noexcept KILN_DETAIL_LIFETIME_BOUND {
    return view_;
  }

  template <class Other, class Layout>
    requires std::is_convertible_v<kiln::view<T, Rank, c_order>, kiln::view<Other, Rank, Layout>>
  operator kiln::view<Other, Rank, Layout>() & noexcept KILN_DETAIL_LIFETIME_BOUND {
    return view_;
  }
  template <class Layout>
    requires std::is_convertible_v<kiln::view<T, Rank, c_order>, kiln::view<T, Rank, Layout>>
  operator kiln::view<const T, Rank, Layout>() const& noexcept KILN_DETAIL_LIFETIME_BOUND {
    return view_;
  }

  T* data() noexcept KILN_DETAIL_LIFETIME_BOUND { return view_.data(); }
  const T* data() const noexcept KILN_DETAIL_LIFETIME_BOUND { return view_.data(); }
  index_t shape(int d) const noexcept { return view_.shape(d); }
  index_t byte_stride(int d) const noexcept { return view_.byte_stride(d); }
  index_t stride(int d) const noexcept { return view_.stride(d); }
  index_t size() const noexcept { return Rank > 0 || data() ? view_.size() : 0; }
  std::size_t size_bytes() const noexcept { return static_cast<std::size_t>(size()) * sizeof(T); }
  bool empty() const noexcept { return size() == 0; }

  KILN_DETAIL_INLINE auto slice(auto... slices) noexcept KILN_DETAIL_LIFETIME_BOUND {
    return view().slice(slices...);
  }
  KILN_DETAIL_INLINE auto slice(auto... slices) const noexcept KILN_DETAIL_LIFETIME_BOUND {
    return view().slice(slices...);
  }
  auto transposed() noexcept KILN_DETAIL_LIFETIME_BOUND { return view().transposed(); }
  auto transposed() const noexcept KILN_DETAIL_LIFETIME_BOUND { return view().transposed(); }

protected:
  template <class... Extents>
  array_base(contents initial, const stream_ref* on, Extents... extents) {
    const index_t shape[] = {static_cast<index_t>(extents)..., 0};
    const allocation memory = detail::allocate(Kind, shape, Rank, sizeof(T), initial, on);
    view_ = kiln::view<T, Rank, c_order>(static_cast<T*>(memory.data), extents...);
    owner_ = memory.owner;
  }

  template <class... Extents>
  array_base(allocation memory, Extents... extents)
      : view_(static_cast<T*>(memory.data), extents...), owner_(memory.owner) {}

  /// Takes the memory of `other`, which keeps it if the shape is refused.
  template <int OtherRank, class... Extents>
  explicit array_base(array_base<T, OtherRank, Kind>& other, Extents... extents) {
    const index_t shape[] = {static_cast<index_t>(extents)..., 0};
    detail::check_reshape(other.size(), shape, Rank);
    view_ = kiln::view<T, Rank, c_order>(other.data(), extents...);
    owner_ = other.owner_;
    other.view_ = {};
  }

private:
  template <class, int, memory_kind>
  friend class array_base;
  friend class kiln::any_array;

  void release() noexcept {
    if (data())
      detail::deallocate(Kind, {data(), owner_});
  }

  kiln::view<T, Rank, c_order> view_;
  void* owner_ = nullptr;
};

/// An array that the host can read and write too. It starts as zeros.
template <class T, int Rank, memory_kind Kind>
class host_accessible_array : public array_base<T, Rank, Kind> {
public:
  host_accessible_array() = default;
  template <integer... Extents>
    requires(sizeof...(Extents) == Rank && Rank > 0)
  explicit host_accessible_array(Extents... extents)
      : array_base<T, Rank, Kind>(contents::zeros, nullptr, extents...) {}

  T& operator()(integer auto... indices) noexcept { return this->view()(indices...); }
  const T& operator()(integer auto... indices) const noexcept { return this->view()(indices...); }
  T& operator[](integer auto index) noexcept { return this->view()[index]; }
  const T& operator[](integer auto index) const noexcept { return this->view()[index]; }

  T* begin() noexcept { return this->data(); }
  const T* begin() const noexcept { return this->data(); }
  T* end() noexcept { return begin() + this->size(); }
  const T* end() const noexcept { return begin() + this->size(); }
};

struct array_model {
  template <class Array>
  static auto pack(Array& array) noexcept {
    return array.view();
  }
};

} // namespace detail

/// Device memory. Make one with `empty`, `zeros` or `to_device`.
template <class T, int Rank = 1>
class device_array : public detail::array_base<T, Rank, detail::memory_kind::device> {
  using base = detail::array_base<T, Rank, detail::memory_kind::device>;

public:
  device_array() = default;

  /// The same as `empty`.
  template <detail::integer... Extents>
    requires(sizeof...(Extents) == Rank && Rank > 0)
  explicit device_array(Extents... extents)
      : base(detail::contents::unspecified, nullptr, extents...) {}

  /// For Kiln's own use.
  template <class... Extents>
  device_array(detail::contents initial, const stream_ref* on, Extents... extents)
      : base(initial, on, extents...) {}
  template <class... Extents>
  device_array(detail::allocation memory, Extents... extents) : base(memory, extents...) {}

  // These are for a kernel that has the array by reference.
  template <detail::integer... Indices>
    requires(sizeof...(Indices) == Rank)
  KILN_DETAIL_INLINE T& operator()(Indices... indices) noexcept {
    return elements(*this)(indices...);
  }
  template <detail::integer... Indices>
    requires(sizeof...(Indices) == Rank)
  KILN_DETAIL_INLINE const T& operator()(Indices... indices) const noexcept {
    return elements(*this)(indices...);
  }
  KILN_DETAIL_INLINE T& operator[](detail::integer auto index) noexcept {
    return elements(*this)[index];
  }
  KILN_DETAIL_INLINE const T& operator[](detail::integer auto index) const noexcept {
    return elements(*this)[index];
  }
  // With pointers as its iterators, the array would convert to a span that the host could read.
  KILN_DETAIL_INLINE detail::strided_iterator<T> begin() noexcept {
    return {elements(*this).data(), sizeof(T), 0};
  }
  KILN_DETAIL_INLINE detail::strided_iterator<const T> begin() const noexcept {
    return {elements(*this).data(), sizeof(T), 0};
  }
  KILN_DETAIL_INLINE detail::strided_iterator<T> end() noexcept { return begin() + this->size(); }
  KILN_DETAIL_INLINE detail::strided_iterator<const T> end() const noexcept {
    return begin() + this->size();
  }

  /// The one that holds the elements; the current one if there are none.
  int device() const { return detail::device_of(this->data()); }

  /// Hands the memory to an array of another shape with as many elements.
  template <detail::integer... Extents>
  device_array<T, sizeof...(Extents)> reshaped(Extents... extents) && {
    return device_array<T, sizeof...(Extents)>(this, extents...);
  }

private:
  template <class, int>
  friend class device_array;

  KILN_DETAIL_INLINE static auto elements(auto& array) noexcept {
    detail::__kiln_device_element();
    return array.view();
  }

  template <int OtherRank, class... Extents>
  explicit device_array(device_array<T, OtherRank>* other, Extents... extents)
      : base(*other, extents...) {}
};

/// Page-locked host memory, which copies fast and in the background.
template <class T, int Rank = 1>
class pinned_array : public detail::host_accessible_array<T, Rank, detail::memory_kind::pinned> {
  using detail::host_accessible_array<T, Rank, detail::memory_kind::pinned>::host_accessible_array;
};

/// Page-locked host memory that kernels use in place, across the bus.
template <class T, int Rank = 1>
class mapped_array : public detail::host_accessible_array<T, Rank, detail::memory_kind::mapped> {
  using detail::host_accessible_array<T, Rank, detail::memory_kind::mapped>::host_accessible_array;
};

/// Memory that moves to whichever side touches it.
template <class T, int Rank = 1>
class managed_array : public detail::host_accessible_array<T, Rank, detail::memory_kind::managed> {
  using detail::host_accessible_array<T, Rank, detail::memory_kind::managed>::host_accessible_array;
};

template <class T, int Rank>
struct data_model<device_array<T, Rank>> : detail::array_model {};
template <class T, int Rank>
struct data_model<pinned_array<T, Rank>> : detail::array_model {};
template <class T, int Rank>
struct data_model<mapped_array<T, Rank>> : detail::array_model {};
template <class T, int Rank>
struct data_model<managed_array<T, Rank>> : detail::array_model {};

/// An array with unspecified contents, ready for use on any stream.
template <class T, detail::integer... Extents>
device_array<T, sizeof...(Extents)> empty(Extents... extents) {
  return {detail::contents::unspecified, nullptr, extents...};
}
/// The same without waiting, ready for later work on `on`.
template <class T, detail::integer... Extents>
device_array<T, sizeof...(Extents)> empty(stream_ref on, Extents... extents) {
  return {detail::contents::unspecified, &on, extents...};
}

/// As `empty`, with every byte zero.
template <class T, detail::integer... Extents>
device_array<T, sizeof...(Extents)> zeros(Extents... extents) {
  return {detail::contents::zeros, nullptr, extents...};
}
template <class T, detail::integer... Extents>
device_array<T, sizeof...(Extents)> zeros(stream_ref on, Extents... extents) {
  return {detail::contents::zeros, &on, extents...};
}

/// Waits for the current device, and gives the memory of its destroyed arrays back to the driver.
KILN_DETAIL_API void release_cached_memory();

} // namespace kiln
