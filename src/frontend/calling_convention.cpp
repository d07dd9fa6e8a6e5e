// LLVM's calling convention for AMDGPU. Before: G_ARGUMENT, G_CALL, G_RETURN and intrinsics that
// read inputs. After: copies of physical registers, stack accesses, G_SI_CALL and SI_RETURN.
//
// Each scalar or vector is cut into 32-bit pieces. Those of arguments go in v0 to v30 (`inreg`: in
// free SGPRs first) and then on the stack. Results go in v0 to v31 or, if they do not all fit,
// through a pointer that the caller passes first.
#include "frontend/inputs.h"
#include "frontend/lowering.h"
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
  Operand next(bool inRegister) {
    if (sgpr_ == kFirstInputSgpr)
      sgpr_ = kLastInputSgpr + 1;
    if (inRegister && sgpr_ < kArgumentSgprs)
      return physical(reg::sgpr(sgpr_++));
    if (vgpr_ < kArgumentVgprs)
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
  unsigned sgpr_ = 0;
  unsigned vgpr_ = 0;
};

class ConventionLowering : GenericBuilder {
public:
  explicit ConventionLowering(Function& function) : GenericBuilder(function) {}

  void run(uint32_t hiddenArgumentOffset) {
    for (BlockId current : function.blocks.ids()) {
      if (current.index != 0 && std::ranges::none_of(function[current].insts, [&](InstId id) {
            return needsLowering(function[id]);
          }))
        continue;
      std::vector<InstId> old = rewrite(current);
      if (current.index == 0) {
        location = function.module.globals[function.global].location;
        inputs_.emplace(static_cast<GenericBuilder&>(*this), hiddenArgumentOffset);
        if (!function.info.isKernel())
          receiveArguments();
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
    return count > kResultVgprs;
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
    Value bits = load(loaded, offsetPointer(inputs_->kernelArguments(), first),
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
    ArgumentPlaces places;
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

  void lowerReturn(const Inst& inst) {
    ValueList pieces;
    for (unsigned i = 0; i < inst.operandCount; ++i) {
      const Parameter& result = function.signature.results[i];
      if (resultAddress_)
        store(inst.source(i), offsetPointer(resultAddress_, result.offset),
              {result.type.bits(), 0, AddressSpace::Private, {}, resultAlignLog2(result)});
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

  /// Stores the arguments that go on the stack, and lists those that go in registers.
  void passArguments(const Inst& call, const Signature& site, ArgumentPlaces& places,
                     SmallVector<Move, 16>& moves) {
    Value stackPointer;
    auto stackAddress = [&](uint32_t offset) {
      if (!stackPointer)
        stackPointer = build(COPY, kPrivatePointer, {physical(reg::kStackPointer)});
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
    ArgumentPlaces places;
    SmallVector<Move, 16> moves;
    Value resultAddress = returnsThroughMemory(site) ? allocateResults(site) : Value();
    if (resultAddress)
      moves.push_back({places.next(false), resultAddress});
    passArguments(call, site, places, moves);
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
  Value resultAddress_;
};

} // namespace

void applyCallingConvention(Function& function, uint32_t hiddenArgumentOffset) {
  ConventionLowering(function).run(hiddenArgumentOffset);
}

} // namespace swell
