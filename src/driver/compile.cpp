#include "driver/compile.h"

#include "analysis/call_graph.h"
#include "driver/task_graph.h"
#include "elf/metadata_writer.h"
#include "mir/printer.h"
#include "regalloc/vector_budget.h"

#include <algorithm>
#include <chrono>

namespace swell {
namespace {

/// Prints and times passes, as the options ask.
class Tracer {
public:
  Tracer(const CompileOptions& options, std::string& log)
      : options_(options), log_(log), passes_(passNames()) {
    passes_.insert(passes_.begin(), kTranslator);
    for (const auto* list : {&options.printBefore, &options.printAfter})
      for (const std::string& name : *list)
        if (name != "all" && std::ranges::find(passes_, name) == passes_.end())
          fail("there is no pass named '{}'", name);
  }

  bool isWanted() const {
    return options_.timePasses || !options_.printBefore.empty() || !options_.printAfter.empty();
  }

  void finished(std::string_view step) {
    auto entry = std::ranges::find(times_, step, &Time::step);
    if (entry == times_.end())
      entry = times_.insert(entry, {step, {}});
    entry->spent += Clock::now() - std::exchange(start_, Clock::now());
  }

  void after(std::string_view pass, const Function& function) {
    finished(pass);
    print(options_.printAfter, "After", pass, function);
    if (auto next = std::ranges::find(passes_, pass) + 1; next != passes_.end())
      print(options_.printBefore, "Before", *next, function);
    start_ = Clock::now();
  }

  void report() const {
    if (!options_.timePasses)
      return;
    std::chrono::duration<double, std::milli> total{};
    for (const Time& time : times_)
      total += time.spent;
    for (const Time& time : times_)
      log_ += fmt::format("{:9.3f} ms {:5.1f}%  {}\n", time.spent.count(), 100 * time.spent / total,
                          time.step);
    log_ += fmt::format("{:9.3f} ms 100.0%  total\n", total.count());
  }

private:
  using Clock = std::chrono::steady_clock;
  struct Time {
    std::string_view step;
    std::chrono::duration<double, std::milli> spent;
  };

  void print(std::span<const std::string> wanted, std::string_view when, std::string_view pass,
             const Function& function) {
    if (std::ranges::any_of(wanted,
                            [&](const std::string& name) { return name == pass || name == "all"; }))
      log_ += fmt::format("# *** IR Dump {} {} ***\n{}", when, pass, toString(function));
  }

  const CompileOptions& options_;
  std::string& log_;
  std::vector<std::string_view> passes_;
  std::vector<Time> times_;
  Clock::time_point start_ = Clock::now();
};

/// A caller's allocation uses what is known of its callees' registers.
std::vector<GlobalId> calleesFirst(const Module& module) {
  return postOrder(module, [&](GlobalId id) -> const std::vector<GlobalId>& {
    return module.globals[id].function->info.callees;
  });
}

/// All that functions share is what a call overwrites, which a caller knows only if the callee
/// comes before it. Passes can make a call direct, so any mention of a function counts.
TaskGraph dependencies(const Module& module, std::span<const GlobalId> order) {
  IndexedVector<GlobalId, uint32_t> positions(module.globals.size());
  for (uint32_t position = 0; position < order.size(); ++position)
    positions[order[position]] = position;
  TaskGraph graph(order.size());
  for (GlobalId id : order)
    for (const Symbol& symbol : module.globals[id].function->symbols)
      if (symbol.global && module.globals[symbol.global].function)
        graph.keepOrder(positions[id], positions[symbol.global]);
  return graph;
}

void allowContraction(Function& function) {
  for (const Block& block : function.blocks) {
    for (InstId id : block.insts) {
      Inst& inst = function[id];
      if (inst.opcode == Opcode::G_FMUL || inst.opcode == Opcode::G_FADD ||
          inst.opcode == Opcode::G_FSUB)
        inst.flags.set(InstFlag::AllowContract);
    }
  }
}

/// The module has been written, so nothing here can fail.
CompileDetails detailsOf(const Module& module, std::span<const EmittedFunction> functions,
                         const CompileOptions& options) {
  CompileDetails details{module.target};
  if (options.keepsAssembly && options.output != OutputKind::Assembly)
    details.assembly = writeModule(module, functions, OutputKind::Assembly);
  if (module.target.os != Os::Hsa)
    return details;
  for (const EmittedKernel& kernel : findKernels(module, functions))
    details.kernels.push_back(metadataOf(module, kernel));
  return details;
}

std::string compileInputs(std::span<const LinkInput> inputs, const CompileOptions& options,
                          std::string& log, CompileDetails* details) {
  bool isMir = options.isMir && !isBitcode(inputs[0].contents);
  if (isMir && inputs.size() > 1)
    fail("MIR cannot be linked with other inputs");
  Tracer tracer(options, log);
  PassObserver observer;
  if (tracer.isWanted() || options.afterPass)
    observer = [&](std::string_view pass, const Function& function) {
      tracer.after(pass, function);
      if (options.afterPass)
        options.afterPass(pass, function);
    };
  Pipeline pipeline(options.passes);
  bool printsMir = options.passes.stops();
  if (!isMir && options.passes.starts())
    fail("-run-pass, -start-before and -start-after need MIR: a .mir file, or -x mir");
  LineTable lines;
  ReadOptions read = options.read;
  read.lines = &lines;
  auto announce = [&](Module& module) {
    module.isWholeProgram =
        !printsMir && options.output == OutputKind::Loadable && module.assembly.empty();
    if (options.reporter)
      options.reporter->read(module);
  };
  MirFile file = isMir ? readMirFile(inputs[0].contents, options.read)
                       : translateToMir(inputs, read, printsMir, announce);
  if (isMir)
    announce(*file.module);
  if (file.obstacle && !printsMir)
    throw Error(*file.obstacle);

  file.module->calleeAgprs = countCalleeAgprs(*file.module);
  std::vector<GlobalId> order = calleesFirst(*file.module);
  std::vector<EmittedFunction> emitted(order.size());
  OutputKind emittedKind = options.keepsAssembly ? OutputKind::Assembly : options.output;
  auto compileFunction = [&](uint32_t position) {
    Global& global = file.module->globals[order[position]];
    FunctionDocument& document = file.documents[order[position]];
    if (!isMir)
      document.lastPass = kTranslator;
    try {
      if (options.contractsAll)
        allowContraction(*global.function);
      if (observer && !isMir)
        observer(kTranslator, *global.function);
      else if (options.afterPass)
        options.afterPass(kTranslator, *global.function);
      std::vector<Register> overwritten = pipeline.run(*global.function, document, observer);
      // A definition that another object may replace keeps only the convention's promises.
      if (!overwritten.empty() && global.function->optimizing() && !global.isPreemptible() &&
          global.linkage != Linkage::Weak)
        global.overwrittenRegisters = std::move(overwritten);
      if (printsMir)
        return;
      emitted[position] = emitFunction(*global.function, emittedKind, &lines);
      if (options.reporter)
        options.reporter->compiled(*global.function);
    } catch (const Error& error) {
      throw Error(error.what(), error.location() ? error.location() : global.location);
    }
    if (!options.afterPass)
      global.function.reset();
    if (observer)
      tracer.finished("emit");
  };
  if (options.jobs == 1 || observer) {
    for (uint32_t position = 0; position < order.size(); ++position)
      compileFunction(position);
  } else {
    dependencies(*file.module, order).run(options.jobs, compileFunction);
  }
  std::ranges::sort(emitted, {}, &EmittedFunction::global);
  std::string output = printsMir ? printMirFile(file, options.simplifyMir)
                                 : writeModule(*file.module, emitted, options.output);
  if (details && !printsMir)
    *details = detailsOf(*file.module, emitted, options);
  if (options.reporter && !printsMir)
    options.reporter->written(*file.module, emitted, inputs, lines);
  tracer.finished("write");
  tracer.report();
  return output;
}

} // namespace

std::string compile(std::string_view text, const CompileOptions& options, std::string& log,
                    CompileDetails* details) {
  std::vector<LinkInput> inputs = options.linked;
  inputs.insert(inputs.begin(), {options.name, text});
  try {
    return compileInputs(inputs, options, log, details);
  } catch (const LinkError&) {
    throw;
  } catch (const Error& error) {
    throw traceError(inputs, error);
  }
}

} // namespace swell
