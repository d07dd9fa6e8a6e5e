#include "controlflow/whole_wave_registers.h"

#include <algorithm>

namespace swell {
namespace {

class WholeWaveAssigner {
public:
  WholeWaveAssigner(Function& function, std::span<const Value> values)
      : function_(function), values_(values), places_(function.values.size()) {
    for (Value value : values)
      places_[value].isWhole = true;
  }

  unsigned run() {
    measureLives();
    std::vector<Value> byStart(values_.begin(), values_.end());
    std::erase_if(byStart, [&](Value value) { return places_[value].end == 0; });
    std::ranges::sort(byStart, {},
                      [&](Value value) { return std::pair(places_[value].start, value); });
    for (Value value : byStart)
      if (!coalesce(value))
        place(value);
    for (Block& block : function_.blocks)
      std::erase_if(block.insts, [&](InstId id) { return assign(function_[id]); });
    return freeFrom_.size();
  }

private:
  static constexpr unsigned kMostVgprs = 32;
  /// The calling convention preserves runs of only this many.
  static constexpr unsigned kMostAcrossCalls = 8;
  struct Place {
    bool isWhole = false;
    unsigned first = 0;
    InstId opening;        ///< The first instruction that names it.
    uint32_t position = 0; ///< Of that.
    uint32_t start = 0;
    uint32_t end = 0; ///< The position after the last at which it is live.
  };

  bool isWhole(Operand operand) const {
    return operand.isValue() && places_[operand.value()].isWhole;
  }

  void measureLives() {
    std::vector<uint32_t> blockStarts = {0};
    for (const Block& block : function_.blocks) {
      uint32_t position = blockStarts.back();
      for (InstId id : block.insts) {
        for (Operand operand : function_[id].operands())
          if (isWhole(operand))
            mention(places_[operand.value()], id, position);
        if (function_[id].opcode == Opcode::SI_CALL)
          calls_.push_back(position);
        ++position;
      }
      blockStarts.push_back(position);
    }
    // A life that enters or leaves a loop lasts all through it.
    std::vector<std::pair<uint32_t, uint32_t>> loops;
    for (BlockId header : function_.blocks.ids())
      for (BlockId latch : function_[header].predecessors)
        if (latch >= header)
          loops.emplace_back(blockStarts[header.index], blockStarts[latch.index + 1]);
    for (Value value : values_) {
      Place& place = places_[value];
      auto blockOf = [&](uint32_t position) {
        return std::ranges::upper_bound(blockStarts, position);
      };
      if (place.end == 0 || blockOf(place.start) == blockOf(place.end - 1))
        continue;
      for (auto [start, end] : loops) {
        if (place.start < end && start < place.end && (place.start < start || end < place.end)) {
          place.start = std::min(place.start, start);
          place.end = std::max(place.end, end);
        }
      }
    }
  }

  static void mention(Place& place, InstId id, uint32_t position) {
    if (!place.opening) {
      place.opening = id;
      place.start = place.position = position;
    }
    place.end = position + 1;
  }

  /// A move from a value that it is the last to read needs no register of its own.
  bool coalesce(Value value) {
    Place& to = places_[value];
    const Inst& inst = function_[to.opening];
    if (!isWholeMove(inst) || inst.result() != value || function_.dwords(value) != 1 ||
        to.start != to.position)
      return false;
    const Place& from = places_[inst.source(0)];
    if (from.start >= to.start || from.end != to.start + 1)
      return false;
    to.first = from.first + inst[1].offset;
    take(value);
    return true;
  }

  bool isWholeMove(const Inst& inst) const {
    return inst.opcode == Opcode::V_MOV_B32_e32 && isWhole(inst[0]) && isWhole(inst[1]);
  }

  /// A result never shares a register with a source, so early clobbers need no care.
  void place(Value value) {
    unsigned dwords = function_.dwords(value);
    auto isFree = [&](unsigned first) {
      for (unsigned r = first; r < first + dwords && r < freeFrom_.size(); ++r)
        if (freeFrom_[r] > places_[value].start)
          return false;
      return true;
    };
    unsigned first = 0;
    while (!isFree(first))
      first += std::min(dwords, 2u);
    places_[value].first = first;
    take(value);
  }

  void take(Value value) {
    const Place& place = places_[value];
    unsigned dwords = function_.dwords(value);
    freeFrom_.resize(std::max<size_t>(freeFrom_.size(), place.first + dwords));
    std::fill_n(freeFrom_.begin() + place.first, dwords, place.end);
    auto call = std::ranges::lower_bound(calls_, place.start);
    crossesCall_ |= call != calls_.end() && *call < place.end;
    if (unsigned most = crossesCall_ ? kMostAcrossCalls : kMostVgprs; freeFrom_.size() > most)
      fail(function_[place.opening].location, "swell has only {} VGPRs for whole-wave values{}",
           most, crossesCall_ ? ", where one is live across a call" : "");
  }

  /// Returns whether the instruction goes.
  bool assign(const Inst& inst) const {
    bool isMove = isWholeMove(inst);
    for (Operand& operand : inst.operands())
      if (isWhole(operand))
        operand = physical(reg::vgpr(places_[operand.value()].first + operand.offset),
                           function_.dwords(operand))
                      .with(operand.flags);
    return isMove && inst[0] == inst[1];
  }

  Function& function_;
  std::span<const Value> values_;
  IndexedVector<Value, Place> places_;
  std::vector<uint32_t> calls_;
  bool crossesCall_ = false;
  std::vector<uint32_t> freeFrom_; ///< By register.
};

} // namespace

unsigned assignWholeWaveVgprs(Function& function, std::span<const Value> values) {
  return WholeWaveAssigner(function, values).run();
}

} // namespace swell
