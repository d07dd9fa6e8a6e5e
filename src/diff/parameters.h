// A kernel's arguments dword by dword, with what runs have shown each to be. The metadata says
// nothing of a structure's members, and for HIP and Triton not even which scalars are floats.
#pragma once

#include "diff/input.h"
#include "diff/taint.h"

namespace swell::diff {

struct Parameter {
  enum class Kind : uint8_t {
    Integer,
    Float,
    UpperHalf, ///< Of a 64-bit integer.
    Pointer,   ///< Its upper dword.
    Contents,  ///< The lower dword of a pointer, which stands for the buffer.
    /// These three are consecutive, for a division by multiplication. Shifts also come alone.
    Multiplier,
    Shift,
    Divisor,
  };

  Kind kind = Kind::Integer;
  size_t label = 0;
  size_t argument = 0;
  /// In bytes, within the argument.
  uint32_t offset = 0;
  uint32_t size = 0;
  /// The metadata gives its type, so the input maker's values suit it.
  bool isTyped = false;
  /// For Contents: its window, and what it must hold if the kernel takes indices or counts from it.
  size_t window = 0;
  std::optional<Content> indices;
};

class Parameters {
public:
  explicit Parameters(const KernelMetadata& kernel);

  const std::vector<Parameter>& all() const { return all_; }
  Labels pointers() const;

  /// Returns whether anything is new.
  bool learn(const Influence& influence);
  /// A run faulted, or never ended, through these. Returns whether a buffer may be why.
  bool blame(const Labels& labels);

  /// Makes floats, pointers and magic numbers of what is known to be such.
  void conform(Input& input) const;
  /// Also gives the buffers of indices their content.
  void conformWithBuffers(Input& input) const;

  static uint32_t get(const Input& input, const Parameter& parameter);
  static void set(Input& input, const Parameter& parameter, uint32_t value);
  /// Makes a Pointer null.
  static void clear(Input& input, const Parameter& pointer);

private:
  bool follows(size_t index, Parameter::Kind kind) const;
  bool learnPointer(const Labels& candidates);

  std::vector<Parameter> all_;
  size_t innerBuffers_ = 0;
};

} // namespace swell::diff
