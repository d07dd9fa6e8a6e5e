// SLP vectorisation, for the one width that the hardware has: two halves, or on CDNA two floats.
//
// Two values that are neighbours in a vector are a pair. So are the results of like operations on a
// pair, and the sources of like operations that give one. Then each two operations that have a
// packed form, and whose sources need no moves, become one.
#include "lower/passes.h"
#include "mir/generic_builder.h"
#include "target/intrinsics.h"

#include <algorithm>

namespace swell {
namespace {

using enum Opcode;

/// The users of a value that are searched for a like operation.
constexpr unsigned kMaxUsers = 8;
/// The instructions that may move up, so that the second of two operations can join the first.
constexpr unsigned kMaxLifted = 24;

class Pairer : GenericBuilder {
public:
  explicit Pairer(Function& function) : GenericBuilder(function) {}

  void run() {
    size_t packable = 0;
    for (const Block& current : function.blocks)
      for (InstId id : current.insts)
        packable += isPackable(function[id]) && function[id].opcode != G_FNEG;
    if (packable < 2)
      return;
    lanes_.resize(function.values.size());
    std::vector<const Inst*> vectors;
    forEachInstruction([&](const Inst& inst) {
      noteUses(inst);
      if (inst.opcode == G_UNMERGE_VALUES || inst.opcode == G_BUILD_VECTOR)
        vectors.push_back(&inst);
    });
    // Floats that are neighbours matter more than the halves that they were converted from.
    for (Type element : {s32, s16}) {
      for (Opcode opcode : {G_UNMERGE_VALUES, G_BUILD_VECTOR}) {
        for (const Inst* inst : vectors)
          if (inst->opcode == opcode)
            seed(opcode == G_BUILD_VECTOR ? inst->uses() : inst->defs(), element);
        propagate();
      }
    }

    bool packs = false;
    forEachInstruction([&](const Inst& inst) { packs |= decide(inst); });
    if (!packs)
      return;
    forEachInstruction([&](const Inst& inst) { keepFusable(inst); });
    progress_.resize(function.instCount());
    for (BlockId current : function.blocks.ids())
      for (InstId id : rewrite(current))
        place(id);
  }

private:
  struct Lane {
    Value partner;
    bool isHigh = false;
    bool isPacked = false; ///< Its operation and its partner's are to become one.
    uint8_t useCount = 0;
    uint32_t firstUse = 0; ///< One more than a position in `uses_`.
    Value vector;          ///< Of a low lane, once the two have been put together.
  };
  struct Use {
    const Inst* user;
    uint32_t next;
  };
  enum class Progress : uint8_t { Waiting, Started, Placed };

  template <class Visit>
  void forEachInstruction(Visit visit) {
    for (const Block& current : function.blocks)
      for (InstId id : current.insts)
        visit(function[id]);
  }

  bool hasPairs(Type element) const {
    return element == s32 ? function.target.has(Feature::PackedF32)
                          : element == s16 && function.target.atLeast(Generation::Gfx9);
  }

  bool isPackable(const Inst& inst) const {
    switch (inst.opcode) {
    case G_FADD:
    case G_FSUB:
    case G_FMUL:
    case G_FMA:
    case G_FNEG:
      return hasPairs(type(inst.result()));
    case G_FMINNUM:
    case G_FMAXNUM:
    case G_ADD:
    case G_SUB:
    case G_MUL:
    case G_SMIN:
    case G_SMAX:
    case G_UMIN:
    case G_UMAX:
      return type(inst.result()) == s16 && hasPairs(s16);
    default:
      return false;
    }
  }

  /// Pairs pass through these, whether or not they can be packed.
  bool isElementwise(const Inst& inst) const {
    return inst.defCount == 1 && inst[0].isValue() &&
           (type(inst.result()) == s32 || type(inst.result()) == s16) &&
           (inst.isPhi() || inst.isIntrinsic(Intrinsic::DsBpermute) ||
            (isPure(inst) && inst.opcode != G_CONSTANT && inst.opcode != G_IMPLICIT_DEF &&
             inst.uses().size() <= 4));
  }

  void noteUses(const Inst& inst) {
    bool isFollowed = isElementwise(inst);
    for (Operand use : inst.uses()) {
      if (!use.isValue())
        continue;
      Lane& lane = lanes_[use.value()];
      if (lane.useCount == kMaxUsers)
        continue;
      ++lane.useCount;
      if (isFollowed) {
        uses_.push_back({&inst, lane.firstUse});
        lane.firstUse = uses_.size();
      }
    }
  }

  void seed(std::span<const Operand> elements, Type element) {
    if (type(elements[0].value()) == element)
      for (size_t i = 0; i + 1 < elements.size(); i += 2)
        if (isLike(elements[i].value(), elements[i + 1].value()))
          pair(elements[i].value(), elements[i + 1].value());
  }

  /// Two results of one opcode in one block, that have no partners yet.
  bool isLike(Value low, Value high) const {
    const Inst& a = function.def(low);
    const Inst& b = function.def(high);
    return low != high && !lanes_[low].partner && !lanes_[high].partner &&
           type(low) == type(high) && a.opcode == b.opcode && a.block == b.block &&
           a.operandCount == b.operandCount &&
           (isElementwise(a) ||
            (a.opcode == G_UNMERGE_VALUES && &a == &b && high.index == low.index + 1 &&
             (low.index - a.result().index) % 2 == 0) ||
            (a.opcode == G_LOAD && type(low) == s32));
  }

  void pair(Value low, Value high) {
    lanes_[low].partner = high;
    lanes_[high].partner = low;
    lanes_[high].isHigh = true;
    pending_.push_back(low);
  }

  bool isPair(Value low, Value high) const {
    return lanes_[low].partner == high && !lanes_[low].isHigh;
  }

  /// Could these be the two lanes of one source?
  bool fit(Operand low, Operand high) const {
    if (!low.isValue() || !high.isValue() || low == high)
      return low == high;
    return isPair(low.value(), high.value()) || isLike(low.value(), high.value()) ||
           type(low.value()) == s1 ||
           (function.constantOf(low.value()) && function.constantOf(high.value()));
  }

  void propagate() {
    // NOLINTNEXTLINE(modernize-loop-convert): it grows.
    for (size_t i = 0; i < pending_.size(); ++i) {
      Value low = pending_[i];
      Value high = lanes_[low].partner;
      const Inst& a = function.def(low);
      const Inst& b = function.def(high);
      for (size_t position = 1; position < a.operandCount && isElementwise(a); ++position)
        if (a[position].isValue() && b[position].isValue() &&
            isLike(a[position].value(), b[position].value()))
          pair(a[position].value(), b[position].value());
      for (uint32_t x = lanes_[low].firstUse; x != 0; x = uses_[x - 1].next)
        for (uint32_t y = lanes_[high].firstUse; y != 0; y = uses_[y - 1].next)
          pairUsers(*uses_[x - 1].user, *uses_[y - 1].user);
    }
    pending_.clear();
  }

  void pairUsers(const Inst& a, const Inst& b) {
    if (!isLike(a.result(), b.result()))
      return;
    if (a.is(OpcodeFlag::Commutative) && !(fit(a[1], b[1]) && fit(a[2], b[2])) && fit(a[1], b[2]) &&
        fit(a[2], b[1]))
      std::swap(b[1], b[2]);
    if (std::ranges::equal(a.uses(), b.uses(), [&](Operand x, Operand y) { return fit(x, y); }))
      pair(a.result(), b.result());
  }

  /// The allocator can put any two dwords side by side, but two halves must already share one.
  bool isFreeSource(Value low, Value high) const {
    const Inst& def = function.def(low);
    if (def.opcode == G_FABS)
      return false;
    if (low == high)
      return true;
    if (function.constantOf(low) && function.constantOf(high))
      return type(low) == s16;
    if (!isPair(low, high))
      return false;
    if (def.opcode == G_FNEG)
      return lanes_[low].isPacked;
    // A conversion from half becomes part of a mixed-precision instruction.
    return type(low) == s32 ? def.opcode != G_FPEXT || lanes_[low].useCount > 1
                            : lanes_[low].isPacked || def.opcode == G_UNMERGE_VALUES;
  }

  bool decide(const Inst& a) {
    if (!isPackable(a) || !lanes_[a.result()].partner || lanes_[a.result()].isPacked)
      return false;
    Value own = a.result();
    Value other = lanes_[own].partner;
    const Inst& low = function.def(lanes_[own].isHigh ? other : own);
    const Inst& high = function.def(lanes_[own].isHigh ? own : other);
    return lanes_[own].isPacked = lanes_[other].isPacked =
               std::ranges::equal(low.uses(), high.uses(), [&](Operand x, Operand y) {
                 return isFreeSource(x.value(), y.value());
               });
  }

  /// A product that would fuse with a sum is packed only if the sum is, and the reverse.
  void keepFusable(const Inst& sum) {
    if ((sum.opcode != G_FADD && sum.opcode != G_FSUB) || !sum.has(InstFlag::AllowContract))
      return;
    for (Operand use : sum.uses()) {
      const Inst& product = function.def(use.value());
      if (product.opcode == G_FMUL && product.has(InstFlag::AllowContract) &&
          lanes_[use.value()].useCount == 1 &&
          lanes_[use.value()].isPacked != lanes_[sum.result()].isPacked)
        unpack(lanes_[use.value()].isPacked ? use.value() : sum.result());
    }
  }

  void unpack(Value value) {
    lanes_[value].isPacked = lanes_[lanes_[value].partner].isPacked = false;
  }

  bool isPlaced(Value value) const {
    InstId id = function.values[value].def;
    return id.index >= progress_.size() || progress_[id] == Progress::Placed ||
           function[id].block != block || function.constantOf(value) || function.isUndefined(value);
  }

  /// Places the pure instructions that an instruction still waits for, if that is all.
  bool liftSources(const Inst& inst, unsigned& allowance) {
    for (Operand use : inst.uses()) {
      if (!use.isValue() || isPlaced(use.value()))
        continue;
      InstId id = function.values[use.value()].def;
      if (allowance == 0 || progress_[id] == Progress::Started || !isPure(function[id]) ||
          !liftSources(function[id], --allowance))
        return false;
      place(id, &allowance);
    }
    return true;
  }

  Value vectorOf(Value low, Value high) {
    Value made = isPair(low, high) ? lanes_[low].vector : Value();
    return made ? made : build(G_BUILD_VECTOR, type(low).withCount(2), {low, high});
  }

  void place(InstId id, unsigned* shared = nullptr) {
    if (progress_[id] == Progress::Placed)
      return;
    const Inst& inst = function[id];
    progress_[id] = Progress::Started;
    if (isPackable(inst) && lanes_[inst.result()].isPacked) {
      Lane lane = lanes_[inst.result()];
      InstId otherId = function.values[lane.partner].def;
      unsigned allowance = kMaxLifted;
      if (std::exchange(progress_[otherId], Progress::Started) == Progress::Waiting) {
        bool isReady = liftSources(function[otherId], shared ? *shared : allowance);
        progress_[otherId] = isReady ? Progress::Placed : Progress::Waiting;
        if (isReady) {
          progress_[id] = Progress::Placed;
          return lane.isHigh ? pack(function[otherId], inst) : pack(inst, function[otherId]);
        }
      }
      unpack(inst.result());
    }
    progress_[id] = Progress::Placed;
    append(id);
  }

  void pack(const Inst& low, const Inst& high) {
    location = low.location;
    SmallVector<Operand, 3> sources;
    for (unsigned i = 0; i < low.uses().size(); ++i)
      sources.push_back(vectorOf(low.source(i), high.source(i)));
    Value both =
        build(low.opcode, type(low.result()).withCount(2), sources, low.flags & high.flags);
    lanes_[low.result()].vector = both;
    emit(G_UNMERGE_VALUES, {low[0], high[0]}, {both});
  }

  IndexedVector<Value, Lane> lanes_;
  std::vector<Use> uses_;
  std::vector<Value> pending_; ///< The low lanes of pairs that have not been followed.
  IndexedVector<InstId, Progress> progress_;
};

} // namespace

void pairOperations(Function& function) {
  Pairer(function).run();
}

} // namespace swell
