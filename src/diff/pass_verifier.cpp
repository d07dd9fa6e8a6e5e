// Each stage is compared with the first, and not with the one before, so that small changes cannot
// add up unseen.
#include "diff/pass_verifier.h"

#include "interpreter/evaluation.h"
#include "mir/module.h"

#include <algorithm>

namespace swell::diff {
namespace {

/// The steps before the ABI, which are no passes of the pipeline.
constexpr std::string_view kReader = "read";
constexpr std::string_view kOptimizer = "optimize";

constexpr size_t kMostTrials = 4;
/// Over all of a kernel's trials, unless the first alone is longer.
constexpr uint64_t kMostInstructions = 100'000;
constexpr unsigned kTriesForTrials = 10;
/// Generic instructions that a kernel may run for each that its unoptimised build did.
constexpr uint64_t kInterpreterSlack = 16;

bool isRefusal(const Outcome& outcome) {
  return outcome.fault.find("is not implemented") != std::string::npos ||
         outcome.fault.find("the interpreter has no") != std::string::npos;
}

std::string listOf(std::span<const std::string> names) {
  std::string text;
  for (const std::string& name : names)
    text += fmt::format("{}'{}'", text.empty() ? "" : &name == &names.back() ? " or " : ", ", name);
  return text;
}

} // namespace

void PassVerifier::chooseTrials(Subject& subject) {
  finished_.select(subject.name);
  plain_.select(subject.name);
  Search found = search(plain_, finished_, {.tries = kTriesForTrials});
  subject.failure = found.failure;
  // The first are plain guesses, and the last reach furthest.
  if (found.samples.size() > kMostTrials)
    found.samples.erase(found.samples.begin() + kMostTrials / 2,
                        found.samples.end() - kMostTrials / 2);
  uint64_t instructions = 0;
  for (Sample& sample : found.samples)
    if (instructions += sample.outcome.instructions;
        subject.trials.empty() || instructions < kMostInstructions)
      subject.trials.push_back({std::move(sample)});
}

void PassVerifier::start(const Module& module, std::string_view pass, bool isUnoptimized) {
  const auto latitudes = latitudesOf(module, true);
  for (const Global& global : module.globals) {
    if (!global.function || !global.function->info.isKernel())
      continue;
    auto subject = std::ranges::find(subjects_, global.name, &Subject::name);
    const bool isNew = subject == subjects_.end();
    if (isNew) {
      subject =
          subjects_.insert(subject, {.name = global.name, .latitude = latitudes.at(global.name)});
      subject->latitude.freedoms |= assumed_;
      chooseTrials(*subject);
    }
    subject->function = global.function.get();
    subject->reached = globalsReachedBy(module, global.function->global);
    subject->isUnoptimized = isUnoptimized;
    run(*subject, isNew ? pass : kOptimizer, {}, true);
  }
}

void PassVerifier::beforeOptimizer(const Module& module) {
  start(module, kReader, true);
}

std::string PassVerifier::differenceOf(const Subject& subject, const Trial& trial,
                                       const Outcome& found) {
  if (!found.fault.empty())
    return fmt::format("  it now faults: {}\n", found.fault);
  const Input& input = trial.sample.input;
  plain_.select(subject.name);
  const Judgement judgement = judge(input, subject.latitude,
                                    {{{&plain_, &trial.sample.outcome, &*trial.expected},
                                      {&plain_, &trial.sample.outcome, &found}}});
  // The interpreter keeps the module's variables apart from the object's.
  if (!judgement.address)
    return {};
  return describeValues(judgement, input, *trial.expected, found, {"before", "after"});
}

Outcome PassVerifier::outcomeOf(const Subject& subject, const Trial& trial, bool interprets,
                                interpreter::Claims* claims) {
  Build& build = subject.isUnoptimized ? plain_ : finished_;
  build.select(subject.name);
  Build::Runner runner;
  if (interprets)
    runner = [&](const auto& object, const auto& kernel, const auto& launch) {
      interpreter::runKernel(*subject.function, object, kernel, launch, 0, claims);
    };
  const uint64_t limit = kInterpreterSlack * (trial.sample.outcome.instructions + 1000);
  return build.run(trial.sample.input, {limit}, runner);
}

/// A generated input may well break a promise that the IR makes.
void PassVerifier::setReference(Subject& subject, Trial& trial, std::string_view pass) {
  interpreter::Claims claims;
  Outcome found = outcomeOf(subject, trial, true, &claims);
  trial.isDefined = found.fault.empty() && !claims.madePoison;
  if (!trial.isDefined && !isRefusal(found))
    found = outcomeOf(subject, trial, true, nullptr);
  if (!found.fault.empty()) {
    subject.failure = found.fault;
    trial.isBad = !isRefusal(found) && !subject.isUnoptimized;
    return;
  }
  trial.expected = std::move(found);
  trial.firstPass = pass;
}

void PassVerifier::run(Subject& subject, std::string_view pass, std::string_view where,
                       bool interprets) {
  subject.suspects.emplace_back(pass);
  bool hasCompared = false;
  bool hasRun = false;
  for (Trial& trial : subject.trials) {
    if (trial.isBad || (!trial.expected && !interprets))
      continue;
    if (trial.expected) {
      interpreter::Claims claims;
      const Outcome found =
          outcomeOf(subject, trial, interprets, trial.isDefined ? &claims : nullptr);
      if (isRefusal(found)) {
        subject.failure = found.fault;
        continue;
      }
      const std::string difference = differenceOf(subject, trial, found);
      hasCompared |= difference.empty();
      // The optimiser may do anything with poison. The later passes start again from its result.
      if (!difference.empty() && (trial.isDefined || pass != kOptimizer))
        fail("the pass {}{} changes the result of kernel '{}'\n{}  input: {}",
             listOf(subject.suspects), where, subject.name, difference,
             trial.sample.input.describe());
      if (!difference.empty())
        trial.expected.reset();
    }
    if (!trial.expected)
      setReference(subject, trial, pass);
    hasRun |= trial.expected.has_value();
  }
  if (hasCompared)
    subject.passesRun += subject.suspects.size();
  if (hasRun)
    subject.suspects.clear();
}

void PassVerifier::after(std::string_view pass, const Function& function) {
  if (firstPass_.empty()) {
    firstPass_ = pass;
    start(function.module, pass, false);
  }
  if (pass == firstPass_)
    return;
  for (Subject& subject : subjects_)
    if (std::ranges::count(subject.reached, function.global) != 0)
      run(subject, pass,
          subject.function == &function ? "" : fmt::format(", on '{}',", function.name()), true);
}

std::string PassVerifier::finish() {
  std::string summary;
  for (Subject& subject : subjects_) {
    run(subject, "emit", {}, false);
    const auto inputs = std::ranges::count_if(
        subject.trials, [](const Trial& trial) { return trial.expected.has_value(); });
    if (inputs == 0) {
      summary += fmt::format("{}: not run: {}\n", subject.name, subject.failure);
      continue;
    }
    auto first = std::ranges::find(subject.trials, kReader, &Trial::firstPass);
    if (first == subject.trials.end() || !first->expected)
      first = std::ranges::find_if(subject.trials,
                                   [](const Trial& trial) { return trial.expected.has_value(); });
    summary += fmt::format("{}: unchanged on {} inputs by the {} passes after '{}'\n", subject.name,
                           inputs, subject.passesRun, first->firstPass);
  }
  return summary;
}

} // namespace swell::diff
