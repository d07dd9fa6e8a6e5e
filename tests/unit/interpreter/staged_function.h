// What the property tests share: a function written as MIR text, run before and after each pass,
// and compared with what the host computes.
#pragma once

#include "interpreter/evaluation.h"

#include <random>

namespace swell::interpreter {

__extension__ using Unsigned = unsigned __int128;
__extension__ using Signed = __int128;

struct Gpu {
  const char* cpu;
  const char* features;
};

std::span<const Gpu> gpus();
Subtarget targetOf(const Gpu& gpu);

/// A value's shape: `s33` or `<3 x s16>`.
struct Shape {
  unsigned width;
  unsigned count = 1;

  unsigned bits() const { return width * count; }
  unsigned dwords() const { return (bits() + 31) / 32; }
  std::string text() const;
};

/// A lane's inputs or results, in the order in which they were declared.
using Values = std::vector<WideInteger>;

struct Sample {
  Values inputs;
  Values results;
};

class StagedFunction {
public:
  /// Declares the next input, in SGPRs if it is uniform, and returns its name.
  std::string input(Shape shape, bool uniform = false);
  /// A new name, with its type: `%v3:_(s32)`. The name alone is `nameOf` that.
  std::string define(const std::string& type);
  static std::string nameOf(const std::string& definition);
  /// Adds `name = operation`, and returns the name.
  std::string emit(const std::string& type, const std::string& operation);
  void line(const std::string& text) { body_ += "    " + text + "\n"; }
  void result(const std::string& name, Shape shape);

  struct Run {
    bool perturbsReciprocals = false;
    emulator::Memory* memory = nullptr;
  };

  /// Samples fill the lanes of a wave, as far as their uniform inputs agree.
  void check(const Gpu& gpu, std::span<const Sample> samples, const Run& run) const;
  void check(const Gpu& gpu, std::span<const Sample> samples) const { check(gpu, samples, {}); }

private:
  struct Port {
    Shape shape;
    Operand registers;
  };

  std::string text() const;
  size_t checkWave(const Function& function, std::span<const Sample> samples, const Run& run,
                   int8_t reciprocalError) const;

  std::string body_;
  std::string copiesOut_;
  std::string returned_;
  std::vector<Port> inputs_;
  std::vector<Port> results_;
  unsigned names_ = 0;
  unsigned sgprs_ = 4;
  unsigned vgprs_ = 0;
  unsigned resultVgprs_ = 0;
};

WideInteger toWide(unsigned width, Unsigned value);
Signed toSigned(unsigned width, Unsigned value);
Unsigned truncated(unsigned width, Unsigned value);

/// Zero, one, minus one, the extremes, a power of two or its neighbour, or random bits.
Unsigned interestingValue(unsigned width, std::mt19937_64& random);

/// The vector of these elements, or the one scalar.
WideInteger pack(Shape shape, std::span<const Unsigned> elements);

} // namespace swell::interpreter
