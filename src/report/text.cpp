// The report as text: two tables with a row for each function, one of the matrix loops, then the
// profile and the remarks.
#include "report/forms.h"
#include "support/demangle.h"
#include "support/words.h"

#include <algorithm>
#include <utility>

namespace swell::report {
namespace {

/// A control character could move the cursor, or worse. Those from 0x80 take two bytes in UTF-8.
std::string printable(std::string_view text) {
  std::string safe;
  unsigned char previous = 0;
  for (unsigned char c : text) {
    if (previous == 0xc2 && c >= 0x80 && c < 0xa0)
      safe.replace(safe.size() - 1, 1, fmt::format("\\C2\\{:02X}", c));
    else if (c == '\t')
      safe += ' ';
    else if (c < ' ' || c == 0x7f)
      safe += fmt::format("\\{:02X}", c);
    else
      safe += static_cast<char>(c);
    previous = c;
  }
  return safe;
}

using TableRow = std::vector<std::string>;

/// The last column is the name, which can be of any length.
void printTable(std::string& out, std::span<const TableRow> rows) {
  std::vector<size_t> widths(rows[0].size());
  for (const TableRow& row : rows)
    for (size_t i = 0; i < row.size(); ++i)
      widths[i] = std::max(widths[i], row[i].size());
  for (const TableRow& row : rows) {
    for (size_t i = 0; i + 1 < row.size(); ++i)
      out += fmt::format("{:>{}}  ", row[i], widths[i]);
    out += row.back() + '\n';
  }
}

std::string titleOf(const FunctionReport& function) {
  return printable(demangled(function.name)) + (function.isKernel ? "" : " (not a kernel)");
}

TableRow resourcesOf(const FunctionReport& function) {
  constexpr std::string_view kNames[] = {"VGPRs", "SGPRs", "LDS", "attribute"};
  const Occupancy& occupancy = function.occupancy;
  std::string limiters;
  for (size_t i = 0; i < std::size(kNames); ++i)
    if (occupancy.isLimitedBy(i))
      limiters += fmt::format("{}{}", limiters.empty() ? "" : "+", kNames[i]);
  return {std::to_string(function.registers.vector),
          std::to_string(function.registers.scalar),
          fmt::format("{}v {}s", function.spilled.vector, function.spilled.scalar),
          function.isKernel ? std::to_string(function.ldsBytes) : "-",
          fmt::format("{}{}", function.scratchBytes, function.hasDynamicStack ? "+" : ""),
          function.isKernel ? fmt::format("{}/{}", occupancy.waves, occupancy.mostWaves) : "-",
          limiters.empty() ? "-" : limiters,
          titleOf(function)};
}

TableRow mixOf(const FunctionReport& function) {
  TableRow row = {std::to_string(function.codeBytes), std::to_string(function.code.rows.size())};
  for (uint32_t count : function.code.mix)
    row.push_back(std::to_string(count));
  row.push_back(titleOf(function));
  return row;
}

std::string nameOf(const Report& report, const Place& place) {
  const SourceLine& source = place.source;
  std::string name = printable(source.line != 0 ? report.lineTable.files[source.file].name
                                                : report.inputs[place.input]);
  if (uint32_t line = source.line != 0 ? source.line : place.inputLine)
    name += fmt::format(":{}", line);
  if (source.line != 0 && source.column != 0)
    name += fmt::format(":{}", source.column);
  return name;
}

TableRow cyclesOf(const Report& report, const FunctionReport& function, const MatrixLoop& loop) {
  TableRow row = {std::to_string(loop.products), std::to_string(loop.cycles()),
                  std::to_string(loop.bound)};
  for (uint32_t cycles : loop.gaps)
    row.push_back(std::to_string(cycles));
  row.push_back(fmt::format("{}{} at {} in {}", printable(function.code.labelPrefix), loop.header,
                            nameOf(report, loop.place), titleOf(function)));
  return row;
}

/// The source line if there is one to read, and otherwise the IR.
std::string quote(const Report& report, const Place& place) {
  constexpr size_t kLongest = 100;
  std::string_view line =
      place.source.line != 0 ? report.sources[place.source.file][place.source.line] : "";
  line.remove_prefix(std::min(line.size(), line.find_first_not_of(" \t")));
  if (line.empty())
    line = report.instructionAt(place);
  if (line.size() <= kLongest)
    return printable(line);
  size_t end = kLongest;
  while (end > 0 && (line[end] & 0xc0) == 0x80)
    --end;
  return printable(line.substr(0, end)) + "...";
}

void printRemark(std::string& out, const Report& report, const Remark& remark) {
  out += fmt::format("\n{}: {}: {}{}\n", nameOf(report, remark.place), remark.kind,
                     printable(remark.message),
                     remark.loopDepth > 0 ? fmt::format(" [loop depth {}]", remark.loopDepth) : "");
  if (remark.place)
    out += fmt::format("    | {}\n", quote(report, remark.place));
  uint64_t quoted = remark.place.lineKey();
  for (const Note& note : remark.notes) {
    out += fmt::format("  {}{}\n", note.place ? nameOf(report, note.place) + ": " : "",
                       printable(note.text));
    if (note.place && std::exchange(quoted, note.place.lineKey()) != note.place.lineKey())
      out += fmt::format("    | {}\n", quote(report, note.place));
  }
}

void printProfile(std::string& out, const Report& report, const FunctionReport& function,
                  bool showsAll) {
  constexpr size_t kHottest = 8;
  const MatchedProfile& profile = *function.profile;
  const auto rowOf = [](const runtime::Cost& cost, std::string name) {
    return TableRow{std::to_string(cost.cycles), std::to_string(cost.instructions),
                    std::to_string(cost.bankConflicts), std::to_string(cost.uncoalescedAccesses),
                    std::move(name)};
  };
  std::vector<TableRow> rows = {{"Cycles", "Instructions", "Bank conflicts", "Uncoalesced", "Line"},
                                rowOf(profile.total, "all of " + titleOf(function))};
  for (const HotLine& line : profile.lines) {
    const runtime::Cost& cost = line.cost;
    if (!showsAll && &line - profile.lines.data() >= ptrdiff_t{kHottest} &&
        cost.bankConflicts + cost.uncoalescedAccesses == 0)
      continue;
    const std::string code = quote(report, line.place);
    rows.push_back(rowOf(cost, line.name.empty()
                                   ? "no line"
                                   : printable(line.name) + (code.empty() ? "" : "  " + code)));
  }
  out += '\n';
  printTable(out, rows);
}

/// Each piece of advice is given once.
void printRemarks(std::string& out, const Report& report, const FunctionReport& function,
                  bool showsAll) {
  constexpr size_t kCostliest = 8;
  size_t count = function.remarks.size();
  if (count > 0)
    out += fmt::format("\n== {}\n", titleOf(function));
  std::vector<std::string_view> given;
  for (const Remark& remark :
       std::span(function.remarks).first(showsAll ? count : std::min(count, kCostliest))) {
    printRemark(out, report, remark);
    if (std::ranges::count(given, remark.advice) == 0)
      out += fmt::format("  Try: {}\n", given.emplace_back(remark.advice));
  }
  if (!showsAll && count > kCostliest)
    out += fmt::format("\n--all shows {} more.\n", count - kCostliest);
}

} // namespace

std::string toText(const Report& report, bool showsAll) {
  std::string out =
      fmt::format("{} for {}\n\n", printable(report.inputs[0]), report.target.processor->name);
  if (report.functions.empty())
    return out +
           (report.hasIr ? "The module defines no function.\n" : "The metadata lists no kernel.\n");
  std::vector<TableRow> resources = {
      {"VGPRs", "SGPRs", "Spilled", "LDS", "Scratch", "Waves", "Limit", "Kernel"}};
  std::vector<TableRow> mixes = {{"Bytes", "Instructions", "VALU", "VOPD", "Matrix", "SALU", "VMEM",
                                  "SMEM", "DS", "Branch", "Other", "Kernel"}};
  std::vector<TableRow> loops = {{"Products", "Cycles", "Bound", "+VALU", "+SALU", "+Memory",
                                  "+VMEM wait", "+DS wait", "+Dependency", "Matrix loop"}};
  std::string profiles;
  std::string remarks;
  size_t unused = 0;
  for (bool kernels : {true, false}) {
    for (const FunctionReport& function : report.functions) {
      if (function.isKernel != kernels)
        continue;
      if (function.isUnused && !showsAll) {
        ++unused;
        continue;
      }
      resources.push_back(resourcesOf(function));
      mixes.push_back(mixOf(function));
      for (const MatrixLoop& loop : function.code.matrixLoops)
        loops.push_back(cyclesOf(report, function, loop));
      if (function.profile)
        printProfile(profiles, report, function, showsAll);
      printRemarks(remarks, report, function, showsAll);
    }
  }
  printTable(out, resources);
  out += '\n';
  printTable(out, mixes);
  if (loops.size() > 1) {
    out += '\n';
    printTable(out, loops);
  }
  if (unused > 0)
    out += fmt::format("\n--all adds {} that no kernel calls.\n", counted(unused, "function"));
  if (!remarks.empty() && report.lineTable.entries.empty())
    remarks += "\nThe IR has no source lines. To get them, give clang -g or -gline-tables-only.\n";
  if (!report.hasIr)
    out += "\nThese are the figures of finished code. For their causes, report on the IR.\n";
  return out + profiles + remarks;
}

} // namespace swell::report
