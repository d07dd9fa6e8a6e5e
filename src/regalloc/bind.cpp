// Turns copies to and from physical registers into constraints on operands.
#include "regalloc/regalloc.h"

#include "analysis/register_access.h"
#include "mir/builder.h"

#include <algorithm>

namespace swell {
namespace {

using enum Opcode;

class Binder {
public:
  explicit Binder(Function& function) : function_(function), builder_(function) {}

  void run() {
    for (BlockId block : function_.blocks.ids()) {
      std::vector<InstId>& insts = function_[block].insts;
      if (block.index == 0)
        addEntry(insts);
      producer_ = block.index == 0 || !function_.info.hasCalls() ? entry_ : nullptr;
      std::erase_if(insts, [&](InstId id) { return visit(function_[id]); });
      dropPendingVcc();
      if (!pending_.empty())
        refuseCopy();
    }
    if (hasDroppedVcc_ && readsVccWithNoCopy())
      refuseCopy();
  }

private:
  [[noreturn]] void refuseCopy() const {
    fail(pendingLocation_, "a copy to a physical register needs a call or return after it");
  }

  /// A copy to VCC outlives a v_div_fmas whose result turns out to be unused.
  void dropPendingVcc() {
    hasDroppedVcc_ |= std::erase_if(pending_, [](const auto& copy) {
                        return copy.first.reg() == reg::kVccLo;
                      }) != 0;
  }

  bool readsVccWithNoCopy() const {
    auto isBound = [](Operand use) { return use.isValue() && use.has(OperandFlag::Implicit); };
    for (const Block& block : function_.blocks)
      for (InstId id : block.insts)
        if (reads(function_[id], reg::kVccLo, 2) &&
            std::ranges::none_of(function_[id].uses(), isBound))
          return true;
    return false;
  }

  void addEntry(std::vector<InstId>& insts) {
    builder_.block = BlockId(0);
    producer_ = entry_ = &builder_.emit(ENTRY, {}, {});
    std::rotate(insts.begin(), insts.end() - 1, insts.end());
    if (!function_.info.isEntry())
      bindResult(returnAddress_ = function_.addValue(s64, Bank::Sgpr),
                 physical(reg::kReturnAddress, 2));
  }

  /// Returns whether the instruction goes.
  bool visit(Inst& inst) {
    // Here an implicit value stands for the physical register after it.
    for (unsigned i = info(inst.opcode).operandCount; i < inst.operandCount; ++i)
      if (inst[i].isValue() && inst[i].has(OperandFlag::Implicit) &&
          (i + 1 == inst.operandCount || !inst[i + 1].isRegister()))
        fail(inst.location, "{} cannot have an implicit virtual register when it is allocated",
             opcodeName(inst.opcode));
    if (info(inst.opcode).format != Format::Pseudo)
      for (Operand operand : inst.operands())
        if (operand.isRegister() && operand.reg() >= reg::kVgpr0 && operand.reg() < reg::kAgpr0)
          fail(inst.location, "before allocation, only a copy can name a physical VGPR");
    if (inst.opcode == COPY && inst[0].isRegister()) {
      if (inst[0].reg() == reg::kVccLo)
        dropPendingVcc();
      pending_.emplace_back(inst[0], inst[1]);
      pendingLocation_ = inst.location;
      return true;
    }
    if (inst.opcode == COPY && inst[1].isRegister()) {
      if (!producer_)
        fail(inst.location, "a copy from a physical register must follow the entry or a call");
      Value earlier = bindResult(inst.result(), inst[1], inst.location);
      if (earlier)
        inst[1] = earlier;
      return !earlier;
    }
    if (inst.opcode == SI_CALL || inst.is(OpcodeFlag::Return) || inst.opcode == S_TRAP ||
        inst.is(OpcodeFlag::ReadsVcc))
      bindArguments(inst);
    if (inst.opcode == SI_CALL)
      producer_ = &inst;
    return false;
  }

  /// If the register already has a value, returns that one instead.
  Value bindResult(Value value, Operand source, SourceLocation location = {}) {
    SmallVector<Operand, 32> operands(producer_->operands());
    Operand wanted = implicitDef(source);
    auto position = std::find(operands.begin(), operands.end(), wanted);
    if (position != operands.end() && position[-1].isValue())
      return position[-1].value();
    for (size_t i = 1; i < operands.size(); ++i)
      if (operands[i - 1].isValue() && operands[i].isRegister() &&
          operands[i].has(OperandFlag::ImplicitDef) &&
          overlaps(operands[i].reg(), operands[i].dwords, source.reg(), source.dwords))
        fail(location, "this copy's source overlaps another's; copy the wider one, and split it");
    if (position != operands.end())
      operands.erase(position);
    operands.push_back(implicitDef(value));
    operands.push_back(wanted);
    function_.setOperands(*producer_, operands);
    return {};
  }

  void bindArguments(Inst& inst) {
    SmallVector<Operand, 32> operands;
    if (inst.opcode == SI_RETURN && returnAddress_)
      operands.push_back(returnAddress_);
    for (Operand operand : inst.operands())
      if (std::ranges::none_of(
              pending_, [&](const auto& copy) { return operand == implicitUse(copy.first); }))
        operands.push_back(operand);
    for (auto [destination, value] : pending_) {
      operands.push_back(implicitUse(value));
      operands.push_back(implicitUse(destination));
    }
    pending_.clear();
    function_.setOperands(inst, operands);
  }

  Function& function_;
  Builder builder_;
  Inst* entry_ = nullptr;
  Inst* producer_ = nullptr;
  SourceLocation pendingLocation_;
  bool hasDroppedVcc_ = false;
  Value returnAddress_;
  std::vector<std::pair<Operand, Operand>> pending_;
};

} // namespace

void bindPhysicalRegisters(Function& function) {
  Binder(function).run();
}

} // namespace swell
