// Turns the offsets that instructions carry into lines of the IR, the inputs and the source.
#pragma once

#include "read/link.h"
#include "report/report.h"

namespace swell::report {

class Places {
public:
  Places(const Report& report, std::span<const LinkInput> inputs)
      : report_(report), inputs_(inputs) {}

  Place at(SourceLocation location) const;
  /// The first that has a source line, or else the first that there is.
  Place bestOf(std::initializer_list<SourceLocation> locations) const;
  bool hasSourceLines() const { return !report_.lineTable.entries.empty(); }

private:
  const Report& report_;
  std::span<const LinkInput> inputs_;
};

} // namespace swell::report
