// Why a function spills, and what each spill costs.
#include "report/remarks.h"

#include <algorithm>

namespace swell::report {
namespace {

using Home = SpillMove::Home;

uint64_t costOf(const SpillMove& move) {
  return timesRun(move.site.loopDepth) * (move.home == Home::Scratch ? kScratchAccessCost : 1);
}

/// What sets the function's limit, and how to lift it.
std::string limitAdvice(const Subject& subject, RegisterFile file, uint32_t excess) {
  constexpr unsigned kUsualBlock = 256;
  const FunctionInfo& info = subject.function.info;
  const Subtarget& target = subject.function.target;
  uint32_t limit = subject.log.registerLimits[file];
  std::string shed = fmt::format("Keep {} fewer live, by unrolling less, using smaller tiles or "
                                 "loading values where they are used.",
                                 excess);
  if (file == RegisterFile::Scalar)
    return fmt::format("Keep {} fewer live. Arguments, uniform values and the masks of nested "
                       "divergent branches all take SGPRs.{}",
                       excess, info.maxSgprs != 0 ? " \"amdgpu-num-sgpr\" lowers the limit." : "");
  unsigned forBlock = target.wavesForWorkGroup(info.maxFlatWorkGroupSize);
  unsigned byBlock = target.vgprsForWaves(forBlock);
  unsigned byWaves = target.vgprsForWaves(
      std::clamp<unsigned>(info.minWaves, forBlock, target.processor->maxWaves));
  if (limit < byWaves)
    return fmt::format("\"amdgpu-num-vgpr\" sets the limit; without it there would be {}. {}",
                       byWaves, shed);
  if (byWaves < byBlock)
    return fmt::format("\"amdgpu-waves-per-eu\" sets the limit, by asking for {}; without it there "
                       "would be {}. {}",
                       counted(info.minWaves, "wave"), byBlock, shed);
  if (unsigned forUsual = target.vgprsForWaves(target.wavesForWorkGroup(kUsualBlock));
      forUsual > limit)
    return fmt::format("Work-groups of up to {} set the limit; at {} there would be {}. Give the "
                       "size with {}. {}",
                       info.maxFlatWorkGroupSize, kUsualBlock, forUsual,
                       info.isKernel() ? "reqd_work_group_size or __launch_bounds__"
                                       : "\"amdgpu-flat-work-group-size\"",
                       shed);
  return "No instruction can name more. " + shed;
}

void remarkOnPressure(Subject& subject, RegisterFile file, std::span<const SpillMove> moves) {
  uint32_t live = subject.log.peaks[file].count;
  uint32_t limit = subject.log.registerLimits[file];
  uint32_t spilled = subject.result.spilled[file];
  Remark remark{.kind = file == RegisterFile::Vector ? "vgpr-pressure" : "sgpr-pressure",
                .figures = {{"live", live}, {"limit", limit}, {"spilled", spilled}}};
  for (const SpillMove& move : moves)
    remark.cost += costOf(move);
  pointAtPeak(subject, remark, file, subject.log);
  std::string_view noun = registerNoun(file);
  if (live > limit) {
    remark.message = fmt::format("{} {}s are live here and the limit is {}, which spills {}", live,
                                 noun, limit, spilled);
    remark.advice = limitAdvice(subject, file, live - limit);
  } else if (subject.function.info.hasCalls()) {
    remark.message = fmt::format("{} {}s are live here, and calls leave too few of the {} alone, "
                                 "which spills {}",
                                 live, noun, limit, spilled);
    remark.advice =
        "Inline the callees, or make the calls before computing what must outlive them.";
  } else {
    remark.message = fmt::format("{} {}s are live here, and lining up operands needs more than the "
                                 "limit of {}, which spills {}",
                                 live, noun, limit, spilled);
    remark.advice = limitAdvice(subject, file, spilled);
  }
  subject.add(std::move(remark));
}

std::string_view homeName(Flags<Home> homes) {
  if (homes.has(Home::Lane))
    return "the lanes of a VGPR";
  return !homes.has(Home::Agpr)     ? "scratch"
         : homes.has(Home::Scratch) ? "AGPRs and scratch"
                                    : "AGPRs";
}

void noteReloads(const Subject& subject, Remark& remark, std::vector<Site> reloads) {
  constexpr size_t kMostLines = 4;
  std::ranges::sort(reloads, {}, [](Site site) {
    return std::pair(UINT32_MAX - site.loopDepth, site.location.offset);
  });
  std::vector<SourceLocation> locations;
  for (Site site : reloads)
    locations.push_back(site.location);
  std::vector<LineGroup> groups = groupByLine(subject.places, locations);
  for (const LineGroup& group : std::span(groups).first(std::min(groups.size(), kMostLines)))
    remark.notes.push_back(
        {fmt::format("{}{} at loop depth {}", counted(group.members.size(), "reload"),
                     group.place ? " here," : "", reloads[group.members[0]].loopDepth),
         group.place});
  if (groups.size() > kMostLines)
    remark.notes.push_back({"reloads on " + counted(groups.size() - kMostLines, "other line")});
}

/// The moves are those of the values that one line computes.
void remarkOnLine(Subject& subject, RegisterFile file, std::span<const SpillMove> moves,
                  const LineGroup& group) {
  Remark remark{.kind = "spill", .place = group.place};
  std::vector<Unit> units;
  std::vector<Site> reloads;
  Flags<Home> homes;
  for (uint32_t member : group.members) {
    const SpillMove& move = moves[member];
    units.push_back(move.unit);
    homes.set(move.home);
    if (!move.isSave)
      reloads.push_back(move.site);
    remark.cost += costOf(move);
    remark.loopDepth = std::max(remark.loopDepth, move.site.loopDepth);
  }
  std::ranges::sort(units);
  size_t count = std::ranges::unique(units).begin() - units.begin();
  size_t saves = group.members.size() - reloads.size();
  remark.figures = {{file == RegisterFile::Vector ? "vgprs" : "sgprs", count},
                    {"saves", saves},
                    {"reloads", reloads.size()}};
  remark.message =
      fmt::format("{} computed here {} spilled to {}, with {} and {}",
                  counted(count, registerNoun(file)), count == 1 ? "is" : "are", homeName(homes),
                  counted(saves, "save"), counted(reloads.size(), "reload"));
  remark.advice = remark.loopDepth > 0 ? "Split the loop, or compute this again where it is used."
                                       : "Compute or load this nearer to where it is used.";
  noteReloads(subject, remark, std::move(reloads));
  subject.add(std::move(remark));
}

} // namespace

void remarkOnSpills(Subject& subject) {
  for (RegisterFile file : kRegisterFiles) {
    std::vector<SpillMove> moves;
    std::vector<SourceLocation> origins;
    for (const SpillMove& move : subject.log.spillMoves) {
      if ((move.home == Home::Lane) == (file == RegisterFile::Scalar)) {
        moves.push_back(move);
        origins.push_back(subject.log.origins[move.unit]);
      }
    }
    if (moves.empty())
      continue;
    remarkOnPressure(subject, file, moves);
    for (const LineGroup& group : groupByLine(subject.places, origins))
      remarkOnLine(subject, file, moves, group);
  }
}

} // namespace swell::report
