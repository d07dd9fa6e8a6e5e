// The buffer starts with the bytes used and the bytes available, and `__printf_alloc` moves the
// first on. The metadata describes a call as "ID:N:SIZE1:...:SIZEN:FORMAT". OpenCL's record is that
// ID and the arguments. HIP's calls all have the ID 0 and a FORMAT of "HASH,TEXT"; its record is a
// control word, the hash or else the format itself, and the arguments.
#include "runtime/printf_buffer.h"

#include <algorithm>
#include <charconv>
#include <cstring>
#include <numeric>
#include <optional>
#include <unordered_map>

namespace swell::runtime {
namespace {

/// When it is full, printf returns -1. Its pages cost nothing until they are used.
constexpr uint32_t kPrintfBufferBytes = 256 << 20;

struct PrintfHeader {
  uint32_t used;
  uint32_t available;
};
constexpr PrintfHeader kEmptyHeader{0, kPrintfBufferBytes - sizeof(PrintfHeader)};

constexpr uint32_t kRecordGoesToErrors = 1;
constexpr uint32_t kRecordHasHash = 2;
constexpr unsigned kRecordSizeShift = 2;

struct PrintfCall {
  std::vector<uint32_t> sizes;
  std::string format;
};

/// By ID or by hash.
struct PrintfCalls {
  std::unordered_map<uint64_t, PrintfCall> calls;
  bool isHip = false;
};

template <class T>
bool takeNumberBefore(char separator, std::string_view& text, T& value, int base = 10) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, base);
  text.remove_prefix(end - text.data());
  if (error != std::errc() || !text.starts_with(separator))
    return false;
  text.remove_prefix(1);
  return true;
}

/// LLVM escapes just these in OpenCL's formats.
std::string unescapeFormat(std::string_view text) {
  constexpr std::pair<std::string_view, char> kEscapes[] = {
      {"\\a", '\a'}, {"\\b", '\b'}, {"\\f", '\f'}, {"\\n", '\n'},
      {"\\r", '\r'}, {"\\v", '\v'}, {"\\72", ':'}};
  std::string plain;
  while (!text.empty()) {
    const auto* escape = std::ranges::find_if(
        kEscapes, [&](const auto& each) { return text.starts_with(each.first); });
    const bool found = escape != std::end(kEscapes);
    plain += found ? escape->second : text[0];
    text.remove_prefix(found ? escape->first.size() : 1);
  }
  return plain;
}

PrintfCalls parsePrintfCalls(std::span<const std::string> formats) {
  PrintfCalls parsed;
  for (std::string_view text : formats) {
    uint64_t key = 0;
    uint32_t count = 0;
    bool valid = takeNumberBefore(':', text, key) && takeNumberBefore(':', text, count);
    PrintfCall call;
    for (; valid && count != 0; --count)
      valid = takeNumberBefore(':', text, call.sizes.emplace_back());
    const bool isHip = key == 0;
    if (!valid || (isHip && !takeNumberBefore(',', text, key, 16)))
      continue;
    parsed.isHip |= isHip;
    call.format = isHip ? std::string(text) : unescapeFormat(text);
    parsed.calls.emplace(key, std::move(call));
  }
  return parsed;
}

/// Each of these prints the record whose first word is `first`, and returns how much of the `rest`
/// belongs to it.
std::optional<size_t> printOpenClRecord(const PrintfCalls& known, uint32_t first,
                                        std::span<const uint8_t> rest, const Printer& print) {
  const auto call = known.calls.find(first);
  if (call == known.calls.end())
    return std::nullopt;
  const std::vector<uint32_t>& sizes = call->second.sizes;
  const size_t size = std::accumulate(sizes.begin(), sizes.end(), size_t{0});
  if (size > rest.size())
    return std::nullopt;
  print(Stream::Output, formatOpenClPrintf(call->second.format, rest.first(size), sizes));
  return size;
}

std::optional<size_t> printHipRecord(const PrintfCalls& known, uint32_t first,
                                     std::span<const uint8_t> rest, const Printer& print) {
  const size_t size = (first >> kRecordSizeShift) - sizeof first;
  uint64_t hash = 0;
  if (size > rest.size() || size < sizeof hash)
    return std::nullopt;
  const Stream stream = (first & kRecordGoesToErrors) != 0 ? Stream::Errors : Stream::Output;
  if ((first & kRecordHasHash) == 0) {
    print(stream, formatHipPrintf(rest.first(size)));
    return size;
  }
  std::memcpy(&hash, rest.data(), sizeof hash);
  const auto call = known.calls.find(hash);
  if (call == known.calls.end())
    return std::nullopt;
  print(stream, formatHipPrintf(call->second.format, rest.first(size).subspan(sizeof hash)));
  return size;
}

} // namespace

PrintfBuffer::PrintfBuffer(emulator::Memory& memory)
    : region_(memory.adopt("the printf buffer", emulator::HostBytes::zeros(kPrintfBufferBytes),
                           emulator::Protection::ReadWrite)) {
  std::memcpy(region_.bytes.data(), &kEmptyHeader, sizeof kEmptyHeader);
}

bool PrintfBuffer::drain(std::span<const std::string> formats, const Printer& print) {
  PrintfHeader header{};
  std::memcpy(&header, region_.bytes.data(), sizeof header);
  std::memcpy(region_.bytes.data(), &kEmptyHeader, sizeof kEmptyHeader);
  if (header.used == 0)
    return true;
  const PrintfCalls known = parsePrintfCalls(formats);
  const std::span<uint8_t> used =
      region_.bytes.subspan(sizeof header, std::min(header.used, kEmptyHeader.available));
  std::span<const uint8_t> rest = used;
  for (uint32_t first = 0; rest.size() >= sizeof first;) {
    std::memcpy(&first, rest.data(), sizeof first);
    const std::optional<size_t> size = (known.isHip ? printHipRecord : printOpenClRecord)(
        known, first, rest.subspan(sizeof first), print);
    if (!size)
      break;
    rest = rest.subspan(sizeof first + *size);
  }
  // A kernel that faults may leave a record unwritten, and an old one must not show through.
  std::ranges::fill(used, 0);
  return rest.empty();
}

} // namespace swell::runtime
