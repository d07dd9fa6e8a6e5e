// WMMA and SWMMAC ("Wave Matrix Multiply Accumulate" in the RDNA3 and RDNA4 manuals), and MFMA and
// SMFMAC ("General input and output layout" in CDNA's). The opcode table gives the shape and the
// types; the families differ in which lane holds an element.
#include "emulator/matrix_layout.h"

#include "emulator/fault.h"
#include "support/error.h"

namespace swell::emulator {
namespace {

using Family = Matrix::Family;
using Slot = MatrixSlot;

class Layouter {
public:
  Layouter(const Step& step, unsigned laneCount)
      : step_(step), matrix_(step.matrix), laneCount_(laneCount), side_(matrix_.side),
        outputWidth_(widthOf(matrix_.output)),
        blocks_(matrix_.family == Family::Cdna
                    ? 32 * step.result.dwords / outputWidth_ * laneCount / (side_ * side_)
                    : 1) {}

  MatrixLayout run() const {
    const bool isRdna3 = matrix_.family == Family::Rdna3;
    MatrixLayout layout{.copies = isRdna3 ? laneCount_ / side_ : blocks_};
    SWELL_CHECK(std::max(layout.copies * matrix_.depth, blocks_ * side_) * side_ <=
                MatrixLayout::kMostElements);
    for (unsigned source = 0; source < 2; ++source)
      layOutInput(source, layout);
    for (unsigned row = 0; row < blocks_ * side_; ++row) {
      const Slot slot = outputSlot(row / side_, row % side_);
      layout.rows.push_back({slot, isRdna3 ? slot.lane / side_ : row / side_});
    }
    return layout;
  }

private:
  void layOutInput(unsigned source, MatrixLayout& layout) const {
    const bool sparse = source == 0 && step_.sources[kSparseIndices].exists();
    const unsigned length = sparse ? matrix_.depth / 2 : matrix_.depth;
    for (unsigned copy = 0; copy < layout.copies; ++copy)
      for (unsigned k = 0; k < length; ++k)
        layout.inputs[source].push_back(inputSlot(source, copy, k, length));
    if ((source == 0 ? matrix_.broadcastLog2 : matrix_.lanePattern) != 0)
      for (unsigned lane = 0; lane < laneCount_; ++lane)
        layout.permutations[source].push_back(permuted(source, lane));
    const Element element = matrix_.inputs[source];
    if (widthOf(element) <= 8 && !isInteger(element))
      for (unsigned bits = 0; bits < 1U << widthOf(element); ++bits)
        layout.values[source].push_back(static_cast<float>(valueOf(element, bits)));
  }

  /// RDNA4 gives the middle two quarters of a wave of 64 each other's share.
  static unsigned interleaved(unsigned quarter) { return quarter / 2 + 2 * (quarter % 2); }

  /// Of element `k` of A's first row or B's first column, which has `length` as it is stored. The
  /// others are in the lanes that follow.
  Slot inputSlot(unsigned source, unsigned block, unsigned k, unsigned length) const {
    const unsigned width = widthOf(matrix_.inputs[source]);
    const unsigned dwords = step_.sources[source].dwords;
    if (matrix_.family == Family::Rdna3)
      return {block * side_, k};
    const unsigned perLane = 32 * dwords / width;
    if (matrix_.family == Family::Rdna4) {
      const unsigned group = k / perLane;
      return {side_ * (length / perLane == 4 ? interleaved(group) : group), k % perLane};
    }
    // Eight registers are laid out as two operands of four.
    const unsigned parts = dwords == 8 ? 2 : 1;
    const unsigned run = perLane / parts;
    const unsigned group = k % (length / parts) / run;
    return {side_ * (block + blocks_ * group), k % run + run * (k / (length / parts))};
  }

  unsigned permuted(unsigned source, unsigned lane) const {
    constexpr unsigned kRow = 16;
    if (source == 0) {
      const unsigned size = kMaximumLanes >> matrix_.broadcastLog2;
      return (lane & (size - 1)) + size * matrix_.broadcastBlock;
    }
    switch (const unsigned pattern = matrix_.lanePattern) {
    case 0:
      return lane;
    case 1:
    case 2:
      return lane % (2 * kRow) + 2 * kRow * (pattern - 1);
    case 3:
      return (lane + kRow) % kMaximumLanes;
    default:
      return lane % kRow + kRow * (pattern - 4);
    }
  }

  /// Of a row's first column. The others are in the lanes that follow.
  Slot outputSlot(unsigned block, unsigned row) const {
    const unsigned groups = laneCount_ / side_;
    if (matrix_.family == Family::Rdna3) {
      const unsigned dword = row / groups;
      return {row % groups * side_,
              outputWidth_ == 16 ? 2 * dword + step_.sources[kAddend].high : dword};
    }
    if (matrix_.family == Family::Rdna4) {
      const unsigned perLane = side_ / groups;
      const unsigned group = groups == 4 ? interleaved(row / perLane) : row / perLane;
      return {group * side_, row % perLane};
    }
    if (matrix_.output == Element::Double)
      return {side_ * (block + blocks_ * (row % 4)), row / 4};
    // Four rows of a column stay together, and such runs go round the groups of lanes.
    const unsigned run = (block * side_ + row) / 4;
    return {side_ * (run % groups), row % 4 + 4 * (run / groups)};
  }

  const Step& step_;
  const Matrix& matrix_;
  unsigned laneCount_;
  unsigned side_;
  unsigned outputWidth_;
  unsigned blocks_;
};

/// Where the table has no types for A and B, the instruction's fields give them.
Matrix matrixOf(const OpcodeFacts& facts, const Subtarget& target) {
  Matrix matrix{.side = facts.side, .depth = facts.depth};
  matrix.output = findElement(facts.types[0], target).value_or(matrix.output);
  if (const auto first = findElement(facts.types[1], target))
    matrix.inputs = {*first, findElement(facts.types[2], target).value_or(*first)};
  return matrix;
}

/// CBSZ, ABID and BLGP mean four different things.
void readControls(const DecodedInst& inst, Step& step) {
  constexpr unsigned kLargestControl = 4;
  Matrix& matrix = step.matrix;
  const unsigned size = inst.field(OperandRole::Cbsz);
  const unsigned block = inst.field(OperandRole::Abid);
  const unsigned pattern = inst.field(OperandRole::Blgp);
  if (step.sources[kSparseIndices].exists()) {
    matrix.indexSet = size % 4 == 0 ? block : 0;
  } else if (matrix.output == Element::Double) {
    step.modifiers.negate = pattern;
  } else if (!inst[OperandRole::Abid].isNone()) {
    if (size > kLargestControl || block >> size != 0)
      throw Fault("cbsz and abid select no block");
    matrix.broadcastLog2 = size;
    matrix.broadcastBlock = block;
    matrix.lanePattern = pattern;
  } else {
    for (unsigned source = 0; source < 2; ++source) {
      const unsigned format = source == 0 ? size : pattern;
      matrix.inputs[source] = static_cast<Element>(static_cast<unsigned>(Element::Fp8) + format);
      if (format > kLargestControl || widthOf(matrix.inputs[source]) != step.sources[source].dwords)
        throw Fault("cbsz or blgp is not the format of its operand");
    }
  }
}

} // namespace

void prepareMatrix(const DecodedInst& inst, const Subtarget& target, Step& step) {
  Matrix& matrix = step.matrix = matrixOf(factsOf(inst.opcode), target);
  matrix.family = has(inst.opcode, OpcodeFlag::Mfma)  ? Family::Cdna
                  : target.atLeast(Generation::Gfx12) ? Family::Rdna4
                                                      : Family::Rdna3;
  matrix.indexSet = inst.field(OperandRole::IndexKey);
  if (has(inst.opcode, Trait::Sparse)) {
    step.sources[kSparseIndices] = step.sources[kAddend];
    step.sources[kAddend] = step.result;
  }
  step.sources[kScales] = locate(inst, OperandRole::Scale0);
  step.sources[kScales + 1] = locate(inst, OperandRole::Scale1);
  matrix.scaleBytes = {static_cast<uint8_t>(inst.field(OperandRole::ScaleSelect0) / 4 % 4),
                       static_cast<uint8_t>(inst.field(OperandRole::ScaleSelect1) / 4 % 4)};
  if (!step.sources[0].isVector() || !step.sources[1].isVector())
    throw Fault("an operand that must be a VGPR is not one");
  if (matrix.family == Family::Cdna)
    readControls(inst, step);
  matrix.layout = std::make_shared<MatrixLayout>(Layouter(step, target.waveSize()).run());
  step.execute = matrixHandler(matrix);
}

} // namespace swell::emulator
