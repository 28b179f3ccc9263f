// The manifest: what an object file says about its kernels. Built objects outlive the release that
// wrote them, so a field may be added, with a default, but never removed or given a new meaning.
// Each is also listed in fields.hpp.
#pragma once

#include "core/manifest/fact.hpp"
#include "core/manifest/formula.hpp"
#include "core/manifest/hidden_argument.hpp"
#include "core/manifest/leaf.hpp"
#include "core/manifest/reach.hpp"
#include "core/manifest/tile_needs.hpp"
#include "core/support/result.hpp"
#include "core/types/conversion_kind.hpp"

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace kiln::core {

/// Raised only for a change that an older runtime must not ignore.
inline constexpr std::uint32_t manifest_version = 2;

/// What a CUDA kernel can take, from Volta on.
inline constexpr std::uint64_t max_parameter_block_bytes = 32764;
inline constexpr std::uint64_t max_static_shared_bytes = 49152;

/// No parameter's object is larger. Padding and empty members let it exceed the parameter block.
inline constexpr std::uint64_t max_object_bytes = std::uint64_t{1} << 24;

/// A position in `module_record::addresses`, the table through which the manifest names host code.
using address_index = std::uint32_t;

/// An object of the host that a parameter refers to. The launch reads some of its parts.
struct referent {
  std::uint32_t holder = 0; ///< the object that points to it, numbered as in `leaf::referent`
  std::uint64_t pointer_offset = 0;
  std::uint64_t size = 0;
  std::uint64_t alignment = 1;

  bool operator==(const referent&) const = default;
};

/// One parameter of a kernel, as its author wrote it.
struct parameter {
  std::string name;
  std::string type;       ///< in numba's spelling
  std::uint64_t size = 0; ///< of the C++ object that a launch passes, `detail::argument_t`
  std::uint64_t alignment = 1;
  std::vector<leaf> leaves;
  std::optional<address_index> default_value = {}; ///< a `detail::default_maker`
  /// The mangled name of a class or enum, by which a file without the plugin finds this parameter.
  std::string cxx_name = {};
  bool is_restricted = false; ///< it is a pointer that is declared `__restrict`
  /// Their leaves follow those that `type` describes.
  std::vector<referent> referents = {};

  bool operator==(const parameter&) const = default;
};

/// A class or enum that a kernel's views or pointers hold, for a file without the plugin.
struct element_type {
  std::string cxx_name;
  std::string type;

  bool operator==(const element_type&) const = default;
};

/// One of the user's rules, between types in numba's spelling.
struct conversion_rule {
  std::string from;
  std::string to;
  conversion kind = conversion::none;

  bool operator==(const conversion_rule&) const = default;
};

/// What `ptxas` reported for one architecture.
struct resource_usage {
  std::string architecture;
  std::uint32_t registers = 0;
  std::uint64_t shared_bytes = 0;
  std::uint64_t stack_bytes = 0;

  bool operator==(const resource_usage&) const = default;
};

/// How the CPU back end runs a kernel.
struct cpu_code {
  address_index entry = 0; ///< a `detail::cpu_entry`
  /// Threads wait for each other, so `entry` runs one thread, on a fiber, and not a whole block.
  bool needs_fibers = false;
  /// The room behind `thread_context::shared`; with padding, so it may exceed the kernel's own sum.
  std::uint64_t shared_extent = 0;
  std::uint64_t shared_alignment = 1;

  bool operator==(const cpu_code&) const = default;
};

/// A faster build of a kernel for the GPU, which is right only where its facts hold. A runtime
/// skips one that has a field, a fact or a hidden argument that it does not know.
struct variant {
  std::string name = {};
  std::string symbol = {}; ///< may be missing from the code for some architectures
  std::uint32_t rank = 0;  ///< of those that a launch may take, it takes the highest
  std::vector<fact> facts = {};
  std::uint32_t merged_threads = 1; ///< each thread runs this many of the user's along x
  std::uint32_t merged_rows = 1;    ///< and this many along y
  bool interleaves = false;  ///< those along x are a warp apart; otherwise they are neighbours
  bool keeps_blocks = false; ///< though threads are merged, each block runs one of the user's
  bool any_block = false;    ///< the launch chooses x and y of the blocks; z stays the user's
  bool swaps_axes = false;   ///< with `any_block`: x, here and on the GPU, is the user's y
  /// With `keeps_blocks`: a real block runs this many of the user's, each within one warp.
  std::uint32_t packed_blocks = 1;
  bool narrow_warps = false; ///< with `any_block`: a warp should span several rows
  /// It gains from the largest cache, and from the few blocks at a time that this leaves room for.
  bool prefers_cache = false;
  bool on_trial = false; ///< it may well be slower, so only a measurement chooses it
  /// Its merged threads queue for one address, which only later blocks' work can hide.
  bool needs_waves = false;
  hidden_argument_list hidden_arguments = {};
  std::vector<resource_usage> resources = {};
  std::vector<divisor> divisors = {}; ///< whose reciprocals are among the hidden arguments

  std::uint32_t strands() const { return merged_threads * merged_rows; }
  /// Whether it runs in another shape than the one that the user asked for.
  bool reshapes() const { return strands() > 1 || any_block; }
  bool operator==(const variant&) const = default;
};

inline bool is_known(const variant& subject) {
  return is_known(subject.hidden_arguments) &&
         std::ranges::count(subject.facts, predicate::unknown, &fact::kind) == 0;
}

/// What one of the kernels of a ufunc's loop is for.
enum class loop_role : std::uint8_t {
  map,
  map_wide,
  map_tiled,
  map_cores,
  reduce_rows,
  reduce_columns,
  reduce_in_order,
  copy, ///< serves all the loops of its file, and says nothing else of them
};

/// The loop that a kernel belongs to. The kernel has the name of the ufunc.
struct loop_part {
  std::uint32_t format = 0; ///< `detail::ufunc_format`, which fixes the kernel's parameters
  loop_role role = loop_role::map;
  std::uint32_t position = 0;                 ///< among the loops of its file, as declared
  bool internal = false;                      ///< no other file can name the function
  std::uint32_t inputs = 0;                   ///< the other operands are outputs
  std::vector<std::string> types = {};        ///< of each operand: an element, or a gufunc's view
  std::vector<std::uint64_t> alignments = {}; ///< of each operand's elements
  std::string layout = {};                    ///< of a gufunc
  std::vector<std::uint64_t> identity = {};   ///< its bytes; empty if there is none

  bool operator==(const loop_part&) const = default;
};

/// What a kernel or an exported function of a file that links must have settled before it runs.
struct link_needs {
  std::vector<std::uint32_t> imports = {}; ///< positions in `link_table::imports`
  std::vector<std::uint32_t> shared = {};  ///< positions in `link_table::shared`
  bool uses_function_pointers = false;     ///< it makes or calls one, perhaps a virtual function

  bool operator==(const link_needs&) const = default;
};

/// What every GPU that has clusters allows.
inline constexpr std::uint32_t max_cluster_blocks = 8;

struct kernel {
  std::string name;          ///< qualified, with no template arguments and no anonymous namespace
  std::string symbol;        ///< in the fat binary; the mangled name, where PTX can spell that
  std::string location;      ///< "file:line" of the definition
  bool named = true;         ///< in the overload set of `name`; false for an implicit instantiation
  bool internal = false;     ///< another file's kernel of the same `symbol` is a different kernel
  address_index address = 0; ///< of the C++ function, by which `launch` names the kernel
  bool mergeable = false;    ///< inline or instantiated, so one `symbol` is one kernel everywhere
  std::vector<parameter> parameters;
  std::vector<element_type> element_types;
  std::vector<conversion_rule> conversions; ///< those that the definition's file sees
  std::uint64_t block_bytes = 0;            ///< size of the parameter block
  std::uint64_t static_shared_bytes = 0;
  std::uint32_t max_threads = 0; ///< from `launch_bounds`; 0 if there is none
  std::uint32_t min_blocks = 0;
  bool can_fail = false; ///< one of its builds for a GPU takes a `failure_report`
  hidden_argument_list hidden_arguments = {}; ///< of the general build
  /// The stack that a GPU's thread must be given; 0 if the driver can work that out.
  std::uint64_t reserved_stack_bytes = 0;
  bool cooperative = false;  ///< all its blocks must run at once
  bool general_only = false; ///< it has the attribute `no_variants`, or uses tiles
  /// Its result depends only on how many threads run along each axis, not on their blocks.
  bool ignores_block = false;
  /// Of such a kernel, a leaf of 32 or 64 bits. If that is not negative and `narrow_grid` holds,
  /// threads from that index on along x do nothing, and no thread knows how many those are.
  std::optional<std::uint32_t> width_bound = {};
  /// The pointers, by their places among the leaves, that an ordinary launch would follow.
  std::vector<std::uint32_t> accessed_pointers = {};
  /// Those through which it is known never to write, whatever their types allow.
  std::vector<std::uint32_t> unwritten_pointers = {};
  cpu_code cpu;
  link_needs needs = {};
  std::vector<resource_usage> resources;
  std::vector<variant> variants;         ///< `read_manifest` puts the highest rank first
  std::optional<reach_table> reach = {}; ///< of the pointers that variants compare
  std::optional<loop_part> loop;
  std::uint32_t part = 0; ///< its fat binary: the record's own, or `later_parts[part - 1]`
  /// Of its source file in a whole program, where a manifest need not be one source file's.
  std::string file_id = {};
  std::optional<tile_needs> tiles = {}; ///< set if it uses tiles
  /// From its attribute: the blocks of a cluster along three axes. Empty if the launch says.
  std::vector<std::uint32_t> cluster_dims = {};

  bool operator==(const kernel&) const = default;
};

/// A `[[kiln::device]]` or `[[kiln::constant]]` variable that kernels use, and that is not `const`.
struct variable {
  std::string name;
  /// In the fat binary: a constant variable itself, or a pointer to a device variable.
  std::string symbol;
  address_index address = 0; ///< of the host's object
  std::uint64_t size = 0;
  bool is_constant = false;

  bool operator==(const variable&) const = default;
};

/// A `[[kiln::device]]` function that a file exports or imports.
struct linked_function {
  std::string name = {};
  std::string symbol = {};      ///< on the host
  std::string signature = {};   ///< its type in IR, on which both files must agree
  bool host_convention = false; ///< it passes objects as the host does, which CUDA code cannot
  /// Of an export, its code for the CPU; of an import, the pointer through which that is called.
  address_index address = 0;
  // The rest is for exports.
  bool cooperative = false;
  bool reads_shared_bytes = false; ///< the size of the dynamic shared memory
  std::uint64_t reserved_stack_bytes = 0;
  link_needs needs = {};

  bool operator==(const linked_function&) const = default;
};

/// A shared variable of a file that links. Files that use one `symbol` mean one variable.
struct linked_variable {
  std::string symbol = {};
  std::uint64_t size = 0;
  std::uint64_t alignment = 1;
  address_index offset = 0; ///< of the 64 bits in which the CPU's code finds the variable's place

  bool operator==(const linked_variable&) const = default;
};

/// Empty unless the file exports or imports. Its two fat binaries are relocatable.
struct link_table {
  std::vector<linked_function> imports = {};
  std::vector<linked_function> exports = {};
  std::vector<linked_variable> shared = {};
  std::optional<address_index> importers_image = {}; ///< the kernels that have imports
  std::optional<address_index> exports_image = {};
  /// Some calls through pointers have hidden arguments, which no other file knows of.
  bool extends_pointer_calls = false;

  bool operator==(const link_table&) const = default;
};

struct manifest {
  std::string source;                     ///< the file that was compiled
  std::vector<std::string> architectures; ///< each has a cubin and PTX in the fat binary
  std::vector<kernel> kernels;
  std::vector<variable> variables = {};
  link_table links = {};
  /// More fat binaries, for a file of many kernels. No kernel in them uses `variables`.
  std::vector<address_index> later_parts = {};
  /// The size of the `detail::launch_context` that its code for the CPU may read.
  std::uint64_t launch_context_bytes = 0;
  bool checked = false; ///< it was built with that option

  bool operator==(const manifest&) const = default;
};

/// In the order of the flattened kernel's arguments.
std::vector<const leaf*> leaves_of(const kernel& target);

/// Those of one object, numbered as in `leaf::referent`.
std::span<const leaf> leaves_in(std::uint32_t object, const parameter& whole);

/// Whether a build of `target` could take those after its leaves.
bool has_room_for(const kernel& target, const hidden_argument_list& hidden);

/// Sets each leaf's `block_offset`, and `block_bytes`, as PTX lays out a kernel's parameters.
void lay_out_parameter_block(kernel& target);

/// Refuses parameters that are past the device's limit, or whose leaves are out of bounds or order.
std::optional<failure> check_parameters(const kernel& target);

/// The same, and refuses bad shared memory, and hidden arguments or variants that do not suit the
/// leaves.
std::optional<failure> check_kernel(const kernel& target);

/// One line with a magic word, the version, a length and a checksum, then JSON.
std::string write_manifest(const manifest& contents);

/// Refuses text that is damaged or from a newer Kiln. Each kernel passes `check_kernel`; whoever
/// holds the table of addresses must still check each `address_index`.
result<manifest> read_manifest(std::string_view text);

/// One kernel as plain JSON, in which form it travels from the plugin through the passes.
std::string write_kernel(const kernel& contents);
result<kernel> read_kernel(std::string_view text);

/// The texts that a linker joined in one section, perhaps with zeros between them.
result<std::vector<std::string_view>> split_manifests(std::string_view section);

} // namespace kiln::core
