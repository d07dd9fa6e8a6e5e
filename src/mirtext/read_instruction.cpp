// One instruction: its line is cut into tokens, which are then taken in the order of its opcode.
#include "asm/assembly_syntax.h"
#include "mir/builder.h"
#include "mir/spelling.h"
#include "mir/unroll_hint.h"
#include "mirtext/body_reader.h"
#include "mirtext/machine_syntax.h"
#include "target/inline_constants.h"
#include "target/intrinsics.h"

#include <algorithm>
#include <charconv>

namespace swell {
namespace {

using enum Opcode;

/// These are gone before a function can be printed, or last only between two printable points.
constexpr Opcode kTransientOpcodes[] = {G_ARGUMENT, G_CALL,     G_RETURN,
                                        ENTRY,      SPILL_SAVE, SPILL_RESTORE};
UnrollHint readUnrollHint(Scanner& scanner) {
  for (auto [name, hint] : kUnrollHintNames)
    if (scanner.acceptWord(name))
      return hint;
  return hintOfCount(scanner.number());
}

/// Flags that say nothing that a pass of swell uses.
constexpr std::string_view kUnusedFlags[] = {"nofpexcept", "noconvergent", "unpredictable",
                                             "samesign",   "frame-setup",  "frame-destroy"};
constexpr std::string_view kPairPrefix = "V_DUAL_";
constexpr std::string_view kPairInfix = "_X_";
constexpr std::string_view kTrue16 = "_t16";

/// Its 16-bit operands are halves of registers, such as `$vgpr0_hi16`.
bool isTrue16(std::string_view name) {
  return name.find(kTrue16) != std::string_view::npos || name == "V_SWAP_B16";
}

std::string_view withoutSuffix(std::string_view name, std::string_view suffix) {
  return name.ends_with(suffix) ? name.substr(0, name.size() - suffix.size()) : name;
}

/// The name in the table, for those that LLVM spells in several ways.
std::string_view tableName(std::string_view name) {
  if (name == "G_FCONSTANT")
    return "G_CONSTANT";
  // A store that helper lanes skip is the same instruction.
  name = withoutSuffix(name, "_exact");
  if (name.starts_with("G_INTRINSIC_"))
    return withoutSuffix(withoutSuffix(name, "_W_SIDE_EFFECTS"), "_CONVERGENT");
  return name;
}

} // namespace

Opcode BodyReader::findOpcode(std::string_view name, SourceLocation location) const {
  uint32_t number = names_.findOpcode(tableName(name));
  if (number == NameTable::kAbsent)
    number = names_.findOpcode(plainMachineName(name));
  auto opcode = static_cast<Opcode>(number);
  if (number == NameTable::kAbsent || std::ranges::count(kTransientOpcodes, opcode) != 0 ||
      (opcode == SPLIT_LANES && !hasLogicalGraph_))
    fail(location, "the opcode '{}' is not supported", opcodeName_);
  if (info(opcode).format != Format::Pseudo && !isAvailable(opcode, function_.target))
    fail(location, "{}", whyUnavailable(opcode, name, function_.target));
  return opcode;
}

const BodyReader::Token& BodyReader::take() {
  if (nextToken_ == tokens_.size())
    fail(location_, "{} has too few operands", opcodeName_);
  return tokens_[nextToken_++];
}

int64_t BodyReader::takeNumber(int64_t least, int64_t greatest) {
  const Token& token = take();
  if (token.kind != Token::Kind::Number || token.number < least || token.number > greatest)
    fail(token.location, "expected a number from {} to {}", least, greatest);
  return token.number;
}

Operand BodyReader::takeOperand(bool isWide) {
  const Token& token = take();
  if (token.kind == Token::Kind::Operand && !token.isDef)
    return token.operand;
  if (token.kind != Token::Kind::Number)
    fail(token.location, "{} cannot have this operand", opcodeName_);
  auto bits = static_cast<uint64_t>(token.number);
  if (fitsSigned(token.number, 32) || (!isWide && bits >> 32 == 0))
    return imm(token.number).with(token.operand.flags);
  if (!isWide || static_cast<uint32_t>(bits) != 0)
    fail(token.location, "this constant does not fit in the instruction");
  return Operand(OperandKind::HighImmediate, bits >> 32).with(token.operand.flags);
}

void BodyReader::takeMachineOperands(Draft& draft) {
  const OpcodeInfo& row = info(draft.opcode);
  if (draft.defs.size() != row.defCount)
    fail(location_, "{} has {} results, not {}", opcodeName_, row.defCount, draft.defs.size());
  draft.uses.assign(row.operandCount - row.defCount, imm(0));
  bool true16 = isTrue16(opcodeName_);
  SmallVector<Slot, 24> slots = sourceSlots(draft.opcode, function_.target, true16);
  if (row.defCount != 0 && operandInfo(draft.opcode).back().tied)
    draft.uses.back() = draft.defs[0].withoutModifiers(); // Unless the text has it.
  Operand::Modifiers modifiers;
  for (auto [kind, position] : slots) {
    switch (kind) {
    case Slot::Kind::Operand:
      draft.uses[position - row.defCount] =
          takeOperand(operandInfo(draft.opcode)[position].dwords != 1 &&
                      operandInfo(draft.opcode)[position].operandClass != OperandClass::Field)
              .with(std::exchange(modifiers, {}));
      break;
    case Slot::Kind::Addresses:
      draft.uses.push_back(takeOperand());
      for (size_t count = slots.size(); count < tokens_.size(); ++count)
        draft.uses.push_back(takeOperand());
      break;
    case Slot::Kind::IsArray:
      draft.uses[position - row.defCount] =
          imm(takeNumber(-1, 1) != 0 ? kArrayDimension : kPlainDimension);
      break;
    case Slot::Kind::Modifiers:
      modifiers = Operand::Modifiers::fromBits(takeNumber(0, slotModifierBits(draft.opcode)));
      if (holdsResultHalf(draft.opcode, position, true16) && modifiers.has(OperandFlag::OpSelHi)) {
        modifiers.clear(OperandFlag::OpSelHi);
        draft.defs[0].flags.set(OperandFlag::OpSel);
      }
      break;
    case Slot::Kind::Clamp:
      if (takeNumber(-1, 1) != 0)
        draft.flags.set(InstFlag::Clamp);
      break;
    case Slot::Kind::OutputModifier:
      if (int64_t number = takeNumber(0, std::size(kOutputModifiers)))
        draft.flags.set(kOutputModifiers[number - 1]);
      break;
    case Slot::Kind::Zero:
      takeNumber(-1, slotModifierBits(draft.opcode));
      break;
    }
  }
  if (true16 && !row.flags.has(OpcodeFlag::Valu))
    chooseHalfOfAccess(draft);
  // LLVM's one-bit fields are -1 when set.
  for (size_t i = row.defCount; i < row.operandCount; ++i) {
    OperandRole role = operandInfo(draft.opcode)[i].role;
    if (role >= OperandRole::Unnormalized && draft.uses[i - row.defCount] == imm(-1))
      draft.uses[i - row.defCount] = imm(1);
    if (isDpp8Fetch(draft.opcode, i))
      draft.uses[i - row.defCount] =
          imm(draft.uses[i - row.defCount] == imm(source::kDpp8FetchInactive));
  }
}

/// A load or store of a high half is another opcode.
void BodyReader::chooseHalfOfAccess(Draft& draft) {
  int data = operandIndex(draft.opcode, OperandRole::Vdata);
  if (draft.defs.empty() && data < 0)
    return;
  Operand& half = draft.defs.empty() ? draft.uses[data] : draft.defs[0];
  if (!half.has(OperandFlag::OpSel))
    return;
  half.flags.clear(OperandFlag::OpSel);
  draft.opcode = findOpcode(highHalfName(draft.opcode), location_);
}

/// An immediate becomes a constant of the type in the signature.
void BodyReader::takeIntrinsicOperands(Draft& draft) {
  Operand intrinsic = takeOperand();
  if (intrinsic.kind != OperandKind::Intrinsic)
    fail(location_, "{} must name an intrinsic", opcodeName_);
  if (has(intrinsic.intrinsic(), IntrinsicFlag::Unlisted)) {
    unsigned variant = intrinsic.variant();
    for (const Access& access : accesses_)
      variant |= (access.loads ? kUnlistedLoads : 0) | (access.stores ? kUnlistedStores : 0);
    draft.uses.emplace_back(intrinsic.intrinsic(), variant);
    while (nextToken_ < tokens_.size())
      draft.uses.push_back(takeOperand());
  } else {
    draft.uses.push_back(intrinsic);
    IntrinsicWords words = intrinsicWords(intrinsic, function_.target, location_);
    for (const std::string& word : words.arguments) {
      if (!word.starts_with("#i") || nextToken_ == tokens_.size() ||
          tokens_[nextToken_].kind != Token::Kind::Number) {
        draft.uses.push_back(takeOperand());
        continue;
      }
      unsigned bits = 32;
      std::from_chars(word.data() + 2, word.data() + word.size(), bits);
      draft.uses.emplace_back(addConstant(Type::scalar(bits), take().number));
    }
  }
  if (info(intrinsic.intrinsic())
          .flags.hasAny({IntrinsicFlag::SideEffects, IntrinsicFlag::WritesMemory}))
    draft.flags.set(InstFlag::SideEffects);
}

Value BodyReader::addConstant(Type type, uint64_t bits) {
  registers_.push_back(
      {.name = "constant", .type = type, .isUsed = true, .isPooled = true, .constant = bits});
  return Value(registers_.size() - 1);
}

/// The pool has nothing wider than 64 bits, so this is put together from dwords.
void BodyReader::takeWideConstant(Draft& draft, Type type) {
  take();
  if (type.dwords() != wideConstant_.size())
    fail(location_, "this constant is not of its register's size");
  Draft whole{G_MERGE_VALUES, {}, draft.defs};
  for (uint32_t dword : wideConstant_)
    whole.uses.emplace_back(addConstant(s32, dword));
  if (type.isScalar() && type.bits() % 32 == 0) {
    draft = whole;
    return;
  }
  whole.defs[0] = Value(registers_.size());
  registers_.push_back({.name = "constant",
                        .type = Type::scalar(type.dwords() * 32),
                        .bank = registers_[draft.defs[0].payload].bank,
                        .isUsed = true});
  append(whole);
  draft.opcode = type.isPointer() ? G_INTTOPTR : G_TRUNC;
  draft.uses = whole.defs;
}

/// The note gives the first use, which says where in the module the constraints are.
void BodyReader::takeAssemblyOperands(Draft& draft) {
  if (take().kind != Token::Kind::Text)
    fail(location_, "INLINEASM must start with its text");
  takeNumber(0, UINT8_MAX);
  draft.uses.emplace_back();
  while (nextToken_ < tokens_.size()) {
    takeNumber(INT32_MIN, UINT32_MAX);
    if (nextToken_ < tokens_.size() && tokens_[nextToken_].isDef)
      draft.defs.push_back(take().operand);
    else
      draft.uses.push_back(takeOperand(true));
  }
}

void BodyReader::takeConstant(Draft& draft) {
  Type type = draft.defs.size() == 1 && draft.defs[0].isValue()
                  ? registers_[draft.defs[0].payload].type
                  : Type();
  if (!type || type.isVector())
    fail(location_, "{} must define one scalar or pointer", opcodeName_);
  if (type.bits() > 64 && !tokens_.empty() && tokens_[0].kind == Token::Kind::WideNumber)
    return takeWideConstant(draft, type);
  int64_t bits = takeNumber(INT64_MIN, INT64_MAX);
  if (type.bits() > 64)
    fail(location_, "this constant is not of its register's size");
  bits &= lowBits(type.bits());
  draft.uses = {imm(bits), imm(bits >> 32)};
}

void BodyReader::takeFence(Draft& draft) {
  constexpr auto kWeakest = static_cast<unsigned>(Ordering::Acquire);
  MemoryOperand& memory = draft.memory.emplace();
  int64_t ordering = takeNumber(kOrderingNumbers[kWeakest], std::end(kOrderingNumbers)[-1]);
  memory.ordering =
      static_cast<Ordering>(std::ranges::find(kOrderingNumbers, ordering) - kOrderingNumbers);
  const std::string& scope = names_.scopes[takeNumber(0, names_.scopes.size() - 1)];
  if (!setScope(memory, scope))
    fail(location_, "the scope '{}' is not supported", scope);
}

void BodyReader::takePseudoOperands(Draft& draft) {
  switch (draft.opcode) {
  case G_INTRINSIC:
    return takeIntrinsicOperands(draft);
  case INLINEASM:
    return takeAssemblyOperands(draft);
  case G_CONSTANT:
    return takeConstant(draft);
  case G_FENCE:
  case ATOMIC_FENCE:
    return takeFence(draft);
  case ADJCALLSTACKUP:
  case ADJCALLSTACKDOWN:
  case SI_PC_ADD_REL_OFFSET: // The second operand follows from the first.
    draft.uses = {takeOperand()};
    take();
    return;
  case G_SI_CALL:
  case SI_CALL:
    draft.uses = {takeOperand(), takeOperand()};
    if (const Token& mask = take(); mask.kind != Token::Kind::Other)
      fail(mask.location, "expected 'csr_amdgpu'");
    return;
  case G_SHUFFLE_VECTOR:
    draft.uses = {takeOperand(), takeOperand()};
    if (const Token& mask = take(); mask.kind != Token::Kind::Mask)
      fail(mask.location, "expected 'shufflemask'");
    draft.uses.insert(draft.uses.end(), shuffleMask_.begin(), shuffleMask_.end());
    return;
  case INSERT_SUBREG: {
    draft.uses = {takeOperand(), takeOperand()};
    const Token& part = take();
    if (part.kind != Token::Kind::Subregister)
      fail(part.location, "expected a sub-register");
    draft.uses.push_back(imm(part.operand.offset));
    return;
  }
  case REG_SEQUENCE:
    for (unsigned first = 0; nextToken_ < tokens_.size();) {
      draft.uses.push_back(takeOperand());
      const Token& part = take();
      if (part.kind != Token::Kind::Subregister || part.operand.offset != first)
        fail(part.location, "expected %subreg.sub{}: the parts must be in order", first);
      first += part.operand.dwords;
    }
    return;
  default:
    while (nextToken_ < tokens_.size())
      draft.uses.push_back(takeOperand());
  }
}

void BodyReader::takeImplicitOperands(Draft& draft, OpcodeFlags implied) {
  if (nextToken_ < tokens_.size())
    fail(tokens_[nextToken_].location, "{} has too many operands", opcodeName_);
  for (const Token& token : implicitTokens_)
    if (Operand operand = token.operand; token.kind == Token::Kind::Operand &&
                                         !isImplied(implied, operand) &&
                                         operand != implicitUse(physical(reg::kFlatScratchLo, 2))) {
      operand.flags.clear(OperandFlag::OpSel);
      draft.uses.push_back(operand);
    }
  if (has(draft.opcode, OpcodeFlag::BoundedByM0) && implied.has(OpcodeFlag::ReadsM0))
    draft.uses.push_back(implicitUse(physical(reg::kM0)));
}

/// Adds the instruction's assembly to the module, and returns its index there.
uint32_t BodyReader::readConstraints(size_t outputCount) {
  InlineAssembly assembly{assemblyText_};
  scanner_.expect("(");
  while (!scanner_.accept(")")) {
    if (!assembly.constraints.empty())
      scanner_.expect(",");
    bool isOutput = assembly.constraints.size() < outputCount;
    size_t bank = kConstraintLetters.find(scanner_.peek());
    if (bank == std::string_view::npos || (isOutput && static_cast<Bank>(bank) == Bank::None))
      scanner_.failExpected("a constraint");
    scanner_.accept(kConstraintLetters.substr(bank, 1));
    InlineAssembly::Constraint& constraint = assembly.constraints.emplace_back();
    constraint.bank = static_cast<Bank>(bank);
    if (scanner_.accept("@"))
      constraint.fixed = scanner_.number(reg::kCount - 1);
    if (!isOutput && outputCount > 0 && scanner_.accept("="))
      constraint.tiedTo = static_cast<int16_t>(scanner_.number(outputCount - 1));
    constraint.earlyClobber = scanner_.accept("&");
  }
  assembly.clobbersMemory = scanner_.acceptWord("clobbers-memory");
  names_.module.inlineAssembly.push_back(std::move(assembly));
  return names_.module.inlineAssembly.size() - 1;
}

/// Returns whether the instruction only stands in for an operand.
bool BodyReader::readInstructionNote(Draft& draft) {
  bool isStandIn = false;
  auto acceptFlag = [&](const auto& table, auto& flags) {
    for (auto [flag, word] : table) {
      if (scanner_.acceptWord(word)) {
        flags.set(flag);
        return true;
      }
    }
    return false;
  };
  for (bool hasNote = scanner_.acceptNote(); hasNote && !scanner_.atLineEnd();) {
    if (scanner_.acceptWord("inline"))
      isStandIn = true;
    else if (draft.opcode == S_CBRANCH_VCCNZ && draft.uses.size() == 2 &&
             scanner_.acceptWord("divergent"))
      draft = {
          SI_NON_UNIFORM_BRCOND_PSEUDO, {}, {}, {draft.uses[1].withoutModifiers(), draft.uses[0]}};
    else if (draft.memory && scanner_.accept("object="))
      draft.memory->object = memoryObject(scanner_.number());
    else if (draft.memory && scanner_.accept("scopes="))
      draft.memory->scopes.inside = scanner_.number();
    else if (draft.memory && scanner_.accept("noalias="))
      draft.memory->scopes.outside = scanner_.number();
    else if (draft.memory && scanner_.accept("tbaa="))
      draft.memory->typeTag.code = scanner_.number();
    else if (draft.opcode == INLINEASM && scanner_.accept("constraints="))
      draft.uses[0] = imm(readConstraints(draft.defs.size()));
    else if (draft.opcode == INLINEASM && scanner_.accept("assembly="))
      draft.uses[0] = imm(scanner_.number());
    else if (draft.opcode == G_BR && scanner_.accept("unroll="))
      function_.blocks.back().unrollHint = readUnrollHint(scanner_);
    else if (!acceptFlag(kNotedFlags, draft.flags) &&
             !(draft.memory && acceptFlag(kNotedMemoryFlags, draft.memory->flags)))
      scanner_.failExpected("a note on the instruction");
  }
  const std::vector<InlineAssembly>& known = function_.module.inlineAssembly;
  if (draft.opcode == INLINEASM &&
      (draft.uses[0].isNone() || draft.uses[0].payload >= known.size() ||
       known[draft.uses[0].payload].text != assemblyText_))
    fail(location_, "INLINEASM is supported only as swell prints it");
  return isStandIn;
}

/// Where liveness is not tracked, LLVM lets a generic instruction read its own result.
void BodyReader::undefineSelfUses(Draft& draft) {
  if (tracksLiveness_ || !has(draft.opcode, OpcodeFlag::Generic) || draft.opcode == G_PHI)
    return;
  for (Operand& use : draft.uses) {
    if (!use.isValue() || std::ranges::count(draft.defs, use) == 0)
      continue;
    Type type = registers_[std::exchange(use.payload, registers_.size())].type;
    registers_.push_back({"undefined", location_, type, Bank::None, 0, true, true, true});
  }
}

/// Takes in the definitions that are in no block: the pool's, and those that stand in for operands.
bool BodyReader::absorb(const Draft& draft, bool isStandIn) {
  bool isConstant = draft.opcode == G_CONSTANT && draft.uses.size() == 2;
  bool isPooled = isConstant || (draft.opcode == G_IMPLICIT_DEF && draft.uses.empty());
  if ((!isPooled && !isStandIn) || draft.defs.size() != 1 || !draft.defs[0].isValue())
    return false;
  if (isStandIn && draft.uses.size() == 1 && draft.uses[0].isValue()) {
    bool namesResult = draft.opcode == G_TRUNC;
    VirtualRegister& alias = registers_[(namesResult ? draft.uses : draft.defs)[0].payload];
    if (std::exchange(alias.isStandIn, true))
      fail(location_, "%{} is defined twice", alias.name);
    alias.original = (namesResult ? draft.defs : draft.uses)[0].payload;
    return true;
  }
  VirtualRegister& result = registers_[draft.defs[0].payload];
  if (std::exchange(result.isDefined, true))
    fail(location_, "%{} is defined twice", result.name);
  if (isStandIn) {
    if (!draft.uses.empty() && !draft.uses[0].isConstant())
      fail(location_, "only a constant or a copy can be inline");
    result.isStandIn = true;
    result.replacement = draft.uses.empty() ? Operand() : draft.uses[0];
    return true;
  }
  result.isPooled = result.bank <= Bank::Sgpr;
  result.isFloat = opcodeName_ == "G_FCONSTANT" &&
                   (result.type == s16 || result.type == s32 || result.type == s64);
  if (isConstant)
    result.constant = draft.uses[0].payload | uint64_t{draft.uses[1].payload} << 32;
  return result.isPooled;
}

void BodyReader::append(const Draft& draft) {
  if (draft.defs.size() > UINT16_MAX)
    fail(location_, "{} has too many results", opcodeName_);
  InstId id =
      function_.addInst(draft.opcode, draft.defs.size(), draft.defs.size() + draft.uses.size());
  Inst& inst = function_[id];
  std::ranges::copy(draft.defs, inst.defs().begin());
  std::ranges::copy(draft.uses, inst.uses().begin());
  inst.flags = draft.flags;
  inst.location = location_;
  if (draft.memory)
    inst.memory = function_.memoryOperands.add(*draft.memory);
  Builder(function_, BlockId(function_.blocks.size() - 1)).append(id);
}

void BodyReader::readInstruction() {
  location_ = scanner_.location();
  namesHalf_ = false;
  Draft draft;
  auto atFlag = [&](std::span<const std::string_view> names) {
    std::string_view word = scanner_.peekWord();
    return !word.empty() && std::ranges::count(names, word) != 0;
  };
  constexpr auto kWordFlags =
      std::span(kFlagNames).first(static_cast<size_t>(InstFlag::DualWithNext));
  auto atOpcode = [&] { return scanner_.peek() >= 'A' && scanner_.peek() <= 'Z'; };
  if (!atOpcode() && !atFlag(kWordFlags) && !atFlag(kUnusedFlags)) {
    do {
      Token token = readToken();
      if ((!token.operand.isValue() && !token.operand.isRegister()) ||
          token.operand.has(OperandFlag::Implicit))
        fail(token.location, "a result must be a register");
      draft.defs.push_back(token.operand);
    } while (scanner_.accept(","));
    scanner_.expect("=");
  }
  while (!atOpcode()) {
    if (atFlag(kWordFlags))
      draft.flags.set(
          static_cast<InstFlag>(std::ranges::find(kFlagNames, scanner_.peekWord()) - kFlagNames));
    else if (!atFlag(kUnusedFlags))
      scanner_.failExpected("an opcode");
    scanner_.word();
  }
  SourceLocation nameLocation = scanner_.location();
  opcodeName_ = scanner_.word();
  if (isRemarkOpcode(opcodeName_) && draft.defs.empty())
    return readRemark();

  std::optional<Draft> second;
  if (size_t infix = opcodeName_.find(kPairInfix);
      opcodeName_.starts_with(kPairPrefix) && infix != std::string_view::npos) {
    auto half = [&](std::string_view name) {
      return findOpcode("V_" + std::string(name), nameLocation);
    };
    draft.opcode = half(opcodeName_.substr(kPairPrefix.size(), infix - kPairPrefix.size()));
    second.emplace().opcode = half(withoutSuffix(
        withoutSuffix(opcodeName_.substr(infix + kPairInfix.size()), "_gfx11"), "_gfx12"));
    if (draft.defs.size() != 2)
      fail(location_, "a VOPD pair has two results");
    second->defs = {draft.defs[1]};
    draft.defs.pop_back();
    draft.flags.set(InstFlag::DualWithNext);
  } else if (opcodeName_ != "BUNDLE") {
    draft.opcode = findOpcode(opcodeName_, nameLocation);
  }

  readOperandList();
  if (draft.opcode != None)
    finishInstruction(draft, second);
  else if (scanner_.peek() != '{')
    scanner_.failExpected("'{'");
}

void BodyReader::readRemark() {
  Remark& remark = document_.remarks.lines.emplace_back();
  remark.block = BlockId(function_.blocks.size() - 1);
  if (const std::vector<InstId>& insts = function_[remark.block].insts; !insts.empty())
    remark.neighbour = function_[insts.back()].location;
  remark.text = {std::string(opcodeName_)};
  while (true) {
    remark.text.back() += scanner_.textUntil("%");
    if (scanner_.atLineEnd())
      break;
    if (scanner_.startsWith("%stack.") || scanner_.startsWith("%fixed-stack.")) {
      remark.registers.push_back(readToken().operand);
    } else {
      SourceLocation location = scanner_.location();
      scanner_.expect("%");
      Operand named = Value(registerNumber(scanner_.registerWord(), location));
      if (scanner_.accept(".")) {
        Operand part = readSubregister();
        named = named.part(part.offset, part.dwords);
      }
      scanner_.textUntil(",("); // Its class or bank, and then its type.
      if (scanner_.accept("("))
        scanner_.skipBalanced('(', ')');
      remark.registers.push_back(named);
    }
    remark.text.emplace_back();
  }
  remark.text.back().erase(remark.text.back().find_last_not_of(" \t") + 1);
}

void BodyReader::readOperandList() {
  tokens_.clear();
  implicitTokens_.clear();
  nextToken_ = 0;
  bool more = !scanner_.atLineEnd() && scanner_.peek() != '{' && !scanner_.startsWith("::");
  for (; more; more = scanner_.accept(",")) {
    if (scanner_.acceptWord("debug-location")) {
      scanner_.expect("!");
      std::string_view node = scanner_.textUntil(", \t{");
      if (node.empty())
        scanner_.failExpected("a metadata node");
      if (opcodeName_ != "BUNDLE")
        document_.remarks.debugLocations[location_.offset] = node;
      continue;
    }
    Token token = readToken();
    (token.operand.has(OperandFlag::Implicit) ? implicitTokens_ : tokens_).push_back(token);
  }
  accesses_.clear();
  for (more = scanner_.accept("::"); more; more = scanner_.accept(","))
    readMemoryOperand();
}

/// A machine instruction that joins plain accesses gets one, of unknown size, that covers them all.
void BodyReader::mergeAccesses() {
  for (; accesses_.size() > 1 && accesses_.back().memory.isSimple(); accesses_.pop_back()) {
    MemoryOperand& all = accesses_[0].memory;
    const MemoryOperand& last = accesses_.back().memory;
    if (!all.isSimple())
      return;
    all = {.space = all.space == last.space ? all.space : AddressSpace::Flat,
           .alignLog2 = std::min(all.alignLog2, last.alignLog2)};
  }
}

void BodyReader::finishInstruction(Draft& draft, std::optional<Draft>& second) {
  if (namesHalf_ && !isTrue16(opcodeName_))
    fail(location_, "half of a register is supported only in a _t16 instruction");
  bool copies = copiesMemory(draft.opcode);
  if (copies && accesses_.size() != 2)
    fail(location_, "{} needs two memory operands", opcodeName_);
  if (copies && accesses_[0].loads)
    std::swap(accesses_[0], accesses_[1]);
  if (info(draft.opcode).format != Format::Pseudo)
    mergeAccesses();
  if (!copies && accesses_.size() > 1)
    fail(location_, "more than one memory operand is not supported");
  if (!accesses_.empty())
    draft.memory = accesses_[0].memory;
  OpcodeFlags implied = impliedFlags(draft.opcode, function_.target);
  if (info(draft.opcode).format == Format::Pseudo)
    takePseudoOperands(draft);
  else
    takeMachineOperands(draft);
  if (second) {
    takeMachineOperands(*second);
    implied |= impliedFlags(second->opcode, function_.target);
  }
  takeImplicitOperands(draft, implied);
  undefineSelfUses(draft);
  if (draft.opcode == G_TRUNC && !draft.defs.empty() && draft.defs[0].isValue())
    registers_[draft.defs[0].payload].isTruncated = true;
  if (opcodeName_.starts_with("G_AMDGPU_S_BUFFER_LOAD") && !draft.memory && !draft.defs.empty() &&
      draft.defs[0].isValue()) {
    uint32_t bits = opcodeName_.ends_with("BYTE") ? 8
                    : opcodeName_.ends_with("SHORT")
                        ? 16
                        : registers_[draft.defs[0].payload].type.bits();
    draft.memory = {.bits = bits,
                    .flags = {MemoryFlag::Invariant, MemoryFlag::Dereferenceable},
                    .alignLog2 = 2};
  }
  if (absorb(draft, readInstructionNote(draft)))
    return;
  append(draft);
  if (copies)
    function_.memoryOperands.add(accesses_[1].memory);
  if (second)
    append(*second);
}

} // namespace swell
