// The operands that assembly text spells out in words: waits, hardware registers, messages,
// swizzles and buffer formats. Each becomes the number that the instruction holds.
#pragma once

#include "asm/expression.h"

namespace swell {

class SymbolicOperands {
public:
  SymbolicOperands(AssemblyLexer& lexer, Expressions& expressions, const Subtarget& target)
      : lexer_(lexer), expressions_(expressions), target_(target) {}

  // Each of these also takes a plain expression.
  int64_t waitCounts();
  int64_t dependencyCounts();
  int64_t aluDelay();
  int64_t bufferFormat();

  /// hwreg(), sendmsg(), gpr_idx() or swizzle(), if one comes next.
  std::optional<int64_t> call();

private:
  unsigned bounded(unsigned most) { return expressions_.bounded(lexer_, most); }
  unsigned nextArgument(unsigned most);
  unsigned hardwareRegisterId();
  int64_t hardwareRegister();
  int64_t hardwareRegisterByFields();
  int64_t message();
  int64_t indexedOperands();
  int64_t swizzle();
  int64_t laneMaskSwizzle();

  AssemblyLexer& lexer_;
  Expressions& expressions_;
  const Subtarget& target_;
};

/// A typed buffer access's format when the text gives none: one byte, normalised.
constexpr unsigned kDefaultBufferFormat = 1;
/// Before GFX10 the format is a data format with a number format above it.
constexpr unsigned kNumberFormatShift = 4;
/// The format field for such a pair. Throws if the processor has none.
unsigned joinBufferFormat(unsigned data, unsigned number, const Subtarget& target);

/// Throws if the name is not in the list.
unsigned positionOfName(std::span<const std::string_view> names, std::string_view name);

} // namespace swell
