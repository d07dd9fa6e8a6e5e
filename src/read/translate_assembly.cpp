// Inline assembly: constraints become the operands of an INLINEASM. The text is left as it is.
#include "read/translator.h"

#include "mir/assembly_immediates.h"

#include <algorithm>
#include <charconv>

namespace swell {
namespace {

/// "v3", "s[4:7]", "vcc" and so on, as they appear between braces.
std::optional<Operand> findRegister(std::string_view name) {
  constexpr std::pair<std::string_view, Operand> kNamed[] = {
      {"vcc", physical(reg::kVccLo, 2)},   {"vcc_lo", physical(reg::kVccLo)},
      {"vcc_hi", physical(reg::kVccHi)},   {"exec", physical(reg::kExecLo, 2)},
      {"exec_lo", physical(reg::kExecLo)}, {"exec_hi", physical(reg::kExecHi)},
      {"m0", physical(reg::kM0)},          {"scc", physical(reg::kScc)},
      {"cc", physical(reg::kScc)}};
  for (auto [spelling, operand] : kNamed)
    if (name == spelling)
      return operand;
  if (name.size() < 2 || name.find_first_of("sva") != 0)
    return std::nullopt;
  Register base = name[0] == 's' ? reg::kSgpr0 : name[0] == 'v' ? reg::kVgpr0 : reg::kAgpr0;
  unsigned limit = name[0] == 's' ? reg::kVccLo : reg::kAgpr0 - reg::kVgpr0;
  bool isRange = name[1] == '[' && name.ends_with(']');
  const char* end = name.data() + name.size() - isRange;
  unsigned first = limit;
  const char* cursor = std::from_chars(name.data() + 1 + isRange, end, first).ptr;
  unsigned last = first;
  if (isRange && cursor != end && *cursor == ':')
    cursor = std::from_chars(cursor + 1, end, last).ptr;
  if (cursor != end || first > last || last >= limit || last - first >= UINT8_MAX)
    return std::nullopt;
  return physical(base + first, last - first + 1);
}

Bank bankOf(Register first) {
  return first >= reg::kAgpr0 ? Bank::Agpr : reg::isVector(first) ? Bank::Vgpr : Bank::Sgpr;
}

class ConstraintReader {
public:
  ConstraintReader(const Subtarget& target, SourceLocation location)
      : target_(target), location_(location) {}

  Operand readRegister(std::string_view code) const {
    std::optional<Operand> found;
    if (code.starts_with('{') && code.ends_with('}'))
      found = findRegister(code.substr(1, code.size() - 2));
    if (!found || (bankOf(found->reg()) == Bank::Agpr && !target_.has(Feature::Matrix)))
      fail(location_, "'{}' is not a register of {}", code, target_.processor->name);
    return *found;
  }

  /// A constraint other than a tie, without its "=" and "&".
  InlineAssembly::Constraint read(std::string_view code, Type type) const {
    InlineAssembly::Constraint constraint;
    if (code.starts_with('{')) {
      Operand fixed = readRegister(code);
      constraint = {bankOf(fixed.reg()), fixed.reg()};
      if (fixed.dwords < type.dwords() || (fixed.dwords > type.dwords() && type != s1))
        fail(location_, "'{}' is not the size of its operand, {} bits", code, type.bits());
    } else if (code.empty() || code.find_first_not_of("vsrainIJABCD^") != std::string_view::npos) {
      fail(location_, "the constraint '{}' is not supported", code);
    } else if (size_t letter = code.find_first_of("vsra"); letter != std::string_view::npos) {
      constraint.bank = code[letter] == 'v'   ? Bank::Vgpr
                        : code[letter] == 'a' ? Bank::Agpr
                                              : Bank::Sgpr;
      if (constraint.bank == Bank::Agpr && !target_.has(Feature::Matrix))
        fail(location_, "{} has no AGPRs for the constraint 'a'", target_.processor->name);
    }
    if (constraint.bank == Bank::Sgpr && type == s1)
      constraint.bank = Bank::Vcc;
    return constraint;
  }

private:
  const Subtarget& target_;
  SourceLocation location_;
};

} // namespace

IrValue Translator::callAssembly(std::string_view text, std::string_view constraints,
                                 bool hasSideEffects, const IrCall& call) {
  ConstraintReader reader(function.target, location);
  InlineAssembly assembly{std::string(text)};
  IrValue result = call.resultType->is(TypeKind::Void) ? IrValue() : freshValue(call.resultType);
  ValueList outputs = result.type ? leaves(result) : ValueList();
  SmallVector<Operand> defs;
  SmallVector<Operand> uses = {imm(module_.inlineAssembly.size())};
  SmallVector<Operand> clobbers;
  auto requireCounts = [&](bool holds) {
    if (!holds)
      fail(location, "the constraints must give {} outputs, then {} inputs", outputs.size(),
           call.arguments.size());
  };

  while (!constraints.empty()) {
    std::string_view code = constraints.substr(0, constraints.find(','));
    constraints.remove_prefix(std::min(constraints.size(), code.size() + 1));
    if (code == "~{memory}") {
      assembly.clobbersMemory = true;
    } else if (code.starts_with('~')) {
      clobbers.push_back(implicitDef(reader.readRegister(code.substr(1))));
    } else if (code.starts_with('=')) {
      requireCounts(defs.size() < outputs.size());
      bool earlyClobber = code.starts_with("=&");
      defs.push_back(outputs[defs.size()]);
      assembly.constraints.push_back(
          reader.read(code.substr(1 + earlyClobber), type(defs.back().value())));
      assembly.constraints.back().earlyClobber = earlyClobber;
      if (assembly.constraints.back().bank == Bank::None)
        fail(location, "the output '{}' must be a register", code);
    } else {
      requireCounts(defs.size() == outputs.size() && uses.size() <= call.arguments.size());
      IrValue input = call.arguments[uses.size() - 1];
      require(static_cast<bool>(input.type->low), "a scalar or vector", input.type);
      code.remove_prefix(code.starts_with('%')); // Commutative, which is only a hint.
      InlineAssembly::Constraint constraint;
      if (unsigned tie; std::from_chars(code.begin(), code.end(), tie).ec == std::errc()) {
        if (tie >= outputs.size() || type(outputs[tie]).dwords() != input.type->low.dwords())
          fail(location, "the constraint '{}' must name an output of the same size", code);
        constraint = assembly.constraints[tie];
        constraint.tiedTo = static_cast<int16_t>(tie);
        constraint.earlyClobber = false;
      } else {
        constraint = reader.read(code, input.type->low);
      }
      assembly.constraints.push_back(constraint);
      uses.push_back(constraint.bank == Bank::None ? asAssemblyImmediate(function, input.value)
                                                   : Operand(input.value));
    }
  }
  requireCounts(defs.size() == outputs.size() && uses.size() == call.arguments.size() + 1);
  uses.append(clobbers);
  InstFlags flags;
  flags.set(InstFlag::SideEffects, hasSideEffects || assembly.clobbersMemory || defs.empty());
  emit(Opcode::INLINEASM, defs, uses, flags);
  module_.inlineAssembly.push_back(std::move(assembly));
  return result;
}

} // namespace swell
