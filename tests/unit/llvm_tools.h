// Runs LLVM's tools, the reference for encodings and objects, on files in a scratch directory.
#pragma once

#include "support/error.h"
#include "support/file.h"

#include <cstdlib>
#include <filesystem>

namespace swell {

class Workspace {
public:
  Workspace() : path_(std::filesystem::temp_directory_path() / "swell-test-XXXXXX") {
    SWELL_CHECK(mkdtemp(path_.data()));
  }
  ~Workspace() { std::filesystem::remove_all(path_); }

  void write(std::string_view name, std::string_view contents) const {
    writeFile(fmt::format("{}/{}", path_, name), contents);
  }
  std::string read(std::string_view name) const {
    return readFile(fmt::format("{}/{}", path_, name));
  }

  /// Returns a shell command's output, and throws its messages if it fails.
  std::string run(std::string_view command) const {
    if (std::system(fmt::format("cd '{}' && ({}) >out 2>err", path_, command).c_str()) != 0)
      fail("{}\n{}", command, read("err").substr(0, 6000));
    return read("out");
  }

  void assemble(std::string_view text, std::string_view object, std::string_view flags = "",
                std::string_view processor = "gfx1100",
                std::string_view triple = "amdgcn-amd-amdhsa") const {
    write("in.s", text);
    run(fmt::format("llvm-mc-22 -triple={} -mcpu={} -filetype=obj {} in.s -o {}", triple, processor,
                    flags, object));
  }

  std::string section(std::string_view object, std::string_view name) const {
    run(fmt::format("llvm-objcopy-22 --dump-section={}=section {} unused", name, object));
    return read("section");
  }

private:
  std::string path_;
};

} // namespace swell
