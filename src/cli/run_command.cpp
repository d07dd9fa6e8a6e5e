// `swell run`: executes one kernel of a code object on the emulator, and writes out its buffers.
#include "cli/argument_spelling.h"
#include "cli/commands.h"
#include "cli/files.h"
#include "cli/kernel_arguments.h"
#include "cli/npy.h"
#include "driver/compile.h"
#include "emulator/race_detector.h"
#include "emulator/timer.h"
#include "emulator/unwritten_reads.h"
#include "runtime/device.h"
#include "runtime/profile.h"
#include "runtime/profiler.h"
#include "runtime/sanitizer.h"
#include "support/error.h"
#include "support/file.h"

#include <CLI/CLI.hpp>
#include <chrono>
#include <cstdlib>
#include <unistd.h>
#include <utility>

namespace swell {
namespace {

using namespace emulator;

struct RunOptions {
  std::string file;
  std::string cpu;
  std::string kernel;
  std::vector<uint32_t> grid;
  std::vector<uint32_t> block;
  std::vector<std::string> arguments;
  std::string output;
  bool statistics = false;
  /// Empty to print them.
  std::string statisticsFile;
  std::string profileFile;
  bool allowRaces = false;
  std::string checks;
  bool findsRaces = false;
  bool findsUnwritten = false;
  Launch launch{.threads = 0};
};

/// One line on a terminal, which appears once the run has taken a while and goes when it ends.
class ProgressLine {
public:
  explicit ProgressLine(const Extent& grid) : groups_(uint64_t{grid[0]} * grid[1] * grid[2]) {}
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine() { clear(); }

  void clear() {
    if (std::exchange(shown_, false))
      fmt::print(stderr, "{}", kClearLine);
  }

  void update(const Statistics& statistics) {
    if (Clock::now() < due_)
      return;
    due_ = Clock::now() + kInterval;
    shown_ = true;
    fmt::print(stderr, "{}{} of {} work-groups, {} million instructions", kClearLine,
               statistics.groups, groups_, statistics.total() / 1'000'000);
  }

private:
  using Clock = std::chrono::steady_clock;
  static constexpr std::chrono::milliseconds kInterval{500};
  static constexpr std::string_view kClearLine = "\r\x1b[K";

  uint64_t groups_;
  Clock::time_point due_ = Clock::now() + kInterval;
  bool shown_ = false;
};

Statistics runWithProgress(runtime::Device& device, runtime::LoadedKernel& kernel, Launch launch) {
  ProgressLine line(launch.grid);
  if (isatty(STDERR_FILENO) != 0)
    launch.progress = [&](const Statistics& statistics) { line.update(statistics); };
  return device.launch(kernel, launch, [&](runtime::Stream stream, std::string_view text) {
    line.clear();
    if (stream == runtime::Stream::Output)
      writeFile("-", text);
    else
      fmt::print(stderr, "{}", text);
  });
}

constexpr std::string_view kUnitNames[kUnitCount] = {
    "scalar", "vector", "dual", "scalar-memory", "vector-memory", "lds", "control"};

void printStatistics(const Statistics& statistics, const Timer& timer) {
  fmt::print("work-groups: {}\nwaves: {}\ninstructions: {}\n", statistics.groups, statistics.waves,
             statistics.total());
  for (size_t unit = 0; unit < kUnitCount; ++unit)
    fmt::print("{}: {}\n", kUnitNames[unit], statistics.instructions[unit]);
  fmt::print("cycles: {}\n", timer.total());
}

std::string statisticsAsJson(const Statistics& statistics, const Timer& timer) {
  constexpr unsigned kFormatVersion = 1;
  constexpr std::string_view kCauseNames[kCauseCount] = {
      "issue", "memory", "dependency", "undeclared-dependency", "branch", "barrier"};
  const auto object = [](std::span<const std::string_view> keys, std::span<const uint64_t> counts) {
    std::string text;
    for (size_t i = 0; i < keys.size(); ++i)
      text += fmt::format("{}\"{}\": {}", i == 0 ? "{" : ", ", keys[i], counts[i]);
    return text + "}";
  };
  return fmt::format(R"({{
  "format_version": {},
  "work_groups": {},
  "waves": {},
  "instructions": {},
  "memory_instructions": {},
  "cycles": {},
  "instructions_by_unit": {},
  "cycles_by_cause": {}
}}
)",
                     kFormatVersion, statistics.groups, statistics.waves, statistics.total(),
                     statistics.memoryInstructions(), timer.total(),
                     object(kUnitNames, statistics.instructions),
                     object(kCauseNames, timer.cycles()));
}

void writeArrays(const std::string& directory, ArrayArguments arrays) {
  createFolder(directory);
  for (auto& [index, array] : arrays)
    std::move(array).write(fmt::format("{}/arg{}.npy", directory, index));
}

/// The loadable code object to run, and in `kernel` the name that its metadata has.
std::string codeObjectOf(const RunOptions& options, std::string& kernel) {
  const std::string contents = readFile(options.file);
  kernel = options.kernel;
  if (!holdsCodeObjects(options.file, contents))
    return compileSource(options.file, contents, {.read = {.cpu = options.cpu}});
  ObjectChoice choice{.cpu = options.cpu};
  if (!holdsOneObject(contents))
    choice.functions = {options.kernel};
  FoundObject object = openObject(options.file, contents, choice);
  kernel = object.functions.empty() ? kernel : object.functions[0];
  return std::move(object.bytes);
}

void runKernel(const RunOptions& options) {
  if (const char* level = std::getenv("SWELL_HOST_VECTORS"))
    limitHostLevel(level);
  std::string name;
  const std::string file = codeObjectOf(options, name);
  runtime::Device device(Addresses::Own);
  runtime::Module module({reinterpret_cast<const uint8_t*>(file.data()), file.size()},
                         device.memory());
  runtime::LoadedKernel& loaded = module.kernel(kernelNamed(module.object().kernels(), name));
  runtime::ArgumentBinder binder(module.object(), runtime::Placement::InPlace);
  ArrayArguments arrays = addArguments(binder, options.arguments, loaded.kernel.metadata);

  Launch launch = options.launch;
  std::ranges::copy(options.grid, launch.grid.begin());
  std::ranges::copy(options.block, launch.block.begin());
  launch.dimensions = std::max(options.grid.size(), options.block.size());
  launch.arguments = binder.bind();
  launch.checksReleases = !options.allowRaces;
  const runtime::Sanitizer sanitizer(runtime::parseChecks(options.checks), device.memory(), launch);
  RaceDetector races([&](const Race& race) { faultAtRace(race, device.memory()); },
                     RaceDetector::Lanes::Never);
  if (options.findsRaces)
    launch.monitors.push_back(&races);
  UnwrittenReadDetector unwritten(false);
  if (options.findsUnwritten)
    launch.monitors.push_back(&unwritten);
  Timer timer;
  if (options.statistics)
    launch.monitors.push_back(&timer);
  runtime::Profiler profiler;
  if (!options.profileFile.empty())
    launch.monitors.push_back(&profiler);
  const Statistics statistics = runWithProgress(device, loaded, launch);
  if (!options.output.empty())
    writeArrays(options.output, std::move(arrays));
  if (!options.profileFile.empty()) {
    runtime::Profile profile;
    profile.add(module.object(), loaded.kernel, profiler);
    writeFile(options.profileFile, profile.toJson());
  }
  if (!options.statisticsFile.empty())
    writeFile(options.statisticsFile, statisticsAsJson(statistics, timer));
  else if (options.statistics)
    printStatistics(statistics, timer);
}

} // namespace

CLI::Option* addExtentOption(CLI::App& command, const char* name, std::vector<uint32_t>& extent,
                             const char* description) {
  return command.add_option(name, extent, description)
      ->delimiter(',')
      ->expected(1, 3)
      ->allow_extra_args(false)
      ->check(CLI::Range(1U, UINT32_MAX).description(""))
      ->option_text("X[,Y[,Z]]");
}

void addSanitizerOptions(CLI::App& command, std::string& checks, uint32_t& shuffleSeed) {
  command
      .add_flag("--sanitize{all}", checks,
                "Fault at races, unwritten reads and missed barriers; or, as\n"
                "--sanitize=races,unwritten,barriers, at those named")
      ->check([](const std::string& names) -> std::string {
        try {
          runtime::parseChecks(names);
        } catch (const Error& error) {
          return error.what();
        }
        return {};
      });
  command
      .add_option("--shuffle", shuffleSeed,
                  "Run work-groups and waves in the order that this seed gives")
      ->check(CLI::Range(1U, UINT32_MAX).description(""))
      ->option_text("SEED");
}

void addRunCommand(CLI::App& app) {
  const auto options = std::make_shared<RunOptions>();
  Launch& launch = options->launch;
  CLI::App& command = *app.add_subcommand("run", "Run a kernel on the CPU");
  command.add_option("file", options->file,
                     "A code object or a file that holds some, assembly, or LLVM IR");
  command.add_option("--mcpu", options->cpu, "The processor, if the file names none or several");
  command.add_option("--kernel", options->kernel, "The kernel's name, mangled or not")->required();
  addExtentOption(command, "--grid", options->grid, "Work-groups in the grid")->required();
  addExtentOption(command, "--block", options->block, "Work-items in a group")->required();
  command
      .add_option("--arg", options->arguments,
                  "The next argument: FILE.npy, i8:N to u64:N, f16:X to f64:X, local:BYTES,\n"
                  "bytes:HEX, image:FILE.npy, image-norm:FILE.npy, sampler:FLAGS or null")
      ->check(checkArgumentSpelling);
  command.add_option("--lds", launch.dynamicLds, "Bytes of dynamic LDS");
  command.add_option("--out", options->output, "Write buffer or image argument N to DIR/argN.npy")
      ->option_text("DIR");
  command.add_option("--stack", launch.dynamicStack, "Bytes of dynamic stack for each work-item")
      ->capture_default_str();
  command
      .add_option("--max-instructions", launch.instructionLimit,
                  "Stop when this many run without a work-group finishing")
      ->check(CLI::PositiveNumber.description(""))
      ->capture_default_str();
  command
      .add_option("-j", launch.threads,
                  "Threads for the work-groups; by default, or with 0, one\nfor each processor")
      ->option_text("N");
  command
      .add_option("--profile", options->profileFile,
                  "Write what each source line and instruction cost, as JSON")
      ->option_text("FILE");
  command.add_flag("--allow-races", options->allowRaces,
                   "Do not fault on a store that was still in flight at a barrier or atomic");
  addSanitizerOptions(command, options->checks, launch.shuffleSeed);
  command.add_flag("--find-races", options->findsRaces, "Fault where two waves race on LDS");
  command.add_flag("--find-unwritten", options->findsUnwritten,
                   "Fault where a branch, an address or a stored value depends on a register,\n"
                   "LDS or scratch that nothing wrote");
  const CLI::Option* statistics =
      command
          .add_option(
              "--stats", options->statisticsFile,
              "Print the instructions executed and the modelled time, or write them as JSON")
          ->expected(0, 1)
          ->option_text("[FILE.json]");
  command.footer("Example: swell run saxpy.hsaco --kernel saxpy --grid 4 --block 256 \\\n"
                 "             --arg f32:2.5 --arg x.npy --arg y.npy --out results");
  command.callback([options, statistics] {
    options->statistics = statistics->count() != 0;
    // In `swell run --stats k.hsaco`, the option has taken the input for its value.
    if (options->file.empty())
      std::swap(options->file, options->statisticsFile);
    if (options->file.empty())
      throw CLI::RequiredError("file");
    runKernel(*options);
  });
}

} // namespace swell
