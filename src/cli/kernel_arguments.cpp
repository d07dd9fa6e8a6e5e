// Parses `KIND:VALUE` arguments, and makes images and samplers as ROCm's OpenCL runtime does.
#include "cli/kernel_arguments.h"

#include "cli/npy.h"
#include "emulator/image.h"
#include "support/bits.h"
#include "support/error.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstring>

namespace swell {
namespace {

using namespace emulator;

struct ScalarType {
  std::string_view name;
  unsigned bytes;
};

constexpr ScalarType kScalarTypes[] = {{"i8", 1},  {"i16", 2}, {"i32", 4}, {"i64", 8},
                                       {"u8", 1},  {"u16", 2}, {"u32", 4}, {"u64", 8},
                                       {"f16", 2}, {"f32", 4}, {"f64", 8}};

struct SamplerFlag {
  std::string_view name;
  uint32_t value;
};

constexpr uint32_t kNearest = 0x10;
constexpr uint32_t kLinear = 0x20;
constexpr SamplerFlag kSamplerFlags[] = {{"CLK_NORMALIZED_COORDS_FALSE", 0},
                                         {"CLK_NORMALIZED_COORDS_TRUE", 1},
                                         {"CLK_ADDRESS_NONE", 0},
                                         {"CLK_ADDRESS_CLAMP_TO_EDGE", 2},
                                         {"CLK_ADDRESS_CLAMP", 4},
                                         {"CLK_ADDRESS_REPEAT", 6},
                                         {"CLK_ADDRESS_MIRRORED_REPEAT", 8},
                                         {"CLK_FILTER_NEAREST", kNearest},
                                         {"CLK_FILTER_LINEAR", kLinear}};

/// An argument as it was spelt. An image or buffer has a path; a sampler's bytes are its
/// descriptor.
struct Spelling {
  Argument argument;
  std::string path;
  bool normalized = false;
};

std::vector<uint8_t> bytesAt(const void* data, size_t size) {
  const auto* bytes = static_cast<const uint8_t*>(data);
  return {bytes, bytes + size};
}

template <class T, class... Base>
bool parseWhole(std::string_view text, T& value, Base... base) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, base...);
  return error == std::errc() && end == text.data() + text.size();
}

/// Hexadecimal gives the bits, so it may fill a signed type too.
uint64_t parseInteger(std::string_view text, unsigned bits, bool isSigned) {
  std::string_view digits = text;
  const bool negative = digits.starts_with('-');
  digits.remove_prefix(negative ? 1 : 0);
  const bool hexadecimal = digits.starts_with("0x") || digits.starts_with("0X");
  digits.remove_prefix(hexadecimal ? 2 : 0);
  uint64_t magnitude = 0;
  const uint64_t limit = negative ? (isSigned ? lowBits(bits - 1) + 1 : 0)
                                  : lowBits(isSigned && !hexadecimal ? bits - 1 : bits);
  if (!parseWhole(digits, magnitude, hexadecimal ? 16 : 10) || magnitude > limit)
    fail("'{}' is not {} {}-bit integer", text, isSigned ? "a signed" : "an unsigned", bits);
  return negative ? -magnitude : magnitude;
}

uint64_t parseFloat(const std::string& text, unsigned bytes) {
  char* end = nullptr;
  const double value = std::strtod(text.c_str(), &end);
  if (text.empty() || *end != 0)
    fail("'{}' is not a number", text);
  if (bytes == sizeof(float))
    return bitsOf(std::strtof(text.c_str(), nullptr));
  return bytes == sizeof(double) ? bitsOf(value) : doubleToHalf(value);
}

std::vector<uint8_t> parseHex(std::string_view text) {
  std::vector<uint8_t> bytes(text.size() / 2);
  bool valid = text.size() % 2 == 0;
  for (size_t i = 0; i < bytes.size(); ++i)
    valid &= parseWhole(text.substr(2 * i, 2), bytes[i], 16);
  if (!valid)
    fail("'{}' is not pairs of hexadecimal digits", text);
  return bytes;
}

std::vector<uint8_t> parseSampler(std::string_view text) {
  uint32_t flags = 0;
  for (size_t start = 0; start <= text.size();) {
    const std::string_view word = text.substr(start, text.find_first_of("|,", start) - start);
    const SamplerFlag* flag = std::ranges::find(kSamplerFlags, word, &SamplerFlag::name);
    if (flag == std::end(kSamplerFlags) && (word.empty() || word[0] > '9'))
      fail("'{}' is neither a number nor one of OpenCL's CLK_ sampler flags", word);
    flags |= flag != std::end(kSamplerFlags) ? flag->value : parseInteger(word, 32, false);
    start += word.size() + 1;
  }
  const auto words = Sampler::openClDescriptor((flags & kLinear) != 0 ? flags : flags | kNearest);
  if (!words)
    fail("'{}' is not a valid combination of OpenCL's sampler flags", text);
  return bytesAt(words->data(), sizeof *words);
}

Spelling parse(const std::string& text) {
  using enum Argument::Kind;
  if (text == "null")
    return {{Null}};
  const size_t colon = text.find(':');
  const std::string kind = colon == std::string::npos ? "" : text.substr(0, colon);
  const std::string value = text.substr(colon + 1);
  if (const ScalarType* type = std::ranges::find(kScalarTypes, kind, &ScalarType::name);
      type != std::end(kScalarTypes)) {
    const uint64_t bits = kind[0] == 'f' ? parseFloat(value, type->bytes)
                                         : parseInteger(value, 8 * type->bytes, kind[0] == 'i');
    return {{Value, bytesAt(&bits, type->bytes)}};
  }
  if (kind == "bytes")
    return {{Value, parseHex(value)}};
  if (kind == "local")
    return {{.kind = Local, .localSize = static_cast<uint32_t>(parseInteger(value, 32, false))}};
  if (kind == "sampler")
    return {{Argument::Kind::Sampler, parseSampler(value)}};
  if (kind == "image" || kind == "image-norm")
    return {{Argument::Kind::Image}, value, kind == "image-norm"};
  if (!text.ends_with(".npy"))
    fail("'{}' is none of FILE.npy, i8: to u64:, f16: to f64:, local:, bytes:, image:, "
         "image-norm:, sampler: and null",
         text);
  return {{Buffer}, text};
}

/// The shape is (height, width) or (depth, height, width), then the channels if there is one more
/// axis. With three axes, the argument's OpenCL type says which is meant.
Image describeImage(const NpyArray& array, const Spelling& spelling, std::string_view typeName) {
  const size_t rank = array.shape.size();
  const size_t axes = typeName.starts_with("image1d")   ? 1
                      : typeName.starts_with("image2d") ? 2
                      : typeName.starts_with("image3d") || rank == 4
                          ? 3
                          : std::clamp<size_t>(rank, 1, 2);
  const uint64_t channels = rank == axes + 1 ? array.shape.back() : 1;
  if ((rank != axes && rank != axes + 1) || (channels != 1 && channels != 2 && channels != 4))
    fail("'{}' is not a {}-D image: it needs {} axes, and may have one more of 1, 2 or 4 channels",
         spelling.path, axes, axes);
  Image image{.dimension = static_cast<ImageDimension>(axes - 1)};
  for (size_t axis = 0; axis < axes; ++axis) {
    const uint64_t size = array.shape[axes - 1 - axis];
    if (size == 0 || size > Image::kLargestSize[axis])
      fail("'{}' is empty, or too large for an image", spelling.path);
    image.size[axis] = size;
  }
  image.format = {static_cast<uint8_t>(channels), static_cast<uint8_t>(array.elementSize)};
  if (array.kind == 'u')
    image.format.number = spelling.normalized ? NumberFormat::Unorm : NumberFormat::Uint;
  else if (array.kind == 'i')
    image.format.number = spelling.normalized ? NumberFormat::Snorm : NumberFormat::Sint;
  const bool known =
      array.kind == 'u' || array.kind == 'i' || (array.kind == 'f' && !spelling.normalized);
  if (!known || !image.format.code(Generation::Gfx11))
    fail("'{}' has the wrong type: image: takes float16, float32 and integers of up to 32 bits, "
         "and image-norm: takes integers of 8 or 16",
         spelling.path);
  image.selects = image.format.identitySelects();
  return image;
}

std::string_view typeNameOf(const KernelMetadata& kernel, size_t index) {
  for (const ArgumentMetadata& argument : kernel.arguments)
    if (!argument.isHidden() && index-- == 0)
      return argument.typeName;
  return {};
}

} // namespace

std::string checkArgumentSpelling(const std::string& text) {
  try {
    parse(text);
    return {};
  } catch (const Error& error) {
    return error.what();
  }
}

KernelArguments loadArguments(std::span<const std::string> texts, const KernelMetadata& kernel,
                              const CodeObject& object) {
  Memory& memory = object.memory();
  KernelArguments arguments;
  for (size_t index = 0; index < texts.size(); ++index) {
    Spelling spelling = parse(texts[index]);
    Argument& argument = spelling.argument;
    const std::string name = fmt::format("argument {}", index);
    const auto pointToDescriptor = [&](std::vector<uint8_t> bytes) {
      const Region& region =
          memory.allocate("the descriptor of " + name, std::move(bytes), Protection::ReadOnly);
      argument = Argument::pointer(argument.kind, region.address);
    };
    if (argument.kind == Argument::Kind::Sampler) {
      pointToDescriptor(argument.bytes);
    } else if (argument.kind == Argument::Kind::Buffer || argument.kind == Argument::Kind::Image) {
      NpyArray array = readNpy(spelling.path);
      const Region& region = memory.allocate(name, std::move(array.data), Protection::ReadWrite);
      arguments.arrays.push_back({index, array.header, &region});
      argument = Argument::pointer(argument.kind, region.address);
      if (argument.kind == Argument::Kind::Image) {
        Image image = describeImage(array, spelling, typeNameOf(kernel, index));
        image.address = region.address;
        const std::vector<uint32_t> words = image.openClDescriptor(object.target().generation());
        pointToDescriptor(bytesAt(words.data(), std::span(words).size_bytes()));
      }
    }
    arguments.values.push_back(std::move(argument));
  }
  return arguments;
}

} // namespace swell
