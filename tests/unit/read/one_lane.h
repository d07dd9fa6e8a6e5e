// Runs one lane of generic Machine IR, after the calling convention. It also checks what the code
// claims as it goes: alignment, wrap flags, and that invariant and unclobbered memory is so.
#pragma once

#include "mir/cfg.h"
#include "mir/module.h"
#include "target/intrinsics.h"

#include <cmath>
#include <map>
#include <set>

namespace swell {

class OneLane {
public:
  using Word = unsigned __int128;
  using Elements = std::vector<Word>;
  static constexpr uint64_t kKernargs = 0x7000;
  static constexpr uint32_t kWorkItem = 3;

  explicit OneLane(const Module& module) : module_(module) {}

  /// By flat address. A byte that was never written has a value that its address decides.
  std::map<uint64_t, uint8_t> memory;

  void launch(const Function& kernel, const std::vector<uint64_t>& arguments) {
    for (size_t i = 0; i < arguments.size(); ++i)
      for (unsigned byte = 0; byte < kernel.info.arguments[i].size; ++byte)
        memory[kKernargs + kernel.info.arguments[i].offset + byte] = arguments[i] >> byte * 8;
    registers_[reg::sgpr(0)] = kKernargs;
    registers_[reg::vgpr(0)] = kWorkItem;
    run(kernel, 0);
  }

  uint64_t read(uint64_t address, unsigned bytes) const {
    uint64_t value = 0;
    for (uint64_t at = address + bytes; at-- > address;)
      value = value << 8 | (memory.contains(at) ? memory.at(at) : (at * 0x9e3779b1 >> 11) & 0xff);
    return value;
  }

private:
  struct Frame {
    const Function& function;
    std::vector<Elements> values;
    std::vector<uint32_t> slots;
    uint32_t top;

    Type type(Operand operand) const { return function.type(operand.value()); }
    Elements operator[](Operand operand) const {
      if (auto bits = function.constantOf(operand.value()))
        return {*bits};
      if (function.isUndefined(operand.value()))
        return Elements(type(operand).count(), 0);
      SWELL_CHECK(!values[operand.payload].empty());
      return values[operand.payload];
    }
  };

  static Word mask(unsigned bits) { return bits >= 128 ? ~Word{0} : (Word{1} << bits) - 1; }
  static __int128 toSigned(Word word, unsigned bits) {
    return static_cast<__int128>(word << (128 - bits)) >> (128 - bits);
  }
  static double toDouble(Word word, unsigned bits) {
    SWELL_CHECK(bits >= 32);
    return bits == 64 ? std::bit_cast<double>(uint64_t(word))
                      : std::bit_cast<float>(uint32_t(word));
  }
  template <class Number>
  static Word fromNumber(Number number, unsigned bits) {
    return bits == 64 ? std::bit_cast<uint64_t>(double(number))
                      : std::bit_cast<uint32_t>(float(number));
  }
  static Elements recut(const Elements& from, unsigned fromBits, unsigned toBits) {
    Elements to(divideRoundingUp(from.size() * fromBits, toBits));
    for (size_t bit = 0; bit < from.size() * fromBits; ++bit)
      to[bit / toBits] |= (from[bit / fromBits] >> bit % fromBits & 1) << bit % toBits;
    return to;
  }
  static uint64_t flatAddress(Word address, Type pointer) {
    uint64_t aperture = pointer.bits() == 32 ? static_cast<uint64_t>(pointer.addressSpace()) : 0;
    return static_cast<uint64_t>(address) | aperture << 48;
  }

  static bool compare(Predicate predicate, Word a, Word b, unsigned bits) {
    if (predicate < Predicate::Eq) {
      double x = toDouble(a, bits);
      double y = toDouble(b, bits);
      return static_cast<unsigned>(predicate) & (x == y ? 1 : x > y ? 2 : x < y ? 4 : 8);
    }
    auto order = predicate >= Predicate::Sgt ? toSigned(a, bits) <=> toSigned(b, bits) : a <=> b;
    const bool answers[] = {order == 0, order != 0, order > 0,  order >= 0, order < 0,
                            order <= 0, order > 0,  order >= 0, order < 0,  order <= 0};
    return answers[static_cast<unsigned>(predicate) - static_cast<unsigned>(Predicate::Eq)];
  }

  /// One element of an operation that treats elements alike. `bits` is the last source's width.
  static Word compute(const Inst& inst, Word a, Word b, Word c, unsigned bits, Type result) {
    using enum Opcode;
    unsigned resultBits = result.elementBits();
    auto checked = [&](Word exact) {
      SWELL_CHECK(!inst.has(InstFlag::NoUnsignedWrap) || exact <= mask(resultBits));
      return exact;
    };
    // clang-format off
    switch (inst.opcode) {
    case G_ADD: case G_PTR_ADD: return checked(a + b);
    case G_SUB: return checked(a - b);
    case G_MUL: return checked(a * b);
    case G_SHL: return checked(a << b);
    case G_AND: return a & b;
    case G_OR: return a | b;
    case G_XOR: return a ^ b;
    case G_LSHR: return a >> b;
    case G_ASHR: return toSigned(a, bits) >> b;
    case G_UBFX: return a >> b & mask(c);
    case G_UMAX: return std::max(a, b);
    case G_USUBSAT: return a > b ? a - b : 0;
    case G_ABS: return toSigned(a, bits) < 0 ? -a : a;
    case G_CTLZ: return bits - std::bit_width(uint64_t(a));
    case G_SEXT: return toSigned(a, bits);
    case G_ANYEXT: return a | ~mask(bits);
    case G_ZEXT: case G_TRUNC: case G_PTRTOINT: case G_INTTOPTR: case G_FREEZE: return a;
    case G_SELECT: return a ? b : c;
    case G_ICMP: case G_FCMP: return compare(inst[1].predicate(), a, b, bits);
    case G_FNEG: return a ^ Word{1} << (bits - 1);
    case G_FABS: return a & mask(bits - 1);
    case G_FADD: return fromNumber(toDouble(a, bits) + toDouble(b, bits), bits);
    case G_FSUB: return fromNumber(toDouble(a, bits) - toDouble(b, bits), bits);
    case G_FMUL: return fromNumber(toDouble(a, bits) * toDouble(b, bits), bits);
    case G_FPEXT: case G_FPTRUNC: return fromNumber(toDouble(a, bits), resultBits);
    case G_UITOFP: return fromNumber(a, resultBits);
    case G_SITOFP: return fromNumber(toSigned(a, bits), resultBits);
    default: fail("the test's interpreter lacks {}", opcodeName(inst.opcode));
    }
    // clang-format on
  }

  static Elements computeEach(const Frame& frame, const Inst& inst) {
    std::vector<Elements> sources;
    unsigned bits = 0;
    for (Operand use : inst.uses()) {
      if (use.isValue()) {
        sources.push_back(frame[use]);
        bits = frame.type(use).elementBits();
      }
    }
    sources.resize(3, {0});
    Elements result;
    for (unsigned i = 0; i < frame.type(inst[0]).count(); ++i) {
      auto source = [&](unsigned n) { return sources[n][i % sources[n].size()]; };
      result.push_back(compute(inst, source(0), source(1), source(2), bits, frame.type(inst[0])));
    }
    return result;
  }

  Elements access(const Frame& frame, const Inst& inst) {
    const MemoryOperand& claim = frame.function.memory(inst);
    Type data = frame.type(inst[0]);
    uint64_t address = flatAddress(frame[inst[1]][0], frame.type(inst[1]));
    SWELL_CHECK(address % claim.alignment() == 0 && claim.bits == data.bits() &&
                claim.space == frame.type(inst[1]).addressSpace());
    if (inst.opcode == Opcode::G_STORE) {
      for (Word byte : recut(frame[inst[0]], data.elementBits(), 8)) {
        written_.insert(address);
        memory[address++] = byte;
      }
      return {};
    }
    bool isPristine = claim.flags.hasAny({MemoryFlag::Invariant, MemoryFlag::NoClobber}) &&
                      claim.space != AddressSpace::Private;
    Elements bytes;
    for (unsigned i = 0; i < data.bytes(); ++i) {
      SWELL_CHECK(!isPristine || !written_.contains(address + i));
      bytes.push_back(read(address + i, 1));
    }
    bytes = recut(bytes, 8, data.elementBits());
    bytes.resize(data.count());
    return bytes;
  }

  Elements copy(const Frame& frame, const Inst& inst) {
    if (inst[0].isRegister()) {
      Elements words = recut(frame[inst[1]], frame.type(inst[1]).bits(), 32);
      for (unsigned i = 0; i < inst[0].dwords; ++i)
        registers_[inst[0].reg() + i] = words.at(i);
      return {};
    }
    Word value = 0;
    for (unsigned i = inst[1].dwords; i-- > 0;)
      value = value << 32 | registers_[inst[1].reg() + i];
    return {inst[1].reg() == reg::kStackPointer ? frame.top : value};
  }

  /// Returns the elements of all the results, in order.
  Elements execute(const Frame& frame, const Inst& inst) {
    using enum Opcode;
    switch (inst.opcode) {
    case ADJCALLSTACKUP:
    case ADJCALLSTACKDOWN:
    case G_FENCE:
      return {};
    case COPY:
      return copy(frame, inst);
    case G_LOAD:
    case G_STORE:
      return access(frame, inst);
    case G_SI_CALL:
      run(*module_.globals[GlobalId(frame[inst[1]][0])].function, frame.top);
      return {};
    case G_GLOBAL_VALUE:
      return {frame.function.symbols[inst[1].symbol()].global.index};
    case G_FRAME_INDEX:
      return {frame.slots[inst[1].payload]};
    case G_ADDRSPACE_CAST:
      return {flatAddress(frame[inst[1]][0], frame.type(inst[1]))};
    case G_INTRINSIC:
      SWELL_CHECK(inst.intrinsic() == Intrinsic::Readfirstlane);
      return frame[inst[2]];
    case G_EXTRACT_VECTOR_ELT:
      return {frame[inst[1]].at(frame[inst[2]][0])};
    case G_INSERT_VECTOR_ELT: {
      Elements vector = frame[inst[1]];
      vector.at(frame[inst[3]][0]) = frame[inst[2]][0];
      return vector;
    }
    case G_BITCAST:
    case G_UNMERGE_VALUES:
    case G_MERGE_VALUES:
    case G_BUILD_VECTOR: {
      Elements all;
      for (Operand use : inst.uses())
        for (Word element : frame[use])
          all.push_back(element);
      return recut(all, frame.type(inst.uses()[0]).elementBits(),
                   frame.type(inst[0]).elementBits());
    }
    default:
      return computeEach(frame, inst);
    }
  }

  static void define(Frame& frame, const Inst& inst, const Elements& results) {
    size_t next = 0;
    for (Operand def : inst.defs()) {
      if (!def.isValue())
        continue;
      frame.values[def.payload].clear();
      for (unsigned i = 0; i < frame.type(def).count(); ++i)
        frame.values[def.payload].push_back(results.at(next++) &
                                            mask(frame.type(def).elementBits()));
    }
    SWELL_CHECK(next == results.size());
  }

  void run(const Function& function, uint32_t stack) {
    constexpr uint32_t kRoomForArguments = 1024;
    Frame frame{
        function, std::vector<Elements>(function.values.size()), {}, stack + kRoomForArguments};
    for (const FrameObject& object : function.frame) {
      frame.slots.push_back(object.isFixed ? stack + object.offset : frame.top);
      frame.top += alignUp(object.bytes, 16);
    }
    for (BlockId block(0), previous; block;) {
      std::vector<Elements> arriving;
      for (InstId phi : phis(function, block))
        arriving.push_back(frame[incoming(function[phi], previous)]);
      previous = std::exchange(block, {});
      for (size_t i = 0; i < function[previous].insts.size() && !block; ++i) {
        const Inst& inst = function[function[previous].insts[i]];
        if (inst.opcode == Opcode::G_BR || (inst.opcode == Opcode::G_BRCOND && frame[inst[0]][0]))
          block = inst.operands().back().block();
        else if (inst.opcode != Opcode::G_BRCOND && inst.opcode != Opcode::SI_RETURN)
          define(frame, inst, inst.isPhi() ? arriving[i] : execute(frame, inst));
      }
    }
  }

  const Module& module_;
  std::map<unsigned, uint32_t> registers_;
  std::set<uint64_t> written_;
};

} // namespace swell
