// The formats are those of clang's "Offload Bundler" and "Offloading Design" documents.
#include "elf/bundles.h"

#include "elf/decompress.h"
#include "support/error.h"

#include <algorithm>
#include <cstring>

namespace swell {
namespace {

constexpr std::string_view kCompressedMagic = "CCOB";
constexpr std::string_view kOffloadBinaryMagic = "\x10\xff\x10\xad";

class BundleCursor {
public:
  BundleCursor(std::string_view bytes, uint64_t offset) : bytes_(bytes), offset_(offset) {}

  std::string_view at(uint64_t offset, uint64_t size) const {
    if (offset > bytes_.size() || size > bytes_.size() - offset)
      fail("the offload bundle is damaged or cut short");
    return bytes_.substr(offset, size);
  }
  std::string_view take(uint64_t size) {
    std::string_view part = at(offset_, size);
    offset_ += size;
    return part;
  }
  uint64_t number(size_t size) {
    uint64_t value = 0;
    std::memcpy(&value, take(size).data(), size);
    return value;
  }
  /// The text at the offset that comes next. No name of a target is long.
  std::string_view string() {
    constexpr size_t kLongest = 256;
    uint64_t offset = number(8);
    at(offset, 0);
    std::string_view text = bytes_.substr(offset, kLongest);
    return text.substr(0, text.find('\0'));
  }
  uint64_t offset() const { return offset_; }

private:
  std::string_view bytes_;
  uint64_t offset_;
};

// Each of these returns the size of the wrapper that `bytes` start with.

uint64_t readPlainBundle(std::string_view bytes, UnpackingBudget& budget,
                         const BundleVisitor& visit) {
  BundleCursor cursor(bytes, kBundleMagic.size());
  uint64_t end = 0;
  for (uint64_t count = cursor.number(8); count > 0; --count) {
    uint64_t offset = cursor.number(8);
    uint64_t size = cursor.number(8);
    BundleEntry entry{std::string(cursor.take(cursor.number(8))), cursor.at(offset, size)};
    budget.spend(size);
    visit(entry);
    end = std::max(end, offset + size);
  }
  return std::max(end, cursor.offset());
}

uint64_t readCompressedBundle(std::string_view bytes, UnpackingBudget& budget,
                              const BundleVisitor& visit) {
  constexpr size_t kHashBytes = 8;
  BundleCursor cursor(bytes, kCompressedMagic.size());
  uint64_t version = cursor.number(2);
  uint64_t method = cursor.number(2);
  if (version < 1 || version > 3 || method > static_cast<uint64_t>(Compression::Zstd))
    fail("swell cannot read a compressed bundle of version {} with method {}", version, method);
  size_t sizeBytes = version == 3 ? 8 : 4;
  uint64_t total = version == 1 ? bytes.size() : cursor.number(sizeBytes);
  uint64_t plainSize = cursor.number(sizeBytes);
  cursor.take(kHashBytes);
  if (plainSize > budget.bundleBytes)
    fail("a compressed bundle holds {} bytes, and swell takes {} MiB", plainSize,
         budget.bundleBytes >> 20);
  budget.spend(plainSize);
  std::string_view packed = cursor.take(total - cursor.offset());
  std::string plain = decompress(static_cast<Compression>(method), packed, plainSize);
  if (!plain.starts_with(kBundleMagic))
    fail("the compressed bundle holds no offload bundle");
  readPlainBundle(plain, budget, visit);
  return total - packed.size();
}

uint64_t readOffloadBinary(std::string_view bytes, UnpackingBudget& budget,
                           const BundleVisitor& visit) {
  BundleCursor header(bytes, kOffloadBinaryMagic.size());
  uint64_t version = header.number(4);
  if (version < 1 || version > 2)
    fail("swell cannot read an offload binary of version {}", version);
  uint64_t size = header.number(8);
  BundleCursor entries(header.at(0, size), header.number(8));
  // The first version has one entry, and gives its size here.
  uint64_t count = header.number(8);
  for (count = version == 1 ? 1 : count; count > 0; --count) {
    entries.take(8); // The kinds of the image and of the language, and flags.
    BundleCursor strings(header.at(0, size), entries.number(8));
    std::string_view triple;
    std::string_view processor;
    for (uint64_t left = entries.number(8); left > 0; --left) {
      budget.spend(256);
      std::string_view key = strings.string();
      std::string_view value = strings.string();
      strings.take(version == 1 ? 0 : 8); // The value's length.
      triple = key == "triple" ? value : triple;
      processor = key == "arch" ? value : processor;
    }
    uint64_t offset = entries.number(8);
    BundleEntry entry{fmt::format("offload-{}--{}", triple, processor),
                      entries.at(offset, entries.number(8))};
    budget.spend(entry.contents.size());
    visit(entry);
  }
  return std::max(size, header.offset());
}

} // namespace

void UnpackingBudget::spend(uint64_t bytes) {
  if (bytes > totalBytes)
    fail("the file holds more device code than swell will unpack");
  totalBytes -= bytes;
}

bool looksLikeBundle(std::string_view bytes) {
  return bytes.starts_with(kBundleMagic) || bytes.starts_with(kCompressedMagic) ||
         bytes.starts_with(kOffloadBinaryMagic);
}

void readBundles(std::string_view bytes, UnpackingBudget& budget, const BundleVisitor& visit) {
  while (true) {
    bytes.remove_prefix(std::min(bytes.find_first_not_of('\0'), bytes.size()));
    if (bytes.empty())
      return;
    if (!looksLikeBundle(bytes))
      fail("the device code is in no form that swell knows");
    auto* read = bytes.starts_with(kBundleMagic)       ? readPlainBundle
                 : bytes.starts_with(kCompressedMagic) ? readCompressedBundle
                                                       : readOffloadBinary;
    bytes.remove_prefix(read(bytes, budget, visit));
  }
}

} // namespace swell
