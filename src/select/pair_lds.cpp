#include "select/pair_lds.h"

#include "mir/builder.h"

#include <algorithm>

namespace swell {
namespace {

using enum Opcode;

struct Form {
  Opcode single, pair, stridedPair;
  unsigned bytes;
};

constexpr Form kForms[] = {{DS_READ_B32, DS_READ2_B32, DS_READ2ST64_B32, 4},
                           {DS_READ_B64, DS_READ2_B64, DS_READ2ST64_B64, 8},
                           {DS_WRITE_B32, DS_WRITE2_B32, DS_WRITE2ST64_B32, 4},
                           {DS_WRITE_B64, DS_WRITE2_B64, DS_WRITE2ST64_B64, 8}};

constexpr unsigned kMaxOffset = 255;
constexpr unsigned kStride = 64;
constexpr unsigned kMaxCandidates = 32;
/// Further apart than this, a pair would hold a register for too long.
constexpr unsigned kMaxDistance = 96;
/// The same for a new base, which more accesses share.
constexpr unsigned kMaxBaseDistance = 384;

struct Candidate {
  const Form* form;
  Operand address;
  uint32_t offset;
  uint32_t position;
  bool stores;
};

/// An address plus a constant, from which far offsets are near.
struct NewBase {
  Operand address;
  uint32_t offset;
  uint32_t position; ///< It is computed before this instruction.
  Value value;
};

/// The accesses are in the order of their halves of the pair.
struct Pair {
  std::array<Candidate, 2> accesses;
  Operand address;
  uint32_t base;
  unsigned unit;

  uint32_t position() const {
    auto [early, late] = std::minmax(accesses[0].position, accesses[1].position);
    return accesses[0].stores ? late : early;
  }
};

/// Where a REG_SEQUENCE puts a value's first dword.
struct TuplePlace {
  Value tuple;
  uint32_t dword = 0;
};

/// What the offsets of a pair count in, or 0 if they do not fit.
unsigned unitFor(const Candidate& a, const Candidate& b, uint32_t base) {
  for (unsigned unit : {a.form->bytes, a.form->bytes * kStride})
    if (std::min(a.offset, b.offset) >= base &&
        ((a.offset - base) | (b.offset - base)) % unit == 0 &&
        std::max(a.offset, b.offset) - base <= kMaxOffset * unit)
      return unit;
  return 0;
}

class Pairer {
public:
  explicit Pairer(Function& function) : function_(function), builder_(function) {}

  void run(BlockId block) {
    auto isLds = [&](InstId id) { return info(function_[id].opcode).format == Format::Ds; };
    if (std::ranges::count_if(function_[block].insts, isLds) < 2)
      return;
    insts_ = builder_.rewrite(block);
    open_.clear();
    bases_.clear();
    firstUsableBase_ = 0;
    pairs_.clear();
    findTuples();
    for (uint32_t position = 0; position < insts_.size(); ++position)
      visit(position);
    emitBlock();
  }

private:
  void findTuples() {
    places_.resize(function_.values.size());
    for (InstId id : insts_)
      if (const Inst& inst = function_[id]; inst.opcode == REG_SEQUENCE)
        for (uint32_t dword = 0; Operand part : inst.uses()) {
          if (part.isValue() && part.offset == 0 && !places_[part.value()].tuple)
            places_[part.value()] = {inst.result(), dword};
          ++dword;
        }
  }

  std::optional<Candidate> candidateAt(uint32_t position) const {
    const Inst& inst = function_[insts_[position]];
    const Form* form =
        inst.memory ? std::ranges::find(kForms, inst.opcode, &Form::single) : nullptr;
    if (!form || form == std::end(kForms))
      return std::nullopt;
    const MemoryOperand& memory = function_.memory(inst);
    if (memory.space != AddressSpace::Local || !memory.isSimple() ||
        memory.alignment() < form->bytes || !inst[0].isValue())
      return std::nullopt;
    bool stores = inst.is(OpcodeFlag::MayStore);
    return Candidate{form, inst[stores ? 0 : 1], inst[2].payload, position, stores};
  }

  /// Ends the search for the partners that could not pass an instruction.
  void pass(const Inst& inst) {
    const MemoryOperand* memory = inst.memory ? &function_.memory(inst) : nullptr;
    bool touchesLds =
        memory && (memory->space == AddressSpace::Local || memory->space == AddressSpace::Flat);
    if (inst.is(OpcodeFlag::SideEffects) || inst.opcode == INLINEASM ||
        (inst.defCount > 0 && inst[0].isRegister()) || (memory && !memory->isSimple())) {
      open_.clear();
      firstUsableBase_ = bases_.size();
    } else if (touchesLds) {
      std::erase_if(open_, [&](const Candidate& earlier) {
        return earlier.stores || inst.is(OpcodeFlag::MayStore);
      });
    }
  }

  void visit(uint32_t position) {
    std::optional<Candidate> access = candidateAt(position);
    if (!access)
      return pass(function_[insts_[position]]);
    // A store ends the search for earlier loads, whose partners could not pass it. An earlier store
    // can pass only what it is known not to overlap.
    std::erase_if(open_, [&](const Candidate& earlier) {
      bool isApart = earlier.address == access->address &&
                     (earlier.offset + earlier.form->bytes <= access->offset ||
                      access->offset + access->form->bytes <= earlier.offset);
      return position - earlier.position > kMaxDistance ||
             (earlier.stores ? !isApart : access->stores);
    });
    for (bool addsBase : {false, true}) {
      for (auto earlier = open_.begin(); earlier != open_.end(); ++earlier) {
        if (earlier->form == access->form && earlier->address == access->address &&
            join(*earlier, *access, addsBase)) {
          open_.erase(earlier);
          return;
        }
      }
    }
    if (open_.size() == kMaxCandidates)
      open_.erase(open_.begin());
    open_.push_back(*access);
  }

  /// The order in which two loads need no copy into the tuples that they are part of, if any.
  std::optional<std::array<Candidate, 2>> order(const Candidate& a, const Candidate& b) const {
    if (a.stores)
      return std::array{a, b};
    TuplePlace first = places_[function_[insts_[a.position]].result()];
    TuplePlace second = places_[function_[insts_[b.position]].result()];
    if (!first.tuple && !second.tuple)
      return std::array{a, b};
    auto [low, high] = std::minmax(first.dword, second.dword);
    if (first.tuple != second.tuple || high - low != a.form->bytes / 4 ||
        (low % 2 != 0 && function_.target.has(Feature::Gfx90aInsts)))
      return std::nullopt;
    return first.dword == low ? std::array{a, b} : std::array{b, a};
  }

  /// An addition pays if a second pair is likely to use it. Returns the offset for both.
  std::optional<uint32_t> chooseBase(const Candidate& first, const Candidate& second) const {
    uint32_t low = std::min(first.offset, second.offset);
    uint32_t high = std::max(first.offset, second.offset);
    unsigned unit = unitFor(first, second, low);
    if (unit == 0 || !isAvailable(V_ADD_U32_e32, function_.target))
      return std::nullopt;
    unsigned sharers = 0;
    size_t end = std::min<size_t>(insts_.size(), second.position + kMaxBaseDistance);
    for (uint32_t position = second.position + 1; position < end; ++position) {
      if (function_[insts_[position]].opcode != first.form->single)
        continue;
      std::optional<Candidate> next = candidateAt(position);
      if (!next || next->address != first.address || next->offset % unit != low % unit ||
          std::max(high, next->offset) - std::min(low, next->offset) > kMaxOffset * unit)
        continue;
      low = std::min(low, next->offset);
      high = std::max(high, next->offset);
      ++sharers;
    }
    return sharers >= 2 ? std::optional(low) : std::nullopt;
  }

  bool join(const Candidate& first, const Candidate& second, bool addsBase) {
    std::optional<std::array<Candidate, 2>> accesses = order(first, second);
    if (!accesses)
      return false;
    if (unsigned unit = unitFor(first, second, 0)) {
      pairs_.push_back({*accesses, first.address, 0, unit});
      return true;
    }
    if (std::optional<uint32_t> offset = addsBase ? chooseBase(first, second) : std::nullopt)
      bases_.push_back(
          {first.address, *offset, second.position, function_.addValue(s32, Bank::Vgpr)});
    for (size_t i = bases_.size(); i-- > firstUsableBase_;) {
      NewBase& base = bases_[i];
      if (second.position - base.position > kMaxBaseDistance + kMaxDistance)
        break;
      if (unsigned unit = base.address == first.address ? unitFor(first, second, base.offset) : 0) {
        pairs_.push_back({*accesses, base.value, base.offset, unit});
        base.position = std::min(base.position, pairs_.back().position());
        return true;
      }
    }
    return false;
  }

  void emitBlock() {
    std::ranges::sort(bases_, {},
                      [](const NewBase& base) { return std::pair(base.position, base.value); });
    std::ranges::sort(pairs_, {}, &Pair::position);
    std::vector<uint8_t> isPaired(insts_.size());
    for (const Pair& pair : pairs_)
      for (const Candidate& access : pair.accesses)
        isPaired[access.position] = true;
    auto base = bases_.begin();
    auto pair = pairs_.begin();
    for (uint32_t position = 0; position < insts_.size(); ++position) {
      builder_.location = function_[insts_[position]].location;
      for (; base != bases_.end() && base->position == position; ++base)
        builder_.emit(V_ADD_U32_e32, {base->value}, {imm(base->offset), base->address});
      if (pair != pairs_.end() && pair->position() == position)
        emitPair(*pair++);
      else if (!isPaired[position])
        builder_.append(insts_[position]);
    }
  }

  void emitPair(const Pair& pair) {
    auto [first, second] = pair.accesses;
    const Inst& low = function_[insts_[first.position]];
    const Inst& high = function_[insts_[second.position]];
    MemoryOperand memory = function_.memory(low);
    memory.bits *= 2;
    memory.intersectAliasFacts(function_.memory(high));

    SmallVector<Operand> uses{pair.address};
    if (first.stores)
      uses.append({{low[1], high[1]}});
    uses.append({{imm((first.offset - pair.base) / pair.unit),
                  imm((second.offset - pair.base) / pair.unit), imm(0)}});
    // Older processors have an implicit use of M0.
    uses.append(high.operands().subspan(info(high.opcode).operandCount));
    Operand both =
        first.stores ? Operand() : function_.addValue(Type::scalar(memory.bits), Bank::Vgpr);
    builder_
        .emit(pair.unit == first.form->bytes ? first.form->pair : first.form->stridedPair,
              OperandList(&both, first.stores ? 0 : 1), uses)
        .memory = function_.memoryOperands.add(memory);
    if (unsigned dwords = first.form->bytes / 4; !first.stores) {
      builder_.emit(COPY, {low[0]}, {both.part(0, dwords)});
      builder_.emit(COPY, {high[0]}, {both.part(dwords, dwords)});
    }
  }

  Function& function_;
  Builder builder_;
  std::vector<InstId> insts_;
  IndexedVector<Value, TuplePlace> places_;
  std::vector<Candidate> open_;
  std::vector<NewBase> bases_;
  size_t firstUsableBase_ = 0; ///< EXEC may have changed since the earlier ones.
  std::vector<Pair> pairs_;
};

} // namespace

void pairLdsAccesses(Function& function) {
  Pairer pairer(function);
  for (BlockId block : function.blocks.ids())
    pairer.run(block);
}

} // namespace swell
