// `zip`: several ranges of one length as a range of tuples.
#pragma once

#include <kiln/detail/algorithm/requirements.hpp>

namespace kiln {

namespace detail::algorithm {

// Not a `std::tuple`, in which a kernel's argument cannot capture by reference.
template <int Position, class Range>
struct zipped_range {
  mutable Range range; ///< some of the standard's views cannot be read if they are const
};
template <class Positions, class... Ranges>
struct zipped_ranges;
template <int... Positions, class... Ranges>
struct zipped_ranges<sequence<Positions...>, Ranges...> : zipped_range<Positions, Ranges>... {
  template <class Action>
  KILN_DETAIL_INLINE auto apply(Action action) const {
    return action(zipped_range<Positions, Ranges>::range...);
  }
};

} // namespace detail::algorithm

/// Its elements are `std::tuple`s of those of the ranges, and can be assigned to if those can.
template <class... Ranges>
class zip_view {
public:
  zip_view() = default;
  explicit zip_view(Ranges... ranges) : ranges_{{ranges}...} { (take_length(ranges), ...); }

  KILN_DETAIL_INLINE auto operator[](detail::integer auto position) const {
    return ranges_.apply([position](Ranges&... each) {
      return std::tuple<detail::algorithm::reference_t<Ranges>...>(
          detail::algorithm::at(each, static_cast<index_t>(position))...);
    });
  }
  index_t size() const noexcept { return size_; }
  auto begin() const noexcept { return detail::algorithm::indexed_iterator<zip_view>{this, 0}; }
  auto end() const noexcept { return begin() + size_; }

  /// For Kiln's own use.
  template <class Action>
  void for_each_range(Action action) const {
    ranges_.apply([&](Ranges&... each) { (action(each), ...); });
  }

private:
  template <class Range>
  void take_length(Range& range) {
    if constexpr (detail::algorithm::sized<Range>) {
      const index_t length = detail::algorithm::length(range);
      detail::__kiln_require(size_ < 0 || size_ == length,
                             "the ranges of a kiln::zip must have the same length");
      size_ = length;
    }
  }

  detail::algorithm::zipped_ranges<detail::make_sequence<sizeof...(Ranges)>, Ranges...> ranges_;
  index_t size_ = sizeof...(Ranges) > 0 ? -1 : 0;
};

/// A range without an end, such as `std::views::iota(0)`, takes the length of the others.
template <class... Ranges>
auto zip(Ranges&&... ranges) {
  using namespace detail::algorithm;
  static_assert(((std::is_reference_v<Ranges> || !detail::has_view<Ranges>) && ...),
                "kiln::zip does not keep a temporary array alive; give the array a name");
  if constexpr (valid<indexable<Ranges>...>) {
    static_assert((sized<range_t<Ranges>> || ...), "one range of a kiln::zip must have a size");
    return zip_view<range_t<Ranges>...>(detail::algorithm::as_range(ranges)...);
  }
}

} // namespace kiln

template <class... Ranges>
inline constexpr bool std::ranges::enable_view<kiln::zip_view<Ranges...>> = true;
