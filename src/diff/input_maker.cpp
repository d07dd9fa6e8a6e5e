// An integer argument is most often a size, a stride, a count or a mode, so all of them start near
// the grid's width: most work-items then pass a bounds check, some do not, and loops are short.
#include "diff/input_maker.h"

#include "emulator/image.h"

#include <algorithm>
#include <cstring>

namespace swell::diff {
namespace {

using namespace emulator;

struct Guess {
  /// For every integer; or with `isRelative`, added to the grid's width.
  int integers;
  bool isRelative;
  /// For what has no known type; by default, what the kernel computes with.
  std::optional<Content> content;
};

constexpr Guess kGuesses[InputMaker::kGuessCount] = {{-3, true},
                                                     {1, false, Content::Small},
                                                     {0, true, Content::Bits},
                                                     {3, false},
                                                     {2, false, Content::Aligned},
                                                     {0, false, Content::Small},
                                                     {100, false, Content::Twos}};

constexpr uint32_t kIntegers[] = {0, 0,  1,  1,  1,  2,  2,  3,   4,   5,    7,
                                  8, 13, 16, 24, 32, 61, 64, 128, 256, 1000, UINT32_MAX};
constexpr float kFloats[] = {0, 1, 1, -1, 0.5F, 2, 0.01F, 10, 100};
/// CLK_ flags: nearest or linear, clamped to the edge or the border, or repeated.
constexpr uint32_t kSamplers[] = {0x12, 0x14, 0x22, 0x17, 0x29};
/// A descriptor lies this far below its image.
constexpr uint64_t kDescriptorDistance = 4096;

Content usualContent(const Build& build) {
  struct Vote {
    uint16_t bits;
    Content content;
    size_t count = 0;
  };
  Vote votes[] = {{32, Content::Floats}, {64, Content::Doubles}, {16, Content::Halves}};
  // Integer division makes conversions, reciprocals and products, but no sums.
  for (const check::Node& node : build.code().nodes()) {
    const OpcodeFacts& facts = factsOf(node.opcode);
    if (facts.action == Action::Add || facts.action == Action::MultiplyAdd ||
        facts.atomic == AtomicAction::FloatAdd || node.is(OpcodeFlag::Matrix))
      for (Vote& vote : votes)
        vote.count += std::ranges::count(facts.types, DataType{DataType::Float, vote.bits}) != 0;
  }
  const Vote& winner = *std::ranges::max_element(votes, {}, &Vote::count);
  return winner.count != 0 ? winner.content : Content::Small;
}

} // namespace

InputMaker::InputMaker(const Build& first, const Build& second, const FixedShape& shape,
                       uint64_t seed)
    : random_(seed), generation_(first.object().target().generation()), maximumBlock_(UINT32_MAX),
      axes_(3), freeLds_(UINT32_MAX), dynamicLds_(shape.dynamicLds),
      usualContent_(usualContent(first)), parameters_(first.kernel().metadata),
      waveSize_(first.kernel().descriptor.waveSize),
      hasMatrixProducts_(first.loops().hasMatrixLoop()) {
  for (const Build* build : {&first, &second}) {
    const auto& [metadata, descriptor] = build->kernel();
    const uint32_t lds = build->object().target().processor->ldsBytes;
    freeLds_ = std::min(freeLds_, lds - std::min(lds, descriptor.ldsSize));
    maximumBlock_ = std::clamp(metadata.maximumGroupSize, 1U, maximumBlock_);
    axes_ = std::min(
        axes_, std::max<unsigned>(descriptor.workItemAxes, std::bit_width(descriptor.groupIds)));
    itemAxes_ = std::min(itemAxes_, descriptor.workItemAxes);
    requiredBlock_ = std::max(requiredBlock_, metadata.requiredGroupSize);
  }
  if (shape.block != Extent{})
    requiredBlock_ = shape.block;
  freeLds_ -= std::min(freeLds_, dynamicLds_.value_or(0));
  for (const ArgumentMetadata& argument : first.kernel().metadata.arguments) {
    if (argument.isHidden())
      continue;
    const TypeName* type = findTypeName(argument.typeName);
    Slot slot{Role::Value, argument.size, type != nullptr ? type->size : argument.size};
    if (type != nullptr)
      slot.content = type->content;
    if (argument.kind == "image") {
      slot.role = Role::Image;
      slot.imageAxes = argument.typeName.starts_with("image1d")   ? 1
                       : argument.typeName.starts_with("image3d") ? 3
                                                                  : 2;
      slot.content = Content::Floats;
    } else if (argument.kind == "sampler") {
      slot.role = Role::Sampler;
    } else if (argument.kind == "dynamic_shared_pointer") {
      slot.role = Role::Local;
    } else if (argument.kind != "by_value" && argument.size == sizeof(uint64_t)) {
      slot.role = Role::Buffer;
    } else if (type != nullptr ? !holdsFloats(type->content) : argument.size <= sizeof(uint64_t)) {
      slot.role = Role::Integer;
    }
    slots_.push_back(slot);
  }
}

void InputMaker::chooseShape(Input& input, unsigned axes, uint32_t items) const {
  input.dimensions = axes;
  input.grid = {2, 1, 1};
  input.block = requiredBlock_;
  if (requiredBlock_ != Extent{})
    return;
  input.block = {std::min(items, maximumBlock_), 1, 1};
  const uint32_t side = items > 64 ? 16 : 8;
  if (axes > 1 && input.block[0] >= 2 * side) {
    const uint32_t depth = axes > 2 ? 2 : 1;
    input.block = {side, input.block[0] / side / depth, depth};
  }
}

void InputMaker::setIntegers(Input& input, size_t index, uint64_t value) const {
  const Slot& slot = slots_[index];
  std::vector<uint8_t>& bytes = input.arguments[index].passed.bytes;
  bytes.assign(slot.size, 0);
  for (size_t offset = 0; offset < bytes.size(); ++offset)
    bytes[offset] = value >> (offset % slot.elementSize * 8);
}

void InputMaker::setValue(Input& input, size_t index, Content content) {
  std::vector<uint8_t>& bytes = input.arguments[index].passed.bytes;
  bytes.resize(slots_[index].size);
  for (size_t offset = 0; offset < bytes.size(); offset += sizeof(uint64_t)) {
    const uint64_t value = generate(content, random_.next());
    std::memcpy(&bytes[offset], &value, std::min(sizeof value, bytes.size() - offset));
  }
}

void InputMaker::setDescriptor(Input& input, size_t index, std::span<const uint32_t> words) const {
  const uint64_t address = addressOfArgument(index) - kDescriptorDistance;
  for (size_t word = 0; word < words.size(); ++word)
    input.patches[address + 4 * word] = words[word];
  input.arguments[index].passed = Argument::pointer(
      slots_[index].role == Role::Image ? Argument::Kind::Image : Argument::Kind::Sampler, address);
}

void InputMaker::setImage(Input& input, size_t index) const {
  constexpr std::array<uint32_t, 3> kSizes[] = {{256, 1, 1}, {48, 40, 1}, {24, 20, 6}};
  const unsigned axes = slots_[index].imageAxes;
  Image image{.address = addressOfArgument(index),
              .dimension = static_cast<ImageDimension>(axes - 1),
              .size = kSizes[axes - 1],
              .format = {4, sizeof(float)}};
  image.selects = image.format.identitySelects();
  setDescriptor(input, index, image.openClDescriptor(generation_));
}

void InputMaker::setSampler(Input& input, size_t index, uint32_t flags) const {
  setDescriptor(input, index, Sampler::openClDescriptor(flags).value_or(std::array<uint32_t, 4>{}));
}

Input InputMaker::guess(unsigned number) {
  // Each `local` argument may be padded to its alignment.
  constexpr uint32_t kLocalGranule = 256;
  const Guess& guess = kGuesses[number];
  Input input{.seed = random_.next(), .usualContent = guess.content.value_or(usualContent_)};
  chooseShape(input, axes_, 64);
  const auto locals = static_cast<uint32_t>(std::ranges::count(slots_, Role::Local, &Slot::role));
  const uint32_t share = freeLds_ / std::max(locals, 1U) / kLocalGranule;
  const uint32_t localSize = (std::max(share, 1U) - 1) * kLocalGranule;
  input.dynamicLds = dynamicLds_.value_or(locals == 0 ? localSize : 0);
  input.arguments.resize(slots_.size());
  for (size_t index = 0; index < slots_.size(); ++index) {
    const Slot& slot = slots_[index];
    Input::Argument& argument = input.arguments[index];
    argument.content = slot.content.value_or(input.usualContent);
    switch (slot.role) {
    case Role::Integer:
      setIntegers(input, index,
                  guess.integers +
                      (guess.isRelative ? int64_t{input.grid[0]} * input.block[0] : 0));
      // With no type, it may as well be a float or a pointer.
      if (!slot.content && ((number == 3 && holdsFloats(usualContent_)) ||
                            (guess.content == Content::Aligned && slot.size == 8)))
        setValue(input, index, argument.content);
      break;
    case Role::Value:
      setValue(input, index, argument.content);
      break;
    case Role::Buffer:
      argument.passed = Argument::pointer(Argument::Kind::Buffer, addressOfArgument(index));
      break;
    case Role::Image:
      setImage(input, index);
      break;
    case Role::Sampler:
      setSampler(input, index, kSamplers[0]);
      break;
    case Role::Local:
      argument.passed = {.kind = Argument::Kind::Local, .localSize = localSize};
      break;
    }
  }
  parameters_.conform(input);
  return input;
}

Input InputMaker::uniform(uint32_t value) {
  // What a kernel has if its source sets no bound.
  constexpr uint32_t kAnyBlock = 1024;
  Input input = guess(0);
  input.grid = {1, 1, 1};
  // Launch bounds are most often exact, with a wave to each row.
  if (const uint32_t items = maximumBlock_ < kAnyBlock ? maximumBlock_ : 256;
      requiredBlock_ == Extent{})
    input.block = itemAxes_ > 1 && items % waveSize_ == 0 ? Extent{waveSize_, items / waveSize_, 1}
                                                          : Extent{items, 1, 1};
  if (usualContent_ != Content::Doubles && (usualContent_ != Content::Small || hasMatrixProducts_))
    input.usualContent = Content::MixedFloats;
  input.innerBuffers.clear();
  for (size_t index = 0; index < slots_.size(); ++index)
    input.arguments[index].content = slots_[index].content.value_or(input.usualContent);
  for (const Parameter& parameter : parameters_.all())
    if (parameter.kind == Parameter::Kind::UpperHalf)
      Parameters::set(input, parameter, 0);
    else if (parameter.kind != Parameter::Kind::Float || !parameter.isTyped)
      Parameters::set(input, parameter, parameter.size > 1 ? value : 1);
  parameters_.conform(input);
  return input;
}

uint32_t InputMaker::randomInteger(const Trace& trace) {
  if (trace.constants.empty() || random_.below(2) == 0)
    return random_.pick(kIntegers);
  const uint32_t constant =
      *std::next(trace.constants.begin(), random_.below(trace.constants.size()));
  return constant + random_.pick(std::array{0, 0, 1, 1, -1, 2});
}

void InputMaker::varyArgument(Input& input, const Trace& trace) {
  size_t index = random_.below(slots_.size());
  // Integers decide the most branches.
  if (slots_[index].role != Role::Integer)
    index = random_.below(slots_.size());
  if (!rewarded_.empty() && random_.below(2) == 0)
    index = random_.pick(rewarded_);
  changed_.push_back(index);
  const Slot& slot = slots_[index];
  Input::Argument& argument = input.arguments[index];
  const bool isFloat = slot.content && holdsFloats(*slot.content);
  const Content content = !isFloat ? static_cast<Content>(random_.below(kPlainContentCount))
                          : slot.content == Content::Floats && random_.below(2) == 0
                              ? Content::SignedFloats
                              : *slot.content;
  if (slot.role == Role::Integer && (slot.content || random_.below(4) != 0)) {
    setIntegers(input, index, static_cast<int32_t>(randomInteger(trace)));
  } else if (slot.role == Role::Value && slot.size >= 4 && (!isFloat || slot.elementSize == 4) &&
             random_.below(2) == 0) {
    const uint32_t word = isFloat ? bitsOf(random_.pick(kFloats)) : randomInteger(trace);
    std::memcpy(&argument.passed.bytes[4 * random_.below(slot.size / 4)], &word, sizeof word);
  } else if (slot.role == Role::Integer || slot.role == Role::Value) {
    setValue(input, index, content);
  } else if (slot.role == Role::Sampler) {
    setSampler(input, index, random_.pick(kSamplers));
  } else {
    argument.content = content;
  }
}

void InputMaker::reward() {
  rewarded_.insert(rewarded_.end(), changed_.begin(), changed_.end());
  changed_.clear();
}

/// Descriptors stay as they are.
void InputMaker::patch(Input& input, uint64_t address, uint32_t value) const {
  const size_t index = argumentAt(address).value_or(slots_.size());
  if (index >= slots_.size() || slots_[index].role == Role::Buffer)
    input.patches[address] = value;
}

std::optional<Input> InputMaker::refill(Input input, size_t index, Content content) const {
  if (index >= slots_.size() || holdsFloats(slots_[index].content.value_or(content)) ||
      input.arguments[index].content == content)
    return std::nullopt;
  input.arguments[index].content = content;
  return input;
}

std::optional<Input> InputMaker::match(Input input, const Trace& trace, size_t buffer) const {
  const auto before = input.patches;
  // Only one buffer changes, because the others may be what the values were computed from.
  for (const auto& [address, value] : trace.matches)
    if (argumentAt(address) == buffer)
      patch(input, address, value);
  return input.patches != before ? std::optional(input) : std::nullopt;
}

Input InputMaker::vary(Input input, const Trace& trace) {
  changed_.clear();
  if (!trace.matches.empty() && random_.below(5) == 0) {
    const auto& [address, value] =
        *std::next(trace.matches.begin(), random_.below(trace.matches.size()));
    patch(input, address, value + random_.pick(std::array{0, 0, 1, -1}));
    return input;
  }
  for (uint64_t changes = 1 + random_.below(2 + slots_.size() / 4); changes > 0; --changes) {
    const uint64_t choice = random_.below(12);
    if (choice == 0 || slots_.empty()) {
      chooseShape(input, random_.below(4) == 0 ? 1 + random_.below(axes_) : axes_,
                  random_.pick(std::array{64U, 128U, 256U}));
      input.grid = {random_.pick(std::array{1U, 2U, 3U}),
                    input.dimensions > 1 ? random_.pick(std::array{1U, 2U}) : 1,
                    input.dimensions > 2 ? random_.pick(std::array{1U, 2U}) : 1};
    } else if (choice <= 3 && !trace.fields.empty()) {
      patch(input, *std::next(trace.fields.begin(), random_.below(trace.fields.size())),
            choice == 1 ? bitsOf(random_.pick(kFloats)) : randomInteger(trace));
    } else {
      varyArgument(input, trace);
    }
  }
  parameters_.conform(input);
  return input;
}

} // namespace swell::diff
