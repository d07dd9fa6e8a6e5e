// One instruction as a line of LLVM's MIR.
#pragma once

#include "mirtext/remarks.h"
#include "mirtext/syntax.h"
#include "mirtext/verifier.h"

namespace swell {

class InstructionWriter {
public:
  InstructionWriter(const Function& function, Stage stage, std::span<const std::string> scopes,
                    const Remarks& remarks);

  std::string write(const Inst& inst);
  /// A register that no longer exists becomes `$noreg`.
  std::string write(const Remark& remark) const;
  std::string writePair(const Inst& x, const Inst& y);

  /// The same, with the lines that LLVM needs round it once values have banks.
  std::string writeInBanks(const Inst& inst);

  /// Where LLVM needs a register and the instruction has a constant or nothing, the line names a
  /// new register. These lines define them.
  std::vector<std::string> standIns;
  /// What the bundle that is being written has defined so far.
  std::vector<Operand> definedInBundle;

private:
  std::string registerText(Operand operand, bool isDef) const;
  std::string bareText(Operand operand, bool isDef) const;
  std::string text(Operand operand, bool isDef = false) const;
  std::string inRegister(Operand operand, Bank bank);
  std::string name(const Inst& inst) const;
  std::string memoryText(const Inst& inst) const;
  std::string accessText(const MemoryOperand& memory, bool loads, bool stores) const;
  std::string note(const Inst& inst) const;
  std::string machineText(const Inst& inst, unsigned position, Operand operand) const;
  void addMachineOperands(const Inst& inst);
  void addIntrinsicOperands(const Inst& inst);
  void addAssemblyOperands(const Inst& inst);
  void addPseudoOperands(const Inst& inst);
  void addImplicitOperands(const Inst& inst, OpcodeFlags implied);
  void addDebugLocation(const Inst& inst);
  void add(std::string_view operand);

  const Function& function_;
  Stage stage_;
  std::span<const std::string> scopes_;
  const Remarks& remarks_;
  IndexedVector<Value, uint8_t> exists_;
  /// In a generic function, the values that a machine instruction names.
  IndexedVector<Value, uint8_t> needsClass_;
  /// The names that stand for values in the instruction that is being written.
  struct Alias {
    Value value;
    std::string text;
  };
  std::vector<Alias> aliases_;
  unsigned aliasCount_ = 0;
  std::string operands_;
};

} // namespace swell
