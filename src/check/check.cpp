// Builds one graph for each wave size in the file, and runs every family of rules on it.
#include "check/check.h"

#include "asm/instruction_printer.h"
#include "check/rules.h"
#include "support/error.h"

#include <algorithm>
#include <cstring>
#include <unordered_set>

namespace swell::check {
namespace {

std::string textAt(const ReachableCode& code, uint64_t address) {
  const auto bytes = code.file().codeAt(address);
  std::string text;
  if (auto decoded = decode(bytes, code.target())) {
    if (decoded->second)
      printDual(text, decoded->first.view(), decoded->second->view(), code.target());
    else
      printInstruction(text, decoded->first.view(), code.target());
    return text;
  }
  uint32_t word = 0;
  if (bytes.size() < sizeof word)
    return "no code";
  std::memcpy(&word, bytes.data(), sizeof word);
  return fmt::format(".long {:#010x}", word);
}

void checkGraph(const ReachableCode& code, CheckReport& report) {
  Findings findings;
  for (const auto family : {checkWaits, checkLdsLoads, checkWaitStates, checkClauses,
                            checkSequences, checkSgprRewrites, checkOperands, checkErrata})
    family(code, findings);
  for (Finding& finding : findings) {
    finding.instruction = textAt(code, finding.address);
    if (finding.earlier)
      finding.earlierInstruction = textAt(code, *finding.earlier);
    report.findings.push_back(std::move(finding));
  }
  report.instructions += code.nodes().size();
  report.functions += code.routines().size();
}

unsigned usualWaveSize(const CodeFile& file, const CheckOptions& options) {
  if (options.waveSize == 32 && !file.target().has(Feature::Wave32))
    fail("{} has no wave32", file.target().processor->name);
  if (options.waveSize != 0)
    return options.waveSize;
  for (const CodeSymbol& function : file.functions())
    if (function.descriptor)
      return function.descriptor->waveSize;
  return file.target().waveSize();
}

} // namespace

std::string dependencyWait(const ImmediateField& field, const Subtarget& target) {
  return fmt::format("{} {}(0)", mnemonic(Opcode::S_WAITCNT_DEPCTR, target), field.name);
}

CheckReport checkCode(const CodeFile& file, const CheckOptions& options) {
  for (const std::string& name : options.functions)
    if (std::ranges::count(file.functions(), name, &CodeSymbol::name) == 0)
      fail("there is no function '{}'", name);
  CheckReport report;
  const unsigned usual = usualWaveSize(file, options);
  // A function has the wave size of its callers, so the unusual size goes first.
  std::unordered_set<uint64_t> covered;
  for (const unsigned waveSize : {usual == 32 ? 64U : 32U, usual}) {
    std::vector<uint64_t> entries;
    for (const CodeSymbol& function : file.functions()) {
      const bool isNamed =
          options.functions.empty() || std::ranges::count(options.functions, function.name) != 0;
      if (isNamed &&
          (function.descriptor ? function.descriptor->waveSize == waveSize
                               : waveSize == usual && !covered.contains(function.address)))
        entries.push_back(function.address);
    }
    Subtarget target = file.target();
    target.features.set(Feature::Wave64, waveSize == 64);
    const ReachableCode code(file, target, entries);
    for (const Routine& routine : code.routines())
      covered.insert(code[routine.entry].address);
    checkGraph(code, report);
  }
  std::ranges::sort(report.findings, {}, [](const Finding& finding) {
    return std::tie(finding.address, finding.problem, finding.earlier);
  });
  return report;
}

} // namespace swell::check
