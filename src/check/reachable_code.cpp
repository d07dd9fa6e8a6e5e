// Follows branches, and the arithmetic on s_getpc with which code names a function or a far block.
#include "check/reachable_code.h"

#include <algorithm>
#include <cstring>

namespace swell::check {
namespace {

using enum Opcode;

/// The addresses that a straight run of code builds in SGPR pairs.
class KnownAddresses {
public:
  explicit KnownAddresses(const emulator::CodeObject& object) : object_(object) {}

  void update(const DecodedInst& inst, uint64_t next) {
    const Opcode base = info(inst.opcode).base;
    if (info(inst.opcode).defCount == 0 || !inst.operands[0].isRegister())
      return;
    const Register result = inst.operands[0].reg();
    if (base == S_GETPC_B64) {
      known_.push_back({result, next});
      return;
    }
    Known* source = inst.operandCount > 1 ? find(inst.operands[1]) : nullptr;
    if (source == nullptr || inst.operandCount < 3)
      return;
    if (base == S_ADD_U32 && result == source->pair) {
      source->value += static_cast<uint32_t>(inst.constants[2]);
    } else if (base == S_ADDC_U32 && result == source->pair + 1) {
      source->value += inst.constants[2] << 32;
      source->isComplete = true;
    } else if (base == S_LOAD_DWORDX2_IMM && source->isComplete) {
      loadPointer(result, source->value + inst.field(OperandRole::Offset));
    }
  }

  /// The address in a pair, which then counts as a block's and not as a function's.
  std::optional<uint64_t> takeJump(Operand pair) {
    Known* known = find(pair);
    if (known == nullptr || !known->isComplete || known->isLoaded)
      return std::nullopt;
    known->isComplete = false;
    return known->value;
  }

  template <class Visit>
  void forEachFunction(Visit visit) const {
    for (const Known& known : known_)
      if (known.isComplete && !object_.codeAt(known.value).empty())
        visit(known.value);
  }

private:
  struct Known {
    Register pair;
    uint64_t value;
    bool isComplete = false;
    bool isLoaded = false;
  };

  Known* find(Operand operand) {
    constexpr size_t kWindow = 8;
    for (size_t age = 1; operand.isRegister() && age <= std::min(known_.size(), kWindow); ++age)
      if (Known& known = known_[known_.size() - age]; known.pair == (operand.reg() & ~1))
        return &known;
    return nullptr;
  }

  /// From the global offset table.
  void loadPointer(Register result, uint64_t address) {
    emulator::Region* region = object_.isLoaded(address) ? object_.memory().find(address) : nullptr;
    uint64_t value = 0;
    if (region == nullptr || !region->holds(address, sizeof value))
      return;
    std::memcpy(&value, region->at(address), sizeof value);
    known_.push_back({result, value, true, true});
  }

  const emulator::CodeObject& object_;
  std::vector<Known> known_;
};

Flow flowOf(const DecodedInst& inst) {
  switch (inst.opcode) {
  case S_BRANCH:
    return Flow::Jump;
  case S_CALL_B64:
  case S_SWAPPC_B64:
    return Flow::Call;
  case S_SETPC_B64:
    return Flow::Return;
  case S_CODE_END:
    return Flow::End;
  default:
    if (opcodeName(inst.opcode).starts_with("S_ENDPGM") ||
        opcodeName(inst.opcode).starts_with("S_RFE"))
      return Flow::End;
    return inst[OperandRole::Target].isNone() ? Flow::Next : Flow::Branch;
  }
}

} // namespace

void ReachableCode::addRun(uint64_t address, std::vector<uint64_t>& pending) {
  KnownAddresses addresses(object_);
  const auto addFunction = [&](uint64_t entry) {
    functions_.push_back(entry);
    pending.push_back(entry);
  };
  while (!points_.contains(address)) {
    CodePoint& point = points_[address];
    const auto decoded = decode(object_.codeAt(address), target_);
    if (!decoded)
      break;
    const DecodedInst& inst = decoded->first;
    point = {inst.opcode, flowOf(inst), static_cast<uint8_t>(decoded->size)};
    address += decoded->size;
    addresses.update(inst, address);
    if (!inst[OperandRole::Target].isNone())
      point.target = address + 4 * signExtend(inst.field(OperandRole::Target), 16);
    if (point.flow == Flow::Return) {
      point.target = addresses.takeJump(inst.operands[0]).value_or(0);
      point.flow = point.target != 0 ? Flow::Jump : Flow::Return;
    }
    if (point.target != 0)
      point.flow == Flow::Call ? addFunction(point.target) : pending.push_back(point.target);
    // A call that never returns, or a trap, may be the last thing in its function.
    const bool mayBeLast = point.flow == Flow::Call || inst.opcode == S_TRAP;
    if (mayBeLast && !decode(object_.codeAt(address), target_))
      point.flow = Flow::End;
    if (!point.goesOn())
      break;
  }
  addresses.forEachFunction(addFunction);
}

void ReachableCode::add(uint64_t entry) {
  std::vector<uint64_t> pending{entry};
  while (!pending.empty()) {
    const uint64_t address = pending.back();
    pending.pop_back();
    addRun(address, pending);
  }
}

} // namespace swell::check
