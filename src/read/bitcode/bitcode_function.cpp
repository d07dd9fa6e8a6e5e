// Bitcode's function bodies.
#include "read/bitcode/bitcode_unit.h"

#include <algorithm>
#include <utility>

namespace swell::bitcode {
namespace {

using enum Opcode;

/// The lowest bit is the old `fast`. The others are in the order of InstFlag.
InstFlags fastMathFlags(uint64_t bits) {
  constexpr uint32_t kAll = (2 << static_cast<unsigned>(InstFlag::Reassociate)) - 1;
  static_assert(static_cast<unsigned>(InstFlag::NoNans) == 0 && kAll == 0x7f);
  return InstFlags::fromBits(bits & 1 ? kAll : bits >> 1 & kAll);
}

InstFlags flagIf(uint64_t condition, InstFlags flags) {
  return condition ? flags : InstFlags();
}

InstFlags wrapFlags(uint64_t bits) {
  return flagIf(bits & 1, InstFlag::NoUnsignedWrap) | flagIf(bits & 2, InstFlag::NoSignedWrap);
}

} // namespace

void BitcodeUnit::openBody(uint32_t symbol, Declaration& declaration) {
  file_.stream.operandCount = module_.operands;
  file_.constants.resize(module_.constants);
  file_.nodes.resize(module_.nodes);
  constants_.resize(module_.constants);
  nodes.resize(module_.nodes);
  argumentCount_ = declaration.prototype.parameters.size();
  body_.instructions.clear();
  body_.locations.clear();
  body_.bundles.clear();

  BlockReader reader(file_.stream, file_.bodies[file_.globals[symbol].body]);
  for (BlockReader::Entry entry{}; (entry = reader.next()) != BlockReader::Entry::End;) {
    uint32_t code = reader.record.code;
    if (entry == BlockReader::Entry::Block) {
      readInnerBlock(reader.block, declaration);
    } else if (isInstruction(code)) {
      body_.instructions.push_back({reader.record});
    } else if (code == kLocation || code == kSameLocation) {
      if (code == kLocation)
        body_.locations.push_back(reader.record);
      entryOf(body_.instructions, body_.instructions.size() - 1, "an instruction").location =
          body_.locations.size() - 1;
    } else if (code == kOperandBundle) {
      body_.bundles.emplace_back(body_.instructions.size(), reader.fields()[0]);
    }
  }
  constants_.resize(file_.constants.size());
}

void BitcodeUnit::readInnerBlock(const BlockPlace& place, Declaration& declaration) {
  constexpr uint32_t kValueName = 1;
  if (place.id == kConstantsBlock)
    return file_.readConstants(place);
  if (place.id == kMetadataBlock) {
    file_.readMetadata(place, false);
    return addNodes();
  }
  // Only a kernel's arguments have names that reach the object.
  IrPrototype& prototype = declaration.prototype;
  if (place.id != kAttachmentBlock &&
      (place.id != kValueNamesBlock || prototype.convention != CallingConvention::Kernel))
    return;
  for (BlockReader reader(file_.stream, place); reader.nextRecord();) {
    const Record& record = reader.record;
    Fields fields = reader.fields();
    if (place.id == kValueNamesBlock) {
      if (uint64_t index = fields.take() - file_.globals.size() - module_.constants;
          record.code == kValueName && index < argumentCount_)
        prototype.parameters[index].name = keep(fields.takeRest());
      file_.stream.operandCount = record.first;
    } else if (record.count % 2 == 0) {
      while (!fields.empty())
        declaration.attachments.push_back(takeAttachment(fields));
    } else {
      Body::Instruction& owner = entryOf(body_.instructions, fields[0], "an instruction");
      owner.firstAttachment = record.first + 1;
      owner.attachmentOperands = record.count - 1;
    }
  }
}

/// Values are numbered in this order: globals, the module's constants, arguments, the function's
/// constants, and the results of instructions.
class BodyReader {
public:
  BodyReader(BitcodeUnit& unit, BodyBuilder& builder)
      : unit_(unit), builder_(builder), body_(unit.body_),
        firstLocal_(unit.file_.globals.size() + unit.module_.constants),
        nextId_(unit.file_.globals.size() + unit.constants_.size() + unit.argumentCount_),
        locals_(nextId_ - firstLocal_ + body_.instructions.size()),
        labels_(body_.instructions.size(), kNone) {}

  void read() {
    builder_.reserve(body_.instructions.size());
    for (uint32_t i = 0; i < unit_.argumentCount_; ++i)
      define(firstLocal_ + i, builder_.argument(i));
    uint32_t blockCount = 0;
    bool startsBlock = true;
    for (const Instruction& instruction : body_.instructions) {
      uint32_t code = instruction.record.code;
      SourceLocation location{unit_.base_ + instruction.record.place};
      if (startsBlock) {
        builder_.location = location;
        builder_.beginIrBlock(labelSlot(blockCount++));
      }
      startsBlock = endsBlock(code);
      builder_.beginInstruction(location, code == kPhi);
      if (instruction.location != kNone || instruction.attachmentOperands != 0)
        annotate(instruction);
      fields_ = unit_.fieldsOf(instruction.record);
      IrValue result = readInstruction(instruction);
      builder_.endInstruction();
      if (result.type)
        define(nextId_++, result);
    }
    if (!startsBlock || blockCount == 0)
      fail("expected a branch or return to end the block");
  }

private:
  using Instruction = BitcodeUnit::Body::Instruction;
  struct Local {
    const IrType* type = nullptr; ///< Once it is defined.
    uint32_t slot = kNone;
  };
  /// An operand that has been decoded, but not yet made.
  struct Reference {
    uint32_t id;
    const IrType* type;
  };

  void annotate(const Instruction& instruction) {
    if (instruction.location != kNone) {
      Fields place = unit_.fieldsOf(body_.locations[instruction.location]);
      unit_.linker_.lines.add(unit_, builder_.location, unit_.optionalNodeAt(place[2]), place[0],
                              place[1]);
    }
    for (Fields pairs =
             unit_.fieldsOf({0, instruction.firstAttachment, instruction.attachmentOperands});
         !pairs.empty();)
      builder_.annotate(unit_.takeAttachment(pairs));
  }

  // Values and blocks.

  uint32_t slotOf(uint32_t& slot) { return slot != kNone ? slot : slot = builder_.addSlot(); }
  uint32_t labelSlot(uint64_t block) { return slotOf(entryOf(labels_, block, "a block")); }
  BlockId label(uint64_t block) { return builder_.label(labelSlot(block), builder_.location); }
  Local& localAt(uint32_t id) { return entryOf(locals_, id - firstLocal_, "a value"); }

  void define(uint32_t id, IrValue value) {
    Local& local = localAt(id);
    local.type = value.type;
    builder_.define(slotOf(local.slot), value);
  }

  bool isLocal(uint32_t id) {
    return id >= nextId_ || (id >= firstLocal_ && locals_[id - firstLocal_].type);
  }

  /// Most operands count back from the value that the instruction would define.
  uint32_t takeId() { return nextId_ - fields_.take(); }
  const IrType* takeType() { return unit_.typeAt(fields_.take()); }
  /// A value that is defined later is followed by its type.
  Reference takeReference() {
    uint32_t id = takeId();
    if (id >= nextId_)
      return {id, takeType()};
    if (id >= firstLocal_ && locals_[id - firstLocal_].type)
      return {id, locals_[id - firstLocal_].type};
    if (id < unit_.symbols.size())
      return {id, unit_.linker_.types.pointer(unit_.spaceOf(id))};
    return {id, unit_.typeOfConstant(unit_.constantIndex(id))};
  }

  Constant constantOf(Reference operand) {
    Constant constant = unit_.constantAt(operand.id, builder_.location);
    if (constant.type != operand.type)
      fail("this value has type '{}', not '{}'", toString(constant.type), toString(operand.type));
    return constant;
  }

  IrValue make(Reference operand) {
    if (isLocal(operand.id))
      return builder_.use(slotOf(localAt(operand.id).slot), operand.type, builder_.location);
    return builder_.constant(constantOf(operand));
  }
  IrValue takeValue() {
    // Most operands are results that have been defined.
    if (size_t index = static_cast<uint32_t>(nextId_ - fields_[0]) - size_t{firstLocal_};
        index < locals_.size() && locals_[index].type) {
      fields_.take();
      return builder_.use(locals_[index].slot, locals_[index].type, builder_.location);
    }
    return make(takeReference());
  }
  IrValue takeValue(const IrType* type) { return make({takeId(), type}); }

  // Instructions.

  /// A value with no type, if there is no result.
  IrValue readInstruction(const Instruction& instruction) {
    switch (uint32_t code = instruction.record.code) {
    case kBinary:
      return readBinary();
    case kCast:
      return readCast();
    case kCompare: {
      IrValue a = takeValue();
      IrValue b = takeValue(a.type);
      Predicate predicate = BitcodeUnit::predicateOf(fields_[0]);
      return builder_.comparison(predicate, a, b,
                                 fastMathFlags(predicate < Predicate::Eq ? fields_.orZero(1) : 0));
    }
    case kNegate: {
      IrValue source = takeValue();
      if (fields_[0] != 0)
        unit_.file_.failUnknown("unary operation", fields_[0]);
      return builder_.floatOperation(G_FNEG, {&source, 1}, fastMathFlags(fields_.orZero(1)));
    }
    case kSelect: {
      Reference first = takeReference();
      Reference second{takeId(), first.type};
      IrValue condition = takeValue();
      IrValue a = make(first);
      return builder_.select(condition, a, make(second), fastMathFlags(fields_.orZero(0)));
    }
    case kFreeze:
      return builder_.freeze(takeValue());
    case kExtractElement: {
      IrValue vector = takeValue();
      return builder_.extractElement(vector, takeValue());
    }
    case kInsertElement: {
      IrValue vector = takeValue();
      IrValue element = takeValue(vector.type->scalar());
      return builder_.insertElement(vector, element, takeValue());
    }
    case kShuffle: {
      IrValue a = takeValue();
      IrValue b = takeValue(a.type);
      return builder_.shuffle(a, b, unit_.constantAt(takeId(), builder_.location));
    }
    case kExtractValue:
    case kInsertValue: {
      IrValue whole = takeValue();
      IrValue part = code == kInsertValue ? takeValue() : IrValue();
      std::span<const uint64_t> indices = fields_.takeMany(std::max<size_t>(fields_.size(), 1));
      return part.type ? builder_.insertValue(whole, part, indices)
                       : builder_.extractValue(whole, indices);
    }
    case kPhi:
      return readPhi();
    case kCall:
      return readCall(&instruction - body_.instructions.data());
    case kAlloca:
      return readAlloca();
    case kElementPointer:
      return readElementPointer();
    case kLoad:
    case kAtomicLoad: {
      IrValue pointer = takeValue();
      const IrType* type = takeType();
      return builder_.annotatedLoad(type, pointer, plainAccess(code == kAtomicLoad));
    }
    case kStore:
    case kAtomicStore: {
      Reference pointer = takeReference();
      IrValue value = takeValue();
      IrValue address = make(pointer);
      builder_.annotatedStore(value, address, plainAccess(code == kAtomicStore));
      return {};
    }
    case kCompareExchange:
      return readCompareExchange();
    case kAtomicUpdate:
      return readAtomicUpdate();
    case kFence: {
      IrAccess access;
      setOrdering(access, fields_[0], fields_[1]);
      builder_.fence(builder_.annotated(access));
      return {};
    }
    default:
      readTerminator(code);
      return {};
    }
  }

  IrValue readBinary() {
    IrValue a = takeValue();
    IrValue b = takeValue(a.type);
    Opcode opcode = unit_.binaryOpcode(fields_[0], a.type);
    uint64_t bits = fields_.orZero(1);
    switch (opcode) {
    case G_FADD:
    case G_FSUB:
    case G_FMUL:
    case G_FDIV:
    case G_FREM:
      return builder_.floatBinary(opcode, a, b, fastMathFlags(bits));
    case G_ADD:
    case G_SUB:
    case G_MUL:
    case G_SHL:
      return builder_.integerBinary(opcode, a, b, wrapFlags(bits));
    case G_UDIV:
    case G_SDIV:
    case G_LSHR:
    case G_ASHR:
      return builder_.integerBinary(opcode, a, b, flagIf(bits & 1, InstFlag::Exact));
    default:
      return builder_.integerBinary(opcode, a, b,
                                    flagIf(opcode == G_OR && bits & 1, InstFlag::Disjoint));
    }
  }

  IrValue readCast() {
    IrValue source = takeValue();
    const IrType* result = takeType();
    Opcode opcode = unit_.castOpcode(fields_[0]);
    uint64_t bits = fields_.orZero(1);
    InstFlags flags = source.type->holdsFloats() || opcode == G_SITOFP ? fastMathFlags(bits)
                      : opcode == G_TRUNC ? wrapFlags(bits)
                                          : flagIf(bits & 1, InstFlag::NonNegative);
    // uitofp's fast-math flags follow its nneg.
    if (opcode == G_UITOFP)
      flags |= fastMathFlags(bits >> 1);
    return builder_.cast(opcode, source, result, flags);
  }

  IrValue readPhi() {
    const IrType* type = takeType();
    phiInputs_.clear();
    while (fields_.size() >= 2) {
      IrPhiInput& input = phiInputs_.emplace_back(IrPhiInput{.location = builder_.location});
      if (auto id = static_cast<uint32_t>(nextId_ - static_cast<uint64_t>(fields_.takeSigned()));
          isLocal(id))
        input.slot = slotOf(localAt(id).slot);
      else
        input.constant = constantOf({id, type});
      input.predecessor = label(fields_.take());
    }
    return builder_.phi(type, phiInputs_, fastMathFlags(fields_.orZero(0)));
  }

  void readTerminator(uint32_t code) {
    if (code == kReturn)
      return builder_.returnValue(fields_.empty() ? IrValue() : takeValue());
    if (code == kUnreachable)
      return builder_.unreachable();
    if (code == kBranch && fields_.size() == 1)
      return builder_.jump(label(fields_[0]));
    if (code == kBranch) {
      std::span<const uint64_t> targets = fields_.takeMany(2);
      IrValue condition = takeValue(unit_.linker_.types.integer(1));
      BlockId ifTrue = label(targets[0]);
      return builder_.branch(condition, ifTrue, label(targets[1]));
    }
    if (code != kSwitch) {
      if (std::string_view name = instructionName(code); !name.empty())
        refuseInstruction(name);
      unit_.file_.failUnknown("instruction", code);
    }
    IrValue value = takeValue(takeType());
    BlockId otherwise = label(fields_.take());
    std::vector<SwitchCase> cases;
    while (!fields_.empty()) {
      Constant number = unit_.constantAt(fields_.take(), builder_.location);
      cases.push_back({number, label(fields_.take())});
    }
    builder_.switchOn(value, otherwise, cases);
  }

  [[noreturn]] static void refuseInstruction(std::string_view name) {
    fail("expected an instruction that swell supports, not '{}'", name);
  }

  // Calls.

  IrValue readCall(uint32_t index) {
    constexpr uint64_t kConventionMask = 1023;
    constexpr uint64_t kMustTail = 1 << 14;
    uint64_t attributes = fields_.take();
    uint64_t markers = fields_.take();
    if (markers & kMustTail)
      refuseInstruction("musttail");
    IrCall call;
    call.flags = fastMathFlags(markers & kCallHasFastMath ? fields_.take() : 0);
    call.convention = BitcodeUnit::conventionOf(markers >> 1 & kConventionMask);
    const IrType* type = unit_.functionTypeAt(fields_.take());
    call.resultType = type->element;
    Reference callee = takeReference();
    Entity* named =
        callee.id < unit_.symbols.size() ? &unit_.linker_.entityOf(unit_, callee.id) : nullptr;
    if (named && !named->isFunction)
      named = nullptr;
    builder_.checkCall(named, call, type->isVariadic);
    const Record* assembly = named ? nullptr : assemblyAt(callee.id);
    IrValue pointer = named || assembly ? IrValue() : make(callee);

    readArguments(call, type, named);
    call.attributes.resize(call.arguments.size());
    for (const auto& [slot, given] : unit_.parameterAttributesOf(attributes))
      if (slot <= call.attributes.size())
        (slot == 0 ? call.resultAttributes : call.attributes[slot - 1]) = given;
    Inlining inlining = inliningOf(unit_.functionAttributesOf(attributes));
    for (; nextBundle_ < body_.bundles.size() && body_.bundles[nextBundle_].first <= index;
         ++nextBundle_) {
      const Record& tag =
          entryOf(unit_.file_.bundleTags, body_.bundles[nextBundle_].second, "a tag");
      BodyBuilder::checkBundle(named, unit_.file_.textOf(tag), {});
    }
    return named      ? builder_.callEntity(*named, call, inlining)
           : assembly ? callAssembly(*assembly, call)
                      : builder_.callPointer(pointer, call);
  }

  void readArguments(IrCall& call, const IrType* type, const Entity* callee) {
    for (const IrType::Member& parameter : type->members) {
      if (!parameter.type->is(TypeKind::Metadata)) {
        call.arguments.push_back(takeValue(parameter.type));
        continue;
      }
      call.arguments.push_back({parameter.type});
      if (uint32_t id = takeId(); BodyBuilder::usesMetadata(callee, call))
        builder_.useMetadata(call, unit_.nodeAt(id));
    }
    while (!fields_.empty())
      call.arguments.push_back(takeValue());
  }

  static constexpr uint32_t kUntypedAssembly = 28;
  static constexpr uint32_t kAssembly = 30;

  const Record* assemblyAt(uint32_t id) const {
    uint32_t index = unit_.constantIndex(id);
    const Record* record = index == kNone ? nullptr : &unit_.file_.constants[index].record;
    return record && (record->code == kAssembly || record->code == kUntypedAssembly) ? record
                                                                                     : nullptr;
  }

  IrValue callAssembly(const Record& record, const IrCall& call) {
    enum : uint8_t { kSideEffects = 1, kIntelDialect = 4, kUnwinds = 8 };
    Fields fields = unit_.fieldsOf(record);
    if (record.code == kAssembly)
      fields.take();
    uint64_t flags = fields.take();
    if (flags & (kIntelDialect | kUnwinds))
      fail("inline assembly cannot be 'inteldialect' or 'unwind'");
    std::string text = textOf(fields.takeMany(fields.take()));
    std::string constraints = textOf(fields.takeMany(fields.take()));
    return builder_.callAssembly(text, constraints, flags & kSideEffects, call);
  }

  // Memory.

  /// The record is [type, count's type, count, flags, address space?].
  IrValue readAlloca() {
    constexpr uint64_t kInAlloca = 1 << 5;
    constexpr uint64_t kSwiftError = 1 << 7;
    uint64_t flags = fields_[3];
    if (flags & (kInAlloca | kSwiftError))
      refuseAttribute({flags & kInAlloca ? "inalloca" : "swifterror"});
    const IrType* type = unit_.typeAt(fields_[0]);
    IrValue count = make({static_cast<uint32_t>(fields_[2]), unit_.typeAt(fields_[1])});
    // The alignment is in bits 0 to 4 and 8 to 10.
    return builder_.allocate(
        type, count, BitcodeUnit::alignmentOf((flags & 31) | (flags >> 8 & 7) << 5),
        fields_.size() > 4 ? checkAddressSpace(fields_[4], {}) : unit_.allocaSpace_);
  }

  IrValue readElementPointer() {
    uint64_t bits = fields_.take();
    const IrType* type = takeType();
    IrValue base = takeValue();
    SmallVector<IrValue> indices;
    while (!fields_.empty())
      indices.push_back(takeValue());
    return builder_.elementPointer(type, base, indices,
                                   flagIf(bits & 1, InstFlag::InBounds) |
                                       flagIf(bits & 3, InstFlag::NoUnsignedSignedWrap) |
                                       flagIf(bits & 4, InstFlag::NoUnsignedWrap));
  }

  static Ordering orderingOf(uint64_t code) {
    if (code == 0 || code > static_cast<uint64_t>(Ordering::SequentiallyConsistent))
      failMissing("an ordering");
    return static_cast<Ordering>(code);
  }

  void setOrdering(IrAccess& access, uint64_t ordering, uint64_t scope) const {
    access.memory.ordering = orderingOf(ordering);
    BodyBuilder::setScope(access.memory,
                          unit_.file_.textOf(entryOf(unit_.file_.scopes, scope, "a scope")), {});
  }

  static IrAccess accessOf(uint64_t alignment, uint64_t isVolatile) {
    IrAccess access{BitcodeUnit::alignmentOf(alignment)};
    access.memory.flags.set(MemoryFlag::Volatile, isVolatile != 0);
    return access;
  }

  /// What is left of the record is [alignment, volatile, ordering?, scope?].
  IrAccess plainAccess(bool isAtomic) const {
    IrAccess access = accessOf(fields_[0], fields_[1]);
    if (isAtomic)
      setOrdering(access, fields_[2], fields_[3]);
    return access;
  }

  IrValue readCompareExchange() {
    enum : uint8_t { kVolatile, kSuccess, kScope, kFailure, kWeak, kAlign };
    IrValue pointer = takeValue();
    IrValue expected = takeValue();
    IrValue desired = takeValue(expected.type);
    IrAccess access = accessOf(fields_.orZero(kAlign), fields_[kVolatile]);
    setOrdering(access, fields_[kSuccess], fields_[kScope]);
    access.memory.failureOrdering = orderingOf(fields_[kFailure]);
    return builder_.compareExchange(pointer, expected, desired, builder_.annotated(access));
  }

  IrValue readAtomicUpdate() {
    enum : uint8_t { kOperation, kVolatile, kOrdering, kScope, kAlign };
    constexpr uint64_t kElementwise = 1 << 5;
    IrValue pointer = takeValue();
    IrValue value = takeValue();
    uint64_t operation = fields_[kOperation] & ~kElementwise;
    if (operation >= std::size(kAtomicOperations))
      unit_.file_.failUnknown("atomic operation", operation);
    IrAccess access = accessOf(fields_.orZero(kAlign), fields_[kVolatile]);
    setOrdering(access, fields_[kOrdering], fields_[kScope]);
    return builder_.annotatedUpdate(kAtomicOperations[operation].second, pointer, value, access,
                                    fields_[kOperation] & kElementwise);
  }

  BitcodeUnit& unit_;
  BodyBuilder& builder_;
  const BitcodeUnit::Body& body_;
  uint32_t firstLocal_;
  uint32_t nextId_;
  std::vector<Local> locals_;    ///< From the first argument. A constant's entry is not used.
  std::vector<uint32_t> labels_; ///< The slot of each block.
  Fields fields_;                ///< What is left of the current instruction.
  size_t nextBundle_ = 0;
  std::vector<IrPhiInput> phiInputs_;
};

void BitcodeUnit::readBody(BodyBuilder& builder) {
  try {
    BodyReader(*this, builder).read();
  } catch (const Error& error) {
    throw Error(error.what(), error.location() ? error.location() : builder.location);
  }
}

} // namespace swell::bitcode
