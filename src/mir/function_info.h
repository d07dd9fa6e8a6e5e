// What is known about a function besides its code: its attributes, interface and resources.
#pragma once

#include "mir/operand.h"
#include "mir/type.h"

#include <algorithm>
#include <array>
#include <optional>
#include <string>

namespace swell {

/// The hardware starts a kernel or a shader; the first two are called. `Graphics` is amdgpu_gfx.
enum class CallingConvention : uint8_t {
  C,
  Graphics,
  Kernel,
  Pixel,
  Vertex,
  Geometry,
  Compute,
  Hull,
  Export,
  Local,
};

/// A value that the hardware, or a caller, provides. SGPRs come first, in the hardware's order.
enum class Input : uint8_t {
  ImplicitBufferPointer, ///< Where a Mesa shader finds its scratch memory.
  PrivateSegmentBuffer,
  DispatchPointer,
  QueuePointer,
  KernargSegmentPointer,
  DispatchId,
  FlatScratchInit,
  WorkGroupIdX,
  WorkGroupIdY,
  WorkGroupIdZ,
  /// It has the last SGPR, which the hardware fills only if the descriptor enables scratch.
  PrivateSegmentWaveOffset,
  WorkItemIdX,
  WorkItemIdY,
  WorkItemIdZ,
  ImplicitArgumentPointer,
  LdsKernelId,
};
constexpr unsigned kInputCount = static_cast<unsigned>(Input::LdsKernelId) + 1;

/// Hidden arguments that a kernel's attributes can say it does without.
enum class HiddenArgument : uint8_t {
  All,
  HostcallBuffer,
  MultigridSync,
  Heap,
  DefaultQueue,
  CompletionAction,
  QueuePointer,
};

/// One leaf of a parameter or result: an aggregate has one for each scalar or vector in it.
struct Parameter {
  Type type;
  uint32_t argument = 0;     ///< The IR argument that it is part of.
  uint32_t offset = 0;       ///< Its offset in that argument, in bytes.
  uint32_t pointeeBytes = 0; ///< For byval and byref.
  uint8_t alignLog2 = 0;     ///< Of what a pointer points to.
  bool signExtend = false;
  bool zeroExtend = false;
  bool inRegister = false;
  bool byValue = false;
  bool byReference = false;
  bool noAlias = false;
  bool readOnly = false;
  bool isFloat = false;
};

/// What a call's own attributes ask for.
enum class Inlining : uint8_t { AsCalleeSays, Always, Never };

struct Signature {
  std::vector<Parameter> parameters;
  std::vector<Parameter> results;
  CallingConvention convention = CallingConvention::C;
  Inlining inlining = Inlining::AsCalleeSays; ///< Of a call site.
};

inline bool haveSameTypes(const Signature& a, const Signature& b) {
  return std::ranges::equal(a.parameters, b.parameters, {}, &Parameter::type, &Parameter::type) &&
         std::ranges::equal(a.results, b.results, {}, &Parameter::type, &Parameter::type);
}

/// An entry of a kernel's `.args` metadata. Empty strings and zeros are left out.
struct KernelArgument {
  uint32_t offset = 0;
  uint32_t size = 0;
  std::string_view valueKind; ///< by_value, global_buffer, hidden_block_count_x and so on.
  std::string name;
  std::string typeName;
  /// OpenCL's name for its IR type, if that is surely the source's. It is not in the metadata.
  std::string_view scalarType;
  std::string_view addressSpace;
  std::string_view access;
  std::string_view actualAccess;
  uint32_t pointeeAlign = 0;
  bool isConst = false;
  bool isRestrict = false;
  bool isVolatile = false;
  bool isPipe = false;
};

/// `Dynamic` is whichever of the others the MODE register says, so code must be right in both.
enum class Denormals : uint8_t { Keep, Flush, Dynamic };

struct DenormalMode {
  Denormals output = Denormals::Keep;
  Denormals input = Denormals::Keep;

  bool keepsAll() const { return output == Denormals::Keep && input == Denormals::Keep; }
  bool flushesAll() const { return output == Denormals::Flush && input == Denormals::Flush; }
  bool isDynamic() const { return output == Denormals::Dynamic || input == Denormals::Dynamic; }
  bool mayKeepOutputs() const { return output != Denormals::Flush; }
  bool mayKeepInputs() const { return input != Denormals::Flush; }
  /// The two bits of MODE. A kernel that leaves the choice open starts by keeping denormals.
  unsigned field() const { return unsigned{mayKeepOutputs()} << 1 | unsigned{mayKeepInputs()}; }
  bool operator==(const DenormalMode&) const = default;

  /// The mode for code that may run in either.
  friend DenormalMode meet(DenormalMode a, DenormalMode b) {
    return {a.output == b.output ? a.output : Denormals::Dynamic,
            a.input == b.input ? a.input : Denormals::Dynamic};
  }
};

struct FloatMode {
  DenormalMode denormals32;
  DenormalMode denormals16And64;
  bool ieee = true;
  bool dx10Clamp = true;

  DenormalMode denormals(Type type) const {
    return type.elementBits() == 32 ? denormals32 : denormals16And64;
  }
  /// The four bits of MODE that hold both denormal modes.
  unsigned denormalField() const { return denormals16And64.field() << 2 | denormals32.field(); }
  bool operator==(const FloatMode&) const = default;
};

struct FunctionInfo {
  CallingConvention convention = CallingConvention::C;
  FloatMode mode;
  bool alwaysInline = false;
  bool noInline = false;
  bool uniformWorkGroupSize = false;
  uint32_t maxFlatWorkGroupSize = 1024;
  std::array<uint32_t, 3> requiredWorkGroupSize{}; ///< Zeros if there is none.
  std::array<uint32_t, 3> workGroupSizeHint{};
  std::string vectorTypeHint;
  uint8_t minWaves = 0; ///< "amdgpu-waves-per-eu"; 0 if it is not given.
  uint8_t maxWaves = 0;
  uint16_t maxVgprs = 0; ///< "amdgpu-num-vgpr"; 0 if it is not given.
  uint16_t maxSgprs = 0;
  Flags<HiddenArgument> waivedArguments;
  std::optional<uint16_t> hiddenArgumentBytes; ///< "amdgpu-implicitarg-num-bytes"
  uint32_t addressHighBits = 0;                ///< Of each pointer in address space 6.
  uint32_t palTableHighBits = UINT32_MAX; ///< "amdgpu-git-ptr-high"; all ones for the code's own.
  uint32_t maxLdsBytes = 0;               ///< "amdgpu-lds-size"; 0 if it is not given.

  // Set when the calling convention is applied.
  Flags<Input> inputs;
  std::array<Register, kInputCount> inputRegisters{}; ///< The first register of each of `inputs`.
  uint8_t userSgprCount = 0;  ///< With any padding that an erratum asks for.
  uint8_t preloadedSgprs = 0; ///< All that a kernel or shader starts with.
  uint16_t preloadedVgprs = 0;
  uint8_t kernargPreloadDwords = 0; ///< The last user SGPRs hold this many of the arguments.
  uint16_t pixelInputsPlaced = 0;   ///< SPI_PS_INPUT_ADDR.
  uint16_t pixelInputsEnabled = 0;  ///< SPI_PS_INPUT_ENA.
  /// The first of the four SGPRs that describe scratch memory, where that is a buffer.
  Register scratchResource = reg::kNone;
  std::vector<KernelArgument> arguments;
  uint32_t kernargBytes = 0;
  uint32_t kernargAlignment = 4;
  uint32_t ldsBytes = 0; ///< Until LDS is laid out, what "amdgpu-lds-size" reserves at address 0.
  std::vector<GlobalId> callees;
  bool hasIndirectCall = false;
  bool callsGraphicsFunction = false;
  bool hasDynamicAlloca = false;

  // Set by register allocation. These cover this function alone, without its callees.
  uint32_t frameBytes = 0;
  uint32_t spilledSgprs = 0;
  uint32_t spilledVgprs = 0;
  uint16_t agprCount = 0;              ///< Those that hold spilled VGPRs.
  Register spareSgprPair = reg::kNone; ///< Free between instructions; long branches use it.

  bool isKernel() const { return convention == CallingConvention::Kernel; }
  bool isShader() const { return convention > CallingConvention::Kernel; }
  bool isEntry() const { return convention >= CallingConvention::Kernel; }
  Register registerOf(Input input) const { return inputRegisters[static_cast<unsigned>(input)]; }
  /// The most work-items that a group can have in one dimension.
  unsigned workItemLimit(unsigned dimension) const {
    unsigned required = requiredWorkGroupSize[dimension];
    return required != 0 ? required : maxFlatWorkGroupSize;
  }
  bool hasCalls() const { return hasIndirectCall || !callees.empty(); }
};

} // namespace swell
