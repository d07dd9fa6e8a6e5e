#include "select/lane_shuffles.h"

#include "analysis/constant_folding.h"
#include "target/intrinsics.h"

#include <algorithm>

namespace swell::selection {
namespace {

using enum Opcode;

/// Folds an expression of constants and mbcnt for all lanes at once.
class LaneEvaluator {
public:
  using Lanes = std::array<uint32_t, 64>;
  explicit LaneEvaluator(const GenericView& isel) : isel_(isel) {}

  bool evaluate(Value value, Lanes& lanes) {
    Type type = isel_.type(value);
    if ((type != s32 && type != s1) || --stepsLeft_ < 0)
      return false;
    if (std::optional<uint64_t> constant = isel_.constantOf(value)) {
      lanes.fill(*constant);
      return true;
    }
    const Inst& def = isel_.function.def(value);
    if (!isFolded(def))
      return false;
    std::array<Lanes, 3> sources{};
    Lanes* next = sources.data();
    for (Operand use : def.uses())
      if (use.isValue() && !evaluate(use.value(), *next++))
        return false;
    for (unsigned lane = 0; lane < isel_.target.waveSize(); ++lane) {
      std::optional<uint64_t> folded =
          fold(def, lane, sources[0][lane], sources[1][lane], sources[2][lane]);
      if (!folded)
        return false;
      lanes[lane] = *folded & lowBits(type.bits());
    }
    return true;
  }

private:
  static bool isFolded(const Inst& inst) {
    constexpr Opcode kFolded[] = {G_AND, G_OR,   G_XOR,  G_ADD,   G_SUB,
                                  G_SHL, G_LSHR, G_ICMP, G_SELECT};
    return std::ranges::count(kFolded, inst.opcode) != 0 || inst.isIntrinsic(Intrinsic::MbcntLo) ||
           inst.isIntrinsic(Intrinsic::MbcntHi);
  }

  std::optional<uint64_t> fold(const Inst& inst, unsigned lane, uint32_t a, uint32_t b,
                               uint32_t c) const {
    unsigned bits = isel_.type(inst.uses().back().value()).bits();
    switch (inst.opcode) {
    case G_SELECT:
      return a != 0 ? b : c;
    case G_ICMP:
      return evaluateCompare(inst[1].predicate(), a, b, bits);
    case G_INTRINSIC:
      return b +
             std::popcount(a & lowBits(lane) >> (inst.isIntrinsic(Intrinsic::MbcntHi) ? 32 : 0));
    default:
      return evaluateBinary(inst.opcode, a, b, bits);
    }
  }

  const GenericView& isel_;
  int stepsLeft_ = 40;
};

/// As an immediate, or nothing if the address is no butterfly's.
Operand distanceOf(const GenericView& isel, Value address) {
  LaneEvaluator::Lanes bytes{};
  if (!LaneEvaluator(isel).evaluate(address, bytes))
    return {};
  uint32_t distance = bytes[0] / 4;
  for (unsigned lane = 0; lane < isel.target.waveSize(); ++lane)
    if (distance >= 32 || bytes[lane] != 4 * (lane ^ distance))
      return {};
  return imm(distance);
}

/// The DPP control that reads the lane at that xor, or 0.
uint32_t butterflyControl(uint32_t distance, const Subtarget& target) {
  constexpr uint32_t kQuadIdentity = 0b11'10'01'00;
  constexpr uint32_t kEachOfQuad = 0b01'01'01'01;
  constexpr uint32_t kRowRotateRight = 0x120;
  constexpr uint32_t kRowMirror = 0x140;
  constexpr uint32_t kRowHalfMirror = 0x141;
  constexpr uint32_t kRowXor = 0x160;
  if (distance < 4)
    return kQuadIdentity ^ distance * kEachOfQuad;
  if (target.atLeast(Generation::Gfx10))
    return distance < 16 ? kRowXor + distance : 0;
  return distance == 7    ? kRowHalfMirror
         : distance == 8  ? kRowRotateRight + 8
         : distance == 15 ? kRowMirror
                          : 0;
}

} // namespace

/// Like ds_bpermute, each form gives zero where the lane that it reads is inactive.
Value matchButterfly(Emitter& isel, Value address, Operand data) {
  constexpr uint64_t kDetail = ~uint64_t{7};
  if (!isel.function.optimizing() || !isel.target.has(Feature::Dpp))
    return {};
  Operand found = isel.reuse(address, kDetail, [&] { return distanceOf(isel, address); });
  if (found.isNone())
    return {};
  uint32_t distance = found.payload;
  constexpr uint32_t kAllRows = 0xf;
  if (uint32_t control = butterflyControl(distance, isel.target))
    return isel.emit(V_MOV_B32_dpp,
                     {Operand(), data, imm(control), imm(kAllRows), imm(kAllRows), imm(1)});
  if (isel.can(V_PERMLANEX16_B32_e64)) {
    // A nibble for each lane of a row. The second source's op_sel is `bound_ctrl`.
    uint32_t flips = distance % 16 * 0x11111111;
    return isel.emit(V_PERMLANEX16_B32_e64,
                     {isel.inBank(data, Bank::Vgpr),
                      isel.inBank(imm(0x76543210 ^ flips), Bank::Sgpr).with(OperandFlag::OpSel),
                      imm(0xfedcba98 ^ flips), Operand()});
  }
  constexpr unsigned kSwizzleXorShift = 10;
  constexpr uint32_t kSwizzleKeepsAll = 0x1f;
  return isel.emit(DS_SWIZZLE_B32,
                   {data, imm(distance << kSwizzleXorShift | kSwizzleKeepsAll), imm(0)});
}

} // namespace swell::selection
