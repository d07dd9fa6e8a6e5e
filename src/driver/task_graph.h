// Runs numbered tasks on several threads, with the effect of running them in order on one.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

namespace swell {

class TaskGraph {
public:
  explicit TaskGraph(size_t count) : tasks_(count) {}

  /// One of the two uses what the other writes, so the lower must end before the higher starts.
  void keepOrder(uint32_t one, uint32_t other);

  /// Uses at most `threads` threads, counting the caller's; 0 is one for each processor. If tasks
  /// throw, this throws what the lowest of them did.
  void run(unsigned threads, const std::function<void(uint32_t)>& work) &&;

private:
  class Workers;
  struct Task {
    std::vector<uint32_t> followers;
    uint32_t awaited = 0;
  };
  std::vector<Task> tasks_;
};

} // namespace swell
