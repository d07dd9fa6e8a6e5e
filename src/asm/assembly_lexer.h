// Reads the small pieces of one assembly statement: names, registers and constant expressions.
#pragma once

#include "mir/operand.h"
#include "support/error.h"

#include <optional>

namespace swell {

class AssemblyLexer {
public:
  explicit AssemblyLexer(std::string_view text) : rest_(text) {}

  bool atEnd();
  bool startsWith(std::string_view text);
  bool accept(std::string_view text);
  void expect(std::string_view text);
  /// Letters, digits, `_`, `.` and `$`. Empty if none come next.
  std::string_view peekName();
  std::string_view name();
  /// Takes `word(`.
  bool acceptCall(std::string_view word);

  /// A register, with OpSel for `.h`.
  std::optional<Operand> physicalRegister();
  std::optional<double> floatingPoint();
  /// With GNU as's precedence. It may use hwreg(), sendmsg(), gpr_idx() and swizzle().
  int64_t expression();
  /// An expression with no binary operator outside parentheses.
  int64_t primary();
  /// An expression that must lie from 0 to `most`.
  unsigned bounded(unsigned most);

  [[noreturn]] void unexpected(std::string_view wanted);

private:
  int64_t binary(unsigned precedence);
  int64_t number();
  int64_t hardwareRegister();
  int64_t message();
  int64_t indexedOperands();
  int64_t swizzle();
  int64_t laneMaskSwizzle();

  std::string_view rest_;
  unsigned depth_ = 0;
};

} // namespace swell
