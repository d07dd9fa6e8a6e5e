// Inserts s_delay_alu, which names the earlier ALU instruction that the next one depends on. The
// wave then steps aside instead of stalling the pipeline. It is only a hint, so the state simply
// runs on through the blocks in layout order.
#include "finalize/passes.h"

#include "analysis/register_access.h"
#include "asm/wait_fields.h"
#include "elf/emit.h"
#include "mir/builder.h"

#include <algorithm>

namespace swell {
namespace {

enum Pipe : uint8_t { Transcendental, Valu, Salu, PipeCount };

// By Pipe: how far back the instruction can point, and its code for a distance of zero.
constexpr unsigned kReach[] = {3, 4, 3};
constexpr unsigned kCodes[] = {delay::kTranscendental, delay::kValu, delay::kSaluCycles};
constexpr unsigned kMaxSkip = std::size(delay::kSkipNames) - 1;

class DelayInserter {
public:
  explicit DelayInserter(Function& function) : function_(function), builder_(function) {}

  void run() {
    for (BlockId block : function_.blocks.ids()) {
      open_ = nullptr;
      std::vector<InstId> insts = builder_.rewrite(block);
      for (size_t i = 0; i < insts.size(); ++i) {
        const Inst& inst = function_[insts[i]];
        bool isInBundle = i != 0 && function_[insts[i - 1]].has(InstFlag::BundledWithNext);
        const Inst* partner = inst.has(InstFlag::DualWithNext) ? &function_[insts[i + 1]] : nullptr;
        visit(inst, partner, isInBundle);
        builder_.append(insts[i]);
        if (partner)
          builder_.append(insts[++i]);
      }
    }
  }

private:
  struct Result {
    uint32_t readyCycle = 0;
    uint32_t ticket = 0; ///< Its writer's number among the instructions of that pipe.
    Pipe pipe = Salu;
  };

  void visit(const Inst& inst, const Inst* partner, bool isInBundle) {
    const OpcodeInfo& row = info(inst.opcode);
    if (emitsNothing(inst.opcode))
      return;
    bool isAlu =
        row.flags.hasAny({OpcodeFlag::Valu, OpcodeFlag::Salu}) && row.format != Format::Sopp;
    if (isAlu && !isInBundle && !inst.has(InstFlag::SideEffects))
      delayFor(inst, partner);
    ++sinceOpen_;
    if (isAlu) {
      Pipe pipe = row.flags.has(OpcodeFlag::Salu)             ? Salu
                  : row.flags.has(OpcodeFlag::Transcendental) ? Transcendental
                                                              : Valu;
      Result result{cycle_ + row.latency, ++issued_[pipe], pipe};
      auto record = [&](Register first, unsigned dwords) {
        std::fill_n(&results_[first], dwords, result);
      };
      forEachWrite(inst, record);
      if (partner)
        forEachWrite(*partner, record);
    } else if (row.format >= Format::Ds || inst.opcode == Opcode::S_WAITCNT_DEPCTR ||
               row.flags.has(OpcodeFlag::Call)) {
      done_ = issued_; // These wait for the vector ALU themselves.
    } else if (row.format == Format::Pseudo || inst.opcode == Opcode::S_DELAY_ALU) {
      open_ = nullptr;
    }
    ++cycle_;
  }

  void delayFor(const Inst& inst, const Inst* partner) {
    std::array<const Result*, PipeCount> latest{};
    bool isNeeded = false;
    auto note = [&](Register first, unsigned dwords) {
      for (unsigned r = first; r < first + dwords; ++r) {
        const Result& result = results_[r];
        if (result.readyCycle <= cycle_ || result.ticket <= done_[result.pipe])
          continue;
        if (!latest[result.pipe] || latest[result.pipe]->ticket < result.ticket)
          latest[result.pipe] = &result;
        isNeeded = true;
      }
    };
    forEachRead(inst, note);
    if (partner)
      forEachRead(*partner, note);
    if (!isNeeded)
      return;
    SmallVector<unsigned, PipeCount> codes;
    for (Pipe pipe : {Transcendental, Valu, Salu}) {
      const Result* result = latest[pipe];
      if (!result)
        continue;
      unsigned distance =
          pipe == Salu ? result->readyCycle - cycle_ : issued_[pipe] - result->ticket + 1;
      if (distance <= kReach[pipe])
        codes.push_back(kCodes[pipe] + distance);
      done_[pipe] = result->ticket;
    }
    if (!codes.empty())
      emit(codes, inst.location);
  }

  /// One instruction holds two delays: both for the next instruction, or the second for a later
  /// one.
  void emit(std::span<const unsigned> codes, SourceLocation location) {
    if (codes.size() == 1 && open_ && sinceOpen_ <= kMaxSkip) {
      open_->payload = delay::kSecond.with(delay::kSkip.with(open_->payload, sinceOpen_), codes[0]);
      open_ = nullptr;
      return;
    }
    unsigned second = codes.size() > 1 ? codes[1] : 0;
    builder_.location = location;
    Inst& hint =
        builder_.emit(Opcode::S_DELAY_ALU, {}, {imm(delay::kSecond.with(codes[0], second))});
    open_ = second == 0 ? &hint[0] : nullptr;
    sinceOpen_ = 0;
  }

  Function& function_;
  Builder builder_;
  std::array<Result, reg::kCount> results_;
  std::array<uint32_t, PipeCount> issued_{};
  std::array<uint32_t, PipeCount> done_{};
  uint32_t cycle_ = 0;
  Operand* open_ = nullptr; ///< A delay whose second half is free.
  unsigned sinceOpen_ = 0;
};

} // namespace

void insertAluDelays(Function& function) {
  if (isAvailable(Opcode::S_DELAY_ALU, function.target))
    DelayInserter(function).run();
}

} // namespace swell
