// Turns the offsets that instructions carry into lines of the IR, the inputs and the source.
#pragma once

#include "read/link.h"
#include "report/report.h"

namespace swell::report {

class Places {
public:
  /// `linked` is null if the IR is the one input, as it was given.
  Places(const Report& report, const LinkedModule* linked, std::span<const LinkInput> inputs);

  Place at(SourceLocation location) const;
  /// The first that has a source line, or else the first that there is.
  Place bestOf(std::initializer_list<SourceLocation> locations) const;
  bool hasSourceLines() const { return !report_.lineTable.entries.empty(); }

private:
  const Report& report_;
  const LinkedModule* linked_;
  std::vector<Lines> inputs_; ///< Empty for bitcode.
};

} // namespace swell::report
