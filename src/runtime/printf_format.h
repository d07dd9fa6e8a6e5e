// Formats a kernel's call of printf on the host, as C and OpenCL C define it.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>

namespace swell::runtime {

enum class Stream : uint8_t { Output, Errors };

/// Takes the text of one call of printf.
using Printer = std::function<void(Stream, std::string_view)>;

/// HIP's arguments: a number takes 8 bytes, and a string is padded to a multiple of 8.
std::string formatHipPrintf(std::string_view format, std::span<const uint8_t> arguments);
/// The same, with the format as the first of them.
std::string formatHipPrintf(std::span<const uint8_t> message);

/// OpenCL's arguments, whose sizes are in the metadata.
std::string formatOpenClPrintf(std::string_view format, std::span<const uint8_t> arguments,
                               std::span<const uint32_t> sizes);

} // namespace swell::runtime
