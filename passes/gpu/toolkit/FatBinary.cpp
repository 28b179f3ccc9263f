#include "passes/gpu/toolkit/FatBinary.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/TimeProfiler.h"

using namespace llvm;

namespace kiln {
namespace {

Error writeFile(StringRef path, function_ref<void(raw_ostream&)> write) {
  return writeToOutput(path, [&](raw_ostream& stream) {
    write(stream);
    return Error::success();
  });
}

/// The number before `unit` in `text`, or zero.
uint64_t figureBefore(StringRef text, StringRef unit) {
  const size_t end = text.find(unit);
  uint64_t figure = 0;
  if (end != StringRef::npos)
    to_integer(text.take_front(end).rtrim().rsplit(' ').second, figure);
  return figure;
}

uint64_t frameBytesIn(StringRef report) {
  uint64_t frames = 0;
  for (const StringRef line : split(report, '\n'))
    frames += figureBefore(line, "bytes stack frame");
  return frames;
}

void readResources(StringRef log, StringRef architecture, FatBinaryBuilder::Result& result) {
  result.totalFrameBytes = std::max(result.totalFrameBytes, frameBytesIn(log));
  for (const StringRef section : drop_begin(split(log, "Compiling entry function '"))) {
    const auto [symbol, report] = section.split('\'');
    result.allFrameBytes[symbol] = std::max(result.allFrameBytes[symbol], frameBytesIn(report));
    result.resources[symbol].push_back({
        .architecture = architecture.str(),
        .registers = static_cast<uint32_t>(figureBefore(report, "registers")),
        .shared_bytes = figureBefore(report, "bytes smem"),
        .stack_bytes = figureBefore(report, "bytes stack frame"),
    });
  }
}

/// Empty if `ptxas` knows `architecture`, or does not say which it knows.
std::string objectionTo(StringRef architecture, const std::string& ptxas) {
  const std::string help = expectedToOptional(Tool(ptxas, {"--help"}).finish()).value_or("");
  SmallSetVector<StringRef, 32> known;
  for (const StringRef quoted : split(help, '\''))
    if (quoted.starts_with("sm_") && all_of(quoted.drop_front(3), isAlnum))
      known.insert(quoted);
  if (known.empty() || known.contains(architecture))
    return "";
  return "'" + ptxas + "' does not know that architecture; it has " + join(known, ", ");
}

/// Inline PTX may need a later version of PTX than its architecture does. Raises the version of
/// `ptx` to the latest that `log` asks for; false if it asks for none.
bool raiseVersion(std::string& ptx, StringRef log) {
  const auto versionAt = [](StringRef text) {
    return text.take_while([](char each) { return isDigit(each) || each == '.'; });
  };
  constexpr StringLiteral directive = "\n.version ";
  const size_t start = ptx.find(directive) + directive.size();
  const StringRef current = versionAt(StringRef(ptx).substr(start));
  StringRef latest = current;
  for (const StringRef rest : drop_begin(split(log, "requires PTX ISA .version ")))
    if (versionAt(rest).compare_numeric(latest) > 0)
      latest = versionAt(rest);
  if (latest == current)
    return false;
  ptx.replace(start, current.size(), latest);
  return true;
}

/// They bypass Clang's diagnostics, so that `-Werror` does not depend on the toolkit's version.
void showWarnings(StringRef log, StringRef architecture) {
  for (const StringRef line : split(log, '\n'))
    // The option `stack-bytes` provides for recursion.
    if (line.contains("warning") && line.starts_with("ptxas") && !line.starts_with("ptxas info") &&
        !line.contains("cannot be statically determined"))
      errs() << ("kiln: for " + architecture + ", " + line + "\n").str();
}

} // namespace

Expected<std::unique_ptr<FatBinaryBuilder>>
FatBinaryBuilder::create(Toolkit toolkit, StringRef stem, StringRef keepIn) {
  std::unique_ptr<FatBinaryBuilder> builder(new FatBinaryBuilder);
  builder->toolkit = std::move(toolkit);
  builder->stem = stem;
  builder->keepIn = keepIn;
  if (!keepIn.empty())
    if (const std::error_code error = sys::fs::create_directories(keepIn))
      return createStringError("cannot create the save-temps folder '" + keepIn +
                               "': " + error.message());
  SmallString<128> scratch;
  if (const std::error_code error = sys::fs::createUniqueDirectory("kiln", scratch))
    return createStringError("cannot create a temporary folder: " + error.message());
  builder->scratch = scratch;
  return builder;
}

FatBinaryBuilder::~FatBinaryBuilder() {
  assemblies.clear(); // waits for the tools that still write there
  if (!scratch.empty())
    consumeError(errorCodeToError(sys::fs::remove_directories(scratch)));
}

/// The user's file name is left out: `fatbinary` splits its arguments at commas.
std::string FatBinaryBuilder::scratchPath(const Twine& suffix) const {
  return (scratch + "/kernels." + suffix).str();
}

Error FatBinaryBuilder::keep(const Twine& suffix, function_ref<void(raw_ostream&)> write) const {
  if (keepIn.empty())
    return Error::success();
  return writeFile((keepIn + "/" + stem + "." + suffix).str(), write);
}

Expected<std::string> FatBinaryBuilder::readAndKeep(const Twine& suffix) const {
  const auto file = MemoryBuffer::getFile(scratchPath(suffix));
  if (!file)
    return createFileError(scratchPath(suffix), file.getError());
  if (Error error = keep(suffix, [&](raw_ostream& stream) { stream << (*file)->getBuffer(); }))
    return error;
  return (*file)->getBuffer().str();
}

Error FatBinaryBuilder::add(StringRef architecture, StringRef ptx, DebugLevel level,
                            bool relocatable) {
  std::vector<std::string> arguments = {"--verbose",
                                        "--gpu-name",
                                        architecture.str(),
                                        "--output-file",
                                        scratchPath(architecture + ".cubin"),
                                        scratchPath(architecture + ".ptx")};
  if (relocatable)
    arguments.emplace_back("--compile-only");
  if (level == DebugLevel::Lines)
    arguments.emplace_back("--generate-line-info");
  if (level == DebugLevel::Variables)
    arguments.insert(arguments.end(),
                     {"--device-debug", "--dont-merge-basicblocks", "--return-at-end"});
  Assembly& assembly = assemblies.emplace_back();
  assembly.architecture = architecture;
  assembly.ptx = ptx;
  assembly.arguments = std::move(arguments);
  return start(assembly);
}

Error FatBinaryBuilder::start(Assembly& assembly) const {
  const auto write = [&](raw_ostream& stream) { stream << assembly.ptx; };
  const std::string suffix = assembly.architecture + ".ptx";
  if (Error error = joinErrors(writeFile(scratchPath(suffix), write), keep(suffix, write)))
    return error;
  assembly.ptxas.emplace(toolkit.ptxas, assembly.arguments);
  return Error::success();
}

Expected<std::string> FatBinaryBuilder::waitFor(Assembly& assembly) const {
  Expected<std::string> log = assembly.ptxas->finish();
  if (log)
    return log;
  const std::string failure = toString(log.takeError());
  if (raiseVersion(assembly.ptx, failure)) {
    if (Error error = start(assembly))
      return error;
    return waitFor(assembly);
  }
  std::string objection = objectionTo(assembly.architecture, toolkit.ptxas);
  // ptxas can spill all but the operands of one instruction, such as the sums of `wgmma`.
  if (StringRef(failure).contains("Insufficient registers"))
    objection = failure + "\nthe kernel's launch_bounds or max_registers leave a thread too few; " +
                "allow fewer threads in a block, or use narrower tiles";
  return make_error<AssemblerError>(assembly.architecture, assembly.ptx,
                                    objection.empty() ? failure : objection);
}

Expected<FatBinaryBuilder::Result> FatBinaryBuilder::finish() {
  const TimeTraceScope scope("kiln-assemble");
  Result result;
  // The default compression is one that drivers before CUDA 12.4 cannot read.
  std::vector<std::string> arguments = {"--64", "--compress-mode=speed",
                                        "--create=" + scratchPath("fatbin")};
  for (Assembly& assembly : assemblies) {
    const std::string& architecture = assembly.architecture;
    Expected<std::string> log = waitFor(assembly);
    if (!log)
      return log.takeError();
    showWarnings(*log, architecture);
    readResources(*log, architecture, result);
    if (Error error = readAndKeep(architecture + ".cubin").takeError())
      return error;
    const std::string number = architecture.substr(StringRef("sm_").size());
    for (const auto& [kind, suffix] : {std::pair("elf", ".cubin"), std::pair("ptx", ".ptx")})
      arguments.push_back(("--image3=kind=" + Twine(kind) + ",sm=" + number +
                           ",file=" + scratchPath(architecture + suffix))
                              .str());
  }
  if (Error error = Tool(toolkit.fatbinary, arguments).finish().takeError())
    return error;
  if (Error error = readAndKeep("fatbin").moveInto(result.image))
    return error;
  return result;
}

} // namespace kiln
