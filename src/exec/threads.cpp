#include "exec/threads.h"

#include <cfenv>
#include <csignal>
#include <memory>
#include <pthread.h>

namespace swell::exec {

std::thread startThread(const char* name, std::function<void()> body) {
  sigset_t blocked;
  sigset_t before;
  sigfillset(&blocked);
  for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP, SIGPROF})
    sigdelset(&blocked, fault);
  pthread_sigmask(SIG_BLOCK, &blocked, &before);
  const auto restore = [](sigset_t* mask) { pthread_sigmask(SIG_SETMASK, mask, nullptr); };
  const std::unique_ptr<sigset_t, decltype(restore)> restorer(&before);
  return std::thread([name, body = std::move(body)] {
    pthread_setname_np(pthread_self(), name);
    // A program linked with -ffast-math flushes denormals.
    std::fesetenv(FE_DFL_ENV);
    body();
  });
}

} // namespace swell::exec
