#include "mirtext/verifier.h"

#include "analysis/dominators.h"
#include "asm/assembly_syntax.h"
#include "asm/encoder.h"
#include "mir/module.h"
#include "mirtext/logical_graph.h"
#include "mirtext/syntax.h"
#include "regbank/scalar_forms.h"

#include <algorithm>

namespace swell {
namespace {

using enum Opcode;

/// The hardware has nothing like these, at any type.
constexpr Opcode kAlwaysLowered[] = {G_SDIV, G_UDIV,   G_SREM,  G_UREM,  G_SDIVREM, G_UDIVREM,
                                     G_FDIV, G_FREM,   G_FPOW,  G_FPOWI, G_FEXP,    G_FEXP10,
                                     G_FLOG, G_FLOG10, G_UMULO, G_SMULO, G_SCMP,    G_UCMP};
constexpr Opcode kIntegerArithmetic[] = {G_ADD,  G_SUB,  G_MUL,  G_UMULH, G_SMULH, G_SMIN,
                                         G_SMAX, G_UMIN, G_UMAX, G_SHL,   G_LSHR,  G_ASHR};

class Verifier {
public:
  Verifier(const Function& function, Stage stage) : function_(function), stage_(stage) {}

  void checkStructure() {
    if (isLowered())
      verifyLogicalEdges(function_);
    for (BlockId block : function_.blocks.ids()) {
      std::span<const InstId> insts = function_[block].insts;
      for (size_t i = 0; i < insts.size(); ++i)
        checkInstruction(function_[insts[i]],
                         i + 1 < insts.size() ? &function_[insts[i + 1]] : nullptr);
      checkEdges(block);
      if (stage_ < Stage::Selected)
        checkCalls(block);
    }
    if (stage_ == Stage::Allocated)
      return;
    checkExits();
    if (isLowered())
      verifyLoweredDefinitions(function_);
    else
      checkSingleAssignment();
  }

  void checkPromises(bool isOurs) const {
    for (const Block& block : function_.blocks) {
      for (InstId id : block.insts) {
        const Inst& inst = function_[id];
        if (stage_ == Stage::Legal || stage_ == Stage::Banked)
          checkLegal(inst);
        if (stage_ == Stage::Banked && (isOurs || (inst.opcode != COPY && !inst.isPhi())))
          checkBanks(inst);
        if (stage_ == Stage::Selected && inst.is(OpcodeFlag::Valu))
          checkConstantBus(inst);
      }
    }
  }

private:
  bool isLowered() const { return !function_.logicalEdges.empty(); }

  static void require(bool holds, const Inst& inst, std::string_view reason) {
    if (!holds)
      fail(inst.location, "malformed {}: {}", opcodeName(inst.opcode), reason);
  }

  void require(bool holds, BlockId block, std::string_view reason) const {
    const std::vector<InstId>& insts = function_[block].insts;
    if (!holds)
      fail(insts.empty() ? function_.module.globals[function_.global].location
                         : function_[insts.back()].location,
           "block {} of '{}' {}", block.index, function_.name(), reason);
  }

  bool isVector(Operand operand) const {
    if (operand.isRegister())
      return reg::isVector(operand.reg());
    return operand.isValue() && (function_.bank(operand.value()) == Bank::Vgpr || isAgpr(operand));
  }

  bool isAgpr(Operand operand) const {
    return operand.isValue() ? function_.bank(operand.value()) == Bank::Agpr
                             : operand.isRegister() && operand.reg() >= reg::kAgpr0;
  }

  void checkInstruction(const Inst& inst, const Inst* next) const {
    require(stage_ < Stage::Selected || !inst.is(OpcodeFlag::Generic), inst,
            "a selected function has no generic instructions");
    for (Operand operand : inst.operands()) {
      if (!operand.isValue())
        continue;
      require(stage_ != Stage::Allocated, inst, "an allocated function has no virtual registers");
      require(stage_ < Stage::Banked || function_.bank(operand.value()) != Bank::None, inst,
              "a register has no bank");
      require(operand.dwords == 0 ||
                  (stage_ == Stage::Selected &&
                   unsigned{operand.offset} + operand.dwords <= function_.dwords(operand.value())),
              inst, "a register has no such part");
    }
    require(!inst.has(InstFlag::DualWithNext) || (next && stage_ == Stage::Allocated), inst,
            "a VOPD pair needs physical registers");
    if (stage_ < Stage::Selected && inst.opcode == COPY)
      for (Operand operand : inst.operands())
        require(operand.isValue() || operand.isRegister(), inst, "it copies only registers");
    require(!next || !next->isPhi() || inst.isPhi(), inst, "a phi follows it");
    if (info(inst.opcode).format == Format::Pseudo)
      return verifyShape(function_, inst);
    checkMachineOperands(inst);
    if (stage_ != Stage::Allocated)
      return;
    if (inst.has(InstFlag::DualWithNext)) {
      checkMachineOperands(*next);
      encodeDual(inst, *next, function_.target);
    } else {
      encode(inst, function_.target);
    }
  }

  bool fits(Opcode opcode, Operand operand, const OperandInfo& wanted) const {
    using enum OperandClass;
    OperandClass accepts = wanted.operandClass;
    // Only inline assembly makes these, once registers are allocated.
    if (accepts == Vgpr && !operand.isValue() &&
        isScalarBesideDpp(opcode, wanted, function_.target))
      accepts = VectorSource;
    if (accepts == Label)
      return operand.isBlock() || operand.isImmediate();
    if (!operand.isValue() && !operand.isRegister())
      return (accepts != Vgpr || (wanted.tied && has(opcode, OpcodeFlag::Matrix))) &&
             accepts != Sgpr && accepts != Agpr &&
             (operand.isConstant() || operand.isSymbol() || operand.isBlock());
    if (accepts == Field)
      return false;
    if (stage_ < Stage::Selected)
      return true;
    // The allocator can put any vector value in AGPRs.
    if (isAgpr(operand) ? !takesAgpr(opcode, wanted, function_.target)
                        : operand.isRegister() && needsAgpr(opcode, wanted, function_.target))
      return false;
    unsigned dwords = accepts == LaneMask ? function_.target.laneMaskDwords() : wanted.dwords;
    bool isNull = operand.isRegister() && operand.reg() == reg::kNull;
    return (dwords == 0 || isNull || dwords == function_.dwords(operand)) &&
           (accepts == VectorSource || isVector(operand) == (accepts == Vgpr || accepts == Agpr));
  }

  void checkMachineOperands(const Inst& inst) const {
    std::span<const OperandInfo> wanted = operandInfo(inst.opcode);
    require(inst.operandCount >= wanted.size(), inst, "it has too few operands");
    for (size_t i = 0; i < inst.operandCount; ++i) {
      bool isRegister = inst[i].isValue() || inst[i].isRegister();
      if (i < wanted.size() ? !fits(inst.opcode, inst[i], wanted[i]) : !isRegister)
        require(false, inst, fmt::format("operand {} has the wrong kind, bank or size", i + 1));
    }
  }

  void checkEdges(BlockId block) const {
    const Block& here = function_[block];
    SmallVector<BlockId, 2> implied = impliedSuccessors(function_, block);
    for (BlockId successor : here.successors) {
      require(implied.contains(successor) || stage_ == Stage::Allocated, block,
              "lists a successor that it does not branch to");
      require(successor.index != 0 || stage_ == Stage::Allocated, block,
              "branches to the first block");
    }
    // A block with no successors may end in something that never returns.
    for (BlockId successor : implied)
      require(here.successors.contains(successor) ||
                  (here.successors.empty() && successor.index == block.index + 1 &&
                   stage_ == Stage::Allocated),
              block, "goes to a block that is not among its successors");
    if (stage_ == Stage::Allocated)
      return;
    require(!here.insts.empty() && endsFlow(function_[here.insts.back()]), block,
            "does not end in a branch or a return");
    for (InstId id : here.insts)
      if (function_[id].is(OpcodeFlag::Branch))
        checkBranch(function_[id]);
    for (size_t i = 0; i + 1 < here.insts.size(); ++i) {
      const Inst& inst = function_[here.insts[i]];
      require(!endsFlow(inst) && (!inst.is(OpcodeFlag::Branch) || i + 2 == here.insts.size()), inst,
              "it must be at the end of its block");
    }
  }

  /// The passes before allocation know only these branches.
  void checkBranch(const Inst& inst) const {
    constexpr Opcode kSelected[] = {S_BRANCH, S_CBRANCH_SCC0, S_CBRANCH_SCC1,
                                    SI_NON_UNIFORM_BRCOND_PSEUDO};
    constexpr Opcode kStructured[] = {SI_IF, SI_ELSE, SI_LOOP, SI_WATERFALL_LOOP};
    // A jump to an address leaves the function.
    if (inst.opcode == S_SETPC_B64 && function_[inst.block].successors.empty())
      return;
    constexpr Opcode kLowered[] = {S_BRANCH, S_CBRANCH_SCC0, S_CBRANCH_SCC1, S_CBRANCH_EXECZ,
                                   S_CBRANCH_EXECNZ};
    bool isKnown = isLowered() ? std::ranges::count(kLowered, inst.opcode) != 0
                               : std::ranges::count(kStructured, inst.opcode) != 0 ||
                                     (stage_ == Stage::Selected
                                          ? std::ranges::count(kSelected, inst.opcode) != 0
                                          : inst.is(OpcodeFlag::Generic));
    require(isKnown && inst.operands().back().isBlock(), inst,
            "this branch is not supported before allocation");
    require(endsFlow(inst) || isLowered() || function_[inst.block].successors.size() == 2, inst,
            "its block needs two successors");
  }

  /// Several exits are merged into one, which keeps only what is returned in physical registers.
  void checkExits() const {
    auto isExit = [](const Block& block) { return block.successors.empty(); };
    if (std::ranges::count_if(function_.blocks, isExit) < 2)
      return;
    for (const Block& block : function_.blocks) {
      const Inst& last = function_[block.insts.back()];
      require(
          !last.is(OpcodeFlag::Return) ||
              (last.opcode == SI_RETURN && std::ranges::all_of(last.uses(), &Operand::isRegister)),
          last, "it is supported only as a function's one exit");
    }
  }

  void checkCalls(BlockId block) const {
    bool isOpen = false;
    for (InstId id : function_[block].insts) {
      const Inst& inst = function_[id];
      if (inst.opcode == ADJCALLSTACKUP || inst.opcode == ADJCALLSTACKDOWN)
        isOpen = inst.opcode == ADJCALLSTACKUP;
      require(isOpen || inst.opcode != G_SI_CALL, inst, "ADJCALLSTACKUP must come before it");
    }
    require(!isOpen, block, "lacks an ADJCALLSTACKDOWN");
  }

  void checkSingleAssignment() const {
    DominatorTree dominators(function_);
    IndexedVector<Value, BlockId> definedIn(function_.values.size());
    for (Value value : function_.pooledValues())
      definedIn[value] = BlockId(0);
    auto checkUse = [&](const Inst& inst, Operand use, BlockId block) {
      if (!use.isValue() || use.has(OperandFlag::ImplicitDef))
        return;
      if (BlockId source = definedIn[use.value()]; !source || !dominators.dominates(source, block))
        require(false, inst, fmt::format("%{} is not defined before this use", use.payload));
    };
    for (BlockId block : function_.blocks.ids()) {
      require(dominators.isReachable(block), block, "cannot be reached");
      for (InstId id : function_[block].insts) {
        const Inst& inst = function_[id];
        for (Operand use : inst.isPhi() ? std::span<Operand>() : inst.uses())
          checkUse(inst, use, block);
        for (size_t i = 0; i < inst.operandCount; ++i) {
          bool isDef = i < inst.defCount || inst[i].has(OperandFlag::ImplicitDef);
          if (isDef && inst[i].isValue() && std::exchange(definedIn[inst[i].value()], block))
            require(false, inst, fmt::format("%{} is defined twice", inst[i].payload));
        }
      }
    }
    for (const Block& block : function_.blocks)
      for (InstId id : block.insts)
        for (unsigned i = 1; function_[id].isPhi() && i + 1 < function_[id].operandCount; i += 2)
          if (const Inst& phi = function_[id]; phi[i + 1].isBlock())
            checkUse(phi, phi[i], phi[i + 1].block());
  }

  void checkLegal(const Inst& inst) const {
    bool isLegal = std::ranges::count(kAlwaysLowered, inst.opcode) == 0;
    if (std::ranges::count(kIntegerArithmetic, inst.opcode) != 0) {
      Type type = function_.type(inst.result());
      isLegal = type == s16 || type == s32 || type == s64 || type == v2s16;
    }
    if (!isLegal)
      fail(inst.location, "{} of {} is not legal", opcodeName(inst.opcode),
           toString(function_.type(inst.result())));
  }

  void checkBanks(const Inst& inst) const {
    for (Operand operand : inst.operands())
      if (operand.isValue() && function_.bank(operand.value()) == Bank::Vcc)
        require(function_.type(operand.value()) == s1, inst, "only s1 can be in the vcc bank");
    // These can bring a uniform value back from a VGPR.
    if (mayReadLanes(inst) || inst.opcode == INLINEASM ||
        info(inst.opcode).format != Format::Pseudo || inst.defCount == 0 || !inst[0].isValue() ||
        function_.bank(inst.result()) != Bank::Sgpr)
      return;
    for (Operand use : inst.uses())
      require(!isVector(use), inst, "a scalar result cannot come from a VGPR");
  }

  void checkConstantBus(const Inst& inst) const {
    std::span<const OperandInfo> wanted = operandInfo(inst.opcode);
    SmallVector<Operand, 4> reads;
    unsigned literals = 0;
    for (size_t i = inst.defCount; i < wanted.size(); ++i) {
      Operand operand = inst[i].withoutModifiers();
      if (operand.isValue())
        operand.dwords = function_.dwords(operand);
      bool isField = wanted[i].operandClass == OperandClass::Field;
      bool isFree =
          isField ? wanted[i].role != OperandRole::Literal
          : operand.isConstant()
              ? isInlineConstant(constantBits(inst[i]), constantType(inst[i], wanted[i]),
                                 function_.target)
              : isVector(operand) || (operand.isRegister() && operand.reg() == reg::kNull);
      isFree |= inst.opcode == V_WRITELANE_B32 && operand == physical(reg::kM0);
      if (isFree || reads.contains(operand))
        continue;
      reads.push_back(operand);
      literals += operand.isValue() || operand.isRegister() ? 0 : 1;
    }
    require(literals <= 1, inst, "it has more than one literal");
    require(literals == 0 || info(inst.opcode).format < Format::Vop3 ||
                function_.target.has(Feature::Vop3Literal),
            inst, "this processor's 64-bit encodings take no literal");
    require(reads.size() + inst.is(OpcodeFlag::ReadsVcc) <=
                constantBusLimit(inst.opcode, function_.target),
            inst, "it reads more SGPRs and literals than the constant bus carries");
  }

  const Function& function_;
  Stage stage_;
};

} // namespace

void verifyStructure(const Function& function, Stage stage) {
  Verifier(function, stage).checkStructure();
}

void verify(const Function& function, Stage stage, bool isOurs) {
  Verifier verifier(function, stage);
  verifier.checkStructure();
  verifier.checkPromises(isOurs);
}

} // namespace swell
