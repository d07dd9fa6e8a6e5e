// A report: what each function of a module costs, and the causes that the passes gave.
// It holds all that its three forms need, and no reference to the module.
#pragma once

#include "analysis/register_files.h"
#include "runtime/cost.h"
#include "runtime/occupancy.h"
#include "support/line_table.h"
#include "target/processor.h"

#include <array>
#include <numeric>
#include <optional>

namespace swell::report {

/// Lines count from 1, and 0 is none.
struct Place {
  uint32_t irLine = 0;    ///< In Report::ir.
  uint32_t input = 0;     ///< Of Report::inputs.
  uint32_t inputLine = 0; ///< Bitcode has none.
  SourceLine source;

  explicit operator bool() const { return irLine != 0; }
  /// The same for places that a reader would take for one line.
  uint64_t lineKey() const {
    return source.line != 0 ? (uint64_t{source.file} + 1) << 32 | source.line : irLine;
  }
};

struct Note {
  std::string text;
  Place place;
};

struct Figure {
  std::string_view name;
  uint64_t value;
};

struct Remark {
  std::string_view kind;
  uint64_t cost = 0; ///< Only for putting a function's remarks in order.
  Place place;
  uint32_t loopDepth = 0;
  std::string message;
  std::string advice;
  std::vector<Figure> figures;
  std::vector<Note> notes;
  std::optional<uint32_t> row; ///< The instruction that shows it best.
};

enum class Category : uint8_t {
  Vector,
  Dual,
  Matrix,
  Scalar,
  VectorMemory,
  ScalarMemory,
  Lds,
  Branch,
  Other, ///< Waits, barriers and hints.
};
constexpr size_t kCategoryCount = static_cast<size_t>(Category::Other) + 1;

/// A machine instruction, or a VOPD pair.
struct Row {
  uint32_t offset = 0;
  uint32_t textOffset = 0;
  std::array<SourceLocation, 2> locations; ///< A pair has two.
  PerFile<uint32_t> live;
  uint32_t loopDepth = 0;
  bool forks = false; ///< It carries out a divergent branch.
};

struct CodeBlock {
  uint32_t firstRow = 0;
  std::vector<uint32_t> successors;
  uint32_t loopDepth = 0;
  bool isLoopHeader = false;
  bool isInDivergentLoop = false; ///< Its innermost loop is one that lanes leave one by one.
};

/// What a wave does while its matrix unit is idle.
enum class Gap : uint8_t {
  Vector,
  Scalar, ///< With branches, barriers and hints.
  Memory, ///< Issuing loads and stores.
  MemoryWaits,
  LdsWaits, ///< With those for scalar loads.
  Dependencies,
};
constexpr std::string_view kGapNames[] = {"vector",       "scalar",    "memory",
                                          "memory_waits", "lds_waits", "dependencies"};

/// One iteration of an innermost loop with matrix products, in cycles.
struct MatrixLoop {
  uint32_t header = 0;
  /// Of its first product.
  SourceLocation location;
  Place place;
  uint32_t products = 0;
  /// For how long they keep the matrix unit busy.
  uint32_t bound = 0;
  std::array<uint32_t, std::size(kGapNames)> gaps{};

  uint32_t cycles() const { return std::accumulate(gaps.begin(), gaps.end(), bound); }
};

struct Code {
  std::string text;
  std::string labelPrefix; ///< A block's label is this and its number.
  std::vector<Row> rows;
  std::vector<CodeBlock> blocks;
  std::array<uint32_t, kCategoryCount> mix{};
  std::vector<MatrixLoop> matrixLoops;

  std::string_view textOf(const Row& row) const {
    return std::string_view(text).substr(row.textOffset,
                                         text.find('\n', row.textOffset) - row.textOffset);
  }
};

using runtime::kLimiterNames;
using runtime::Limiter;
using runtime::Occupancy;

struct HotLine {
  std::string name; ///< Empty for the instructions that have no line.
  Place place;      ///< It has a source line or a line of the IR, if the report knows either.
  runtime::Cost cost;
};

/// What a profile says of a kernel.
struct MatchedProfile {
  uint64_t launches = 0;
  uint64_t nanoseconds = 0;
  runtime::Cost total;
  /// For each row of the code. Empty if the profile is of another build.
  std::vector<runtime::Cost> rows;
  std::vector<HotLine> lines; ///< The costliest first.
};

/// Registers and scratch include those of the callees, as in a kernel's metadata.
struct FunctionReport {
  std::string name;
  Place place;
  bool isKernel = false;
  bool isUnused = false; ///< The module has kernels, and none can call this.
  Subtarget target;
  PerFile<uint32_t> registers;
  uint32_t agprs = 0;
  PerFile<uint32_t> spilled;
  PerFile<uint32_t> peakLive;
  PerFile<uint32_t> registerLimits;
  uint64_t scratchBytes = 0;
  bool hasDynamicStack = false;
  uint32_t codeBytes = 0;
  // Only a kernel has these three.
  uint32_t ldsBytes = 0;
  uint32_t maxBlockSize = 0;
  Occupancy occupancy;

  std::vector<std::string> callees;
  Code code;
  std::vector<Remark> remarks; ///< The costliest first.
  std::optional<MatchedProfile> profile;
};

/// A text, by lines that count from 1.
class Lines {
public:
  Lines() = default;
  explicit Lines(std::string text);
  /// With the first location of each line, for `lineAt`.
  Lines(std::string text, std::vector<uint32_t> locations);

  uint32_t count() const { return starts_.size(); }
  /// Without its ending. Empty if there is no such line.
  std::string_view operator[](uint32_t line) const;
  uint32_t lineAt(SourceLocation location) const;

private:
  std::string text_;
  std::vector<uint32_t> starts_;
  std::vector<uint32_t> locations_;
};

struct Report {
  Subtarget target;
  std::vector<std::string> inputs;
  uint32_t dynamicLdsBytes = 0;
  /// Without, there are only kernels, and no live registers, callees, loops or remarks.
  bool hasIr = true;
  Lines ir; ///< The inputs, one after another. Bitcode has only an outline.
  LineTable lineTable;
  /// The text of each of the table's files. It is for the caller to fill, if it can.
  std::vector<Lines> sources;
  std::vector<FunctionReport> functions;

  /// An instruction without its indentation or metadata.
  std::string_view instructionAt(const Place& place) const;
};

} // namespace swell::report
