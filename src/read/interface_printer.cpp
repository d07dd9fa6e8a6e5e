#include "read/interface_printer.h"

#include "read/linker.h"

#include <algorithm>
#include <unordered_map>

namespace swell {
namespace {

std::string inQuotes(std::string_view text) {
  std::string result = "\"";
  for (unsigned char c : text) {
    if (c < ' ' || c > '~' || c == '"' || c == '\\')
      result += fmt::format("\\{:02X}", c);
    else
      result += static_cast<char>(c);
  }
  return result + '"';
}

std::string globalName(const Global& global) {
  std::string_view name = global.name;
  bool isPlain = !std::isdigit(static_cast<unsigned char>(name[0])) &&
                 std::ranges::all_of(name, [](unsigned char c) {
                   return c < 0x80 && (std::isalnum(c) || c == '_' || c == '.');
                 });
  return '@' + (isPlain ? global.name : inQuotes(name));
}

std::string spaceText(AddressSpace space) {
  return space == AddressSpace::Flat ? ""
                                     : fmt::format(" addrspace({})", static_cast<unsigned>(space));
}

std::string linkageText(const Global& global) {
  constexpr std::string_view kLinkages[] = {"", " weak", " extern_weak", " internal", " private"};
  constexpr std::string_view kVisibilities[] = {"", " hidden", " protected"};
  std::string_view linkage = kLinkages[static_cast<size_t>(global.linkage)];
  if (!global.isDefined && global.linkage != Linkage::ExternalWeak)
    linkage = global.kind == GlobalKind::Function ? "" : " external";
  else if (global.linkage == Linkage::Weak && !global.isInterposable)
    linkage = " weak_odr";
  return fmt::format("{}{}", linkage, kVisibilities[static_cast<size_t>(global.visibility)]);
}

/// A typed constant: the address of a global, plus some bytes, as a pointer into a space.
std::string addressText(const Global& target, int64_t offset, AddressSpace space,
                        bool isTyped = true) {
  std::string type = "ptr" + spaceText(target.space);
  std::string value = globalName(target);
  if (offset != 0)
    value = fmt::format("getelementptr (i8, {} {}, i64 {})", type, value, offset);
  if (space != target.space) {
    value = fmt::format("addrspacecast ({} {} to ptr{})", type, value, spaceText(space));
    type = "ptr" + spaceText(space);
  }
  return isTyped || value[0] == '@' ? fmt::format("{} {}", type, value) : value;
}

void addToList(std::string& list, std::string_view item) {
  list.append(list.empty() ? "" : ", ").append(item);
}

} // namespace

class InterfacePrinter {
public:
  explicit InterfacePrinter(const Linker& linker) : linker_(linker), module_(linker.module) {}

  std::string print() {
    std::string globals =
        module_.assembly.empty() ? "" : fmt::format("module asm {}\n", inQuotes(module_.assembly));
    std::string retained;
    size_t retainedCount = 0;
    for (GlobalId id : module_.globals.ids()) {
      const Global& global = module_.globals[id];
      globals += global.kind == GlobalKind::Function
                     ? function(global, *linker_.entityOfGlobal_[id])
                 : global.aliasee ? alias(global)
                                  : variable(global);
      if (global.isRetained) {
        addToList(retained, addressText(global, 0, AddressSpace::Flat));
        ++retainedCount;
      }
    }
    if (retainedCount > 0)
      globals +=
          fmt::format("@llvm.used = appending global [{} x ptr] [{}], section \"llvm.metadata\"\n",
                      retainedCount, retained);
    std::string named = namedMetadata();
    return fmt::format("target triple = {}\n{}{}{}{}", inQuotes(module_.triple), structures_,
                       globals, named, nodes_);
  }

private:
  /// Every structure gets a name, so that one that is shared is written once.
  std::string typeText(const IrType* type) {
    if (type->is(TypeKind::Array))
      return fmt::format("[{} x {}]", type->count, typeText(type->element));
    if (!type->is(TypeKind::Struct))
      return toString(type);
    if (!structureNumbers_.contains(type)) {
      std::string members;
      for (const IrType::Member& member : type->members)
        addToList(members, typeText(member.type));
      size_t number = structureNumbers_.size();
      structureNumbers_[type] = number;
      structures_ += fmt::format("%{} = type {}{{ {} }}{}\n", number, type->isPacked ? "<" : "",
                                 members, type->isPacked ? ">" : "");
    }
    return fmt::format("%{}", structureNumbers_[type]);
  }

  std::string node(std::string_view items) {
    nodes_ += fmt::format("!{} = !{{{}}}\n", nodeCount_, items);
    return fmt::format("!{}", nodeCount_++);
  }

  std::string initializer(const Global& global) const {
    std::string types;
    std::string parts;
    uint64_t done = 0;
    auto add = [&](const std::string& type, std::string_view value, uint64_t bytes) {
      addToList(types, type);
      addToList(parts, value);
      done += bytes;
    };
    auto addBytes = [&](uint64_t end) {
      if (uint64_t written = std::min<uint64_t>(end, global.data.size()); written > done) {
        std::string type = fmt::format("[{} x i8]", written - done);
        add(type, type + " c" + inQuotes(global.data.substr(done, written - done)), written - done);
      }
      if (std::string type = fmt::format("[{} x i8]", end - done); end > done)
        add(type, type + " zeroinitializer", end - done);
    };
    for (const DataRelocation& relocation : global.relocations) {
      const Global& target = module_.globals[relocation.target];
      addBytes(relocation.offset);
      add("ptr" + spaceText(target.space), addressText(target, relocation.addend, target.space),
          relocation.bytes);
    }
    addBytes(global.size);
    return fmt::format("<{{ {} }}> <{{ {} }}>", types, parts);
  }

  std::string variable(const Global& global) const {
    std::string contents = fmt::format("[{} x i8]", global.size);
    if (global.isDefined)
      contents = global.space == AddressSpace::Local ? contents + " poison" : initializer(global);
    return fmt::format("{} ={}{} {} {}{}, align {}\n", globalName(global), linkageText(global),
                       spaceText(global.space), global.isConstant ? "constant" : "global", contents,
                       global.section.empty() ? "" : ", section " + inQuotes(global.section),
                       uint64_t{1} << global.alignLog2);
  }

  std::string alias(const Global& global) const {
    return fmt::format(
        "{} ={} alias [{} x i8], {}\n", globalName(global), linkageText(global), global.size,
        addressText(module_.globals[global.aliasee], global.aliaseeOffset, global.space, false));
  }

  std::string attributesText(const ParameterAttributes& attributes) {
    std::string text;
    for (auto [keyword, flag] : kParameterFlags) {
      if (!(attributes.*flag) || keyword == "readnone")
        continue;
      text += fmt::format(" {}", keyword);
      if (keyword.starts_with("by"))
        text += fmt::format("({})", typeText(attributes.pointee));
    }
    if (attributes.alignLog2)
      text += fmt::format(" align {}", uint64_t{1} << *attributes.alignLog2);
    return text;
  }

  /// llc needs `convergent`, which swell assumes of every function.
  static std::string attributesText(const AttributeSet& set) {
    std::string text = " convergent";
    for (const Attribute& attribute : set.attributes) {
      if (treatmentOf(attribute.key, false) == Treatment::Refused)
        text += fmt::format(" {}={}", inQuotes(attribute.key), inQuotes(attribute.value));
      else if (attribute.value.empty())
        text += fmt::format(" {}", attribute.key);
      else
        text += fmt::format(" {}({})", attribute.key, attribute.value);
    }
    return text;
  }

  std::string attachments(const Entity& entity, const FunctionInfo& info) {
    std::string text;
    auto attach = [&](MetadataKind kind, std::string_view items) {
      text += fmt::format(" !{} {}", nameOf(kind), node(items));
    };
    for (auto [kind, field] : kParameterStrings) {
      std::string strings;
      bool saysAnything = false;
      for (const IrParameter& parameter : entity.declaration.prototype.parameters) {
        addToList(strings, '!' + inQuotes(parameter.*field));
        saysAnything |= !(parameter.*field).empty();
      }
      if (saysAnything && info.isKernel())
        attach(kind, strings);
    }
    for (auto [kind, size] : {std::pair(MetadataKind::RequiredSize, info.requiredWorkGroupSize),
                              std::pair(MetadataKind::SizeHint, info.workGroupSizeHint)})
      if (size[0] != 0)
        attach(kind, fmt::format("i32 {}, i32 {}, i32 {}", size[0], size[1], size[2]));
    if (entity.hintedType)
      attach(MetadataKind::VectorTypeHint,
             fmt::format("{} poison, i32 {:d}", typeText(entity.hintedType), entity.isHintSigned));
    return text;
  }

  std::string function(const Global& global, const Entity& entity) {
    // By CallingConvention.
    constexpr std::string_view kConventions[] = {
        "",           " amdgpu_gfx", " amdgpu_kernel", " amdgpu_ps", " amdgpu_vs",
        " amdgpu_gs", " amdgpu_cs",  " amdgpu_hs",     " amdgpu_es", " amdgpu_ls"};
    if (!global.function)
      return fmt::format("declare{} void {}(){}\n", linkageText(global), globalName(global),
                         spaceText(global.space));
    const IrPrototype& prototype = entity.declaration.prototype;
    std::string parameters;
    for (const IrParameter& parameter : prototype.parameters) {
      std::string type = typeText(parameter.type);
      addToList(parameters, type + attributesText(parameter.attributes));
    }
    std::string result = attributesText(prototype.result.attributes);
    result += ' ' + typeText(prototype.result.type);
    return fmt::format(
        "define{}{}{} {}({}){}{}{}{}{} {{\n  unreachable\n}}\n", linkageText(global),
        kConventions[static_cast<size_t>(prototype.convention)], result, globalName(global),
        parameters, spaceText(global.space),
        attributesText(entity.unit->functionAttributes(entity.symbol)),
        global.section.empty() ? "" : " section " + inQuotes(global.section),
        global.alignLog2 == 0 ? "" : fmt::format(" align {}", uint64_t{1} << global.alignLog2),
        attachments(entity, global.function->info));
  }

  std::string namedMetadata() {
    std::string flags = node(
        fmt::format("i32 1, !\"amdhsa_code_object_version\", i32 {}00", module_.codeObjectVersion));
    for (std::string_view name : {"amdgpu.xnack", "amdgpu.sramecc"})
      if (std::vector<uint64_t> values = linker_.moduleFlag(name); !values.empty())
        addToList(flags, node(fmt::format("i32 1, !\"{}\", i32 {}", name, values[0])));
    std::string text = fmt::format("!llvm.module.flags = !{{{}}}\n", flags);
    text += fmt::format("!{} = !{{{}}}\n", Linker::kTargetNodes,
                        node(fmt::format("!{}, !{}", inQuotes(linker_.chosenCpu_),
                                         inQuotes(linker_.features_.value))));
    if (const std::vector<unsigned>& version = module_.openClVersion; !version.empty())
      text += fmt::format("!opencl.ocl.version = !{{{}}}\n",
                          node(fmt::format("i32 {}, i32 {}", version[0], version[1])));
    std::string formats;
    for (const std::string& format : module_.printfFormats)
      addToList(formats, node('!' + inQuotes(format)));
    return formats.empty() ? text : fmt::format("{}!llvm.printf.fmts = !{{{}}}\n", text, formats);
  }

  const Linker& linker_;
  const Module& module_;
  std::unordered_map<const IrType*, size_t> structureNumbers_;
  std::string structures_;
  std::string nodes_;
  size_t nodeCount_ = 0;
};

std::string printInterface(const Linker& linker) {
  return InterfacePrinter(linker).print();
}

} // namespace swell
