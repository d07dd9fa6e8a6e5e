#include "mir/spelling.h"

#include <algorithm>
#include <charconv>

#include <fmt/core.h>

namespace swell {
namespace {

struct NamedRegister {
  std::string_view name;
  Operand operand;
};

constexpr NamedRegister kNamedRegisters[] = {
    {"vcc", physical(reg::kVccLo, 2)},
    {"vcc_lo", physical(reg::kVccLo)},
    {"vcc_hi", physical(reg::kVccHi)},
    {"exec", physical(reg::kExecLo, 2)},
    {"exec_lo", physical(reg::kExecLo)},
    {"exec_hi", physical(reg::kExecHi)},
    {"sgpr_null", physical(reg::kNull)},
    {"sgpr_null64", physical(reg::kNull, 2)},
    {"flat_scr", physical(reg::kFlatScratchLo, 2)},
    {"flat_scr_lo", physical(reg::kFlatScratchLo)},
    {"flat_scr_hi", physical(reg::kFlatScratchHi)},
    {"xnack_mask", physical(reg::kXnackMaskLo, 2)},
    {"xnack_mask_lo", physical(reg::kXnackMaskLo)},
    {"xnack_mask_hi", physical(reg::kXnackMaskHi)},
    {"src_vccz", physical(reg::kVccZ)},
    {"src_execz", physical(reg::kExecZ)},
    {"m0", physical(reg::kM0)},
    {"scc", physical(reg::kScc)},
    {"src_shared_base", physical(reg::kSharedBase, 2)},
    {"src_shared_base_lo", physical(reg::kSharedBase)},
    {"src_shared_limit", physical(reg::kSharedLimit, 2)},
    {"src_shared_limit_lo", physical(reg::kSharedLimit)},
    {"src_private_base", physical(reg::kPrivateBase, 2)},
    {"src_private_base_lo", physical(reg::kPrivateBase)},
    {"src_private_limit", physical(reg::kPrivateLimit, 2)},
    {"src_private_limit_lo", physical(reg::kPrivateLimit)},
};

struct NumberedRegisters {
  std::string_view prefix;
  Register first;
  Register end;
};

constexpr NumberedRegisters kNumberedRegisters[] = {{"sgpr", reg::kSgpr0, reg::kVccLo},
                                                    {"ttmp", reg::kTtmp0, reg::kNull},
                                                    {"vgpr", reg::kVgpr0, reg::kAgpr0},
                                                    {"agpr", reg::kAgpr0, reg::kCount}};
constexpr unsigned kWidestTuple = 32;

} // namespace

std::string registerName(Register first, unsigned dwords) {
  for (const NamedRegister& row : kNamedRegisters)
    if (row.operand == physical(first, dwords))
      return fmt::format("${}", row.name);
  for (auto [prefix, base, end] : kNumberedRegisters) {
    if (first < base || first >= end)
      continue;
    std::string name;
    for (unsigned i = 0; i < dwords; ++i)
      name += fmt::format("{}{}{}", i == 0 ? '$' : '_', prefix, first - base + i);
    return name;
  }
  return fmt::format("$physreg{}", first);
}

Operand findRegister(std::string_view name) {
  for (auto [prefix, base, end] : kNumberedRegisters) {
    if (!name.starts_with(prefix))
      continue;
    uint16_t number = 0;
    std::from_chars(name.data() + prefix.size(), name.data() + name.size(), number);
    size_t dwords = std::ranges::count(name, '_') + 1;
    if (dwords <= kWidestTuple && base + number + dwords <= end &&
        std::string_view(registerName(base + number, dwords)).substr(1) == name)
      return physical(base + number, dwords);
  }
  const NamedRegister* row = std::ranges::find(kNamedRegisters, name, &NamedRegister::name);
  return row == std::end(kNamedRegisters) ? Operand() : row->operand;
}

std::string predicateText(Predicate predicate) {
  auto number = static_cast<unsigned>(predicate);
  if (predicate < Predicate::Eq)
    return fmt::format("floatpred({})", kFloatPredicates[number]);
  return fmt::format("intpred({})",
                     kIntegerPredicates[number - static_cast<unsigned>(Predicate::Eq)]);
}

std::string withModifiers(std::string text, Operand::Modifiers modifiers) {
  for (size_t i = std::size(kModifierNames); i-- > 0;)
    if (modifiers.has(static_cast<OperandFlag>(i)))
      text = fmt::format("{}({})", kModifierNames[i], text);
  return text;
}

} // namespace swell
