// What the rules need to know of a decoded instruction: its unit, and the registers that it reads
// and writes. A VOPD pair is one instruction.
#pragma once

#include "asm/decoder.h"
#include "asm/wait_fields.h"
#include "support/small_vector.h"
#include "target/opcode_facts.h"

#include <string>

namespace swell::check {

/// Consecutive registers that an instruction reads, or that it writes.
struct Touch {
  Register first = 0;
  uint8_t count = 0;
  OperandRole role = OperandRole::Literal;
  bool isWritten : 1 = false;
  /// It has no field in the encoding, as EXEC has none.
  bool isImplicit : 1 = false;
  /// An accumulator, or what a partial write keeps.
  bool isTied : 1 = false;
  bool isLaneMask : 1 = false;

  bool meets(Register other, unsigned otherCount) const {
    return first < other + otherCount && other < first + count;
  }
  bool meets(const Touch& other) const { return meets(other.first, other.count); }
  bool isVector() const { return reg::isVector(first); }
  bool isScalar() const { return !isVector(); }
  bool isAgpr() const { return first >= reg::kAgpr0; }
  bool isVgpr() const { return isVector() && !isAgpr(); }
  bool isVcc() const { return meets(reg::kVccLo, 2); }
  bool isExec() const { return meets(reg::kExecLo, 2); }
  bool isM0() const { return first == reg::kM0; }
  bool isAny() const { return count != 0; }
};

using TouchFilter = bool (Touch::*)() const;

struct Instruction {
  uint64_t address = 0;
  /// The opcode that all variants share, or None if the bytes are not an instruction.
  Opcode base = Opcode::None;
  Opcode opcode = Opcode::None;
  Format format = Format::Pseudo;
  uint8_t size = 0;
  OpcodeFlags flags;
  /// Its 16-bit immediate, branch distance or offset.
  uint32_t immediate = 0;
  bool isDual = false;
  bool usesGds = false;
  /// Its result goes to bits that are not the lowest of their register.
  bool shiftsResult = false;
  SmallVector<Touch, 5> touches;

  Instruction() = default;
  Instruction(uint64_t address, const Decoded& decoded, const Subtarget& target);

  bool is(OpcodeFlag flag) const { return flags.has(flag); }
  bool isValu() const { return is(OpcodeFlag::Valu); }
  bool isSalu() const { return format >= Format::Sop1 && format <= Format::Sopp; }
  bool isSmem() const { return format == Format::Smem; }
  bool isLds() const { return format == Format::Ds; }
  bool isVmem() const { return isVectorMemory(format); }
  bool isBuffer() const { return format == Format::Mubuf || format == Format::Mtbuf; }
  bool does(Action action) const { return swell::does(opcode, action); }
  bool has(Trait trait) const { return swell::has(opcode, trait); }

  /// The first that is read with that role, or null.
  const Touch* source(OperandRole role) const;
  /// The first that is written, or null.
  const Touch* result() const;
  bool reads(TouchFilter filter) const;
  bool writes(TouchFilter filter) const;
  bool reads(const Touch& registers) const;
  bool writes(const Touch& registers) const;
  /// Whether it writes a register of that kind that `later` reads.
  bool feeds(const Instruction& later, TouchFilter filter) const;

  /// Whether it is s_waitcnt_depctr or s_wait_alu, with zero in that field.
  bool drains(const ImmediateField& field) const;
};

std::string nameOf(Register number);

} // namespace swell::check
