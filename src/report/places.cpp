#include "report/places.h"

namespace swell::report {

Places::Places(const Report& report, const LinkedModule* linked, std::span<const LinkInput> inputs)
    : report_(report), linked_(linked) {
  for (const LinkInput& input : inputs)
    inputs_.emplace_back(std::string(isBitcode(input.contents) ? "" : input.contents));
}

Place Places::at(SourceLocation location) const {
  if (!location)
    return {};
  Place place{.irLine = report_.ir.lineAt(location)};
  place.inputLine = place.irLine;
  if (linked_) {
    LinkError traced = linked_->trace(Error("", location));
    place.input = traced.input();
    place.inputLine = inputs_[place.input].lineAt(traced.location());
  }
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
