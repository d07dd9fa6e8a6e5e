// swell-fuzz: builds generated programs with swell, runs them on the emulator, and compares the
// memory that they leave with what lli leaves on the host.
#include "inputs.h"
#include "support/error.h"
#include "support/file.h"
#include "trial.h"

#include <algorithm>
#include <charconv>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

namespace swell::fuzz {
namespace {

constexpr std::string_view kUsage =
    R"(Usage: swell-fuzz run FIRST COUNT [STEP]  Try the programs of these seeds
       swell-fuzz print SEED              Print one
       swell-fuzz check SEED FILE         Try a file with that seed's processor, level and inputs
       swell-fuzz refused SEED FILE       Succeed if swell cannot compile it
       swell-fuzz miscompiled SEED FILE   Succeed if lli and llc agree on another result
Options:
  --unoptimized  Write every program as clang does before any LLVM pass. Otherwise the seeds that
                 are 2 modulo 4 are written so.
  --opt          With run and check, give swell what opt-22 -O2 makes of the program
Example: swell-fuzz run 0 1000
)";

/// Enough to make lli's start-up a small part of the cost.
constexpr size_t kBatch = 50;

/// In memory that outlives a worker which crashes.
struct Tally {
  size_t next;
  size_t programs;
  size_t lines;
  size_t byLlc;
  size_t failed;
};

class ScratchFolder {
public:
  ScratchFolder() : path(std::filesystem::temp_directory_path() / "swell-fuzz-XXXXXX") {
    SWELL_CHECK(mkdtemp(path.data()));
  }
  ~ScratchFolder() { std::filesystem::remove_all(path); }
  std::string path;
};

/// Empty if llc cannot build it, or its build faults.
std::string llcResult(const Trial& trial, const std::string& folder) {
  try {
    return emulate(trial, buildWithLlc(trial, folder));
  } catch (const Error&) {
    return "";
  }
}

void limitProcessorTime(time_t seconds) {
  itimerval timer{.it_value = {.tv_sec = seconds}};
  setitimer(ITIMER_VIRTUAL, &timer, nullptr);
}

std::string difference(const std::string& got, const std::string& expected) {
  size_t at = (std::ranges::mismatch(got, expected).in1 - got.begin()) / 4 * 4;
  auto word = [&](const std::string& bytes) {
    uint32_t value = 0;
    std::memcpy(&value, &bytes[at], sizeof value);
    return value;
  };
  return fmt::format("work-item {} has {:#x} at offset {}, not {:#x}", at / kOutputBytes, word(got),
                     at % kOutputBytes, word(expected));
}

/// Says what is wrong, if anything is. LLVM's x86 back end has faults of its own, so where the
/// host gives no result or another one, it gets a second try, and then llc's build decides.
std::string findFault(const Trial& trial, const std::string& onHost, const std::string& folder,
                      Tally& tally) {
  std::string got;
  try {
    limitProcessorTime(30);
    got = emulate(trial, buildWithSwell(trial));
  } catch (const Error& error) {
    return error.what();
  }
  if (got == onHost || got == runOnHost({&trial, 1}, folder, false)[0])
    return "";
  std::string byLlc = llcResult(trial, folder);
  if (got == byLlc) {
    ++tally.byLlc;
    fmt::print("seed {}: only llc's build confirms it; lli {}\n", trial.seed,
               onHost.empty() ? "fails" : "differs: " + difference(got, onHost));
    return "";
  }
  if (onHost.empty() && byLlc.empty())
    return "neither lli nor llc gives a result";
  return fmt::format("wrong result: {} ({})", difference(got, onHost.empty() ? byLlc : onHost),
                     onHost == byLlc  ? "lli and llc agree"
                     : onHost.empty() ? "by llc alone"
                                      : "by lli alone");
}

void reportFault(const Trial& trial, std::string_view fault, Tally& tally) {
  ++tally.failed;
  fmt::print("seed {} ({}, {} lines): {}\n", trial.seed, trial.flags(),
             std::ranges::count(trial.program, '\n'), fault);
}

/// A worker process tries them in turn. If it dies, another goes on after the program at fault.
void tryAll(std::span<Trial> trials, bool wantsOpt, Tally& tally) {
  ScratchFolder folder;
  if (wantsOpt)
    for (Trial& trial : trials)
      trial.afterOpt = optimizeWithLlvm(trial, folder.path);
  std::vector<std::string> expected = runOnHost(trials, folder.path);
  for (tally.next = 0; tally.next < trials.size(); ++tally.next) {
    pid_t worker = fork();
    SWELL_CHECK(worker >= 0);
    if (worker == 0) {
      for (size_t& i = tally.next; i < trials.size(); ++i)
        if (auto fault = findFault(trials[i], expected[i], folder.path, tally); !fault.empty())
          reportFault(trials[i], fault, tally);
      _exit(0);
    }
    int status = 0;
    waitpid(worker, &status, 0);
    if (tally.next < trials.size())
      reportFault(trials[tally.next], WTERMSIG(status) == SIGVTALRM ? "no end" : "a crash", tally);
  }
  tally.programs += trials.size();
  for (const Trial& trial : trials)
    tally.lines += std::ranges::count(trial.program, '\n');
}

/// Does the compiler refuse it, crash or hang?
bool isRefused(const Trial& trial) {
  for (int signal : {SIGSEGV, SIGABRT, SIGFPE, SIGVTALRM})
    std::signal(signal, [](int) { _exit(0); });
  limitProcessorTime(2);
  try {
    buildWithSwell(trial);
    return false;
  } catch (const Error&) {
    return true;
  }
}

/// Shrinking can make a program undefined, so a difference counts only if lli and llc agree.
bool isMiscompiled(const Trial& trial) {
  std::string object = buildWithSwell(trial);
  std::string got;
  try {
    got = emulate(trial, object);
  } catch (const Error& fault) {
    got = fault.what();
  }
  ScratchFolder folder;
  std::string onHost = runOnHost({&trial, 1}, folder.path)[0];
  return !onHost.empty() && got != onHost && llcResult(trial, folder.path) == onHost;
}

bool parse(std::string_view text, uint64_t& number) {
  return !text.empty() && std::from_chars(text.begin(), text.end(), number).ptr == text.end();
}

int runCommand(std::vector<std::string> words) {
  bool wantsUnoptimized = std::erase(words, "--unoptimized") != 0;
  bool wantsOpt = std::erase(words, "--opt") != 0;
  uint64_t seed = 0;
  uint64_t count = 0;
  std::string command = words.size() > 1 && parse(words[1], seed) ? words[0] : "";
  if (command == "print" && words.size() == 2) {
    fmt::print("{}", generateProgram(Trial(seed, wantsUnoptimized)));
    return 0;
  }
  bool takesFile = command == "check" || command == "refused" || command == "miscompiled";
  uint64_t step = 1;
  bool hasStep = command == "run" && words.size() == 4 && parse(words[3], step);
  if (words.size() != (hasStep ? 4 : 3) ||
      !(takesFile || (command == "run" && parse(words[2], count)))) {
    fmt::print(stderr, "{}", kUsage);
    return 2;
  }
  Tally& tally = *static_cast<Tally*>(
      mmap(nullptr, sizeof(Tally), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0));
  if (takesFile) {
    Trial trial(seed, wantsUnoptimized);
    trial.program = readFile(words[2]);
    if (command != "check")
      return (command == "refused" ? isRefused(trial) : isMiscompiled(trial)) ? 0 : 1;
    tryAll({&trial, 1}, wantsOpt, tally);
  }
  for (uint64_t done = 0; done < count;) {
    std::vector<Trial> trials;
    for (; done < count && trials.size() < kBatch; ++done) {
      Trial& trial = trials.emplace_back(seed + done * step, wantsUnoptimized);
      trial.program = generateProgram(trial);
    }
    tryAll(trials, wantsOpt, tally);
  }
  fmt::print("{} programs of {} lines in all: {} failed, {} confirmed only by llc\n",
             tally.programs, tally.lines, tally.failed, tally.byLlc);
  return tally.failed ? 1 : 0;
}

} // namespace
} // namespace swell::fuzz

int main(int argc, char** argv) {
  // A worker shares the stream, and ends without flushing it.
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  try {
    return swell::fuzz::runCommand({argv + 1, argv + argc});
  } catch (const swell::Error& error) {
    fmt::print(stderr, "swell-fuzz: error: {}\n", error.what());
    return 1;
  }
}
