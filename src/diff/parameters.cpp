// Gives each dword of the arguments a kind, from its uses, and a value that suits the kind.
#include "diff/parameters.h"

#include "emulator/bits.h"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace swell::diff {

using enum Parameter::Kind;

Parameters::Parameters(const KernelMetadata& kernel) {
  size_t index = 0;
  for (const ArgumentMetadata& argument : kernel.arguments) {
    if (argument.isHidden())
      continue;
    const TypeName* type = findTypeName(argument.typeName);
    const bool isBuffer = argument.kind == "global_buffer" && argument.size == sizeof(uint64_t);
    for (uint32_t offset = 0; offset < argument.size && (isBuffer || argument.kind == "by_value") &&
                              (argument.offset + offset) / 4 < Labels().size();
         offset += 4) {
      Parameter parameter{.label = (argument.offset + offset) / 4,
                          .argument = index,
                          .offset = offset,
                          .size = std::min(4U, argument.size - offset),
                          .isTyped = type != nullptr,
                          .window = index};
      if (isBuffer)
        parameter.kind = offset == 0 ? Contents : Pointer;
      else if (type != nullptr && holdsFloats(type->content))
        parameter.kind = Float;
      else if (offset % 8 == 4 &&
               (type != nullptr ? type->size == 8 : argument.size == 8 && argument.offset % 8 == 0))
        parameter.kind = UpperHalf;
      all_.push_back(parameter);
    }
    ++index;
  }
}

Labels Parameters::pointers() const {
  Labels labels;
  for (const Parameter& parameter : all_)
    if (parameter.kind == Pointer)
      labels.set(parameter.label);
  return labels;
}

/// Whether the dword before, in the same argument, is of that kind.
bool Parameters::follows(size_t index, Parameter::Kind kind) const {
  return index < all_.size() && all_[index].offset != 0 && all_[index - 1].kind == kind;
}

/// An offset may be added to the pointer, but is seldom declared before it.
bool Parameters::learnPointer(const Labels& candidates) {
  for (size_t index = 0; index < all_.size() && innerBuffers_ < kInnerWindowCount; ++index) {
    Parameter& upper = all_[index];
    if (candidates[upper.label] && upper.label % 2 == 1 && upper.size == 4 && !upper.isTyped &&
        (upper.kind == Integer || upper.kind == UpperHalf) && follows(index, Integer)) {
      upper.kind = Pointer;
      all_[index - 1].kind = Contents;
      all_[index - 1].window = kFirstInnerWindow + innerBuffers_++;
      return true;
    }
  }
  return false;
}

bool Parameters::learn(const Influence& influence) {
  bool isNew = learnPointer(influence.strayPointers);
  for (size_t index = 0; index < all_.size(); ++index) {
    Parameter& parameter = all_[index];
    const Parameter::Kind old = parameter.kind;
    const size_t label = parameter.label;
    if (parameter.isTyped || parameter.size != 4 || (old != Integer && old != UpperHalf))
      continue;
    if (influence.floats[label]) {
      parameter.kind = Float;
    } else if (influence.shifts[label]) {
      parameter.kind = Shift;
      if (follows(index, Integer) && influence.multipliers[label - 1])
        all_[index - 1].kind = Multiplier;
    } else if (follows(index, Shift) && follows(index - 1, Multiplier)) {
      parameter.kind = Divisor;
    } else if (label % 2 == 1 && follows(index, Integer) && influence.highAddresses[label] &&
               !influence.lowAddresses[label]) {
      parameter.kind = UpperHalf;
    }
    isNew |= parameter.kind != old;
  }
  return isNew;
}

bool Parameters::blame(const Labels& labels) {
  bool isNew = false;
  for (Parameter& parameter : all_) {
    if (parameter.kind != Contents || !labels[parameter.label] ||
        parameter.indices == Content::Zeros)
      continue;
    parameter.indices = parameter.indices ? Content::Zeros : Content::Small;
    isNew = true;
  }
  return isNew;
}

uint32_t Parameters::get(const Input& input, const Parameter& parameter) {
  uint32_t value = 0;
  std::memcpy(&value, &input.arguments[parameter.argument].passed.bytes[parameter.offset],
              parameter.size);
  return value;
}

void Parameters::set(Input& input, const Parameter& parameter, uint32_t value) {
  std::memcpy(&input.arguments[parameter.argument].passed.bytes[parameter.offset], &value,
              parameter.size);
}

void Parameters::clear(Input& input, const Parameter& pointer) {
  std::memset(&input.arguments[pointer.argument].passed.bytes[pointer.offset - 4], 0,
              sizeof(uint64_t));
  input.hasNullPointer = true;
}

void Parameters::conform(Input& input) const {
  constexpr uint32_t kLargestDivisor = 1 << 16;
  input.innerBuffers.resize(innerBuffers_, {.content = input.usualContent});
  for (size_t index = 0; index < all_.size(); ++index) {
    const Parameter& parameter = all_[index];
    const uint32_t value = get(input, parameter);
    if (parameter.kind == Float && !parameter.isTyped && value != 0 &&
        !std::isnormal(std::bit_cast<float>(value))) {
      set(input, parameter, emulator::bitsOf(0.5F));
    } else if (parameter.kind == UpperHalf && !parameter.isTyped && parameter.offset > 4) {
      set(input, parameter, 0);
    } else if (parameter.kind == Pointer) {
      const Parameter& lower = all_[index - 1];
      if (!input.hasNullPointer || value != 0 || get(input, lower) != 0) {
        set(input, lower, addressOfArgument(lower.window));
        set(input, parameter, addressOfArgument(lower.window) >> 32);
      }
    } else if (parameter.kind == Shift) {
      set(input, parameter, value % 32);
    } else if (parameter.kind == Divisor) {
      // Granlund and Montgomery's: n / d is (mulhi(n, multiplier) + n) >> shift.
      const uint64_t divisor = value == 0 || value > kLargestDivisor ? value % 7 + 1 : value;
      const unsigned shift = std::bit_width(divisor - 1);
      set(input, all_[index - 2], (((uint64_t{1} << shift) - divisor) << 32) / divisor + 1);
      set(input, all_[index - 1], shift);
      set(input, parameter, divisor);
    }
  }
}

void Parameters::conformWithBuffers(Input& input) const {
  conform(input);
  for (const Parameter& parameter : all_) {
    if (!parameter.indices)
      continue;
    Content& content = input.bufferAt(parameter.window)->content;
    if (content != Content::Constant && content != Content::Ramp && content != Content::Zeros)
      content = *parameter.indices;
  }
}

} // namespace swell::diff
