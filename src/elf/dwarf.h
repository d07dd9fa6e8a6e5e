// The numbers of DWARF that its writer and its readers use.
#pragma once

#include <cstdint>

namespace swell::dwarf {

enum Tag : uint8_t { kCompileUnitTag = 0x11, kInlinedCallTag = 0x1d, kSubprogramTag = 0x2e };

enum Attribute : uint8_t {
  kName = 0x03,
  kLineProgram = 0x10,
  kLowAddress = 0x11,
  kHighAddress = 0x12,
  kDirectory = 0x1b,
  kProducer = 0x25,
  kAddressRanges = 0x55,
  kCallColumn = 0x57,
  kCallFile = 0x58,
  kCallLine = 0x59,
  kAddressBase = 0x73,
  kRangeListBase = 0x74,
};

enum Form : uint8_t {
  kAddress = 0x01,
  kData2 = 0x05,
  kData4 = 0x06,
  kData8 = 0x07,
  kString = 0x08,
  kData1 = 0x0b,
  kUnsignedData = 0x0f,
  kSectionOffset = 0x17,
  kData16 = 0x1e,
  kLineString = 0x1f,
};

enum LineOpcode : uint8_t {
  kExtended = 0,
  kCopy = 1,
  kAdvanceAddress = 2,
  kAdvanceLine = 3,
  kSetFile = 4,
  kSetColumn = 5,
  kNegateStatement = 6,
  kSetBasicBlock = 7,
  kAdvanceAddressByConstant = 8,
  kAdvanceAddressFixed = 9,
  kSetPrologueEnd = 10,
  kSetEpilogueBegin = 11,
  kSetIsa = 12,
};

enum ExtendedOpcode : uint8_t { kEndSequence = 1, kSetAddress = 2, kSetDiscriminator = 4 };

/// What a column of a table of files holds.
enum Content : uint16_t {
  kPathContent = 1,
  kDirectoryContent = 2,
  kChecksumContent = 5,
  kSourceContent = 0x2001
};

} // namespace swell::dwarf
