// Machine instructions as assembly text.
#include "asm/instruction_printer.h"

#include "asm/assembly_syntax.h"
#include "asm/encoder.h"
#include "asm/expression.h"
#include "asm/wait_fields.h"
#include "mir/module.h"
#include "target/inline_constants.h"

#include <algorithm>
#include <cctype>
#include <iterator>

#include <fmt/format.h>

namespace swell {
namespace {

constexpr std::string_view kFloatNames[] = {"0.5",  "-0.5", "1.0",  "-1.0",      "2.0",
                                            "-2.0", "4.0",  "-4.0", "0.15915494"};

template <class... Args>
void append(std::string& out, fmt::format_string<Args...> format, Args&&... args) {
  fmt::vformat_to(std::back_inserter(out), format, fmt::make_format_args(args...));
}

class Printer {
public:
  Printer(std::string& out, const Inst& inst, const Subtarget& target, OperandNames names,
          bool spellsHalves = false)
      : out_(out), inst_(inst), row_(info(inst.opcode)), operands_(operandInfo(inst.opcode)),
        target_(target), function_(names.function), text_(names.text), spellsHalves_(spellsHalves) {
  }

  void print() {
    out_ += mnemonic(inst_.opcode, target_);
    if (row_.variant == Variant::E32 && row_.operandCount != 0)
      out_ += "_e32";
    else if (row_.variant == Variant::E64 && hasShortForm(inst_.opcode, target_))
      out_ += "_e64";
    else if (isDpp(row_.variant))
      out_ += row_.format >= Format::Vop3 ? "_e64_dpp" : "_dpp";
    else if (row_.variant == Variant::Sdwa)
      out_ += "_sdwa";
    if (printSymbolicImmediate())
      return;
    printSlots(true);
    if (inst_.is(OpcodeFlag::Valu))
      printVectorModifiers();
    if (row_.operandCount != 0 && !inst_.is(OpcodeFlag::Salu) &&
        (operands_.back().operandClass == OperandClass::Field || !inst_.is(OpcodeFlag::Valu) ||
         inst_.is(OpcodeFlag::Mfma)))
      printFields();
  }

  void printHalfOfDual() {
    out_ += "v_dual_";
    out_ += mnemonic(inst_.opcode, target_).substr(std::string_view("v_").size());
    printSlots(false);
  }

private:
  bool printSymbolicImmediate() {
    if (row_.format != Format::Sopp || row_.operandCount == 0 || !inst_[0].isImmediate())
      return false;
    unsigned value = inst_[0].payload & 0xffff;
    switch (inst_.opcode) {
    case Opcode::S_ENDPGM:
      return value == 0;
    case Opcode::S_WAITCNT:
    case Opcode::S_WAITCNT_soft:
      return printWait(value);
    case Opcode::S_WAITCNT_DEPCTR:
      return target_.has(Feature::Gfx10_3Insts) &&
             printCounters(value, depctr::kFields, depctr::kNoWait);
    case Opcode::S_DELAY_ALU:
      return printDelay(value);
    default:
      return false;
    }
  }

  bool printWait(unsigned value) {
    waitcnt::Counts counts = waitcnt::unpack(value, target_.generation());
    waitcnt::Counts largest = waitcnt::largest(target_.generation());
    if (counts == largest || waitcnt::pack(counts, target_.generation()) != value)
      return false;
    for (auto [name, member] : waitcnt::kCounters)
      if (counts.*member != largest.*member)
        append(out_, " {}({})", name, counts.*member);
    return true;
  }

  bool printCounters(unsigned value, std::span<const ImmediateField> fields, unsigned noWait) {
    if (value == noWait || (value & ~noWait) != 0)
      return false;
    for (const ImmediateField& field : fields)
      if (field.get(value) != field.max())
        append(out_, " {}({})", field.name, field.get(value));
    return true;
  }

  bool printDelay(unsigned value) {
    using namespace delay;
    unsigned first = kFirst.get(value);
    unsigned skip = kSkip.get(value);
    unsigned second = value >> kSecond.shift;
    if (std::max(first, second) >= std::size(kDependencyNames) || skip >= std::size(kSkipNames))
      return false;
    append(out_, " instid0({})", kDependencyNames[first]);
    if (skip != 0)
      append(out_, " | instskip({})", kSkipNames[skip]);
    if (second != 0)
      append(out_, " | instid1({})", kDependencyNames[second]);
    return true;
  }

  void printSlots(bool withVcc) {
    const char* separator = " ";
    for (SyntaxSlot slot : syntaxSlots(inst_.opcode)) {
      if (slot.kind == SyntaxSlot::Vcc && !withVcc)
        continue;
      out_ += std::exchange(separator, ", ");
      switch (slot.kind) {
      case SyntaxSlot::Stored:
        printOperand(withSignFolded(inst_[slot.index], target_), operands_[slot.index]);
        break;
      case SyntaxSlot::Vcc:
        printRegister(out_, reg::kVccLo, target_.laneMaskDwords());
        break;
      case SyntaxSlot::M0:
        out_ += "m0";
        break;
      case SyntaxSlot::Off:
        out_ += "off";
        break;
      case SyntaxSlot::ImageAddresses:
        printAddresses();
        break;
      }
    }
  }

  void printAddresses() {
    SmallVector<Operand> addresses = spreadAddresses(inst_.opcode, imageAddresses(inst_), target_);
    const char* separator = addresses.size() > 1 ? "[" : "";
    for (Operand address : addresses) {
      out_ += std::exchange(separator, ", ");
      printRegister(out_, address.reg(), address.dwords);
    }
    out_ += addresses.size() > 1 ? "]" : "";
  }

  void printOperand(Operand operand, const OperandInfo& expected) {
    bool isPacked = inst_.is(OpcodeFlag::HasNegLoHi);
    bool negated = operand.has(OperandFlag::Neg) && !isPacked;
    bool absolute = operand.has(OperandFlag::Abs) && !isPacked;
    // A minus sign would become part of a constant.
    bool spelledOut = negated && !absolute && !operand.isRegister();
    out_ += spelledOut ? "neg(" : negated ? "-" : "";
    out_ += absolute ? "|" : "";
    bool extends = row_.variant == Variant::Sdwa && operand.has(OperandFlag::Sext);
    out_ += extends ? "sext(" : "";
    printValue(operand, expected);
    out_ += extends ? ")" : "";
    out_ += absolute ? "|" : spelledOut ? ")" : "";
  }

  void printValue(Operand operand, const OperandInfo& expected) {
    if (operand.isRegister()) {
      printRegister(out_, operand.reg(), operand.dwords);
      if (namesHalf(operand, expected))
        out_ += operand.has(OperandFlag::OpSel) ? ".h" : ".l";
    } else if (!text_.empty() && (operand.isBlock() || operand.isSymbol())) {
      out_ += text_;
    } else if (operand.isBlock()) {
      printBlockLabel(out_, *function_, operand.block());
      out_ += expected.role == OperandRole::Target ? "" : "-.";
    } else if (operand.isSymbol()) {
      printSymbol(out_, function_->module, function_->symbols[operand.symbol()]);
    } else if (expected.role == OperandRole::Offset && row_.variant == Variant::ImmCi) {
      append(out_, "{:#x}", operand.payload);
    } else if (expected.role == OperandRole::Offset || expected.role == OperandRole::Target) {
      append(out_, "{}", static_cast<int32_t>(operand.payload));
    } else if (expected.operandClass == OperandClass::Field) {
      bool isShort = expected.role == OperandRole::Simm16 || expected.is16Bit();
      printNumber(isShort ? operand.payload & 0xffff : operand.payload);
    } else {
      printConstant(operand, expected);
    }
  }

  void printNumber(uint32_t value) {
    if (value < 10)
      append(out_, "{}", value);
    else
      append(out_, "{:#x}", value);
  }

  void printConstant(Operand operand, const OperandInfo& expected) {
    OperandType type = constantType(operand, expected);
    unsigned field = encodeConstant(constantBits(operand), type, target_);
    if (field < source::kMinusOne) {
      append(out_, "{}", field - source::kZero);
    } else if (field <= source::kMinusSixteen) {
      append(out_, "-{}", field - source::kMinusOne + 1);
    } else if (field != source::kLiteral) {
      out_ += kFloatNames[field - source::kFirstFloat];
    } else if (type == OperandType::F64 && isInlineConstant(operand.payload, OperandType::I64)) {
      append(out_, "lit({:#x})", operand.payload);
    } else {
      append(out_, "{:#x}", literalBits(operand, type));
    }
  }

  /// Appends `name:[0,1,...]`, unless every entry is `usual`.
  void printBits(std::string_view name, std::span<const int> positions, OperandFlag flag,
                 bool usual) {
    auto isSet = [&](int position) { return position >= 0 && inst_[position].has(flag); };
    if (std::ranges::all_of(positions, [&](int position) { return isSet(position) == usual; }))
      return;
    append(out_, " {}:", name);
    char separator = '[';
    for (int position : positions) {
      out_ += std::exchange(separator, ',');
      out_ += isSet(position) ? '1' : '0';
    }
    out_ += ']';
  }

  bool namesHalf(Operand operand, const OperandInfo& expected) const {
    return spellsHalves_ && namesHalves(inst_.opcode, target_) && expected.is16Bit() &&
           operand.isRegister() && reg::isVector(operand.reg());
  }

  bool showsItsHalf(int position) const {
    return position < 0 || !inst_[position].has(OperandFlag::OpSel) ||
           namesHalf(inst_[position], operands_[position]);
  }

  void printVectorModifiers() {
    if (inst_.is(OpcodeFlag::Mfma))
      return printScaleSelection();
    if (row_.format >= Format::Vop3) {
      SmallVector<int, 4> positions = opSelOperands(inst_.opcode);
      bool isPacked = inst_.is(OpcodeFlag::HasNegLoHi);
      if (unsigned key = field(OperandRole::IndexKey))
        append(out_, " index_key:{}", key);
      if (unsigned table = field(OperandRole::TruthTable))
        append(out_, " bitop3:{:#x}", table);
      if (!std::ranges::all_of(positions, [&](int position) { return showsItsHalf(position); }))
        printBits("op_sel", positions, OperandFlag::OpSel, false);
      if (inst_.is(OpcodeFlag::HasOpSelHi) && !inst_.is(OpcodeFlag::Matrix))
        printBits("op_sel_hi", positions, OperandFlag::OpSelHi, isPacked);
      if (isPacked) {
        printBits("neg_lo", positions, OperandFlag::Neg, false);
        printBits("neg_hi", positions, OperandFlag::Abs, false);
      }
    }
    out_ += inst_.has(InstFlag::Clamp) ? " clamp" : "";
    out_ += inst_.has(InstFlag::Multiply2) ? " mul:2" : "";
    out_ += inst_.has(InstFlag::Multiply4) ? " mul:4" : "";
    out_ += inst_.has(InstFlag::Divide2) ? " div:2" : "";
  }

  uint32_t field(OperandRole role) const {
    int index = operandIndex(inst_.opcode, role);
    return index < 0 ? 0 : inst_[index].payload;
  }

  void printScaleSelection() {
    unsigned a = field(OperandRole::ScaleSelect0) / 4;
    unsigned b = field(OperandRole::ScaleSelect1) / 4;
    if (operandIndex(inst_.opcode, OperandRole::Scale0) >= 0)
      append(out_, " op_sel:[{},{},0] op_sel_hi:[{},{},0]", a & 1, b & 1, a >> 1, b >> 1);
  }

  void printLanes(std::string_view name, unsigned selectors, unsigned bitsEach) {
    append(out_, " {}:", name);
    for (unsigned lane = 0; lane < 1u << bitsEach; ++lane)
      append(out_, "{}{}", lane ? ',' : '[', selectors >> lane * bitsEach & lowBits(bitsEach));
    out_ += ']';
  }

  void printDppControl(unsigned control) {
    if (control <= kLastQuadPermutation)
      return printLanes("quad_perm", control, 2);
    const DppPattern* pattern = findDppPattern(control, target_);
    if (!pattern)
      append(out_, " dpp_ctrl:{:#x}", control);
    else if (pattern->high == 0)
      append(out_, " {}", pattern->name);
    else
      append(out_, " {}:{}", pattern->name, control - pattern->base);
  }

  void printFields() {
    using enum OperandRole;
    for (const NamedField& named : namedFields()) {
      if (named.role == Offset) {
        bool both = row_.variant == Variant::Bothen;
        out_ += both || row_.variant == Variant::Idxen ? " idxen" : "";
        out_ += both || row_.variant == Variant::Offen ? " offen" : "";
        out_ += row_.variant == Variant::Addr64 ? " addr64" : "";
      } else if (named.role == DppRowMask && isDpp(row_.variant)) {
        if (operandIndex(inst_.opcode, DppControl) >= 0)
          printDppControl(field(DppControl));
        else
          printLanes("dpp8", field(Dpp8Selectors), 3);
      }
      // These two go before the other modifiers.
      if (named.role != IndexKey && named.role != TruthTable &&
          isWritten(named, inst_.opcode, target_))
        printField(named, static_cast<int32_t>(field(named.role)));
    }
    if (unsigned signs = field(Blgp); signs != 0 && negatesWithBlgp(inst_.opcode, target_))
      append(out_, " neg:[{},{},{}]", signs & 1, signs >> 1 & 1, signs >> 2);
    out_ += inst_.is(OpcodeFlag::AlwaysGds) ? " gds" : "";
    out_ += saysLds(inst_.opcode, target_) ? " lds" : "";
  }

  void printField(const NamedField& named, int32_t value) {
    if (named.role == OperandRole::CachePolicy)
      value = static_cast<int32_t>(effectiveCachePolicy(inst_.opcode, value));
    if (named.name == "th") {
      if ((value & cache::kHintMask) != 0)
        append(out_, " th:{}", hintName(inst_.opcode, value).value_or("?"));
      return;
    }
    if (named.name == "scope")
      value = static_cast<int32_t>((value & cache::kScopeMask) / cache::kScopeSe);
    else if (named.name == "da")
      value = isArrayDimension(value);
    else if (named.style == NamedField::Bit)
      value = value >> named.bit & 1;
    // Only an offset that is written tells GFX9's two forms with an SGPR apart.
    bool isTelling = named.role == OperandRole::Offset && row_.variant == Variant::SgprImm &&
                     !target_.atLeast(Generation::Gfx10);
    if (value == 0 && !named.isRequired && !isTelling)
      return;
    out_ += ' ';
    out_ += named.name;
    if (named.style == NamedField::Named)
      append(out_, ":{}{}", named.role == OperandRole::Dimension ? "SQ_RSRC_IMG_" : "",
             valueNames(named.name)[value % valueNames(named.name).size()]);
    else if (named.style == NamedField::Decimal)
      append(out_, ":{}", value);
    else if (named.style == NamedField::Hexadecimal)
      append(out_, ":{:#x}", value);
  }

  std::string& out_;
  const Inst& inst_;
  const OpcodeInfo& row_;
  std::span<const OperandInfo> operands_;
  const Subtarget& target_;
  const Function* function_;
  std::string_view text_;
  bool spellsHalves_;
};

/// For GFX12, llvm-mc reads `.l` and `.h` only with +real-true16, and takes a non-temporal atomic's
/// hint at system scope for a wrong way to say "bypass".
bool hasNoGfx12Text(const Inst& inst) {
  if (int index = operandIndex(inst.opcode, OperandRole::CachePolicy); index >= 0)
    return inst.is(OpcodeFlag::AtomicReturn) && (inst[index].payload | cache::kHintAtomicReturn) ==
                                                    (cache::kHintLastUse | cache::kScopeSystem);
  const OpcodeInfo& row = info(inst.opcode);
  if (row.base == Opcode::V_MOV_B16_e64 || row.base == Opcode::V_SWAP_B16)
    return true;
  return inst.is(OpcodeFlag::HalfRegisters) && !inst.is(OpcodeFlag::HasOpSel) &&
         std::ranges::any_of(inst.operands(),
                             [](Operand operand) { return operand.has(OperandFlag::OpSel); });
}

} // namespace

void printInstruction(std::string& out, const Inst& inst, const Subtarget& target,
                      OperandNames names) {
  bool needsWords = target.atLeast(Generation::Gfx12) && hasNoGfx12Text(inst);
  if (needsWords) {
    Encoding encoding = encode(inst, target);
    for (unsigned i = 0; i < encoding.size; ++i)
      append(out, "{} {:#010x}", i == 0 ? ".long" : ",", encoding.words[i]);
    out += " ; ";
  }
  Printer(out, inst, target, names, needsWords || target.generation() == Generation::Gfx11).print();
}

void printDual(std::string& out, const Inst& x, const Inst& y, const Subtarget& target,
               OperandNames names) {
  Printer(out, x, target, names).printHalfOfDual();
  out += " :: ";
  Printer(out, y, target, names).printHalfOfDual();
}

void printRegister(std::string& out, Register first, unsigned dwords) {
  std::string_view file = "s";
  unsigned number = first;
  if (reg::isVector(first)) {
    file = first >= reg::kAgpr0 ? "a" : "v";
    number = first % reg::kVgpr0;
  } else if (first >= reg::kTtmp0 && first < reg::kNull) {
    file = "ttmp";
    number = first - reg::kTtmp0;
  } else if (first >= reg::kVccLo) {
    for (const NamedRegister& named : namedRegisters()) {
      if (named.first == first && (named.dwords == dwords || named.dwords == 0)) {
        out += named.name;
        return;
      }
    }
  }
  if (dwords <= 1)
    append(out, "{}{}", file, number);
  else
    append(out, "{}[{}:{}]", file, number, number + dwords - 1);
}

void printSymbolName(std::string& out, std::string_view name) {
  auto isPlain = [](unsigned char c) { return std::isalnum(c) || c == '_' || c == '.'; };
  if (!name.empty() && !std::isdigit(static_cast<unsigned char>(name[0])) && name != "." &&
      std::ranges::all_of(name, isPlain)) {
    out += name;
    return;
  }
  if (name.find_first_of(std::string_view("\n\r\0", 3)) != std::string_view::npos)
    fail("assembly text cannot hold a symbol whose name has a line break or a zero byte; write an "
         "object instead");
  out += '"';
  for (char c : name) {
    out += c == '"' || c == '\\' ? "\\" : "";
    out += c;
  }
  out += '"';
}

std::string stringLiteral(std::string_view text) {
  std::string literal = "\"";
  for (unsigned char c : text)
    literal += c < ' ' || c > '~' || c == '"' || c == '\\' ? fmt::format("\\{:03o}", c)
                                                           : std::string(1, static_cast<char>(c));
  return literal + '"';
}

void printSymbol(std::string& out, const Module& module, const Symbol& symbol) {
  printSymbolName(out, symbolName(module.globals[symbol.global]));
  out += kSpecifierNames[static_cast<unsigned>(symbol.relocation)];
  if (symbol.offset != 0)
    append(out, "{:+}", symbol.offset);
}

void printBlockLabel(std::string& out, const Function& function, BlockId block) {
  append(out, ".LBB{}_{}", function.global.index, block.index);
}

std::string symbolName(const Global& global) {
  return global.linkage == Linkage::Private ? ".L" + global.name : global.name;
}

} // namespace swell
