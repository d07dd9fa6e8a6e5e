// Each thread takes the lowest task that waits for no other. After a failure only lower tasks
// start, since one of them may fail too, and that is the failure a single thread would meet.
#include "driver/task_graph.h"

#include <algorithm>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <thread>

namespace swell {

class TaskGraph::Workers {
public:
  Workers(std::vector<Task>& tasks, const std::function<void(uint32_t)>& work)
      : tasks_(tasks), work_(work) {
    // With this room, nothing outside a task can throw on a thread.
    ready_.reserve(tasks.size());
    for (uint32_t task = 0; task < tasks.size(); ++task)
      if (tasks[task].awaited == 0)
        ready_.push_back(task);
  }

  void serve() {
    std::unique_lock lock(mutex_);
    while (true) {
      changed_.wait(lock, [&] { return canStart() || running_ == 0; });
      if (!canStart())
        return;
      std::ranges::pop_heap(ready_, std::greater());
      uint32_t task = ready_.back();
      ready_.pop_back();
      ++running_;
      lock.unlock();
      std::exception_ptr thrown = attempt(task);
      lock.lock();
      finish(task, std::move(thrown));
    }
  }

  void rethrow() const {
    if (failure_)
      std::rethrow_exception(failure_);
  }

private:
  bool canStart() const { return !ready_.empty() && ready_.front() < failed_; }

  std::exception_ptr attempt(uint32_t task) const {
    try {
      work_(task);
      return nullptr;
    } catch (...) {
      return std::current_exception();
    }
  }

  void finish(uint32_t task, std::exception_ptr thrown) {
    --running_;
    if (thrown && task < failed_) {
      failed_ = task;
      failure_ = std::move(thrown);
    }
    for (uint32_t follower : tasks_[task].followers) {
      if (--tasks_[follower].awaited == 0) {
        ready_.push_back(follower);
        std::ranges::push_heap(ready_, std::greater());
      }
    }
    changed_.notify_all();
  }

  std::vector<Task>& tasks_;
  const std::function<void(uint32_t)>& work_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<uint32_t> ready_; ///< A heap with the lowest on top.
  unsigned running_ = 0;
  uint32_t failed_ = UINT32_MAX;
  std::exception_ptr failure_;
};

void TaskGraph::keepOrder(uint32_t one, uint32_t other) {
  if (one == other)
    return;
  tasks_[std::min(one, other)].followers.push_back(std::max(one, other));
  ++tasks_[std::max(one, other)].awaited;
}

void TaskGraph::run(unsigned threads, const std::function<void(uint32_t)>& work) && {
  size_t count =
      std::min<size_t>(threads != 0 ? threads : std::thread::hardware_concurrency(), tasks_.size());
  Workers workers(tasks_, work);
  {
    std::vector<std::jthread> helpers;
    try {
      while (helpers.size() + 1 < count)
        helpers.emplace_back([&] { workers.serve(); });
    } catch (const std::system_error&) {
      // The system has no more threads to give, and those that started do the work.
    }
    workers.serve();
  }
  workers.rethrow();
}

} // namespace swell
