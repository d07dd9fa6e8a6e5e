// A small coverage-guided fuzzer. An input on which the build faults is taken to be a bad input.
#include "diff/search.h"

#include "diff/input_maker.h"

#include <algorithm>

namespace swell::diff {
namespace {

/// These are kept even if they run nothing new, since they give the same code other data.
constexpr size_t kLeastSamples = 3;
/// The instructions that a work-group may run, beyond a few passes over all of the code.
constexpr uint64_t kLoopAllowance = 60'000;
/// What a fruitless try may cost on average, beyond the same.
constexpr uint64_t kInstructionsPerTry = 10'000;
/// A kernel that has stored nothing gets this many times the tries, and the instructions.
constexpr unsigned kPersistence = 4;

class Searcher {
public:
  Searcher(Build& build, const Build& other, const SearchOptions& options)
      : build_(build), options_(options), maker_(build, other, options.seed),
        result_{.coverage = Coverage(build)}, explored_(build), size_(explored_.total()),
        limit_(kLoopAllowance + 16 * size_),
        budget_(options.tries * (kInstructionsPerTry + 2 * size_)) {}

  Search run() {
    for (unsigned number = 0; number < InputMaker::kGuessCount && !hasEnough(); ++number)
      attempt(maker_.guess(number), true);
    while (!isOver()) {
      if (result_.samples.empty() && pushed_ < parents_.size()) {
        pushed_ = parents_.size();
        pushOn(*parents_.back());
      } else {
        const Parent& parent = chooseParent();
        attempt(maker_.vary(parent.input, parent.trace), false);
      }
    }
    if (!parents_.empty())
      result_.failure = "it stored nothing";
    return std::move(result_);
  }

private:
  struct Parent {
    Input input;
    Trace trace;
  };
  using Pool = std::vector<std::shared_ptr<Parent>>;

  bool hasEnough() const {
    return result_.coverage.count() >= size_ && result_.samples.size() >= kLeastSamples;
  }

  bool isOver() const {
    const unsigned scale = result_.samples.empty() ? kPersistence : 1;
    return hasEnough() ||
           fruitlessTries_ >= options_.tries * (explored_.count() < size_ ? scale : 1) ||
           fruitlessInstructions_ > budget_ * scale;
  }

  /// Later parents got further, so they are picked more often.
  const Parent& chooseParent() {
    Random& random = maker_.random();
    const bool takesFailure = parents_.empty() || (!failures_.empty() && random.below(16) == 0);
    const Pool& pool = takesFailure ? failures_ : parents_;
    const uint64_t first = random.below(pool.size());
    return *pool[std::max(first, random.below(pool.size()))];
  }

  /// A kernel that stores only when it finds something tests the last buffer that it read: for a
  /// bit, or for a value.
  void pushOn(const Parent& parent) {
    for (const Content content : {Content::Ones, Content::Bits}) {
      const auto refilled = maker_.refillLast(parent.input, parent.trace, content);
      const auto child = refilled ? attempt(*refilled, false) : nullptr;
      if (pushed_ < parents_.size())
        return;
      const Parent& last = child ? *child : parent;
      if (const auto matched =
              content == Content::Bits ? maker_.match(last.input, last.trace) : std::nullopt)
        attempt(*matched, false);
    }
  }

  std::shared_ptr<Parent> attempt(Input input, bool isGuess) {
    auto tried = std::make_shared<Parent>();
    tried->input = std::move(input);
    Outcome outcome =
        build_.run(tried->input, {.instructionLimit = limit_, .monitors = {&tried->trace}});
    ++fruitlessTries_;
    fruitlessInstructions_ += outcome.instructions;
    if (!outcome.fault.empty()) {
      if (result_.failure.empty())
        result_.failure = "it faults on every input; the first time with: " + outcome.fault;
      // Perhaps the kernel is just long.
      if (outcome.ranOut && !isGuess && result_.samples.empty() && limit_ < budget_)
        limit_ *= 2;
      if (isGuess)
        failures_.push_back(tried);
      return tried;
    }
    const bool isSample =
        outcome.storedWords() != 0 && (result_.coverage.add(tried->trace.addresses) != 0 ||
                                       result_.samples.size() < kLeastSamples);
    if (isSample)
      result_.samples.push_back({tried->input, std::move(outcome)});
    if (explored_.add(tried->trace.addresses) != 0 || isSample) {
      parents_.push_back(tried);
      maker_.reward();
      fruitlessTries_ = 0;
      fruitlessInstructions_ = 0;
    }
    return tried;
  }

  Build& build_;
  const SearchOptions& options_;
  InputMaker maker_;
  Search result_;
  /// With the runs that stored nothing.
  Coverage explored_;
  uint64_t size_;
  uint64_t limit_;
  uint64_t budget_;
  Pool parents_;
  Pool failures_;
  /// How many parents there were when the newest was last pushed on.
  size_t pushed_ = 0;
  uint64_t fruitlessTries_ = 0;
  uint64_t fruitlessInstructions_ = 0;
};

} // namespace

Search search(Build& build, const Build& other, const SearchOptions& options) {
  return Searcher(build, other, options).run();
}

} // namespace swell::diff
