// GFX12's SGPR hazard. Once a VALU instruction has read a pair of SGPRs, the hardware may no longer
// interlock a write of them with a later read, so s_wait_alu must come between.
#include "finalize/passes.h"

#include "analysis/register_access.h"
#include "asm/wait_fields.h"
#include "finalize/dataflow.h"
#include "mir/builder.h"

namespace swell {
namespace {

/// A bit for each SGPR, VCC's included.
using Sgprs = __uint128_t;

constexpr Sgprs sgprsOf(Register first, unsigned dwords) {
  return first < reg::kNull ? Sgprs{lowBits(dwords)} << first : 0;
}
constexpr Sgprs kVcc = sgprsOf(reg::kVccLo, 2);

/// With the other half of each one's pair.
Sgprs wholePairs(Sgprs sgprs) {
  constexpr Sgprs kEven = ~Sgprs{0} / 3;
  return sgprs | (sgprs & kEven) << 1 | (sgprs >> 1 & kEven);
}

struct State {
  Sgprs tracked = 0;
  Sgprs fromSalu = 0; ///< Written since the last wait.
  Sgprs fromValu = 0;

  bool merge(const State& other) {
    State before = *this;
    tracked |= other.tracked;
    fromSalu |= other.fromSalu;
    fromValu |= other.fromValu;
    return !(before == *this);
  }
  bool operator==(const State&) const = default;

  void wait(unsigned fields) {
    if (depctr::kSaluSgprWrites.get(fields) == 0)
      fromSalu = 0;
    if (depctr::kValuSgprWrites.get(fields) == 0)
      fromValu &= kVcc;
    if (depctr::kValuVccWrites.get(fields) == 0)
      fromValu &= ~kVcc;
  }

  /// Moves past an instruction, and gives the operand of the wait that it needs before it.
  unsigned pass(const Inst& inst) {
    Format format = info(inst.opcode).format;
    if (inst.opcode == Opcode::S_WAITCNT_DEPCTR)
      wait(inst[0].payload);
    if (format == Format::Smem || format > Format::Scratch)
      fromSalu = fromValu = 0;
    if (format == Format::Smem || format >= Format::Ds)
      return depctr::kNoWait;

    bool isValu = inst.is(OpcodeFlag::Valu);
    bool leaves = inst.is(OpcodeFlag::Call) ||
                  (inst.is(OpcodeFlag::Return) && inst.opcode != Opcode::S_ENDPGM) ||
                  inst.opcode == Opcode::S_SETPC_B64;
    Sgprs read = leaves ? ~Sgprs{0} : 0;
    forEachRead(inst, [&](Register first, unsigned dwords) { read |= sgprsOf(first, dwords); });
    // The scalar unit waits by itself for what the vector unit writes.
    Sgprs unready = isValu || leaves ? fromValu & read : 0;
    if (!isValu && !leaves && (read & tracked) != 0)
      fromValu &=
          ((read & tracked & kVcc) != 0 ? 0 : kVcc) | ((read & tracked & ~kVcc) != 0 ? 0 : ~kVcc);
    unsigned fields = depctr::kNoWait;
    if ((fromSalu & read) != 0)
      fields = depctr::kSaluSgprWrites.with(fields, 0);
    if ((unready & ~kVcc) != 0)
      fields = depctr::kValuSgprWrites.with(fields, 0);
    if ((unready & kVcc) != 0)
      fields = depctr::kValuVccWrites.with(fields, 0);
    wait(fields);

    if (isValu || inst.is(OpcodeFlag::Call))
      tracked |= wholePairs(read);
    forEachWrite(inst, [&](Register first, unsigned dwords) {
      Sgprs written = wholePairs(sgprsOf(first, dwords) & kVcc) | sgprsOf(first, dwords);
      (isValu ? fromValu : fromSalu) |= written & tracked;
    });
    return fields;
  }
};

} // namespace

void waitForSgprWrites(Function& function) {
  IndexedVector<BlockId, State> onEntry(function.blocks.size());
  State state;
  solveForward<State>(function, [&](BlockId block, const State& given) -> const State& {
    state = given;
    // A caller may have read anything.
    if (!function.info.isEntry())
      state.tracked = ~Sgprs{0};
    onEntry[block] = state;
    for (InstId id : function[block].insts)
      state.pass(function[id]);
    return state;
  });
  Builder builder(function);
  for (BlockId block : function.blocks.ids()) {
    state = onEntry[block];
    std::vector<InstId> insts = builder.rewrite(block);
    for (size_t i = 0; i < insts.size(); ++i) {
      // The halves of a pair share one wait, and both read before either writes.
      size_t end = i + (function[insts[i]].has(InstFlag::DualWithNext) ? 2 : 1);
      unsigned fields = depctr::kNoWait;
      for (size_t k = i; k < end; ++k)
        fields &= state.pass(function[insts[k]]);
      const std::vector<InstId>& done = function[block].insts;
      if (fields != depctr::kNoWait) {
        builder.location = function[insts[i]].location;
        builder.emit(Opcode::S_WAITCNT_DEPCTR, {}, {imm(fields)},
                     done.empty() ? InstFlags()
                                  : function[done.back()].flags & InstFlag::BundledWithNext);
      }
      for (; i + 1 < end; ++i)
        builder.append(insts[i]);
      builder.append(insts[i]);
    }
  }
}

} // namespace swell
