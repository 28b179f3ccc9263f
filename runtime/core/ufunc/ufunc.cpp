#include "core/ufunc/ufunc.hpp"

#include "core/support/text.hpp"
#include "core/types/scalar.hpp"

#include <algorithm>
#include <map>

namespace kiln::core {
namespace {

/// NumPy's kinds, in the order in which a cast stays "within its kind".
enum class number_kind : std::uint8_t { boolean, natural, integer, floating, complex, other };

number_kind kind_of(type element) {
  if (!element.is_number() || number_code_of(element) == 0)
    return number_kind::other;
  if (element.is_integer())
    return element.is_signed_integer() ? number_kind::integer : number_kind::natural;
  if (element.is_floating())
    return number_kind::floating;
  return element.is_complex() ? number_kind::complex : number_kind::boolean;
}

bool is_whole(number_kind kind) {
  return kind == number_kind::natural || kind == number_kind::integer;
}
bool is_inexact(number_kind kind) {
  return kind == number_kind::floating || kind == number_kind::complex;
}

/// A weak scalar has no sign either.
number_kind weak_kind(type element) {
  const number_kind kind = kind_of(element);
  return is_whole(kind) ? number_kind::integer : kind;
}

bool is_generic_time(type element) {
  return element.is_time() && element.unit() == time_unit::generic;
}

std::uint8_t months_in(time_unit unit) {
  if (unit == time_unit::Y)
    return 12;
  return unit == time_unit::M ? 1 : 0;
}

/// A year or a month of a timedelta has no length in days.
bool has_scale(type from, time_unit to) {
  if (from.unit() == time_unit::generic || to == time_unit::generic)
    return from.unit() == time_unit::generic;
  return from.kind() == type_kind::datetime ||
         (months_in(from.unit()) == 0) == (months_in(to) == 0);
}

/// Of a number, or of each part of a complex one. Any other type counts as a `double`.
std::uint64_t width_of(type element) {
  if (kind_of(element) == number_kind::other)
    return sizeof(double);
  return element.is_complex() ? element.size() / 2 : element.size();
}

type with_unit(type time, time_unit unit) {
  return time.kind() == type_kind::datetime ? type::datetime(unit) : type::timedelta(unit);
}

/// What a loop does to the inputs that do not fit it as they are: how many kinds they rise, how
/// many bytes they lose, and how many gain or lose a sign. Less is better, in that order.
using loss = std::array<std::uint64_t, 3>;

class matcher {
public:
  explicit matcher(const loop_call& call) : call_(call) {
    std::optional<number_kind> strongest;
    for (std::size_t i = 0; i < call.inputs.size(); ++i)
      if (!(call.weak >> i & 1))
        strongest = std::max(strongest.value_or(number_kind::boolean), weak_kind(call.inputs[i]));
    if (call.narrows_complex && strongest == number_kind::floating)
      strongest = number_kind::complex;
    bool has_whole = false;
    bool has_inexact = false;
    for (std::size_t i = 0; i < call.inputs.size(); ++i) {
      const number_kind kind = weak_kind(call.inputs[i]);
      if ((call.weak >> i & 1) && kind != number_kind::other && kind <= strongest) {
        weak_ |= 1U << i;
      } else {
        has_whole |= is_whole(kind);
        has_inexact |= is_inexact(kind);
      }
    }
    is_mixed_ = has_whole && has_inexact;
  }

  bool takes_inputs(const loop_signature& loop) const {
    for (std::size_t i = 0; i < call_.inputs.size(); ++i)
      if (!takes(i, loop[i]))
        return false;
    return true;
  }

  /// Nothing unless `loop` takes the inputs once every weak scalar may be narrowed, whatever the
  /// arrays are, and with a `dtype` the arrays too.
  std::optional<loss> loss_in(const loop_signature& loop) const {
    loss sum = {};
    for (std::size_t i = 0; i < call_.inputs.size(); ++i) {
      const type given = call_.inputs[i];
      if (!takes_narrowed(i, loop[i]))
        return std::nullopt;
      sum[0] += static_cast<unsigned>(weak_kind(loop[i])) - static_cast<unsigned>(weak_kind(given));
      sum[1] += width_of(given) - std::min(width_of(given), width_of(loop[i]));
      sum[2] += given.is_signed_integer() != loop[i].is_signed_integer();
    }
    return sum;
  }

  /// Why `loop` cannot run, for each operand that rules it out.
  std::vector<std::string> objections_to(const loop_signature& loop) const {
    std::vector<std::string> found;
    const std::size_t inputs = call_.inputs.size();
    const auto add = [&](std::size_t k, type from, std::string_view how, type to) {
      found.push_back((k < inputs ? "input " + std::to_string(k + 1)
                                  : "output " + std::to_string(k - inputs + 1)) +
                      ": " + from.spelling() + std::string(how) + to.spelling());
    };
    for (std::size_t k = 0; k < loop.size(); ++k) {
      if (k < inputs && !takes_narrowed(k, loop[k]))
        add(k, call_.inputs[k], failed_cast(call_.inputs[k]), loop[k]);
      else if (k >= inputs && !is_dtype(loop[k]))
        add(k, loop[k], " is not the dtype ", call_.dtype);
      else if (k >= inputs && !fills(loop[k], call_.outputs[k - inputs]))
        add(k, loop[k], " does not cast to ", call_.outputs[k - inputs]);
    }
    return found;
  }

  bool gives_dtype(const loop_signature& loop) const {
    return std::ranges::all_of(std::span(loop).subspan(call_.inputs.size()),
                               [&](type made) { return is_dtype(made); });
  }

  /// Gives each generic time of `types` the finest unit among the inputs that went to one.
  std::optional<failure> combine_units(std::span<type> types) const {
    time_unit unit = time_unit::generic;
    for (std::size_t i = 0; i < call_.inputs.size(); ++i)
      if (is_generic_time(types[i]))
        unit = std::max(unit, call_.inputs[i].unit());
    for (std::size_t i = 0; i < types.size(); ++i) {
      if (!is_generic_time(types[i]))
        continue;
      types[i] = with_unit(types[i], unit);
      if (i < call_.inputs.size() && !has_scale(call_.inputs[i], unit))
        return failure{call_.inputs[i].spelling() + " has no fixed length in the unit '" +
                       std::string(spelling(unit)) + "'"};
    }
    return std::nullopt;
  }

  bool fills_outputs(std::span<const type> types) const {
    return std::ranges::equal(types.subspan(call_.inputs.size()), call_.outputs, fills);
  }

  /// Whether `loop` makes a weak scalar narrower than its other inputs, and `other` differs only in
  /// giving such scalars more room, as (float64, float64) does beside (float64, float32).
  bool yields_to(const loop_signature& loop, const loop_signature& other) const {
    std::uint64_t widest = 0;
    for (std::size_t i = 0; i < call_.inputs.size(); ++i)
      if (!(weak_ >> i & 1))
        widest = std::max(widest, width_of(loop[i]));
    bool widens = false;
    for (std::size_t i = 0; i < call_.inputs.size(); ++i) {
      if (loop[i] == other[i])
        continue;
      if (!(weak_ >> i & 1) || kind_of(loop[i]) != kind_of(other[i]) ||
          width_of(loop[i]) >= std::min(widest, width_of(other[i])))
        return false;
      widens = true;
    }
    return widens && gives_dtype(other) && fills_outputs(other);
  }

  bool has_weak() const { return weak_ != 0; }

private:
  static bool fills(type made, type given) {
    return given.kind() == type_kind::void_type || casts_within_kind(made, given);
  }
  static bool takes_weak(type given, type wanted) {
    return kind_of(wanted) != number_kind::other && weak_kind(given) <= weak_kind(wanted);
  }

  bool has_dtype() const { return call_.dtype != type(); }
  bool is_dtype(type made) const { return !has_dtype() || made.matches(call_.dtype); }

  std::string_view failed_cast(type given) const {
    if (given.is_float8())
      return " is never cast by a ufunc; convert it to ";
    return has_dtype() ? " does not cast to " : " does not cast safely to ";
  }

  bool takes_narrowed(std::size_t position, type wanted) const {
    const type given = call_.inputs[position];
    return takes(position, wanted) || ((call_.weak >> position & 1) && takes_weak(given, wanted)) ||
           (has_dtype() && wanted.is_number() && casts_within_kind(given, wanted));
  }

  bool takes(std::size_t position, type wanted) const {
    const type given = call_.inputs[position];
    if (given.is_time() || wanted.is_time())
      return given == wanted || (is_generic_time(wanted) && given.kind() == wanted.kind());
    if (weak_ >> position & 1)
      return takes_weak(given, wanted);
    return casts_safely(given, wanted) ||
           (is_mixed_ && is_whole(kind_of(given)) && is_inexact(kind_of(wanted)));
  }

  const loop_call& call_;
  std::uint32_t weak_ = 0;
  bool is_mixed_ = false;
};

std::string type_list(std::span<const type> types) {
  return "(" + join(types, [](type each) { return each.spelling(); }) + ")";
}

/// The loop that loses least, where none takes the inputs as they are.
std::optional<loop_choice> choose_narrower(std::span<const loop_signature> loops,
                                           const matcher& match) {
  std::optional<loop_choice> best;
  loss least = {};
  for (loop_choice choice; choice.position < loops.size(); ++choice.position) {
    const loop_signature& loop = loops[choice.position];
    const std::optional<loss> lost = match.loss_in(loop);
    if (!lost || !match.gives_dtype(loop) || (best && *lost >= least))
      continue;
    std::ranges::copy(loop, choice.types.begin());
    const std::span types(choice.types.data(), loop.size());
    if (!match.combine_units(types) && match.fills_outputs(types)) {
      best = choice;
      least = *lost;
    }
  }
  return best;
}

/// A line that names a `dtype` with which the call would run, if there is one.
std::string advice_for(std::span<const loop_signature> loops, loop_call call) {
  if (!call.has_keywords || call.dtype != type())
    return {};
  std::optional<loss> least;
  type advised;
  for (const loop_signature& loop : loops) {
    call.dtype = loop.back();
    const matcher match(call);
    const std::optional<loss> lost = match.loss_in(loop);
    if (lost && call.dtype.is_number() && match.objections_to(loop).empty() &&
        (!least || lost < least)) {
      least = lost;
      advised = call.dtype;
    }
  }
  return least ? "\npass dtype='" + advised.spelling() + "' to narrow the inputs" : "";
}

failure no_loop(std::string_view name, std::span<const loop_signature> loops,
                const loop_call& call) {
  std::string message = "no loop of '" + std::string(name) + "' takes " + type_list(call.inputs);
  if (std::ranges::any_of(call.outputs, [](type output) { return output != type(); }))
    message += " with the outputs " + type_list(call.outputs);
  message += "; loops:";
  std::multimap<std::size_t, std::string> nearest_first;
  for (const loop_signature& loop : loops) {
    const std::vector<std::string> objections = matcher(call).objections_to(loop);
    nearest_first.emplace(objections.size(), describe_loop(loop, call.inputs.size()) +
                                                 (objections.empty() ? "" : ": " + objections[0]));
  }
  for (const auto& [count, text] : nearest_first)
    message += "\n  " + text;
  return {message + advice_for(loops, call)};
}

} // namespace

std::uint8_t number_code_of(type element) {
  using enum type_kind;
  static constexpr std::array coded = {boolean,  int8,    int16,   int32,     int64,
                                       uint8,    uint16,  uint32,  uint64,    float16,
                                       bfloat16, float32, float64, complex64, complex128};
  const auto* const found = std::ranges::find(coded, element.kind());
  if (found == coded.end() && !element.is_time())
    return 0;
  return static_cast<std::uint8_t>(found - coded.begin() + 1);
}

bool casts_safely(type from, type to) {
  if (from.matches(to))
    return true;
  const number_kind source = kind_of(from);
  const number_kind target = kind_of(to);
  if (target == number_kind::other || source > target)
    return false;
  if (source == number_kind::boolean)
    return true;
  const std::uint64_t room = to.is_complex() ? to.size() / 2 : to.size();
  if (is_whole(source))
    return room > from.size() || (is_inexact(target) && room == sizeof(double));
  return source == target ? to.size() > from.size() : room >= from.size();
}

bool casts_within_kind(type from, type to) {
  if (from.is_time())
    return from.kind() == to.kind() && has_scale(from, to.unit());
  if (to.kind() == type_kind::timedelta)
    return kind_of(from) <= number_kind::integer;
  return from.matches(to) || (kind_of(to) != number_kind::other && kind_of(from) <= kind_of(to));
}

result<loop_choice> choose_loop(std::string_view name, std::span<const loop_signature> loops,
                                const loop_call& call) {
  const matcher match(call);
  for (loop_choice choice; choice.position < loops.size(); ++choice.position) {
    const loop_signature& loop = loops[choice.position];
    if (!match.takes_inputs(loop) || !match.gives_dtype(loop))
      continue;
    if (match.has_weak() &&
        std::ranges::any_of(loops.subspan(choice.position + 1),
                            [&](const auto& later) { return match.yields_to(loop, later); }))
      continue;
    std::ranges::copy(loop, choice.types.begin());
    const std::span types(choice.types.data(), loop.size());
    if (const std::optional<failure> refusal = match.combine_units(types))
      return failure{"'" + std::string(name) + "' cannot combine " + type_list(call.inputs) + ": " +
                     refusal->message};
    if (match.fills_outputs(types))
      return choice;
  }
  if (const std::optional<loop_choice> narrower = choose_narrower(loops, match))
    return *narrower;
  return no_loop(name, loops, call);
}

std::string describe_loop(std::span<const type> types, std::size_t inputs) {
  const std::span outputs = types.subspan(inputs);
  return type_list(types.first(inputs)) + " -> " +
         (outputs.size() == 1 ? outputs[0].spelling() : type_list(outputs));
}

result<time_scale> scale_between(type from, type to) {
  time_scale scale;
  if (!from.is_time() || from.unit() == time_unit::generic)
    return scale;
  time_unit source = from.unit();
  time_unit target = to.unit();
  if ((months_in(source) == 0) != (months_in(target) == 0)) {
    scale.months_before = months_in(source);
    scale.months_after = months_in(target);
    (scale.months_before ? source : target) = time_unit::D;
  }
  std::int64_t& factor = source < target ? scale.multiplier : scale.divisor;
  for (auto unit = static_cast<std::size_t>(std::min(source, target));
       unit < static_cast<std::size_t>(std::max(source, target)); ++unit)
    if (__builtin_mul_overflow(factor, ticks_of_next_unit[unit], &factor))
      return failure{"the ratio of " + from.spelling() + " to " + to.spelling() +
                     " does not fit 64 bits"};
  return scale;
}

} // namespace kiln::core
