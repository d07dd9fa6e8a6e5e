// MIMG instructions on plain images (RDNA3 ISA, chapter 10). With one mip level, a sample's level,
// bias and derivatives change nothing.
#include "emulator/fault.h"
#include "emulator/image.h"
#include "emulator/transfer.h"

namespace swell::emulator {
namespace {

/// Step::immediate holds the dimension and these.
enum ImageFlag : uint8_t { kUnnormalized = 8, kA16 = 16, kHasOffset = 32, kHasLevel = 64 };
constexpr int32_t kDimensionMask = 7;
constexpr unsigned kOffsetSlot = 4;
constexpr unsigned kOffsetBits = 6;

bool has(const Step& step, ImageFlag flag) {
  return (step.immediate & flag) != 0;
}

std::span<const uint32_t> wordsOf(const Wave& wave, const Location& location) {
  return std::span(wave.scalars).subspan(location.index, location.dwords);
}

Image imageOf(const Wave& wave, const Step& step) {
  const Image image =
      Image::fromDescriptor(wordsOf(wave, step.sources[kBase]), wave.target().generation());
  if (static_cast<int32_t>(image.dimension) != (step.immediate & kDimensionMask))
    throw Fault(fmt::format("the image is {}-D, but the instruction is not", image.axes()));
  return image;
}

uint32_t component(Wave& wave, const Step& step, unsigned lane, unsigned index) {
  if (!has(step, kA16))
    return wave.vgpr(step.coordinates[index])[lane];
  return (wave.vgpr(step.coordinates[index / 2])[lane] >> (16 * (index % 2))) & 0xffff;
}

std::optional<Place> texelPlace(Wave& wave, const Step& step, const Image& image, unsigned lane) {
  TexelCoordinates coordinates{};
  for (unsigned axis = 0; axis < image.axes(); ++axis)
    coordinates[axis] = component(wave, step, lane, axis);
  const auto address = image.addressOf(coordinates);
  if (!address || (has(step, kHasLevel) && component(wave, step, lane, image.axes()) != 0))
    return std::nullopt;
  return Place{Space::Global, *address, lane};
}

/// Outside the image a load gives zero and a store is dropped.
void executeAccess(Wave& wave, const Step& step) {
  issueVectorMemory(wave, step);
  if (wave.exec() == 0)
    return;
  const Image image = imageOf(wave, step);
  const TexelFormat& format = image.format;
  const bool atomic = step.transfer.atomic != Atomic::None;
  if (atomic && format.size() != step.transfer.bytes)
    throw Fault("the atomic's size is not that of the image's texels");
  forEachLane(wave.exec(), [&](unsigned lane) {
    const auto place = texelPlace(wave, step, image, lane);
    if (atomic) {
      place ? transferLane(wave, step, *place) : writeData(wave, step, lane, {});
    } else if (!step.transfer.stores) {
      const Texel texel = place ? loadTexel(wave, *place, format, step.transfer.coherent) : Texel{};
      writeChannels(wave, step, lane, format, format.selectForLoad(texel, image.selects));
    } else if (place) {
      storeTexel(
          wave, *place, format,
          TexelFormat::selectForStore(readChannels(wave, step, lane, format), image.selects));
    }
  });
}

void executeQuery(Wave& wave, const Step& step) {
  issueVectorMemory(wave, step);
  if (wave.exec() == 0)
    return;
  const Image image =
      Image::fromDescriptor(wordsOf(wave, step.sources[kBase]), wave.target().generation());
  forEachLane(wave.exec(), [&](unsigned lane) {
    const Texel sizes = component(wave, step, lane, 0) == 0
                            ? Texel{image.size[0], image.size[1], image.size[2], 1}
                            : Texel{0, 0, 0, 1};
    writeChannels(wave, step, lane, {.number = NumberFormat::Uint}, sizes);
  });
}

/// The texels round one lane's coordinates. A corner has a bit for each axis.
class Footprint {
public:
  Footprint(Wave& wave, const Step& step, const Image& image, const Sampler& sampler, unsigned lane)
      : wave_(wave), image_(image), sampler_(sampler), lane_(lane) {
    const uint32_t offsets =
        has(step, kHasOffset) ? wave.vgpr(step.coordinates[kOffsetSlot])[lane] : 0;
    for (unsigned axis = 0; axis < image.axes(); ++axis) {
      const uint32_t bits = component(wave, step, lane, axis);
      const float coordinate = has(step, kA16) ? halfToDouble(bits) : std::bit_cast<float>(bits);
      axes_[axis] = sampler.footprint(
          axis, coordinate, signExtend(offsets >> (8 * axis), kOffsetBits), image.size[axis]);
    }
  }

  Texel texel(unsigned corner) const {
    TexelCoordinates coordinates{};
    for (unsigned axis = 0; axis < axes_.size(); ++axis)
      coordinates[axis] = axes_[axis].coordinates[(corner >> axis) & 1];
    const auto address = image_.addressOf(coordinates);
    return image_.format.selectForLoad(
        address ? loadTexel(wave_, {Space::Global, *address, lane_}, image_.format, false)
                : sampler_.borderColour(image_.format),
        image_.selects);
  }

  Texel blend() const {
    if (weight(0) == 1 || image_.format.isInteger())
      return texel(0);
    std::array<double, 4> sums{};
    for (unsigned corner = 0; corner < 1U << image_.axes(); ++corner) {
      if (weight(corner) == 0)
        continue;
      const Texel value = texel(corner);
      for (unsigned channel = 0; channel < sums.size(); ++channel)
        sums[channel] += weight(corner) * std::bit_cast<float>(value[channel]);
    }
    Texel result;
    for (unsigned channel = 0; channel < sums.size(); ++channel)
      result[channel] = bitsOf(static_cast<float>(sums[channel]));
    return result;
  }

private:
  double weight(unsigned corner) const {
    double product = 1;
    for (unsigned axis = 0; axis < axes_.size(); ++axis)
      product *= hasLane(corner, axis) ? axes_[axis].weight : 1 - axes_[axis].weight;
    return product;
  }

  Wave& wave_;
  const Image& image_;
  const Sampler& sampler_;
  unsigned lane_;
  std::array<AxisFootprint, 3> axes_{};
};

template <bool Gathers>
void executeSample(Wave& wave, const Step& step) {
  wave.counters.issue(Queue::Sample, step.result, wave.address);
  if (wave.exec() == 0)
    return;
  const Image image = imageOf(wave, step);
  Sampler sampler = Sampler::fromDescriptor(wordsOf(wave, step.sources[kSampler]));
  sampler.unnormalized |= has(step, kUnnormalized);
  if (Gathers)
    sampler.linear.fill(true);
  forEachLane(wave.exec(), [&](unsigned lane) {
    const Footprint footprint(wave, step, image, sampler, lane);
    // A gather returns one channel of four corners, anticlockwise from the lower left.
    const auto corner = [&](unsigned index) {
      return footprint.texel(index)[step.secondImmediate];
    };
    writeChannels(wave, step, lane, image.format,
                  Gathers ? Texel{corner(2), corner(3), corner(1), corner(0)} : footprint.blend());
  });
}

void locateCoordinates(const DecodedInst& inst, const ImageAddressLayout& layout, Step& step) {
  unsigned position = 0;
  for (unsigned index = info(inst.opcode).operandCount; index < inst.operandCount; ++index) {
    const Location run = locate(inst, index);
    for (unsigned dword = 0; dword < run.dwords; ++dword, ++position) {
      if (position == 0)
        step.coordinates[kOffsetSlot] = run.index;
      if (position - layout.leadingDwords < kOffsetSlot)
        step.coordinates[position - layout.leadingDwords] = run.index + dword;
    }
  }
}

/// Before GFX10 the dimension comes from the descriptor, and the addresses are consecutive.
template <Step::Handler Execute>
void withDescribedDimension(Wave& wave, const Step& step) {
  if (wave.exec() == 0)
    return Execute(wave, step);
  const auto dimension = static_cast<uint8_t>(
      Image::fromDescriptor(wordsOf(wave, step.sources[kBase]), wave.target().generation())
          .dimension);
  const auto layout = imageAddressLayout(step.opcode, dimension, has(step, kA16));
  const Location addresses =
      indexed(wave, Location::vector(step.coordinates[kOffsetSlot], layout.dwords), 0);
  Step described = step;
  described.immediate = (step.immediate & ~kDimensionMask) | dimension;
  for (unsigned slot = 0; slot < kOffsetSlot; ++slot)
    described.coordinates[slot] = addresses.index + layout.leadingDwords + slot;
  Execute(wave, described);
}

template <Step::Handler Execute>
Step::Handler handlerOn(const Subtarget& target) {
  return target.atLeast(Generation::Gfx10) ? Execute : withDescribedDimension<Execute>;
}

} // namespace

void prepareImage(const DecodedInst& inst, const Subtarget& target, Step& step) {
  using enum OperandRole;
  const OpcodeFacts& facts = factsOf(inst.opcode);
  const auto layout = imageAddressLayout(inst.opcode, inst.field(Dimension), inst.field(A16) != 0);
  if (layout.compares || facts.action == Action::GetImageLod ||
      facts.traits.hasAny({Trait::RawTexel, Trait::Multisample, Trait::Horizontal}))
    return;
  const uint32_t channels = inst.field(Dmask);
  if ((inst.field(Tfe) | inst.field(Lwe)) != 0 || channels == 0)
    throw Fault("tfe, lwe and an empty dmask are not implemented in the emulator");
  prepareTransfer(inst, target, step);
  step.sources[kSampler] = locate(inst, Sampler);
  if (!step.sources[kBase].isScalar() || step.sources[kSampler].exists() == inst[Sampler].isNone())
    throw Fault("a descriptor is not in SGPRs");
  locateCoordinates(inst, layout, step);
  step.immediate = inst.field(Dimension) | inst.field(Unnormalized) * kUnnormalized |
                   inst.field(A16) * kA16 | layout.hasOffset * kHasOffset |
                   facts.has(Trait::MipLevel) * kHasLevel;
  step.transfer.channels = channels;
  step.transfer.part = inst.field(D16) == 0               ? Transfer::Part::Whole
                       : target.has(Feature::UnpackedD16) ? Transfer::Part::Unpacked
                                                          : Transfer::Part::LowHalf;
  if (step.transfer.atomic != Atomic::None) {
    const bool compares =
        facts.atomic == Atomic::CompareSwap || facts.atomic == Atomic::FloatCompareSwap;
    step.transfer.bytes = std::popcount(channels) * (compares ? 2 : 4);
    if (inst.field(D16) != 0 || (step.transfer.bytes != 4 && step.transfer.bytes != 8))
      throw Fault("the dmask or d16 is not valid for an atomic");
  }
  if (swell::has(inst.opcode, OpcodeFlag::Gather)) {
    step.secondImmediate = std::countr_zero(channels);
    step.transfer.channels = 0xf;
    step.execute = handlerOn<executeSample<true>>(target);
  } else if (step.sources[kSampler].exists()) {
    step.execute = handlerOn<executeSample<false>>(target);
  } else {
    step.execute =
        facts.action == Action::GetImageSize ? executeQuery : handlerOn<executeAccess>(target);
  }
}

} // namespace swell::emulator
