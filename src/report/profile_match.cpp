#include "report/profile_match.h"

#include <algorithm>
#include <map>

namespace swell::report {
namespace {

std::string_view mnemonicIn(std::string_view text) {
  return text.substr(0, text.find(' '));
}

/// What each row cost. Empty unless all that ran within the kernel's bytes is in the code. Operands
/// are not compared, since linking changes them.
std::vector<runtime::Cost> costsOfRows(const FunctionReport& function,
                                       const runtime::KernelProfile& profiled) {
  const std::vector<Row>& rows = function.code.rows;
  std::vector<runtime::Cost> costs(rows.size());
  for (const auto& [offset, instruction] : profiled.code) {
    if (offset < 0 || offset >= function.codeBytes)
      continue;
    const auto row = std::ranges::lower_bound(rows, offset, {}, &Row::offset);
    if (row == rows.end() || row->offset != offset ||
        mnemonicIn(function.code.textOf(*row)) != mnemonicIn(instruction.text))
      return {};
    costs[row - rows.begin()] = instruction.cost;
  }
  return costs;
}

/// A line table may keep a file's folder apart from its name, or as part of it.
std::optional<uint32_t> findSourceFile(const Report& report, std::string_view path) {
  const std::vector<SourceFile>& files = report.lineTable.files;
  const auto lastPart = [](std::string_view name) { return name.substr(name.rfind('/') + 1); };
  auto file = std::ranges::find(files, path, &SourceFile::name);
  if (file == files.end())
    file = std::ranges::find_if(
        files, [&](const SourceFile& each) { return lastPart(each.name) == lastPart(path); });
  return file == files.end() ? std::nullopt : std::optional<uint32_t>(file - files.begin());
}

std::vector<HotLine> hotSourceLines(const Report& report, const runtime::KernelProfile& profiled) {
  std::vector<HotLine> lines;
  for (const runtime::ProfiledLine& line : profiled.lines()) {
    HotLine& hot = lines.emplace_back(HotLine{.cost = line.cost});
    if (line.line == 0)
      continue;
    hot.name = fmt::format("{}:{}", line.file.substr(line.file.rfind('/') + 1), line.line);
    if (const std::optional<uint32_t> file = findSourceFile(report, line.file))
      hot.place.source = {*file, line.line};
  }
  return lines;
}

/// For code with no line table. What its callees cost has no line.
std::vector<HotLine> hotIrLines(const Report& report, const FunctionReport& function,
                                const runtime::KernelProfile& profiled) {
  std::map<uint32_t, runtime::Cost> costs;
  const std::vector<Row>& rows = function.code.rows;
  for (const auto& [offset, instruction] : profiled.code) {
    const auto row = std::ranges::lower_bound(rows, offset, {}, &Row::offset);
    const bool isOwn = row != rows.end() && row->offset == offset;
    costs[isOwn ? report.ir.lineAt(row->locations[0]) : 0] += instruction.cost;
  }
  std::vector<HotLine> lines;
  for (const auto& [line, cost] : costs)
    lines.push_back({line != 0 ? fmt::format("IR:{}", line) : "", {.irLine = line}, cost});
  return lines;
}

MatchedProfile matchProfile(const Report& report, const FunctionReport& function,
                            const runtime::KernelProfile& profiled) {
  MatchedProfile matched{.launches = profiled.launches,
                         .nanoseconds = profiled.nanoseconds,
                         .total = profiled.total(),
                         .rows = costsOfRows(function, profiled),
                         .lines = hotSourceLines(report, profiled)};
  if (!matched.rows.empty() &&
      std::ranges::all_of(matched.lines, [](const HotLine& line) { return line.name.empty(); }))
    matched.lines = hotIrLines(report, function, profiled);
  std::ranges::sort(matched.lines, {}, [](const HotLine& line) {
    return std::pair<uint64_t, std::string_view>(~line.cost.cycles, line.name);
  });
  return matched;
}

} // namespace

void attachProfile(Report& report, const runtime::Profile& profile) {
  const auto rank = [](const MatchedProfile& matched) {
    return std::pair(!matched.rows.empty(), matched.total.cycles);
  };
  bool hasAny = false;
  for (FunctionReport& function : report.functions) {
    for (const runtime::KernelProfile& profiled : profile.kernels) {
      if (!function.isKernel || profiled.name != function.name ||
          profiled.processor != function.target.processor->name)
        continue;
      MatchedProfile matched = matchProfile(report, function, profiled);
      if (!function.profile || rank(matched) > rank(*function.profile))
        function.profile = std::move(matched);
      hasAny = true;
    }
  }
  if (hasAny)
    return;
  if (profile.kernels.empty())
    fail("the profile has no launches");
  fail("the profile has no kernel of this report for {}; its first is '{}' for {}",
       report.target.processor->name, profile.kernels[0].name, profile.kernels[0].processor);
}

} // namespace swell::report
