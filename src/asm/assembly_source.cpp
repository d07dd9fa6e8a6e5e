#include "asm/assembly_source.h"

#include "asm/assembly_lexer.h"
#include "support/file.h"

#include <algorithm>
#include <cstring>

namespace swell {
namespace {

constexpr size_t kNowhere = std::string_view::npos;

/// Returns where one starts that never ends, if there is such.
size_t blankBlockComments(std::string& text) {
  std::string_view view = text;
  size_t unclosedUntil = 0;
  for (size_t i = 0; (i = view.find_first_of("\"';#/", i)) != kNowhere;) {
    std::string_view rest = view.substr(i);
    if (rest.starts_with("/*")) {
      size_t end = rest.find("*/", 2);
      std::fill_n(&text[i], end == kNowhere ? rest.size() : end + 2, ' ');
      if (end == kNowhere)
        return i;
    } else if (rest[0] == ';' || rest[0] == '#' || rest.starts_with("//")) {
      i = view.find('\n', i);
    } else if (rest[0] == '/' || i < unclosedUntil) {
      ++i;
    } else {
      size_t length = quotedLength(rest);
      if (rest[0] == '"' && length == 1)
        unclosedUntil = view.find('\n', i);
      i += length;
    }
  }
  return kNowhere;
}

/// Of a very long line, only the part round the column is shown.
std::string withCaret(std::string_view line, size_t column) {
  constexpr size_t kContext = 120;
  column = std::min(column, line.size());
  size_t first = column - std::min(column, kContext);
  std::string shown(line.substr(first, column - first + kContext));
  std::ranges::replace_if(shown, [](unsigned char c) { return c < ' '; }, ' ');
  return fmt::format("{}\n{:>{}}\n", shown, '^', column - first + 1);
}

} // namespace

void AssemblySource::spend(uint64_t bytes) {
  spent_ += bytes;
  if (spent_ > budget_)
    throw AssemblyLimitError(fmt::format(
        "macros, repetitions and included files come to more than {} MiB", budget_ >> 20));
}

void AssemblySource::push(Frame frame) {
  if (frames_.size() > kMaxExpansionDepth)
    throw AssemblyLimitError(fmt::format(
        "macros, repetitions and included files are nested more than {} deep", kMaxExpansionDepth));
  frame.caller = current_.location;
  frames_.push_back(std::move(frame));
}

void AssemblySource::pushFile(std::string name, std::string_view text) {
  constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
  refuseUtf16(text);
  text.remove_prefix(text.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0);
  if (text.size() > kMaxInputBytes)
    fail("the input is larger than {} MiB", kMaxInputBytes >> 20);
  uint32_t base = files_.empty() ? 0 : files_.back().base + files_.back().text.size() + 1;
  File& file = files_.emplace_back(File{std::move(name), text, text, base});
  // A star is rare, so it is the quicker to look for.
  size_t star = text.find('*', 1);
  while (star != kNowhere && text[star - 1] != '/')
    star = text.find('*', star + 1);
  if (star != kNowhere) {
    size_t unclosed = blankBlockComments(texts_.emplace_back(text));
    if (unclosed != kNowhere)
      fail({static_cast<uint32_t>(base + unclosed)}, "a comment never ends");
    file.code = texts_.back();
  }
  push({&file});
}

void AssemblySource::pushIncluded(std::string name, std::string text) {
  constexpr size_t kCostOfOpening = 4096;
  spend(text.size() + kCostOfOpening);
  pushFile(std::move(name), texts_.emplace_back(std::move(text)));
}

void AssemblySource::pushExpansion(Expansion expansion) {
  spend(expansion.arguments.size());
  for (const std::string& argument : expansion.arguments)
    spend(argument.size());
  if (expansion.rounds != 0 && !expansion.body->lines.empty())
    push({nullptr, std::move(expansion)});
}

size_t AssemblySource::macroDepth() const {
  size_t depth = frames_.size();
  while (depth > 0 && (frames_[depth - 1].file || frames_[depth - 1].expansion.body->name.empty()))
    --depth;
  return depth;
}

bool AssemblySource::next() {
  Frame& frame = frames_.back();
  current_.text = {};
  if (!frame.file)
    return nextExpanded(frame);
  std::string_view code = frame.file->code;
  if (frame.next >= code.size())
    return false;
  size_t end = std::min(code.find('\n', frame.next), code.size());
  current_.text = {code.data() + frame.next, end - frame.next};
  current_.location.offset = frame.file->base + frame.next;
  current_.isAsWritten = current_.lasts = true;
  frame.next = end + 1;
  return true;
}

bool AssemblySource::nextExpanded(Frame& frame) {
  // A line takes about as long to read as this many more bytes would.
  constexpr size_t kCostOfLine = 8;
  const MacroBody& body = *frame.expansion.body;
  if (frame.next == body.lines.size()) {
    if (frame.round + 1 == frame.expansion.rounds)
      return false;
    ++frame.round;
    frame.next = 0;
  }
  size_t first = frame.next == 0 ? 0 : body.lines[frame.next - 1].end;
  const MacroBody::Line& line = body.lines[frame.next++];
  std::string_view text = std::string_view(body.text).substr(first, line.end - first);
  current_ = {{}, line.location, line.isAsWritten, false};
  spend(text.size() + kCostOfLine);
  substitute(text, frame);
  current_.text = substituted_;
  current_.isAsWritten &= current_.text == text;
  return true;
}

void AssemblySource::substitute(std::string_view text, const Frame& frame) {
  const Expansion& expansion = frame.expansion;
  const MacroBody& body = *expansion.body;
  substituted_.clear();
  while (!text.empty()) {
    size_t start = expansion.isAlternate ? 0 : std::min(text.find('\\'), text.size());
    substituted_ += text.substr(0, start);
    text.remove_prefix(start);
    bool isEscaped = text.starts_with('\\');
    size_t end = std::find_if_not(text.begin() + isEscaped, text.end(), isAssemblyNameCharacter) -
                 text.begin();
    auto parameter = std::ranges::find(body.parameters, text.substr(isEscaped, end - isEscaped));
    if (parameter != body.parameters.end()) {
      const std::string& argument =
          expansion.arguments[frame.round + (parameter - body.parameters.begin())];
      spend(argument.size());
      substituted_ += argument;
      end += expansion.isAlternate && text.substr(end).starts_with('&');
    } else if (text.starts_with("\\()")) {
      end = 3;
    } else if (text.starts_with("\\+") || (text.starts_with("\\@") && !body.parameters.empty()) ||
               (text.starts_with("\\@") && !body.name.empty())) {
      substituted_ +=
          std::to_string(text[1] == '@' ? expansion.serial : expansion.firstUse + frame.round);
      end = 2;
    } else {
      end = std::min(std::max<size_t>(end, 1), text.size());
      substituted_ += text.substr(0, end);
    }
    text.remove_prefix(end);
  }
}

const AssemblySource::File& AssemblySource::fileAt(SourceLocation where) const {
  return *std::prev(std::ranges::upper_bound(files_, where.offset, {}, &File::base));
}

std::string_view AssemblySource::lineAt(SourceLocation where) const {
  const File& file = fileAt(where);
  size_t offset = std::min<size_t>(where.offset - file.base, file.text.size());
  std::string_view rest = file.text.substr(file.text.substr(0, offset).rfind('\n') + 1);
  return rest.substr(0, rest.find('\n'));
}

std::vector<AssemblySource::Position>
AssemblySource::positionsOf(std::span<const uint32_t> locations) const {
  std::vector<uint32_t> breaks;
  for (const File& file : files_)
    for (size_t at = 0; (at = file.text.find('\n', at)) != kNowhere; ++at)
      breaks.push_back(file.base + at);
  std::vector<Position> positions;
  for (uint32_t location : locations) {
    const File& file = fileAt({location});
    auto before =
        std::ranges::lower_bound(breaks, location) - std::ranges::lower_bound(breaks, file.base);
    positions.push_back({file.name, static_cast<uint32_t>(before + 1)});
  }
  return positions;
}

std::string AssemblySource::placeOf(SourceLocation where) const {
  const File& file = fileAt(where);
  auto& [counted, number] = file.counted;
  size_t start = lineAt(where).data() - file.text.data();
  auto breaks = [&](size_t from, size_t to) {
    return from < to ? std::ranges::count(file.text.substr(from, to - from), '\n') : 0;
  };
  number = number + breaks(counted, start) - breaks(start, counted);
  counted = start;
  return fmt::format("{}:{}:{}", file.name, number, where.offset - file.base - start + 1);
}

std::string AssemblySource::describe(std::string_view kind, std::string_view message,
                                     SourceLocation where) const {
  if (!where)
    return fmt::format("{}: {}: {}\n", files_.front().name, kind, message);
  const File& file = fileAt(where);
  std::string_view line = lineAt(where);
  return fmt::format("{}: {}: {}\n{}", placeOf(where), kind, message,
                     withCaret(line, where.offset - file.base - (line.data() - file.text.data())));
}

std::string AssemblySource::describeHere(std::string_view kind, std::string_view message,
                                         size_t column) const {
  constexpr size_t kMostNotes = 8;
  SourceLocation where = current_.location;
  std::string text = current_.isAsWritten
                         ? describe(kind, message, {static_cast<uint32_t>(where.offset + column)})
                         : fmt::format("{}: {}: {}\n{}", placeOf(where), kind, message,
                                       withCaret(current_.text, column));
  for (size_t i = frames_.size(); i-- > 1;) {
    if (i > 1 && frames_.size() - i >= kMostNotes)
      continue;
    const Frame& frame = frames_[i];
    text += placeOf(frame.caller) + ": note: ";
    if (frame.file)
      text += "included from here\n";
    else if (frame.expansion.body->name.empty())
      text += fmt::format("in round {} of the repetition that ends here\n", frame.round + 1);
    else
      text += fmt::format("in the macro '{}', used here\n", frame.expansion.body->name);
  }
  return text;
}

} // namespace swell
