// Joins raw buffer loads, and stores, of neighbouring dwords. The hardware checks each dword of a
// wide access against the buffer's range by itself, so only an offset that wraps could tell.
#include "analysis/known_bits.h"
#include "lower/passes.h"
#include "mir/buffer_access.h"
#include "mir/generic_builder.h"
#include "mir/substitution.h"
#include "target/intrinsics.h"

#include <algorithm>

namespace swell {
namespace {

using enum Opcode;

class BufferMerger : GenericBuilder {
public:
  explicit BufferMerger(Function& function) : GenericBuilder(function), known_(function) {}

  void run() {
    for (BlockId current : function.blocks.ids()) {
      runs_.clear();
      firstOpen_ = 0;
      for (uint32_t position = 0; InstId id : function[current].insts)
        visit(function[id], position++);
      if (std::ranges::any_of(runs_, [](const Run& run) { return run.members.size() > 1; }))
        rewriteBlock(current);
    }
    loaded_.apply(function);
  }

private:
  static constexpr unsigned kMaxBytes = 16;
  /// In instructions. A load that moves up holds its registers for that much longer.
  static constexpr uint32_t kMaxSpan = 128;
  static constexpr size_t kMaxOpenRuns = 16;

  struct Member {
    const Inst* inst;
    uint32_t position;
  };
  /// Accesses that follow each other both in the block and in the buffer.
  struct Run {
    BufferAccess access;
    Value base;
    uint64_t end;
    unsigned bytes;
    SmallVector<Member, 4> members;
  };

  static Value dataOf(const Inst& inst) {
    return inst.defCount > 0 ? inst.result() : inst.source(1);
  }

  std::optional<BufferAccess> plainAccess(const Inst& inst) const {
    if (inst.opcode != G_INTRINSIC || !has(inst.intrinsic(), IntrinsicFlag::Buffer) ||
        inst.defCount > 1 || inst.memory)
      return std::nullopt;
    std::optional<BufferAccess> access = bufferAccess(function, inst);
    uint32_t swizzleBit = function.target.atLeast(Generation::Gfx12) ? 0x40 : 0x8;
    bool isPlain = access && !access->index &&
                   (access->operation == Intrinsic::RawBufferLoad ||
                    access->operation == Intrinsic::RawBufferStore) &&
                   (access->policy & (swizzleBit | cache::kVolatileInIntrinsic)) == 0 &&
                   type(dataOf(inst)).elementBits() == 32 &&
                   type(dataOf(inst)).element().isScalar();
    return isPlain ? access : std::nullopt;
  }

  /// An offset as a base, which may be absent, and a constant whose addition does not wrap.
  std::pair<Value, uint64_t> splitOffset(Value offset) {
    if (std::optional<uint64_t> fixed = function.constantOf(offset))
      return {{}, *fixed};
    const Inst& def = function.def(offset);
    std::optional<uint64_t> addend = def.opcode == G_ADD || def.opcode == G_OR
                                         ? function.constantOf(def.source(1))
                                         : std::nullopt;
    if (!addend)
      return {offset, 0};
    uint64_t largest = known_[def.source(0)].maximum();
    bool isExact = def.opcode == G_OR
                       ? def.has(InstFlag::Disjoint)
                       : def.has(InstFlag::NoUnsignedWrap) || largest + *addend <= UINT32_MAX;
    return isExact ? std::pair(def.source(0), *addend) : std::pair(offset, uint64_t{0});
  }

  void visit(const Inst& inst, uint32_t position) {
    std::optional<BufferAccess> access = plainAccess(inst);
    bool stores = inst.defCount == 0;
    if (firstOpen_ < runs_.size()) {
      // A load passes other loads. A store passes no access at all.
      bool areStores = runs_.back().members[0].inst->defCount == 0;
      bool reads = inst.memory || (inst.opcode == G_INTRINSIC && !isPure(inst));
      if (access ? stores != areStores : mayChangeMemory(function, inst) || (areStores && reads))
        firstOpen_ = runs_.size();
    }
    if (!access)
      return;
    auto [base, offset] = splitOffset(access->offset);
    unsigned bytes = type(dataOf(inst)).bytes();
    size_t reach = std::min(runs_.size() - firstOpen_, stores ? 1 : kMaxOpenRuns);
    for (Run& run : std::span(runs_).last(reach)) {
      const Inst& first = *run.members[0].inst;
      if (run.base == base && run.end == offset && run.bytes + bytes <= kMaxBytes &&
          first.intrinsic() == inst.intrinsic() && run.access.policy == access->policy &&
          first[access->descriptor] == inst[access->descriptor] &&
          first[access->scalarOffset] == inst[access->scalarOffset] &&
          position - run.members[0].position <= kMaxSpan) {
        run.end += bytes;
        run.bytes += bytes;
        run.members.push_back({&inst, position});
        return;
      }
    }
    runs_.push_back({*access, base, offset + bytes, bytes, {{&inst, position}}});
  }

  void rewriteBlock(BlockId current) {
    std::vector<InstId> old = rewrite(current);
    std::vector<const Run*> merged(old.size());
    for (const Run& run : runs_)
      for (const Member& member : run.members)
        merged[member.position] = run.members.size() > 1 ? &run : nullptr;
    for (uint32_t position = 0; position < old.size(); ++position) {
      const Run* run = merged[position];
      location = function[old[position]].location;
      if (!run)
        append(old[position]);
      else if (function[old[position]].defCount > 0 && position == run->members[0].position)
        emitLoad(*run);
      else if (function[old[position]].defCount == 0 && position == run->members.back().position)
        emitStore(*run);
    }
  }

  void emitLoad(const Run& run) {
    const Inst& first = *run.members[0].inst;
    ValueList words =
        elements(build(G_INTRINSIC, Type::vector(run.bytes / 4, s32), first.uses(), first.flags));
    for (unsigned at = 0; const Member& member : run.members) {
      Type part = type(member.inst->result());
      loaded_.replace(member.inst->result(), join(part, {&words[at], part.dwords()}));
      at += part.dwords();
    }
  }

  void emitStore(const Run& run) {
    ValueList words;
    for (const Member& member : run.members)
      words.append(elements(dataOf(*member.inst)));
    const Inst& first = *run.members[0].inst;
    SmallVector<Operand, 8> uses(first.uses());
    uses[1] = join(Type::vector(words.size(), s32), words);
    emit(G_INTRINSIC, {}, uses, first.flags);
  }

  KnownBits known_;
  Substitution loaded_;
  std::vector<Run> runs_;
  size_t firstOpen_ = 0;
};

} // namespace

void mergeBufferAccesses(Function& function) {
  if (function.target.atLeast(Generation::Gfx8))
    BufferMerger(function).run();
}

} // namespace swell
