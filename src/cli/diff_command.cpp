// `swell diff`: runs two builds of the same kernels on the same generated inputs.
#include "cli/commands.h"
#include "cli/files.h"
#include "diff/diff.h"
#include "driver/compile.h"
#include "mir/function.h"
#include "support/demangle.h"
#include "support/file.h"

#include <CLI/CLI.hpp>
#include <nlohmann/json.hpp>

namespace swell {
namespace {

using diff::Build;
using diff::Freedom;
using diff::Freedoms;
using diff::kFreedomNames;
using diff::Latitude;
using diff::Report;
using diff::Verdict;

struct DiffOptions {
  std::array<std::string, 2> files;
  std::string ir;
  std::string cpu;
  std::vector<std::string> allowed;
  std::vector<std::string> kernels;
  std::vector<uint32_t> block;
  std::string statisticsFile;
  diff::SearchOptions search;
};

/// The IR that both builds were made from, if the user gave it.
struct Source {
  std::string path;
  std::string text;
};

std::map<std::string, Latitude> readLatitudes(const Source& source, const ReadOptions& options) {
  const auto& [path, text] = source;
  const LinkInput input{path, text};
  try {
    return diff::latitudesOf(*readModule({&input, 1}, options),
                             text.find("llvm.fmuladd.") != std::string_view::npos);
  } catch (const Error& error) {
    throw InputError{describe(traceError({&input, 1}, error), path, text)};
  }
}

Freedoms parseFreedoms(std::span<const std::string> names) {
  Freedoms freedoms;
  for (size_t index = 0; index < std::size(kFreedomNames); ++index)
    if (std::ranges::count(names, kFreedomNames[index]) + std::ranges::count(names, "fast") != 0)
      freedoms.set(static_cast<Freedom>(index));
  return freedoms;
}

/// One of the two files. A program or a library has a code object for each of its sources.
using Side = std::vector<std::unique_ptr<Build>>;

/// A kernel, and the build of each side that has it, if any does.
struct KernelPair {
  std::string name;
  std::array<Build*, 2> builds{};
};

/// Where several of a side's objects have a kernel of one name, they are paired in order.
std::vector<KernelPair> pairKernels(const std::array<Side, 2>& sides) {
  std::vector<KernelPair> pairs;
  std::map<std::pair<std::string_view, size_t>, size_t> positions;
  for (size_t side = 0; side < sides.size(); ++side) {
    std::map<std::string_view, size_t> counts;
    for (const auto& build : sides[side]) {
      for (const KernelMetadata& kernel : build->object().kernels()) {
        const auto [entry, isNew] =
            positions.try_emplace({kernel.name, counts[kernel.name]++}, pairs.size());
        if (isNew)
          pairs.push_back({kernel.name});
        pairs[entry->second].builds[side] = build.get();
      }
    }
  }
  return pairs;
}

std::vector<KernelPair> chooseKernels(const std::vector<KernelPair>& pairs,
                                      const std::vector<std::string>& names,
                                      const Build& reference) {
  std::vector<KernelPair> chosen;
  for (const std::string& name : names) {
    const size_t before = chosen.size();
    std::ranges::copy_if(pairs, std::back_inserter(chosen), [&](const KernelPair& pair) {
      return pair.builds[0] && namesSymbol(name, pair.name);
    });
    // This throws, with the names that there are.
    if (chosen.size() == before)
      reference.object().kernel(name);
  }
  return names.empty() ? pairs : chosen;
}

double percent(size_t part, size_t whole) {
  return whole == 0 ? 0 : 100.0 * part / whole;
}

void print(const std::string& name, const Report& report) {
  const diff::Tally& tally = report.tally;
  if (report.verdict == Verdict::Different) {
    fmt::print("{}: differs\n{}", name, report.detail);
  } else if (report.verdict == Verdict::NotCompared) {
    fmt::print("{}: not compared: {}\n", name, report.detail);
  } else {
    fmt::print("{}: equal on {} inputs, which ran {:.0f}% of {} instructions: {} dwords the same",
               name, report.inputs, percent(report.ran, report.instructions), report.instructions,
               tally.same);
    if (tally.withinFloatFreedom != 0)
      fmt::print(", {} within what the float flags allow", tally.withinFloatFreedom);
    if (tally.undefined != 0)
      fmt::print(", {} undefined through {}", tally.undefined, tally.describeExcuses());
    fmt::print("\n");
  }
  if (report.racingInputs != 0)
    fmt::print("  races with itself on {} of {} inputs: {}\n", report.racingInputs, report.inputs,
               report.race);
  std::fflush(stdout);
}

nlohmann::ordered_json statisticsOf(const std::string& name, const Report& report) {
  const auto& [first, second] = report.work;
  return {{"name", name},
          {"verdict", diff::kVerdictNames[static_cast<size_t>(report.verdict)]},
          {"instructions", {first.instructions, second.instructions}},
          {"cycles", {first.cycles, second.cycles}}};
}

void writeStatistics(const std::string& path, const nlohmann::ordered_json& kernels) {
  constexpr unsigned kStatisticsVersion = 1;
  const nlohmann::ordered_json document = {{"format_version", kStatisticsVersion},
                                           {"kernels", kernels}};
  writeFile(path, document.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + "\n");
}

/// What IR must be read with to match a build: its processor, unless `cpu` is given, and its wave
/// size, if all its kernels have one.
ReadOptions optionsLike(const Build& build, const std::string& cpu) {
  const emulator::CodeObject& object = build.object();
  ReadOptions options{.cpu = cpu.empty() ? std::string(object.target().processor->name) : cpu};
  for (const unsigned size : {32U, 64U})
    if (!object.kernels().empty() && findProcessor(options.cpu).features.has(Feature::Wave32) &&
        std::ranges::all_of(object.kernels(),
                            [&](const auto& kernel) { return kernel.waveSize == size; }))
      options.features = fmt::format("+wavefrontsize{}", size);
  return options;
}

/// A build that is given as IR is compiled to match the other.
std::array<Side, 2> loadBuilds(const DiffOptions& options, Source& source) {
  const std::array contents{readFile(options.files[0]), readFile(options.files[1])};
  std::array<std::vector<FoundObject>, 2> objects;
  for (size_t side = 0; side < objects.size(); ++side)
    if (holdsCodeObjects(options.files[side], contents[side]))
      objects[side] = openObjects(options.files[side], contents[side], {.cpu = options.cpu});
  std::array<Side, 2> builds;
  ReadOptions read{.cpu = options.cpu};
  for (size_t side = 0; side < builds.size(); ++side) {
    std::string name = options.files[side];
    try {
      keepOneProcessor(objects[side], objects[1 - side]);
      for (const FoundObject& object : objects[side]) {
        name = object.name;
        builds[side].push_back(std::make_unique<Build>(object.bytes));
        read = optionsLike(*builds[side].front(), options.cpu);
      }
    } catch (const Error& error) {
      throw InputError{describe(error, name, {})};
    }
  }
  for (size_t side = 0; side < builds.size(); ++side) {
    if (!builds[side].empty())
      continue;
    const std::string& path = options.files[side];
    builds[side].push_back(
        std::make_unique<Build>(compileSource(path, contents[side], {.read = read})));
    source = {path, contents[side]};
  }
  if (!options.ir.empty())
    source = {options.ir, readFile(options.ir)};
  return builds;
}

void runDiff(const DiffOptions& options) {
  Source source;
  const std::array<Side, 2> sides = loadBuilds(options, source);
  const Build* reference = sides[0].front().get();
  const Build* candidate = sides[1].front().get();
  ReadOptions read = optionsLike(*reference, "");
  auto latitudes =
      source.path.empty() ? std::map<std::string, Latitude>() : readLatitudes(source, read);
  read.optimizationLevel = 0;
  diff::SearchOptions search = options.search;
  if (!options.block.empty()) {
    search.shape.block = {1, 1, 1};
    std::ranges::copy(options.block, search.shape.block.begin());
  }
  std::unique_ptr<Build> plain;
  const auto plainBuild = [&] {
    if (!plain && !source.path.empty())
      plain = std::make_unique<Build>(compileSource(source.path, source.text, {.read = read}));
    return plain.get();
  };
  if (reference->object().target().generation() != candidate->object().target().generation())
    fail("the builds are for {} and {}, which are of different generations",
         reference->object().target().processor->name,
         candidate->object().target().processor->name);
  std::map<Verdict, size_t> verdicts;
  auto statistics = nlohmann::ordered_json::array();
  size_t ran = 0;
  size_t instructions = 0;
  for (const auto& [name, builds] :
       chooseKernels(pairKernels(sides), options.kernels, *reference)) {
    Report report{Verdict::Different, fmt::format("  only {} has it\n", builds[0] ? "A" : "B")};
    latitudes[name].freedoms |= parseFreedoms(options.allowed);
    if (builds[0] && builds[1])
      report = compareKernel(name, *builds[0], *builds[1], latitudes[name], search, plainBuild,
                             !options.statisticsFile.empty());
    print(demangled(name), report);
    statistics.push_back(statisticsOf(name, report));
    ++verdicts[report.verdict];
    ran += report.ran;
    instructions += report.instructions;
  }
  fmt::print("{} equal, {} different, {} not compared; {} of {} instructions ran ({:.0f}%)\n",
             verdicts[Verdict::Equal], verdicts[Verdict::Different], verdicts[Verdict::NotCompared],
             ran, instructions, percent(ran, instructions));
  if (!options.statisticsFile.empty())
    writeStatistics(options.statisticsFile, statistics);
  if (verdicts[Verdict::Different] != 0)
    throw InputError{};
}

} // namespace

void addDiffCommand(CLI::App& app) {
  const auto options = std::make_shared<DiffOptions>();
  CLI::App& command =
      *app.add_subcommand("diff", "Run two builds of the same kernels, and compare");
  command
      .add_option(
          "A", options->files[0],
          "The build that you trust: a code object or a file that holds some, assembly, or LLVM IR")
      ->required();
  command.add_option("B", options->files[1], "The build to test, likewise")->required();
  command.add_option("--ir", options->ir, "The builds' IR, whose flags say how floats may differ")
      ->option_text("FILE");
  std::vector<std::string> names(std::begin(kFreedomNames), std::end(kFreedomNames));
  names.emplace_back("fast");
  command.add_option("--allow", options->allowed, "Fast-math flags to assume, with commas between")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(CLI::IsMember(names));
  command.add_option("--kernel", options->kernels, "Compare only this kernel; it may be repeated")
      ->allow_extra_args(false);
  command.add_option("--mcpu", options->cpu, "The processor; by default the other build's");
  addExtentOption(command, "--block", options->block,
                  "The work-items in a group; by default several sizes");
  command
      .add_option("--lds", options->search.shape.dynamicLds,
                  "Bytes of dynamic LDS; by default all that is free")
      ->option_text("BYTES");
  command
      .add_option("--stats", options->statisticsFile,
                  "Write each build's instructions and modelled cycles, as JSON")
      ->option_text("FILE");
  command
      .add_option("--tries", options->search.tries,
                  "Stop when this many inputs in a row run nothing new")
      ->check(CLI::Range(1, 1'000'000).description(""))
      ->capture_default_str();
  command.add_option("--seed", options->search.seed, "Chooses the inputs")->capture_default_str();
  command.footer("Example:\n  swell diff llc.hsaco swell.hsaco --ir kernels.ll\n\n"
                 "The exit status is 1 if a kernel differs.");
  command.callback([options] { runDiff(*options); });
}

} // namespace swell
