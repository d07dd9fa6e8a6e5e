#include "report/reporter.h"

#include "elf/metadata_writer.h"
#include "elf/placement.h"
#include "mir/module.h"
#include "report/code.h"
#include "report/remarks.h"

#include <algorithm>
#include <utility>

namespace swell::report {
namespace {

Occupancy launchableOccupancy(const KernelMetadata& kernel, const Subtarget& target,
                              uint32_t dynamicLdsBytes) {
  uint64_t lds = uint64_t{kernel.resources.ldsBytes} + dynamicLdsBytes;
  if (lds > target.processor->ldsBytes)
    fail("with its dynamic LDS it needs {} bytes, but a work-group on {} can have {}", lds,
         target.processor->name, target.processor->ldsBytes);
  return runtime::occupancyOf(kernel, target, dynamicLdsBytes);
}

FunctionReport figuresOf(const Module& module, const EmittedFunction& function,
                         const ResourceUsage& usage, const DecisionLog& log,
                         uint32_t dynamicLdsBytes) {
  const FunctionInfo& info = function.info;
  FunctionReport result{.isKernel = info.isKernel(),
                        .target = function.target,
                        .registers = {usage.registers.sgprs, usage.registers.vgprs},
                        .agprs = usage.registers.agprs,
                        .spilled = {info.spilledSgprs, info.spilledVgprs},
                        .peakLive = {log.peaks.scalar.count, log.peaks.vector.count},
                        .registerLimits = log.registerLimits,
                        .scratchBytes = usage.stackBytes,
                        .hasDynamicStack = usage.hasDynamicStack,
                        .codeBytes =
                            static_cast<uint32_t>(function.code.size() * sizeof(uint32_t))};
  if (info.isKernel()) {
    KernelResources resources = kernelResources(function, usage);
    result.registers = {resources.totalSgprs, resources.totalVgprs};
    result.agprs = resources.registers.agprs;
    result.ldsBytes = info.ldsBytes;
    result.maxBlockSize = info.maxFlatWorkGroupSize;
    result.occupancy =
        launchableOccupancy(metadataOf(module, {function.global, &function, resources}),
                            function.target, dynamicLdsBytes);
  }
  return result;
}

/// A function and all that it may call, as positions in `functions`, which is in order of global.
std::vector<size_t> reachedFrom(const Module& module, std::span<const EmittedFunction> functions,
                                size_t first) {
  std::vector<size_t> reached = {first};
  std::vector<bool> isReached(functions.size());
  isReached[first] = true;
  auto reach = [&](size_t position) {
    if (!isReached[position])
      reached.push_back(position);
    isReached[position] = true;
  };
  bool reachedAll = false;
  for (size_t next = 0; next < reached.size(); ++next) {
    const FunctionInfo& info = functions[reached[next]].info;
    for (GlobalId callee : info.callees) {
      GlobalId id = resolveAlias(module, callee).global;
      auto found = std::ranges::lower_bound(functions, id, {}, &EmittedFunction::global);
      if (found != functions.end() && found->global == id)
        reach(found - functions.begin());
    }
    if (info.hasIndirectCall && !std::exchange(reachedAll, true))
      for (size_t position = 0; position < functions.size(); ++position)
        if (!functions[position].info.isEntry())
          reach(position);
  }
  return reached;
}

class Reporter final : public CompileObserver {
public:
  explicit Reporter(Report& report) : report_(report) {}

  void read(Module& module) override;
  void compiled(const Function& function) override;
  void written(const Module& module, std::span<const EmittedFunction> functions,
               std::span<const LinkInput> inputs, const LineTable& lines) override;

private:
  Report& report_;
  IndexedVector<GlobalId, DecisionLog> logs_;
  IndexedVector<GlobalId, Code> codes_;
};

void Reporter::read(Module& module) {
  logs_.resize(module.globals.size());
  codes_.resize(module.globals.size());
  for (GlobalId id : module.globals.ids())
    if (Function* function = module.globals[id].function.get())
      function->decisions = &logs_[id];
}

void Reporter::compiled(const Function& function) {
  codes_[function.global] = describeCode(function, logs_[function.global]);
}

void Reporter::written(const Module& module, std::span<const EmittedFunction> functions,
                       std::span<const LinkInput> inputs, const LineTable& lines) {
  report_.target = module.target;
  for (const LinkInput& input : inputs.subspan(1))
    report_.inputs.push_back(input.name);
  InputListing listing = listInputs(inputs, module);
  report_.ir = Lines(std::move(listing.text), std::move(listing.locations));
  report_.lineTable = lines;
  report_.sources.resize(lines.files.size());
  Places places(report_, inputs);
  std::vector<ResourceUsage> usage = propagateResources(module, functions);
  std::vector<bool> isUsed(functions.size());
  for (size_t i = 0; i < functions.size(); ++i) {
    const EmittedFunction& function = functions[i];
    const Global& global = module.globals[function.global];
    const DecisionLog& log = logs_[function.global];
    try {
      report_.functions.push_back(
          figuresOf(module, function, usage[i], log, report_.dynamicLdsBytes));
    } catch (const Error& error) {
      fail(global.location, "the kernel '{}' cannot run: {}", global.name, error.what());
    }
    FunctionReport& result = report_.functions.back();
    result.name = global.name;
    result.place = places.at(global.location);
    for (GlobalId callee : function.info.callees)
      result.callees.push_back(module.globals[callee].name);
    result.code = std::move(codes_[function.global]);
    for (MatrixLoop& loop : result.code.matrixLoops)
      loop.place = places.at(loop.location);

    Subject subject{module, places, function, log, result};
    remarkOnSpills(subject);
    remarkOnStack(subject);
    remarkOnDivergence(subject);
    if (result.isKernel) {
      std::vector<Participant> participants;
      for (size_t reached : reachedFrom(module, functions, i)) {
        participants.push_back({&functions[reached], &logs_[functions[reached].global]});
        isUsed[reached] = true;
      }
      remarkOnOccupancy(subject, participants, usage[i].callsExternal, report_.dynamicLdsBytes);
    }
    subject.sortRemarks();
  }
  if (std::ranges::any_of(report_.functions, &FunctionReport::isKernel))
    for (size_t i = 0; i < functions.size(); ++i)
      report_.functions[i].isUnused = !isUsed[i] && !functions[i].info.isEntry();
}

} // namespace

std::unique_ptr<CompileObserver> makeReporter(Report& report) {
  return std::make_unique<Reporter>(report);
}

} // namespace swell::report
