// A file's contents without a copy of them, for input that is read once from start to end.
#pragma once

#include <string>
#include <string_view>

namespace swell {

class MappedFile {
public:
  /// As readFile, which it uses for a pipe or the like.
  explicit MappedFile(const std::string& path);
  MappedFile(const MappedFile&) = delete;
  ~MappedFile();

  std::string_view contents() const { return mapped_.empty() ? copy_ : mapped_; }

private:
  std::string_view mapped_;
  std::string copy_;
};

} // namespace swell
