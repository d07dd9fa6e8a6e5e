// Symbols, and the evaluation of expressions. Each node is computed once, without recursion.
#include "asm/expression.h"

#include "asm/register_counts.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace swell {
namespace {

/// Only expressions that are tried again and again, as their symbols arrive, come near this.
constexpr uint64_t kMaxEvaluationSteps = uint64_t{1} << 28;

/// The arguments are the most waves, the VGPRs' granule and number, LLVM's number for the
/// generation, the waves that LDS allows, and the SGPRs and VGPRs that are used.
int64_t occupancyOf(std::span<const int64_t> values, const Subtarget& target) {
  if (std::ranges::any_of(values, [](uint64_t value) { return value > UINT16_MAX; }) ||
      values[1] == 0)
    fail("an argument of occupancy() is out of range");
  int64_t waves = values[4];
  if (values[5] != 0)
    waves = std::min<int64_t>(waves, target.wavesForSgprs(values[5]));
  if (values[6] != 0)
    waves = std::min<int64_t>(
        {waves, values[0], std::max<int64_t>(values[2] / alignUp(values[6], values[1]), 1)});
  return waves;
}

} // namespace

uint32_t Expressions::find(std::string_view name) const {
  ++lookUps_;
  auto found = byName_.find(name);
  return found == byName_.end() ? kNoEntry : found->second;
}

uint32_t Expressions::symbolNamed(std::string_view name) {
  if (uint32_t found = find(name); found != kNoEntry)
    return found;
  symbols_.push_back({.name = names_.emplace_back(name), .location = location});
  return byName_[symbols_.back().name] = symbols_.size() - 1;
}

uint32_t Expressions::addInternal(std::string_view name) {
  ++lookUps_;
  symbols_.push_back({.name = name, .isInternal = true, .location = location});
  return symbols_.size() - 1;
}

uint32_t Expressions::numberedLabel(std::string_view digits, bool isForward) {
  ++lookUps_;
  auto& [name, labels] =
      *numbered_.try_emplace(std::string(digits), std::array{kNoEntry, kNoEntry}).first;
  if (!isForward && labels[0] == kNoEntry)
    fail("no label '{}:' comes before this", digits);
  if (isForward && labels[1] == kNoEntry)
    labels[1] = addInternal(name);
  return labels[isForward];
}

uint32_t Expressions::defineLabel(std::string_view name, SectionOffset place) {
  bool isNumbered = std::ranges::all_of(name, isDecimalDigit);
  uint32_t index = isNumbered ? numberedLabel(name, true) : symbolNamed(name);
  if (isNumbered)
    numbered_[std::string(name)] = {index, kNoEntry};
  AssemblySymbol& symbol = symbols_[index];
  if (symbol.state != AssemblySymbol::Undefined)
    fail("the label '{}' is defined twice", name);
  symbol.state = AssemblySymbol::Label;
  symbol.place = place;
  symbol.location = location;
  return index;
}

void Expressions::assign(uint32_t index, Expression value) {
  if (symbols_[index].state == AssemblySymbol::Label)
    fail("'{}' is a label, so it cannot be given a value", symbols_[index].name);
  if (symbols_[index].state == AssemblySymbol::Variable && symbols_[index].reference != kNoEntry) {
    AssemblySymbol earlier = symbols_[index];
    earlier.isInternal = true;
    Node& uses = nodes_[earlier.reference];
    uses.first = symbols_.size();
    symbols_.push_back(earlier);
    symbols_[index].reference = kNoEntry;
    symbols_[index].place = {};
  }
  AssemblySymbol& symbol = symbols_[index];
  symbol.state = AssemblySymbol::Variable;
  symbol.value = value;
  symbol.location = location;
}

Expression Expressions::reference(uint32_t symbol) {
  if (symbols_[symbol].reference == kNoEntry) {
    symbols_[symbol].reference = nodes_.size();
    nodes_.push_back({.operation = Operator::Reference, .isPcRelative = true, .first = symbol});
  }
  return {0, symbols_[symbol].reference};
}

Expression Expressions::distance(uint32_t to, Specifier specifier, uint32_t from) {
  Expression end = combine(Operator::Specify,
                           std::array{reference(to), Expression{static_cast<int64_t>(specifier)}});
  return combine(Operator::Subtract, std::array{end, reference(from)});
}

Expression Expressions::combine(Operator operation, std::span<const Expression> arguments) {
  if (operation != Operator::Specify && std::ranges::all_of(arguments, &Expression::isConstant)) {
    SmallVector<int64_t> values;
    for (Expression argument : arguments)
      values.push_back(argument.constant);
    return {fold(operation, values)};
  }
  bool isRelative = operation != Operator::Subtract && operation < Operator::Maximum &&
                    std::ranges::any_of(arguments, [&](auto each) { return isPcRelative(each); });
  nodes_.push_back({.operation = operation,
                    .isPcRelative = isRelative,
                    .first = static_cast<uint32_t>(arguments_.size()),
                    .count = static_cast<uint32_t>(arguments.size())});
  arguments_.insert(arguments_.end(), arguments.begin(), arguments.end());
  return {0, static_cast<uint32_t>(nodes_.size() - 1)};
}

int64_t Expressions::fold(Operator operation, std::span<const int64_t> values) const {
  using enum Operator;
  int64_t a = values[0];
  int64_t b = values.size() > 1 ? values[1] : 0;
  auto bits = static_cast<uint64_t>(a);
  auto truth = [](bool holds) { return holds ? -1 : 0; };
  if (b == 0 && (operation == Divide || operation == Remainder || operation == AlignTo))
    fail("division by zero");
  switch (operation) {
  case Add:
    return bits + b;
  case Subtract:
    return bits - b;
  case Multiply:
    return bits * b;
  case Divide:
    return b == -1 ? 0 - bits : a / b;
  case Remainder:
    return b == -1 ? 0 : a % b;
  case ShiftLeft:
    return b >= 0 && b < 64 ? bits << b : 0;
  case ShiftRight:
    return b >= 0 && b < 64 ? bits >> b : 0;
  case And:
    return a & b;
  case Or:
    return std::accumulate(values.begin(), values.end(), int64_t{0}, std::bit_or());
  case OrNot:
    return a | ~b;
  case Xor:
    return a ^ b;
  case Equal:
  case NotEqual:
    return truth((a == b) == (operation == Equal));
  case Less:
  case GreaterOrEqual:
    return truth((a < b) == (operation == Less));
  case Greater:
  case LessOrEqual:
    return truth((a > b) == (operation == Greater));
  case LogicalAnd:
    return a != 0 && b != 0;
  case LogicalOr:
    return a != 0 || b != 0;
  case LogicalNot:
    return a == 0;
  case Maximum:
    return std::ranges::max(values);
  case AlignTo:
    return alignUp(a, b);
  case TotalVgprs:
    return totalVgprs(a, b, target());
  case ExtraSgprs:
    return extraSgprs(a != 0, b != 0, values[2] != 0, target());
  default:
    return occupancyOf(values, target());
  }
}

std::span<const Expression> Expressions::argumentsOf(const Node& node) const {
  if (node.operation == Operator::Reference)
    return {&symbols_[node.first].value, 1};
  return std::span(arguments_).subspan(node.first, node.count);
}

Relocatable Expressions::valueOf(Expression expression) const {
  return expression.isConstant() ? Relocatable{expression.constant} : nodes_[expression.node].value;
}

/// Two labels of one section cancel out.
Relocatable Expressions::add(Relocatable a, Relocatable b) const {
  if (a.specifier != Specifier::None && b.specifier != Specifier::None)
    fail("an expression can have only one @ specifier");
  Relocatable sum{.specifier = std::max(a.specifier, b.specifier),
                  .usesLabels = a.usesLabels || b.usesLabels};
  uint64_t constant = static_cast<uint64_t>(a.constant) + b.constant;
  for (Relocatable* positive : {&a, &b}) {
    for (uint32_t* negative : {&a.minus, &b.minus}) {
      if (positive->plus == kNoEntry || *negative == kNoEntry ||
          positive->specifier != Specifier::None)
        continue;
      SectionOffset from = symbols_[*negative].place;
      SectionOffset to = symbols_[positive->plus].place;
      if (positive->plus == *negative || (from.section == to.section && to.section != kNoEntry)) {
        constant += to.offset - from.offset;
        positive->plus = *negative = kNoEntry;
      }
    }
  }
  if (std::max(a.plus, b.plus) != kNoEntry || std::max(a.minus, b.minus) != kNoEntry)
    fail("an expression cannot add two addresses");
  sum.constant = static_cast<int64_t>(constant);
  sum.plus = std::min(a.plus, b.plus);
  sum.minus = std::min(a.minus, b.minus);
  return sum;
}

Relocatable Expressions::computeReference(uint32_t index) {
  AssemblySymbol& symbol = symbols_[index];
  if (symbol.state != AssemblySymbol::Variable)
    return {.plus = index, .usesLabels = true};
  Relocatable value = valueOf(symbol.value);
  if (value.plus == kNoEntry || value.minus != kNoEntry || value.specifier != Specifier::None ||
      symbols_[value.plus].place.section == kNoEntry)
    return value;
  const AssemblySymbol& base = symbols_[value.plus];
  symbol.place = {base.place.section, base.place.offset + value.constant};
  symbol.aliasee = base.state == AssemblySymbol::Label ? value.plus : base.aliasee;
  // Until the end its name may yet be given another value, so what is kept must not hold that.
  return isClosed_ ? Relocatable{.plus = index, .usesLabels = true} : value;
}

Relocatable Expressions::compute(const Node& node) {
  if (node.operation == Operator::Reference)
    return computeReference(node.first);
  std::span<const Expression> arguments = argumentsOf(node);
  Relocatable first = valueOf(arguments[0]);
  if (node.operation == Operator::Specify)
    return add(first, {.specifier = static_cast<Specifier>(arguments[1].constant)});
  if (node.operation == Operator::Add)
    return add(first, valueOf(arguments[1]));
  if (Relocatable last = valueOf(arguments.back());
      node.operation == Operator::Subtract && last.specifier == Specifier::None)
    return add(first, {static_cast<int64_t>(0 - static_cast<uint64_t>(last.constant)), last.minus,
                       last.plus, Specifier::None, last.usesLabels});
  Relocatable result;
  SmallVector<int64_t> values;
  for (Expression argument : arguments) {
    values.push_back(number(argument));
    result.usesLabels |= valueOf(argument).usesLabels;
  }
  result.constant = fold(node.operation, values);
  return result;
}

std::optional<Relocatable> Expressions::evaluate(Expression expression) {
  if (expression.isConstant() || nodes_[expression.node].isKnown)
    return valueOf(expression);
  struct Visit {
    uint32_t node;
    uint32_t next;
  };
  SmallVector<Visit> stack{{expression.node, 0}};
  uint64_t visit = nodes_[expression.node].visit = ++visits_;
  while (!stack.empty()) {
    if (++steps_ > kMaxEvaluationSteps)
      fail("the expressions take more than {} steps", kMaxEvaluationSteps);
    Node& node = nodes_[stack.back().node];
    bool isOwn = node.operation == Operator::Reference &&
                 symbols_[node.first].state == AssemblySymbol::Undefined;
    uint32_t needed = isOwn ? node.first : node.blocker;
    if (!isClosed_ && needed != kNoEntry && symbols_[needed].state == AssemblySymbol::Undefined) {
      for (Visit waiting : stack)
        nodes_[waiting.node].blocker = needed;
      return std::nullopt;
    }
    std::span<const Expression> arguments = argumentsOf(node);
    if (stack.back().next == arguments.size()) {
      node.value = compute(node);
      node.isKnown = true;
      stack.pop_back();
    } else if (Expression argument = arguments[stack.back().next++];
               !argument.isConstant() && !nodes_[argument.node].isKnown) {
      if (std::exchange(nodes_[argument.node].visit, visit) == visit)
        fail("a symbol is defined in terms of itself");
      stack.push_back({argument.node, 0});
    }
  }
  return valueOf(expression);
}

int64_t Expressions::number(Expression expression) {
  std::optional<Relocatable> value = evaluate(expression);
  if (!value)
    fail("'{}' must be defined before this line", symbols_[nodes_[expression.node].blocker].name);
  if (value->isNumber())
    return value->constant;
  if (value->isAbsolute())
    fail("an expression with an @ specifier can only have a number added to it");
  for (uint32_t symbol : {value->plus, value->minus})
    if (symbol != kNoEntry && symbols_[symbol].state == AssemblySymbol::Undefined)
      fail("'{}' is not defined", symbols_[symbol].name);
  fail("a number is needed here, and '{}' is an address",
       symbols_[std::min(value->plus, value->minus)].name);
}

} // namespace swell
