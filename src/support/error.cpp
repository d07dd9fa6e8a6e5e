#include "support/error.h"

#include <algorithm>

namespace swell {

void throwError(SourceLocation location, fmt::string_view format, fmt::format_args arguments) {
  throw Error(fmt::vformat(format, arguments), location);
}

void throwInternalError(const char* condition, const char* file, int line) {
  fail("internal error at {}:{} ({}); please report it, with this input", file, line, condition);
}

std::string describe(const Error& error, std::string_view fileName, std::string_view source) {
  if (!error.location() || error.location().offset > source.size())
    return fmt::format("{}: error: {}\n", fileName, error.what());
  size_t offset = error.location().offset;
  std::string_view before = source.substr(0, offset);
  size_t lineStart = before.rfind('\n') + 1;
  size_t lineEnd = std::min(source.find_first_of("\r\n", offset), source.size());
  auto line = std::count(before.begin(), before.end(), '\n') + 1;

  // Of a very long line, such as a table's initialiser, only the part round the error is shown.
  constexpr size_t kContext = 120;
  size_t first = offset - std::min(offset - lineStart, kContext);
  std::string shown(source.substr(first, std::min(lineEnd, offset + kContext) - first));
  std::replace_if(shown.begin(), shown.end(), [](unsigned char c) { return c < ' '; }, ' ');
  return fmt::format("{}:{}:{}: error: {}\n{}\n{:>{}}\n", fileName, line, offset - lineStart + 1,
                     error.what(), shown, '^', offset - first + 1);
}

} // namespace swell
