#include "cli/kernel_arguments.h"

#include "cli/argument_spelling.h"
#include "support/error.h"

#include <algorithm>

namespace swell {
namespace {

using namespace emulator;

/// The shape is (height, width) or (depth, height, width), then the channels if there is one more
/// axis. With three axes, the argument's OpenCL type says which is meant.
runtime::ImageShape shapeOf(const NpyArray& array, const ArgumentSpelling& spelling,
                            std::string_view typeName) {
  const size_t rank = array.shape().size();
  const size_t axes = typeName.starts_with("image1d")   ? 1
                      : typeName.starts_with("image2d") ? 2
                      : typeName.starts_with("image3d") || rank == 4
                          ? 3
                          : std::clamp<size_t>(rank, 1, 2);
  const uint64_t channels = rank == axes + 1 ? array.shape().back() : 1;
  if ((rank != axes && rank != axes + 1) || (channels != 1 && channels != 2 && channels != 4))
    fail("'{}' is not a {}-D image: it needs {} axes, and may have one more of 1, 2 or 4 channels",
         spelling.path, axes, axes);
  runtime::ImageShape shape{
      .axes = static_cast<unsigned>(axes), .channels = channels, .channelBytes = array.type().size};
  std::reverse_copy(array.shape().begin(), array.shape().begin() + axes, shape.size.begin());
  if (array.type().kind == 'u')
    shape.number = spelling.normalized ? NumberFormat::Unorm : NumberFormat::Uint;
  else if (array.type().kind == 'i')
    shape.number = spelling.normalized ? NumberFormat::Snorm : NumberFormat::Sint;
  else if (array.type().kind != 'f' || spelling.normalized)
    fail("'{}' has the wrong type: image: takes floats and integers, and image-norm: only integers",
         spelling.path);
  return shape;
}

std::string_view typeNameOf(const KernelMetadata& kernel, size_t index) {
  for (const ArgumentMetadata& argument : kernel.arguments)
    if (!argument.isHidden() && index-- == 0)
      return argument.typeName;
  return {};
}

/// Bytes are never converted, so numbers of another type would give wrong results in silence. Only
/// OpenCL's metadata has types. `kind` is NumPy's letter; records and `uint8` are raw bytes.
void checkType(size_t index, std::string_view typeName, char kind, uint64_t bytes) {
  struct Number {
    std::string_view name;
    bool isFloat;
    unsigned bytes;
  };
  // A pointer to char may point to anything.
  constexpr Number kNumbers[] = {{"short", false, 2}, {"int", false, 4},  {"long", false, 8},
                                 {"half", true, 2},   {"float", true, 4}, {"double", true, 8}};
  std::string_view element = typeName.substr(0, typeName.find_first_of("123468*"));
  element.remove_prefix(element.starts_with('u'));
  const Number* wanted = std::ranges::find(kNumbers, element, &Number::name);
  if (wanted == std::end(kNumbers) || typeName.ends_with("**") || kind == 'V' ||
      (kind == 'u' && bytes == 1))
    return;
  const bool isFloat = kind == 'f' || kind == 'c';
  if (kind == 'c')
    bytes /= 2;
  if (wanted->isFloat != isFloat || wanted->bytes != bytes)
    fail("argument {} has the type '{}', but is given {}-bit {}; convert it, or pass its bytes as "
         "{}",
         index, typeName, 8 * bytes, isFloat ? "floats" : "integers",
         typeName.ends_with('*') ? "a uint8 array" : "bytes:HEX");
}

} // namespace

ArrayArguments addArguments(runtime::ArgumentBinder& binder, std::span<const std::string> texts,
                            const KernelMetadata& kernel) {
  ArrayArguments arrays;
  for (size_t index = 0; index < texts.size(); ++index) {
    const ArgumentSpelling spelling = parseArgument(texts[index]);
    const Argument& argument = spelling.argument;
    const std::string_view typeName = typeNameOf(kernel, index);
    if (argument.kind == Argument::Kind::Value) {
      if (!texts[index].starts_with("bytes:") && !typeName.ends_with('*') &&
          typeName.find_first_of("123468") == std::string_view::npos)
        checkType(index, typeName, texts[index][0], argument.bytes.size());
      binder.addValue(argument.bytes);
    } else if (argument.kind == Argument::Kind::Null) {
      binder.addNull();
    } else if (argument.kind == Argument::Kind::Local) {
      binder.addLocal(argument.localSize);
    } else if (argument.kind == Argument::Kind::Sampler) {
      binder.addSampler(spelling.samplerFlags);
    } else {
      NpyArray& array = arrays.try_emplace(index, spelling.path).first->second;
      if (typeName.ends_with('*'))
        checkType(index, typeName, array.type().kind, array.type().size);
      if (argument.kind == Argument::Kind::Buffer)
        binder.addBuffer({array.data()});
      else
        binder.addImage(shapeOf(array, spelling, typeName),
                        [&](size_t) { return runtime::HostMemory{array.data()}; });
    }
  }
  return arrays;
}

} // namespace swell
