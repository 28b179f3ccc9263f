// A loaded image: its variables in memory, and its functions, each decoded when first needed.
#pragma once

#include "emulator/code/step.hpp"
#include "emulator/ptx/syntax.hpp"

#include <deque>
#include <functional>
#include <map>
#include <span>

namespace kiln::emulator {

class module;
struct function;

/// Bytes in a state space, or at an offset in a call's frame.
struct extent {
  u64 start = 0;
  u64 bytes = 0;

  bool operator==(const extent&) const = default;
};

/// A variable or function that outlives a call.
struct symbol {
  ptx::space space = ptx::space::generic;
  extent place = {};
  u64 alignment = 1;
  function* code = nullptr;
};

struct call_site {
  function* callee; ///< null if a register holds its address
  std::vector<extent> results;
  std::vector<extent> arguments;
};

/// A function that the driver provides. It runs for one lane.
using system_call = u64 (*)(warp&, unsigned lane, std::span<const u64> arguments);

/// The work of a step that has more operands than a step can hold.
using closure = std::function<void(warp&)>;

struct function {
  module& owner;
  std::size_t unit;
  const ptx::function& syntax;
  system_call provided = nullptr;

  std::vector<step> steps = {};
  std::vector<row> constants = {};
  std::vector<call_site> calls = {};
  std::vector<closure> closures = {};
  std::vector<std::vector<u32>> jump_tables = {};
  u32 register_count = 0;

  /// A call's frame is on the thread's stack. It holds the local variables, and all parameters but
  /// a kernel's. Register 0 has its address.
  u64 frame_bytes = 0;
  u64 frame_alignment = 16;
  u64 local_bytes = 0;
  std::vector<extent> results = {};
  std::vector<extent> parameters = {};

  std::vector<const symbol*> uses = {};
  bool calls_by_address = false;
  bool reads_non_coherently = false;
};

/// What a launch needs to know of a kernel and all that it can call.
struct kernel {
  function& entry;
  std::vector<const symbol*> shared_variables = {};
  u64 static_shared_bytes = 0;
  bool reads_non_coherently = false;
  u64 max_dynamic_shared_bytes = 0;
};

class module {
public:
  explicit module(std::string ptx);
  module(const module&) = delete;
  ~module();

  std::string_view text() const { return text_; }
  /// As the code of `unit` sees it. Null if nothing defines it.
  const symbol* find(std::size_t unit, std::string_view name) const;
  /// As the host sees it.
  const symbol* find(std::string_view name) const;
  kernel* find_kernel(std::string_view name);
  function* function_at(u64 address);

  /// A new address for a shared variable, with a gap before it.
  symbol& add_shared(const ptx::variable& declared);
  /// Where the shared memory starts whose size the launch gives.
  u64 dynamic_shared_start() const { return dynamic_shared_start_; }

private:
  using key = std::pair<std::size_t, std::string_view>;
  static constexpr std::size_t every_unit = -1;

  void define(std::size_t unit, std::string_view name, ptx::linkage seen, const symbol& defined);
  void add_function(std::size_t unit, const ptx::function& declared);
  const symbol* add_variable(std::size_t unit, const ptx::variable& declared);
  void initialize(std::size_t unit, const ptx::variable& declared, const symbol& placed);
  kernel describe_kernel(function& entry);

  std::string text_;
  std::vector<ptx::unit> units_;
  std::deque<function> functions_;
  std::deque<symbol> symbols_;
  std::map<key, const symbol*> names_;
  std::map<std::string_view, kernel> kernels_;
  std::vector<const symbol*> initial_addresses_;
  u64 shared_end_ = 0;
  u64 dynamic_shared_start_;
};

} // namespace kiln::emulator
