// What keeps more waves of a kernel off a SIMD, and how much of it must go for one more.
#include "mir/module.h"
#include "report/remarks.h"

#include <algorithm>

namespace swell::report {
namespace {

class OccupancyRemarks {
public:
  explicit OccupancyRemarks(Subject& subject)
      : subject_(subject), occupancy_(subject.result.occupancy), target_(subject.function.target) {}

  void onRegisters(RegisterFile file, std::span<const Participant> participants,
                   bool callsExternal) {
    bool isVector = file == RegisterFile::Vector;
    auto wavesFor = [&](uint32_t count) {
      return isVector ? target_.wavesForVgprs(count) : target_.wavesForSgprs(count);
    };
    uint32_t used = subject_.result.registers[file];
    uint32_t wanted = used;
    while (wanted > 0 && wavesFor(wanted) <= occupancy_.waves)
      --wanted;
    Remark remark = begin(isVector ? "occupancy-vgprs" : "occupancy-sgprs",
                          counted(used, registerNoun(file)), used, wanted, wavesFor(wanted));
    if (callsExternal) {
      remark.advice = "A callee that is not in the module may use every register. Link it in.";
      return finish(std::move(remark), isVector ? Limiter::Vgprs : Limiter::Sgprs);
    }

    const Participant& hungriest =
        *std::ranges::max_element(participants, {}, [&](Participant each) {
          return isVector ? each.function->registers.vgprs : each.function->registers.sgprs;
        });
    uint32_t live = hungriest.log->peaks[file].count;
    remark.figures.push_back({"live", live});
    pointAtPeak(subject_, remark, file, *hungriest.log);
    remark.message += fmt::format(". The peak is here, with {} live", live);
    if (&hungriest != participants.data())
      remark.message += fmt::format(", in the callee '{}'",
                                    subject_.module.globals[hungriest.function->global].name);
    if (live > wanted)
      remark.message += fmt::format(", of which {} must go", live - wanted);
    if (live > 0 && used > live)
      remark.notes.push_back(
          {fmt::format("{} for {}", counted(used - live, registerNoun(file)),
                       overheadOf(file, participants.size() > 1, live > wanted))});
    remark.advice =
        live > used ? "End the spills first."
        : isVector
            ? fmt::format("Keep fewer values live across the peak, or have the compiler try, "
                          "at the risk of spills: amdgpu_waves_per_eu({}).",
                          wavesFor(wanted))
            : "Pass fewer arguments, or nest divergent branches less deeply.";
    finish(std::move(remark), isVector ? Limiter::Vgprs : Limiter::Sgprs);
  }

  void onLds(uint32_t dynamicBytes) {
    constexpr size_t kMostVariables = 8;
    const FunctionReport& kernel = subject_.result;
    auto wavesFor = [&](uint32_t bytes) { return target_.wavesForLds(bytes, kernel.maxBlockSize); };
    uint32_t used = kernel.ldsBytes + dynamicBytes;
    uint32_t wanted = used;
    while (wavesFor(wanted) <= occupancy_.waves)
      --wanted;
    Remark remark = begin("occupancy-lds",
                          fmt::format("{} of LDS for {}", counted(used, "byte"),
                                      counted(kernel.maxBlockSize, "work-item")),
                          used, wanted, wavesFor(wanted));
    remark.advice = "Use smaller tiles or narrower types, let arrays that are not needed together "
                    "share space, or share them among a larger work-group.";
    const auto& globals = subject_.module.globals;
    std::vector<GlobalId> variables = subject_.log.ldsVariables;
    for (size_t shown = 0; shown < kMostVariables && !variables.empty(); ++shown) {
      auto largest =
          std::ranges::max_element(variables, {}, [&](GlobalId id) { return globals[id].size; });
      const Global& variable = globals[*largest];
      variables.erase(largest);
      remark.notes.push_back(
          {fmt::format("{} for '{}'", counted(variable.size, "byte"), variable.name),
           subject_.places.at(variable.location)});
      if (shown == 0)
        remark.place =
            subject_.places.bestOf({variable.location, globals[subject_.function.global].location});
    }
    if (!variables.empty())
      remark.notes.push_back({counted(variables.size(), "smaller variable")});
    if (dynamicBytes > 0)
      remark.notes.push_back({counted(dynamicBytes, "byte") + " of dynamic LDS"});
    finish(std::move(remark), Limiter::Lds);
  }

  void onAttribute() {
    finish({.kind = "occupancy-attribute",
            .message = fmt::format("\"amdgpu-waves-per-eu\" allows {} of {} waves on a SIMD",
                                   occupancy_.waves, occupancy_.mostWaves),
            .advice = "Raise or remove the attribute's maximum, unless fewer waves run faster."},
           Limiter::Attribute);
  }

private:
  Remark begin(std::string_view kind, std::string_view what, uint32_t used, uint32_t wanted,
               uint32_t nextWaves) const {
    return {.kind = kind,
            .message =
                fmt::format("{} allow {} of {} waves on a SIMD; {} fewer would allow {}", what,
                            occupancy_.waves, occupancy_.mostWaves, used - wanted, nextWaves),
            .figures = {{"used", used}, {"excess", used - wanted}, {"next_waves", nextWaves}}};
  }

  /// One more wave can at best hide its share of the kernel's time.
  void finish(Remark remark, Limiter limiter) {
    constexpr std::string_view kNames[] = {"VGPRs", "SGPRs", "LDS", "\"amdgpu-waves-per-eu\""};
    for (const Row& row : subject_.result.code.rows)
      remark.cost += timesRun(row.loopDepth);
    remark.cost /= occupancy_.waves + 1;
    for (size_t other = 0; other < std::size(kNames); ++other)
      if (other != static_cast<size_t>(limiter) && occupancy_.isLimitedBy(other))
        remark.notes.push_back({fmt::format("{} would still set the same limit", kNames[other])});
    subject_.add(std::move(remark));
  }

  std::string_view overheadOf(RegisterFile file, bool hasCalls, bool isFree) const {
    if (hasCalls)
      return "what callers keep, the calling convention and gaps";
    if (file == RegisterFile::Scalar)
      return "VCC, reserved registers and gaps";
    return subject_.result.agprs > 0 ? "AGPRs, and gaps between tuples"
           : isFree                  ? "room that costs no further wave"
                                     : "copies, and gaps between tuples";
  }

  Subject& subject_;
  const Occupancy& occupancy_;
  const Subtarget& target_;
};

} // namespace

void remarkOnOccupancy(Subject& subject, std::span<const Participant> participants,
                       bool callsExternal, uint32_t dynamicLdsBytes) {
  const Occupancy& occupancy = subject.result.occupancy;
  OccupancyRemarks remarks(subject);
  if (occupancy.isLimitedBy(Limiter::Vgprs))
    remarks.onRegisters(RegisterFile::Vector, participants, callsExternal);
  if (occupancy.isLimitedBy(Limiter::Sgprs))
    remarks.onRegisters(RegisterFile::Scalar, participants, callsExternal);
  if (occupancy.isLimitedBy(Limiter::Lds))
    remarks.onLds(dynamicLdsBytes);
  if (occupancy.isLimitedBy(Limiter::Attribute))
    remarks.onAttribute();
}

} // namespace swell::report
