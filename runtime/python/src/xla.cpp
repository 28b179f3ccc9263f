#include "xla.hpp"

#include "xla_interface.hpp"

#include <algorithm>
#include <map>
#include <mutex>
#include <optional>
#include <sstream>

namespace kiln::python {
namespace {

struct prepared_argument {
  std::optional<operand> array;
  bool as_pointer = false;
  type constant_type = {};
  std::vector<std::max_align_t> constant = {};
};

struct prepared_launch {
  launch_config config;
  std::vector<prepared_argument> arguments;
  submit_launch submit;
};

/// A compiled computation does not say when it goes, so nothing is ever removed.
class launch_table {
public:
  std::string add(const std::string& kernel, const std::string& description, prepared_launch made) {
    const std::scoped_lock lock(mutex_);
    const auto number = kernels_.try_emplace(kernel, kernels_.size()).first->second;
    // No address is part of it, so that JAX's cache on disk serves the program's next run.
    std::string key = std::to_string(number) + ' ' + description;
    launches_.try_emplace(key, std::move(made));
    return key;
  }

  const prepared_launch& find(std::string_view key) {
    const std::scoped_lock lock(mutex_);
    const auto found = launches_.find(key);
    if (found == launches_.end())
      refuse("this computation launches a kernel that kiln.jax.call has not seen in this process");
    return found->second;
  }

private:
  std::mutex mutex_;
  std::map<std::string, std::size_t> kernels_;
  std::map<std::string, prepared_launch, std::less<>> launches_;
};

launch_table& table() {
  static auto& only = *new launch_table; // XLA's threads may outlive static objects.
  return only;
}

bool holds_array(const value& given) {
  return given.array || std::ranges::any_of(given.members, holds_array);
}

prepared_argument prepare(call& converted, const value& given, std::ostream& description) {
  if (!given.array && holds_array(given))
    refuse("kiln.jax.call takes no array inside a tuple or struct; give it a parameter of its own");
  const any_argument erased = converted.erase(given);
  const type of = erased.described.type;
  description << ", " << of << std::hex;
  if (given.array) {
    for (const index_t extent : std::span(given.array->array.shape, given.array->array.rank))
      description << ' ' << extent;
    return {*given.array, given.as_pointer};
  }
  const std::span bytes(static_cast<const unsigned char*>(erased.object), of.size());
  prepared_argument made = {.array = std::nullopt, .constant_type = of};
  made.constant.resize(bytes.size() / sizeof(std::max_align_t) + 1);
  std::ranges::copy(bytes, reinterpret_cast<unsigned char*>(made.constant.data()));
  for (const unsigned byte : bytes)
    description << ' ' << byte;
  return made;
}

/// An array of vectors lacks the buffer's last axis.
void* data_of(const xla::buffers& all, std::int64_t position, const operand& wanted) {
  const std::span shape(wanted.array.shape, wanted.array.rank);
  if (position >= all.count || std::cmp_less(all.items[position]->rank, shape.size()) ||
      !std::ranges::equal(shape, std::span(all.items[position]->shape, shape.size())))
    refuse(wanted.name.text() + ": XLA's buffer does not have the shape that was traced");
  return all.items[position]->data;
}

void run(const xla::frame& frame, place where, stream_ref on) {
  if (frame.named.count != 1 || frame.named.kinds[0] != xla::string_attribute)
    refuse("only kiln.jax.call may use this target");
  if (where == place::device && !has_gpu())
    refuse("JAX computes on a GPU, but kernels run on the CPU back end");
  const auto& key = *static_cast<const xla::text*>(frame.named.values[0]);
  const prepared_launch& launch = table().find({key.data, key.size});

  call current;
  const std::span<value> values = current.make_list<value>(launch.arguments.size());
  std::int64_t operands = 0;
  std::int64_t results = 0;
  std::ranges::transform(launch.arguments, values.begin(), [&](const prepared_argument& each) {
    if (!each.array)
      return value{{each.constant_type, each.constant.data()}};
    operand placed = *each.array;
    placed.array.data = placed.may_be_written ? data_of(frame.results, results++, placed)
                                              : data_of(frame.operands, operands++, placed);
    placed.array.where = where;
    placed.array.stream = on;
    return value{.array = current.add_operand(placed), .as_pointer = each.as_pointer};
  });
  current.run_without_gil(on, [&](stream_ref chosen) {
    launch.submit(launch.config.on(chosen), current.erase(values));
  });
}

xla::error* report(const xla::frame& frame, const char* message, int code) {
  xla::error_request request = {{sizeof request}, message, code};
  return frame.api->make_error(&request);
}

template <place Where>
xla::error* handle(xla::frame* frame) noexcept {
  // XLA first asks a handler which version it expects, and refuses it if that is not served.
  if (const xla::extension* const asked = frame->start.extensions;
      asked && asked->kind == xla::metadata_extension) {
    auto& answer = *static_cast<xla::metadata*>(asked->payload);
    answer.expected = {{sizeof(xla::version)}, xla::major_version, xla::minor_version};
    answer.traits = 0;
    return nullptr;
  }
  xla::stream_request request = {{sizeof request}, frame->running, nullptr};
  if (xla::error* const failure = Where == place::host ? nullptr : frame->api->get_stream(&request))
    return failure;
  try {
    // JAX waits for its GPU itself, so this is the only place to tell of an earlier failure.
    if (const std::string failures = Where == place::host ? "" : detail::new_failures();
        !failures.empty())
      return report(*frame, failures.c_str(), xla::internal_error);
    run(*frame, Where, static_cast<CUstream_st*>(request.stream));
    return nullptr;
  } catch (const error& cause) {
    const bool is_refusal = cause.kind() == error_kind::invalid_argument;
    return report(*frame, cause.what(), is_refusal ? xla::invalid_argument : xla::internal_error);
  } catch (const std::exception& cause) {
    return report(*frame, cause.what(), xla::internal_error);
  }
}

} // namespace

std::string prepare_for_xla(const std::string& name, const std::string& kernel,
                            const launch_config& config, call& converted,
                            std::span<const value> values, submit_launch submit) {
  if (config.stream != stream_ref())
    refuse("kiln.jax.call runs on JAX's stream; name no other");
  prepared_launch made = {config, {}, std::move(submit)};
  std::ostringstream description;
  description << name << ' ';
  for (const dims& size : {config.grid, config.block})
    description << size.x << ' ' << size.y << ' ' << size.z << ' ';
  description << config.shared_bytes.value << ' ' << static_cast<int>(config.unit);
  for (const value& each : values)
    made.arguments.push_back(prepare(converted, each, description));

  // An empty grid chooses the overload, and checks the values and the block, but runs nothing.
  launch_config trial = config;
  trial.grid = 0;
  without_gil([&] { made.submit(trial, converted.erase(values)); });
  return table().add(kernel, description.str(), std::move(made));
}

void bind_xla(nb::module_& module) {
  module.def("xla_handler", [](bool is_for_gpu) {
    return nb::capsule(
        reinterpret_cast<void*>(is_for_gpu ? handle<place::device> : handle<place::host>));
  });
}

} // namespace kiln::python
