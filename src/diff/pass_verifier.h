// Runs a module's kernels in the MIR interpreter after every pass, on generated inputs, and names
// the first pass that changes what one of them stores.
#pragma once

#include "diff/judge.h"
#include "diff/search.h"
#include "interpreter/claims.h"
#include "mir/function.h"

namespace swell::diff {

class PassVerifier {
public:
  /// Both are loadable objects of the module. `finished` is what the passes will make, and says how
  /// waves start. `plain` is unoptimised: it finds the inputs, and shows what may differ.
  PassVerifier(std::string_view finished, std::string_view plain, Freedoms assumed = {})
      : finished_(finished), plain_(plain), assumed_(assumed) {}

  /// `module` is what the ABI makes of the input with no optimisation, as for `plain`. The
  /// optimiser runs before the ABI, so only this shows what it changed. It may come before all
  /// calls of `after`.
  void beforeOptimizer(const Module& module);
  /// The first call must come before any pass, and every function must outlive the last.
  /// Throws Error if a kernel's result has changed.
  void after(std::string_view pass, const Function& function);
  /// Runs the finished code as well, and returns a line on each kernel.
  std::string finish();

private:
  struct Trial {
    Sample sample;
    /// From the first stage that the interpreter could run.
    std::optional<Outcome> expected;
    std::string firstPass;
    bool isBad = false;
    /// That stage made no poison and kept its claims, so every later one must keep its own.
    bool isDefined = false;
  };

  struct Subject {
    std::string name;
    const Function* function = nullptr;
    Latitude latitude;
    std::vector<GlobalId> reached;
    std::vector<Trial> trials;
    /// Why there are no trials, or why the last one was given up.
    std::string failure;
    /// The passes since the kernel last ran.
    std::vector<std::string> suspects;
    size_t passesRun = 0;
    bool isUnoptimized = false; ///< `function` is the one that `beforeOptimizer` was given.
  };

  void start(const Module& module, std::string_view pass, bool isUnoptimized);
  void chooseTrials(Subject& subject);
  Outcome outcomeOf(const Subject& subject, const Trial& trial, bool interprets,
                    interpreter::Claims* claims);
  void setReference(Subject& subject, Trial& trial, std::string_view pass);
  void run(Subject& subject, std::string_view pass, std::string_view where, bool interprets);
  std::string differenceOf(const Subject& subject, const Trial& trial, const Outcome& found);

  Build finished_;
  Build plain_;
  Freedoms assumed_;
  /// Empty until the first call.
  std::string firstPass_;
  std::vector<Subject> subjects_;
};

} // namespace swell::diff
