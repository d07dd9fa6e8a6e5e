#include "cli/graphviz.h"

#include "support/error.h"

#include <array>
#include <cerrno>
#include <cstring>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

namespace swell {
namespace {

/// Unlike a pipe it never fills, so neither side waits for the other.
class MemoryFile {
public:
  explicit MemoryFile(std::string_view contents = {})
      : descriptor(memfd_create("dot", MFD_CLOEXEC)) {
    if (pwrite(descriptor, contents.data(), contents.size(), 0) != std::ssize(contents))
      fail("cannot make a file in memory: {}", std::strerror(errno));
  }
  MemoryFile(const MemoryFile&) = delete;
  MemoryFile& operator=(const MemoryFile&) = delete;
  ~MemoryFile() { close(descriptor); }

  std::string contents() const {
    std::string text(lseek(descriptor, 0, SEEK_END), '\0');
    if (pread(descriptor, text.data(), text.size(), 0) != std::ssize(text))
      fail("cannot read a file in memory: {}", std::strerror(errno));
    return text;
  }

  const int descriptor;
};

} // namespace

std::string layOutGraphs(std::string_view graphs) {
  MemoryFile input(graphs);
  MemoryFile output;
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, input.descriptor, STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, output.descriptor, STDOUT_FILENO);
  std::string program = "dot";
  std::string format = "-Tplain";
  std::array<char*, 3> arguments = {program.data(), format.data()};
  pid_t child = 0;
  int cause = posix_spawnp(&child, program.c_str(), &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (cause != 0)
    fail("cannot run 'dot' ({}); install Graphviz", std::strerror(cause));
  int status = 0;
  if (waitpid(child, &status, 0) != child || status != 0)
    fail("Graphviz's 'dot' failed");
  return output.contents();
}

} // namespace swell
