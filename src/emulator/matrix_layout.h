// Which lane and register holds each element of a matrix instruction's operands.
#pragma once

#include "emulator/step.h"

namespace swell::emulator {

/// Items are counted through one lane's registers, in units of the element's width.
struct MatrixSlot {
  unsigned lane;
  unsigned item;
};

struct MatrixLayout {
  /// The most elements that A or B has, and the most that the result has.
  static constexpr size_t kMostElements = 2048;

  struct Row {
    /// Of its first column. The others are in the lanes that follow.
    MatrixSlot slot;
    /// Of A and B.
    unsigned copy;
  };

  /// RDNA3 has a copy of A and B in each row of lanes, and CDNA one for each block.
  unsigned copies = 1;
  /// By copy, then by k as it is stored: A's first row, and B's first column. The others are in the
  /// lanes that follow.
  std::array<std::vector<MatrixSlot>, 2> inputs;
  /// The lane that each lane takes its part of A and of B from; empty if that is itself.
  std::array<std::vector<uint8_t>, 2> permutations;
  /// For floats of at most eight bits: the value of each pattern.
  std::array<std::vector<float>, 2> values;
  /// Of the result, by block.
  std::vector<Row> rows;
};

Step::Handler matrixHandler(const Matrix& matrix);

} // namespace swell::emulator
