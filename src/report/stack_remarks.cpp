// Why an array stays in scratch memory, and what makes a stack's size unknown.
#include "mir/module.h"
#include "report/remarks.h"

#include <algorithm>

namespace swell::report {
namespace {

struct Explanation {
  std::string cause;
  std::string advice;
};

Explanation explain(const StackVerdict& verdict, bool isOptimized) {
  using enum StackVerdict::Reason;
  constexpr std::string_view kConstantIndex =
      "Unroll until each index is a constant, or move the array to LDS";
  switch (verdict.reason) {
  case NotTried:
    break;
  case Escapes:
    return {"its address is used here for more than a plain load or store",
            "Do not pass, store, compare or choose between its addresses, nor make it volatile. "
            "Inline the function that takes it."};
  case Irregular:
    return {"this access is out of its bounds, or is not of whole bytes",
            "Check the index and the type."};
  case TooManyCells:
    return {fmt::format("the function would have {} variables, and may have {}", verdict.amount,
                        verdict.limit),
            "Make it smaller."};
  case TooLargeToIndex:
    return {fmt::format("it has a variable index here, and its {} parts are more than the {} that "
                        "can be indexed in registers",
                        verdict.amount, verdict.limit),
            fmt::format("{}, or cut it to {} parts.", kConstantIndex, verdict.limit)};
  case IndexedTooOften:
    return {fmt::format("it has a variable index here and in {}, and one of its size may have {} "
                        "in all",
                        counted(verdict.amount - 1, "other access"), verdict.limit),
            fmt::format("{}, or make it smaller.", kConstantIndex)};
  case NoRegistersToIndex:
    return {fmt::format("it has a variable index here and needs {}, but such arrays have only {} "
                        "left",
                        counted(verdict.amount, "VGPR"), verdict.limit),
            fmt::format("{}, or give a smaller work-group size.", kConstantIndex)};
  }
  if (isOptimized)
    return {"its accesses became simple too late", "Run clang's optimiser first."};
  return {"nothing is promoted without optimisation", "Compile without -O0."};
}

} // namespace

void remarkOnStack(Subject& subject) {
  for (const StackObject& object : subject.log.stackObjects) {
    Explanation explanation = explain(object.verdict, subject.module.optimizationLevel > 0);
    Remark remark{.kind = "scratch-array",
                  .message = fmt::format("an object of {} stays in scratch: {}",
                                         counted(object.bytes, "byte"), explanation.cause),
                  .advice = std::move(explanation.advice),
                  .figures = {{"bytes", object.bytes}, {"accesses", object.accesses.size()}}};
    remark.cost = kScratchAccessCost;
    for (Site access : object.accesses) {
      remark.cost += kScratchAccessCost * timesRun(access.loopDepth);
      remark.loopDepth = std::max(remark.loopDepth, access.loopDepth);
    }
    SourceLocation access =
        object.accesses.empty() ? SourceLocation() : object.accesses[0].location;
    remark.place = object.verdict.culprit ? subject.places.at(object.verdict.culprit)
                                          : subject.places.bestOf({object.location, access});
    if (Place place = subject.places.at(object.location);
        place && place.irLine != remark.place.irLine)
      remark.notes.push_back({"the object is this", place});
    subject.add(std::move(remark));
  }
  for (Site site : subject.log.dynamicAllocas)
    subject.add({.kind = "dynamic-alloca",
                 .cost = kScratchAccessCost * timesRun(site.loopDepth),
                 .place = subject.places.at(site.location),
                 .loopDepth = site.loopDepth,
                 .message = "this allocation is made at run time, so it is in scratch and the "
                            "stack's size is unknown",
                 .advice = "Give it a constant size, in the function's first block."});
}

} // namespace swell::report
