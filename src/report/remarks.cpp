// What the kinds of remark share.
#include "report/remarks.h"

#include <algorithm>
#include <unordered_map>
#include <utility>

namespace swell::report {

Remark& Subject::add(Remark remark) {
  if (!remark.place)
    remark.place = result.place;
  return result.remarks.emplace_back(std::move(remark));
}

void Subject::sortRemarks() {
  std::vector<std::pair<uint64_t, size_t>> order;
  for (const Remark& remark : result.remarks)
    order.emplace_back(UINT64_MAX - remark.cost, order.size());
  std::ranges::sort(order);
  std::vector<Remark> unsorted = std::exchange(result.remarks, {});
  for (auto [rank, position] : order)
    result.remarks.push_back(std::move(unsorted[position]));
}

uint64_t timesRun(uint32_t loopDepth) {
  constexpr uint32_t kTripsLog2 = 3;
  constexpr uint32_t kDeepest = 6;
  return uint64_t{1} << kTripsLog2 * std::min(loopDepth, kDeepest);
}

std::string_view registerNoun(RegisterFile file) {
  return file == RegisterFile::Vector ? "VGPR" : "SGPR";
}

std::vector<LineGroup> groupByLine(const Places& places,
                                   std::span<const SourceLocation> locations) {
  std::vector<LineGroup> groups;
  std::unordered_map<uint64_t, size_t> positions;
  for (uint32_t i = 0; i < locations.size(); ++i) {
    Place place = places.at(locations[i]);
    auto [entry, isNew] = positions.emplace(place.lineKey(), groups.size());
    if (isNew)
      groups.push_back({place});
    groups[entry->second].members.push_back(i);
  }
  return groups;
}

void pointAtPeak(Subject& subject, Remark& remark, RegisterFile file, const DecisionLog& log) {
  constexpr size_t kMostOrigins = 8;
  const PressurePeak& peak = log.peaks[file];
  remark.place = subject.places.at(peak.site.location);
  remark.loopDepth = peak.site.loopDepth;
  if (const std::vector<Row>& rows = subject.result.code.rows;
      &log == &subject.log && !rows.empty()) {
    auto highest = std::ranges::max_element(rows, {}, [&](const Row& row) {
      return std::tuple(row.live[file], row.locations[0].offset == peak.site.location.offset,
                        row.loopDepth);
    });
    remark.row = highest - rows.begin();
    // A peak is a stretch of code, so a neighbour's line will do if this instruction has none.
    for (auto row = highest; row != rows.begin() && remark.place.source.line == 0; --row)
      if (Place place = subject.places.at(row->locations[0]);
          place.source.line != 0 || !remark.place)
        remark.place = place;
  }

  std::vector<SourceLocation> origins = peak.origins;
  std::ranges::sort(origins, {}, &SourceLocation::offset);
  std::vector<LineGroup> groups = groupByLine(subject.places, origins);
  size_t left = origins.size();
  for (size_t shown = 0; shown < kMostOrigins && left > 0; ++shown) {
    LineGroup& largest =
        *std::ranges::max_element(groups, {}, [](const LineGroup& g) { return g.members.size(); });
    size_t count = std::exchange(largest.members, {}).size();
    bool isInput = !largest.place || largest.place.irLine == subject.result.place.irLine;
    remark.notes.push_back(
        {fmt::format("{} {}", counted(count, registerNoun(file)),
                     isInput ? "for arguments, inputs and constants" : "for values computed here"),
         isInput ? Place() : largest.place});
    left -= count;
  }
  if (left > 0)
    remark.notes.push_back({fmt::format("{} from {}", counted(left, registerNoun(file)),
                                        counted(groups.size() - kMostOrigins, "other line"))});
}

} // namespace swell::report
