#include "read/ir_triple.h"

#include <algorithm>

namespace swell {
namespace {

struct ProcessorFamily {
  std::string_view subArchitecture;
  std::string_view generic;
  std::string_view members;
};

constexpr ProcessorFamily kFamilies[] = {
    {"6", "", "gfx600 gfx601 gfx602"},
    {"7", "", "gfx700 gfx701 gfx702 gfx703 gfx704 gfx705"},
    {"8", "", "gfx801 gfx802 gfx803 gfx805"},
    {"9", "gfx9-generic", "gfx900 gfx902 gfx904 gfx906 gfx909 gfx90c"},
    {"9.4", "gfx9-4-generic", "gfx942 gfx950"},
    {"9.5", "gfx9-4-generic", "gfx942 gfx950"},
    {"10", "gfx10-1-generic", "gfx1010 gfx1011 gfx1012 gfx1013"},
    {"10.1", "gfx10-1-generic", "gfx1010 gfx1011 gfx1012 gfx1013"},
    {"10.3", "gfx10-3-generic", "gfx1030 gfx1031 gfx1032 gfx1033 gfx1034 gfx1035 gfx1036"},
    {"11", "gfx11-generic",
     "gfx1100 gfx1101 gfx1102 gfx1103 gfx1150 gfx1151 gfx1152 gfx1153 gfx1154"},
    {"11.7", "gfx11-7-generic", "gfx1170 gfx1171 gfx1172"},
    {"12", "gfx12-generic", "gfx1200 gfx1201"},
    {"12.5", "gfx12-5-generic", "gfx1250 gfx1251"},
    {"13", "gfx13-generic", "gfx1310"}};

const ProcessorFamily* findFamily(std::string_view subArchitecture) {
  const auto* family =
      std::ranges::find(kFamilies, subArchitecture, &ProcessorFamily::subArchitecture);
  return family == std::end(kFamilies) ? nullptr : family;
}

bool isMember(const ProcessorFamily& family, std::string_view processor) {
  return family.members.find(processor) != std::string_view::npos;
}

} // namespace

std::optional<std::string_view> subArchitectureOf(std::string_view triple) {
  constexpr std::string_view kName = "amdgpu";
  std::string_view architecture = triple.substr(0, triple.find('-'));
  if (architecture == "amdgcn")
    return "";
  if (!architecture.starts_with(kName))
    return std::nullopt;
  std::string_view version = architecture.substr(kName.size());
  bool namesOneProcessor = version.size() > 3 && version.find('.') == version.size() - 3;
  if (version.empty() || namesOneProcessor || findFamily(version))
    return version;
  return std::nullopt;
}

std::string impliedProcessor(std::string_view subArchitecture) {
  if (subArchitecture.empty())
    return {};
  if (const ProcessorFamily* family = findFamily(subArchitecture))
    return std::string(family->generic);
  std::string name = "gfx" + std::string(subArchitecture);
  std::erase(name, '.');
  return name;
}

bool suitsSubArchitecture(const Processor& processor, std::string_view subArchitecture) {
  std::string implied = impliedProcessor(subArchitecture);
  if (subArchitecture.empty() || implied == processor.name)
    return true;
  if (const ProcessorFamily* family = findFamily(subArchitecture))
    return isMember(*family, processor.name);
  // Code for a generic processor runs on each of its family.
  return std::ranges::any_of(kFamilies, [&](const ProcessorFamily& family) {
    return family.generic == processor.name && isMember(family, implied);
  });
}

void checkDataLayout(std::string_view layout, SourceLocation location) {
  for (std::string_view rest = layout; !rest.empty();) {
    std::string_view part = rest.substr(0, rest.find('-'));
    rest.remove_prefix(std::min(rest.size(), part.size() + 1));
    // The flag 'o' comes before a pointer's address space, or before the name of that.
    if (part.starts_with('p') && part.find('o') < part.find_first_of(":("))
      fail(location, "swell does not support a data layout whose null pointer is all ones ('{}')",
           part);
  }
}

Os systemOf(std::string_view triple) {
  constexpr std::pair<std::string_view, Os> kSystems[] = {
      {"-amdhsa", Os::Hsa}, {"-amdpal", Os::Pal}, {"-mesa3d", Os::Mesa}};
  for (auto [name, system] : kSystems)
    if (triple.find(name) != std::string_view::npos)
      return system;
  return Os::None;
}

} // namespace swell
