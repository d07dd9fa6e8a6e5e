// D = A * B + C across a wave. Each sum starts from C and takes its products in the order of k.
#include "emulator/lane_types.h"
#include "emulator/matrix_layout.h"
#include "emulator/vector_operands.h"

#include <cmath>

namespace swell::emulator {
namespace {

using Family = Matrix::Family;

constexpr unsigned kScaleBlock = 32;
/// So many rows are summed at once, to keep the host's multipliers busy.
constexpr unsigned kRowsAtOnce = 4;

/// T is float for a product of floats, which is a chain of FMAs. Otherwise it is double.
template <class T, unsigned Side, HostLevel Level>
class MatrixProduct {
public:
  MatrixProduct(Wave& wave, const Step& step)
      : wave_(wave), step_(step), matrix_(step.matrix), layout_(*matrix_.layout),
        outputWidth_(widthOf(matrix_.output)) {}

  void run() {
    readFactors(0, a_);
    readFactors(1, b_);
    // The result may overlap the addend, so nothing is written until all is read.
    const size_t rows = layout_.rows.size();
    for (size_t row = 0; row < rows; ++row)
      readAddend(layout_.rows[row].slot, sums_[row]);
    for (size_t row = 0; row < rows; row += kRowsAtOnce)
      accumulate(row);
    for (size_t row = 0; row < rows; ++row)
      write(layout_.rows[row].slot, sums_[row]);
  }

private:
  using Words = std::array<uint32_t, Side>;
  using Row = std::array<T, Side>;
  using Rows = std::array<Row, MatrixLayout::kMostElements / Side>;

  /// One register of the lanes from `first`.
  Words readWords(unsigned number, unsigned first, std::span<const uint8_t> permutation) const {
    Words words;
    const uint32_t* lanes = wave_.vgpr(number);
    if (permutation.empty())
      std::memcpy(words.data(), lanes + first, sizeof words);
    else
      for (unsigned index = 0; index < Side; ++index)
        words[index] = lanes[permutation[first + index]];
    return words;
  }

  /// `values` is the table of a narrow float format.
  void read(const Location& location, MatrixSlot slot, Element element, unsigned width,
            bool isSigned, Row& row, std::span<const uint8_t> permutation = {},
            const float* values = nullptr) const {
    const unsigned number = location.index + slot.item * width / 32;
    const unsigned shift = slot.item * width % 32;
    Words words = readWords(number, slot.lane, permutation);
    for (uint32_t& word : words)
      word >>= shift;
    if (shift + width > 32) {
      const Words next = readWords(number + 1, slot.lane, permutation);
      if (element == Element::Double)
        return fill(
            row, [&](unsigned i) { return std::bit_cast<double>(joinDwords(words[i], next[i])); });
      for (unsigned index = 0; index < Side; ++index)
        words[index] |= next[index] << (32 - shift);
    }
    const auto mask = static_cast<uint32_t>(lowBits(width));
    const uint32_t sign = isSigned ? 1U << (width - 1) : 0;
    const uint32_t kept = element == Element::TruncatedSingle ? kTruncatedSingleBits : UINT32_MAX;
    if (element == Element::Half)
      fill(row, [&](unsigned i) { return widenHalf<float>(words[i]); });
    else if (isInteger(element))
      fill(row,
           [&](unsigned i) { return static_cast<int32_t>(((words[i] & mask) ^ sign) - sign); });
    else if (values != nullptr)
      fill(row, [&](unsigned i) { return values[words[i] & mask]; });
    else
      fill(row, [&](unsigned i) { return std::bit_cast<float>(words[i] << (32 - width) & kept); });
  }

  template <class Compute>
  static void fill(Row& row, Compute compute) {
#pragma GCC unroll 1
    for (unsigned index = 0; index < Side; ++index)
      row[index] = static_cast<T>(compute(index));
  }

  [[gnu::noinline]] void scale(unsigned source, unsigned k, Row& row) const {
    const Location& location = step_.sources[kScales + source];
    for (unsigned index = 0; index < Side; ++index) {
      const uint64_t exponent = location.isVector()
                                    ? readItem(wave_, location, index + Side * (k / kScaleBlock),
                                               matrix_.scaleBytes[source], 8)
                                    : SingleLayout::exponent(wave_.read(location));
      row[index] *=
          exponent == SingleLayout::kMaximumExponent
              ? defaultNan<double>()
              : std::bit_cast<double>((exponent + DoubleLayout::kBias - SingleLayout::kBias)
                                      << DoubleLayout::kFractionBits);
    }
  }

  /// A sparse A stores two of each four elements, and two bits in the same lane say where each
  /// goes.
  [[gnu::noinline]] void scatter(MatrixSlot slot, const Row& row, Row* four) const {
    const unsigned perLane = 32 * step_.sources[0].dwords / widthOf(matrix_.inputs[0]);
    for (unsigned index = 0; index < Side; ++index)
      four[readItem(wave_, step_.sources[kSparseIndices], slot.lane + index,
                    (slot.item + perLane * matrix_.indexSet) % 16, 2)][index] = row[index];
  }

  /// By copy, then by k, then by A's row or B's column. For integers the neg modifier means signed.
  /// For floats, neg_hi negates the odd items.
  void readFactors(unsigned source, Rows& rows) const {
    const Element element = matrix_.inputs[source];
    const unsigned width = widthOf(element);
    const LaneModifiers modifiers = step_.modifiers;
    const bool sparse = source == 0 && step_.sources[kSparseIndices].exists();
    const bool isSigned = matrix_.family == Family::Cdna || hasLane(modifiers.negate, source);
    const std::vector<MatrixSlot>& slots = layout_.inputs[source];
    if (sparse)
      std::fill_n(rows.begin(), 2 * slots.size(), Row{});
    for (unsigned k = 0; k < slots.size(); ++k) {
      Row spare;
      Row& row = sparse ? spare : rows[k];
      read(step_.sources[source], slots[k], element, width, isSigned, row,
           layout_.permutations[source], layout_.values[source].data());
      if (hasLane(slots[k].item % 2 == 0 ? modifiers.negate : modifiers.absolute, source) &&
          !isInteger(element))
        fill(row, [&](unsigned index) { return -row[index]; });
      if (step_.sources[kScales + source].exists())
        scale(source, k, row);
      if (sparse)
        scatter(slots[k], row, &rows[k / 2 * 4]);
    }
  }

  void readAddend(MatrixSlot slot, Row& row) const {
    const Location& source = step_.sources[kAddend];
    // The table gives RDNA3's constant as a 32-bit one.
    const bool widened = matrix_.family == Family::Rdna3 && !isInteger(matrix_.output);
    if (source.isVector())
      read(source, slot, matrix_.output, outputWidth_, true, row);
    else
      row.fill(valueOf(widened ? Element::Single : matrix_.output, wave_.read(source)));
    if (hasLane(step_.modifiers.absolute, kAddend))
      fill(row, [&](unsigned index) { return std::abs(row[index]); });
    if (hasLane(step_.modifiers.negate, kAddend))
      fill(row, [&](unsigned index) { return -row[index]; });
  }

  void accumulate(size_t first) {
    const unsigned depth = matrix_.depth;
    // Products of narrower elements are exact, so a host with no FMA needs none for them.
    const bool fuses = Level != HostLevel::Baseline || widthOf(matrix_.inputs[0]) == 8 * sizeof(T);
    alignas(kHostVectorBytes) std::array<Row, kRowsAtOnce> sums;
    std::array<size_t, kRowsAtOnce> starts{};
    for (unsigned row = 0; row < kRowsAtOnce; ++row) {
      sums[row] = sums_[first + row];
      starts[row] = size_t{layout_.rows[first + row].copy} * depth;
    }
    for (unsigned k = 0; k < depth; ++k) {
#pragma GCC unroll 4
      for (unsigned row = 0; row < kRowsAtOnce; ++row) {
        const T a = a_[starts[row] + k][first % Side + row];
        const Row& b = b_[starts[row] + k];
        Row& sum = sums[row];
        fill(sum,
             [&](unsigned i) { return fuses ? std::fma(a, b[i], sum[i]) : a * b[i] + sum[i]; });
      }
    }
    uint32_t nans = 0;
    for (const Row& row : sums)
      for (unsigned column = 0; column < Side; ++column)
        nans |= spread(std::isnan(row[column]));
    for (unsigned row = 0; row < kRowsAtOnce; ++row) {
      if (nans != 0)
        settleNans(first + row, starts[row], sums[row]);
      sums_[first + row] = sums[row];
    }
  }

  /// Hosts disagree about which NaN wins. Here the first does.
  [[gnu::noinline]] void settleNans(size_t row, size_t start, Row& sums) const {
    for (unsigned column = 0; column < Side; ++column) {
      T sum = sums_[row][column];
      for (size_t k = start; k < start + matrix_.depth && std::isnan(sums[column]); ++k) {
        const T a = a_[k][row % Side];
        const T b = b_[k][column];
        const T next = std::fma(a, b, sum);
        if (std::isnan(next)) {
          sums[column] = resultNan<T>(sum, a, b);
          break;
        }
        sum = next;
      }
    }
  }

  void write(MatrixSlot slot, const Row& sums) const {
    const Element element = matrix_.output;
    const unsigned width = outputWidth_;
    uint32_t* lanes = wave_.vgpr(step_.result.index + slot.item * width / 32) + slot.lane;
    const auto store = [&](auto compute) {
      Words words;
#pragma GCC unroll 1
      for (unsigned index = 0; index < Side; ++index)
        words[index] = compute(sums[index], lanes[index]);
      std::memcpy(lanes, words.data(), sizeof words);
    };
    if (element == Element::Single) {
      store([](T sum, uint32_t) { return bitsOf(static_cast<float>(sum)); });
    } else if (isInteger(element) && step_.modifiers.clamp) {
      store([](double sum, uint32_t) { return saturated<int32_t>(sum); });
    } else if (isInteger(element)) {
      store([](double sum, uint32_t) { return static_cast<int64_t>(sum); });
    } else if (element == Element::Half) {
      store([shift = slot.item % 2 * 16](double sum, uint32_t old) {
        const uint32_t half = narrowToHalf(sum, {});
        const uint32_t nan = half & HalfLayout::kDefaultNan;
        return (old & ~(0xffffU << shift)) | (std::isnan(sum) ? nan : half) << shift;
      });
    } else {
      for (unsigned column = 0; column < Side; ++column)
        writeItem(wave_, step_.result, slot.lane + column, slot.item, width,
                  bitsFor(element, sums[column]));
    }
  }

  Wave& wave_;
  const Step& step_;
  const Matrix& matrix_;
  const MatrixLayout& layout_;
  unsigned outputWidth_;
  alignas(kHostVectorBytes) Rows a_;
  alignas(kHostVectorBytes) Rows b_;
  alignas(kHostVectorBytes) Rows sums_;
};

template <class T, unsigned Side>
struct Multiplier {
  /// Which lanes are active makes no difference, except that RDNA skips the instruction with none.
  template <HostLevel Level>
  static void run(Wave& wave, const Step& step) {
    if (wave.exec() != 0 || step.matrix.family == Family::Cdna)
      MatrixProduct<T, Side, Level>(wave, step).run();
  }
};

template <class T>
Step::Handler handlerOfSide(unsigned side) {
  if (side == 4)
    return kVersions<Multiplier<T, 4>>.best();
  return side == 16 ? kVersions<Multiplier<T, 16>>.best() : kVersions<Multiplier<T, 32>>.best();
}

} // namespace

Step::Handler matrixHandler(const Matrix& matrix) {
  return matrix.inputs[0] == Element::Single ? handlerOfSide<float>(matrix.side)
                                             : handlerOfSide<double>(matrix.side);
}

} // namespace swell::emulator
