#include "dlpack.hpp"

#include "tensors.hpp"

#include <nanobind/ndarray.h>

#include <algorithm>
#include <utility>

namespace kiln::python {
namespace {

namespace dl = nb::dlpack;

/// The start of `DLManagedTensorVersioned`.
struct managed_tensor {
  static constexpr std::uint64_t read_only = 1;
  static constexpr std::uint64_t is_copied = 2;

  std::uint32_t major_version;
  std::uint32_t minor_version;
  void* owner;
  void (*destroy)(managed_tensor* self); ///< may be null
  std::uint64_t flags;
};

/// `DLPackExchangeAPI`, as every version 1.x lays it out.
struct exchange_table {
  std::uint32_t major_version;
  std::uint32_t minor_version;
  const exchange_table* older;
  void* allocate;
  int (*share_tensor)(void* object, managed_tensor** tensor);
  void* make_object;
  int (*borrow_tensor)(void* object, dl::dltensor* tensor); ///< may be null
  int (*current_stream)(std::int32_t device_type, std::int32_t device, void** stream);
};

struct known_dtype {
  known_dtype(const char* spelling, dl::dtype_code code)
      : element(type::parse(spelling)),
        dtype{static_cast<std::uint8_t>(code), static_cast<std::uint8_t>(element.size() * 8), 1} {}
  type element;
  dl::dtype dtype;
};

std::span<const known_dtype> known_dtypes() {
  using enum dl::dtype_code;
  static const known_dtype table[] = {{"float32", Float},
                                      {"float64", Float},
                                      {"float16", Float},
                                      {"bfloat16", Bfloat},
                                      {"int8", Int},
                                      {"int16", Int},
                                      {"int32", Int},
                                      {"int64", Int},
                                      {"uint8", UInt},
                                      {"uint16", UInt},
                                      {"uint32", UInt},
                                      {"uint64", UInt},
                                      {"bool", Bool},
                                      {"complex64", Complex},
                                      {"complex128", Complex},
                                      {"float8_e4m3fn", Float8_E4M3FN},
                                      {"float8_e5m2", Float8_E5M2}};
  return table;
}

type element_of(dl::dtype dtype) {
  const auto found = std::ranges::find(known_dtypes(), dtype, &known_dtype::dtype);
  if (found == known_dtypes().end()) {
    // As an error of Python's, it can still be told which argument it is about.
    PyErr_Format(PyExc_TypeError,
                 "Kiln has no type for DLPack's type code %d with %d bits and %d lanes; convert "
                 "the array, or view it as integers of that size",
                 dtype.code, dtype.bits, dtype.lanes);
    throw nb::python_error();
  }
  return found->element;
}

array_ref describe(const dl::dltensor& tensor) {
  array_ref made(element_of(tensor.dtype), static_cast<char*>(tensor.data) + tensor.byte_offset,
                 {tensor.shape, static_cast<std::size_t>(tensor.ndim)});
  if (!tensor.strides)
    made.use_c_order();
  for (std::size_t d = 0; tensor.strides && d < made.rank; ++d)
    made.byte_strides[d] = tensor.strides[d] * (tensor.dtype.bits / 8);

  switch (tensor.device.device_type) {
  case nb::device::cpu::value:
  case nb::device::cuda_host::value:
    made.where = place::host;
    break;
  case nb::device::cuda::value:
    made.device = tensor.device.device_id;
    [[fallthrough]];
  case nb::device::cuda_managed::value:
    if (!has_gpu())
      refuse("the array is on a GPU, but kernels run on the CPU back end");
    break;
  default:
    refuse("the array is on a device of DLPack's kind " +
           std::to_string(tensor.device.device_type) + ", which is neither the host nor CUDA");
  }
  return made;
}

struct producer {
  const exchange_table* table = nullptr;
  bool may_be_read_only = true;
};

producer find_producer(nb::handle tensor) {
  const nb::object capsule = nb::getattr(tensor.type(), "__dlpack_c_exchange_api__", nb::none());
  constexpr char name[] = "dlpack_exchange_api";
  if (!PyCapsule_IsValid(capsule.ptr(), name))
    return {};
  const auto* table = static_cast<const exchange_table*>(PyCapsule_GetPointer(capsule.ptr(), name));
  while (table && table->major_version != 1)
    table = table->older;
  // Asking costs an allocation, and PyTorch has no such tensors.
  return {table && table->borrow_tensor ? table : nullptr, !is_tensor(tensor)};
}

producer producer_of(nb::handle tensor) {
  // Programs pass few types. Each is kept alive, so that no other can come to have its address.
  static std::pair<nb::handle, producer> recent[8];
  static std::size_t next = 0;
  for (const auto& [kind, known] : recent)
    if (kind.is(tensor.type()))
      return known;
  const producer found = find_producer(tensor);
  std::exchange(recent[next++ % std::size(recent)], {tensor.type().inc_ref(), found})
      .first.dec_ref();
  return found;
}

/// A borrowed tensor has no flags.
bool is_read_only(const exchange_table& table, nb::handle tensor) {
  managed_tensor* shared = nullptr;
  if (!table.share_tensor)
    return false;
  if (table.share_tensor(tensor.ptr(), &shared) != 0)
    throw nb::python_error();
  const bool answer = shared->flags & managed_tensor::read_only;
  if (shared->destroy)
    shared->destroy(shared);
  return answer;
}

/// PyTorch conjugates lazily, and DLPack cannot say so. That affects only complex tensors and views
/// of their imaginary parts, which step over the real ones.
bool may_be_lazy(const dl::dltensor& tensor) {
  if (tensor.dtype.code == static_cast<std::uint8_t>(dl::dtype_code::Complex))
    return true;
  for (std::int32_t d = 0; d < tensor.ndim; ++d)
    if (tensor.shape[d] > 1 && (!tensor.strides || tensor.strides[d] == 1))
      return false;
  return true;
}

} // namespace

std::optional<array_ref> exchange_dlpack(nb::handle tensor) {
  const auto [table, may_be_read_only] = producer_of(tensor);
  if (!table)
    return std::nullopt;
  const bool read_only = may_be_read_only && is_read_only(*table, tensor);
  dl::dltensor borrowed;
  if (table->borrow_tensor(tensor.ptr(), &borrowed) != 0)
    throw nb::python_error();
  array_ref made = describe(borrowed);
  made.read_only = read_only;
  if (!borrowed.data && !made.empty())
    refuse("the tensor has no memory of its own; pass a plain one, such as its clone()");
  if (may_be_lazy(borrowed))
    protocol("refuse_lazy")(tensor);
  if (made.where == place::device) {
    void* stream = nullptr;
    if (table->current_stream(borrowed.device.device_type, borrowed.device.device_id, &stream) != 0)
      throw nb::python_error();
    made.stream = static_cast<CUstream_st*>(stream);
  }
  return made;
}

array import_dlpack(nb::handle capsule, bool read_only) {
  // nanobind leaves a read-only tensor in its capsule if it is asked for a writable one.
  nb::ndarray<> writable;
  const bool is_writable = nb::try_cast(capsule, writable, /*convert=*/false);
  nb::ndarray<nb::ro> tensor(writable);
  if (!is_writable && !nb::try_cast(capsule, tensor, /*convert=*/false))
    throw nb::buffer_error("__dlpack__ gave no tensor of DLPack 1");

  array_ref ref = describe({.data = tensor.data_handle(),
                            .device = {tensor.device_type(), tensor.device_id()},
                            .ndim = static_cast<std::int32_t>(tensor.ndim()),
                            .dtype = tensor.dtype(),
                            .shape = const_cast<std::int64_t*>(tensor.shape_ptr()),
                            .strides = const_cast<std::int64_t*>(tensor.stride_ptr()),
                            .byte_offset = tensor.byte_offset()});
  ref.read_only = read_only || !is_writable;
  if (ref.where == place::device)
    ref.where = place::device_without_stream;
  return {ref, keep_alive(std::move(tensor))};
}

void mark_copied(nb::handle capsule) {
  constexpr char name[] = "dltensor_versioned";
  if (PyCapsule_IsValid(capsule.ptr(), name))
    static_cast<managed_tensor*>(PyCapsule_GetPointer(capsule.ptr(), name))->flags |=
        managed_tensor::is_copied;
}

nb::object export_dlpack(nb::handle_t<array> source) {
  const array_ref& ref = nb::cast<const array&>(source).ref;
  const auto found = std::ranges::find(known_dtypes(), ref.element, &known_dtype::element);
  if (found == known_dtypes().end())
    throw nb::buffer_error(
        ("DLPack has no type for " + std::string(ref.element.spelling())).c_str());
  std::size_t shape[any_view::max_rank];
  std::int64_t strides[any_view::max_rank];
  for (std::size_t d = 0; d < ref.rank; ++d) {
    shape[d] = static_cast<std::size_t>(ref.shape[d]);
    strides[d] = ref.byte_strides[d] / (found->dtype.bits / 8);
    if (ref.shape[d] > 1 && ref.byte_strides[d] % (found->dtype.bits / 8) != 0)
      throw nb::buffer_error("DLPack's strides are whole elements, unlike these; export a copy");
  }
  const int kind = has_gpu() ? nb::device::cuda::value : nb::device::cpu::value;
  if (ref.read_only)
    return nb::ndarray<nb::array_api, nb::ro>(ref.data, ref.rank, shape, source, strides,
                                              found->dtype, kind, ref.device)
        .cast(nb::rv_policy::reference);
  return nb::ndarray<nb::array_api>(ref.data, ref.rank, shape, source, strides, found->dtype, kind,
                                    ref.device)
      .cast(nb::rv_policy::reference);
}

} // namespace kiln::python
