// Bitcode's functions. Names and attachments follow the instructions, so a function's whole block
// is read before any of it is written.
#include "read/bitcode/bitcode_unit.h"

#include <algorithm>
#include <utility>

namespace swell::bitcode {
namespace {

enum InstructionCode : uint8_t {
  kBlockCount = 1,
  kBinary = 2,
  kCast = 3,
  kExtractElement = 6,
  kInsertElement = 7,
  kShuffle = 8,
  kReturn = 10,
  kBranch = 11,
  kSwitch = 12,
  kUnreachable = 15,
  kPhi = 16,
  kAlloca = 19,
  kLoad = 20,
  kExtractValue = 26,
  kInsertValue = 27,
  kCompare = 28,
  kSelect = 29,
  kSameLocation = 33,
  kCall = 34,
  kLocation = 35,
  kFence = 36,
  kAtomicLoad = 41,
  kElementPointer = 43,
  kStore = 44,
  kAtomicStore = 45,
  kCompareExchange = 46,
  kOperandBundle = 55,
  kNegate = 56,
  kFreeze = 58,
  kAtomicUpdate = 59,
  // From the one to the other are block addresses' users and debug records.
  kFirstNote = 60,
  kLastNote = 66,
};

/// The parser refuses these by name.
constexpr std::pair<uint32_t, std::string_view> kUnsupported[] = {
    {13, "invoke"},     {23, "va_arg"},      {31, "indirectbr"}, {39, "resume"},
    {47, "landingpad"}, {48, "cleanupret"},  {49, "catchret"},   {50, "catchpad"},
    {51, "cleanuppad"}, {52, "catchswitch"}, {57, "callbr"}};

/// The operands of a function's record in the module.
enum HeaderField : uint8_t {
  kType = 2,
  kConvention = 3,
  kLinkage = 5,
  kAttributes = 6,
  kAlignment = 7,
  kSection = 8,
  kVisibility = 9,
  kCollector = 10,
  kPrologue = 12,
  kPrefix = 15,
  kPersonality = 16,
};

} // namespace

class FunctionWriter {
public:
  FunctionWriter(Unit& unit, uint32_t symbol)
      : unit_(unit), out_(unit.out_), values_(unit.values_), symbol_(symbol),
        firstLocal_(values_.size()),
        type_(unit.functionTypeAt(unit.fieldsOf(values_[symbol].record)[kType])),
        names_(type_->parts.size() - 1) {}

  void write(bool isFromLibrary) {
    // The parser takes available_externally as a declaration, so its body is not needed.
    bool hasBody = unit_.bodyOf_[symbol_] != kNone &&
                   unit_.symbols[symbol_].rule != LinkRule::AvailableElsewhere;
    if (hasBody)
      readBody(unit_.bodies_[unit_.bodyOf_[symbol_]]);
    writeHeader(hasBody, isFromLibrary);
    if (hasBody)
      writeBody();
    out_.put('\n');
  }

private:
  struct Instruction {
    Record record;
    Record location;    ///< With no operands if there is none.
    Record attachments; ///< Likewise.
  };
  using Bundle = std::pair<size_t, uint64_t>; ///< The index of its call, and its tag.
  struct Operand {
    uint32_t id;
    TypeEntry* type;
  };

  void readBody(const BlockPlace& place) {
    for (size_t i = 1; i < type_->parts.size(); ++i)
      values_.push_back({ValueEntry::Local, type_->parts[i]});
    BlockReader reader(unit_.stream_, place);
    Record location;
    for (BlockReader::Entry entry{};
         (entry = reader.next(unit_.operands_)) != BlockReader::Entry::End;) {
      uint32_t code = reader.record.code;
      if (entry == BlockReader::Entry::Block) {
        readInnerBlock(reader.block);
      } else if (code == kLocation || code == kSameLocation) {
        if (code == kLocation)
          location = reader.record;
        entryOf(instructions_, instructions_.size() - 1, "an instruction").location = location;
      } else if (code == kOperandBundle) {
        bundles_.emplace_back(instructions_.size(), unit_.fieldsOf(reader.record)[0]);
      } else if (code != kBlockCount && (code < kFirstNote || code > kLastNote)) {
        instructions_.push_back({reader.record});
      }
    }
    for (const std::string& name : names_)
      while (name.starts_with(labelPrefix_))
        labelPrefix_ += name[labelPrefix_.size()] == '.' ? '_' : '.';
  }

  void readInnerBlock(const BlockPlace& place) {
    constexpr uint32_t kValueName = 1;
    if (place.id == kConstantsBlock)
      return unit_.readConstants(place);
    if (place.id == kMetadataBlock)
      return unit_.readMetadata(place, false);
    // Only a kernel's arguments have names that reach the object.
    if (place.id != kAttachmentBlock &&
        (place.id != kValueNamesBlock || unit_.symbols[symbol_].isCallable))
      return;
    for (BlockReader reader(unit_.stream_, place); reader.nextRecord(unit_.operands_);) {
      Record record = reader.record;
      Fields fields = unit_.fieldsOf(record);
      if (place.id == kValueNamesBlock) {
        if (uint64_t index = fields.take() - firstLocal_;
            record.code == kValueName && index < names_.size())
          names_[index] = fields.takeText();
      } else if (record.count % 2 == 0) {
        attachments_ = record;
      } else {
        entryOf(instructions_, fields[0], "an instruction").attachments = {
            record.code, record.first + 1, record.count - 1};
      }
    }
  }

  void writeHeader(bool hasBody, bool isFromLibrary) {
    Fields fields = unit_.fieldsOf(values_[symbol_].record);
    out_.put(hasBody ? "define" : "declare");
    bool keepsLinkage = hasBody || unit_.bodyOf_[symbol_] == kNone;
    unit_.putLinkage(keepsLinkage ? fields[kLinkage] : 0, fields[kVisibility], isFromLibrary);
    unit_.putConvention(fields[kConvention]);
    unit_.putAttributes(fields[kAttributes], Unit::kResultSlot);
    putType(" ", type_->parts[0]);
    out_.put(' ');
    out_.putGlobal(symbol_);
    out_.put('(');
    for (uint32_t i = 0; i < names_.size(); ++i) {
      putType(i == 0 ? "" : ", ", type_->parts[i + 1]);
      unit_.putAttributes(fields[kAttributes], i + 1);
      if (hasBody)
        putValue(" ", firstLocal_ + i);
    }
    out_.put(!type_->isVariadic ? ")" : names_.empty() ? "...)" : ", ...)");
    unit_.putAddressSpace(" ", values_[symbol_].type->count);
    if (!hasBody)
      return;
    unit_.putAttributes(fields[kAttributes], Unit::kFunctionSlot);
    if (isFromLibrary)
      out_.put(' ', Quoted{kLibraryAttribute});
    unit_.putSection(" ", fields[kSection]);
    unit_.putAlignment(" ", fields[kAlignment]);
    out_.put(fields.orZero(kCollector) ? " gc" : "", fields.orZero(kPrefix) ? " prefix" : "",
             fields.orZero(kPrologue) ? " prologue" : "",
             fields.orZero(kPersonality) ? " personality" : "");
    unit_.putAttachments(unit_.fieldsOf(attachments_), " ");
  }

  void writeBody() {
    out_.put(" {\n");
    uint32_t blockCount = 0;
    bool startsBlock = true;
    for (const Instruction& instruction : instructions_) {
      uint32_t code = instruction.record.code;
      if (startsBlock)
        out_.put(labelPrefix_, blockCount++, ":\n");
      startsBlock = code == kReturn || code == kBranch || code == kSwitch || code == kUnreachable;
      fields_ = unit_.fieldsOf(instruction.record);
      const auto* refused =
          std::ranges::find(kUnsupported, code, &std::pair<uint32_t, std::string_view>::first);
      if (refused != std::end(kUnsupported))
        return out_.put("  ", refused->second, "\n}");
      isOmitted_ = false;
      TypeEntry* result = writeInstruction(code);
      if (result)
        values_.push_back({ValueEntry::Local, result});
      if (isOmitted_)
        continue;
      if (!bundles_.empty())
        putBundles(&instruction - instructions_.data());
      if (Fields location = unit_.fieldsOf(instruction.location); !location.empty()) {
        out_.put(", !dbg ");
        unit_.putLocation(location[0], location[1], location[2], location[3]);
      }
      unit_.putAttachments(unit_.fieldsOf(instruction.attachments), ", ");
      out_.put('\n');
    }
    out_.put('}');
  }

  /// The parser refuses a bundle by its tag, or passes over it, so its operands are left out.
  void putBundles(size_t instruction) {
    auto own = std::ranges::equal_range(bundles_, instruction, {}, &Bundle::first);
    const char* before = " [ ";
    for (auto [owner, tag] : own)
      if (const std::string& name = entryOf(unit_.bundleTags_, tag, "a bundle's tag");
          name != "convergencectrl" && !isAssumption_)
        out_.put(std::exchange(before, ", "), Quoted{name}, "()");
    out_.put(before[0] == ',' ? " ]" : "");
  }

  // Operands. Most count back from the value that the instruction would define.

  uint32_t takeId() { return values_.size() - fields_.take(); }
  TypeEntry* takeType() { return unit_.typeAt(fields_.take()); }
  /// A value that is defined later is followed by its type.
  Operand takeOperand() {
    uint32_t id = takeId();
    return {id, id < values_.size() ? values_[id].type : takeType()};
  }

  void putType(std::string_view before, TypeEntry* type) {
    out_.put(before);
    unit_.putType(type);
  }

  void putValue(std::string_view before, uint32_t id) {
    out_.put(before);
    if (id < values_.size() && values_[id].kind != ValueEntry::Local)
      unit_.putConstant(id);
    else if (uint32_t index = id - firstLocal_; index < names_.size() && !names_[index].empty())
      out_.put('%', Quoted{names_[index]});
    else
      out_.put('%', index);
  }

  TypeEntry* putOperand(std::string_view before, Operand operand) {
    putType(before, operand.type);
    putValue(" ", operand.id);
    return operand.type;
  }
  TypeEntry* putNextOperand(std::string_view before) { return putOperand(before, takeOperand()); }
  void putLabel(std::string_view before, uint64_t block) {
    out_.put(before, '%', labelPrefix_, block);
  }
  void beginResult() { out_.put("  %", values_.size() - firstLocal_, " = "); }

  /// Returns the result's type, if there is a result.
  TypeEntry* writeInstruction(uint32_t code) {
    switch (code) {
    case kCall:
      return writeCall();
    case kStore:
    case kAtomicStore:
      writeStore(code == kAtomicStore);
      break;
    case kFence:
      out_.put("  fence");
      putOrdering(fields_[0], fields_[1]);
      break;
    case kReturn:
      if (fields_.empty())
        out_.put("  ret void");
      else
        putNextOperand("  ret ");
      break;
    case kBranch:
      writeBranch();
      break;
    case kSwitch:
      writeSwitch();
      break;
    case kUnreachable:
      out_.put("  unreachable");
      break;
    default:
      beginResult();
      return writeOperation(code);
    }
    return nullptr;
  }

  TypeEntry* writeOperation(uint32_t code) {
    switch (code) {
    case kBinary:
    case kCompare: {
      Operand a = takeOperand();
      uint32_t b = takeId();
      if (code == kBinary)
        unit_.putBinaryName(fields_[0], *a.type, fields_.orZero(1));
      else
        unit_.putComparisonName(fields_[0], fields_.orZero(1));
      putOperand(" ", a);
      putValue(", ", b);
      return code == kBinary ? a.type : unit_.withElement(a.type, unit_.boolean_);
    }
    case kNegate: {
      Operand source = takeOperand();
      if (fields_[0] != 0)
        unit_.failUnknown("unary operation", fields_[0]);
      out_.put("fneg");
      unit_.putFastMath(fields_.orZero(1));
      return putOperand(" ", source);
    }
    case kSelect: {
      Operand a = takeOperand();
      Operand b{takeId(), a.type};
      Operand condition = takeOperand();
      out_.put("select");
      unit_.putFastMath(fields_.takeOrZero());
      putOperand(" ", condition);
      putOperand(", ", a);
      return putOperand(", ", b);
    }
    case kExtractElement: {
      TypeEntry* vector = putNextOperand("extractelement ");
      putNextOperand(", ");
      return partOf(vector, 0);
    }
    case kInsertElement: {
      TypeEntry* vector = putNextOperand("insertelement ");
      putOperand(", ", {takeId(), partOf(vector, 0)});
      putNextOperand(", ");
      return vector;
    }
    case kShuffle: {
      TypeEntry* vector = putNextOperand("shufflevector ");
      putOperand(", ", {takeId(), vector});
      return unit_.withElement(putNextOperand(", "), partOf(vector, 0));
    }
    case kFreeze:
      return putNextOperand("freeze ");
    case kExtractValue:
    case kInsertValue:
      return writeMemberAccess(code == kInsertValue);
    case kCast:
      return writeCast();
    case kPhi:
      return writePhi();
    case kAlloca:
      return writeAlloca();
    case kElementPointer:
      return writeElementPointer();
    case kLoad:
    case kAtomicLoad:
      return writeLoad(code == kAtomicLoad);
    case kCompareExchange:
      return writeCompareExchange();
    case kAtomicUpdate:
      return writeAtomicUpdate();
    default:
      unit_.failUnknown("instruction", code);
    }
  }

  static TypeEntry* partOf(TypeEntry* type, uint64_t index) {
    // The parser will refuse a type that it does not support, before it needs the part.
    if (type->kind == TypeEntry::Other)
      return type;
    return entryOf(type->parts, type->kind == TypeEntry::Struct ? index : 0, "a part of a value");
  }

  TypeEntry* writeMemberAccess(bool inserts) {
    TypeEntry* whole = putNextOperand(inserts ? "insertvalue " : "extractvalue ");
    if (inserts)
      putNextOperand(", ");
    TypeEntry* part = whole;
    while (!fields_.empty()) {
      out_.put(", ", fields_[0]);
      part = partOf(part, fields_.take());
    }
    return inserts ? whole : part;
  }

  TypeEntry* writeCast() {
    enum : uint8_t { kTruncate = 0, kUnsignedToFloat = 5, kSignedToFloat = 6 };
    Operand source = takeOperand();
    TypeEntry* result = takeType();
    uint64_t flags = fields_.orZero(1);
    unit_.putCastName(fields_[0]);
    // uitofp's fast-math flags follow its nneg.
    if (fields_[0] == kUnsignedToFloat)
      unit_.putFastMath(flags >> 1);
    if (source.type->holdsFloats() || fields_[0] == kSignedToFloat)
      unit_.putFastMath(flags);
    else if (fields_[0] == kTruncate)
      out_.put(flags & 1 ? " nuw" : "", flags & 2 ? " nsw" : "");
    else
      out_.put(flags & 1 ? " nneg" : "");
    putOperand(" ", source);
    putType(" to ", result);
    return result;
  }

  TypeEntry* writePhi() {
    TypeEntry* type = takeType();
    out_.put("phi");
    if (fields_.size() % 2 != 0)
      unit_.putFastMath(fields_[fields_.size() - 1]);
    putType(" ", type);
    for (const char* before = " [ "; fields_.size() >= 2; before = ", [ ") {
      putValue(before, values_.size() - fields_.takeSigned());
      putLabel(", ", fields_.take());
      out_.put(" ]");
    }
    return type;
  }

  void writeBranch() {
    if (fields_.size() == 1)
      return putLabel("  br label ", fields_[0]);
    std::span<const uint64_t> targets = fields_.takeMany(2);
    putValue("  br i1 ", takeId());
    putLabel(", label ", targets[0]);
    putLabel(", label ", targets[1]);
  }

  void writeSwitch() {
    TypeEntry* type = takeType();
    putOperand("  switch ", {takeId(), type});
    putLabel(", label ", fields_.take());
    out_.put(" [");
    while (!fields_.empty()) {
      out_.put(' ');
      unit_.putTypedConstant(fields_.take());
      putLabel(", label ", fields_.take());
    }
    out_.put(" ]");
  }

  TypeEntry* writeCall() {
    constexpr uint64_t kConventionMask = 1023;
    constexpr uint64_t kMustTail = 1 << 14;
    constexpr uint64_t kHasFastMath = 1 << 17;
    uint64_t attributes = fields_.take();
    uint64_t markers = fields_.take();
    uint64_t fastMath = markers & kHasFastMath ? fields_.take() : 0;
    TypeEntry* type = unit_.functionTypeAt(fields_.take());
    TypeEntry* result = type->parts[0]->kind == TypeEntry::Void ? nullptr : type->parts[0];
    Operand callee = takeOperand();
    std::string_view name = callee.id < unit_.symbols.size() ? unit_.symbols[callee.id].name : "";
    isAssumption_ = name == "llvm.assume";
    isOmitted_ = !result && name.starts_with("llvm.dbg.");
    if (isOmitted_)
      return nullptr;
    if (result)
      beginResult();
    out_.put(result ? "" : "  ", markers & kMustTail ? "musttail call" : "call");
    unit_.putFastMath(fastMath);
    unit_.putConvention(markers >> 1 & kConventionMask);
    unit_.putAttributes(attributes, Unit::kResultSlot);
    unit_.putAddressSpace(" ", callee.type->count);
    putType(" ", type->isVariadic ? type : type->parts[0]);
    putValue(" ", callee.id);
    out_.put('(');
    for (uint32_t slot = 1; slot < type->parts.size() || !fields_.empty(); ++slot) {
      Operand argument =
          slot < type->parts.size() ? Operand{takeId(), type->parts[slot]} : takeOperand();
      putType(slot == 1 ? "" : ", ", argument.type);
      unit_.putAttributes(attributes, slot);
      if (argument.type->kind == TypeEntry::Metadata) {
        out_.put(' ');
        unit_.putMetadata(argument.id);
      } else {
        putValue(" ", argument.id);
      }
    }
    out_.put(')');
    unit_.putAttributes(attributes, Unit::kFunctionSlot);
    return result;
  }

  // Memory.

  /// The record is [type, count's type, count, flags, address space?].
  TypeEntry* writeAlloca() {
    constexpr uint64_t kInAlloca = 1 << 5;
    constexpr uint64_t kSwiftError = 1 << 7;
    uint64_t flags = fields_[3];
    uint64_t space = fields_.size() > 4 ? fields_[4] : unit_.allocaSpace_;
    out_.put("alloca", flags & kInAlloca ? " inalloca" : "",
             flags & kSwiftError ? " swifterror" : "");
    putType(" ", unit_.typeAt(fields_[0]));
    putOperand(", ", {static_cast<uint32_t>(fields_[2]), unit_.typeAt(fields_[1])});
    // The alignment is in bits 0 to 4 and 8 to 10.
    unit_.putAlignment(", ", (flags & 31) | (flags >> 8 & 7) << 5);
    unit_.putAddressSpace(", ", space);
    return unit_.pointerType(space);
  }

  TypeEntry* writeElementPointer() {
    out_.put("getelementptr");
    unit_.putOffsetFlags(fields_.take());
    putType(" ", takeType());
    TypeEntry* result = putNextOperand(", ");
    while (!fields_.empty())
      if (TypeEntry* index = putNextOperand(", "); result->kind != TypeEntry::Vector)
        result = unit_.withElement(index, result);
    return result;
  }

  void putOrdering(uint64_t ordering) {
    constexpr std::string_view kNames[] = {"",         " unordered", " monotonic", " acquire",
                                           " release", " acq_rel",   " seq_cst"};
    out_.put(entryOf(kNames, ordering, "an ordering"));
  }

  void putOrdering(uint64_t ordering, uint64_t scope) {
    if (const std::string& name = entryOf(unit_.scopes_, scope, "a scope"); !name.empty())
      out_.put(" syncscope(", Quoted{name}, ')');
    putOrdering(ordering);
  }

  /// What is left of the record is [alignment, volatile, ordering?, scope?].
  void putAccessName(std::string_view name, bool isAtomic) {
    out_.put(name, isAtomic ? " atomic" : "", fields_[1] ? " volatile" : "");
  }
  void putAccessEnd(bool isAtomic) {
    if (isAtomic)
      putOrdering(fields_[2], fields_[3]);
    unit_.putAlignment(", ", fields_[0]);
  }

  TypeEntry* writeLoad(bool isAtomic) {
    Operand pointer = takeOperand();
    TypeEntry* type = takeType();
    putAccessName("load", isAtomic);
    putType(" ", type);
    putOperand(", ", pointer);
    putAccessEnd(isAtomic);
    return type;
  }

  void writeStore(bool isAtomic) {
    Operand pointer = takeOperand();
    Operand value = takeOperand();
    putAccessName("  store", isAtomic);
    putOperand(" ", value);
    putOperand(", ", pointer);
    putAccessEnd(isAtomic);
  }

  TypeEntry* writeCompareExchange() {
    enum : uint8_t { kVolatile, kSuccess, kScope, kFailure, kWeak, kAlign };
    Operand pointer = takeOperand();
    Operand expected = takeOperand();
    Operand desired{takeId(), expected.type};
    out_.put("cmpxchg", fields_[kWeak] ? " weak" : "", fields_[kVolatile] ? " volatile" : "");
    putOperand(" ", pointer);
    putOperand(", ", expected);
    putOperand(", ", desired);
    putOrdering(fields_[kSuccess], fields_[kScope]);
    putOrdering(fields_[kFailure]);
    unit_.putAlignment(", ", fields_.orZero(kAlign));
    return unit_.addType({TypeEntry::Struct, {}, 0, {expected.type, unit_.boolean_}});
  }

  TypeEntry* writeAtomicUpdate() {
    enum : uint8_t { kOperation, kVolatile, kOrdering, kScope, kAlign };
    constexpr std::string_view kNames[] = {
        "xchg",     "add",      "sub",      "and",         "nand",       "or",
        "xor",      "max",      "min",      "umax",        "umin",       "fadd",
        "fsub",     "fmax",     "fmin",     "uinc_wrap",   "udec_wrap",  "usub_cond",
        "usub_sat", "fmaximum", "fminimum", "fmaximumnum", "fminimumnum"};
    constexpr uint64_t kElementwise = 1 << 5;
    Operand pointer = takeOperand();
    Operand value = takeOperand();
    uint64_t operation = fields_[kOperation] & ~kElementwise;
    if (operation >= std::size(kNames))
      unit_.failUnknown("atomic operation", operation);
    out_.put("atomicrmw ", fields_[kVolatile] ? "volatile " : "",
             fields_[kOperation] & kElementwise ? "elementwise " : "", kNames[operation]);
    putOperand(" ", pointer);
    putOperand(", ", value);
    putOrdering(fields_[kOrdering], fields_[kScope]);
    unit_.putAlignment(", ", fields_.orZero(kAlign));
    return value.type;
  }

  Unit& unit_;
  LinkDraft& out_;
  std::vector<ValueEntry>& values_;
  uint32_t symbol_;
  uint32_t firstLocal_;
  TypeEntry* type_;
  std::vector<std::string> names_; ///< Of the arguments.
  std::string labelPrefix_ = "bb"; ///< No argument's name starts with it.
  std::vector<Instruction> instructions_;
  std::vector<Bundle> bundles_;
  Record attachments_;
  Fields fields_{{}};         ///< What is left of the current instruction.
  bool isOmitted_ = false;    ///< The current instruction only describes a variable to a debugger.
  bool isAssumption_ = false; ///< The last call was of llvm.assume.
};

void Unit::writeFunction(uint32_t symbol, bool isFromLibrary) {
  size_t operandCount = operands_.size();
  size_t valueCount = values_.size();
  size_t nodeCount = nodes_.size();
  FunctionWriter(*this, symbol).write(isFromLibrary);
  writePending();
  operands_.resize(operandCount);
  values_.resize(valueCount);
  nodes_.resize(nodeCount);
}

} // namespace swell::bitcode
