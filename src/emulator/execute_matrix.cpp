// D = A * B + C across a wave: WMMA and SWMMAC ("Wave Matrix Multiply Accumulate" in the RDNA3 and
// RDNA4 manuals), and MFMA and SMFMAC ("General input and output layout" in CDNA's). The opcode
// table gives the shape and the types; the families differ in which lane holds an element.
#include "emulator/fault.h"
#include "emulator/lane_loop.h"
#include "emulator/step.h"
#include "emulator/vector_operands.h"

#include <cmath>

namespace swell::emulator {
namespace {

using Family = Matrix::Family;

constexpr unsigned kScaleBlock = 32;
constexpr unsigned kAddend = 2;

/// Items are counted through one lane's registers, in units of the element's width.
struct Slot {
  unsigned lane;
  unsigned item;
};

class MatrixProduct {
public:
  MatrixProduct(Wave& wave, const Step& step)
      : wave_(wave), step_(step), matrix_(step.matrix), side_(matrix_.side), depth_(matrix_.depth),
        outputWidth_(widthOf(matrix_.output)),
        blocks_(matrix_.family == Family::Cdna
                    ? 32 * step.result.dwords / outputWidth_ * wave.laneCount / (side_ * side_)
                    : 1) {}

  void run() {
    // RDNA3 has a copy of A and B in each row of lanes, and a result uses that of its own row.
    const unsigned copies = matrix_.family == Family::Rdna3 ? wave_.laneCount / side_ : blocks_;
    const std::vector<double> a = readFactors(0, copies);
    const std::vector<double> b = readFactors(1, copies);
    // The result may overlap the addend, so nothing is written until all is read.
    std::vector<double> sums(size_t{blocks_} * side_ * side_);
    for (unsigned row = 0; row < blocks_ * side_; ++row) {
      const Slot first = outputSlot(row / side_, row % side_);
      const size_t copy = matrix_.family == Family::Rdna3 ? first.lane / side_ : row / side_;
      double* sum = &sums[size_t{row} * side_];
      for (unsigned column = 0; column < side_; ++column)
        sum[column] = addend({first.lane + column, first.item});
      for (size_t k = copy * depth_; k < (copy + 1) * depth_; ++k)
        accumulate(sum, a[k * side_ + row % side_], &b[k * side_]);
    }
    for (unsigned row = 0; row < blocks_ * side_; ++row) {
      const Slot first = outputSlot(row / side_, row % side_);
      for (unsigned column = 0; column < side_; ++column)
        writeItem(wave_, step_.result, first.lane + column, first.item, outputWidth_,
                  bitsOfSum(sums[row * side_ + column]));
    }
  }

private:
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
    const unsigned groups = wave_.laneCount / side_;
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

  /// For integers the neg modifier means signed. For floats, neg_hi negates the odd items.
  double factor(unsigned source, Slot slot, unsigned width) const {
    const Element element = matrix_.inputs[source];
    const LaneModifiers modifiers = step_.modifiers;
    const double value =
        valueOf(element, readItem(wave_, step_.sources[source], slot.lane, slot.item, width),
                matrix_.family == Family::Cdna || hasLane(modifiers.negate, source));
    const bool negated =
        hasLane(slot.item % 2 == 0 ? modifiers.negate : modifiers.absolute, source);
    return negated && !isInteger(element) ? -value : value;
  }

  double scale(unsigned source, unsigned index, unsigned k) const {
    const Location& location = step_.sources[kScales + source];
    if (!location.exists())
      return 1;
    const int exponent =
        location.isVector()
            ? static_cast<int>(readItem(wave_, location, index + side_ * (k / kScaleBlock),
                                        matrix_.scaleBytes[source], 8))
            : SingleLayout::exponent(wave_.read(location));
    return exponent == SingleLayout::kMaximumExponent
               ? defaultNan<double>()
               : std::ldexp(1.0, exponent - SingleLayout::kBias);
  }

  /// By copy, then by k, then by A's row or B's column. A sparse A stores two of each four
  /// elements, and two bits in the same lane say where each goes.
  std::vector<double> readFactors(unsigned source, unsigned copies) const {
    std::vector<double> values(size_t{copies} * depth_ * side_);
    const unsigned width = widthOf(matrix_.inputs[source]);
    const bool sparse = source == 0 && step_.sources[kSparseIndices].exists();
    const unsigned length = sparse ? depth_ / 2 : depth_;
    for (unsigned copy = 0; copy < copies; ++copy) {
      for (unsigned k = 0; k < length; ++k) {
        const Slot first = inputSlot(source, copy, k, length);
        for (unsigned index = 0; index < side_; ++index) {
          const Slot slot{permuted(source, first.lane + index), first.item};
          size_t position = k;
          if (sparse) {
            const unsigned perLane = 32 * step_.sources[0].dwords / width;
            position = k / 2 * 4 + readItem(wave_, step_.sources[kSparseIndices], slot.lane,
                                            (slot.item + perLane * matrix_.indexSet) % 16, 2);
          }
          values[(size_t{copy} * depth_ + position) * side_ + index] =
              factor(source, slot, width) * scale(source, index, k);
        }
      }
    }
    return values;
  }

  double addend(Slot slot) const {
    const Location& source = step_.sources[kAddend];
    // The table gives RDNA3's constant as a 32-bit one.
    const bool widened = matrix_.family == Family::Rdna3 && !isInteger(matrix_.output);
    const double value =
        source.isVector()
            ? valueOf(matrix_.output, readItem(wave_, source, slot.lane, slot.item, outputWidth_))
            : valueOf(widened ? Element::Single : matrix_.output, wave_.read(source));
    const double magnitude = hasLane(step_.modifiers.absolute, kAddend) ? std::abs(value) : value;
    return hasLane(step_.modifiers.negate, kAddend) ? -magnitude : magnitude;
  }

  /// Adds an element of A times a row of B to a row of sums.
  void accumulate(double* sums, double a, const double* b) const {
    const unsigned count = side_;
    if (matrix_.inputs[0] == Element::Single)
      for (unsigned column = 0; column < count; ++column)
        sums[column] = std::fma(static_cast<float>(a), static_cast<float>(b[column]),
                                static_cast<float>(sums[column]));
    else if (matrix_.inputs[0] == Element::Double)
      for (unsigned column = 0; column < count; ++column)
        sums[column] = std::fma(a, b[column], sums[column]);
    else
      for (unsigned column = 0; column < count; ++column)
        sums[column] += a * b[column];
  }

  uint64_t bitsOfSum(double sum) const {
    if (!isInteger(matrix_.output))
      return bitsFor(matrix_.output, sum);
    return step_.modifiers.clamp ? saturated<int32_t>(sum) : static_cast<int64_t>(sum);
  }

  Wave& wave_;
  const Step& step_;
  const Matrix& matrix_;
  unsigned side_;
  unsigned depth_;
  unsigned outputWidth_;
  unsigned blocks_;
};

/// Which lanes are active makes no difference, except that RDNA skips the instruction with none.
void multiplyMatrices(Wave& wave, const Step& step) {
  if (wave.exec() != 0 || step.matrix.family == Family::Cdna)
    MatrixProduct(wave, step).run();
}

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
  step.execute = multiplyMatrices;
}

} // namespace swell::emulator
