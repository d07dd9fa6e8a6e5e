#include "elf/descriptor_fields.h"

#include "asm/register_counts.h"
#include "support/error.h"

#include <algorithm>

namespace swell {
namespace {

/// The descriptor's words.
enum class DescriptorWord : uint8_t {
  GroupSize,
  PrivateSize,
  ArgumentSize,
  Rsrc3 = 11,
  Rsrc1,
  Rsrc2,
  Properties,
  NoWord
};

enum class Holders : uint8_t {
  All,
  FromGfx8,
  FromGfx9,
  FromGfx10,
  FromGfx11,
  FromGfx12,
  BeforeGfx12,
  Gfx10And11,
  Unified, ///< VGPRs and AGPRs share a file.
  Preloading,
  OwnScratch, ///< The kernel sets scratch memory up itself.
  OwnFlatScratch,
  ArchitectedScratch,
};

struct DescriptorRow {
  std::string_view directive;
  DescriptorWord word;
  uint8_t shift;
  uint8_t width;
  Holders holders;
};

constexpr DescriptorRow kDescriptorRows[] = {
#define SWELL_DESCRIPTOR_FIELD(name, directive, word, shift, width, holders)                       \
  {directive, DescriptorWord::word, shift, width, Holders::holders},
#include "elf/descriptor_fields.def"
};

constexpr uint32_t kSgprEncodingGranule = 8;
// The counts of registers, in granules less one.
constexpr unsigned kVgprBlockBits = 6;
constexpr unsigned kSgprBlockBits = 4;
constexpr unsigned kAccumulatorBlockBits = 6;
constexpr auto kRsrc1 = static_cast<size_t>(DescriptorWord::Rsrc1);
constexpr auto kRsrc3 = static_cast<size_t>(DescriptorWord::Rsrc3);

const DescriptorRow& rowOf(DescriptorField field) {
  return kDescriptorRows[static_cast<size_t>(field)];
}

uint32_t vgprEncodingGranule(const DescriptorValues& values, const Subtarget& target) {
  return target.has(Feature::Gfx90aInsts) || values[DescriptorField::Wave32] != 0 ? 8 : 4;
}

uint32_t blocksOf(uint32_t registers, uint32_t granule) {
  return divideRoundingUp(std::max(registers, 1u), granule) - 1;
}

/// Preloaded arguments count even if the code never names their SGPRs.
uint32_t namedSgprs(const DescriptorValues& values) {
  using enum DescriptorField;
  return std::max(values[NextFreeSgpr], values[PreloadLength] != 0 ? values[UserSgprCount] : 0);
}

/// Before GFX8, and with SgprInitBug, the reserved ones come out of the same number.
uint32_t mostNamedSgprs(const DescriptorValues& values, const Subtarget& target) {
  if (target.has(Feature::SgprInitBug))
    return kFixedSgprs - reservedSgprs(values, target);
  return target.processor->sgprCount -
         (target.atLeast(Generation::Gfx8) ? 0 : reservedSgprs(values, target));
}

} // namespace

std::string_view directiveOf(DescriptorField field) {
  return rowOf(field).directive;
}

std::optional<DescriptorField> findDescriptorField(std::string_view directive) {
  const auto* row = std::ranges::find(kDescriptorRows, directive, &DescriptorRow::directive);
  if (row == std::end(kDescriptorRows))
    return std::nullopt;
  return static_cast<DescriptorField>(row - kDescriptorRows);
}

bool existsOn(DescriptorField field, const Subtarget& target) {
  bool isArchitected = target.has(Feature::ArchitectedFlatScratch);
  switch (rowOf(field).holders) {
  case Holders::All:
    return true;
  case Holders::FromGfx8:
    return target.atLeast(Generation::Gfx8);
  case Holders::FromGfx9:
    return target.atLeast(Generation::Gfx9);
  case Holders::FromGfx10:
    return target.atLeast(Generation::Gfx10);
  case Holders::FromGfx11:
    return target.atLeast(Generation::Gfx11);
  case Holders::FromGfx12:
    return target.atLeast(Generation::Gfx12);
  case Holders::BeforeGfx12:
    return target.has(Feature::IeeeMode);
  case Holders::Gfx10And11:
    return target.atLeast(Generation::Gfx10) && !target.atLeast(Generation::Gfx12);
  case Holders::Unified:
    return target.has(Feature::Gfx90aInsts);
  case Holders::Preloading:
    return target.has(Feature::KernargPreload);
  case Holders::OwnScratch:
    return !isArchitected;
  case Holders::OwnFlatScratch:
    return !isArchitected && target.has(Feature::FlatAddressSpace);
  default:
    return isArchitected;
  }
}

uint32_t largestValue(DescriptorField field, const Subtarget& target) {
  bool isNarrow = field == DescriptorField::PrefetchLines && !target.atLeast(Generation::Gfx12);
  return lowBits(isNarrow ? 6 : rowOf(field).width);
}

DescriptorValues usualDescriptorValues(const Subtarget& target) {
  using enum DescriptorField;
  constexpr uint32_t kKeepsDenormals = 3;
  DescriptorValues values;
  for (DescriptorField field : {WorkGroupIdX, ReserveVcc, ReserveFlatScratch, Dx10Clamp, IeeeMode,
                                MemoryOrdered, ForwardProgress})
    values[field] = 1;
  values[DenormalMode16And64] = kKeepsDenormals;
  values[Wave32] = !target.has(Feature::Wave64);
  values[WorkGroupProcessorMode] = !target.has(Feature::CuMode);
  values[TgSplit] = target.has(Feature::TgSplit);
  values[ReserveXnackMask] = target.has(Feature::Xnack);
  return values;
}

uint32_t impliedUserSgprs(const DescriptorValues& values) {
  using enum DescriptorField;
  return 4 * values[PrivateSegmentBuffer] + values[PrivateSizeInSgpr] + values[PreloadLength] +
         2 * (values[DispatchPointer] + values[QueuePointer] + values[KernargPointer] +
              values[DispatchId] + values[FlatScratchInit]);
}

uint32_t reservedSgprs(const DescriptorValues& values, const Subtarget& target) {
  using enum DescriptorField;
  return extraSgprs(values[ReserveVcc], values[ReserveFlatScratch], values[ReserveXnackMask],
                    target);
}

KernelDescriptor packDescriptor(const DescriptorValues& values, const Subtarget& target) {
  using enum DescriptorField;
  KernelDescriptor words{};
  for (size_t i = 0; i < kDescriptorFieldCount; ++i)
    if (const DescriptorRow& row = kDescriptorRows[i]; values.values[i] != 0 &&
                                                       row.word != DescriptorWord::NoWord &&
                                                       existsOn(DescriptorField(i), target))
      words[static_cast<size_t>(row.word)] |= values.values[i] << row.shift;
  words[kRsrc1] |= blocksOf(values[NextFreeVgpr], vgprEncodingGranule(values, target));
  uint32_t sgprs = target.has(Feature::SgprInitBug)
                       ? kFixedSgprs
                       : namedSgprs(values) + reservedSgprs(values, target);
  if (!target.atLeast(Generation::Gfx10))
    words[kRsrc1] |= blocksOf(sgprs, kSgprEncodingGranule) << kVgprBlockBits;
  if (existsOn(AccumulatorOffset, target))
    words[kRsrc3] |= blocksOf(values[AccumulatorOffset], kAccumulatorGranule);
  return words;
}

void checkDescriptor(const DescriptorValues& values, const Subtarget& target) {
  using enum DescriptorField;
  uint32_t vgprBlocks = blocksOf(values[NextFreeVgpr], vgprEncodingGranule(values, target));
  if (vgprBlocks + 2 * values[SharedVgprCount] > lowBits(kVgprBlockBits))
    fail("the kernel asks for more VGPRs than a descriptor can give");
  if (values[SharedVgprCount] != 0 && values[Wave32] != 0)
    fail("only a kernel in wave64 can have shared VGPRs");
  if (!target.atLeast(Generation::Gfx10) && namedSgprs(values) > mostNamedSgprs(values, target))
    fail("the kernel asks for {} SGPRs, and the limit is {}", namedSgprs(values),
         mostNamedSgprs(values, target));
  if (values[UserSgprCount] < impliedUserSgprs(values) ||
      values[UserSgprCount] > largestValue(UserSgprCount, target))
    fail("the kernel enables {} user SGPRs, which do not fit its count of {}",
         impliedUserSgprs(values),
         std::min(values[UserSgprCount], largestValue(UserSgprCount, target)));
  if (values[PreloadLength] != 0 && values[KernargSize] != 0 &&
      4 * (values[PreloadLength] + values[PreloadOffset]) > values[KernargSize])
    fail("the kernel preloads more than its {} bytes of arguments", values[KernargSize]);
  if (values[ReserveXnackMask] != target.has(Feature::Xnack))
    fail(".amdhsa_reserve_xnack_mask contradicts the target's setting of xnack");
  uint32_t most =
      std::min<uint32_t>(alignUp(std::max(values[NextFreeVgpr], 1u), kAccumulatorGranule),
                         kAccumulatorGranule << kAccumulatorBlockBits);
  if (uint32_t offset = values[AccumulatorOffset];
      existsOn(AccumulatorOffset, target) &&
      (offset == 0 || offset > most || offset % kAccumulatorGranule != 0))
    fail(".amdhsa_accum_offset must be a multiple of 4, from 4 to the kernel's {} VGPRs", most);
}

std::optional<DescriptorValues> unpackDescriptor(KernelDescriptor words, const Subtarget& target) {
  using enum DescriptorField;
  std::fill_n(&words[kDescriptorEntryOffset / sizeof(uint32_t)], 2, 0);
  DescriptorValues values = usualDescriptorValues(target);
  for (size_t i = 0; i < kDescriptorFieldCount; ++i)
    if (const DescriptorRow& row = kDescriptorRows[i];
        row.word != DescriptorWord::NoWord && existsOn(DescriptorField(i), target))
      values.values[i] = words[static_cast<size_t>(row.word)] >> row.shift &
                         largestValue(DescriptorField(i), target);
  values[NextFreeVgpr] =
      ((words[kRsrc1] & lowBits(kVgprBlockBits)) + 1) * vgprEncodingGranule(values, target);
  uint32_t sgprs =
      ((words[kRsrc1] >> kVgprBlockBits & lowBits(kSgprBlockBits)) + 1) * kSgprEncodingGranule;
  values[NextFreeSgpr] =
      target.atLeast(Generation::Gfx10)
          ? target.processor->sgprCount
          : std::min(sgprs - reservedSgprs(values, target), mostNamedSgprs(values, target));
  if (existsOn(AccumulatorOffset, target))
    values[AccumulatorOffset] =
        ((words[kRsrc3] & lowBits(kAccumulatorBlockBits)) + 1) * kAccumulatorGranule;
  try {
    checkDescriptor(values, target);
  } catch (const Error&) {
    return std::nullopt;
  }
  return packDescriptor(values, target) == words ? std::optional(values) : std::nullopt;
}

void printDescriptorField(std::string& out, DescriptorField field, uint32_t value,
                          const Subtarget& target) {
  if (existsOn(field, target))
    out += fmt::format("\t\t.amdhsa_{} {}\n", directiveOf(field), value);
}

} // namespace swell
