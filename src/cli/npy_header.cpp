#include "cli/npy_header.h"

#include "support/error.h"

#include <algorithm>
#include <charconv>
#include <cstring>

namespace swell {
namespace {

class NpyDictionary {
public:
  NpyDictionary(const std::string& path, std::string_view text) : path_(path), text_(text) {}

  NpyHeader parse() {
    NpyHeader header;
    bool hasType = false;
    bool hasShape = false;
    list('{', '}', [&] {
      const std::string_view key = string();
      expect(take(":"));
      if (key == "descr")
        header.type = type(0);
      else if (key == "shape")
        header.shape = shape();
      else
        expect(key == "fortran_order" && ((header.isFortranOrder = take("True")) || take("False")));
      hasType |= key == "descr";
      hasShape |= key == "shape";
    });
    expect(hasType && hasShape);
    return header;
  }

  uint64_t product(uint64_t first, const std::vector<uint64_t>& factors) const {
    for (const uint64_t factor : factors)
      expect(!__builtin_mul_overflow(first, factor, &first));
    return first;
  }

private:
  void expect(bool condition) const {
    if (!condition)
      fail("'{}' has a malformed header", path_);
  }

  bool isAt(std::string_view token) {
    text_.remove_prefix(std::min(text_.find_first_not_of(" \t\n"), text_.size()));
    return text_.starts_with(token);
  }

  bool take(std::string_view token) {
    const bool found = isAt(token);
    text_.remove_prefix(found ? token.size() : 0);
    return found;
  }

  template <class Element>
  void list(char open, char close, const Element& element) {
    expect(take({&open, 1}));
    while (!take({&close, 1})) {
      element();
      expect(take(",") || isAt({&close, 1}));
    }
  }

  std::string_view string() {
    expect(isAt("'") || isAt("\""));
    size_t end = 1;
    while (end < text_.size() && text_[end] != text_[0])
      end += text_[end] == '\\' ? 2 : 1;
    expect(end < text_.size());
    const std::string_view contents = text_.substr(1, end - 1);
    text_.remove_prefix(end + 1);
    return contents;
  }

  std::vector<uint64_t> shape() {
    std::vector<uint64_t> extents;
    list('(', ')', [&] {
      const auto [end, error] =
          std::from_chars(text_.data(), text_.data() + text_.size(), extents.emplace_back());
      expect(error == std::errc());
      text_.remove_prefix(end - text_.data());
    });
    return extents;
  }

  /// Such as "<f4". Only a record may have times and Unicode strings, which a kernel sees as bytes.
  NpyType simpleType(bool isField) {
    const std::string_view text = string();
    expect(text.size() >= 2);
    NpyType simple{.kind = text[1]};
    const std::string_view kinds = isField ? "biufcVSmMU" : "biufcVS";
    if (kinds.find(simple.kind) == std::string_view::npos ||
        std::from_chars(text.data() + 2, text.data() + text.size(), simple.size).ec != std::errc())
      fail("'{}' does not hold numbers", path_);
    const uint64_t word = simple.kind == 'U' ? 4 : simple.size / (simple.kind == 'c' ? 2 : 1);
    simple.size = product(simple.size, {simple.kind == 'U' ? word : 1});
    if (text[0] == '>' && word > 1 && simple.kind != 'S' && simple.kind != 'V') {
      expect(simple.size % word == 0);
      simple.swappedBytes = word;
    }
    return simple;
  }

  /// A record is a list of fields: (name, type) or (name, type, shape).
  NpyType type(unsigned depth) {
    constexpr unsigned kDeepestRecord = 64;
    if (!isAt("["))
      return simpleType(depth != 0);
    expect(depth < kDeepestRecord);
    NpyType record;
    list('[', ']', [&] {
      NpyType field;
      unsigned position = 0;
      list('(', ')', [&] {
        if (position == 0 && isAt("("))
          list('(', ')', [&] { string(); }); // A title and a name.
        else if (position == 0)
          string();
        else if (position == 1)
          field = type(depth + 1);
        else
          field.count = product(1, shape());
        ++position;
      });
      const uint64_t size = product(field.size, {field.count});
      expect(position >= 2 && !__builtin_add_overflow(record.size, size, &record.size));
      if (size != 0)
        record.fields.push_back(std::move(field));
    });
    if (std::ranges::none_of(record.fields, &NpyType::isBigEndian))
      record.fields.clear();
    return record;
  }

  const std::string& path_;
  std::string_view text_;
};

} // namespace

NpyHeader parseNpyHeader(const std::string& path, std::string_view file) {
  constexpr std::string_view kMagic = "\x93NUMPY";
  constexpr size_t kLengthOffset = 8;
  const size_t lengthSize = file.size() > kMagic.size() && file[kMagic.size()] == 1 ? 2 : 4;
  const size_t start = kLengthOffset + lengthSize;
  if (!file.starts_with(kMagic) || file.size() < start)
    fail("'{}' is not a .npy file", path);
  uint32_t length = 0;
  std::memcpy(&length, &file[kLengthOffset], lengthSize);
  if (length > file.size() - start)
    fail("'{}' ends within its header", path);

  NpyDictionary dictionary(path, file.substr(start, length));
  NpyHeader header = dictionary.parse();
  header.size = start + length;
  const uint64_t size = dictionary.product(header.type.size, header.shape);
  if (size != file.size() - header.size)
    fail("'{}' has {} bytes of data, but its shape needs {}", path, file.size() - header.size,
         size);
  return header;
}

} // namespace swell
