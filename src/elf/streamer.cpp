#include "elf/streamer.h"

#include "elf/elf_builder.h"
#include "support/error.h"

#include <algorithm>

namespace swell {
namespace {

/// Each may bring a table of relocations and a group, and ELF numbers them all in 16 bits.
constexpr size_t kMaxSections = 21000;
constexpr uint64_t kMaxZeroedBytes = uint64_t{1} << 62;

uint32_t elfFlags(const Subtarget& target) {
  constexpr uint32_t kGenericVersion = 1 << 24;
  uint32_t flags = target.processor->elfMachine;
  // Only HSA tells "any" from "on". Setting has the values of its two fields.
  if (target.os != Os::Hsa)
    return flags | uint32_t{target.has(Feature::Xnack)} << 8 |
           uint32_t{target.has(Feature::SramEcc)} << 9;
  return flags | static_cast<uint32_t>(target.xnack) << 8 |
         static_cast<uint32_t>(target.sramEcc) << 10 |
         (target.has(Feature::GenericTarget) ? kGenericVersion : 0);
}

} // namespace

std::string targetId(const Subtarget& target) {
  std::string id = fmt::format("amdgcn-amd-{}--{}", kOsNames[static_cast<unsigned>(target.os)],
                               target.processor->name);
  for (auto [name, setting] :
       {std::pair("sramecc", target.sramEcc), std::pair("xnack", target.xnack)})
    if (setting == Setting::On || setting == Setting::Off)
      id += fmt::format(":{}{}", name, setting == Setting::On ? '+' : '-');
  return id;
}

Subtarget targetOfId(std::string_view id, Os os) {
  Subtarget target(findProcessor(id.substr(0, id.find(':'))), os);
  for (size_t colon = 0; (colon = id.find(':')) != id.npos;) {
    id.remove_prefix(colon + 1);
    std::string_view setting = id.substr(0, id.find(':'));
    std::string_view name = setting.substr(0, setting.size() - 1);
    if ((name != "xnack" && name != "sramecc") || (setting.back() != '+' && setting.back() != '-'))
      fail("a target's setting is xnack or sramecc with + or -, and not '{}'", setting);
    if ((name == "xnack" ? target.xnack : target.sramEcc) == Setting::Unsupported)
      fail("{} has no {}", target.processor->name, name);
    target.applyFeatures(setting.back() + std::string(name));
  }
  return target;
}

void checkCodeObjectVersion(const Subtarget& target, unsigned version) {
  if (target.os == Os::Hsa && target.has(Feature::GenericTarget) && version < 6)
    fail("{} needs code object version 6", target.processor->name);
}

void Streamer::setTarget(const Subtarget& target, unsigned codeObjectVersion) {
  bool isHsa = target.os == Os::Hsa;
  object.flags = elfFlags(target);
  object.osAbi = kOsAbis[static_cast<unsigned>(target.os)];
  object.abiVersion = isHsa ? codeObjectVersion - kFirstCodeObjectVersion : 0;
}

bool Streamer::switchTo(ObjectSection wanted, uint32_t unique) {
  std::string key = wanted.name;
  if (!wanted.group.empty() || unique != 0)
    key += fmt::format("{0}{1}{0}{2}", '\0', wanted.group, unique);
  if (object.sections.size() == kMaxSections && !sections_.contains(key))
    fail("an object can have {} sections", kMaxSections);
  auto [entry, isNew] = sections_.try_emplace(std::move(key), object.sections.size());
  current_ = entry->second;
  if (isNew)
    object.sections.push_back(std::move(wanted));
  return isNew;
}

void Streamer::fill(uint64_t size, std::string_view pattern) {
  ObjectSection& to = section();
  bool isStored = to.kind != SectionKind::Zeroed;
  bool isZero = pattern.find_first_not_of('\0') == std::string_view::npos;
  if (size > (isStored ? kMaxSectionBytes : kMaxZeroedBytes) - to.size)
    fail("section '{}' would take more than 2 GiB", to.name);
  if (!isStored && !isZero && size != 0)
    fail("section '{}' can hold only zeros", to.name);
  to.size += size;
  while (!isZero && isStored && to.bytes.size() < to.size)
    to.bytes += pattern;
  to.bytes.resize(isStored ? to.size : 0);
}

void Streamer::align(uint64_t alignment, std::string_view pattern, uint64_t mostBytes) {
  if (alignment >= kMaxSectionBytes)
    fail("section '{}' would take more than 2 GiB", section().name);
  section().alignment = std::max(section().alignment, alignment);
  uint64_t padding = alignUp(offset(), alignment) - offset();
  if (padding > mostBytes)
    return;
  if (pattern.empty() && section().kind == SectionKind::Text)
    pattern = bytesOf(kNopWord);
  uint64_t odd = pattern.empty() ? 0 : padding % pattern.size();
  fill(odd);
  fill(padding - odd, pattern);
}

void Streamer::patch(uint32_t section, uint64_t offset, std::string_view bytes) {
  std::string& contents = object.sections[section].bytes;
  SWELL_CHECK(offset + bytes.size() <= contents.size());
  bytes.copy(contents.data() + offset, bytes.size());
}

void Streamer::addNote(std::string_view owner, uint32_t type, std::string_view contents) {
  uint32_t before = current_;
  switchTo({".note", SectionKind::Note});
  Elf64_Nhdr header{static_cast<uint32_t>(owner.size()), static_cast<uint32_t>(contents.size()),
                    type};
  for (std::string_view part : {std::string_view(), bytesOf(header), owner, contents}) {
    append(part);
    align(sizeof(uint32_t));
  }
  current_ = before;
}

void Streamer::identify(std::string_view tool) {
  uint32_t before = current_;
  if (switchTo({.name = ".comment",
                .kind = SectionKind::Debug,
                .flags = SHF_MERGE | SHF_STRINGS,
                .entrySize = 1}))
    fill(1);
  append(tool);
  fill(1);
  current_ = before;
}

uint32_t Streamer::addSymbol(ObjectSymbol symbol) {
  object.symbols.push_back(std::move(symbol));
  return object.symbols.size() - 1;
}

uint32_t Streamer::sectionSymbol(uint32_t section) {
  sectionSymbols_.resize(std::max<size_t>(sectionSymbols_.size(), section + 1));
  if (sectionSymbols_[section] == 0)
    sectionSymbols_[section] = addSymbol({"", section, 0, 0, STT_SECTION, STB_LOCAL}) + 1;
  return sectionSymbols_[section] - 1;
}

} // namespace swell
