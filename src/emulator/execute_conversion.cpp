// Conversions to and from floats of 4 to 8 bits, and the scaled and stochastic ones.
#include "emulator/step.h"
#include "emulator/vector_operands.h"

#include <cmath>

namespace swell::emulator {
namespace {

constexpr unsigned kLargestResult = 32;

/// A scale is the exponent field of a float.
double scaleOf(uint32_t bits) {
  const int exponent = SingleLayout::exponent(bits);
  return exponent == SingleLayout::kMaximumExponent
             ? defaultNan<double>()
             : std::ldexp(1.0, exponent - SingleLayout::kBias);
}

double sourceElement(Wave& wave, const Step& step, unsigned lane, unsigned index) {
  const Conversion& conversion = step.conversion;
  const unsigned source = conversion.interleaves ? index % 2 : 0;
  const unsigned item =
      conversion.interleaves ? index / 2 : index + conversion.count * conversion.sourcePart;
  const double value = valueOf(
      conversion.from, readItem(wave, step.sources[source], lane, item, widthOf(conversion.from)));
  if (widthOf(conversion.from) <= 8)
    return value;
  const double magnitude = hasLane(step.modifiers.absolute, source) ? std::abs(value) : value;
  return hasLane(step.modifiers.negate, source) ? -magnitude : magnitude;
}

void convertLane(Wave& wave, const Step& step, unsigned lane) {
  const Conversion& conversion = step.conversion;
  const bool narrows = widthOf(conversion.to) < widthOf(conversion.from);
  const unsigned scaleSource = conversion.interleaves || conversion.isStochastic ? 2 : 1;
  const double scale =
      conversion.isScaled ? scaleOf(wave.read(step.sources[scaleSource], lane)) : 1;
  Narrowing how{.saturates = narrows && wave.mode.saturatesHalves()};
  if (conversion.isStochastic)
    how.random = wave.read(step.sources[1], lane);
  // The result may overlap the sources.
  std::array<uint64_t, kLargestResult> results{};
  for (unsigned index = 0; index < conversion.count; ++index) {
    const double value = sourceElement(wave, step, lane, index);
    results[index] = bitsFor(conversion.to, narrows ? value / scale : value * scale, how);
    if (how.random)
      how.random = nextRandom(*how.random);
  }
  for (unsigned index = 0; index < conversion.count; ++index)
    writeItem(wave, step.result, lane, index + conversion.count * conversion.resultPart,
              widthOf(conversion.to), results[index]);
}

void convert(Wave& wave, const Step& step) {
  if (step.dpp.kind == DataParallel::Kind::None)
    return forEachLane(wave.exec(), [&](unsigned lane) { convertLane(wave, step, lane); });
  PermutedSource permuted;
  permuteLanes(wave, step.dpp, step.sources[0], permuted);
  forEachLane(permuted.enabled, [&](unsigned lane) {
    Step own = step;
    own.sources[0] = Location::immediate(permuted.dwords[0][lane]);
    convertLane(wave, own, lane);
  });
}

/// op_sel picks a half with one bit, and a byte with two. SDWA and `byte_sel` name it outright.
void selectParts(const DecodedInst& inst, Step& step) {
  Conversion& conversion = step.conversion;
  const unsigned sourceBits =
      conversion.interleaves ? 32 : conversion.count * widthOf(conversion.from);
  const unsigned resultBits = conversion.count * widthOf(conversion.to);
  const bool namesByte = !inst[OperandRole::ByteSelect].isNone();
  const unsigned byte = inst.field(OperandRole::ByteSelect);
  if (step.sdwa.isUsed)
    conversion.sourcePart =
        step.sdwa.sources[0] == sdwa::kDword ? 0 : step.sdwa.sources[0] % (32 / sourceBits);
  else if (sourceBits == 16)
    conversion.sourcePart = step.sources[0].high;
  else if (sourceBits == 8)
    conversion.sourcePart = namesByte ? byte : step.sources[0].high + 2 * step.sources[1].high;
  const bool third = step.sources[2].high || (!step.sources[2].exists() &&
                                              inst[OperandRole::TiedInput].has(OperandFlag::OpSel));
  if (resultBits == 16)
    conversion.resultPart = step.result.high;
  else if (resultBits == 8)
    conversion.resultPart = namesByte ? byte : third + 2 * step.result.high;
}

} // namespace

void prepareConversion(const DecodedInst& inst, const Subtarget& target, Step& step) {
  const OpcodeFacts& facts = factsOf(inst.opcode);
  const auto to = findElement(facts.types[0], target);
  const auto from = findElement(facts.types[1], target);
  if (!to || !from)
    return;
  Conversion conversion{.from = *from,
                        .to = *to,
                        .count = facts.elements,
                        .interleaves = facts.has(Trait::Interleaved),
                        .isScaled = facts.has(Trait::Scaled),
                        .isStochastic = facts.has(Trait::Stochastic)};
  conversion.interleaves |=
      conversion.count == 2 && conversion.from == Element::Single && !conversion.isStochastic;
  step.conversion = conversion;
  selectParts(inst, step);
  step.execute = convert;
}

} // namespace swell::emulator
