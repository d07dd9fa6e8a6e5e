#include "asm/predefined_symbols.h"

#include <charconv>

namespace swell {

uint32_t definePredefinedSymbol(Expressions& expressions, std::string_view name, int64_t value) {
  uint32_t symbol = expressions.symbolNamed(name);
  expressions.assign(symbol, {value});
  expressions[symbol].isInternal = true;
  return symbol;
}

void defineProcessorSymbols(Expressions& expressions, const Subtarget& target) {
  constexpr unsigned kFirstGeneration = 6;
  unsigned major = kFirstGeneration + static_cast<unsigned>(target.generation());
  // "gfx90a" or "gfx10-3-generic": after the generation, a hexadecimal digit for each.
  std::string_view rest = target.processor->name.substr(major < 10 ? 4 : 5);
  bool isGeneric = rest.starts_with('-');
  unsigned minor = 0;
  unsigned stepping = isGeneric && major == 11 ? 3 : 0;
  std::from_chars(&rest[isGeneric], &rest[isGeneric] + 1, minor, 16);
  if (!isGeneric)
    std::from_chars(&rest[1], &rest[1] + 1, stepping, 16);
  definePredefinedSymbol(expressions, ".amdgcn.gfx_generation_number", major);
  definePredefinedSymbol(expressions, ".amdgcn.gfx_generation_minor", minor);
  definePredefinedSymbol(expressions, ".amdgcn.gfx_generation_stepping", stepping);
}

} // namespace swell
