// The report as JSON, for programs and for the page's script.
#include "report/forms.h"

#include <algorithm>
#include <nlohmann/json.hpp>

namespace swell::report {
namespace {

using Json = nlohmann::ordered_json;

/// It goes up when a field is removed or changes its meaning.
constexpr uint32_t kFormatVersion = 1;
/// The page has the source lines that are this near to one with code.
constexpr uint32_t kSourceContext = 12;
/// A longer line, such as a table's, is cut short.
constexpr size_t kLongestLine = 400;

/// Every field goes in through these few functions, since each use of the library's own is large.
[[gnu::noinline]] void put(Json& object, std::string_view key, Json&& value) {
  object[std::string(key)] = std::move(value);
}
[[gnu::noinline]] void put(Json& object, std::string_view key, uint64_t value) {
  put(object, key, Json(value));
}
[[gnu::noinline]] void put(Json& object, std::string_view key, std::string_view value) {
  put(object, key, Json(value));
}
[[gnu::noinline]] void push(Json& array, Json&& value) {
  array.push_back(std::move(value));
}
[[gnu::noinline]] void push(Json& array, uint64_t value) {
  push(array, Json(value));
}
[[gnu::noinline]] void push(Json& array, std::string_view value) {
  push(array, Json(value));
}
[[gnu::noinline]] Json emptyArray() {
  return Json(Json::value_t::array);
}
[[gnu::noinline]] Json numbers(std::span<const uint32_t> values) {
  Json array = emptyArray();
  for (uint32_t value : values)
    push(array, value);
  return array;
}
[[gnu::noinline]] Json strings(std::span<const std::string> values) {
  Json array = emptyArray();
  for (std::string_view value : values)
    push(array, value);
  return array;
}

class JsonWriter {
public:
  JsonWriter(const Report& report, bool isForPage) : report_(report), isForPage_(isForPage) {}

  Json module() const {
    Json json;
    put(json, "format", std::string_view("swell-report"));
    put(json, "version", kFormatVersion);
    put(json, "processor", report_.target.processor->name);
    put(json, "inputs", strings(report_.inputs));
    put(json, "dynamic_lds_bytes", report_.dynamicLdsBytes);
    for (bool kernels : {true, false}) {
      Json list = emptyArray();
      for (const FunctionReport& each : report_.functions)
        if (each.isKernel == kernels)
          push(list, function(each));
      put(json, kernels ? "kernels" : "functions", std::move(list));
    }
    return json;
  }

  /// Metadata and debug records can be most of the text, and no code comes from them.
  Json irLines() const {
    Json lines = emptyArray();
    for (uint32_t line = 1; line <= report_.ir.count(); ++line) {
      std::string_view text = report_.instructionAt({line});
      size_t end = text.data() + text.size() - report_.ir[line].data();
      bool isCode = !text.starts_with('!') && !text.starts_with("#dbg_");
      push(lines, isCode ? report_.ir[line].substr(0, std::min(end, kLongestLine)) : "");
    }
    return lines;
  }

  /// An IR line, its file and its source line, and so on.
  Json lineTable() const {
    Json table = emptyArray();
    for (const LineTable::Entry& entry : report_.lineTable.entries)
      if (entry.source.line != 0)
        for (uint32_t number :
             {report_.ir.lineAt({entry.offset}), entry.source.file, entry.source.line})
          push(table, number);
    return table;
  }

  Json sources() const {
    Json files = emptyArray();
    for (uint32_t file = 0; file < report_.sources.size(); ++file) {
      const Lines& text = report_.sources[file];
      std::vector<bool> isNear(text.count() + 1);
      for (const LineTable::Entry& entry : report_.lineTable.entries)
        if (uint32_t line = entry.source.line;
            entry.source.file == file && line != 0 && line <= text.count())
          std::fill(isNear.begin() + (line - std::min(line, kSourceContext)),
                    isNear.begin() + std::min(line + kSourceContext, text.count()) + 1, true);
      Json lines = emptyArray();
      for (uint32_t line = 1; line <= text.count(); ++line)
        push(lines, isNear[line] ? text[line].substr(0, kLongestLine) : "");
      Json json;
      put(json, "name", std::string_view(report_.lineTable.files[file].name));
      put(json, "lines", std::move(lines));
      push(files, std::move(json));
    }
    return files;
  }

private:
  Json place(const Place& place) const {
    Json json;
    if (!place)
      return json;
    Json source;
    if (place.source.line != 0) {
      const SourceFile& file = report_.lineTable.files[place.source.file];
      put(source, "file", std::string_view(file.name));
      put(source, "directory", std::string_view(file.directory));
      put(source, "line", place.source.line);
      put(source, "column", place.source.column);
    }
    Json ir;
    put(ir, "file", std::string_view(report_.inputs[place.input]));
    put(ir, "line", place.inputLine);
    put(ir, "text", report_.instructionAt(place).substr(0, isForPage_ ? 0 : kLongestLine));
    put(json, "source", std::move(source));
    put(json, "ir", std::move(ir));
    if (isForPage_)
      put(json, "shown", place.irLine);
    return json;
  }

  Json remark(const Remark& remark) const {
    Json json;
    put(json, "kind", remark.kind);
    put(json, "cost", remark.cost);
    put(json, "place", place(remark.place));
    put(json, "loop_depth", remark.loopDepth);
    put(json, "message", std::string_view(remark.message));
    put(json, "advice", std::string_view(remark.advice));
    Json figures(Json::value_t::object);
    for (const Figure& figure : remark.figures)
      put(figures, figure.name, figure.value);
    put(json, "figures", std::move(figures));
    Json notes = emptyArray();
    for (const Note& note : remark.notes) {
      Json each;
      put(each, "text", std::string_view(note.text));
      put(each, "place", place(note.place));
      push(notes, std::move(each));
    }
    put(json, "notes", std::move(notes));
    if (isForPage_ && remark.row)
      put(json, "row", *remark.row);
    return json;
  }

  static Json occupancy(const Occupancy& occupancy) {
    Json limiters = emptyArray();
    Json allowed;
    for (size_t i = 0; i < occupancy.allowed.size(); ++i) {
      put(allowed, kLimiterNames[i], occupancy.allowed[i]);
      if (occupancy.isLimitedBy(i))
        push(limiters, kLimiterNames[i]);
    }
    Json json;
    put(json, "waves", occupancy.waves);
    put(json, "max_waves", occupancy.mostWaves);
    put(json, "limited_by", std::move(limiters));
    put(json, "allowed_by", std::move(allowed));
    return json;
  }

  static Json mix(const Code& code) {
    constexpr std::string_view kNames[kCategoryCount] = {"vector", "vopd_pairs",    "matrix",
                                                         "scalar", "vector_memory", "scalar_memory",
                                                         "lds",    "branch",        "other"};
    Json json;
    put(json, "total", code.rows.size());
    for (size_t i = 0; i < kCategoryCount; ++i)
      put(json, kNames[i], code.mix[i]);
    return json;
  }

  Json matrixLoops(const Code& code) const {
    Json loops = emptyArray();
    for (const MatrixLoop& loop : code.matrixLoops) {
      Json idle;
      for (size_t i = 0; i < loop.gaps.size(); ++i)
        put(idle, kGapNames[i], loop.gaps[i]);
      Json json;
      put(json, "label", std::string_view(code.labelPrefix + std::to_string(loop.header)));
      put(json, "place", place(loop.place));
      put(json, "products", loop.products);
      put(json, "cycles", loop.cycles());
      put(json, "bound", loop.bound);
      put(json, "idle", std::move(idle));
      push(loops, std::move(json));
    }
    return loops;
  }

  Json function(const FunctionReport& function) const {
    Json json;
    put(json, "name", std::string_view(function.name));
    put(json, "place", place(function.place));
    const Figure figures[] = {{"wave_size", function.target.waveSize()},
                              {"vgprs", function.registers.vector},
                              {"agprs", function.agprs},
                              {"sgprs", function.registers.scalar},
                              {"live_vgprs", function.peakLive.vector},
                              {"live_sgprs", function.peakLive.scalar},
                              {"spilled_vgprs", function.spilled.vector},
                              {"spilled_sgprs", function.spilled.scalar},
                              {"code_bytes", function.codeBytes},
                              {"scratch_bytes", function.scratchBytes}};
    for (const Figure& figure : figures)
      put(json, figure.name, figure.value);
    put(json, "has_dynamic_stack", Json(function.hasDynamicStack));
    if (function.isKernel) {
      put(json, "lds_bytes", function.ldsBytes);
      put(json, "max_block_size", function.maxBlockSize);
      put(json, "occupancy", occupancy(function.occupancy));
    }
    put(json, "instructions", mix(function.code));
    put(json, "matrix_loops", matrixLoops(function.code));
    put(json, "callees", strings(function.callees));
    Json remarks = emptyArray();
    for (const Remark& each : function.remarks)
      push(remarks, remark(each));
    put(json, "remarks", std::move(remarks));
    for (std::string_view unknown : {"live_vgprs", "live_sgprs", "callees"})
      if (!report_.hasIr)
        put(json, unknown, Json());
    if (isForPage_) {
      put(json, "index", &function - report_.functions.data());
      put(json, "label", std::string_view(function.code.labelPrefix));
      put(json, "rows", rows(function.code));
      put(json, "blocks", blocks(function.code));
      if (function.profile)
        put(json, "profile", profile(*function.profile));
      for (RegisterFile file : kRegisterFiles)
        put(json, file == RegisterFile::Vector ? "vgpr_scale" : "sgpr_scale",
            scale(function, file));
    }
    return json;
  }

  /// An array for each field, which is far shorter than an object for each row.
  Json rows(const Code& code) const {
    constexpr std::string_view kNames[] = {"offset", "line",  "partner_line",
                                           "vgprs",  "sgprs", "forks"};
    std::array<std::vector<uint32_t>, std::size(kNames)> columns;
    Json text = emptyArray();
    for (const Row& row : code.rows) {
      push(text, code.textOf(row));
      const uint32_t fields[] = {row.offset,
                                 report_.ir.lineAt(row.locations[0]),
                                 report_.ir.lineAt(row.locations[1]),
                                 row.live.vector,
                                 row.live.scalar,
                                 row.forks};
      for (size_t i = 0; i < columns.size(); ++i)
        columns[i].push_back(fields[i]);
    }
    Json json;
    put(json, "text", std::move(text));
    for (size_t i = 0; i < columns.size(); ++i)
      put(json, kNames[i], numbers(columns[i]));
    return json;
  }

  static Json costs(const runtime::Cost& cost) {
    Json json;
    for (const runtime::CostField& field : runtime::kCostFields)
      put(json, field.key, cost.*field.count);
    return json;
  }

  static Json profile(const MatchedProfile& matched) {
    Json lines = emptyArray();
    for (const HotLine& line : matched.lines) {
      Json json = costs(line.cost);
      put(json, "name", std::string_view(line.name));
      put(json, "ir", line.place.irLine);
      if (const SourceLine& source = line.place.source; source.line != 0)
        put(json, "source", numbers(std::array{source.file, source.line}));
      push(lines, std::move(json));
    }
    Json rows;
    for (const runtime::CostField& field : runtime::kCostFields) {
      Json column = emptyArray();
      for (const runtime::Cost& cost : matched.rows)
        push(column, cost.*field.count);
      if (!matched.rows.empty())
        put(rows, field.key, std::move(column));
    }
    Json json;
    put(json, "launches", matched.launches);
    put(json, "nanoseconds", matched.nanoseconds);
    put(json, "total", costs(matched.total));
    put(json, "lines", std::move(lines));
    put(json, "rows", std::move(rows));
    return json;
  }

  static Json blocks(const Code& code) {
    Json list = emptyArray();
    for (const CodeBlock& block : code.blocks) {
      Json json;
      put(json, "first", block.firstRow);
      put(json, "successors", numbers(block.successors));
      put(json, "depth", block.loopDepth);
      put(json, "is_header", block.isLoopHeader);
      put(json, "in_divergent_loop", block.isInDivergentLoop);
      push(list, std::move(json));
    }
    return list;
  }

  /// The count above which the function spills, and the most registers for each number of waves.
  static Json scale(const FunctionReport& function, RegisterFile file) {
    bool isVector = file == RegisterFile::Vector;
    const Subtarget& target = function.target;
    auto wavesFor = [&](uint32_t count) {
      return isVector ? target.wavesForVgprs(count) : target.wavesForSgprs(count);
    };
    uint32_t most = isVector ? target.vgprsForWaves(1) : target.sgprsForWaves(1);
    Json steps = emptyArray();
    for (uint32_t count = 1; count <= most; ++count)
      if (count == most ? isVector : wavesFor(count) > wavesFor(count + 1))
        push(steps, numbers(std::array{count, wavesFor(count)}));
    Json json;
    put(json, "limit", function.registerLimits[file]);
    put(json, "steps", std::move(steps));
    return json;
  }

  const Report& report_;
  bool isForPage_;
};

/// A byte that is not UTF-8 becomes U+FFFD.
std::string dump(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

} // namespace

std::string toJson(const Report& report) {
  return dump(JsonWriter(report, false).module(), 2) + '\n';
}

std::string toPageJson(const Report& report, std::string_view layout) {
  JsonWriter writer(report, true);
  Json json = writer.module();
  put(json, "ir", writer.irLines());
  put(json, "line_table", writer.lineTable());
  put(json, "sources", writer.sources());
  put(json, "source_context", kSourceContext);
  put(json, "layout", layout);
  return dump(json, -1);
}

} // namespace swell::report
