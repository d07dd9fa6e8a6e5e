#include "api/arguments.h"

#include "api/boundary.h"

namespace swell::api {
namespace {

using emulator::NumberFormat;

/// By SWELL_CHANNEL_*.
constexpr NumberFormat kChannelTypes[] = {NumberFormat::Float, NumberFormat::Uint,
                                          NumberFormat::Sint, NumberFormat::Unorm,
                                          NumberFormat::Snorm};

void addImage(runtime::ArgumentBinder& binder, const swell_argument& argument,
              std::string_view name) {
  const swell_image image = readSized(static_cast<const swell_image*>(argument.data),
                                      SWELL_SIZE_THROUGH(swell_image, reserved), "swell_image");
  require(image.reserved == 0, "the swell_image sets a field that is newer than this library");
  require(image.channel_type < std::size(kChannelTypes), "the type is no SWELL_CHANNEL_ value");
  const runtime::ImageShape shape{.axes = image.size[2] != 0   ? 3U
                                          : image.size[1] != 0 ? 2U
                                                               : 1U,
                                  .size = {image.size[0], image.size[1], image.size[2]},
                                  .channels = image.channels,
                                  .channelBytes = image.channel_bytes,
                                  .number = kChannelTypes[image.channel_type]};
  binder.addImage(shape, [&](size_t size) {
    return runtime::HostMemory{bytesOf(image.texels, size, name), image.is_const == 0};
  });
}

} // namespace

void addArguments(runtime::ArgumentBinder& binder, std::span<const swell_argument> arguments) {
  for (size_t index = 0; index < arguments.size(); ++index) {
    const swell_argument& argument = arguments[index];
    const std::string name = fmt::format("argument {}", index);
    switch (argument.kind) {
    case SWELL_ARGUMENT_VALUE:
      binder.addValue(bytesOf(argument.data, argument.size, name));
      break;
    case SWELL_ARGUMENT_BUFFER:
    case SWELL_ARGUMENT_CONST_BUFFER:
      binder.addBuffer(
          {bytesOf(argument.data, argument.size, name), argument.kind == SWELL_ARGUMENT_BUFFER});
      break;
    case SWELL_ARGUMENT_NULL:
      binder.addNull();
      break;
    case SWELL_ARGUMENT_LOCAL:
      binder.addLocal(argument.size);
      break;
    case SWELL_ARGUMENT_IMAGE:
      addImage(binder, argument, name);
      break;
    case SWELL_ARGUMENT_SAMPLER:
      binder.addSampler(argument.size);
      break;
    default:
      require(false, fmt::format("the kind of {} is no SWELL_ARGUMENT_ value", name));
    }
  }
}

} // namespace swell::api
