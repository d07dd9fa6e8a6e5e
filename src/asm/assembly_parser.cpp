#include "asm/assembly_parser.h"

#include "asm/assembly_reader.h"
#include "asm/instruction_parser.h"
#include "asm/layouts.h"
#include "asm/predefined_symbols.h"

namespace swell {
namespace {

/// Each piece is expanded wherever it is inlined, and becomes MIR.
constexpr uint64_t kMaxExpandedInlineBytes = 1 << 22;

class InlineAssemblyReader final : public AssemblyReader {
public:
  explicit InlineAssemblyReader(const Subtarget& target)
      : AssemblyReader({.mostExpandedBytes = kMaxExpandedInlineBytes}),
        parser_(target, expressions_) {
    expressions_.target = [this]() -> const Subtarget& { return parser_.target(); };
    expressions_.here = [this] {
      if (!isInModule_)
        fail("inline assembly has no address for '.', because instructions may be added to it");
      return SectionOffset();
    };
  }

  void defineProcessor() { defineProcessorSymbols(expressions_, parser_.target()); }

  /// Takes only its macros and variables.
  void readModuleAssembly(std::string_view text) {
    isInModule_ = true;
    read("module asm", text);
    isInModule_ = false;
  }

  std::vector<AssemblyStatement> finish() {
    for (const Branch& branch : branches_)
      attempt(branch.location, [&] { resolve(branch); });
    return std::move(statements_);
  }

private:
  struct Branch {
    size_t statement;
    Expression target;
    SourceLocation location;
  };

  /// Each label has a section to itself, so that no distance between two is known.
  void label(std::string_view name) override {
    if (isInModule_)
      return;
    expressions_.defineLabel(name, {static_cast<uint32_t>(statements_.size())});
    statements_.emplace_back();
  }

  bool directive(std::string_view name, AssemblyLexer& lexer) override {
    if (!isInModule_)
      fail("inline assembly holds only instructions, variables, conditions and macros; '{}' can "
           "be in module-level assembly",
           name);
    while (name == ".amdgpu_metadata" && nextLineBefore(".end_amdgpu_metadata", lexer)) {
    }
    lexer.text();
    return true;
  }

  void instruction(std::string_view name, AssemblyLexer& lexer) override {
    if (isInModule_)
      return;
    ParsedInstruction& parsed = parser_.parse(lexer, name);
    if (parsed.first.opcode == Opcode::S_CALL_B64)
      fail("s_call_b64 is not supported");
    // A number of words would not survive the waits and hints that are added later.
    if (operandIndex(parsed.first.opcode, OperandRole::Target) >= 0)
      branches_.push_back({statements_.size(),
                           parsed.encoding.unresolved.isBlock() ? parsed.unresolved : Expression(),
                           expressions_.location});
    parsed.first.flags.set(InstFlag::SideEffects,
                           parsed.saysLong && hasShortForm(parsed.first.opcode, parser_.target()));
    add(parsed.first);
    if (!parsed.second.isLabel())
      add(parsed.second);
  }

  void add(AssemblyStatement statement) {
    for (Operand& operand : statement.operands) {
      if (isForcedLiteral(operand))
        operand = unforcedLiteral(operand);
      if (operand.isSymbol()) {
        expressions_.number({0, operand.payload});
        fail("inline assembly cannot hold an address");
      }
      if (operand.isRegister() && reg::isOnlyInText(operand.reg()))
        fail("swell takes that operand in a file of assembly, but not in inline assembly");
    }
    statements_.push_back(std::move(statement));
  }

  void resolve(const Branch& branch) {
    std::optional<Relocatable> target = expressions_.evaluate(branch.target);
    if (!target || target->plus == kNoEntry || target->minus != kNoEntry || target->constant != 0 ||
        target->specifier != Specifier::None ||
        expressions_[target->plus].place.section == kNoEntry)
      fail("a branch must go to a label in the same piece of assembly");
    statements_[branch.statement].operands.back() =
        BlockId(expressions_[target->plus].place.section);
  }

  InstructionParser parser_;
  std::vector<AssemblyStatement> statements_;
  std::vector<Branch> branches_;
  bool isInModule_ = false;
};

} // namespace

std::vector<AssemblyStatement> parseAssembly(std::string_view text, const Subtarget& target,
                                             std::string_view moduleAssembly) {
  std::optional<InlineAssemblyReader> reader(std::in_place, target);
  if (!moduleAssembly.empty() || text.find(".amdgcn.") != text.npos) {
    try {
      reader->defineProcessor();
      reader->readModuleAssembly(moduleAssembly);
    } catch (const Error&) {
      // It may need its labels, which are not known here. Text that uses its macros is refused.
      reader.emplace(target).defineProcessor();
    }
  }
  reader->read("inline asm", text);
  return reader->finish();
}

} // namespace swell
