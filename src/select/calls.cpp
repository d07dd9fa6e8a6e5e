#include "select/calls.h"

#include "mir/module.h"
#include "select/integer.h"
#include "select/memory.h"
#include "select/regroup.h"
#include "select/system.h"

namespace swell::selection {

using enum Opcode;

void selectCall(Emitter& isel, const Inst& inst) {
  Pieces sources(inst.uses());
  sources[0] = isel.inBank(sources[0], Bank::Sgpr);
  isel.builder.emit(SI_CALL, inst.defs(), sources);
  resetM0(isel);
  isel.inScc = {};
}

void selectInlineAssembly(Emitter& isel, const Inst& inst) {
  const auto& constraints =
      isel.function.module.inlineAssembly[inst[inst.defCount].immediate()].constraints;
  // The allocator puts a vector value in the class that its constraint asks for.
  auto bankFor = [&](unsigned i) {
    return constraints[i].bank == Bank::Agpr ? Bank::Vgpr : constraints[i].bank;
  };
  Pieces defs;
  for (unsigned i = 0; i < inst.defCount; ++i) {
    Type output = isel.type(inst.result(i));
    defs.push_back(isel.newValue(
        output.dwords(), output == s1 && bankFor(i) != Bank::Vgpr ? Bank::Vcc : bankFor(i)));
  }
  Pieces sources(inst.uses());
  for (unsigned i = inst.defCount; i < constraints.size(); ++i) {
    Operand& source = sources[i - inst.defCount + 1];
    Bank bank = bankFor(constraints[i].tiedTo >= 0 ? constraints[i].tiedTo : i);
    if (!source.isValue())
      continue;
    if (isel.type(source.value()) != s1)
      source = isel.inBank(source, bank);
    else
      source = bank == Bank::Vgpr ? isel.emit(V_CNDMASK_B32_e64, {imm(0), imm(1), source})
                                  : isel.laneMask(source);
  }
  isel.builder.emit(INLINEASM, defs, sources, inst.flags);
  resetM0(isel);
  isel.inScc = {};
  for (unsigned i = 0; i < inst.defCount; ++i) {
    bool isBit = isel.type(inst.result(i)) == s1 && bankFor(i) == Bank::Vgpr;
    isel.define(inst.result(i), isBit ? isel.emit(V_CMP_NE_U32_e64,
                                                  {imm(0), extractBits(isel, defs[i], 0, 1, false)})
                                      : defs[i]);
  }
}

void selectGlobalAddress(Emitter& isel, const Inst& inst) {
  Symbol symbol = isel.function.symbols[inst[1].symbol()];
  bool throughTable = isel.function.module.globals[symbol.global].isPreemptible();
  int64_t offset = throughTable ? std::exchange(symbol.offset, 0) : 0;
  symbol.relocation = throughTable ? Relocation::GotPcRel32Lo : Relocation::Rel32Lo;
  Value address = isel.builder
                      .emit(SI_PC_ADD_REL_OFFSET, {isel.newValue(2, Bank::Sgpr)},
                            {isel.function.symbols.add(symbol)})
                      .result();
  isel.inScc = {};
  if (throughTable) {
    MemoryId memory = isel.function.memoryOperands.add(
        {.bits = 64,
         .space = AddressSpace::Constant,
         .flags = {MemoryFlag::Invariant, MemoryFlag::Dereferenceable},
         .alignLog2 = 3});
    address = emitMemory(isel, S_LOAD_DWORDX2_IMM,
                         {.variant = Variant::Imm, .scalarAddress = address}, memory);
  }
  isel.defineAs(inst.result(), addWide(isel, address, imm(offset), imm(offset >> 32)));
}

} // namespace swell::selection
