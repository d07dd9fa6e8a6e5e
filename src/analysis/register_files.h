// The two files of registers that values are allocated in.
#pragma once

#include <cstdint>

namespace swell {

enum class RegisterFile : uint8_t { Scalar, Vector };
constexpr RegisterFile kRegisterFiles[] = {RegisterFile::Scalar, RegisterFile::Vector};

/// One of something for each file.
template <class T>
struct PerFile {
  T scalar{};
  T vector{};
  T& operator[](RegisterFile file) { return file == RegisterFile::Vector ? vector : scalar; }
  const T& operator[](RegisterFile file) const {
    return file == RegisterFile::Vector ? vector : scalar;
  }
};

} // namespace swell
