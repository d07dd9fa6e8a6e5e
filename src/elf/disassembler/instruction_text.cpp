#include "elf/disassembler/instruction_text.h"

#include "asm/instruction_printer.h"

#include <cstring>

namespace swell {
namespace {

/// Makes the literal a symbol, and a branch's distance a block.
void markUnresolved(DecodedInst& inst) {
  std::span<const OperandInfo> expected = operandInfo(inst.opcode);
  for (size_t i = 0; i < expected.size(); ++i) {
    Operand& operand = inst.operands[i];
    bool isField = expected[i].operandClass == OperandClass::Field;
    operand.flags.set(kRawLiteral, operand.has(kRawLiteral) && !operand.isConstant());
    if (expected[i].role == OperandRole::Target)
      operand = BlockId(0);
    else if (isField ? expected[i].role == OperandRole::Literal
                     : operand.isConstant() && (inst.inlineConstants >> i & 1) == 0)
      operand = Operand(SymbolId(0)).with(operand.flags);
  }
}

} // namespace

InstructionText::InstructionText(const Subtarget& target) : parser_(target, expressions_) {
  expressions_.target = [this]() -> const Subtarget& { return parser_.target(); };
  expressions_.here = [] { return SectionOffset(); };
}

bool InstructionText::tryText(std::string& out, Decoded& decoded, std::span<const uint8_t> bytes,
                              std::string_view unresolved) {
  const Subtarget& target = parser_.target();
  try {
    out.clear();
    if (decoded.second)
      printDual(out, decoded.first.view(), decoded.second->view(), target, {.text = unresolved});
    else
      printInstruction(out, decoded.first.view(), target, {.text = unresolved});
    // The printer gives words itself where llvm-mc could not read the text.
    if (out.starts_with('.'))
      return out.erase(0, out.find("; ") + 2), false;
    AssemblyLexer lexer(out);
    const ParsedInstruction& parsed = parser_.parse(lexer);
    Encoding encoding = parsed.encoding;
    if (encoding.size * sizeof(uint32_t) != bytes.size() ||
        encoding.unresolved.isNone() != unresolved.empty())
      return false;
    if (!unresolved.empty()) {
      uint32_t last = 0;
      std::memcpy(&last, bytes.last(sizeof last).data(), sizeof last);
      encoding.words[encoding.size - 1] |= parsed.unresolved.isConstant()
                                               ? parsed.unresolved.constant
                                           : encoding.unresolved.isBlock() ? last & UINT16_MAX
                                                                           : last;
    }
    return std::memcmp(encoding.words.data(), bytes.data(), bytes.size()) == 0;
  } catch (const Error&) {
    return false;
  }
}

bool InstructionText::print(std::string& out, Decoded decoded, std::span<const uint8_t> bytes,
                            std::string_view unresolved) {
  if (unresolved.empty() && tryText(out, decoded, bytes, {}))
    return true;
  markUnresolved(decoded.first);
  if (decoded.second)
    markUnresolved(*decoded.second);
  if (!unresolved.empty())
    return tryText(out, decoded, bytes, unresolved);
  // A linker or an assembler may have left a literal where an inline constant would do.
  uint32_t literal = 0;
  std::memcpy(&literal, bytes.last(sizeof literal).data(), sizeof literal);
  std::string forced;
  if (!tryText(forced, decoded, bytes, fmt::format("lit({:#x})", literal)))
    return false;
  out = std::move(forced);
  return true;
}

} // namespace swell
