#include "elf/decompress.h"

#include "support/error.h"

#include <algorithm>
#include <memory>

#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

namespace swell {
namespace {

/// The window of 1 GiB that the largest bundle could use. Clang asks for long-distance matching.
constexpr int kLargestWindowLog2 = 30;

/// Makes more room. One byte beyond `size` shows that the stream is too long.
bool growOutput(std::string& out, uint64_t size) {
  constexpr uint64_t kFirstBytes = 1 << 16;
  if (out.size() > size)
    return false;
  out.resize(std::min<uint64_t>(std::max<uint64_t>(4 * out.size(), kFirstBytes), size + 1));
  return true;
}

// Each returns whether the stream has ended, and leaves in `out` what it held.

bool inflateZlib(std::string_view& packed, uint64_t size, std::string& out) {
  z_stream stream{};
  if (inflateInit(&stream) != Z_OK)
    throw std::bad_alloc();
  std::unique_ptr<z_stream, int (*)(z_stream*)> owner(&stream, inflateEnd);
  stream.next_in = reinterpret_cast<const Bytef*>(packed.data());
  stream.avail_in = std::min<size_t>(packed.size(), UINT32_MAX);
  int status = Z_OK;
  while (status == Z_OK && (stream.avail_out != 0 || growOutput(out, size))) {
    stream.next_out = reinterpret_cast<Bytef*>(out.data()) + stream.total_out;
    stream.avail_out = std::min<size_t>(out.size() - stream.total_out, UINT32_MAX);
    status = inflate(&stream, Z_NO_FLUSH);
  }
  packed.remove_prefix(stream.total_in);
  out.resize(stream.total_out);
  return status == Z_STREAM_END;
}

bool inflateZstd(std::string_view& packed, uint64_t size, std::string& out) {
  std::unique_ptr<ZSTD_DCtx, size_t (*)(ZSTD_DCtx*)> context(ZSTD_createDCtx(), ZSTD_freeDCtx);
  if (!context)
    throw std::bad_alloc();
  ZSTD_DCtx_setParameter(context.get(), ZSTD_d_windowLogMax, kLargestWindowLog2);
  ZSTD_inBuffer input{packed.data(), packed.size(), 0};
  ZSTD_outBuffer output{nullptr, 0, 0};
  size_t status = 1;
  while (status != 0 && !ZSTD_isError(status) &&
         (output.pos == output.size ? growOutput(out, size) : input.pos < input.size)) {
    output = {out.data(), out.size(), output.pos};
    status = ZSTD_decompressStream(context.get(), &output, &input);
  }
  packed.remove_prefix(input.pos);
  out.resize(output.pos);
  return status == 0;
}

} // namespace

std::string decompress(Compression method, std::string_view& packed, uint64_t size) {
  std::string out;
  if (!(method == Compression::Zlib ? inflateZlib : inflateZstd)(packed, size, out) ||
      out.size() != size)
    fail("the compressed data is damaged, or is not of the size that its header gives");
  return out;
}

} // namespace swell
