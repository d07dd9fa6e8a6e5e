// Expands inline assembly into ordinary instructions, so that the passes for waits and hazards see
// inside it. Before: INLINEASM has physical operands. After: there is none.
#include "finalize/passes.h"

#include "asm/assembly_parser.h"
#include "asm/instruction_printer.h"
#include "mir/builder.h"
#include "mir/cfg.h"
#include "mir/module.h"

#include <algorithm>
#include <charconv>

namespace swell {
namespace {

/// The text of `$number` or `${number:modifier}`.
void printOperand(std::string& out, const Inst& inst, std::string_view reference) {
  size_t number = 0;
  auto [end, error] = std::from_chars(reference.begin(), reference.end(), number);
  std::string_view modifier(end, reference.end());
  // The template's index sits between the outputs and the inputs.
  size_t position = number < inst.defCount ? number : number + 1;
  if (error != std::errc() || number >= inst.operandCount || position >= inst.operandCount ||
      inst[position].has(OperandFlag::Implicit))
    fail("there is no operand ${}", reference);
  Operand operand = inst[position];
  bool isPlain = modifier.empty() || modifier == ":r";
  if (operand.isRegister() && isPlain)
    printRegister(out, operand.reg(), operand.dwords);
  else if (operand.isImmediate() && (isPlain || modifier == ":c" || modifier == ":n"))
    out += fmt::format("{}", int64_t{operand.immediate()} * (modifier == ":n" ? -1 : 1));
  else
    fail("${{{}}} must be a register, or a 32-bit integer with at most the modifier c or n",
         reference);
}

std::string substitute(std::string_view text, const Inst& inst, InstId id) {
  std::string out;
  for (size_t dollar = 0; (dollar = text.find('$')) != std::string_view::npos;) {
    out += text.substr(0, dollar);
    text.remove_prefix(dollar + 1);
    size_t length = std::min(text.find_first_not_of("0123456789"), text.size());
    std::string_view reference = text.substr(0, length);
    if (text.starts_with('{')) {
      if (text.find('}') == std::string_view::npos)
        fail("'${{' has no '}}'");
      length = text.find('}') + 1;
      reference = text.substr(1, length - 2);
    }
    if (text.starts_with('$')) {
      out += '$';
      length = 1;
    } else if (reference == ":uid") {
      out += fmt::format("{}", id.index);
    } else if (reference == ":comment" || reference == ":private") {
      out += reference == ":comment" ? ";" : ".L";
    } else {
      printOperand(out, inst, reference);
    }
    text.remove_prefix(length);
  }
  return out += text;
}

class Expander {
public:
  explicit Expander(Function& function) : function_(function), builder_(function) {}

  void run() {
    auto isAssembly = [&](InstId id) { return function_[id].opcode == Opcode::INLINEASM; };
    for (BlockId block : function_.blocks.ids()) {
      order_.push_back(block);
      if (std::ranges::none_of(function_[block].insts, isAssembly))
        continue;
      for (InstId id : builder_.rewrite(block)) {
        if (isAssembly(id))
          expand(id);
        else
          builder_.append(id);
      }
    }
    reorderBlocks(function_, order_);
  }

private:
  std::vector<AssemblyStatement> parse(InstId id) const {
    const Inst& inst = function_[id];
    const InlineAssembly& source = function_.module.inlineAssembly[inst[inst.defCount].payload];
    try {
      return parseAssembly(substitute(source.text, inst, id), function_.target,
                           function_.module.assembly);
    } catch (const Error& error) {
      fail(inst.location, "in inline assembly: {}", error.what());
    }
  }

  /// Goes on in `next`, which takes over the edges of the block that held the assembly.
  void continueIn(BlockId next, bool fallsThrough) {
    moveSuccessors(function_, builder_.block, next);
    if (fallsThrough)
      edges_.emplace_back(builder_.block, next);
    builder_.block = next;
    order_.push_back(next);
  }

  void expand(InstId id) {
    std::vector<AssemblyStatement> statements = parse(id);
    builder_.location = function_[id].location;
    SmallVector<BlockId> labels(statements.size());
    for (size_t i = 0; i < statements.size(); ++i)
      if (statements[i].isLabel())
        labels[i] = function_.addBlock();
    for (size_t i = 0; i < statements.size(); ++i) {
      if (statements[i].isLabel()) {
        continueIn(labels[i], true);
        continue;
      }
      Inst view = statements[i].view();
      // A sequence stays as its author ordered it. One instruction moves as any other does.
      if (statements.size() > 1)
        view.flags.set(InstFlag::SideEffects);
      Inst& inst = builder_.emit(view.opcode, view.defs(), view.uses(), view.flags);
      if (inst.operandCount == 0 || !inst[0].isBlock())
        continue;
      inst[0] = labels[inst[0].payload];
      edges_.emplace_back(builder_.block, inst[0].block());
      continueIn(function_.addBlock(), !inst.is(OpcodeFlag::NoFallThrough));
    }
    for (auto [from, to] : edges_)
      addEdge(function_, from, to);
    edges_.clear();
  }

  Function& function_;
  Builder builder_;
  std::vector<BlockId> order_;
  std::vector<std::pair<BlockId, BlockId>> edges_;
};

} // namespace

void expandInlineAssembly(Function& function) {
  if (!function.module.inlineAssembly.empty())
    Expander(function).run();
}

} // namespace swell
