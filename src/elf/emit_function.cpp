// Encodes one function, prints it if assembly is wanted, and counts the registers that it names.
#include "elf/emit.h"

#include "asm/assembly_syntax.h"
#include "asm/encoder.h"
#include "asm/instruction_printer.h"
#include "asm/wait_fields.h"
#include "elf/listing.h"
#include "mir/module.h"

#include <algorithm>

namespace swell {
namespace {

class FunctionEmitter {
public:
  FunctionEmitter(const Function& function, bool printing)
      : function_(function), printing_(printing) {}

  void emitBlocks() {
    size_t instCount = 0;
    for (const Block& block : function_.blocks)
      instCount += block.insts.size();
    result.code.reserve(instCount * 2);
    if (function_.info.kernargPreloadDwords != 0)
      emitPreloadHeader();
    for (BlockId id : function_.blocks.ids()) {
      offsets.push_back(result.code.size());
      if (printing_ && (id.index != 0 || !function_[id].predecessors.empty())) {
        printBlockLabel(result.text, function_, id);
        result.text += ":\n";
      }
      emitBlock(function_[id].insts);
    }
    offsets.push_back(result.code.size());
  }

  void resolveBlocks() {
    for (const BlockUse& use : blockUses_) {
      int64_t target = offsets[use.block.index];
      if (use.isLiteral) {
        result.code[use.word] = (target - (use.word - 1)) * sizeof(uint32_t);
        continue;
      }
      int64_t distance = target - (use.word + 1);
      if (!fitsSigned(distance, 16))
        fail("a branch in '{}' is out of range", function_.name());
      result.code[use.word] |= static_cast<uint16_t>(distance);
    }
  }

  EmittedFunction result;
  std::vector<uint32_t> offsets;
  std::vector<ListedInstruction>* listing = nullptr;

private:
  struct BlockUse {
    uint32_t word;
    BlockId block;
    bool isLiteral;
  };

  /// Firmware that preloads arguments starts the kernel 256 bytes in. Older firmware runs this.
  void emitPreloadHeader() {
    constexpr unsigned kHeaderWords = 64;
    constexpr Opcode kLoads[] = {Opcode::S_LOAD_DWORD_IMM, Opcode::S_LOAD_DWORDX2_IMM,
                                 Opcode::S_LOAD_DWORDX4_IMM, Opcode::S_LOAD_DWORDX8_IMM};
    const FunctionInfo& info = function_.info;
    Inst origin{.location = function_.module.globals[function_.global].location};
    Operand pointer = physical(info.registerOf(Input::KernargSegmentPointer), 2);
    unsigned first = info.userSgprCount - info.kernargPreloadDwords;
    for (unsigned next = first, count = 0; next < info.userSgprCount; next += count) {
      count = std::bit_floor(std::min(info.userSgprCount - next, next % 4 == 0 ? 8 : 2 - next % 2));
      emit(origin, kLoads[std::countr_zero(count)],
           {physical(reg::sgpr(next), count), pointer, imm(4 * (next - first)), imm(0)});
    }
    emit(origin, Opcode::S_WAITCNT, {imm(0)});
    emit(origin, Opcode::S_BRANCH, {imm(kHeaderWords - result.code.size() - 1)});
    Operand noWait = imm(0);
    Inst padding{Opcode::S_NOP, 0, {}, &noWait, 1};
    result.code.resize(kHeaderWords, encode(padding, function_.target).words[0]);
    if (printing_)
      result.text += "\t.p2align 8\n";
  }

  void emitBlock(std::span<const InstId> insts) {
    for (size_t i = 0; i < insts.size(); ++i) {
      const Inst& inst = function_[current_ = insts[i]];
      countRegisters(inst);
      if (result.lineTable && !emitsNothing(inst.opcode)) [[unlikely]]
        addRow(inst.location);
      if (inst.has(InstFlag::DualWithNext)) {
        SWELL_CHECK(i + 1 < insts.size());
        const Inst& partner = function_[insts[++i]];
        countRegisters(partner);
        emitDual(inst, partner);
      } else if (info(inst.opcode).format == Format::Pseudo) {
        emitPseudo(inst);
      } else {
        emit(inst);
      }
    }
  }

  /// An instruction with no line of its own continues the row before it. Code that comes before
  /// any line belongs to the function's.
  void addRow(SourceLocation location) {
    const SourceLine* source = result.lineTable->find(location);
    if (!source && result.code.empty())
      source = result.lineTable->find(function_.module.globals[function_.global].location);
    if (!source || (!result.rows.empty() && result.rows.back().source == *source))
      return;
    result.rows.push_back({static_cast<uint32_t>(result.code.size() * sizeof(uint32_t)), *source});
    if (printing_)
      result.text +=
          fmt::format("\t.loc {} {} {}\n", source->file + 1, source->line, source->column);
  }

  void countRegisters(const Inst& inst) {
    RegisterUsage& usage = result.registers;
    for (Operand operand : inst.operands()) {
      if (!operand.isRegister())
        continue;
      uint32_t end = operand.payload + operand.dwords;
      if (operand.payload >= reg::kAgpr0)
        usage.agprs = std::max(usage.agprs, end - reg::kAgpr0);
      else if (operand.payload >= reg::kVgpr0)
        usage.vgprs = std::max(usage.vgprs, end - reg::kVgpr0);
      else if (operand.payload < reg::kVccLo)
        usage.sgprs = std::max(usage.sgprs, end);
      else if (operand.payload <= reg::kVccHi)
        usage.usesVcc = true;
      else if (operand.payload == reg::kFlatScratchLo || operand.payload == reg::kFlatScratchHi)
        usage.usesFlatScratch = true;
    }
    usage.usesVcc |= info(inst.opcode).flags.hasAny({OpcodeFlag::ReadsVcc, OpcodeFlag::WritesVcc});
    if (info(inst.opcode).format == Format::Mimg) [[unlikely]]
      countImageData(inst);
  }

  void countImageData(const Inst& inst) {
    auto field = [&](OperandRole role) { return inst[operandIndex(inst.opcode, role)].payload; };
    if (field(OperandRole::D16) == 0 || inst[0].reg() >= reg::kAgpr0)
      return;
    uint32_t span = imageDataSpan(inst.opcode, field(OperandRole::Dmask), function_.target);
    result.registers.vgprs = std::max(result.registers.vgprs, inst[0].reg() - reg::kVgpr0 + span);
  }

  /// Its text comes next, after a tab.
  [[gnu::cold]] void list(Opcode opcode) {
    listing->push_back({current_, opcode,
                        static_cast<uint32_t>(result.code.size() * sizeof(uint32_t)),
                        static_cast<uint32_t>(result.text.size() + 1)});
  }

  void append(const Encoding& encoding, Opcode opcode) {
    if (listing) [[unlikely]]
      list(opcode);
    for (unsigned i = 0; i < encoding.size; ++i)
      result.code.push_back(encoding.words[i]);
    auto last = static_cast<uint32_t>(result.code.size() - 1);
    if (encoding.unresolved.isBlock()) {
      blockUses_.push_back({last, encoding.unresolved.block(), encoding.size > 1});
    } else if (encoding.unresolved.isSymbol()) {
      const Symbol& symbol = function_.symbols[encoding.unresolved.symbol()];
      SWELL_CHECK(symbol.relocation != Relocation::None);
      result.references.push_back({last * uint32_t{sizeof(uint32_t)}, symbol});
    }
  }

  void emit(const Inst& inst) {
    append(encode(inst, function_.target), inst.opcode);
    if (printing_) {
      result.text += '\t';
      printInstruction(result.text, inst, function_.target, {&function_});
      result.text += '\n';
    }
  }

  void emitDual(const Inst& x, const Inst& y) {
    append(encodeDual(x, y, function_.target), x.opcode);
    if (printing_) {
      result.text += '\t';
      printDual(result.text, x, y, function_.target, {&function_});
      result.text += '\n';
    }
  }

  void emit(const Inst& origin, Opcode opcode, SmallVector<Operand, 3> operands) {
    emit(Inst{
        opcode, info(opcode).defCount, {}, operands.data(), operands.size(), {}, origin.location});
  }

  void emitPseudo(const Inst& inst) {
    switch (inst.opcode) {
    case Opcode::SI_CALL:
      return emit(inst, Opcode::S_SWAPPC_B64, {inst[0], inst[1]});
    case Opcode::SI_RETURN:
      result.registers.sgprs = std::max(result.registers.sgprs, reg::kReturnAddress + 2u);
      return emit(inst, Opcode::S_SETPC_B64, {physical(reg::kReturnAddress, 2)});
    case Opcode::SI_PC_ADD_REL_OFFSET:
      return emitAddress(inst);
    default:
      if (!emitsNothing(inst.opcode))
        fail(inst.location, "{} was never lowered to machine instructions",
             opcodeName(inst.opcode));
    }
  }

  /// A relocation measures from its literal, and s_getpc gives the address that follows itself.
  void emitAddress(const Inst& inst) {
    Symbol symbol = function_.symbols[inst[1].symbol()];
    bool usesGot = symbol.relocation == Relocation::GotPcRel32Lo;
    emit(inst, Opcode::S_GETPC_B64, {inst[0]});
    size_t base = result.code.size();
    for (unsigned half = 0; half < 2; ++half) {
      // No pass sees inside this sequence, so it always waits for its own writes, in case a VALU
      // has read these SGPRs: on GFX11 that matters for a lane mask in wave64.
      bool isGfx12 = function_.target.atLeast(Generation::Gfx12);
      if (isGfx12 || (half == 0 && function_.target.atLeast(Generation::Gfx11) &&
                      function_.target.waveSize() == 64))
        emit(inst, Opcode::S_WAITCNT_DEPCTR,
             {imm(depctr::kSaluSgprWrites.with(depctr::kNoWait, 0))});
      // GFX12's s_getpc does not extend the address's sign.
      if (isGfx12 && half == 0)
        emit(inst, Opcode::S_SEXT_I32_I16, {inst[0].part(1), inst[0].part(1)});
      constexpr Relocation kHalves[2][2] = {{Relocation::Rel32Lo, Relocation::Rel32Hi},
                                            {Relocation::GotPcRel32Lo, Relocation::GotPcRel32Hi}};
      size_t literal = result.code.size() + 1;
      Symbol part{symbol.global, kHalves[usesGot][half],
                  symbol.offset + static_cast<int64_t>((literal - base) * sizeof(uint32_t))};
      SmallVector<Operand, 3> operands{inst[0].part(half), inst[0].part(half), inst[1]};
      Inst add{half == 0 ? Opcode::S_ADD_U32 : Opcode::S_ADDC_U32, 1, {}, operands.data(), 3};
      Encoding encoding = encode(add, function_.target);
      encoding.unresolved = {};
      append(encoding, add.opcode);
      result.references.push_back({static_cast<uint32_t>(literal * sizeof(uint32_t)), part});
      if (printing_) {
        std::string name;
        printRegister(name, operands[0].reg(), 1);
        result.text +=
            fmt::format("\t{} {}, {}, ", mnemonic(add.opcode, function_.target), name, name);
        printSymbol(result.text, function_.module, part);
        result.text += '\n';
      }
    }
  }

  const Function& function_;
  bool printing_;
  InstId current_;
  std::vector<BlockUse> blockUses_;
};

} // namespace

EmittedFunction emitFunction(const Function& function, OutputKind kind, const LineTable* lines) {
  FunctionEmitter emitter(function, kind == OutputKind::Assembly);
  if (lines && !lines->entries.empty())
    emitter.result.lineTable = lines;
  emitter.emitBlocks();
  emitter.resolveBlocks();
  emitter.result.global = function.global;
  emitter.result.info = function.info;
  emitter.result.target = function.target;
  return std::move(emitter.result);
}

Listing listFunction(const Function& function) {
  Listing listing;
  FunctionEmitter emitter(function, true);
  emitter.listing = &listing.instructions;
  emitter.emitBlocks();
  listing.text = std::move(emitter.result.text);
  listing.blockOffsets = std::move(emitter.offsets);
  return listing;
}

std::vector<uint32_t> blockOffsets(const Function& function) {
  FunctionEmitter emitter(function, false);
  emitter.emitBlocks();
  return std::move(emitter.offsets);
}

} // namespace swell
