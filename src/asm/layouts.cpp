// The microcode formats of the memory instructions, from each generation's ISA manual.
#include "asm/layouts.h"

#include <algorithm>

namespace swell {
namespace {

using enum Part;
using Encoding = swell::Format;

constexpr std::string_view kPartNames[] = {
    "opcode",  "cache policy", "offset", "address",      "data",    "data",   "result",
    "data",    "address",      "base",   "sampler",      "offset",  "offset", "offset",
    "address", "segment",      "offen",  "idxen",        "addr64",  "format", "gds",
    "AGPR",    "dmask",        "dim",    "da",           "unorm",   "r128",   "a16",
    "tfe",     "lwe",          "d16",    "address list", "address", "address"};
static_assert(std::size(kPartNames) == kPartCount);

constexpr LayoutField policy(unsigned bit, uint8_t first) {
  return {Policy, first, 1, static_cast<uint8_t>(std::countr_zero(bit))};
}
constexpr LayoutField glc(uint8_t first) {
  return policy(cache::kGlc, first);
}
constexpr LayoutField slc(uint8_t first) {
  return policy(cache::kSlc, first);
}
constexpr LayoutField dlc(uint8_t first) {
  return policy(cache::kDlc, first);
}
constexpr LayoutField scc(uint8_t first) {
  return policy(cache::kScc, first);
}
constexpr LayoutField lds(uint8_t first) {
  return {Number, first, 1, std::countr_zero(kExtendedNumber)};
}

template <size_t N>
using Fields = std::array<LayoutField, N>;

template <size_t N, size_t M>
constexpr Fields<N + M> with(const Fields<N>& common, const LayoutField (&more)[M]) {
  Fields<N + M> all{};
  std::ranges::copy(more, std::ranges::copy(common, all.begin()).out);
  return all;
}
constexpr Fields<0> kNone{};

constexpr auto kSmrd = with(
    kNone, {{Offset, 0, 8}, {HasOffset, 8}, {Sbase, 9, 6, 1}, {Sdata, 15, 7}, {Number, 22, 5}});
constexpr auto kSmem = with(kNone, {{Sbase, 0, 6, 1}, {Sdata, 6, 7}});
constexpr auto kSmem8 = with(kSmem, {glc(16), {HasOffset, 17}, {Number, 18, 8}, {Offset, 32, 20}});
constexpr auto kSmem9 = with(kSmem8, {{HasSoffset, 14}, {Offset, 52, 1, 20}, {Soffset, 57, 7}});
constexpr auto kSmemRdna = with(kSmem, {{Number, 18, 8}, {Offset, 32, 21}, {Soffset, 57, 7}});
constexpr auto kSmem10 = with(kSmemRdna, {dlc(14), glc(16)});
constexpr auto kSmem11 = with(kSmemRdna, {dlc(13), glc(14)});
constexpr auto kSmem12 = with(
    kSmem,
    {{Number, 13, 6}, {Policy, 21, 2, 3}, {Policy, 23, 2}, {Offset, 32, 24}, {Soffset, 57, 7}});

constexpr auto kDs =
    with(kNone, {{Offset, 0, 16}, {Vaddr, 32, 8}, {Vdata, 40, 8}, {Data1, 48, 8}, {Vdst, 56, 8}});
constexpr auto kDs12 = with(kDs, {{Number, 18, 8}});
constexpr auto kDs6 = with(kDs12, {{Gds, 17}});
constexpr auto kDs8 = with(kDs, {{Gds, 16}, {Number, 17, 8}});
constexpr auto kDs90a = with(kDs8, {{Accumulator, 25}});

constexpr auto kFlat =
    with(kNone, {{Number, 18, 7}, {Vaddr, 32, 8}, {Vdata, 40, 8}, {Vdst, 56, 8}});
constexpr auto kFlat7 = with(kFlat, {glc(16), slc(17)});
constexpr auto kSegmented = with(kFlat7, {{Segment, 14, 2}, {Saddr, 48, 7}});
constexpr auto kFlat9 = with(kSegmented, {{Offset, 0, 13}, lds(13)});
constexpr auto kFlat90a = with(kFlat9, {scc(25), {Accumulator, 55}});
constexpr auto kFlat940 =
    with(kSegmented, {{Offset, 0, 13}, {HasVaddr, 13}, scc(25), {Accumulator, 55}});
constexpr auto kFlat10 = with(kSegmented, {{Offset, 0, 12}, dlc(12), lds(13)});
constexpr auto kFlat11 = with(
    kFlat,
    {{Offset, 0, 13}, dlc(13), glc(14), slc(15), {Segment, 16, 2}, {Saddr, 48, 7}, {HasVaddr, 55}});
constexpr auto kVector12 =
    with(kNone, {{Number, 14, 8}, {Policy, 50, 2, 3}, {Policy, 52, 3}, {Vaddr, 64, 8}});
constexpr auto kFlat12 = with(kVector12, {{Saddr, 0, 7},
                                          {Segment, 24, 2},
                                          {Vdst, 32, 8},
                                          {HasVaddr, 49},
                                          {Vdata, 55, 8},
                                          {Offset, 72, 24}});

constexpr auto kDescribed = with(kNone, {{Vaddr, 32, 8}, {Vdata, 40, 8}, {Sbase, 48, 5, 2}});
constexpr auto kBuffer = with(kDescribed, {{Offset, 0, 12}, glc(14), {Soffset, 56, 8}});
constexpr auto kOldBuffer = with(kBuffer, {{Offen, 12}, {Idxen, 13}});
constexpr auto kMubuf = with(kOldBuffer, {lds(16), {Number, 18, 7}});
constexpr auto kMubuf6 = with(kMubuf, {{Addr64, 15}, slc(54), {Tfe, 55}});
constexpr auto kMubuf8 = with(kMubuf, {slc(17), {Tfe, 55}});
constexpr auto kMubuf90a = with(kMubuf, {scc(15), slc(17), {Accumulator, 55}});
constexpr auto kMubuf10 = with(kMubuf, {dlc(15), {Number, 25, 1, 7}, slc(54), {Tfe, 55}});
constexpr auto kMtbuf = with(kOldBuffer, {{Part::Format, 19, 7}, slc(54)});
constexpr auto kMtbuf6 = with(kMtbuf, {{Addr64, 15}, {Number, 16, 3}, {Tfe, 55}});
constexpr auto kMtbuf8 = with(kMtbuf, {{Number, 15, 4}, {Tfe, 55}});
constexpr auto kMtbuf90a = with(kMtbuf, {{Number, 15, 4}, scc(53), {Accumulator, 55}});
constexpr auto kMtbuf10 = with(kMtbuf, {dlc(15), {Number, 16, 3}, {Number, 53, 1, 3}, {Tfe, 55}});
constexpr auto kBuffer11 = with(kBuffer, {slc(12), dlc(13), {Tfe, 53}, {Offen, 54}, {Idxen, 55}});
constexpr auto kMubuf11 = with(kBuffer11, {{Number, 18, 8}});
constexpr auto kMtbuf11 = with(kBuffer11, {{Number, 15, 4}, {Part::Format, 19, 7}});
constexpr auto kDescribed12 = with(kVector12, {{Vdata, 32, 8}, {Sbase, 41, 9}});
constexpr auto kBuffer12 = with(kDescribed12, {{Soffset, 0, 7},
                                               {Tfe, 22},
                                               {Part::Format, 55, 7},
                                               {Offen, 62},
                                               {Idxen, 63},
                                               {Offset, 72, 24}});

constexpr auto kOldImage = with(kDescribed, {{Number, 0, 1, 7},
                                             {Dmask, 8, 4},
                                             {Unnormalized, 12},
                                             glc(13),
                                             {Lwe, 17},
                                             {Number, 18, 7},
                                             slc(25),
                                             {Sampler, 53, 5, 2}});
constexpr auto kImage6 = with(kOldImage, {{IsArray, 14}, {R128, 15}, {Tfe, 16}});
constexpr auto kImage8 = with(kImage6, {{D16, 63}});
constexpr auto kAnyImage9 = with(kOldImage, {{IsArray, 14}, {A16, 15}, {D16, 63}});
constexpr auto kImage9 = with(kAnyImage9, {{Tfe, 16}});
constexpr auto kImage90a = with(kAnyImage9, {scc(7), {Accumulator, 16}});
constexpr auto kImage10 = with(
    kOldImage,
    {{ExtraWords, 1, 2}, {Dimension, 3, 3}, dlc(7), {R128, 15}, {Tfe, 16}, {A16, 62}, {D16, 63}});
constexpr auto kImage11 = with(kDescribed, {{ExtraWords, 0},
                                            {Dimension, 2, 3},
                                            {Unnormalized, 7},
                                            {Dmask, 8, 4},
                                            slc(12),
                                            dlc(13),
                                            glc(14),
                                            {R128, 15},
                                            {A16, 16},
                                            {D16, 17},
                                            {Number, 18, 8},
                                            {Tfe, 53},
                                            {Lwe, 54},
                                            {Sampler, 58, 5, 2}});
constexpr auto kAnyImage12 =
    with(kDescribed12,
         {{Dimension, 0, 3}, {R128, 4}, {D16, 5}, {A16, 6}, {Dmask, 22, 4}, {Vaddr1To3, 72, 24}});
constexpr auto kImage12 = with(kAnyImage12, {{Tfe, 55}, {Vaddr4, 56, 8}});
constexpr auto kSample12 =
    with(kAnyImage12, {{Tfe, 3}, {Unnormalized, 13}, {Lwe, 40}, {Sampler, 55, 9}});

/// SMEM, DS, FLAT, MUBUF, MTBUF and MIMG, then the layout for sampling.
using Layouts = std::array<Layout, 7>;
using Span = std::span<const LayoutField>;

constexpr Layouts layouts(Layout scalar, Span ds, Span flat, Span mubuf, Span mtbuf, Span image) {
  return {{scalar,
           {Encoding::Ds, 0xd8000000, 2, ds},
           {Encoding::Flat, 0xdc000000, 2, flat},
           {Encoding::Mubuf, 0xe0000000, 2, mubuf},
           {Encoding::Mtbuf, 0xe8000000, 2, mtbuf},
           {Encoding::Mimg, 0xf0000000, 2, image},
           {Encoding::Mimg, 0xf0000000, 2, image}}};
}
constexpr Layout gcnScalar(Span fields, uint8_t words = 2) {
  return {Encoding::Smem, 0xc0000000, words, fields};
}
constexpr Layout rdnaScalar(Span fields) {
  return {Encoding::Smem, 0xf4000000, 2, fields};
}

constexpr Layouts kGfx6 = layouts(gcnScalar(kSmrd, 1), kDs6, kFlat7, kMubuf6, kMtbuf6, kImage6);
constexpr Layouts kGfx8 = layouts(gcnScalar(kSmem8), kDs8, kFlat7, kMubuf8, kMtbuf8, kImage8);
constexpr Layouts kGfx9 = layouts(gcnScalar(kSmem9), kDs8, kFlat9, kMubuf8, kMtbuf8, kImage9);
constexpr Layouts kGfx90a =
    layouts(gcnScalar(kSmem9), kDs90a, kFlat90a, kMubuf90a, kMtbuf90a, kImage90a);
constexpr Layouts kGfx940 =
    layouts(gcnScalar(kSmem9), kDs90a, kFlat940, kMubuf90a, kMtbuf90a, kImage90a);
constexpr Layouts kGfx10 =
    layouts(rdnaScalar(kSmem10), kDs6, kFlat10, kMubuf10, kMtbuf10, kImage10);
constexpr Layouts kGfx11 =
    layouts(rdnaScalar(kSmem11), kDs6, kFlat11, kMubuf11, kMtbuf11, kImage11);
constexpr Layouts kGfx12 = {{rdnaScalar(kSmem12),
                             {Encoding::Ds, 0xd8000000, 2, kDs12},
                             {Encoding::Flat, 0xec000000, 3, kFlat12},
                             {Encoding::Mubuf, 0xc4000000, 3, kBuffer12},
                             {Encoding::Mtbuf, 0xc4000000, 3, kBuffer12},
                             {Encoding::Mimg, 0xd0000000, 3, kImage12},
                             {Encoding::Mimg, 0xe4000000, 3, kSample12}}};

const Layouts& layoutsOf(const Subtarget& target) {
  constexpr const Layouts* kByGeneration[] = {&kGfx6,  &kGfx6,  &kGfx8, &kGfx9,
                                              &kGfx10, &kGfx11, &kGfx12};
  if (target.has(Feature::Gfx90aInsts))
    return target.has(Feature::Gfx940Insts) ? kGfx940 : kGfx90a;
  return *kByGeneration[static_cast<unsigned>(target.generation())];
}

/// A run of registers, and its first number in each generation.
struct RegisterRun {
  Register first;
  uint8_t count;
  std::array<Register, 7> numbers;
};
constexpr Register kNo = reg::kNone;
constexpr RegisterRun kRegisterRuns[] = {
    {reg::kVccLo, 2, {106, 106, 106, 106, 106, 106, 106}},
    {reg::kExecLo, 2, {126, 126, 126, 126, 126, 126, 126}},
    {reg::kNull, 1, {kNo, kNo, kNo, kNo, 125, 124, 124}},
    {reg::kM0, 1, {124, 124, 124, 124, 124, 125, 125}},
    {reg::kSgpr0, kSgprsOfEveryGeneration, {0, 0, 0, 0, 0, 0, 0}},
    {reg::sgpr(102), 2, {102, 102, kNo, kNo, 102, 102, 102}},
    {reg::sgpr(104), 2, {kNo, kNo, kNo, kNo, 104, 104, 104}},
    {reg::kTtmp0, 12, {112, 112, 112, 108, 108, 108, 108}},
    {reg::kTtmp0 + 12, 4, {kNo, kNo, kNo, 120, 120, 120, 120}},
    {reg::kFlatScratchLo, 2, {kNo, 104, 102, 102, kNo, kNo, kNo}},
    {reg::kXnackMaskLo, 2, {kNo, kNo, 104, 104, kNo, kNo, kNo}},
    {reg::kSharedBase, 4, {kNo, kNo, kNo, 235, 235, 235, 235}},
    {reg::kVccZ, 2, {251, 251, 251, 251, 251, kNo, kNo}},
    {reg::kScc, 1, {253, 253, 253, 253, 253, 253, 253}},
    {reg::kTbaLo, 4, {108, 108, 108, kNo, kNo, kNo, kNo}},
    {reg::kPopsExitingWaveId, 1, {kNo, kNo, kNo, 239, 239, kNo, kNo}},
    {reg::kLdsDirect, 1, {254, 254, 254, 254, 254, kNo, kNo}},
};

} // namespace

std::string_view partName(Part part) {
  return kPartNames[static_cast<unsigned>(part)];
}

unsigned Layout::widthOf(Part part) const {
  unsigned width = 0;
  for (const LayoutField& field : fields)
    width += field.part == part ? field.width : 0;
  return width;
}

const Layout& memoryLayout(Encoding format, const Subtarget& target, bool samples) {
  const Layouts& all = layoutsOf(target);
  if (format == Encoding::Global || format == Encoding::Scratch)
    format = Encoding::Flat;
  return samples ? all.back() : *std::ranges::find(all, format, &Layout::format);
}

const Layout* findMemoryLayout(uint32_t word, const Subtarget& target) {
  for (const Layout& layout : layoutsOf(target)) {
    unsigned prefixBits = layout.words == 1 ? 5 : 6;
    if ((word ^ layout.prefix) >> (32 - prefixBits) == 0)
      return &layout;
  }
  return nullptr;
}

Register hardwareNumber(Register r, const Subtarget& target) {
  for (const RegisterRun& run : kRegisterRuns) {
    Register first = run.numbers[static_cast<unsigned>(target.generation())];
    if (r >= run.first && r < run.first + run.count)
      return first == kNo ? kNo : first + r - run.first;
  }
  return kNo;
}

Register registerWithNumber(unsigned number, const Subtarget& target) {
  for (const RegisterRun& run : kRegisterRuns) {
    Register first = run.numbers[static_cast<unsigned>(target.generation())];
    if (number >= first && number < unsigned{first} + run.count && !reg::isOnlyInText(run.first))
      return run.first + number - first;
  }
  return kNo;
}

} // namespace swell
