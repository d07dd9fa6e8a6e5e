// The opcode tables, generated from target/opcodes/, and the look-ups in them.
#include "target/opcodes.h"

#include <algorithm>
#include <tuple>

namespace swell {
namespace {

// Short names for the generated rows.
using enum OpcodeFlag;
using C = OperandClass;
using F = Format;
using O = Opcode;
using R = OperandRole;
using T = OperandType;
using V = Variant;

// Cycles in wave32 on GFX11. Those for memory are a typical hit.
constexpr uint16_t kSaluLatency = 2;
constexpr uint16_t kBranchLatency = 32;
constexpr uint16_t kValuLatency = 5;
constexpr uint16_t kValu64Latency = 6;
constexpr uint16_t kQuarterLatency = 8;
constexpr uint16_t kTransLatency = 10;
constexpr uint16_t kDoubleLatency = 38;
constexpr uint16_t kTrans64Latency = 40;
constexpr uint16_t kMatrixLatency = 32;
constexpr uint16_t kSmemLatency = 20;
constexpr uint16_t kLdsLatency = 20;
constexpr uint16_t kVmemLatency = 320;

constexpr unsigned kGenerationCount = static_cast<unsigned>(Generation::Gfx12) + 1;

/// Text is an offset in kStrings, so that the tables need no relocation.
struct Spelling {
  uint32_t name;
  uint32_t mirName;
  uint32_t mnemonic;
  int16_t numbers[kGenerationCount];
};

struct NumberEntry {
  uint8_t generation;
  Format format;
  uint16_t number;
  Opcode opcode;
};

struct MnemonicEntry {
  uint32_t text;
  Opcode opcode;
};

constexpr std::string_view kGenericNames[] = {
#define SWELL_OPCODE(name, ...) #name,
#include "target/generic_opcodes.def"
};
constexpr unsigned kGenericCount = std::size(kGenericNames);

} // namespace

#include "target/machine_opcode_tables.inc"

constexpr OpcodeInfo kOpcodeInfo[] = {
#define SWELL_OPCODE(name, ...) {.flags = OpcodeFlags(__VA_ARGS__), .base = Opcode::name},
#include "target/generic_opcodes.def"
#include "target/machine_opcode_rows.inc"
};

namespace {

const Spelling* spelling(Opcode opcode) {
  auto index = static_cast<unsigned>(opcode);
  return index < kGenericCount ? nullptr : &kSpellings[index - kGenericCount];
}

} // namespace

std::string_view opcodeName(Opcode opcode) {
  const Spelling* row = spelling(opcode);
  return row ? kStrings + row->name : kGenericNames[static_cast<unsigned>(opcode)];
}

std::string_view mirName(Opcode opcode) {
  const Spelling* row = spelling(opcode);
  return row ? kStrings + row->mirName : opcodeName(opcode);
}

std::string_view mnemonic(Opcode opcode) {
  const Spelling* row = spelling(opcode);
  return row ? kStrings + row->mnemonic : "";
}

int opcodeNumber(Opcode opcode, Generation generation) {
  const Spelling* row = spelling(opcode);
  return row ? row->numbers[static_cast<unsigned>(generation)] : -1;
}

bool isAvailable(Opcode opcode, const Subtarget& target) {
  return opcodeNumber(opcode, target.generation()) >= 0 &&
         (!has(opcode, NeedsScalarFloat) || target.has(Feature::ScalarFloat));
}

Opcode withVariant(Opcode opcode, Variant variant, bool returnsValue) {
  // An instruction's variants follow its base.
  Opcode base = info(opcode).base;
  for (auto i = static_cast<unsigned>(base); i < kOpcodeCount && kOpcodeInfo[i].base == base; ++i) {
    const OpcodeInfo& row = kOpcodeInfo[i];
    bool hasTwoForms = row.flags.has(Atomic) && row.format != Format::Ds;
    if (row.variant == variant && (!hasTwoForms || row.flags.has(AtomicReturn) == returnsValue))
      return static_cast<Opcode>(i);
  }
  return Opcode::None;
}

Opcode findOpcode(Generation generation, Format format, unsigned number) {
  auto key = [](const NumberEntry& entry) {
    return std::tuple(static_cast<Generation>(entry.generation), entry.format,
                      unsigned{entry.number});
  };
  std::tuple wanted(generation, format, number);
  const NumberEntry* found = std::ranges::lower_bound(kByNumber, wanted, {}, key);
  return found != std::end(kByNumber) && key(*found) == wanted ? found->opcode : Opcode::None;
}

Opcode findDualOpcode(unsigned number) {
  const Opcode* found = std::ranges::find(
      kDualOpcodes, number, [](Opcode opcode) { return unsigned{info(opcode).dualNumber}; });
  return found != std::end(kDualOpcodes) ? *found : Opcode::None;
}

Opcode findMnemonic(std::string_view text) {
  auto key = [](const MnemonicEntry& entry) { return std::string_view(kStrings + entry.text); };
  const MnemonicEntry* found = std::ranges::lower_bound(kByMnemonic, text, {}, key);
  return found != std::end(kByMnemonic) && key(*found) == text ? found->opcode : Opcode::None;
}

} // namespace swell
