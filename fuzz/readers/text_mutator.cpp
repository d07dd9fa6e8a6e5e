// A mutator for the text readers. Changes of single bytes seldom get past a lexer, so most of these
// move whole words and lines, or put an edge value in the place of a number.
#include <algorithm>
#include <cctype>
#include <cstdint>
#include <random>
#include <string>
#include <string_view>

extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t capacity);

namespace {

/// Each is tried as it is, less one, and negated.
constexpr uint64_t kEdges[] = {1,       2,        4,          6,          8,    16,      32,
                               34,      64,       128,        256,        1024, 1 << 15, 1 << 16,
                               1 << 24, 1u << 31, 1ull << 32, 1ull << 63, 0};

struct Range {
  size_t start = 0;
  size_t size = 0;
};

bool isDigit(unsigned char c) {
  return std::isdigit(c) != 0;
}

bool isInWord(unsigned char c) {
  return std::isalnum(c) != 0 || std::string_view("_.%@$!#-").find(c) != std::string_view::npos;
}

bool isInLine(unsigned char c) {
  return c != '\n';
}

class Mutator {
public:
  Mutator(const uint8_t* data, size_t size, unsigned seed)
      : text_(data, data + size), random_(seed) {}

  size_t below(size_t count) { return count == 0 ? 0 : random_() % count; }

  void changeNumber() { replace(pick(text_, isDigit), edgeNumber()); }

  /// A word that starts alike is likely to be of the same kind: a value, a type or an opcode.
  void takeWord(const std::string& donor) {
    Range old = pick(text_, isInWord);
    Range word = pick(donor, isInWord);
    for (size_t tries = below(2) * 16; tries > 0 && donor[word.start] != text_[old.start]; --tries)
      word = pick(donor, isInWord);
    replace(old, donor.substr(word.start, word.size));
  }

  /// Changing a type everywhere keeps a function well typed.
  void takeWordEverywhere(const std::string& donor) {
    Range from = pick(text_, isInWord);
    Range to = pick(donor, isInWord);
    std::string old = text_.substr(from.start, from.size);
    std::string word = donor.substr(to.start, to.size);
    if (size_t digits = old.find_first_of("0123456789"); digits != old.npos && below(2) == 0)
      word = old.substr(0, digits).append(edgeNumber());
    for (size_t at = 0; !old.empty() && (at = text_.find(old, at)) != old.npos; at += word.size())
      text_.replace(at, old.size(), word);
  }

  void takeLine(const std::string& donor) {
    Range line = pick(donor, isInLine);
    text_.insert(pick(text_, isInLine).start, donor.substr(line.start, line.size) + '\n');
  }

  void dropWord() { replace(pick(text_, isInWord), ""); }
  void dropLine() {
    Range line = pick(text_, isInLine);
    text_.erase(line.start, line.size + 1);
  }

  size_t copyTo(uint8_t* out, size_t capacity) const {
    return text_.copy(reinterpret_cast<char*>(out), capacity);
  }

private:
  std::string edgeNumber() {
    uint64_t edge = kEdges[below(std::size(kEdges))];
    return (below(16) == 0 ? "-" : "") + std::to_string(edge - below(2));
  }

  /// The run of such characters at or after a random place. Empty if there is none.
  Range pick(std::string_view text, bool (*belongs)(unsigned char)) {
    auto start = std::find_if(text.begin() + below(text.size()), text.end(), belongs);
    auto end = std::find_if_not(start, text.end(), belongs);
    while (start != text.begin() && belongs(start[-1]))
      --start;
    return {static_cast<size_t>(start - text.begin()), static_cast<size_t>(end - start)};
  }

  void replace(Range range, std::string_view with) { text_.replace(range.start, range.size, with); }

  std::string text_;
  std::minstd_rand random_;
};

} // namespace

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t capacity,
                                          unsigned seed) {
  Mutator mutator(data, size, seed);
  switch (mutator.below(10)) {
  case 0:
  case 1:
    mutator.changeNumber();
    break;
  case 2:
  case 3:
    mutator.takeWord(std::string(data, data + size));
    break;
  case 4:
    mutator.takeWordEverywhere(std::string(data, data + size));
    break;
  case 5:
    mutator.takeLine(std::string(data, data + size));
    break;
  case 6:
    mutator.dropWord();
    break;
  case 7:
    mutator.dropLine();
    break;
  default:
    return LLVMFuzzerMutate(data, size, capacity);
  }
  return mutator.copyTo(data, capacity);
}

extern "C" size_t LLVMFuzzerCustomCrossOver(const uint8_t* data, size_t size, const uint8_t* other,
                                            size_t otherSize, uint8_t* out, size_t capacity,
                                            unsigned seed) {
  Mutator mutator(data, size, seed);
  if (mutator.below(2) == 0)
    mutator.takeLine({other, other + otherSize});
  else
    mutator.takeWord({other, other + otherSize});
  return mutator.copyTo(out, capacity);
}
