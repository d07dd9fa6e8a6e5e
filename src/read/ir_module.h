// What a reader knows of a module's functions and calls, in IR terms, for the translator.
#pragma once

#include "mir/function.h"
#include "read/ir_constants.h"

namespace swell {

/// A metadata node, or a string, of one input.
using MetadataId = Index<struct MetadataTag>;

/// A typed IR value. An aggregate's `value` indexes the translator's list of leaves.
struct IrValue {
  const IrType* type = nullptr;
  Value value;
};

struct ParameterAttributes {
  const IrType* pointee = nullptr; ///< For byval and byref.
  std::optional<uint8_t> alignLog2;
  bool signExtend = false;
  bool zeroExtend = false;
  bool inRegister = false;
  bool byValue = false;
  bool byReference = false;
  bool noAlias = false;
  bool readOnly = false;
  bool writeOnly = false;
};

/// The keywords that set the flags.
constexpr std::pair<std::string_view, bool ParameterAttributes::*> kParameterFlags[] = {
    {"signext", &ParameterAttributes::signExtend}, {"zeroext", &ParameterAttributes::zeroExtend},
    {"inreg", &ParameterAttributes::inRegister},   {"byval", &ParameterAttributes::byValue},
    {"byref", &ParameterAttributes::byReference},  {"noalias", &ParameterAttributes::noAlias},
    {"readonly", &ParameterAttributes::readOnly},  {"readnone", &ParameterAttributes::readOnly},
    {"writeonly", &ParameterAttributes::writeOnly}};

struct IrParameter {
  const IrType* type = nullptr;
  ParameterAttributes attributes;
  // OpenCL's kernel_arg_* metadata. The name defaults to the value's.
  std::string_view name;
  std::string_view typeName;
  std::string_view baseTypeName;
  std::string_view access;
  std::string_view qualifiers;
};

struct IrPrototype {
  CallingConvention convention = CallingConvention::C;
  bool isVariadic = false;
  IrParameter result;
  std::vector<IrParameter> parameters;
};

/// Adds the leaves of one parameter or result, which is IR argument number `argument`.
void appendLeaves(std::vector<Parameter>& leaves, const IrType* type,
                  const ParameterAttributes& attributes, uint32_t argument,
                  SourceLocation location);
/// The leaves of a prototype's parameters and result.
Signature flatten(const IrPrototype& prototype, SourceLocation location);

/// Throws unless values can have this type, which it lays out.
void checkValueType(const IrType* type, SourceLocation location);

/// Lays out a kernel's explicit arguments, and describes them for the metadata.
void describeKernelArguments(FunctionInfo& info, const IrPrototype& prototype, Os os,
                             SourceLocation location);

} // namespace swell
