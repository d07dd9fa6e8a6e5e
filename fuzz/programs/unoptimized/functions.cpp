// Helpers, the ways in which clang passes things to them, and the kernel.
#include "source_writer.h"

#include "support/bits.h"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

namespace swell::fuzz {
namespace {

/// How many statements one call site may run, over all the turns of its loops.
constexpr unsigned kMostCallCost = 300;

} // namespace

std::string Parameter::typeText() const {
  if (passing == Passing::Value)
    return type->kind == SourceType::Bool ? "i1" : type->text;
  if (passing == Passing::Coerced)
    return type->bytes == 8 ? "[2 x i32]" : fmt::format("i{}", 8 * type->bytes);
  return space.text();
}

std::string Parameter::text() const {
  std::string alignment = fmt::format(" align {}", type->alignment);
  switch (passing) {
  case Passing::Value:
    return typeText() + (type->isAggregate()              ? ""
                         : type->kind == SourceType::Bool ? " noundef zeroext"
                                                          : " noundef");
  case Passing::Coerced:
    return typeText();
  case Passing::Reference:
    return fmt::format("{} noundef{} dereferenceable({})", typeText(), alignment, type->bytes);
  case Passing::NoAlias:
    return typeText() + " noalias noundef";
  case Passing::ByValue:
    return fmt::format("{} noundef byval({}){}", typeText(), type->text, alignment);
  case Passing::ByReference:
    return fmt::format("{} noundef byref({}){}", typeText(), type->text, alignment);
  case Passing::Result:
    break;
  }
  return fmt::format("{} dead_on_unwind noalias writable sret({}){}", typeText(), type->text,
                     alignment);
}

std::string Helper::resultText() const {
  return !result || returnsInMemory() ? "void" : result->typeText();
}

struct SourceWriter::Passed {
  Place place;
  bool isNoAlias;
};

SourceWriter::SourceWriter(Random& random, Style& style, Source& source)
    : Writer(random, style), source_(source) {}

/// `passed` has the call's other references. Empty if nothing here can be the argument.
std::optional<std::string> SourceWriter::argumentFor(const Parameter& parameter,
                                                     std::vector<Passed>& passed,
                                                     std::vector<Variable>& temporaries) {
  const SourceType& type = *parameter.type;
  auto temporary = [&] {
    Variable variable = temporaries.emplace_back(newVariable(type));
    variable.place.mayHoldNan = false;
    initialize(variable.place);
    return variable;
  };
  switch (parameter.passing) {
  case Passing::Value:
    if (!parameter.fixedArgument.empty() && random.percent(85))
      return parameter.fixedArgument;
    return textOf(type.isAggregate() ? read(temporary().place) : valueFor(type, random.below(2)));
  case Passing::Coerced:
    return textOf(emit({},
                       fmt::format("load {}, $, align {}", parameter.typeText(), type.alignment),
                       {temporary().place.address}));
  case Passing::ByValue:
  case Passing::ByReference:
  case Passing::Result:
    // The call itself copies what is passed `byval`.
    for (const Variable& variable : variables_)
      if (parameter.passing == Passing::ByValue && variable.place.type == &type && variable.alloca)
        return textOf(*variable.alloca);
    return textOf(temporary().alloca.value());
  case Passing::Reference:
  case Passing::NoAlias:
    break;
  }
  bool isNoAlias = parameter.passing == Passing::NoAlias;
  // One object for two parameters is the case to get wrong.
  for (const auto& [other, isAlone] : passed)
    if (!isNoAlias && !isAlone && other.type == &type && !other.rights.isConstant &&
        other.address.shape == parameter.space && random.percent(40))
      return textOf(other.address);
  auto place = findPlace([&](const SourceType& other, const Rights& rights) {
    return &other == &type && (parameter.isConstant || !rights.isConstant) &&
           (parameter.space == kFlat || parameter.space == rights.space) &&
           (!isNoAlias || rights.isExclusive) &&
           !(rights.isExclusive && std::ranges::any_of(passed, [&](const Passed& earlier) {
               return earlier.place.rights.root == rights.root && (isNoAlias || earlier.isNoAlias);
             }));
  });
  if (!place && parameter.space != kFlat && parameter.space != kStack)
    return std::nullopt;
  if (!place)
    place = temporary().place;
  place->address = addressIn(parameter.space, *place);
  passed.push_back({*place, isNoAlias});
  return textOf(place->address);
}

/// Returns a part of the result, if there was a call and it has one.
std::optional<Term> SourceWriter::callHelper() {
  if (source_.helpers.empty() || openCalls_ > 1 || openSubscripts_ > 0)
    return std::nullopt;
  Helper helper = random.among(source_.helpers);
  if (turns_ * helper.cost > kMostCallCost)
    return std::nullopt;
  std::vector<Passed> passed;
  std::vector<Variable> temporaries;
  std::string arguments;
  Variable result;
  if (helper.result && helper.result->type->isAggregate())
    result = temporaries.emplace_back(newVariable(*helper.result->type));
  if (helper.returnsInMemory())
    arguments = helper.result->text() + ' ' + textOf(result.alloca.value());
  ++openCalls_;
  bool isComplete = true;
  for (const Parameter& parameter : helper.parameters) {
    auto argument = argumentFor(parameter, passed, temporaries);
    isComplete &= argument.has_value();
    arguments += fmt::format("{}{} {}", arguments.empty() ? "" : ", ", parameter.text(),
                             argument.value_or(""));
  }
  --openCalls_;
  std::optional<Term> value;
  std::string text = fmt::format("call {} {}({})", helper.resultText(), helper.name, arguments);
  if (isComplete && helper.resultText() == "void") {
    write(text);
  } else if (isComplete) {
    const SourceType& type = *helper.result->type;
    value = emit(type.kind == SourceType::Bool ? kBool : type.shape, text, {});
    if (type.isAggregate())
      write(fmt::format("store {} #, $, align {}", helper.resultText(), type.alignment),
            {*value, result.place.address});
    else if (type.kind == SourceType::Pointer)
      result.place = {type.members[0], *value, {.space = kFlat, .isImmortal = true}};
  }
  if (isComplete && result.place.type) {
    auto to = findPlace([&](const SourceType& other, const Rights& rights) {
      return &other == result.place.type && !rights.isConstant;
    });
    if (to)
      copyObject(*to, result.place);
    value = read(descend(result.place,
                         [](const SourceType& type, const Rights&) { return type.isNumber(); }));
  }
  cost_ += turns_ * helper.cost;
  for (const Variable& temporary : temporaries)
    markLifetime(temporary, "end");
  return value;
}

void SourceWriter::receive(const Parameter& parameter, const std::string& name) {
  const SourceType& type = *parameter.type;
  Term pointer = named(parameter.space, name, false);
  Place place{
      &type,
      pointer,
      {parameter.space, pointer.id, parameter.isConstant, parameter.passing != Passing::Reference}};
  if (parameter.passing == Passing::Reference || parameter.passing == Passing::NoAlias)
    return variables_.push_back(referenceTo(place));
  if (parameter.passing == Passing::ByValue) {
    place.address = addressIn(source_.isFlat ? kFlat : kStack, place);
    place.rights.space = place.address.shape;
    return variables_.push_back({place});
  }
  Variable variable = newVariable(type, false);
  if (parameter.passing == Passing::ByReference)
    copyObject(variable.place, place);
  else if (parameter.passing == Passing::Coerced)
    write(fmt::format("store {} {}, $, align {}", parameter.typeText(), name, type.alignment),
          {variable.place.address});
  else
    assign(variable.place, named(type.kind == SourceType::Bool ? kBool : type.shape, name, false));
  variables_.push_back(variable);
}

void SourceWriter::addModuleVariables() {
  auto global = [&](Shape space, const std::string& name) {
    return source_.isFlat
               ? named(kFlat, fmt::format("addrspacecast ({} {} to ptr)", space.text(), name))
               : named(space, name);
  };
  for (size_t i = 0; i < source_.constants.size(); ++i) {
    Term address = global(kReadOnly, fmt::format("@constant.{}", i));
    variables_.push_back(
        {{source_.constants[i], address, {.space = address.shape, .isConstant = true}}});
  }
  Term address = global(kShared, "@shared");
  Variable shared{{source_.shared, address, {.space = address.shape, .isImmortal = true}},
                  Variable::PerItem};
  if (isKernel_) {
    // No helper may run before this, for any of them may read it.
    std::vector<Helper> helpers = std::exchange(source_.helpers, {});
    initialize(placeOf(shared));
    source_.helpers = std::move(helpers);
  }
  variables_.push_back(shared);
}

std::string SourceWriter::writeHelper(Helper& helper) {
  write("%item = call i32 @llvm.amdgcn.workitem.id.x()");
  input_ = named(kGlobal, "@data");
  checksum_ = newVariable(source_.table.scalar(kWord), false).place;
  assign(checksum_, number(kWord, 0));
  addModuleVariables();
  std::string parameters;
  if (helper.returnsInMemory()) {
    parameters = helper.result->text() + " %result";
    result_ = {helper.result->type, named(kStack, "%result"), {kStack}};
  } else if (helper.result) {
    result_ = newVariable(*helper.result->type, false).place;
  }
  for (size_t i = 0; i < helper.parameters.size(); ++i) {
    std::string name = fmt::format("%a{}", i);
    parameters +=
        fmt::format("{}{} {}", parameters.empty() ? "" : ", ", helper.parameters[i].text(), name);
    receive(helper.parameters[i], name);
  }
  Label& exit = label("return");
  exit_ = &exit;
  if (!result_ || random.percent(60))
    statements({}, random.oneOf({0, 0, 0, 1, 1, 2}));
  if (result_ && result_->type->kind == SourceType::Scalar) {
    Term value = valueFor(*result_->type, 2);
    assign(*result_, operate(value, convert(read(checksum_), value.shape)));
  } else {
    Place place = writableNumber();
    Term old = read(place);
    assign(place, operate(old, convert(read(checksum_), old.shape)));
    if (result_)
      initialize(*result_);
  }
  jump(exit);
  enter(exit);
  if (!result_ || helper.returnsInMemory())
    write("ret void");
  else if (helper.result->passing == Passing::Coerced)
    write(fmt::format("ret {} #", helper.resultText()),
          {emit({},
                fmt::format("load {}, $, align {}", helper.resultText(), result_->type->alignment),
                {result_->address})});
  else
    write(fmt::format("ret {} #", helper.resultText()), {read(*result_)});
  helper.cost = cost_ + 1;
  std::string attributes =
      random.oneOf({"", "", "", " inlinehint", " alwaysinline", " alwaysinline", " noinline"});
  attributes += denormalAttributes();
  const char* linkage = random.oneOf({"internal", "internal", "linkonce_odr hidden", "hidden"});
  return fmt::format("define {} {} {}({}) convergent mustprogress nounwind{} {{\n{}}}\n\n", linkage,
                     helper.resultText(), helper.name, parameters, attributes, finish());
}

/// These are part of the output, so no store to them may be lost.
void SourceWriter::addGlobalVariables() {
  unsigned used = 0;
  for (unsigned count = random.between(1, 4); count > 0; --count) {
    const SourceType& type = *random.among(source_.types);
    unsigned start = alignUp(used, type.alignment);
    if (!type.isComparable() || start + type.bytes > kGlobalVariableBytes)
      continue;
    used = start + type.bytes;
    Term address = offset(results_, kOutputBytes - kGlobalVariableBytes + start);
    if (source_.isFlat && random.percent(80))
      address = cast("addrspacecast", address, kFlat);
    bool isExclusive = random.percent(50);
    Place place{&type, address, {address.shape, address.id, false, isExclusive, !isExclusive}};
    if (!type.takesAnyBits)
      initialize(place);
    variables_.push_back(referenceTo(place));
  }
}

std::string SourceWriter::writeSourceKernel() {
  openKernel();
  for (Term value : Pool(pool)) {
    if (value.shape.isPointer()) {
      windowSlots_.push_back(allocate(value.shape.text(), value.shape == kBuffer ? 32 : 8));
      windowSpaces_.push_back(value.shape);
      write("store $, $", {value, windowSlots_.back()});
    } else if (isSourceShape(value.shape) && (value.id == item_.id || random.percent(50))) {
      variables_.push_back(newVariable(source_.table.scalar(value.shape), false));
      assign(variables_.back().place, value);
    }
  }
  checksum_ = newVariable(source_.table.scalar(kWord)).place;
  assign(checksum_, number(kWord, 0));
  addModuleVariables();
  addGlobalVariables();
  for (unsigned count = random.between(1, 3); count > 0; --count) {
    Variable variable = newVariable(*random.among(source_.types));
    initialize(variable.place);
    variable.place.rights.isImmortal = random.percent(30);
    variable.place.rights.isExclusive = !variable.place.rights.isImmortal;
    variables_.push_back(variable);
  }
  Label& exit = label("return");
  exit_ = random.percent(20) ? &exit : nullptr;
  block({.isConverged = !exit_, .knowsLanes = !exit_}, random.oneOf({1, 2, 2, 3, 4, 6}));
  jump(exit);
  enter(exit);
  for (const Variable& variable : std::vector(variables_)) {
    bool isOutput = variable.kind == Variable::Reference;
    if (variable.place.rights.isConstant || isOutput || random.percent(15))
      continue;
    observe(placeOf(variable));
    report(read(checksum_));
  }
  report(read(checksum_));
  write("ret void");
  return closeKernel();
}

} // namespace swell::fuzz
