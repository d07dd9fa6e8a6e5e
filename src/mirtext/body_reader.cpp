// The lines and blocks of a body, and the final numbering of what they name.
#include "mirtext/body_reader.h"

#include "mir/builder.h"
#include "mir/cfg.h"
#include "mirtext/interface_note.h"

#include <algorithm>
#include <charconv>

namespace swell {

FileNames::FileNames(Module& module, std::string_view ir, size_t fileSize)
    : largestNumber(std::min<size_t>(BodyReader::kMaxNumber, (1 << 20) + fileSize)),
      scopes(numberedScopes(ir)), module(module) {
  for (GlobalId id : module.globals.ids())
    globals[module.globals[id].name] = id.index;
}

uint32_t FileNames::findOpcode(std::string_view name) const {
  // Listing every opcode takes longer than reading most files.
  if (name.empty() || std::exchange(isListed_[static_cast<unsigned char>(name[0])], true))
    return opcodes_.find(name);
  std::vector<Opcode> listed;
  for (unsigned i = 0; i < kOpcodeCount; ++i)
    if (auto opcode = static_cast<Opcode>(i); opcodeName(opcode).starts_with(name[0]))
      opcodes_[opcodeName(listed.emplace_back(opcode))] = i;
  // Each function chooses its wave size. LLVM's name wins over the enumerator of another opcode.
  Subtarget target = module.target;
  for (bool isWide : {false, true}) {
    target.features.set(Feature::Wave64, isWide);
    for (Opcode opcode : listed)
      if (isAvailable(opcode, target))
        if (std::string spelled = mirName(opcode, target); spelled != opcodeName(opcode))
          opcodes_[spellings_.emplace_back(std::move(spelled))] = static_cast<uint32_t>(opcode);
  }
  return opcodes_.find(name);
}

void BodyReader::declareRegister(std::string_view name, std::string_view className,
                                 SourceLocation location) {
  uint32_t number = registerNumber(name, location);
  setClass(registers_[number], className, location);
}

/// An object keeps its id, unless a fixed and a free one have the same.
void BodyReader::declareFrameObject(uint32_t id, FrameObject object, SourceLocation location) {
  std::vector<FrameSlot>& slots = frameSlots_[object.isFixed];
  slots.resize(std::max<size_t>(slots.size(), id + 1));
  if (slots[id])
    fail(location, "stack object {} is declared twice", id);
  bool isTaken = id < isSlotTaken_.size() && isSlotTaken_[id];
  slots[id] = FrameSlot(isTaken ? isSlotTaken_.size() : id);
  isSlotTaken_.resize(std::max<size_t>(isSlotTaken_.size(), slots[id].index + 1));
  isSlotTaken_[slots[id].index] = true;
  function_.frame.resize(isSlotTaken_.size());
  function_.frame[slots[id]] = object;
}

void BodyReader::read(Scanner body, const Properties& properties) {
  scanner_ = body;
  tracksLiveness_ = properties.tracksLiveness;
  for (; !scanner_.atEnd(); scanner_.nextLine())
    readLine();
  if (bundleStart_)
    scanner_.failExpected("'}'");
  if (function_.blocks.empty())
    fail(document_.location, "'{}' has no blocks", function_.name());
  findStage(properties);
  numberValues();
  resolveOperands();
  resolveRemarks();
  connectBlocks();
  if (hasLogicalGraph_)
    restoreLogicalGraph();
}

void BodyReader::readFunctionNote() {
  FunctionInfo& info = function_.info;
  if (scanner_.peekWord() == kInterfaceWord) { // The reader of the file has applied it.
    document_.interface = scanner_.textUntil("");
    return;
  }
  while (!scanner_.atLineEnd()) {
    if (scanner_.accept("after="))
      document_.lastPass = scanner_.word();
    else if (scanner_.accept("values="))
      valueCount_ = scanner_.number(names_.largestNumber);
    else if (scanner_.acceptWord("lanes"))
      hasLogicalGraph_ = true;
    else if (hasLogicalGraph_ && scanner_.accept("variable="))
      variables_.emplace_back(scanner_.number(names_.largestNumber));
    else if (scanner_.accept("spilled-sgprs="))
      info.spilledSgprs = scanner_.number();
    else if (scanner_.accept("spilled-vgprs="))
      info.spilledVgprs = scanner_.number();
    else if (scanner_.accept("spare-sgprs="))
      info.spareSgprPair = scanner_.number(reg::kVccLo);
    else
      scanner_.failExpected("a note on the function");
  }
}

uint32_t BodyReader::blockNumber() {
  SourceLocation location = scanner_.location();
  std::string_view name = scanner_.peekWord();
  name = name.substr(0, name.find('.'));
  scanner_.number();
  if (scanner_.accept("."))
    scanner_.name();
  uint32_t& number = blockNumbers_[name];
  if (number == NameTable::kAbsent) {
    number = blocks_.size();
    blocks_.push_back({location, {}});
  }
  return number;
}

void BodyReader::readBlockHeader() {
  SourceLocation location = scanner_.location();
  if (bundleStart_)
    scanner_.failExpected("'}'");
  scanner_.expect("bb.");
  uint32_t number = blockNumber();
  if (blocks_[number].id)
    fail(location, "this block is defined twice");
  blocks_[number].id = function_.addBlock();
  edges_.push_back({location});
  if (scanner_.accept("(")) {
    if (!scanner_.accept("%ir-block."))
      fail(scanner_.location(), "the block attribute '{}' is not supported", scanner_.peekWord());
    scanner_.name();
    scanner_.expect(")");
  }
  scanner_.expect(":");
  auto block = [&] { return BlockId(scanner_.number(names_.largestNumber)); };
  for (bool isNote = scanner_.acceptNote(); isNote;) {
    if (scanner_.accept("from="))
      edges_.back().predecessors.push_back(block());
    else if (hasLogicalGraph_ && scanner_.accept("lanes-from="))
      edges_.back().logical.predecessors.push_back(block());
    else if (hasLogicalGraph_ && scanner_.accept("lanes-to="))
      edges_.back().logical.successors.push_back(block());
    else
      break;
  }
}

void BodyReader::readLine() {
  if (function_.blocks.empty() && scanner_.acceptNote())
    return readFunctionNote();
  if (scanner_.atLineEnd())
    return;
  if (function_.blocks.empty() || scanner_.startsWith("bb."))
    return readBlockHeader();
  if (scanner_.accept("successors:")) {
    edges_.back().listsSuccessors = true;
    for (bool more = !scanner_.atLineEnd(); more; more = scanner_.accept(",")) {
      scanner_.expect("%bb.");
      edges_.back().successors.push_back(blockNumber());
      if (scanner_.accept("(")) // A probability.
        scanner_.skipBalanced('(', ')');
    }
  } else if (scanner_.accept("liveins:")) {
    // The uses say as much.
    for (bool more = !scanner_.atLineEnd(); more; more = scanner_.accept(",")) {
      if (scanner_.peek() != '$')
        scanner_.failExpected("a physical register");
      readToken();
      if (scanner_.accept(":"))
        scanner_.integer();
    }
  } else if (bundleStart_ && scanner_.accept("}")) {
    const std::vector<InstId>& insts = function_.blocks.back().insts;
    for (size_t i = *bundleStart_; i + 1 < insts.size(); ++i)
      if (Inst& inst = function_[insts[i]]; !inst.has(InstFlag::DualWithNext))
        inst.flags.set(InstFlag::BundledWithNext);
    bundleStart_.reset();
  } else {
    size_t position = function_.blocks.back().insts.size();
    readInstruction();
    if (!bundleStart_ && scanner_.accept("{"))
      bundleStart_ = position;
  }
}

void BodyReader::findStage(const Properties& properties) {
  bool hasValues = std::ranges::any_of(registers_, &VirtualRegister::isUsed);
  bool hasTypes = std::ranges::any_of(
      registers_, [](const VirtualRegister& each) { return each.isUsed && each.classDwords == 0; });
  bool isGeneric = hasTypes;
  for (uint32_t i = 0; i < function_.instCount(); ++i)
    isGeneric |= function_[InstId(i)].is(OpcodeFlag::Generic);
  Stage& stage = document_.stage;
  stage = properties.isSelected ? Stage::Selected
          : properties.hasBanks ? Stage::Banked
          : properties.isLegal  ? Stage::Legal
                                : Stage::Generic;
  if (isGeneric)
    return;
  if (properties.hasNoValues.value_or(!hasValues))
    stage = Stage::Allocated;
  else if (hasValues)
    stage = Stage::Selected;
}

/// In a generic function a class only gives the bank, and the type if there is none. As in LLVM, an
/// s1 in a class of the wave's size is a lane mask unless it comes from a truncation.
void BodyReader::typeFromClass(VirtualRegister& each) const {
  if (!each.type)
    each.type = Type::scalar(each.classDwords * 32);
  if (each.bank == Bank::Sgpr || each.bank == Bank::Vcc)
    each.bank = each.type == s1 && each.classDwords == function_.target.laneMaskDwords() &&
                        !each.isTruncated
                    ? Bank::Vcc
                    : Bank::Sgpr;
}

void BodyReader::numberValues() {
  constexpr uint32_t kNone = UINT32_MAX;
  std::vector<uint32_t> byNumber(valueCount_, kNone);
  std::vector<uint32_t> named;
  for (uint32_t i = 0; i < registers_.size(); ++i) {
    const VirtualRegister& each = registers_[i];
    if (!each.isUsed || each.isStandIn)
      continue;
    uint32_t number = kNone;
    const char* end = each.name.data() + each.name.size();
    if (std::from_chars(each.name.data(), end, number).ptr != end ||
        number >= names_.largestNumber || (number < byNumber.size() && byNumber[number] != kNone)) {
      named.push_back(i);
      continue;
    }
    byNumber.resize(std::max<size_t>(byNumber.size(), number + 1), kNone);
    byNumber[number] = i;
  }
  auto create = [&](VirtualRegister& each) {
    bool isSelected = document_.stage >= Stage::Selected;
    if (isSelected && each.classDwords == 0)
      fail(each.location, "%{} needs a register class in a selected function", each.name);
    if (!isSelected && each.classDwords != 0)
      typeFromClass(each);
    if (isSelected)
      each.type = each.bank == Bank::Vcc ? s1 : Type::scalar(each.classDwords * 32);
    if (!each.type)
      fail(each.location, "%{} has no type", each.name);
    each.replacement = !each.isPooled  ? function_.addValue(each.type, each.bank)
                       : each.constant ? function_.constant(each.type, *each.constant)
                                       : function_.undefined(each.type);
    if (each.isPooled && each.isFloat)
      function_.def(each.replacement.value()).flags.set(InstFlag::Float);
  };
  for (size_t number = 0; number < byNumber.size(); ++number) {
    if (byNumber[number] != kNone)
      create(registers_[byNumber[number]]);
    if (function_.values.size() == number)
      function_.addValue(s32, Bank::Sgpr);
  }
  for (uint32_t i : named)
    create(registers_[i]);
}

void BodyReader::resolveOperands() {
  for (const NamedBlock& block : blocks_)
    if (!block.id)
      fail(block.location, "this block is not defined");
  for (const Block& block : function_.blocks) {
    for (InstId id : block.insts) {
      Inst& inst = function_[id];
      for (unsigned i = 0; i < inst.operandCount; ++i) {
        Operand& operand = inst[i];
        if (operand.isBlock())
          operand.payload = blocks_[operand.payload].id.index;
        if (!operand.isValue())
          continue;
        const VirtualRegister& source =
            registers_[registers_[operand.payload].original.value_or(operand.payload)];
        if (source.original)
          fail(inst.location, "%{} stands for another inline register", source.name);
        bool isDef = i < inst.defCount || operand.has(OperandFlag::ImplicitDef);
        if (isDef && (source.isPooled || source.isStandIn))
          fail(inst.location, "%{} is defined twice", source.name);
        if (source.isStandIn)
          operand = source.replacement;
        else
          operand.payload = source.replacement.payload;
        if (isDef)
          function_.values[operand.value()].def = id;
      }
    }
  }
}

void BodyReader::resolveRemarks() {
  for (Remark& remark : document_.remarks.lines) {
    const std::vector<InstId>& insts = function_[remark.block].insts;
    remark.comesFirst = !remark.neighbour && !insts.empty();
    if (remark.comesFirst)
      remark.neighbour = function_[insts.front()].location;
    for (Operand& named : remark.registers) {
      if (!named.isValue())
        continue;
      Operand value = registers_[named.payload].replacement;
      named.payload = value.payload;
      named.kind = value.isValue() ? OperandKind::Value : OperandKind::None;
    }
  }
}

/// Until registers are assigned, no block falls through, a conditional branch has two targets, and
/// a kernel ends as any function does.
void BodyReader::terminate(BlockId block) {
  std::vector<InstId>& insts = function_[block].insts;
  if (insts.empty() || !endsFlow(function_[insts.back()])) {
    Builder builder(function_, block);
    builder.location = edges_[block].location;
    BlockId next(block.index + 1);
    if (function_[block].successors.contains(next))
      builder.emit(document_.stage == Stage::Selected ? Opcode::S_BRANCH : Opcode::G_BR, {},
                   {next});
    else if (next.index == function_.blocks.size())
      builder.emit(Opcode::SI_RETURN, {}, {}, InstFlag::Implied);
    else
      builder.emit(Opcode::SI_MASKED_UNREACHABLE, {}, {});
  }
  Inst& last = function_[insts.back()];
  if (last.opcode == Opcode::S_BRANCH && document_.stage < Stage::Selected)
    last.opcode = Opcode::G_BR;
  bool hasResults = !function_.signature.results.empty();
  if (last.opcode == Opcode::SI_RETURN_TO_EPILOG && function_.info.isEntry() && hasResults)
    last.opcode = Opcode::SI_RETURN;
  if (last.opcode == Opcode::S_ENDPGM && function_.info.isEntry() && !hasResults) {
    last.opcode = Opcode::SI_RETURN;
    function_.setOperands(last, last.uses().subspan(1));
  }
  if (insts.size() > 1 && last.is(OpcodeFlag::Branch) && function_[block].successors.size() == 1 &&
      function_[insts.end()[-2]].opcode == Opcode::G_BRCOND &&
      impliedSuccessors(function_, block).size() == 1)
    insts.erase(insts.end() - 2);
}

void BodyReader::connectBlocks() {
  for (BlockId block : function_.blocks.ids()) {
    const BlockEdges& edges = edges_[block];
    for (uint32_t successor : edges.successors)
      addEdge(function_, block, blocks_[successor].id);
    if (!edges.listsSuccessors)
      for (BlockId successor : impliedSuccessors(function_, block))
        addEdge(function_, block, successor);
    if (document_.stage < Stage::Allocated)
      terminate(block);
  }
  for (BlockId block : function_.blocks.ids()) {
    const std::vector<BlockId>& order = edges_[block].predecessors;
    auto& predecessors = function_[block].predecessors;
    if (order.empty())
      continue;
    if (!std::ranges::is_permutation(order, predecessors))
      fail(edges_[block].location, "the note does not list this block's predecessors");
    std::ranges::copy(order, predecessors.begin());
  }
}

void BodyReader::restoreLogicalGraph() {
  if (document_.stage != Stage::Selected)
    fail(document_.location, "only a selected function has a graph of its lanes");
  for (const BlockEdges& edges : edges_)
    function_.logicalEdges.push_back(edges.logical);
  for (Value variable : variables_) {
    if (variable.index >= function_.values.size() || function_.bank(variable) == Bank::Vgpr)
      fail(document_.location, "%{} cannot be a variable", variable.index);
    function_.values[variable].isVariable = true;
  }
}

} // namespace swell
