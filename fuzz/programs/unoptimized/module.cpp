// Chooses a source's types, constants and the signatures of its helpers.
#include "source_writer.h"

#include <algorithm>

#include <fmt/core.h>

namespace swell::fuzz {
namespace {

constexpr unsigned kLargestType = 160;
/// Times the largest work-group, this fits in LDS with room to spare.
constexpr unsigned kLargestShared = 64;

void addAggregates(Random& random, Source& source, unsigned count) {
  for (; count > 0; --count) {
    const SourceType* type = random.among(source.types);
    if (random.percent(45)) {
      unsigned length = random.oneOf({1, 2, 2, 3, 4, 4, 4, 8, 8, 12, 40});
      type = &source.table.arrayOf(*type, std::clamp(kLargestType / type->bytes, 1u, length));
    } else {
      std::vector<const SourceType*> members = {type};
      for (unsigned more = random.oneOf({0, 1, 1, 2, 3}); more > 0; --more)
        members.push_back(random.percent(30) ? members.back() : random.among(source.types));
      type = &source.table.structOf(members);
    }
    if (type->bytes <= kLargestType)
      source.types.push_back(type);
  }
}

void chooseTypes(Random& random, const Style& style, Source& source) {
  for (Shape shape : style.shapes)
    if (isSourceShape(shape))
      source.scalars.push_back(&source.table.scalar(shape));
  source.scalars.push_back(
      &source.table.scalar(random.oneOf({kWord, kWord, kBool, kByte, kShort, kLong})));
  source.types = source.scalars;
  addAggregates(random, source, random.between(1, 3));
  std::vector<const SourceType*> pointees = {source.scalars[0]};
  if (const SourceType* other = source.types.back(); other->bytes <= kLargestShared)
    pointees.push_back(other);
  source.shared = &source.table.structOf(pointees);
  for (const SourceType* pointee : pointees)
    if (source.isFlat && random.percent(40))
      source.types.push_back(&source.table.pointerTo(*pointee));
  addAggregates(random, source, random.between(1, 4));
}

/// Has no NaN.
std::string initializer(FunctionBuilder& builder, const SourceType& type) {
  Random& random = builder.random;
  if (type.kind == SourceType::Bool)
    return random.oneOf({"0", "1"});
  if (type.kind == SourceType::Scalar)
    return builder.textOf(type.shape.isFloat()
                              ? builder.real(type.shape, random.below(64) / 4.0 - 4)
                              : builder.anyConstant(type.shape));
  if (random.percent(8))
    return "zeroinitializer";
  bool isArray = type.kind == SourceType::Array;
  std::string text;
  for (size_t i = 0; i < (isArray ? type.length : type.members.size()); ++i) {
    const SourceType& member = *type.members[isArray ? 0 : i];
    text += fmt::format("{}{} {}", i ? ", " : "", member.text, initializer(builder, member));
  }
  return isArray ? '[' + text + ']' : "{ " + text + " }";
}

bool canCoerce(const SourceType& type) {
  return type.isAggregate() && !type.hasPointers && type.bytes <= 8 &&
         std::has_single_bit(type.bytes);
}

Parameter chooseParameter(FunctionBuilder& builder, const Source& source) {
  Random& random = builder.random;
  Parameter parameter{random.among(random.percent(40) ? source.scalars : source.types)};
  const SourceType& type = *parameter.type;
  if (random.percent(type.isAggregate() ? 55 : 35)) {
    parameter.passing = random.percent(30) ? Passing::NoAlias : Passing::Reference;
    parameter.space =
        source.isFlat ? kFlat : random.oneOf({kStack, kStack, kStack, kGlobal, kShared});
    parameter.isConstant = random.percent(30);
  } else if (canCoerce(type) && random.percent(60)) {
    parameter.passing = Passing::Coerced;
  } else if (type.isAggregate() && (type.bytes > 32 || random.percent(50))) {
    parameter.passing = random.percent(50) ? Passing::ByValue : Passing::ByReference;
    parameter.space = kStack;
  } else if (type.isNumber() && random.percent(25)) {
    parameter.fixedArgument =
        builder.textOf(builder.anyConstant(type.kind == SourceType::Bool ? kBool : type.shape));
  }
  return parameter;
}

Helper chooseHelper(FunctionBuilder& builder, const Source& source) {
  Random& random = builder.random;
  Helper helper{fmt::format("@helper{}", source.helpers.size())};
  for (unsigned count = random.oneOf({1, 1, 2, 2, 3, 4}); count > 0; --count) {
    bool repeats = !helper.parameters.empty() && random.percent(30);
    helper.parameters.push_back(repeats ? helper.parameters.back()
                                        : chooseParameter(builder, source));
  }
  if (random.percent(25))
    return helper;
  const SourceType& type = *random.among(random.percent(60) ? source.scalars : source.types);
  bool isInMemory = type.isAggregate() && (type.bytes > 32 || random.percent(40));
  helper.result = {&type,
                   isInMemory        ? Passing::Result
                   : canCoerce(type) ? Passing::Coerced
                                     : Passing::Value,
                   kStack};
  return helper;
}

} // namespace

std::string writeSource(Random& random, Style& style, std::string& metadata) {
  Source source;
  source.isFlat = style.trial.target.has(Feature::FlatAddressSpace) && random.percent(80);
  source.hasTbaa = random.percent(75);
  source.hasLifetimes = random.percent(75);
  source.constantShare = random.oneOf({10, 20, 20, 50});
  style.reportRoom -= kGlobalVariableBytes;
  style.declarations.insert("declare i32 @llvm.amdgcn.workitem.id.x()\n");
  chooseTypes(random, style, source);

  FunctionBuilder builder(random, style.declarations);
  std::string text =
      fmt::format("@shared = internal addrspace(3) global [{} x {}] poison, align 16\n",
                  style.trial.block, source.shared->text);
  // A helper has this for its input.
  const SourceType& data = source.table.arrayOf(source.table.scalar(kLong), kInputBytes / 8);
  const char* kind = random.oneOf({"constant", "global"});
  text += fmt::format("@data = internal addrspace(1) {} {} {}, align 16\n", kind, data.text,
                      initializer(builder, data));
  for (const SourceType* type : source.types) {
    if (type->hasPointers || !random.percent(type->isAggregate() ? 40 : 10))
      continue;
    text += fmt::format(
        "@constant.{} = private unnamed_addr addrspace(4) constant {} {}, align {}\n",
        source.constants.size(), type->text, initializer(builder, *type), type->alignment);
    source.constants.push_back(type);
  }
  text += '\n';
  for (unsigned count = random.oneOf({0, 1, 2, 3, 3, 5}); count > 0; --count) {
    Helper helper = chooseHelper(builder, source);
    text += SourceWriter(random, style, source).writeHelper(helper);
    source.helpers.push_back(helper);
  }
  text += SourceWriter(random, style, source).writeSourceKernel();
  // The host needs this to come last, so that every other site is left before its barrier is.
  style.declarations.insert("declare void @llvm.amdgcn.s.barrier()\n");
  text += fmt::format(R"(define internal void @synchronize() convergent nounwind{} {{
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  ret void
}}

)",
                      random.oneOf({"", " alwaysinline", " noinline"}));
  metadata += source.table.metadata;
  return source.table.structures + text;
}

} // namespace swell::fuzz
