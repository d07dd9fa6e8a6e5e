#include "report/report.h"

#include <algorithm>

namespace swell::report {

Lines::Lines(std::string text) : text_(std::move(text)) {
  constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
  size_t start = text_.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0;
  for (; start < text_.size(); start = std::min(text_.find('\n', start), text_.size()) + 1)
    starts_.push_back(start);
}

Lines::Lines(std::string text, std::vector<uint32_t> locations) : Lines(std::move(text)) {
  locations_ = std::move(locations);
}

std::string_view Lines::operator[](uint32_t line) const {
  if (line == 0 || line > count())
    return {};
  std::string_view rest = std::string_view(text_).substr(starts_[line - 1]);
  rest = rest.substr(0, rest.find('\n'));
  return rest.substr(0, rest.size() - (rest.ends_with('\r') ? 1 : 0));
}

uint32_t Lines::lineAt(SourceLocation location) const {
  return location ? std::ranges::upper_bound(locations_, location.offset) - locations_.begin() : 0;
}

std::string_view Report::instructionAt(const Place& place) const {
  std::string_view line = ir[place.irLine];
  line.remove_prefix(std::min(line.size(), line.find_first_not_of(" \t")));
  return line.substr(0, line.find(", !"));
}

} // namespace swell::report
