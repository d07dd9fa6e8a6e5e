// The passes that take one function from generic instructions to finished ones.
#pragma once

#include "mirtext/mir_file.h"

#include <functional>

namespace swell {

/// The front end, which counts as a pass for starting, stopping and printing.
constexpr std::string_view kTranslator = "irtranslator";

/// Which passes to run, as llc's flags say it. With nothing set, all that a function has not had.
struct PassSelection {
  std::vector<std::string> only; ///< In this order; "none" is no pass.
  std::string startBefore;
  std::string startAfter;
  std::string stopBefore;
  std::string stopAfter;
  bool verify = false;

  bool starts() const { return !only.empty() || !startBefore.empty() || !startAfter.empty(); }
  /// Is the result MIR, and not code?
  bool stops() const { return !only.empty() || !stopBefore.empty() || !stopAfter.empty(); }
};

/// Called with a pass's name, after it has run.
using PassObserver = std::function<void(std::string_view pass, const Function&)>;

std::vector<std::string_view> passNames();

class Pipeline {
public:
  /// Throws if a name is unknown, or the selection starts or stops where MIR cannot hold the state.
  explicit Pipeline(const PassSelection& selection);

  /// Runs the passes, and brings the document's stage and last pass up to date. If they allocate
  /// registers, returns those that a call of the function overwrites.
  std::vector<Register> run(Function& function, FunctionDocument& document,
                            const PassObserver& observer) const;

private:
  const PassSelection& selection_;
  std::vector<size_t> passes_; ///< Positions in the table.
};

} // namespace swell
