#include "report/places.h"

namespace swell::report {

Place Places::at(SourceLocation location) const {
  if (!location)
    return {};
  Place place{.irLine = report_.ir.lineAt(location)};
  auto [input, offset] = placeOf(inputs_, location);
  place.input = input;
  if (!isBitcode(inputs_[input].contents))
    place.inputLine = place.irLine - report_.ir.lineAt({location.offset - offset}) + 1;
  if (const SourceLine* source = report_.lineTable.find(location))
    place.source = *source;
  return place;
}

Place Places::bestOf(std::initializer_list<SourceLocation> locations) const {
  Place best;
  for (SourceLocation location : locations) {
    Place place = at(location);
    if (place.source.line != 0)
      return place;
    if (!best)
      best = place;
  }
  return best;
}

} // namespace swell::report
