// Divergent branches and loads, and waterfall loops, each with its chain of causes.
#include "report/remarks.h"

#include <algorithm>

namespace swell::report {
namespace {

struct UseWords {
  DivergentUse::Kind use;
  std::string_view kind;
  uint64_t cost;
  std::string_view message;
  std::string_view advice;
};

constexpr UseWords kUseWords[] = {
    {DivergentUse::Kind::WaterfallAccess, "waterfall", 128,
     "this access is in a waterfall loop, since its descriptor or scalar offset can differ between "
     "lanes; it runs once for each distinct value",
     "Choose the buffer, image or sampler by a uniform value, and put what varies in the offset. "
     "If the lanes do agree, say so with readfirstlane."},
    {DivergentUse::Kind::WaterfallCall, "waterfall", 128,
     "this call is in a waterfall loop, since its callee can differ between lanes; it runs once "
     "for each distinct callee",
     "Call directly, or choose the callee by a uniform value. If the lanes do agree, say so with "
     "readfirstlane."},
    {DivergentUse::Kind::LoopExit, "divergent-loop", 8,
     "lanes can leave this loop in different iterations, so the wave runs it for the slowest",
     "Give neighbouring work-items similar counts, or loop to a uniform bound."},
    {DivergentUse::Kind::Branch, "divergent-branch", 4,
     "lanes can disagree at this branch, and then the wave runs both sides",
     "Make neighbouring work-items agree, or test a uniform value. A bounds check needs no "
     "change."},
    {DivergentUse::Kind::Load, "divergent-load", 1,
     "this load's address can differ between lanes, so it is a vector load",
     "Have neighbouring lanes read neighbouring addresses. If all read one, say so with "
     "readfirstlane."},
};

std::string_view wordsFor(Divergence::Kind kind) {
  using enum Divergence::Kind;
  switch (kind) {
  case Computed:
    return "depends on this";
  case Loaded:
    return "depends on this load";
  case Branch:
    return "depends on which way each lane went here";
  case LoopExit:
    return "depends on when each lane left this loop";
  case WorkItemId:
    return "depends on the work-item ID";
  case Incoming:
    return "depends on an argument or a call's result, which comes in a VGPR";
  case PrivateLoad:
    return "depends on this load from scratch, of which each lane has its own";
  case FlatLoad:
    return "depends on this load through a flat pointer, which may lead to scratch";
  case Atomic:
    return "depends on this atomic, at which each lane has its own turn";
  case LaneOperation:
    return "depends on this, which gives each lane its own result";
  case Assumed:
    break;
  }
  return "depends on this, which the analysis takes to be divergent without proof";
}

/// A step that is only arithmetic is told once for each line.
std::vector<Note> chainOf(const Subject& subject, const Place& start, DivergenceId id) {
  constexpr size_t kEnds = 4;
  using enum Divergence::Kind;
  std::vector<Note> notes;
  Place last = start;
  bool lastIsComputed = false;
  for (; id; id = subject.log.divergences[id].cause) {
    const Divergence& step = subject.log.divergences[id];
    Place place = subject.places.at(step.location);
    // An input is copied at the function's start, so its first use says more.
    if (!step.cause && (!place || place.irLine == subject.result.place.irLine))
      place = last;
    bool isUnplaced = subject.places.hasSourceLines() ? place.source.line == 0 : !place;
    bool isSameLine = place.lineKey() == last.lineKey();
    if (step.kind == Computed && (isUnplaced || isSameLine))
      continue;
    if (isSameLine && lastIsComputed)
      notes.pop_back();
    notes.push_back({std::string(wordsFor(step.kind)), place});
    last = place;
    lastIsComputed = step.kind == Computed;
  }
  if (notes.size() > 2 * kEnds + 1) {
    notes[kEnds] = {"and so on, for " + counted(notes.size() - 2 * kEnds, "step")};
    notes.erase(notes.begin() + kEnds + 1, notes.end() - kEnds);
  }
  return notes;
}

std::optional<uint32_t> forkAt(const Code& code, SourceLocation location) {
  auto row = std::ranges::find_if(code.rows, [&](const Row& each) {
    return each.forks && each.locations[0].offset == location.offset;
  });
  return row == code.rows.end() ? std::nullopt : std::optional<uint32_t>(row - code.rows.begin());
}

} // namespace

void remarkOnDivergence(Subject& subject) {
  for (const UseWords& words : kUseWords) {
    std::vector<const DivergentUse*> uses;
    std::vector<SourceLocation> locations;
    for (const DivergentUse& use : subject.log.divergentUses) {
      if (use.kind == words.use) {
        uses.push_back(&use);
        locations.push_back(use.site.location);
      }
    }
    for (const LineGroup& group : groupByLine(subject.places, locations)) {
      const DivergentUse& first = *uses[group.members[0]];
      Remark remark{.kind = words.kind,
                    .place = group.place,
                    .message = std::string(words.message),
                    .advice = std::string(words.advice),
                    .figures = {{"count", group.members.size()}},
                    .notes = chainOf(subject, group.place, first.cause),
                    .row = forkAt(subject.result.code, first.site.location)};
      for (uint32_t member : group.members) {
        remark.cost += words.cost * timesRun(uses[member]->site.loopDepth);
        remark.loopDepth = std::max(remark.loopDepth, uses[member]->site.loopDepth);
      }
      if (group.members.size() > 1)
        remark.message += fmt::format(" ({} on this line)", group.members.size());
      subject.add(std::move(remark));
    }
  }
}

} // namespace swell::report
