#include "src/link/plan.hpp"

#include "core/support/arithmetic.hpp"
#include "src/support/fail.hpp"

#include <algorithm>
#include <link.h>
#include <mutex>

namespace kiln::runtime {
namespace {

void add_once(auto& list, const auto& item) {
  if (std::ranges::find(list, item) == list.end())
    list.push_back(item);
}

/// Where the program or library that holds `code` was loaded. Unlike `dladdr`, this does not wait
/// for a `dlopen`, whose constructors may be waiting for the registry.
std::uintptr_t binary_of(const module& code) {
  auto address = reinterpret_cast<std::uintptr_t>(&code.record);
  dl_iterate_phdr(
      [](dl_phdr_info* binary, std::size_t, void* data) {
        std::uintptr_t& wanted = *static_cast<std::uintptr_t*>(data);
        for (const auto& segment : std::span(binary->dlpi_phdr, binary->dlpi_phnum)) {
          if (wanted - binary->dlpi_addr - segment.p_vaddr < segment.p_memsz) {
            wanted = binary->dlpi_addr;
            return 1;
          }
        }
        return 0;
      },
      &address);
  return address;
}

/// Another kernel of the file may be running, and reading the same value.
template <class T>
void fill_slot(const module& code, core::address_index index, T value) {
  T& slot = *static_cast<T*>(const_cast<void*>(code.record.addresses[index]));
  if (slot != value)
    slot = value;
}

/// A variable keeps one offset in the blocks of all the CPU's kernels, as its code is shared too.
std::uint64_t offset_of(const core::linked_variable& variable) {
  static auto& offsets = *new std::map<std::string, std::uint64_t>;
  static std::uint64_t end = 0;
  const auto [entry, is_new] =
      offsets.try_emplace(concat(variable.symbol, " ", variable.size, " ", variable.alignment),
                          core::align_up(end, variable.alignment));
  if (is_new)
    end = entry->second + variable.size;
  return entry->second;
}

/// Lives inside `with_modules`.
class planner {
public:
  planner(const kernel& target, backend_kind backend, std::span<module* const> modules)
      : for_cpu_(backend == backend_kind::cpu), modules_(modules),
        plan_{target.description, {}, {}} {
    core::kernel& description = plan_.description;
    description.needs = {};
    description.static_shared_bytes = description.cpu.shared_extent = 0;
    description.reserved_stack_bytes += visit(target.owner, target.description.needs);
    if (description.static_shared_bytes > core::max_static_shared_bytes)
      give_up("with the functions that it imports it has ", description.static_shared_bytes,
              " bytes of shared variables, but the limit is ", core::max_static_shared_bytes);
    check_function_pointers();
  }

  link_plan take() { return std::move(plan_); }

private:
  template <class... Parts>
  [[noreturn]] void give_up(const Parts&... parts) const {
    fail(error_kind::bad_binary, "cannot link '", plan_.description.name, "': ", parts...);
  }

  /// Returns the most stack that the imports in `needs` take.
  std::uint64_t visit(const module& code, const core::link_needs& needs) {
    const core::link_table& table = code.manifest.links;
    if (needs.uses_function_pointers)
      add_once(pointer_users_, &code);
    for (const std::uint32_t position : needs.shared)
      add_shared(code, element(code, table.shared, position));
    std::uint64_t stack_bytes = 0;
    for (const std::uint32_t position : needs.imports)
      stack_bytes = std::max(stack_bytes, add_import(code, element(code, table.imports, position)));
    return stack_bytes;
  }

  template <class T>
  const T& element(const module& code, const std::vector<T>& list, std::uint32_t position) const {
    if (position >= list.size())
      give_up("the manifest of ", code.manifest.source, " is damaged");
    return list[position];
  }

  void add_shared(const module& code, const core::linked_variable& variable) {
    const auto [known, is_new] = shared_.try_emplace(variable.symbol, &variable);
    if (known->second->size != variable.size || known->second->alignment != variable.alignment)
      give_up(code.manifest.source,
              " and another file disagree on the type of the shared variable '", variable.symbol,
              "'");
    if (is_new && variable.symbol != core::tile_memory_symbol)
      plan_.description.static_shared_bytes += variable.size;
    if (!for_cpu_)
      return;
    const std::uint64_t offset = offset_of(variable);
    fill_slot(code, variable.offset, offset);
    core::cpu_code& cpu = plan_.description.cpu;
    cpu.shared_extent = std::max(cpu.shared_extent, offset + variable.size);
    cpu.shared_alignment = std::max(cpu.shared_alignment, variable.alignment);
  }

  std::uint64_t add_import(const module& user, const core::linked_function& import) {
    const std::vector<foreign_code> foreign = foreign_code_for(import);
    if (!foreign.empty() && import.host_convention)
      give_up("'", import.name, "' passes an object by value or names a convention, so only ",
              "Kiln can define it; give CUDA code numbers, pointers and references");
    if (!foreign.empty() && !for_cpu_) {
      for (const foreign_code& code : foreign)
        add_once(plan_.foreign, code);
      return 0;
    }

    const auto [code, definition] = find_export(user, import);
    if (!code && !foreign.empty())
      fail(error_kind::unavailable, "cannot run '", plan_.description.name,
           "' on the CPU back end: it calls '", import.name, "' from ", foreign.front()->name,
           ", which is GPU-only code");
    if (!code)
      give_up("'", import.name, "', which ", user.manifest.source, " imports, is unresolved; ",
              "define it as [[kiln::device]] in a file that Kiln compiles, or give GPU-only code ",
              "to kiln::link(\"", short_name(import), "\", ...)");
    if (definition->signature != import.signature ||
        definition->host_convention != import.host_convention)
      give_up(user.manifest.source, " declares '", import.name, "' differently from its ",
              "definition in ", code->manifest.source, ": ", import.signature, " and ",
              definition->signature);
    if (for_cpu_)
      fill_slot(user, import.address, code->record.addresses[definition->address]);
    return add_export(*code, *definition);
  }

  std::uint64_t add_export(const module& code, const core::linked_function& function) {
    // A GPU's tiles lie at the end of that memory, and only the kernel's own file knows it.
    if (const auto& tiles = plan_.description.tiles;
        tiles && tiles->least_bytes != 0 && function.reads_shared_bytes)
      give_up("it has shared tiles, so '", function.name, "' cannot learn the size of the dynamic ",
              "shared memory in another file; pass it a view of that memory");
    const auto [entry, is_new] = stack_bytes_.try_emplace(&function);
    if (is_new) {
      add_once(plan_.exporters, exporter{&code, code.serial});
      plan_.description.cooperative |= function.cooperative;
      entry->second = function.reserved_stack_bytes + visit(code, function.needs);
    }
    if (!entry->second)
      give_up("'", function.name, "' calls itself by way of another file, so its stack cannot be ",
              "guarded; define the functions of a recursion in one file");
    return *entry->second;
  }

  /// The one in the user's own program or library, or else the oldest.
  std::pair<const module*, const core::linked_function*>
  find_export(const module& user, const core::linked_function& import) const {
    std::pair<const module*, const core::linked_function*> best;
    for (const module* code : modules_)
      for (const core::linked_function& function : code->manifest.links.exports)
        if (function.symbol == import.symbol &&
            (!best.first ||
             (binary_of(*best.first) != binary_of(user) && binary_of(*code) == binary_of(user))))
          best = {code, &function};
    return best;
  }

  void check_function_pointers() const {
    for (const module* code : pointer_users_)
      if (pointer_users_.size() > 1 && code->manifest.links.extends_pointer_calls)
        give_up("both ", pointer_users_[0]->manifest.source, " and ",
                pointer_users_[1]->manifest.source, " use function pointers or virtual functions, ",
                "and one of those in ", code->manifest.source, " can fail or recur, which only ",
                "its own file could call; move the code that uses them into one file");
  }

  const bool for_cpu_;
  const std::span<module* const> modules_;
  link_plan plan_;
  std::vector<const module*> pointer_users_;
  std::map<std::string_view, const core::linked_variable*> shared_;
  /// Of each export and all that it calls; nothing while those are being visited.
  std::map<const core::linked_function*, std::optional<std::uint64_t>> stack_bytes_;
};

} // namespace

struct linked_kernel {
  linked_kernel(module& owner, link_plan made)
      : plan(std::move(made)), code(owner, plan.description) {
    code.links = &plan;
  }

  link_plan plan;
  kernel code;
};

link_plan plan_links(const kernel& target, backend_kind backend) {
  link_plan plan;
  with_modules("\"exports\"", [&](std::span<module* const> modules) {
    plan = planner(target, backend, modules).take();
  });
  return plan;
}

kernel& resolve_links(kernel& target, backend_kind backend) {
  const std::uint64_t now = module_generation() + foreign_generation();
  if (target.linked_at.load(std::memory_order_acquire) == now) [[likely]]
    return *target.linked.load(std::memory_order_acquire);

  static constinit std::mutex guard;
  const std::scoped_lock lock(guard);
  link_plan plan = plan_links(target, backend);
  // Earlier ones are kept, since their launches may still be under way.
  auto& all = target.linked_kernels;
  if (all.empty() || all.back()->plan.exporters != plan.exporters ||
      all.back()->plan.foreign != plan.foreign)
    all.push_back(std::make_shared<linked_kernel>(target.owner, std::move(plan)));
  target.linked.store(&all.back()->code, std::memory_order_release);
  target.linked_at.store(now, std::memory_order_release);
  return all.back()->code;
}

} // namespace kiln::runtime
