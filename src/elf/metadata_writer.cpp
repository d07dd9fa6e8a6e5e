// Builds the code object's metadata as a small tree, and writes that as MessagePack or YAML.
// Keys are added in sorted order, as LLVM's assembler leaves them, so both routes give one note.
#include "elf/metadata_writer.h"

#include "asm/instruction_printer.h"
#include "elf/elf_builder.h"
#include "elf/placement.h"
#include "mir/module.h"

#include <algorithm>
#include <cctype>

#include <msgpack/pack.hpp>

namespace swell {
namespace {

/// Version 4 cannot ask the runtime for a stack of unknown size, so it gets as much as llc assumes.
constexpr uint32_t kAssumedStackBytes = 16384;

struct Node {
  enum Kind : uint8_t { Number, Boolean, Text, List, Map } kind = Map;
  std::string_view key; ///< Within a map.
  uint64_t number = 0;
  std::string text;
  std::vector<Node> children;

  Node& add(std::string_view name, Kind childKind) {
    constexpr size_t kUsualCount = 8;
    children.reserve(kUsualCount);
    Node& child = children.emplace_back();
    child.kind = childKind;
    child.key = name;
    return child;
  }
  void addNumber(std::string_view name, uint64_t value) { add(name, Number).number = value; }
  void addNonZero(std::string_view name, uint64_t value, Kind childKind = Number) {
    if (value != 0)
      add(name, childKind).number = value;
  }
  void addText(std::string_view name, std::string_view value) {
    if (!value.empty())
      add(name, Text).text = value;
  }
  void addNumbers(std::string_view name, std::span<const unsigned> values) {
    if (std::ranges::all_of(values, [](unsigned value) { return value == 0; }))
      return;
    Node& list = add(name, List);
    for (unsigned value : values)
      list.addNumber({}, value);
  }
};

void describeArgument(Node& map, const KernelArgument& argument) {
  map.children.reserve(6);
  map.addText(".access", argument.access);
  map.addText(".actual_access", argument.actualAccess);
  map.addText(".address_space", argument.addressSpace);
  map.addNonZero(".is_const", argument.isConst, Node::Boolean);
  map.addNonZero(".is_pipe", argument.isPipe, Node::Boolean);
  map.addNonZero(".is_restrict", argument.isRestrict, Node::Boolean);
  map.addNonZero(".is_volatile", argument.isVolatile, Node::Boolean);
  map.addText(".name", argument.name);
  map.addNumber(".offset", argument.offset);
  map.addNonZero(".pointee_align", argument.pointeeAlign);
  map.addNumber(".size", argument.size);
  map.addText(".type_name", argument.typeName);
  map.addText(".value_kind", argument.valueKind);
}

void describeKernel(Node& map, const Module& module, const EmittedKernel& kernel) {
  const FunctionInfo& info = kernel.function->info;
  const Subtarget& target = kernel.function->target;
  const RegisterUsage& registers = kernel.resources.registers;
  const Global& global = module.globals[kernel.symbol];
  bool isFromVersion5 = module.codeObjectVersion >= 5;
  if (target.has(Feature::Matrix))
    map.addNumber(".agpr_count", registers.agprs);
  Node& arguments = map.add(".args", Node::List);
  arguments.children.reserve(info.arguments.size());
  for (const KernelArgument& argument : info.arguments)
    describeArgument(arguments.add({}, Node::Map), argument);
  map.addNumber(".group_segment_fixed_size", info.ldsBytes);
  map.addNumber(".kernarg_segment_align", info.kernargAlignment);
  map.addNumber(".kernarg_segment_size", info.kernargBytes);
  map.addText(".language", module.openClVersion.empty() ? "" : "OpenCL C");
  map.addNumbers(".language_version", module.openClVersion);
  map.addNumber(".max_flat_workgroup_size", info.maxFlatWorkGroupSize);
  map.addText(".name", global.name);
  map.addNumber(".private_segment_fixed_size", kernel.resources.scratchBytes);
  map.addNumbers(".reqd_workgroup_size", info.requiredWorkGroupSize);
  map.addNumber(".sgpr_count", kernel.resources.totalSgprs);
  map.addNumber(".sgpr_spill_count", info.spilledSgprs);
  map.addText(".symbol", symbolName(global) + ".kd");
  map.addNonZero(".uniform_work_group_size", isFromVersion5 && info.uniformWorkGroupSize);
  if (isFromVersion5)
    map.add(".uses_dynamic_stack", Node::Boolean).number = kernel.resources.hasDynamicStack;
  map.addText(".vec_type_hint", info.vectorTypeHint);
  map.addNumber(".vgpr_count", kernel.resources.totalVgprs);
  map.addNumber(".vgpr_spill_count", info.spilledVgprs);
  map.addNumber(".wavefront_size", target.waveSize());
  if (isFromVersion5 && target.atLeast(Generation::Gfx10))
    map.addNumber(".workgroup_processor_mode", !target.has(Feature::CuMode));
  map.addNumbers(".workgroup_size_hint", info.workGroupSizeHint);
}

Node describeModule(const Module& module, std::span<const EmittedKernel> kernels) {
  Node root;
  Node& list = root.add("amdhsa.kernels", Node::List);
  for (const EmittedKernel& kernel : kernels)
    describeKernel(list.add({}, Node::Map), module, kernel);
  if (!module.printfFormats.empty()) {
    Node& formats = root.add("amdhsa.printf", Node::List);
    for (const std::string& format : module.printfFormats)
      formats.add({}, Node::Text).text = format;
  }
  root.addText("amdhsa.target", targetId(module));
  // Code object versions 5 and 6 share a schema.
  root.addNumbers("amdhsa.version", std::array{1u, module.codeObjectVersion >= 5 ? 2u : 1u});
  return root;
}

struct StringSink {
  std::string bytes;
  void write(const char* data, size_t size) { bytes.append(data, size); }
};

void pack(msgpack::packer<StringSink>& packer, const Node& node) {
  auto packText = [&](std::string_view text) {
    packer.pack_str(text.size()).pack_str_body(text.data(), text.size());
  };
  if (!node.key.empty())
    packText(node.key);
  switch (node.kind) {
  case Node::Number:
    packer.pack_uint64(node.number);
    break;
  case Node::Boolean:
    node.number ? packer.pack_true() : packer.pack_false();
    break;
  case Node::Text:
    packText(node.text);
    break;
  case Node::List:
    packer.pack_array(node.children.size());
    break;
  case Node::Map:
    packer.pack_map(node.children.size());
    break;
  }
  for (const Node& child : node.children)
    pack(packer, child);
}

/// LLVM reads even a quoted scalar as a number or a truth value if it can, unless it has a tag.
bool needsTag(std::string_view text) {
  constexpr std::string_view kWords[] = {"y",  "n",   "yes", "no",  "true",     "false",
                                         "on", "off", "nan", "inf", "infinity", "null"};
  auto matches = [&](std::string_view word) {
    return std::ranges::equal(text, word, {}, [](unsigned char c) { return std::tolower(c); });
  };
  bool startsAsName =
      !text.empty() && (std::isalpha(static_cast<unsigned char>(text[0])) || text[0] == '_');
  return !startsAsName || std::ranges::any_of(kWords, matches);
}

void printText(std::string& out, std::string_view text) {
  auto isPlain = [](unsigned char c) {
    return std::isalnum(c) || c == '_' || c == '.' || c == '-';
  };
  bool tagged = needsTag(text);
  if (!tagged && std::ranges::all_of(text, isPlain)) {
    out += text;
    return;
  }
  out += tagged ? "!str \"" : "\"";
  for (char c : text) {
    if (std::iscntrl(static_cast<unsigned char>(c)) || c == '"' || c == '\\')
      out += fmt::format("\\x{:02x}", static_cast<unsigned>(c));
    else
      out += c;
  }
  out += '"';
}

/// Prints a node whose key or dash is already there. Its children are indented by `indent`.
void printYaml(std::string& out, const Node& node, unsigned indent) {
  if (node.kind == Node::Text)
    printText(out, node.text);
  else if (node.kind == Node::Number)
    out += fmt::format("{}", node.number);
  else if (node.kind == Node::Boolean)
    out += node.number ? "true" : "false";
  else if (node.children.empty())
    out += "[]";
  for (const Node& child : node.children) {
    bool followsDash = node.key.empty() && &child == &node.children.front();
    if (!followsDash)
      out += fmt::format("\n{:{}}", "", indent);
    out += child.key.empty() ? "- "
                             : fmt::format("{}:{}", child.key, child.children.empty() ? " " : "");
    printYaml(out, child, indent + 2);
  }
}

} // namespace

std::vector<EmittedKernel> findKernels(const Module& module,
                                       std::span<const EmittedFunction> functions) {
  std::vector<ResourceUsage> usage = propagateResources(module, functions);
  IndexedVector<GlobalId, SmallVector<GlobalId, 1>> names(module.globals.size());
  for (GlobalId id : module.globals.ids())
    if (!module.globals[id].isLocal())
      names[resolveAlias(module, id).global].push_back(id);
  std::vector<EmittedKernel> kernels;
  for (size_t i = 0; i < functions.size(); ++i) {
    if (!functions[i].info.isKernel())
      continue;
    if (module.codeObjectVersion < 5 && std::exchange(usage[i].hasDynamicStack, false))
      usage[i].stackBytes += kAssumedStackBytes;
    try {
      KernelResources resources = kernelResources(functions[i], usage[i]);
      for (GlobalId name : names[functions[i].global])
        kernels.push_back({name, &functions[i], resources});
    } catch (const Error& error) {
      const Global& global = module.globals[functions[i].global];
      fail(global.location, "the kernel '{}' cannot be launched: {}", global.name, error.what());
    }
  }
  return kernels;
}

std::string targetId(const Module& module) {
  const Subtarget& target = module.target;
  std::string id = fmt::format("amdgcn-amd-amdhsa--{}", target.processor->name);
  for (auto [name, setting] :
       {std::pair("sramecc", target.sramEcc), std::pair("xnack", target.xnack)})
    if (setting == Setting::On || setting == Setting::Off)
      id += fmt::format(":{}{}", name, setting == Setting::On ? '+' : '-');
  return id;
}

KernelMetadata metadataOf(const Module& module, const EmittedKernel& kernel) {
  const FunctionInfo& info = kernel.function->info;
  const Subtarget& target = kernel.function->target;
  const KernelResources& resources = kernel.resources;
  const Global& global = module.globals[kernel.symbol];
  KernelMetadata result{.name = global.name,
                        .symbol = symbolName(global) + ".kd",
                        .kernargSize = info.kernargBytes,
                        .maximumGroupSize = info.maxFlatWorkGroupSize,
                        .waveSize = target.waveSize(),
                        .resources = {.vgprs = resources.totalVgprs,
                                      .agprs = resources.registers.agprs,
                                      .allocatedVgprs = resources.allocatedVgprs,
                                      .allocatedSgprs = resources.allocatedSgprs,
                                      .sgprs = resources.totalSgprs,
                                      .spilledVgprs = info.spilledVgprs,
                                      .spilledSgprs = info.spilledSgprs,
                                      .ldsBytes = info.ldsBytes,
                                      .scratchBytes = resources.scratchBytes,
                                      .hasDynamicStack = resources.hasDynamicStack,
                                      .spansComputeUnits = target.atLeast(Generation::Gfx10) &&
                                                           !target.has(Feature::CuMode)}};
  std::ranges::copy(info.requiredWorkGroupSize, result.requiredGroupSize.begin());
  for (const KernelArgument& argument : info.arguments)
    result.arguments.push_back(
        {.kind = std::string(argument.valueKind),
         .typeName =
             std::string(argument.typeName.empty() ? argument.scalarType : argument.typeName),
         .offset = argument.offset,
         .size = argument.size,
         .pointeeAlignment = argument.pointeeAlign,
         .name = std::string(argument.name)});
  return result;
}

std::string metadataNote(const Module& module, std::span<const EmittedKernel> kernels) {
  StringSink sink;
  msgpack::packer<StringSink> packer(sink);
  pack(packer, describeModule(module, kernels));
  const std::string& document = sink.bytes;
  Elf64_Nhdr header{kNoteOwner.size(), static_cast<uint32_t>(document.size()), kMetadataNote};
  std::string note(bytesOf(header));
  for (std::string_view part : {kNoteOwner, std::string_view(document)}) {
    note += part;
    note.resize(alignUp(note.size(), sizeof(uint32_t)));
  }
  return note;
}

std::string metadataYaml(const Module& module, std::span<const EmittedKernel> kernels) {
  std::string out = "---\n";
  printYaml(out, describeModule(module, kernels), 0);
  return out + "\n...\n";
}

} // namespace swell
