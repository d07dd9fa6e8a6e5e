// What each name in -mattr or "target-features" does. A name is honoured, or is safe to ignore, or
// is refused. The names are those of LLVM 14 to 23 and of Triton 3.9's LLVM.
#include "support/error.h"
#include "target/processor.h"

#include <algorithm>
#include <array>

namespace swell {
namespace {

using enum Feature;
using enum InstructionSet;

/// A name that restates what the processor has, or lacks, is always accepted.
enum class Kind : uint8_t {
  Mode,     ///< Honoured, on or off.
  Optional, ///< Off is honoured. On can only undo that.
  Ability,  ///< On permits what swell need not use, so it is ignored. Off is refused.
  Erratum,  ///< Off is ignored, since the remedy does no harm. On is refused.
  Property, ///< It changes the encoding or the ABI, so it is refused either way.
  Tuning,   ///< It changes no result, so it is ignored either way.
};

constexpr Features kModes = {Wave64,
                             CuMode,
                             Xnack,
                             SramEcc,
                             UnalignedAccessMode,
                             PreciseMemory,
                             TgSplit,
                             FastFmaF32,
                             VopdSrcParityHazard};
constexpr Features kOptional = {PackedF32,
                                Vopd,
                                Dpp,
                                Sdwa,
                                MadMacF32,
                                MadMix,
                                FmaMix,
                                DeepLearning,
                                Dot1,
                                Dot2,
                                Dot3,
                                Dot4,
                                Dot5,
                                Dot6,
                                Dot7,
                                Dot8,
                                Dot9,
                                Dot10,
                                Dot11,
                                Dot12,
                                Dot13,
                                ScalarFloat,
                                Fp8Matrix,
                                Fp8Conversion,
                                Xf32,
                                MoveRelative,
                                VgprIndexMode,
                                Images,
                                UnalignedBufferAccess,
                                UnalignedLdsAccess,
                                UnalignedScratchAccess,
                                HardClauses,
                                AtomicFaddNoReturn,
                                AtomicFaddReturn,
                                KernargPreload,
                                BackOffBarrier};
constexpr Features kAbilities = {Insts16Bit,
                                 PackedMath,
                                 Vop3Literal,
                                 InverseTwoPiConstant,
                                 SdwaScalar,
                                 AddNoCarry,
                                 IntegerClamp,
                                 Matrix,
                                 Gfx90aInsts,
                                 Gfx940Insts,
                                 Gfx950Insts,
                                 Gfx10_3Insts,
                                 NonSequentialAddresses,
                                 FlatAddressSpace,
                                 GlobalInsts,
                                 ApertureRegisters};

constexpr Kind kindOf(Feature feature) {
  return kModes.has(feature)       ? Kind::Mode
         : kOptional.has(feature)  ? Kind::Optional
         : kAbilities.has(feature) ? Kind::Ability
         // Where scratch instructions are built in, LLVM uses them whatever this says.
         : feature >= kFirstErratum || feature == FlatScratch ? Kind::Erratum
                                                              : Kind::Property;
}

using Sets = Flags<InstructionSet>;

constexpr Sets span(InstructionSet first, InstructionSet last) {
  return Sets::fromBits((2u << static_cast<unsigned>(last)) - (1u << static_cast<unsigned>(first)));
}
constexpr Sets from(InstructionSet first) {
  return Sets::fromBits(~0u << static_cast<unsigned>(first));
}
constexpr Sets kNone;
constexpr Sets kAll = from(Gfx6);
constexpr Sets kGfx940Family = span(Gfx94Generic, Gfx950);

/// LLVM's features that have no `Feature`, and the processors that have them.
struct Group {
  Kind kind;
  Sets sets;
  std::string_view names;
};

// clang-format off
constexpr Group kGroups[] = {
    {Kind::Mode, kNone, "wavefrontsize32"},

    // Choices among LLVM's passes and instructions, and leave to do what swell does not do.
    {Kind::Tuning, kNone,
     "DumpCode assembler-permissive-wavesize block-vgpr-csr coexec-friendly-isel dumpcode enable-ds128 "
     "flat-for-global fmaf load-store-opt max-private-element-size-16 max-private-element-size-4 "
     "max-private-element-size-8 promote-alloca real-true16 relaxed-buffer-oob-mode si-scheduler "
     "unsafe-ds-offset-folding use-add-pc64-inst"},
    // It is for images with TFE, which are refused.
    {Kind::Tuning, kNone, "enable-prt-strict-null"},
    // Speeds, sizes and the modes that a processor offers, which swell takes from its own table.
    {Kind::Tuning, kNone,
     "1536-physical-vgprs allocate1_5xvgprs datacachelinesize128 fast-denormal-f32 full-rate-64-ops "
     "half-addressable-physical-local-memory half-rate-64-ops instcachelinesize128 instcachelinesize64 "
     "ldsbankcount16 ldsbankcount32 ldsbankcount64 max-hard-clause-length-32 max-hard-clause-length-63 "
     "max-waves-per-eu-10 max-waves-per-eu-16 max-waves-per-eu-20 max-waves-per-eu-8 nsa-max-size-13 "
     "nsa-max-size-5 slow-max-min-mul-i64-insts sramecc-support supports-wave32 supports-wave64 "
     "supports-wgp tgsplit-support xnack-on-off-modes xnack-support"},

    {Kind::Ability, kAll,
     "cube-insts cvt-pknorm-vop2-insts formatted-mubuf-insts fp64 lerp-inst mqsad-pk-insts msad-insts "
     "mtbuf-insts sad-insts trap-handler"},
    {Kind::Ability, span(Gfx6, Gfx7) | span(Gfx90a, Gfx1030), "atomic-fmin-fmax-global-f64"},
    {Kind::Ability, span(Gfx6, Gfx7) | from(Gfx1010), "atomic-fmin-fmax-global-f32"},
    {Kind::Ability, span(Gfx6, Gfx810) | from(Gfx1010), "mimg-r128"},
    {Kind::Ability, span(Gfx6, Gfx908) | span(Gfx1010, Gfx1013), "ds-src2-insts"},
    {Kind::Ability, span(Gfx6, Gfx908) | span(Gfx1010, Gfx1150), "gds"},
    {Kind::Ability, span(Gfx6, Gfx908) | from(Gfx1010), "extended-image-insts"},
    {Kind::Ability, span(Gfx6, Gfx1030), "s-memtime-inst"},
    {Kind::Ability, span(Gfx6, Gfx1150), "gws vmem-write-vgpr-in-order"},
    {Kind::Ability, Sets(Gfx7) | span(Gfx90a, Gfx1030), "atomic-fmin-fmax-flat-f64"},
    {Kind::Ability, Sets(Gfx7) | from(Gfx1010), "atomic-fmin-fmax-flat-f32"},
    {Kind::Ability, span(Gfx7, Gfx950), "gfx7-gfx8-gfx9-insts"},
    {Kind::Ability, from(Gfx7), "ci-insts mqsad-insts qsad-insts"},
    {Kind::Ability, span(Gfx8, Gfx810), "sdwa-mav sdwa-out-mods-vopc"},
    {Kind::Ability, span(Gfx8, Gfx950), "dpp-row-bcast dpp-wavefront-shifts"},
    {Kind::Ability, span(Gfx8, Gfx1013), "scalar-stores"},
    {Kind::Ability, span(Gfx8, Gfx1030), "s-memrealtime"},
    {Kind::Ability, from(Gfx8), "gfx8-insts"},
    {Kind::Ability, span(Gfx9Generic, Gfx950), "r128-a16"},
    {Kind::Ability, span(Gfx9Generic, Gfx1013), "scalar-atomics scalar-flat-scratch-insts"},
    {Kind::Ability, span(Gfx9Generic, Gfx1030), "sdwa-omod sdwa-sdst vmem-to-lds-load-insts"},
    {Kind::Ability, from(Gfx9Generic),
     "a16 cvt-norm-insts cvt-pknorm-vop3-insts flat-inst-offsets flat-scratch-insts gfx9-insts"},
    {Kind::Ability, Gfx908, "atomic-buffer-global-pk-add-f16-no-rtn-insts"},
    {Kind::Ability, from(Gfx908), "pk-fmac-f16-inst"},
    {Kind::Ability, span(Gfx90a, Gfx950), "dpp-64bit flat-buffer-global-fadd-f64-inst fmacf64-inst"},
    {Kind::Ability, span(Gfx90a, Gfx950) | Gfx1200, "atomic-buffer-global-pk-add-f16-insts"},
    {Kind::Ability, kGfx940Family, "lshl-add-u64-inst v-mov-b64-inst"},
    {Kind::Ability, kGfx940Family | from(Gfx1100),
     "flat-atomic-fadd-f32-inst memory-atomic-fadd-f32-denormal-support"},
    {Kind::Ability, kGfx940Family | Gfx1200,
     "agent-scope-fine-grained-remote-memory-atomics atomic-ds-pk-add-16-insts "
     "atomic-flat-pk-add-16-insts atomic-global-pk-add-bf16-inst"},
    {Kind::Ability, Gfx950,
     "ashr-pk-insts bf16-cvt-insts bf8-cvt-scale-insts bitop3-insts cvt-pk-f16-f32-inst "
     "f16bf16-to-fp6bf6-cvt-scale-insts f32-to-f16bf16-cvt-sr-insts fp4-cvt-scale-insts "
     "fp6bf6-cvt-scale-insts fp8-cvt-scale-insts minimum3-maximum3-pkf16 permlane16-swap "
     "permlane32-swap prng-inst"},
    {Kind::Ability, {Gfx950, Gfx1200}, "atomic-buffer-pk-add-bf16-inst minimum3-maximum3-f32"},
    {Kind::Ability, span(Gfx1010, Gfx1013), "get-wave-id-inst"},
    {Kind::Ability, from(Gfx1010), "dpp8 g16 gfx10-insts no-data-dep-hazard permlane16-insts"},
    {Kind::Ability, from(Gfx1013), "gfx10_a-encoding"},
    {Kind::Ability, span(Gfx1030, Gfx1150), "shader-cycles-register"},
    {Kind::Ability, from(Gfx1030), "gfx10_b-encoding"},
    {Kind::Ability, span(Gfx1100, Gfx1150), "wmma-256b-insts"},
    {Kind::Ability, from(Gfx1100), "gfx11-insts partial-nsa-encoding true16"},
    {Kind::Ability, from(Gfx1150), "dpp-src1-sgpr"},
    {Kind::Ability, Gfx1200,
     "bvh-dual-bvh-8-insts gfx12-insts ieee-minimum-maximum-insts minimum3-maximum3-f16 "
     "pseudo-scalar-trans salu-minimum-maximum-insts scalar-dwordx3-loads "
     "shader-cycles-hi-lo-registers smem-prefetch-insts swmmac-gfx1200-insts wmma-128b-insts"},
    // LLVM 20 had it for gfx940, and Zig names every feature that it turns off.
    {Kind::Ability, kNone, "force-store-sc0-sc1"},
    {Kind::Ability, kNone,
     "64-bit-literals add-min-max-insts add-sub-u64-insts atomic-csub-no-rtn-insts "
     "auto-waitcnt-before-barrier bf16-pk-insts bf16-trans-insts clusters "
     "emulated-system-scope-atomics flat-gvs-mode fma-mix-bf16-insts fp8e5m3-insts gfx11-7-insts "
     "gfx1250-insts gfx1251-gemm-insts gfx13-insts lds-barrier-arrive-atomic mad-nc-64-32-insts "
     "mad-u32-inst mcast-load-insts min-max-i64-insts min3-max3-pkf16 packed-fp64-ops packed-u64-ops "
     "pk-add-min-max-insts s-barrier-leave-imm s-wakeup-barrier-inst s-wakeup-imm safe-cu-prefetch "
     "safe-smem-prefetch setprio-inc-wg-inst swmmac-gfx1250-insts tanh-insts tensor-cvt-lut-insts "
     "transpose-load-f4f6-insts v-mul-u64-inst vmem-pref-insts"},
    // These are older than LLVM 22 or newer than 23. Any processor is taken to have them, so that
    // none can be turned off.
    {Kind::Ability, kAll,
     "agpr-alloc async-load-to-lds-insts async-store-from-lds-insts atomic-fadd-insts "
     "bvh-ray-tracing-insts cvt-fp8-byte-sel cvt-fp8-sdwa-src-sel cvt-sr-pk-bf16-f32-inst "
     "f16-fp8-conversion-insts f32-to-fp6bf6-cvt-scale-insts fma-legacy32-insts "
     "fp8-f16-conversion-insts get-doorbell-id lds-atomic-add-f64 msaa-load-insts "
     "ocp-fp8-conversion-insts pops-exiting-wave-id wmma-n16-insts"},

    {Kind::Erratum, span(Gfx6, Gfx810), "trig-reduced-range"},
    {Kind::Erratum, Gfx908, "mfma-inline-literal-bug"},
    {Kind::Erratum, span(Gfx90a, Gfx950), "vgpr-align2"},
    {Kind::Erratum, span(Gfx1010, Gfx1013),
     "flat-segment-offset-bug inst-fwd-prefetch-bug lds-branch-vmem-war-hazard "
     "negative-unaligned-scratch-offset-bug nsa-clause-bug nsa-to-vmem-bug offset-3f-bug "
     "smem-to-vector-write-hazard vcmpx-exec-war-hazard vmem-to-scalar-write-hazard"},
    {Kind::Erratum, from(Gfx1010), "vcmpx-permlane-hazard"},
    {Kind::Erratum, Gfx1100, "msaa-load-dst-sel-bug"},
    {Kind::Erratum, span(Gfx1100, Gfx1150), "point-sample-accel required-export-priority"},
    {Kind::Erratum, from(Gfx1100), "d16-write-vgpr32"},
    {Kind::Erratum, Gfx1200,
     "no-f16-pseudo-scalar-trans-inline-constants restricted-soffset waits-before-system-scope-stores"},
    {Kind::Erratum, kNone,
     "gfx125x-lowest-rate-wmma requires-initial-unclause-vmem setreg-vgpr-msb-fixup "
     "trans-coexecution-hazard vop3px2-increments-va-vdst-twice wmma-coexecution-hazards"},

    {Kind::Property, Gfx6, "addressablelocalmemorysize32768 localmemorysize32768 southern-islands"},
    {Kind::Property, span(Gfx6, Gfx1150), "default-component-zero"},
    {Kind::Property, Gfx7, "sea-islands"},
    {Kind::Property, span(Gfx7, Gfx942) | from(Gfx1010),
     "addressablelocalmemorysize65536 localmemorysize65536"},
    {Kind::Property, span(Gfx8, Gfx810), "volcanic-islands"},
    {Kind::Property, span(Gfx8, Gfx950), "gcn3-encoding"},
    {Kind::Property, span(Gfx9Generic, Gfx950), "gfx9"},
    {Kind::Property, Gfx950, "addressablelocalmemorysize163840"},
    {Kind::Property, span(Gfx1010, Gfx1030), "flat-offset-bits-12 gfx10"},
    {Kind::Property, from(Gfx1010), "no-sdst-cmpx"},
    {Kind::Property, span(Gfx1100, Gfx1150), "gfx11"},
    {Kind::Property, Gfx1200, "default-component-broadcast flat-offset-bits-24 flat-signed-offset gfx12"},
    {Kind::Property, kNone,
     "1024-addressable-vgprs 45-bit-num-records-buffer-resource addressablelocalmemorysize327680 "
     "asynccnt gfx13 globally-addressable-scratch wait-xcnt wavefrontsize16"},
};
// clang-format on

constexpr std::string_view kFeatureNames[] = {
#define SWELL_FEATURE(name, spelling) spelling,
#include "target/features.def"
};

struct Entry {
  std::string_view name;
  Kind kind = Kind::Tuning;
  Feature feature = Feature::Count;
  Sets sets;

  bool isIn(const Processor& processor) const {
    return feature != Feature::Count ? processor.features.has(feature)
                                     : sets.has(processor.instructionSet);
  }
};

template <class Visit>
constexpr void forEachEntry(Visit visit) {
  for (unsigned i = 0; i < std::size(kFeatureNames); ++i)
    visit(Entry{kFeatureNames[i], kindOf(static_cast<Feature>(i)), static_cast<Feature>(i)});
  for (const Group& group : kGroups) {
    for (std::string_view rest = group.names; !rest.empty();) {
      std::string_view name = rest.substr(0, rest.find(' '));
      visit(Entry{name, group.kind, Feature::Count, group.sets});
      rest.remove_prefix(std::min(rest.size(), name.size() + 1));
    }
  }
}

constexpr size_t kEntryCount = [] {
  size_t count = 0;
  forEachEntry([&](const Entry&) { ++count; });
  return count;
}();

/// Sorted by name.
constexpr auto kEntries = [] {
  std::array<Entry, kEntryCount> entries;
  size_t count = 0;
  forEachEntry([&](const Entry& entry) { entries[count++] = entry; });
  std::ranges::sort(entries, {}, &Entry::name);
  return entries;
}();
static_assert(std::ranges::adjacent_find(kEntries, {}, &Entry::name) == kEntries.end());

void setMode(Subtarget& target, const Entry& mode, bool on) {
  if (mode.name.starts_with("wavefrontsize")) {
    bool wide = on == (mode.feature == Wave64);
    // Turning off the only size changes nothing.
    if (!wide && on && !target.has(Wave32))
      fail("{} has no waves of 32 lanes", target.processor->name);
    target.features.set(Wave64, wide || !target.has(Wave32));
  } else if (mode.feature == Xnack || mode.feature == SramEcc) {
    Setting& setting = mode.feature == Xnack ? target.xnack : target.sramEcc;
    if (setting != Setting::Unsupported) {
      setting = on ? Setting::On : Setting::Off;
      target.features.set(mode.feature, on);
    }
  } else {
    // As in LLVM, tgsplit means nothing on a processor that has no such mode.
    target.features.set(mode.feature, on && (mode.feature != TgSplit || target.has(Gfx90aInsts)));
  }
}

} // namespace

std::string_view featureName(Feature feature) {
  return kFeatureNames[static_cast<unsigned>(feature)];
}

void Subtarget::applyFeatures(std::string_view list) {
  while (!list.empty()) {
    std::string_view item = list.substr(0, list.find(','));
    list.remove_prefix(std::min(list.size(), item.size() + 1));
    if (item.empty())
      continue;
    bool on = !item.starts_with('-');
    std::string_view name = item.substr(item.starts_with('+') || !on ? 1 : 0);
    const auto* entry = std::ranges::lower_bound(kEntries, name, {}, &Entry::name);
    if (entry == kEntries.end() || entry->name != name)
      fail("unknown feature '{}'", item);
    Kind kind = entry->kind;
    bool isPresent = entry->isIn(*processor);
    if (kind == Kind::Mode)
      setMode(*this, *entry, on);
    else if (kind == Kind::Optional)
      features.set(entry->feature, on && isPresent);
    else if (on != isPresent &&
             (kind == Kind::Property || kind == (on ? Kind::Erratum : Kind::Ability)))
      fail("swell does not support '{}': it compiles for {} only {} that feature", item,
           processor->name, on ? "without" : "with");
  }
}

} // namespace swell
