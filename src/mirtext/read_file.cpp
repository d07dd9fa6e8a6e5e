// The YAML round the bodies: the embedded IR, and each function's properties, registers and frame.
#include "abi/abi.h"
#include "abi/inputs.h"
#include "abi/lowering.h"
#include "mirtext/body_reader.h"
#include "mirtext/interface_note.h"
#include "mirtext/yaml_nodes.h"
#include "support/file.h"

#include <algorithm>

namespace swell {
namespace {

/// Fields that follow from the code or the IR, or that are for other targets.
constexpr std::string_view kDerivedFields[] = {"alignment",
                                               "exposesReturnsTwice",
                                               "hasWinCFI",
                                               "noPhis",
                                               "isSSA",
                                               "hasFakeUses",
                                               "callsEHReturn",
                                               "callsUnwindInit",
                                               "hasEHContTarget",
                                               "hasEHCatchret",
                                               "hasEHScopes",
                                               "hasEHFunclets",
                                               "isOutlined",
                                               "debugInstrRef",
                                               "failsVerification",
                                               "liveins",
                                               "tracksDebugUserValues"};
constexpr std::string_view kEmptyFields[] = {
    "entry_values",         "callSites",    "debugValueSubstitutions", "constants",
    "machineMetadataNodes", "calledGlobals"};

FrameObject readFrameObject(const YamlNode& entry, bool isFixed) {
  FrameObject object{.isFixed = isFixed};
  for (auto [key, value] : entry.fields()) {
    if (key.text() == "size") {
      object.bytes = value.number(0, INT32_MAX);
    } else if (key.text() == "offset") {
      object.offset = value.number(INT32_MIN, INT32_MAX);
    } else if (key.text() == "alignment") {
      uint64_t alignment = value.number(1, INT32_MAX);
      if (!std::has_single_bit(alignment))
        fail(value.location(), "an alignment must be a power of two");
      object.alignLog2 = std::countr_zero(alignment);
    } else if ((key.text() == "type" || key.text() == "stack-id") && value.text() != "default" &&
               value.text() != "spill-slot" && value.text() != "variable-sized") {
      fail(value.location(), "a '{}' stack object is not supported", value.text());
    }
  }
  return object;
}

/// The IR's calls may not be those of the code.
void addCallees(Function& function) {
  FunctionInfo& info = function.info;
  for (const Block& block : function.blocks) {
    for (InstId id : block.insts) {
      const Inst& inst = function[id];
      info.hasDynamicAlloca |= inst.opcode == Opcode::G_DYN_STACKALLOC;
      if (inst.opcode != Opcode::SI_CALL && inst.opcode != Opcode::G_SI_CALL)
        continue;
      if (!inst[2].isSymbol()) {
        info.hasIndirectCall = true;
        continue;
      }
      GlobalId callee = function.symbols[inst[2].symbol()].global;
      if (const Global& named = function.module.globals[callee]; named.kind == GlobalKind::Alias)
        callee = named.aliasee;
      auto place = std::ranges::lower_bound(info.callees, callee);
      if (place == info.callees.end() || *place != callee)
        info.callees.insert(place, callee);
    }
  }
}

/// Lowers the module, and notes which functions that removes.
void lower(MirFile& file, bool waivesServices = false) {
  Module& module = *file.module;
  file.documents.resize(module.globals.size());
  for (GlobalId id : module.globals.ids())
    file.documents[id].isRemoved = module.globals[id].function != nullptr;
  lowerModule(module, waivesServices);
  file.documents.resize(module.globals.size());
  for (GlobalId id : module.globals.ids())
    file.documents[id].isRemoved &= !module.globals[id].function;
}

class FileReader {
public:
  FileReader(std::string_view text, ReadOptions options)
      : yaml_(text), options_(std::move(options)) {}

  MirFile read() {
    for (Yaml::Document& document : yaml_.documents) {
      YamlNode root(yaml_, document.tree);
      if (root.isScalar() && &document == &yaml_.documents.front())
        ir_ = root;
      else if (!root.isNull())
        functions_.push_back(root);
    }
    if (!ir_ && functions_.empty())
      fail(SourceLocation{0}, "expected a MIR document");
    readIr();
    FileNames names(*file_.module, file_.ir, yaml_.size());
    hasDocument_.resize(file_.module->globals.size());
    for (const YamlNode& root : functions_)
      readFunction(root, names);
    for (GlobalId id : file_.module->globals.ids()) {
      Global& global = file_.module->globals[id];
      if (global.function && !hasDocument_[id]) {
        file_.obstacle.emplace(fmt::format("'{}' has no MIR document", global.name),
                               global.location);
        global.function.reset();
      }
    }
    return std::move(file_);
  }

private:
  static bool isRemoved(const YamlNode& root) {
    Scanner body = root["body"].block();
    return body.acceptNote() && body.acceptWord("removed");
  }

  /// The rest of a function's first note, if it starts with this.
  static std::optional<Scanner> findNote(const YamlNode& root, std::string_view start) {
    for (Scanner body = root["body"].block(); !body.atEnd(); body.nextLine()) {
      if (body.acceptNote())
        return body.accept(start) ? std::optional(body) : std::nullopt;
      if (!body.atLineEnd())
        break;
    }
    return std::nullopt;
  }

  /// With no IR, each function is one that takes and returns nothing.
  std::string impliedIr() const {
    std::string ir;
    for (const YamlNode& root : functions_) {
      ir += "define void @\"";
      for (unsigned char c : root["name"].text())
        ir += std::isalnum(c) || c == '_' ? std::string(1, c) : fmt::format("\\{:02X}", c);
      ir += "\"() { ret void }\n";
    }
    return ir;
  }

  void readIr() {
    file_.ir = ir_ ? ir_->text() : impliedIr();
    irLines_ = lineStarts(file_.ir);
    statesInterfaces_ =
        ir_ && !functions_.empty() && std::ranges::all_of(functions_, [](const YamlNode& root) {
          return isRemoved(root) || findNote(root, kInterfaceWord);
        });
    options_.bodies = statesInterfaces_ ? Bodies::None : Bodies::All;
    try {
      file_.module = readModule(file_.ir, options_);
      if (!statesInterfaces_)
        deriveInterfaces();
    } catch (const Error& error) {
      throw Error(error.what(), inFile(error.location()));
    }
    for (Global& global : file_.module->globals)
      global.location = inFile(global.location);
    if (statesInterfaces_)
      applyInterfaces();
  }

  /// The code was not made by today's optimiser, so that must not decide what the code uses. The
  /// documents say which functions are left, and the IR as it stands gives the rest.
  void deriveInterfaces() {
    Module& module = *file_.module;
    NameTable removed;
    for (const YamlNode& root : functions_)
      removed[root["name"].text()] = isRemoved(root);
    for (Global& global : module.globals) {
      if (uint32_t isGone = removed.find(global.name); global.function && isGone == 1)
        global.function->info.alwaysInline = true;
      else
        global.isRetained |= global.function && isGone == 0;
    }
    module.optimizationLevel = 0;
    lower(file_);
    module.optimizationLevel = options_.optimizationLevel;
  }

  void applyInterfaces() {
    Module& module = *file_.module;
    NameTable globals;
    for (GlobalId id : module.globals.ids()) {
      Global& global = module.globals[id];
      globals[global.name] = id.index;
      global.isDefined &=
          global.kind != GlobalKind::Variable || global.space != AddressSpace::Local;
    }
    IndexedVector<GlobalId, uint8_t> isStated(module.globals.size());
    for (const YamlNode& root : functions_) {
      std::optional<Scanner> note = findNote(root, kInterfaceWord);
      GlobalId id(globals.find(root["name"].text()));
      if (!note || !id || !module.globals[id].function || std::exchange(isStated[id], true))
        continue;
      try {
        applyInterfaceNote(*note, module, id, globals);
      } catch (const Error& error) {
        bool isInNote = error.location() && error.location().offset > root.location().offset;
        throw Error(error.what(), isInNote ? error.location() : root.location());
      }
    }
    declareScratchSymbols(module);
    file_.documents.resize(module.globals.size());
  }

  /// A line of the IR is a line of the file, less its indentation.
  SourceLocation inFile(SourceLocation location) const {
    if (!location)
      return location;
    size_t line = std::ranges::upper_bound(irLines_, location.offset) - irLines_.begin() - 1;
    if (!ir_)
      return functions_[std::min(line, functions_.size() - 1)].location();
    std::string_view outer = yaml_.lines(ir_->line() + 1 + line, ir_->line() + 2 + line);
    std::string_view inner = std::string_view(file_.ir).substr(irLines_[line]);
    size_t indentation = outer.find_first_not_of(' ') - inner.find_first_not_of(' ');
    size_t column = std::min(outer.size(), indentation + location.offset - irLines_[line]);
    return {static_cast<uint32_t>(yaml_.offset({0, ir_->line() + 1 + line, column}))};
  }

  void readFunction(const YamlNode& root, const FileNames& names) {
    YamlNode name = root["name"];
    GlobalId id(names.globals.find(name.text()));
    if (!id || (!file_.module->globals[id].function && !file_.documents[id].isRemoved))
      fail(name.location(), "the IR does not define a function named '{}'", name.text());
    if (std::exchange(hasDocument_[id], true))
      fail(name.location(), "'{}' has two documents", name.text());
    Global& global = file_.module->globals[id];
    FunctionDocument& document = file_.documents[id];
    if (isRemoved(root)) {
      document.isRemoved = true;
      global.isDefined = false;
      global.function.reset();
      return;
    }
    auto function = std::make_unique<Function>(*file_.module, id);
    function->target = global.function->target;
    function->info = std::move(global.function->info);
    function->signature = std::move(global.function->signature);
    global.function = std::move(function);
    document.location = global.location = name.location();
    readFields(root, *global.function, document, names);
    verifyStructure(*global.function, document.stage);
    addCallees(*global.function);
    addInputs(*global.function, document);
    global.hasKnownCallers &= !document.lastPass.empty();
    if (document.obstacle)
      file_.obstacle = document.obstacle;
  }

  /// The IR may be only a placeholder, which reads none of the inputs that the code does.
  void addInputs(Function& function, const FunctionDocument& document) {
    FunctionInfo& info = function.info;
    if (!document.lastPass.empty() || info.isShader())
      return;
    Flags<Input> before = info.inputs;
    info.inputs |= directInputs(function);
    completeInputs(function);
    if (info.inputs == before)
      return;
    if (info.isKernel() && !before.has(Input::ImplicitArgumentPointer))
      addHiddenArguments(function, false);
    placeInputs(function);
    file_.obstacle.emplace(fmt::format("'{}' reads inputs that its IR does not", function.name()),
                           document.location);
  }

  void readFields(const YamlNode& root, Function& function, FunctionDocument& document,
                  const FileNames& names) {
    BodyReader body(function, document, names);
    Properties properties;
    for (auto [key, value] : root.fields()) {
      std::string_view field = key.text();
      if (field == "legalized") {
        properties.isLegal = value.flag();
      } else if (field == "regBankSelected") {
        properties.hasBanks = value.flag();
      } else if (field == "selected") {
        properties.isSelected = value.flag();
      } else if (field == "tracksRegLiveness") {
        properties.tracksLiveness = value.flag();
      } else if (field == "noVRegs") {
        properties.hasNoValues = value.flag();
      } else if (field == "registers") {
        for (const YamlNode& entry : value.items())
          body.declareRegister(entry["id"].text(), entry["class"].text(), entry.location());
      } else if (field == "stack" || field == "fixedStack") {
        for (const YamlNode& entry : value.items())
          body.declareFrameObject(entry["id"].number(0, names.largestNumber),
                                  readFrameObject(entry, field != "stack"), entry.location());
      } else if (field == "frameInfo") {
        if (std::optional<YamlNode> size = value.find("stackSize"))
          function.info.frameBytes = size->number(0, INT32_MAX);
      } else if (field == "machineFunctionInfo") {
        document.machineFunctionInfo = yaml_.lines(key.line(), value.endLine());
        std::erase(document.machineFunctionInfo, '\r');
        if (!statesInterfaces_)
          adoptInputs(function, value);
        if (findNote(root, "after="))
          adoptLayout(function, value);
        compareInterface(function, value);
      } else if (!isSkipped(field, value)) {
        fail(key.location(), "the field '{}' is not supported", field);
      }
    }
    body.read(root["body"].block(), properties);
  }

  static bool isSkipped(std::string_view field, const YamlNode& value) {
    return field == "name" || field == "body" || std::ranges::count(kDerivedFields, field) != 0 ||
           (std::ranges::count(kEmptyFields, field) != 0 && value.items().empty()) ||
           (field == "failedISel" && !value.flag());
  }

  /// llc gives a kernel inputs that it does not read, which move the ones that it does.
  static void adoptInputs(Function& function, const YamlNode& info) {
    std::optional<YamlNode> listed = info.find("argumentInfo");
    if (!listed || !function.info.isKernel())
      return;
    for (auto [input, name] : kInputNames)
      if (listed->find(name) && input != Input::ImplicitArgumentPointer)
        function.info.inputs.set(input);
    completeInputs(function);
    placeInputs(function);
  }

  /// swell made this code, but states no interface. What it inlined decided its LDS and the modes
  /// of its callees, and the IR does not say what that was.
  static void adoptLayout(Function& function, const YamlNode& info) {
    if (std::optional<YamlNode> size = info.find("ldsSize"))
      function.info.ldsBytes = size->number(0, function.target.processor->ldsBytes);
    std::optional<YamlNode> stated = info.find("mode");
    if (!stated || function.info.isEntry())
      return;
    FloatMode& mode = function.info.mode;
    for (auto [name, denormals] : {std::pair("fp32-input-denormals", &mode.denormals32.input),
                                   {"fp32-output-denormals", &mode.denormals32.output},
                                   {"fp64-fp16-input-denormals", &mode.denormals16And64.input},
                                   {"fp64-fp16-output-denormals", &mode.denormals16And64.output}})
      if (std::optional<YamlNode> keeps = stated->find(name);
          keeps && keeps->flag() == (*denormals == Denormals::Flush))
        *denormals = keeps->flag() ? Denormals::Dynamic : Denormals::Flush;
  }

  /// Descriptors come from the IR, so code that was made for another interface cannot be emitted.
  void compareInterface(const Function& function, const YamlNode& info) {
    std::vector<InfoField> ours = functionInfoFields(function);
    auto refuse = [&](const YamlNode& node, std::string_view path) {
      file_.obstacle.emplace(
          fmt::format("'{}' is not what swell derives from the IR of '{}'", path, function.name()),
          node.location());
    };
    auto compare = [&](const YamlNode& node, const std::string& path, bool mustBeKnown) {
      auto found = std::ranges::find(ours, path, &InfoField::path);
      if (found == ours.end() ? mustBeKnown : found->value != node.text())
        refuse(node, path);
    };
    for (auto [key, value] : info.fields()) {
      std::string path(key.text());
      if (path == "isEntryFunction" || path == "ldsSize") {
        compare(value, path, false);
      } else if (path == "mode") {
        for (auto [name, setting] : value.fields())
          compare(setting, fmt::format("mode.{}", name.text()), true);
      } else if (path == "argumentInfo" && function.info.isEntry()) {
        for (auto [input, place] : value.fields())
          compare(place["reg"], fmt::format("argumentInfo.{}.reg", input.text()), true);
      }
    }
  }

  Yaml yaml_;
  ReadOptions options_;
  MirFile file_;
  std::optional<YamlNode> ir_;
  bool statesInterfaces_ = false; ///< So the IR's bodies are not read.
  std::vector<size_t> irLines_;
  std::vector<YamlNode> functions_;
  IndexedVector<GlobalId, uint8_t> hasDocument_;
};

} // namespace

MirFile translateToMir(std::span<const LinkInput> inputs, ReadOptions options, bool willPrint,
                       const std::function<void(Module&)>& beforeLowering) {
  MirFile file;
  bool embedsInput = willPrint && inputs.size() == 1 && !isBitcode(inputs[0].contents);
  options.bodies = embedsInput ? Bodies::All : Bodies::Used;
  if (embedsInput)
    file.ir = inputs[0].contents;
  else if (willPrint)
    options.interface = &file.ir;
  file.module = readModule(inputs, options);
  if (beforeLowering)
    beforeLowering(*file.module);
  lower(file, options.internalizes);
  for (GlobalId id : file.module->globals.ids())
    if (const Function* function = file.module->globals[id].function.get(); function && willPrint)
      file.documents[id].interface = interfaceNote(*function);
  return file;
}

MirFile readMirFile(std::string_view text, const ReadOptions& options) {
  refuseUtf16(text);
  if (text.find('\n') == std::string_view::npos && text.find('\r') != std::string_view::npos)
    fail(SourceLocation{0}, "this file's lines end in CR alone; MIR needs LF or CRLF");
  return FileReader(text, options).read();
}

} // namespace swell
