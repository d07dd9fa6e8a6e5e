#include "mirtext/machine_syntax.h"

#include "asm/assembly_syntax.h"
#include "target/opcode_facts.h"

#include <algorithm>

namespace swell {
namespace {

using enum OpcodeFlag;
using Kind = Slot::Kind;
constexpr size_t npos = std::string_view::npos;

SmallVector<Slot, 24> imageSlots(Opcode opcode, const Subtarget& target) {
  using enum OperandRole;
  SmallVector<Slot, 24> slots;
  auto add = [&](std::initializer_list<OperandRole> roles, Kind kind = Kind::Operand) {
    for (OperandRole role : roles)
      if (int index = operandIndex(opcode, role); index >= 0)
        slots.push_back({kind, static_cast<uint8_t>(index)});
  };
  add({Vdata});
  slots.push_back({Kind::Addresses});
  add({Sbase, Sampler, Dmask});
  if (!target.atLeast(Generation::Gfx10)) {
    add({Unnormalized, CachePolicy, target.atLeast(Generation::Gfx9) ? A16 : R128});
    if (!target.has(Feature::Gfx90aInsts))
      add({Tfe});
    add({Lwe});
    add({Dimension}, Kind::IsArray);
  } else if (target.atLeast(Generation::Gfx12) && !goesThroughSampler(opcode)) {
    add({Dimension, CachePolicy, R128, A16, Tfe});
  } else {
    add({Dimension, Unnormalized, CachePolicy, R128, A16, Tfe, Lwe});
  }
  if (hasImageD16(opcode))
    add({D16});
  return slots;
}

/// LLVM's operands for a few instructions depend on the processor.
enum class Shape : uint8_t { AsListed, NoModifiers, FirstModifiers, AllModifiers };

Shape shapeOf(Opcode opcode, const Subtarget& target, bool true16) {
  Variant variant = info(opcode).variant;
  if (variant != Variant::E64 && variant != Variant::E64Dpp)
    return Shape::AsListed;
  if (has(opcode, HasOpSel))
    return target.atLeast(Generation::Gfx9) ? Shape::AsListed : Shape::NoModifiers;
  if (!has(opcode, HalfRegisters))
    return Shape::AsListed;
  if (true16 || mirName(opcode, target).find("_opsel") != npos)
    return Shape::AllModifiers;
  bool isOldClass =
      info(opcode).defCount == 1 && !target.atLeast(Generation::Gfx11) && classifiesHalves(opcode);
  return isOldClass ? Shape::FirstModifiers : Shape::AsListed;
}

bool isAgpr(const Function& function, Operand operand) {
  return operand.isValue() ? function.bank(operand.value()) == Bank::Agpr
                           : operand.isRegister() && operand.reg() >= reg::kAgpr0;
}

bool replace(std::string& text, std::string_view from, std::string_view to) {
  size_t at = text.find(from);
  if (at != npos)
    text.replace(at, from.size(), to);
  return at != npos;
}

constexpr std::string_view kRdnaSuffixes[] = {"_gfx10", "_gfx11", "_gfx12"};

std::string_view rdnaSuffix(const Subtarget& target) {
  return kRdnaSuffixes[static_cast<unsigned>(target.generation()) -
                       static_cast<unsigned>(Generation::Gfx10)];
}

std::string imageSuffix(const Function& function, const Inst& inst) {
  constexpr std::string_view kAtomicSuffixes[] = {"_si", "_si", "_vi", "_vi"};
  const Subtarget& target = function.target;
  SmallVector<Operand> addresses = listedAddresses(function, inst);
  unsigned dwords = 0;
  for (Operand address : addresses)
    dwords += address.dwords;
  std::string suffix = fmt::format("_V{}_V{}", function.dwords(inst[0]), dwords);
  auto generation = static_cast<unsigned>(target.generation());
  if (target.has(Feature::Gfx90aInsts))
    return suffix + "_gfx90a";
  if (generation < std::size(kAtomicSuffixes))
    return inst.is(Atomic) ? suffix.append(kAtomicSuffixes[generation]) : suffix;
  suffix += addresses.size() > 1 && !target.atLeast(Generation::Gfx12) ? "_nsa" : "";
  return suffix.append(rdnaSuffix(target));
}

/// Does the product's result take the place of its accumulator?
bool accumulatesInPlace(const Inst& inst) {
  Operand sum = inst[operandIndex(inst.opcode, OperandRole::Src2)];
  return sum.isValue() || (sum.isRegister() && inst[0].isRegister() && sum.reg() == inst[0].reg());
}

/// LLVM has other opcodes for the memory instructions with two data operands, if they are AGPRs.
bool hasAgprTwin(Opcode opcode) {
  auto isData = [](const OperandInfo& operand) { return operand.mayBeAgpr && !operand.tied; };
  return std::ranges::count_if(operandInfo(opcode), isData) > 1;
}

} // namespace

SmallVector<Slot, 24> sourceSlots(Opcode opcode, const Subtarget& target, bool true16) {
  const OpcodeInfo& row = info(opcode);
  if (row.format == Format::Mimg)
    return imageSlots(opcode, target);
  std::span<const OperandInfo> operands = operandInfo(opcode);
  // These have their tied operand only in their meaning.
  bool loadsHalf = true16 && row.flags.has(MayLoad);
  if (opcode == Opcode::V_PK_FMAC_F16_e32 || (loadsHalf && operands.back().tied))
    operands = operands.first(operands.size() - 1);
  Shape shape = shapeOf(opcode, target, true16);
  SmallVector<Slot, 24> slots;
  uint8_t next = row.defCount;
  auto takeOperand = [&] {
    const OperandInfo& operand = operands[next];
    bool hasSlot = shape == Shape::AllModifiers
                       ? isSource(operand.role) && operand.operandClass != OperandClass::LaneMask
                       : operand.hasModifierSlot && shape != Shape::NoModifiers &&
                             (shape != Shape::FirstModifiers || operand.role == OperandRole::Src0);
    if (hasSlot)
      slots.push_back({Kind::Modifiers, next});
    slots.push_back({Kind::Operand, next++});
  };
  auto takeIf = [&](OperandRole role) {
    if (next < operands.size() && operands[next].role == role)
      takeOperand();
  };
  while (std::ranges::any_of(operands.subspan(next), isSource, &OperandInfo::role))
    takeOperand();
  if (shape == Shape::NoModifiers)
    return slots;
  takeIf(OperandRole::IndexKey);
  if (row.flags.has(HasClamp) || (shape == Shape::AllModifiers && !true16))
    slots.push_back({Kind::Clamp});
  if (row.flags.has(HasOutputModifier))
    slots.push_back({Kind::OutputModifier});
  takeIf(OperandRole::TiedInput);
  takeIf(OperandRole::TruthTable);
  for (bool isListed :
       {row.flags.has(HasOpSel) || shape == Shape::AllModifiers, row.flags.has(HasOpSelHi),
        row.flags.has(HasNegLoHi), row.flags.has(HasNegLoHi) && !row.flags.has(LacksNegHi)})
    if (isListed)
      slots.push_back({Kind::Zero});
  while (next < operands.size())
    takeOperand();
  return slots;
}

uint8_t slotModifierBits(Opcode opcode) {
  Operand::Modifiers bits(OperandFlag::Neg, OperandFlag::Abs, OperandFlag::OpSel,
                          OperandFlag::OpSelHi);
  bits.set(OperandFlag::Sext, info(opcode).variant == Variant::Sdwa);
  return bits.bits;
}

bool holdsResultHalf(Opcode opcode, unsigned operand, bool true16) {
  return info(opcode).format == Format::Vop3 && info(opcode).defCount > 0 &&
         (has(opcode, HasOpSel) || true16) &&
         operandInfo(opcode)[operand].role == OperandRole::Src0;
}

bool isDpp8Fetch(Opcode opcode, unsigned operand) {
  return isDpp(info(opcode).variant) &&
         operandInfo(opcode)[operand].role == OperandRole::DppFetchInactive;
}

bool usesTrue16(const Function& function, const Inst& inst) {
  if (!namesHalves(inst.opcode, function.target) ||
      std::ranges::any_of(inst.operands(), &Operand::isValue))
    return false;
  return info(inst.opcode).base == Opcode::V_MOV_B16_e64 || inst.opcode == Opcode::V_SWAP_B16 ||
         std::ranges::any_of(inst.operands(), [](Operand operand) {
           return operand.has(OperandFlag::OpSel) && operand.isRegister() &&
                  reg::isVector(operand.reg());
         });
}

SmallVector<Operand> listedAddresses(const Function& function, const Inst& inst) {
  SmallVector<Operand> addresses;
  addresses.append(imageAddresses(inst));
  for (Operand& address : addresses)
    address.dwords = function.dwords(address);
  return spreadAddresses(inst.opcode, addresses, function.target);
}

std::string machineName(const Function& function, const Inst& inst) {
  std::string name = mirName(inst.opcode, function.target);
  if (info(inst.opcode).format == Format::Mimg)
    return name + imageSuffix(function, inst);
  if (operandIndex(inst.opcode, OperandRole::Dpp8Selectors) >= 0)
    name += rdnaSuffix(function.target);
  if (usesTrue16(function, inst)) {
    replace(name, "_fake16", "_t16");
  } else if (inst.is(Mfma) && operandIndex(inst.opcode, OperandRole::Blgp) >= 0) {
    bool isTied = function.dwords(inst[0]) > 4 && accumulatesInPlace(inst);
    replace(
        name, "_e64",
        fmt::format("{}{}_e64", isTied ? "_mac" : "", isAgpr(function, inst[0]) ? "" : "_vgprcd"));
  } else if (inst.is(Matrix)) {
    if (operandIndex(inst.opcode, OperandRole::TiedInput) < 0 && !accumulatesInPlace(inst))
      replace(name, "_twoaddr", "_threeaddr");
  } else if (hasAgprTwin(inst.opcode) &&
             isAgpr(function, inst[operandIndex(inst.opcode, OperandRole::Vdata)])) {
    name = std::string(opcodeName(inst.opcode)) + "_agpr";
  }
  return name;
}

std::string plainMachineName(std::string_view written) {
  std::string name(written);
  if (name.starts_with("IMAGE_"))
    return name.substr(0, name.find("_V"));
  for (std::string_view suffix : kRdnaSuffixes)
    replace(name, std::string("_dpp8").append(suffix), "_dpp8");
  replace(name, "_threeaddr", "_twoaddr");
  if (name.starts_with("V_") && !name.starts_with("V_MOV_B16"))
    replace(name, "_t16", "_fake16");
  else if (replace(name, "_t16", "") && name.starts_with("DS_READ"))
    name += "_D16";
  for (std::string_view part : {"_mac", "_vgprcd", "_agpr", "_ec", "_exact"})
    replace(name, part, "");
  if (name.starts_with("DS_"))
    replace(name, "_gfx9", "");
  if (name.starts_with("S_"))
    for (std::string_view part : {"_mode", "_pseudo"})
      replace(name, part, "");
  return name;
}

std::string highHalfName(Opcode opcode) {
  std::string name(opcodeName(opcode));
  if (!replace(name, "_D16", "_D16_HI"))
    for (std::string_view size : {"_BYTE", "_SHORT", "_B8", "_B16"})
      replace(name, size, std::string(size) + "_D16_HI");
  return name;
}

std::string_view extraImplicitOperand(Opcode opcode) {
  const OpcodeInfo& row = info(opcode);
  if (row.format == Format::Flat || (row.format == Format::Scratch && !row.flags.has(LoadsToLds)) ||
      has(opcode, Trait::ScalarScratch))
    return "implicit $flat_scr";
  if (does(opcode, Action::SetIndexMode) && opcode != Opcode::S_SET_GPR_IDX_OFF)
    return "implicit-def $m0";
  bool testsClass =
      row.variant == Variant::Sdwa && row.defCount == 1 && does(opcode, Action::Classify);
  return testsClass ? "implicit-def $vcc" : "";
}

} // namespace swell
