// The last stage: finished functions to bytes or text, and a module of them to a file's contents.
#pragma once

#include "mir/function.h"
#include "support/line_table.h"

namespace swell {

enum class OutputKind : uint8_t { Assembly, Relocatable, Loadable };

struct RegisterUsage {
  uint32_t vgprs = 0; ///< One more than the highest number.
  uint32_t sgprs = 0;
  bool usesVcc = false;
  bool usesFlatScratch = false; ///< The registers of that name.
  uint32_t agprs = 0;
  bool operator==(const RegisterUsage&) const = default;
};

/// All that is needed of a function once its MIR is gone.
struct EmittedFunction {
  struct Reference {
    uint32_t offset; ///< Of the literal, in bytes.
    Symbol symbol;
  };

  struct Row {
    uint32_t offset; ///< Of the first instruction with this line, in bytes.
    SourceLine source;
  };

  GlobalId global;
  FunctionInfo info;
  Subtarget target;
  RegisterUsage registers; ///< Without its callees'.
  std::vector<uint32_t> code;
  std::vector<Reference> references;
  std::string text; ///< Only for OutputKind::Assembly.
  std::vector<Row> rows;
  const LineTable* lineTable = nullptr; ///< Has the files that the rows name.
};

/// The function has physical registers only. Of the pseudo-instructions, it may still hold
/// SI_CALL, SI_RETURN, SI_PC_ADD_REL_OFFSET (through the GOT if the symbol says GotPcRel32Lo) and
/// those that stand for no code, such as IMPLICIT_DEF.
/// A line table must outlive the result.
EmittedFunction emitFunction(const Function& function, OutputKind kind,
                             const LineTable* lines = nullptr);

/// Lays the functions out in the order given, with the module's variables and aliases.
std::string writeModule(const Module& module, std::span<const EmittedFunction> functions,
                        OutputKind kind);

/// Does this pseudo-instruction stand for no code at all?
constexpr bool emitsNothing(Opcode opcode) {
  return opcode == Opcode::IMPLICIT_DEF || opcode == Opcode::ENTRY ||
         opcode == Opcode::WAVE_BARRIER || opcode == Opcode::SCHED_BARRIER ||
         opcode == Opcode::SCHED_GROUP_BARRIER || opcode == Opcode::IGLP_OPT ||
         opcode == Opcode::SI_MASKED_UNREACHABLE || opcode == Opcode::KILL ||
         opcode == Opcode::SI_RETURN_TO_EPILOG;
}

/// The offset in words of each block, and then of the function's end, whether or not its branches
/// reach.
std::vector<uint32_t> blockOffsets(const Function& function);

} // namespace swell
