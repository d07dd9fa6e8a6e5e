#include "asm/mnemonics.h"

#include "asm/assembly_lexer.h"

#include <algorithm>

namespace swell {
namespace {

constexpr std::string_view kDualPrefix = "v_dual_";

/// Parts of names that AMD's documents have spelled in two ways: the other way, then the table's.
constexpr std::pair<std::string_view, std::string_view> kOtherSpellings[] = {
    {"_tru_i", "_t_i"},
    {"_tru_u", "_t_u"},
    {"ds_subrev_", "ds_rsub_"},
    {"_num_flt", "_flt"},
    {"v_xor_add_u32", "v_xad_u32"},
    {"v_add3_nc_u32", "v_add3_u32"},
    {"v_accvgpr_read", "v_accvgpr_read_b32"},
    {"v_accvgpr_write", "v_accvgpr_write_b32"}};

bool stripSuffix(std::string_view& text, std::string_view suffix) {
  bool found = text.ends_with(suffix);
  text.remove_suffix(found ? suffix.size() : 0);
  return found;
}

/// Before gfx942, no underscore came between a matrix instruction's shape and its types.
std::string withSeparatedTypes(std::string_view stem) {
  size_t types = stem.find_first_not_of("0123456789x", stem.rfind('_') + 1);
  std::string name(stem);
  if (stem.find("mfma") == stem.npos || types == stem.npos)
    return name;
  if (name.ends_with('8') && name.size() - types == sizeof "fp8fp8" - 1)
    name.insert(name.size() - 3, "_");
  return name.insert(types, "_");
}

Opcode findSpelling(std::string_view stem, const Subtarget& target) {
  if (Opcode base = findMnemonic(stem, target); base != Opcode::None)
    return base;
  for (auto [other, usual] : kOtherSpellings)
    if (size_t at = stem.find(other); at != stem.npos)
      return findMnemonic(std::string(stem).replace(at, other.size(), usual), target);
  // gfx942 has only the bf16 products that gfx90a marks with `_1k`.
  Opcode base = findMnemonic(withSeparatedTypes(stem), target);
  return base == Opcode::None && target.has(Feature::Gfx940Insts)
             ? findMnemonic(std::string(stem) + "_1k", target)
             : base;
}

/// Some instructions share their mnemonic with those that follow them in the table.
void addVariants(SmallVector<Opcode>& found, Opcode base, const Subtarget& target) {
  for (auto i = static_cast<unsigned>(base); i < kOpcodeCount; ++i) {
    auto opcode = static_cast<Opcode>(i);
    if (mnemonic(opcode) != mnemonic(base))
      break;
    if (isAvailable(opcode, target) && !found.contains(opcode))
      found.push_back(opcode);
  }
}

InstructionForm formOf(Opcode opcode, const Subtarget& target) {
  InstructionForm form{.opcode = opcode,
                       .saysLds = saysLds(opcode, target),
                       .slots = syntaxSlots(opcode),
                       .selected = opSelOperands(opcode)};
  uint64_t roles = 0;
  for (const OperandInfo& operand : operandInfo(opcode)) {
    roles |= uint64_t{1} << static_cast<unsigned>(operand.role);
    form.hasTies |= operand.tied;
  }
  for (const NamedField& field : namedFields())
    if ((roles >> static_cast<unsigned>(field.role) & 1) != 0 && isWritten(field, opcode, target))
      form.fields.push_back({&field, field.name.substr(0, field.name.find(':')),
                             static_cast<uint8_t>(operandIndex(opcode, field.role)),
                             !field.isRequired && field.name != "da"});
  return form;
}

/// The opcode table leaves out what compute kernels do not use, so the processor may have more.
[[noreturn]] void refuseMnemonic(std::string_view written, std::string_view stem,
                                 const Subtarget& target) {
  Opcode opcode = findMnemonicAnywhere(stem, target);
  if (opcode == Opcode::None)
    fail("swell knows no instruction '{}', on any processor", written);
  if (findMnemonic(stem, target) != Opcode::None)
    fail("swell knows '{}' on {}, but not in this encoding", stem, target.processor->name);
  throw Error(whyUnavailable(opcode, fmt::format("instruction '{}'", written), target));
}

Mnemonic lookUpMnemonic(std::string_view written, const Subtarget& target) {
  Mnemonic result{std::string(written)};
  std::string storage;
  std::string name(inLowerCase(written, storage));
  result.isDual = name.starts_with(kDualPrefix);
  if (result.isDual)
    name = "v_" + name.substr(kDualPrefix.size()) + "_e32";
  std::string_view stem = name;
  bool wantsSdwa = stripSuffix(stem, "_sdwa");
  bool wantsDpp = !wantsSdwa && stripSuffix(stem, "_dpp");
  bool wantsLong = result.saysLong = stripSuffix(stem, "_e64");
  bool wantsShort = !wantsLong && stripSuffix(stem, "_e32");
  result.base = findSpelling(stem, target);
  // Before GFX8, LLVM has the later name of an addition with carry only for the 64-bit encoding.
  wantsLong |= !wantsShort && !target.atLeast(Generation::Gfx8) && stem.ends_with("_co_u32");
  SmallVector<Opcode> all;
  addVariants(all, result.base, target);
  if (!all.empty() && isVectorMemory(info(all[0]).format)) {
    unsigned toLds = opcodeNumber(all[0], target) | kExtendedNumber;
    addVariants(all, findOpcode(target, info(all[0]).format, toLds), target);
  }
  // The 32-bit encodings come first, and SDWA, which has a default for every field, last.
  auto rank = [](Opcode opcode) {
    return info(opcode).variant == Variant::Sdwa ? 2 : info(opcode).format >= Format::Vop3 ? 1 : 0;
  };
  for (int wanted = wantsSdwa ? 2 : 0; wanted <= (wantsLong || wantsShort ? 1 : 2); ++wanted)
    for (Opcode opcode : all)
      if (rank(opcode) == wanted && !(wanted == 1 ? wantsShort : wantsLong) &&
          (isDpp(info(opcode).variant) ? !result.isDual : !wantsDpp))
        result.forms.push_back(formOf(opcode, target));
  if (result.forms.empty() && result.isDual && target.has(Feature::Vopd))
    fail("swell knows no instruction '{}' on {}", written, target.processor->name);
  if (result.forms.empty())
    refuseMnemonic(written, stem, target);
  return result;
}

} // namespace

const Mnemonic& Mnemonics::findSlowly(std::string_view written) {
  if (auto found = byName_.find(written); found != byName_.end())
    return *found->second;
  const Mnemonic& added = mnemonics_.emplace_back(lookUpMnemonic(written, target_));
  byName_.emplace(added.written, &added);
  return added;
}

} // namespace swell
