// LLVM's calling convention for AMDGPU. Before: G_ARGUMENT, G_CALL, G_RETURN and intrinsics that
// read inputs. After: copies of physical registers, stack accesses, G_SI_CALL and SI_RETURN.
//
// Each scalar or vector is cut into 32-bit pieces. Those of arguments go in v0 to v30 (`inreg`: in
// free SGPRs first) and then on the stack. Results go in v0 to v31 or, if they do not all fit,
// through a pointer that the caller passes first. amdgpu_gfx has more of each, and no inputs.
// A shader's `inreg` arguments and integer results are in SGPRs, and the rest in VGPRs.
#include "abi/inputs.h"
#include "abi/lowering.h"
#include "mir/dead_code.h"
#include "mir/substitution.h"
#include "target/intrinsics.h"

#include <algorithm>

namespace swell {
namespace {

using enum Opcode;

constexpr Type kPrivatePointer = Type::pointer(AddressSpace::Private);
constexpr unsigned kArgumentVgprs = 31;
constexpr unsigned kResultVgprs = 32;
constexpr unsigned kArgumentSgprs = 30;
constexpr unsigned kGraphicsArgumentVgprs = 32;
constexpr unsigned kGraphicsVgprs = 136;
constexpr unsigned kShaderSgprs = 44;
constexpr unsigned kPixelInputs = 16;
/// The inputs have these SGPRs, whether or not they are used.
constexpr unsigned kFirstInputSgpr = 4;
constexpr unsigned kLastInputSgpr = 15;
constexpr uint8_t kStackAlignLog2 = 4;
constexpr uint8_t kKernargAlignLog2 = 4;

constexpr MemoryOperand kStack = {.space = AddressSpace::Private, .alignLog2 = kStackAlignLog2};
/// What a callee may assume of the memory for its results.
constexpr MemoryOperand kResultMemory = {.space = AddressSpace::Private, .alignLog2 = 2};

/// Hands out the places of one function's arguments: registers, or offsets as immediates.
class ArgumentPlaces {
public:
  /// s[0:3] are kept for the descriptor of scratch memory, where there could be one.
  ArgumentPlaces(const Subtarget& target, CallingConvention convention)
      : isGraphics_(convention == CallingConvention::Graphics),
        sgpr_(isGraphics_ || !target.has(Feature::FlatScratch) ? kFirstInputSgpr : 0) {}

  Operand next(bool inRegister) {
    if (sgpr_ == kFirstInputSgpr && !isGraphics_)
      sgpr_ = kLastInputSgpr + 1;
    if (inRegister && sgpr_ < kArgumentSgprs)
      return physical(reg::sgpr(sgpr_++));
    if (isGraphics_ ? !inRegister && vgpr_ < kGraphicsArgumentVgprs : vgpr_ < kArgumentVgprs)
      return physical(reg::vgpr(vgpr_++));
    return imm(reserve(4, 2));
  }
  uint32_t reserve(uint32_t bytes, uint8_t alignLog2) {
    uint32_t offset = alignUp(stackBytes, uint64_t{1} << alignLog2);
    stackBytes = offset + alignUp(std::max(bytes, 1u), 4);
    return offset;
  }

  uint32_t stackBytes = 0;

private:
  bool isGraphics_;
  unsigned sgpr_;
  unsigned vgpr_ = 0;
};

class ConventionLowering : GenericBuilder {
public:
  explicit ConventionLowering(Function& function) : GenericBuilder(function) {}

  void run() {
    if (function.info.convention == CallingConvention::Pixel)
      choosePixelInputs();
    for (BlockId current : function.blocks.ids()) {
      if (current.index != 0 && std::ranges::none_of(function[current].insts, [&](InstId id) {
            return needsLowering(function[id]);
          }))
        continue;
      std::vector<InstId> old = rewrite(current);
      if (current.index == 0) {
        location = function.module.globals[function.global].location;
        if (function.info.isShader())
          receiveShaderArguments();
        else
          placeInputs(function);
        inputs_.emplace(static_cast<GenericBuilder&>(*this), function.info.inputs);
        if (!function.info.isEntry())
          receiveArguments();
        for (unsigned left = function.info.kernargPreloadDwords; left > 0; --left)
          preloaded_.push_back(
              build(COPY, s32, {physical(reg::sgpr(function.info.userSgprCount - left))}));
      }
      for (InstId id : old) {
        if (needsLowering(function[id]))
          lower(function[id]);
        else
          append(id);
      }
    }
    results_.apply(function);
    function.callSites = {};
  }

private:
  static bool needsLowering(const Inst& inst) {
    return inst.opcode == G_ARGUMENT || inst.opcode == G_CALL || inst.opcode == G_RETURN ||
           (inst.opcode == G_INTRINSIC && has(inst.intrinsic(), IntrinsicFlag::Input));
  }

  void lower(const Inst& inst) {
    location = inst.location;
    if (inst.opcode == G_CALL)
      lowerCall(inst);
    else if (inst.opcode == G_RETURN)
      lowerReturn(inst);
    else if (inst.opcode == G_INTRINSIC)
      results_.replace(inst.result(), inputs_->read(inst.intrinsic()));
    else if (unsigned index = inst[1].immediate(); function.info.isKernel())
      results_.replace(inst.result(), loadKernelArgument(function.signature.parameters[index]));
    else
      results_.replace(inst.result(), arguments_[index]);
  }

  bool isPacked(Type type) const {
    return type.isVector() && type.element() == s16 && function.target.has(Feature::Insts16Bit);
  }

  unsigned pieceCount(Type type) const {
    return isPacked(type) ? type.dwords() : type.count() * type.element().dwords();
  }

  bool returnsThroughMemory(const Signature& signature) const {
    unsigned count = 0;
    for (const Parameter& result : signature.results)
      count += pieceCount(result.type);
    return count > (signature.convention == CallingConvention::C ? kResultVgprs : kGraphicsVgprs);
  }

  ValueList toPieces(Value value, const Parameter& parameter) {
    Type element = parameter.type.element();
    ValueList parts = elements(value);
    ValueList pieces;
    if (isPacked(parameter.type)) {
      parts.resize(alignUp(parts.size(), 2), function.undefined(s16));
      for (unsigned i = 0; i < parts.size(); i += 2)
        pieces.push_back(reinterpret(join(v2s16, {&parts[i], 2}), s32));
      return pieces;
    }
    Opcode extension = parameter.signExtend ? G_SEXT : parameter.zeroExtend ? G_ZEXT : G_ANYEXT;
    for (Value part : parts) {
      Value integer = reinterpret(part, Type::scalar(element.bits()));
      pieces.append(split(resize(integer, Type::scalar(element.dwords() * 32), extension), s32));
    }
    return pieces;
  }

  Value fromPieces(std::span<const Value> pieces, Type whole) {
    Type element = whole.element();
    ValueList parts;
    if (isPacked(whole)) {
      for (Value piece : pieces)
        parts.append(elements(reinterpret(piece, v2s16)));
      parts.resize(whole.count());
      return join(whole, parts);
    }
    for (; !pieces.empty(); pieces = pieces.subspan(element.dwords())) {
      Value joined = join(Type::scalar(element.dwords() * 32), pieces.first(element.dwords()));
      parts.push_back(reinterpret(resize(joined, Type::scalar(element.bits())), element));
    }
    return join(whole, parts);
  }

  /// Bits at an offset in the kernel's arguments, by way of the whole dwords that hold them.
  Value loadKernargBits(Type wanted, uint32_t offset) {
    constexpr MemoryOperand kKernarg = {
        .space = AddressSpace::Constant,
        .flags = {MemoryFlag::Invariant, MemoryFlag::Dereferenceable},
        .alignLog2 = kKernargAlignLog2};
    unsigned skipped = offset % 4 * 8;
    uint32_t first = offset - offset % 4;
    bool isWhole = skipped == 0 && wanted.bits() % 32 == 0;
    Type loaded = isWhole ? wanted : Type::scalar(alignUp(skipped + wanted.bits(), 32));
    Value bits = first / 4 + loaded.dwords() <= preloaded_.size()
                     ? reinterpret(join(Type::scalar(loaded.bits()),
                                        {&preloaded_[first / 4], loaded.dwords()}),
                                   loaded)
                     : load(loaded, offsetPointer(inputs_->kernelArguments(), first),
                            kKernarg.part(first, loaded.bits()));
    if (isWhole)
      return bits;
    if (skipped != 0)
      bits = apply(G_LSHR, bits, skipped);
    return reinterpret(resize(bits, Type::scalar(wanted.bits())), wanted);
  }

  Value loadKernelArgument(const Parameter& parameter) {
    Type wanted = parameter.type;
    uint32_t offset = function.info.arguments[parameter.argument].offset + parameter.offset;
    if (parameter.byReference) {
      if (!inputs_->kernelArguments())
        return function.undefined(wanted);
      Value address = offsetPointer(inputs_->kernelArguments(), offset);
      return wanted == type(address) ? address : build(G_ADDRSPACE_CAST, wanted, {address});
    }
    if (wanted.bits() % 32 == 0 || wanted.elementBits() % 8 != 0)
      return loadKernargBits(wanted, offset);
    ValueList parts;
    for (unsigned i = 0; i < wanted.count(); ++i)
      parts.push_back(loadKernargBits(wanted.element(), offset + i * wanted.element().bytes()));
    return join(wanted, parts);
  }

  Value incomingStackAddress(uint32_t offset, uint32_t bytes) {
    FrameObject object{std::max(bytes, 1u), kStack.part(offset, 0).alignLog2, true,
                       static_cast<int32_t>(offset)};
    return build(G_FRAME_INDEX, kPrivatePointer, {function.frame.add(object)});
  }

  /// All registers are read before anything else is done.
  void receiveArguments() {
    struct Piece {
      Value copied;
      uint32_t stackOffset;
    };
    ArgumentPlaces places(function.target, function.info.convention);
    if (returnsThroughMemory(function.signature))
      resultAddress_ = build(COPY, kPrivatePointer, {places.next(false)});
    SmallVector<Piece, 32> pieces;
    for (const Parameter& parameter : function.signature.parameters) {
      if (parameter.byValue)
        pieces.push_back({{}, places.reserve(parameter.pointeeBytes, parameter.alignLog2)});
      for (unsigned i = 0; !parameter.byValue && i < pieceCount(parameter.type); ++i) {
        Operand place = places.next(parameter.inRegister);
        pieces.push_back({place.isRegister() ? build(COPY, s32, {place}) : Value(), place.payload});
      }
    }

    const Piece* next = pieces.begin();
    for (const Parameter& parameter : function.signature.parameters) {
      if (parameter.byValue) {
        Value address = incomingStackAddress(next++->stackOffset, parameter.pointeeBytes);
        if (parameter.type != kPrivatePointer)
          address = build(G_ADDRSPACE_CAST, parameter.type, {address});
        arguments_.push_back(address);
        continue;
      }
      ValueList parts;
      for (; parts.size() < pieceCount(parameter.type); ++next) {
        MemoryOperand memory = kStack.part(next->stackOffset, 32);
        memory.flags = {MemoryFlag::Invariant, MemoryFlag::Dereferenceable};
        parts.push_back(next->copied
                            ? next->copied
                            : load(s32, incomingStackAddress(next->stackOffset, 4), memory));
      }
      arguments_.push_back(fromPieces(parts, parameter.type));
    }
  }

  /// A pixel shader's first VGPR arguments are the hardware's inputs, which take registers only if
  /// they are used or "InitialPSInputAddr" lists them.
  void choosePixelInputs() {
    // The hardware needs a pair of barycentric weights, and a perspective pair for 1/w.
    constexpr unsigned kWeights = 0x7f;
    constexpr unsigned kPerspectiveWeights = 0xf;
    constexpr unsigned kPositionW = 1 << 11;
    FunctionInfo& info = function.info;
    const std::vector<Parameter>& parameters = function.signature.parameters;
    IndexedVector<Value, uint32_t> useCounts = countUses(function);
    std::vector<bool> isUsed(parameters.size());
    for (InstId id : function.blocks.front().insts)
      if (function[id].opcode == G_ARGUMENT)
        isUsed[function[id][1].immediate()] = useCounts[function[id].result()] > 0;
    isSkipped_.resize(parameters.size());
    for (unsigned i = 0, input = 0; i < parameters.size() && input < kPixelInputs; ++i) {
      if (parameters[i].inRegister)
        continue;
      info.pixelInputsEnabled |= isUsed[i] << input;
      info.pixelInputsPlaced |= info.pixelInputsEnabled;
      isSkipped_[i] = (info.pixelInputsPlaced >> input++ & 1) == 0;
    }
    auto lacksWeights = [&](unsigned inputs) {
      return (inputs & kWeights) == 0 ||
             ((inputs & kPerspectiveWeights) == 0 && (inputs & kPositionW) != 0);
    };
    if (lacksWeights(info.pixelInputsPlaced)) {
      info.pixelInputsPlaced |= 1;
      info.pixelInputsEnabled |= 1;
      info.preloadedVgprs = 2;
    }
  }

  void receiveShaderArguments() {
    FunctionInfo& info = function.info;
    const Signature& signature = function.signature;
    unsigned first = info.inputs.has(Input::ImplicitBufferPointer) ? 2 : 0;
    unsigned sgprs = first;
    unsigned vgprs = info.preloadedVgprs;
    isSkipped_.resize(signature.parameters.size());
    for (const Parameter& parameter : signature.parameters) {
      if (isSkipped_[arguments_.size()]) {
        arguments_.push_back(function.undefined(parameter.type));
        continue;
      }
      ValueList parts;
      while (parts.size() < pieceCount(parameter.type)) {
        Register place = parameter.inRegister ? reg::sgpr(sgprs++) : reg::vgpr(vgprs++);
        parts.push_back(build(COPY, s32, {physical(place)}));
      }
      arguments_.push_back(fromPieces(parts, parameter.type));
    }
    unsigned resultSgprs = 0;
    unsigned resultVgprs = 0;
    for (const Parameter& result : signature.results)
      (isReturnedInSgprs(result) ? resultSgprs : resultVgprs) += pieceCount(result.type);
    if (std::max(sgprs, resultSgprs) > kShaderSgprs ||
        std::max(vgprs, resultVgprs) > kGraphicsVgprs)
      fail(location, "a shader's arguments, and its results, must fit in {} SGPRs and {} VGPRs",
           kShaderSgprs, kGraphicsVgprs);
    info.preloadedVgprs = vgprs;
    placeInputs(function, sgprs - first, resultSgprs);
  }

  /// LLVM passes a double as two integers.
  static bool isReturnedInSgprs(const Parameter& result) {
    return !result.isFloat || result.type.elementBits() > 32;
  }

  void lowerShaderReturn(const Inst& inst) {
    SmallVector<Move, 16> moves;
    unsigned sgprs = 0;
    unsigned vgprs = 0;
    for (unsigned i = 0; i < inst.operandCount; ++i) {
      const Parameter& result = function.signature.results[i];
      for (Value piece : toPieces(inst.source(i), result)) {
        if (isReturnedInSgprs(result))
          moves.push_back({physical(reg::sgpr(sgprs++)),
                           build(G_INTRINSIC, s32, {Intrinsic::Readfirstlane, piece})});
        else
          moves.push_back({physical(reg::vgpr(vgprs++)), piece});
      }
    }
    SmallVector<Operand> uses;
    for (auto [place, value] : moves) {
      emit(COPY, {place}, {value});
      uses.push_back(implicitUse(place));
    }
    emit(SI_RETURN, {}, uses);
  }

  void lowerReturn(const Inst& inst) {
    if (function.info.isShader())
      return lowerShaderReturn(inst);
    ValueList pieces;
    for (unsigned i = 0; i < inst.operandCount; ++i) {
      const Parameter& result = function.signature.results[i];
      if (resultAddress_)
        store(inst.source(i), offsetPointer(resultAddress_, result.offset),
              {.bits = result.type.bits(),
               .space = AddressSpace::Private,
               .alignLog2 = resultAlignLog2(result)});
      else
        pieces.append(toPieces(inst.source(i), result));
    }
    SmallVector<Operand> uses;
    for (Value piece : pieces) {
      Operand place = physical(reg::vgpr(uses.size()));
      emit(COPY, {place}, {piece});
      uses.push_back(implicitUse(place));
    }
    emit(SI_RETURN, {}, uses);
  }

  /// A caller aligns the memory as the whole result's type, which is at least this.
  static uint8_t resultAlignLog2(const Parameter& result) {
    return std::min<uint8_t>(kResultMemory.part(result.offset, 0).alignLog2,
                             std::bit_width(result.type.bytes()) - 1);
  }

  Value allocateResults(const Signature& site) {
    const Parameter& last = site.results.back();
    auto bytes = static_cast<uint32_t>(alignUp(last.offset + last.type.bytes(), 4));
    return build(G_FRAME_INDEX, kPrivatePointer, {function.frame.add({bytes, kStackAlignLog2})});
  }

  struct Move {
    Operand place;
    Value value;
  };

  Value readStackPointer() {
    if (function.target.has(Feature::FlatScratch))
      return build(COPY, kPrivatePointer, {physical(reg::kStackPointer)});
    Value forWave = build(COPY, s32, {physical(reg::kStackPointer)});
    return build(G_INTTOPTR, kPrivatePointer,
                 {apply(G_LSHR, forWave, std::countr_zero(function.target.waveSize()))});
  }

  /// Stores the arguments that go on the stack, and lists those that go in registers.
  void passArguments(const Inst& call, const Signature& site, ArgumentPlaces& places,
                     SmallVector<Move, 16>& moves) {
    Value stackPointer;
    auto stackAddress = [&](uint32_t offset) {
      if (!stackPointer)
        stackPointer = readStackPointer();
      return offsetPointer(stackPointer, offset);
    };
    for (unsigned i = 0; i < site.parameters.size(); ++i) {
      const Parameter& parameter = site.parameters[i];
      Value argument = call.source(2 + i);
      if (parameter.byValue) {
        uint32_t offset = places.reserve(parameter.pointeeBytes, parameter.alignLog2);
        copyBytes(stackAddress(offset), kStack.part(offset, 0), argument,
                  {.space = parameter.type.addressSpace(), .alignLog2 = parameter.alignLog2},
                  parameter.pointeeBytes);
        continue;
      }
      for (Value piece : toPieces(argument, parameter)) {
        Operand place = places.next(parameter.inRegister);
        if (!place.isRegister())
          store(piece, stackAddress(place.payload), kStack.part(place.payload, 32));
        else if (reg::isVector(place.reg()))
          moves.push_back({place, piece});
        else
          moves.push_back({place, build(G_INTRINSIC, s32, {Intrinsic::Readfirstlane, piece})});
      }
    }
  }

  void passInputs(GlobalId callee, SmallVector<Move, 16>& moves) {
    using enum Input;
    Flags<Input> wanted = inputsOfCallee(function.module, callee);
    wanted.set(WorkItemIdX, wanted.hasAny({WorkItemIdX, WorkItemIdY, WorkItemIdZ}));
    if (function.target.has(Feature::ArchitectedSgprs))
      wanted.clear({WorkGroupIdX, WorkGroupIdY, WorkGroupIdZ});
    for (Input input : {DispatchPointer, QueuePointer, ImplicitArgumentPointer, DispatchId,
                        WorkGroupIdX, WorkGroupIdY, WorkGroupIdZ, WorkItemIdX})
      if (wanted.has(input))
        moves.push_back({inputRegister(input), inputs_->pass(input)});
  }

  void lowerCall(const Inst& call) {
    const Signature& site = function.callSites[call.uses()[0].immediate()];
    Operand callee = call.uses()[1];
    Value address = callee.isValue()
                        ? callee.value()
                        : build(G_GLOBAL_VALUE, Type::pointer(AddressSpace::Flat), {callee});
    Inst& start = emit(ADJCALLSTACKUP, {}, {imm(0)});
    ArgumentPlaces places(function.target, site.convention);
    SmallVector<Move, 16> moves;
    Value resultAddress = returnsThroughMemory(site) ? allocateResults(site) : Value();
    if (resultAddress)
      moves.push_back({places.next(false), resultAddress});
    passArguments(call, site, places, moves);
    if (site.convention == CallingConvention::C)
      passInputs(directCallee(function, call), moves);
    start[0] = imm(places.stackBytes);

    Operand symbol = imm(0);
    if (callee.isSymbol())
      symbol = function.symbols.add(function.symbols[callee.symbol()]);
    SmallVector<Operand, 32> uses = {address, symbol};
    for (auto [place, value] : moves) {
      emit(COPY, {place}, {value});
      uses.push_back(implicitUse(place));
    }
    unsigned resultCount = 0;
    for (const Parameter& result : site.results)
      resultCount += resultAddress ? 0 : pieceCount(result.type);
    for (unsigned i = 0; i < resultCount; ++i)
      uses.push_back(implicitDef(physical(reg::vgpr(i))));
    emit(G_SI_CALL, {physical(reg::kReturnAddress, 2)}, uses);
    ValueList pieces;
    for (unsigned i = 0; i < resultCount; ++i)
      pieces.push_back(build(COPY, s32, {physical(reg::vgpr(i))}));
    emit(ADJCALLSTACKDOWN, {}, {start[0]});

    const Value* next = pieces.begin();
    for (unsigned i = 0; i < call.defCount; ++i) {
      const Parameter& result = site.results[i];
      if (resultAddress) {
        results_.replace(call.result(i),
                         load(result.type, offsetPointer(resultAddress, result.offset),
                              kStack.part(result.offset, result.type.bits())));
      } else {
        results_.replace(call.result(i), fromPieces({next, pieceCount(result.type)}, result.type));
        next += pieceCount(result.type);
      }
    }
  }

  std::optional<InputValues> inputs_;
  Substitution results_;
  std::vector<Value> arguments_;
  std::vector<bool> isSkipped_; ///< For each of a shader's parameters.
  ValueList preloaded_;         ///< The first dwords of a kernel's arguments.
  Value resultAddress_;
};

} // namespace

void applyCallingConvention(Function& function) {
  ConventionLowering(function).run();
}

} // namespace swell
