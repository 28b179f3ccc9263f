#include "plugin/link/UnitObjects.h"

#include "passes/gpu/toolkit/Toolkit.h"
#include "passes/ir/Kernels.h"
#include "passes/ir/Options.h"
#include "passes/program/Units.h"
#include "plugin/link/Tools.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/Support/BLAKE3.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/ThreadPool.h"

using namespace llvm;

namespace kiln {
namespace {

constexpr size_t keyBytes = 16;

struct Job {
  std::string bitcode;
  std::vector<std::string> command;
  ToolRun result = {};
};

/// What the IR cannot say of how the kernel's file was compiled, for the CPU back end's code.
std::vector<std::string> flagsFor(const Function& entry) {
  std::vector<std::string> flags = {"-fPIC", hostFunctionOf(entry).hasOptNone() ? "-O0" : "-O2"};
  if (entry.hasFnAttribute(Attribute::SanitizeAddress))
    flags.emplace_back("-fsanitize=address");
  if (entry.hasFnAttribute(Attribute::SanitizeThread))
    flags.emplace_back("-fsanitize=thread");
  return flags;
}

/// Changes when the plugin or a part of the toolkit is replaced.
Expected<std::string> stampOfTools(StringRef plugin, const Options& options) {
  Expected<Toolkit> toolkit = Toolkit::find(options.cudaPath);
  if (!toolkit)
    return toolkit.takeError();
  std::string stamp;
  for (const std::string& path :
       {plugin.str(), toolkit->ptxas, toolkit->fatbinary, toolkit->libdevice}) {
    sys::fs::file_status file;
    if (const std::error_code error = sys::fs::status(path, file))
      return createFileError(path, error);
    raw_string_ostream(stamp) << file.getSize() << ' '
                              << file.getLastModificationTime().time_since_epoch().count() << ' ';
  }
  return stamp;
}

/// Of the text, since bitcode also lists names that the context knows from other files.
Expected<std::string> keyOf(const Module& unit, StringRef plugin) {
  Expected<std::string> text = stampOfTools(plugin, Options::of(unit));
  if (!text)
    return text.takeError();
  raw_string_ostream(*text) << unit;
  return toHex(BLAKE3::hash<keyBytes>(arrayRefFromStringRef(*text)), /*LowerCase=*/true);
}

Error runAll(MutableArrayRef<Job> jobs, unsigned threads) {
  DefaultThreadPool pool(hardware_concurrency(threads));
  for (Job& job : jobs)
    pool.async([&job] {
      job.result = runTool(job.command);
      std::ignore = sys::fs::remove(job.bitcode);
    });
  pool.wait();
  for (const Job& job : jobs)
    errs() << job.result.errors;
  return all_of(jobs, [](const Job& job) { return job.result.succeeded; })
             ? Error::success()
             : createStringError("the program's kernels cannot be built");
}

void removeOthers(StringRef folder, ArrayRef<std::string> objects) {
  static const Regex ownName("^[0-9a-f]{" + utostr(2 * keyBytes) + "}\\.o$");
  const StringSet<> wanted(from_range, objects);
  std::error_code error;
  for (sys::fs::directory_iterator file(folder, error), end; !error && file != end;
       file.increment(error))
    if (ownName.match(sys::path::filename(file->path())) && !wanted.contains(file->path()))
      std::ignore = sys::fs::remove(file->path());
}

} // namespace

Expected<std::vector<std::string>> compileUnits(const Program& program, StringRef plugin,
                                                StringRef folder) {
  Expected<std::vector<Unit>> units = splitIntoUnits(program);
  if (!units)
    return units.takeError();
  if (const std::error_code error = sys::fs::create_directories(folder))
    return createFileError(folder, error);

  std::vector<std::string> objects;
  std::vector<Job> jobs;
  for (const Unit& kernels : *units) {
    Expected<std::unique_ptr<Module>> unit = buildUnit(program, kernels);
    if (!unit)
      return unit.takeError();
    Expected<std::string> key = keyOf(**unit, plugin);
    if (!key)
      return key.takeError();
    const std::string stem = (folder + "/" + *key).str();
    if (sys::fs::exists(objects.emplace_back(stem + ".o")))
      continue;
    Job& job = jobs.emplace_back(stem + ".bc");
    if (Error error = writeToOutput(job.bitcode, [&](raw_ostream& out) {
          WriteBitcodeToFile(**unit, out);
          return Error::success();
        }))
      return error;
    job.command = {llvmToolsFolder() + "/clang",
                   ("-fpass-plugin=" + plugin).str(),
                   "-c",
                   job.bitcode,
                   "-o",
                   objects.back()};
    append_range(job.command, flagsFor(*kernels.front()));
  }
  if (Error error = runAll(jobs, Options::of(*units->front().front()->getParent()).jobs))
    return error;
  removeOthers(folder, objects);
  return objects;
}

} // namespace kiln
