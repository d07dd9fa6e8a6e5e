// printf's formatting against the C library's, and records that no compiler would write.
#include "runtime/printf_buffer.h"

#include <cmath>
#include <cstring>
#include <gtest/gtest.h>
#include <random>

namespace swell::runtime {
namespace {

template <class T>
void append(std::vector<uint8_t>& bytes, T value, size_t size = sizeof(T)) {
  bytes.resize(bytes.size() + size, 0xa5);
  std::memcpy(&bytes[bytes.size() - size], &value, sizeof value);
}

void appendForHip(std::vector<uint8_t>& bytes, const char* text) {
  bytes.insert(bytes.end(), text, text + std::strlen(text) + 1);
  bytes.resize((bytes.size() + 7) / 8 * 8, 0xa5);
}

template <class T>
void appendForHip(std::vector<uint8_t>& bytes, T value) {
  append(bytes, value, 8);
}

template <class... Values>
std::string hip(const std::string& format, Values... values) {
  std::vector<uint8_t> bytes;
  appendForHip(bytes, format.c_str());
  (appendForHip(bytes, values), ...);
  return formatHipPrintf(bytes);
}

template <class... Values>
void expectAsC(const std::string& format, Values... values) {
  char wanted[1024];
  std::snprintf(wanted, sizeof wanted, format.c_str(), values...);
  EXPECT_EQ(hip(format, values...), wanted) << format;
}

TEST(Printf, ConvertsAsTheCLibraryDoes) {
  for (const std::string flags : {"", "-", "+", " ", "#", "0", "-+#"}) {
    for (const std::string size : {"", "12", ".3", "9.0", "7."}) {
      const std::string start = "<%" + flags + size;
      for (const char* end : {"d>", "i>", "u>", "o>", "x>", "X>", "hd>", "hhd>", "hhx>", "hu>"})
        for (const int value : {0, -1, 200, 70000, INT32_MIN})
          expectAsC(start + end, value);
      for (const char* end : {"ld>", "llx>", "zu>", "td>", "jd>"})
        expectAsC(start + end, -5'000'000'000L);
      for (const char* end : {"f>", "lf>", "e>", "G>", "a>"})
        for (const double value : {-0.0, 1.5, 1e300, double{INFINITY}})
          expectAsC(start + end, value);
      // The next argument is after the whole string, however much of it was printed.
      expectAsC(start + "s %d", "eight ch", 7);
    }
  }
  expectAsC("%*d|%-*.*f|%.*s|%c|100%%", -6, 1, 9, 2, 0.125, -1, "all", 'x');
}

TEST(Printf, LeavesWhatIsUndefinedAsItStands) {
  EXPECT_EQ(hip("%d and %5d", 1), "1 and %5d");
  EXPECT_EQ(hip("%y %1$d %", 1), "%y %1$d %");
  EXPECT_EQ(hip("%99999999999d", 1), "%99999999999d");
  EXPECT_EQ(hip("%*d", 1 << 30, 1), "%*d");
  EXPECT_EQ(hip("a%nb%d", 8L, 2), "ab2");
}

TEST(PrintfBuffer, PrintsNothingBeyondWhatIsDescribed) {
  emulator::Memory memory;
  PrintfBuffer buffer(memory);
  uint8_t* contents = memory.find(buffer.address())->bytes.data();
  std::string printed;
  const auto drain = [&](const std::vector<std::string>& formats, std::vector<uint32_t> words) {
    const uint32_t used = 4 * words.size();
    std::memcpy(contents, &used, sizeof used);
    std::memcpy(contents + 8, words.data(), used);
    printed.clear();
    return buffer.drain(formats, [&](Stream, std::string_view text) { printed += text; });
  };
  const std::vector<std::string> openCl{"1:1:4:%d\\72", "2:2:4:4294967295:%d%s", "3:", "x"};
  EXPECT_TRUE(drain(openCl, {1, 5, 1, 6}));
  EXPECT_EQ(printed, "5:6:");
  EXPECT_FALSE(drain(openCl, {1, 5, 3, 1, 6}));
  EXPECT_EQ(printed, "5:");
  EXPECT_FALSE(drain(openCl, {2, 5, 6}));
  EXPECT_FALSE(drain(openCl, {1}));

  std::mt19937 random(1);
  for (unsigned trial = 0; trial < 2000; ++trial) {
    std::vector<uint32_t> words(1 + random() % 12);
    for (uint32_t& word : words)
      word = random() % 2 == 0 ? random() % 130 : 0x73256425;
    drain(trial % 2 == 0 ? openCl : std::vector<std::string>{"0:0:1,%s%*d"}, words);
    EXPECT_EQ(contents[0], 0);
  }
}

} // namespace
} // namespace swell::runtime
