#include "call.hpp"

#include "cupy.hpp"
#include "dlpack.hpp"
#include "tensors.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

namespace kiln::python {
namespace {

constexpr int max_depth = 32;

/// Keeps the class of the Python error that is set, and says which argument caused it.
[[noreturn]] void blame(argument_name culprit, nb::python_error& cause) {
  protocol("blame")(cause.value(), culprit.text().c_str());
  throw std::move(cause);
}

[[noreturn]] void blame(argument_name culprit, const error& cause) {
  throw error(cause.kind(), (culprit.text() + ": " + cause.what()).c_str());
}

bool is_aligned(const array_ref& array) {
  auto bits = reinterpret_cast<std::uintptr_t>(array.data);
  for (std::size_t d = 0; d < array.rank; ++d)
    bits |= array.shape[d] > 1 ? static_cast<std::uintptr_t>(array.byte_strides[d]) : 0;
  return bits % std::max<std::size_t>(array.element.alignment(), 1) == 0;
}

any_view view_of(const operand& given) {
  try {
    return given.array.view();
  } catch (const error& cause) {
    if (is_aligned(given.array))
      blame(given.name, cause);
    refuse(given.name.text() + ": the elements are not aligned to " +
           std::to_string(given.array.element.alignment()) +
           " bytes; pass a copy, or for a field of records, make their dtype with align=True");
  }
}

bool is_inexact(type wanted) {
  return wanted.kind() == type_kind::optional
             ? is_inexact(wanted.element())
             : wanted.kind() == type_kind::floating || wanted.kind() == type_kind::complex;
}

bool is_aggregate(type wanted) {
  return wanted != type() &&
         (wanted.kind() == type_kind::record || wanted.kind() == type_kind::nested_array);
}

/// A nested array counts as flat.
type_member member_of(type aggregate, std::size_t position) {
  if (aggregate.kind() == type_kind::record)
    return aggregate.member(position);
  const type element = detail::passed_by_value(aggregate.element());
  return {"", element, position * element.size()};
}

/// NumPy has no enums, so an integer stands for one, also in a record.
bool stands_for(type given, type wanted) {
  if (given.matches(wanted))
    return true;
  if (wanted.kind() == type_kind::enumeration)
    return given == wanted.element();
  if (given.kind() != wanted.kind() || given.size() != wanted.size())
    return false;
  if (wanted.kind() == type_kind::nested_array)
    return !given.element().matches(wanted.element()) &&
           stands_for(given.element(), wanted.element());
  if (wanted.kind() != type_kind::record || given.member_count() != wanted.member_count())
    return false;
  for (std::size_t i = 0; i < wanted.member_count(); ++i) {
    const type_member own = given.member(i);
    const type_member other = wanted.member(i);
    if (std::strcmp(own.name, other.name) != 0 || own.offset != other.offset ||
        !stands_for(own.type, other.type))
      return false;
  }
  return true;
}

bool fits(std::int64_t number, type integer) {
  const int unused_bits = 64 - 8 * static_cast<int>(std::min<std::size_t>(integer.size(), 8));
  if (integer.kind() == type_kind::signed_integer)
    return number << unused_bits >> unused_bits == number;
  const std::uint64_t most = integer.kind() == type_kind::boolean ? 1 : UINT64_MAX >> unused_bits;
  return number >= 0 && static_cast<std::uint64_t>(number) <= most;
}

} // namespace

value call::add(nb::handle object, std::size_t position, const expectation& expected) {
  adding_ = {position, expected.name};
  may_write_ = expected.is_written;
  try {
    return convert(object, expected, 0);
  } catch (nb::python_error& cause) {
    blame(adding_, cause);
  } catch (const error& cause) {
    blame(adding_, cause);
  }
}

value call::convert(nb::handle object, const expectation& expected, int depth) {
  static const type none = type::parse("none");
  static const type complex = type::parse("complex128");
  PyObject* const raw = object.ptr();
  if (PyBool_Check(raw))
    return {{type_of<bool>(), make<bool>(raw == Py_True)}};
  if (PyLong_Check(raw))
    return convert_integer(object, expected.only, depth);
  if (PyFloat_Check(raw))
    return {{type_of<double>(), make<double>(PyFloat_AsDouble(raw))}};
  if (PyComplex_Check(raw))
    return {{complex, make<std::array<double, 2>>(PyComplex_RealAsDouble(raw),
                                                  PyComplex_ImagAsDouble(raw))}};
  if (object.is_none())
    return {{none, make<void*>()}};
  if (is_aggregate(expected.only)) {
    const nb::object members = protocol("members")(object, expected.only);
    if (!members.is_none())
      return convert_members(adapted_.emplace_back(members), expected.only, depth);
  }
  if (PyTuple_Check(raw))
    return convert_members(object, {}, depth);
  if (is_tensor(object))
    return convert_tensor(object, expected, depth);
  if (const std::optional<array_ref> read = read_cupy(object))
    return add_array(*read, expected);
  if (const std::optional<array_ref> exchanged = exchange_dlpack(object))
    return add_array(*exchanged, expected);
  if (nb::isinstance<array>(object))
    return add_array(nb::cast<const array&>(object).ref, expected);
  if (nb::isinstance<scalar>(object)) {
    const auto& [of, bytes] = nb::cast<const scalar&>(object);
    return {{of, std::memcpy(arena_.allocate(bytes.size() + 1), bytes.c_str(), bytes.size())}};
  }
  if (nb::isinstance<directed>(object)) {
    const auto& [wrapped, way] = nb::cast<const directed&>(object);
    const std::size_t earlier = operands_.size();
    const value inner = convert(wrapped, expected, depth);
    for (operand* each : std::span(operands_).subspan(earlier))
      if (each->array.where == place::host)
        each->way = way;
    return inner;
  }
  return convert(adapted_.emplace_back(protocol("adapt")(object)), expected, depth);
}

value call::convert_members(nb::handle tuple, type aggregate, int depth) {
  if (depth == max_depth)
    refuse("values are nested more than " + std::to_string(max_depth) + " deep");
  const std::span<value> members = make_list<value>(nb::len(tuple));
  for (std::size_t i = 0; i < members.size(); ++i) {
    const type wanted = aggregate == type() ? type() : member_of(aggregate, i).type;
    members[i] = convert(PyTuple_GetItem(tuple.ptr(), i), expectation(wanted), depth + 1);
  }
  return {.members = members, .aggregate = aggregate};
}

value call::convert_integer(nb::handle object, type wanted, int depth) {
  int overflow = 0;
  const std::int64_t number = PyLong_AsLongLongAndOverflow(object.ptr(), &overflow);
  // The launch rounds an argument itself, once it has chosen an overload; but not a field.
  if (double rounded = 0;
      (overflow || depth > 0) && is_inexact(wanted) && nb::try_cast(object, rounded))
    return {{type_of<double>(), make<double>(rounded)}};
  if (overflow) {
    std::uint64_t natural = 0;
    if (!nb::try_cast(object, natural))
      refuse("neither int64 nor uint64 holds this Python int; pass a float, or its low 64 bits");
    const bool is_enum =
        wanted.kind() == type_kind::enumeration && wanted.element() == type_of<std::uint64_t>();
    return {{is_enum ? wanted : type_of<std::uint64_t>(), make<std::uint64_t>(natural)}};
  }
  if (wanted.kind() != type_kind::enumeration)
    return {{type_of<std::int64_t>(), make<std::int64_t>(number)}};
  if (!fits(number, wanted.element()))
    refuse(std::to_string(number) + " does not fit " + wanted.spelling());
  // The host is little-endian, so a narrower integer starts at the same address.
  return {{wanted, make<__int128>(number)}};
}

value call::convert_tensor(nb::handle tensor, const expectation& expected, int depth) {
  const std::optional<array_ref> exchanged = exchange_dlpack(tensor);
  const value made =
      exchanged ? add_array(*exchanged, expected)
                : convert(adapted_.emplace_back(protocol("adapt")(tensor)), expected, depth);
  if (made.array->may_be_written && announces_writes)
    announce_write(tensor, *made.array);
  return made;
}

operand* call::add_operand(const operand& added) {
  must_wait_ |= added.array.where != place::device;
  return operands_.emplace_back(make<operand>(added));
}

value call::add_array(const array_ref& given, const expectation& expected) {
  add_operand({given, may_write_ && expected.is_written && !expected.is_read_only, adding_});
  fold_last_axis(operands_.back()->array, expected.of_vectors);
  if (const type wanted = expected.only.element();
      wanted != given.element && wanted != type() && stands_for(given.element, wanted))
    operands_.back()->array.element = wanted;
  return {.array = operands_.back(), .as_pointer = expected.is_pointer};
}

any_argument call::erase(const value& given) {
  if (given.known.object)
    return given.known;
  if (!given.array)
    return given.aggregate == type() ? erase_tuple(given.members) : erase_aggregate(given);
  const any_view& view = *make<any_view>(view_of(*given.array));
  if (!given.as_pointer)
    return view;
  if (!view.is_contiguous())
    refuse(given.array->name.text() + ": an array for a pointer must be contiguous in C order; " +
           "pass a copy in that order, or make the parameter a view");
  return {type::pointer(view.dtype(), view.is_read_only()), make<void*>(view.data())};
}

const any_argument* call::erase(std::span<const value> given) {
  const std::span<any_argument> erased = make_list<any_argument>(given.size());
  std::ranges::transform(given, erased.begin(), [&](const value& each) { return erase(each); });
  return erased.data();
}

any_argument call::erase_tuple(std::span<const value> members) {
  const std::span erased(erase(members), members.size());
  std::string spelling;
  for (const any_argument& member : erased)
    spelling += (spelling.empty() ? "" : ", ") + std::string(member.described.type.spelling());
  const type whole = type::parse("(" + spelling + (members.size() == 1 ? ",)" : ")"));
  auto* const object = static_cast<char*>(arena_.allocate(whole.size() + 1));
  std::size_t offset = 0;
  for (const any_argument& member : erased) {
    const type of = member.described.type;
    offset = (offset + of.alignment() - 1) / of.alignment() * of.alignment();
    std::memcpy(object + offset, member.object, of.size());
    offset += of.size();
  }
  return {whole, object};
}

any_argument call::erase_aggregate(const value& given) {
  const std::size_t size = given.aggregate.size();
  auto* const object = static_cast<char*>(std::memset(arena_.allocate(size + 1), 0, size));
  std::size_t end = 0;
  for (std::size_t i = 0; i < given.members.size(); ++i) {
    const auto [name, of, offset] = member_of(given.aggregate, i);
    // A tuple may take more room here than `std::tuple` does.
    if (of.size() > 0 && (offset < std::exchange(end, offset + of.size()) || end > size))
      refuse(std::string(given.aggregate.spelling()) + " cannot be laid out from Python");
    detail::convert_argument(erase(given.members[i]), of, object + offset,
                             *name ? "field '" + std::string(name) + "'"
                                   : "element " + std::to_string(i));
  }
  return {given.aggregate, object};
}

bool call::uses_device_memory() const {
  return std::ranges::any_of(operands_,
                             [](const operand* each) { return each->array.where != place::host; });
}

int call::choose_stream(stream_ref requested) {
  stream_ = requested;
  for (const operand* each : operands_)
    if (stream_ == stream_ref())
      stream_ = each->array.stream;
  stream_ = or_captured(stream_);
  static const bool has_several = device_count() > 1;
  if (!has_several)
    return -1;
  const int device = stream_.device();
  for (const operand* each : operands_)
    if (each->array.device >= 0 && each->array.device != device)
      refuse(each->name.text() + ": the array is on GPU " + std::to_string(each->array.device) +
             ", but the " + (stream_ == stream_ref() ? "current one" : "stream's") + " is " +
             std::to_string(device) + "; see kiln.select_device");
  return device;
}

void call::begin() {
  if (must_wait_)
    detail::check_wait(stream_,
                       "a call with an array of the host, or one whose stream is unknown,");
  for (const operand* each : operands_)
    if (const array_ref& array = each->array; array.where != place::host &&
                                              array.stream != stream_ &&
                                              std::ranges::count(other_streams_, array.stream) == 0)
      other_streams_.push_back(array.stream);

  if (!other_streams_.empty()) {
    // One array whose stream is being captured draws the call into that capture.
    if (detail::is_captured(stream_) || std::ranges::any_of(other_streams_, detail::is_captured))
      std::erase_if(other_streams_, [](stream_ref each) { return !detail::is_captured(each); });
    for (const stream_ref other : other_streams_)
      link(other, stream_);
  }
  if (must_wait_)
    staging_.copy_in(operands_, stream_, has_gpu() || always_stages);
}

void call::finish() {
  // Otherwise a library could read a result too early, or reuse memory that a kernel still reads.
  for (const stream_ref other : other_streams_)
    link(stream_, other);
  if (!must_wait_)
    return;
  try {
    stream_.synchronize();
  } catch (const error& cause) {
    // What was written stays written, as on the CPU, unless the failure has ended the context.
    try {
      if (cause.kind() == error_kind::kernel_failed)
        staging_.copy_back(stream_);
    } catch (const error&) { // NOLINT(bugprone-empty-catch): the first error says more
    }
    throw;
  }
  staging_.copy_back(stream_);
}

} // namespace kiln::python
