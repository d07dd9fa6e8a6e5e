// Where each generation puts the fields of its memory instructions, and how it numbers its scalar
// registers. The encoder and the decoder read the same tables.
#pragma once

#include "target/opcodes.h"
#include "target/registers.h"

#include <array>

namespace swell {

/// A value that a memory instruction encodes, in one field or spread over several.
enum class Part : uint8_t {
  Number,
  Policy,
  Offset,
  Vaddr,
  Vdata,
  Data1,
  Vdst,
  Sdata,
  Saddr,
  Sbase,
  Sampler,
  Soffset,
  HasOffset,  ///< SMEM's IMM.
  HasSoffset, ///< SMEM's SOE.
  HasVaddr,   ///< Scratch's SVE.
  Segment,
  Offen,
  Idxen,
  Addr64,
  Format,
  Gds,
  Accumulator, ///< The data is in AGPRs.
  Dmask,
  Dimension,
  IsArray,
  Unnormalized,
  R128,
  A16,
  Tfe,
  Lwe,
  D16,
  ExtraWords, ///< Of addresses.
  Vaddr1To3,  ///< A byte each.
  Vaddr4,
};
constexpr unsigned kPartCount = static_cast<unsigned>(Part::Vaddr4) + 1;
std::string_view partName(Part part);

struct Parts {
  std::array<uint32_t, kPartCount> values{};

  uint32_t& operator[](Part part) { return values[static_cast<unsigned>(part)]; }
};

/// Bits `from` to `from + width - 1` of a part, which start at bit `first` of the instruction.
struct LayoutField {
  Part part;
  uint8_t first;
  uint8_t width = 1;
  uint8_t from = 0;
};

struct Layout {
  Format format;   ///< Flat stands for global and scratch too.
  uint32_t prefix; ///< The first word's top five or six bits.
  uint8_t words;
  std::span<const LayoutField> fields;

  unsigned widthOf(Part part) const;
};

/// GFX12 has a second layout for the image instructions that go through a sampler.
const Layout& memoryLayout(Format format, const Subtarget& target, bool samples = false);
/// Null if no memory instruction starts with that word.
const Layout* findMemoryLayout(uint32_t word, const Subtarget& target);

namespace segment {
constexpr unsigned kFlat = 0;
constexpr unsigned kScratch = 1;
constexpr unsigned kGlobal = 2;
} // namespace segment

/// SADDR's value for `off` on GFX9, and for no address at all on GFX10.3.
constexpr unsigned kNoScalarAddress = 0x7f;
/// In the number of a GFX12 buffer instruction: it has a format of its own.
constexpr unsigned kTypedBufferNumber = 0x80;

/// Sources that only assembly text names. The compiler, the decoder and the emulator know none.
namespace reg {
constexpr Register kTbaLo = 224;
constexpr Register kTmaLo = 226;
constexpr Register kPopsExitingWaveId = 239;
constexpr Register kLdsDirect = 254;

constexpr bool isOnlyInText(Register r) {
  return (r >= kTbaLo && r < kFlatScratchLo) || (r >= kPopsExitingWaveId && r < kVccZ) ||
         r == kLdsDirect;
}
} // namespace reg

constexpr unsigned kSgprsOfEveryGeneration = 102;
/// The number of a scalar register in an instruction, or reg::kNone if the processor lacks it.
Register hardwareNumber(Register r, const Subtarget& target);
/// The reverse.
Register registerWithNumber(unsigned number, const Subtarget& target);

} // namespace swell
