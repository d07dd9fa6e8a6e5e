// Decompression, by zlib and zstd.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace swell {

/// The values are those of a compressed bundle's header.
enum class Compression : uint8_t { Zlib, Zstd };

/// Takes one stream from the start of `packed`, and throws unless it has exactly `size` bytes.
/// Memory is taken only as the bytes come.
std::string decompress(Compression method, std::string_view& packed, uint64_t size);

} // namespace swell
