// Machine instructions as assembly text.
#include "object/instruction_printer.h"

#include "mir/module.h"
#include "object/assembly_syntax.h"
#include "object/encoder.h"
#include "object/wait_fields.h"
#include "target/inline_constants.h"

#include <algorithm>
#include <cctype>
#include <iterator>

namespace swell {
namespace {

constexpr std::string_view kFloatNames[] = {"0.5",  "-0.5", "1.0",  "-1.0",      "2.0",
                                            "-2.0", "4.0",  "-4.0", "0.15915494"};
constexpr std::string_view kRelocationSuffixes[] = {
    "", "@abs32@lo", "@abs32@hi", "@rel32@lo", "@rel32@hi", "@gotpcrel32@lo", "@gotpcrel32@hi"};

template <class... Args>
void append(std::string& out, fmt::format_string<Args...> format, Args&&... args) {
  fmt::vformat_to(std::back_inserter(out), format, fmt::make_format_args(args...));
}

class Printer {
public:
  Printer(std::string& out, const Inst& inst, const Subtarget& target, const Function* function)
      : out_(out), inst_(inst), row_(info(inst.opcode)), operands_(operandInfo(inst.opcode)),
        target_(target), function_(function) {}

  void print() {
    out_ += mnemonic(inst_.opcode);
    if (row_.variant == Variant::E32 && row_.operandCount != 0)
      out_ += "_e32";
    else if (row_.variant == Variant::E64 && hasShortForm(inst_.opcode, target_))
      out_ += "_e64";
    else if (isDpp(row_.variant))
      out_ += row_.format >= Format::Vop3 ? "_e64_dpp" : "_dpp";
    if (printSymbolicImmediate())
      return;
    printSlots(true);
    if (inst_.is(OpcodeFlag::Valu))
      printVectorModifiers();
    if (!inst_.is(OpcodeFlag::Salu))
      printFields();
  }

  void printHalfOfDual() {
    out_ += "v_dual_";
    out_ += mnemonic(inst_.opcode).substr(std::string_view("v_").size());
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
      return printCounters(value, waitcnt::kFields, waitcnt::kNoWait);
    case Opcode::S_WAITCNT_DEPCTR:
      return printCounters(value, depctr::kFields, depctr::kNoWait);
    case Opcode::S_DELAY_ALU:
      return printDelay(value);
    default:
      return false;
    }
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
        printOperand(withSignFolded(inst_[slot.index]), operands_[slot.index]);
        break;
      case SyntaxSlot::Vcc:
        printRegister(out_, reg::kVccLo, target_.laneMaskDwords());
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
    std::span<const Operand> addresses = imageAddresses(inst_);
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
    printValue(operand, expected);
    out_ += absolute ? "|" : spelledOut ? ")" : "";
  }

  void printValue(Operand operand, const OperandInfo& expected) {
    if (operand.isRegister()) {
      printRegister(out_, operand.reg(), operand.dwords);
      if (namesHalf(operand, expected))
        out_ += operand.has(OperandFlag::OpSel) ? ".h" : ".l";
    } else if (operand.isBlock()) {
      printBlockLabel(out_, *function_, operand.block());
      out_ += expected.role == OperandRole::Target ? "" : "-.";
    } else if (operand.isSymbol()) {
      printSymbol(out_, function_->module, function_->symbols[operand.symbol()]);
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
    unsigned field = encodeConstant(constantBits(operand), type);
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
    return inst_.is(OpcodeFlag::HalfRegisters) && expected.is16Bit() && operand.isRegister() &&
           reg::isVector(operand.reg());
  }

  bool showsItsHalf(int position) const {
    return position < 0 || !inst_[position].has(OperandFlag::OpSel) ||
           namesHalf(inst_[position], operands_[position]);
  }

  void printVectorModifiers() {
    if (row_.format >= Format::Vop3) {
      SmallVector<int, 4> positions = opSelOperands(inst_.opcode);
      bool isPacked = inst_.is(OpcodeFlag::HasNegLoHi);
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
    if (int index = operandIndex(inst_.opcode, OperandRole::DppControl); index >= 0)
      printDppControl(inst_[index].payload);
    if (int index = operandIndex(inst_.opcode, OperandRole::Dpp8Selectors); index >= 0)
      printLanes("dpp8", inst_[index].payload, 3);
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
    const DppPattern* pattern = findDppPattern(control);
    if (!pattern)
      append(out_, " dpp_ctrl:{:#x}", control);
    else if (pattern->high == 0)
      append(out_, " {}", pattern->name);
    else
      append(out_, " {}:{}", pattern->name, control - pattern->base);
  }

  void printFields() {
    if (inst_.is(OpcodeFlag::Valu) && !isDpp(row_.variant))
      return;
    for (const NamedField& field : namedFields()) {
      if (field.role == OperandRole::Offset) {
        bool both = row_.variant == Variant::Bothen;
        out_ += both || row_.variant == Variant::Idxen ? " idxen" : "";
        out_ += both || row_.variant == Variant::Offen ? " offen" : "";
        if (row_.variant == Variant::Imm)
          continue;
      }
      if (int index = operandIndex(inst_.opcode, field.role); index >= 0)
        printField(field, static_cast<int32_t>(inst_[index].payload));
    }
    out_ += inst_.is(OpcodeFlag::AlwaysGds) ? " gds" : "";
  }

  void printField(const NamedField& field, int32_t value) {
    if (field.role == OperandRole::CachePolicy)
      value = static_cast<int32_t>(effectiveCachePolicy(inst_.opcode, value));
    if (field.style == NamedField::Bit)
      value = value >> field.bit & 1;
    if (value == 0 && !field.isRequired)
      return;
    out_ += ' ';
    out_ += field.name;
    if (field.role == OperandRole::Dimension)
      append(out_, ":SQ_RSRC_IMG_{}", imageDimensionNames()[value % imageDimensionNames().size()]);
    else if (field.style == NamedField::Decimal)
      append(out_, ":{}", value);
    else if (field.style == NamedField::Hexadecimal)
      append(out_, ":{:#x}", value);
  }

  std::string& out_;
  const Inst& inst_;
  const OpcodeInfo& row_;
  std::span<const OperandInfo> operands_;
  const Subtarget& target_;
  const Function* function_;
};

} // namespace

void printInstruction(std::string& out, const Inst& inst, const Subtarget& target,
                      const Function* function) {
  Printer(out, inst, target, function).print();
}

void printDual(std::string& out, const Inst& x, const Inst& y, const Subtarget& target,
               const Function* function) {
  Printer(out, x, target, function).printHalfOfDual();
  out += " :: ";
  Printer(out, y, target, function).printHalfOfDual();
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

void printSymbol(std::string& out, const Module& module, const Symbol& symbol) {
  printSymbolName(out, symbolName(module.globals[symbol.global]));
  out += kRelocationSuffixes[static_cast<unsigned>(symbol.relocation)];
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
