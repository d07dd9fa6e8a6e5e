// Puts a function's log into words. A remark's cost is a rough count of the instruction slots that
// its cause wastes, with each loop taken to run eight times.
#pragma once

#include "analysis/decisions.h"
#include "elf/emit.h"
#include "report/places.h"
#include "support/words.h"

namespace swell::report {

/// The function that remarks are being made on.
struct Subject {
  const Module& module;
  const Places& places;
  const EmittedFunction& function;
  const DecisionLog& log;
  FunctionReport& result;

  /// A remark that has no place takes the function's.
  Remark& add(Remark remark);
  void sortRemarks();
};

/// A kernel, or a function that it may call.
struct Participant {
  const EmittedFunction* function;
  const DecisionLog* log;
};

void remarkOnSpills(Subject& subject);
void remarkOnStack(Subject& subject);
void remarkOnDivergence(Subject& subject);
/// The kernel is the first participant.
void remarkOnOccupancy(Subject& subject, std::span<const Participant> participants,
                       bool callsExternal, uint32_t dynamicLdsBytes);

/// The slots that one access to scratch memory is taken to cost.
constexpr uint64_t kScratchAccessCost = 16;
uint64_t timesRun(uint32_t loopDepth);

std::string_view registerNoun(RegisterFile file);

/// Things that share a line.
struct LineGroup {
  Place place;
  std::vector<uint32_t> members; ///< Their positions in the list that was given.
};
/// The groups are in order of their first members.
std::vector<LineGroup> groupByLine(const Places& places, std::span<const SourceLocation> locations);

/// Puts a remark at a peak, and adds notes on where the values that are live there came from.
void pointAtPeak(Subject& subject, Remark& remark, RegisterFile file, const DecisionLog& log);

} // namespace swell::report
