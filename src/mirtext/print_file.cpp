// Prints a module's documents. Live-in lists are worked out here, since functions keep none.
#include "analysis/register_access.h"
#include "mir/spelling.h"
#include "mirtext/instruction_writer.h"
#include "mirtext/mir_file.h"

#include <algorithm>
#include <bitset>

namespace swell {
namespace {

using RegisterBits = std::bitset<reg::kCount>;

/// LLVM reserves the rest, and does not track them.
bool isTracked(unsigned r) {
  return r <= reg::kVccHi || r == reg::kM0 || r == reg::kScc || r >= reg::kVgpr0;
}

IndexedVector<BlockId, RegisterBits> findLiveIns(const Function& function) {
  IndexedVector<BlockId, RegisterBits> live(function.blocks.size());
  IndexedVector<BlockId, RegisterBits> written(function.blocks.size());
  for (BlockId block : function.blocks.ids()) {
    auto read = [&](Register first, unsigned dwords) {
      for (unsigned r = first; r < first + dwords; ++r)
        if (isTracked(r) && !written[block][r])
          live[block].set(r);
    };
    auto write = [&](Register first, unsigned dwords) {
      for (unsigned r = first; r < first + dwords; ++r)
        written[block].set(r);
    };
    const Inst* firstHalf = nullptr;
    for (InstId id : function[block].insts) {
      const Inst& inst = function[id];
      for (Operand use : inst.uses())
        if (use.isRegister() && !use.flags.hasAny({OperandFlag::ImplicitDef, OperandFlag::Undef}))
          read(use.reg(), use.dwords);
      for (const ImpliedRegister& row : kImpliedRegisters)
        if (!row.isWritten && row.first != reg::kNone && inst.is(row.flag))
          read(row.first, row.first == reg::kVccLo ? function.target.laneMaskDwords() : 1);
      if (firstHalf)
        forEachWrite(*firstHalf, write);
      firstHalf = inst.has(InstFlag::DualWithNext) ? &inst : nullptr;
      if (!firstHalf)
        forEachWrite(inst, write);
    }
  }
  for (bool changed = true; std::exchange(changed, false);) {
    for (size_t i = function.blocks.size(); i-- > 0;) {
      BlockId block(i);
      RegisterBits before = live[block];
      for (BlockId successor : function[block].successors)
        live[block] |= live[successor] & ~written[block];
      changed |= before != live[block];
    }
  }
  return live;
}

std::string yamlScalar(std::string_view text) {
  auto isLetter = [](unsigned char c) { return std::isalpha(c) || c == '_'; };
  if (!text.empty() && isLetter(text[0]) && std::ranges::all_of(text, [&](unsigned char c) {
        return isLetter(c) || std::isdigit(c) || c == '.';
      }))
    return std::string(text);
  std::string result = "\"";
  for (unsigned char c : text) {
    if (c < ' ' || c == '"' || c == '\\' || c == '\x7f')
      result += fmt::format("\\x{:02x}", c);
    else
      result += static_cast<char>(c);
  }
  return result + '"';
}

std::string nestedFields(std::span<const InfoField> fields) {
  std::string text;
  std::string_view previous;
  for (const InfoField& field : fields) {
    std::string_view path = field.path;
    size_t depth = 1;
    size_t start = 0;
    for (size_t dot = 0; (dot = path.find('.', start)) != path.npos; start = dot + 1, ++depth)
      if (!previous.starts_with(path.substr(0, dot + 1)))
        text += fmt::format("{:{}}{}:\n", "", 2 * depth, path.substr(start, dot - start));
    std::string_view quote = field.value[0] == '$' ? "'" : "";
    text += fmt::format("{:{}}{}: {}{}{}\n", "", 2 * depth, path.substr(start), quote, field.value,
                        quote);
    previous = path;
  }
  return text;
}

class FunctionPrinter {
public:
  FunctionPrinter(std::string& out, const Function& function, const FunctionDocument& document,
                  std::span<const std::string> scopes, bool simplify)
      : out_(out), function_(function), document_(document), simplify_(simplify),
        writer_(function, document.stage, scopes, document.remarks),
        liveIns_(findLiveIns(function)) {}

  void print() {
    printProperties();
    printFrame();
    if (document_.machineFunctionInfo.empty())
      out_ += "machineFunctionInfo:\n" + nestedFields(functionInfoFields(function_));
    else
      out_ += document_.machineFunctionInfo;
    out_ += "body: |\n";
    printNotes();
    size_t entry = 0;
    IndexedVector<BlockId, PlacedRemarks> remarks = placeRemarks(function_, document_.remarks);
    for (BlockId block : function_.blocks.ids()) {
      printBlockHeader(block);
      if (block.index == 0) {
        printPool();
        entry = out_.size();
      }
      printInstructions(function_[block].insts, remarks[block]);
    }
    std::string standIns;
    for (const std::string& line : writer_.standIns)
      standIns += fmt::format("    {}\n", line);
    out_.insert(entry, standIns);
    out_ += "...\n";
  }

private:
  void printProperties() {
    Stage stage = document_.stage;
    out_ += fmt::format("---\nname: {}\nlegalized: {}\nregBankSelected: {}\nselected: {}\n"
                        "tracksRegLiveness: true\nisSSA: {}\nnoVRegs: {}\n",
                        yamlScalar(function_.name()), stage >= Stage::Legal, stage >= Stage::Banked,
                        stage >= Stage::Selected,
                        stage < Stage::Allocated && function_.logicalEdges.empty(),
                        stage == Stage::Allocated);
    const RegisterBits& live = liveIns_.front();
    out_ += live.any() ? "liveins:\n" : "";
    for (unsigned r = 0; r < reg::kCount; ++r)
      if (live[r])
        out_ += fmt::format("  - {{ reg: '{}' }}\n", registerName(r, 1));
  }

  void printFrame() {
    const FunctionInfo& info = function_.info;
    out_ += fmt::format("frameInfo:\n  stackSize: {}\n  adjustsStack: {}\n  hasCalls: {}\n",
                        info.frameBytes, info.hasCalls(), info.hasCalls());
    for (bool isFixed : {true, false}) {
      std::string_view heading = isFixed ? "fixedStack:\n" : "stack:\n";
      for (FrameSlot slot : function_.frame.ids()) {
        const FrameObject& object = function_.frame[slot];
        if (object.isFixed == isFixed)
          out_ += fmt::format("{}  - {{ id: {}, offset: {}, size: {}, alignment: {} }}\n",
                              std::exchange(heading, ""), slot.index, object.offset, object.bytes,
                              uint64_t{1} << object.alignLog2);
      }
    }
  }

  /// Before branches are lowered, these may differ between lanes.
  bool mayDiverge() const {
    for (const Block& block : function_.blocks) {
      for (InstId id : block.insts) {
        const Inst& inst = function_[id];
        if (inst.opcode == Opcode::SI_NON_UNIFORM_BRCOND_PSEUDO ||
            (inst.opcode == Opcode::G_BRCOND && function_.bank(inst.source(0)) != Bank::Sgpr))
          return true;
      }
    }
    return false;
  }

  void printNotes() {
    if (mayDiverge())
      out_ +=
          "  ; A branch here may diverge, and llc would miscompile it. Hand this function over\n"
          "  ; only after branch-relaxation.\n";
    if (!document_.interface.empty())
      out_ += fmt::format("  {} {}\n", kNotePrefix, document_.interface);
    if (document_.lastPass.empty())
      return;
    const FunctionInfo& info = function_.info;
    out_ += fmt::format("  {} after={}", kNotePrefix, document_.lastPass);
    if (document_.stage < Stage::Allocated)
      out_ += fmt::format(" values={}", function_.values.size());
    else
      out_ +=
          fmt::format(" spilled-sgprs={} spilled-vgprs={}", info.spilledSgprs, info.spilledVgprs);
    if (!function_.logicalEdges.empty()) {
      out_ += " lanes";
      for (Value value : function_.values.ids())
        if (function_.values[value].isVariable)
          out_ += fmt::format(" variable={}", value.index);
    }
    if (info.spareSgprPair != reg::kNone)
      out_ += fmt::format(" spare-sgprs={}", info.spareSgprPair);
    out_ += '\n';
  }

  void printBlockHeader(BlockId id) {
    const Block& block = function_[id];
    out_ += fmt::format("{}  bb.{}:", id.index == 0 ? "" : "\n", id.index);
    std::string notes;
    auto note = [&](std::string_view key, std::span<const BlockId> blocks) {
      for (BlockId other : blocks)
        notes += fmt::format(" {}={}", key, other.index);
    };
    if (!std::ranges::is_sorted(block.predecessors))
      note("from", block.predecessors);
    if (!function_.logicalEdges.empty()) {
      note("lanes-from", function_.logicalEdges[id].predecessors);
      note("lanes-to", function_.logicalEdges[id].successors);
    }
    if (!notes.empty())
      out_ += fmt::format(" {}{}", kNotePrefix, notes);
    out_ += '\n';
    bool areImplied = std::ranges::equal(block.successors, impliedSuccessors(function_, id));
    if (!areImplied || (!simplify_ && !block.successors.empty())) {
      out_ += "    successors:";
      const char* separator = " ";
      for (BlockId successor : block.successors)
        out_ += fmt::format("{}%bb.{}", std::exchange(separator, ", "), successor.index);
      out_ += '\n';
    }
    const char* separator = "    liveins: ";
    for (unsigned r = 0; r < reg::kCount; ++r)
      if (liveIns_[id][r])
        out_ += std::exchange(separator, ", ") + registerName(r, 1);
    out_ += liveIns_[id].any() ? "\n" : "";
  }

  /// Unused values too: a later pass may take one up, and its number then breaks ties.
  void printPool() {
    if (document_.stage >= Stage::Selected)
      return;
    for (Value value : function_.pooledValues())
      out_ += fmt::format("    {}\n", writer_.write(function_.def(value)));
  }

  void printInstructions(std::span<const InstId> insts, const PlacedRemarks& remarks) {
    auto remark = remarks.begin();
    auto printRemarks = [&](size_t position) {
      for (; remark != remarks.end() && remark->first <= position; ++remark)
        out_ += fmt::format("    {}\n", writer_.write(*remark->second));
    };
    std::string bundle;
    for (size_t i = 0; i < insts.size(); ++i) {
      printRemarks(i);
      const Inst& first = function_[insts[i]];
      if (first.has(InstFlag::Implied) && first.block.index + 1 == function_.blocks.size())
        continue;
      bool isPair = first.has(InstFlag::DualWithNext);
      const Inst& last = isPair ? function_[insts[++i]] : first;
      std::string line = isPair                             ? writer_.writePair(first, last)
                         : document_.stage == Stage::Banked ? writer_.writeInBanks(first)
                                                            : writer_.write(first);
      bool continues = last.has(InstFlag::BundledWithNext);
      if (!continues && bundle.empty()) {
        out_ += fmt::format("    {}\n", line);
        continue;
      }
      bundle += fmt::format("      {}\n", line);
      for (const Inst* inst : {&first, &last})
        forEachWrite(*inst, [&](Register r, unsigned dwords) {
          std::vector<Operand>& defined = writer_.definedInBundle;
          if (std::ranges::find(defined, physical(r, dwords)) == defined.end())
            defined.push_back(physical(r, dwords));
        });
      if (!continues)
        printBundle(std::exchange(bundle, {}));
    }
    printRemarks(insts.size());
  }

  void printBundle(std::string_view lines) {
    out_ += "    BUNDLE";
    const char* separator = " ";
    for (Operand def : std::exchange(writer_.definedInBundle, {}))
      out_ += fmt::format("{}implicit-def {}", std::exchange(separator, ", "),
                          registerName(def.reg(), def.dwords));
    out_ += fmt::format(" {{\n{}    }}\n", lines);
  }

  std::string& out_;
  const Function& function_;
  const FunctionDocument& document_;
  bool simplify_;
  InstructionWriter writer_;
  IndexedVector<BlockId, RegisterBits> liveIns_;
};

void printIr(std::string& out, std::string_view ir) {
  constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
  if (ir.starts_with(kByteOrderMark))
    ir.remove_prefix(kByteOrderMark.size());
  // YAML takes a block's indentation from its first line.
  ir.remove_prefix(std::min(ir.size(), ir.find_first_not_of(" \t\r\n")));
  ir = ir.substr(0, ir.find_last_not_of(" \t\r\n") + 1);
  out += "--- |\n";
  while (!ir.empty()) {
    std::string_view line = ir.substr(0, ir.find('\n'));
    ir.remove_prefix(std::min(ir.size(), line.size() + 1));
    if (line.ends_with('\r'))
      line.remove_suffix(1);
    out += fmt::format("{}{}\n", line.empty() ? "" : "  ", line);
  }
  out += "...\n";
}

} // namespace

std::string printMirFile(const MirFile& file, bool simplify) {
  std::string out;
  printIr(out, file.ir);
  std::vector<std::string> scopes = numberedScopes(file.ir);
  for (GlobalId id : file.module->globals.ids()) {
    const Global& global = file.module->globals[id];
    if (global.function)
      FunctionPrinter(out, *global.function, file.documents[id], scopes, simplify).print();
    else if (file.documents[id].isRemoved) // llc needs a block for each function that is defined.
      out += fmt::format("---\nname: {}\ntracksRegLiveness: true\nbody: |\n  {} removed\n  bb.0:\n"
                         "    SI_RETURN\n...\n",
                         yamlScalar(global.name), kNotePrefix);
  }
  return out;
}

} // namespace swell
