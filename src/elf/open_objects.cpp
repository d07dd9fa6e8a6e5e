#include "elf/open_objects.h"

#include "elf/assembler/assemble.h"
#include "elf/elf_reader.h"
#include "elf/fat_binary.h"
#include "support/demangle.h"

#include <algorithm>
#include <map>
#include <set>

namespace swell {
namespace {

/// What all the chosen objects of one file may take.
constexpr uint64_t kMaxChosenBytes = uint64_t{4} << 30;

/// "a, b and 3 more"
std::string listOfSome(const std::set<std::string>& names) {
  constexpr size_t kMostListed = 12;
  std::string text;
  size_t count = 0;
  for (const std::string& name : names) {
    if (count++ == kMostListed)
      return text + fmt::format(" and {} more", names.size() - kMostListed);
    text += (count == 1 ? "" : count == names.size() ? " and " : ", ") + name;
  }
  return text;
}

void refuseSeveral(const std::set<std::string>& symbols) {
  std::set<std::string> names;
  for (const std::string& symbol : symbols)
    names.insert(fmt::format("'{}'", demangled(symbol)));
  if (symbols.size() > 1)
    fail("that name could be {}; give one of them in full", listOfSome(names));
}

/// "gfx90a:xnack+"
std::string processorOf(const Subtarget& target) {
  std::string id = targetId(target);
  return id.substr(id.find("--") + 2);
}

bool isChosenTarget(const Subtarget& target, const Subtarget& wanted) {
  auto agree = [](Setting a, Setting b) {
    return a == b || a == Setting::Any || b == Setting::Any;
  };
  return target.processor == wanted.processor && agree(target.xnack, wanted.xnack) &&
         agree(target.sramEcc, wanted.sramEcc);
}

std::string assembleToOpen(const std::string& name, std::string_view text,
                           const ObjectChoice& choice, std::string& log) {
  AssembleOptions options{.cpu = choice.cpu,
                          .describesLines = true,
                          .reader = {.readFile = choice.readFile, .errorLimit = kUsualErrorLimit}};
  try {
    return assemble(name, text, options, log);
  } catch (const AssemblyError&) {
    if (!choice.takesRelocatable)
      throw;
    options.output = OutputKind::Relocatable;
    return assemble(name, text, options, log);
  }
}

class ObjectChooser {
public:
  ObjectChooser(const std::string& name, const ObjectChoice& choice, bool hasChoice)
      : name_(name), choice_(choice), isMatched_(choice.functions.size()) {
    if (hasChoice && !choice.cpu.empty())
      wanted_ = targetOfId(choice.cpu);
  }

  void consider(std::string_view member, const BundleEntry& entry) {
    if (!looksLikeElf(asBytes(entry.contents))) {
      hasBitcode_ = true;
      return;
    }
    FoundObject object{member.empty() ? name_ : fmt::format("{}({})", name_, member)};
    ElfHeader header = readElfHeader(asBytes(entry.contents));
    // A library may also have code for processors that swell lacks.
    if (!entry.id.empty() && !findProcessorOf(header)) {
      unknown_.insert(entry.id.substr(entry.id.rfind("--") + 2));
      return;
    }
    object.target = targetOfHeader(header);
    processors_.insert(processorOf(object.target));
    if (!entry.id.empty()) {
      std::string place = object.name + '[' + processorOf(object.target);
      unsigned number = ++counts_[place];
      object.name = number == 1 ? place + ']' : fmt::format("{} #{}]", place, number);
    }
    if (wanted_ && !isChosenTarget(object.target, *wanted_))
      return;
    hasProcessor_ = true;
    if (!choice_.functions.empty() && (object.functions = functionsIn(entry.contents)).empty())
      return;
    if ((chosenBytes_ += entry.contents.size()) > kMaxChosenBytes)
      fail("the chosen code objects take more than 4 GiB; choose a processor or a kernel");
    object.bytes = entry.contents;
    objects_.push_back(std::move(object));
  }

  std::vector<FoundObject> finish(std::string& log) {
    if (processors_.empty() && !unknown_.empty())
      fail("the file has code only for {}, which swell does not know", listOfSome(unknown_));
    if (processors_.empty() && hasBitcode_)
      fail("the file's device code is still bitcode, as -fgpu-rdc leaves it; link it first");
    if (processors_.empty())
      fail("the file holds no code for an AMD GPU");
    if (!hasProcessor_)
      fail("the file has no code for {}, but for {}", choice_.cpu, listOfSome(processors_));
    for (size_t i = 0; i < choice_.functions.size(); ++i)
      if (!isMatched_[i])
        fail("there is no kernel or function '{}'{}{}", choice_.functions[i],
             kernels_.empty() ? "" : "; the kernels are ", listOfSome(kernels_));
    if (!wanted_ && !unknown_.empty())
      log += fmt::format("{}: warning: the code for {} is left out, since swell does not know it\n",
                         name_, listOfSome(unknown_));
    if (hasBitcode_)
      log += fmt::format("{}: warning: the device code that is still bitcode is left out\n", name_);
    return std::move(objects_);
  }

private:
  /// A name that is a symbol's own stands for no other.
  std::vector<std::string> functionsIn(std::string_view bytes) {
    constexpr std::string_view kDescriptor = ".kd";
    std::vector<ElfSymbol> symbols = readLinkableElf(asBytes(bytes)).symbols;
    if (symbols.empty() && !readElfHeader(asBytes(bytes)).isRelocatable)
      symbols = readLoadableElf(asBytes(bytes)).symbols;
    std::set<std::string> defined;
    for (ElfSymbol& symbol : symbols) {
      bool isKernel = symbol.name.ends_with(kDescriptor);
      symbol.name.resize(symbol.name.size() - (isKernel ? kDescriptor.size() : 0));
      if (symbol.defined && isKernel)
        kernels_.insert(fmt::format("'{}'", demangled(symbol.name)));
      if (symbol.defined && (isKernel || symbol.function || symbol.oldKernel))
        defined.insert(symbol.name);
    }
    std::set<std::string> found;
    for (size_t i = 0; i < choice_.functions.size(); ++i) {
      const std::string& given = choice_.functions[i];
      for (const std::string& symbol : defined) {
        if (defined.contains(given) ? given == symbol : namesSymbol(given, symbol)) {
          isMatched_[i] = true;
          found.insert(symbol);
        }
      }
    }
    return {found.begin(), found.end()};
  }

  const std::string& name_;
  const ObjectChoice& choice_;
  std::optional<Subtarget> wanted_;
  std::vector<FoundObject> objects_;
  std::vector<bool> isMatched_;
  std::map<std::string, unsigned> counts_;
  std::set<std::string> processors_;
  std::set<std::string> unknown_;
  std::set<std::string> kernels_;
  uint64_t chosenBytes_ = 0;
  bool hasProcessor_ = false;
  bool hasBitcode_ = false;
};

} // namespace

bool holdsCodeObjects(std::string_view name, std::string_view contents) {
  constexpr std::string_view kDirective = ".amdgcn_target";
  if (looksLikeBinary(contents) || name.ends_with(".s") || name.ends_with(".S") ||
      name.ends_with(".asm") || name.ends_with(".amdgcn"))
    return true;
  // It is among the first lines, and in IR it could only be inside a string.
  constexpr size_t kHeadBytes = 4096;
  std::string_view head = contents.substr(0, kHeadBytes);
  size_t at = head.find(kDirective);
  size_t before = head.substr(0, at).find_last_not_of(" \t");
  return at != head.npos && (before == head.npos || head[before] == '\n');
}

bool holdsOneObject(std::string_view contents) {
  return !looksLikeBinary(contents) || isForAmdGpu(asBytes(contents));
}

std::string kernelNamed(std::span<const KernelMetadata> kernels, const std::string& given) {
  if (std::ranges::count(kernels, given, &KernelMetadata::name) != 0)
    return given;
  std::vector<std::string> found;
  for (const KernelMetadata& kernel : kernels)
    if (namesSymbol(given, kernel.name))
      found.push_back(kernel.name);
  refuseSeveral({found.begin(), found.end()});
  return found.empty() ? given : found[0];
}

std::vector<FoundObject> findCodeObjects(const std::string& name, std::string_view contents,
                                         const ObjectChoice& choice, std::string& log) {
  if (!holdsCodeObjects(name, contents))
    fail("the file is not an ELF code object, nor assembly, nor a program, library or bundle that "
         "holds code objects");
  // A lone code object is taken whatever its processor.
  ObjectChooser chooser(name, choice, !holdsOneObject(contents));
  UnpackingBudget budget = choice.budget;
  if (looksLikeBinary(contents))
    readFatBinary(contents, budget, [&](std::string_view member, const BundleEntry& entry) {
      chooser.consider(member, entry);
    });
  else
    chooser.consider("", {"", assembleToOpen(name, contents, choice, log)});
  return chooser.finish(log);
}

void keepOneProcessor(std::vector<FoundObject>& objects, std::span<const FoundObject> others) {
  auto processorsOf = [](std::span<const FoundObject> some) {
    std::set<std::string> names;
    for (const FoundObject& object : some)
      names.insert(processorOf(object.target));
    return names;
  };
  std::set<std::string> all = processorsOf(objects);
  if (all.size() <= 1)
    return;
  if (processorsOf(others).size() == 1)
    std::erase_if(objects, [&](const FoundObject& object) {
      return !isChosenTarget(object.target, others[0].target);
    });
  if (processorsOf(objects).size() != 1)
    fail("the file has code for {}; choose one with -mcpu", listOfSome(all));
}

FoundObject onlyObject(std::vector<FoundObject> objects) {
  keepOneProcessor(objects);
  std::set<std::string> functions;
  std::set<std::string> names;
  for (const FoundObject& object : objects) {
    names.insert(object.name);
    functions.insert(object.functions.begin(), object.functions.end());
  }
  refuseSeveral(functions);
  if (objects.size() > 1 && functions.empty())
    fail("the file has {} code objects for {}; choose one by naming a kernel", objects.size(),
         processorOf(objects[0].target));
  // A static kernel's name is mangled with an L, and can mean something else in each file.
  if (objects.size() > 1 &&
      (objects[0].functions[0].starts_with("_ZL") ||
       objects[0].functions[0].find("_GLOBAL__N_") != std::string::npos) &&
      std::ranges::any_of(objects, [&](auto& each) { return each.bytes != objects[0].bytes; }))
    fail("{} each have a kernel '{}' of their own; give swell the object file that has the one you "
         "mean",
         listOfSome(names), demangled(*functions.begin()));
  return std::move(objects[0]);
}

} // namespace swell
