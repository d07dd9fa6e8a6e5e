// Operands and memory operands, as they are written.
#include "mir/spelling.h"
#include "mirtext/body_reader.h"
#include "read/intrinsic_table.h"
#include "read/ir_floats.h"

#include <algorithm>
#include <charconv>

namespace swell {
namespace {

constexpr unsigned kWidestRegisterBits = 1024;

std::optional<unsigned> positionOf(std::span<const std::string_view> names, std::string_view name) {
  auto found = std::ranges::find(names, name);
  return found == names.end() || name.empty() ? std::nullopt
                                              : std::optional<unsigned>(found - names.begin());
}

constexpr std::pair<std::string_view, Bank> kClassPrefixes[] = {
    {"sgpr_", Bank::Sgpr}, {"sreg_", Bank::Sgpr}, {"vgpr_", Bank::Vgpr}, {"vreg_", Bank::Vgpr},
    {"agpr_", Bank::Agpr}, {"areg_", Bank::Agpr}, {"av_", Bank::Vgpr},   {"ccr_sgpr_", Bank::Sgpr}};

/// Liveness hints, which passes work out for themselves.
constexpr std::string_view kHints[] = {"killed",   "dead",          "renamable",
                                       "internal", "early-clobber", "debug-use"};

} // namespace

uint32_t BodyReader::registerNumber(std::string_view name, SourceLocation location) {
  uint32_t& number = registerNumbers_[name];
  if (number == NameTable::kAbsent) {
    number = registers_.size();
    registers_.push_back({name, location});
  }
  return number;
}

/// LLVM's tests name AGPRs whatever the processor, which passes need not mind.
void BodyReader::noteAgpr(SourceLocation location) {
  if (!function_.target.has(Feature::Matrix) && !document_.obstacle)
    document_.obstacle.emplace(fmt::format("{} has no AGPRs", function_.target.processor->name),
                               location);
}

void BodyReader::setClass(VirtualRegister& target, std::string_view name, SourceLocation location) {
  Bank bank = Bank::None;
  unsigned bits = 0;
  if (std::optional<unsigned> position = positionOf(kBankNames, name)) {
    bank = static_cast<Bank>(*position);
  } else {
    for (auto [prefix, classBank] : kClassPrefixes) {
      if (name.starts_with(prefix)) {
        bank = classBank;
        std::from_chars(name.data() + prefix.size(), name.data() + name.size(), bits);
      }
    }
    if (name == "sreg_1" || name == "vreg_1") {
      bank = Bank::Vcc;
      bits = function_.target.waveSize();
    }
    if (bits == 0 || bits % 32 != 0 || bits > kWidestRegisterBits)
      fail(location, "the register class or bank '{}' is not supported", name);
    if (name == className(Bank::Vcc, function_.target.laneMaskDwords(), function_.target))
      bank = Bank::Vcc;
  }
  if (bank == Bank::Agpr)
    noteAgpr(location);
  if (target.bank != Bank::None && (target.bank != bank || target.classDwords != bits / 32))
    fail(location, "%{} already has another class or bank", target.name);
  target.bank = bank;
  target.classDwords = bits / 32;
}

/// Gives only `offset` and `dwords`.
Operand BodyReader::readSubregister() {
  constexpr unsigned kLastDword = kWidestRegisterBits / 32 - 1;
  SourceLocation location = scanner_.location();
  if (!scanner_.accept("sub"))
    fail(location, "the sub-register '{}' is not supported", scanner_.peekWord());
  Operand part;
  part.offset = scanner_.number(kLastDword);
  for (part.dwords = 1; scanner_.accept("_sub"); ++part.dwords)
    if (scanner_.number(kLastDword) != part.offset + unsigned{part.dwords})
      fail(location, "a sub-register's dwords must be consecutive");
  return part;
}

Operand BodyReader::readVirtualRegister() {
  SourceLocation location = scanner_.location();
  scanner_.expect("%");
  Operand operand = Value(registerNumber(scanner_.registerWord(), location));
  VirtualRegister& target = registers_[operand.payload];
  target.isUsed = true;
  if (scanner_.accept(".")) {
    Operand part = readSubregister();
    operand = operand.part(part.offset, part.dwords);
  }
  if (!scanner_.startsWith("::") && scanner_.accept(":"))
    setClass(target, scanner_.word(), location);
  if (!scanner_.startsWith("(tied-def") && scanner_.accept("(")) {
    Type type = scanner_.type();
    if (target.type && target.type != type)
      fail(location, "%{} already has type {}", target.name, toString(target.type));
    target.type = type;
    scanner_.expect(")");
  }
  return operand;
}

Operand BodyReader::readFrameSlot(bool isFixed) {
  SourceLocation location = scanner_.location();
  uint32_t id = scanner_.number();
  if (scanner_.accept("."))
    scanner_.name();
  const std::vector<FrameSlot>& slots = frameSlots_[isFixed];
  if (id >= slots.size() || !slots[id])
    fail(location, "stack object {} is not declared", id);
  return slots[id];
}

Operand BodyReader::readSymbol() {
  Symbol symbol;
  if (scanner_.accept("target-flags(")) {
    SourceLocation location = scanner_.location();
    scanner_.expect("amdgpu-");
    std::string_view name = scanner_.word();
    std::optional<unsigned> position = positionOf(kRelocationNames, name);
    if (!position)
      fail(location, "the target flag 'amdgpu-{}' is not supported", name);
    symbol.relocation = static_cast<Relocation>(*position);
    scanner_.expect(")");
  }
  SourceLocation location = scanner_.location();
  scanner_.expect("@");
  std::string name = scanner_.name();
  symbol.global = GlobalId(names_.globals.find(name));
  if (!symbol.global)
    fail(location, "the IR has no global named '{}'", name);
  if (scanner_.accept("+") || scanner_.peek() == '-') {
    bool isNegative = scanner_.accept("-");
    auto magnitude = static_cast<uint64_t>(scanner_.integer());
    symbol.offset = static_cast<int64_t>(isNegative ? -magnitude : magnitude);
  }
  // Equal symbols must be equal operands, for two instructions to share a literal.
  auto [entry, isNew] = symbols_.try_emplace({symbol.global, symbol.relocation, symbol.offset});
  if (isNew)
    entry->second = function_.symbols.add(symbol);
  return entry->second;
}

/// The opcode's spelling gives the effects of one that this processor has no row for.
Operand BodyReader::readIntrinsic() {
  SourceLocation location = scanner_.location();
  IntrinsicUse use{scanner_.word()};
  scanner_.expect(")");
  if (!use.name.starts_with("llvm."))
    fail(location, "'{}' is not an intrinsic", use.name);
  if (lookUpIntrinsic(use, function_.target) && !use.target.isNone())
    return use.target;
  std::vector<std::string>& names = names_.module.unlistedIntrinsics;
  size_t index = std::ranges::find(names, use.name) - names.begin();
  if (index > kUnlistedIndexMask)
    fail(location, "this file has too many intrinsics that swell does not know");
  if (index == names.size())
    names.emplace_back(use.name);
  constexpr Intrinsic kRows[2][2] = {
      {Intrinsic::Unlisted, Intrinsic::UnlistedConvergent},
      {Intrinsic::UnlistedWithEffects, Intrinsic::UnlistedConvergentWithEffects}};
  bool isConvergent = opcodeName_.starts_with("G_INTRINSIC_CONVERGENT");
  return {kRows[opcodeName_.ends_with("_W_SIDE_EFFECTS")][isConvergent],
          static_cast<unsigned>(index)};
}

void BodyReader::readShuffleMask() {
  shuffleMask_.clear();
  do
    shuffleMask_.push_back(scanner_.acceptWord("undef") || scanner_.acceptWord("-1")
                               ? imm(-1)
                               : imm(scanner_.number(INT32_MAX)));
  while (scanner_.accept(","));
  scanner_.expect(")");
}

/// It follows the callee, and is kept as what that function overwrites.
void BodyReader::readRegisterMask() {
  if (tokens_.empty() || !tokens_.back().operand.isSymbol())
    fail(scanner_.location(), "only a direct call can list the registers that it preserves");
  std::vector<bool> isPreserved(reg::kCount);
  for (bool more = scanner_.peek() != ')'; more; more = scanner_.accept(",")) {
    scanner_.expect("$");
    if (Operand named = findRegister(scanner_.registerWord()); named.dwords == 1)
      isPreserved[named.reg()] = true;
  }
  scanner_.expect(")");
  GlobalId callee = function_.symbols[tokens_.back().operand.symbol()].global;
  std::vector<Register>& overwritten = names_.module.globals[callee].overwrittenRegisters;
  for (Register r : std::exchange(overwritten, {}))
    isPreserved[r] = false;
  for (Register r = 0; r < reg::kAgpr0; ++r)
    if (isGeneralRegister(r) && !isPreserved[r])
      overwritten.push_back(r);
}

void BodyReader::readWideConstant(unsigned bits) {
  bool isNegative = scanner_.accept("-");
  SourceLocation location = scanner_.location();
  std::string_view digits = scanner_.word();
  if (digits.size() > bits || digits.find_first_not_of("0123456789") != std::string_view::npos)
    fail(location, "'{}' is not a number of {} bits", digits, bits);
  wideConstant_.assign(divideRoundingUp(bits, 32), 0);
  for (char digit : digits) {
    uint64_t carry = digit - '0';
    for (uint32_t& dword : wideConstant_) {
      carry += uint64_t{dword} * 10;
      dword = static_cast<uint32_t>(std::exchange(carry, carry >> 32));
    }
  }
  for (uint64_t i = 0, carry = 1; isNegative && i < wideConstant_.size(); ++i) {
    carry += ~wideConstant_[i];
    wideConstant_[i] = static_cast<uint32_t>(std::exchange(carry, carry >> 32));
  }
}

Operand BodyReader::readPredicate(bool isFloat) {
  std::optional<unsigned> position = isFloat ? positionOf(kFloatPredicates, scanner_.peekWord())
                                             : positionOf(kIntegerPredicates, scanner_.peekWord());
  if (!position)
    scanner_.failExpected("a predicate");
  scanner_.word();
  scanner_.expect(")");
  return static_cast<Predicate>(*position + (isFloat ? 0 : static_cast<unsigned>(Predicate::Eq)));
}

/// The bits of `float 1.0` or the like.
int64_t BodyReader::readFloatConstant() {
  SourceLocation location = scanner_.location();
  std::string_view type = scanner_.word();
  bool isShort = type == "half" || type == "bfloat";
  if (isShort && scanner_.accept(type == "half" ? "0xH" : "0xR")) {
    std::string_view digits = scanner_.word();
    uint16_t bits = 0;
    if (digits.size() != 4 ||
        std::from_chars(digits.data(), digits.data() + 4, bits, 16).ptr != digits.data() + 4)
      fail(location, "expected four hexadecimal digits");
    return bits;
  }
  double value = 0;
  if (scanner_.startsWith("0x")) {
    value = std::bit_cast<double>(scanner_.integer());
  } else {
    std::string text(scanner_.word());
    if (scanner_.accept("+"))
      text += scanner_.word();
    auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error != std::errc() || end != text.data() + text.size())
      fail(location, "'{}' is not a number", text);
  }
  if (type == "double")
    return std::bit_cast<int64_t>(value);
  if (isShort) {
    std::optional<uint64_t> bits = narrowExactly(
        std::bit_cast<uint64_t>(value), type == "half" ? TypeKind::Half : TypeKind::BFloat);
    if (!bits)
      fail(location, "'{}' cannot hold this number exactly; write it in hexadecimal", type);
    return static_cast<int64_t>(*bits);
  }
  if (value == value)
    return std::bit_cast<uint32_t>(static_cast<float>(value));
  // A conversion would quiet a signalling NaN.
  constexpr unsigned kFloatFraction = 23;
  constexpr unsigned kDoubleFraction = 52;
  auto bits = std::bit_cast<uint64_t>(value);
  return (bits >> 32 & ~lowBits(kFloatFraction + 6)) | lowBits(8) << kFloatFraction |
         (bits & lowBits(kDoubleFraction)) >> (kDoubleFraction - kFloatFraction);
}

void BodyReader::readBareToken(Token& token) {
  using Kind = Token::Kind;
  std::string_view word = scanner_.peekWord();
  if (scanner_.accept("$")) {
    std::string_view name = scanner_.registerWord();
    bool isHalf = name.starts_with("vgpr") && (name.ends_with("_lo16") || name.ends_with("_hi16"));
    token.operand = findRegister(isHalf ? name.substr(0, name.rfind('_')) : name);
    token.operand.flags.set(OperandFlag::OpSel, isHalf && name.ends_with("_hi16"));
    token.isHalf = isHalf;
    if (name == "mode")
      token.kind = Kind::Other;
    else if (token.operand.isNone() && name != "noreg")
      fail(token.location, "the register '${}' is not supported", name);
    if (token.operand.payload >= reg::kAgpr0)
      noteAgpr(token.location);
  } else if (scanner_.accept("%bb.")) {
    token.operand = BlockId(blockNumber());
  } else if (bool isFixed = scanner_.accept("%fixed-stack.");
             isFixed || scanner_.accept("%stack.")) {
    token.operand = readFrameSlot(isFixed);
  } else if (scanner_.accept("%subreg.")) {
    token.kind = Kind::Subregister;
    token.operand = readSubregister();
  } else if (scanner_.peek() == '%') {
    token.operand = readVirtualRegister();
  } else if (scanner_.peek() == '@' || word == "target-flags") {
    token.operand = readSymbol();
  } else if (scanner_.accept("intrinsic(@")) {
    token.operand = readIntrinsic();
  } else if (bool isFloat = scanner_.accept("floatpred("); isFloat || scanner_.accept("intpred(")) {
    token.operand = readPredicate(isFloat);
  } else if (scanner_.accept("&")) {
    token.kind = Kind::Text;
    assemblyText_ = scanner_.name();
    for (GlobalId symbol : function_.module.scratchSymbols)
      if (symbol && opcodeName_ != "INLINEASM" &&
          function_.module.globals[symbol].name == assemblyText_)
        token = {.operand = function_.symbols.add({symbol, Relocation::Abs32Lo}),
                 .location = token.location};
  } else if (scanner_.accept("CustomRegMask(")) {
    token.kind = Kind::Other;
    readRegisterMask();
  } else if (word.starts_with("csr_amdgpu")) {
    function_.info.callsGraphicsFunction |= scanner_.word().starts_with("csr_amdgpu_si_gfx");
    token.kind = Kind::Other;
  } else if (scanner_.atNumber()) {
    token.kind = Kind::Number;
    token.number = scanner_.integer();
  } else if (word == "half" || word == "bfloat" || word == "float" || word == "double") {
    token.kind = Kind::Number;
    token.number = readFloatConstant();
  } else if (word.size() > 1 && word[0] == 'i' && std::isdigit(word[1])) {
    scanner_.expect("i");
    unsigned bits = scanner_.number(kMaxIntegerBits);
    token.kind = bits > 64 ? Kind::WideNumber : Kind::Number;
    if (bits > 64)
      readWideConstant(bits);
    else if (!scanner_.acceptWord("false"))
      token.number = scanner_.acceptWord("true") ? 1 : scanner_.integer();
  } else if (scanner_.accept("shufflemask(")) {
    token.kind = Kind::Mask;
    readShuffleMask();
  } else if (word.empty()) {
    scanner_.failExpected("an operand");
  } else {
    fail(token.location, "the operand '{}' is not supported", word);
  }
}

BodyReader::Token BodyReader::readToken() {
  using enum OperandFlag;
  Token token{.location = scanner_.location()};
  Operand::Modifiers flags;
  unsigned parentheses = 0;
  while (true) {
    std::string_view word = scanner_.peekWord();
    std::optional<unsigned> modifier = positionOf(kModifierNames, word);
    if (word == "implicit")
      flags.set(Implicit);
    else if (word == "implicit-def")
      flags |= {Implicit, ImplicitDef};
    else if (word == "undef")
      flags.set(Undef);
    else if (word == "def")
      token.isDef = true;
    else if (!modifier && !positionOf(kHints, word))
      break;
    scanner_.word();
    if (modifier) {
      flags.set(static_cast<OperandFlag>(*modifier));
      scanner_.expect("(");
      ++parentheses;
    }
  }
  readBareToken(token);
  for (; parentheses > 0; --parentheses)
    scanner_.expect(")");
  if (scanner_.accept("(tied-def"))
    scanner_.skipBalanced('(', ')');
  // An implicit operand stands for the whole register.
  namesHalf_ |= token.isHalf && !flags.has(Implicit);
  token.operand.flags = flags.has(Implicit) ? flags : token.operand.flags | flags;
  if (flags.hasAny({Implicit, Undef}) && token.kind != Token::Kind::Other &&
      !token.operand.isValue() && !token.operand.isRegister())
    fail(token.location, "only a register can be implicit or undefined");
  return token;
}

/// What an access is from, into or on, which only LLVM's alias analysis uses.
void BodyReader::readPointerInfo() {
  if (scanner_.accept("`")) {
    scanner_.skipBalanced('\0', '`');
    return;
  }
  if (!scanner_.accept("%") && !scanner_.accept("@"))
    scanner_.acceptWord("custom");
  if (scanner_.name() == "ir.")
    scanner_.name();
}

void BodyReader::readMemoryOperand() {
  auto& [memory, loads, stores] = accesses_.emplace_back();
  scanner_.expect("(");
  while (!scanner_.startsWith("load") && !scanner_.startsWith("store")) {
    const auto* row = std::ranges::find_if(
        kMemoryFlags, [&](const auto& each) { return scanner_.startsWith(each.second); });
    if (row == std::end(kMemoryFlags))
      scanner_.failExpected("'load', 'store' or a flag of a memory access");
    scanner_.expect(row->second);
    memory.flags.set(row->first);
  }
  loads = scanner_.acceptWord("load");
  stores = scanner_.acceptWord("store");
  if (SourceLocation location = scanner_.location(); scanner_.accept("syncscope(")) {
    if (std::string name = scanner_.name(); !setScope(memory, name))
      fail(location, "the scope '{}' is not supported", name);
    scanner_.expect(")");
  }
  for (Ordering* ordering : {&memory.ordering, &memory.failureOrdering}) {
    if (std::optional<unsigned> position = positionOf(kOrderingNames, scanner_.peekWord())) {
      *ordering = static_cast<Ordering>(*position);
      scanner_.word();
    }
  }
  if (scanner_.accept("(")) {
    // A vector's size is written as a scalar, which can be wider than any value.
    memory.bits = scanner_.accept("s") ? scanner_.number(kMaxVectorBits) : scanner_.type().bits();
    scanner_.expect(")");
  } else if (!scanner_.acceptWord("unknown-size")) {
    memory.bits = scanner_.number(kMaxNumber) * 8; // Older files give bytes.
  }
  if (scanner_.acceptWord("from") || scanner_.acceptWord("into") || scanner_.acceptWord("on"))
    readPointerInfo();
  uint64_t offset = scanner_.accept("+") || scanner_.accept("-") ? scanner_.integer() : 0;
  uint64_t alignment = std::bit_ceil(memory.bytes());
  while (scanner_.accept(",")) {
    SourceLocation location = scanner_.location();
    if (scanner_.acceptWord("addrspace")) {
      memory.space = static_cast<AddressSpace>(scanner_.number(UINT16_MAX));
    } else if (scanner_.acceptWord("align") || scanner_.acceptWord("basealign")) {
      alignment = scanner_.integer();
      if (!std::has_single_bit(alignment))
        fail(location, "an alignment must be a power of two");
    } else { // Metadata, such as !tbaa, only permits optimisations.
      scanner_.expect("!");
      scanner_.word();
      scanner_.expect("!");
      scanner_.number();
    }
  }
  memory.alignLog2 = std::countr_zero(alignment | offset);
  scanner_.expect(")");
}

} // namespace swell
