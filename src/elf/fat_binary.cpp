#include "elf/fat_binary.h"

#include "elf/elf_reader.h"
#include "support/error.h"

#include <algorithm>
#include <charconv>

namespace swell {
namespace {

constexpr std::string_view kArchiveMagic = "!<arch>\n";
constexpr std::string_view kThinArchiveMagic = "!<thin>\n";

/// Anything but an archive. What is none of these, such as a member of bitcode, has no device code.
void readContainer(std::string_view bytes, UnpackingBudget& budget, const BundleVisitor& visit) {
  if (looksLikeBundle(bytes))
    return readBundles(bytes, budget, visit);
  if (!looksLikeElf(asBytes(bytes)))
    return;
  if (isForAmdGpu(asBytes(bytes)))
    return visit({"", bytes});
  for (const ElfSection& section : readHostSections(asBytes(bytes))) {
    std::string_view contents = asText(section.contents);
    bool isEntry = section.name.starts_with(kBundleMagic);
    if (!isEntry && section.name != ".hip_fatbin" && section.name != ".llvm.offloading")
      continue;
    budget.spend(contents.size() + section.name.size());
    if (isEntry)
      visit({std::string(section.name.substr(kBundleMagic.size())), contents});
    else
      readBundles(contents, budget, visit);
  }
}

uint64_t archiveNumber(std::string_view field, uint64_t most) {
  uint64_t value = 0;
  if (std::from_chars(field.data(), field.data() + field.size(), value).ec != std::errc() ||
      value > most)
    fail("the archive is damaged or cut short");
  return value;
}

/// GNU's form keeps long names in a member of their own, and BSD's before the contents.
template <class Visit>
void forEachMember(std::string_view bytes, Visit visit) {
  constexpr size_t kHeaderBytes = 60;
  constexpr size_t kNameBytes = 16;
  constexpr size_t kSizeOffset = 48;
  constexpr size_t kLongestName = 4096;
  std::string_view longNames;
  for (bytes.remove_prefix(kArchiveMagic.size()); !bytes.empty();) {
    if (bytes.size() < kHeaderBytes)
      fail("the archive is damaged or cut short");
    uint64_t size = archiveNumber(bytes.substr(kSizeOffset, 10), bytes.size() - kHeaderBytes);
    std::string_view name = bytes.substr(0, kNameBytes);
    std::string_view contents = bytes.substr(kHeaderBytes, size);
    bytes.remove_prefix(std::min<uint64_t>(kHeaderBytes + size + size % 2, bytes.size()));
    if (name.starts_with("// "))
      longNames = contents;
    if (name.starts_with("#1/")) {
      name = contents.substr(0, archiveNumber(name.substr(3), size));
      contents.remove_prefix(name.size());
    } else if (name[0] == '/' && name[1] >= '0' && name[1] <= '9') {
      name = longNames.substr(archiveNumber(name.substr(1), longNames.size()), kLongestName);
    } else if (name[0] == '/') {
      continue;
    }
    name = name.substr(0, std::min(name.find('\n'), kLongestName));
    visit(name.substr(0, name.find_last_not_of(std::string_view("/ \0", 3)) + 1), contents);
  }
}

} // namespace

bool looksLikeBinary(std::string_view bytes) {
  return looksLikeElf(asBytes(bytes)) || looksLikeBundle(bytes) ||
         bytes.starts_with(kArchiveMagic) || bytes.starts_with(kThinArchiveMagic);
}

void readFatBinary(std::string_view bytes, UnpackingBudget& budget,
                   const std::function<void(std::string_view, const BundleEntry&)>& visit) {
  auto readMember = [&](std::string_view member, std::string_view contents) {
    readContainer(contents, budget, [&](const BundleEntry& entry) {
      if ((entry.id.empty() || entry.isForAmdGpu()) && !entry.contents.empty())
        visit(member, entry);
    });
  };
  if (bytes.starts_with(kThinArchiveMagic))
    fail("a thin archive holds only the names of its members; give swell those files");
  if (!readArchive(bytes, readMember))
    readMember("", bytes);
}

bool readArchive(std::string_view bytes,
                 const std::function<void(std::string_view, std::string_view)>& visit) {
  if (bytes.starts_with(kArchiveMagic))
    forEachMember(bytes, visit);
  return bytes.starts_with(kArchiveMagic);
}

} // namespace swell
