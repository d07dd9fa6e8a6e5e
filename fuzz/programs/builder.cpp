#include "builder.h"

#include "support/bits.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include <fmt/core.h>

namespace swell::fuzz {
namespace {

/// Every format holds the result exactly.
double randomReal(Random& random, Shape shape) {
  auto fraction = static_cast<int>(shape.fractionBits());
  auto largest = static_cast<int>(lowBits(shape.bits - shape.fractionBits() - 2));
  double significand = 1 + std::ldexp(random.bits() & lowBits(fraction), -fraction);
  double magnitude = random.oneOf<double>(
      {0, 0.5, 1, 1, 2, 4, 1.5, 255, INFINITY, std::ldexp(significand, largest),
       std::ldexp(1, 1 - largest), std::ldexp(3, 1 - largest - fraction), significand,
       significand / 8, significand * 64, significand * 4096});
  return random.percent(2) ? NAN : random.percent(30) ? -magnitude : magnitude;
}

std::string elementText(Shape shape, int64_t whole, double real) {
  if (shape.isFloat())
    return fmt::format("0x{:016X}", std::bit_cast<uint64_t>(real));
  if (shape.bits == 1)
    return whole & 1 ? "true" : "false";
  return std::to_string(signExtend(whole, std::min(shape.bits, 64u)));
}

} // namespace

std::string Shape::text() const {
  if (isPointer())
    return bits ? fmt::format("ptr addrspace({})", bits) : "ptr";
  if (count)
    return fmt::format("<{} x {}>", count, element().text());
  return !isFloat()       ? fmt::format("i{}", bits)
         : kind == Bfloat ? "bfloat"
         : bits == 16     ? "half"
         : bits == 32     ? "float"
                          : "double";
}

std::string Shape::suffix() const {
  constexpr const char* kLetters[] = {"i", "f", "p", "bf"};
  return (count ? fmt::format("v{}", count) : "") + kLetters[kind] + std::to_string(bits);
}

FunctionBuilder::FunctionBuilder(Random& random, std::set<std::string>& declarations)
    : random(random), declarations_(declarations) {
  placed_.push_back(&label());
}

Term FunctionBuilder::named(Shape shape, std::string text, bool isUniform) {
  texts_.push_back(std::move(text));
  isUsed_.push_back(false);
  return {shape, static_cast<uint32_t>(texts_.size() - 1), isUniform};
}

Term FunctionBuilder::fresh(Shape shape, bool isUniform) {
  return named(shape, fmt::format("%v{}", texts_.size()), isUniform);
}

std::string FunctionBuilder::constantText(Shape shape, bool isRandom, int64_t whole, double real) {
  std::string text;
  bool differs = isRandom && random.percent(60);
  for (unsigned i = 0; i < std::max(shape.count, 1u); ++i) {
    if (i == 0 ? isRandom : differs) {
      whole = random.integer(std::min(shape.bits, 64u));
      real = shape.isFloat() ? randomReal(random, shape) : 0;
    }
    if (shape.count)
      text += (i == 0 ? "<" : ", ") + shape.element().text() + ' ';
    if (isRandom && shape.bits >= 72 && random.percent(50))
      text += fmt::format("{}{:020}", random.between(1, 20), static_cast<uint64_t>(whole));
    else
      text += elementText(shape, whole, real);
  }
  return shape.count ? text + '>' : text;
}

Term FunctionBuilder::number(Shape shape, int64_t value) {
  return named(shape, constantText(shape, false, value, 0));
}

Term FunctionBuilder::real(Shape shape, double value) {
  return named(shape, constantText(shape, false, 0, value));
}

Term FunctionBuilder::anyConstant(Shape shape) {
  return named(shape, constantText(shape, true, 0, 0));
}

void FunctionBuilder::write(std::string_view pattern, Terms operands) {
  std::string& lines = placed_.back()->lines;
  const Term* next = operands.begin();
  lines += "  ";
  for (char c : pattern) {
    if ((c != '$' && c != '#') || next == operands.end()) {
      lines += c;
      continue;
    }
    if (c == '$')
      lines += next->shape.text() + ' ';
    lines += textOf(*next);
    isUsed_[next++->id] = true;
  }
  lines += '\n';
}

Term FunctionBuilder::emit(Shape shape, std::string_view pattern, Terms operands) {
  Term result = fresh(shape, std::ranges::all_of(operands, &Term::isUniform));
  write(textOf(result) + " = " + std::string(pattern), operands);
  return result;
}

Term FunctionBuilder::emitAtEntry(Shape shape, std::string_view text) {
  Term result = fresh(shape, true);
  entryLines_ += fmt::format("  {} = {}\n", textOf(result), text);
  return result;
}

Term FunctionBuilder::binary(std::string_view name, Term a, Term b) {
  bool compares = name.substr(1).starts_with("cmp");
  return emit(compares ? a.shape.integer(1) : a.shape, std::string(name) + " $, #", {a, b});
}

Term FunctionBuilder::binary(std::string_view name, Term a, int64_t b) {
  return binary(name, a, number(a.shape, b));
}

Term FunctionBuilder::select(Term condition, Term a, Term b) {
  return emit(a.shape, "select $, $, $", {condition, a, b});
}

Term FunctionBuilder::cast(std::string_view name, Term value, Shape shape) {
  return value.shape == shape ? value
                              : emit(shape, fmt::format("{} $ to {}", name, shape.text()), {value});
}

Term FunctionBuilder::call(Shape shape, const std::string& type, const std::string& callee,
                           std::span<const Term> operands) {
  std::string types;
  std::string arguments;
  for (Term operand : operands) {
    std::string start = (types.empty() ? "" : ", ") + operand.shape.text();
    types += start;
    arguments += start + ' ' + textOf(operand);
    isUsed_[operand.id] = true;
  }
  if (callee.starts_with("@llvm."))
    declarations_.insert(fmt::format("declare {} {}({})\n", type, callee, types));
  Term result = fresh(shape, std::ranges::all_of(operands, &Term::isUniform));
  write(fmt::format("{}call {} {}({})", type == "void" ? "" : textOf(result) + " = ", type, callee,
                    arguments));
  return result;
}

Term FunctionBuilder::call(Shape shape, const std::string& callee, Terms operands) {
  return call(shape, shape == Shape() ? "void" : shape.text(), callee, operands);
}

Term FunctionBuilder::intrinsic(std::string_view name, Terms operands) {
  Shape shape = operands.begin()->shape;
  return call(shape, fmt::format("@llvm.{}.{}", name, shape.suffix()), operands);
}

Term FunctionBuilder::keep(Term term) {
  auto place = std::ranges::lower_bound(pool, term.id, {}, &Term::id);
  if (textOf(term)[0] == '%' && (place == pool.end() || place->id != term.id))
    pool.insert(place, term);
  return term;
}

Term FunctionBuilder::choose(const Pool& candidates) {
  Term best;
  for (int bestScore = -1, tries = 0; tries < 3; ++tries) {
    size_t reach = random.percent(50) ? std::min<size_t>(3, candidates.size()) : candidates.size();
    Term term = candidates.rbegin()[random.below(reach)];
    if (int score = 2 * (term.isUniform == wantsUniform) + isUnused(term); score > bestScore) {
      best = term;
      bestScore = score;
    }
  }
  return best;
}

Label& FunctionBuilder::label() {
  return labels_.emplace_back(Label{fmt::format("b{}", labels_.size())});
}

void FunctionBuilder::branch(std::string_view pattern, Terms operands,
                             std::span<Label* const> targets, const std::string& turn) {
  write(pattern, operands);
  for (Label* target : targets)
    target->edges.push_back({placed_.back()->name, pool, turn});
}

void FunctionBuilder::jump(Label& target, const std::string& turn) {
  Label* targets[] = {&target};
  branch("br label %" + target.name, {}, targets, turn);
}

void FunctionBuilder::fork(Term condition, Label& taken, Label& otherwise,
                           const std::string& turn) {
  Label* targets[] = {&taken, &otherwise};
  branch(fmt::format("br $, label %{}, label %{}", taken.name, otherwise.name), {condition},
         targets, turn);
}

void FunctionBuilder::place(Label& label, unsigned phiCount, const Pool* dominating) {
  pool = dominating ? *dominating : label.edges[0].pool;
  for (size_t i = 1; !dominating && i < label.edges.size(); ++i)
    std::erase_if(pool, [&](Term term) {
      return !std::ranges::binary_search(label.edges[i].pool, term.id, {}, &Term::id);
    });
  placed_.push_back(&label);
  for (unsigned i = 0; i < phiCount; ++i) {
    Term model =
        choose(label.edges.empty() ? pool : label.edges[random.below(label.edges.size())].pool);
    Shape shape = random.percent(15) ? kBool : model.shape;
    label.phis.push_back(keep(fresh(shape, model.isUniform && random.percent(70))));
  }
}

/// The pool starts with a pointer of each kind that the function has.
std::string FunctionBuilder::incoming(Term phi, const Label::Edge& edge) {
  Pool candidates = edge.pool;
  std::erase_if(candidates, [&](Term term) { return term.shape != phi.shape; });
  wantsUniform = phi.isUniform;
  bool isConstant = !phi.shape.isPointer() && (candidates.empty() || random.percent(15));
  return textOf(isConstant ? anyConstant(phi.shape) : choose(candidates));
}

std::string FunctionBuilder::finish() {
  std::string text;
  for (const Label* block : placed_) {
    text += block->name + ":\n" + (block == placed_[0] ? entryLines_ : "");
    auto writePhi = [&](const std::string& name, Shape shape, auto inputFor) {
      text += fmt::format("  {} = phi {}", name, shape.text());
      // Two edges from one block must bring one value.
      std::string input;
      for (const Label::Edge& edge : block->edges) {
        bool isFirst = &edge == block->edges.data();
        if (isFirst || (&edge)[-1].source != edge.source)
          input = inputFor(edge);
        text += fmt::format("{} [ {}, %{} ]", isFirst ? "" : ",", input, edge.source);
      }
      text += '\n';
    };
    for (Term phi : block->phis)
      writePhi(textOf(phi), phi.shape,
               [&](const Label::Edge& edge) { return incoming(phi, edge); });
    if (!block->counter.empty())
      writePhi(block->counter, kWord, [](const Label::Edge& edge) { return edge.turn; });
    text += block->lines;
  }
  return text;
}

} // namespace swell::fuzz
