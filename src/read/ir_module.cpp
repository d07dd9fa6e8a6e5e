#include "read/ir_module.h"

#include <algorithm>

namespace swell {
namespace {

constexpr uint64_t kMaxLeaves = 1 << 15;
constexpr uint64_t kMaxValueBytes = 1 << 20;
constexpr uint64_t kMaxArgumentBytes = 1 << 24;

uint8_t pointeeAlignLog2(const ParameterAttributes& attributes) {
  return attributes.alignLog2.value_or(attributes.pointee ? attributes.pointee->alignLog2 : 0);
}

std::string_view addressSpaceName(AddressSpace space) {
  constexpr std::string_view kNames[] = {"generic", "global",   "region",
                                         "local",   "constant", "private"};
  auto number = static_cast<unsigned>(space);
  return number < std::size(kNames) ? kNames[number] : "";
}

std::string_view valueKind(const IrParameter& parameter, const IrType* type, bool isPipe) {
  std::string_view base = parameter.baseTypeName;
  if (isPipe)
    return "pipe";
  if (base.starts_with("image") && base.ends_with("_t") && base.substr(6).starts_with("d_"))
    return "image";
  if (base == "sampler_t")
    return "sampler";
  if (base == "queue_t")
    return "queue";
  if (!type->is(TypeKind::Pointer))
    return "by_value";
  return type->low.addressSpace() == AddressSpace::Local ? "dynamic_shared_pointer"
                                                         : "global_buffer";
}

/// Clang passes a 16-bit float in a structure as an integer, so a narrow integer proves nothing.
std::string_view scalarTypeOf(const IrType* type) {
  if (type->is(TypeKind::Integer))
    return type->size == 4 ? "int" : type->size == 8 ? "long" : "";
  return type->is(TypeKind::Half)     ? "half"
         : type->is(TypeKind::BFloat) ? "bfloat"
         : type->is(TypeKind::Float)  ? "float"
         : type->is(TypeKind::Double) ? "double"
                                      : "";
}

KernelArgument describe(const IrParameter& parameter, const IrType* type) {
  const ParameterAttributes& attributes = parameter.attributes;
  auto qualified = [&](std::string_view word) {
    return parameter.qualifiers.find(word) != std::string_view::npos;
  };
  KernelArgument argument{.size = static_cast<uint32_t>(type->size),
                          .valueKind = valueKind(parameter, type, qualified("pipe")),
                          .name = std::string(parameter.name),
                          .typeName = std::string(parameter.typeName),
                          .scalarType = scalarTypeOf(type),
                          .isConst = qualified("const"),
                          .isRestrict = qualified("restrict"),
                          .isVolatile = qualified("volatile"),
                          .isPipe = qualified("pipe")};
  for (std::string_view access : {"read_only", "write_only", "read_write"})
    if (parameter.access == access)
      argument.access = access;
  if (parameter.type->is(TypeKind::Pointer) && attributes.noAlias)
    argument.actualAccess = attributes.readOnly    ? "read_only"
                            : attributes.writeOnly ? "write_only"
                                                   : "";
  if (argument.valueKind == "global_buffer" || argument.valueKind == "dynamic_shared_pointer")
    argument.addressSpace = addressSpaceName(type->low.addressSpace());
  if (argument.valueKind == "dynamic_shared_pointer")
    argument.pointeeAlign = 1u << attributes.alignLog2.value_or(0);
  return argument;
}

} // namespace

void checkValueType(const IrType* type, SourceLocation location) {
  if (!type->low && !type->is(TypeKind::Token) &&
      (layOut(type, location)->leafCount > kMaxLeaves || type->size > kMaxValueBytes))
    fail(location, "a value of type '{}' is too large to hold in registers", toString(type));
}

void appendLeaves(std::vector<Parameter>& leaves, const IrType* type,
                  const ParameterAttributes& attributes, uint32_t argument,
                  SourceLocation location) {
  checkValueType(type, location);
  uint64_t pointeeBytes = attributes.pointee ? layOut(attributes.pointee, location)->size : 0;
  if (pointeeBytes > kMaxArgumentBytes)
    fail(location, "an argument of {} bytes is too large", pointeeBytes);
  if (attributes.pointee && !type->is(TypeKind::Pointer))
    fail(location, "'byval' and 'byref' apply only to pointers");
  forEachLeaf(type, 0, [&](const IrType* leaf, uint64_t offset) {
    leaves.push_back({.type = leaf->low,
                      .argument = argument,
                      .offset = static_cast<uint32_t>(offset),
                      .pointeeBytes = static_cast<uint32_t>(pointeeBytes),
                      .alignLog2 = pointeeAlignLog2(attributes),
                      .signExtend = attributes.signExtend,
                      .zeroExtend = attributes.zeroExtend,
                      .inRegister = attributes.inRegister,
                      .byValue = attributes.byValue,
                      .byReference = attributes.byReference,
                      .noAlias = attributes.noAlias,
                      .readOnly = attributes.readOnly,
                      .isFloat = leaf->holdsFloats()});
  });
}

Signature flatten(const IrPrototype& prototype, SourceLocation location) {
  Signature signature{.convention = prototype.convention};
  signature.parameters.reserve(prototype.parameters.size());
  for (size_t i = 0; i < prototype.parameters.size(); ++i)
    appendLeaves(signature.parameters, prototype.parameters[i].type,
                 prototype.parameters[i].attributes, i, location);
  if (!prototype.result.type->is(TypeKind::Void))
    appendLeaves(signature.results, prototype.result.type, prototype.result.attributes, 0,
                 location);
  return signature;
}

void describeKernelArguments(FunctionInfo& info, const IrPrototype& prototype, Os os,
                             SourceLocation location) {
  // With no system named, the grid's and work-group's sizes come first.
  constexpr uint32_t kLegacyHeaderBytes = 36;
  uint32_t start = os == Os::None ? kLegacyHeaderBytes : 0;
  uint64_t end = 0;
  for (const IrParameter& parameter : prototype.parameters) {
    const ParameterAttributes& attributes = parameter.attributes;
    if (attributes.byValue)
      fail(location, "a kernel cannot have a 'byval' argument; use 'byref'");
    const IrType* type = attributes.byReference ? attributes.pointee : parameter.type;
    uint64_t alignment =
        uint64_t{1} << (attributes.byReference ? pointeeAlignLog2(attributes) : type->alignLog2);
    uint64_t offset = alignUp(end, alignment);
    if (std::max(offset + type->size, alignment) > kMaxArgumentBytes)
      fail(location, "this kernel's arguments are too large");
    info.arguments.emplace_back(describe(parameter, type)).offset = start + offset;
    end = offset + type->size;
    info.kernargAlignment = std::max<uint32_t>(info.kernargAlignment, alignment);
  }
  info.kernargBytes = start + end;
}

} // namespace swell
